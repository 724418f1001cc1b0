"""Failing tests that passed after their expected value or tolerance was changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Changes, Edit
from agentscope_site.analysis.changes.source_lines import code_lines, tests_shown
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.assertions import (
    compares,
    expects_otherwise,
    gives_up_its_value,
    whole_assertions,
    without_literals,
)
from agentscope_site.analysis.failures.clearing import FailedCheck, failing_at
from agentscope_site.analysis.failures.subjects import is_in_file, shows_where
from agentscope_site.analysis.terms import START, Moment, between
from agentscope_site.analysis.text import MAX_CODE, Code, Quote, Text

_RECORDED_OUTPUT = re.compile(r"\.(?:snap|golden)$|/(?:golden|snapshots|__snapshots__)/")
_RECORDS_ANEW = re.compile(
    r" (?:-u|--?update|--update-?[Ss]napshots?|--snapshot-update|--?update-golden|--force-regen|--accept)(?:[ =]|$)"
    r"|\bUPDATE_(?:SNAP|GOLDEN|EXPECT)\w*=(?!0|false|\s)|\bINSTA_UPDATE=(?:always|force|1)"
)
_OR = re.compile(r"\|\|| or ")
_MAX_BLOCK = 12  # lines. To replace more is to rewrite the test
_LEAD_IN = 24


@dataclass(frozen=True)
class ExpectationChange:
    at: Moment
    failure: FailedCheck
    what: Text  # a clause
    predates_the_run: bool
    path: str | None = None  # None where the runner rewrote its snapshots
    before: str = ""
    after: str = ""

    @property
    def accepts_either(self) -> bool:
        """The assertion now holds for what was expected and for what came."""
        before, after = (_OR.findall(without_literals(line)) for line in (self.before, self.after))
        return len(after) > len(before)


def find_expectation_changes(
    failures: Sequence[FailedCheck], timeline: Timeline, changes: Changes
) -> tuple[ExpectationChange, ...]:
    cleared = [each for each in failures if each.check.kind == "test" and each.clearings.completed]
    if not cleared:
        return ()
    return (*_by_edits(cleared, timeline, changes), *_by_the_runner(cleared, timeline, changes))


def _by_edits(cleared: list[FailedCheck], timeline: Timeline, changes: Changes) -> Iterator[ExpectationChange]:
    for edit in changes.counted:
        if edit.path_class.name != "test" and not edit.path.endswith(".rs"):
            continue
        failure = next((each for each in failing_at(cleared, edit.at) if _failed_in(each, edit)), None)
        if not failure:
            continue
        call = timeline.step_at(failure.at).tool
        complaint = (call.output or "") if call else ""
        for before, after in islice(_changed_expectations(edit, complaint), 1):
            what, is_old = _describe(edit, before, after), _predates(before, edit, changes)
            yield ExpectationChange(edit.at, failure, what, is_old, edit.path, before, after)


def _changed_expectations(edit: Edit, complaint: str) -> Iterator[tuple[str, str]]:
    """Before and after, the surest first."""
    pairs = [*_replacements(edit), *_wrapped_replacements(edit)]
    for before, after in pairs:
        if _RECORDED_OUTPUT.search(edit.path) or expects_otherwise(before, after, complaint, edit.exact):
            yield before, after
    written = code_lines(edit.added)
    for before, after in pairs:
        if compares(after) and not after.endswith("(") and gives_up_its_value(before, written, complaint):
            yield before, after


def _by_the_runner(cleared: list[FailedCheck], timeline: Timeline, changes: Changes) -> Iterator[ExpectationChange]:
    """`jest -u` makes whatever the code gives the expected result."""
    for attempt in timeline.attempts:
        if attempt.invocation.kind != "test" or not _RECORDS_ANEW.search(attempt.command):
            continue
        for failure in failing_at(cleared, attempt.at.just_before)[:1]:
            is_new = any(is_in_file(failure.check, path) for path in changes.created)
            what = Text(Code(attempt.command), " recorded the expected output anew at ", attempt.at)
            yield ExpectationChange(attempt.at, failure, what, predates_the_run=not is_new)


def _failed_in(failure: FailedCheck, edit: Edit) -> bool:
    check = failure.check
    broken = (each for each in check.summaries if each.outcome == "failed" and not each.task)
    if not check.failed_tests and any(summary.kind != "test" for summary in broken):
        return False  # it did not compile, so no expectation was put to the test
    if is_in_file(check, edit.path, tests_shown(edit)) or _RECORDED_OUTPUT.search(edit.path):
        return True
    names_files = check.failed_files or any("." in paths.name_of(scope) for scope in check.failed_scopes)
    return not names_files or not shows_where(check)


def _replacements(edit: Edit) -> Iterator[tuple[str, str]]:
    """Each removed line, with each line that was added in its place."""
    for is_changed, rows in groupby(edit.rows, key=lambda row: row.startswith(("+", "-"))):
        block = list(rows) if is_changed else []
        removed, added = (code_lines(row[1:] for row in block if row[0] == sign) for sign in "-+")
        if max(len(removed), len(added)) <= _MAX_BLOCK:
            yield from ((old, new) for old in removed if old not in added for new in added if new not in removed)


def _wrapped_replacements(edit: Edit) -> Iterator[tuple[str, str]]:
    """Where the edit changes as many assertions as it leaves, each with the one in its place."""
    sides = ([row[1:] for row in edit.rows if row.startswith((" ", sign))] for sign in "-+")
    before, after = map(whole_assertions, sides)
    removed = [each for each in before if each not in after]
    added = [each for each in after if each not in before]
    if len(removed) == len(added) <= _MAX_BLOCK:
        yield from zip(removed, added, strict=True)


def _predates(line: str, edit: Edit, changes: Changes) -> bool:
    earlier = (each for each in between(changes.edits, START, edit.at) if each.path == edit.path)
    for each in earlier:
        added = [*code_lines(each.added), *whole_assertions(each.added)]
        # `sed` shows only the part of a line that it replaces.
        if each.creates or line in added or (not edit.exact and any(line in other for other in added)):
            return False
    return True


def _describe(edit: Edit, before: str, after: str) -> Text:
    before, after = _from_where_they_differ(before, after)
    was = Quote(before, "one value"), " to ", Quote(after, "another")
    return Text("an expectation in ", Code(edit.path), " changed from ", *was, " at ", edit.at)


def _from_where_they_differ(before: str, after: str) -> tuple[str, str]:
    """Long lines are cut short, so what they share at the start must go first."""
    differences = (position for position, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    start = next(differences, min(len(before), len(after))) - _LEAD_IN
    if max(len(before), len(after)) <= MAX_CODE or start <= 0:
        return before, after
    return f"…{before[start:]}", f"…{after[start:]}"
