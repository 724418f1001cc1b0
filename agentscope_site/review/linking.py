"""Ties runs to a diff by content: which runs wrote it, and which edit wrote each line."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from agentscope_site.review.comparison import Change, Comparison
from agentscope_site.review.diff import Diff
from agentscope_site.review.layout import is_distinctive, unwrapped
from agentscope_site.review.placing import Placement
from agentscope_site.review.replay import Replay, replay
from agentscope_site.review.work import RunEdit, Work

# A run's clock and the committer's may differ, and a step's time is when its result came.
CLOCK_SLACK = timedelta(minutes=2)
# Fewer distinctive lines than this can be shared by chance, unless they are most of an edit.
_CONVINCING_LINES = 5

_Place = tuple[str, int]  # a path, and a row of its patch


@dataclass(frozen=True)
class LinkedFile:
    comparison: Comparison
    authors: dict[int, RunEdit]  # by row of the patch
    edits: Sequence[RunEdit]  # from the first author to the edit that left the file as the diff has it
    unrecorded: Sequence[int]  # rows with new text that is in no run
    dropped: int  # lines that those edits wrote, and that something outside the runs took out again


@dataclass(frozen=True)
class Links:
    files: Sequence[LinkedFile]
    writers: Sequence[Placement]


def link(diff: Diff, files: Sequence[Comparison], placements: Sequence[Placement]) -> Links:
    """An edit made after the commit cannot be in it. But its date can be set, so is ignored if nothing fits."""
    for heed_date in (True, False):
        claims = [_Claim(each, files, diff, heed_date=heed_date) for each in placements if each.edits]
        if chosen := _choose(claims):
            break
    replays = [replay(file, _in_order(claim.edits.get(file.file.path, ()) for claim in chosen)) for file in files]
    added_or_removed = Counter(change for file in files for change in file.changes.values())
    linked = [
        LinkedFile(
            comparison=file,
            authors=found.authors,
            edits=found.edits,
            unrecorded=_unrecorded(file, found, added_or_removed),
            dropped=_dropped(file, found, placements),
        )
        for file, found in zip(files, replays, strict=True)
    ]
    wrote = {edit.work for file in linked for edit in file.edits}
    return Links(linked, [claim.placement for claim in chosen if claim.placement.work in wrote])


def is_late(diff: Diff, work: Work, number: int) -> bool:
    """Whether a step came after the head commit."""
    return diff.committed_at is not None and work.is_after(number, diff.committed_at + CLOCK_SLACK)


class _Claim:
    """What one run, taken alone, explains of the diff."""

    def __init__(self, placement: Placement, files: Sequence[Comparison], diff: Diff, *, heed_date: bool) -> None:
        self.placement, work = placement, placement.work
        self.on_branch = diff.branch is not None and work.run.branch == diff.branch
        self.edits = {
            path: [edit for edit in edits if not (heed_date and is_late(diff, work, edit.edit.at.number))]
            for path, edits in placement.edits.items()
        }
        self.rows: dict[_Place, tuple[Comparison, RunEdit]] = {}
        self.renames = False
        for file in files:
            if edits := self.edits.get(file.file.path):
                authors = replay(file, edits).authors
                self.rows |= {(file.file.path, row): (file, edit) for row, edit in authors.items()}
                self.renames |= any(map(file.was_renamed_by, edits))

    def gain(self, explained: set[_Place], replaced: set[str]) -> int:
        """How much more it explains, or 0 if that may be chance. `replaced` are lines that chosen runs took out."""
        new = {place: found for place, found in self.rows.items() if place not in explained}
        changes = [(file.changes[row], edit) for (_, row), (file, edit) in new.items()]
        telling = [change for change, edit in changes if change.sign == "+" or not edit.replaces_file]
        is_convincing = (
            self.renames
            or len({change for change in telling if is_distinctive(change.line)}) >= _CONVINCING_LINES
            or any(_is_mostly_there(edit, file, replaced) for file, edit in set(new.values()))
        )
        return sum(len(change.line) for change, _ in changes) + self.renames if is_convincing else 0


def _is_mostly_there(edit: RunEdit, file: Comparison, replaced: set[str]) -> bool:
    """An old edit shares a few stock lines with the diff. One that is part of it shares most of its text."""
    if edit.is_opaque or edit.edit.action == "delete":
        return True
    own = [Change("+", line) for line in edit.added]
    if file.file.change != "add":
        own += [Change("-", line) for line in edit.removed]
    effect = set(file.effect_of(edit))
    size = sum(len(change.line) for change in own)
    present = sum(len(change.line) for change in effect if change in file.wanted or change.line in replaced)
    is_fragment = not any(change in file.wanted for change in effect)
    return is_fragment or 3 * present >= size


def _choose(claims: list[_Claim]) -> list[_Claim]:
    """The run that explains most, then the one that explains most of the rest. Of equals, the branch's latest."""
    chosen: list[_Claim] = []
    explained: set[_Place] = set()
    replaced: set[str] = set()
    left = [claim for claim in claims if claim.rows or claim.renames]
    while left:
        best = max(
            left, key=lambda claim: (claim.gain(explained, replaced), claim.on_branch, claim.placement.work.ended)
        )
        if not best.gain(explained, replaced):
            break
        left.remove(best)
        chosen.append(best)
        explained |= best.rows.keys()
        replaced |= {line for edits in best.edits.values() for edit in edits for line in edit.removed}
    return chosen


def _in_order(groups: Iterable[Sequence[RunEdit]]) -> list[RunEdit]:
    return sorted((edit for group in groups for edit in group), key=lambda edit: edit.order)


def _unrecorded(file: Comparison, found: Replay, whole_diff: Counter[Change]) -> list[int]:
    """A line that was moved or wrapped anew is not new text."""
    partners = Counter(file.wanted)
    rows = []
    for row, change in file.changes.items():
        if row in found.authors or change in file.relaid:
            continue
        if partners[change.opposite]:
            partners[change.opposite] -= 1
        elif not (whole_diff[change.opposite] > file.wanted[change.opposite] or _lives_on(change, file, found)):
            rows.append(row)
    return rows


def _lives_on(change: Change, file: Comparison, found: Replay) -> bool:
    """A removed line whose text a formatter joined to a line that a run wrote."""
    if change.sign == "+":
        return False
    piece = f" {unwrapped(change.line)}"
    return any(piece in f" {unwrapped(file.changes[row].line)}" for row in found.authors if file.rows[row].sign == "+")


def _dropped(file: Comparison, found: Replay, placements: Sequence[Placement]) -> int:
    """A run whose own lines were all replaced in turn is not linked, but it explains those that it took out."""
    if not found.dropped:
        return 0
    linked = {edit.work for edit in found.edits}
    others = [each.edits.get(file.file.path, ()) for each in placements if each.work not in linked]
    between = [edit for edit in _in_order(others) if found.edits[0].order < edit.order < found.edits[-1].order]
    return len(set(found.dropped) - {line for edit in between for line in edit.removed})
