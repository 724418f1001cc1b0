"""What the commands share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from agentscope_site.cli.places import PLACE
from agentscope_site.model import Problem, Run
from agentscope_site.plugin.options import OptionsError, Project, load_project
from agentscope_site.rendering.wording import clip, printable

__all__ = ["Project", "only_run", "report_problems", "trace_paths", "with_settings"]

_RUNS_LISTED = 10

trace_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=PLACE)


def with_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--config`, and passes the command a `project`."""

    @click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The MkDocs configuration to take settings from.  [default: the repository's nearest mkdocs.yml]",
    )
    @functools.wraps(command)
    def run(*arguments: Any, config: Path | None, **options: Any) -> Any:
        try:
            project = load_project(config)
        except OptionsError as error:
            raise click.UsageError(str(error)) from None
        return command(*arguments, project=project, **options)

    return run


def report_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(f"Problem: {printable(str(problem))}", err=True)


def only_run(runs: Iterable[Run], too_many: Callable[[int], str]) -> Run | None:
    """Several are wrong use. `too_many` words that, given their number."""
    found, names = None, []
    for found in runs:
        names.append(f"  {found.id}  {printable(clip(found.title, 60))}")
    if len(names) > 1:
        raise click.UsageError("\n".join([f"{too_many(len(names))} The latest:", *names[-_RUNS_LISTED:]]))
    return found
