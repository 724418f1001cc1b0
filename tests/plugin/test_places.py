"""Sites of this computer's sessions, and of a repository's refs."""

import sqlite3
from contextlib import closing

import pytest

from tests.plugin.test_mkdocs_site import mkdocs_site
from tests.readers import more_samples as more
from tests.servers import eventually, server
from tests.sessions import Session
from tests.sites import run_cli, soup
from tests.sources.stores import commit, insert
from tests.sources.test_git_refs import ENTIRE, checkpoint
from tests.sources.test_local import FORMATS, home, work_in  # noqa: F401

pytestmark = pytest.mark.usefixtures("home")


def summary_of_build(tmp_path, *places):
    result = run_cli("build", *places, "-o", tmp_path / "site", "--cache-dir", tmp_path / "cache", "--strict")
    assert result.exit_code == 0, result.output
    return next(line for line in result.stderr.splitlines() if "; read " in line)


def add_opencode_session(home_folder, name):
    with closing(sqlite3.connect(home_folder / ".local/share/opencode/opencode-0.db")) as connection, connection:
        insert(connection, more.opencode(name=name))


def save_checkpoints(repository, *titles):
    files = {}
    for number, title in enumerate(titles):
        files |= checkpoint(f"ab/cdef01234{number}/0/", Session(title).say("ok").rows, title)
    commit(repository, ENTIRE, files, at=len(titles))


def test_a_build_has_every_agents_sessions_and_reads_only_what_changed(tmp_path):
    work_in(tmp_path / "home", tmp_path / "shop")
    assert summary_of_build(tmp_path, "--local") == "8 runs; read 8 new or changed files"
    assert len(soup(tmp_path / "site/index.html").select("#ix-runs tbody tr")) == len(FORMATS)
    add_opencode_session(tmp_path / "home", "ses_later")
    assert summary_of_build(tmp_path, "--local") == "9 runs; read 1 new or changed file"


def test_a_computer_without_sessions_is_told_where_they_were_looked_for(tmp_path):
    result = run_cli("build", "--local", "-o", tmp_path / "site")
    assert result.exit_code == 1
    assert "no run was found in any agent's usual folder" in result.stderr


def test_a_build_of_a_repository_reads_only_new_checkpoints(tmp_path):
    save_checkpoints(tmp_path / "shop", "First")
    assert summary_of_build(tmp_path, f"git:{tmp_path / 'shop'}") == "1 run; read 1 new or changed file"
    save_checkpoints(tmp_path / "shop", "First", "Second")
    assert summary_of_build(tmp_path, f"git:{tmp_path / 'shop'}") == "2 runs; read 1 new or changed file"


def test_serve_follows_agents_folders_their_databases_and_refs(tmp_path):
    save_checkpoints(tmp_path / "shop", "First")
    with server(tmp_path, "agentscope_site", "serve", "--local", "git:shop", "--port", "{port}") as client:

        def await_rows(count):
            eventually(lambda: client.get("").text.count(" data-run=") == count)

        await_rows(1)
        work_in(tmp_path / "home", tmp_path / "work")
        await_rows(1 + len(FORMATS))
        add_opencode_session(tmp_path / "home", "ses_later")
        save_checkpoints(tmp_path / "shop", "First", "Second")
        await_rows(3 + len(FORMATS))
        assert "Second" in client.get(f"runs/{Session('Second').id}/").text


def test_the_plugin_takes_a_repository_relative_to_its_configuration(tmp_path):
    save_checkpoints(tmp_path / "shop", "First")
    site = mkdocs_site(tmp_path, {"traces": ["git:shop"]})
    assert soup(site / "runs" / Session("First").id / "index.html").title.string == "First - Shop"
