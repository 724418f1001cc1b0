"""Pi's sessions: `~/.pi/agent/sessions/<folder>/*.jsonl`. Entries form a tree, and abandoned branches stay."""

import re
from collections import Counter
from collections.abc import Iterator

from agentscope_site.model import EventKind, Run, Step, ToolCall, ToolStatus
from agentscope_site.readers import ids
from agentscope_site.readers.builder import RunBuilder, Timeline, joined, tool_of
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, amount, content_text, dig, mapping, objects, text, total
from agentscope_site.readers.outputs import Outcome
from agentscope_site.readers.trace import Trace

_BOOKKEEPING = ("model_change", "thinking_level_change", "label", "custom", "custom_message", "context_edit")
# What extensions add to the model's context.
_CONTEXT_ROLES = ("custom", "hookMessage", "system", "branchSummary", "compactionSummary")
_ENDINGS: dict[str, EventKind] = {"aborted": "interruption", "error": "model-error", "length": "limit"}
_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})")
_STOPPED = ("Command aborted", "Command timed out after", "Command terminated without an exit code")
_FAILURES: tuple[tuple[re.Pattern[str], ToolStatus], ...] = (
    (re.compile(r"Tool \S+ not found"), "unknown-tool"),
    (re.compile(r"Validation failed for tool"), "rejected"),
    (re.compile(r"Tool execution was blocked|Skipped due to queued user message"), "denied"),
    (re.compile(r"Operation aborted"), "interrupted"),
)


def recognise(trace: Trace) -> bool:
    return _is_header(trace.head[0])


def read(trace: Trace) -> Iterator[Run]:
    """Files that were joined hold a run for each header."""
    sessions: list[_Session] = []
    for entry in trace.records():
        if _is_header(entry):
            sessions.append(_Session(trace, entry))
        else:
            sessions[-1].add(entry)
    if not any(session.builder.steps for session in sessions) and not trace.notices():
        raise PassedOver("a Pi session in which nothing was asked")
    yield from (session.finish() for session in sessions)


def _is_header(entry: Json) -> bool:
    return entry.get("type") == "session" and {"id", "timestamp", "cwd"} <= entry.keys()


class _Session:
    def __init__(self, trace: Trace, header: Json) -> None:
        self._header = header
        self._lineage: str | None = None
        self._trace = trace
        self.builder = RunBuilder(trace, format="pi", agent="Pi")
        self._name = ""
        self._cost = 0.0
        self._models: Counter[str] = Counter()
        self._calls: dict[str, Step] = {}
        self._parents: dict[str, str] = {}
        self._steps_of_entry: dict[str, list[Step]] = {}

    def add(self, entry: Json) -> None:
        """Entry ids make no anchors: Pi hands out new ones when it upgrades an old file."""
        kind, at, known = entry.get("type"), entry.get("timestamp"), len(self.builder.steps)
        if kind == "message":
            # A fork is a new file that repeats the entries before it.
            self._lineage = self._lineage or ids.digest([at, dig(entry, "message", "content")])
            self._add_message(mapping(entry.get("message")), at)
        elif kind == "usage":
            self._count(entry)
        elif kind == "compaction":
            self.builder.event("compaction", "The conversation was compacted", at=at)
        elif kind == "branch_summary":
            self.builder.event("note", "The user went back to an earlier point", at=at)
        elif kind == "session_info":
            self._name = text(entry.get("name"))
        elif kind not in _BOOKKEEPING:
            self._trace.not_understood(kind, hides_activity="message" in entry)
        if "parentId" in entry and (entry_id := text(entry.get("id"))):
            self._parents[entry_id] = text(entry.get("parentId"))
            self._steps_of_entry[entry_id] = self.builder.steps[known:]

    def finish(self) -> Run:
        self._mark_abandoned()
        return self.builder.finish(
            text(self._header.get("id")),
            self._header.get("timestamp"),
            title=self._name,
            cwd=text(self._header.get("cwd")),
            model=max(self._models, key=self._models.__getitem__, default=None),
            cost_usd=round(self._cost, 6) or None,
            lineage=self._lineage,
        )

    def _mark_abandoned(self) -> None:
        """The last entry and its ancestors are the conversation as it stands."""
        others = dict(self._steps_of_entry)
        entry_id = next(reversed(self._parents), "")
        while others.pop(entry_id, None) is not None:
            entry_id = self._parents[entry_id]
        if entry_id:
            return  # a damaged line broke the chain, so what lies before it is not known to be abandoned
        for steps in others.values():
            for step in steps:
                step.rewound = True

    def _add_message(self, message: Json, at: object) -> None:
        role = message.get("role")
        if role == "user":
            self.builder.prompt(content_text(message.get("content")), at=at)
        elif role == "assistant":
            if model := text(message.get("model")):
                self._models[model] += 1
            self._count(message)
            self._add_answer(message, at)
        elif role == "toolResult":
            if step := self._calls.pop(text(message.get("toolCallId")), None):
                self._add_result(step, message, at)
        elif role == "bashExecution":
            words = joined(f"The user ran: {text(message.get('command'))}", text(message.get("output")))
            self.builder.event("note", words, at=at)
        elif role not in _CONTEXT_ROLES:
            self._trace.not_understood(role, hides_activity=True)

    def _add_result(self, step: Step, message: Json, at: object) -> None:
        tool = tool_of(step)
        output, exit_code, status = _outcome(tool, message)
        self.builder.result(step, output, exit_code=exit_code, status=status, at=at)
        # Sub-agents come from extensions, whose calls with an `action` only look after them.
        is_task = tool.kind == "agent" and not (tool.arguments or "").startswith("action: ")
        tool.transcript_missing = is_task and status == "ok"
        if "usage" in message:
            self._count(message)
        if nested := mapping(message.get("nestedCalls")):
            self._add_nested_calls(nested, self.builder.under(step))

    def _add_nested_calls(self, nested: Json, timeline: Timeline) -> None:
        """What a code-mode script called. Of a result, only the start of an error is kept."""
        for call in objects(nested.get("calls")):
            step = timeline.call(text(call.get("name")), call.get("arguments"), key=text(call.get("id")))
            if call.get("status") == "ok":
                timeline.result(step, "", exit_code=0 if tool_of(step).kind == "shell" else None)
            elif call.get("status") == "error":
                timeline.result(step, text(call.get("error")), status="error")
        if nested.get("complete") is not True:
            self._trace.notice("Pi recorded only a part of what a script called.", hides_activity=True)

    def _count(self, message: Json) -> None:
        model, usage = text(message.get("model")), mapping(message.get("usage"))
        self._cost += amount(dig(usage, "cost", "total")) or 0
        self.builder.usage(
            total(usage.get(name) for name in ("input", "cacheRead", "cacheWrite")),
            usage.get("output"),
            model=model,
            cache_read=usage.get("cacheRead"),
            cache_write=usage.get("cacheWrite"),
        )

    def _add_answer(self, message: Json, at: object) -> None:
        stop_reason = text(message.get("stopReason"))
        for block in objects(message.get("content")):
            kind = block.get("type")
            if kind == "text":
                self.builder.message(text(block.get("text")), at=at)
            elif kind == "thinking":
                self.builder.thought(text(block.get("thinking")), at=at)
            elif kind == "toolCall":
                key = text(block.get("id"))
                self._calls[key] = self.builder.call(text(block.get("name")), block.get("arguments"), at=at, key=key)
                if stop_reason in ("aborted", "error"):
                    self.builder.result(self._calls[key], "", status="interrupted")
            else:
                self._trace.not_understood(kind, hides_activity="arguments" in block)
        if ending := _ENDINGS.get(stop_reason):
            self.builder.event(ending, text(message.get("errorMessage")) or "The answer was cut short", at=at)


def _outcome(tool: ToolCall, message: Json) -> Outcome:
    output = content_text(message.get("content"))
    if message.get("isError") is not True:
        # Pi flags every exit but zero.
        return Outcome(output, 0 if tool.kind == "shell" else None)
    before, _, last_line = output.rstrip().rpartition("\n")
    if tool.kind == "shell" and (exited := _EXIT_CODE.fullmatch(last_line)):
        return Outcome(before.rstrip(), int(exited[1]), "error")
    if tool.kind == "shell" and last_line.startswith(_STOPPED):
        return Outcome(output, None, "interrupted")
    otherwise: ToolStatus = "rejected" if tool.kind == "edit" else "error"
    if tool.kind == "shell" and not before:
        otherwise = "denied"  # an extension's reason for blocking it: a command that ran ends with its exit code
    return Outcome(output, None, next((status for pattern, status in _FAILURES if pattern.match(output)), otherwise))
