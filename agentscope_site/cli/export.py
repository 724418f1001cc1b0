"""`export`: one run as a single file that opens offline."""

from pathlib import Path

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.naming import NamedRuns
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.run_page.render import View, render_export


@click.command()
@click.argument("name", metavar="PATH")
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write."
)
@click.option("--include-content", is_flag=True, help="Also include prompts, messages, output and diffs.")
@click.option("--run", "run_id", default="", metavar="ID", help="Where PATH holds several runs: the start of one's id.")
@with_settings
def command(name: str, output: Path, include_content: bool, run_id: str, project: Project) -> None:
    """Write a run as one self-contained HTML file.

    PATH is a trace file or folder, or the id (or start of the id) of a run in the configured traces.
    """
    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{output} does not end in .html.", param_hint="--output")
    runs = NamedRuns([name], project.settings)
    run = runs.run(name, "Choose one with --run ID.", run_id)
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
