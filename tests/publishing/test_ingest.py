import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from agentscope_site.model import Origin
from agentscope_site.publishing import bundles, sweeping
from agentscope_site.publishing.branch import open_branch
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.packing import file_name, pack, tombstone
from tests.publishing.fake_github import AGENT_WORKFLOW, HEAD, FakeGitHub, zipped
from tests.publishing.helpers import (
    BRANCH,
    SECRET,
    archived_ids,
    archived_paths,
    archived_run,
    bundle,
    every_object,
    git,
    small_run,
)
from tests.sites import run_cli, serving

RUN = small_run()


@pytest.fixture
def ingest(repo, in_job):
    """Runs `ci ingest` for a finished job, for the inputs of a dispatch, or else as the sweep."""

    def ingest(job=None, **inputs):
        files = in_job({"workflow_run": job, "inputs": {k.replace("_", "-"): str(v) for k, v in inputs.items()}})
        result = run_cli("ci", "ingest", "--workflow", AGENT_WORKFLOW)
        result.pulls = json.loads(files.output.read_text().removeprefix("pulls=") or "[]")
        return result

    return ingest


def test_a_matrix_is_one_push_and_a_replay_changes_nothing(ingest, github, remote):
    github.add_pull(7)
    job = github.add_job(bundle(small_run(1)), bundle(small_run(2)))
    github.add_artifact(job, "coverage-report", bundle(small_run(3)))
    assert ingest(job).pulls == [7]
    assert ingest(job).exit_code == 0
    assert archived_ids(remote) == {small_run(1).id, small_run(2).id}
    assert git(remote, "rev-list", "--count", BRANCH) == "1\n"
    assert github.dispatches == [("agentscope-site.yml", {})]


def test_a_bundle_is_redacted_again_and_its_claims_are_dropped(ingest, github, remote):
    github.add_pull(7)
    github.add_pull(8, branch="other")
    claims = {"aliases": [small_run(2).id], "lineage": "x", "origin": Origin(pr=8, ci_url="https://example.com/")}
    ingest(github.add_job(bundle(small_run(text=f"The key is {SECRET}", **claims))))
    run = archived_run(remote, RUN.id)
    assert (run.aliases, run.lineage, run.origin.pr, run.origin.commit) == ([], None, 7, HEAD)
    assert run.origin.ci_url == "https://github.invalid/acme/shop/actions/runs/500"
    assert SECRET.encode() not in every_object(remote)


def test_only_a_longer_version_from_the_same_pull_request_replaces_a_run(ingest, github, remote):
    github.add_pull(7)
    github.add_pull(8, branch="other")
    ingest(github.add_job(bundle(small_run(steps=2))))
    other = ingest(github.add_job(bundle(small_run(steps=5)), branch="other"))
    assert ("not stored" in other.stderr, other.pulls) == (True, [])
    ingest(github.add_job(bundle(small_run(steps=2, text="Rewritten."))))
    assert archived_run(remote, RUN.id).steps == small_run(steps=2).steps
    ingest(github.add_job(bundle(small_run(steps=3))))
    assert len(archived_run(remote, RUN.id).steps) == 3


def test_an_artifact_displaces_no_run_from_a_laptop_or_the_repository(ingest, github, repo, remote):
    (repo / "traces").mkdir()
    (repo / "traces/a.run.json").write_bytes(pack(small_run(1)))
    (repo / "b.run.json").write_bytes(pack(small_run(2)))
    run_cli("publish", "b.run.json")
    ingest(github.add_job(bundle(small_run(1, steps=9), small_run(2, steps=9))))
    assert archived_ids(remote) == {small_run(2).id}
    assert len(archived_run(remote, small_run(2).id).steps) == 1


def test_a_jobs_run_can_be_linked_to_a_pull_request_afterwards(ingest, github, repo, remote):
    ingest(github.add_job(bundle(RUN), event="issues"))
    github.add_pull(7)
    (repo / "a.run.json").write_bytes(pack(archived_run(remote, RUN.id)))
    with pytest.MonkeyPatch.context() as laptop:
        laptop.delenv("GITHUB_RUN_ID")
        assert run_cli("publish", "a.run.json", "--pr", 7).exit_code == 0
    assert f"pulls/7/{RUN.id}" in archived_paths(remote)


def test_a_fork_waits_for_approval(ingest, github, remote):
    github.add_pull(7, head="stranger/shop")
    job = github.add_job(bundle(RUN), head="stranger/shop")
    for held in (ingest(job), ingest()):
        assert "held, as it comes from a fork" in held.stderr
    assert archived_paths(remote) == []
    assert ingest(run_id=job["id"]).pulls == [7]
    assert archived_run(remote, RUN.id).origin.from_fork


@pytest.mark.parametrize("event", ["issue_comment", "pull_request_review"])
def test_a_job_of_ours_on_a_forks_pull_request_is_held_too(ingest, github, remote, event):
    github.add_pull(7, head="stranger/shop")
    assert "held" in ingest(github.add_job(bundle(small_run(origin=Origin(pr=7))), event=event)).stderr
    assert archived_paths(remote) == []


@pytest.mark.parametrize(
    ("event", "pulls", "found"),
    [
        ("pull_request", {7: {"sha": "newer", "commits": [HEAD]}}, [7]),
        ("pull_request", {7: {"sha": "unrelated"}}, []),
        ("pull_request", {7: {}, 8: {}}, []),
        ("pull_request", {7: {"state": "closed"}, 8: {}}, [8]),
        ("issue_comment", {9: {"branch": "other"}}, [9]),
        ("issue_comment", {}, []),
        ("push", {9: {"branch": "other"}}, []),
    ],
)
def test_finding_the_pull_request(ingest, github, remote, event, pulls, found):
    for number, details in pulls.items():
        github.add_pull(number, **details)
    assert ingest(github.add_job(bundle(small_run(origin=Origin(pr=9))), event=event)).pulls == found
    assert archived_ids(remote) == {RUN.id}


def test_another_workflow_of_the_same_name_is_passed_over(ingest, github, remote):
    assert "passed over" in ingest(github.add_job(bundle(RUN), path=".github/workflows/other.yml")).stderr
    assert archived_paths(remote) == []


def test_a_public_repository_needs_the_opt_in(ingest, github, remote, monkeypatch):
    github.private = False
    job = github.add_job(bundle(RUN))
    assert (ingest(job).exit_code, archived_paths(remote)) == (1, [])
    monkeypatch.setenv("AGENTSCOPE_PUBLIC_TRACES", "true")
    assert (ingest(job).exit_code, archived_ids(remote)) == (0, {RUN.id})


def link_entry():
    entry = zipfile.ZipInfo(file_name(RUN.id))
    entry.external_attr = 0o120777 << 16
    return entry


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (b"no zip", "not a readable zip"),
        ({f"../{file_name(RUN.id)}": pack(RUN)}, "a link or a path"),
        ({link_entry(): "elsewhere"}, "a link or a path"),
        ({"a.run.json": pack(RUN)}, "not named after its run"),
        ({file_name(RUN.id): "{"}, "not valid JSON"),
        ({file_name(RUN.id): '{"agentscope_site_format": 2}'}, "upgrade agentscope-site"),
        ({file_name(RUN.id): tombstone(RUN.id)}, "tombstone"),
        ({str(number): "" for number in range(501)}, "limit of 500 files"),
        ({file_name(RUN.id): " " * 100_001}, "over the limit"),
        (b"0" * 100_001, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_bundle_is_refused_once_and_stops_no_other(ingest, github, remote, monkeypatch, files, cause):
    monkeypatch.setattr(bundles, "MAX_BYTES", 100_000)
    job = github.add_job(files, bundle(small_run(2)))
    result = ingest(job)
    assert (result.exit_code, archived_ids(remote)) == (1, {small_run(2).id})
    assert cause in result.stderr
    assert ingest(job).exit_code == 0


def test_the_token_does_not_follow_a_download_to_another_origin(ingest, github, remote):
    storage = FakeGitHub()
    job = github.add_job(zipped(bundle(RUN)))
    github.blobs, storage.zips = storage.url, github.zips
    ingest(job)
    storage.close()
    assert [token for _, _, token in storage.requests] == [None]
    assert archived_ids(remote) == {RUN.id}


def test_the_sweep_repairs_a_failed_ingest_but_restores_no_removed_run(ingest, github, remote):
    github.add_pull(7)
    github.fail("GET", "/zip", 502)
    assert ingest(github.add_job(bundle(RUN))).exit_code == 1
    assert (ingest().pulls, archived_ids(remote)) == ([7], {RUN.id})
    run_cli("remove", RUN.id)
    github.add_job(bundle(small_run(steps=4)))
    assert "removed from the archive" in ingest().stderr
    assert archived_run(remote, RUN.id).steps == []


def test_the_sweep_goes_on_past_a_job_that_it_cannot_take(ingest, github, remote):
    github.fail("GET", f"runs/{github.add_job(bundle(small_run(1)))['id']}", 410)
    github.add_job(bundle(small_run(2)))
    assert (ingest().exit_code, archived_ids(remote), len(github.dispatches)) == (1, {small_run(2).id}, 1)


def test_with_no_job_that_sweeps_the_linked_pull_requests_take_turns(ingest, github, remote, monkeypatch):
    with open_branch(Remote.find(str(remote)), BRANCH) as branch:
        branch.append(lambda: {f"pulls/{github.add_pull(pr)['number']}/{RUN.id}": b"" for pr in range(1, 301)}, "Link")
    days = []
    for day in range(6):
        monkeypatch.setattr(sweeping, "_today", lambda day=day: day)
        days.append(ingest().pulls)
    assert [len(pulls) for pulls in days] == [50] * 6
    assert {pr for pulls in days for pr in pulls} == set(range(1, 301))


def test_the_sweep_catches_a_site_that_lags(ingest, github, repo, remote, tmp_path, monkeypatch):
    def deployed(hours_ago):
        moment = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
        github.deploys[:] = [{"created_at": moment, "updated_at": moment}]
        github.dispatches.clear()
        return ingest().exit_code, len(github.dispatches)

    monkeypatch.setenv("GIT_COMMITTER_DATE", (datetime.now(UTC) - timedelta(hours=2)).isoformat(timespec="seconds"))
    ingest(github.add_job(bundle(RUN)))
    stamp = tmp_path / "site/build.json"
    stamp.parent.mkdir()
    with serving(stamp.parent) as url:
        (repo / "mkdocs.yml").write_text(f"site_url: {url}\n")
        stamp.write_text('{"archive": "older"}')
        assert deployed(hours_ago=3) == (0, 1)
        assert deployed(hours_ago=0) == (0, 0)
        assert deployed(hours_ago=1) == (1, 1)
        assert "::warning::" in run_cli("ci", "verify", url, "newer").stdout
        stamp.write_text(json.dumps({"archive": git(remote, "rev-parse", BRANCH).strip()}))
        assert deployed(hours_ago=1) == (0, 0)
