"""The arguments that say where traces are."""

from pathlib import Path
from typing import Any

import click

from agentscope_site.sources.agent_folders import unread_agents
from agentscope_site.sources.places import LOCAL, is_plain


class _Place(click.Path):
    """A file or folder that exists, or `git:REPOSITORY`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(value, param, ctx) if is_plain(Path(value)) else Path(value)


PLACE = _Place(exists=True, path_type=Path)

local_option = click.option("--local", is_flag=True, help="Read the sessions of every agent on this computer.")


def with_local(paths: tuple[Path, ...], local: bool) -> tuple[Path, ...]:
    if not local:
        return paths
    for agent in unread_agents():
        click.echo(f"{agent}'s sessions are left out: its format is not read.", err=True)
    return (*paths, LOCAL)
