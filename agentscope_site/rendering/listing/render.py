"""The index and compare pages."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from jinja2 import Environment

from agentscope_site.model import Problem
from agentscope_site.rendering import wording
from agentscope_site.rendering.listing.rows import Row
from agentscope_site.rendering.page import Page, data_script
from agentscope_site.review.result import Review

ROWS_IN_PAGE = 100
ROWS_PER_PART = 1_000
PULLS_UNFOLDED, PULLS_IN_PAGE = 3, 100
OLDER_PAGE = "older.html"


@dataclass
class Listing:
    rows: list[Row]  # newest first
    problems: list[Problem]
    shards: list[str]  # like `lunr_js`, paths in the archive's folder
    shrunk: set[str]
    lunr_js: str
    content: Literal["full", "summary"]
    can_import: bool
    hints: Sequence[str] = ()
    pulls: Sequence[Review] = ()  # newest first

    @cached_property
    def shown_rows(self) -> list[Row]:
        """With what a run's own trace cannot say: that it was shortened, and the newest review that it is part of."""
        reviewed = {run.id: review.pull.number for review in reversed(self.pulls) if review.pull for run in review.runs}
        rows = [row | {"shrunk": True} if row["id"] in self.shrunk else row for row in self.rows]
        return [row | {"pr": reviewed[row["id"]], "reviewed": True} if row["id"] in reviewed else row for row in rows]

    @cached_property
    def parts(self) -> dict[str, bytes]:
        """The rows as data files, newest first. The first is small, so that the first rows show soon."""
        rows = self.shown_rows
        starts = [0, *range(ROWS_IN_PAGE, len(rows), ROWS_PER_PART)]
        scripts = (data_script(rows[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True))
        return {f"data/rows.{hashlib.sha256(script).hexdigest()[:10]}.js": script for script in scripts}


def render_listing(listing: Listing, env: Environment) -> Page:
    files = dict(listing.parts)
    rows, pulls = listing.rows[ROWS_IN_PAGE:], listing.pulls[PULLS_IN_PAGE:]
    if rows or pulls:
        older = env.get_template("listing/older.html").render(rows=rows, pulls=pulls, parse=datetime.fromisoformat)
        files[OLDER_PAGE] = older.encode()
    return Page("Runs", render_home(listing, env, "").body, files)


def render_home(listing: Listing, env: Environment, base: str) -> Page:
    body = env.get_template("listing/index.html").render(
        listing=listing,
        base=base,
        rows=listing.shown_rows[:ROWS_IN_PAGE],
        pulls=listing.pulls[:PULLS_IN_PAGE],
        pulls_unfolded=PULLS_UNFOLDED,
        statuses=Counter(row["status"] for row in listing.rows),
        sources=_sources(listing, base) | {"shards": listing.shards, "hints": listing.hints, "lunr": listing.lunr_js},
        older_page=OLDER_PAGE,
        parse=datetime.fromisoformat,
    )
    return Page("Runs", body)


def render_compare(listing: Listing, env: Environment) -> Page:
    return Page("Compare runs", env.get_template("listing/compare.html").render(sources=_sources(listing, "")))


def _sources(listing: Listing, base: str) -> dict[str, Any]:
    return {"base": base, "total": len(listing.rows), "parts": list(listing.parts), "estimate": wording.ESTIMATE}
