"""One file's patch, ready to be compared with edits."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from agentscope_site.review.diff import FileDiff, rows_of
from agentscope_site.review.layout import Passage, bare, occurrences, says_something, unwrapped
from agentscope_site.review.packages import declares
from agentscope_site.review.rewording import Rewording, rewordings
from agentscope_site.review.work import RunEdit


class Change(NamedTuple):
    """An added or removed line, bare."""

    sign: str
    line: str

    @property
    def opposite(self) -> "Change":
        return Change("-" if self.sign == "+" else "+", self.line)


class Comparison:
    def __init__(self, file: FileDiff) -> None:
        self.file = file
        self.rows = list(rows_of(file.patch))
        self.bare_rows = [Change(row.sign, bare(row.text)) for row in self.rows]
        self.changes = {
            number: change
            for number, change in enumerate(self.bare_rows)
            if change.sign in "+-" and says_something(change.line)
        }
        self.wanted = Counter(self.changes.values())
        self.added = {change.line for change in self.wanted if change.sign == "+"}
        self.context = {change.line for change in self.bare_rows if change.sign == " "}
        self.size = sum(len(change.line) for change in self.changes.values())
        self._included: dict[Change, bool] = {}
        self._effects: dict[RunEdit, list[Change]] = {}

    def effect_of(self, edit: RunEdit) -> list[Change]:
        """The lines that an edit removed and added, and those of the patch that are the same but for their form."""
        if edit not in self._effects:
            self._effects[edit] = [*self._removed_by(edit), *self._added_by(edit)]
        return self._effects[edit]

    def was_renamed_by(self, edit: RunEdit) -> bool:
        return bool(self.file.moved_from and edit.edit.moved_from)

    def may_result_from(self, edit: RunEdit) -> bool:
        """Of an edit that replaces or deletes the whole file."""
        if edit.edit.action == "delete":
            return self.file.change == "delete"
        if self.file.change == "add":
            return True
        now = self.added | {line for line in self.context if says_something(line)}
        written = {change.line for change in self.effect_of(edit)}
        has_new_lines = not self.added or not written.isdisjoint(self.added)
        return has_new_lines and 2 * len(now & written) >= len(now) > 0

    def moves(self, change: Change) -> bool:
        return change in self.wanted and change.opposite in self.wanted

    def is_new_text(self, change: Change) -> bool:
        return not self.moves(change) and change not in self.relaid

    def includes(self, change: Change) -> bool:
        """Whether the patch adds or removes that text, be it wrapped in another way or as part of a line."""
        if change not in self._included:
            self._included[change] = f" {unwrapped(change.line)}" in self._changed_text[change.sign]
        return self._included[change]

    def lacks(self, line: str, copies: int) -> bool:
        """Whether the file has gained fewer copies of a line than were written, in whichever way they are wrapped."""
        added = self.wanted[Change("+", line)]
        if not added:
            return f" {unwrapped(line)}" not in self._text_after
        if copies <= added - self.wanted[Change("-", line)]:
            return False
        return copies > self.times_shown(line) - occurrences(line, self._text_before)

    def times_shown(self, line: str) -> int:
        """In the patch's new side, as a line or as part of one."""
        return occurrences(line, self._text_after)

    def shows(self, piece: str) -> bool:
        """Whether unwrapped text is in the patch, on either side."""
        return f" {piece}" in self._text_after or f" {piece}" in self._text_before

    def block_of(self, row: int) -> range:
        """The added and removed rows around one of them."""
        return self.blocks[bisect_right(self.blocks, row, key=lambda block: block.start) - 1]

    @cached_property
    def blocks(self) -> list[range]:
        """Each series of added and removed rows."""
        groups = groupby(range(len(self.rows)), key=lambda row: self.rows[row].sign in "+-\\")
        series = (list(rows) for is_changed, rows in groups if is_changed)
        return [range(rows[0], rows[-1] + 1) for rows in series]

    @cached_property
    def relaid(self) -> set[Change]:
        """Lines that the patch only wraps in another way."""
        found = set()
        for old, new in zip(self._before, self._after, strict=True):
            found |= {Change("-", line) for line in _rewrapped(old, new)}
            found |= {Change("+", line) for line in _rewrapped(new, old)}
        return found

    @cached_property
    def keeps_order(self) -> bool:
        return [old.text for old in self._before] == [new.text for new in self._after]

    def _added_by(self, edit: RunEdit) -> Iterator[Change]:
        own = set(edit.added)
        rewrapped = [line for new in self._after for line in _rewrapped(new, edit.after)]
        scripted = self._in_script("+", edit)
        yield from (Change("+", line) for line in edit.added)
        yield from (Change("+", line) for line in (*rewrapped, *scripted) if line not in own)

    def _removed_by(self, edit: RunEdit) -> Iterator[Change]:
        if edit.replaces_file:
            return
        own = set(edit.removed)
        rewrapped = [line for old in self._before for line in _rewrapped(old, edit.before)]
        scripted = self._in_script("-", edit)
        yield from (Change("-", line) for line in edit.removed)
        yield from (Change("-", line) for line in (*rewrapped, *scripted) if line not in own)

    def _in_script(self, sign: str, edit: RunEdit) -> list[str]:
        """The lines that a command accounts for, although the trace does not show what it did to the file."""
        if edit.packages:
            rows = {row for row in self.changes if declares(self.rows[row].text, edit.packages)}
        elif edit.script:
            rows = {row for row, change in self.changes.items() if f" {change.line} " in edit.script}
            rows.update(row for each in self._rewordings if each.is_in(edit.script) for row in each.rows)
        else:
            return []
        return [self.changes[row].line for row in sorted(rows) if self.changes[row].sign == sign]

    @cached_property
    def _rewordings(self) -> list[Rewording]:
        blocks = ({row: self.changes[row] for row in block if row in self.changes} for block in self.blocks)
        return [each for block in blocks for each in rewordings(block)]

    @cached_property
    def _text_after(self) -> str:
        return " " + "".join(passage.text for passage in self._after)

    @cached_property
    def _text_before(self) -> str:
        return " " + "".join(passage.text for passage in self._before)

    @cached_property
    def _changed_text(self) -> dict[str, str]:
        return {
            sign: " " + "".join(unwrapped(row.line) for row in self.bare_rows if row.sign == sign)
            for sign in ("+", "-")
        }

    @cached_property
    def _before(self) -> list[Passage]:
        return self._passages("-")

    @cached_property
    def _after(self) -> list[Passage]:
        return self._passages("+")

    def _passages(self, side: str) -> list[Passage]:
        hunks = (
            rows for is_heading, rows in groupby(self.bare_rows, key=lambda row: row.sign == "@") if not is_heading
        )
        return [Passage((row.line, row.sign == side) for row in rows if row.sign in (side, " ")) for rows in hunks]


def _rewrapped(passage: Passage, other: Passage) -> list[str]:
    """The changed lines of `passage` that `other` changed too, wrapped in another way."""
    if not any(other.changed):
        return []
    changed = (index for index, is_changed in enumerate(passage.changed) if is_changed)
    return [passage.lines[index] for index in changed if passage.rewraps(index, other)]
