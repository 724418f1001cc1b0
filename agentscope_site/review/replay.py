"""Replays edits to one file, to find the moment at which it was as the diff has it, and who wrote each line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentscope_site.review.comparison import Change, Comparison
from agentscope_site.review.layout import says_something, unwrapped
from agentscope_site.review.work import RunEdit


@dataclass(frozen=True)
class Replay:
    authors: dict[int, RunEdit]  # by row of the patch
    edits: Sequence[RunEdit]  # from the first author to the edit that left the file as the diff has it
    dropped: Sequence[str]  # lines that those edits wrote, and that the file lacks


def replay(file: Comparison, edits: Sequence[RunEdit]) -> Replay:
    """`edits` are in order. A run may go on after the commit, so those are taken that come closest to the diff."""
    state = _State(file)
    fits = [state.apply(edit).fit() for edit in edits]
    taken = edits[: max(range(len(edits)), key=lambda last: (fits[last], last), default=-1) + 1]
    if len(taken) < len(edits):
        state = _State(file)
        for edit in taken:
            state.apply(edit)
    authors = state.authors()
    writers = set(authors.values())
    first = next((n for n, edit in enumerate(taken) if edit in writers or file.was_renamed_by(edit)), len(taken))
    return Replay(authors, taken[first:], state.dropped(set(taken[first:])))


class _State:
    """The changes that stand after some edits, each with the edits that made it."""

    def __init__(self, file: Comparison) -> None:
        self.file = file
        self.standing: dict[Change, list[RunEdit]] = defaultdict(list)

    def apply(self, edit: RunEdit) -> "_State":
        changes = [*self._substituted(edit), *self.file.effect_of(edit)]
        if edit.replaces_file:
            changes = self._replace_file(edit, changes)
        for change in changes:
            undoes = self.standing.get(change.opposite)
            if undoes and (change.sign == "-" or change not in self.file.wanted):
                undoes.pop()
            else:
                self.standing[change].append(edit)
        if edit.is_opaque and not edit.edit.moved_from:
            # It may have put back anything.
            for change in self.standing.keys() - self.file.wanted.keys():
                del self.standing[change]
        return self

    def fit(self) -> tuple[int, int]:
        """More of the diff explained is better, and then less that is not in it."""
        explained = sum(min(len(self.standing.get(change, ())), times) for change, times in self.file.wanted.items())
        return explained, explained - sum(map(len, self.standing.values()))

    def authors(self) -> dict[int, RunEdit]:
        """Of several edits that wrote the same line, a row gets its neighbour's, or else the latest."""
        unused = {change: list(self.standing.get(change, ())) for change in self.file.wanted}
        authors: dict[int, RunEdit] = {}
        previous: RunEdit | None = None
        for row, change in self.file.changes.items():
            if edits := unused[change]:
                author = previous if previous and previous in edits else edits[-1]
                edits.remove(author)
                authors[row] = previous = author
        return authors

    def dropped(self, edits: set[RunEdit]) -> list[str]:
        # A file that was written whole repeats old lines, which a patch shows only near a change.
        is_whole = self.file.file.change == "add"
        return [
            change.line
            for change, writers in self.standing.items()
            if change.sign == "+"
            and any(edit in edits and (is_whole or not edit.replaces_file) for edit in writers)
            and f" {unwrapped(change.line)}" not in self.file.text_after
        ]

    def _replace_file(self, edit: RunEdit, written: list[Change]) -> list[Change]:
        self.standing.clear()
        if edit.edit.action == "delete" and self.file.file.change != "delete":
            return []
        kept = set(edit.added)
        gone = [change for change in self.file.changes.values() if change.sign == "-" and change.line not in kept]
        return [*gone, *written]

    def _substituted(self, edit: RunEdit) -> Iterator[Change]:
        """What replacing part of a line did to the whole lines that are known."""
        if not edit.substitutions:
            return
        known = list(self._known_lines())
        for old, new in edit.substitutions:
            if old in known and not edit.is_opaque:
                continue
            for line in known:
                if old in line and line != old:
                    yield Change("-", line)
                    if says_something(result := " ".join(line.replace(old, new).split())):
                        yield Change("+", result)

    def _known_lines(self) -> Iterator[str]:
        for change, times in self.file.wanted.items():
            if change.sign == "-":
                yield from [change.line] * (times - len(self.standing.get(change, ())))
        for change, edits in self.standing.items():
            if change.sign == "+":
                yield from [change.line] * len(edits)
