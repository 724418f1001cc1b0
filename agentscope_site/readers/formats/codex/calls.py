"""Codex's tool calls and results, as rollouts and their ATIF conversions hold them."""

import re
from typing import NamedTuple

from agentscope_site.model import Step, ToolStatus
from agentscope_site.readers.builder import Timeline, joined, tool_of
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.fields import Json, content_text, dig, integer, label, text

_HEADER_OPENINGS = ("Exit code: ", "Command: ", "Chunk ID: ", "Wall time: ", "Process ")
_STATE = re.compile(
    r"^(?:(?:Exit code:|Process exited with code) (-?\d{1,10})|Process running with session ID (\d+))$", re.MULTILINE
)
_FAILURES: list[tuple[ToolStatus, re.Pattern[str]]] = [
    (
        "denied",
        re.compile(
            r"(?:exec command|patch) rejected|(?:exec_command failed|failed in sandbox)(?s:.*?)(?:Denied|Rejected)"
            r"|approval policy is \w+; reject"
        ),
    ),
    ("rejected", re.compile(r"apply_patch verification failed|failed to parse function arguments")),
    ("unknown-tool", re.compile(r"unsupported (?:custom tool )?call")),
    ("interrupted", re.compile(r"(?:Wall time: .{0,30}\n)?aborted\b")),
    ("error", re.compile(r"(?:exec_command|write_stdin) failed|failed in sandbox|execution error")),
]
# A delegation carries a task, so it is kept.
_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?!codex_delegation)[a-z]+_[a-z_]+[ >]|<skill>|<permissions |<app-context)"
)


class Answer(NamedTuple):
    output: str
    exit_code: int | None = None
    status: ToolStatus = "ok"
    session: str = ""  # under which the command goes on running


class CodexCalls:
    """A slow command answers in later `write_stdin` polls. They are folded into it and get no step."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.steps: dict[str, Step] = {}
        self._running: dict[str, Step] = {}
        self._polls: dict[str, Step] = {}
        self._ended: set[str] = set()
        self._early_results: dict[str, object] = {}

    def call(self, name: str, arguments: object, call_id: str, at: object) -> None:
        if call_id and call_id in self.steps:
            return
        if name == "write_stdin" and (job := self.polled(embedded_object(arguments))):
            self._polls[call_id] = job
        else:
            self.add(name, arguments, call_id, at)
        self._take_early_result(call_id)

    def _take_early_result(self, call_id: str) -> None:
        if call_id in self._early_results:
            self.result(call_id, self._early_results.pop(call_id), None)

    def result(self, call_id: str, answer: object, at: object) -> None:
        job = self._polls.pop(call_id, None)
        step = job or self.steps.get(call_id)
        if step is None:
            self._early_results[call_id] = answer
            return
        header, output, exit_code = _unwrap(content_text(answer) or text(dig(answer, "content")))
        if states := _STATE.findall(header):
            code, session = states[-1]
            self.settle(step, Answer(output, integer(code), session=session), at, polled=bool(job))
        elif exit_code is not None:
            self.settle(step, Answer(output, exit_code), at, polled=bool(job))
        elif not job:
            self.settle(step, Answer(output, status=failure_of(output) or "ok"), at)

    def add(self, name: str, arguments: object, call_id: str, at: object) -> Step:
        step = self.steps[call_id] = self.timeline.call(name, arguments, at=at, key=call_id)
        return step

    def polled(self, arguments: Json) -> Step | None:
        """The running command that a `write_stdin` call is for. It keeps what was typed."""
        if job := self._running.get(label(arguments.get("session_id"))):
            self.timeline.trace.count_step()
            if typed := text(arguments.get("chars")):
                tool_of(job).arguments = joined(tool_of(job).arguments, f"typed: {typed.replace(chr(3), '^C')}")
        return job

    def has_ended(self, step: Step) -> bool:
        return step.id in self._ended

    def settle(self, step: Step, answer: Answer, at: object, *, polled: bool = False, final: bool = False) -> None:
        """A poll's output goes after what is known. No later answer replaces a `final` one."""
        output, exit_code, status, session = answer
        tool = tool_of(step)
        if session:
            self._running[session], status = step, "pending"
        if self.has_ended(step) and not final:
            return
        if final:
            self._ended.add(step.id)
        if polled:
            output = (tool.output or "") + output
        # Stopped by a signal, which says nothing about the work.
        if status == "ok" and exit_code and (exit_code < 0 or "typed: ^C" in (tool.arguments or "")):
            exit_code, status = None, "interrupted"
        self.timeline.result(step, output, exit_code=exit_code, status=status, at=at)
        if tool.kind != "shell":
            tool.exit_code = None


def failure_of(output: str) -> ToolStatus | None:
    return next((status for status, opening in _FAILURES if opening.match(output)), None)


def _unwrap(answer: str) -> tuple[str, str, int | None]:
    """A result's header and output, and its exit code where the result is JSON."""
    if answer.startswith('{"output"') and "metadata" in (wrapper := embedded_object(answer)):
        return "", text(wrapper.get("output")), integer(dig(wrapper, "metadata", "exit_code"))
    if answer.startswith(_HEADER_OPENINGS):
        # The header can open with the command itself, whose lines may look like anything.
        timing = max(answer.find("\nWall time: "), 0) if answer.startswith("Command: ") else 0
        header, mark, output = answer[timing:].partition("\nOutput:")
        if mark:
            return header, output.removeprefix("\n"), None
    return "", answer, None


def is_injected(words: str) -> bool:
    """Whether a user-role message was written by Codex: instructions, environment text or a notification."""
    return _INJECTED.match(words) is not None
