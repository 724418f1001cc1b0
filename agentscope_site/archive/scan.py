"""Finds the traces, reads the newest first, and lists the archive's runs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agentscope_site.archive.current import CurrentEntries
from agentscope_site.archive.entries import Entry, Job, Maker, RunHead
from agentscope_site.archive.loading import redacted
from agentscope_site.archive.merging import Context, merge
from agentscope_site.model import Problem
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.sources.places import find, present


@dataclass(frozen=True)
class ListedRun:
    entry: Entry
    number: int  # in its trace
    former_ids: list[str]

    @property
    def head(self) -> RunHead:
        return self.entry.head.runs[self.number]

    @property
    def id(self) -> str:
        return self.head.copy_.id


@dataclass(frozen=True)
class Archive:
    current: CurrentEntries
    runs: list[ListedRun]  # oldest first
    problems: list[Problem]
    entries: list[Entry]
    traces: int
    unread: int  # of those traces, which a scan with a time limit has not come to
    made: int  # entries that the cache did not have, in this scan and earlier ones

    @property
    def maker(self) -> Maker:
        return self.current.maker


@dataclass(frozen=True)
class Scanner:
    current: CurrentEntries
    groups: tuple[str, ...]  # what to make of each run
    base: Path  # of the traces' labels
    skip: Sequence[Path]  # folders that we write ourselves

    def scan(self, seconds: float = math.inf) -> Archive:
        """After `seconds`, the older traces are left for the next scan."""
        jobs, problems = self._find()
        self.current.update(_newest_first(jobs), seconds)
        return self._archive(jobs, problems)

    def first_look(self) -> Archive:
        """As many of the newest runs as can be had in a moment."""
        jobs, problems = self._find()
        self.current.update_quickly(_newest_first(jobs))
        return self._archive(jobs, problems)

    def _find(self) -> tuple[list[Job], list[Problem]]:
        settings, cache = self.current.maker.settings, self.current.maker.cache
        items, problems = find(present(settings.traces), settings.exclude, self.base, [*self.skip, cache.folder])
        redactor = Redactor(settings.redact)
        return [Job(item, self.groups) for item in items], [redacted(problem, redactor) for problem in problems]

    def _archive(self, jobs: list[Job], unlisted: list[Problem]) -> Archive:
        entries = self.current.of(jobs)
        runs, merged = self._each_run_once(entries)
        problems = [*unlisted, *(problem for entry in entries for problem in entry.head.problems)]
        problems.sort(key=lambda problem: (problem.path, problem.line or 0))
        unread = len(jobs) - len(entries)
        return Archive(self.current, runs, problems, entries + merged, len(jobs), unread, self.current.made)

    def _each_run_once(self, entries: list[Entry]) -> tuple[list[ListedRun], list[Entry]]:
        """A run that borrows from its other copies is made again. Those entries are returned too."""
        copies = [ListedRun(entry, number, []) for entry in entries for number in range(len(entry.head.runs))]
        runs = []
        borrowing: dict[Job, list[tuple[int, Context]]] = defaultdict(list)
        for choice in merge([run.head.copy_ for run in copies]):
            run = replace(copies[choice.position], former_ids=sorted(choice.former_ids))
            runs.append(run)
            if context := choice.borrowed:
                borrowing[run.entry.job].append((run.number, context))
        jobs = [replace(job, borrowed=tuple(borrowed)) for job, borrowed in borrowing.items()]
        self.current.update(jobs)
        merged = {entry.job.item: entry for entry in self.current.of(jobs)}
        return [in_entry(run, merged.get(run.entry.job.item)) or run for run in runs], list(merged.values())


def in_entry(run: ListedRun, entry: Entry | None) -> ListedRun | None:
    """`run` as another entry of its trace has it. None if the trace has lost the run meanwhile."""
    if entry is None or run.number >= len(entry.head.runs):
        return None
    other = replace(run, entry=entry)
    return other if other.id == run.id else None


def _newest_first(jobs: list[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: job.item.modified, reverse=True)
