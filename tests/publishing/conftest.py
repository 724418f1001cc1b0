import json
import os
import re
import time
from types import SimpleNamespace

import pytest

from agentscope_site.publishing import deploying
from agentscope_site.publishing import github as github_module
from tests.publishing.fake_actions import FakeActions
from tests.publishing.fake_github import REPOSITORY, FakeGitHub
from tests.publishing.helpers import git
from tests.sites import serving


@pytest.fixture(autouse=True)
def github(monkeypatch, tmp_path):
    """A fake GitHub, in an environment that can reach no real one and holds none of the user's git settings."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GIT_", "AGENTSCOPE_", "RUNNER_", "ACTIONS_")):
            monkeypatch.delenv(name)
    fake = FakeGitHub()
    monkeypatch.setenv("GITHUB_API_URL", fake.url)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.invalid")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-01T12:00:00Z")  # the day of the invented sessions
    monkeypatch.chdir(tmp_path)
    yield fake
    fake.close()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that were to be spent waiting for GitHub. None really are."""
    seconds = []
    for module in (github_module, deploying):
        monkeypatch.setattr(module, "time", SimpleNamespace(time=time.time, sleep=seconds.append))
    return seconds


@pytest.fixture
def claude_folder(tmp_path, monkeypatch):
    """Where Claude Code keeps a project's sessions, in a home that holds nothing else."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home/.claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(tmp_path / "shop"))


@pytest.fixture
def remote(tmp_path, github):
    git(tmp_path, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", "remote.git")
    git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    github.remote = tmp_path / "remote.git"
    return github.remote


@pytest.fixture
def repo(tmp_path, remote, monkeypatch):
    """The current folder: a repository with one commit, whose origin is `remote`."""
    folder = tmp_path / "shop"
    git(tmp_path, "init", "--quiet", "--template=", "--initial-branch=main", "shop")
    (folder / "README.md").write_text("A shop.\n")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message", "Start")
    git(folder, "remote", "add", "origin", "../remote.git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def actions(tmp_path, repo, github):
    """GitHub Actions and a public Pages site, for the workflows on the remote's main branch."""
    github.live_site = tmp_path / "pages" / "shop"
    github.live_site.mkdir(parents=True)
    with serving(github.live_site) as url:
        github.pages = {"html_url": url, "public": True, "build_type": "workflow"}
        yield FakeActions(github, tmp_path / "runner")


@pytest.fixture
def in_job(monkeypatch, tmp_path):
    """Sets the variables of an Actions job with the given event. Returns the files that the job may write."""

    def in_job(event):
        files = SimpleNamespace(**{name: tmp_path / f"job-{name}" for name in ("event", "output", "summary")})
        files.event.write_text(json.dumps(event))
        files.output.write_text("")
        variables = {"TOKEN": "fake", "REPOSITORY": REPOSITORY, "RUN_ID": "42", "ACTIONS": "true"}
        variables |= {"EVENT_PATH": files.event, "OUTPUT": files.output, "STEP_SUMMARY": files.summary}
        for name, value in variables.items():
            monkeypatch.setenv(f"GITHUB_{name}", str(value))
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
        return files

    return in_job
