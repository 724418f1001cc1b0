"""Each step that failed, the stage at which it did, and the later success at the same aim."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Literal

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.commands.timeline import MAX_COMMAND, Timeline
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.paths import name_of
from agentscope_site.analysis.shell.command import operands
from agentscope_site.analysis.terms import Moment, between
from agentscope_site.analysis.text import shorten
from agentscope_site.model import Step, ToolCall

Stage = Literal["model call", "parsing", "tool choice", "arguments", "execution", "verification", "limit"]

_EVENT_STAGES: dict[str | None, Stage] = {
    "model-error": "model call",
    "parse-error": "parsing",
    "limit": "limit",
    "error": "execution",
}
_CALL_STAGES: dict[str, Stage] = {"unknown-tool": "tool choice", "rejected": "arguments", "error": "execution"}
# For these, exit code 1 is an answer.
_QUESTIONS = ("grep", "rg", "egrep", "diff", "cmp", "test", "[", "which", "pgrep")
_AIMLESS = ("cd", "echo", "head", "tail", "true", "sleep", "export", "")
# Whatever follows them, these have one aim.
_GIT_AIMS = ("push", "pull", "fetch", "commit", "add")
_CONFLICT = re.compile(r"^CONFLICT \(.{1,40}\): Merge conflict in (.+)$", re.MULTILINE)
_AN_ANSWER = "an answer of the model"


@dataclass(frozen=True)
class Failure:
    step: str
    stage: Stage
    recovered_by: str | None  # None where no recovery is known
    command: str | None = None  # the one to blame, on a line with several


def stage_of(step: Step, timeline: Timeline) -> Stage | None:
    call = step.tool
    if not call:
        return _EVENT_STAGES.get(step.event)
    if call.exit_code == 1 and any(each.command.program in _QUESTIONS for each in _culprits(step, timeline)):
        return None
    return _CALL_STAGES.get(call.status)


def find_failures(checks: Sequence[Check], timeline: Timeline) -> tuple[Failure, ...]:
    # Of a line's failed checks, one that was never cleared speaks for the step.
    failed = sorted((check for check in checks if check.outcome == "failed"), key=lambda check: not check.cleared_by)
    verifications = {check.step: Failure(check.step, "verification", check.cleared_by) for check in failed}
    failures = []
    next_success: dict[Hashable, str] = {}
    # Before the first failure there is nothing to recover from.
    steps = dropwhile(lambda step: step.id not in verifications and not stage_of(step, timeline), timeline.steps)
    for step in reversed(list(steps)):
        if step.id in verifications:
            failures.append(verifications[step.id])
        elif stage := stage_of(step, timeline):
            recovery = _resolution(step, checks, timeline) or next_success.get(_failed_aim(step, stage, timeline))
            recovered_by = None if step.id == timeline.run.ended_by else recovery
            failures.append(Failure(step.id, stage, recovered_by, _command_to_blame(step, timeline)))
        else:
            next_success |= dict.fromkeys(_aims_met(step, timeline), step.id)
    return tuple(reversed(failures))


def _commands_of(step: Step, timeline: Timeline) -> Sequence[Executed]:
    at = timeline.moments[step.id]
    return between(timeline.commands, at._replace(place=-1), Moment(at.number + 1, -1, ""))


def _culprits(step: Step, timeline: Timeline) -> list[Executed]:
    """The commands of a failed line that may be to blame."""
    commands = _commands_of(step, timeline)
    failed = [each for each in commands if each.exit_code]
    return failed or [each for each in commands if each.command.decides and each.exit_code is None]


def _command_to_blame(step: Step, timeline: Timeline) -> str | None:
    culprits = _culprits(step, timeline)
    stands_out = len(culprits) == 1 and len(_commands_of(step, timeline)) > 1
    return shorten(culprits[0].command.text, MAX_COMMAND) if stands_out else None


def _failed_aim(step: Step, stage: Stage, timeline: Timeline) -> Hashable:
    call = step.tool
    if not call:
        return _AN_ANSWER if stage in ("model call", "parsing") else None
    culprits = [each for each in _culprits(step, timeline) if each.command.program not in _AIMLESS]
    return _aim_of_command(culprits[0]) if len(culprits) == 1 else _aim_of_call(call, timeline)


def _aims_met(step: Step, timeline: Timeline) -> list[Hashable]:
    call = step.tool
    if not call:
        return [_AN_ANSWER] if step.kind == "message" else []
    if call.status != "ok":
        return []
    commands = [each for each in _commands_of(step, timeline) if each.exit_code == 0]
    return [_AN_ANSWER, _aim_of_call(call, timeline), *map(_aim_of_command, commands)]


def _aim_of_call(call: ToolCall, timeline: Timeline) -> Hashable:
    if call.kind == "edit" and call.target:
        return "edit", timeline.run.relative(call.target, call.cwd)
    if call.kind == "read" and call.target:
        return "read", name_of(call.target)  # the usual mistake is the folder
    return call.command or (call.kind, call.target or (call.name, call.arguments))


def _aim_of_command(executed: Executed) -> Hashable:
    command, action = executed.command, executed.git[0]
    if action in _GIT_AIMS:
        return "git", action
    named = operands(command.arguments)
    return command.program, command.stdin, *named[: 3 if command.program == "gh" and "create" not in named else 2]


def _resolution(step: Step, checks: Sequence[Check], timeline: Timeline) -> str | None:
    """A conflict is over once Git goes on, or once each of its files was edited and a check has passed."""
    files = _CONFLICT.findall(step.tool.output or "") if step.tool else []
    if not files:
        return None
    start = timeline.moments[step.id]._replace(place=len(_commands_of(step, timeline)))
    ends = [each.at for each in between(timeline.commands, start) if _goes_on(each)][:1]
    first_edits = {write.path: write.at for write in reversed(between(timeline.writes, start))}
    if all(path in first_edits for path in files):
        edited = max(first_edits[path] for path in files)
        ends += [check.at for check in between(checks, edited) if check.outcome == "passed"][:1]
    return min(ends).step if ends else None


def _goes_on(executed: Executed) -> bool:
    action, words = executed.git
    return executed.exit_code == 0 and (action == "commit" or "--continue" in words)
