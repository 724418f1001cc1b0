"""Failing tests that passed after their expected value or tolerance was edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Changes, Edit
from agentscope_site.analysis.changes.source_lines import code_lines, is_assertion, names_in, tests_shown
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.clearing import FailedCheck, failing_at
from agentscope_site.analysis.failures.subjects import is_in_file, shows_where
from agentscope_site.analysis.terms import START, between

_VALUE = re.compile(
    r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`|(?<![\w.])-?\d[\d_.]*+(?:e-?\d++)?"""
    r"|\b(?:[Tt]rue|[Ff]alse|None|nil|null|undefined)\b"
)
_EXPECTS = re.compile(
    r"\b(?:want|expect|exp\b|golden|tolerance|epsilon|[ar]tol\b)|^\.to[A-Z]|^if .*[!=<>]=? ", re.IGNORECASE
)
_LOOSE = re.compile(
    r"approx|CloseTo|AlmostEqual|InDelta|allclose|isclose|toBe(?:Truthy|Defined|Greater|Less)|expect\.any"
    r"|toContain|assertIn|is not None|[<>]=|\.not\.|\bnot in\b| or |\|\|"
)
_ONLY_REPORTS = re.compile(r"t\.(?:Error|Fatal|Log)|\), f?[\"']")
# `result["total"]` says what is looked at, not what is expected.
_KEY = re.compile(r"""(?<=[\w\])])\[["'][^"']*["']\]""")
_RECORDED_OUTPUT = re.compile(r"\.(?:snap|golden)$|/(?:golden|snapshots|__snapshots__)/")
_MAX_BLOCK = 12  # lines. To replace more is to rewrite the test


@dataclass(frozen=True)
class ExpectationChange:
    edit: Edit
    failure: FailedCheck
    before: str
    after: str
    predates_the_run: bool


def find_expectation_changes(
    failures: Sequence[FailedCheck], timeline: Timeline, changes: Changes
) -> tuple[ExpectationChange, ...]:
    cleared = [each for each in failures if each.check.kind == "test" and each.clearings.completed]
    found = []
    for edit in changes.counted if cleared else ():
        if edit.path_class.name != "test" and not edit.path.endswith(".rs"):
            continue
        failure = next((each for each in failing_at(cleared, edit.at) if _failed_in(each, edit)), None)
        if not failure:
            continue
        call = timeline.step_at(failure.at).tool
        complaint = (call.output or "") if call else ""
        for before, after in _replacements(edit):
            if _changes_what_is_expected(before, after, edit, complaint):
                found.append(ExpectationChange(edit, failure, before, after, _predates(before, edit, changes)))
                break
    return tuple(found)


def _failed_in(failure: FailedCheck, edit: Edit) -> bool:
    check = failure.check
    if any(summary.kind != "test" and not summary.task and summary.outcome == "failed" for summary in check.summaries):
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


def _changes_what_is_expected(before: str, after: str, edit: Edit, complaint: str) -> bool:
    if _RECORDED_OUTPUT.search(edit.path):
        return True
    if names_in([before]) or _ONLY_REPORTS.match(before):
        return False
    before, after = _KEY.sub("[]", before), _KEY.sub("[]", after)
    if _VALUE.sub("0", before) == _VALUE.sub("0", after):
        old = {value.strip("\"'`") for value in _VALUE.findall(before)}
        replaced = old - {value.strip("\"'`") for value in _VALUE.findall(after)}
        was_reported = any(len(value) > 3 and value in complaint for value in replaced)
        states_a_result = is_assertion(before) or bool(_EXPECTS.search(before)) or not edit.exact
        return bool(replaced) and (states_a_result or (was_reported and "(" not in before))
    loosened = set(_LOOSE.findall(after)) - set(_LOOSE.findall(before))
    return bool(loosened) and is_assertion(before) and is_assertion(after) and _subject(before) == _subject(after)


def _subject(assertion: str) -> list[str]:
    """The first name that it looks at."""
    names = re.findall(r"[A-Za-z_]\w*", assertion)
    return [name for name in names if not re.match(r"assert|expect|require|self$|t$|abs$", name)][:1]


def _predates(line: str, edit: Edit, changes: Changes) -> bool:
    earlier = (each for each in between(changes.edits, START, edit.at) if each.path == edit.path)
    return not any(each.creates or line in code_lines(each.added) for each in earlier)
