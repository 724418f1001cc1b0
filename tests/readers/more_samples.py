"""The story of samples.py, as OpenCode, Copilot, Pi and Cursor write it."""

import json

from tests.readers import samples
from tests.readers.samples import ANSWER, AT, FAILURE, ID, TASK, TEST

MS = 1772445600000
CAMEL_EDIT = {"filePath": "tax.py", "oldString": "down", "newString": "up"}


def opencode_call(tool, arguments, output="", **metadata):
    state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
    return {"type": "tool", "tool": tool, "callID": "call", "state": state | {"time": {"start": MS, "end": MS + 500}}}


def opencode_session(*answers, name="ses_1", prompt=TASK, **info):
    """Each answer is one part."""
    tokens = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 80, "write": 10}}
    said = [({"role": "user"}, {"type": "text", "text": prompt})]
    said += [({"role": "assistant", "modelID": "m1", "tokens": tokens, "cost": 0}, part) for part in answers]
    messages = [
        {
            "info": facts | {"id": f"msg_{name}_{n}", "time": {"created": MS + n}},
            "parts": [part | {"id": f"p{name}{n}"}],
        }
        for n, (facts, part) in enumerate(said)
    ]
    usual = {"directory": "/srv/shop", "title": f"New session - {AT}", "version": "1.14.30", "time": {"created": MS}}
    return {"info": usual | {"id": name} | info, "messages": messages}


def opencode(**info):
    return opencode_session(
        opencode_call("edit", CAMEL_EDIT),
        opencode_call("bash", {"command": TEST}, FAILURE, exit=1),
        {"type": "text", "text": ANSWER},
        **info,
    )


def copilot_event(kind, **data):
    return {"type": kind, "data": data, "timestamp": AT}


def copilot_call(key, name, arguments, output):
    return [
        copilot_event("tool.execution_start", toolCallId=key, toolName=name, arguments=arguments),
        copilot_event("tool.execution_complete", toolCallId=key, success=True, result={"content": output}),
    ]


def copilot_session(*rows, cwd="/srv/shop"):
    start = copilot_event("session.start", sessionId=ID, context={"cwd": cwd, "branch": "fix"})
    return [start, copilot_event("user.message", content=TASK), *rows]


def copilot_cli():
    usage = {"inputTokens": 300, "outputTokens": 15, "cacheReadTokens": 200, "cacheWriteTokens": 0}
    return copilot_session(
        *copilot_call("c1", "edit", {"path": "tax.py", "old_str": "down", "new_str": "up"}, "Updated"),
        *copilot_call("c2", "bash", {"command": TEST}, f"{FAILURE}\n<shellId: 0 completed with exit code 1>"),
        copilot_event("assistant.message", content=ANSWER, model="m1", outputTokens=5),
        copilot_event("session.shutdown", modelMetrics={"m1": {"usage": usage}}),
    )


def pi_answer(*blocks, **facts):
    usage = {"input": 10, "output": 5, "cacheRead": 90, "cacheWrite": 0, "cost": {"total": 0.25}}
    return {"role": "assistant", "content": list(blocks), "model": "m1", "usage": usage} | facts


def pi_call(key, name, arguments, output, failed=False):
    return [
        pi_answer({"type": "toolCall", "id": key, "name": name, "arguments": arguments}),
        {"role": "toolResult", "toolCallId": key, "isError": failed, "content": [{"type": "text", "text": output}]},
    ]


def pi_session(*messages, cwd="/srv/shop"):
    entries = [
        {"type": "message", "id": f"e{n}", "parentId": f"e{n - 1}" if n else None, "timestamp": AT, "message": message}
        for n, message in enumerate([{"role": "user", "content": TASK}, *messages])
    ]
    return [{"type": "session", "version": 3, "id": ID, "timestamp": AT, "cwd": cwd}, *entries]


def pi():
    return pi_session(
        *pi_call("c1", "edit", {"path": "tax.py", "edits": [{"oldText": "down", "newText": "up"}]}, "Replaced"),
        *pi_call("c2", "bash", {"command": TEST}, f"{FAILURE}\n\nCommand exited with code 1", failed=True),
        pi_answer({"type": "text", "text": ANSWER}),
    )


def vscode_part(tool, key, **facts):
    return {"kind": "toolInvocationSerialized", "toolId": tool, "toolCallId": key, "isComplete": True} | facts


def vscode_terminal(key, command, output, exit_code, **facts):
    terminal = {
        "kind": "terminal",
        "commandLine": {"original": command},
        "terminalCommandOutput": {"text": output},
        "terminalCommandState": {"exitCode": exit_code},
    }
    return vscode_part("run_in_terminal", key, toolSpecificData=terminal, **facts)


def vscode_edits(path, new):
    return {"kind": "textEditGroup", "uri": {"path": path}, "edits": [[{"text": new, "range": {}}], []]}


def vscode_session(parts, *made):
    """`made` are the calls as the model made them: name, arguments and result."""
    calls = [{"id": f"m{n}", "name": name, "arguments": json.dumps(given)} for n, (name, given, _) in enumerate(made)]
    results = {
        f"m{n}": {"content": [{"value": {"node": {"children": [{"text": call[2]}]}}}]} for n, call in enumerate(made)
    }
    metadata = {"toolCallRounds": [{"toolCalls": calls}], "toolCallResults": results}
    request = {"requestId": "request_1", "timestamp": MS, "modelId": "copilot/m1", "message": {"text": TASK}}
    request |= {"response": parts, "result": {"metadata": metadata, "usage": {"promptTokens": 300}}}
    return {"responderUsername": "GitHub Copilot", "sessionId": ID, "requests": [request]}


def vscode_chat():
    parts = [vscode_part("copilot_replaceString", "p1"), {"value": "\n```\n"}, vscode_edits("tax.py", "up")]
    parts += [{"value": "\n```\n"}, vscode_terminal("p2", TEST, FAILURE, 1), {"value": ANSWER}]
    edit = ("replace_string_in_file", CAMEL_EDIT, "The following files were successfully edited:\ntax.py")
    return vscode_session(parts, edit, ("run_in_terminal", {"command": TEST}, FAILURE))


def vscode_change_log():
    chat = vscode_chat()
    [request] = chat["requests"]
    return [
        {"kind": 0, "v": chat | {"requests": [], "customTitle": "Dropped"}},
        {"kind": 2, "k": ["requests"], "v": [request | {"response": [{"value": "Dropped"}], "result": None}]},
        {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": request["response"]},
        {"kind": 1, "k": ["requests", 0, "result"], "v": request["result"]},
        {"kind": 3, "k": ["customTitle"]},
    ]


def cursor_session(*calls, prompt=TASK, answer=ANSWER):
    def row(role, *blocks):
        return {"role": role, "message": {"content": list(blocks)}}

    asked = f"<timestamp>Monday, Mar 2, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<user_query>\n{prompt}\n</user_query>"
    uses = [{"type": "tool_use", "name": name, "input": arguments} for name, arguments in calls]
    return [
        row("user", {"type": "text", "text": asked}),
        row("assistant", {"type": "text", "text": "[REDACTED]"}, *uses),
        row("assistant", {"type": "text", "text": f"{answer}\n\n[REDACTED]"}),
        {"type": "turn_ended", "status": "success"},
    ]


def cursor(**words):
    edit = {"path": "/srv/my.shop/tax.py", "old_string": "down", "new_string": "up"}
    return cursor_session(("StrReplace", edit), ("Shell", {"command": TEST}), **words)


# Cursor is apart: it records no results, and its id is its file's name.
SAMPLES = samples.SAMPLES | {
    "opencode": opencode,
    "copilot-cli": copilot_cli,
    "pi": pi,
    "vscode-chat": vscode_chat,
    "vscode-chat:log": vscode_change_log,
}
