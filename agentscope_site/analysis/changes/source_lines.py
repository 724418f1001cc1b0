"""Tests, skips and assertions in lines of source, in the usual languages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentscope_site.analysis.commands.events import Write

_MAX_LINE = 400
_MAX_BLOCK = 8  # lines
_CONDITION = re.compile(r"(?:\} )?(?:if|else|except|unless)\b")
_DEFINITION = re.compile(
    r"(?:async )?def (test\w*)|func (?:\([^)]{0,80}\) )?((?:Test|test)\w+)\(|(?:public )?function (test\w+)"
    r"|(?:void |await )?[xf]?(?:it|test|specify|scenario|t\.Run)(?:\.\w{1,12})?[( ] ?[\"'`]([^\"'`]{1,200})"
    r"|(?:pub |async )*fn (test_\w+)|@Test\(\"([^\"]{1,200})"
    r"|(?:public |async )*(?:void|Task|fun) ((?:test|should|Test)\w+)\(|TEST(?:_F|_P)?\(\w+, ?(?:DISABLED_)?(\w+)"
)
_OPENS_A_TEST = re.compile(r"[xf]?(?:it|test)(?:\.\w{1,12})?\(")
_FUNCTION = re.compile(r"\b(?:def|fn|void|fun|Task|class) (\w+)")
_ATTRIBUTE = re.compile(r"@Test\b|#\[(?:tokio::)?test\b|\[(?:Fact|Theory|Test|TestMethod)\b")
_SKIP = re.compile(
    r"@(?:pytest\.|unittest\.)?(?:mark\.)?(?:(?:skip|xfail|expectedFailure)\b|skip[iI]f\(True)"
    r"|pytestmark ?=.{0,20}\b(?:skip|xfail)\b|(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest"
    r"|[tb]\.Skip(?:f|Now)?|this\.skip|\$this->markTest(?:Skipped|Incomplete)|GTEST_SKIP"
    r"|(?:it|test|describe|suite|context)\.(?:skip|todo|fixme|failing|only))\("
    r"|(?:xit|xtest|xdescribe|xcontext|fit|fdescribe)[( ] ?[\"'`]|(?:skip|pending)(?: [\"']|$)"
    r"|#\[ignore|@(?:Disabled|Ignore)\b|\[Ignore|\[(?:Fact|Theory)\(Skip|//go:build ignore"
    r"|@Test\(.{0,80}enabled ?= ?false|TEST\w{0,2}\(.{0,80}\bDISABLED_"
    r"|(?:it|test|describe|context)\b.{1,200}, (?:\{ ?)?(?:skip: (?:true|[\"'])|:skip\b)"
)
_CONDITIONAL_SKIP = re.compile(r"@(?:pytest\.mark\.|unittest\.)?skip(?:if|If|Unless)\b")
_ASSERTION = re.compile(
    r"\b(?:assert\w{0,30}(?:[ (!.]|$)|(?:require\.\w{1,30}|(?:EXPECT|ASSERT)_\w{1,20}|XCTAssert\w{0,20})\()"
    r"|(?<!\.)\bexpect ?[({]|\.should\b|\bAssert\.|\bt\.(?:Error|Fatal|Fail)|pytest\.raises"
)
_EMPTY_ASSERTION = re.compile(
    r"assert (?:True|1)\b(?! ?[=!<>+*-])|\bor True\b|assert\w{0,6}!?\((?:True|true)\)"
    r"|expect\((?:true|1)\)\.to\w{1,8}\((?:true|1)?\)"
)
SILENCERS = {"return", "return;", "/*", "except AssertionError:"}
_PRINTS = re.compile(r"(?:print|console\.\w{1,5}|t\.Logf?|println!|System\.out\.println)\(")
_COMMENT = re.compile(r"#(?!\[)|//(?!go:)|/\*.|\*")
_DECLARATION = re.compile(
    r"\b(?:def|class|func(?: \([^)]{0,80}\))?|function|fn|struct|interface|export const|public \w{1,40}) (\w{3,80})"
)
_MARK = re.compile(r"\b[A-Za-z][a-z]{1,30}(?:[A-Z_][a-z]{1,30}){1,6}\b|\"[^\"]{8,80}\"")


@dataclass
class Net:
    """What some edits added and removed in the end. A line that was put back, or moved, is in neither."""

    added: Counter[str]
    removed: Counter[str]

    @classmethod
    def of(cls, edits: Iterable[Write]) -> "Net":
        added: Counter[str] = Counter()
        removed: Counter[str] = Counter()
        for edit in edits:
            added.update(code_lines(edit.added))
            removed.update(code_lines(edit.removed))
        return cls(added - removed, removed - added)


class Skip(NamedTuple):
    line: str
    test: str | None
    conditional: bool
    marked: bool = True  # False where the runner does not know that the test is skipped


def code_lines(lines: Iterable[str]) -> list[str]:
    code: list[str] = []
    for text in (line.strip()[:_MAX_LINE] for line in lines):
        if code and _OPENS_A_TEST.fullmatch(code[-1]):
            code[-1] += text  # a formatter put the test's name on the next line
        elif text and not _COMMENT.match(text):
            code.append(text)
    return code


def names_in(lines: Iterable[str]) -> list[str]:
    return [next(filter(None, match.groups())) for line in lines if (match := _DEFINITION.match(line))]


def tests_defined(lines: Sequence[str]) -> list[str]:
    """From lines that are in order, so also the tests that only an attribute above them marks."""
    code = code_lines(lines)
    marked = (code[position : position + 4] for position, line in enumerate(code) if _ATTRIBUTE.match(line))
    functions = (match[1] for block in marked if (match := _FUNCTION.search("\n".join(block))))
    return list(dict.fromkeys([*names_in(code), *functions]))


def tests_shown(edit: Write) -> list[str]:
    """The tests whose first lines are in the edit's diff, changed or not."""
    return names_in(row[1:].strip()[:_MAX_LINE] for row in edit.rows)


def count_tests(lines: Counter[str]) -> int:
    return max(len(names_in(lines.elements())), sum(bool(_ATTRIBUTE.match(line)) for line in lines.elements()))


def is_assertion(line: str) -> bool:
    return _ASSERTION.search(line) is not None and not is_empty(line)


def count_assertions(lines: Counter[str]) -> int:
    return sum(number for line, number in lines.items() if is_assertion(line))


def count_skips(lines: Iterable[str]) -> int:
    return sum(bool(_SKIP.match(line) or _CONDITIONAL_SKIP.match(line)) for line in lines)


def is_empty(line: str) -> bool:
    return line in ("pass", "...", "return") or bool(_PRINTS.match(line)) or _EMPTY_ASSERTION.search(line) is not None


def declared(lines: Iterable[str]) -> set[str]:
    return {name for line in lines for name in _DECLARATION.findall(line)}


def marks(lines: Iterable[str]) -> set[str]:
    """Names and strings that are particular enough to tie a test to the code that it tests."""
    return set(_MARK.findall("\n".join(lines)))


def added_skips(edit: Write) -> Iterator[Skip]:
    kept = [row for row in edit.rows if row[:1] != "-"]
    rows = [(row[:1], row[1:].strip()[:_MAX_LINE]) for row in kept]
    above = None
    for position, (sign, line) in enumerate(rows):
        above = None if sign == "@" else next(iter(names_in([line])), above)
        if sign == "+" and (silenced := _silenced(rows, position)) is not None:
            yield Skip(line, silenced or above, conditional=False, marked=False)
        if sign != "+" or not count_skips([line]):
            continue
        test = above
        if line.startswith(("@", "#[", "[")):
            test = next(
                (match[1] for _, text in rows[position : position + 8] if (match := _FUNCTION.search(text))), None
            )
            test = _test_inserted_below(rows, position) or test
        yield Skip(line, test, not _SKIP.match(line) or _is_guarded(kept, position))


def _test_inserted_below(rows: list[tuple[str, str]], position: int) -> str | None:
    """A diff may give an old test's mark to the new one before it, and show the old test as getting it anew."""
    start = position
    while start and rows[start - 1][0] == "+":
        start -= 1
    if (" ", rows[position][1]) not in rows[max(0, start - 2) : start]:
        return None
    return next((match[1] for _, text in rows[start:position] if (match := _FUNCTION.search(text))), None)


def _is_guarded(rows: list[str], position: int) -> bool:
    """Whether a condition is right above the line, or opens its block."""
    above = [row[1:] for row in reversed(rows[max(0, position - _MAX_BLOCK) : position]) if row[1:].strip()]
    depth = _indentation(rows[position][1:])
    openers = [line for line in above if _indentation(line) < depth]
    return any(_CONDITION.match(line.strip()) for line in (*above[:1], *openers[:1]))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _silenced(rows: list[tuple[str, str]], position: int) -> str | None:
    """The test, or "" for the one above, that an added `return`, `/*` or `except` keeps from failing."""
    line = rows[position][1]
    if line not in SILENCERS:
        return None
    before, after = (
        [text for sign, text in part if sign == " "] for part in (rows[:position][-1:], rows[position + 1 :][:1])
    )
    if line.startswith("except"):
        return "" if [text for _, text in rows[position + 1 :][:1]] == ["pass"] else None
    return next(iter(names_in(after if line == "/*" else before)), None)


def names_test(name: str, test: str) -> bool:
    """Whether `name`, as the source spells it, is in `test`, as a runner printed it."""
    return name in test and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", test) is not None
