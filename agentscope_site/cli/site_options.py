"""What `serve` and `build` share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from agentscope_site.cli.places import PLACE, local_option, with_local
from agentscope_site.plugin.options import Project

_PACKAGE = Path(__file__).parent.parent
_OPTIONS = (
    click.argument("paths", nargs=-1, metavar="[PATH]...", type=PLACE),
    local_option,
    click.option("--demo", is_flag=True, help="Use the sample runs that come with the package."),
    click.option(
        "--content",
        type=click.Choice(["full", "summary"]),
        help="`summary` shows titles, paths, checks and findings, but no prompts, messages, output or diffs.",
    ),
    click.option(
        "--cache-dir",
        type=click.Path(file_okay=False, path_type=Path),
        help="Where to keep rendered runs between builds.  [default: your user cache folder]",
    ),
    click.option(
        "--max-site-mb",
        type=click.FloatRange(min=0, min_open=True),
        help="Past this size, the oldest runs shrink to summary pages.  [default: 900]",
    ),
)


def site_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def with_flags(project: Project, paths: tuple[Path, ...], local: bool, demo: bool, **flags: object) -> Project:
    """The project as the command line changes it."""
    paths = with_local(paths, local)
    if demo:
        # The wheel holds a copy of the repository's traces folder.
        paths += (next(filter(Path.is_dir, (_PACKAGE / "samples", _PACKAGE.parent / "traces"))),)
    changes = {name: value for name, value in flags.items() if value is not None}
    if paths:
        # They may be an agent's own folders, so imports must not treat them as the project's.
        project, changes = replace(project, root=None), changes | {"traces": paths}
    return replace(project, settings=project.settings.model_copy(update=changes))


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().removeprefix("agentscope: ")
        # MkDocs' own chatter is about documentation and temporary folders.
        if record.levelno > logging.INFO:
            click.echo(f"{'Problem' if 'agentscope' in record.name else record.levelname.title()}: {message}", err=True)
        elif "agentscope" in record.name or "Serving on" in message:
            click.echo(message, err=True)


@contextmanager
def mkdocs_log() -> Iterator[None]:
    logger, handler = logging.getLogger("mkdocs"), _ToStderr()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
