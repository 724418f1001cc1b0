"""One agent's rows, turned into steps. Sessions and streams wrap the same messages."""

import re
from collections import Counter
from dataclasses import dataclass, field

from agentscope_site.model import EventKind, Step
from agentscope_site.readers.builder import RunBuilder, Timeline, tool_of
from agentscope_site.readers.fields import Json, content_text, dig, items, mapping, text, total
from agentscope_site.readers.formats.claude.hooks import Hooks
from agentscope_site.readers.formats.claude.jobs import Jobs
from agentscope_site.readers.formats.claude.prompts import Prompts
from agentscope_site.readers.formats.claude.results import apply_result, background_id, unabridged, without_reminders
from agentscope_site.readers.trace import Trace

BOOKKEEPING = frozenset(
    """summary ai-title custom-title agent-name agent-color agent-setting tag pr-link last-prompt mode permission-mode
    file-history-snapshot file-history-delta attribution-snapshot worktree-state content-replacement bridge-session
    progress result rate_limit_event stream_event tool_progress tool_use_summary auth_status prompt_suggestion
    control_request control_response keep_alive frame-link relocated atis-latch""".split()  # noqa: SIM905
)
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
_SILENT_BLOCKS = ("redacted_thinking", "fallback")  # a fallback says that another model answers
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LIMIT = re.compile(r"(?:hit|reached) your|limit reached|Prompt is too long|Credit balance|output token maximum")


@dataclass
class Delegation:
    """A call that started a sub-agent, and what is known about where that agent's rows are."""

    step: Step
    prompt: str
    agent_id: str = ""
    workflow_id: str = ""
    made_no_calls: bool = False


@dataclass
class Session:
    """What all the agents of one run share."""

    builder: RunBuilder
    cwd: str = ""
    jobs: Jobs = field(default_factory=Jobs)
    rows_seen: set[str] = field(default_factory=set)
    calls: dict[str, Step] = field(default_factory=dict)


class Conversation:
    def __init__(self, session: Session, timeline: Timeline, trace: Trace) -> None:
        self.session = session
        self.timeline = timeline
        self.trace = trace
        self.models: Counter[str] = Counter()
        self.delegations: dict[str, Delegation] = {}
        self._prompts = Prompts(timeline)
        self._hooks = Hooks(timeline)
        self._rows_are_chained = False
        # By call id: its step (for a poll, the job's), name and arguments.
        self._open_calls: dict[str, tuple[Step, str, Json]] = {}
        self._counted: tuple[str, Json] = ("", {})
        self._calls_seen: set[str] = set()
        self._early_results: dict[str, tuple[Json, Json]] = {}

    def add(self, row: Json) -> None:
        kind, uuid, at = text(row.get("type")), text(row.get("uuid")), row.get("timestamp")
        if kind in BOOKKEEPING or uuid in self.session.rows_seen:
            return
        if uuid:
            self.session.rows_seen.add(uuid)
        if kind in ("user", "assistant"):
            self._message(row, kind, uuid)
            self._rows_are_chained = bool(row.get("parentUuid"))
        elif kind == "system":
            self._system(row, uuid)
        elif kind == "queue-operation":
            words = content_text(row.get("content"))
            self.session.jobs.notify_from_text(words, at)
            self._prompts.queue_operation(text(row.get("operation")), words, at)
        elif kind == "attachment":
            self._attachment(mapping(row.get("attachment")), at, uuid)
        else:
            self.trace.not_understood(kind, hides_activity="message" in row or "tool" in kind)

    def _attachment(self, attachment: Json, at: object, uuid: str) -> None:
        if attachment.get("type") == "queued_command":
            words = content_text(attachment.get("prompt"))
            self.session.jobs.notify_from_text(words, at)
            self._prompts.add_queued(words, at)
        elif "hookEvent" in attachment:
            self._hooks.add_attachment(attachment, at, uuid)

    def _message(self, row: Json, role: str, uuid: str) -> None:
        message = mapping(row.get("message"))
        content = message.get("content")
        if not isinstance(content, str | list):
            self.trace.not_understood(role, hides_activity=True)
            return
        blocks = [mapping(block) for block in items(content)] or [{"type": "text", "text": text(content)}]
        if role == "user":
            self._user(row, blocks, uuid)
        elif row.get("isApiErrorMessage") is True or (message.get("model") == "<synthetic>" and row.get("error")):
            words = content_text(content)
            event: EventKind = "limit" if _LIMIT.search(words) else "model-error"
            self.timeline.event(event, words, at=row.get("timestamp"), key=uuid)
        elif message.get("model") != "<synthetic>" or content_text(content) != "No response requested.":
            self._count_usage(message, text(message.get("id")) or text(row.get("requestId")))
            for index, block in enumerate(blocks):
                self._assistant_block(row, block, uuid and f"{uuid}:{index}")

    def _count_usage(self, message: Json, response: str) -> None:
        if (model := text(message.get("model"))) not in ("", "<synthetic>"):
            self.models[model] += 1
        usage = mapping(message.get("usage"))
        # Each block of a response is a row that repeats its usage.
        if usage and (not response or (response, usage) != self._counted):
            self._counted = (response, usage)
            tokens_in = total(usage.get(key) for key in _INPUT_TOKENS)
            self.session.builder.usage(
                tokens_in,
                usage.get("output_tokens"),
                response=response,
                model=model,
                cache_read=usage.get("cache_read_input_tokens", 0),
                cache_write=usage.get("cache_creation_input_tokens"),
                cache_write_1h=dig(usage, "cache_creation", "ephemeral_1h_input_tokens"),
            )

    def _assistant_block(self, row: Json, block: Json, key: str) -> None:
        kind, at = text(block.get("type")), row.get("timestamp")
        if kind == "text":
            self.timeline.message(text(block.get("text")), at=at, key=key)
        elif kind == "thinking":
            self.timeline.thought(text(block.get("thinking")), at=at, key=key)
        elif kind in _CALL_BLOCKS:
            self._call(row, block)
        elif kind.endswith("tool_result"):
            self._result(row, block)
        elif kind not in _SILENT_BLOCKS:
            self.trace.not_understood(kind, hides_activity="input" in block)

    def _user(self, row: Json, blocks: list[Json], uuid: str) -> None:
        parts = []
        for block in blocks:
            kind = block.get("type")
            if kind == "tool_result":
                self._result(row, block)
            elif kind in ("text", "image", "document"):
                parts.append(content_text(block) if kind != "document" else "[document]")
            else:
                self.trace.not_understood(kind)
        words, at = "\n".join(parts), row.get("timestamp")
        if words.lstrip().startswith(("<task-notification>", "<agent-notification>")):
            self.session.jobs.notify_from_text(words, at)
        is_own = words and not any(row.get(flag) is True for flag in ("isMeta", "isCompactSummary", "isSynthetic"))
        if is_own and not words.lstrip().startswith("<task-notification>"):
            self._prompts.add_turn(words, at, uuid, self._parent_of(row))

    def _parent_of(self, row: Json) -> object:
        """The row that this one answers, or the start of its session. Where rows name none, no two share one."""
        if parent := text(row.get("parentUuid")):
            return parent
        at_start = "parentUuid" in row and (self._rows_are_chained or not self.timeline.steps)
        return ("start", text(row.get("sessionId"))) if at_start else object()

    def _system(self, row: Json, uuid: str) -> None:
        subtype, at = row.get("subtype"), row.get("timestamp")
        if subtype == "compact_boundary":
            self.timeline.event("compaction", "The conversation was compacted", at=at, key=uuid)
        elif subtype == "local_command" and text(row.get("content")).startswith("<"):
            self._prompts.add(text(row.get("content")), at, uuid)
        elif subtype == "stop_hook_summary":
            self._hooks.add_stop_summary(row, at, uuid)
        elif subtype == "task_notification":
            job_id, status, summary = (text(row.get(key)) for key in ("task_id", "status", "summary"))
            self.session.jobs.notify(job_id, status, summary, "", at)

    def _call(self, row: Json, block: Json) -> None:
        call_id, name, arguments = text(block.get("id")), text(block.get("name")), mapping(block.get("input"))
        if call_id and call_id in self._calls_seen:
            return
        self._calls_seen.add(call_id)
        step = self.session.jobs.polled_by(name, arguments)
        if step is not None:
            self.timeline.stand_for(step, call_id)
        else:
            step = self.timeline.call(name, arguments, at=row.get("timestamp"), key=call_id)
            self.session.calls[call_id] = step
            tool = tool_of(step)
            if (cwd := text(row.get("cwd"))) not in ("", self.session.cwd):
                tool.cwd = tool.cwd or cwd
            if tool.kind == "agent":
                self.delegations[call_id or step.id] = Delegation(step, text(arguments.get("prompt")).strip())
        self._open_calls[call_id] = (step, name, arguments)
        if early := self._early_results.pop(call_id, None):
            self._result(*early)

    def _result(self, row: Json, block: Json) -> None:
        call_id, at = text(block.get("tool_use_id")), row.get("timestamp")
        if call_id not in self._open_calls:
            if call_id not in self._calls_seen:
                self._early_results[call_id] = (row, block)
            return
        step, name, arguments = self._open_calls.pop(call_id)
        tool, jobs = tool_of(step), self.session.jobs
        output, failed = content_text(block.get("content")), block.get("is_error") is True
        if name and name != tool.name:
            if not failed:
                jobs.fold_poll(step, name, without_reminders(output), at)
            return
        detail = mapping(row.get("toolUseResult") or row.get("tool_use_result"))
        if tool.kind == "shell":
            output = unabridged(output, detail, self.trace)
        apply_result(self.timeline, step, output, failed, detail, at)
        if delegation := self.delegations.get(call_id):
            self._agent_result(delegation, output, detail)
        elif tool.background and (job_id := background_id(output, detail)):
            jobs.start(job_id, step)
        elif not failed:
            jobs.observe(tool, arguments, at)

    def _agent_result(self, delegation: Delegation, output: str, detail: Json) -> None:
        named = re.search(r"^agentId: ([\w-]+)", output, re.MULTILINE)
        delegation.agent_id = text(detail.get("agentId")) or (named[1] if named else "")
        delegation.workflow_id = text(detail.get("runId"))
        delegation.made_no_calls = detail.get("totalToolUseCount") == 0
        tool = tool_of(delegation.step)
        if detail.get("status") == "async_launched" or output.startswith("Async agent launched"):
            tool.background, tool.status = True, "pending"
            self.session.jobs.start(delegation.agent_id or text(detail.get("taskId")), delegation.step)
        elif tool.output and named:
            tool.output = tool.output[: named.start()].rstrip() or None
