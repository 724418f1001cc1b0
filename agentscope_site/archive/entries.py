"""Makes the cache entry of one trace: its runs' pages, rows and search documents."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.result import Analysis
from agentscope_site.archive.cache import Cache, checksum, name_for
from agentscope_site.archive.fingerprints import Inputs
from agentscope_site.archive.loading import load, redacted
from agentscope_site.archive.merging import Context, Copy
from agentscope_site.model import ModelUsage, Problem, Run, Step, ToolCall
from agentscope_site.readers.reading import Reading
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.listing.rows import index_row, run_files
from agentscope_site.rendering.listing.search import search_document
from agentscope_site.rendering.run_page.render import render_run
from agentscope_site.rendering.wording import printable
from agentscope_site.settings import Settings
from agentscope_site.sources.items import Item

# A run's files come in groups, and only those that are wanted are made. A part is named `<number>/<group>/<file>`.
FULL, SHRUNK, ALWAYS, SEARCH = "full", "shrunk", "always", "search"
FOR_THE_INDEX = (ALWAYS, SEARCH)
FOR_A_SITE = (FULL, ALWAYS, SEARCH)
PAGE = "index.html"

Files = dict[str, bytes]


class RunHead(BaseModel):
    copy_: Copy
    title: str
    row: dict[str, Any]
    sizes: dict[str, int]  # by group
    digests: dict[str, str]  # by group


class Head(BaseModel):
    key: str
    groups: tuple[str, ...]
    stamp: str
    inputs: str
    lookups: list[str]
    problems: list[Problem]
    runs: list[RunHead]


@dataclass(frozen=True)
class Job:
    item: Item
    groups: tuple[str, ...]
    borrowed: tuple[tuple[int, Context], ...] = ()  # by the number of the run in the trace

    @cached_property
    def name(self) -> str:
        return name_for(self.item.label, "merged" if self.borrowed else "", SHRUNK if SHRUNK in self.groups else "")


@dataclass(frozen=True)
class Entry:
    job: Job
    raw_head: bytes

    @cached_property
    def head(self) -> Head:
        return Head.model_validate_json(self.raw_head)

    def is_current(self, inputs: Inputs) -> bool:
        item, head = self.job.item, self.head
        return head.stamp == inputs.stamp(item, head.lookups) or head.inputs == inputs.digest(item, head.lookups)


class ChangedDuringBuildError(Exception):
    def __init__(self) -> None:
        super().__init__("a trace changed during the build; build again")


@dataclass(frozen=True)
class Maker:
    settings: Settings
    overrides: Path | None
    recipe: str
    cache: Cache

    def cached(self, job: Job, inputs: Inputs) -> Entry | None:
        raw_head = self.cache.head(job.name)
        # The key is checked first: another version's head may have another shape.
        if raw_head is None or not raw_head.startswith(f'{{"key":"{self._key(job)}"'.encode()):
            return None
        entry = Entry(job, raw_head)
        return entry if set(job.groups) <= set(entry.head.groups) and entry.is_current(inputs) else None

    def warm_up(self) -> None:
        """Loads the secret rules, prices and templates once, for forked workers to inherit."""
        step = Step(
            id="s-1", kind="tool", tool=ToolCall(name="shell", kind="shell", command="pytest", output="1 failed")
        )
        run = Run(id="0" * 12, format="", title="", agent="", steps=[step])
        run.tokens.by_model.append(ModelUsage(model="any"))
        self._render(Redactor(self.settings.redact).run(run), FOR_A_SITE)

    def make(self, job: Job) -> bytes:
        return self._make(job)[0]

    def failure(self, job: Job, cause: str) -> Entry:
        """Stands for an entry that could not be made, until its trace changes. It is never stored."""
        problem = Problem(path=job.item.label, message=f"could not be built: {cause}")
        problems = [redacted(problem, Redactor(self.settings.redact))]
        stamp = Inputs().stamp(job.item, [])
        head = Head(key="", groups=(), stamp=stamp, inputs="", lookups=[], problems=problems, runs=[])
        return Entry(job, head.model_dump_json().encode())

    def parts(self, entry: Entry) -> Files:
        """From the cache, or made again if they have been damaged or replaced since the head was read."""
        parts = self.cache.parts(entry.job.name, entry.raw_head)
        if parts is None:
            raw_head, parts = self._make(replace(entry.job, groups=entry.head.groups))
            if Entry(entry.job, raw_head).head.runs != entry.head.runs:
                raise ChangedDuringBuildError
        return parts

    def render_now(self, job: Job, run_id: str) -> dict[str, Files] | None:
        """One run's groups, from its trace as it is by now. None if the run is no longer in it."""
        run = next((run for run in self._load(job).runs if run.id == run_id), None)
        return None if run is None else self._render(run, job.groups)[1]

    def _key(self, job: Job) -> str:
        return name_for(self.recipe, job.item.label, str(job.item.named), repr(job.borrowed))

    def _load(self, job: Job) -> Reading:
        reading = load(job.item, Redactor(self.settings.redact))
        borrowed = dict(job.borrowed)
        for number, run in enumerate(reading.runs):
            if number in borrowed:
                borrowed[number].add_to(run)
        return reading

    def _make(self, job: Job) -> tuple[bytes, Files]:
        started = time.time_ns()
        reading = self._load(job)
        inputs = Inputs()
        stamp, digest = inputs.stamp(job.item, reading.lookups), inputs.digest(job.item, reading.lookups)
        # A live session that grew while it was read must not be cached as its longer self.
        if inputs.changed_since(started, job.item, reading.lookups):
            stamp = digest = f"unsettled {started}"
        run_heads: list[RunHead] = []
        parts: Files = {}
        for number, run in enumerate(reading.runs):
            run_head, groups = self._render(run, job.groups)
            run_heads.append(run_head)
            parts |= {f"{number}/{group}/{name}": data for group in groups for name, data in groups[group].items()}
        head = Head(
            key=self._key(job),
            groups=job.groups,
            stamp=stamp,
            inputs=digest,
            lookups=reading.lookups,
            problems=reading.problems,
            runs=run_heads,
        )
        raw_head = head.model_dump_json().encode()
        self.cache.store(job.name, raw_head, parts)
        return raw_head, parts

    def _render(self, run: Run, wanted: tuple[str, ...]) -> tuple[RunHead, dict[str, Files]]:
        copy, settings = Copy.of(run), self.settings
        analysis = assess(run, settings.trust)
        run, analysis = as_shown(run, analysis, settings.content, prompt_titles=settings.prompt_titles)
        groups = {group: self._group(group, run, analysis) for group in wanted}
        head = RunHead(
            copy_=copy,
            title=printable(run.title),
            row=index_row(run, analysis),
            sizes={group: total_size(files) for group, files in groups.items()},
            digests={group: _digest(files) for group, files in groups.items()},
        )
        return head, groups

    def _group(self, group: str, run: Run, analysis: Analysis) -> Files:
        if group == ALWAYS:
            return run_files(run, analysis)
        if group == SEARCH:
            return {"document": search_document(run, analysis).encode()}
        env = environment(self.overrides)
        page = render_run(run, analysis, env, "shrunk" if group == SHRUNK else self.settings.content)
        return {PAGE: page.body.encode(), **page.files}


def by_run(parts: Files) -> dict[int, dict[str, Files]]:
    """An entry's parts, by the run's number and then by group."""
    runs: dict[int, dict[str, Files]] = defaultdict(lambda: defaultdict(dict))
    for part, data in parts.items():
        number, group, name = part.split("/", 2)
        runs[int(number)][group][name] = data
    return runs


def total_size(files: Mapping[str, bytes]) -> int:
    return sum(map(len, files.values()))


def _digest(files: Files) -> str:
    return name_for(*(f"{name} {checksum(data)}" for name, data in files.items()))
