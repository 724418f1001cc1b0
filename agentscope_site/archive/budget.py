"""Keeps the site under its size limit."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentscope_site.archive.entries import ALWAYS, FULL, SHRUNK
from agentscope_site.archive.scan import Archive, ListedRun, in_entry


@dataclass
class Shortening:
    runs: dict[str, ListedRun] = field(default_factory=dict)  # by id, each in the entry with its short page
    saved: int = 0  # bytes
    cache_names: set[str] = field(default_factory=set)


def pages_size(runs: Sequence[ListedRun], overhead: int) -> int:
    """Of all run pages, whole. `overhead` is what the theme adds to a page."""
    sizes = (run.head.sizes[FULL] + run.head.sizes[ALWAYS] + 2 * len(run.head.title.encode()) for run in runs)
    return sum(sizes) + overhead * len(runs)


def shorten_oldest(archive: Archive, excess: float) -> Shortening:
    """Short pages are made only here, so a site within its budget never pays for them."""
    shortening = Shortening()
    waiting = deque(archive.runs)
    while waiting and shortening.saved < excess:
        batch = _fewest_that_might_save(excess - shortening.saved, waiting)
        jobs = {run.entry.job.name: replace(run.entry.job, groups=(SHRUNK,)) for run in batch}
        archive.current.update(list(jobs.values()))
        entries = dict(zip(jobs, archive.current.of(jobs.values()), strict=True))
        shortening.cache_names |= {job.name for job in jobs.values()}
        for run in batch:
            short = in_entry(run, entries[run.entry.job.name])
            if short and (saving := run.head.sizes[FULL] - short.head.sizes[SHRUNK]) > 0:
                shortening.runs[run.id] = short
                shortening.saved += saving
    return shortening


def _fewest_that_might_save(excess: float, waiting: deque[ListedRun]) -> list[ListedRun]:
    batch = []
    while waiting and excess > 0:
        batch.append(waiting.popleft())
        excess -= batch[-1].head.sizes[FULL]
    return batch
