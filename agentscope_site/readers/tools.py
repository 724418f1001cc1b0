"""What every agent's tool names and arguments mean. No reader keeps a list of its own."""

import re
import shlex

from agentscope_site.model import FileEdit, ToolCall, ToolKind
from agentscope_site.readers import diffs
from agentscope_site.readers.decoding import embedded
from agentscope_site.readers.fields import Json, first_text, items, objects, text, value_text
from agentscope_site.readers.shell_words import shell_line

_NAMES: dict[ToolKind, str] = {
    "shell": """bash shell sh powershell terminal exec exec_command shell_command local_shell container.exec
        command_execution bash_command execute_bash execute_command execute_shell_command run run_command run_shell
        run_shell_command run_terminal_cmd run_terminal_command run_in_terminal run_test run_tests run_linter
        run_python test_passed test_failed""",
    "read": """read read_file read_text_file read_many_files view view_file view_text_file view_image open open_file
        cat filemap goto scroll_up scroll_down notebook_read""",
    "search": """grep glob ls search find find_file search_dir search_file search_files search_in_file search_code
        search_file_content grep_search grep_files glob_files file_search codebase_search list_dir list_directory
        list_files lsp rg semantic_search""",
    "edit": """edit multi_edit edit_file write write_file write_text_file write_to_file insert insert_text_file create
        create_file replace replace_in_file search_replace str_replace apply_patch apply_diff patch file_change
        notebook_edit delete_file str_replace_editor str_replace_based_edit_tool file_editor delete
        replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook""",
    "web": """web_fetch web_search google_web_search fetch browse browse_interactive browser visit_page
        fetch_webpage web__run""",
    "agent": """task agent spawn_agent agent_spawn delegate delegate_to_agent codebase_investigator invoke_agent
        run_subagent subagent workflow""",
    "plan": """todo_write todo_read write_todos todo_list update_plan task_create task_update task_list task_get
        task_tracker task_tracking enter_plan_mode exit_plan_mode manage_todo_list""",
}
_KINDS = {name.replace("_", ""): kind for kind, names in _NAMES.items() for name in names.split()}

# An MCP server's tool is `mcp__server__name`. Its name alone proves nothing: `execute` may take SQL.
MCP_PREFIX = "mcp__"
_MCP_SHELL = re.compile(r"bash|shell|terminal|exec|run_?command|start_?process", re.IGNORECASE)
_MCP_FILES = re.compile(r"file$|^(?:read|write|edit|multi_?edit)$", re.IGNORECASE)
_REMOTE_KEYS = {"repo", "owner", "project_id", "url", "host", "bucket"}

_COMMAND_KEYS = ("command", "cmd", "keystrokes")
_FOLDER_KEYS = ("workdir", "cwd", "working_directory", "dir_path", "directory")
_FILE_KEYS = ("file_path", "path", "file", "filepath", "filePath", "target_file", "absolute_path", "notebook_path")
_TARGET_KEYS: dict[ToolKind, tuple[str, ...]] = {
    "read": _FILE_KEYS,
    "edit": _FILE_KEYS,
    "search": ("pattern", "query", "regex", *_FILE_KEYS, "dir_path"),
    "web": ("url", "query", "prompt"),
    "agent": ("description", "subagent_type", "agent_type", "agent", "agent_name", "task_name", "name"),
    "plan": ("subject",),
    "other": ("skill", "query", "url", *_FILE_KEYS),
}
_OLD_KEYS = ("old_string", "old_str", "oldString", "old_text", "oldText")
_NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "newText", "new_source", "insert_text")
_CONTENT_KEYS = ("content", "file_text", "contents")
# With one of these, `content` is a part of the file.
_RANGE_KEYS = ("ranges", "line_start", "line_number", "insert_line")
# How the call was run, which says nothing about what it did.
_PLUMBING_KEYS = ("timeout", "timeout_ms", "yield_time_ms", "max_output_tokens", "login", "tty", "duration")


def _plain(name: str) -> str:
    own = name.rpartition("__")[2] if name.startswith(MCP_PREFIX) else name
    return own.lower().replace("_", "").replace("-", "")


def tool_kind(name: str) -> ToolKind:
    return "other" if name.startswith(MCP_PREFIX) else _KINDS.get(_plain(name), "other")


def _mcp_kind(name: str, arguments: Json) -> ToolKind:
    """Only what runs a shell line, or reads or edits a local file, is more than "other"."""
    own = _plain(name)
    if _REMOTE_KEYS.intersection(arguments):
        return "other"
    if _MCP_SHELL.search(own) and _mcp_line(arguments):
        return "shell"
    kind = _KINDS.get(own, "other")
    return (
        kind if kind in ("read", "edit") and _MCP_FILES.search(own) and first_text(arguments, _FILE_KEYS) else "other"
    )


def _mcp_line(arguments: Json) -> str:
    if arguments.get("language") in ("shell", "bash", "sh"):
        return text(arguments.get("code"))
    batch = [text(each.get("command")) for each in objects(arguments.get("commands"))]
    return first_text(arguments, ("command", "cmd")) or "\n".join(filter(None, batch))


def describe(name: str, raw_arguments: object, kind: ToolKind | None = None) -> tuple[ToolCall, str | None]:
    """A call that has no result yet, and the agent's own description of it."""
    decoded = embedded(raw_arguments)
    arguments = dict(decoded) if isinstance(decoded, dict) else {"input": decoded}
    call = ToolCall(name=name or "tool", kind=kind or tool_kind(name), status="pending")
    if name.startswith(MCP_PREFIX):
        call.kind = _mcp_kind(name, arguments)
    if call.kind == "edit" and arguments.get("command") == "view":
        call.kind = "read"
    if call.kind == "shell":
        _describe_shell(call, arguments)
    else:
        call.target = _take(arguments, _TARGET_KEYS[call.kind]) or None
    if call.kind == "edit":
        call.edits = _edits(call, arguments)
        call.target = call.target or next((edit.path for edit in call.edits), None)
    description = _take(arguments, ("description",)) if call.kind == "shell" else ""
    call.arguments = value_text(arguments) or None
    return call, description or None


def _take(arguments: Json, keys: tuple[str, ...]) -> str:
    """Removes and returns the first of `keys` that holds text."""
    return next((arguments.pop(key) for key in keys if isinstance(arguments.get(key), str)), "")


def _describe_shell(call: ToolCall, arguments: Json) -> None:
    if call.name.startswith(MCP_PREFIX):
        arguments["command"] = _mcp_line(arguments)
        for key in ("cmd", "code", "commands"):
            arguments.pop(key, None)
    if argv := items(arguments.get("command")):
        arguments["command"] = shell_line([value_text(word) for word in argv])
    call.command = _take(arguments, (*_COMMAND_KEYS, "input")).strip() or _implied_command(call.name, arguments)
    call.cwd = _take(arguments, _FOLDER_KEYS) or None
    call.background = arguments.pop("run_in_background", None) is True
    for key in _PLUMBING_KEYS:
        arguments.pop(key, None)
    if call.command and re.match(r"apply_?patch\b", call.command):
        call.edits = diffs.codex_patch(call.command)


def _implied_command(name: str, arguments: Json) -> str | None:
    """The line behind a tool that builds its own, so that the same rules can judge it."""
    path = [found] if (found := first_text(arguments, ("test_path", *_FILE_KEYS))) else []
    match _plain(name):
        case "runtests" | "runtest":
            runner = text(arguments.get("framework")) or "pytest"
            return shlex.join(["python", "-m", runner, *path] if runner == "unittest" else [runner, *path])
        case "runlinter":
            linter = text(arguments.get("tool")) or "ruff"
            return shlex.join([linter, "check", *path] if linter == "ruff" else [linter, *path])
        case "runpython":
            code = _take(arguments, ("code",))
            return shlex.join(["python", "-c", code] if code else ["python", *path])
    return None


def _names_files(parts: object) -> bool:
    return bool(objects(parts)) and all(first_text(part, _FILE_KEYS) for part in objects(parts))


def _edits(call: ToolCall, arguments: Json) -> list[FileEdit]:
    patch = first_text(arguments, ("diff", "patch", "input"))
    if patch:
        _take(arguments, tuple(key for key in arguments if arguments[key] is patch))
    if files := diffs.codex_patch(patch) or diffs.git_diff(patch):
        return files
    if _names_files(arguments.get("multi")):
        return [edit for part in objects(arguments.pop("multi")) for edit in describe("edit", part)[0].edits]
    if not call.target:
        return []
    edit = FileEdit(path=call.target)
    name = _plain(call.name)
    if patch:
        edit.diff = diffs.without_header(patch)
    elif name in ("delete", "deletefile"):
        edit.change = "delete"
    elif any(key in arguments for key in (*_OLD_KEYS, *_NEW_KEYS, "edits")) and arguments.get("command") != "create":
        pairs = [dict(pair) for pair in objects(arguments.pop("edits", None))] or [arguments]
        edit.diff = "\n@@\n".join(diffs.replacement(_take(pair, _OLD_KEYS), _take(pair, _NEW_KEYS)) for pair in pairs)
    else:
        edit.diff = diffs.marked("+", _take(arguments, _CONTENT_KEYS))
        if arguments.get("command") == "create" or name == "create":
            edit.change = "add"
        elif name.startswith(("write", "create")) and not any(arguments.get(key) for key in _RANGE_KEYS):
            edit.change = "write"
    edit.diff = edit.diff or None
    return [edit]
