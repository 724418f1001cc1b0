import json

import pytest

from agentscope_site.readers import ids
from tests.readers import samples
from tests.readers.helpers import said, tools
from tests.readers.samples import codex_meta, codex_row

COMPLETED = "Script completed\nWall time 0.1 seconds\nOutput:\n"
FAILED = "Script failed\nWall time 0.1 seconds\nOutput:\n"
PYTEST = 'const r = await tools.exec_command({cmd: "pytest"});'
BOTH = 'const rs = await Promise.all([tools.exec_command({cmd: "a"}), tools.exec_command({cmd: "b"})]);'
PATCHING = f"text(await tools.apply_patch({json.dumps(samples.PATCH)}));"
RUNNING = '{"output": "..", "session_id": 7}'
CHANGES = {"/srv/shop/tax.py": {"type": "update", "unified_diff": "@@ -3 +3 @@\n-down\n+up\n"}}


def output(call_id, header, *blocks):
    return codex_row("custom_tool_call_output", call_id=call_id, output=[{"text": each} for each in (header, *blocks)])


def script(source, *blocks, header=COMPLETED, call_id="c1"):
    return [codex_row("custom_tool_call", call_id=call_id, name="exec", input=source), output(call_id, header, *blocks)]


def result(printed, **facts):
    return json.dumps({"chunk_id": "1a", "output": printed, **facts})


def item(kind, **fields):
    return codex_row("item_completed", "event_msg", item={"type": kind, **fields})


def execution(command, exit_code, printed, **more):
    argv = ["/bin/zsh", "-lc", command]
    return item(
        "CommandExecution", id=f"exec-{printed}", command=argv, exit_code=exit_code, aggregated_output=printed, **more
    )


def outcomes(run):
    return [(tool.command, tool.status, tool.exit_code, tool.output) for tool in tools(run, "shell")]


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        (r"""tools.exec_command({"cmd": 'echo \'a\'\n\u00e9\ud83d\ude00'})""", ["echo 'a'\né😀"]),
        ("const dir = 'src'; tools.exec_command({cmd: `ls ${dir}` + ' -l'})", ["ls src -l"]),
        (r"tools.exec_command({cmd: String.raw`rg '\bx'`})", [r"rg '\bx'"]),
        ("tools.exec_command({cmd: ['a', 'b'].join(' && ')})", ["a && b"]),
        ("for (const [name, cmd] of [['x', 'a'], ['y', 'b']]) await tools.exec_command({cmd})", ["a", "b"]),
        ("await Promise.all([{cmd: 'a'}, {cmd: 'b'}].map(async (each) => tools.exec_command(each)))", ["a", "b"]),
        ("const run = (cmd) => tools.exec_command({cmd}); await run('a'); await run('b')", ["a", "b"]),
        ("// tools.exec_command({cmd: 'a'})\ntext(\"tools.exec_command({cmd: 'b'})\")", []),
    ],
)
def test_the_commands_of_a_script(read, source, commands):
    run = read([codex_meta(), *script(source)])
    assert ([tool.command for tool in tools(run, "shell")], run.notices) == (commands, [])
    assert run.steps[0].id == ids.anchor("c1")


@pytest.mark.parametrize(
    "source",
    [
        "tools.exec_command({cmd: load('line')})",
        "let cmd = 'a'; if (load('x')) cmd = 'b'; tools.exec_command({cmd})",
        "tools.exec_command({cmd: 'a'",
        "let s = 'ab';" + "s = s + s;" * 60,
        "const f = () => f(); f()",
        "const {exec_command} = tools; exec_command({cmd: 'a'})",
        "let a = [1];" + "a = [a, a];" * 60 + "tools.x(a)",
    ],
    ids=["loaded", "either", "cut", "doubling", "endless", "renamed", "nested"],
)
def test_a_script_that_cannot_be_followed_is_shown_whole_and_reported(read, source):
    run = read([codex_meta(), *script(source, "printed")])
    assert [(tool.kind, tool.output) for tool in tools(run)] == [("other", "printed")]
    assert [notice.hides_activity for notice in run.notices] == [True]


@pytest.mark.parametrize(
    ("printing", "blocks", "expected"),
    [
        ("text(r.output)", ["1 failed\nexit code 0"], ("ok", None, "1 failed\nexit code 0")),
        ("text(JSON.stringify(r))", [result("boom", exit_code=1)], ("error", 1, "boom")),
        ("text(r.output); text(`exit=${r.exit_code}`)", ["fine", "exit=0"], ("ok", 0, "fine\nexit=0")),
        ("text(r)", [result("..", session_id=7)], ("pending", None, "..")),
        ("text('Tests\\n' + JSON.stringify(r))", ["Tests\n" + result("boom", exit_code=1)], ("error", 1, "boom")),
        ("text({output: r.output, session_id: r.session_id})", [RUNNING], ("pending", None, "..")),
        ("text(r.output)", [RUNNING], ("ok", None, RUNNING)),
    ],
)
def test_a_completed_script_is_no_exit_code(read, printing, blocks, expected):
    assert outcomes(read([codex_meta(), *script(PYTEST + printing, *blocks)])) == [("pytest", *expected)]


@pytest.mark.parametrize(
    ("printing", "blocks"),
    [
        ("rs.forEach((r) => text(r.output))", ["A", "B"]),
        ("text('Results'); text(rs[1].output); text(rs[0].output)", ["Results", "B", "A"]),
        ("for (let i = 0; i < rs.length; i++) text(rs[i].output)", ["A", "B"]),
        ("text(JSON.stringify({x: rs[1].output, y: rs[0].output}))", ['{"x": "B", "y": "A"}']),
    ],
)
def test_each_command_gets_what_was_printed_of_it(read, printing, blocks):
    run = read([codex_meta(), *script(BOTH + printing, *blocks)])
    assert [(tool.command, tool.output) for tool in tools(run)] == [("a", "A"), ("b", "B")]


def test_output_that_was_cut_into_one_block_goes_to_no_command(read):
    run = read([codex_meta(), *script(BOTH + "rs.forEach((r) => text(r.output))", "5 passed")])
    assert [(tool.command, tool.output) for tool in tools(run)] == [("a", None), ("b", None), (None, "5 passed")]


def test_a_command_under_a_condition_may_not_have_run(read):
    source = PYTEST + "text(r.output); if (r.exit_code === 0) await tools.exec_command({cmd: 'git push'})"
    assert outcomes(read([codex_meta(), *script(source, "F")]))[1] == ("git push", "pending", None, None)


@pytest.mark.parametrize(
    ("source", "error", "statuses"),
    [
        (PATCHING, "apply_patch verification failed: no such lines", ["rejected"]),
        (PYTEST, "approval policy is Never; reject command", ["denied"]),
        (PYTEST + "r.x.y", "TypeError: r.x is undefined", ["pending", "error"]),
    ],
)
def test_a_failed_script(read, source, error, statuses):
    run = read([codex_meta(), *script(source, f"Script error:\n{error}", header=FAILED)])
    assert ([tool.status for tool in tools(run)], tools(run)[-1].output) == (statuses, error)


def test_waits_and_polls_fold_into_the_command_and_keep_their_anchors(read):
    rows = [
        *script(PYTEST + "text(r)", header="Script running with cell ID 4\nWall time 10 seconds\nOutput:\n"),
        codex_row("function_call", call_id="c2", name="wait", arguments='{"cell_id": "4"}'),
        output("c2", COMPLETED, result("..", session_id=7)),
        *script("text(await tools.write_stdin({session_id: 7}))", result("F", session_id=7), call_id="c3"),
        *samples.codex_call("c4", "write_stdin", {"session_id": 7}, "Process exited with code 1\nOutput:\n."),
    ]
    run = read([codex_meta(), *rows])
    assert outcomes(run) == [("pytest", "error", 1, "..F.")]
    assert [step.former_ids for step in run.steps] == [[ids.anchor(key) for key in ("c2", "c3", "c4")]]


@pytest.mark.parametrize(
    "record",
    [
        codex_row("patch_apply_end", "event_msg", call_id="exec-1", success=True, changes=CHANGES),
        item("FileChange", id="exec-1", status="completed", changes=CHANGES),
    ],
)
@pytest.mark.parametrize("source", [PATCHING, "tools.apply_patch(load('patch'))"])
def test_a_patch_is_joined_to_its_record(read, source, record):
    call, answer = script(source, "{}")
    [tool] = tools(read([codex_meta(), call, record, answer]))
    assert (tool.status, [edit.diff for edit in tool.edits]) == ("ok", ["@@ -3 +3 @@\n-down\n+up"])


def test_a_commands_record_wins_even_after_the_turn(read):
    rows = [
        codex_meta(history_mode="paginated"),
        item("UserMessage", content=[{"type": "text", "text": samples.TASK}]),
        *script(PYTEST + "text(r.output)", ".."),
        codex_row("task_complete", "event_msg"),
    ]
    run = read([*rows, execution("pytest", 1, "..F", status="failed")])
    assert (said(run, "prompt"), outcomes(run)) == ([samples.TASK], [("pytest", "error", 1, "..F")])
    assert [step.id for step in run.steps] == [step.id for step in read(rows).steps]


def test_records_show_what_a_script_hides(read):
    call, answer = script("tools.exec_command({cmd: load('line')})")
    typed = execution("ls", 0, "a.py", source="user_shell")
    records = [execution("make", 0, "done", cwd="file:///C:/my%20shop"), answer, typed]
    run = read([codex_meta(history_mode="paginated"), call, *records])
    assert (outcomes(run), tools(run, "shell")[0].cwd, run.notices) == ([("make", "ok", 0, "done")], "C:/my shop", [])
    assert said(run, "event") == ["The user ran: ls\na.py"]
