"""The lines of a text as they were written, seen through what tools put around them.

This is the one place that knows line numbers, `grep` prefixes, diff signs, continued lines, and the headings by which
one text holds several files. Offsets stay those of the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agentscope_site.redaction import contexts
from agentscope_site.redaction.contexts import Context, Syntax
from agentscope_site.redaction.hits import MARKER

_PATH = r"(?:[A-Za-z]:)?[\w~@./\\-]{1,200}"
_PREFIX = re.compile(
    rf"(?:(?P<file>{_PATH}?[./]\w{{1,20}})(?:[:-]\d{{1,7}}[:-](?:\d{{1,4}}:)?|:(?=\S)(?!//))"  # grep
    r"| {0,8}L?\d{1,7}(?:→|\t|\| ?|:|-(?=\s)))?"  # a read tool's line number
    r"(?:\+|-(?![\w-]{1,40}(?: |$)| \S|-))?"  # a diff sign, but no flag and no item of a list
)
_CONTINUED = re.compile(r"(?:\\| `)\r?$")
_HEADING = re.compile(
    rf"\n(?:(?:\+\+\+|==>|\*\*\* (?:Add|Update) File:|===+|---+) (?P<file>{_PATH}\.\w+)"
    r"|[ \t]{0,8}```(?P<language>\w*))"
)
_HERE_DOCUMENT = re.compile(r"<<(?<!<<<)-? ?['\"]?(?P<end>[A-Z][A-Z_]{1,20})\b")
_REDIRECTION = re.compile(rf"(?:>|\btee(?: -a)? ) ?[\"']?(?:\$\{{?\w+\}}?)?({_PATH})")
_INTERPRETER = re.compile(r"\b(?:python[\d.]*|node|ruby|php|perl|deno|bun)\b")
_EXTENSIONS = {"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs", "ruby": "rb", "dotenv": "env"}


@dataclass(frozen=True)
class Line:
    text: str  # without its prefix, and with its continuations
    start: int  # of `text`
    first: int  # of the prefix
    end: int  # of the line break
    context: Context

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


class _Section(NamedTuple):
    start: int
    context: Context


class Lines:
    def __init__(self, text: str, context: Context) -> None:
        # What was redacted before is a placeholder, and its marker no telling word.
        self.text = MARKER.sub(lambda marker: "*" * len(marker[0]), text)
        self.context = context

    def __iter__(self) -> Iterator[Line]:
        line = self.at(0)
        yield line
        yield from self.after(line)

    @property
    def contexts(self) -> set[Context]:
        return {section.context for section in self._sections}

    def at(self, offset: int) -> Line:
        first = self.text.rfind("\n", 0, offset) + 1
        while first and _CONTINUED.search(self.text, max(0, first - 4), first - 1):
            first = self.text.rfind("\n", 0, first - 1) + 1
        end = self._line_end(first)
        start, file = self._prefix(first, end)
        pieces = [self.text[start:end]]
        while end < len(self.text) and (sign := _CONTINUED.search(pieces[-1], max(0, len(pieces[-1]) - 3))):
            following_end = self._line_end(end + 1)
            following_start, _ = self._prefix(end + 1, following_end)
            gap = " " * (len(sign[0]) + following_start - end)
            pieces[-1:] = pieces[-1][: sign.start()], gap, self.text[following_start:following_end]
            end = following_end
        context = contexts.of_file(file) if file else self._context_at(first)
        return Line("".join(pieces).rstrip(), start, first, end, context)

    def after(self, line: Line) -> Iterator[Line]:
        while line.end < len(self.text):
            line = self.at(line.end + 1)
            yield line

    def before(self, line: Line) -> Iterator[Line]:
        while line.first:
            line = self.at(line.first - 1)
            yield line

    def under(self, line: Line) -> Iterator[Line]:
        """The lines that are indented below `line`."""
        indent = line.indent
        for following in self.after(line):
            if following.text and following.indent <= indent:
                return
            yield following

    def _line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def _prefix(self, first: int, end: int) -> tuple[int, str | None]:
        prefix = _PREFIX.match(self.text, first, end)
        assert prefix
        file = prefix["file"]
        # `db.password:x` and `host.name:5432:…` only look like what `grep` prints.
        if file and "/" not in file and file[0] != "." and contexts.of_file(file).syntax is Syntax.UNKNOWN:
            return first, None
        return prefix.end(), file

    def _context_at(self, offset: int) -> Context:
        number = bisect_right(self._sections, offset, key=lambda section: section.start) - 1
        return self._sections[number].context

    @cached_property
    def _sections(self) -> list[_Section]:
        sections = [_Section(0, self.context)]
        openings = [*_HEADING.finditer(f"\n{self.text}"), *_HERE_DOCUMENT.finditer(self.text)]
        for opening in sorted(openings, key=re.Match.start):
            if opening.start() < sections[-1].start:
                continue
            end = self._line_end(opening.start())
            if opening.re is _HEADING:
                sections.append(_Section(end + 1, _of_heading(opening) or self.context))
                continue
            command = self.text[self.text.rfind("\n", 0, opening.start()) + 1 : end]
            sections.append(_Section(end + 1, _of_here_document(command)))
            closing = self.text.find(f"\n{opening['end']}", end)
            sections.append(_Section(len(self.text) + 1 if closing < 0 else closing + 1, self.context))
        return sections


def _of_heading(heading: re.Match[str]) -> Context | None:
    if heading["file"]:
        return contexts.of_file(heading["file"])
    language = heading["language"].lower()
    return contexts.of_file(f"block.{_EXTENSIONS.get(language, language)}") if language else None


def _of_here_document(command: str) -> Context:
    if _INTERPRETER.search(command):
        return Context(Syntax.CODE)
    target = _REDIRECTION.search(command)
    return contexts.of_file(target[1]) if target else Context()
