"""The comment of `summarize`: every run, and the coverage of the diff, within GitHub's limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentscope_site.rendering.report import Detail, Report
from agentscope_site.rendering.report_text import render

# GitHub refuses more than 65,536 characters. The rest is room for the marker.
MAX_BYTES = 59_000
_MOST_RUNS = 50
_MOST_FILES = 30


@dataclass(frozen=True)
class Coverage:
    commit: str
    files: int
    untouched: list[str]
    unlisted: int  # GitHub lists no more than 3,000 files of a diff


def comment_text(
    reports: Sequence[Report],
    coverage: Coverage | None,
    *,
    compact: bool = False,
    ci_url: str | None = None,
    unread: int = 0,
) -> str:
    """`reports` are newest first, and `unread` counts the problems with their files."""
    values = {"coverage": coverage, "most_files": _MOST_FILES, "ci_url": ci_url, "unread": unread}
    return fitted(reports, lambda **runs: render("comment.md.j2", **values, **runs), compact=compact)


def fitted(reports: Sequence[Report], write: Callable[..., str], *, compact: bool) -> str:
    """A comment that is too long loses detail, then its oldest runs. It is never cut in the middle."""
    listed = reports[:_MOST_RUNS]
    details: list[Detail] = ["compact", "brief"] if compact else ["full", "compact", "brief"]
    attempts = [(detail, len(listed)) for detail in details]
    attempts += [("brief", shown) for shown in (20, 10, 5, 2, 1, 0) if shown < len(listed)]
    for detail, shown in attempts:
        sections = [report.section(detail) for report in listed[:shown]]
        text = write(reports=listed, total=len(reports), sections=sections, shortened=(detail, shown) != attempts[0])
        if len(text.encode()) <= MAX_BYTES:
            break
    return text
