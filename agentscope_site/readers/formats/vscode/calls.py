"""A call is recorded twice, under different names and ids: as the user saw it, and as the model made it.

The first is a part of the response, and has its place and a terminal's exit code. The second has the arguments and the
result, but is saved only when the request ends, and never for a sub-agent.
"""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

from agentscope_site.model import Step, ToolCall, ToolStatus
from agentscope_site.readers.builder import Timeline, tool_of
from agentscope_site.readers.decoding import embedded_object
from agentscope_site.readers.fields import Json, amount, dig, first_text, integer, mapping, objects, text
from agentscope_site.readers.tools import describe
from agentscope_site.sources.working_folder import path_of_uri

INVOCATION = "toolInvocationSerialized"
TERMINAL = "run_in_terminal"

# The model's name for a tool, where that is not the id in snake case. Ids with spaces are Copilot CLI's tools.
_NAMES = {
    "copilot_insertEdit": "insert_edit_into_file",
    "copilot_replaceString": "replace_string_in_file",
    "copilot_multiReplaceString": "multi_replace_string_in_file",
    "copilot_editNotebook": "edit_notebook_file",
    "copilot_searchCodebase": "semantic_search",
    "copilot_findFiles": "file_search",
    "copilot_findTextInFiles": "grep_search",
    "copilot_listDirectory": "list_dir",
    "copilot_fetchWebPage": "fetch_webpage",
    "copilot_findTestFiles": "test_search",
    "copilot_getVSCodeAPI": "get_vscode_api",
    "copilot_getSearchResults": "get_search_view_results",
    "copilot_runTests1": "run_tests",
    "Edit File": "edit_file",
    "Create File": "create_file",
    "Apply Patch": "apply_patch",
    "Delegate Task": "task",
}
# Their arguments are a sketch that another model applies, so only the edits that follow say what changed.
_SKETCHES = ("insert_edit_into_file", "edit_notebook_file")
_CLI_EDITS = ("Edit File", "Create File")
_TASKS = ("run_task", "create_and_run_task", "run_vs_code_task")
_DENIED, _SKIPPED = 0, 5
_REFUSALS: tuple[tuple[str, ToolStatus], ...] = (
    ("The user cancelled the tool call", "interrupted"),
    ("The user chose to skip", "denied"),
    ("ERROR: Your input to the tool was invalid", "rejected"),
)
_EXIT_CODE = re.compile(r"^Command exited with code (\d{1,10})\s*\Z", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^<command with .* is still running|running in terminal with ID=", re.MULTILINE)
_TEST_SUMMARY = re.compile(r"<summary passed=(\d{1,9}) failed=(\d{1,9})")


@dataclass
class Call:
    name: str
    key: str
    part: Json = field(default_factory=dict)
    arguments: Json | None = None  # None where only the part is known
    result: str | None = None

    @property
    def is_sub_agents(self) -> bool:
        return bool(self.part.get("subAgentInvocationId") or self.part.get("fromSubAgent"))

    @property
    def awaits_edits(self) -> bool:
        return self.arguments is None or self.name in _SKETCHES


def with_calls(request: Json) -> list[Json | Call]:
    """The response's parts in order, with each call once, as a `Call`."""
    parts = [_seen(part) if part.get("kind") == INVOCATION else part for part in _shown_parts(request)]
    seen = [part for part in parts if isinstance(part, Call) and not part.is_sub_agents]
    unpaired: dict[tuple[str, str], deque[Call]] = defaultdict(deque)
    for call in seen:
        unpaired[call.name, _typed_command(call.part)].append(call)
    # A call that the user never saw goes before the next one that they did.
    unseen: list[Call] = []
    before: dict[int, list[Call]] = {}
    for made in _made(request):
        command = text(dig(made.arguments, "command")).strip() if made.name == TERMINAL else ""
        if waiting := unpaired[made.name, command]:
            twin = waiting.popleft()
            twin.arguments, twin.result = made.arguments, made.result
            before[id(twin)], unseen = unseen, []
        else:
            unseen.append(made)
    merged: list[Json | Call] = [each for part in parts for each in (*before.get(id(part), ()), part)]
    end = max((place for place, part in enumerate(merged, 1) if isinstance(part, Call)), default=0)
    return [*merged[:end], *unseen, *merged[end:]]


def _shown_parts(request: Json) -> list[Json]:
    """Without the tools that only serve another. Of a call that was saved again, the last state counts."""
    parts: dict[object, Json] = {}
    for place, part in enumerate(objects(request.get("response"))):
        tool_id = text(part.get("toolId"))
        if not tool_id.endswith("_internal") and not (tool_id.startswith("vscode_get_") and "confirmation" in tool_id):
            parts[(tool_id and text(part.get("toolCallId"))) or place] = part
    return list(parts.values())


def _seen(part: Json) -> Call:
    is_terminal = dig(part, "toolSpecificData", "kind") == "terminal"
    return Call(TERMINAL if is_terminal else _name(text(part.get("toolId"))), text(part.get("toolCallId")), part)


def _made(request: Json) -> list[Call]:
    metadata = mapping(dig(request, "result", "metadata"))
    results = mapping(metadata.get("toolCallResults"))
    calls = []
    for made in (made for turn in objects(metadata.get("toolCallRounds")) for made in objects(turn.get("toolCalls"))):
        key = text(made.get("id"))
        result = _rendered(results[key]) if key in results else None
        calls.append(Call(_name(text(made.get("name"))), key, {}, embedded_object(made.get("arguments")), result))
    return calls


def _name(tool: str) -> str:
    return _NAMES.get(tool) or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.removeprefix("copilot_")).lower()


def _rendered(result: object) -> str:
    """The text of a result, which may be a tree of prompt elements."""
    pieces: list[str] = []
    pending = [result]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            if node.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            pending += (node.get(key) for key in ("children", "node", "value", "content", "text"))
    return "".join(pieces)


def _typed_command(part: Json) -> str:
    terminal = mapping(part.get("toolSpecificData"))
    return text(dig(terminal, "commandLine", "original") or terminal.get("command")).strip()


def uri_path(uri: object) -> str:
    """A URI is saved as text, or as an object."""
    if isinstance(uri, str):
        return path_of_uri(uri)
    # `fsPath` is spelt for the editor's computer, which may be Windows where the files are not.
    is_remote = dig(uri, "scheme") == "vscode-remote"
    path = first_text(mapping(uri), ("path",) if is_remote else ("fsPath", "path"))
    return path[1:] if re.match(r"/[A-Za-z]:", path) else path


def add_call(call: Call, timeline: Timeline) -> Step:
    if call.name == TERMINAL:
        return _add_command(call, timeline)
    step = timeline.call(call.name, _arguments(call), key=call.key)
    tool, output = tool_of(step), call.result or _rendered(dig(call.part, "resultDetails", "output"))
    output = output or text(dig(call.part, "toolSpecificData", "output"))
    if call.name == "edit_notebook_file":
        tool.kind = "edit"
    if call.awaits_edits:
        tool.edits = []
    elif call.name == "multi_replace_string_in_file":
        _take_replacements(tool, call)
    if call.name == "run_tests":
        _declare_test_outcome(tool, output)
    if call.name in _TASKS:
        timeline.trace.notice("A VS Code task was run, and its command is not recorded.", hides_activity=True)
    if call.part.get("toolId") in _CLI_EDITS and not tool.target:
        # Its error has taken the place of the words that name the file.
        timeline.result(step, text(dig(call.part, "invocationMessage", "value")), status="rejected")
    else:
        timeline.result(step, output, status=_refusal(call) or _status(call, tool, output))
    return step


def _arguments(call: Call) -> Json:
    if call.arguments is not None:
        return {name: value for name, value in call.arguments.items() if name != "replacements"}
    specific = mapping(call.part.get("toolSpecificData"))
    uris = mapping(dig(call.part, "invocationMessage", "uris"))
    given = embedded_object(specific.get("rawInput") or specific.get("input"))
    return given or {"filePath": next(map(uri_path, uris.values()), None), "description": specific.get("description")}


def _take_replacements(tool: ToolCall, call: Call) -> None:
    """Each names its own file, and some may fail. The result lists the files that changed."""
    for replacement in objects(dig(call.arguments, "replacements")):
        edits = describe("replace_string_in_file", replacement)[0].edits
        tool.edits += (edit for edit in edits if call.result is None or edit.path.lower() in call.result.lower())
    tool.target = next((edit.path for edit in tool.edits), None)


def _declare_test_outcome(tool: ToolCall, output: str) -> None:
    """The editor's own test runner: there is no command line to judge, only its count."""
    tool.kind, tool.command = "other", None
    if summary := _TEST_SUMMARY.search(output):
        passed, failed = map(int, summary.groups())
        tool.declared_outcome = "failed" if failed else "passed" if passed else None


def _add_command(call: Call, timeline: Timeline) -> Step:
    terminal, given = mapping(call.part.get("toolSpecificData")), call.arguments or {}
    arguments = {
        "command": dig(terminal, "commandLine", "userEdited") or _typed_command(call.part) or given.get("command"),
        "cwd": uri_path(terminal.get("cwd")) or None,
        "description": given.get("explanation"),
        "run_in_background": True in (terminal.get("isBackground"), given.get("isBackground")),
    }
    step = timeline.call(TERMINAL, arguments, key=call.key)
    state = mapping(terminal.get("terminalCommandState"))
    output = text(dig(terminal, "terminalCommandOutput", "text")) or call.result or ""
    exit_code = integer(state.get("exitCode"))
    if exit_code is None and (told := _EXIT_CODE.search((call.result or "")[-100:])):
        exit_code = int(told[1])
    if refusal := _refusal(call):
        timeline.result(step, output, status=refusal)
    elif exit_code is None and (tool_of(step).background or not output or _STILL_RUNNING.search(output[-600:])):
        tool_of(step).output = output or None
    else:
        timeline.result(step, output.replace("\r\n", "\n"), exit_code=exit_code)
        step.duration_s = amount(state.get("duration"), 0.001) or None
    return step


def _refusal(call: Call) -> ToolStatus | None:
    confirmed = call.part.get("isConfirmed")
    if confirmed is False or dig(confirmed, "type") in (_DENIED, _SKIPPED):
        return "denied"
    return next((status for opening, status in _REFUSALS if (call.result or "").startswith(opening)), None)


def _status(call: Call, tool: ToolCall, output: str) -> ToolStatus:
    is_flagged = call.part.get("resultError") or dig(call.part, "resultDetails", "isError") is True
    has_failed = bool(is_flagged) or output.startswith("ERROR")
    if tool.kind == "edit":
        is_unconfirmed = bool(call.result) and not call.awaits_edits and "success" not in output
        return "rejected" if has_failed or is_unconfirmed else "ok"
    return "error" if has_failed else "pending" if call.part.get("isComplete") is False else "ok"
