"""Replays edits to one file, to find those that the diff is made of, and who wrote each line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentscope_site.review.comparison import Change, Comparison
from agentscope_site.review.layout import is_distinctive, occurrences, says_something, unwrapped
from agentscope_site.review.work import RunEdit

# A character of the diff that is explained outweighs this many that the edits changed and the diff does not.
_WORTH_OF_A_MATCH = 4
_MAX_STARTS = 20


@dataclass(frozen=True)
class Replay:
    authors: dict[int, RunEdit]  # by row of the patch
    edits: Sequence[RunEdit]  # from the first author to the edit that left the file as the diff has it
    surplus: int  # characters that they added or removed, and the diff does not


def replay(file: Comparison, edits: Sequence[RunEdit]) -> Replay:
    """`edits` are in order. Some may be in the base and some not committed, so the span that fits best is taken."""
    taken = _best_span(file, edits)
    state = _State(file, taken)
    authors = state.authors()
    writers = set(authors.values())
    first = next((n for n, edit in enumerate(taken) if edit in writers or file.was_renamed_by(edit)), len(taken))
    return Replay(authors, _with_origin(file, taken[first:], edits), state.surplus)


def _with_origin(file: Comparison, authors: Sequence[RunEdit], edits: Sequence[RunEdit]) -> Sequence[RunEdit]:
    """To put a comment on a new line needs no test, but the edit that first wrote the line does."""
    if not authors or not all(each.edit.uncounted and each.edit.path_class.needs_test for each in authors):
        return authors
    not_in_base = {line for each in authors for line in each.removed if Change("-", line) not in file.wanted}
    start, end = edits.index(authors[0]), edits.index(authors[-1]) + 1
    origin = next((n for n in reversed(range(start)) if not not_in_base.isdisjoint(edits[n].added)), None)
    return authors if origin is None else _with_origin(file, edits[origin:end], edits)


def undone(file: Comparison, edits: Sequence[RunEdit]) -> list[Change]:
    """What the edits changed, and the diff shows to have been changed back."""
    # A file that was written whole repeats old lines, which a patch shows only near a change.
    is_new = file.file.change == "add"
    found = []
    standing = _State(file, edits).standing
    written = {change: _times_spelled_out(change, writers) for change, writers in standing.items()}
    added, removed = _text_of(written, "+"), _text_of(written, "-")
    for change, writers in standing.items():
        if not writers:
            continue
        if change.sign == "-":
            if change not in file.wanted and is_distinctive(change.line) and change.line in file.context:
                found.append(change)
        elif is_new or not any(edit.replaces_file for edit in writers):
            copies = written[change] - written.get(change.opposite, 0)
            may_be_gone = written[change] > file.wanted[change]
            if file.lacks(change.line, copies) or (may_be_gone and _lacks_text(file, change.line, added, removed)):
                found.append(change)
    return found


def _lacks_text(file: Comparison, line: str, added: str, removed: str) -> bool:
    """A short line, such as an argument, may be gone although other lines that were written hold its text."""
    if not unwrapped(line):
        return False  # a formatter may drop it
    return occurrences(line, added) - occurrences(line, removed) > file.times_shown(line)


def _times_spelled_out(change: Change, writers: Sequence[RunEdit]) -> int:
    """An edit is also credited with the patch's other wrappings of what it added. Those are no further copies."""
    return sum(change.line in edit.added for edit in writers) if change.sign == "+" else len(writers)


def _text_of(changes: dict[Change, int], sign: str) -> str:
    """Unwrapped, with each line as often as it was changed, and kept apart from the next."""
    return "".join(f" {unwrapped(change.line)}\n" * times for change, times in changes.items() if change.sign == sign)


def _best_span(file: Comparison, edits: Sequence[RunEdit]) -> Sequence[RunEdit]:
    """Of equal spans the one that ends last, since a test must follow all that may have touched the file."""
    best: tuple[int, int, int] | None = None
    for start in _starts(file, edits):
        state = _State(file)
        for end in range(start, len(edits)):
            state.apply(edits[end])
            span = (state.fit, end, start)
            best = max(best, span) if best else span
        if best and best[0] == _WORTH_OF_A_MATCH * file.size:
            break
    return edits[best[2] : best[1] + 1] if best else ()


def _starts(file: Comparison, edits: Sequence[RunEdit]) -> list[int]:
    """The edits that may be the first since the base."""
    if file.file.change == "add":
        return [0]
    starts = [n for n, edit in enumerate(edits) if file.was_renamed_by(edit) or _State(file, [edit]).explained]
    return starts[:1] + starts[1:][-_MAX_STARTS:]


class _State:
    """The changes that stand after some edits, each with the edits that made it."""

    def __init__(self, file: Comparison, edits: Sequence[RunEdit] = ()) -> None:
        self.file = file
        self.standing: dict[Change, list[RunEdit]] = defaultdict(list)
        self.explained = self.surplus = 0  # in characters
        for edit in edits:
            self.apply(edit)

    @property
    def fit(self) -> int:
        return _WORTH_OF_A_MATCH * self.explained - self.surplus

    def apply(self, edit: RunEdit) -> None:
        changes = [*self._substituted(edit), *self.file.effect_of(edit)]
        if edit.replaces_file:
            changes = self._replace_file(edit, changes)
        for change in changes:
            if self.standing.get(change.opposite) and not self._ends_a_move(change):
                self._take_back(change.opposite)
            else:
                self.standing[change].append(edit)
                self._tally(change, +1)
        if edit.is_opaque and not edit.edit.moved_from:
            # It may have put back anything.
            for change in self.standing.keys() - self.file.wanted.keys():
                del self.standing[change]
            self.surplus = 0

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

    def _ends_a_move(self, change: Change) -> bool:
        """Code may be written in its new place before it is taken from the old."""
        is_due = change.sign == "+" or len(self.standing.get(change, ())) < self.file.wanted[change]
        return is_due and self.file.moves(change)

    def _take_back(self, change: Change) -> None:
        self._tally(change, -1)
        self.standing[change].pop()

    def _tally(self, change: Change, direction: int) -> None:
        """For the last edit that made `change`."""
        edits = self.standing[change]
        repeats_old_text = edits[-1].replaces_file and self.file.file.change != "add"
        if len(edits) <= self.file.wanted[change]:
            self.explained += direction * len(change.line)
        elif not (repeats_old_text or self.file.includes(change)):
            self.surplus += direction * len(change.line)

    def _replace_file(self, edit: RunEdit, written: list[Change]) -> list[Change]:
        self.standing.clear()
        self.explained = self.surplus = 0
        if not self.file.may_result_from(edit):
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
