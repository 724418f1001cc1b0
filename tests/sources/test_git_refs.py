import json
from pathlib import Path

import pytest

from agentscope_site.publishing.packing import pack, tombstone
from agentscope_site.publishing.store import run_path
from agentscope_site.sources.git_refs import archive_items
from agentscope_site.sources.places import anchored
from tests.readers import more_samples as more
from tests.readers.helpers import run_of, serialised
from tests.readers.samples import ID
from tests.sessions import Session
from tests.sites import run_cli
from tests.sources.stores import commit, git, runs_and_problems, state_of

ENTIRE = "refs/heads/entire/checkpoints/v1"


@pytest.fixture
def repository(tmp_path):
    return tmp_path / "shop"


def checkpoint(folder, rows, session_id, **metadata):
    facts = json.dumps({"session_id": session_id} | metadata).encode()
    return {f"{folder}full.jsonl": serialised(rows).encode(), f"{folder}metadata.json": facts}


def place(repository):
    return Path(f"git:{repository}")


def test_the_archive_and_both_of_entires_layouts_are_read_without_a_write(tmp_path, repository):
    stored = run_of(Session("Stored").say("ok").write(tmp_path))
    commit(repository, "refs/remotes/origin/agentscope-traces", {run_path(stored.id): pack(stored), "pulls/1/a": b""})
    commit(repository, ENTIRE, checkpoint("ab/cdef012345/0/", Session("Older").say("ok").rows, "one"))
    commit(repository, "refs/entire/checkpoints/2Y/01K2Y", checkpoint("0/", Session("Newer").say("ok").rows, "two"))
    before = state_of(repository)
    result = run_cli("analyze", place(repository), "--json")
    assert sorted(run["title"] for run in json.loads(result.stdout)["runs"]) == ["Newer", "Older", "Stored"]
    assert (result.exit_code, state_of(repository)) == (0, before)
    assert len(archive_items(repository)) == 1


def test_a_session_in_several_checkpoints_is_read_once_from_its_longest(repository):
    rows = Session().say("one").say("two").rows
    commit(repository, ENTIRE, checkpoint("aa/1/0/", rows, "s") | checkpoint("bb/2/0/", rows[:2], "s"))
    [run], _ = runs_and_problems(place(repository))
    assert (len(run.steps), run.source.partition("#")[2]) == (3, "entire/aa/1/0/full.jsonl")


@pytest.mark.parametrize("session_id", ["", "unknown", "2026-03-02-REDACTED"])
def test_sessions_without_an_id_are_not_taken_for_one(repository, session_id):
    one, other = (Session(prompt).say("ok").rows for prompt in ("One", "Other"))
    commit(repository, ENTIRE, checkpoint("aa/1/0/", one, session_id) | checkpoint("bb/2/0/", other, session_id))
    assert len(runs_and_problems(place(repository))[0]) == 2


def test_a_transcript_in_parts_is_joined(repository):
    first, *rest = (serialised([row]).strip().encode() for row in Session().say("one").say("two").rows)
    commit(repository, ENTIRE, {"aa/1/0/full.jsonl": first, "aa/1/0/full.jsonl.001": b"\n".join(rest)})
    [run], _ = runs_and_problems(place(repository))
    assert (len(run.steps), run.notices) == (3, [])


def test_a_checkpoint_supplies_what_its_transcript_lacks(repository):
    commit(repository, ENTIRE, checkpoint("aa/1/0/", more.cursor(), ID, branch="fix", model="m1"))
    [run], _ = runs_and_problems(place(repository))
    assert (run.id, run.branch, run.model) == (ID, "fix", "m1")


def test_a_stale_ref_does_not_bring_back_a_removed_run(tmp_path, repository):
    run = run_of(Session().say("ok").write(tmp_path))
    commit(repository, "refs/heads/agentscope-traces", {run_path(run.id): pack(run)}, at=1)
    commit(repository, "refs/remotes/origin/agentscope-traces", {run_path(run.id): tombstone(run.id)}, at=2)
    assert [run.format for run in runs_and_problems(place(repository))[0]] == ["removed"]


def test_the_repository_of_a_hook_is_not_taken_for_the_named_one(tmp_path, repository, monkeypatch):
    commit(repository, ENTIRE, checkpoint("aa/1/0/", Session().say("ok").rows, "s"))
    commit(tmp_path / "other", "refs/heads/main", {"a.py": b""})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other" / ".git"))
    assert len(runs_and_problems(place(repository))[0]) == 1


def test_a_partial_clone_is_not_filled_in(tmp_path, repository):
    commit(repository, ENTIRE, checkpoint("aa/1/0/", Session().say("ok").rows, "s"))
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--mirror", "--filter=blob:none", repository.as_uri(), "partial")
    before = state_of(tmp_path / "partial")
    runs, [problem] = runs_and_problems(place(tmp_path / "partial"))
    assert (runs, state_of(tmp_path / "partial")) == ([], before)
    assert "lacks" in problem


@pytest.mark.parametrize(
    ("name", "cause"), [("shop", "no branch agentscope-traces"), ("traces", "not a git repository"), ("gone", "clone")]
)
def test_a_repository_without_runs_is_a_problem_and_the_rest_is_read(tmp_path, repository, name, cause):
    commit(repository, "refs/heads/main", {"a.py": b""})
    Session().say("ok").write(tmp_path / "traces")
    runs, [problem] = runs_and_problems(place(tmp_path / name), tmp_path / "traces")
    assert len(runs) == 1
    assert cause in problem


def test_a_relative_repository_is_anchored_like_a_folder(tmp_path):
    assert anchored(Path("git:../shop"), tmp_path) == Path(f"git:{tmp_path}/../shop")
    assert anchored(Path("git:."), tmp_path) == place(tmp_path)
