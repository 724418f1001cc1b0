"""The search index: a bounded document for each run, gathered into shards that `shard-search.js` reads."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic_core import from_json, to_json

from agentscope_site.analysis.result import Analysis
from agentscope_site.model import Run
from agentscope_site.rendering.listing.rows import Row
from agentscope_site.rendering.listing.searchable import searchable_terms
from agentscope_site.rendering.listing.words import is_name
from agentscope_site.rendering.page import data_script

RUNS_PER_SHARD = 40
BASE_TERMS, TERMS_PER_STEP, MOST_TERMS = 10_000, 20, 100_000

# A number is written as the one character that lies that far past "0". Those end where the surrogates begin.
_ZERO = ord("0")
_LAST_STEP = 55_000


def search_document(run: Run, analysis: Analysis) -> str:
    """The run's commits, and its terms, each with the steps that hold it. Step 0 is the run as a whole."""
    steps: dict[str, str] = {}  # the first one's number, then the gap to each next one
    latest: dict[str, int] = {}
    for place, terms in enumerate(searchable_terms(run, analysis)):
        number = min(place, _LAST_STEP)
        for term in terms:
            steps[term] = steps.get(term, "") + chr(_ZERO + number - latest.get(term, 0))
            latest[term] = number
    kept = _within(steps, min(BASE_TERMS + TERMS_PER_STEP * number, MOST_TERMS))
    document = {
        "id": run.id,
        "commits": [(commit.hash, commit.at.number) for commit in analysis.commits],
        "terms": {term: steps[term] for term in sorted(kept)},
    }
    return to_json(document).decode()


def _within(steps: dict[str, str], limit: int) -> list[str]:
    """Steps take turns to keep a term that they brought in, so a wordy one cannot crowd out those after it."""
    if len(steps) <= limit:
        return list(steps)
    taken: dict[str, int] = defaultdict(int)
    turns = {}
    # Within a step, names go before plain words, and long words before short ones.
    for term in sorted(steps, key=lambda term: (not is_name(term), -len(term), term)):
        first = steps[term][0]
        taken[first] += 1
        turns[term] = taken[first]
    return sorted(turns, key=turns.__getitem__)[:limit]


def plan_shards(rows: Sequence[Row]) -> list[list[str]]:
    """Newest first. Time is halved until each span's runs fit a shard, so a new run changes only its own span."""
    return _halve(sorted(((_place(row), row["id"]) for row in rows), reverse=True))


def _place(row: Row) -> int:
    start = datetime.fromisoformat(row["start"] or "0001-01-01")
    seconds = (start.replace(tzinfo=start.tzinfo or UTC) - datetime.min.replace(tzinfo=UTC)).total_seconds()
    return max(int(seconds), 0) << 32 | zlib.crc32(row["id"].encode())


def _halve(runs: list[tuple[int, str]]) -> list[list[str]]:
    if not runs:
        return []
    differing = runs[0][0] ^ runs[-1][0]
    if len(runs) <= RUNS_PER_SHARD or not differing:
        return [[run_id for _, run_id in runs]]
    later = 1 << (differing.bit_length() - 1)
    cut = sum(1 for place, _ in runs if place & later)
    return _halve(runs[:cut]) + _halve(runs[cut:])


def build_shard(documents: Sequence[str]) -> bytes:
    """`terms` has a line a term. The same line of `places` has a word for each run: its number, then its steps.

    As two texts they compress well, and cost the browser far less memory than objects would.
    """
    runs = [from_json(document) for document in documents]
    places: dict[str, list[str]] = defaultdict(list)
    for number, run in enumerate(runs):
        sign = chr(_ZERO + number)
        for term, steps in run["terms"].items():
            places[term].append(sign + steps)
    terms = sorted(places)
    shard = {
        "runs": [{"id": run["id"], "commits": run["commits"]} for run in runs],
        "terms": "\n".join(terms),
        "places": "\n".join(" ".join(places[term]) for term in terms),
    }
    return data_script(shard)
