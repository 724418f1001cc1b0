"""Which pull requests a sweep reviews. All of a repository's workflows share one hourly allowance of API requests."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from agentscope_site.publishing.host import Host
from agentscope_site.publishing.statuses import has_verdict
from agentscope_site.rendering.wording import count

_RESERVE = 250  # requests that are left for the reviews of pushes, and for other workflows
_USUAL_COST = 8  # requests, for one review
_DAILY_TURN = 50  # pull requests; fewer than a sweep gets through, so that none is passed over


def pulls_to_sweep(host: Host, notes: list[str], *, sets_status: bool) -> Iterator[int]:
    """Every open one if the allowance lasts. Else those that wait for a status, and then the others in turn."""
    pulls = list(host.open_pulls())
    numbers = [pull.number for pull in pulls]
    if _spare(host) < _USUAL_COST * len(pulls):
        # Each look costs a request, and a push makes a pull request one of the most recently active.
        recent = pulls[: int(_spare(host)) // 3] if sets_status else []
        waiting = [pull.number for pull in recent if not has_verdict(host, pull)]
        numbers = list(dict.fromkeys([*waiting, *_in_turn(numbers)]))
    for done, number in enumerate(numbers):
        if _spare(host) < _USUAL_COST:
            left = count(len(numbers) - done, "pull request")
            notes.append(f"Left {left} for the next sweeps, to stay within GitHub's rate limit.")
            return
        yield number


def todays_share(numbers: Sequence[int]) -> list[int]:
    """For reviews in jobs of their own, which cannot stop when the allowance runs low."""
    return _in_turn(numbers)[:_DAILY_TURN]


def _in_turn(numbers: Sequence[int]) -> list[int]:
    """Each day begins further on."""
    ordered = sorted(numbers)
    start = _today() * _DAILY_TURN % (len(ordered) or 1)
    return ordered[start:] + ordered[:start]


def _today() -> int:
    return datetime.now(UTC).toordinal()


def _spare(host: Host) -> float:
    return max(0, host.requests_left - _RESERVE)
