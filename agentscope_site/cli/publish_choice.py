"""The runs that `publish` is asked for: by place, by the start of an id, or as those behind the current branch."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import click

from agentscope_site.archive.runs import collect_items
from agentscope_site.archive.sessions import find_sessions
from agentscope_site.capture.choosing import runs_of_branch
from agentscope_site.cli.common import only_run
from agentscope_site.cli.naming import has_id, is_place
from agentscope_site.cli.publishing_options import read_runs
from agentscope_site.model import Run
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.store import SHORTEST_PREFIX
from agentscope_site.review.repository import Repository, RepositoryError
from agentscope_site.settings import Settings
from agentscope_site.sources import places
from agentscope_site.sources.items import Item


@dataclass(frozen=True)
class Choice:
    runs: Iterable[Run]  # to be gone through once
    has_problems: bool = False  # which have been reported


def behind_branch(settings: Settings) -> Choice:
    try:
        runs = runs_of_branch(Repository.find(Path.cwd()), settings)
    except RepositoryError as error:
        raise PublishingError(f"{error} Or name the traces to publish.") from None
    if not runs:
        raise PublishingError(
            "no session on this computer wrote or checked what this branch adds to the default one. "
            "Commit the work first, or name a trace or the start of a run's id"
        )
    return Choice(runs)


def named(names: Sequence[str], settings: Settings) -> Choice:
    by_id = [_run_with_id(name, settings) for name in names if not is_place(name)]
    paths = [Path(name) for name in names if is_place(name)]
    if not paths:
        return Choice(by_id)
    in_places = read_runs(paths, settings)
    return Choice(chain(in_places, by_id), has_problems=bool(in_places.problems))


def _run_with_id(start: str, settings: Settings) -> Run:
    # What is published cannot be taken back, so a slip of a key or two must not name a run.
    if not re.fullmatch(rf"[0-9a-fA-F-]{{{SHORTEST_PREFIX},}}", start):
        raise click.UsageError(f"'{start}' is neither a file nor {SHORTEST_PREFIX} or more characters of a run's id.")
    configured, _ = places.find(places.present(settings.traces), settings.exclude, Path.cwd())
    runs = collect_items([*_sessions_with_id(start.lower(), settings), *configured], settings)
    fitting = (run for run in runs if has_id(run, start))
    if found := only_run(fitting, lambda number: f"{start} names {number} runs. Give more of the id."):
        return found
    raise click.UsageError(
        f"'{start}' is neither a file nor the start of the id of a run in this repository's sessions or traces."
    )


def _sessions_with_id(start: str, settings: Settings) -> list[Item]:
    try:
        sessions = find_sessions(Repository.find(Path.cwd()), settings).indexed
    except RepositoryError:
        return []  # --remote works from any folder
    return [session.item for session in sessions if any(run_id.startswith(start) for run_id in session.ids)]
