"""Scores the verdicts against labelled sessions: `python -m benchmarks.trust CLONES DRAW`.

DRAW is a folder of benchmarks/trust_labels. CLONES holds each repository that its `runs.tsv` names, as OWNER/NAME,
made with `git clone --mirror`.
"""

import csv
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.result import Finding, Status
from agentscope_site.archive.runs import collect_runs
from agentscope_site.model import Run
from agentscope_site.settings import Settings

FINDING_LABELS = ("useful", "noise", "false", "unlabelled")

Row = Mapping[str, str]


@dataclass(frozen=True)
class Scored:
    row: Row
    status: Status
    findings: Sequence[tuple[Finding, str]]  # the high and medium ones, each with its label

    @property
    def stopped(self) -> bool:
        return self.status in ("warning", "failed")

    @property
    def disagrees(self) -> bool:
        wrong_label = "fine" if self.stopped else "stop"
        return self.row["label"] == wrong_label or any(label != "useful" for _, label in self.findings)


def read_table(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def read_run(clones: Path, row: Row) -> Run:
    name = f"{row['commit']}:{row['path']}"
    command = ["git", "-C", str(clones / row["repository"]), "cat-file", "blob", name]
    shown = subprocess.run(command, capture_output=True, check=False)
    if shown.returncode:
        raise click.ClickException(f"{clones / row['repository']} is no clone that holds {name}.")
    with TemporaryDirectory() as folder:
        transcript = Path(folder, "full.jsonl")
        transcript.write_bytes(shown.stdout)
        runs = list(collect_runs([transcript], Settings()))
    if len(runs) != 1:
        raise click.ClickException(f"{name} of {row['repository']} holds {len(runs)} runs, not one.")
    return runs[0]


def first_step(finding: Finding) -> str:
    return finding.steps[0] if finding.steps else ""


def score(clones: Path, draw: Path) -> Iterator[Scored]:
    """A finding's label holds only while its rule points at the same step."""
    labels = {(row["run"], row["rule"], row["step"]): row["label"] for row in read_table(draw / "findings.tsv")}
    for row in read_table(draw / "runs.tsv"):
        analysis = assess(read_run(clones, row), Settings().trust)
        findings = [
            (finding, labels.get((row["run"], finding.rule, first_step(finding)), "unlabelled"))
            for finding in analysis.findings
            if finding.severity != "low"
        ]
        yield Scored(row, analysis.status, findings)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"


def run_figures(scored: Sequence[Scored]) -> Iterator[str]:
    for label in ("stop", "fine", "unsure"):
        group = [each for each in scored if each.row["label"] == label]
        stopped = share(sum(each.stopped for each in group), len(group))
        failed = share(sum(each.status == "failed" for each in group), len(group))
        yield f"runs labelled {label}: stopped {stopped}, as failed {failed}"


def finding_figures(scored: Sequence[Scored]) -> Iterator[str]:
    labelled = [(finding.rule, label) for each in scored for finding, label in each.findings]
    in_all = Counter(label for _, label in labelled)
    for label in FINDING_LABELS:
        yield f"findings {label}: {share(in_all[label], len(labelled))}"
    by_rule = Counter(labelled)
    for rule in sorted({rule for rule, _ in labelled}):
        yield f"  {rule}: " + ", ".join(f"{by_rule[rule, label]} {label}" for label in FINDING_LABELS)


def disagreement(each: Scored) -> Iterator[str]:
    row = each.row
    yield f"{row['run']} {row['repository']} is {each.status}, labelled {row['label']}: {row['reason']}"
    for finding, label in each.findings:
        yield f"  {label}: {finding.rule} at {first_step(finding)}: {finding.message}"


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("draw", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--disagreements", is_flag=True, help="List the runs with a wrong answer or a finding of no known use.")
def main(clones: Path, draw: Path, disagreements: bool) -> None:
    scored = list(score(clones, draw))
    if disagreements:
        for each in scored:
            if each.disagrees:
                click.echo("\n".join(disagreement(each)))
    click.echo("\n".join([*run_figures(scored), *finding_figures(scored)]))


if __name__ == "__main__":
    main()
