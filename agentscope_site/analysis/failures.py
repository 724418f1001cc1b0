"""Each failure, the stage at which it happened, and the step that recovered from it."""

from agentscope_site.analysis.draft import Failure, Stage
from agentscope_site.analysis.evidence import Evidence
from agentscope_site.model import Step

_EVENT_STAGES: dict[str | None, Stage] = {
    "model-error": "model call",
    "parse-error": "parsing",
    "limit": "limit",
    "error": "execution",
}
_CALL_STAGES: dict[str, Stage] = {"unknown-tool": "tool choice", "rejected": "arguments", "error": "execution"}
# For these, exit code 1 is an answer.
_QUESTIONS = ("grep", "rg", "egrep", "diff", "cmp", "test", "[", "which", "pgrep")


def stage_of(step: Step) -> Stage | None:
    call = step.tool
    if not call:
        return _EVENT_STAGES.get(step.event)
    last = (call.command or "").rpartition("|")[2].rpartition("&&")[2].split()[:1]
    if call.exit_code == 1 and last and last[0] in _QUESTIONS:
        return None
    return _CALL_STAGES.get(call.status)


def find_failures(evidence: Evidence) -> list[Failure]:
    verifications: dict[str, Failure] = {}
    for run in evidence.checks:
        earlier = verifications.get(run.at.step)
        if run.check.outcome == "failed" and (not earlier or earlier.recovered_by):
            verifications[run.at.step] = Failure(run.at.step, "verification", run.check.cleared_by)
    aims = _aims(evidence)
    failures = []
    next_success: dict[str, str] = {}
    for step in reversed(evidence.steps):
        aim, stage = aims.get(step.id, "anything"), stage_of(step)
        if step.id in verifications:
            failures.append(verifications[step.id])
        elif stage:
            failures.append(Failure(step.id, stage, next_success.get("any call" if stage == "tool choice" else aim)))
        elif step.tool and step.tool.status == "ok":
            next_success |= dict.fromkeys((aim, "any call", "anything"), step.id)
        elif step.kind == "message":
            next_success["anything"] = step.id
    # A closing message after the limit is no recovery.
    return [
        Failure(each.step, each.stage, None) if each.step == evidence.run.ended_by else each for each in failures[::-1]
    ]


def _aims(evidence: Evidence) -> dict[str, str]:
    """What each call was trying to do. A later success at the same thing is the recovery."""
    aims = {}
    for step in evidence.steps:
        if call := step.tool:
            target = call.target if call.kind == "edit" and call.target else ""
            aims[step.id] = f"edit {evidence.run.relative(target, call.cwd)}" if target else call.name
    for executed in evidence.commands:
        command = executed.command
        if command.decides and command.program not in ("cd", "echo", "head", "tail"):
            aims[executed.at.step] = " ".join(
                [command.program, *[word for word in command.arguments if word[:1] != "-"][:1]]
            )
    return aims | {run.at.step: run.check.kind for run in evidence.checks}
