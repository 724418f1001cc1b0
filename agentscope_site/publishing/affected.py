"""The open pull requests whose review newly stored runs may change."""

from collections.abc import Collection, Iterable
from itertools import islice
from posixpath import basename

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run
from agentscope_site.publishing.errors import GitHubError
from agentscope_site.publishing.git import ask_git
from agentscope_site.publishing.host import Host

_MOST_COMPARED = 30  # each costs a request; the daily sweep reviews them all


def pulls_of_branches(host: Host, branches: Iterable[str]) -> list[int]:
    return sorted({pull.number for branch in branches for pull in host.pulls_from(host.repository, branch, "open")})


def pull_of_current_branch(host: Host | None) -> int | None:
    """None unless GitHub names just one. A review then still finds the runs by content."""
    branch = ask_git("branch", "--show-current")
    if not (host and host.has_token and branch):
        return None
    upstream = (ask_git("config", f"branch.{branch}.merge") or "").removeprefix("refs/heads/")
    try:
        numbers = pulls_of_branches(host, [branch])
        # A branch may be pushed under another name. But it may also track the branch that it is stacked on.
        if not numbers and upstream:
            head = ask_git("rev-parse", "HEAD")
            numbers = [
                pull.number for pull in host.pulls_from(host.repository, upstream, "open") if pull.head.sha == head
            ]
    except GitHubError:
        return None
    return numbers[0] if len(numbers) == 1 else None


def pulls_near(host: Host, runs: Iterable[Run], trust: TrustSettings) -> list[int]:
    """Those from a run's branch, or with a file of a name that a run changed. Their reviews go by content."""
    branches, names = set(), set()
    for run in runs:
        branches.add(run.branch)
        names |= {basename(file.path) for file in assess(run, trust).files}
    recent = islice(host.open_pulls(), _MOST_COMPARED)
    return sorted(pull.number for pull in recent if pull.head.ref in branches or _changes(host, pull.number, names))


def _changes(host: Host, pr: int, names: Collection[str]) -> bool:
    return bool(names) and any(basename(file.filename) in names for file in host.pull_files(pr))
