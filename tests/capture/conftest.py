import os
import subprocess

import pytest
from click.testing import CliRunner

from agentscope_site.cli.main import main
from tests.publishing.conftest import github, remote, repo, waits  # noqa: F401
from tests.publishing.helpers import archived_ids, git
from tests.sessions import Session

AGENT_VARIABLES = ("CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "COPILOT_", "CURSOR_", "PI_", "XDG_CONFIG")


class Developer:
    """Someone with a clone, a home folder and an agent."""

    def __init__(self, folder, home, remote):  # noqa: F811
        self.folder, self.home, self.remote = folder, home, remote

    def run(self, *arguments, answer=None):
        return CliRunner().invoke(main, arguments, input=answer)

    def session(self, prompt, **options):
        branch = git(self.folder, "branch", "--show-current").strip()
        return Session(prompt, **{"cwd": str(self.folder), "branch": branch} | options)

    def keep(self, session):
        session.write(self.home / ".claude/projects" / session.cwd.replace("/", "-"))
        return session

    def work(self, name="tax", **options):
        """An agent writes and tests a file, which is then committed."""
        code = f"def {name}_total(amount, {name}_rate):\n    return round(amount * {name}_rate, 2)\n"
        session = self.session(f"Add the {name} total", **options)
        session.call("Write", {"file_path": f"{session.cwd}/{name}.py", "content": code})
        self.commit(f"{name}.py", code)
        return self.keep(session.shell("pytest -q", "3 passed in 0.10s").say("Done."))

    def commit(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)
        git(self.folder, "add", path)
        git(self.folder, "commit", "--quiet", "--message", f"Write {path}")

    def push(self, *options, to="origin", **variables):
        command = ["git", "push", *options, to, "HEAD"]
        return subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True)

    @property
    def published(self):
        return archived_ids(self.remote)


@pytest.fixture
def developer(repo, remote, tmp_path, monkeypatch):  # noqa: F811
    """On a new branch, in a scratch home."""
    for name in [name for name in os.environ if name.startswith(AGENT_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    git(repo, "push", "--quiet", "origin", "main")
    git(repo, "switch", "--quiet", "--create", "fix")
    return Developer(repo, tmp_path / "home", remote)


@pytest.fixture
def enabled(developer):
    result = developer.run("enable", "--yes")
    assert result.exit_code == 0, result.output
    return developer
