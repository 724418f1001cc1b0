"""Code mode, in which Codex calls its tools from scripts. Each call in a script becomes a step.

Newer rollouts record every command and patch apart from the script, and those records win. In older ones a command's
result is known only as far as the script printed it: "Script completed" says nothing about its exit code.
"""

import re
from dataclasses import dataclass, field

from agentscope_site.model import Step
from agentscope_site.readers.builder import Timeline, joined, tool_of
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.fields import content_text, items, label, mapping, text
from agentscope_site.readers.formats.codex import printed, scripts
from agentscope_site.readers.formats.codex.calls import Answer, CodexCalls, failure_of

_HEADER = re.compile(r"Script (?:running with cell ID (\S+)|(\w+)).*\n(?:Wall time.*\n)?Output:\n?")
_ERROR_OPENING = "Script error:\n"
_WHOLE_SCRIPT = "exec script"


@dataclass
class _Cell:
    """A script that has not ended yet."""

    call_id: str
    source: str
    script: scripts.Script
    # By the call's place in the script. A poll has its command's step; a call that was not understood has none.
    steps: dict[int, Step] = field(default_factory=dict)
    whole: Step | None = None  # for output that belongs to no single call
    blocks: list[str] = field(default_factory=list)  # what it has printed


class CodeModeCalls(CodexCalls):
    """Direct calls, which still occur, and scripts."""

    def __init__(self, timeline: Timeline, *, commands_recorded: bool = False) -> None:
        super().__init__(timeline)
        self._commands_recorded = commands_recorded
        self._cells: dict[str, _Cell] = {}  # by the id of the call whose result comes next
        self._from_scripts: set[str] = set()
        self._waiting: dict[str, _Cell] = {}  # by cell id
        # Steps from scripts that no record has been matched to, by command. Patches have none.
        self._unrecorded: dict[str | None, list[Step]] = {}

    def call(self, name: str, arguments: object, call_id: str, at: object) -> None:
        waited = self._waiting.get(label(embedded_object(arguments).get("cell_id"))) if name == "wait" else None
        if waited:
            self._cells[call_id] = waited
            self.timeline.stand_for(waited.whole or next(iter(waited.steps.values())), call_id)
        elif name != "exec":
            super().call(name, arguments, call_id, at)
            # Links exist to the direct polls of a script's command.
            if (job := self._polls.get(call_id)) and job.id in self._from_scripts:
                self.timeline.stand_for(job, call_id)
        elif not (call_id and call_id in self.steps):
            self._start(text(embedded_object(arguments).get("input")) or text(arguments), call_id, at)
            self._take_early_result(call_id)

    def result(self, call_id: str, answer: object, at: object) -> None:
        cell = self._cells.pop(call_id, None)
        if cell is None:
            super().result(call_id, answer, at)
            return
        first, *later = [content_text(block) for block in items(answer)] or [content_text(answer)]
        header = _HEADER.match(first)
        if rest := first[header.end() :] if header else first:
            cell.blocks.append(rest)
        cell.blocks += later
        if header and header[1]:
            self._waiting[header[1]] = cell
        else:
            self._end(cell, header[2] if header else "failed", at)

    def command_step(self, call_id: str, command: str, at: object) -> Step:
        """The step that a command's record completes."""
        return self._recorded_step(call_id, command) or self.add("exec_command", {"cmd": command}, call_id, at)

    def patch_step(self, call_id: str, at: object) -> Step:
        return self._recorded_step(call_id, None) or self.add("apply_patch", {}, call_id, at)

    def _recorded_step(self, call_id: str, command: str | None) -> Step | None:
        """A record from a script has an id of its own, which matches no call."""
        if call_id not in self.steps and (candidates := self._unrecorded.get(command)):
            self.steps[call_id] = candidates.pop(0)
        return self.steps.get(call_id)

    def _start(self, source: str, call_id: str, at: object) -> None:
        script = scripts.follow(source)
        cell = self._cells[call_id] = _Cell(call_id, source, script or scripts.Script())
        for place, call in enumerate(cell.script.calls):
            if step := self._step_for(call, _key(call_id, len(cell.steps)), at):
                cell.steps[place] = step
                self._from_scripts.add(step.id)
        self._await_records(cell)
        missed = script is None or len(cell.steps) < len(script.calls)
        if missed and not self._commands_recorded:
            self.timeline.trace.not_understood("exec", hides_activity=True)
        if missed or not cell.steps:
            self._whole(cell, at)
        self.steps.setdefault(call_id, cell.whole or next(iter(cell.steps.values())))

    def _step_for(self, call: scripts.Call, key: str, at: object) -> Step | None:
        arguments = mapping(call.arguments)
        if call.tool == "write_stdin" and (job := self.polled(arguments)):
            self.timeline.stand_for(job, key)
            return job
        if call.tool in ("exec_command", "shell_command") and not text(arguments.get("cmd", arguments.get("command"))):
            return None
        return self.add(call.tool, call.arguments, key, at)

    def _await_records(self, cell: _Cell) -> None:
        """The newest script comes first: an earlier call of the same command may never get its record."""
        for place, step in reversed(cell.steps.items()):
            tool = tool_of(step)
            if tool.kind in ("shell", "edit") and cell.script.calls[place].tool == tool.name:
                self._unrecorded.setdefault(tool.command, []).insert(0, step)

    def _whole(self, cell: _Cell, at: object) -> Step:
        cell.whole = cell.whole or self.add(_WHOLE_SCRIPT, cell.source, _key(cell.call_id, len(cell.steps)), at)
        return cell.whole

    def _end(self, cell: _Cell, state: str, at: object) -> None:
        error = cell.blocks.pop() if state == "failed" and cell.blocks else ""
        error = error.removeprefix(_ERROR_OPENING)
        answers, unassigned = printed.answers(cell.script, cell.blocks, cell.steps, completed=state == "completed")
        unanswered = []
        for place, step in cell.steps.items():
            call = cell.script.calls[place]
            if place in answers or (state == "completed" and call.certain):
                polled = call.tool == "write_stdin" and tool_of(step).name != call.tool
                self.settle(step, answers.get(place, Answer("")), at, polled=polled)
            elif not self.has_ended(step) and call.tool != "write_stdin":
                unanswered.append(step)
        if len(unanswered) == 1 and (status := failure_of(error)):
            self.settle(unanswered[0], Answer(error, status=status), at)
            error = ""
        self._expect_no_record(cell)
        recorded = all(self.has_ended(step) for step in cell.steps.values())
        if cell.whole or error or (any(unassigned) and not recorded):
            whole = self._whole(cell, at)
            self.settle(whole, Answer(joined(*unassigned, error), status="ok" if state == "completed" else "error"), at)

    def _expect_no_record(self, cell: _Cell) -> None:
        """Only a command that was started can be recorded after its script."""
        for step in cell.steps.values():
            tool = tool_of(step)
            if (tool.kind == "edit" or tool.was_refused) and (candidates := self._unrecorded.get(tool.command)):
                candidates[:] = [other for other in candidates if other is not step]


def _key(call_id: str, number: int) -> str:
    return f"{call_id}:{number}" if number and call_id else call_id
