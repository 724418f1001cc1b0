"""Codex CLI's saved sessions: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`."""

import re
from collections.abc import Iterator

from agentscope_site.model import Origin, Run
from agentscope_site.readers import ids
from agentscope_site.readers.builder import RunBuilder, tool_of
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, dig, mapping, text
from agentscope_site.readers.formats.codex.files import earlier_files, first_file, meta_of
from agentscope_site.readers.formats.codex.thread import Thread, event_of
from agentscope_site.readers.trace import Trace

_GITHUB_REMOTE = re.compile(r"github\.com[:/]([\w.-]{1,100}/[\w.-]{1,100}?)(?:\.git)?/?$", re.ASCII)


def recognise(trace: Trace) -> bool:
    enveloped = any(
        row.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in row for row in trace.head
    )
    return enveloped or {"id", "timestamp", "instructions"} <= trace.head[0].keys()


def read(trace: Trace) -> Iterator[Run]:
    if not trace.named and _is_housekeeping(meta_of(trace)):
        raise PassedOver("one of Codex's own helpers, such as its automatic approval")
    if not trace.named and _is_taken_in(trace):
        raise PassedOver("a sub-agent of the Codex session that started it")
    builder = RunBuilder(trace, format="codex-rollout", agent="Codex")
    first, *sequels = *earlier_files(trace), trace
    thread = Thread(builder, first).read()
    for sequel in sequels:
        thread.go_on_in(sequel)
    for earlier in (first, *sequels)[:-1]:
        trace.take_notices(earlier)
    if not builder.steps and not trace.notices():
        raise PassedOver("a Codex session in which nothing was asked")
    meta, aliases = thread.meta, [text(thread.meta.get("id")).lower()]
    _take_in(thread, builder, aliases)
    git = mapping(meta.get("git"))
    yield builder.finish(
        text(meta.get("id")),
        trace.head[0],
        title=thread.title,
        model=thread.model,
        cwd=text(meta.get("cwd")),
        branch=text(git.get("branch")),
        origin=git_origin(git),
        aliases=aliases[1:],
    )


def git_origin(git: Json) -> Origin:
    """Only the repository: the recorded commit is where the work started, not where it went."""
    remote = _GITHUB_REMOTE.search(text(git.get("repository_url")))
    return Origin(repository=remote[1] if remote else None)


def _take_in(thread: Thread, builder: RunBuilder, taken: list[str]) -> None:
    """Counts a thread's tokens, and nests the threads that it spawned."""
    thread.tokens.report(builder, thread.model)
    for call_id, step in thread.calls.steps.items():
        tool = tool_of(step)
        if tool.kind != "agent" or not (call_id in thread.spawned or embedded_object(tool.output)):
            continue
        named_in_result = text(embedded_object(tool.output).get("agent_id"))
        child_id = (named_in_result or thread.spawned.get(call_id, "")).lower()
        if child_id not in taken and (child := first_file(thread.trace, child_id)):
            taken.append(child_id)
            # Links exist to such children as runs of their own.
            timeline = thread.timeline.under(step, keep_anchors=not named_in_result)
            _take_in(Thread(timeline, child).read(), builder, taken)
            builder.trace.take_notices(child)
        tool.transcript_missing = not step.children


def _is_housekeeping(meta: Json) -> bool:
    helper = dig(meta, "source", "subagent")
    return (
        dig(helper, "other") == "guardian"
        or meta.get("thread_source") == "guardian_review"
        or helper in ("compact", "memory_consolidation")
        or dig(meta, "source", "internal") is not None
    )


def _is_taken_in(trace: Trace) -> bool:
    meta = meta_of(trace)
    own_id = text(meta.get("id"))
    parent = first_file(trace, text(dig(meta, "source", "subagent", "thread_spawn", "parent_thread_id")))
    if parent is None or not ids.is_uuid(own_id) or f"{own_id}.jsonl" not in trace.path.name:
        return False
    return any(_spawned_by(row) == own_id for row in parent.records())


def _spawned_by(row: Json) -> object:
    kind, item = event_of(row)
    if kind == "sub_agent_activity" and item.get("kind") == "started":
        return item.get("agent_thread_id")
    return embedded_object(item.get("output")).get("agent_id")
