"""What a Claude Code tool result says about its call."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path

from agentscope_site.model import Step, ToolCall, ToolStatus, normal_path
from agentscope_site.readers import markup
from agentscope_site.readers.builder import Timeline, joined, tool_of
from agentscope_site.readers.fields import Json, count, items, objects, text
from agentscope_site.readers.tools import MCP_PREFIX
from agentscope_site.readers.trace import Trace, file_glob

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b\n?")
_BACKGROUND = re.compile(r"Command (?:running in|was manually|did not complete|exceeded).{0,160}? ID: ([\w-]+)")
_SAVED_TO = re.compile(r"Full output saved to: (.+)")
_MAX_SAVED_BYTES = 1_000_000
# The error flag covers all of these. Only the opening words tell them apart.
_ERROR_OPENINGS: list[tuple[ToolStatus, re.Pattern[str]]] = [
    ("interrupted", re.compile(r"\[Request interrupted|Interrupted by")),
    ("unknown-tool", re.compile(r"<tool_use_error>(?:Error: )?No such tool")),
    (
        "denied",
        re.compile(
            r"(?:<tool_use_error>|Error: )?(?:The user doesn't want to|User rejected|Claude requested permissions"
            r"|Cancelled: |Sibling tool call|Tool permission request failed"
            r"|Permission (?:to use|for this)|This (?:Bash )?command (?:requires approval|contains multiple)"
            r"|(?:Hook )?PreToolUse:|.{0,200} (?:operation blocked by hook|was blocked\. For security))"
        ),
    ),
    ("rejected", re.compile(r'<tool_use_error>|MCP error -32602|Working directory ".{0,500}" was deleted')),
]


def apply_result(timeline: Timeline, step: Step, output: str, failed: bool, detail: Json, at: object) -> None:
    """`detail` is the structured copy of the result, where the format keeps one."""
    tool = tool_of(step)
    output = without_reminders(output)
    status = _error_status(output) if failed else "ok"
    exit_code = None
    if output.startswith("<tool_use_error>"):
        output = markup.outermost(output, "tool_use_error") or ""
    # An MCP server's success says that it answered, and nothing about its command's exit code.
    if tool.kind == "shell" and status in ("ok", "error") and not tool.name.startswith(MCP_PREFIX):
        output, status, exit_code = _shell_result(tool, output, status, detail)
    elif tool.edits and status == "ok":
        _refine_edit(tool, output, detail)
        # The rest is the edited lines again.
        output = output.partition(" Here's the result of running `cat -n`")[0]
    timeline.result(step, output, exit_code=exit_code, status=status, at=at)


def unabridged(output: str, detail: Json, trace: Trace) -> str:
    """A long output is saved to `<session>/tool-results/`. The result has a preview, and its detail the first part."""
    status, mark, preview = output.partition("<persisted-output>")
    if not mark or (status and not _EXIT_CODE.fullmatch(status)):
        return output
    named = _SAVED_TO.search(preview, 0, 2000)
    saved = _saved_output(normal_path(text(detail.get("persistedOutputPath")) or (named[1] if named else "")), trace)
    whole = saved or joined(text(detail.get("stdout")), text(detail.get("stderr")))
    return status + whole if whole else output


def _saved_output(recorded_path: str, trace: Trace) -> str:
    """Looked for beside the session, wherever that now lies. The recorded path itself is never opened."""
    folders, _, name = recorded_path.rpartition("/tool-results/")
    session, trace_folder = posixpath.basename(folders), trace.path.absolute().parent
    # A sub-agent's file lies inside the session's folder.
    up = "../" * (trace_folder.parts[::-1].index(session) + 1) if session in trace_folder.parts[-4:] else ""
    for path in trace.find(f"{up}{file_glob(session)}/tool-results/{file_glob(name)}") if folders else ():
        with suppress(OSError):
            if not (path.is_symlink() or path.parent.is_symlink()):
                return _ending_of(path)
    return ""


def _ending_of(path: Path) -> str:
    """A test runner's summary comes last."""
    with path.open("rb") as file:
        left_out = file.seek(max(path.stat().st_size - _MAX_SAVED_BYTES, 0))
        ending = file.read(_MAX_SAVED_BYTES).decode(errors="replace")
    # The line that was cut could hold a part of a secret, which redaction would not know.
    return f"[the start is left out]\n{ending.partition(chr(10))[2]}" if left_out else ending


def background_id(output: str, detail: Json) -> str:
    """The id under which a command went on running, if it did."""
    announced = _BACKGROUND.match(output)
    return text(detail.get("backgroundTaskId")) or (announced[1] if announced else "")


def without_reminders(output: str) -> str:
    return markup.without(output, "system-reminder").rstrip() if "<system-reminder>" in output else output


def _error_status(output: str) -> ToolStatus:
    return next((status for status, opening in _ERROR_OPENINGS if opening.match(output)), "error")


def _shell_result(tool: ToolCall, output: str, status: ToolStatus, detail: Json) -> tuple[str, ToolStatus, int | None]:
    if output.endswith("completed with no output)") and output.startswith("(") and "\n" not in output:
        output = ""
    if status == "error":
        header = _EXIT_CODE.match(output)
        output = output[header.end() :] if header else output
        stopped = output.startswith(("Command timed out", "[Request interrupted"))
        return output, "interrupted" if stopped else "error", int(header[1]) if header else None
    if tool.background or background_id(output, detail):
        tool.background = True
        return output, "pending", None
    if detail.get("interrupted") is True:
        return output, "interrupted", None
    # An interpretation stands for a non-zero status that was taken as harmless, such as grep's 1.
    return output, "ok", None if detail.get("returnCodeInterpretation") else 0


def _refine_edit(tool: ToolCall, output: str, detail: Json) -> None:
    edit = tool.edits[0]
    if detail.get("type") == "create" or output.startswith("File created"):
        edit.change = "add"
    elif hunks := objects(detail.get("structuredPatch")):
        edit.change = "update"
        edit.diff = "\n".join(
            line for hunk in hunks for line in (_hunk_header(hunk), *map(text, items(hunk.get("lines"))))
        )


def _hunk_header(hunk: Json) -> str:
    numbers = [count(hunk.get(key)) for key in ("oldStart", "oldLines", "newStart", "newLines")]
    return "@@" if None in numbers else "@@ -{},{} +{},{} @@".format(*numbers)
