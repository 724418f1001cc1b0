"""Runs that a command is given by name: a place that holds one, or the start of an id in the configured traces."""

from collections.abc import Sequence
from pathlib import Path

import click

from agentscope_site.archive.runs import RunSet, collect_runs
from agentscope_site.cli.common import only_run, report_problems
from agentscope_site.model import Problem, Run
from agentscope_site.settings import Settings
from agentscope_site.sources.places import is_plain


class NamedRuns:
    """Reads what `names` may refer to, each place once, and reports the problems of those that are places."""

    def __init__(self, names: Sequence[str], settings: Settings) -> None:
        self._traces = settings.traces
        places = {name: self._places_of(name) for name in names}
        found = {place: collect_runs(place, settings) for place in dict.fromkeys(places.values())}
        self._runs: dict[str, RunSet] = {name: found[place] for name, place in places.items()}
        # A bad file elsewhere in the archive is no fault of a run that was asked for by id.
        self.problems: list[Problem] = [
            problem for name, runs in self._runs.items() if is_place(name) for problem in runs.problems
        ]
        report_problems(self.problems)

    def run(self, name: str, advice: str, id_start: str = "") -> Run:
        """`id_start` chooses among a place's runs, and `advice` says how to choose where there are several."""
        starts = [id_start] if is_place(name) else [id_start, name]
        named = (run for run in self._runs[name] if name and all(has_id(run, start) for start in starts))
        if found := only_run(named, lambda number: f"{name} names {number} runs. {advice}"):
            return found
        if is_place(name):
            raise click.ClickException(
                f"{name} holds no run" + (f" whose id starts with {id_start}." if id_start else ".")
            )
        folders = ", ".join(map(str, self._traces))
        raise click.UsageError(f"'{name}' is neither a file nor the start of the id of a run in {folders}.")

    def _places_of(self, name: str) -> tuple[Path, ...]:
        return (Path(name),) if is_place(name) else tuple(path for path in self._traces if is_place(str(path)))


def is_place(name: str) -> bool:
    return bool(name) and (Path(name).exists() or not is_plain(Path(name)))


def has_id(run: Run, start: str) -> bool:
    return any(known.startswith(start.lower()) for known in (run.id, *run.aliases))
