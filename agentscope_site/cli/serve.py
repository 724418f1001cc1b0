"""`agentscope-site serve`"""

import errno
from dataclasses import replace
from typing import Any

import click
from mkdocs.exceptions import Abort

from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.site_options import mkdocs_log, site_options, with_flags
from agentscope_site.plugin.failures import explained
from agentscope_site.plugin.standalone import serve_archive


@click.command()
@site_options
@click.option("-p", "--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--open", "open_in_browser", is_flag=True, help="Open the archive in a browser.")
@with_settings
def command(project: Project, port: int, open_in_browser: bool, **flags: Any) -> None:
    """Browse traces on this computer, live as they change.

    Reads PATHs, or else the configured traces, and writes nothing into them.
    """
    try:
        with mkdocs_log():
            serve_archive(replace(with_flags(project, **flags), site_url=None), port, open_in_browser=open_in_browser)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise click.ClickException(f"Port {port} is in use. Choose another with --port.") from None
        raise click.ClickException(explained(error)) from None
    except Abort as abort:
        raise click.ClickException(abort.message) from None
