"""Chats in `workspaceStorage/<hash>/chatSessions/`, and those saved with "Export Chat"."""

import re
from collections import Counter
from collections.abc import Iterator

from agentscope_site.model import FileEdit, Run, Step, normal_path
from agentscope_site.readers import diffs, ids
from agentscope_site.readers.builder import RunBuilder, Timeline, tool_of
from agentscope_site.readers.errors import PassedOver, TraceError
from agentscope_site.readers.fields import (
    Json,
    amount,
    content_text,
    dig,
    items,
    mapping,
    moment,
    objects,
    seconds_between,
    text,
)
from agentscope_site.readers.formats.vscode import change_log
from agentscope_site.readers.formats.vscode.calls import Call, add_call, uri_path, with_calls
from agentscope_site.readers.trace import Trace

_WORKSPACE = re.compile(r"workspace with the following folders:\n- (.+)")
# An edit is shown as an empty code block.
_ONLY_FENCES = re.compile(r"(?:\s*+`{3,}+[\w+-]*+)++\s*+")
_EDIT_GROUPS = ("textEditGroup", "notebookEditGroup")


def recognise(trace: Trace) -> bool:
    first = trace.head[0]
    return {"requests", "responderUsername"} <= first.keys() or change_log.is_opening(first)


def read(trace: Trace) -> Iterator[Run]:
    chat = change_log.replay(trace) if change_log.is_opening(trace.head[0]) else trace.head[0]
    requests = objects(chat.get("requests"))
    if not requests and trace.notices():
        raise trace.scanner.first_error or TraceError("the chat's log is damaged, and no request in it can be read")
    if not requests:
        raise PassedOver("a VS Code chat in which nothing was asked")
    builder = RunBuilder(trace, format="vscode-chat", agent="Copilot Chat")
    for request in requests:
        _add_request(request, builder)
    models = Counter(filter(None, (text(request.get("modelId")).rpartition("/")[2] for request in requests)))
    del models["auto"]
    # An export has lost the session's id, so the first request stands for it.
    first_request = text(requests[0].get("requestId")), requests[0].get("timestamp")
    session_id = text(chat.get("sessionId"))
    yield builder.finish(
        *((session_id,) if session_id else first_request),
        aliases=[ids.run_id(*first_request)] if session_id and first_request[0] else [],
        title=text(chat.get("customTitle")),
        model=max(models, key=models.__getitem__, default=None),
        cwd=_working_folder(trace, requests[0]),
        duration_s=_duration(requests),
    )


def _add_request(request: Json, builder: RunBuilder) -> None:
    at, key, result = request.get("timestamp"), text(request.get("requestId")), mapping(request.get("result"))
    words = text(dig(request, "message", "text") or request.get("message"))
    # A button that the user pressed, or a terminal that woke the agent.
    if request.get("confirmation") or request.get("isSystemInitiated"):
        builder.event("note", words, at=at, key=key)
    else:
        builder.prompt(words, at=at, key=key)
    response = _Response(builder, key)
    for part in with_calls(request):
        response.add(part)
    response.end_passage()
    if error := mapping(result.get("errorDetails")):
        is_cancelled = error.get("code") == "canceled" or request.get("isCanceled") is True
        builder.event("interruption" if is_cancelled else "model-error", text(error.get("message")), key=f"{key} end")
    places = (mapping(result.get("usage")), request, mapping(result.get("metadata")))
    if usage := next((place for place in places if "promptTokens" in place or "completionTokens" in place), None):
        builder.usage(usage.get("promptTokens"), usage.get("completionTokens") or usage.get("outputTokens"))


class _Response:
    def __init__(self, builder: RunBuilder, key: str) -> None:
        self._builder = builder
        self._key = key
        # Words arrive in pieces, between which a file's name may stand.
        self._pieces: list[str] = []
        self._is_thinking = False
        self._sub_agents: dict[str, Timeline] = {}
        self._edited: set[str] = set()
        self._awaiting_edits: Step | None = None

    def add(self, part: Json | Call) -> None:
        if isinstance(part, Call):
            self.end_passage()
            self._add_call(part)
            return
        kind = part.get("kind")
        if kind in _EDIT_GROUPS:
            self.end_passage()
            self._add_edits(part)
        elif kind == "thinking":
            self._add_words(content_text(part.get("value")), is_thinking=True)
        elif kind == "inlineReference":
            self._add_words(f"`{_reference_name(part)}`")
        elif kind in (None, "markdownContent", "markdownVuln"):
            self._add_words(text(part.get("value") or dig(part, "content", "value")))
        elif "toolId" in part or "edits" in part:
            # The many other kinds are progress notes and buttons.
            self._builder.trace.not_understood(kind, hides_activity=True)

    def end_passage(self) -> None:
        """Its anchor comes from its place, since its words may still be arriving."""
        words, self._pieces = "".join(self._pieces), []
        say = self._builder.thought if self._is_thinking else self._builder.message
        say(words, key=f"{self._key} {'thought' if self._is_thinking else 'message'}")

    def _add_words(self, words: str, *, is_thinking: bool = False) -> None:
        closes_a_block = sum(piece.count("```") for piece in self._pieces[-50:]) % 2 == 1
        if not words or (_ONLY_FENCES.fullmatch(words) and not closes_a_block):
            return
        if is_thinking != self._is_thinking:
            self.end_passage()
            self._is_thinking = is_thinking
        self._pieces.append(words)

    def _add_call(self, call: Call) -> None:
        timeline: Timeline = self._builder
        if call.is_sub_agents:
            latest = next(reversed(self._sub_agents.values()), timeline)
            timeline = self._sub_agents.get(text(call.part.get("subAgentInvocationId")), latest)
        step = add_call(call, timeline)
        tool = tool_of(step)
        if tool.kind == "agent":
            self._sub_agents[call.key] = timeline.under(step)
        if tool.kind == "edit" and tool.status == "ok":
            self._edited.update(normal_path(edit.path).lower() for edit in tool.edits)
            self._awaiting_edits = step if call.awaits_edits else None
        elif tool.kind == "shell":
            self._awaiting_edits = None

    def _add_edits(self, group: Json) -> None:
        """A group has the new text, but not the old. It is needed only where no call's arguments say more."""
        path = uri_path(group.get("uri"))
        if not path or (self._awaiting_edits is None and normal_path(path).lower() in self._edited):
            return
        step = self._awaiting_edits
        if step is None:
            step = self._builder.call("edit_file", {"filePath": path}, key=f"{self._key} {path}")
            self._builder.result(step, "")
            tool_of(step).edits = []
        changes = (change for batch in items(group.get("edits")) for change in objects(batch))
        added = (diffs.marked("+", text(change.get("text") or dig(change, "edit", "text"))) for change in changes)
        tool = tool_of(step)
        tool.target = tool.target or path
        tool.edits.append(FileEdit(path=path, diff="\n@@\n".join(filter(None, added)) or None))


def _reference_name(part: Json) -> str:
    reference = mapping(part.get("inlineReference"))
    path = uri_path(reference.get("uri") or reference)
    return text(part.get("name") or reference.get("name")) or normal_path(path).rpartition("/")[2]


def _working_folder(trace: Trace, request: Json) -> str:
    """What the model was told, or else the workspace that the chat is saved under."""
    context = objects(dig(request, "result", "metadata", "renderedGlobalContext"))
    if told := _WORKSPACE.search("".join(text(piece.get("text")) for piece in context)):
        return told[1].strip()
    is_in_storage = trace.path.absolute().parent.name == "chatSessions"
    return uri_path(trace.document("../workspace.json").get("folder")) if is_in_storage else ""


def _duration(requests: list[Json]) -> float | None:
    """Only requests have times, so the last one's length is added."""
    first, last = moment(requests[0].get("timestamp")), moment(requests[-1].get("timestamp"))
    between = seconds_between(first, last)
    elapsed = amount(dig(requests[-1], "result", "timings", "totalElapsed"), 0.001)
    return None if between is None or elapsed is None else round(between + elapsed, 3)
