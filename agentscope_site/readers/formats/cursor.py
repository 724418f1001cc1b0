"""Cursor's transcripts: `~/.cursor/projects/<folder>/agent-transcripts/<id>/<id>.jsonl`. They hold no results."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from itertools import pairwise

from agentscope_site.model import Run, Step, normal_path
from agentscope_site.readers import ids, markup
from agentscope_site.readers.builder import RunBuilder, Timeline, tool_of
from agentscope_site.readers.errors import PassedOver
from agentscope_site.readers.fields import Json, content_text, dig, mapping, objects, text
from agentscope_site.readers.trace import Trace, file_glob
from agentscope_site.sources.working_folder import cursor_project, dashed

_FILLER = "[REDACTED]"
_NOT_TYPED = ("<system_notification>", "<system_reminder>")
_TIMESTAMP = re.compile(r"\w+, (\w+ \d\d?, \d{4}, \d\d?:\d\d [AP]M) \(UTC(?:([+-])(\d|0\d|1[0-4])(?::([0-5]\d))?)?\)")
_ARGUMENT_NAMES = {"search_term": "query", "glob_pattern": "pattern", "target_notebook": "notebook_path"}


def recognise(trace: Trace) -> bool:
    said = [row for row in trace.head if "role" in row]
    return bool(said) and all(row.keys() == {"role", "message"} and _has_no_results(row) for row in said)


def read(trace: Trace) -> Iterator[Run]:
    if not trace.named and _has_parent(trace):
        raise PassedOver("a sub-agent of the Cursor session beside it")
    builder = RunBuilder(trace, format="cursor", agent="Cursor")
    _add_rows(trace, builder)
    aliases = _nest_sub_agents(trace, builder)
    if any(step.tool for step in builder.steps):
        trace.notice(
            "Cursor records no results: how each command ended is unknown, and edits are taken to have worked."
        )
    elif _may_omit_calls(trace):
        trace.notice(
            "Cursor leaves the tool calls out of some transcripts, and this one has none.", hides_activity=True
        )
    yield builder.finish(_name(trace), trace.head[0], cwd=_working_folder(trace, builder.steps), aliases=aliases)


def _has_no_results(row: Json) -> bool:
    """Other tools save Anthropic's messages in such rows too, but with ids and results."""
    blocks = objects(dig(row, "message", "content"))
    has_content = mapping(row["message"]).keys() == {"content"}
    return has_content and not any(block.get("type") == "tool_result" for block in blocks)


def _may_omit_calls(trace: Trace) -> bool:
    """Versions that mark a turn's end record calls too. Between two answers in a row, though, something was done."""
    kinds = [row.get("role") or row.get("type") for row in trace.records()]
    return "turn_ended" not in kinds or ("assistant", "assistant") in pairwise(kinds)


def _name(trace: Trace) -> str:
    return trace.path.name.partition(".")[0]


def _has_parent(trace: Trace) -> bool:
    folder = trace.path.absolute().parent
    parents = trace.companions(f"../{file_glob(folder.parent.name)}.jsonl") if folder.name == "subagents" else ()
    return any(map(recognise, parents))


def _add_rows(trace: Trace, timeline: Timeline) -> None:
    for row in trace.records():
        content = dig(row, "message", "content")
        if row.get("role") == "user":
            words = content_text(content)
            timeline.prompt(_typed(words), at=_moment(markup.inside(words, "timestamp") or ""))
        elif row.get("role") == "assistant":
            for block in objects(content) or [{"type": "text", "text": content}]:
                _add_block(block, trace, timeline)
        elif row.get("type") != "turn_ended":
            trace.not_understood(row.get("type") or row.get("role"), hides_activity="message" in row)
        elif row.get("status") == "aborted":
            timeline.event("interruption", "The turn was stopped")
        elif row.get("status") == "error":
            words = text(row.get("error")) or "The turn ended in an error"
            timeline.event("interruption" if "abort" in words.lower() else "model-error", words)


def _typed(words: str) -> str:
    query = markup.outermost(words, "user_query")
    words = markup.without(words, "timestamp", "attached_files", "user_info").strip() if query is None else query
    return "" if words.startswith(_NOT_TYPED) else words


def _moment(words: str) -> datetime | None:
    """From "Sunday, Sep 20, 2026, 12:31 AM (UTC+3)"."""
    if not (found := _TIMESTAMP.fullmatch(words.strip())):
        return None
    clock, sign, hours, minutes = found.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    try:
        return datetime.strptime(clock, "%b %d, %Y, %I:%M %p").replace(
            tzinfo=timezone(-offset if sign == "-" else offset)
        )
    except ValueError:
        return None


def _add_block(block: Json, trace: Trace, timeline: Timeline) -> None:
    kind = block.get("type")
    if kind == "text":
        timeline.message(text(block.get("text")).rstrip().removesuffix(_FILLER))
    elif kind == "thinking":
        timeline.thought(text(block.get("thinking") or block.get("text")))
    elif kind == "tool_use":
        name, arguments = text(block.get("name")), block.get("input")
        if name == "CallDynamicTool" and dig(arguments, "namespace") == "cursor":
            name, arguments = text(dig(arguments, "toolName")), dig(arguments, "arguments")
        if isinstance(arguments, dict):
            arguments = {_ARGUMENT_NAMES.get(key, key): value for key, value in arguments.items()}
        step = timeline.call(name, arguments)
        # An edit with no result would count as no change, and the run as having nothing to test.
        if tool_of(step).kind != "shell":
            timeline.result(step, "")
    else:
        trace.not_understood(kind, hides_activity="input" in block)


def _nest_sub_agents(trace: Trace, builder: RunBuilder) -> list[str]:
    """A child is known only by its task, which is its first prompt. Returns the children's ids."""
    calls = [step for step in builder.steps if step.tool and step.tool.kind == "agent"]
    is_in_own_folder = trace.path.absolute().parent.name == _name(trace)
    aliases = []
    for child in filter(recognise, trace.companions("subagents/*.jsonl") if is_in_own_folder else ()):
        task = _typed(content_text(dig(child.head[0], "message", "content"))).strip()
        step = next((call for call in calls if task and task in (tool_of(call).arguments or "")), None)
        if step is None:
            step = builder.call("Task", {}, key=_name(child))
            builder.result(step, "")
        else:
            calls.remove(step)
        _add_rows(child, builder.under(step))
        trace.take_notices(child)
        aliases.append(ids.run_id(_name(child), child.head[0]))
    for step in calls:
        tool_of(step).transcript_missing = True
    return aliases


def _working_folder(trace: Trace, steps: list[Step]) -> str | None:
    """The project's folder is named after it, ambiguously. A path in a call shows how it is spelt."""
    project = cursor_project(trace.path.absolute())
    tools = (step.tool for step in steps if step.tool and project)
    for path in (normal_path(path) for tool in tools for path in (tool.cwd, tool.target) if path):
        names = path[:1000].split("/")
        folders = ("/".join(names[:length]) for length in range(2, len(names) + 1))
        if found := next((folder for folder in folders if dashed(folder) == project), None):
            return found
    return None
