"""`analyze`: verdicts and findings in the terminal, and a gate for CI."""

import json
from pathlib import Path
from typing import Any

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.result import Analysis, Finding
from agentscope_site.archive.runs import collect_runs
from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.cli.places import PLACE, local_option, with_local
from agentscope_site.model import Run
from agentscope_site.pricing import cost_of
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.wording import clip, count, printable

_COLOURS = {"passed": "green", "warning": "yellow", "failed": "red", "high": "red", "medium": "yellow"}
_CHECKS_SHOWN = 5
_FINDING_FIELDS = ("rule", "severity", "message", "steps", "points", "files")


@click.command("analyze")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=PLACE)
@local_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--fail-under", type=click.IntRange(0, 100), metavar="N", help="Exit 1 if a run scores less than N.")
@with_settings
def command(paths: tuple[Path, ...], local: bool, as_json: bool, fail_under: int | None, project: Project) -> None:
    """Print each run's verdict, trust score and findings."""
    if not paths and not local:
        raise click.UsageError("Name a PATH, or pass --local.")
    settings = project.settings
    runs = collect_runs(with_local(paths, local), settings)
    records, missed = [], 0
    for run in runs:
        run, analysis = as_shown(run, assess(run, settings.trust), settings.content)
        if as_json:
            records.append(run_record(run, analysis, settings.run_url(run.id)))
        else:
            click.echo("\n".join(_lines(run, analysis)) + "\n")
        missed += fail_under is not None and analysis.score is not None and analysis.score < fail_under
    if as_json:
        click.echo(json.dumps({"runs": records, "problems": [each.model_dump() for each in runs.problems]}, indent=2))
    report_problems(runs.problems)
    if missed:
        click.echo(f"{missed} of {count(len(runs), 'run')} scored under {fail_under}.", err=True)
    if not runs:
        # A gate that is pointed at the wrong folder must not open.
        click.echo("No runs were found.", err=True)
    if missed or runs.problems or not runs:
        raise SystemExit(1)


def run_record(run: Run, analysis: Analysis, url: str) -> dict[str, Any]:
    cost = cost_of(run)
    return {
        "id": run.id,
        "url": url,
        **run.model_dump(
            mode="json",
            include={"title", "format", "source", "agent", "model", "branch", "started_at", "duration_s"},
        ),
        "cost_usd": cost.usd if cost else None,
        "cost_estimated": cost is not None and cost.estimated,
        "status": analysis.status,
        "tokens": {"input": run.tokens.input, "output": run.tokens.output},
        "commands": analysis.commands,
        "files_changed": [file.path for file in analysis.files],
        "checks": [
            {"step": check.step, "command": check.command, "kind": check.kind, "outcome": check.outcome}
            for check in analysis.checks
        ],
        "trust": {
            "score": analysis.score,
            "verdict": analysis.verdict,
            "findings": [_finding_record(finding) for finding in analysis.findings],
            "caveats": analysis.caveats,
        },
    }


def _finding_record(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in _FINDING_FIELDS}


def _lines(run: Run, analysis: Analysis) -> list[str]:
    numbers = {step.id: number for number, step in enumerate(run.walk(), 1)}
    badge = analysis.status if analysis.score is None else f"{analysis.status} {analysis.score}/100"
    lines = [
        f"{_coloured(badge, analysis.status)}  {click.style(_plain(run.title), bold=True)}",
        f"  {_plain(run.source)}",
    ]
    # The verdict is the opening of the gravest finding, where there is one that matters.
    if not any(finding.message.startswith(analysis.verdict) for finding in analysis.findings):
        lines.append(f"  {_plain(analysis.verdict)}")
    for finding in analysis.findings:
        label = _coloured(f"{finding.rule} ({finding.severity}, -{finding.points})", finding.severity)
        lines.append(f"  {label}: {_plain(finding.message)}")
    lines += (f"  To review: {_plain(mend.summary)}" for mend in analysis.to_review)
    if earlier := analysis.checks[:-_CHECKS_SHOWN]:
        lines.append(f"    {count(len(earlier), 'earlier check')}")
    for check in analysis.checks[-_CHECKS_SHOWN:]:
        outcome = _coloured(f"{check.outcome:7}", check.outcome)
        lines.append(
            f"    step {numbers[check.step]:<4} {outcome} {_plain(check.command, 80)} ({_plain(check.reason)})"
        )
    return lines + [f"  Note: {_plain(caveat)}" for caveat in analysis.caveats]


def _plain(text: str, limit: int = 1000) -> str:
    return clip(printable(text), limit)


def _coloured(text: str, meaning: str) -> str:
    return click.style(text, fg=_COLOURS.get(meaning))
