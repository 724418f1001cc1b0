"""Figures and short text as people read them, the same on pages, in comments and in the terminal."""

import re
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext

ESTIMATE = "estimate at list prices"

# It runs over whole pages: opening with one class makes it quick, and it must never match markup.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069](?:(?<=\x1b)\[[0-9;:?]*[A-Za-z])?")


def printable(text: str) -> str:
    """`text` without codes that a terminal would act on."""
    return _CONTROL.sub("", text)


def clip(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters."""
    line = " ".join(text.split(maxsplit=limit)[:limit])
    if len(line) <= limit:
        return line
    word_end = line.rfind(" ", limit * 9 // 10, limit)
    return line[: word_end if word_end > 0 else limit - 1].rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{_half_up(seconds * 1000)}ms"
    minutes, rest = divmod(_half_up(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def _half_up(number: float) -> int:
    return int(number + 0.5)


def cost(usd: float, estimated: bool = False) -> str:
    """Halves round up, as in the sums that a browser makes. Where there is room, `ESTIMATE` explains the tilde."""
    if 0 < usd < 0.01:
        return "<$0.01"
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{'~' if estimated else ''}${Decimal(str(usd)):,.2f}"


def moment(at: datetime) -> str:
    """In UTC, or as recorded where the trace names no zone: the zone of the build changes nothing."""
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if at.tzinfo else f"{at:%Y-%m-%d %H:%M}"
