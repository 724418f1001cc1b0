"""The few terms that every stage shares."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol, TypeVar

CheckKind = Literal["test", "typecheck", "lint", "build"]
Outcome = Literal["passed", "failed", "unknown"]
Severity = Literal["high", "medium", "low"]


class Moment(NamedTuple):
    """Orders a run's events, within a shell line too."""

    number: int  # the step's, as pages show it
    place: int
    step: str  # its id

    @property
    def just_before(self) -> "Moment":
        return self._replace(place=self.place - 1)

    @property
    def just_after(self) -> "Moment":
        return self._replace(place=self.place + 1)


START = Moment(0, 0, "")
END = Moment(sys.maxsize, sys.maxsize, "")


class _Dated(Protocol):
    @property
    def at(self) -> Moment: ...


_Event = TypeVar("_Event", bound=_Dated)
_moment = attrgetter("at")


def between(events: Sequence[_Event], start: Moment, end: Moment = END) -> Sequence[_Event]:
    """Those of `events`, which are in order, that came after `start` and before `end`."""
    return events[bisect_right(events, start, key=_moment) : bisect_left(events, end, key=_moment)]


def last_before(events: Sequence[_Event], end: Moment) -> _Event | None:
    position = bisect_left(events, end, key=_moment)
    return events[position - 1] if position else None


class Span(NamedTuple):
    start: Moment
    end: Moment
