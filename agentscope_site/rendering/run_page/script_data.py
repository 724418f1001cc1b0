"""The whole run in numbers, for the strip, the filters and the evidence graph. Steps are named by number."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC

from agentscope_site.analysis.result import Analysis, ChangedFile, Check
from agentscope_site.model import Step
from agentscope_site.rendering.run_page.lines import Line
from agentscope_site.rendering.run_page.marks import Marks

FILES_IN_GRAPH = 150


def script_data(analysis: Analysis, marks: Marks, lines: list[Line]) -> dict[str, object]:
    def number(step: str | None) -> int | None:
        return marks.numbers.get(step or "")

    counted = [check for check in analysis.checks if check.counts]
    return {
        "kinds": [line.kind for line in lines],
        "edits": {number(step): True for step in marks.changed},
        "times": [_seconds(step) for step in marks.steps],
        "zoned": _is_zoned(marks.steps),
        "risks": {line.number: line.risk for line in lines if line.risk},
        "findings": {line.number: line.severity for line in lines if line.severity},
        "checks": {number(step): _outcome(marks.telling_check(step)) for step in marks.checks},
        "failures": {number(step): number(recovery) for step, recovery in marks.recoveries.items()},
        "agents": {number(step.id): number(_last_descendant(step).id) for step in marks.steps if step.children},
        "files": [
            {
                "path": file.path,
                "needsTest": file.needs_test,
                "reads": [number(step) for step in file.reads],
                "edits": [number(step) for step in file.edits],
                "verified": number(file.verified_by),
                "checks": _next_checks(file, counted, marks) if at < FILES_IN_GRAPH else None,
            }
            for at, file in enumerate(analysis.files)
        ],
    }


def shrunk_script_data(marks: Marks, lines: list[Line]) -> dict[str, object]:
    times = {line.number - 1: _seconds(marks.steps[line.number - 1]) for line in lines}
    return {"shrunk": True, "times": times, "zoned": _is_zoned(marks.steps)}


def _outcome(check: Check | None) -> str:
    return check.outcome if check and check.counts else "unknown"


def _next_checks(file: ChangedFile, checks: Sequence[Check], marks: Marks) -> list[int]:
    """After each of the file's edits, the first check that bears on it."""
    found: list[int] = []
    for edit in (marks.numbers[step] for step in file.edits):
        if found and edit <= found[-1]:
            continue
        later = checks[bisect_left(checks, edit, key=lambda check: check.at.number) :]
        following = next((check for check in later if check.bears_on(file.path)), None)
        if following is None:
            break
        found.append(following.at.number)
    return found


def _is_zoned(steps: list[Step]) -> bool:
    return all(step.at.tzinfo for step in steps if step.at)


def _seconds(step: Step) -> int | None:
    if step.at is None:
        return None
    return int((step.at if step.at.tzinfo else step.at.replace(tzinfo=UTC)).timestamp())


def _last_descendant(step: Step) -> Step:
    return _last_descendant(step.children[-1]) if step.children else step
