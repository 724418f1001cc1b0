"""Brings the cache up to date with the traces, and lists the archive's runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentscope_site.archive.cache import Cache, default_folder
from agentscope_site.archive.entries import Entry, Job, Maker, RunHead
from agentscope_site.archive.fingerprints import Inputs, recipe_digest
from agentscope_site.archive.loading import redacted
from agentscope_site.archive.merging import Context, merge
from agentscope_site.archive.walk import walk
from agentscope_site.archive.workers import Crash, run_jobs
from agentscope_site.model import Problem
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.settings import Settings

# Wraps the results of a long batch, whose length it is told, to show progress.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]

# Less than this is done sooner than a worker could start.
_SMALL_BATCH_BYTES = 4_000_000


@dataclass(frozen=True)
class ListedRun:
    entry: Entry
    number: int  # in its file
    former_ids: list[str]

    @property
    def head(self) -> RunHead:
        return self.entry.head.runs[self.number]

    @property
    def id(self) -> str:
        return self.head.copy_.id


@dataclass(frozen=True)
class Archive:
    maker: Maker
    runs: list[ListedRun]  # oldest first
    problems: list[Problem]
    entries: list[Entry]
    made: int  # entries that the cache did not have


def scan(
    settings: Settings, base: Path, *, overrides: Path | None, skip: Sequence[Path], progress: Progress
) -> Archive:
    cache = Cache.open((settings.cache_dir or default_folder(settings.traces)) / "agentscope")
    maker = Maker(settings, overrides, recipe_digest(settings, overrides), cache)
    present = [path for path in settings.traces if path.exists()]
    files, unread = walk(present, settings.exclude, base, [*skip, cache.folder])
    batch = _Batch(maker, progress, unread)
    entries = batch.entries([Job(file) for file in files])

    places = [(entry, number) for entry in entries for number in range(len(entry.head.runs))]
    choices = merge([entry.head.runs[number].copy_ for entry, number in places])
    borrowing: dict[Job, list[tuple[int, Context]]] = defaultdict(list)
    for choice in choices:
        if context := choice.borrowed:
            entry, number = places[choice.position]
            borrowing[entry.job].append((number, context))
    merged = batch.entries([Job(job.file, tuple(borrowed)) for job, borrowed in borrowing.items()])
    replacements = {entry.job.file: entry for entry in merged}
    runs = []
    for choice in choices:
        entry, number = places[choice.position]
        runs.append(ListedRun(replacements.get(entry.job.file, entry), number, sorted(choice.former_ids)))

    redactor = Redactor(settings.redact)
    problems = [redacted(problem, redactor) for problem in unread]
    problems += (problem for entry in entries for problem in entry.head.problems)
    problems.sort(key=lambda problem: (problem.path, problem.line or 0))
    return Archive(maker, runs, problems, entries + merged, batch.made)


@dataclass
class _Batch:
    maker: Maker
    progress: Progress
    unread: list[Problem]
    made: int = 0

    def entries(self, jobs: list[Job]) -> list[Entry]:
        inputs = Inputs()
        found = {job.name: entry for job in jobs if (entry := self.maker.cached(job, inputs))}
        missing = [job for job in jobs if job.name not in found]
        self.made += len(missing)
        is_small = sum(_weight(job.file.path) for job in missing) < _SMALL_BATCH_BYTES
        if not is_small:
            self.maker.warm_up()
        results = run_jobs(self.maker.make, missing, here=is_small)
        for job, result in results if is_small else self.progress(results, len(missing)):
            if isinstance(result, Crash):
                self.unread.append(Problem(path=job.file.label, message=f"could not be built: {result.cause}"))
            else:
                found[job.name] = Entry(job, result)
        return [found[job.name] for job in jobs if job.name in found]


def _weight(path: Path) -> int:
    """Roughly the work in a file, in bytes: a compressed one hides its size, and even a tiny one takes some."""
    try:
        return 50_000 + path.stat().st_size * (50 if path.suffix.lower() == ".gz" else 1)
    except OSError:
        return 0
