"""A format that we do not read is named, and never taken for one that it resembles."""

import pytest

from agentscope_site.readers.reading import read_trace
from tests.readers.helpers import problem_of, save
from tests.readers.samples import ID

INIT = {"type": "system", "subtype": "init", "session_id": "s", "cwd": "/srv/shop", "tools": [], "model": "m1"}
CALL = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"cmd": "ls"}}
PART = {"id": "prt_1", "messageID": "msg_1", "type": "tool", "tool": "bash", "callID": "c", "state": {"input": {}}}
SESSION = {"id": "ses_1", "projectID": "p", "title": "Tax", "version": "1.0.1", "time": {}}


@pytest.mark.parametrize(
    ("name", "trace"),
    [
        ("Amp", {"v": 3, "id": "T-1", "messages": [{"role": "assistant", "content": [CALL]}]}),
        ("Amp", [INIT | {"session_id": "T-1"}, {"type": "assistant", "message": {"content": [CALL]}}]),
        ("Droid", [{"type": "session_start", "id": "s", "cwd": "/"}, {"type": "message", "message": {}}]),
        ("Droid", [INIT, {"type": "tool_call", "toolId": "Execute", "toolName": "Execute", "parameters": {}}]),
        ("Droid", [INIT, {"type": "message", "session_id": "s", "role": "user", "text": "Hi"}]),
        ("Windsurf", [{"type": "run_command", "status": "done", "run_command": {"command": "ls"}}]),
        ("Aider", b"\r\n# aider chat started at 2026-03-02 10:00:00\r\n\r\n#### Fix the tax\r\n"),
        ("Antigravity", [{"step_index": 0, "source": "MODEL", "type": "X", "created_at": "", "tool_calls": [CALL]}]),
        ("Qwen Code", [{"sessionId": "s", "parentUuid": None, "type": "user", "message": {"parts": []}}]),
        ("iFlow", [{"sessionId": f"session-{ID}", "parentUuid": None, "type": "user", "message": {"content": "Hi"}}]),
        ("Kimi Code", [{"type": "metadata", "protocol_version": "1.4"}, {"type": "turn.prompt", "input": "Hi"}]),
        ("Kiro", [{"version": "v1", "kind": "Prompt", "data": {"message_id": "m", "content": []}}]),
        ("Grok", [{"type": "user", "content": "Hi", "prompt_index": 0}, {"type": "assistant", "tool_calls": [CALL]}]),
        ("Cursor's command line", [INIT, {"type": "tool_call", "session_id": "s", "call_id": "c", "tool_call": {}}]),
        ("OpenCode's events", [{"type": "tool_use", "sessionID": "ses_1", "part": PART}]),
        ("OpenCode's older storage", SESSION),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("named", [False, True])
def test_it_is_named_as_not_read(tmp_path, name, trace, named):
    message = problem_of(save(tmp_path / "history.md", trace), named=named).message
    assert name in message
    assert "not read" in message


def test_opencodes_older_files_are_no_runs(tmp_path):
    part = save(tmp_path / "storage/part/msg_1/prt_1.json", PART)
    assert read_trace(part).passed_over
    assert "piece of an OpenCode session" in problem_of(part, named=True).message
    (tmp_path / "opencode.db").touch()
    assert "database" in read_trace(save(tmp_path / "storage/session/p/ses_1.json", SESSION)).passed_over
