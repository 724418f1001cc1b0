"""Finds every runner's lines in an output and groups them into runs."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from agentscope_site.analysis.summaries.cleaning import clean
from agentscope_site.analysis.summaries.grammar import Hit, Runner
from agentscope_site.analysis.summaries.runners import RUNNERS
from agentscope_site.analysis.summaries.summary import Summary
from agentscope_site.analysis.summaries.tally import Tally


def read_summaries(output: str) -> list[Summary]:
    """Every run that the output reports, in the order in which they end."""
    tallies: list[Tally] = []
    current: dict[str, Tally] = {}
    for runner, hit in _hits(clean(output)):
        tally = current.get(runner.name)
        if tally is None or hit.line.place == "opens" or (tally.closed and hit.line.place != "follows"):
            tally = current[runner.name] = Tally(runner)
            tallies.append(tally)
        tally.add(hit)
    tallies.sort(key=lambda tally: tally.position)
    return [summary for tally in tallies if (summary := tally.summary())]


def _hits(text: bytes) -> Iterator[tuple[Runner, Hit]]:
    """In order of place. Text that proves something to one runner is not offered to another."""
    runners = [RUNNERS[index] for index in sorted(_cues().Match(text) or ())]
    found = [(runner, hit) for runner in runners for hit in runner.find(text)]
    found.sort(key=lambda pair: (pair[1].start, -pair[1].line.weight))
    taken = 0
    for runner, hit in found:
        if hit.start < taken:
            continue
        if hit.line.weight:
            taken = hit.end
        if hit.line.place != "quoted":
            yield runner, hit


@cache
def _cues() -> Any:
    """Tells in one pass which runners are worth trying."""
    cues = re2.Set.SearchSet()
    for runner in RUNNERS:
        cues.Add(b"|".join(map(re2.escape, runner.cues)))
    cues.Compile()
    return cues
