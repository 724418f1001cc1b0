"""An index of sessions, by which those behind a diff are found without reading the rest again."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import platformdirs
from pydantic import BaseModel, ValidationError

from agentscope_site.archive.cache import name_for
from agentscope_site.archive.fingerprints import Inputs, recipe_digest
from agentscope_site.archive.loading import load
from agentscope_site.archive.runs import RunSet, collect_readings
from agentscope_site.model import Problem
from agentscope_site.readers.reading import Reading
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.review.diff import Diff
from agentscope_site.review.footprints import Footprint, candidates, footprint
from agentscope_site.review.repository import Repository
from agentscope_site.settings import Settings
from agentscope_site.sources.items import Item, Listing
from agentscope_site.sources.local import local_sessions


class _Entry(BaseModel):
    stamp: str
    lookups: list[str]
    footprints: list[Footprint]
    problems: list[Problem]


class _Index(BaseModel):
    recipe: str
    entries: dict[str, _Entry] = {}  # by the item's label


@dataclass(frozen=True)
class Session:
    item: Item
    stamp: str  # changes with the session, and with the code and settings that read it
    footprints: list[Footprint]
    problems: list[Problem]  # met while it was read
    reading: Reading | None  # where it is still at hand

    @property
    def ids(self) -> set[str]:
        return {each.id for each in self.footprints}


@dataclass(frozen=True)
class Sessions:
    indexed: list[Session]  # newest first
    unread: int  # those for which there was no time
    problems: list[Problem]  # met while they were listed

    def bearing_on(self, diff: Diff) -> list[Session]:
        """The ones worth reading for a review of `diff`."""
        footprints = [each for session in self.indexed for each in session.footprints]
        ids = candidates(diff, lambda _: footprints)
        return [session for session in self.indexed if not session.ids.isdisjoint(ids)]


def find_sessions(repository: Repository, settings: Settings, seconds: float = math.inf) -> Sessions:
    """This computer's sessions of the repository."""
    work_trees = repository.work_trees()
    return index_sessions(str(work_trees[0]), local_sessions(work_trees), settings, seconds)


def index_sessions(name: str, listing: Listing, settings: Settings, seconds: float = math.inf) -> Sessions:
    """Reads those that are new or changed since the last call with this `name`, for at most `seconds`."""
    deadline = time.monotonic() + seconds
    items, problems = listing
    path = platformdirs.user_cache_path("agentscope-site") / "sessions" / f"{name_for(name)}.json"
    known = _load_index(path, recipe_digest(settings, None))
    current = _Index(recipe=known.recipe)
    inputs = Inputs()
    at_hand: dict[str, Reading] = {}
    for item in items:
        entry = known.entries.get(item.label)
        if entry and entry.stamp == inputs.stamp(item, entry.lookups):
            current.entries[item.label] = entry
        elif time.monotonic() < deadline:
            current.entries[item.label], reading = _read(item, settings)
            # The first to have changed is nearly always the one that is wanted next. Keeping all would fill the memory.
            at_hand = at_hand or {item.label: reading}
    if current != known:
        _save_index(path, current)
    indexed = list(_sessions(items, current, at_hand))
    return Sessions(indexed, len(items) - len(indexed), problems)


def collect_sessions(sessions: Iterable[Session], settings: Settings, problems: Iterable[Problem] = ()) -> RunSet:
    redactor = Redactor(settings.redact)
    readings = (session.reading or load(session.item, redactor) for session in sessions)
    return collect_readings(readings, redactor, problems)


def _sessions(items: Sequence[Item], index: _Index, at_hand: Mapping[str, Reading]) -> Iterable[Session]:
    for item in items:
        if entry := index.entries.get(item.label):
            stamp = name_for(index.recipe, entry.stamp)
            yield Session(item, stamp, entry.footprints, entry.problems, at_hand.get(item.label))


def _read(item: Item, settings: Settings) -> tuple[_Entry, Reading]:
    started = time.time_ns()
    reading = load(item, Redactor(settings.redact))
    inputs = Inputs()
    stamp = inputs.stamp(item, reading.lookups)
    # A live session that grew while it was read must not pass for its longer self.
    if inputs.changed_since(started, item, reading.lookups):
        stamp = f"unsettled {started}"
    footprints = [footprint(run, settings.trust) for run in reading.runs]
    return _Entry(stamp=stamp, lookups=reading.lookups, footprints=footprints, problems=reading.problems), reading


def _load_index(path: Path, recipe: str) -> _Index:
    with suppress(OSError, ValidationError):
        index = _Index.model_validate_json(path.read_bytes())
        if index.recipe == recipe:
            return index
    return _Index(recipe=recipe)


def _save_index(path: Path, index: _Index) -> None:
    """Without a cache it is only slower."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(index.model_dump_json().encode())
        Path(file.name).replace(path)
