import shutil
import sqlite3
from contextlib import closing

import pytest

from agentscope_site.sources import items, sqlite
from agentscope_site.sources.items import SourceError
from agentscope_site.sources.places import find
from tests.readers import more_samples as more
from tests.readers.helpers import run_of, save
from tests.sessions import Session
from tests.sources.stores import insert, open_database, runs_and_problems, state_of


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "opencode.db"


@pytest.fixture
def agent(path):
    """The agent's own connection, with one session that is still only in the write-ahead log."""
    with closing(open_database(path)) as connection:
        insert(connection, more.opencode())
        yield connection


def fingerprints(path):
    return [item.fingerprint() for item in find([path], (), path.parent)[0]]


def test_a_session_is_the_same_run_as_its_export(tmp_path, path, agent):
    exported = run_of(save(tmp_path / "export.json", more.opencode()))
    [run], problems = runs_and_problems(path.parent)
    assert (run.id, run.steps, run.tokens, problems) == (exported.id, exported.steps, exported.tokens, [])
    assert run.source.endswith("opencode.db#ses_1")


@pytest.mark.parametrize("state", ["running", "closed", "copied with its log"])
def test_reading_leaves_the_folder_as_it_was(tmp_path, path, agent, state):
    folder = path.parent
    if state == "closed":
        agent.close()
    elif state != "running":
        folder = shutil.copytree(folder, tmp_path / "copy #1?", ignore=shutil.ignore_patterns("*-shm"))
    before = state_of(folder)
    runs, problems = runs_and_problems(folder)
    assert (len(runs), problems, state_of(folder)) == (1, [], before)


def test_only_the_session_that_changed_gets_a_new_fingerprint(path, agent):
    insert(agent, more.opencode(name="ses_2"))
    first, second = fingerprints(path)
    agent.execute("UPDATE part SET time_updated = time_updated + 1 WHERE id = 'pses_21'")
    assert [one == other for one, other in zip(fingerprints(path), (first, second), strict=True)] == [True, False]


def test_sub_agents_nest_under_their_session(path, agent):
    insert(agent, more.opencode_session(more.opencode_call("task", {}, sessionId="ses_3"), name="ses_2"))
    insert(agent, more.opencode(name="ses_3", parentID="ses_2"))
    insert(agent, more.opencode(name="ses_4", parentID="ses_2"))
    parent = max(runs := runs_and_problems(path)[0], key=lambda run: run.tokens.input)
    assert (len(runs), parent.tokens.input) == (2, 700)
    assert [len(step.children) for step in parent.steps] == [0, 4, 4]


def test_no_other_table_can_be_read(path, agent):
    with pytest.raises(SourceError, match="prohibited"), sqlite.snapshot(path, ["session"]) as connection:
        connection.execute("SELECT value FROM credential")


def test_a_damaged_row_is_a_notice(path, agent):
    agent.execute("""UPDATE part SET data = '{"type": "to' WHERE id = 'pses_11'""")
    [run], _ = runs_and_problems(path)
    assert (len(run.steps), [notice.hides_activity for notice in run.notices]) == (3, [True])


def test_a_locked_database_is_a_problem_and_the_rest_is_read(path, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_S", 0)
    with closing(open_database(path, journal="delete")) as connection:
        Session().say("ok").write(path.parent)
        connection.execute("BEGIN EXCLUSIVE")
        runs, [problem] = runs_and_problems(path.parent)
    assert len(runs) == 1
    assert "locked" in problem


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_database_is_a_problem(path, agent, kept):
    agent.close()
    path.write_bytes(path.read_bytes()[:kept] + b"\xff" * 3000)
    runs, [problem] = runs_and_problems(path.parent)
    assert runs == []
    assert "damaged" in problem


def test_a_session_over_the_limit_is_refused(path, agent, monkeypatch):
    monkeypatch.setattr(items, "MAX_BYTES", 100)
    assert "over the limit" in runs_and_problems(path)[1][0]


def test_another_programs_database_is_passed_over_unless_named(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    assert runs_and_problems(tmp_path) == ([], [])
    assert "not OpenCode's" in runs_and_problems(tmp_path / "shop.sqlite")[1][0]
