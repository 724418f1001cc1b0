"""Counts on other people's traces, against figures that a separate script made."""

import csv
import re

import pytest

from agentscope_site.readers.reading import read_trace
from tests.readers.helpers import assert_sound, tools

# Commands, tokens in and tokens out, where the script's figures are not the run's.
CORRECTED = {
    "terminus2-linear.trajectory.json": (5, 7802, 1030),  # with its continuation, and commands listed in replies
    "v2.1.12-agent-progress.jsonl": (14, 1464883, 72),  # with the sub-agent in its progress rows
    "v0.118.0-forked-subagent.jsonl": (3, 275339, 1441),  # without the parent's replayed history
    "0a1b2c3d-4e5f-4061-8071-2a3b4c5d6e7f.jsonl": (1, 0, 0),  # with its sub-agent's file
}


def expected_counts(row):
    thoughts = re.match(r"thought tokens \(not in output\) (\d+)", row["notes"])
    tokens_out = int(row["output_tokens"]) + int(thoughts[1]) if thoughts else row["output_tokens"]
    return row["shell_commands"], row["input_tokens"], tokens_out


@pytest.mark.parametrize(
    ("corpus", "folders", "at_least"), [("corpus", "", 50), ("corpus-2", ("codex-rollout/", "gemini-cli/"), 4)]
)
def test_commands_and_tokens(shared_data, corpus, folders, at_least):
    with (shared_data / corpus / "FACTS.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["path"].startswith(folders)]
    compared = 0
    for row in rows:
        path = shared_data / corpus / row["path"]
        if runs := read_trace(path).runs:
            counts = [(len(tools(run, "shell")), run.tokens.input or 0, run.tokens.output or 0) for run in runs]
            facts = CORRECTED.get(path.name) or expected_counts(row)
            for found, fact in zip(map(sum, zip(*counts, strict=True)), facts, strict=True):
                assert fact == "" or found == int(fact), row["path"]
            compared += 1
    assert compared >= at_least


def test_no_real_trace_gives_a_problem_or_a_notice(shared_data):
    paths = [path for folder in ("corpus", "archive", "labelled") for path in (shared_data / folder).rglob("*")]
    readings = [read_trace(path) for path in paths if path.is_file()]
    runs = [run for reading in readings for run in reading.runs]
    assert [problem for reading in readings for problem in reading.problems] == []
    # One OTLP trace asks for tools and has no span for them.
    assert [notice for run in runs for notice in run.notices if run.format != "otlp"] == []
    assert len(runs) > 200
    for run in runs:
        assert_sound(run)
