"""A required status must arrive, also when the review fails or the API's allowance is short."""

import pytest

from agentscope_site.publishing import gate, sweeping
from tests.sites import run_cli


@pytest.fixture
def comment(repo, github, in_job):
    in_job({})
    return lambda *flags: run_cli("ci", "comment", "--status", *flags)


def add_pulls(github, how_many):
    for number in range(1, how_many + 1):
        github.add_pull(number, sha=f"{number:040}")


def states(github):
    return [status["state"] for status in github.statuses]


def test_a_review_that_fails_replaces_the_earlier_status(comment, github):
    github.add_pull(7)
    comment("--pr", 7)
    github.fail("GET", "/files", 422)
    assert comment("--pr", 7).exit_code == 1
    assert states(github) == ["success", "error"]
    assert github.statuses[-1]["target_url"].endswith("/actions/runs/42")


def test_an_archive_that_cannot_be_fetched_is_reported(comment, github, remote):
    github.add_pull(7)
    (remote / "HEAD").unlink()
    assert (comment("--pr", 7).exit_code, states(github)) == (1, ["error"])


def test_a_crash_is_reported(comment, github, monkeypatch):
    github.add_pull(7)
    monkeypatch.setattr(gate, "make_review", None)
    with pytest.raises(TypeError):
        comment("--pr", 7)
    assert states(github) == ["error"]


def test_the_label_overrides_a_review_that_cannot_be_made(comment, github):
    github.add_pull(7)["labels"] = [{"name": "agentscope-override"}]
    github.fail("GET", "/files", 422)
    comment("--pr", 7)
    assert states(github) == ["success"]
    assert github.statuses[0]["description"].startswith("Overridden by the label agentscope-override: The review could")


def test_a_comment_that_fails_leaves_the_verdict(comment, github):
    github.add_pull(7)
    github.fail("GET", "/comments", 422)
    assert (comment("--pr", 7).exit_code, states(github)) == (1, ["success"])


def test_a_sweep_reports_a_failure_only_where_there_is_no_verdict(comment, github):
    add_pulls(github, 2)
    comment("--pr", 1)
    github.fail("GET", "/files", 422, times=2)
    assert comment("--open").exit_code == 1
    assert [(int(each["sha"]), each["state"]) for each in github.statuses] == [(1, "success"), (2, "error")]


def test_a_sweep_serves_those_that_wait_first_and_leaves_requests_over(comment, github):
    add_pulls(github, 300)
    for number in set(range(1, 301)) - {20, 200}:
        github.statuses.append({"sha": f"{number:040}", "context": "agentscope", "state": "success"})
    github.statuses[9]["state"] = "error"
    github.requests_left = 1000
    result = comment("--open")
    assert result.exit_code == 0 and "for the next sweeps" in result.output
    assert [int(status["sha"]) for status in github.statuses[298:301]] == [10, 20, 200]
    assert 240 <= github.requests_left < 300


def test_sweeps_get_round_to_every_pull_request(comment, github, monkeypatch):
    add_pulls(github, 150)
    for day in range(3):
        monkeypatch.setattr(sweeping, "_today", lambda day=day: day)
        github.requests_left = 800
        assert comment("--open").exit_code == 0
    assert {int(status["sha"]) for status in github.statuses} == set(range(1, 151))


def test_a_sweep_stops_once_it_is_limited(comment, github):
    add_pulls(github, 5)
    github.fail("GET", "pulls/1", 403, times=2, retry_after=3600)
    assert comment("--open").exit_code == 1
    assert not any("pulls/2" in path for _, path, _ in github.requests)
