import hashlib

import pytest

from agentscope_site.readers import ids
from agentscope_site.readers.reading import read_trace
from tests.readers import samples
from tests.readers.helpers import run_of, said, save, tools
from tests.readers.samples import ID, TASK, gemini_call

HEADER = {"sessionId": ID, "projectHash": "abc", "startTime": samples.AT}
PROMPT, WORK, ANSWER = samples.gemini()["messages"]


def turn(key, kind, words):
    return {"id": key, "type": kind, "content": [{"text": words}]}


def rewrite(*messages):
    return {"$set": {"messages": list(messages)}}


def test_a_log_gives_the_run_of_its_document(read):
    log = [HEADER, rewrite(PROMPT), WORK | {"toolCalls": []}, WORK, {"$set": {"lastUpdated": samples.AT}}, ANSWER]
    assert read(log) == read(samples.gemini())


def test_a_compaction_keeps_the_earlier_work_and_repeats_nothing(read):
    summary = turn("s", "user", "<state_snapshot>So far</state_snapshot>")
    kept = rewrite(summary, turn("thanks", "gemini", "Got it."), turn("copy", "user", TASK))
    run = read([HEADER, PROMPT, WORK, kept, ANSWER])
    assert [step.event or step.kind for step in run.steps] == ["prompt", "tool", "tool", "compaction", "message"]
    assert (run.title, run.tokens.input, run.steps[0].former_ids) == (TASK, 300, [ids.anchor("copy")])


def test_masking_changes_no_result(read):
    masked = WORK | {"toolCalls": [gemini_call("call_2", "run_shell_command", {}, output="<tool_output_masked>")]}
    copy = turn("copy", "user", TASK)
    run = read([HEADER, PROMPT, WORK, copy, rewrite(copy, masked), ANSWER])
    assert (said(run, "prompt"), tools(run)) == ([TASK], tools(read(samples.gemini())))


def test_a_prompt_that_the_user_repeats_is_no_copy(read):
    again = turn("again", "user", TASK)
    assert said(read([HEADER, PROMPT, WORK, again, ANSWER, rewrite(again, ANSWER)]), "prompt") == [TASK, TASK]


def test_rewound_work_stays_and_is_marked(read):
    run = read([HEADER, PROMPT, WORK, {"$rewindTo": "m0"}, turn("new", "user", "Fix the totals")])
    assert (run.title, [step.rewound for step in run.steps]) == ("Fix the totals", [True, True, True, False])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("<untrusted_context>\nOutput: no\nExit Code: 1\n</untrusted_context>", ("error", 1)),
        ("Command moved to background (PID: 7).", ("pending", None)),
        ("Command was automatically cancelled because it exceeded the timeout", ("interrupted", None)),
    ],
)
def test_a_call_gets_its_own_response(read, output, expected):
    responses = [("other", "Output: fine"), ("own", output)]
    call = gemini_call("own", "run_shell_command", {"command": "make"})
    call["result"] = [{"functionResponse": {"id": key, "response": {"output": words}}} for key, words in responses]
    [tool] = tools(read([HEADER, WORK | {"toolCalls": [call]}]))
    assert (tool.status, tool.exit_code) == expected


def test_the_context_names_the_folder_and_thoughts_are_output(read):
    context = turn("c", "user", "<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n</session_context>")
    answer = ANSWER | {"tokens": {"input": 100, "output": 10, "thoughts": 300, "cached": 60}}
    run = read([HEADER, rewrite(context), PROMPT, answer])
    assert (run.project, said(run, "prompt"), run.tokens.output, run.tokens.cache_read) == ("shop", [TASK], 310, 60)


def test_an_older_chats_folder_is_known_by_its_hash(read):
    work = WORK | {"toolCalls": [gemini_call("c1", "read_file", {"file_path": "/srv/shop/src/tax.py"})]}
    assert read([HEADER | {"projectHash": hashlib.sha256(b"/srv/shop").hexdigest()}, work]).cwd == "/srv/shop"
    assert read([HEADER, work]).cwd is None


def test_a_sub_agent_nests_under_its_call(tmp_path):
    call = gemini_call("c9", "invoke_agent", {"agent_name": "helper"}, output="Done") | {"agentId": "a1"}
    parent = save(tmp_path / f"session-1-{ID[:8]}.jsonl", [HEADER, {"id": "p", "type": "gemini", "toolCalls": [call]}])
    assert tools(run_of(parent))[0].transcript_missing
    child = save(tmp_path / ID / "a1.jsonl", [HEADER | {"sessionId": "a1", "kind": "subagent"}, WORK])

    run = run_of(parent)
    assert (len(run.steps[0].children), tools(run)[0].transcript_missing, run.tokens.input) == (2, False, 300)
    assert run.aliases == [run_of(child, named=True).id]
    assert read_trace(child).passed_over


def test_a_compaction_by_patch_gives_the_run_of_one_by_rewrite(read):
    summary = turn("s", "user", "<state_snapshot>So far</state_snapshot>")
    kept = [summary, turn("thanks", "gemini", "Got it."), turn("copy", "user", TASK)]
    patch = {"$patch": {"removeIds": [PROMPT["id"], WORK["id"]]}}
    by_rewrite = read([HEADER, PROMPT, WORK, rewrite(*kept), ANSWER])
    assert read([HEADER, PROMPT, WORK, *kept, patch, ANSWER]) == by_rewrite


def test_a_patch_that_masks_output_changes_nothing(read):
    patch = {"$patch": {"updates": [{"id": WORK["id"], "toolCalls": [{"id": "call_2", "result": []}]}]}}
    assert read([HEADER, PROMPT, WORK, patch, ANSWER]) == read(samples.gemini())
