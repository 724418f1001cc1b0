"""`codex exec --json`."""

from collections.abc import Iterator

from agentscope_site.model import FileEdit, Run
from agentscope_site.readers.builder import RunBuilder, tool_of
from agentscope_site.readers.fields import Json, content_text, dig, integer, mapping, objects, text
from agentscope_site.readers.formats.codex.endings import STATUSES
from agentscope_site.readers.shell_words import split_words, wrapped_script
from agentscope_site.readers.trace import Trace


def recognise(trace: Trace) -> bool:
    return any(row.get("type") in ("thread.started", "turn.started", "item.completed") for row in trace.head)


def read(trace: Trace) -> Iterator[Run]:
    threads: dict[str, _Thread] = {}
    thread = None
    for row in trace.records():
        if thread is None or row.get("type") == "thread.started":
            thread_id = text(row.get("thread_id"))
            thread = threads[thread_id] = threads.get(thread_id) or _Thread(trace)
        thread.add(row)
    for thread_id, thread in threads.items():
        yield thread.finish(thread_id)


class _Thread:
    def __init__(self, trace: Trace) -> None:
        self.builder = RunBuilder(trace, format="codex-exec", agent="Codex")
        self.turn = 0
        self.open = False
        self.first_item: Json = {}
        # The last state of each item of this turn. Ids are counters that start again in each.
        self.items: dict[str, Json] = {}

    def add(self, row: Json) -> None:
        kind = text(row.get("type"))
        if kind.startswith("item."):
            item = mapping(row.get("item"))
            self.first_item = self.first_item or item
            self.items[text(item.get("id")) or str(len(self.items))] = item
        elif kind in ("turn.started", "turn.completed", "turn.failed"):
            self._close_items()
            self.open = kind == "turn.started"
            self.turn += self.open
            if kind == "turn.failed":
                self.builder.event("error", text(dig(row, "error", "message")) or "The turn failed")
            elif usage := mapping(row.get("usage")):
                self.builder.usage(
                    usage.get("input_tokens"),
                    usage.get("output_tokens"),
                    response="running total",
                    cache_read=usage.get("cached_input_tokens"),
                )
        elif kind == "error":
            self.items[f"error {len(self.items)}"] = {"type": "stream error", "message": row.get("message")}
        elif kind != "thread.started":
            self.builder.trace.not_understood(kind)

    def finish(self, thread_id: str) -> Run:
        self._close_items()
        if self.open:
            self.builder.event("error", "The stream ends inside a turn: the run was cut off, or is still going")
        return self.builder.finish(thread_id, self.first_item)

    def _close_items(self) -> None:
        builder = self.builder
        for item_id, item in self.items.items():
            kind, key = text(item.get("type")), f"{self.turn}:{item_id}"
            if kind == "agent_message":
                builder.message(text(item.get("text")))
            elif kind == "reasoning":
                builder.thought(text(item.get("text")))
            elif kind in ("error", "stream error"):
                # Inside a turn these are warnings and reconnections: the turn's end says whether it failed.
                builder.event("note" if self.open or kind == "error" else "error", text(item.get("message")), key=key)
            else:
                self._add_call(kind, item, key)
        self.items.clear()

    def _add_call(self, kind: str, item: Json, key: str) -> None:
        output = content_text(dig(item, "result", "content")) or text(dig(item, "error", "message"))
        name, arguments = kind, {field: item.get(field) for field in ("query", "items", "prompt")}
        if kind == "command_execution":
            line = text(item.get("command"))
            arguments, output = (
                {"command": wrapped_script(split_words(line)) or line},
                text(item.get("aggregated_output")),
            )
        elif kind == "mcp_tool_call":
            name, arguments = (
                f"mcp__{text(item.get('server'))}__{text(item.get('tool'))}",
                mapping(item.get("arguments")),
            )
        elif kind == "collab_tool_call":
            name = text(item.get("tool"))
        elif kind not in ("file_change", "web_search", "todo_list"):
            self.builder.trace.not_understood(kind, hides_activity="status" in item)
            return
        step = self.builder.call(name, arguments, key=key)
        status = STATUSES.get(text(item.get("status")), "ok")
        self.builder.result(step, output, exit_code=integer(item.get("exit_code")), status=status)
        tool = tool_of(step)
        tool.transcript_missing = tool.kind == "agent" and status == "ok"
        if kind == "file_change":
            tool.edits = [_edit(change) for change in objects(item.get("changes")) if text(change.get("path"))]
            tool.target = tool.edits[0].path if tool.edits else None


def _edit(change: Json) -> FileEdit:
    kind = change.get("kind")
    return FileEdit(path=change["path"], change=kind if kind in ("add", "delete") else "update")
