"""OpenTelemetry spans as OTLP JSON, with gen_ai or OpenInference attributes. A run is a trace."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agentscope_site.model import Notice, Run, Step, ToolStatus
from agentscope_site.readers import outputs
from agentscope_site.readers.builder import RunBuilder
from agentscope_site.readers.decoding import embedded
from agentscope_site.readers.errors import TraceError
from agentscope_site.readers.fields import Json, dig, first_text, integer, label, mapping, objects, text, value_text
from agentscope_site.readers.trace import Trace

_TOKENS_IN = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_TOKENS_OUT = ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value")
_FLAT_MESSAGE = re.compile(
    r"(?:gen_ai\.(prompt|completion)|llm\.(input|output)_messages)\.(\d{1,6})\.(?:message\.)?"
    r"(?:(role)|content|contents\.\d+\.message_content\.text)"
)


@dataclass
class _Span:
    id: str
    parent: str
    name: str
    start: float | None
    end: float | None
    attributes: Json
    error: str | None
    service: str

    def first(self, keys: tuple[str, ...]) -> object:
        return next((self.attributes[key] for key in keys if key in self.attributes), None)

    @property
    def is_tool(self) -> bool:
        return self.first(("gen_ai.operation.name", "openinference.span.kind")) in ("execute_tool", "TOOL")

    @property
    def asks_for_tools(self) -> bool:
        flat = (name for name in self.attributes if name.startswith(("gen_ai.completion.", "llm.output_messages.")))
        return any(".tool_calls." in name for name in flat) or '"tool_call"' in text(
            self.attributes.get("gen_ai.output.messages")
        )

    @property
    def has_usage(self) -> bool:
        return self.first(_TOKENS_IN + _TOKENS_OUT) is not None


def recognise(trace: Trace) -> bool:
    return any(isinstance(row.get("resourceSpans", row.get("batches")), list) for row in trace.head)


def read(trace: Trace) -> Iterator[Run]:
    traces: dict[str, dict[str, _Span]] = defaultdict(dict)
    for row in trace.records():
        for resource in objects(row.get("resourceSpans", row.get("batches"))):
            service = text(_attributes(mapping(resource.get("resource"))).get("service.name"))
            for scope in objects(resource.get("scopeSpans", resource.get("instrumentationLibrarySpans"))):
                for raw in objects(scope.get("spans")):
                    trace.count_step()
                    spans, span = traces[_hex(raw.get("traceId"))], _span(raw, service)
                    spans[span.id or str(len(spans))] = span
    runs = [_run(trace, trace_id, spans) for trace_id, spans in traces.items()]
    if not any(run.steps for run in runs):
        raise TraceError("the file is OTLP, but no span has a gen_ai or OpenInference message or tool call")
    yield from runs


def _run(trace: Trace, trace_id: str, by_id: dict[str, _Span]) -> Run:
    spans = sorted(by_id.values(), key=lambda span: span.start or 0)
    agents = (text(span.attributes.get("gen_ai.agent.name")) for span in spans)
    service = "" if spans[0].service.startswith("unknown_service") else spans[0].service
    builder = RunBuilder(trace, format="otlp", agent=next(filter(None, agents), service or "OpenTelemetry"))
    # Nested instrumentation repeats usage, so only the innermost spans count.
    outer: set[str] = set()
    for span in spans:
        parent = span.parent if span.has_usage else ""
        while parent in by_id and parent not in outer:
            outer.add(parent)
            parent = by_id[parent].parent
    asked: set[str] = set()
    for span in spans:
        if span.has_usage and span.id not in outer:
            builder.usage(span.first(_TOKENS_IN), span.first(_TOKENS_OUT))
        for step in _add_call(builder, span) if span.is_tool else _add_words(builder, span, asked):
            if step:
                step.trace_id, step.span_id = trace_id or None, span.id or None
    for root in (span for span in spans if span.error is not None and not span.parent and not span.is_tool):
        builder.event("error", root.error or f"{root.name} failed", at=root.end, key=f"{root.id}:error")
    notices = trace.notices()
    if not any(span.is_tool for span in spans) and any(span.asks_for_tools for span in spans):
        notices.append(Notice(message="The model asked for tools, but no span records them.", hides_activity=True))
    models = (first_text(span.attributes, ("gen_ai.request.model", "llm.model_name")) for span in spans)
    # Spans are exported as they end, so no first step is fixed while the file grows. A trace id is random enough.
    identity = trace_id or [span.attributes for span in spans]
    return builder.finish("", identity, model=next(filter(None, models), None), notices=notices)


def _add_call(builder: RunBuilder, span: _Span) -> Iterator[Step]:
    name = first_text(span.attributes, ("gen_ai.tool.name", "tool.name")) or span.name
    call_id = text(span.attributes.get("gen_ai.tool.call.id"))
    step = builder.call(name, span.first(_ARGUMENTS), at=span.start, key=call_id or span.id)
    output = value_text(embedded(span.first(_RESULTS)))
    if (exit_code := integer(span.attributes.get("process.exit.code"))) is not None:
        status: ToolStatus = "ok" if span.error is None else "error"
        builder.result(step, output or span.error or "", exit_code=exit_code, status=status, at=span.end)
    elif span.error is None:
        outputs.settle(builder, step, output, span.end)
    else:
        builder.result(step, output or span.error, status="error", at=span.end)
    yield step


def _add_words(builder: RunBuilder, span: _Span, asked: set[str]) -> Iterator[Step | None]:
    """Each model call repeats the history, so only what is new is added."""
    for index, (is_output, role, words) in enumerate(_messages(span.attributes)):
        key = span.id and f"{span.id}:{index}"
        if is_output and not (builder.steps and builder.steps[-1].text == words.strip()):
            yield builder.message(words, at=span.end, key=key)
        elif not is_output and role == "user" and words not in asked:
            asked.add(words)
            yield builder.prompt(words, at=span.start, key=key)


def _messages(attributes: Json) -> Iterator[tuple[bool, str, str]]:
    """Whether it is output, its role and its words, for each message of a model call."""
    for is_output, name in ((False, "gen_ai.input.messages"), (True, "gen_ai.output.messages")):
        for message in objects(embedded(attributes.get(name))):
            parts = (text(part.get("content")) for part in objects(message.get("parts")) if part.get("type") == "text")
            yield is_output, text(message.get("role")), "\n".join(parts) or text(message.get("content"))
    roles: dict[tuple[bool, int], str] = {}
    words: dict[tuple[bool, int], dict[str, None]] = defaultdict(dict)
    for name, value in attributes.items():
        if flat := _FLAT_MESSAGE.fullmatch(name):
            place = ((flat[1] or flat[2]) in ("completion", "output"), int(flat[3]))
            if flat[4]:
                roles[place] = text(value)
            else:
                words[place][text(value)] = None
    for place in sorted(words):
        yield place[0], roles.get(place, ""), "\n".join(words[place])


def _span(raw: Json, service: str) -> _Span:
    failed = dig(raw, "status", "code") in (2, "STATUS_CODE_ERROR")
    return _Span(
        id=_hex(raw.get("spanId")),
        parent=_hex(raw.get("parentSpanId")),
        name=text(raw.get("name")),
        start=_seconds(raw.get("startTimeUnixNano")),
        end=_seconds(raw.get("endTimeUnixNano")),
        attributes=_attributes(raw),
        error=text(dig(raw, "status", "message")) if failed else None,
        service=service,
    )


def _attributes(owner: Json, key: str = "attributes") -> Json:
    return {text(entry.get("key")): _value(mapping(entry.get("value"))) for entry in objects(owner.get(key))}


def _value(wrapped: Json) -> object:
    if "arrayValue" in wrapped:
        return [_value(item) for item in objects(dig(wrapped, "arrayValue", "values"))]
    if "kvlistValue" in wrapped:
        return _attributes(mapping(wrapped["kvlistValue"]), "values")
    return next(iter(wrapped.values()), None)


def _seconds(nanoseconds: object) -> float | None:
    digits = f"{nanoseconds:.0f}" if isinstance(nanoseconds, float) else label(nanoseconds)
    return int(digits) / 1e9 if re.fullmatch(r"[0-9]{1,20}", digits) else None


def _hex(value: object) -> str:
    """An id in hex, whether it was written so or in base64."""
    written = text(value)
    if re.fullmatch(r"[A-Za-z0-9+/]{22}==|[A-Za-z0-9+/]{11}=", written):
        return base64.b64decode(written).hex()
    return written.lower()
