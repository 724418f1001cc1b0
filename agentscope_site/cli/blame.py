"""`blame`: the run, prompt and step behind a file's lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from agentscope_site.archive.pulls import redacted_diff, works
from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.cli.repository_runs import git_errors, runs_for, traces_option
from agentscope_site.rendering.wording import clip, moment, printable
from agentscope_site.review.blame import Authorship, blame
from agentscope_site.review.diff import MAX_PATCH, Diff, whole_file
from agentscope_site.review.repository import Repository
from agentscope_site.settings import Settings

_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")


@click.command("blame")
@click.argument("place", metavar="FILE[:LINE]")
@traces_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@with_settings
def command(place: str, traces: tuple[Path, ...], as_json: bool, project: Project) -> None:
    """Name the run, prompt and step that wrote a file's lines.

    LINE is a number, or a range such as 10-20.
    """
    settings = project.settings
    named = None if Path(place).exists() else _LINES.fullmatch(place)
    file = Path(named[1] if named else place)
    text = _read(file)
    length = text.removesuffix("\n").count("\n") + 1 if text else 0
    first, last = (int(named[2]), int(named[3] or named[2])) if named else (1, length)
    if named and not 1 <= first <= last <= length:
        raise click.UsageError(f"{file} has lines 1 to {length}." if length else f"{file} is empty.")
    with git_errors():
        repository = Repository.find(file.resolve().parent)
        path = file.resolve().relative_to(repository.folder.resolve()).as_posix()
        diff = redacted_diff(Diff("", "", [whole_file(path, text, repository.former_path(path))]), settings)
        runs = runs_for(diff, repository, traces, project)
    found = list(blame(diff, works(runs, settings))) or [Authorship(first, last, None, None, None)]
    within = (replace(each, first=max(each.first, first), last=min(each.last, last)) for each in found)
    shown = [each for each in within if each.first <= each.last]
    if as_json:
        problems = [problem.model_dump() for problem in runs.problems]
        lines = [_record(each, settings) for each in shown]
        click.echo(json.dumps({"path": path, "lines": lines, "problems": problems}, indent=2))
    else:
        click.echo("\n".join(_lines(shown, settings)))
    report_problems(runs.problems)


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_PATCH // 2:
            raise click.UsageError(f"{file} is too large: the limit is {MAX_PATCH // 2_000} kB.")
        content = file.read_bytes()
    except OSError as error:
        raise click.UsageError(f"Cannot read {file}: {error.strerror}.") from None
    if b"\0" in content:
        raise click.UsageError(f"{file} is a binary file.")
    return content.decode(errors="replace")


def _prompt(each: Authorship, settings: Settings) -> str | None:
    return each.prompt.text if each.prompt and settings.content == "full" else None


def _record(each: Authorship, settings: Settings) -> dict[str, Any]:
    edit = each.edit
    return {
        "first": each.first,
        "last": each.last,
        "run": edit.run if edit else None,
        "step": edit.step if edit else None,
        "url": f"{settings.run_url(edit.run)}#{edit.step}" if edit else None,
        "prompt": _prompt(each, settings),
    }


def _lines(found: Sequence[Authorship], settings: Settings) -> Iterator[str]:
    """Neighbouring lines that one request led to are told together."""
    for (work, _), members in groupby(found, key=lambda each: (each.work, each.prompt)):
        group = list(members)
        first, last = group[0].first, group[-1].last
        span = click.style(f"{first if first == last else f'{first}-{last}':>9}", bold=True)
        if work is None:
            yield f"{span}  in no recorded run"
            continue
        run = work.run
        steps = sorted({each.edit.number for each in group if each.edit})
        facts = [f"run {run.id[:8]}", ("steps " if steps[1:] else "step ") + ", ".join(map(str, steps)), run.agent]
        facts += [moment(run.started_at)] if run.started_at else []
        yield f"{span}  {printable(clip(_prompt(group[0], settings) or run.title, 300))}"
        yield f"{'':9}  {click.style(printable(' · '.join(facts)), dim=True)}"
