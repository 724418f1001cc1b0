"""What `review` and `blame` share: the repository that they run in, and its runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from agentscope_site.archive.pulls import redacted_diff
from agentscope_site.archive.runs import RunSet
from agentscope_site.archive.sessions import Session, Sessions, collect_sessions, find_sessions, index_sessions
from agentscope_site.cli.common import Project
from agentscope_site.cli.places import PLACE
from agentscope_site.model import Problem
from agentscope_site.review.diff import Diff
from agentscope_site.review.repository import Repository, RepositoryError
from agentscope_site.sources.git_refs import archive_items
from agentscope_site.sources.items import SourceError
from agentscope_site.sources.places import find, present

traces_option = click.option(
    "--traces",
    multiple=True,
    type=PLACE,
    metavar="PATH",
    help="Take the runs from here.  [default: this computer's sessions of the repository, and its archive]",
)


class CannotReview(click.ClickException):
    """By the exit code, a gate can tell a review that could not be made from one that failed."""

    exit_code = 2


@contextmanager
def git_errors() -> Iterator[None]:
    try:
        yield
    except (RepositoryError, SourceError) as error:
        raise CannotReview(str(error)) from None


def runs_for(diff: Diff, repository: Repository, traces: Sequence[Path], project: Project) -> RunSet:
    """Those that may bear on the diff, and the problems of all."""
    settings = project.settings
    wanted = redacted_diff(diff, settings)
    bearing: list[Session] = []
    problems: list[Problem] = []
    for sessions in _indexes(repository, traces, project):
        chosen = sessions.bearing_on(wanted)
        passed_over = (session for session in sessions.indexed if session not in chosen)
        bearing += chosen
        problems += [*sessions.problems, *(problem for session in passed_over for problem in session.problems)]
    return collect_sessions(bearing, settings, problems)


def _indexes(repository: Repository, traces: Sequence[Path], project: Project) -> Iterator[Sessions]:
    settings = project.settings
    if not traces:
        yield find_sessions(repository, settings)
        yield index_sessions(f"archive of {repository.folder}", (archive_items(repository.folder), []), settings)
    if places := traces or (present(settings.traces) if project.root else ()):
        name = repr([Path.cwd(), *places])
        yield index_sessions(name, find(places, settings.exclude, Path.cwd()), settings)
