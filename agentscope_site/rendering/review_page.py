"""A review's page: for the site, and as one file that stands alone. It needs no script."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from jinja2 import Environment
from markupsafe import Markup

from agentscope_site.rendering.assets import bundle_text
from agentscope_site.rendering.page import Page
from agentscope_site.rendering.syntax import Piece, coloured_diff, plain_diff
from agentscope_site.rendering.wording import printable
from agentscope_site.review.diff import Row, rows_of
from agentscope_site.review.result import Citation, Review, ReviewedFile, State, Stretch

View = Literal["full", "summary", "shrunk"]

TONES: dict[State, str] = {
    "failing": "failed",
    "untested": "warning",
    "changed-since": "warning",
    "unrecorded": "warning",
    "tested": "passed",
    "exempt": "unassessed",
}
_COLOUR_BUDGET = 200_000  # characters of a page's patches


@dataclass(frozen=True)
class Section:
    """Rows of a patch that share a note, or have none."""

    stretch: Stretch | None
    rows: list[tuple[Row, list[Piece]]]
    repeats_prompt: bool  # the note above names the same request


def file_anchor(path: str) -> str:
    return f"f-{hashlib.sha256(path.encode()).hexdigest()[:10]}"


def unrecorded_places(file: ReviewedFile) -> dict[int, int | None]:
    """The first row of each stretch that is in no run, and its line. A removed line is found by the one after it."""
    rows = list(rows_of(file.patch)) if file.state == "changed-since" else []
    starts = (each.start for each in file.stretches if each.edit is None and each.start < len(rows))
    return {start: next((row.new for row in rows[start:] if row.new), rows[start].old) for start in starts}


def render_review(review: Review, env: Environment, view: View, runs_on_site: Collection[str]) -> Page:
    return Page(_title(review), _body(review, env, view, runs_on_site, standalone=False))


def render_review_export(review: Review, env: Environment, view: View) -> str:
    return env.get_template("run/export.html").render(
        title=_title(review),
        body=Markup(_body(review, env, view, (), standalone=True)),
        style=Markup(bundle_text("review.css")),
        script="",
    )


def _title(review: Review) -> str:
    if review.pull:
        return printable(f"#{review.pull.number} {review.pull.title}".strip())
    return printable(f"Review of {review.branch or review.head[:7]}")


def _body(review: Review, env: Environment, view: View, runs_on_site: Collection[str], *, standalone: bool) -> str:
    def address(run: str, step: str | None = None) -> str:
        """A run with no page of its own is described at the foot of this one."""
        if run in runs_on_site:
            return f"../../{run}/index.html" + (f"#{step}" if step else "")
        return f"#r-{run}"

    html = env.get_template("review/page.html").render(
        review=review,
        title=_title(review),
        view=view,
        standalone=standalone,
        runs={run.id: run for run in review.runs},
        on_site=runs_on_site,
        address=address,
        file_anchor=file_anchor,
        unrecorded_places=unrecorded_places,
        tones=TONES,
        sections=dict(_sections_by_path(review)),
        edits_of=_edits_of,
    )
    return printable(html)


def _sections_by_path(review: Review) -> Iterator[tuple[str, list[Section]]]:
    budget = _COLOUR_BUDGET
    for file in review.files:
        if file.patch:
            budget -= len(file.patch)
            patch = printable(file.patch)
            pieces = coloured_diff(file.path, patch) if budget >= 0 else plain_diff(patch)
            yield file.path, list(_sections(file, list(zip(rows_of(patch), pieces, strict=True))))


def _sections(file: ReviewedFile, rows: list[tuple[Row, list[Piece]]]) -> Iterator[Section]:
    stretches = {number: each for each in file.stretches for number in range(each.start, min(each.end, len(rows)))}
    last_request = None
    for stretch, numbers in groupby(range(len(rows)), key=stretches.get):
        request = (stretch.edit.run, stretch.prompt) if stretch and stretch.edit else last_request
        yield Section(stretch, [rows[number] for number in numbers], repeats_prompt=request == last_request)
        last_request = request


def _edits_of(file: ReviewedFile) -> list[Citation]:
    edits = {(each.edit.run, each.edit.number): each.edit for each in file.stretches if each.edit}
    return [edits[place] for place in sorted(edits)]
