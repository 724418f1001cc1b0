"""Runs the scripts that the action and the generated workflows really contain."""

import re
import shutil

import pytest

from tests.publishing.fake_github import AGENT_WORKFLOW
from tests.publishing.helpers import (
    PASSED,
    PROJECT,
    SECRET,
    TAX_AFTER,
    TAX_BEFORE,
    archived_ids,
    every_object,
    git,
    links_in,
    push,
    rounds_tax,
    verified,
)
from tests.sessions import Session
from tests.sites import contents, run_cli

NAMED_SECRET = "correct horse battery staple"
CART = "def total(items):\n    prices = [item.price * item.quantity for item in items]\n    return sum(prices)\n"


@pytest.fixture
def set_up(repo, actions):
    """Runs `init`, commits its files, and leaves the clone on a new branch."""

    def set_up(*flags):
        result = run_cli("init", "--source", ".", "--site-url", actions.site_url, *flags)
        assert result.exit_code == 0, result.output
        push(repo, {"src/tax.py": TAX_BEFORE})
        git(repo, "switch", "--quiet", "--create", "fix")

    return set_up


def test_from_a_trace_to_the_step_that_the_comment_cites(tmp_path, repo, remote, github, actions, set_up, open_page):
    (repo / AGENT_WORKFLOW).parent.mkdir(parents=True)
    shutil.copy(PROJECT / "examples/github-actions/claude-code.yml", repo / AGENT_WORKFLOW)
    old = verified("Older work")
    old.write(repo / "traces")
    set_up("--public-site")

    # A trace that the pull request commits, beside one that was there before.
    committed = rounds_tax().shell("pytest -q", PASSED)
    committed.write(repo / "traces", "new.jsonl")
    head = push(repo, {"src/tax.py": TAX_AFTER, "src/cart.py": CART, "src/by_hand.py": "LIMIT = read_limit()\n"})
    github.open_pull(7)
    actions.pull_request(7, "opened")

    # An agent's job, whose run arrives later.
    leaky = Session("Total the cart", start="2026-03-02T09:00:00Z", branch="fix")
    leaky.call("Write", {"file_path": "/srv/shop/src/cart.py", "content": CART}).shell(
        "cat log", f"{SECRET}\n{NAMED_SECRET}"
    )
    leaky.shell("pytest -q", "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed in 0.10s", exit_code=1)
    job = github.add_job(path=AGENT_WORKFLOW)
    job["head_sha"] = head
    inputs = {"path": str(leaky.write(tmp_path / "a b")), "redact-env": "PHRASE", "public-traces": "false"}
    actions.run_action(PROJECT / "action.yml", inputs, {"PHRASE": NAMED_SECRET}, {"pull_request": {"number": 7}}, job)
    actions.finished(job)

    assert (archived_ids(remote), actions.warnings()) == ({leaky.id, committed.id}, [])
    assert [(status["sha"], status["state"]) for status in github.statuses] == [(head, "failure")] * 2
    (comment,) = (each["body"] for each in github.comments)
    assert re.search(r"\*\*Unrecorded\*\* \[`src/by_hand.py`\]", comment)
    link = next(each for each in links_in(re.search(r"\*\*Failing\*\*.*", comment)[0]) if leaky.id in each)
    page = open_page(link)
    step = page.locator(f"#{link.partition('#')[2]}")
    step.get_by_text("test_total").first.wait_for()
    for address in ("pull/7", f"commit/{head}", f"actions/runs/{job['id']}"):
        assert page.locator(f'a[href^="https://github.invalid/acme/shop/{address}"]').count() > 0

    # Both deploys were of one commit of main, and the second run is there too.
    site = contents(github.live_site)
    assert f"runs/{old.id}/index.html" in site
    for each in links_in(comment):
        path, _, anchor = each.removeprefix(actions.site_url).partition("#")
        assert not anchor or f'id="{anchor}"'.encode() in site[f"{path}index.html"]
        assert f"{path}index.html" in site
    for published in (*actions.uploads, every_object(remote), *site.values(), comment.encode()):
        assert SECRET.encode() not in published and NAMED_SECRET.encode() not in published


def test_with_no_token_a_push_is_enough_and_the_review_outlives_its_branch(
    tmp_path, repo, remote, github, actions, set_up
):
    set_up("--public-site")
    session = rounds_tax().shell("pytest -q", PASSED)
    assert run_cli("publish", session.write(tmp_path)).exit_code == 0
    push(repo, {"src/tax.py": TAX_AFTER})
    assert github.requests == []
    github.open_pull(7)
    actions.pull_request(7, "opened")
    assert [status["state"] for status in github.statuses] == ["success"]
    assert github.statuses[0]["target_url"] == f"{actions.site_url}runs/pulls/7/"
    assert (github.live_site / "runs" / session.id / "index.html").exists()

    del github.pulls[7]
    git(repo, "push", "--quiet", "origin", "--delete", "fix")
    actions.run("agentscope-site.yml", "push", {})
    assert "quantize" in (github.live_site / "runs/pulls/7/index.html").read_text()
    assert (len(set(github.deployed_commits)), actions.warnings()) == (2, [])


def test_the_workflows_of_the_first_release_still_review_and_deploy(
    tmp_path, repo, github, actions, set_up, monkeypatch
):
    set_up("--public-site")
    git(repo, "switch", "--quiet", "main")
    # Never change these files: repositories run them as they are.
    push(
        repo,
        {
            f".github/workflows/{each.name}": each.read_text()
            for each in (PROJECT / "tests/publishing/first-workflows").iterdir()
        },
    )
    git(repo, "switch", "--quiet", "fix")
    push(repo, {"src/tax.py": TAX_AFTER})
    github.open_pull(7)
    session = rounds_tax().shell("pytest -q", PASSED)
    with monkeypatch.context() as laptop:
        laptop.setenv("GITHUB_TOKEN", "fake")
        laptop.setenv("GITHUB_REPOSITORY", "acme/shop")
        run_cli("publish", session.write(tmp_path), "--pr", 7)
    actions.settle()
    assert [status["state"] for status in github.statuses] == ["success"]
    assert (github.live_site / "runs" / session.id / "index.html").exists()
    # Their job may not store the review, so nothing links to its page.
    assert all(session.id in link for link in links_in(github.comments[0]["body"]))
    assert ["init --force" in warning for warning in actions.warnings()] == [True]


def test_the_daily_sweep_reviews_every_open_pull_request(tmp_path, repo, github, actions, set_up):
    set_up("--public-site")
    push(repo, {"src/tax.py": TAX_AFTER})
    github.open_pull(7)
    git(repo, "switch", "--quiet", "--create", "other", "main")
    push(repo, {"src/cart.py": CART})
    github.open_pull(8, branch="other")
    run_cli("publish", rounds_tax().write(tmp_path))
    actions.run("agentscope-ingest.yml", "schedule", {})
    assert [status["state"] for status in github.statuses] == ["failure", "success"]
    assert [comment["pr"] for comment in github.comments] == [7]


def test_a_sweep_reviews_a_pull_request_once(tmp_path, repo, github, actions, set_up):
    set_up("--public-site")
    push(repo, {"src/tax.py": TAX_AFTER})
    github.open_pull(7)
    run_cli("publish", rounds_tax().write(tmp_path), "--pr", 7)
    actions.run("agentscope-ingest.yml", "schedule", {})
    assert [status["state"] for status in github.statuses] == ["failure"]


def test_a_merge_queues_commit_gets_the_status(github, actions, set_up):
    set_up("--public-site")
    actions.failing = "pip install"
    actions.run("agentscope-traces.yml", "merge_group", {"merge_group": {"head_sha": "a" * 40}})
    assert [(each["sha"], each["context"], each["state"]) for each in github.statuses] == [
        ("a" * 40, "agentscope", "success")
    ]


@pytest.mark.parametrize("step", ["pip install", "ci ingest", "ci comment"])
def test_a_job_that_fails_says_so_on_the_pull_request(repo, github, actions, set_up, step):
    set_up("--public-site")
    head = push(repo, {"src/tax.py": TAX_AFTER})
    github.open_pull(7)
    actions.failing = step
    actions.pull_request(7, "opened")
    [status] = github.statuses
    assert (status["sha"], status["context"], status["state"]) == (head, "agentscope", "error")
    assert status["target_url"] == "https://github.invalid/acme/shop/actions/runs/42"


def test_a_job_that_fails_leaves_a_status_that_is_there(repo, github, actions, set_up):
    set_up("--public-site")
    push(repo, {"src/tax.py": TAX_AFTER})
    github.open_pull(7)
    actions.pull_request(7, "opened")
    actions.failing = "pip install"
    actions.pull_request(7, "edited")
    assert [status["state"] for status in github.statuses] == ["success"]
