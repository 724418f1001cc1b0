"""A few hashes for each run, by which those that may bear on a diff are found without reading the rest."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.paths import with_folders
from agentscope_site.analysis.result import Edit
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Record, Run, RunId
from agentscope_site.review.diff import USUAL_DEFAULTS, Diff, FileDiff, rows_of

VERSION = 1  # of the keys: footprints that were made under another must be made again
MOST_WRITERS, MOST_CHECKERS = 45, 15

_PHRASE = 3  # words in a row. They stay the same however a formatter wraps them
_PHRASES_KEPT = 6  # for each edit
_SHORT_HASH = 7  # the least that Git prints
_ANY_NAME = "/"  # what a new file's phrases are also filed under, in case it is renamed


class Footprint(Record):
    id: RunId
    started_at: datetime | None = None
    branch: str | None = None
    keys: list[str]  # the first three digits depend on the file's name alone, so an index can be split by them


def footprint(run: Run, trust: TrustSettings) -> Footprint:
    analysis = assess(run, trust)
    keys = {key for edit in analysis.edits for key in _edit_keys(edit)}
    keys.update(_commit_key(commit.hash) for commit in analysis.commits if commit.unseen_agent)
    for file in run.submitted:
        keys.update(_sample(file.path, (file.diff or "").split("\n")))
    if run.branch:
        keys.add(_key("branch", run.branch))
    if run.origin.pr:
        keys.add(_key("pull", str(run.origin.pr)))
    return Footprint(id=run.id, started_at=run.started_at, branch=run.branch, keys=sorted(keys))


def candidates(diff: Diff, lookup: Callable[[set[str]], Iterable[Footprint]]) -> list[str]:
    """The ids of the runs worth reading. `lookup` gives at least the footprints that have one of the keys."""
    wanted = {key for file in diff.files for key in _file_keys(file)} | {_commit_key(diff.head)}
    writers = _best(lookup(wanted), wanted, MOST_WRITERS)
    branches = {each.branch for each in writers[:MOST_CHECKERS]} - {diff.base_branch, *USUAL_DEFAULTS}
    others = {_key("branch", branch) for branch in branches if branch}
    own = {_key("branch", diff.branch)} if diff.branch else set()
    if diff.pull:
        own.add(_key("pull", str(diff.pull.number)))
    sharing = [each for each in lookup(own | others) if not (own | others).isdisjoint(each.keys)]
    sharing.sort(key=lambda each: (not own.isdisjoint(each.keys), _recency(each)), reverse=True)
    return list(dict.fromkeys(each.id for each in [*writers, *sharing[:MOST_CHECKERS]]))


def _best(footprints: Iterable[Footprint], wanted: set[str], most: int) -> list[Footprint]:
    """A key counts for less the more runs have it."""
    shared = [(each, keys) for each in footprints if (keys := wanted.intersection(each.keys))]
    holders = Counter(key for _, keys in shared for key in keys)
    shared.sort(key=lambda found: (sum(1 / holders[key] for key in sorted(found[1])), _recency(found[0])), reverse=True)
    return [each for each, _ in shared[:most]]


def _recency(footprint: Footprint) -> float:
    """A run with no time may be a job that died just now."""
    return footprint.started_at.timestamp() if footprint.started_at else float("inf")


def _edit_keys(edit: Edit) -> Iterator[str]:
    lines = (edit.diff or "").split("\n")
    sample = _sample(edit.path, lines)
    yield from sample
    if edit.action in ("add", "write"):
        yield from _sample(_ANY_NAME, lines)[:2]
    if not (edit.exact and sample) or edit.action == "delete" or edit.moved_from:
        yield from (_key(posixpath.basename(path), "") for path in (edit.path, edit.moved_from) if path)


def _file_keys(file: FileDiff) -> Iterator[str]:
    rows = list(rows_of(file.patch))
    sides = ([row.text for row in rows if row.sign in signs] for signs in ("+", "-", "+ ", "- "))
    phrases = {phrase for side in sides for phrase in _phrases(side)}
    names = [posixpath.basename(path) for path in (file.path, file.moved_from) if path]
    for name in [*names, _ANY_NAME] if file.change == "add" else names:
        yield from (_key(name, phrase) for phrase in phrases)
    # A run may have removed or moved a folder as a whole.
    folders = with_folders(file.path) if file.change == "delete" or file.moved_from else []
    yield from (_key(name, "") for name in {*names, *map(posixpath.basename, folders)})


def _sample(path: str, diff_lines: Sequence[str]) -> list[str]:
    """The lowest hashes of what was added and of what was removed, which is as good as a draw at random."""
    name = posixpath.basename(path) or _ANY_NAME
    sample = []
    for sign in "+-":
        phrases = _phrases([line[1:] for line in diff_lines if line.startswith(sign)])
        sample += sorted(_key(name, phrase) for phrase in phrases)[:_PHRASES_KEPT]
    return sample


def _phrases(lines: Sequence[str]) -> set[str]:
    words = re.findall(r"\w+", " ".join(lines))
    return {" ".join(words[start : start + _PHRASE]) for start in range(len(words) - _PHRASE + 1)}


def _commit_key(commit: str) -> str:
    return _key(commit[:_SHORT_HASH], "commit")


def _key(name: str, text: str) -> str:
    return _digest(name)[:3] + _digest(f"{name}\n{text}")[:8]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=4).hexdigest()
