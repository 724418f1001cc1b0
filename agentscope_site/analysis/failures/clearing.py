"""Which later check cleared each failure, test by test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.task_names import formats, name_words
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.commands.tools import FORMAT_WORDS, FORMATTERS
from agentscope_site.analysis.reach.matching import covers
from agentscope_site.analysis.terms import END, START, Moment, between

_MAX_COMPARISONS = 20_000
_MAX_LOOK_BACK = 100
_MAX_PIECES = 10


@dataclass(frozen=True)
class Clearings:
    """For each failed test, when a check cleared it. The one key is None where the failed tests are not all named."""

    moments: Mapping[str | None, Moment | None] = field(default_factory=dict)

    @cached_property
    def completed(self) -> Moment | None:
        cleared = [at for at in self.moments.values() if at]
        return max(cleared) if cleared and len(cleared) == len(self.moments) else None

    def open_at(self, at: Moment = END) -> list[str | None]:
        return [test for test, cleared in self.moments.items() if cleared is None or cleared > at]


@dataclass(frozen=True, eq=False)
class FailedCheck:
    check: CheckRun
    clearings: Clearings

    @property
    def at(self) -> Moment:
        return self.check.at


def failing_at(failures: Sequence[FailedCheck], at: Moment) -> list[FailedCheck]:
    """Those that count and were not yet cleared, the latest first."""
    recent = between(failures, START, at)[-_MAX_LOOK_BACK:]
    return [each for each in reversed(recent) if (each.clearings.completed or END) > at and each.check.counts]


def failed_parts(check: CheckRun) -> Sequence[str | None]:
    return check.failed_tests if check.names_every_failure else [None]


def clear_failures(checks: Sequence[CheckRun], timeline: Timeline, changes: Changes) -> tuple[FailedCheck, ...]:
    """From last to first, since a failure that was repeated is cleared when its repetition is."""
    parts = sum(len(failed_parts(check)) for check in checks if check.outcome == "failed")
    following = _Following(changes, nearest=_MAX_COMPARISONS // (1 + parts) + 5)
    failures = []
    for check in reversed(checks):
        clearings = Clearings()
        if check.outcome == "failed":
            reformatted = _reformatted(check, timeline)
            clearings = Clearings(
                {test: following.clearing(check, test) or reformatted for test in failed_parts(check)}
            )
            failures.append(FailedCheck(check, clearings))
        following.add(check, clearings)
    return tuple(reversed(failures))


class _Following:
    """The checks after the one at hand: the nearest of each that differs from the others."""

    def __init__(self, changes: Changes, nearest: int) -> None:
        self._changes, self._nearest = changes, nearest
        self._distinct: dict[object, tuple[CheckRun, Clearings]] = {}  # the nearest last
        self._passes: dict[Invocation, CheckRun] = {}
        self._suites: dict[Invocation, CheckRun] = {}

    def add(self, check: CheckRun, clearings: Clearings) -> None:
        if check.aside or not (check.seems_fine or check.outcome == "failed"):
            return
        invocation = check.invocation
        key = (invocation, check.outcome, check.failed, *clearings.moments)
        self._distinct.pop(key, None)
        self._distinct[key] = check, clearings
        if check.seems_fine:
            self._passes[invocation] = check
            if not (invocation.targets or invocation.selects):
                self._suites[invocation] = check

    def clearing(self, failure: CheckRun, test: str | None) -> Moment | None:
        if whole := self._first_clearing(failure, test):
            return whole
        cleared = [self._first_clearing(piece, None) for piece in _pieces(failure)] if test is None else []
        return max(filter(None, cleared)) if cleared and all(cleared) else None

    def _candidates(self, failure: CheckRun) -> Iterator[tuple[CheckRun, Clearings]]:
        """Among thousands of different checks, a far one counts only if it is the same one or a whole suite."""
        yield from islice(reversed(self._distinct.values()), self._nearest)
        if same := self._passes.get(failure.invocation):
            yield same, Clearings()
        yield from ((suite, Clearings()) for suite in islice(reversed(self._suites.values()), self._nearest))

    def _first_clearing(self, failure: CheckRun, test: str | None) -> Moment | None:
        for later, clearings in self._candidates(failure):
            if not test and later.invocation == failure.invocation and _fails_in_other_places(later, failure):
                return clearings.completed or later.at
            if test in clearings.moments and (test or later.invocation == failure.invocation):
                return clearings.moments[test]
            if not test and clearings.completed and self._finds_it_again(later, failure):
                return clearings.completed
            if not covers(later, failure, test):
                continue
            if later.seems_fine or (test and later.names_every_failure and not later.stops_early):
                return later.at
            if clearings.completed:
                return clearings.completed
        return None

    def _finds_it_again(self, later: CheckRun, failure: CheckRun) -> bool:
        """A pipe cut the names off, and a narrower run of the same code fails as many tests: those are the ones."""
        as_many = failure.failed is not None and later.failed == failure.failed
        return as_many and covers(failure, later) and not between(self._changes.counted, failure.at, later.at)


def _fails_in_other_places(later: CheckRun, failure: CheckRun) -> bool:
    old, new = set(failure.failed_places), set(later.failed_places)
    return bool(old and new) and old.isdisjoint(new)


def _pieces(failure: CheckRun) -> list[CheckRun]:
    """One for each target: what failed in `pytest a b` is cleared by `pytest a` and `pytest b`."""
    targets = failure.invocation.targets
    if not 1 < len(targets) <= _MAX_PIECES:
        return []
    return [replace(failure, invocation=replace(failure.invocation, targets=(target,))) for target in targets]


def _reformatted(failure: CheckRun, timeline: Timeline) -> Moment | None:
    """To run the formatter is to mend what it complained of."""
    complainers = {summary.runner for summary in failure.summaries if summary.outcome == "failed" and not summary.task}
    is_format_task = bool(name_words(failure.invocation.task or "") & FORMAT_WORDS)
    if not is_format_task and not (complainers or {failure.invocation.tool}) <= FORMATTERS:
        return None
    checks = {attempt.at for attempt in timeline.attempts}
    for executed in between(timeline.commands, failure.at):
        if executed.at not in checks and formats(executed.command):
            return executed.at
    return None
