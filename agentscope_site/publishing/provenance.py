"""Where a job's traces come from, by GitHub's word and not the bundle's."""

from agentscope_site.model import Origin
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.host_records import Job, PullRequest

_COMMENT = "issue_comment"


def origin_of(host: Host, job: Job, claimed_pr: int | None) -> Origin:
    """`claimed_pr` is what the job's bundle says."""
    if job.event == _COMMENT:
        # Such a job sits on the default branch, so only its bundle knows the pull request.
        pull, commit = host.pull(claimed_pr) if claimed_pr else None, None
    else:
        pull, commit = _pull_of(host, job), job.head_sha
    origin = host.origin(pr=pull.number if pull else None, commit=commit, job_id=job.id)
    # A review's job can name the base repository as its head, so only a pull request of our own clears it.
    pull_is_foreign = pull.head.repository != host.repository if pull else job.event.startswith("pull_request_review")
    origin.from_fork = pull_is_foreign or is_from_fork(host, job)
    return origin


def is_from_fork(host: Host, job: Job) -> bool:
    return job.repository != host.repository


def pulls_of_branch(host: Host, job: Job) -> list[PullRequest]:
    """Those from the job's branch, open or closed. A fork's job lists none by itself."""
    return host.pulls_from(job.repository, job.head_branch, "all") if job.repository and job.head_branch else []


def _pull_of(host: Host, job: Job) -> PullRequest | None:
    """The one pull request whose branch holds the job's commit."""
    fitting = [pull for pull in pulls_of_branch(host, job) if _holds(host, pull, job.head_sha)]
    fitting = [pull for pull in fitting if pull.state == "open"] or fitting
    return fitting[0] if len(fitting) == 1 else None


def _holds(host: Host, pull: PullRequest, commit: str) -> bool:
    # An agent that pushes its work moves the head past the commit that started it.
    return pull.head.sha == commit or any(each.sha == commit for each in host.pull_commits(pull.number))
