"""Adds runs and reviews to the archive branch and removes them, and says who may replace what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Origin, Run
from agentscope_site.publishing import layout
from agentscope_site.publishing.branch import Branch, Changes
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.index import Index
from agentscope_site.publishing.layout import run_path
from agentscope_site.publishing.packing import pack, tombstone, unpack
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.settings import Settings

SHORTEST_PREFIX = 4


class Outcome(Enum):
    ADDED = "added"
    UPDATED = "updated"
    REDACTED = "updated: it is now redacted further. Git history holds the earlier copy, so rotate any secret in it"
    PRESENT = "already there"
    REMOVED = "not stored: it was removed from the archive"
    TAKEN = "not stored: the archive holds another run, or another publisher's, under this id"
    UNREADABLE = "not stored: the archive's file under this id cannot be read"

    @property
    def is_stored(self) -> bool:
        return not self.is_failure and self is not Outcome.REMOVED

    @property
    def is_failure(self) -> bool:
        return self in (Outcome.TAKEN, Outcome.UNREADABLE)


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    content: bytes | None = None  # the file to write
    cause: str | None = None

    def __str__(self) -> str:
        return f"{self.outcome.value}: {self.cause}" if self.cause else self.outcome.value


@dataclass
class Plan:
    files: dict[str, bytes] = field(default_factory=dict)
    decisions: dict[str, Decision] = field(default_factory=dict)

    @property
    def stored_ids(self) -> list[str]:
        return [run_id for run_id, decision in self.decisions.items() if decision.outcome.is_stored]


def plan_runs(branch: Branch, packed: Mapping[str, bytes], pr: int | None, settings: Settings) -> Plan:
    """What storing these packed runs, by id, would change. The copies already there are redacted again."""
    plan, redactor = Plan(), Redactor(settings.redact)
    branch.download(run_path(run_id) for run_id, data in packed.items() if not branch.holds(run_path(run_id), data))
    for run_id, data in packed.items():
        decision = plan.decisions[run_id] = _decide(branch, run_id, data, pr, redactor)
        if decision.content:
            plan.files[run_path(run_id)] = decision.content
        if pr and decision.outcome.is_stored and (link := layout.link_path(pr, run_id)) not in branch.paths:
            plan.files[link] = b""
    return plan


def add_runs(
    branch: Branch,
    packed: Mapping[str, bytes],
    pr: int | None,
    receipts: Iterable[int] = (),
    settings: Settings | None = None,
) -> Plan:
    """Stores the runs in one commit. The plan that comes back names what the branch gained, but for its index."""
    settings = settings or Settings()
    done, index = Plan(), Index(branch, settings.trust)
    notes = {layout.receipt_path(artifact): b"" for artifact in receipts}

    def changes() -> Changes:
        plan = plan_runs(branch, packed, pr, settings)
        for run_id, decision in plan.decisions.items():
            # A push can land although it reported failure; the run is then found there on the next attempt.
            if decision.outcome is not Outcome.PRESENT or run_id not in done.decisions:
                done.decisions[run_id] = decision
        files = plan.files | {path: note for path, note in notes.items() if path not in branch.paths}
        done.files |= files
        runs = {run_path(run_id): each.content for run_id, each in plan.decisions.items() if each.content}
        redacted = [run_id for run_id, each in plan.decisions.items() if each.outcome is Outcome.REDACTED]
        return {**files, **index.following(runs, forgotten=redacted)}

    branch.append(changes, "Add agent runs")
    return done


def _decide(branch: Branch, run_id: str, data: bytes, pr: int | None, redactor: Redactor) -> Decision:
    if branch.holds(run_path(run_id), data):
        return Decision(Outcome.PRESENT)
    new = unpack(data)
    # A resumed session repeats the runs that it names as aliases.
    if any(branch.holds(run_path(each), tombstone(each)) for each in (run_id, *new.aliases)):
        return Decision(Outcome.REMOVED)
    stored = branch.read(run_path(run_id))
    if stored is None:
        return Decision(Outcome.ADDED, data)
    try:
        old = unpack(stored)
    except PublishingError as error:
        return Decision(Outcome.UNREADABLE, cause=f"{error} ({run_path(run_id)} on {branch.name})")
    return _between_copies(old, new, pr, redactor)


def _between_copies(old: Run, new: Run, pr: int | None, redactor: Redactor) -> Decision:
    may_replace = _sender(old.origin) == _sender(new.origin)
    if may_replace and _contains(new, old) and _progress(new) > _progress(old):
        origin = old.origin if old.origin.pr and not pr else new.origin
        return Decision(Outcome.UPDATED, pack(new.model_copy(update={"origin": origin})))
    kept = redactor.run(old.model_copy(deep=True))
    is_same_run = _contains(old, new) if may_replace else kept.steps == new.steps
    if not is_same_run:
        return Decision(Outcome.TAKEN)
    # The trace is the better source: the stored title may have been cut short in the middle of a secret.
    is_as_whole = may_replace and _progress(new) == _progress(old)
    if is_as_whole and new.redactions > old.redactions and new.redactions >= kept.redactions:
        kept = new.model_copy(update={"origin": kept.origin})
    outcome = Outcome.REDACTED if kept.redactions > old.redactions else Outcome.UPDATED
    if may_replace and pr and old.origin.pr != pr:
        kept = kept.model_copy(update={"origin": new.origin})
    return Decision(Outcome.PRESENT) if kept == old else Decision(outcome, pack(kept))


def _sender(origin: Origin) -> object:
    """People who may push count as one. In CI, each pull request is a sender, and each run outside one."""
    return origin.ci_url and (origin.from_fork, origin.pr or origin.ci_url)


def _contains(run: Run, part: Run) -> bool:
    return {(step.id, step.kind) for step in part.walk()} <= {(step.id, step.kind) for step in run.walk()}


def _progress(run: Run) -> tuple[int, int]:
    steps = list(run.walk())
    return len(steps), sum(step.tool.status != "pending" for step in steps if step.tool)


def whole_id(branch: Branch, start: str) -> str:
    """The one stored run whose id starts so."""
    prefix = start.lower()
    if run_path(prefix) in branch.paths:
        return prefix
    found = [run_id for run_id in map(layout.run_id_at, layout.run_paths(branch)) if run_id.startswith(prefix)]
    if not found:
        raise PublishingError(f"the archive holds no run {start}")
    if len(found) > 1:
        raise PublishingError(f"{start} names {len(found)} runs, such as {' and '.join(found[:2])}: give more of it")
    if len(prefix) < SHORTEST_PREFIX:
        raise PublishingError(f'"{start}" could be a slip: give at least {SHORTEST_PREFIX} characters of the id')
    return found[0]


def remove_runs(branch: Branch, run_ids: Sequence[str]) -> list[int]:
    """The reviews that quote them go too. Returns the pull requests that showed them."""
    pulls = {pr for pr, run_id in layout.links(branch) if run_id in run_ids}
    index = Index(branch, TrustSettings())

    def changes() -> Changes:
        graves = {run_path(run_id): tombstone(run_id) for run_id in run_ids}
        graves = {path: content for path, content in graves.items() if not branch.holds(path, content)}
        reviewed = _pulls_reviewed_with(branch, run_ids)
        pulls.update(reviewed)
        deleted = {layout.review_path(pr): None for pr in reviewed}
        return {**graves, **deleted, **index.following(graves, forgotten=run_ids)}

    branch.append(changes, "Remove runs")
    return sorted(pulls)


def _pulls_reviewed_with(branch: Branch, run_ids: Sequence[str]) -> list[int]:
    reviews = branch.read_each(branch.under(layout.REVIEWS))
    names = (Path(path).stem for path, content in reviews if any(run_id.encode() in content for run_id in run_ids))
    return [int(name) for name in names if name.isdecimal()]


def keep_review(branch: Branch, index: Index, pr: int, content: bytes) -> bool:
    """Whether that changed it. The index is brought up to date in the same commit."""
    path = layout.review_path(pr)
    is_new = not branch.holds(path, content)
    if is_new:
        branch.append(
            lambda: {} if branch.holds(path, content) else {path: content, **index.catching_up()},
            f"Review pull request {pr}",
        )
    return is_new
