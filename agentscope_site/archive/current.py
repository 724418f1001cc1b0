"""Keeps entries current with their traces, at the least cost: from memory, then from the cache, then made anew."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, takewhile

from agentscope_site.archive.entries import Entry, Job, Maker
from agentscope_site.archive.fingerprints import Inputs
from agentscope_site.archive.workers import Crash, Workers, run_jobs

# Told how many of how many traces have been read, during a long batch.
Progress = Callable[[int, int], None]

# Less than this is done sooner than a worker could start.
SMALL_BATCH_BYTES = 4_000_000
_QUICK_SECONDS = 0.5


class CurrentEntries:
    def __init__(self, maker: Maker, progress: Progress) -> None:
        self.maker = maker
        self.made = 0  # entries that the cache did not have
        self._progress = progress
        self._entries: dict[str, Entry] = {}
        self._workers = Workers(maker.make)

    def of(self, jobs: Iterable[Job]) -> list[Entry]:
        """The latest entries of those jobs that have had their turn."""
        return [self._entries[job.name] for job in jobs if job.name in self._entries]

    def update(self, jobs: Sequence[Job], seconds: float = math.inf) -> None:
        """Takes the jobs in their order, and starts on none after `seconds`."""
        missing = self._missing(jobs, seconds)
        first = _first_batch(missing)
        if sum(map(_weight, first)) < SMALL_BATCH_BYTES:
            self._make_here(first)
            return
        self.maker.warm_up()
        elsewhere = len(self._entries) - len(self.of(jobs))
        for job, result in self._workers.run(chain(first, missing)):
            self._keep(job, result)
            self._progress(len(self._entries) - elsewhere, len(jobs))

    def update_quickly(self, jobs: Sequence[Job]) -> None:
        """Only what takes a moment: the first jobs that the cache has, and one small batch of the others."""
        light = [job for job in jobs if _weight(job) < SMALL_BATCH_BYTES]
        self._make_here(_first_batch(self._missing(light, _QUICK_SECONDS)))

    def keep_only(self, names: Collection[str]) -> None:
        self._entries = {name: entry for name, entry in self._entries.items() if name in names}
        self.maker.cache.keep_only(names)

    def stop_workers(self) -> None:
        self._workers.stop()

    def _missing(self, jobs: Sequence[Job], seconds: float) -> Iterator[Job]:
        inputs = Inputs()
        stale = [job for job in jobs if not self._is_in_memory(job, inputs)]
        deadline = time.monotonic() + seconds
        for job in takewhile(lambda _: time.monotonic() < deadline, stale):
            if entry := self.maker.cached(job, inputs):
                self._entries[job.name] = entry
            else:
                yield job

    def _is_in_memory(self, job: Job, inputs: Inputs) -> bool:
        entry = self._entries.get(job.name)
        return entry is not None and entry.job == job and entry.is_current(inputs)

    def _make_here(self, jobs: Sequence[Job]) -> None:
        for job, result in run_jobs(self.maker.make, jobs, here=True):
            self._keep(job, result)

    def _keep(self, job: Job, result: bytes | Crash) -> None:
        entry = self.maker.failure(job, result.cause) if isinstance(result, Crash) else Entry(job, result)
        self._entries[job.name] = entry
        self.made += 1


def _first_batch(jobs: Iterator[Job]) -> list[Job]:
    """Takes jobs until they are no longer a small batch."""
    batch, weight = [], 0
    for job in jobs:
        batch.append(job)
        weight += _weight(job)
        if weight >= SMALL_BATCH_BYTES:
            break
    return batch


def _weight(job: Job) -> int:
    """Roughly the work in a trace, in bytes. Even a tiny one takes some."""
    return 50_000 + job.item.size
