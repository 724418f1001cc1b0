"""A team's hooks, which often run its tests or linters. Those that a reviewer needs become shell steps."""

import re

from agentscope_site.model import ToolStatus
from agentscope_site.readers.builder import Timeline, joined
from agentscope_site.readers.fields import Json, integer, items, objects, text

# Hooks at other moments do not see the agent's work, and one that stops a call shows in that call's result.
_AFTER_WORK = ("Stop", "SubagentStop", "PostToolUse", "TaskCompleted", "TeammateIdle")
# Most hooks log or notify, after every call. Unless one stops the agent, it is shown only if it sounds like a check.
_SOUNDS_LIKE_CHECK = re.compile(
    r"(?<![a-z])(?:tests?(?! +-[a-z] )|(?:py|vi|unit)test|jest|rspec|(?:es)?lint|tsc|mypy|ruff|clippy|type-?check)"
    r"(?![a-z]|[\w.-]{0,100}/)"
)
_SCRIPT = re.compile(r"\.(?:sh|bash|ps1|py|[cm]?js|ts)\b|[/\\]hooks[/\\]")
# A hook can be a question to a model, which is then recorded as its command.
_PROSE = re.compile(r"[A-Z][a-z]* ")


class Hooks:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._have_blocked: set[str] = set()
        self._shown_at_this_stop: set[str] = set()

    def add_attachment(self, attachment: Json, at: object, key: str) -> None:
        kind, moment = attachment.get("type"), text(attachment.get("hookEvent"))
        if moment not in _AFTER_WORK:
            return
        if kind == "hook_blocking_error":
            for error in objects([attachment.get("blockingError")]):
                self._blocked(moment, text(error.get("command")), text(error.get("blockingError")), at, key)
        elif kind in ("hook_success", "hook_non_blocking_error"):
            command = text(attachment.get("command"))
            if self._is_of_interest(command):
                output = joined(text(attachment.get("stdout")), text(attachment.get("stderr")))
                status: ToolStatus = "ok" if kind == "hook_success" else "error"
                self._show(moment, command, (output, integer(attachment.get("exitCode")), status), at, key)

    def add_stop_summary(self, row: Json, at: object, key: str) -> None:
        """The only record of a Stop hook that passed in silence, and of any in older versions."""
        errors = [text(error) for error in items(row.get("hookErrors"))]
        for number, hook in enumerate(objects(row.get("hookInfos"))):
            command, hook_key = text(hook.get("command")), key and f"{key}:{number}"
            if command in self._shown_at_this_stop:
                continue
            if own := next((error for error in errors if error.startswith(f"[{command}]:")), None):
                self._blocked("Stop", command, own, at, hook_key)
            elif not errors and self._is_of_interest(command):
                self._show("Stop", command, ("", 0, "ok"), at, hook_key)
        self._shown_at_this_stop.clear()

    def _is_of_interest(self, command: str) -> bool:
        return command in self._have_blocked or _SOUNDS_LIKE_CHECK.search(command) is not None

    def _blocked(self, moment: str, command: str, reason: str, at: object, key: str) -> None:
        reason = reason.removeprefix(f"[{command}]:").strip()
        if command and not _PROSE.match(command):
            self._have_blocked.add(command)
            self._show(moment, command, (reason, None, "error"), at, key)

    def _show(
        self, moment: str, command: str, outcome: tuple[str, int | None, ToolStatus], at: object, key: str
    ) -> None:
        output, exit_code, status = outcome
        if _PROSE.match(command):
            return
        # A hook's script also exits with 0 when it skips its check, so that the agent is not stopped twice.
        if exit_code == 0 and _SCRIPT.search(command):
            exit_code = None
        arguments = {"command": command, "description": f"Run by a {moment} hook"}
        step = self._timeline.call(f"{moment} hook", arguments, at=at, key=key, kind="shell")
        self._timeline.result(step, output, exit_code=exit_code, status=status)
        if moment == "Stop":
            self._shown_at_this_stop.add(command)
