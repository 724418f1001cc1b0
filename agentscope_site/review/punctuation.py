"""Finds commas and spaces that changed where they have a meaning. Matching leaves them all out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from agentscope_site.review.comparison import Comparison
from agentscope_site.review.dialects import Dialect, dialect_of
from agentscope_site.review.versions import Excerpt, Line, in_edit, in_patch
from agentscope_site.review.work import RunEdit

_TOKEN = re.compile(r"([\s,;\\\ufeff]*+)(\w+|.|$)")
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_BEFORE_A_TUPLE = re.compile(r"[^\w)\]>!]|return|yield|in|is|not|and|or|if|else|for|assert|match|let")
_MAY_BE_A_TUPLE = re.compile(r"(return|yield|[\w.]+ \+?=) .*")
_NEIGHBOURS = 3  # tokens before a gap, by which it is known again


class _Token(NamedTuple):
    row: int
    gap: str  # what stands between it and the token before
    text: str
    is_literal: bool  # the gap is inside a string


class _Gap(NamedTuple):
    place: tuple[str, ...]
    meaning: str


def repunctuated_rows(file: Comparison, edits: Sequence[RunEdit]) -> set[int]:
    """Those with a gap between two tokens that means something else than in the base, or as the edits left it."""
    now = in_patch(file, "+")
    suspects = _not_verbatim(file, edits, now)
    if not suspects:
        return set()
    dialect = dialect_of(file.file.path)
    rewritten_at = max((number for number, edit in enumerate(edits) if edit.replaces_file), default=None)
    known = _count_gaps(in_patch(file, "-") if rewritten_at is None else (), dialect)
    for edit in edits[rewritten_at:]:
        known -= _count_gaps(in_edit(edit, "-"), dialect)
        known += _count_gaps(in_edit(edit, "+"), dialect)
    places = {gap.place for gap in known}
    gaps = (found for excerpt in now if _has_any(excerpt, suspects) for found in _gaps(excerpt, dialect))
    return {row for row, gap in gaps if row in suspects and gap.place in places and gap not in known}


def _has_any(excerpt: Excerpt, rows: set[int]) -> bool:
    return any(line.row in rows for line in excerpt)


def _not_verbatim(file: Comparison, edits: Sequence[RunEdit], now: Sequence[Excerpt]) -> set[int]:
    """Most files have no such row, and need no closer look."""
    known = Counter(row.text.strip() for row in file.rows if row.sign in "- ")
    for edit in edits:
        known -= Counter(map(str.strip, edit.edit.removed))
        known += Counter(map(str.strip, edit.edit.added))
    lines = [line for excerpt in now for line in excerpt if line.text.strip() not in known]
    # A tool's text may begin or end within a line, and then does not show whether it is in a string.
    ends = [end for edit in edits if lines and edit.substitutions for end in _ends(edit)]
    return {line.row for line in lines if not any(_is_part(end, line) for end in ends)}


def _ends(edit: RunEdit) -> list[Line]:
    return [line for excerpt in in_edit(edit, "+") for line in excerpt[:1] + excerpt[-1:] if line.sign == "+"]


def _is_part(part: Line, whole: Line) -> bool:
    return part.bare not in ("", whole.bare) and part.text.strip() in whole.text


def _count_gaps(excerpts: Iterable[Excerpt], dialect: Dialect) -> Counter[_Gap]:
    return Counter(gap for excerpt in excerpts for _, gap in _gaps(excerpt, dialect))


def _gaps(excerpt: Excerpt, dialect: Dialect) -> Iterator[tuple[int, _Gap]]:
    """Each after the row in which it begins."""
    tokens = list(_tokens(excerpt, dialect))
    texts = [token.text for token in tokens]
    lone_items = set(_ends_of_lone_items(tokens)) if dialect.has_tuples else set()
    for index, (before, token) in enumerate(pairwise(tokens), 1):
        meaning = _meaning(before, token, dialect, may_end_a_tuple=index in lone_items)
        if meaning is not None:
            neighbours = texts[max(0, index - _NEIGHBOURS) : index + 1]
            yield before.row, _Gap(("text" if token.is_literal else "code", *neighbours), meaning)
    for line in excerpt if dialect.has_bare_tuples else ():
        code = dialect.without_comment(line.text).strip()
        if _MAY_BE_A_TUPLE.fullmatch(code):
            yield line.row, _Gap(("statement", code.rstrip(", ")), "," * code.endswith(","))


def _meaning(before: _Token, token: _Token, dialect: Dialect, *, may_end_a_tuple: bool) -> str | None:
    """What no formatter would change in the gap between two tokens. None where it is free to change all of it."""
    if token.is_literal:
        return token.gap.replace("\\", "") if token.text == '"' else token.gap
    if token.text in _CLOSERS and not may_end_a_tuple:
        return None
    if "," in token.gap:
        return ","
    if dialect.may_stand_for_comma.search(f"{before.text[-1]}{token.gap}{token.text[0]}"):
        return None
    return " " if token.gap and dialect.parted_by_space.fullmatch(before.text[-1] + token.text[0]) else ""


def _tokens(excerpt: Excerpt, dialect: Dialect) -> Iterator[_Token]:
    gap = ""
    for line in excerpt:
        code = dialect.without_comment(line.text)
        literal = dialect.literal_positions(code)
        for found in _TOKEN.finditer(code):
            gap += found[1]
            if found[2]:
                yield _Token(line.row, gap, found[2].replace("'", '"'), found.start(2) in literal)
                gap = ""
        gap += "\n"


@dataclass
class _Bracket:
    may_be_a_tuple: bool
    has_several_items: bool = False


def _ends_of_lone_items(tokens: Sequence[_Token]) -> Iterator[int]:
    """The closing brackets before which a comma makes a tuple, as in `(a,)` and `table[a,]`."""
    opened: list[_Bracket] = []
    for index, token in enumerate(tokens):
        if token.is_literal:
            continue
        if token.text in _CLOSERS:
            if opened and (bracket := opened.pop()).may_be_a_tuple and not bracket.has_several_items:
                yield index
            continue
        if opened and "," in token.gap:
            opened[-1].has_several_items = True
        if token.text in _OPENERS:
            stands_alone = not index or bool(_BEFORE_A_TUPLE.fullmatch(tokens[index - 1].text))
            stands_alone |= "," in token.gap or "\n" in token.gap
            opened.append(_Bracket(token.text == ("(" if stands_alone else "[")))
