"""Which lines of a file a run wrote, by their numbers after its edits."""

import re
from collections.abc import Iterable

from agentscope_site.analysis.commands.events import Write

_HUNK = re.compile(r"@@ -(\d{1,7})(?:,\d+)? \+(\d{1,7})")


def lines_written(edits: Iterable[Write]) -> set[int] | None:
    """`edits` are to one file. None where one of them does not say where it changed it."""
    written: set[int] = set()
    for edit in edits:
        if edit.action != "update" or not edit.exact or not _HUNK.match(edit.diff or ""):
            return None
        written = _after(edit, written)
    return written


def _after(edit: Write, written: set[int]) -> set[int]:
    moved: set[int] = set()
    old = new = 1
    for row in edit.rows:
        if hunk := _HUNK.match(row):
            moved |= {number + new - old for number in written if old <= number < int(hunk[1])}
            old, new = int(hunk[1]), int(hunk[2])
            continue
        # The line that follows a removal counts too: a complaint of what is missing points there.
        if row.startswith(("+", "-")) or old in written:
            moved.add(new)
        old += row.startswith((" ", "-"))
        new += row.startswith((" ", "+"))
    return moved | {number + new - old for number in written if number >= old}
