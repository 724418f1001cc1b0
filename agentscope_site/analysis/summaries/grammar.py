"""The words in which a runner is described.

A runner is a list of the lines that it prints. A pattern is RE2, so it takes linear time, and matches whole lines.
Its named groups say what the line tells:

    passed, failed, skipped, total     a number
    counts                             text such as "1 failed, 2 passed" or "Tests run: 3, Failures: 1"
    failed_test, passed_test, skipped_test     a name, to which `suite` is joined in front
    failed_scope, passed_scope         a file or package
    empty_scope                        a package in which no test ran
    tests                              any text: this build ran tests
    task                               the task that a task runner reports as failed
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

import re2

from agentscope_site.analysis.summaries.summary import Reported
from agentscope_site.analysis.terms import CheckKind

# "finished" is a pass unless another line says that there were no tests.
# "retried" takes back what earlier lines said had failed.
Says = Reported | Literal["finished", "interrupted", "retried"] | None
Place = Literal["opens", "within", "closes", "follows", "quoted"]
# rtk wraps a runner and shortens its output to a line of its own. Where that line may miss what did not load, it
# is a subtotal, so that the exit code goes first. Older releases put a tick before a pass.
RTK_TICK = "(?:✓ )?"


class Weight(IntEnum):
    """How much a line proves."""

    DETAIL = 0  # nothing alone: any program could print it
    SIGN = 1  # that this runner ran
    SUBTOTAL = 2  # also that a failure, had there been one, would be reported further down
    TOTAL = 3  # the outcome of the whole run


class Hit(NamedTuple):
    start: int
    end: int
    line: "Line"
    groups: dict[str, str]


@dataclass(frozen=True)
class Line:
    pattern: str
    says: Says
    place: Place
    weight: Weight

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.anchored)

    @property
    def anchored(self) -> bytes:
        return f"(?m)^(?:{self.pattern})$".encode()

    def find(self, text: bytes) -> Iterator[Hit]:
        names = [(name.decode(), index) for name, index in self._compiled.groupindex.items()]
        for match in self._compiled.finditer(text):
            groups = {name: value.decode() for name, index in names if (value := match[index])}
            yield Hit(match.start(), match.end(), self, groups)


@dataclass(frozen=True)
class Runner:
    name: str
    kind: CheckKind
    cues: tuple[bytes, ...]  # every line that proves something holds one; without any, no pattern is tried
    lines: tuple[Line, ...]  # where two of one weight match at one place, the first wins

    @cached_property
    def _all_lines(self) -> Any:
        patterns = re2.Set.SearchSet()
        for line in self.lines:
            patterns.Add(line.anchored)
        patterns.Compile()
        return patterns

    def find(self, text: bytes) -> Iterator[Hit]:
        """One pass tells which of its lines occur at all."""
        for index in sorted(self._all_lines.Match(text) or ()):
            yield from self.lines[index].find(text)


def runner(name: str, kind: CheckKind, cues: str, *lines: Line) -> Runner:
    """`cues` are literal texts with a `|` between them."""
    return Runner(name, kind, tuple(cues.encode().split(b"|")), lines)


def opening(pattern: str, weight: Weight = Weight.DETAIL) -> Line:
    """Starts a new run."""
    return Line(pattern, None, "opens", weight)


def detail(pattern: str, says: Says = None) -> Line:
    """Counts only in a run that another line proves."""
    return Line(pattern, says, "within", Weight.DETAIL)


def sign(pattern: str, says: Says = None) -> Line:
    """Counts even where the rest of the output was cut. Its numbers add up."""
    return Line(pattern, says, "within", Weight.SIGN)


def subtotal(pattern: str, says: Says = None) -> Line:
    """The result of one package, from a runner that mentions any failure again at its very end."""
    return Line(pattern, says, "within", Weight.SUBTOTAL)


def closing(pattern: str, says: Says = None, weight: Weight = Weight.TOTAL) -> Line:
    """Ends the run. Its numbers replace those seen before."""
    return Line(pattern, says, "closes", weight)


def postscript(pattern: str, says: Says = None, weight: Weight = Weight.DETAIL) -> Line:
    """Still belongs to a run that has ended."""
    return Line(pattern, says, "follows", weight)


def quoted(pattern: str) -> Line:
    """Output that is only being shown: no runner reads it."""
    return Line(pattern, None, "quoted", Weight.TOTAL)
