"""Where a secret stands in a text, and its replacement by a marker."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MARKER = re.compile(r"\[REDACTED:[\w-]{1,60}\]")
_LONGEST_MARKER = 80


class Hit(NamedTuple):
    start: int
    end: int
    kind: str


def marked(text: str, hits: Iterable[Hit]) -> tuple[str, list[str]]:
    """`text` with a marker for each hit, and the markers' kinds. Hits that overlap share one."""
    pieces: list[str] = []
    kinds: list[str] = []
    done = 0
    for start, end, kind in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if start >= end or end <= done or _is_in_marker(text, start, end):
            continue
        if start >= done:
            pieces += text[done:start], f"[REDACTED:{kind}]"
            kinds.append(kind)
        done = end
    return "".join((*pieces, text[done:])), kinds


def _is_in_marker(text: str, start: int, end: int) -> bool:
    nearby = MARKER.finditer(text, max(0, start - _LONGEST_MARKER), start + _LONGEST_MARKER)
    return any(marker.start() <= start and end <= marker.end() for marker in nearby)
