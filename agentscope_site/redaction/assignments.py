"""Values under a telling name: `NAME=value`, `name: value`, `"name": "value"`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from agentscope_site.redaction import values
from agentscope_site.redaction.contexts import Syntax
from agentscope_site.redaction.hits import Hit
from agentscope_site.redaction.lines import Line, Lines
from agentscope_site.redaction.names import Tells, tells, words_of

_NAME = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]{1,200}+)(?P<closing>\\?[\"']\]?|\*\*|`)?(?::? ?&?(?:str|[sS]tring)\b(?= =))?"
    r"(?P<operator>[ \t]*+(?::=|\?=|=>|:-(?=\S)|=(?!=|~[ /])|:(?![:/]|\?[\w ]*\})|：)(?:\*\*(?= ))?[ \t]*+)",
    re.ASCII,
)
QUOTED = re.compile(r"""[bru@]?(?:\\"((?:[^"\\]|\\[^"])*+)\\"|"((?:[^"\\]|\\.)*+)"|'([^']*+)'|`([^`]*+)`)""")
_STRING = re.compile(r"""(?<!\\)"(?:[^"\\]|\\.)*+"|(?<!\w)'[^']*+'|`[^`]*+`""")
# What ends a bare value: the next parameter, the next field, or the sentence.
_WORD = re.compile(r"""(?:(?!&&|&\w{1,40}=|[;,][A-Za-z][\w ]{0,30}=|\\{1,4}[nr"]|,["']|</)[!-~])*+""")
_REST_OF_SETTING = re.compile(r"(?:(?!\s#|\s;|;[A-Za-z][\w ]{0,30}=|&\w{1,40}=|\s\w{1,40}=).)*+")
_STARTS_SETTING = re.compile(r"""[\s#;/*-]*+(?:export |set |ENV |ARG |declare -x )?["'`]?""")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?")
_SHELL_DEFAULT = re.compile(r"\$\{\w+:?[-=:](?!\?)([^{}]+)\}")
_PLAIN_NAME = re.compile(r"[A-Za-z]+(?:[\s_.-][A-Za-z]+)*")
_EXPRESSION = re.compile(r"[&*!@:]*[A-Za-z_][A-Za-z_]*\d?(?:[?!]*(?:\.|->|::|[(\[{<]).*|[?!]*)|\d+\.\d+")
_STEP_BACK = 256


@dataclass(frozen=True)
class Assignment:
    name: str
    told: Tells
    value: str
    syntax: Syntax
    is_quoted: bool
    stands_alone: bool = False  # nothing else is on its line

    @property
    def kind(self) -> str:
        return "password" if self.told is Tells.PASSWORD else "secret"

    def holds_secret(self) -> bool:
        if len(self.value) < 4 or not values.is_filled_in(self.value) or self._repeats_its_name():
            return False
        if self.told is Tells.MAYBE:
            return self._looks_secret()
        if " " in self.value:
            return self._is_pass_phrase()
        if self.syntax is Syntax.DATA:
            return self.told is Tells.PASSWORD or (len(self.value) >= 6 and not self.value.isdigit())
        return self._is_secret_literal() if self.is_quoted else self._is_secret_word()

    def _repeats_its_name(self) -> bool:
        """`PaymentSecret => "payment_secret"` names a secret, and holds none."""
        words = words_of(self.value) if _PLAIN_NAME.fullmatch(self.value[:100]) else []
        return len(words) > 1 and set(words) <= set(words_of(self.name))

    def _looks_secret(self) -> bool:
        if self.syntax is Syntax.CODE and not self.is_quoted:
            return False
        is_made_up = len(self.value) >= 10 and values.is_no_plain_word(self.value)
        return values.is_generated(self.value) or (self.syntax is Syntax.DATA and is_made_up)

    def _is_pass_phrase(self) -> bool:
        """And not a label or a message about passwords."""
        is_about_it = words_of(self.name)[-1] in words_of(self.value[:100]) or "password" in self.value.lower()
        if self.syntax is Syntax.DATA and self.name.isupper():
            return not is_about_it
        is_plain_words = re.fullmatch(r"[a-z\d]+(?: [a-z\d]+){2,}", self.value[:100]) is not None
        is_value = self.is_quoted or self.syntax is Syntax.DATA
        return self.told is Tells.PASSWORD and is_value and is_plain_words and not is_about_it

    def _is_secret_literal(self) -> bool:
        if self.told is Tells.PASSWORD:
            is_label = self.value.isalpha() and self.value.istitle()
            return (
                self.value.isascii() and not is_label and (self.name.lower() != "pass" or values.is_token(self.value))
            )
        # "Token" and "secret" have other meanings in code. A name such as `api_key` has none.
        shortest = 8 if "key" in self.name.lower() else 16
        return values.is_token(self.value) or values.is_capitalised_words(self.value) or len(self.value) >= shortest

    def _is_secret_word(self) -> bool:
        """It has no quotes, in a text where it could be an expression or part of a sentence."""
        value = self.value
        if self.syntax is Syntax.CODE:
            # Only in a comment or a long string, which one line cannot show.
            return self.stands_alone and values.is_chosen(value) and not _EXPRESSION.fullmatch(value)
        if values.is_chosen(value):
            return not _EXPRESSION.fullmatch(value) or self.told is Tells.PASSWORD
        if values.is_capitalised_words(value):
            return self.stands_alone or self.syntax is Syntax.PROMPT
        is_plain_words = self.stands_alone and re.fullmatch(r"[a-z]+(?:-[a-z]+)*|\d+", value[:100]) is not None
        return is_plain_words and len(value) >= (6 if self.told is Tells.PASSWORD else 20)


def assigned_secrets(line: Line, lines: Lines) -> Iterator[Hit]:
    reader = _LineReader(line)
    position = 0
    while head := _NAME.search(line.text, position):
        position = head.end()
        if not (told := _told_by(head)):
            continue
        start, end, assignment = reader.assignment(head, told)
        if _BLOCK_SCALAR.fullmatch(assignment.value):
            yield from _block(line, lines, assignment)
        elif assignment.holds_secret():
            yield Hit(line.start + start, line.start + end, assignment.kind)
            position = end
        else:
            # A harmless value can hold another assignment. Stepping back only so far keeps the search linear.
            position = max(position, end - _STEP_BACK)


def _told_by(head: re.Match[str]) -> Tells | None:
    if head["name"].lower() == "pass" and ":" in head["operator"] and not head["closing"]:
        follows_a_word = head.string[max(0, head.start() - 2) : head.start()].strip().isalpha()
        if follows_a_word or head["name"] == "PASS":
            return None  # a test's result
    return tells(head["name"])


def _block(line: Line, lines: Lines, opening: Assignment) -> Iterator[Hit]:
    block = [part for part in lines.under(line) if part.text]
    if block and replace(opening, value=block[0].text.strip(), syntax=Syntax.DATA).holds_secret():
        yield from (Hit(part.start + part.indent, part.start + len(part.text), opening.kind) for part in block)


class _LineReader:
    """Finds where each value on a line ends, and the syntax that it stands in."""

    def __init__(self, line: Line) -> None:
        self.text = line.text
        self.syntax = line.context.syntax
        opening = _STARTS_SETTING.match(self.text)
        self.setting_start = opening.end() if opening else 0

    @cached_property
    def _strings(self) -> list[tuple[int, int]]:
        return [string.span() for string in _STRING.finditer(self.text)]

    def assignment(self, head: re.Match[str], told: Tells) -> tuple[int, int, Assignment]:
        string_end = self._end_of_string_around(head.end() - 1)
        limit = string_end or len(self.text)
        opens_line = head.start() <= self.setting_start
        syntax = self._syntax_of(head, is_in_string=bool(string_end), opens_line=opens_line)
        quoted = QUOTED.match(self.text, head.end(), limit)
        if quoted:
            start, end = quoted.span(quoted.lastindex or 0)
        elif self.syntax is Syntax.DATA and opens_line:
            start, end = self._bare(_REST_OF_SETTING, head, limit)
        else:
            start, end = self._bare(_WORD, head, limit)
        if default := _SHELL_DEFAULT.fullmatch(self.text, start, end):
            (start, end), syntax = default.span(1), Syntax.DATA
        stands_alone = opens_line and end == len(self.text)
        is_literal = bool(quoted) and (self.syntax is Syntax.CODE or self.text[end] != "`")
        if syntax is not Syntax.DATA:
            told = tells(head["name"], in_environment=False) or told
        return start, end, Assignment(head["name"], told, self.text[start:end], syntax, is_literal, stands_alone)

    def _end_of_string_around(self, position: int) -> int | None:
        number = bisect_right(self._strings, (position, len(self.text))) - 1
        end = self._strings[number][1] - 1 if number >= 0 else 0
        return end if position < end else None

    def _syntax_of(self, head: re.Match[str], *, is_in_string: bool, opens_line: bool) -> Syntax:
        """Variables and connection strings are data in whatever text they stand."""
        before = self.text[max(0, head.start() - 2) : head.start()]
        if self.syntax is Syntax.DATA or before == "${":
            return Syntax.DATA
        if self.syntax is Syntax.CODE and not is_in_string:
            return Syntax.CODE
        is_variable = head["name"].isupper() and not head["closing"]
        if is_variable and self.syntax is Syntax.SHELL:
            return Syntax.DATA
        if head["operator"] == "=":
            is_call_argument = before.endswith(("(", ", ")) or self.text.endswith(",")
            is_parameter = before.endswith((";", "?", "&")) or head["name"].startswith("-")
            if is_parameter or (not is_call_argument and (is_variable or is_in_string or self.syntax is Syntax.SHELL)):
                return Syntax.DATA
        elif is_variable and opens_line and _is_one_word(self.text[head.end() :]):
            return Syntax.DATA if ":" in head["operator"] else self.syntax
        return Syntax.UNKNOWN if self.syntax is Syntax.CODE else self.syntax

    def _bare(self, pattern: re.Pattern[str], head: re.Match[str], limit: int) -> tuple[int, int]:
        found = pattern.match(self.text, head.end(), limit)
        value = found[0].rstrip() if found else ""
        value = value.rstrip(",;\"'`")
        if pattern is _WORD and not value.endswith("..."):
            value = value.rstrip(".:")
        for opening, closing in ("()", "{}", "[]"):
            if value.endswith(closing) and value.count(opening) < value.count(closing):
                value = value.rstrip(closing)
        return head.end(), head.end() + len(value)


def _is_one_word(value: str) -> bool:
    return " " not in value and not value.endswith((",", ";"))
