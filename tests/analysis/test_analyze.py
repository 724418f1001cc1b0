"""The `analyze` command."""

import csv
import json

import pytest

from tests.analysis.runs import GREEN, RED
from tests.sessions import Session
from tests.sites import run_cli


@pytest.fixture
def traces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Session("Round \x1b[2Jtotals").read("a.py").edit("a.py").shell("pytest -q", RED, 1).say("Tests pass.").write(
        tmp_path / "bad"
    )
    Session("Add tax").read("a.py").edit("a.py").shell("echo PRIVATE; pytest", GREEN).write(tmp_path / "good")
    Session("Explain tax").say("It is 20%.").write(tmp_path / "good")
    return tmp_path


def test_findings_are_printed_readably(traces):
    result = run_cli("analyze", "bad")
    assert result.exit_code == 0
    assert "failed 24/100  Round totals" in result.stdout
    assert "unsupported-claim (high, -70): The agent says at step 5 that tests pass" in result.stdout
    assert "step 4    failed  pytest -q (1 failed, 3 passed)" in result.stdout


def test_json(traces):
    document = json.loads(run_cli("analyze", "bad", "--json").stdout)
    (run,) = document["runs"]
    assert document["problems"] == []
    assert set(run) == {
        *("id", "url", "title", "format", "source", "agent", "model", "branch", "started_at", "duration_s", "cost_usd"),
        *("status", "tokens", "commands", "files_changed", "checks", "trust", "cost_estimated"),
    }
    assert (run["url"], run["status"], run["commands"]) == (f"runs/{run['id']}/", "failed", 1)
    assert (run["files_changed"], run["started_at"], run["cost_estimated"]) == (["a.py"], "2026-03-01T22:30:00Z", True)
    failing = run["trust"]["findings"][1]
    assert run["checks"] == [{"step": failing["steps"][0], "command": "pytest -q", "kind": "test", "outcome": "failed"}]


@pytest.mark.parametrize(
    ("folder", "limit", "code"), [("good", 100, 0), ("bad", 24, 0), ("bad", 25, 1), ("bad", 101, 2)]
)
def test_fail_under(traces, folder, limit, code):
    assert run_cli("analyze", folder, "--fail-under", limit).exit_code == code


def test_a_problem_is_reported_beside_the_runs(traces):
    (traces / "good" / "cut.json").write_text('{"schemaVersion": "1.0.0", "runs": [')
    result = run_cli("analyze", "good", "--json")
    document = json.loads(result.stdout)
    assert (result.exit_code, len(document["runs"])) == (1, 2)
    assert document["problems"][0]["path"].endswith("cut.json")


def test_an_empty_folder_does_not_open_the_gate(traces):
    (traces / "empty").mkdir()
    assert run_cli("analyze", "empty", "--fail-under", 80).exit_code == 1


def test_the_sites_settings_apply(traces):
    options = "{path: agents, content: summary, trust: {disable: [unsupported-claim]}}"
    (traces / "mkdocs.yml").write_text(f"site_name: Shop\nplugins:\n  - agentscope: {options}\n")
    result = run_cli("analyze", "bad", "good", "--json")
    runs = json.loads(result.stdout)["runs"]
    assert {run["trust"]["score"] for run in runs} == {40, 100, None}
    assert all(run["url"].startswith("agents/") for run in runs)
    assert "PRIVATE" not in result.stdout


@pytest.mark.parametrize("kind", ["trust", "verdict"])
def test_the_public_cases(shared_data, kind):
    folder = shared_data / "cases" / kind
    runs = json.loads(run_cli("analyze", folder, "--json").stdout)["runs"]
    for case in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        (run,) = (run for run in runs if run["source"].split("/")[-1] == f"{case['case']}.jsonl")
        fired = {finding["rule"] for finding in run["trust"]["findings"]}
        assert run["status"] in case["status"].split("|"), case["case"]
        assert set(case["must_fire"].split(",")) - {""} <= fired, case["case"]
        assert not set(case["must_not_fire"].split(",")) & fired, case["case"]
