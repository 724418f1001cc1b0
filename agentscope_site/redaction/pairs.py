"""Secrets whose name is a value too: `name: DB_PASSWORD` beside `value: …`, in data or a tool's arguments."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from agentscope_site.redaction.assignments import QUOTED, Assignment
from agentscope_site.redaction.contexts import Syntax
from agentscope_site.redaction.hits import Hit
from agentscope_site.redaction.lines import Line, Lines
from agentscope_site.redaction.names import Tells, tells

_IS = r"""\\?["']?(?: ?[:=] ?+ *+|>)"""
_NAME = re.compile(
    rf"""(?i)\b(?:name|key|parameterkey|optionname){_IS}\\?["']?(?P<name>[\w./:-]{{2,100}}+)(?= *(?:$|[,\\"'<}}#]))"""
    r"""|\b(?:variable|output) "(?P<block>\w{2,100})" \{"""
    r"""|^\s*+"?(?P<mapping>\w{2,100})"?:(?: \{)?$"""
    # A browser tool says which field it types into.
    r"|^(?:element|selector|label|field|placeholder|locator|target|name): (?P<field>.{0,60}pass(?:word|code|phrase))"
)
_VALUE = re.compile(rf"(?i)(?<![\w-])(?:(?:parameter)?value|default|text|(?<=<)string){_IS}")
_BARE = re.compile(r"(?:(?!</|\s#|, | ?\}$).)*+")
_ENDS_ENTRY = re.compile(r"[{}]|^\s*+- |^\s*+\"?(?i:name|key|element|selector)\"?:|<(?:key|name)>")
_ENTRY_LINES = 8
_ENTRY_CHARACTERS = 400


def paired_secrets(line: Line, lines: Lines) -> Iterator[Hit]:
    for head in _NAME.finditer(line.text):
        name = "password" if head["field"] else head[head.lastgroup or 0]
        if not (told := tells(name)):
            continue
        for holder, field in islice(_value_fields(head, line, lines), 1):
            yield from _secret_in(holder, field.end(), name, told)


def _value_fields(head: re.Match[str], line: Line, lines: Lines) -> Iterator[tuple[Line, re.Match[str]]]:
    """The value fields of the name's entry, the likeliest first."""
    entry_end = line.text.find("}", head.end(), head.end() + _ENTRY_CHARACTERS)
    if field := _VALUE.search(line.text, head.end(), entry_end if entry_end >= 0 else head.end() + _ENTRY_CHARACTERS):
        yield line, field
    entry_start = line.text.rfind("{", max(0, head.start() - _ENTRY_CHARACTERS), head.start())
    if entry_start >= 0 and (field := _VALUE.search(line.text, entry_start, head.start())):
        yield line, field
    if entry_end >= 0 or len(line.text) > _ENTRY_CHARACTERS:
        return
    has_children = head["mapping"] or head["block"]
    yield from _fields_of_entry(lines.under(line) if has_children else lines.after(line))
    if not has_children and not line.text.lstrip().startswith("- "):
        yield from _fields_of_entry(lines.before(line))


def _fields_of_entry(neighbours: Iterable[Line]) -> Iterator[tuple[Line, re.Match[str]]]:
    for line in takewhile(_is_in_entry, islice(neighbours, _ENTRY_LINES)):
        if field := _opening_field(line):
            yield line, field


def _is_in_entry(line: Line) -> bool:
    return bool(_opening_field(line)) or not _ENDS_ENTRY.search(line.text)


def _opening_field(line: Line) -> re.Match[str] | None:
    return _VALUE.search(line.text, line.indent, line.indent + 24)


def _secret_in(line: Line, position: int, name: str, told: Tells) -> Iterator[Hit]:
    quoted = QUOTED.match(line.text, position)
    value = quoted or _BARE.match(line.text, position, position + _ENTRY_CHARACTERS)
    assert value
    start, end = value.span(value.lastindex or 0)
    is_code = line.context.syntax is Syntax.CODE or (not quoted and line.text.endswith(","))
    assignment = Assignment(name, told, line.text[start:end], Syntax.CODE if is_code else Syntax.DATA, bool(quoted))
    if assignment.holds_secret():
        yield Hit(line.start + start, line.start + end, assignment.kind)
