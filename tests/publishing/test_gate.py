"""The review of a pull request, with real git and the fake API."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from agentscope_site import site_key
from agentscope_site.archive.runs import collect_runs
from agentscope_site.model import Step
from agentscope_site.publishing import branch as branch_module
from agentscope_site.publishing.comments import MARKER
from agentscope_site.publishing.deploying import Stamp
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.layout import run_path
from agentscope_site.publishing.packing import pack
from agentscope_site.publishing.pull_diff import pull_diff
from agentscope_site.review.repository import Repository
from agentscope_site.settings import Settings
from tests.publishing.fake_github import AGENT_WORKFLOW, REPOSITORY
from tests.publishing.helpers import (
    BRANCH,
    PASSED,
    TAX_AFTER,
    TAX_BEFORE,
    archived_paths,
    archived_run,
    bundle,
    git,
    push,
    rounds_tax,
    small_run,
)
from tests.publishing.test_comment import HOSTILE, assert_inert, rendered
from tests.sessions import Session
from tests.sites import run_cli

SITE = "https://example.com/shop/"
TEST = "def test_rounds_half_up():\n    assert tax('1.005', '1') == Decimal('1.01')\n"


def configure(repo, options=""):
    plugin = f"{{agentscope: {{traces: [traces, .agentscope-archive], {options}}}}}"
    (repo / "mkdocs.yml").write_text(f"site_url: {SITE}\nplugins: [{plugin}]\n")


@pytest.fixture
def pull(repo, github):
    """Pull request 7, which rounds the tax. Its branch is checked out."""
    configure(repo)
    push(repo, {"src/tax.py": TAX_BEFORE})
    git(repo, "switch", "--quiet", "--create", "fix")
    push(repo, {"src/tax.py": TAX_AFTER})
    github.pages = {"html_url": SITE, "public": False, "build_type": "workflow"}
    return github.open_pull(7)


@pytest.fixture
def publish(tmp_path, pull):
    def publish(session, *flags):
        with pytest.MonkeyPatch.context() as laptop:
            for name in ("ACTIONS", "TOKEN", "REPOSITORY", "RUN_ID"):
                laptop.delenv(f"GITHUB_{name}", raising=False)
            assert run_cli("publish", session.write(tmp_path / "sessions"), *flags).exit_code == 0
        return session

    return publish


@pytest.fixture
def review(pull, github, in_job):
    def review(*flags):
        job = in_job({})
        result = run_cli("ci", "comment", "--pr", 7, "--status", *flags)
        assert result.exit_code == 0, result.output
        status = github.statuses[-1]
        assert status["sha"] == github.pull(7)["head"]["sha"]
        comment = github.comments[0]["body"] if github.comments else ""
        top = comment.partition("<details>")[0]
        return SimpleNamespace(**status, comment=comment, top=top, log=result.output, summary=job.summary.read_text())

    return review


def passing(**options):
    return rounds_tax(**options).shell("pytest -q", PASSED).say("Done.")


def store_without_index(files):
    """As the first release did."""
    with Destination(Remote.find("origin")).open() as branch:
        branch.append(lambda: files, "Add agent runs")


def test_a_tested_session_is_found_by_content_and_passes(publish, review, github, remote):
    session = publish(passing(branch="another-name", cwd="/elsewhere/store"))
    result = review()
    assert (result.state, result.target_url) == ("success", f"{SITE}runs/pulls/7/")
    assert re.search(rf"Shown by `pytest -q` \(\[step \d\]\({SITE}runs/{session.id}/#s-", result.top)
    assert github.dispatches == [("agentscope-site.yml", {})]
    before = git(remote, "rev-parse", BRANCH)
    assert "Kept" in review().log
    assert (git(remote, "rev-parse", BRANCH), len(github.dispatches)) == (before, 1)


def test_a_session_from_another_branch_speaks_for_nothing(repo, publish, review):
    push(
        repo,
        {
            f"pkg/part{number}.go": f"package pkg\n\nfunc Part{number}() int {{ return {number} }}\n"
            for number in range(7)
        },
    )
    publish(Session("Speed up the cart", branch="other").edit("src/cart.py").shell("pytest -q", PASSED), "--pr", 7)
    result = review()
    assert "Unassessed" in result.top and "Passed" not in result.top
    assert "No recorded run" in result.description
    assert "does not count" in result.comment


def test_code_pushed_after_the_tests_is_not_green(repo, publish, review):
    publish(passing(), "--pr", 7)
    assert review().state == "success"
    push(repo, {"src/tax.py": TAX_AFTER + "\n\ndef refund(amount, rate):\n    return -tax(amount, rate)\n"})
    result = review()
    assert result.state == "failure"
    assert f"**Changed since** [`src/tax.py`]({SITE}runs/pulls/7/" in result.top


def test_a_later_session_that_tests_clears_an_untested_one(repo, publish, review):
    publish(rounds_tax().say("Done."))
    assert "**Untested** [`src/tax.py`]" in review().top
    later = Session("Add tests", start="2026-03-02T09:00:00Z", branch="fix")
    later.call("Write", {"file_path": "/srv/shop/tests/test_tax.py", "content": TEST}).shell("pytest -q", PASSED)
    push(repo, {"tests/test_tax.py": TEST})
    publish(later)
    assert review().state == "success"


def test_a_later_session_that_only_tests_is_found_by_its_branch(publish, review):
    publish(rounds_tax().say("Done."))
    publish(Session("Run the tests", start="2026-03-02T09:00:00Z", branch="fix").shell("pytest -q", PASSED))
    assert review().state == "success"


def test_a_jobs_run_that_died_is_the_newest_and_a_warning(publish, review, github, pull, in_job, remote):
    publish(passing(), "--pr", 7)
    died = small_run(title="The job's run", ended_by="s-end")
    died.steps.append(Step(id="s-end", kind="event", event="model-error", text="Overloaded"))
    job = github.add_job(bundle(died))
    job["head_sha"] = pull["head"]["sha"]
    in_job({"workflow_run": job})
    run_cli("ci", "ingest", "--workflow", AGENT_WORKFLOW)
    result = review()
    assert (result.state, "`unfinished`" in result.top) == ("failure", True)
    assert result.comment.index("The job's run") < result.comment.index("Round the tax")
    assert archived_run(remote, died.id).origin.publisher == "starter"


def test_many_sessions_get_one_answer_in_a_dozen_lines(repo, publish, review):
    publish(passing())
    for number in range(12):
        text = f"def part_{number}(order):\n    return order.lines[{number}].price_in_cents\n"
        push(repo, {f"src/part_{number}.py": text})
        if number < 2:
            session = Session(f"Add part {number}", start=f"2026-03-0{number + 2}T09:00:00Z", branch="fix")
            publish(session.call("Write", {"file_path": f"/srv/shop/src/part_{number}.py", "content": text}))
    result = review()
    marker, heading, verdict, *points = filter(None, result.top.splitlines())
    assert (marker, heading) == (MARKER, "## AgentScope Run Summary")
    assert verdict.startswith(f"**⚠️ Warning** at `{result.sha[:7]}`: ")
    assert 0 < len(points) <= 9
    assert "and 7 more" in result.top
    folded = rendered(result.comment).details
    assert (folded.summary.text, len(folded("h3", string="Review Checklist"))) == ("3 runs", 3)


def test_many_files_in_one_state_leave_room_for_the_findings(repo, publish, review):
    session, files = passing(), {}
    for number in range(9):
        text = f"def part_{number}(order):\n    return order.lines[{number}].price_in_cents\n"
        session.call("Write", {"file_path": f"/srv/shop/src/part_{number}.py", "content": text})
        files[f"src/part_{number}.py"] = text + "".join(f"LIMIT_{n} = read_limit({n})\n" for n in range(number + 1))
    push(repo, files)
    publish(session.shell("pytest -q", PASSED).shell("git commit --no-verify -m Parts"))
    changed, finding = (point.text for point in rendered(review().top)("li"))
    assert "and 6 more: some of their changes are in no recorded run (step " in changed
    assert "checks-bypassed" in finding


@pytest.mark.parametrize("has_archive", [False, True])
def test_with_no_runs_the_status_passes_and_says_so(publish, review, github, remote, has_archive):
    if has_archive:
        publish(Session("Other work", branch="other").edit("src/cart.py"))
    before = archived_paths(remote)
    result = review()
    assert (result.state, github.comments, archived_paths(remote)) == ("success", [], before)
    assert "No recorded run" in result.description


@pytest.mark.parametrize(("head", "state"), [("acme/shop", "open"), ("stranger/shop", "open"), ("acme/shop", "closed")])
def test_a_push_with_no_artifact_asks_for_the_review(pull, github, in_job, head, state):
    github.open_pull(7, head=head)["state"] = state
    job = in_job({"workflow_run": github.add_job(head=head, path=".github/workflows/agentscope-traces.yml")})
    run_cli("ci", "ingest", "--workflow", AGENT_WORKFLOW)
    assert job.output.read_text() == ("pulls=[7]\n" if state == "open" else "")


def test_a_jobs_run_with_no_pull_request_refreshes_those_that_change_its_files(tmp_path, pull, github, in_job):
    github.add_pull(8, ["src/cart.py"], branch="other")
    (run,) = collect_runs([passing(branch="main").write(tmp_path)], Settings())
    job = in_job({"workflow_run": github.add_job(bundle(run), event="issues", branch="main")})
    run_cli("ci", "ingest", "--workflow", AGENT_WORKFLOW)
    assert job.output.read_text() == "pulls=[7]\n"


def test_a_fork_gets_a_status_but_no_page_for_its_diff(publish, review, github, remote):
    github.open_pull(7, head="stranger/shop")
    publish(rounds_tax())
    result = review()
    assert (result.state, "pulls/7/" in result.comment) == ("failure", False)
    assert not any(path.startswith("reviews/") for path in archived_paths(remote))


@pytest.mark.parametrize(
    ("options", "label", "fails_tests", "state", "said"),
    [
        ("", "bug", False, "failure", ""),
        ("fail_on: failed", "bug", False, "success", "Warning, which does not fail: "),
        ("fail_on: failed", "bug", True, "failure", ""),
        ("", "agentscope-override", True, "success", "Overridden by the label agentscope-override: "),
        ("override_label: Checked by hand", "checked by hand", False, "success", "Overridden by the label Checked"),
    ],
)
def test_the_setting_and_the_label(repo, pull, publish, review, options, label, fails_tests, state, said):
    configure(repo, options)
    pull["labels"] = [{"name": label}]
    session = rounds_tax()
    publish(
        session.shell("pytest -q", "FAILED tests/test_tax.py::test_a\n1 failed in 0.1s", 1) if fails_tests else session
    )
    result = review()
    assert (result.state, result.description.startswith(said)) == (state, True)
    assert ("overrides this" in result.top) == said.startswith("Overridden")


def test_the_gate_reviews_the_diff_that_a_clone_has(repo, pull):
    push(repo, {"src/cart.py": "VALUE = compute()\n"})
    host = Host(REPOSITORY, None)
    assert replace(pull_diff(host, host.pull(7), [], []), pull=None) == Repository.find(repo).diff()


def test_a_diff_that_github_does_not_give_is_taken_from_git(publish, review, github):
    github.largest_patch = 10
    assert "patch" not in github.open_pull(7)["files"][0]
    publish(passing())
    assert "Passed" in review().top


def test_a_review_that_a_push_overtook_is_not_posted(repo, publish, github, in_job, monkeypatch):
    publish(passing())
    read = github.read

    def read_and_push(path, query):
        if path.endswith("/files"):
            push(repo, {"src/new.py": "VALUE = compute()\n"})
        return read(path, query)

    monkeypatch.setattr(github, "read", read_and_push)
    in_job({})
    assert run_cli("ci", "comment", "--pr", 7, "--status").exit_code == 0
    assert github.writes() == []


def test_only_the_runs_that_may_bear_are_read_once_an_old_archive_is_indexed(tmp_path, review, monkeypatch):
    others = [Session(f"Other {number}", branch=f"b{number}").edit(f"src/other_{number}.py") for number in range(5)]
    ours = passing()
    runs = collect_runs([session.write(tmp_path / "old") for session in (ours, *others)], Settings())
    store_without_index({run_path(run.id): pack(run) for run in runs})
    assert "Passed" in review().top
    asked, download = set(), branch_module.Branch.download

    def watched(branch, paths):
        asked.update(paths := list(paths))
        download(branch, paths)

    monkeypatch.setattr(branch_module.Branch, "download", watched)
    assert "Passed" in review().top
    assert {path for path in asked if path.startswith("runs/")} == {run_path(ours.id)}


def test_a_run_that_an_older_release_made_longer_is_found_by_its_new_content(tmp_path, publish, review):
    session = publish(Session("Look around", branch="other").read("README.md"))
    session.edit("src/tax.py", TAX_BEFORE, TAX_AFTER).shell("pytest -q", PASSED)
    store_without_index({run_path(run.id): pack(run) for run in collect_runs([session.write(tmp_path)], Settings())})
    assert "Passed" in review().top


def test_a_stored_run_that_cannot_be_read_is_admitted(publish, review):
    publish(passing())
    store_without_index({run_path(small_run().id): b'{"agentscope_site_format": 2}'})
    assert "upgrade agentscope-site" in review().top


def test_a_removed_run_leaves_the_review_and_the_index(publish, review, github, remote):
    session = publish(passing())
    review()
    run_cli("remove", session.id[:8])
    assert github.dispatches[-1] == ("agentscope-ingest.yml", {"pr": "7"})
    assert git(remote, "grep", "--name-only", session.id, BRANCH).split() == [f"{BRANCH}:{run_path(session.id)}"]
    result = review()
    assert "Round the tax" not in result.comment and "No recorded run" in result.description


@pytest.mark.parametrize("private", [True, False])
def test_the_key_is_in_a_private_repositorys_comment_alone(repo, publish, review, github, monkeypatch, private):
    configure(repo, "encrypt: true")
    monkeypatch.setenv(site_key.VARIABLE, key := site_key.new_key())
    monkeypatch.setattr("agentscope_site.publishing.site.served_stamp", lambda _: None)
    publish(passing())
    github.private, github.pages["public"] = private, True
    result = review("--public-traces")
    assert SITE in result.comment
    assert (key in result.comment, key in result.log + result.summary + result.target_url) == (private, False)


@pytest.mark.parametrize(("workflow", "deploys"), [("agentscope-ingest.yml", 1), ("agentscope-site.yml", 0)])
def test_a_site_with_another_key_is_deployed_but_not_in_a_circle(repo, review, github, monkeypatch, workflow, deploys):
    configure(repo, "encrypt: true")
    monkeypatch.setenv(site_key.VARIABLE, site_key.new_key())
    monkeypatch.setenv("GITHUB_WORKFLOW_REF", f"acme/shop/.github/workflows/{workflow}@refs/heads/main")
    monkeypatch.setattr("agentscope_site.publishing.site.served_stamp", lambda _: Stamp(archive="", key_id="old"))
    review()
    assert len(github.dispatches) == deploys


def test_a_site_that_is_a_download_is_not_asked_for_pages(publish, review, github):
    run_cli("init", "--source", ".", "--site-artifact")
    github.pages = None
    publish(passing())
    result = review()
    assert "Pages" not in result.log and not any(path.endswith("/pages") for _, path, _ in github.requests)
    assert "actions/workflows/agentscope-site.yml" in result.comment


def test_a_pull_requests_text_stays_text(repo, publish, review):
    name = HOSTILE.replace("\\", "").replace("/", "")
    push(repo, {f"{name}.py": "VALUE = compute()\n"})
    publish(
        rounds_tax(HOSTILE).shell(f"pytest -k '{HOSTILE}'", f"FAILED tests/test_tax.py::{HOSTILE}\n1 failed in 0.1s", 1)
    )
    page = rendered(review().comment)
    assert "@octocat" in page.text
    assert all(link["href"].startswith((SITE, "https://github.invalid/")) for link in page("a"))
    assert_inert(page)
