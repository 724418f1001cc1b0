"""The commit status of a pull request. A required check that never reports blocks the merge with no word why."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host import Host, StatusState, own_job_url
from agentscope_site.publishing.host_records import PullRequest
from agentscope_site.review.result import Review
from agentscope_site.settings import Settings

_NOT_REVIEWED = "The review could not be made. See its job's log, then run that again."


@dataclass(frozen=True)
class Ruling:
    """What the commit status says of a review."""

    state: StatusState
    description: str
    overridden_by: str | None = None


def rule(review: Review, pull: PullRequest, settings: Settings, *, has_unread_runs: bool) -> Ruling:
    sentence = ("A stored run could not be read. " if has_unread_runs else "") + review.verdict.replace("`", "")
    if review.status not in ("failed", settings.fail_on):
        return Ruling(
            "success", f"Warning, which does not fail: {sentence}" if review.status == "warning" else sentence
        )
    return _unless_overridden(Ruling("failure", sentence), pull, settings)


def _unless_overridden(ruling: Ruling, pull: PullRequest, settings: Settings) -> Ruling:
    label = settings.override_label
    if any(each.name.casefold() == label.casefold() for each in pull.labels):
        return Ruling("success", f"Overridden by the label {label}: {ruling.description}", label)
    return ruling


@dataclass
class Statuses:
    host: Host
    settings: Settings
    _reported: set[int] = field(default_factory=set)

    def report(self, pull: PullRequest, ruling: Ruling, url: str) -> None:
        self.host.set_status(pull.head.sha, ruling.state, ruling.description, url or self.host.pull_url(pull.number))
        self._reported.add(pull.number)

    @contextmanager
    def owed_to(self, number: int, *, keep_earlier: bool = False) -> Iterator[None]:
        """Whatever stops the work inside, the pull request is told. An earlier status may no longer be true."""
        try:
            yield
        except Exception:
            with suppress(PublishingError):  # the first failure is the one to show
                pull = None if number in self._reported else self.host.pull(number)
                if pull and not (keep_earlier and has_verdict(self.host, pull)):
                    ruling = _unless_overridden(Ruling("error", _NOT_REVIEWED), pull, self.settings)
                    self.report(pull, ruling, own_job_url() or "")
            raise


def has_verdict(host: Host, pull: PullRequest) -> bool:
    return host.status(pull.head.sha) in ("success", "failure")
