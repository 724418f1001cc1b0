"""`validate`: whether files can be read as traces."""

from collections.abc import Iterator
from pathlib import Path

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.archive.loading import load, redacted
from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.model import Run
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.report import unexplained_edits
from agentscope_site.rendering.wording import count, printable
from agentscope_site.settings import Settings
from agentscope_site.sources.places import find


# A missing file is a problem, with exit code 1, as in AgentScope.
@click.command("validate")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(path_type=Path))
@with_settings
def command(paths: tuple[Path, ...], project: Project) -> None:
    """Check that traces can be read, and warn of weak evidence.

    Warnings leave the exit code at 0.
    """
    redactor = Redactor(project.settings.redact)
    files, unopened = find(paths, project.settings.exclude, Path.cwd())
    report_problems(redacted(problem, redactor) for problem in unopened)
    valid, invalid = 0, len(unopened)
    for file in files:
        reading = load(file, redactor)
        report_problems(reading.problems)
        if reading.problems:
            invalid += 1
        elif reading.runs:
            valid += 1
            click.echo(printable(f"Valid AgentScope trace: {click.format_filename(file.path)}"))
        place = f"{click.format_filename(file.path)}: " if len(files) > 1 else ""
        for number, run in enumerate(reading.runs, 1):
            for warning in _warnings(run, project.settings):
                click.echo(printable(f"Warning: {place}Run [{number}]: {warning}"), err=True)
    if invalid:
        raise SystemExit(1)
    if not valid:
        raise click.ClickException("no trace was found")


def _warnings(run: Run, settings: Settings) -> Iterator[str]:
    for notice in run.notices:
        yield f"Line {notice.line}: {notice.message}" if notice.line else notice.message
    analysis = assess(run, settings.trust)
    for finding in analysis.findings:
        if finding.severity != "low":
            yield f"{finding.message} ({finding.rule})"
    if edits := unexplained_edits(run, analysis):
        yield f"{count(len(edits), 'high-risk edit')} with no evidence notes."
