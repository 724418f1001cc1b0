"""`content: summary` shows nothing that a person or the agent wrote."""

import pytest

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import FileEdit
from agentscope_site.rendering.content import as_shown
from tests.run_page.runs import call, made_run
from tests.sessions import Session
from tests.sites import build_site, readable_text, run_cli

PRIVATE = ("zebracorn", "quokkafish", "I get this error", "narwhal")


def private_session(branch="fix/rounding"):
    session = Session("I get this error:\nzebracorn is not defined", branch=branch)
    session.edit("src/tax.py").shell("git push --force origin main -o narwhal")
    return session.shell("pytest", "3 passed in 0.1s").say("All tests pass, quokkafish.")


def assert_private(text):
    assert "tax.py on fix/rounding" in text
    assert [word for word in PRIVATE if word in text] == []


def test_a_site_has_no_prompt_or_reply(tmp_path):
    private_session().write(tmp_path / "traces")
    text = readable_text(build_site(tmp_path / "traces", tmp_path, "--content", "summary"))
    assert_private(text)
    assert "risky-command" in text


def test_an_export_has_no_prompt_or_reply(tmp_path):
    run_cli("export", private_session().write(tmp_path), "-o", tmp_path / "out" / "run.html")
    assert_private(readable_text(tmp_path / "out"))


@pytest.mark.parametrize("command", ["analyze A", "analyze A --json", "compare A B", "compare A B --json"])
def test_a_command_prints_no_prompt_or_reply(tmp_path, command):
    config = tmp_path / "mkdocs.yml"
    config.write_text("site_name: Runs\nplugins:\n  - agentscope:\n      content: summary\n")
    traces = {"A": private_session().write(tmp_path), "B": private_session("main").write(tmp_path)}
    assert_private(run_cli(*(traces.get(word, word) for word in command.split()), "--config", config).output)


@pytest.mark.parametrize(
    ("lines_added", "branch", "title"),
    [
        ({}, None, "Run aaaaaaaa"),
        ({}, "main", "Run aaaaaaaa on main"),
        ({"src/tax.py": 1}, None, "tax.py"),
        ({"README.md": 9, "a/small.py": 1, "b/big.py": 5}, "main", "big.py, small.py and 1 more on main"),
        ({"a/mod.rs": 1, "b/mod.rs": 1}, None, "mod.rs and 1 more"),
    ],
)
def test_the_title_names_the_branch_and_the_largest_changes_to_code(lines_added, branch, title):
    edits = [FileEdit(path=path, diff="+x = 1\n" * lines) for path, lines in lines_added.items()]
    run = made_run(call(1, "edit", edits=edits), branch=branch)
    analysis = assess(run, TrustSettings())
    assert as_shown(run, analysis, "summary")[0].title == title
    assert as_shown(run, analysis, "summary", prompt_titles=True)[0].title == "A task"
