"""`claude --output-format stream-json`, and the same messages as claude-code-action's JSON array."""

from collections.abc import Iterator

from agentscope_site.model import EventKind, Run, Tokens
from agentscope_site.readers.builder import RunBuilder, joined, tool_of
from agentscope_site.readers.fields import Json, amount, count, dig, items, mapping, objects, text, total
from agentscope_site.readers.formats.claude.conversation import Conversation, Session
from agentscope_site.readers.formats.claude.subagents import SubAgents
from agentscope_site.readers.trace import Trace
from agentscope_site.readers.usage import Report, Usage

_MODEL_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")
_LIMITS = {
    "error_max_turns": "The run reached its limit on turns",
    "error_max_budget_usd": "The run reached its budget",
    "error_max_structured_output_retries": "The run reached its limit on retries",
}


def recognise(trace: Trace) -> bool:
    return any(
        (row.get("type") == "system" and row.get("subtype") == "init")
        or ("session_id" in row and row.get("type") in ("assistant", "user") and isinstance(row.get("message"), dict))
        or ("session_id" in row and row.get("type") == "result" and "num_turns" in row)
        for row in trace.head
    )


def read(trace: Trace) -> Iterator[Run]:
    """A log that several invocations were appended to holds a run for each session."""
    streams: dict[str, _Stream] = {}
    current = _Stream(trace)
    for row in trace.records():
        if row.get("type") == "system" and row.get("subtype") == "init":
            session_id = text(row.get("session_id"))
            # The first session keeps the hook rows that came before it.
            current = streams.get(session_id) or (_Stream(trace) if streams else current)
            streams[session_id] = current
            current.init = current.init or row
        current.add(row)
    for stream in streams.values() or [current]:
        yield stream.finish()


class _Stream:
    def __init__(self, trace: Trace) -> None:
        form = "claude-code-action" if trace.scanner.in_array else "claude-code-stream"
        self.builder = RunBuilder(trace, format=form, agent="Claude Code")
        self.main = Conversation(Session(self.builder), self.builder, trace)
        self.subagents = SubAgents(trace)
        self.init: Json = {}
        self.session_id = ""
        self.first_answer: object = None
        self.results: list[Json] = []
        self.concluded = False

    def add(self, row: Json) -> None:
        kind = row.get("type")
        if self.subagents.set_aside(row):
            return
        self.session_id = self.session_id or text(row.get("session_id"))
        if kind == "result":
            self._conclude(row)
        elif kind == "assistant":
            self.first_answer = self.first_answer or dig(row, "message", "content")
            self.concluded = False
        self.main.add(row)

    def _conclude(self, result: Json) -> None:
        self.results.append(result)
        self.concluded = True
        subtype, closing, key = text(result.get("subtype")), text(result.get("result")), text(result.get("uuid"))
        steps = self.builder.steps
        repeats = bool(steps) and steps[-1].text == closing.strip()
        if subtype in ("", "success") and result.get("is_error") is not True:
            if not repeats:
                self.builder.message(closing, key=key)
        elif not (repeats and steps[-1].event):
            event: EventKind = "limit" if subtype in _LIMITS else "model-error" if subtype == "success" else "error"
            cause = joined(_LIMITS.get(subtype), closing, *map(text, items(result.get("errors"))))
            self.builder.event(event, cause or "The run ended on an error", key=key)

    def finish(self) -> Run:
        self.subagents.nest(self.main)
        if not self.concluded:
            self.builder.event("error", "The stream ends before its result: the run was cut off, or is still going")
        for denial in (denial for result in self.results for denial in objects(result.get("permission_denials"))):
            if step := self.main.session.calls.get(text(denial.get("tool_use_id"))):
                tool_of(step).status = "denied"
        # Cost and usage are running totals.
        last = self.results[-1] if self.results else {}
        return self.builder.finish(
            text(self.init.get("session_id")) or self.session_id,
            self.init.get("uuid"),
            self.first_answer,
            model=text(self.init.get("model")) or next(iter(self.main.models), None),
            cwd=text(self.init.get("cwd")),
            duration_s=amount(total(result.get("duration_ms") for result in self.results), 0.001),
            cost_usd=amount(last.get("total_cost_usd", last.get("cost_usd"))),
            tokens=_tokens(last),
        )


def _tokens(result: Json) -> Tokens | None:
    """Only `modelUsage` covers sub-agents and helper models."""
    usage = Usage()
    models = mapping(result.get("modelUsage"))
    for model, reported in models.items():
        fresh, read, written, output = (count(dig(reported, key)) for key in _MODEL_TOKENS)
        usage.add(Report(model, total([fresh, read, written]), output, read, written, None))
    return usage.tokens() if models else None
