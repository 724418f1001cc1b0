"""Lines in which a few words were replaced, as `sed` or a script does it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_WORD = re.compile(r"\w{3}")
_MAX_GAP = 120  # characters of a script between the old words and the new
_MAX_SHIFT = 3  # lines by which sorting may have moved one


@dataclass(frozen=True)
class Rewording:
    rows: tuple[int, int]
    old: str
    new: str

    def is_in(self, script: str) -> bool:
        """`script` is bare."""
        old, new = f" {self.old} ", f" {self.new} "
        after_each = script.split(old)[1:] if new in script else []
        return any(new in f" {rest[: _MAX_GAP + len(new)]}" for rest in after_each)


def rewordings(block: Mapping[int, tuple[str, str]]) -> Iterator[Rewording]:
    """`block` has the sign and bare text of consecutive changed rows."""
    removed, added = ([(row, line) for row, (sign, line) in block.items() if sign == side] for side in "-+")
    for position, (old_row, old) in enumerate(removed):
        for new_row, new in added[max(0, position - _MAX_SHIFT) : position + _MAX_SHIFT + 1]:
            if old != new and (words := _differing(old.split(), new.split())):
                yield Rewording((old_row, new_row), *words)


def _differing(old: list[str], new: list[str]) -> tuple[str, str] | None:
    """With their neighbours, where they say too little alone. None for lines with nothing in common."""
    start = _alike_at_first(old, new)
    end = _alike_at_first(old[start:][::-1], new[start:][::-1])
    if not start and not end:
        return None
    if not all(_WORD.search(" ".join(side[start : len(side) - end])) for side in (old, new)):
        start, end = max(0, start - 1), max(0, end - 1)
    return " ".join(old[start : len(old) - end]), " ".join(new[start : len(new) - end])


def _alike_at_first(old: list[str], new: list[str]) -> int:
    differences = (place for place, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differences, min(len(old), len(new)))
