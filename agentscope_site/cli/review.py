"""`review`: whether the code in a range of commits was tested, in the terminal and as a gate."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from agentscope_site.archive.pulls import make_review
from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.cli.repository_runs import git_errors, runs_for, traces_option
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.review_page import TONES, render_review_export, unrecorded_places
from agentscope_site.rendering.wording import clip, count, printable
from agentscope_site.review.repository import Repository
from agentscope_site.review.result import Citation, Review, ReviewedFile, State
from agentscope_site.settings import Settings

_FAILING = {None: (), "failed": ("failed",), "warning": ("failed", "warning")}
_COLOURS = {"passed": "green", "warning": "yellow", "failed": "red", "high": "red", "medium": "yellow"}
_PLACES_NAMED = 5


@click.command("review")
@click.argument("revisions", required=False, metavar="[BASE..HEAD]")
@traces_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write the review as a page.")
@click.option("--fail-on", type=click.Choice(["failed", "warning"]), help="Exit 1 at this status or a worse one.")
@with_settings
def command(
    revisions: str | None,
    traces: tuple[Path, ...],
    as_json: bool,
    html: Path | None,
    fail_on: str | None,
    project: Project,
) -> None:
    """Say whether the code in a range of commits was tested.

    The range defaults to the current branch since it left the default one.
    """
    settings = project.settings
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{html} does not end in .html.", param_hint="--html")
    with git_errors():
        repository = Repository.find(Path.cwd())
        kept_traces = [*traces, *(settings.traces if project.root else ())]
        diff = repository.diff(revisions).without(_inside(repository.folder, kept_traces))
        runs = runs_for(diff, repository, traces, project)
    review = make_review(diff, runs, settings, runs.problems)
    click.echo(json.dumps(_document(review, settings), indent=2) if as_json else "\n".join(_lines(review)))
    report_problems(runs.problems)
    if not revisions and repository.has_uncommitted_changes():
        click.echo("Changes that are not committed were left out.", err=True)
    if html:
        _write_page(html, render_review_export(review, environment(), settings.content))
    # A gate must not open because the trace that would have shut it was cut short.
    if review.status in _FAILING[fail_on] or (fail_on and traces and runs.problems):
        raise SystemExit(1)


def _inside(top: Path, places: Sequence[Path]) -> list[str]:
    resolved = (place.resolve() for place in places)
    return [place.relative_to(top.resolve()).as_posix() for place in resolved if place.is_relative_to(top.resolve())]


def _write_page(path: Path, html: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(html.encode())
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from error
    click.echo(f"Wrote {path}.", err=True)


def _document(review: Review, settings: Settings) -> dict[str, Any]:
    return {
        **review.model_dump(include={"base", "head", "status", "verdict"}),
        "runs": [
            {"id": run.id, "url": settings.run_url(run.id), "lines": run.lines, "title": run.title}
            for run in review.runs
        ],
        "files": [
            {
                **file.model_dump(include={"path", "state", "reason", "lines"}),
                "run": file.evidence.run if file.evidence else None,
                "step": file.evidence.step if file.evidence else None,
            }
            for file in review.files
        ],
        "findings": [
            {
                **finding.model_dump(include={"rule", "severity", "message", "run"}),
                "steps": [cited.step for cited in finding.steps],
            }
            for finding in review.findings
        ],
        "problems": [problem.model_dump() for problem in review.problems],
    }


def _lines(review: Review) -> Iterator[str]:
    yield f"{_coloured(review.status, review.status)}  {click.style(_plain(review.verdict), bold=True)}"
    if review.files:
        yield ""
    for (state, explanation), files in _alike(review.files).items():
        yield from (f"  {_coloured(f'{state:13}', TONES[state])}  {_plain(file.path)}" for file in files)
        if review.runs or state != "unrecorded":
            yield f"  {'':13}  {click.style(_plain(explanation), dim=True)}"
    if review.further_findings:
        yield ""
    for finding in review.further_findings:
        label = _coloured(f"{finding.rule} ({finding.severity})", finding.severity)
        yield f"  {label}: {_plain(finding.message)} (run {finding.run[:8]})"
    if review.runs:
        yield ""
    for run in review.runs:
        share = f"wrote {count(run.lines, 'line')}" if run.lines else "wrote none of it"
        yield f"  run {run.id[:8]}  {_plain(run.title, 70)} ({share})"


def _alike(files: Sequence[ReviewedFile]) -> dict[tuple[State, str], list[ReviewedFile]]:
    """Files with the same explanation get it once."""
    groups = defaultdict(list)
    for file in files:
        groups[file.state, _explanation(file)].append(file)
    return groups


def _explanation(file: ReviewedFile) -> str:
    if file.state == "tested" and file.check:
        return f"`{clip(file.check.command, 60)}` at {_step(file.check)}: {file.reason}"
    if lines := [str(line) for line in unrecorded_places(file).values()]:
        named = ", ".join(lines[:_PLACES_NAMED]) + ("…" if lines[_PLACES_NAMED:] else "")
        return f"{file.reason}: see {'lines' if lines[1:] else 'line'} {named}"
    return f"{file.reason} ({_step(file.evidence)})" if file.evidence and file.needs_attention else file.reason


def _step(cited: Citation) -> str:
    return f"step {cited.number} of run {cited.run[:8]}"


def _plain(text: str, limit: int = 1000) -> str:
    return clip(printable(text), limit)


def _coloured(text: str, meaning: str) -> str:
    return click.style(text, fg=_COLOURS.get(meaning))
