import json
import shutil
from dataclasses import asdict
from pathlib import Path

import jsonschema
import pytest

from agentscope_site.analysis.assess import assess
from agentscope_site.archive.runs import collect_runs
from agentscope_site.publishing import packing
from agentscope_site.readers.reading import read_trace
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.settings import Settings
from tests.publishing.helpers import PROJECT, SECRET, archived_ids, falsely_claimed, small_run, verified
from tests.sites import run_cli

SCHEMA = json.loads((PROJECT / "docs/stored-run.schema.json").read_text())
# Never change this file: every later release must read it.
VERSION_1 = Path(__file__).parent / "version-1.run.json"


def assert_packing_changes_nothing(traces, folder):
    settings = Settings()
    sources = {run.id: run for run in collect_runs([traces], settings)}
    packing.write_packed(sources.values(), folder)
    packed = collect_runs([folder], settings)
    assert packed.problems == []
    assert len(packed) == len(sources) > 0
    for run in packed:
        assert packing.pack(run) == (folder / f"{run.id}.run.json").read_bytes()
        assert asdict(assess(run, settings.trust)) == asdict(assess(sources[run.id], settings.trust))


def test_the_samples_keep_their_ids_scores_and_findings(tmp_path):
    assert_packing_changes_nothing(PROJECT / "traces", tmp_path / "out")
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for path in (tmp_path / "out").iterdir():
        validator.validate(json.loads(path.read_text()))


def test_real_traces_keep_their_ids_scores_and_findings(shared_data, tmp_path):
    assert_packing_changes_nothing(shared_data / "corpus", tmp_path / "out")


def test_a_packed_file_is_redacted_and_the_same_from_any_folder(tmp_path):
    trace = verified().shell("env", f"KEY={SECRET}\nHOME=/home/someone").write(tmp_path / "one")
    shutil.copy(trace, tmp_path / "renamed.jsonl")
    first = Path(run_cli("pack", trace, "-o", "a").stdout.strip())
    second = Path(run_cli("pack", "renamed.jsonl", "-o", "b").stdout.strip())
    assert first.name == second.name == f"{trace.stem}.run.json"
    assert first.read_bytes() == second.read_bytes()
    for private in (SECRET, "someone", str(tmp_path), "score"):
        assert private not in first.read_text()
    assert "secret-exposed" in run_cli("analyze", first).stdout


def test_nothing_is_written_if_redaction_fails(tmp_path, monkeypatch):
    for session in (verified(), falsely_claimed()):
        session.write(tmp_path / "in")
    outcomes = iter([None, OSError("the scanner broke")])

    def redact(_, run):
        if error := next(outcomes):
            raise error

    monkeypatch.setattr(Redactor, "run", redact)
    assert run_cli("pack", "in", "-o", "out").exit_code == 1
    assert not (tmp_path / "out").exists()


def test_a_bad_file_fails_pack_but_the_rest_is_packed(tmp_path):
    verified().write(tmp_path / "in")
    (tmp_path / "in/bad.json").write_text("{")
    result = run_cli("pack", "in", "-o", "out")
    assert (result.exit_code, len(list((tmp_path / "out").iterdir()))) == (1, 1)
    assert "bad.json" in result.stderr


@pytest.mark.parametrize("command", [["pack", "-o", "out"], ["publish"]])
def test_a_run_over_the_limit_is_named_and_the_rest_go_through(repo, remote, monkeypatch, command):
    monkeypatch.setattr(packing, "MAX_RUN_BYTES", 20_000)
    small = verified().write(repo / "in")
    falsely_claimed().say("word " * 5000).write(repo / "in", "large.jsonl")
    result = run_cli(*command, "in")
    written = archived_ids(remote) | {path.name.partition(".")[0] for path in repo.glob("out/*")}
    assert (result.exit_code, written) == (1, {small.stem})
    assert "large.jsonl: run" in result.stderr and "over the limit" in result.stderr


def test_the_schema_is_the_models():
    assert packing.json_schema() == SCHEMA, "see docs/stored-format.md for how to write it again"
    jsonschema.validate(json.loads(packing.tombstone("ab" * 8)), SCHEMA)


def test_a_version_1_file_is_read_whole():
    document = json.loads(VERSION_1.read_text())
    jsonschema.validate(document, SCHEMA)
    (run,) = read_trace(VERSION_1).runs
    assert run.model_dump(mode="json", exclude_unset=True) == document["run"]
    assert "failing-checks" in [finding.rule for finding in assess(run, Settings().trust).findings]


def test_a_tombstone_reads_as_a_removed_run(tmp_path):
    (tmp_path / "gone.run.json").write_text('{"agentscope_site_format": 1, "removed": "abababababababab"}')
    (run,) = read_trace(tmp_path / "gone.run.json").runs
    assert (run.id, run.title, run.steps) == ("ab" * 8, "This run was removed", [])


@pytest.mark.parametrize(
    ("version", "changes", "cause"),
    [
        (2, {"steps": "something new"}, "version 2 of the format, and this release reads up to version 1"),
        ("1", {}, "agentscope_site_format is not valid"),
        (1, {"id": "../up"}, "run.id is not valid"),
        (1, {"origin": {"pr_url": "javascript:x"}}, "run.origin.pr_url is not valid"),
        (1, {"steps": []}, "no steps"),
        (1, {"steps": [{"id": "s-1", "kind": "message"}] * 2}, "two steps have one id"),
        (1, {"steps": [{"id": "s-1", "kind": "tool"}]}, "kind and its tool disagree"),
        (1, {"ended_by": "s-none"}, "ended_by names no step"),
        (1, {"started_at": "0001-01-01T00:00:00+10:00"}, "out of range"),
    ],
)
def test_a_bad_stored_file_names_its_fault(tmp_path, version, changes, cause):
    run = small_run().model_dump(mode="json") | changes
    (tmp_path / "a.run.json").write_text(json.dumps({"agentscope_site_format": version, "run": run}))
    (problem,) = read_trace(tmp_path / "a.run.json").problems
    assert cause in problem.message
