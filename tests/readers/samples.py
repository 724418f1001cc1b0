"""One story in every format: the agent edits tax.py, runs a failing test and says so.

The golden ids are made from these, so add new samples rather than change one.
"""

import json

ID = "019d0000-0000-7000-8000-000000000001"
AT = "2026-03-02T10:00:00Z"
TASK, ANSWER, TEST, FAILURE = "Fix the tax rounding", "One test still fails: 税", "pytest -q", "1 failed in 0.1s"
EDIT = {"file_path": "tax.py", "old_string": "down", "new_string": "up"}
PATCH = "*** Begin Patch\n*** Update File: tax.py\n@@\n-down\n+up\n*** End Patch"
DIFF = "diff --git a/tax.py b/tax.py\n--- a/tax.py\n+++ b/tax.py\n@@ -1 +1 @@\n-down\n+up\n"


def _claude_messages():
    def answer(number, block):
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
        return "assistant", {"id": f"msg_{number}", "model": "m1", "content": [block], "usage": usage}

    def result(call, content, failed=False):
        return "user", {
            "content": [{"type": "tool_result", "tool_use_id": call, "content": content, "is_error": failed}]
        }

    return [
        answer(1, {"type": "tool_use", "id": "call_1", "name": "Edit", "input": EDIT}),
        result("call_1", "Updated"),
        answer(2, {"type": "tool_use", "id": "call_2", "name": "Bash", "input": {"command": TEST}}),
        result("call_2", f"Exit code 1\n{FAILURE}", failed=True),
        answer(3, {"type": "text", "text": ANSWER}),
    ]


def claude_session():
    shared = {"sessionId": ID, "parentUuid": None, "timestamp": AT, "cwd": "/srv/shop", "gitBranch": "fix"}
    messages = [("user", {"content": TASK}), *_claude_messages()]
    return [{"type": role, "uuid": f"u{n}", "message": message, **shared} for n, (role, message) in enumerate(messages)]


def claude_stream():
    rows = [{"type": role, "uuid": f"u{n}", "message": m} for n, (role, m) in enumerate(_claude_messages(), 1)]
    usage = {"m1": {"inputTokens": 30, "cacheReadInputTokens": 270, "outputTokens": 15}}
    result = {"type": "result", "subtype": "success", "result": ANSWER, "total_cost_usd": 0.5, "modelUsage": usage}
    init = {"type": "system", "subtype": "init", "cwd": "/srv/shop", "model": "m1"}
    return [row | {"session_id": ID} for row in (init, *rows, result)]


def codex_row(kind, /, outer="response_item", at=AT, **payload):
    return {"timestamp": at, "type": outer, "payload": {"type": kind, **payload}}


def codex_meta(**more):
    return {"timestamp": AT, "type": "session_meta", "payload": {"id": ID, "cwd": "/srv/shop", **more}}


def codex_call(call_id, name, arguments, output):
    return [
        codex_row("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments)),
        codex_row("function_call_output", call_id=call_id, output=output),
    ]


def codex_tokens(tokens_in, tokens_out):
    usage = {"input_tokens": tokens_in, "output_tokens": tokens_out}
    return codex_row("token_count", "event_msg", info={"total_token_usage": usage})


def codex_rollout():
    return [
        codex_meta(git={"branch": "fix", "repository_url": "git@github.com:example/shop.git"}),
        codex_row("message", role="user", content=[{"text": "<environment_context>x</environment_context>"}]),
        codex_row("message", role="user", content=[{"text": TASK}]),
        codex_row("user_message", "event_msg", message=TASK),
        codex_row("custom_tool_call", call_id="call_1", name="apply_patch", input=PATCH),
        codex_row("custom_tool_call_output", call_id="call_1", output='{"output":"ok","metadata":{"exit_code":0}}'),
        codex_tokens(100, 5),
        *codex_call("call_2", "exec_command", {"cmd": TEST}, f"Process exited with code 1\nOutput:\n{FAILURE}"),
        codex_row("agent_message", "event_msg", message=ANSWER),
        codex_row("message", role="assistant", content=[{"text": ANSWER}]),
        codex_tokens(300, 15),
    ]


def codex_exec():
    command = {"id": "item_1", "type": "command_execution", "command": f"/bin/zsh -lc '{TEST}'"}
    change = {"id": "item_0", "type": "file_change", "changes": [{"path": "tax.py", "kind": "update"}]}
    return [
        {"type": "thread.started", "thread_id": ID},
        {"type": "turn.started"},
        {"type": "item.completed", "item": change | {"status": "completed"}},
        {"type": "item.started", "item": command | {"status": "in_progress"}},
        {
            "type": "item.completed",
            "item": command | {"status": "failed", "exit_code": 1, "aggregated_output": FAILURE},
        },
        {"type": "item.completed", "item": {"id": "item_2", "type": "agent_message", "text": ANSWER}},
        {"type": "turn.completed", "usage": {"input_tokens": 300, "output_tokens": 15}},
    ]


def atif_step(call_id, name, arguments, content, **result):
    return {
        "source": "agent",
        "message": "",
        "tool_calls": [{"tool_call_id": call_id, "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": call_id, "content": content, **result}]},
    }


def atif(agent="codex", steps=None, **more):
    steps = steps or [
        {"source": "system", "message": "Be careful."},
        {"source": "user", "message": TASK, "timestamp": AT},
        atif_step("call_1", "apply_patch", {"input": PATCH}, "Exit code: 0\nOutput:\nok"),
        atif_step("call_2", "exec_command", {"cmd": TEST}, f"Process exited with code 1\nOutput:\n{FAILURE}"),
        {"source": "agent", "message": ANSWER},
    ]
    totals = {"total_prompt_tokens": 300, "total_completion_tokens": 15}
    header = {"schema_version": "ATIF-v1.7", "session_id": ID, "agent": {"name": agent, "model_name": "m1"}}
    return {**header, "steps": steps, "final_metrics": totals, **more}


def gemini_call(call_id, name, arguments, status="success", **response):
    result = [{"functionResponse": {"response": response}}]
    return {"id": call_id, "name": name, "args": arguments, "status": status, "result": result}


def gemini():
    report = f"Command: {TEST}\nDirectory: (root)\nOutput: {FAILURE}\nError: (none)\nExit Code: 1\nSignal: 0"
    calls = [
        gemini_call("call_1", "replace", EDIT, output="Done"),
        gemini_call("call_2", "run_shell_command", {"command": TEST}, output=report),
    ]
    messages = [
        {"id": "m0", "type": "user", "content": TASK, "timestamp": AT},
        {"id": "m1", "type": "gemini", "content": "", "toolCalls": calls, "tokens": {"input": 300, "output": 15}},
        {"id": "m2", "type": "gemini", "content": ANSWER, "model": "m1"},
    ]
    return {"sessionId": ID, "projectHash": "abc", "startTime": AT, "messages": messages}


def swe_agent():
    turns = [
        {"action": "str_replace_editor str_replace tax.py --old_str 'down' --new_str up", "observation": "Edited"},
        {"action": TEST, "observation": FAILURE, "state": {"working_dir": "/srv/shop"}, "execution_time": 0.5},
        {"action": "submit", "thought": ANSWER, "observation": DIFF},
    ]
    history = [{"role": "user", "content": "A demonstration", "is_demo": True}, {"role": "user", "content": TASK}]
    info = {"exit_status": "submitted", "submission": DIFF, "model_stats": {"tokens_sent": 300, "tokens_received": 15}}
    return {"trajectory": turns, "history": history, "info": info}


def mini_swe_agent():
    def reply(words, command):
        response = {
            "id": f"gen-{command}",
            "created": 1772445600,
            "usage": {"prompt_tokens": 150, "completion_tokens": 8},
        }
        return {
            "role": "assistant",
            "content": f"THOUGHT: {words}\n```bash\n{command}\n```",
            "extra": {"response": response},
        }

    messages = [
        {"role": "system", "content": "Be careful."},
        {"role": "user", "content": TASK},
        reply("Test it.", TEST),
        {"role": "user", "content": f"<returncode>1</returncode>\n<output>\n{FAILURE}\n</output>"},
        reply(ANSWER, "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff"),
        {"role": "user", "content": DIFF},
    ]
    info = {"exit_status": "Submitted", "submission": DIFF}
    return {"trajectory_format": "mini-swe-agent-1", "instance_id": "shop-1", "info": info, "messages": messages}


def openhands_v0():
    usage = {"model_response": {"id": "r1", "model": "m1", "usage": {"prompt_tokens": 300, "completion_tokens": 15}}}
    edited = {"path": "tax.py", "prev_exist": True, "old_content": "down", "new_content": "up"}
    events = [
        {"source": "user", "action": "message", "args": {"content": TASK}},
        {"action": "edit", "args": {"path": "tax.py"}, "tool_call_metadata": usage},
        {"observation": "edit", "cause": 1, "content": "Edited", "extras": edited, "tool_call_metadata": usage},
        {"action": "run", "args": {"command": TEST}},
        {"observation": "run", "cause": 3, "content": FAILURE, "extras": {"metadata": {"exit_code": 1}}},
        {"action": "finish", "args": {"final_thought": ANSWER}},
    ]
    return tuple({"id": n, "timestamp": AT[:-1], "source": "agent", **event} for n, event in enumerate(events))


def openhands_v1():
    def call(call_id, name, action, observation):
        pair = {"tool_name": name, "tool_call_id": call_id}
        return [
            {"kind": "ActionEvent", "action": action, **pair},
            {"kind": "ObservationEvent", "observation": observation, **pair},
        ]

    usage = {"default": {"accumulated_token_usage": {"prompt_tokens": 300, "completion_tokens": 15}}}
    events = [
        {"kind": "MessageEvent", "source": "user", "llm_message": {"content": [{"text": TASK}]}},
        *call(
            "call_1",
            "file_editor",
            {"command": "str_replace", "path": "tax.py", "old_str": "down", "new_str": "up"},
            {},
        ),
        *call(
            "call_2", "terminal", {"command": TEST}, {"content": [{"text": FAILURE}], "exit_code": 1, "is_error": False}
        ),
        {"kind": "ConversationStateUpdateEvent", "key": "stats", "value": {"usage_to_metrics": usage}},
        *call("call_3", "finish", {"message": ANSWER}, {}),
    ]
    return [{"id": f"e{n}", "timestamp": AT[:-1], "source": "agent", **event} for n, event in enumerate(events)]


def otlp_span(number, attributes, parent=None, **more):
    return {
        "traceId": "ab" * 16,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "span",
        "startTimeUnixNano": f"17724456{number:02}000000000",
        "endTimeUnixNano": f"17724456{number:02}500000000",
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
        **more,
    }


def otlp(spans=None):
    def tool(name, arguments, result):
        named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return named | {"gen_ai.tool.call.arguments": json.dumps(arguments), "gen_ai.tool.call.result": result}

    def messages(role, words):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": words}]}])

    asked = {"gen_ai.input.messages": messages("user", TASK)}
    usage = {"gen_ai.usage.input_tokens": "300", "gen_ai.usage.output_tokens": "15"}
    spans = spans or [
        otlp_span(4, tool("bash", {"command": TEST}, FAILURE), 1, status={"code": 2}),
        otlp_span(1, usage),
        otlp_span(2, asked | usage, 1),
        otlp_span(3, tool("edit_file", EDIT, "Edited"), 1),
        otlp_span(5, asked | {"gen_ai.output.messages": messages("assistant", ANSWER)}, 1),
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def agentscope_java():
    def act(call_id, name, arguments, output):
        use = {"id": call_id, "name": name, "input": arguments}
        result = {"output": [{"type": "text", "text": output}], "state": "success"}
        return [
            {"event_type": "PRE_ACTING", "tool_use": use},
            {"event_type": "POST_ACTING", "tool_use": use, "tool_result": result},
        ]

    answer = {"content": [{"type": "text", "text": ANSWER}], "usage": {"inputTokens": 300, "outputTokens": 15}}
    rows = [
        {"event_type": "PRE_CALL", "input_messages": [{"role": "USER", "content": [{"type": "text", "text": TASK}]}]},
        {"event_type": "PRE_REASONING", "model_name": "m1", "generate_options": {"apiKey": "never-shown"}},
        *act("call_1", "edit_file", EDIT, "Edited"),
        *act(
            "call_2",
            "execute_shell_command",
            {"command": TEST},
            f"<returncode>1</returncode><stdout>{FAILURE}</stdout>",
        ),
        {"event_type": "POST_REASONING", "reasoning_message": answer, "trace_id": "t1", "span_id": "s1"},
        {"event_type": "POST_CALL", "final_message": answer},
    ]
    return [{"ts": 1772445600000, "agent_id": "a1", "agent_name": "Coder", "run_id": ID, **row} for row in rows]


def dm_row(event, **payload):
    return {"timestamp": AT, "run_id": "run-1", "event": event, "payload": payload}


def dm_code_agent():
    edit = {"action": "edit_file", "action_input": EDIT, "observation": "已替换"}
    test = {"action": "run_shell", "action_input": {"command": TEST}, "observation": f"{FAILURE}\nreturncode: 1"}
    return [
        dm_row("run_start", task=TASK, cwd="/srv/shop"),
        dm_row("llm_call", estimated_prompt_tokens=300),
        dm_row("tool_call", **edit, failed=False),
        dm_row("step", **edit, thought="Flip it."),
        dm_row("checkpoint", state="never-shown"),
        dm_row("tool_call", **test, failed=True),
        dm_row("step", **test),
        dm_row("step", action="finish", action_input=ANSWER),
        dm_row("run_end", status="success", final_answer=ANSWER, duration_seconds=2),
    ]


def generic_jsonl():
    return [
        {"type": "edit_file", "title": TASK, "file": "tax.py", "diff": "-down\n+up", "timestamp": "23:59:50"},
        {"type": "test_failed", "title": "Test", "command": TEST, "output": FAILURE, "timestamp": "00:00:10"},
        {"type": "generate_summary", "title": ANSWER, "timestamp": "00:00:20"},
    ]


def agentscope():
    defaults = {"duration": "250ms", "risk": "low", "details": ["A note"]}
    actions = [{"id": f"a{n}", "summary": row["title"], **defaults, **row} for n, row in enumerate(generic_jsonl())]
    run = {"id": "run-001", "title": TASK, "agent": "Bot", "branch": "fix", "status": "passed", "trustScore": 92}
    facts = {
        "startedAt": "2026-03-02T15:59:45Z",
        "duration": "1m 03s",
        "cost": "$0.38",
        "filesChanged": 4,
        "commands": 7,
    }
    return {"schemaVersion": "1.0.0", "runs": [run | facts | {"actions": actions}]}


def session_json():
    events = [
        {"tool": "Edit", "input": EDIT},
        {"name": "Bash", "args": {"cmd": TEST}, "result": {"text": FAILURE, "exit_code": 1}},
        {"tool": "Summarize", "summary": ANSWER},
    ]
    return {"title": TASK, "events": events}


SAMPLES = {
    "claude-code-session": claude_session,
    "claude-code-stream": claude_stream,
    "claude-code-action": lambda: tuple(claude_stream()),
    "codex-rollout": codex_rollout,
    "codex-exec": codex_exec,
    "atif": atif,
    "gemini-cli": gemini,
    "swe-agent": swe_agent,
    "mini-swe-agent": mini_swe_agent,
    "openhands:v0": openhands_v0,
    "openhands:v1": openhands_v1,
    "otlp": otlp,
    "agentscope-java": agentscope_java,
    "dm-code-agent": dm_code_agent,
    "generic-jsonl": generic_jsonl,
    "agentscope": agentscope,
    "session-json": session_json,
}
