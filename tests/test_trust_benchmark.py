from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks import trust, trust_draw
from tests.sessions import Session
from tests.sources.stores import commit

DRAWS = sorted(path.parent for path in Path(trust.__file__).with_name("trust_labels").glob("*/runs.tsv"))
SESSIONS = [
    Session("Tested").read("tax.py").edit("tax.py").shell("pytest", "3 passed in 0.1s"),
    Session("Untested").read("tax.py").edit("tax.py"),
    Session("Failing").read("tax.py").edit("tax.py").shell("pytest", "1 failed in 0.1s", exit_code=1),
    Session("Only a question").read("tax.py"),
]


@pytest.fixture
def clones(tmp_path):
    transcripts = [session.write(tmp_path).read_bytes() for session in SESSIONS]
    files = {f"ab/{number:010}/0/full.jsonl": transcript for number, transcript in enumerate(transcripts)}
    (tmp_path / "clones/team").mkdir(parents=True)
    commit(tmp_path / "clones/team/shop", "refs/heads/entire/checkpoints/v1", files)
    return tmp_path / "clones"


def drawn(clones):
    result = CliRunner().invoke(trust_draw.main, [str(clones), "team/shop", "--seed", "1", "--each", "9"])
    header, *rows = result.output.splitlines()
    return header, sorted(rows)


def scored(clones, labels, findings="", options=()):
    header, rows = drawn(clones)
    table = [f"{header}\tlabel\treason", *(f"{row}\t{label}\tWhy." for row, label in zip(rows, labels, strict=True))]
    (clones / "runs.tsv").write_text("\n".join(table))
    (clones / "findings.tsv").write_text(f"run\trule\tstep\tlabel\treason\n{findings}")
    return CliRunner().invoke(trust.main, [str(clones), str(clones), *options]).output


def test_a_draw_leaves_out_sessions_that_changed_nothing(clones):
    _, rows = drawn(clones)
    assert [row.split("\t")[2] for row in rows] == [f"ab/{number:010}/0/full.jsonl" for number in range(3)]


def test_each_label_is_counted_against_the_status(clones):
    output = scored(clones, ["stop", "stop", "fine"], options=["--disagreements"])
    assert "runs labelled stop: stopped 1 of 2 (50%), as failed 0 of 2 (0%)" in output
    assert "runs labelled fine: stopped 1 of 1 (100%), as failed 1 of 1 (100%)" in output
    assert "is passed, labelled stop: Why." in output


def test_a_label_holds_only_for_the_step_that_was_judged(clones):
    labels = ["fine", "stop", "stop"]
    scored(clones, labels)
    _, untested, failing = trust.score(clones, clones)
    step = untested.findings[0][0].steps[0]
    findings = f"{untested.row['run']}\tno-verification\t{step}\tuseful\tWhy.\n"
    findings += f"{failing.row['run']}\tfailing-checks\ts-other\tfalse\tWhy.\n"
    output = scored(clones, labels, findings)
    assert "findings useful: 1 of 2 (50%)" in output
    assert "findings unlabelled: 1 of 2 (50%)" in output


def test_a_missing_clone_is_named(tmp_path):
    result = CliRunner().invoke(trust.main, [str(tmp_path), str(DRAWS[0])])
    assert result.exit_code == 1
    assert "is no clone that holds" in result.output


@pytest.mark.parametrize("draw", DRAWS, ids=lambda draw: draw.name)
def test_the_kept_labels_are_ones_that_the_scorer_counts(draw):
    runs, findings = trust.read_table(draw / "runs.tsv"), trust.read_table(draw / "findings.tsv")
    assert {row["label"] for row in runs} == {"stop", "fine", "unsure"}
    assert {row["label"] for row in findings} <= {"useful", "noise", "false"}
    assert {row["run"] for row in findings} <= {row["run"] for row in runs}
