"""The rows of one Codex thread, turned into steps."""

from agentscope_site.model import Step
from agentscope_site.readers.builder import Timeline
from agentscope_site.readers.fields import (
    Json,
    content_text,
    count,
    dig,
    mapping,
    moment,
    objects,
    seconds_between,
    text,
)
from agentscope_site.readers.formats.codex import endings
from agentscope_site.readers.formats.codex.calls import is_injected
from agentscope_site.readers.formats.codex.code_mode import CodeModeCalls
from agentscope_site.readers.formats.codex.files import meta_of
from agentscope_site.readers.formats.codex.tokens import ThreadTokens
from agentscope_site.readers.tools import MCP_PREFIX
from agentscope_site.readers.trace import Trace

_BOOKKEEPING = frozenset(
    """session_meta compacted state world_state ghost_snapshot compaction compaction_summary context_compaction
    task_started turn_started agent_reasoning agent_reasoning_raw_content stream_error warning background_event
    thread_goal_updated thread_settings_applied undo_completed turn_diff plan_update
    guardian_assessment view_image_tool_call tool_search_call tool_search_output item_started exec_command_begin
    patch_apply_begin mcp_tool_call_begin mcp_tool_call_end web_search_begin web_search_end image_generation_call
    image_generation_end dynamic_tool_call_request dynamic_tool_call_response inter_agent_communication
    inter_agent_communication_metadata item_completed dynamic_tools_updated security_risk_score
    realtime_item""".split()  # noqa: SIM905
)
# Paginated rollouts hold these items in place of events. Their other items repeat what the model's own rows say.
_EVENT_OF_ITEM = {
    "UserMessage": "user_message",
    "CommandExecution": "exec_command_end",
    "FileChange": "patch_apply_end",
    "SubAgentActivity": "sub_agent_activity",
    "ContextCompaction": "context_compacted",
    "EnteredReviewMode": "entered_review_mode",
    "ExitedReviewMode": "exited_review_mode",
}
_SPAWN_MARK = "You are the newly spawned agent"
# A fork's copy of its parent is written in one burst.
_REPLAY_SECONDS = 5


def event_of(row: Json) -> tuple[str, Json]:
    """A row's kind and content, in the same terms for both history modes."""
    item = mapping(row.get("payload")) if "payload" in row else row
    kind = text(item.get("type") or row.get("type") or row.get("record_type"))
    if row.get("type") == "realtime_item":
        return "realtime_item", item
    if kind != "item_completed":
        return kind, item
    done = mapping(item.get("item"))
    return _EVENT_OF_ITEM.get(text(done.get("type")), kind), done


class Thread:
    def __init__(self, timeline: Timeline, trace: Trace) -> None:
        self.timeline = timeline
        self.trace = trace
        self.meta = meta_of(trace)
        self.calls = CodeModeCalls(timeline, commands_recorded=self.meta.get("history_mode") == "paginated")
        self.tokens = ThreadTokens(inherits_unseen=bool(self.meta.get("history_base")))
        self.model = ""
        self.title = ""
        self.spawned: dict[str, str] = {}  # thread ids, by the call that started each
        self._replaying = bool(self.meta.get("forked_from_id"))
        self._has_prompt_events = False
        self._review: Step | None = None  # the request for the review that is under way
        self._user_items: list[tuple[str, object]] = []
        self._turns: list[tuple[int, int]] = []  # where each starts: its row's ordinal, and its first step

    def read(self) -> "Thread":
        for row in self.trace.records():
            kind, item = event_of(row)
            if kind == "token_count":
                self.tokens.add_total(mapping(item.get("info")), self.model, inherited=self._replaying)
            elif self._replaying and not self._starts_own_work(row, item):
                continue
            elif row is not self.meta:
                if kind in ("task_started", "turn_started"):
                    self._turns.append((count(row.get("ordinal")) or 0, len(self.timeline.steps)))
                self._add(kind, item, row.get("timestamp"))
        self._flush_user_items()
        return self

    def go_on_in(self, sequel: Trace) -> None:
        """The user went back. The new file names how many rows it keeps, and holds only what follows."""
        kept = count(dig(meta_of(sequel), "history_base", "end_ordinal_exclusive")) or 0
        steps = self.timeline.steps
        while self._turns and self._turns[-1][0] >= kept:
            for step in steps[self._turns.pop()[1] :]:
                step.rewound = True
        self.tokens.distrust_totals()
        self.trace, self._replaying = sequel, False
        self.read()

    def _starts_own_work(self, row: Json, item: Json) -> bool:
        own_id, turn_id = text(self.meta.get("id")), text(item.get("turn_id"))
        # Version 7 UUIDs sort by time, so a turn of this thread has a later id than the thread.
        if own_id[14:15] == "7":
            own = turn_id[14:15] == "7" and turn_id > own_id
        else:
            own = text(item.get("output")).startswith(_SPAWN_MARK)
        waited = seconds_between(moment(self.trace.head[0].get("timestamp")), moment(row.get("timestamp"))) or 0
        self._replaying = not own and waited < _REPLAY_SECONDS
        if not self._replaying:
            self.timeline.event("compaction", "Forked from another thread, whose history is not shown here")
        return not self._replaying

    def _add(self, kind: str, item: Json, at: object) -> None:
        if kind == "message" and item.get("role") == "user":
            self._user_items.append((content_text(item.get("content")), at))
        elif kind == "user_message":
            self._add_prompt(text(item.get("message")) or self._typed(item), at)
        elif kind == "exited_review_mode":
            self._review = None
        elif kind == "token_usage_record":
            self.tokens.add_response(mapping(item.get("usage")), self.model)
        elif kind == "sub_agent_activity":
            if item.get("kind") == "started":
                self.spawned[text(item.get("event_id") or item.get("id"))] = text(item.get("agent_thread_id"))
        elif kind == "turn_context":
            self.model = text(item.get("model")) or self.model
        elif kind == "thread_name_updated":
            self.title = text(item.get("thread_name"))
        elif kind not in _BOOKKEEPING and not kind.startswith("collab_"):
            self._flush_user_items()
            if not (self._add_words(kind, item, at) or self._add_activity(kind, item, at)):
                self.trace.not_understood(kind, hides_activity="call" in kind or "call_id" in item)

    def _add_prompt(self, words: str, at: object) -> None:
        self._has_prompt_events = True
        steps = self.timeline.steps
        # What follows the request is Codex's own brief to its reviewer. It is added only for its anchor.
        if self.timeline.prompt(words, at=at) and self._review and steps[-2] is self._review:
            self._review.former_ids.append(steps.pop().id)

    def _typed(self, item: Json) -> str:
        """The words of a prompt item. Its copy for the model, where that came first, also marks the images."""
        parts = [text(part.get("text")) for part in objects(item.get("content"))]
        opening = next(filter(None, parts), "")
        copies = (words for words, _ in reversed(self._user_items) if opening in words and not is_injected(words))
        words = next(copies, "\n".join(parts))
        return "" if is_injected(words) else words

    def _flush_user_items(self) -> None:
        """Prompts come from events. Only a file that has none takes them from the items."""
        for words, at in self._user_items:
            if not self._has_prompt_events and not is_injected(words):
                self.timeline.prompt(words, at=at)
        self._user_items.clear()

    def _add_words(self, kind: str, item: Json, at: object) -> bool:
        timeline = self.timeline
        if kind in ("message", "agent_message"):
            words = (content_text(item.get("content")) or text(item.get("message"))).strip()
            repeated = timeline.steps and timeline.steps[-1].text == words
            if item.get("role", "assistant") == "assistant" and not repeated:
                step = timeline.message(words, at=at)
                if "recipient" in item:  # from another agent
                    timeline.unwrap(step)
        elif kind == "entered_review_mode":
            subject = text(item.get("user_facing_hint"))
            self._review = timeline.prompt(f"Review: {subject}" if subject else "/review", at=at, key=f"review:{at}")
        elif kind in ("task_complete", "turn_complete"):
            self._end_turn(item, at)
        elif kind == "reasoning":
            timeline.thought(content_text(item.get("summary")) or content_text(item.get("content")), at=at)
        elif kind == "turn_aborted":
            timeline.event("interruption", "The turn was stopped", at=at)
        elif kind == "context_compacted":
            timeline.event("compaction", "The conversation was compacted", at=at)
        elif kind == "thread_rolled_back":
            timeline.event("note", "The conversation was rolled back", at=at)
        elif kind == "error":
            timeline.event("model-error", text(item.get("message")), at=at)
        else:
            return False
        return True

    def _end_turn(self, item: Json, at: object) -> None:
        cause, steps = text(dig(item, "error", "message")).strip(), self.timeline.steps
        if item.get("error") and not (steps and steps[-1].event == "model-error"):
            self.timeline.event("model-error", cause or "The turn failed", at=at, key=f"turn-error:{at}")

    def _add_activity(self, kind: str, item: Json, at: object) -> bool:
        call_id = text(item.get("call_id"))
        if kind in ("function_call", "custom_tool_call"):
            self.calls.call(_tool_name(item), item.get("arguments", item.get("input")), call_id, at)
        elif kind == "local_shell_call":
            self.calls.call("local_shell", {"command": dig(item, "action", "command")}, call_id, at)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._add_result(call_id, item.get("output"), at)
        elif kind == "web_search_call":
            self.timeline.result(self.timeline.call("web_search", item.get("action"), at=at), "")
        elif kind == "exec_command_end":
            endings.command_ended(self.calls, item, call_id or text(item.get("id")), at)
        elif kind == "patch_apply_end":
            endings.patch_ended(self.calls, item, call_id or text(item.get("id")), at)
        else:
            return False
        return True

    def _add_result(self, call_id: str, output: object, at: object) -> None:
        # A task from another thread can arrive as the result of no call.
        if call_id not in self.calls.steps and text(output).startswith("<codex_delegation>"):
            self.timeline.prompt(text(output), at=at)
        else:
            self.calls.result(call_id, output, at)


def _tool_name(call: Json) -> str:
    name, namespace = text(call.get("name")), text(call.get("namespace"))
    return f"{namespace.removesuffix('__')}__{name}" if namespace.startswith(MCP_PREFIX) else name
