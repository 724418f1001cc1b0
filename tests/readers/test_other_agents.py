"""SWE-agent, mini-swe-agent, OpenHands, Gemini CLI and OTLP."""

import base64

import pytest

from agentscope_site.readers.reading import read_trace
from tests.readers import samples
from tests.readers.helpers import ending, problem_of, run_of, runs_of, said, save, tools
from tests.readers.samples import gemini_call, otlp, otlp_span


def test_swe_agents_older_editor(read):
    turns = [
        {"action": "open tax.py 3", "observation": "[File: /srv/tax.py (9 lines total)]\n"},
        {
            "action": "edit 3:3\nup(\nend_of_edit\n",
            "observation": "Your proposed edit has introduced new syntax error(s).",
        },
        {"action": "edit 3:3\nup()\nend_of_edit\n", "observation": "[File: /srv/tax.py (9 lines total)]\n"},
    ]
    run = read(samples.swe_agent() | {"trajectory": turns, "info": {"exit_status": "submitted (exit_cost)"}})
    edits = [(tool.status, tool.edits[0].path, tool.edits[0].diff) for tool in tools(run, "edit")]
    assert edits == [("rejected", "/srv/tax.py", "+up("), ("ok", "/srv/tax.py", "+up()")]
    assert ending(run) == "limit"


def test_minis_bare_list(read):
    run = read(tuple(samples.mini_swe_agent()["messages"]))
    assert (run.format, [edit.path for edit in run.submitted]) == ("mini-swe-agent", ["tax.py"])


def test_minis_format_errors_timeouts_and_limits(read):
    trace = samples.mini_swe_agent() | {"info": {"exit_status": "LimitsExceeded"}}
    trace["messages"][2:] = [
        {"role": "assistant", "content": "```bash\nls\n```\n```bash\npwd\n```"},
        {"role": "user", "content": "One action, please."},
        {"role": "assistant", "content": "```bash\npytest\n```"},
        {"role": "user", "content": "The last command <command>pytest</command> timed out.<output>..</output>"},
    ]
    run = read(trace)
    assert [step.event for step in run.steps if step.event] == ["parse-error", "limit"]
    assert [(tool.command, tool.status, tool.output) for tool in tools(run)] == [("pytest", "interrupted", "..")]


def test_minis_tool_calls(read):
    submit = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
    actions = [{"command": "pytest", "tool_call_id": "c1"}, {"command": submit, "tool_call_id": "c2"}]
    trace = samples.mini_swe_agent()
    trace["messages"][2:] = [
        {"role": "assistant", "content": None, "extra": {"actions": actions}},
        {"role": "tool", "tool_call_id": "c2", "content": "action was not executed", "extra": {"returncode": -1}},
        {"role": "tool", "tool_call_id": "c1", "content": "cut", "extra": {"returncode": 1, "raw_output": "1 failed"}},
        {"role": "exit", "content": samples.DIFF},
    ]
    assert [(tool.status, tool.output) for tool in tools(read(trace))] == [("error", "1 failed"), ("ok", None)]


@pytest.mark.parametrize(
    ("sample", "name"), [(samples.openhands_v0, "{}.json"), (samples.openhands_v1, "event-{:05}-e.json")]
)
def test_an_openhands_folder_is_one_run(tmp_path, read, sample, name):
    paths = [save(tmp_path / "events" / name.format(number), event) for number, event in enumerate(sample())]
    assert run_of(paths[0]) == read(sample())
    assert all(read_trace(path).passed_over for path in paths[1:])
    paths[1].unlink()
    assert [notice.hides_activity for notice in run_of(paths[0]).notices] == [True]


def test_openhands_benchmark_output(tmp_path):
    line = {"instance_id": "shop-1", "history": samples.openhands_v0(), "test_result": {"git_patch": samples.DIFF}}
    stopped = line | {
        "instance_id": "shop-2",
        "error": "Agent reached maximum iteration",
        "report": {"resolved": False},
    }
    first, second = runs_of(save(tmp_path / "output.jsonl", [line, stopped]))
    assert first.id != second.id
    assert (first.submitted[0].path, first.benchmark, ending(first)) == ("tax.py", None, None)
    assert (second.benchmark.reward, ending(second)) == (0, "limit")


def test_openhands_waits_fold_into_the_running_command(read):
    def run(number, command, output, exit_code):
        return (
            {"id": number, "source": "agent", "action": "run", "args": {"command": command}},
            {
                "id": number + 1,
                "observation": "run",
                "cause": number,
                "content": output,
                "extras": {"exit_code": exit_code},
            },
        )

    [tool] = tools(read(run(0, "pytest", "..", -1) + run(2, "", "1 failed", 1)))
    assert (tool.exit_code, tool.output) == (1, "..\n1 failed")


@pytest.mark.parametrize(
    ("status", "response", "expected"),
    [
        ("success", {"output": "Output: ok\nProcess Group PGID: 1"}, ("ok", 0, "ok")),
        (
            "success",
            {"output": "Output: Exit Code: 0\nExit Code: 2\nProcess Group PGID: 1"},
            ("error", 2, "Exit Code: 0"),
        ),
        ("cancelled", {"error": "User did not allow tool call"}, ("denied", None, "User did not allow tool call")),
        ("executing", {}, ("pending", None, None)),
    ],
)
def test_geminis_shell_results(read, status, response, expected):
    call = gemini_call("c1", "run_shell_command", {"command": "make"}, status, **response)
    [tool] = tools(read(samples.gemini() | {"messages": [{"type": "gemini", "toolCalls": [call]}]}))
    assert (tool.status, tool.exit_code, tool.output) == expected


def test_openinference_in_tempos_encoding(tmp_path, read):
    chat = {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "List them"}
    tool = {
        "openinference.span.kind": "TOOL",
        "tool.name": "ls",
        "input.value": '{"path": "src"}',
        "output.value": "a.py",
    }
    spans = [otlp_span(1, chat | {"llm.token_count.prompt": "9"}, parent=2), otlp_span(2, tool, parent=1)]
    tempo = [span | {"traceId": base64.b64encode(b"\xab" * 16).decode()} for span in spans]
    other = otlp([spans[0] | {"traceId": "cd" * 16}])
    run, second = runs_of(save(tmp_path / "a", [{"batches": otlp(tempo)["resourceSpans"]}, other]))
    assert run.id == read(otlp(spans)).id != second.id
    assert (said(run, "prompt"), tools(run)[0].target, run.steps[1].duration_s) == (["List them"], "src", 0.5)


def test_a_spans_exit_code(read):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "bash", "process.exit.code": "1"}
    [tool] = tools(read(otlp([otlp_span(1, attributes)])))
    assert (tool.status, tool.exit_code) == ("error", 1)


def test_otlp_from_something_other_than_an_agent(tmp_path):
    assert "gen_ai" in problem_of(save(tmp_path / "a", otlp([otlp_span(1, {"http.method": "GET"})]))).message


def test_otlp_without_tool_spans_says_that_calls_are_missing(read):
    reply = {"gen_ai.completion.0.content": "Testing", "gen_ai.completion.0.tool_calls.0.name": "bash"}
    assert [notice.hides_activity for notice in read(otlp([otlp_span(1, reply)])).notices] == [True]
