import json
import sqlite3
from contextlib import closing

import pytest

from agentscope_site.sources.places import find
from tests.readers import more_samples as more
from tests.readers.helpers import ending, run_of, said, save, tools
from tests.sources.stores import insert, open_database, runs_and_problems

SCHEMA = """
DROP TABLE IF EXISTS session_message;
CREATE TABLE session_v2 (id TEXT PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated);
CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE session_part (message_id, session_id, ordinal, time_updated, data);
"""
LATER = more.MS + 60_000


def call(name, arguments, output="", **metadata):
    state = {"status": "completed", "input": arguments, "content": [{"type": "text", "text": output}]}
    return {"type": "tool", "id": "call_0", "name": name, "state": state | {"metadata": metadata}}


def answer(*content):
    tokens = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 80, "write": 10}}
    return {"type": "assistant", "model": {"id": "m2"}, "content": list(content), "tokens": tokens, "cost": 0.5}


def export(*messages, name="ses_1", **info):
    said = [{"type": "user", "text": "Round the tax up"}, *messages]
    numbered = [{"id": f"msg_{name}_v2_{n}", "time": {"created": LATER + n}} | each for n, each in enumerate(said)]
    usual = {"id": name, "location": {"directory": "/srv/shop"}, "time": {"created": more.MS}}
    return {"info": usual | info, "messages": numbered}


def store(connection, session, parts_apart=False):
    info = session["info"]
    row = [info["id"], info.get("parentID"), info["location"]["directory"], None, "2.2.5", more.MS, more.MS]
    connection.execute("INSERT INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    for place, message in enumerate(session["messages"]):
        data, at = {key: value for key, value in message.items() if key not in ("id", "type")}, LATER + place
        for ordinal, part in enumerate(data.pop("content", []) if parts_apart else []):
            row = [message["id"], info["id"], ordinal, at, json.dumps(part)]
            connection.execute("INSERT INTO session_part VALUES (?, ?, ?, ?, ?)", row)
        row = [message["id"], info["id"], message["type"], place, at, at, json.dumps(data)]
        connection.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)


WORK = export(
    answer(
        call(
            "edit", {"path": "tax.py", "oldString": "down", "newString": "up"}, files=[{"patch": "@@ -3 +3 @@\n-a\n+b"}]
        ),
        call("write", {"path": "rate.py", "content": "x = 1"}, "Created file successfully: rate.py"),
        call("shell", {"command": "pytest"}, "1 failed", status="completed", exit=1),
    ),
    {"type": "system", "text": "The available tools have changed."},
    answer({"type": "text", "text": "One test fails."}),
    {"type": "idle", "outcome": "succeeded"},
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "opencode.db"


@pytest.fixture
def agent(path):
    path.parent.mkdir()
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA synchronous=off; {SCHEMA}")
        yield connection


@pytest.fixture
def exported(tmp_path):
    return lambda *messages: run_of(save(tmp_path / "export.json", export(*messages)))


def test_an_export(tmp_path):
    run = run_of(save(tmp_path / "export.json", WORK))
    edit, write, command = tools(run)
    assert (run.title, run.cwd, run.model, run.cost_usd, run.notices) == ("Round the tax up", "/srv/shop", "m2", 1, [])
    assert (run.tokens.input, run.tokens.output) == (200, 14)
    assert (edit.edits[0].diff, write.edits[0].change) == ("@@ -3 +3 @@\n-a\n+b", "add")
    assert (command.command, command.output, command.exit_code, command.status) == ("pytest", "1 failed", 1, "error")


@pytest.mark.parametrize("parts_apart", [False, True])
def test_a_session_is_the_same_run_as_its_export(tmp_path, path, agent, parts_apart):
    store(agent, WORK, parts_apart)
    from_export = run_of(save(tmp_path / "export.json", WORK))
    [run], problems = runs_and_problems(path.parent)
    assert (run.id, run.steps, run.tokens, problems) == (from_export.id, from_export.steps, from_export.tokens, [])


def test_a_part_that_changes_gives_a_new_fingerprint(path, agent):
    store(agent, WORK, parts_apart=True)
    [before], _ = find([path], (), path.parent)
    agent.execute("UPDATE session_part SET time_updated = time_updated + 1 WHERE ordinal = 2")
    [after], _ = find([path], (), path.parent)
    assert before.fingerprint() != after.fingerprint()


def test_a_session_that_goes_on_after_the_upgrade_keeps_its_anchors(path):
    with closing(open_database(path)) as connection:
        insert(connection, more.opencode())
        [before], _ = runs_and_problems(path)
        connection.executescript(SCHEMA)
        copies = [answer() | {"id": message["info"]["id"]} for message in more.opencode()["messages"]]
        store(connection, export(*copies, answer(call("shell", {"command": "pytest"}, exit=0))))
        [after], _ = runs_and_problems(path)
    assert (after.id, after.steps[:-2], after.tokens.input) == (before.id, before.steps, before.tokens.input + 100)
    assert after.steps[-1].tool.exit_code == 0


def test_a_sub_agent_nests(path, agent):
    store(agent, export(answer(call("subagent", {"agent": "general"}, sessionID="ses_2"))))
    store(agent, export(answer(call("shell", {"command": "pytest"}, exit=1)), name="ses_2", parentID="ses_1"))
    [run], _ = runs_and_problems(path)
    assert [step.kind for step in run.steps[1].children] == ["prompt", "tool"]


def test_a_background_command_ends_with_its_notice(exported):
    started = answer(call("shell", {"command": "pytest"}, "Command moved", status="running", shellID="sh_1"))
    words = '<shell id="sh_1" state="completed" command="pytest">\n1 failed\n</shell>'
    notice = {"type": "synthetic", "text": words, "metadata": {"shellID": "sh_1", "exit": 1}}
    assert [(tool.status, tool.exit_code) for tool in tools(exported(started))] == [("pending", None)]
    run = exported(started, notice)
    assert [(tool.status, tool.output) for tool in tools(run)] == [("error", "1 failed")]
    assert said(run, "prompt") == ["Round the tax up"]


@pytest.mark.parametrize(
    ("state", "status"),
    [
        ({"metadata": {"timeout": True}}, "interrupted"),
        ({"metadata": {"signal": "SIGKILL"}}, "interrupted"),
        ({"status": "error", "error": {"type": "permission.rejected", "message": "No"}}, "denied"),
        ({"status": "running"}, "pending"),
    ],
)
def test_a_command_that_did_not_end_by_itself(exported, state, status):
    part = call("shell", {"command": "pytest"})
    assert tools(exported(answer(part | {"state": part["state"] | state})))[0].status == status


def test_the_users_command_is_a_note_and_a_failed_turn_ends_the_run(exported):
    typed = {"type": "shell", "command": "ls", "output": {"output": "tax.py"}}
    run = exported(typed, {"type": "idle", "outcome": "failed", "error": {"type": "provider.auth", "message": "401"}})
    assert (tools(run), said(run, "event"), ending(run)) == ([], ["The user ran: ls\ntax.py", "401"], "model-error")
