"""`pack`: traces as files of the stored format."""

from pathlib import Path

import click

from agentscope_site.cli.common import Project, report_problems, trace_paths, with_settings
from agentscope_site.cli.publishing_options import PublishingCommand, read_runs
from agentscope_site.publishing.packing import write_packed


@click.command("pack", cls=PublishingCommand)
@trace_paths
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder.")
@with_settings
def command(paths: tuple[Path, ...], output: Path, project: Project) -> None:
    """Write each run, redacted and normalised, as <id>.run.json."""
    runs = read_runs(paths, project.settings)
    written, too_large = write_packed(runs, output)
    report_problems(too_large)
    for path in written:
        click.echo(path)
    if runs.problems or too_large:
        raise SystemExit(1)
