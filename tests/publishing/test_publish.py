import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentscope_site.archive.runs import collect_runs
from agentscope_site.publishing import store
from agentscope_site.publishing.branch import open_branch
from agentscope_site.publishing.destination import Destination, Readers
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.github import repository_at
from agentscope_site.publishing.layout import run_path
from agentscope_site.publishing.packing import pack, unpack
from agentscope_site.publishing.sending import send_runs
from agentscope_site.settings import Settings
from tests.publishing.fake_github import REPOSITORY
from tests.publishing.helpers import (
    BRANCH,
    SECRET,
    archived_ids,
    archived_paths,
    archived_run,
    every_object,
    falsely_claimed,
    git,
    hook,
    small_run,
    verified,
)
from tests.sites import build_site, run_cli, soup


@pytest.fixture
def trace(tmp_path, repo):
    return verified().write(tmp_path / "sessions")


@pytest.fixture
def signed_in(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "fake")
    monkeypatch.setenv("GITHUB_REPOSITORY", REPOSITORY)


def commits(remote):
    return int(git(remote, "rev-list", "--count", BRANCH))


def test_publishing_changes_no_byte_of_the_users_repository(repo, remote, trace):
    (repo / "mkdocs.yml").write_text("site_url: https://example.com/shop\nplugins: [{agentscope: {path: a/b}}]\n")
    git(repo, "add", "mkdocs.yml")
    (repo / "README.md").write_text("Not staged.\n")
    hook(repo / ".git", "pre-push", "exit 1")
    before = {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()}
    result = run_cli("publish", trace)
    assert (result.exit_code, result.stdout) == (0, f"https://example.com/shop/a/b/{trace.stem}/\n")
    assert {path: path.read_bytes() for path in repo.rglob("*") if path.is_file()} == before
    assert archived_ids(remote) == {trace.stem}


def test_a_run_is_replaced_only_when_it_has_grown(tmp_path, repo, remote):
    session = verified()
    short = session.write(tmp_path / "short")
    long = session.prompt("And the docs").say("Done too.").write(tmp_path / "long")
    for path, outcome, total in [
        (short, "added", 1),
        (short, "already", 1),
        (long, "updated", 2),
        (short, "already", 2),
    ]:
        result = run_cli("publish", path)
        assert f"{session.id}: {outcome}" in result.stderr
        assert commits(remote) == total
    assert "The site has no address" in result.stderr
    assert archived_run(remote, session.id).steps[-1].text == "Done too."


def redact_tickets(repo):
    (repo / "mkdocs.yml").write_text("plugins: [{agentscope: {redact: {patterns: ['ACME-[0-9]{8}']}}}]\n")


def test_a_run_that_is_now_redacted_further_replaces_the_stored_one(tmp_path, repo, remote):
    # The title is cut short in the middle of the value.
    trace = verified("x" * 108 + " ACME-12345678").write(tmp_path)
    run_cli("publish", trace, "--pr", 7)
    redact_tickets(repo)
    assert "redacted further" in run_cli("publish", trace).stderr
    assert "already there" in run_cli("publish", trace).stderr
    (repo / "mkdocs.yml").unlink()
    assert "already there" in run_cli("publish", trace).stderr
    run = archived_run(remote, trace.stem)
    assert ("ACME-1" in run.model_dump_json(), run.origin.pr) == (False, 7)


def test_a_shorter_copy_still_redacts_the_stored_run(tmp_path, repo, remote):
    session = verified()
    short = session.write(tmp_path / "short")
    run_cli("publish", session.say("See ACME-12345678.").write(tmp_path / "long"))
    redact_tickets(repo)
    run_cli("publish", short)
    assert archived_run(remote, session.id).steps[-1].text == "See [REDACTED:pattern]."


@pytest.mark.parametrize(
    ("stored", "cause"), [(b"{", "not valid JSON"), (b'{"agentscope_site_format": 2}', "upgrade agentscope-site")]
)
def test_a_stored_run_that_cannot_be_read_is_kept_and_named(tmp_path, remote, trace, stored, cause):
    with open_branch(Remote.find(str(remote)), BRANCH) as branch:
        branch.append(lambda: {run_path(trace.stem): stored}, "Add")
    other = falsely_claimed().write(tmp_path)
    result = run_cli("publish", trace, other)
    assert (result.exit_code, archived_ids(remote)) == (1, {trace.stem, other.stem})
    assert cause in result.stderr and run_path(trace.stem) in result.stderr
    assert git(remote, "show", f"{BRANCH}:{run_path(trace.stem)}").encode() == stored


def test_twenty_at_once_lose_nothing(remote):
    def publish(number):
        run = small_run(number)
        with open_branch(Remote.find(str(remote)), BRANCH) as branch:
            store.add_runs(branch, {run.id: pack(run)}, None)
        return run.id

    with ThreadPoolExecutor(20) as pool:
        published = set(pool.map(publish, range(20)))
    assert archived_ids(remote) == published
    assert commits(remote) == len(published) == 20


def test_one_killed_halfway_leaves_the_branch_whole(tmp_path, remote, trace):
    run_cli("publish", trace)
    second = falsely_claimed().write(tmp_path)
    # The hook runs once the objects have arrived and before the branch moves. It kills the group started below.
    hook(remote, "pre-receive", "kill -KILL 0")
    command = [sys.executable, "-c", "from agentscope_site.cli.main import main; main()", "publish", second]
    killed = subprocess.run(command, start_new_session=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert killed.returncode == -signal.SIGKILL
    git(remote, "fsck", "--strict")
    assert archived_ids(remote) == {trace.stem}
    hook(remote, "pre-receive", "exit 0")
    run_cli("publish", second)
    assert archived_ids(remote) == {trace.stem, second.stem}


def test_a_push_whose_reply_is_lost_is_not_repeated(remote, trace):
    # The hook's parent is the receive-pack of this test's own push, which has yet to answer.
    hook(remote, "reference-transaction", '[ "$1" != committed ] || kill -KILL $PPID')
    result = run_cli("publish", trace)
    assert (result.exit_code, commits(remote)) == (0, 1)
    assert f"{trace.stem}: added" in result.stderr


def test_a_refused_push_is_not_retried(remote, trace):
    hook(remote, "pre-receive", "echo tried >> attempts; echo protected >&2; exit 1")
    result = run_cli("publish", trace)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "protected" in result.stderr
    assert (remote / "attempts").read_text() == "tried\n"


def test_a_stale_lock_on_the_remote_is_named(remote, trace, monkeypatch):
    monkeypatch.setattr("agentscope_site.publishing.branch._LONGEST_LOCK_S", 0.2)
    (remote / f"refs/heads/{BRANCH}.lock").touch()
    result = run_cli("publish", trace)
    assert result.exit_code == 1
    assert "stale lock" in result.stderr and f"{BRANCH}.lock" in result.stderr
    assert "objects:" not in result.stderr


def test_a_remote_that_hangs_is_given_up_but_not_one_that_is_slow(remote, trace, monkeypatch):
    monkeypatch.setattr("agentscope_site.publishing.git.LONGEST_SILENCE_S", 2)
    hook(remote, "pre-receive", "while [ ! -e released ]; do sleep 0.1; done; exit 1")
    result = run_cli("publish", trace)
    (remote / "released").touch()
    assert (result.exit_code, "the remote sent nothing for 2 s" in result.stderr) == (1, True)
    (remote / "hooks/pre-receive").unlink()
    hook(remote, "update", "for each in 1 2 3 4 5; do echo working >&2; sleep 0.5; done")
    assert run_cli("publish", trace).exit_code == 0


@pytest.mark.parametrize(("command", "cause"), [("publish", "File size limit exceeded"), ("pack -o out", "too large")])
def test_a_disk_that_takes_no_more_is_named(tmp_path, repo, command, cause):
    trace = verified().say(" ".join(str(number**7) for number in range(9000))).write(tmp_path)
    run_cli("analyze", trace)  # fills the secret scanner's cache
    script = f'ulimit -f 16; exec "$0" -m agentscope_site {command} "$1"'
    done = subprocess.run(["sh", "-c", script, sys.executable, trace], capture_output=True, text=True)
    assert (done.returncode, cause in done.stderr, list(repo.glob("out/*"))) == (1, True, [])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--branch", "main"], "is not an archive"),
        (["--branch", "a b"], "not a valid branch name"),
        (["--remote", "upstream"], "is not a git remote here"),
    ],
)
def test_a_wrong_destination_is_refused(repo, remote, trace, flags, cause):
    git(repo, "push", "--quiet", "origin", "main")
    before = git(remote, "for-each-ref")
    result = run_cli("publish", trace, *flags)
    assert (result.exit_code, git(remote, "for-each-ref")) == (1, before)
    assert cause in result.stderr


def test_a_dry_run_prints_the_bytes_that_publishing_stores(tmp_path, repo, remote, github, signed_in):
    trace = verified().shell("env", f"KEY={SECRET}").write(tmp_path)
    result = run_cli("publish", trace, "--dry-run")
    assert (archived_paths(remote), github.writes()) == ([], [])
    assert "1 value redacted" in result.stderr
    run_cli("publish", trace)
    assert unpack(result.stdout.encode()) == archived_run(remote, trace.stem)
    assert SECRET.encode() not in every_object(remote)


def test_pr_links_a_published_run_and_asks_for_the_deploy_and_comment(remote, trace, github, signed_in):
    github.add_pull(7)
    assert "has no pull request 8" in run_cli("publish", trace, "--pr", 8).stderr
    run_cli("publish", trace)
    run_cli("publish", trace, "--pr", 7)
    assert archived_run(remote, trace.stem).origin.pr_url == "https://github.invalid/acme/shop/pull/7"
    assert f"pulls/7/{trace.stem}" in archived_paths(remote)
    assert github.dispatches[1:] == [("agentscope-site.yml", {}), ("agentscope-ingest.yml", {"pr": "7"})]


@pytest.mark.parametrize(("path", "status"), [("pulls/7", 401), (REPOSITORY, 404)])
def test_a_token_that_cannot_see_the_pull_request_does_not_stop_the_push(
    remote, trace, github, signed_in, path, status
):
    github.fail("GET", path, status)
    assert run_cli("publish", trace, "--pr", 7).exit_code == 0
    assert f"pulls/7/{trace.stem}" in archived_paths(remote)


def test_the_last_pr_given_stays_as_the_run_grows(tmp_path, repo, remote):
    session = verified()
    for pr in (7, 8):
        run_cli("publish", session.write(tmp_path), "--pr", pr)
    run_cli("publish", session.say("One more thing.").write(tmp_path))
    run = archived_run(remote, session.id)
    assert (run.origin.pr, run.steps[-1].text) == (8, "One more thing.")


@pytest.mark.parametrize(("branches", "files"), [(["fix"], []), ([], ["lib/tax.py"])])
def test_without_a_number_the_pull_request_is_found(repo, trace, github, signed_in, branches, files):
    github.add_pull(7, files)
    github.add_pull(8, ["src/cart.py"], branch="other")
    github.add_pull(9, files, state="closed")
    send_runs(collect_runs([trace], Settings()), Destination(Remote.find("origin")), Settings(), branches=branches)
    assert github.dispatches == [("agentscope-site.yml", {}), ("agentscope-ingest.yml", {"pr": "7"})]


@pytest.mark.parametrize(
    ("name", "options", "recorded"),
    [("Test", "{}", "Test"), ("Test test@example.invalid", "{}", "Test"), ("Test", "{publisher: false}", None)],
)
def test_a_run_records_who_published_it(repo, remote, trace, name, options, recorded):
    git(repo, "config", "user.name", name)
    (repo / "mkdocs.yml").write_text(f"plugins: [{{agentscope: {options}}}]\n")
    run_cli("publish", trace)
    assert archived_run(remote, trace.stem).origin.publisher == recorded


def test_nothing_is_waited_for_past_the_time_limit(remote, trace, github, signed_in, waits):
    github.fail("GET", REPOSITORY, 429, retry_after=100)
    assert Destination(Remote.find("origin")).within(50).readers is Readers.UNKNOWN
    assert waits == []
    with pytest.raises(PublishingError, match="time limit"):
        send_runs([small_run()], Destination(Remote.find("origin")).within(0), Settings(), public_traces=True)


def test_remove_takes_the_start_of_an_id(repo, remote):
    runs = [small_run(0xAAAA1 << 44), small_run(0xAAAA2 << 44), small_run(0xB << 60)]
    send_runs(runs, Destination(Remote.find("origin")), Settings())
    assert "names 2 runs" in run_cli("remove", "aaaa").stderr
    assert "at least 4 characters" in run_cli("remove", "b").stderr
    assert run_cli("remove", "AAAA2").exit_code == 0
    assert [bool(archived_run(remote, run.id).steps) for run in runs] == [True, False, True]


def test_a_deploy_that_cannot_be_asked_for_is_a_warning(remote, trace, github, signed_in):
    github.fail("POST", "dispatches", 404)
    result = run_cli("publish", trace)
    assert (result.exit_code, archived_ids(remote)) == (0, {trace.stem})
    assert "could not be started" in result.stderr


@pytest.mark.parametrize("known", [True, False])
def test_a_repository_that_is_or_may_be_public_needs_the_opt_in(remote, trace, github, signed_in, known):
    github.private = not known
    if not known:
        github.fail("GET", REPOSITORY, 401)
    result = run_cli("publish", trace)
    assert (result.exit_code, archived_paths(remote)) == (1, [])
    assert ("is public" if known else "may be public") in result.stderr
    assert run_cli("publish", trace, "--public-traces").exit_code == 0


def test_a_private_remote_needs_no_opt_in(tmp_path, remote, trace, github, signed_in):
    github.private = False
    git(tmp_path, "init", "--quiet", "--bare", "private.git")
    assert run_cli("publish", trace, "--remote", tmp_path / "private.git").exit_code == 0
    assert (archived_ids(tmp_path / "private.git"), archived_ids(remote)) == ({trace.stem}, set())


def test_an_unknown_host_is_refused_before_it_is_contacted(trace, github):
    result = run_cli("publish", trace, "--remote", "https://me:hunter2@git.invalid/acme/shop.git")
    assert (result.exit_code, github.requests) == (1, [])
    assert "git.invalid/acme/shop may be public" in result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("url", "repository"),
    [
        ("https://github.invalid/acme/shop.git", "acme/shop"),
        ("https://x:y@GitHub.invalid/acme/shop/", "acme/shop"),
        ("git@github.invalid:acme/shop.git", "acme/shop"),
        ("ssh://git@ssh.github.invalid:443/acme/shop", "acme/shop"),
        ("https://github.invalid.example.com/acme/shop", None),
        ("C:/acme/shop", None),
    ],
)
def test_a_remotes_repository(url, repository):
    assert repository_at(Remote("origin", url)) == repository


def test_the_repositorys_credentials_carry_over_but_not_its_other_settings(repo):
    git(repo, "config", "credential.helper", "store")
    git(repo, "config", "core.hooksPath", "hooks")
    url = "https://github.invalid/acme/shop"
    config = dict(Remote("origin", url).git_config("fake"))
    assert config.keys() - {"user.name", "user.email"} == {
        "credential.helper",
        f"http.{url}.extraheader",
        "remote.archive.url",
    }


def test_a_removed_run_leaves_a_page_and_stays_removed(tmp_path, remote, trace):
    run_cli("publish", trace)
    assert "holds no run abc" in run_cli("remove", trace.stem, "abc").stderr
    assert run_cli("remove", trace.stem).exit_code == 0
    again = run_cli("publish", trace)
    assert (again.stdout, commits(remote)) == ("", 2)
    assert "removed from the archive" in again.stderr
    git(tmp_path, "clone", "--quiet", "--branch", BRANCH, remote, "archive")
    site = build_site(tmp_path / "archive", tmp_path, "--strict")
    page = soup(site / "runs" / trace.stem / "index.html").text
    assert "This run was removed" in page
    assert "tax" not in page
