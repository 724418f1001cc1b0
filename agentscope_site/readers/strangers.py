"""Formats that we know and do not read. Several resemble one that we do, and would be read wrongly."""

import re
from collections.abc import Callable

from agentscope_site.readers.errors import PassedOver, TraceError
from agentscope_site.readers.fields import Json, mapping, text
from agentscope_site.readers.trace import Trace
from agentscope_site.sources.opencode import DATABASE_NAMES

_AIDER_OPENING = b"# aider chat started at "
_IFLOW_SESSION = re.compile(r"session-[0-9a-f-]{36}")
_WINDSURF_STEPS = ("user_input", "planner_response", "run_command", "code_action", "view_file")


def _has(row: Json, kind: str, *keys: str) -> bool:
    return row.get("type") == kind and all(key in row for key in keys)


def _is_amp(row: Json) -> bool:
    is_thread = {"v", "messages"} <= row.keys() and text(row.get("id")).startswith("T-")
    return is_thread or (_has(row, "system", "subtype") and text(row.get("session_id")).startswith("T-"))


def _is_droid(row: Json) -> bool:
    return (
        (_has(row, "session_start", "id") and not row.keys().isdisjoint(("cwd", "owner", "sessionTitle")))
        or _has(row, "message", "session_id", "role", "text")
        or _has(row, "tool_call", "toolId", "toolName", "parameters")
        or _has(row, "completion", "finalText")
    )


def _is_windsurf(row: Json) -> bool:
    """Each step keeps its content under the name of its type."""
    return row.get("type") in _WINDSURF_STEPS and isinstance(row.get(row["type"]), dict)


def _is_qwen(row: Json) -> bool:
    return "qwen_code_version" in row or ("parentUuid" in row and "parts" in mapping(row.get("message")))


def _is_antigravity(row: Json) -> bool:
    return {"step_index", "source", "type", "created_at"} <= row.keys()


def _is_iflow(row: Json) -> bool:
    """Its rows are Claude Code's, but for the form of the id."""
    return "parentUuid" in row and _IFLOW_SESSION.fullmatch(text(row.get("sessionId"))) is not None


def _is_kimi(row: Json) -> bool:
    return _has(row, "metadata", "protocol_version")


def _is_kiro(row: Json) -> bool:
    return row.get("kind") in ("Prompt", "AssistantMessage") and "message_id" in mapping(row.get("data"))


def _is_grok(row: Json) -> bool:
    return _has(row, "user", "content", "prompt_index") or _has(row, "user", "content", "synthetic_reason")


def _is_cursor_stream(row: Json) -> bool:
    return _has(row, "tool_call", "session_id", "call_id", "tool_call")


def _is_opencode_stream(row: Json) -> bool:
    return {"type", "sessionID", "part"} <= row.keys() or _has(row, "tool", "callID", "state")


_STRANGERS: dict[str, Callable[[Json], bool]] = {
    "an Amp thread": _is_amp,
    "a Factory Droid session": _is_droid,
    "a Windsurf log": _is_windsurf,
    "an Antigravity log": _is_antigravity,
    "a Qwen Code session": _is_qwen,
    "an iFlow session": _is_iflow,
    "a Kimi Code log": _is_kimi,
    "a Kiro session": _is_kiro,
    "a Grok CLI chat": _is_grok,
    "the output stream of Cursor's command line": _is_cursor_stream,
    "a stream of OpenCode's events": _is_opencode_stream,
}


def refusal(trace: Trace) -> TraceError | PassedOver | None:
    """Why the file is not read, if it is a stranger's."""
    if len(trace.head) == 1 and (reason := _older_opencode_file(trace)):
        return reason
    name = next((name for name, is_its in _STRANGERS.items() if any(map(is_its, trace.head))), None)
    if name is None and trace.scanner.leading_lines and _is_aider(trace):
        name = "an Aider chat history"
    return TraceError(f"the file is {name}, a format that is not read") if name else None


def _older_opencode_file(trace: Trace) -> TraceError | PassedOver | None:
    """Before its database, OpenCode kept a file for each session, message and part."""
    keys = trace.head[0].keys()
    if keys >= {"id", "messageID", "type"} or keys >= {"id", "sessionID", "role", "time"}:
        return PassedOver("a piece of an OpenCode session")
    if not (keys >= {"title", "version", "time"} and text(trace.head[0].get("id")).startswith("ses_")):
        return None
    if trace.find(f"../../../{DATABASE_NAMES}"):
        return PassedOver("an OpenCode session that has moved into its database")
    return TraceError("the file is of OpenCode's older storage, which is not read; save it with `opencode export`")


def _is_aider(trace: Trace) -> bool:
    with trace.item.open() as file:
        return any(line.startswith(_AIDER_OPENING) for line in file.read(200).splitlines()[:3])
