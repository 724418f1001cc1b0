"""`publish` with no path."""

import pytest

from agentscope_site.capture.clone import Clone, Consent
from tests.publishing.fake_github import REPOSITORY
from tests.publishing.helpers import (
    BRANCH,
    PASSED,
    TAX_AFTER,
    TAX_BEFORE,
    archived_ids,
    archived_paths,
    every_object,
    git,
    push,
    rounds_tax,
    verified,
)
from tests.sessions import Session
from tests.sites import run_cli


@pytest.fixture
def sessions(repo, claude_folder, monkeypatch):
    """On the pushed branch `fix`: the session behind it, one of the same clone, and the same work in another."""
    monkeypatch.setenv("GITHUB_TOKEN", "fake")
    monkeypatch.setenv("GITHUB_REPOSITORY", REPOSITORY)
    push(repo, {"src/tax.py": TAX_BEFORE})
    git(repo, "switch", "--quiet", "--create", "fix")
    push(repo, {"src/tax.py": TAX_AFTER})
    made = (
        rounds_tax(cwd=str(repo)).shell("pytest -q", PASSED),
        Session("Draft my notice", cwd=str(repo), branch="other").edit("notice.md"),
        rounds_tax("Round it for another client", cwd="/srv/other"),
    )
    for session in made:
        session.write(claude_folder)
    return made


def test_the_branchs_sessions_go_to_its_pull_request(sessions, remote, github):
    github.open_pull(7)
    github.add_pull(8, ["src/tax.py"], branch="other")
    result = run_cli("publish")
    assert (result.exit_code, archived_ids(remote)) == (0, {sessions[0].id})
    assert f"pulls/7/{sessions[0].id}" in archived_paths(remote)
    assert github.dispatches == [("agentscope-site.yml", {}), ("agentscope-ingest.yml", {"pr": "7"})]


@pytest.mark.parametrize("is_stacked", [False, True])
def test_the_upstreams_pull_request_counts_only_for_the_same_code(sessions, repo, remote, github, is_stacked):
    github.open_pull(7)
    git(repo, "switch", "--quiet", "--create", "mine", "--track", "origin/fix")
    if is_stacked:
        git(repo, "commit", "--quiet", "--allow-empty", "--message", "More")
    assert run_cli("publish").exit_code == 0
    assert (f"pulls/7/{sessions[0].id}" in archived_paths(remote)) != is_stacked


def test_they_are_stored_when_the_pull_request_cannot_be_found(sessions, remote, github):
    github.fail("GET", "/pulls", 401)
    assert (run_cli("publish").exit_code, archived_ids(remote)) == (0, {sessions[0].id})


def test_a_branch_with_no_session_says_so(sessions, repo, remote):
    git(repo, "switch", "--quiet", "main")
    result = run_cli("publish")
    assert (result.exit_code, "no session on this computer" in result.stderr, archived_ids(remote)) == (1, True, set())


def test_the_start_of_an_id_names_a_session_or_a_configured_trace(sessions, tmp_path, repo, remote):
    committed, given = verified("Committed"), verified("Given")
    committed.write(repo / "traces")
    result = run_cli("publish", sessions[1].id[:4].upper(), committed.id[:6], given.write(tmp_path))
    assert (result.exit_code, archived_ids(remote)) == (0, {sessions[1].id, committed.id, given.id})


def test_a_slip_or_another_repositorys_session_is_refused(sessions, remote):
    for name in (sessions[0].id[:3], sessions[2].id, "missing.jsonl"):
        result = run_cli("publish", sessions[0].id, name)
        assert (result.exit_code, name in result.stderr, archived_ids(remote)) == (2, True, set())


def test_it_goes_where_enable_sends_and_is_redacted_as_there(sessions, tmp_path, repo, remote):
    git(tmp_path, "init", "--quiet", "--bare", "archive.git")
    (tmp_path / "team.yml").write_text("plugins: [{agentscope: {redact: {patterns: [nearest cent]}}}]\n")
    enabled = run_cli("enable", "--yes", "--remote", tmp_path / "archive.git", "--config", tmp_path / "team.yml")
    assert (enabled.exit_code, run_cli("publish").exit_code) == (0, 0)
    assert (archived_ids(tmp_path / "archive.git"), archived_ids(remote)) == ({sessions[0].id}, set())
    assert b"nearest cent" not in every_object(tmp_path / "archive.git")


def test_the_consent_to_a_public_archive_covers_the_branchs_sessions_alone(sessions, remote, github):
    github.private = False
    assert run_cli("publish").exit_code == 1
    Clone.find().record(Consent(remote="origin", branch=BRANCH, public_traces=True, config=None))
    assert (run_cli("publish", sessions[1].id).exit_code, run_cli("publish").exit_code) == (1, 0)
    assert archived_ids(remote) == {sessions[0].id}
