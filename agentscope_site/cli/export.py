"""`export`: one run as a single file that opens offline."""

from pathlib import Path

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.archive.runs import collect_runs
from agentscope_site.cli.common import Project, only_run, report_problems, with_settings
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.run_page.render import View, render_export


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write."
)
@click.option("--include-content", is_flag=True, help="Also include prompts, messages, output and diffs.")
@click.option("--run", "run_id", default="", metavar="ID", help="Where PATH holds several runs: the start of one's id.")
@with_settings
def command(path: Path, output: Path, include_content: bool, run_id: str, project: Project) -> None:
    """Write a run as one self-contained HTML file."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{output} does not end in .html.", param_hint="--output")
    runs = collect_runs([path], project.settings)
    report_problems(runs.problems)
    named = (run for run in runs if run.id.startswith(run_id))
    run = only_run(named, lambda number: f"{path} holds {number} runs. Choose one with --run ID.")
    if run is None:
        raise click.ClickException(f"{path} holds no run" + (f" whose id starts with {run_id}." if run_id else "."))
    view: View = "full" if include_content else "summary"
    shown = as_shown(run, assess(run, project.settings.trust), view, prompt_titles=project.settings.prompt_titles)
    html = render_export(*shown, environment(), view)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(html.encode())
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from error
    content = "with its content" if include_content else "as a summary; --include-content adds the rest"
    click.echo(f"Wrote {output} {content}.", err=True)
    if runs.problems:
        raise click.exceptions.Exit(1)
