import pytest

from agentscope_site.readers.reading import read_trace
from tests.readers import samples
from tests.readers.helpers import ending, run_of, said, save, tools
from tests.readers.samples import ID, codex_call, codex_meta, codex_row, codex_tokens

CHILD = "019d0000-0005-7000-8000-000000000002"
RUNNING = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"


def outcome(run):
    return [(tool.status, tool.exit_code, tool.output) for tool in tools(run)]


def test_polls_fold_into_the_slow_command(read):
    rows = [codex_meta(), *codex_call("c1", "exec_command", {"cmd": "pytest"}, RUNNING + "..")]
    rows += codex_call("c2", "write_stdin", {"session_id": 7}, RUNNING + "F\n")
    assert outcome(read(rows)) == [("pending", None, "..F\n")]
    last = codex_call("c3", "write_stdin", {"session_id": 7}, "Process exited with code 1\nOutput:\n1 failed")
    assert outcome(read(rows + last)) == [("error", 1, "..F\n1 failed")]
    end = codex_row("exec_command_end", "event_msg", call_id="c1", exit_code=1, aggregated_output="all of it")
    assert outcome(read([*rows, last[0], end, last[1]])) == [("error", 1, "all of it")]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Exit code: 2\nWall time: 0 seconds\nOutput:\nExit code: 0", ("error", 2)),
        ("Command: echo 'a\nOutput:\nExit code: 3'\nWall time: 0\nProcess exited with code 0\nOutput:\na", ("ok", 0)),
        ('{"output": "boom", "metadata": {"exit_code": 1}}', ("error", 1)),
        ("exec_command failed for `make`: Sandbox(Denied { })", ("denied", None)),
        ("aborted by user after 2s", ("interrupted", None)),
    ],
)
def test_only_the_header_gives_the_exit_code(read, output, expected):
    run = read([codex_meta(), *codex_call("c1", "shell", {"command": ["bash", "-lc", "make all"]}, output)])
    assert (outcome(run)[0][:2], tools(run)[0].command) == (expected, "make all")


def test_patches(read):
    patch = (
        "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n*** End Patch"
    )
    refused = codex_call("c1", "apply_patch", {"input": patch}, "apply_patch verification failed: no such lines")
    call, result = codex_call("c2", "apply_patch", {"input": samples.PATCH}, "Exit code: 0\nOutput:\nok")
    changes = {"/srv/shop/tax.py": {"type": "update", "unified_diff": "@@ -3 +3 @@\n-down\n+up\n"}}
    applied = codex_row("patch_apply_end", "event_msg", call_id="c2", success=True, changes=changes)
    first, second = tools(read([codex_meta(), *refused, call, applied, result]))
    assert [(e.change, e.path, e.moved_from) for e in first.edits] == [
        ("add", "a", None),
        ("delete", "b", None),
        ("update", "d", "c"),
    ]
    assert (first.status, second.status, second.edits[0].diff) == ("rejected", "ok", "@@ -3 +3 @@\n-down\n+up")


def family():
    spawn = codex_call("c9", "spawn_agent", {"message": "Review"}, f'{{"agent_id": "{CHILD}"}}')
    source = {"subagent": {"thread_spawn": {"parent_thread_id": ID}}}
    own = [
        codex_row("task_started", "event_msg", turn_id=CHILD.replace("0005", "0006")),
        codex_row("user_message", "event_msg", message="Review"),
        *codex_call("c10", "exec_command", {"cmd": "git diff"}, "Process exited with code 0\nOutput:\n"),
        codex_tokens(340, 19),
    ]
    replay = [codex_row("task_started", "event_msg", turn_id=ID), *samples.codex_rollout()]
    return samples.codex_rollout() + spawn, [codex_meta(id=CHILD, forked_from_id=ID, source=source), *replay, *own]


def test_a_fork_counts_only_its_own_work(read):
    run = read(family()[1])
    assert (run.id, run.tokens.input, run.tokens.output) == (CHILD, 40, 4)
    assert [tool.command for tool in tools(run)] == ["git diff"]
    assert run.steps[0].event == "compaction"


@pytest.mark.parametrize("day", ["2026/03/31", "2026/04/01"])
def test_a_child_nests_under_its_call(tmp_path, day):
    parent = save(tmp_path / "2026/03/31" / f"rollout-1-{ID}.jsonl", family()[0])
    assert tools(run_of(parent), "agent")[0].transcript_missing
    child = save(tmp_path / day / f"rollout-2-{CHILD}.jsonl", family()[1])

    run = run_of(parent)
    assert [step.kind for step in run.steps[-1].children] == ["event", "prompt", "tool"]
    assert (run.aliases, run.tokens.input, tools(run, "agent")[0].transcript_missing) == ([CHILD], 340, False)
    assert read_trace(child).passed_over


@pytest.mark.parametrize(
    "row",
    [
        codex_row("custom_tool_call", call_id="c1", name="exec", input="await tools.exec_command({})"),
        codex_row("item_completed", "event_msg", item={"type": "CommandExecution", "id": "c1"}),
    ],
)
def test_a_command_that_cannot_be_made_out_is_reported(read, row):
    run = read([*samples.codex_rollout(), row])
    assert [notice.hides_activity for notice in run.notices] == [True]
    assert len(tools(run, "shell")) == 1


def test_the_oldest_files_have_no_envelope(read):
    items = [row["payload"] for row in samples.codex_rollout() if row["type"] == "response_item"]
    run = read([{"id": ID, "timestamp": samples.AT, "instructions": None}, {"record_type": "state"}, *items])
    assert (run.id, said(run, "prompt"), len(tools(run)), run.notices) == (ID, [samples.TASK], 2, [])


def test_branch_and_repository(read):
    run = read(samples.codex_rollout())
    assert (run.branch, run.origin.repository) == ("fix", "example/shop")


def test_how_an_exec_stream_ends(read):
    *rows, last = samples.codex_exec()
    assert ending(read(rows)) == "error"
    assert ending(read([*rows, {"type": "turn.failed", "error": {"message": "Quota"}}])) == "error"
    assert ending(read([*rows, {"type": "error", "message": "Reconnecting"}, last])) is None


def test_item_ids_start_again_in_a_resumed_thread(read):
    assert len(tools(read(samples.codex_exec() * 2))) == 4


def test_a_task_by_name_nests_and_its_mail_is_no_answer(tmp_path):
    def mail(kind, payload):
        words = f"Message Type: {kind}\nTask name: /root/check_tax\nSender: /root\nPayload:\n{payload}"
        return codex_row("agent_message", author="/root", recipient="/root/check_tax", content=[{"text": words}])

    call, result = codex_call("c9", "spawn_agent", {"task_name": "check_tax"}, '{"task_name": "/root/check_tax"}')
    started = codex_row("sub_agent_activity", "event_msg", event_id="c9", kind="started", agent_thread_id=CHILD)
    meta = codex_meta(id=CHILD, session_id=ID, source={"subagent": {"thread_spawn": {"parent_thread_id": ID}}})
    child = save(tmp_path / f"rollout-2-{CHILD}.jsonl", [meta, mail("NEW_TASK", "")])
    alone = run_of(child)
    rows = [*samples.codex_rollout(), call, started, result, mail("FINAL_ANSWER", "All pass")]
    run = run_of(save(tmp_path / f"rollout-1-{ID}.jsonl", rows))

    assert (alone.title, run.aliases, run.steps[-2].children) == ("Check tax", [CHILD], alone.steps)
    assert (said(run, "message"), said(run, "event")) == ([samples.ANSWER], ["Message from /root: All pass"])
    assert read_trace(child).passed_over


@pytest.mark.parametrize(
    "mark", [{"source": {"subagent": {"other": "guardian"}}}, {"thread_source": "guardian_review"}]
)
def test_an_automatic_approval_is_no_run(tmp_path, mark):
    assert read_trace(save(tmp_path / "a.jsonl", [codex_meta(**mark), *samples.codex_rollout()[1:]])).passed_over


DELEGATION = "<codex_delegation><source_thread_id>x</source_thread_id><input>Fix a &amp; b</input></codex_delegation>"


@pytest.mark.parametrize(
    "row",
    [
        codex_row("user_message", "event_msg", message=DELEGATION),
        codex_row("message", role="user", content=[{"text": DELEGATION}]),
        codex_row("function_call_output", name="create_thread", output=DELEGATION),
    ],
)
def test_a_delegation_gives_its_task(read, row):
    assert said(read([codex_meta(), row]), "prompt") == ["Fix a & b"]


def test_a_review_is_one_prompt(read):
    brief = codex_row("user_message", "event_msg", message="Review the current code changes and list findings.")
    entered = codex_row("entered_review_mode", "event_msg", user_facing_hint="current changes")
    later = [codex_row("exited_review_mode", "event_msg"), codex_row("user_message", "event_msg", message="Fix them")]
    run = read([codex_meta(), entered, brief, brief, *later])
    assert said(run, "prompt") == ["Review: current changes", "Fix them"]
    assert run.steps[0].former_ids == [step.id for step in read([codex_meta(), brief, brief]).steps]


def test_a_turn_that_ends_on_an_error(read):
    run = read([*samples.codex_rollout(), codex_row("task_complete", "event_msg", error={"message": "No quota"})])
    assert (ending(run), run.steps[-1].text) == ("model-error", "No quota")


def test_tokens_go_to_the_model_in_use_and_survive_a_total_that_falls(read):
    def used(model, total, last):
        info = {
            "total_token_usage": {"input_tokens": total, "cached_input_tokens": total // 2},
            "last_token_usage": {"input_tokens": last, "cached_input_tokens": last // 2},
        }
        report = codex_row("token_count", "event_msg", info=info)
        return [{"type": "turn_context", "payload": {"model": model}}, report, report]

    run = read([*samples.codex_rollout()[:4], *used("a", 100, 100), *used("b", 300, 200), *used("b", 140, 40)])
    assert [(each.model, each.input, each.cache_read) for each in run.tokens.by_model] == [
        ("a", 100, 50),
        ("b", 240, 120),
    ]
