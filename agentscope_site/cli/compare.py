"""`compare`: two runs side by side."""

import json
import shutil
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.archive.runs import RunSet, collect_runs
from agentscope_site.cli.analyze import run_record
from agentscope_site.cli.common import Project, only_run, report_problems, with_settings
from agentscope_site.model import Run
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.listing.comparison import comparison_data, comparison_rows
from agentscope_site.rendering.wording import clip, printable
from agentscope_site.settings import Settings


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_settings
def command(a: str, b: str, as_json: bool, project: Project) -> None:
    """Compare two runs.

    A and B are trace files, or the ids (or starts of ids) of runs in the configured traces.
    """
    settings = project.settings
    places = {name: _place_of(name, settings) for name in (a, b)}
    found = {place: collect_runs(place, settings) for place in dict.fromkeys(places.values())}
    # A bad file elsewhere in the archive is no fault of the two runs that were asked for by id.
    problems = [problem for name in places if _is_path(name) for problem in found[places[name]].problems]
    report_problems(problems)
    runs = [_run_named(name, found[places[name]], settings) for name in (a, b)]
    sides = [
        as_shown(run, assess(run, settings.trust), settings.content, prompt_titles=settings.prompt_titles)
        for run in runs
    ]
    if as_json:
        a_record, b_record = (run_record(run, analysis, settings.run_url(run.id)) for run, analysis in sides)
        data = {
            "a": a_record,
            "b": b_record,
            **comparison_data(*sides),
            "problems": [problem.model_dump() for problem in problems],
        }
        click.echo(json.dumps(data, indent=2))
    else:
        click.echo("\n".join(_table(comparison_rows(*sides), shutil.get_terminal_size((120, 0)).columns)))
    if problems:
        raise click.exceptions.Exit(1)


def _is_path(name: str) -> bool:
    return bool(name) and Path(name).exists()


def _place_of(name: str, settings: Settings) -> tuple[Path, ...]:
    return (Path(name),) if _is_path(name) else tuple(path for path in settings.traces if path.exists())


def _run_named(name: str, runs: RunSet, settings: Settings) -> Run:
    prefix = "" if _is_path(name) else name.lower()
    named = (run for run in runs if name and any(known.startswith(prefix) for known in (run.id, *run.aliases)))
    found = only_run(named, lambda number: f"{name} names {number} runs. Give one run's file or id.")
    if found:
        return found
    if _is_path(name):
        raise click.ClickException(f"{name} holds no run.")
    folders = ", ".join(map(str, settings.traces))
    raise click.UsageError(f"'{name}' is neither a file nor the start of the id of a run in {folders}.")


def _table(rows: Iterable[Sequence[str]], width: int) -> Iterator[str]:
    width = min(max(width, 60), 180)
    widths = [width // 4, *[(width - width // 4 - 4) // 2] * 2]
    for row in rows:
        if len(row) == 1:
            yield click.style(row[0], bold=True)
            continue
        cells = [
            textwrap.wrap(_by_column(printable(clip(text, 400))), room) for text, room in zip(row, widths, strict=True)
        ]
        for line in zip_longest(*cells, fillvalue=""):
            yield (
                "  ".join(text.ljust(room) for text, room in zip(line, widths, strict=True)).replace("\0", "").rstrip()
            )


def _by_column(text: str) -> str:
    """With a NUL after each double-width character, so that its length is its width."""
    return "".join(sign + "\0" * (unicodedata.east_asian_width(sign) in "WF") for sign in text)
