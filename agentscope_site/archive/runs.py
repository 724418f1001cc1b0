"""The runs under some paths, for commands that build no site."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.archive.loading import load, redacted
from agentscope_site.archive.merging import Choice, Copy, merge
from agentscope_site.model import Problem, Run
from agentscope_site.readers.reading import Reading
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.settings import Settings
from agentscope_site.sources.items import Item
from agentscope_site.sources.places import find


@dataclass(frozen=True)
class RunSet:
    """Redacted runs, each once, oldest first. They wait compressed, so that only one is whole in memory."""

    problems: list[Problem]
    _choices: list[Choice]
    _compressed: list[bytes]

    def __len__(self) -> int:
        return len(self._choices)

    def __iter__(self) -> Iterator[Run]:
        for choice in self._choices:
            run = Run.model_validate_json(zlib.decompress(self._compressed[choice.position]))
            run.aliases = sorted(choice.former_ids)
            yield context.add_to(run) if (context := choice.borrowed) else run


def collect_runs(paths: Sequence[Path], settings: Settings) -> RunSet:
    items, problems = find(paths, settings.exclude, Path.cwd())
    return collect_items(items, settings, problems)


def collect_items(items: Iterable[Item], settings: Settings, problems: Iterable[Problem] = ()) -> RunSet:
    """`problems` are those met while the items were listed."""
    redactor = Redactor(settings.redact)
    return collect_readings((load(item, redactor) for item in items), redactor, problems)


def collect_readings(readings: Iterable[Reading], redactor: Redactor, problems: Iterable[Problem] = ()) -> RunSet:
    all_problems = [redacted(problem, redactor) for problem in problems]
    copies: list[Copy] = []
    compressed: list[bytes] = []
    for reading in readings:
        all_problems += reading.problems
        for run in reading.runs:
            copies.append(Copy.of(run))
            compressed.append(zlib.compress(run.model_dump_json(exclude_defaults=True).encode(), 1))
    return RunSet(all_problems, merge(copies), compressed)
