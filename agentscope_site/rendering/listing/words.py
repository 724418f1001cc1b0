"""Splits text into search terms. `assets/index/1-words.js` splits a query in the same way."""

import re
import unicodedata

TERM_LENGTH = 200
JOINERS = "._/"

_JOINER_BYTES = JOINERS.encode()
_WORD = re.compile(r"[\w./]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_BREAKS = bytes(code if code > 127 or chr(code).isalnum() or code in _JOINER_BYTES else 32 for code in range(256))


def terms(text: str) -> set[str]:
    """A name or a path is one term, and keeps its case: the browser finds `Idle` in `src/refreshIdle.ts` by that."""
    # Cutting bytes at ASCII punctuation is several times quicker than a pattern over the whole text.
    pieces = set(text.replace("\\", "/").encode().translate(_BREAKS).split())
    distinct = b" ".join(pieces).decode()
    words = distinct.split() if distinct.isascii() else _WORD.findall(_without_accents(distinct))
    return {word.strip(JOINERS)[:TERM_LENGTH] for word in words} - {""}


def is_name(term: str) -> bool:
    """It is more than a plain word: a path, a number or an identifier of several parts."""
    return not (term.isalpha() and (term.islower() or term.istitle()))


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
