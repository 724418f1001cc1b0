"""This computer's sessions, in a home folder of the test's own."""

import json
import os
from contextlib import closing

import platformdirs
import pytest

from agentscope_site.sources.files import zstd
from agentscope_site.sources.local import local_sessions
from agentscope_site.sources.working_folder import dashed
from tests.readers import more_samples as more
from tests.readers import samples
from tests.readers.helpers import save, serialised
from tests.sessions import Session
from tests.sites import run_cli
from tests.sources.stores import insert, open_database, state_of

VARIABLES = """CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME CURSOR_DATA_DIR PI_CODING_AGENT_DIR OPENCODE_DB
    PI_CODING_AGENT_SESSION_DIR OPENHANDS_PERSISTENCE_DIR OPENHANDS_CONVERSATIONS_DIR XDG_DATA_HOME XDG_CONFIG_HOME"""
FORMATS = [
    "claude-code-session",
    "codex-rollout",
    "copilot-cli",
    "cursor",
    "gemini-cli",
    "opencode",
    "pi",
    "vscode-chat",
]


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in VARIABLES.split():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def work_in(home, folder, number=0):
    """Every agent saves a session that ran in `folder`, and a file that is no session."""

    def put(path, trace, serial):
        own = f"019d0000-0000-7000-8000-0000000000{number}{serial}"
        text = serialised(trace).replace(samples.ID, own).replace("/srv/shop", str(folder)).encode()
        path = home / str(path).format(id=own)
        save(path.parent.parent / "settings.json", {"theme": "dark"})
        return save(path, zstd.compress(text) if path.suffix == ".zst" else text)

    Session(cwd=str(folder)).say("ok").write(home / ".claude/projects" / dashed(str(folder)))
    meta = {"type": "session_meta", "payload": {"id": samples.ID, "cwd": "/srv/shop"}}
    put(".codex/sessions/2026/03/02/rollout-{id}.jsonl.zst", [meta, *samples.codex_rollout()[1:]], 1)
    put(".copilot/session-state/{id}/events.jsonl", more.copilot_cli(), 2)
    put(f".cursor/projects/{dashed(str(folder))}/agent-transcripts/{{id}}/{{id}}.jsonl", more.cursor(), 3)
    put(".pi/agent/sessions/--shop--/{id}.jsonl", more.pi_session({"role": "user", "content": str(number)}), 4)
    chat = put(f".gemini/tmp/p{number}/chats/session-1.json", samples.gemini(), 5)
    (chat.parent.parent / ".project_root").write_text(str(folder))
    storage = platformdirs.user_config_path("Code") / "User/workspaceStorage" / str(number)
    put(storage / "chatSessions/{id}.jsonl", more.vscode_change_log(), 6)
    save(storage / "workspace.json", {"folder": folder.as_uri()})
    with closing(open_database(home / f".local/share/opencode/opencode-{number}.db")) as connection:
        insert(connection, more.opencode(name=f"ses_{number}", directory=str(folder)))


def analyzed():
    result = run_cli("analyze", "--local", "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["runs"], result.stderr


def test_every_agents_sessions_are_found_and_nothing_is_written(home, tmp_path):
    work_in(home, tmp_path / "shop")
    (home / ".factory/sessions").mkdir(parents=True)
    before = state_of(home)
    runs, notes = analyzed()
    assert sorted(run["format"] for run in runs) == FORMATS
    assert all(run["source"].startswith("~/") for run in runs)
    assert "Factory Droid" in notes
    assert state_of(home) == before


@pytest.mark.parametrize(
    ("variable", "usual"),
    [
        ("CLAUDE_CONFIG_DIR", ".claude"),
        ("CODEX_HOME", ".codex"),
        ("COPILOT_HOME", ".copilot"),
        ("CURSOR_DATA_DIR", ".cursor"),
        ("GEMINI_CLI_HOME", ".gemini"),
        ("PI_CODING_AGENT_DIR", ".pi/agent"),
        ("PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions"),
        ("XDG_DATA_HOME", ".local/share"),
        ("OPENCODE_DB", ".local/share/opencode/opencode-0.db"),
    ],
)
def test_an_agents_own_variable_is_honoured(home, tmp_path, monkeypatch, variable, usual):
    work_in(home, tmp_path / "shop")
    moved = (home / usual).rename(tmp_path / usual.rpartition("/")[2])
    assert len(local_sessions()[0]) == len(FORMATS) - 1
    monkeypatch.setenv(variable, str(tmp_path if variable == "GEMINI_CLI_HOME" else moved))
    assert len(local_sessions()[0]) == len(FORMATS)


def test_only_sessions_that_ran_in_a_folder_or_below_it_are_picked(home, tmp_path):
    folders = [tmp_path / "shop", tmp_path / "shop" / "my.api", tmp_path / "shop-secret", tmp_path]
    for number, folder in enumerate(folders):
        folder.mkdir(exist_ok=True)
        work_in(home, folder, number)
    (tmp_path / "link").symlink_to(folders[0])
    counts = [len(local_sessions(within=[folder])[0]) / len(FORMATS) for folder in (*folders, tmp_path / "link")]
    assert counts == [2, 1, 1, 4, 2]


def test_a_folder_that_a_prompt_names_does_not_count(home, tmp_path):
    Session(f'Look at {{"cwd": "{tmp_path}"}} {"x" * 50_000}').say("ok").write(home / ".claude/projects/p")
    assert local_sessions(within=[tmp_path]) == ([], [])
    assert len(local_sessions(within=[tmp_path.joinpath("/srv")])[0]) == 1


def test_the_newest_comes_first(home):
    for age in (1, 3, 2):
        os.utime(Session(str(age)).say("ok").write(home / ".claude/projects/p", f"{age}.jsonl"), (age, age))
    assert [item.path.stem for item in local_sessions()[0]] == ["3", "2", "1"]


def test_analyze_needs_a_path_or_local(home):
    assert run_cli("analyze").exit_code == 2
    assert run_cli("analyze", "--local").exit_code == 1
