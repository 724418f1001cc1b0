"""What the hook does at a push."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agentscope_site.archive.sessions import Session, Sessions, find_sessions
from agentscope_site.capture.choosing import candidates_for, runs_behind
from agentscope_site.capture.clone import Clone, Consent
from agentscope_site.capture.ledger import Commits, Ledger
from agentscope_site.capture.pushes import Push
from agentscope_site.model import Run
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.sending import Sent, send_runs
from agentscope_site.review.diff import Diff
from agentscope_site.review.repository import Repository, RepositoryError
from agentscope_site.settings import Settings

READING_SECONDS = 5
SENDING_SECONDS = 20


@dataclass(frozen=True)
class Capture:
    runs: list[Run]  # those that were new to this clone's ledger
    sent: Sent | None
    unread: int  # sessions that wait for the next push


def capture(clone: Clone, consent: Consent, pushes: Sequence[Push], settings: Settings) -> Capture:
    """Whatever goes wrong, the commits stay in the ledger for the next push."""
    repository = Repository(clone.top)
    ledger = Ledger.of(clone)
    pushed = [Commits(branch=push.branch, revisions=f"..{push.head}") for push in pushes]
    diffs = list(_diffs(repository, [*ledger.waiting, *pushed]))
    ledger.waiting = []
    for diff in diffs:
        ledger.wait_for(Commits(branch=diff.branch or "", revisions=f"{diff.base}..{diff.head}"))
    ledger.save(clone)
    if not diffs:
        return Capture([], None, 0)

    sessions = find_sessions(repository, settings, READING_SECONDS)
    runs = list({run.id: run for diff in diffs for run in _unsent_runs(diff, sessions, ledger, settings)}.values())
    sent = _send(runs, consent, settings, [push.branch for push in pushes]) if runs else None

    still_here = {session.stamp for session in sessions.indexed}
    ledger.sent = (ledger.sent & still_here) | {session.stamp for session in _holding(runs, sessions.indexed)}
    if not sessions.unread:
        ledger.waiting = []
    ledger.save(clone)
    return Capture(runs, sent, sessions.unread)


def _diffs(repository: Repository, ranges: Sequence[Commits]) -> Iterator[Diff]:
    for commits in ranges:
        try:
            diff = repository.diff(commits.revisions)
        except RepositoryError:
            continue  # an orphan branch, or commits that are gone
        if diff.files:
            yield replace(diff, branch=diff.branch or commits.branch)


def _unsent_runs(diff: Diff, sessions: Sessions, ledger: Ledger, settings: Settings) -> list[Run]:
    candidates = candidates_for(diff, sessions, settings)
    unsent = {run_id for session in candidates if session.stamp not in ledger.sent for run_id in session.ids}
    if not unsent:
        return []
    return [run for run in runs_behind(diff, candidates, settings) if not unsent.isdisjoint((run.id, *run.aliases))]


def _holding(runs: Sequence[Run], sessions: Sequence[Session]) -> list[Session]:
    ids = {run_id for run in runs for run_id in (run.id, *run.aliases)}
    return [session for session in sessions if session.ids and session.ids <= ids]


def _send(runs: Sequence[Run], consent: Consent, settings: Settings, branches: Sequence[str]) -> Sent:
    destination = Destination(Remote.find(consent.remote), consent.branch).within(SENDING_SECONDS)
    return send_runs(runs, destination, settings, branches=branches, public_traces=consent.public_traces)
