"""Publishes runs from a clone: what `publish` and the pre-push hook share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agentscope_site.model import Origin, Problem, Run
from agentscope_site.publishing import actions, deploying, exposure, store
from agentscope_site.publishing.affected import pulls_near, pulls_of_branches
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import GitHubError, PublishingError
from agentscope_site.publishing.git import ask_git
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.packing import Packed, pack_each, unpack
from agentscope_site.settings import Settings


@dataclass(frozen=True)
class Requests:
    """The workflows that were started after a change to the archive."""

    deploy: bool = False
    reviews: list[int] = field(default_factory=list)
    failure: str | None = None  # why one was not


@dataclass(frozen=True)
class Sent:
    plan: store.Plan
    problems: list[Problem]  # the runs that are too large
    requests: Requests = field(default_factory=Requests)

    @property
    def is_complete(self) -> bool:
        return not self.problems and not any(each.outcome.is_failure for each in self.plan.decisions.values())


def send_runs(
    runs: Iterable[Run],
    destination: Destination,
    settings: Settings,
    *,
    pr: int | None = None,
    branches: Sequence[str] = (),
    public_traces: bool = False,
) -> Sent:
    """Stores redacted runs. With a token, it then asks for a deploy and for the reviews that they may change.

    `pr` links the runs to that pull request. Without it, a review finds them by content: that of the open pull
    requests of `branches` or, where none is given, of those that change the runs' files.
    """
    if not public_traces:
        exposure.require_private_archive(destination)
    packed = _pack(runs, destination, settings, pr)
    with destination.open() as branch:
        plan = store.add_runs(branch, packed.files, pr, settings=settings)
    if not plan.stored_ids:
        return Sent(plan, packed.problems)

    def pulls(host: Host) -> Sequence[int]:
        if pr:
            return [pr]
        if branches:
            return pulls_of_branches(host, branches)
        return pulls_near(host, (unpack(packed.files[run_id]) for run_id in plan.stored_ids), settings.trust)

    return Sent(plan, packed.problems, request_workflows(destination.host, pulls))


def preview_runs(runs: Iterable[Run], destination: Destination, settings: Settings, pr: int | None) -> Sent:
    """What `send_runs` would store."""
    packed = _pack(runs, destination, settings, pr)
    with destination.open() as branch:
        return Sent(store.plan_runs(branch, packed.files, pr, settings), packed.problems)


def _pack(runs: Iterable[Run], destination: Destination, settings: Settings, pr: int | None) -> Packed:
    known = _origin(destination.host, pr).model_dump(exclude_defaults=True)
    known["publisher"] = _publisher() if settings.publisher else None
    if pr:
        known.setdefault("pr_url", None)  # an address from the trace must not outlive the number that it stood for
    return pack_each(run.model_copy(update={"origin": run.origin.model_copy(update=known)}) for run in runs)


def _origin(host: Host | None, pr: int | None) -> Origin:
    if host is None:
        return Origin(pr=pr)
    if pr and host.has_token:
        # The push needs no token, so only a clear answer from GitHub stops it.
        with suppress(GitHubError):
            if host.pull(pr) is None and host.details:
                raise PublishingError(f"{host.repository} has no pull request {pr}")
    pull = actions.event().pull_request
    return host.origin(pr=pr, commit=(pull and pull.head.sha) or None, job_id=actions.job_id())


def _publisher() -> str | None:
    """Some people give git their e-mail address as their name, or as part of it."""
    name = (actions.is_job() and actions.actor()) or ask_git("config", "user.name") or ""
    return " ".join(word for word in name.split() if "@" not in word) or None


def request_workflows(host: Host | None, pulls: Callable[[Host], Sequence[int]]) -> Requests:
    """The archive has changed already, so a failure here is no error."""
    if host is None:
        return Requests(failure="this repository is not on GitHub")
    if not host.has_token:
        return Requests(failure="no token was found in GITHUB_TOKEN, GH_TOKEN or `gh auth login`")
    deploy, reviews = False, []
    try:
        host.start_workflow(deploying.SITE_WORKFLOW)
        deploy = True
        for number in pulls(host):
            host.start_workflow(deploying.INGEST_WORKFLOW, pr=str(number))
            reviews.append(number)
    except GitHubError as error:
        return Requests(deploy, reviews, f"{error}. Are the workflows of `agentscope-site init` on the default branch?")
    return Requests(deploy, reviews)
