import pytest

from tests.review.clones import Clone


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The current folder, with a home that holds no sessions and no git configuration."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    made = Clone(tmp_path)
    monkeypatch.chdir(made.folder)
    return made
