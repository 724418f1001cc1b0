"""Which sessions may leave this computer: those of this repository that wrote or checked the code."""

from collections.abc import Sequence

from agentscope_site.archive.pulls import make_review, redacted_diff
from agentscope_site.archive.sessions import Session, Sessions, collect_sessions, find_sessions
from agentscope_site.model import Run
from agentscope_site.review.diff import Diff
from agentscope_site.review.repository import Repository
from agentscope_site.settings import Settings


def runs_of_branch(repository: Repository, settings: Settings) -> list[Run]:
    """Those behind the current branch's commits."""
    diff = repository.diff()
    return runs_behind(diff, candidates_for(diff, find_sessions(repository, settings), settings), settings)


def candidates_for(diff: Diff, sessions: Sessions, settings: Settings) -> list[Session]:
    return sessions.bearing_on(redacted_diff(diff, settings)) if diff.files and sessions.indexed else []


def runs_behind(diff: Diff, candidates: Sequence[Session], settings: Settings) -> list[Run]:
    runs = collect_sessions(candidates, settings)
    behind = {run.id for run in make_review(diff, runs, settings).runs}
    return [run for run in runs if run.id in behind]
