import pytest

from agentscope_site.readers import ids
from agentscope_site.readers.reading import read_trace
from tests.readers.helpers import run_of, said, save, tools
from tests.readers.samples import AT, ID, TASK


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def assistant(block):
    return {"type": "assistant", "message": {"content": [block]}}


def call(name, arguments, output, detail=None, failed=False):
    result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
    return [
        assistant({"type": "tool_use", "id": name, "name": name, "input": arguments}),
        user([result], toolUseResult=detail),
    ]


def chain(rows, prefix="u", **shared):
    """Each row answers the one before it, unless it names another."""
    parents = [None, *(f"{prefix}{number}" for number in range(len(rows)))]
    common = {"sessionId": ID, "timestamp": AT, **shared}
    return [{"uuid": f"{prefix}{n}", "parentUuid": parents[n], **common, **row} for n, row in enumerate(rows)]


def sub_agent(prompt):
    return chain([user(prompt), *call("Bash", {"command": "pytest"}, "1 passed")], "a", isSidechain=True, agentId="a1")


def hook(kind, moment="Stop", **fields):
    return {"type": "attachment", "attachment": {"type": kind, "hookEvent": moment, **fields}}


def stop_summary(command, *errors):
    return {"type": "system", "subtype": "stop_hook_summary", "hookInfos": [{"command": command}], "hookErrors": errors}


def blocked(command):
    return hook("hook_blocking_error", blockingError={"command": command, "blockingError": f"[{command}]: 1 failed"})


DONE = assistant({"type": "text", "text": "Done"})


def test_a_workflows_agents_nest_under_it(tmp_path):
    launch = call(
        "Workflow", {"script": "x"}, "Launched", {"status": "async_launched", "taskId": "w1", "runId": "wf_1"}
    )
    ended = user("<task-notification><task-id>w1</task-id><status>completed</status></task-notification>")
    parent = save(tmp_path / f"{ID}.jsonl", chain([user(TASK), *launch, ended]))
    assert tools(run_of(parent))[0].transcript_missing
    child = save(tmp_path / ID / "subagents/workflows/wf_1/agent-a1.jsonl", sub_agent("Test it"))

    _, workflow = run_of(parent).steps
    assert [step.kind for step in workflow.walk()] == ["tool", "event", "prompt", "tool"]
    assert (workflow.tool.status, workflow.tool.transcript_missing) == ("ok", False)
    assert read_trace(child).passed_over


def test_a_teammate_nests_and_its_messages_are_no_prompts(tmp_path):
    spawn = call("Agent", {"prompt": "Test it", "name": "tester"}, "Spawned", {"status": "teammate_spawned"})
    report = user('<teammate-message teammate_id="tester" color="red">\nAll good\n</teammate-message>')
    task = '<teammate-message teammate_id="team-lead">\nTest it\n</teammate-message>'
    save(tmp_path / ID / "subagents/agent-a1.jsonl", sub_agent(task))
    run = run_of(save(tmp_path / f"{ID}.jsonl", chain([user(TASK), *spawn, report])))

    assert (said(run, "prompt"), said(run, "event")) == ([TASK], ["Message from tester: All good"])
    assert [step.tool.command for step in run.steps[1].children] == ["pytest"]
    assert ids.anchor("a0") in run.steps[1].former_ids


def test_an_agent_notification_is_no_title(read):
    notification = user("<agent-notification><agent-id>a</agent-id><summary>Agent ended</summary></agent-notification>")
    run = read(chain([notification, user(TASK), DONE]))
    assert (run.title, said(run, "prompt"), said(run, "event")) == (TASK, [TASK], ["Agent ended"])


def test_a_change_of_model_is_no_notice(read):
    fallback = DONE | {"message": {"content": [{"type": "fallback", "to": {"model": "m2"}}]}}
    assert read(chain([user(TASK), fallback])).notices == []


def test_the_poll_of_a_workflow_keeps_its_anchor(read):
    launch = call("Workflow", {"script": "run()"}, "Launched", {"status": "async_launched", "taskId": "w1"})
    poll = call("TaskOutput", {"task_id": "w1"}, "<status>running</status>")
    _, workflow = read(chain([user(TASK), *launch, *poll])).steps
    assert workflow.former_ids == [ids.anchor("TaskOutput")]


def test_a_queued_task_and_an_apps_instructions_are_no_prompts(read):
    queue = {"type": "queue-operation", "content": '{"task_id":"b1","description":"Wait"}'}
    passing = [queue | {"operation": operation} for operation in ("enqueue", "remove")]
    run = read(chain([user("<system_instruction>Be brief</system_instruction>"), user(TASK), *passing, DONE]))
    assert (run.title, [step.kind for step in run.steps]) == (TASK, ["event", "prompt", "message"])


def saved_output(recorded):
    preview = f"<persisted-output>\nFull output saved to: {recorded}\n\nPreview: a\n</persisted-output>"
    return chain([user(TASK), *call("Bash", {"command": "pytest"}, preview, {"stdout": "a\nb"})])


def test_saved_output_is_read_from_beside_the_session(tmp_path, read):
    rows = saved_output(rf"C:\Users\a\.claude\projects\p\{ID}\tool-results\b1.txt")
    assert tools(read(rows))[0].output == "a\nb"
    save(tmp_path / ID / "tool-results/b1.txt", b"a\nb\n3 passed")
    assert tools(read(rows))[0].output == "a\nb\n3 passed"
    save(tmp_path / ID / "tool-results/b1.txt", b"x" * 2_000_000 + b"\n3 passed")
    assert tools(read(rows))[0].output == "[the start is left out]\n3 passed"


def test_no_other_file_is_read_as_saved_output(tmp_path, read):
    private = save(tmp_path / "private.txt", b"private")
    link = tmp_path / ID / "tool-results/b1.txt"
    link.parent.mkdir(parents=True)
    link.symlink_to(private)
    for recorded in (private, link, f"{link.parent}/../../private.txt"):
        assert tools(read(saved_output(recorded)))[0].output == "a\nb"


@pytest.mark.parametrize("opening", [[], [user("Hello"), DONE]])
def test_a_second_prompt_from_one_row_rewinds_the_first(read, opening):
    retry = user(TASK, parentUuid="u1" if opening else None)
    run = read(chain([*opening, user("Delete it all"), DONE, retry, DONE]))
    assert ([step.text for step in run.steps if step.rewound], run.title) == (["Delete it all", "Done"], TASK)


def test_a_goal_is_the_task(read):
    goal = user("<command-name>/goal</command-name><command-args>The tests pass</command-args>")
    assert (
        read(chain([goal, user("<local-command-stdout>Goal set</local-command-stdout>"), DONE])).title
        == "The tests pass"
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([blocked("make qa"), stop_summary("make qa", "[make qa]: 1 failed")], [("error", None, "1 failed")]),
        ([stop_summary("make qa", "[make qa]: no"), stop_summary("make qa")], [("error", None, "no"), ("ok", 0, None)]),
        ([hook("hook_success", "PostToolUse", command="ruff check", exitCode=0, stdout="ok")], [("ok", 0, "ok")]),
        ([hook("hook_non_blocking_error", command="npm test", exitCode=1, stderr="no")], [("error", 1, "no")]),
        ([stop_summary(".claude/hooks/run-tests.sh")], [("ok", None, None)]),
        ([stop_summary("test -f a && /srv/test-tools/notify"), blocked("Has the agent run the tests?")], []),
        ([hook("hook_non_blocking_error", command="curl localhost", exitCode=7)], []),
    ],
)
def test_hooks_that_check_the_work_are_commands(read, rows, expected):
    run = read(chain([user(TASK), DONE, *rows]))
    assert [(tool.status, tool.exit_code, tool.output) for tool in tools(run, "shell")] == expected


@pytest.mark.parametrize(
    ("message", "status"), [("File does not exist.", "error"), ("InputValidationError", "rejected")]
)
def test_reading_a_missing_file_is_an_error(read, message, status):
    rows = call("Read", {"file_path": "a.py"}, f"<tool_use_error>{message}</tool_use_error>", failed=True)
    assert tools(read(chain([user(TASK), *rows])))[0].status == status


@pytest.mark.parametrize(
    ("typed", "work", "branch", "title"),
    [
        ("/review", call("Bash", {"command": "gh pr diff 12"}, ""), "fix", "Review: PR #12"),
        ("/review 7", [DONE], "fix", "Review: #7"),
        ("/security-review", [DONE], "fix", "Security review: branch fix"),
        ("/review", call("Read", {"file_path": "src/tax.py"}, "x"), "main", "Review: tax.py"),
        ("/simplify", call("Write", {"file_path": "src/tax.py", "content": "x"}, "ok"), "fix", "Simplify: tax.py"),
        ("/review", [user("/status"), user(TASK)], "main", f"Review: {TASK}"),
        ("/plan-phase 7", [DONE], "fix", "/plan-phase 7"),
        ("/review the tax code", [DONE], "fix", "/review the tax code"),
    ],
)
def test_a_bare_command_is_titled_by_its_work(read, typed, work, branch, title):
    assert read(chain([user(typed), *work], gitBranch=branch)).title == title


@pytest.mark.parametrize(
    "refusal",
    [
        "Tool permission request failed: Error: Stream closed",
        "MCP error -32602: Input validation error",
        'Working directory "/srv/shop" was deleted; shell cwd recovered to "/srv".',
    ],
)
def test_a_command_that_never_started_did_not_fail(read, refusal):
    [tool] = tools(read(chain([user(TASK), *call("Bash", {"command": "pytest"}, refusal, failed=True)])))
    assert tool.was_refused


def test_an_apps_instructions_are_no_title_of_last_resort(read):
    rows = [user("<system_instruction>\nRead the plan\n</system_instruction>"), *call("Bash", {"command": "ls"}, "")]
    assert read(chain(rows)).title == "ls"
