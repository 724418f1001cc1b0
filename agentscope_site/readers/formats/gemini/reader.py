"""A chat's messages, turned into steps, with its sub-agents nested."""

import hashlib
import re
from collections.abc import Iterator

from agentscope_site.model import Run, Step, ToolStatus, is_absolute
from agentscope_site.readers import diffs, ids, outputs
from agentscope_site.readers.builder import RunBuilder, Timeline, tool_of
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, dig, mapping, objects, text, total
from agentscope_site.readers.formats.gemini.history import History, Message
from agentscope_site.readers.trace import Trace, file_glob

_CONTEXT_OPENINGS = ("<session_context>", "This is the Gemini CLI. We are setting up the context")
_LONGEST_PATH = 300
_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\s+- |currently working in the directory: )(.+)")


def recognise(trace: Trace) -> bool:
    return any("sessionId" in row and "projectHash" in row for row in trace.head)


def read(trace: Trace) -> Iterator[Run]:
    if not trace.named and _is_taken_in(trace):
        raise PassedOver("a sub-agent of the Gemini CLI session that started it")
    builder = RunBuilder(trace, format="gemini-cli", agent="Gemini CLI")
    chat = _Chat(builder, builder, trace, aliases=[])
    if not builder.steps and not trace.notices():
        raise PassedOver("a Gemini CLI session in which nothing was asked")
    header, messages = chat.history.header, chat.history.messages
    yield builder.finish(
        text(header.get("sessionId")),
        header.get("startTime"),
        header.get("projectHash"),
        id=_sub_agent_id(header) if header.get("kind") == "subagent" else None,
        title=text(header.get("summary")),
        model=next((model for message in messages if (model := text(message.row.get("model")))), None),
        cwd=chat.workspace or _hashed_folder(text(header.get("projectHash")), builder.steps),
        aliases=chat.aliases,
    )


def _hashed_folder(project_hash: str, steps: list[Step]) -> str | None:
    """Older chats record only a hash of their folder. It can be found among the folders of the paths that they name."""
    paths = (path for step in steps if step.tool for path in (step.tool.target, step.tool.cwd) if path)
    for path in dict.fromkeys(path[:_LONGEST_PATH] for path in paths if is_absolute(path)):
        for folder_end in re.finditer(r"[/\\]|$", path):
            folder = path[: folder_end.start()]
            if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    return None


def _sub_agent_id(header: Json) -> str:
    """A sub-agent's file can carry its parent's session id."""
    return ids.digest([text(header.get("sessionId")), header.get("startTime")])


def _is_taken_in(trace: Trace) -> bool:
    """A sub-agent's file is `chats/<parent's id>/<own id>.jsonl`."""
    if trace.head[0].get("kind") != "subagent":
        return False
    own_id, parent_id = trace.path.name.partition(".")[0], trace.path.absolute().parent.name
    for parent in trace.companions(f"../session-*{file_glob(parent_id[:8])}.jsonl"):
        history = History(parent)
        calls = (call for message in history.messages for call in objects(message.row.get("toolCalls")))
        if history.header.get("sessionId") == parent_id and any(call.get("agentId") == own_id for call in calls):
            return True
    return False


class _Chat:
    def __init__(self, builder: RunBuilder, timeline: Timeline, trace: Trace, aliases: list[str]) -> None:
        self.history = History(trace)
        self.aliases = aliases
        self.workspace = ""
        self._builder = builder
        self._timeline = timeline
        self._trace = trace
        self._model = ""
        for message in self.history.messages:
            first_new = len(timeline.steps)
            self._add(message)
            for step in timeline.steps[first_new:]:
                step.rewound = message.rewound
            for copy_id in message.copies if timeline.steps else ():
                timeline.stand_for(timeline.steps[min(first_new, len(timeline.steps) - 1)], copy_id)

    def _add(self, message: Message) -> None:
        kind, at, words = message.row.get("type"), message.row.get("timestamp"), message.words
        if kind == "user" and words.startswith(_CONTEXT_OPENINGS):
            folder = _WORKSPACE.search(words)
            self.workspace = self.workspace or (folder[1].strip() if folder else "")
        elif kind == "user":
            self._timeline.prompt(words, at=at, key=message.id)
        elif kind == "gemini":
            self._add_response(message, at)
        elif kind == "error":
            self._timeline.event("model-error", words, at=at, key=message.id)
        elif words.startswith("Request cancelled"):
            self._timeline.event("interruption", words, at=at, key=message.id)
        elif kind not in ("info", "warning"):
            self._trace.not_understood(kind, hides_activity="toolCalls" in message.row)

    def _add_response(self, message: Message, at: object) -> None:
        row, key = message.row, message.id
        thoughts = (f"{text(t.get('subject'))}\n{text(t.get('description'))}" for t in objects(row.get("thoughts")))
        self._timeline.thought("\n\n".join(thoughts), at=at, key=key and f"{key}:thought")
        self._timeline.message(message.words, at=at, key=key)
        self._model = text(row.get("model")) or self._model
        tokens = mapping(row.get("tokens"))
        self._builder.usage(
            tokens.get("input"),
            total([tokens.get("output"), tokens.get("thoughts")]),
            model=self._model,
            cache_read=tokens.get("cached"),
        )
        for call in objects(row.get("toolCalls")):
            step = _add_call(self._timeline, call, at)
            if tool_of(step).kind == "agent" or "agentId" in call:
                self._nest(step, text(call.get("agentId")))

    def _nest(self, step: Step, agent_id: str) -> None:
        folder = file_glob(text(self.history.header.get("sessionId")))
        for child in self._trace.companions(f"{folder}/{file_glob(agent_id)}.jsonl") if agent_id else ():
            if (alias := _sub_agent_id(child.head[0])) not in self.aliases:
                self.aliases.append(alias)
                _Chat(self._builder, self._timeline.under(step), child, self.aliases)
                self._builder.trace.take_notices(child)
        tool = tool_of(step)
        tool.kind = "agent"
        tool.transcript_missing = tool.status == "ok" and not step.children


def _add_call(timeline: Timeline, call: Json, at: object) -> Step:
    step = timeline.call(text(call.get("name")), call.get("args"), at=at, key=text(call.get("id")))
    tool, ended, response = tool_of(step), call.get("timestamp"), _response(call)
    output, error = text(response.get("output")), text(response.get("error"))
    if call.get("status") == "success" and not error:
        outputs.settle(timeline, step, output, ended)
    elif error or call.get("status") in ("error", "cancelled"):
        timeline.result(step, error or output, status=_failure(call, error), at=ended)
    for edit in tool.edits[:1]:
        edit.diff = diffs.without_header(text(dig(call, "resultDisplay", "fileDiff"))) or edit.diff
        if output.startswith(("Successfully created", "Created new file")):
            edit.change = "add"
    return step


def _response(call: Json) -> Json:
    """After a resume, a call can also list the responses of those that ran beside it."""
    responses = objects([part.get("functionResponse") for part in objects(call.get("result"))])
    own = [response for response in responses if response.get("id") == call.get("id")]
    return mapping(next(iter(own or responses), {}).get("response"))


def _failure(call: Json, error: str) -> ToolStatus:
    if "did not allow" in error or "denied" in error[:200].lower():
        return "denied"
    if call.get("status") == "cancelled":
        return "interrupted"
    return "unknown-tool" if "not found in registry" in error else "error"
