"""Sentences as data: words, code and references to steps. A page, a comment and the terminal each word them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from agentscope_site.analysis.terms import Moment

MAX_CODE = 70


def shorten(text: str, limit: int) -> str:
    """The first line of `text`, in at most `limit` characters."""
    first, _newline, rest = text.strip().replace("\\\n", " ").partition("\n")
    line = " ".join(first.split())
    return line[: limit - 1].rstrip() + "…" if rest or len(line) > limit else line


@dataclass(frozen=True)
class Code:
    """A path, a test's name or a check's command. `content: summary` publishes these."""

    text: str


@dataclass(frozen=True)
class Quote:
    """Any other text of the trace, and the plain words that `content: summary` shows in its place."""

    text: str
    stand_in: str


Part = str | Code | Quote | Moment


class Text(str):
    """Reads as a plain sentence, with code in backticks. Its `parts` are for those that can do better."""

    parts: tuple[Part, ...]

    def __new__(cls, *pieces: Part) -> Self:
        parts = tuple(part for piece in pieces for part in _parts_of(piece))
        text = super().__new__(cls, "".join(map(_plain, parts)))
        text.parts = parts
        return text

    def __getnewargs__(self) -> tuple[Part, ...]:  # type: ignore[override]
        return self.parts

    @property
    def moments(self) -> tuple[Moment, ...]:
        return tuple(part for part in self.parts if isinstance(part, Moment))

    @property
    def steps(self) -> tuple[str, ...]:
        """The ids of the steps that it names."""
        return tuple(dict.fromkeys(at.step for at in self.moments))

    def without_quotes(self) -> "Text":
        return Text(*(part.stand_in if isinstance(part, Quote) else part for part in self.parts))


def _parts_of(piece: Part) -> Sequence[Part]:
    if isinstance(piece, Text):
        return piece.parts
    if isinstance(piece, Code):
        is_long_path = len(piece.text) > MAX_CODE and "/" in piece.text and len(piece.text.split()) == 1
        if is_long_path:
            return [Code("…" + piece.text.strip()[1 - MAX_CODE :])]
        return [Code(shorten(piece.text, MAX_CODE))]
    if isinstance(piece, Quote):
        return [Quote(shorten(piece.text, MAX_CODE), piece.stand_in)]
    return [piece] if piece else []


def _plain(part: Part) -> str:
    if isinstance(part, Moment):
        return f"step {part.number}"
    if isinstance(part, str):
        return part
    return "`" + part.text.replace("`", "'") + "`"


def sentence(*pieces: Part) -> Text:
    """With a capital and a full stop. It must not open with a step."""
    first, *rest = Text(*pieces).parts
    if isinstance(first, str):
        first = _capitalised(first)
    elif isinstance(first, Quote):
        first = Quote(first.text, _capitalised(first.stand_in))
    return Text(first, *rest, ".")


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def joined(pieces: Iterable[Part], separator: str = " ") -> Text:
    separated = [part for piece in pieces if piece for part in (separator, piece)]
    return Text(*separated[1:])


def listed(items: Sequence[Part], most: int = 3) -> Text:
    """As in "a, b and c", or "a, b, c and 2 more"."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return joined([joined(shown[:-1], ", "), *shown[-1:]], " and ")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
