import os
import subprocess
import sys

import pytest

from agentscope_site.plugin.options import OptionsError, load_project
from tests.sessions import Session

TEAM_CONFIG = "plugins:\n  - agentscope:\n      redact: {patterns: ['ACME-\\d+']}\n"


@pytest.fixture
def inner(tmp_path, monkeypatch):
    """The current folder, two levels down in a repository."""
    (tmp_path / "shop/.git").mkdir(parents=True)
    folder = tmp_path / "shop/src/tax"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def patterns():
    return load_project(None).settings.redact.patterns


def test_settings_hold_in_every_folder_of_the_repository(inner):
    (inner.parents[1] / "mkdocs.yml").write_text(TEAM_CONFIG)
    assert patterns() == (r"ACME-\d+",)
    assert load_project(None).settings.traces == (inner.parents[1] / "traces",)


def test_another_sites_config_does_not_hide_the_teams(inner):
    (inner.parents[1] / "mkdocs.yml").write_text(TEAM_CONFIG)
    (inner / "mkdocs.yml").write_text("plugins: [search]")
    assert patterns() == (r"ACME-\d+",)
    (inner / "mkdocs.yml").write_text("plugins: [search, agentscope]")
    assert patterns() == ()


def test_a_config_above_the_repository_is_not_ours(inner, tmp_path):
    (tmp_path / "mkdocs.yml").write_text(TEAM_CONFIG)
    assert load_project(None).root is None


def test_inherited_settings_are_merged(inner):
    (inner.parent / "base.yml").write_text("plugins: {agentscope: {redact: {patterns: [x]}}}")
    (inner / "mkdocs.yml").write_text("INHERIT: ../base.yml\nplugins: {agentscope: {content: summary}}")
    assert (patterns(), load_project(None).settings.content) == (("x",), "summary")


@pytest.mark.parametrize(("parent", "cause"), [("mkdocs.yml", "inherits from itself"), ("gone.yml", "gone.yml")])
def test_a_bad_parent_config_is_named(inner, parent, cause):
    (inner / "mkdocs.yml").write_text(f"INHERIT: {parent}")
    with pytest.raises(OptionsError, match=cause):
        load_project(None)


def test_reading_the_settings_needs_no_mkdocs():
    script = "import sys, agentscope_site.cli.common; sys.exit('mkdocs' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("command", [["analyze", "{}"], ["compare", "{}", "{}"], ["summarize", "--dry-run", "{}"]])
def test_output_is_whole_under_a_windows_code_page(tmp_path, command):
    trace = Session("修复 → rounding").say("Done.").write(tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", "agentscope_site", *(word.format(trace) for word in command)],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        cwd=tmp_path,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert "修复 → rounding" in done.stdout.decode()
