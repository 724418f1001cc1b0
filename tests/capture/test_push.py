"""What a push publishes, with real git."""

import sys

import pytest

from agentscope_site.capture.pushes import asks_for_dry_run
from tests.publishing.helpers import archived_run, every_object, git, hook


def test_a_push_publishes_the_sessions_behind_it_and_no_other(enabled):
    writer = enabled.work()
    enabled.keep(enabled.session("Plan my holiday").say("Gladly."))
    enabled.keep(enabled.session("Try a cart").edit("cart.py", "items = []", "items = load_saved_cart(user)"))
    elsewhere = enabled.session("The same code for a client", cwd="/srv/client")
    enabled.keep(elsewhere.call("Write", {"file_path": "tax.py", "content": (enabled.folder / "tax.py").read_text()}))
    pushed = enabled.push()
    assert pushed.returncode == 0
    assert enabled.published == {writer.id}
    assert f"agentscope-site: added: {writer.id[:8]} Add the tax total" in pushed.stderr


def test_only_what_is_new_is_sent_again(enabled):
    writer = enabled.work()
    enabled.push()
    enabled.commit("NOTES.md", "Rounded.\n")
    assert "agentscope-site" not in enabled.push().stderr

    enabled.keep(writer.prompt("Thanks").say("Welcome."))
    assert "updated" in enabled.push().stderr
    assert archived_run(enabled.remote, writer.id).steps[-1].text == "Welcome."


def test_a_session_that_only_tested_the_code_follows_with_nothing_to_push(enabled):
    code = "def tax_total(amount, rate):\n    return round(amount * rate, 2)\n"
    writer = enabled.keep(enabled.session("Add tax").call("Write", {"file_path": "tax.py", "content": code}))
    enabled.commit("tax.py", code)
    enabled.push()
    tester = enabled.keep(enabled.session("Test it", start="2026-03-02T10:00:00Z").shell("pytest", "3 passed in 0.1s"))
    enabled.push()
    assert enabled.published == {writer.id, tester.id}


def test_a_dry_run_a_skipped_push_and_a_backup_publish_nothing(enabled, tmp_path):
    writer = enabled.work()
    git(tmp_path, "init", "--quiet", "--bare", "backup.git")
    git(enabled.folder, "config", "alias.rehearse", "push -n")
    assert enabled.push("--dry-run").returncode == 0
    git(enabled.folder, "rehearse", "origin", "HEAD")
    assert enabled.push(to=str(tmp_path / "backup.git")).returncode == 0
    assert enabled.push(AGENTSCOPE_SKIP="1").returncode == 0
    assert enabled.published == set()
    enabled.push()
    assert enabled.published == {writer.id}


@pytest.mark.parametrize(
    ("line", "is_dry"),
    [("-n", True), ("-un origin", True), ("--dry", True), ("--no-verify -u", False), ("-n --no-dry-run", False)],
)
def test_each_spelling_of_a_dry_run(line, is_dry):
    assert asks_for_dry_run(["git", "push", *line.split()]) is is_dry


def test_what_was_refused_goes_with_the_next_push_of_any_branch(enabled):
    git(enabled.folder, "switch", "--quiet", "main")
    first = enabled.work()
    hook(enabled.remote, "pre-receive", "! grep -q agentscope-traces")
    pushed = enabled.push()
    assert (pushed.returncode, enabled.published) == (0, set())
    assert "the next push tries again" in pushed.stderr

    hook(enabled.remote, "pre-receive", "true")
    git(enabled.folder, "switch", "--quiet", "--create", "cart")
    second = enabled.work("cart")
    enabled.push()
    assert enabled.published == {first.id, second.id}


def test_the_push_succeeds_once_the_package_is_gone(enabled):
    script = enabled.folder / ".git/agentscope/pre-push"
    script.write_text(script.read_text().replace(sys.executable, "/gone/python"))
    enabled.work()
    pushed = enabled.push()
    assert (pushed.returncode, enabled.published) == (0, set())
    assert "did not run" in pushed.stderr


def test_a_work_tree_shares_the_hook_and_its_sessions_count(enabled, tmp_path):
    git(enabled.folder, "worktree", "add", "--quiet", "-b", "side", str(tmp_path / "side"))
    enabled.folder = tmp_path / "side"
    writer = enabled.work()
    enabled.push()
    assert enabled.published == {writer.id}


def test_the_teams_redaction_holds_on_a_branch_without_its_settings(developer):
    developer.commit("mkdocs.yml", "plugins:\n  - agentscope:\n      redact: {patterns: ['ACME-\\d+']}\n")
    developer.run("enable", "--yes")
    git(developer.folder, "worktree", "add", "--quiet", "-b", "old", "../old", "main")
    developer.folder = developer.folder.parent / "old"
    writer = developer.keep(developer.work().say("See ACME-4471."))
    developer.push()
    assert developer.published == {writer.id}
    assert b"ACME-4471" not in every_object(developer.remote)


def test_wrong_settings_stop_the_sessions_and_not_the_push(enabled):
    enabled.work()
    enabled.commit("mkdocs.yml", "plugins: [{agentscope: {redcat: {}}}]\n")
    pushed = enabled.push()
    assert (pushed.returncode, enabled.published) == (0, set())
    assert "redcat: no such option" in pushed.stderr
