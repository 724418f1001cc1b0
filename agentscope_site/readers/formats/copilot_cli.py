"""Copilot CLI's sessions: `~/.copilot/session-state/<id>/events.jsonl`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from agentscope_site.model import Origin, Run, Step, ToolCall, ToolStatus
from agentscope_site.readers import markup
from agentscope_site.readers.builder import RunBuilder, Timeline, joined, tool_of
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, content_text, dig, integer, label, mapping, text
from agentscope_site.readers.trace import Trace

# There are over a hundred types of event. These families say nothing of what the agent did, but for those read below.
_BOOKKEEPING = """assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode external_tool
    factory hook mcp mcp_app model pending_messages permission sampling session session_limits_exhausted skill subagent
    system tool_search ui user_input"""
_PROGRESS = ("tool.execution_partial_result", "tool.execution_progress")
_POLLS = re.compile(r"(?:read|stop)_(?:bash|powershell)")
# The last line of a command's output.
_EXITED = re.compile(r"<(?:shellId: \S+ completed|exited|command with id: \S+ exited) with exit code (-?\d{1,10})>")
_RUNNING = re.compile(r"<command (?:started in [a-z ]+ )?with (?:shellId|sessionId|id): ([^\s>]+).*")
_ERROR_CODES: dict[str, ToolStatus] = {"denied": "denied", "rejected": "denied", "aborted": "interrupted"}
_REPOSITORY = re.compile(r"[\w.-]{1,100}/[\w.-]{1,100}", re.ASCII)


@dataclass(frozen=True)
class _Event:
    data: Json
    timeline: Timeline
    at: object
    key: str


def recognise(trace: Trace) -> bool:
    return any(map(_started_session, trace.head))


def read(trace: Trace) -> Iterator[Run]:
    """Files that were joined hold a run for each session."""
    first = next(filter(_started_session, trace.head))
    current = _Session(trace, first["data"])
    sessions = {_started_session(first): current}
    for row in trace.records():
        if session_id := _started_session(row):
            current = sessions[session_id] = sessions.get(session_id) or _Session(trace, row["data"])
        current.add(row)
    if not any(session.builder.steps for session in sessions.values()) and not trace.notices():
        raise PassedOver("a Copilot session in which nothing was asked")
    yield from (session.finish() for session in sessions.values())


def _started_session(row: Json) -> str:
    return text(dig(row, "data", "sessionId")) if row.get("type") == "session.start" else ""


class _Session:
    def __init__(self, trace: Trace, start: Json) -> None:
        # VS Code's extension logs its chats in the same form, without their results.
        agent = "Copilot Chat" if "vscodeVersion" in start else "Copilot CLI"
        self.builder = RunBuilder(trace, format="copilot-cli", agent=agent)
        self._start = start
        self._branch = ""
        self._chosen_model = ""
        self._models: Counter[str] = Counter()
        self._calls = _Calls()
        self._sub_agents: dict[str, Timeline] = {}
        self._totals: Json = {}
        self._output_tokens: list[object] = []
        self._handlers = {
            "session.start": self._context,
            "session.resume": self._context,
            "session.context_changed": self._context,
            "session.model_change": self._model_change,
            "session.shutdown": self._shutdown,
            "session.error": _error,
            "session.compaction_complete": _compaction,
            "session.task_complete": _summary,
            "abort": _abort,
            "user.message": self._prompt,
            "assistant.message": self._answer,
            "assistant.reasoning": _reasoning,
            "tool.user_requested": _users_command,
            "tool.execution_start": self._calls.start,
            "tool.execution_complete": self._calls.complete,
            "system.notification": self._calls.notify,
        }

    def add(self, row: Json) -> None:
        kind, data = text(row.get("type")), mapping(row.get("data"))
        if handler := self._handlers.get(kind):
            handler(_Event(data, self._timeline(row, data), row.get("timestamp"), text(row.get("id"))))
        elif kind == "subagent.started":
            self._timeline(row, {"parentToolCallId": data.get("toolCallId")})
        elif kind not in _PROGRESS and kind.partition(".")[0] not in _BOOKKEEPING.split():
            self.builder.trace.not_understood(kind, hides_activity="toolCallId" in data)

    def finish(self) -> Run:
        self._count_tokens()
        repository = _REPOSITORY.fullmatch(text(dig(self._start, "context", "repository")))
        return self.builder.finish(
            text(self._start.get("sessionId")),
            self._start.get("startTime"),
            cwd=text(dig(self._start, "context", "cwd")),
            branch=self._branch,
            model=max(self._models, key=self._models.__getitem__, default=None) or self._chosen_model,
            origin=Origin(repository=repository[0] if repository else None),
        )

    def _count_tokens(self) -> None:
        """Each shutdown has the totals so far. A session that is still open knows only its output."""
        for model, metrics in self._totals.items():
            usage = mapping(dig(metrics, "usage"))
            self.builder.usage(
                usage.get("inputTokens"),
                usage.get("outputTokens"),
                model=model,
                cache_read=usage.get("cacheReadTokens"),
                cache_write=usage.get("cacheWriteTokens"),
            )
        for tokens in [] if self._totals else self._output_tokens:
            self.builder.usage(None, tokens)

    def _timeline(self, row: Json, data: Json) -> Timeline:
        """A sub-agent's rows are inline. They name the agent or, in older versions, the call that started it."""
        call_id = text(data.get("parentToolCallId"))
        agent_id = text(row.get("agentId")) or call_id
        if agent_id not in self._sub_agents and (started := self._calls.started.get(call_id or agent_id)):
            step, parent = started
            self._sub_agents[agent_id] = parent.under(step)
        return self._sub_agents.get(agent_id, self.builder)

    def _context(self, event: _Event) -> None:
        self._branch = text(dig(event.data, "context", "branch") or event.data.get("branch")) or self._branch
        self._chosen_model = self._chosen_model or text(event.data.get("selectedModel"))

    def _model_change(self, event: _Event) -> None:
        if (model := text(event.data.get("newModel"))) != "auto":
            self._chosen_model = model

    def _shutdown(self, event: _Event) -> None:
        self._totals = mapping(event.data.get("modelMetrics")) or self._totals
        self._chosen_model = self._chosen_model or text(event.data.get("currentModel"))

    def _prompt(self, event: _Event) -> None:
        words, source = text(event.data.get("content")), text(event.data.get("source"))
        if source.startswith("skill") or words.startswith("<skill-context"):
            return
        is_typed = source in ("", "user") and not event.data.get("isAutopilotContinuation")
        if is_typed or event.timeline is not self.builder:
            event.timeline.prompt(markup.without(words, "reminder", "system_reminder"), at=event.at, key=event.key)
        elif words.strip():
            event.timeline.event("note", words, at=event.at, key=event.key)

    def _answer(self, event: _Event) -> None:
        if event.timeline is self.builder and (model := text(event.data.get("model"))):
            self._models[model] += 1
        self._output_tokens.append(event.data.get("outputTokens"))
        event.timeline.thought(text(event.data.get("reasoningText")), at=event.at)
        event.timeline.message(content_text(event.data.get("content")), at=event.at, key=event.key)


def _error(event: _Event) -> None:
    event.timeline.event("model-error", text(event.data.get("message")), at=event.at, key=event.key)


def _compaction(event: _Event) -> None:
    if event.data.get("success") is not False:
        event.timeline.event("compaction", "The conversation was compacted", at=event.at, key=event.key)


def _summary(event: _Event) -> None:
    event.timeline.message(text(event.data.get("summary")), at=event.at, key=event.key)


def _abort(event: _Event) -> None:
    event.timeline.event("interruption", "The turn was stopped", at=event.at, key=event.key)


def _reasoning(event: _Event) -> None:
    event.timeline.thought(text(event.data.get("content")), at=event.at, key=event.key)


def _users_command(event: _Event) -> None:
    command = text(dig(event.data, "arguments", "command")) or text(event.data.get("toolName"))
    event.timeline.event("note", f"The user ran: {command}", at=event.at, key=event.key)


class _Calls:
    """Pairs calls with results, and folds the polls of a slow command into it."""

    def __init__(self) -> None:
        self.started: dict[str, tuple[Step, Timeline]] = {}
        self._running: dict[str, Step] = {}  # by shell
        self._polls: dict[str, Step] = {}  # by the poll's own id

    def start(self, event: _Event) -> None:
        name, call_id = text(event.data.get("toolName")), text(event.data.get("toolCallId"))
        arguments = event.data.get("arguments")
        shell = label(dig(arguments, "shellId") or dig(arguments, "sessionId"))
        if _POLLS.fullmatch(name) and shell in self._running:
            self._polls[call_id] = self._running[shell]
            return
        step = event.timeline.call(name, arguments, at=event.at, key=call_id)
        self.started[call_id] = step, event.timeline
        if tool_of(step).kind == "shell":
            # What that shell prints from here on belongs to the new command.
            self._running.pop(shell, None)

    def complete(self, event: _Event) -> None:
        call_id = text(event.data.get("toolCallId"))
        output = text(dig(event.data, "result", "content"))
        if polled := self._polls.pop(call_id, None):
            self._add_output(polled, output, event)
        elif call_id in self.started:
            step, _ = self.started[call_id]
            tool = tool_of(step)
            if event.data.get("success") is False:
                error = mapping(event.data.get("error"))
                output = joined(output, text(error.get("message")))
                event.timeline.result(step, output, status=_failure(tool, error), at=event.at)
            elif tool.kind == "shell":
                self._add_output(step, output, event)
            else:
                event.timeline.result(step, output, at=event.at)

    def notify(self, event: _Event) -> None:
        notice = mapping(event.data.get("kind"))
        step, exit_code = self._running.get(label(notice.get("shellId"))), integer(notice.get("exitCode"))
        if step and exit_code is not None:
            event.timeline.result(step, tool_of(step).output or "", exit_code=exit_code, at=event.at)

    def _add_output(self, step: Step, output: str, event: _Event) -> None:
        """`success` stays true when a command fails: only the last line says how it ended."""
        tool = tool_of(step)
        before, _, last_line = output.rstrip().rpartition("\n")
        exited, running = _EXITED.fullmatch(last_line), _RUNNING.fullmatch(last_line)
        new, known = before if exited or running else output, tool.output or ""
        # A poll gives either all the output so far, or what was added.
        whole = new if new.startswith(known) else joined(known, new)
        if exited:
            self._running = {shell: other for shell, other in self._running.items() if other is not step}
            event.timeline.result(step, whole, exit_code=int(exited[1]), at=event.at)
        elif running and last_line.endswith(" stopped>") and tool.status == "pending":
            event.timeline.result(step, whole, status="interrupted", at=event.at)
        elif running or any(other is step for other in self._running.values()):
            tool.output = whole or None
            tool.background |= last_line.startswith("<command started")
            self._running |= {running[1]: step} if running else {}
        else:
            event.timeline.result(step, whole, at=event.at)


def _failure(tool: ToolCall, error: Json) -> ToolStatus:
    message = text(error.get("message"))
    if message.startswith("Tool '") and "does not exist" in message:
        return "unknown-tool"
    # A command that ran has an exit code, so one that failed this way never started.
    return _ERROR_CODES.get(text(error.get("code")), "rejected" if tool.kind in ("edit", "shell") else "error")
