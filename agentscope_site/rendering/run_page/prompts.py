"""The list of prompts beside the timeline, with what came of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentscope_site.analysis.result import Analysis, Check
from agentscope_site.model import Step
from agentscope_site.rendering.run_page.marks import Marks
from agentscope_site.rendering.run_page.timeline import Node


@dataclass(frozen=True)
class Turn:
    opening: Step
    numbers: range  # of its steps
    files: int
    tone: str
    outcome: str  # empty if no check ran


def turn_summaries(turns: Sequence[Node], analysis: Analysis, marks: Marks) -> list[Turn]:
    code = {file.path for file in analysis.files if file.needs_test}
    summaries = []
    for turn in turns:
        steps = marks.steps[turn.first - 1 : turn.last]
        changed = {marks.numbers[step.id]: marks.changed[step.id] for step in steps if step.id in marks.changed}
        last_edit = max((number for number, paths in changed.items() if code.intersection(paths)), default=0)
        checks = [check for step in steps for check in marks.checks.get(step.id, ()) if check.counts]
        tone, outcome = _outcome(checks, last_edit)
        summaries.append(
            Turn(steps[0], range(turn.first, turn.last + 1), len(set().union(*changed.values())), tone, outcome)
        )
    return summaries


def _outcome(checks: Sequence[Check], last_edit: int) -> tuple[str, str]:
    """How the turn ended. A later lint hides no failed test, and a pass says nothing of the edits after it."""
    if not checks:
        return "", ""
    steps = {check.step for check in checks}
    failed = [check for check in checks if check.outcome == "failed" and check.cleared_by not in steps]
    tests = [check for check in checks if check.kind == "test"]
    telling = (failed or tests or checks)[-1]
    if telling.outcome == "passed" and telling.at.number < last_edit:
        return "warning", f"edited after the {telling.kind}"
    return telling.outcome, f"{telling.kind} {telling.outcome}"
