"""`agentscope-site build`"""

from pathlib import Path
from typing import Any

import click
from mkdocs.exceptions import Abort

from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.site_options import mkdocs_log, site_options, with_flags
from agentscope_site.plugin.failures import explained
from agentscope_site.plugin.output import OutputFolderError
from agentscope_site.plugin.standalone import build_archive


@click.command()
@site_options
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for the site."
)
@click.option("--encrypt", is_flag=True, default=None, help="Encrypt the archive with the key in AGENTSCOPE_SITE_KEY.")
@click.option("--strict", is_flag=True, help="Fail, and write no site, if a file cannot be read.")
@with_settings
def command(project: Project, output: Path, strict: bool, **flags: Any) -> None:
    """Build the archive as a static site.

    Reads PATHs, or else the configured traces.
    """
    try:
        with mkdocs_log():
            runs = build_archive(with_flags(project, **flags), output, strict=strict)
    except OutputFolderError as error:
        raise click.UsageError(str(error)) from None
    except OSError as error:
        raise click.ClickException(explained(error, output)) from None
    except Abort as abort:
        raise click.ClickException(abort.message) from None
    if not runs:
        raise click.ClickException("No run was found. Name a folder of traces, or try --demo.")
    click.echo(f"Built {output / 'index.html'}", err=True)
