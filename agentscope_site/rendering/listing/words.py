"""Splits text into search terms. `assets/index/1-words.js` splits a query in the same way."""

import re
import unicodedata
from itertools import filterfalse

TERM_LENGTH = 200
JOINERS = "._/"

_WORD = re.compile(r"[\w./]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_KEPT = {code: code for code in range(256) if code > 127 or chr(code).isalnum() or chr(code) in JOINERS}
_BREAKS = bytes((_KEPT | {ord("\\"): ord("/")}).get(code, ord(" ")) for code in range(256))


def terms(text: str) -> set[str]:
    """A name or a path is one term, and keeps its case: the browser finds `Idle` in `src/refreshIdle.ts` by that."""
    # Cutting bytes at ASCII punctuation is several times quicker than a pattern over the whole text.
    pieces = set(text.encode().translate(_BREAKS).decode().split())
    if unusual := list(filterfalse(str.isascii, pieces)):
        pieces.difference_update(unusual)
        pieces.update(_WORD.findall(_without_accents(" ".join(unusual))))
    return {piece.strip(JOINERS)[:TERM_LENGTH] for piece in pieces} - {""}


def is_name(term: str) -> bool:
    """It is more than a plain word: a path, a number or an identifier of several parts."""
    return not (term.isalpha() and (term.islower() or term.istitle()))


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
