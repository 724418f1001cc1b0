"""In ATIF, tool names and result text remain each agent's own. A dialect pairs one step's calls with its results."""

from typing import NamedTuple

from agentscope_site.model import Step
from agentscope_site.readers import outputs
from agentscope_site.readers.builder import RunBuilder, Timeline, joined, tool_of
from agentscope_site.readers.fields import Json, first_text, mapping
from agentscope_site.readers.formats.claude.conversation import Conversation, Session
from agentscope_site.readers.formats.codex.calls import is_injected
from agentscope_site.readers.formats.codex.code_mode import CodeModeCalls


class Call(NamedTuple):
    id: str
    name: str
    arguments: object
    output: str | None


class Dialect:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline

    def prompt(self, words: str, at: object) -> None:
        self.timeline.prompt(words, at=at)

    def calls(self, calls: list[Call], at: object) -> None:
        for call in calls:
            if call.name in ("finish", "think"):
                say = self.timeline.message if call.name == "finish" else self.timeline.thought
                say(first_text(mapping(call.arguments), ("message", "thought")), at=at, key=call.id)
                continue
            step = self.timeline.call(call.name, call.arguments, at=at, key=call.id)
            if call.output is not None:
                outputs.settle(self.timeline, step, call.output)


class _Codex(Dialect):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        self._calls = CodeModeCalls(timeline)

    def prompt(self, words: str, at: object) -> None:
        if not is_injected(words):
            super().prompt(words, at)

    def calls(self, calls: list[Call], at: object) -> None:
        for call in calls:
            self._calls.call(call.name, call.arguments, call.id, at)
            if call.output is not None:
                self._calls.result(call.id, call.output, None)


class _ClaudeCode(Dialect):
    """Turns the steps back into Claude Code's own rows."""

    _FAILURE_MARK = "[error] tool reported failure"

    def __init__(self, timeline: Timeline, builder: RunBuilder) -> None:
        super().__init__(timeline)
        self._conversation = Conversation(Session(builder), timeline, timeline.trace)

    def prompt(self, words: str, at: object) -> None:
        self._row("user", {"type": "text", "text": words}, at)

    def calls(self, calls: list[Call], at: object) -> None:
        for call in calls:
            self._row("assistant", {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}, at)
            if call.output is not None:
                output = call.output.replace(self._FAILURE_MARK, "").strip()
                result = {"tool_use_id": call.id, "content": output, "is_error": self._FAILURE_MARK in call.output}
                self._row("user", {"type": "tool_result", **result}, None)

    def _row(self, role: str, block: Json, at: object) -> None:
        self._conversation.add({"type": role, "timestamp": at, "message": {"content": [block]}})


class _Terminus(Dialect):
    """It types into a terminal. One capture of the screen answers all of a step's commands."""

    _last: Step | None = None

    def calls(self, calls: list[Call], at: object) -> None:
        screen = joined(*(call.output for call in calls))
        typed: list[Step] = []
        for call in calls:
            step = self.timeline.call(call.name, call.arguments, at=at, key=call.id)
            self.timeline.result(step, "")
            if tool_of(step).command:
                typed.append(step)
        if not typed and self._last and any(call.name == "bash_command" for call in calls):
            # It only waited, so the screen shows more of the last command.
            tool_of(self._last).output = joined(tool_of(self._last).output, screen) or None
        start = 0
        for step, following in zip(typed, [*typed[1:], None], strict=False):
            end = self._echo(screen, following, start) if following else len(screen)
            tool_of(step).output = screen[start:end].strip("\n") or None
            start, self._last = end, step

    @staticmethod
    def _echo(screen: str, step: Step, start: int) -> int:
        """Where the line that echoes a command starts. If it is not on the screen, the rest goes to that command."""
        opening = (tool_of(step).command or "").partition("\n")[0][:30]
        found = screen.find(f" {opening}", start, start + 100_000)
        return max(screen.rfind("\n", start, found), start) if found >= 0 else start


def dialect_for(agent: str, timeline: Timeline, builder: RunBuilder) -> Dialect:
    if "claude" in agent:
        return _ClaudeCode(timeline, builder)
    return (_Codex if "codex" in agent else _Terminus if "terminus" in agent else Dialect)(timeline)
