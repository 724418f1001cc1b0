"""What Codex records of a command or a patch as it ends: an event in older rollouts, an item in newer ones."""

import re
from urllib.parse import unquote

from agentscope_site.model import FileEdit, ToolStatus
from agentscope_site.readers import diffs
from agentscope_site.readers.builder import joined, tool_of
from agentscope_site.readers.fields import Json, integer, items, mapping, text, value_text
from agentscope_site.readers.formats.codex.calls import Answer
from agentscope_site.readers.formats.codex.code_mode import CodeModeCalls
from agentscope_site.readers.shell_words import shell_line

STATUSES: dict[str, ToolStatus] = {"failed": "error", "declined": "denied", "in_progress": "pending"}
_FILE_ADDRESS = re.compile(r"file://(?:/(?=[A-Za-z]:))?")


def command_ended(calls: CodeModeCalls, record: Json, call_id: str, at: object) -> None:
    command = shell_line([value_text(word) for word in items(record.get("command"))]).strip()
    output = text(record.get("aggregated_output")) or joined(text(record.get("stdout")), text(record.get("stderr")))
    if record.get("source") == "user_shell":
        calls.timeline.event("note", joined(f"The user ran: {command}", output), at=at, key=call_id)
        return
    is_new = call_id not in calls.steps
    if is_new and record.get("source") == "unified_exec_interaction":
        return
    if is_new and not command:
        calls.timeline.trace.not_understood(record.get("type"), hides_activity=True)
        return
    step = calls.command_step(call_id, command, at)
    tool = tool_of(step)
    if is_new:
        tool.cwd = tool.cwd or _folder(text(record.get("cwd"))) or None
    exit_code, status = integer(record.get("exit_code")), STATUSES.get(text(record.get("status")), "ok")
    if exit_code is None and status == "ok" and not is_new:
        return
    if exit_code and status == "error":
        status = "ok"  # the exit code tells a failure from a signal
    # Some versions leave the output to the call's result.
    final = bool(output) or is_new
    calls.settle(step, Answer(output or tool.output or "", exit_code, status), at, final=final)


def patch_ended(calls: CodeModeCalls, record: Json, call_id: str, at: object) -> None:
    """The patch as applied, with line numbers."""
    from_script = call_id not in calls.steps
    step = calls.patch_step(call_id, at)
    tool = tool_of(step)
    status = STATUSES.get(text(record.get("status")), "error" if record.get("success") is False else "ok")
    if (changes := mapping(record.get("changes"))) and (status == "ok" or not tool.edits):
        tool.edits = [_applied(path, mapping(change)) for path, change in sorted(changes.items())]
        tool.target = tool.target or (tool.edits[0].path if tool.kind == "edit" else None)
    if from_script:
        output = joined(text(record.get("stdout")), text(record.get("stderr")))
        calls.settle(step, Answer(output, status=status), at, final=True)


def _folder(address: str) -> str:
    scheme = _FILE_ADDRESS.match(address)
    return unquote(address[scheme.end() :]) if scheme else address


def _applied(path: str, change: Json) -> FileEdit:
    if change.get("type") == "add":
        return FileEdit(path=path, change="add", diff=diffs.marked("+", text(change.get("content"))) or None)
    if change.get("type") == "delete":
        return FileEdit(path=path, change="delete", diff=diffs.marked("-", text(change.get("content"))) or None)
    moved_to = text(change.get("move_path"))
    diff = diffs.without_header(text(change.get("unified_diff")))
    return FileEdit(path=moved_to or path, moved_from=path if moved_to else None, diff=diff or None)
