"""Ties runs to a diff by content: which edit wrote each line, and what is in no run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentscope_site.analysis.languages import extension_of
from agentscope_site.review.comments import differs_by_comments
from agentscope_site.review.comparison import Change, Comparison
from agentscope_site.review.diff import Diff
from agentscope_site.review.indentation import reindented_rows
from agentscope_site.review.layout import is_distinctive, unwrapped
from agentscope_site.review.order import moved_rows
from agentscope_site.review.placing import Placement
from agentscope_site.review.punctuation import repunctuated_rows
from agentscope_site.review.replay import undone
from agentscope_site.review.work import RunEdit
from agentscope_site.review.writers import Written, written_files

_PROSE = ("md", "mdx", "rst")


@dataclass(frozen=True)
class LinkedFile:
    comparison: Comparison
    authors: dict[int, RunEdit]  # by row of the patch
    edits: Sequence[RunEdit]  # from the first author to the edit that left the file as the diff has it
    unrecorded: Sequence[int]  # rows with new text that is in no run
    moved: Sequence[int]  # rows that changed places outside the runs
    undone: int  # lines that those edits changed, and that something outside the runs changed back
    is_recorded: bool  # nothing is unrecorded, moved or undone, other than comments


@dataclass(frozen=True)
class Links:
    files: Sequence[LinkedFile]
    writers: Sequence[Placement]


def link(diff: Diff, files: Sequence[Comparison], placements: Sequence[Placement]) -> Links:
    written = written_files(diff, files, placements)
    moves = _Moves(written)
    linked = [_linked(each, moves) for each in written]
    wrote = {edit.work for file in linked for edit in file.edits}
    return Links(linked, [each for each in placements if each.work in wrote])


class _Moves:
    """A line that was removed in one place and added in another is not new text."""

    def __init__(self, written: Sequence[Written]) -> None:
        authored = Counter(each.file.changes[row] for each in written for row in each.found.authors)
        self._ends = Counter(change for each in written for change in each.file.changes.values())
        for change, times in authored.items():
            # Neither a stock line that a run added or removed, nor one that a run moved, ends another's move.
            self._ends[change] -= min(times, authored[change.opposite]) if is_distinctive(change.line) else times

    def explain(self, change: Change) -> bool:
        """Uses up the move's other end."""
        self._ends[change.opposite] -= 1
        return self._ends[change.opposite] >= 0


def _linked(written: Written, moves: _Moves) -> LinkedFile:
    file, found = written.file, written.found
    unexplained = [row for row in _new_text(written) if not moves.explain(file.changes[row])]
    repunctuated, moved = _rearranged(written)
    altered = reindented_rows(file, found.edits) | repunctuated
    unrecorded = sorted(altered.union(unexplained))
    changed_back = undone(file, [*_lead_in(written), *found.edits])
    has_their_text = not (unrecorded or changed_back) or differs_by_comments(written, unrecorded, changed_back)
    return LinkedFile(
        comparison=file,
        authors={row: edit for row, edit in found.authors.items() if row not in altered},
        edits=found.edits,
        unrecorded=unrecorded,
        moved=sorted(moved),
        undone=len(changed_back),
        is_recorded=has_their_text and not moved,
    )


def _rearranged(written: Written) -> tuple[set[int], set[int]]:
    """The rows with other commas or spaces than the runs left, and those in another place."""
    file, found = written.file, written.found
    if extension_of(file.file.path) in _PROSE:
        return set(), set()
    repunctuated, moved = repunctuated_rows(file, found.edits), moved_rows(file, found)
    return _not_by_script(repunctuated, written), _not_by_script(moved, written)


def _not_by_script(rows: set[int], written: Written) -> set[int]:
    """The trace does not show where a script put the lines that it wrote or names, nor how it spaced them."""
    scripts = [edit.script for edit in written.found.edits if edit.is_opaque] if rows else []
    authored = {row for row, edit in written.found.authors.items() if edit.is_opaque}
    return {row for row in rows - authored if not any(f" {written.file.bare_rows[row].line} " in s for s in scripts)}


def _new_text(written: Written) -> Iterator[int]:
    """The rows that have no author, and were not just wrapped anew."""
    for row, change in written.file.changes.items():
        if row not in written.found.authors and change not in written.file.relaid and not _lives_on(row, written):
            yield row


def _lives_on(row: int, written: Written) -> bool:
    """A removed line whose text a formatter joined to a line that a run wrote in its place."""
    file = written.file
    if file.rows[row].sign == "+":
        return False
    piece = f" {unwrapped(file.changes[row].line)}"
    authored = (file.changes[near] for near in file.block_of(row) if near in written.found.authors)
    return any(change.sign == "+" and piece in f" {unwrapped(change.line)}" for change in authored)


def _lead_in(written: Written) -> list[RunEdit]:
    """Edits just before the first author's that cannot be in the base, as nobody had a chance to commit them."""
    if not written.found.edits:
        return []
    first = written.found.edits[0]
    since = first.work.last_chance_to_commit(first.edit.at.number)
    earlier = (edit for edit in written.offered if edit.work is first.work and edit.order < first.order)
    return [edit for edit in earlier if edit.edit.at.number > since]
