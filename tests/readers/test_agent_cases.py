"""Each folder of the shared `cases/agents` gives one run, with the answer that `expected.tsv` has for it."""

import csv

from agentscope_site.analysis.assess import assess
from agentscope_site.archive.runs import collect_runs
from agentscope_site.settings import Settings

FURTHER_CHECKS = {
    "": lambda run, value: True,
    "title": lambda run, value: run.title == value,
    "title-has": lambda run, value: value in run.title,
    "output": lambda run, value: run.tokens.output == int(value),
    "absent": lambda run, value: value not in run.model_dump_json(),
}


def faults_in(folder, case):
    runs = collect_runs([folder], Settings())
    if runs.problems or len(runs) != 1:
        return [f"{len(runs)} runs", *map(str, runs.problems)]
    [run] = runs
    analysis = assess(run, Settings().trust)
    fired = {finding.rule for finding in analysis.findings}
    check, _, value = case["also"].partition("=")
    holds = {
        f"status {analysis.status}": case["status"] == "any" or analysis.status in case["status"].split("|"),
        "must_fire": set(case["must_fire"].split(",")) - {""} <= fired,
        "must_not_fire": fired.isdisjoint(case["must_not_fire"].split(",")),
        case["also"]: FURTHER_CHECKS[check](run, value),
    }
    return [name for name, held in holds.items() if not held]


def test_every_case_holds(shared_data):
    folder = shared_data / "cases/agents"
    cases = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    faults = {case["case"]: found for case in cases if (found := faults_in(folder / case["case"], case))}
    assert cases
    assert faults == {}
