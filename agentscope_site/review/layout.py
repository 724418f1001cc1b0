"""Compares code with its layout left out: white space, line wrapping, quote style and trailing commas."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

_TOKEN = re.compile(r"\w+|[^\w\s,;\\\ufeff]")
# A string of one sign that is otherwise left out, as in `split(",")`.
_SEPARATOR = re.compile(r'(?<![^\s(=])"([ ,;])"(?! ?\})')
_QUOTED_KEY = re.compile(r'(^|[{,])\s?"(\w+)":')
_LONE_PARAMETER = re.compile(r"\( (\w+) \) = >")
# What a formatter adds or drops when it breaks a line: brackets, a union's leading bar, and JSX's explicit space.
_WRAPPING = re.compile(r'[()|] ?|\{ " " \} ?')
_MAX_WRAPPED_LINES = 60
_MAX_PLACES_TRIED = 20


@lru_cache(maxsize=20_000)  # a line is in the diff, and in each edit near it
def bare(line: str) -> str:
    """The line's tokens, parted by single spaces."""
    line = _SEPARATOR.sub(lambda found: f'"_{ord(found[1])}"', line.strip().replace("'", '"'))
    tokens = " ".join(_TOKEN.findall(_QUOTED_KEY.sub(r"\1 \2:", line)))
    return _LONE_PARAMETER.sub(r"\1 = >", tokens)


def says_something(bare_line: str) -> bool:
    """A blank line, or one of brackets alone, is no evidence of anything."""
    return bool(bare_line.strip("()[]{} "))


def is_distinctive(bare_line: str) -> bool:
    """Unlike `return nil`, it is seldom written twice by chance."""
    return len(bare_line) >= 24


def unwrapped(bare_line: str) -> str:
    """It ends in a space unless it is empty, so that lines can be joined and searched for as whole tokens."""
    return _WRAPPING.sub("", f"{bare_line} ").lstrip()


def occurrences(bare_line: str, unwrapped_text: str) -> int:
    """The text must begin with a space."""
    return unwrapped_text.count(f" {unwrapped(bare_line)}".rstrip())


class Passage:
    """Consecutive lines of a file as one text, in which code can be found however it is wrapped."""

    def __init__(self, lines: Iterable[tuple[str, bool]]) -> None:
        """Each line is bare, and says whether it was changed or is only context."""
        kept = [(line, piece, changed) for line, changed in lines if (piece := unwrapped(line))]
        self.lines: Sequence[str] = [line for line, _, _ in kept]
        self.changed: Sequence[bool] = [changed for _, _, changed in kept]
        self._pieces = [piece for _, piece, _ in kept]
        self._starts = list(accumulate(map(len, self._pieces), initial=0))
        self.text = "".join(self._pieces)

    @cached_property
    def _breaks(self) -> set[int]:
        return set(self._starts)

    def rewraps(self, index: int, other: "Passage") -> bool:
        """Whether line `index` is part of code that `other` changed, broken into lines in another way."""
        piece = self._pieces[index]
        return piece in other.text and any(self._lines_up(index, other, place) for place in other._places_of(piece))

    def _places_of(self, piece: str) -> Iterator[int]:
        place = -1
        for _ in range(_MAX_PLACES_TRIED):
            if (place := self.text.find(piece, place + 1)) < 0:
                return
            yield place

    def _lines_up(self, index: int, other: "Passage", place: int) -> bool:
        """Takes in neighbouring lines until both texts break at the same points. Half a line is no match."""
        shift = place - self._starts[index]
        first, after = index, index + 1
        while self._starts[first] + shift not in other._breaks and first > max(0, index - _MAX_WRAPPED_LINES):
            first -= 1
        limit = min(len(self.lines), index + _MAX_WRAPPED_LINES)
        while self._starts[after] + shift not in other._breaks and after < limit:
            after += 1
        start, end = self._starts[first] + shift, self._starts[after] + shift
        if start not in other._breaks or end not in other._breaks:
            return False
        if other.text[start:end] != self.text[start - shift : end - shift]:
            return False
        theirs = range(bisect_right(other._starts, start) - 1, bisect_left(other._starts, end))
        if after - first == 1 == len(theirs) and not _opens_or_closes(self.lines[index], other.lines[theirs[0]]):
            return False
        return any(other.changed[line] for line in theirs)


def _opens_or_closes(line: str, other: str) -> bool:
    """Within one line, brackets carry meaning. Only those at its ends can have gone to a line of their own."""
    return line != other and line.strip("()| ") == other.strip("()| ") and _balance(line) != _balance(other)


def _balance(line: str) -> int:
    return line.count("(") - line.count(")")
