"""A file's text as far as it is known: in the base, as each edit left it, and now."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from agentscope_site.review.comparison import Comparison
from agentscope_site.review.work import RunEdit


class Line(NamedTuple):
    row: int  # of the patch, or of the edit's diff
    sign: str
    text: str
    bare: str


Excerpt = list[Line]  # consecutive lines


def in_patch(file: Comparison, side: str) -> list[Excerpt]:
    """`side` is "-" for the base, and "+" for the head."""
    rows = enumerate(zip(file.rows, file.bare_rows, strict=True))
    return list(_excerpts((Line(number, row.sign, row.text, bare.line) for number, (row, bare) in rows), side))


def in_edit(edit: RunEdit, side: str) -> list[Excerpt]:
    """`side` is "-" for what it found, and "+" for what it left."""
    rows = enumerate(zip(edit.edit.rows, edit.bare_rows, strict=False))
    return list(_excerpts((Line(number, sign, row[1:], bare) for number, (row, (sign, bare)) in rows), side))


def _excerpts(lines: Iterable[Line], side: str) -> Iterator[Excerpt]:
    for is_heading, hunk in groupby(lines, key=lambda line: line.sign == "@"):
        if not is_heading:
            yield [line for line in hunk if line.sign in (side, " ")]
