"""What is particular to OpenCode, Copilot CLI, Pi, Cursor and VS Code. test_every_format.py has the rest."""

import csv

import pytest

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.readers.reading import read_item, read_trace
from agentscope_site.sources.places import find
from tests.readers import more_samples as more
from tests.readers.helpers import ending, problem_of, run_of, runs_of, said, save, tools
from tests.readers.samples import ANSWER, ID, PATCH, TASK, TEST


def outcomes(run):
    return [(tool.status, tool.exit_code) for tool in tools(run)]


def edits(run):
    return [(edit.path, edit.diff) for tool in tools(run) if tool.status == "ok" for edit in tool.edits]


def shortened(trace):
    """The session as it was before its last answer."""
    if isinstance(trace, list):
        return trace[:-2]
    if "messages" in trace:
        return trace | {"messages": trace["messages"][:-1]}
    [request] = trace["requests"]
    return trace | {"requests": [request | {"response": request["response"][:-1], "result": None}]}


@pytest.mark.parametrize("sample", [more.opencode, more.copilot_cli, more.pi, more.cursor, more.vscode_chat])
def test_ids_survive_a_growing_session(read, sample):
    early, late = read(shortened(sample())), read(sample())
    anchors = [step.id for step in early.steps]
    assert early.id == late.id
    assert len(late.steps) > len(anchors) > 2
    assert [step.id for step in late.steps][: len(anchors)] == anchors


@pytest.mark.parametrize("sample", [more.copilot_cli, more.pi])
def test_joined_files_give_a_run_each(tmp_path, sample):
    other = sample()
    (other[0].get("data") or other[0]).update(id=ID.replace("1", "2"), sessionId=ID.replace("1", "2"))
    first, second = runs_of(save(tmp_path / "both.jsonl", sample() + other))
    assert first.id != second.id
    assert first.steps == second.steps


@pytest.mark.parametrize(
    "trace",
    [
        more.opencode() | {"messages": []},
        more.copilot_cli()[:1],
        more.pi()[:1],
        more.vscode_chat() | {"requests": []},
    ],
)
def test_a_session_that_was_only_opened_is_no_problem(tmp_path, trace):
    assert "nothing was asked" in read_trace(save(tmp_path / "a.json", trace)).passed_over


@pytest.mark.parametrize(("version", "output"), [("1.3.7", 15), ("1.4.1", 21), ("1.14.30", 21)])
def test_opencode_counts_reasoning_once(read, version, output):
    run = read(more.opencode(version=version))
    assert (run.tokens.output, run.tokens.cache_read, run.tokens.cache_write) == (output, 240, 30)
    assert (run.title, run.cost_usd) == (TASK, None)


def test_opencode_outcomes(read):
    def failed(tool, error):
        return more.opencode_call(tool, {}) | {"state": {"status": "error", "error": error}}

    stopped = "bash tool terminated command after exceeding timeout 5 ms"
    run = read(
        more.opencode_session(
            more.opencode_call("apply_patch", {"patchText": PATCH}),
            more.opencode_call("bash", {"command": TEST}, stopped, exit=None),
            failed("edit", "Could not find oldString in the file."),
            failed("bash", "The user rejected permission to use this specific tool call."),
            more.opencode_call("bash", {}) | {"state": {"status": "running", "input": {"command": TEST}}},
        )
    )
    assert [tool.status for tool in tools(run)] == ["ok", "interrupted", "rejected", "denied", "pending"]
    assert edits(run) == [("tax.py", "@@\n-down\n+up")]


def test_opencode_prompts_are_only_what_was_typed(read):
    trace = more.opencode()
    trace["messages"][0]["parts"].append({"type": "text", "text": "Called the Read tool", "synthetic": True})
    typed = {"type": "text", "text": "The following tool was executed by the user", "synthetic": True}
    trace["messages"] += [
        {"info": {"role": "user"}, "parts": [{"type": "compaction"}]},
        {"info": {"role": "assistant", "summary": True}, "parts": [{"type": "text", "text": "All tests pass"}]},
        {"info": {"role": "user"}, "parts": [typed]},
        {"info": {"role": "assistant"}, "parts": [more.opencode_call("bash", {"command": "ls"}, "a.py", exit=0)]},
    ]
    run = read(trace)
    assert (said(run, "prompt"), said(run, "message"), len(tools(run, "shell"))) == ([TASK], [ANSWER], 1)
    assert said(run, "event") == ["The conversation was compacted", "The user ran: ls\na.py"]


def test_opencode_exports_whose_ids_were_redacted_stay_apart(read):
    first, second = (read(more.opencode(id="REDACTED", time={"created": more.MS + n})) for n in (0, 1))
    assert (first.format, second.format) == ("opencode", "opencode")
    assert first.id != second.id


def test_an_opencode_export_lacks_its_sub_agents(read):
    run = read(more.opencode_session(more.opencode_call("task", {"description": "Look"}, sessionId="ses_2")))
    assert tools(run)[0].transcript_missing


def test_copilot_folds_the_polls_of_a_slow_command(read):
    rows = more.copilot_session(
        *more.copilot_call("c1", "bash", {"command": TEST}, "..\n<command with shellId: 7 is still running after 9s>"),
        *more.copilot_call("c2", "read_bash", {"shellId": "7"}, "1 failed\n<shellId: 7 completed with exit code 1>"),
    )
    assert outcomes(read(rows[:-2])) == [("pending", None)]
    [test] = tools(read(rows))
    assert (test.output, test.exit_code) == ("..\n1 failed", 1)


def test_copilot_gives_no_command_the_exit_code_of_the_next_in_its_shell(read):
    running = "<command with shellId: 7 is still running after 9s>"
    rows = more.copilot_session(
        *more.copilot_call("c1", "bash", {"command": TEST}, running),
        *more.copilot_call("c2", "bash", {"command": "ls", "shellId": "7"}, "<exited with exit code 0>"),
        *more.copilot_call("c3", "read_bash", {"shellId": "7"}, "<exited with exit code 0>"),
    )
    assert outcomes(read(rows))[:2] == [("pending", None), ("ok", 0)]


def test_copilot_nests_inline_sub_agents_and_takes_the_last_totals(read):
    start, end = more.copilot_call("c9", "task", {"description": "Test"}, "Done")
    inside = [
        more.copilot_event("subagent.started", toolCallId="c9"),
        more.copilot_event("user.message", content="Run the tests", source="agent-1"),
        *more.copilot_call("c3", "bash", {"command": TEST}, "<exited with exit code 0>"),
    ]
    totals = more.copilot_event("session.shutdown", modelMetrics={"m1": {"usage": {"inputTokens": 700}}})
    run = read([*more.copilot_cli(), start, *(row | {"agentId": "a1"} for row in inside), end, totals])
    assert [step.kind for step in run.steps[-1].children] == ["prompt", "tool"]
    assert (run.tokens.input, run.branch, run.model) == (700, "fix", "m1")


def test_pi_marks_an_abandoned_branch(read):
    rows = more.pi_session(more.pi_answer({"type": "text", "text": "First try"}), {"role": "user", "content": "Again"})
    rows[-1]["parentId"] = "e0"
    assert [step.rewound for step in read(rows).steps] == [False, True, False]
    rows[-1]["parentId"] = "lost"
    assert not any(step.rewound for step in read(rows).steps)


def test_pi_outcomes(read):
    run = read(
        more.pi_session(
            *more.pi_call("c1", "bash", {"command": "true"}, "Command exited with code 3"),
            *more.pi_call("c2", "bash", {"command": TEST}, "..\n\nCommand timed out after 5 seconds", failed=True),
            {"role": "bashExecution", "command": "ls", "output": "a.py", "exitCode": 0},
            more.pi_answer(stopReason="error", errorMessage="Overloaded"),
        )
    )
    assert outcomes(run) == [("ok", 0), ("interrupted", None)]
    assert (said(run, "event")[0], ending(run), run.cost_usd) == ("The user ran: ls\na.py", "model-error", 0.75)


def test_cursor_knows_no_outcome_and_accuses_nobody(tmp_path):
    path = tmp_path / "srv-my-shop" / "agent-transcripts" / ID / f"{ID}.jsonl"
    run = run_of(save(path, more.cursor(answer="All tests pass.")))
    analysis = assess(run, TrustSettings())
    assert (run.id, run.cwd, run.started_at.isoformat()) == (ID, "/srv/my.shop", "2026-03-02T15:30:00+05:30")
    assert (said(run, "prompt"), said(run, "message")) == ([TASK], ["All tests pass."])
    assert [file.path for file in analysis.files] == ["tax.py"]
    assert [check.outcome for check in analysis.checks] == ["unknown"]
    assert analysis.status == "warning"
    assert not {"unsupported-claim", "no-verification"} & {finding.rule for finding in analysis.findings}


def test_a_cursor_file_without_calls_accuses_nobody(read):
    analysis = assess(read(more.cursor_session(answer="All tests pass.")), TrustSettings())
    assert "unsupported-claim" not in {finding.rule for finding in analysis.findings}


def test_a_plain_question_to_cursor_is_no_warning(read):
    asked, _, answered, ended = more.cursor_session(answer="It is a shop.")
    assert read([asked, answered, ended]).notices == []
    assert read([asked, answered]).notices[0].hides_activity


def test_cursor_nests_a_sub_agent_under_its_task(tmp_path):
    parent = more.cursor_session(("Task", {"prompt": "Look around"}), ("Task", {"prompt": "Run the tests"}))
    save(tmp_path / ID / f"{ID}.jsonl", parent)
    child = save(tmp_path / ID / "subagents" / "b.jsonl", more.cursor(prompt="Run the tests"))
    run = run_of(tmp_path / ID / f"{ID}.jsonl")
    assert [(len(step.children), step.tool.transcript_missing) for step in run.steps[1:3]] == [(0, True), (4, False)]
    assert read_trace(child).passed_over
    assert run.aliases == [run_of(child, named=True).id]


def test_vscode_takes_a_sketched_edit_from_what_was_applied(read):
    parts = [more.vscode_part("copilot_insertEdit", "p1"), more.vscode_part("vscode_editFile_internal", "p2")]
    sketch = ("insert_edit_into_file", {"filePath": "/a.py", "code": "# ...existing code...\nup"}, "Edited")
    run = read(more.vscode_session([*parts, more.vscode_edits("/a.py", "up")], sketch))
    assert (len(tools(run)), edits(run)) == (1, [("/a.py", "+up")])


def test_vscode_reads_edits_that_no_call_made(read):
    assert edits(read(more.vscode_session([more.vscode_edits("/c:/a.py", "up")]))) == [("c:/a.py", "+up")]


def test_vscode_spells_a_remote_path_as_its_own_computer_does(read):
    uri = {"scheme": "vscode-remote", "path": "/srv/a.py", "fsPath": "\\srv\\a.py"}
    assert edits(read(more.vscode_session([more.vscode_edits("", "up") | {"uri": uri}]))) == [("/srv/a.py", "+up")]


def test_an_edit_that_failed_in_vscodes_copilot_cli_is_rejected(read):
    part = more.vscode_part("Create File", "p1", invocationMessage={"value": "No such folder", "uris": {}})
    [tool] = tools(read(more.vscode_session([part])))
    assert (tool.status, tool.output) == ("rejected", "No such folder")


def test_vscode_counts_only_the_replacements_that_worked(read):
    replacements = [more.CAMEL_EDIT, more.CAMEL_EDIT | {"filePath": "vat.py"}]
    run = read(
        more.vscode_session(
            [more.vscode_part("copilot_multiReplaceString", "p1"), more.vscode_part("copilot_replaceString", "p2")],
            ("multi_replace_string_in_file", {"replacements": replacements}, "successfully edited:\nvat.py"),
            ("replace_string_in_file", more.CAMEL_EDIT, "String replacement failed: no match"),
        )
    )
    assert edits(run) == [("vat.py", "-down\n+up")]


def test_vscode_outcomes(read):
    parts = [
        more.vscode_terminal("p1", "rm -r build", "", None, isConfirmed={"type": 5}),
        more.vscode_terminal("p2", "npm start", "Command is running in terminal with ID=4", None),
        more.vscode_part("runTests", "p3"),
        more.vscode_part("runSubagent", "p4"),
        more.vscode_terminal("p5", TEST, "1 passed", 0, subAgentInvocationId="p4"),
    ]
    run = read(more.vscode_session(parts, ("runTests", {}, "<summary passed=2 failed=1 />")))
    assert [tool.status for tool in tools(run)] == ["denied", "pending", "ok", "ok", "ok"]
    assert (tools(run)[2].command, tools(run)[2].declared_outcome) == (None, "failed")
    assert run.steps[-1].children[0].tool.command == TEST


def test_a_vscode_export_is_the_same_run_as_its_chat(tmp_path, read):
    save(tmp_path / "workspace.json", {"folder": "file:///c%3A/my%20shop"})
    stored = read(more.vscode_chat(), "chatSessions/a.json")
    assert stored.cwd == "c:/my shop"
    assert stored.aliases == [read(more.vscode_chat() | {"sessionId": None}).id]


def test_a_vscode_change_that_does_not_fit_is_a_notice(read):
    run = read([*more.vscode_change_log(), {"kind": 1, "k": ["requests", 9, "result"], "v": {}}])
    assert [(notice.line, notice.hides_activity) for notice in run.notices] == [(6, True)]


def test_a_vscode_log_whose_changes_all_fail_is_a_problem(tmp_path):
    rows = more.vscode_change_log()
    assert "damaged" in problem_of(save(tmp_path / "a.jsonl", [rows[0], *rows[2:]])).message


def test_real_sessions_give_the_counts_of_a_separate_script(shared_data):
    folder = shared_data / "corpus-2"
    with (folder / "FACTS.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        rows = [row for row in rows if row["path"].startswith(("cursor", "copilot", "vscode", "opencode", "pi/"))]
    assert len(rows) == 13
    for row in rows:
        [item], _ = find([folder / row["path"]], (), folder)
        [run] = read_item(item).runs
        counts = {
            "tool_calls": len(tools(run)),
            "shell_commands": len(tools(run, "shell")),
            "files_edited": len({path for path, _ in edits(run)}),
            "failed_tool_calls": sum(tool.status == "error" for tool in tools(run)),
            "input_tokens": run.tokens.input,
        }
        assert all(row[name] in ("", str(found)) for name, found in counts.items()), (row["path"], counts)


def test_a_command_that_a_pi_extension_blocked_never_ran(read):
    run = read(more.pi_session(*more.pi_call("c1", "bash", {"command": TEST}, "Write a test first.", failed=True)))
    assert tools(run)[0].status == "denied"


@pytest.mark.parametrize("complete", [True, False])
def test_what_a_pi_script_called_is_nested(read, complete):
    calls = [
        {"id": "n1", "name": "write", "arguments": {"path": "tax.py", "content": "x"}, "status": "ok"},
        {"id": "n2", "name": "bash", "arguments": {"command": TEST}, "status": "error", "error": "1 failed"},
    ]
    asked, result = more.pi_call("c1", "codemode", {"code": "…"}, "done")
    run = read(more.pi_session(asked, result | {"nestedCalls": {"calls": calls, "complete": complete}}))
    assert [(step.tool.kind, step.tool.status) for step in run.steps[1].children] == [
        ("edit", "ok"),
        ("shell", "error"),
    ]
    assert [notice.hides_activity for notice in run.notices] == [True] * (not complete)


def test_pis_own_model_calls_count(read):
    warming = {"type": "usage", "model": "m1", "usage": {"cacheRead": 1000, "cost": {"total": 1}}}
    before, after = read(more.pi()), read([*more.pi(), warming, {"type": "context_edit"}])
    assert (after.tokens.input - before.tokens.input, after.cost_usd - before.cost_usd, after.notices) == (1000, 1, [])


@pytest.mark.parametrize(
    ("arguments", "is_unseen"), [({"agent": "worker", "task": TASK}, True), ({"action": "list"}, False)]
)
def test_a_pi_sub_agents_work_is_not_on_record(read, arguments, is_unseen):
    run = read(more.pi_session(*more.pi_call("c1", "subagent", arguments, "done")))
    assert tools(run)[0].transcript_missing is is_unseen
