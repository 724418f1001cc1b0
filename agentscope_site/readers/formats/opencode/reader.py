"""OpenCode's sessions: from `opencode export`, or as rows of its database."""

import re
from collections import Counter
from collections.abc import Iterator

from agentscope_site.model import EventKind, Run, Step, ToolCall, ToolStatus
from agentscope_site.readers import diffs, ids
from agentscope_site.readers.builder import RunBuilder, Timeline, joined, tool_of
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, amount, count, dig, integer, mapping, moment, objects, text, total
from agentscope_site.readers.formats.opencode.sessions import Message, Session, sessions_in
from agentscope_site.readers.trace import Trace
from agentscope_site.sources.opencode import TABLE_KEY

_LOST_ID = "REDACTED"  # Entire's redaction takes some ids for secrets
_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "file", "agent", "retry")
_SILENT_ROLES = ("system", "skill", "agent-switched", "model-switched", "location-switched")
_PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d{4}-")
_USERS_COMMAND = "The following tool was executed by the user"
_ENDINGS: dict[str, EventKind] = {
    "MessageAbortedError": "interruption",
    "aborted": "interruption",
    "MessageOutputLengthError": "limit",
    "ContextOverflowError": "limit",
}
_FAILURES: tuple[tuple[re.Pattern[str], ToolStatus], ...] = (
    (re.compile(r"(?:Error: )?The user (?:rejected|dismissed|has specified a rule)"), "denied"),
    (re.compile(r"Tool execution aborted|Cancelled"), "interrupted"),
    (re.compile(r"(?:Error: )?The \S+ tool was called with invalid arguments"), "rejected"),
)
_ERROR_TYPES: dict[str, ToolStatus] = {
    "permission.rejected": "denied",
    "aborted": "interrupted",
    "tool.interrupted": "interrupted",
    "tool.result-missing": "interrupted",
    "tool.input-incomplete": "rejected",
    "tool.input-json": "rejected",
    "tool.unknown": "unknown-tool",
}
_SHELL_NOTICE = re.compile(r'<shell id="[^"]*" state="\w+" command="')
_STOPPED = re.compile(r"tool terminated command after exceeding timeout|User aborted the command")


def recognise(trace: Trace) -> bool:
    first = trace.head[0]
    session_id = text(dig(first, "info", "id"))
    return TABLE_KEY in first or ("messages" in first and (session_id.startswith("ses_") or session_id == _LOST_ID))


def read(trace: Trace) -> Iterator[Run]:
    waiting = sessions_in(trace)
    runs = []
    while waiting:
        runs.append(_Reader(trace, waiting).run(next(iter(waiting))))
    if not any(run.steps for run in runs) and not trace.notices():
        raise PassedOver("an OpenCode session in which nothing was asked")
    yield from runs


class _Reader:
    """Builds one run. It takes a session out of `waiting`, and those of its sub-agents."""

    def __init__(self, trace: Trace, waiting: dict[str, Session]) -> None:
        self._trace = trace
        self._waiting = waiting
        self._builder = RunBuilder(trace, format="opencode", agent="OpenCode")
        self._models: Counter[str] = Counter()
        self._cost = 0.0
        self._nested: list[str] = []
        self._in_background: dict[str, Step] = {}  # by shell

    def run(self, session_id: str) -> Run:
        info = self._waiting[session_id].info
        self._add_session(session_id, self._builder)
        title = text(info.get("title"))
        opening = [info.get("slug"), dig(info, "time", "created")] if session_id == _LOST_ID else []
        return self._builder.finish(
            session_id,
            *opening,
            title=None if _PLACEHOLDER_TITLE.match(title) else title,
            cwd=text(info.get("directory") or dig(info, "location", "directory")),
            started_at=moment(dig(info, "time", "created")),
            model=max(self._models, key=self._models.__getitem__, default=None),
            cost_usd=round(self._cost, 6) or None,  # a subscription records 0
            aliases=[ids.run_id(child) for child in self._nested],
        )

    def _add_session(self, session_id: str, timeline: Timeline) -> None:
        session = self._waiting.pop(session_id)
        is_users_command = False
        for message in session.messages:
            if message.info.get("role") == "user":
                is_users_command = any(part.get("text") == _USERS_COMMAND for part in message.parts)
                _add_prompt(message, timeline)
            elif message.info.get("role") != "assistant":
                self._add_other(message.info, timeline)
            elif is_users_command:
                _add_users_command(message, timeline)
            else:
                self._count(message.info, session, timeline)
                self._add_answer(message, timeline)
        # Their call is lost, or has not named them yet.
        for child_id, child in list(self._waiting.items()):
            if child.info.get("parentID") == session_id and child_id in self._waiting:
                at = dig(child.info, "time", "created")
                step = timeline.call("task", {"description": child.info.get("title")}, at=at, key=child_id)
                self._nest(child_id, step, timeline)

    def _add_other(self, info: Json, timeline: Timeline) -> None:
        """Version 2 has a kind of message for each thing that happens."""
        role, at, key = info.get("role"), dig(info, "time", "created"), text(info.get("id"))
        if role == "shell":
            words = joined(f"The user ran: {text(info.get('command'))}", text(dig(info, "output", "output")))
            timeline.event("note", words, at=at, key=key)
        elif role == "compaction":
            self._cost += amount(info.get("cost")) or 0
            if info.get("status") == "completed":
                timeline.event("compaction", "The conversation was compacted", at=at, key=key)
        elif role == "idle":
            _end_turn(info, timeline)
        elif role == "synthetic":
            if step := self._in_background.pop(text(dig(info, "metadata", "shellID")), None):
                _end_background_command(step, info, timeline)
        elif role not in _SILENT_ROLES:
            self._trace.not_understood(role, hides_activity="content" in info or role is None)

    def _count(self, info: Json, session: Session, timeline: Timeline) -> None:
        model, tokens = text(info.get("modelID")), mapping(info.get("tokens"))
        if model and timeline is self._builder:
            self._models[model] += 1
        self._cost += amount(info.get("cost")) or 0
        cache_read, cache_write = dig(tokens, "cache", "read"), dig(tokens, "cache", "write")
        reasoning = count(tokens.get("reasoning")) if _counts_reasoning_apart(session) else None
        self._builder.usage(
            total([tokens.get("input"), cache_read, cache_write]),
            total([tokens.get("output"), reasoning]),
            model=model,
            cache_read=cache_read,
            cache_write=cache_write,
        )

    def _add_answer(self, message: Message, timeline: Timeline) -> None:
        created = dig(message.info, "time", "created")
        # The summary that a compaction asks for is not said to the user.
        for part in [] if message.info.get("summary") is True else message.parts:
            kind, key, at = part.get("type"), text(part.get("id")), dig(part, "time", "start") or created
            if kind == "text":
                timeline.message(text(part.get("text")), at=at, key=key)
            elif kind == "reasoning":
                timeline.thought(text(part.get("text")), at=at, key=key)
            elif kind == "tool":
                self._add_call(part, timeline, created)
            elif kind not in _BOOKKEEPING:
                self._trace.not_understood(kind, hides_activity="state" in part)
        _add_error(message.info, timeline)

    def _add_call(self, part: Json, timeline: Timeline, created: object) -> None:
        state = mapping(part.get("state"))
        arguments = dict(mapping(state.get("input")))
        if "patchText" in arguments:
            arguments["patch"] = arguments.pop("patchText")
        at = dig(state, "time", "start") or created
        step = timeline.call(text(part.get("tool")), arguments, at=at, key=text(part.get("id")))
        tool, metadata = tool_of(step), mapping(state.get("metadata"))
        if tool.kind == "shell" and state.get("status") == "completed" and metadata.get("status") == "running":
            tool.background = True
            self._in_background[text(metadata.get("shellID"))] = step
        elif state.get("status") in ("completed", "error"):
            output = _output(state)
            exit_code = integer(metadata.get("exit")) if tool.kind == "shell" else None
            timeline.result(
                step, output, exit_code=exit_code, status=_status(tool, state), at=dig(state, "time", "end")
            )
            _refine_edit(tool, metadata)
        if tool.kind == "agent":
            self._nest(text(metadata.get("sessionId") or metadata.get("sessionID")), step, timeline)

    def _nest(self, child_id: str, step: Step, timeline: Timeline) -> None:
        if child_id in self._waiting:
            self._nested.append(child_id)
            self._add_session(child_id, timeline.under(step))
        elif child_id and child_id not in self._nested:
            tool_of(step).transcript_missing = True


def _add_prompt(message: Message, timeline: Timeline) -> None:
    at, key = dig(message.info, "time", "created"), text(message.info.get("id"))
    if any(part.get("type") == "compaction" for part in message.parts):
        timeline.event("compaction", "The conversation was compacted", at=at, key=key)
    else:
        timeline.prompt(joined(*map(_users_words, message.parts)), at=at, key=key)


def _users_words(part: Json) -> str:
    if part.get("type") == "subtask":
        return f"/{part['command']}" if text(part.get("command")) else text(part.get("prompt"))
    is_typed = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return text(part.get("text")) if is_typed else ""


def _add_users_command(message: Message, timeline: Timeline) -> None:
    for part in message.parts:
        if command := text(dig(part, "state", "input", "command")):
            words = joined(f"The user ran: {command}", text(dig(part, "state", "output")))
            timeline.event("note", words, at=dig(message.info, "time", "created"), key=text(part.get("id")))


def _add_error(info: Json, timeline: Timeline) -> None:
    if error := mapping(info.get("error")):
        name, at = text(error.get("name")), dig(info, "time", "completed") or dig(info, "time", "created")
        words = text(dig(error, "data", "message")) or name
        timeline.event(_ENDINGS.get(name, "model-error"), words, at=at, key=text(info.get("id")))


def _end_turn(idle: Json, timeline: Timeline) -> None:
    if timeline.steps and timeline.steps[-1].event in ("interruption", "model-error", "limit"):
        return  # the last answer has said why
    if idle.get("outcome") == "interrupted":
        timeline.event(
            "interruption", "The turn was stopped", at=dig(idle, "time", "created"), key=text(idle.get("id"))
        )
    else:
        _add_error(idle, timeline)


def _end_background_command(step: Step, notice: Json, timeline: Timeline) -> None:
    output = text(notice.get("text"))
    if opening := _SHELL_NOTICE.match(output):
        output = output[opening.end() :].partition('">\n')[2].removesuffix("\n</shell>")
    exit_code = integer(dig(notice, "metadata", "exit"))
    status: ToolStatus = "interrupted" if exit_code is None else "ok"
    timeline.result(step, output, exit_code=exit_code, status=status, at=dig(notice, "time", "created"))


def _output(state: Json) -> str:
    if error := text(state.get("error")):
        return joined(text(state.get("output") or dig(state, "metadata", "output")), error)
    return text(state.get("output")) or joined(text(dig(state, "metadata", "output")))


def _status(tool: ToolCall, state: Json) -> ToolStatus:
    """A command that failed is `completed` too. Its exit code says the rest."""
    if tool.name == "invalid":
        return "unknown-tool" if "unavailable tool" in text(state.get("output")) else "rejected"
    if state.get("status") == "completed":
        return "interrupted" if tool.kind == "shell" and _was_stopped(state) else "ok"
    if known := _ERROR_TYPES.get(text(state.get("errorType"))):
        return known
    error = text(state.get("error"))
    otherwise: ToolStatus = "rejected" if tool.kind == "edit" else "error"
    return next((status for pattern, status in _FAILURES if pattern.match(error)), otherwise)


def _was_stopped(state: Json) -> bool:
    metadata = mapping(state.get("metadata"))
    if metadata.get("timeout") is True or metadata.get("signal"):
        return True
    return metadata.get("exit") is None and _STOPPED.search(text(state.get("output"))[-1000:]) is not None


def _refine_edit(tool: ToolCall, metadata: Json) -> None:
    """The result knows more than the arguments: where the text stood, how often, and whether the file was new."""
    patches = (text(file.get("patch")) for file in objects(metadata.get("files")))
    if tool.name == "edit" and tool.edits and (diff := text(metadata.get("diff")) or next(patches, "")):
        tool.edits[0].diff = diffs.without_header(diff) or tool.edits[0].diff
    is_new = metadata.get("exists") is False or (tool.output or "").startswith("Created file")
    if tool.name == "write" and tool.edits and is_new:
        tool.edits[0].change = "add"


def _counts_reasoning_apart(session: Session) -> bool:
    """Up to 1.3, `output` included it."""
    version = re.match(r"(\d{1,4})\.(\d{1,4})\.", text(session.info.get("version")))
    return version is None or (int(version[1]), int(version[2])) >= (1, 4)
