"""The one seam to GitHub. Its addresses and its JSON stop here: the rest of publishing sees typed records."""

import math
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeVar

from pydantic import ValidationError

from agentscope_site.model import Origin
from agentscope_site.publishing import actions, github
from agentscope_site.publishing.errors import GitHubError, PublishingError
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.host_records import (
    Artifact,
    Comment,
    Commit,
    CommitStatus,
    Deployment,
    HostRecord,
    Job,
    JobTimes,
    Pages,
    PullFile,
    PullRequest,
    RepositoryDetails,
)

StatusState = Literal["success", "failure", "error"]
_Record = TypeVar("_Record", bound=HostRecord)
_STATUS_CONTEXT = "agentscope"
_LONGEST_DESCRIPTION = 140


class Host:
    """One repository on GitHub. `deadline` is on the monotonic clock."""

    def __init__(self, repository: str, token: str | None, deadline: float = math.inf) -> None:
        self.repository, self.has_token = repository, token is not None
        self.web_url = web_url(repository)
        self._api = github.RestApi(repository, token, deadline)

    @classmethod
    def of_job(cls) -> "Host":
        if not (token := github.environment_token()):
            raise PublishingError("GITHUB_TOKEN is required")
        if not (name := actions.repository()):
            raise PublishingError('GITHUB_REPOSITORY must be set to "owner/repo"')
        return cls(name, token)

    @classmethod
    def as_user(cls, repository: str, deadline: float = math.inf) -> "Host":
        """With the user's token, if they have one."""
        return cls(repository, github.user_token(), deadline)

    def origin(self, *, pr: int | None, commit: str | None = None, job_id: int | None = None) -> Origin:
        return Origin(
            repository=self.repository,
            commit=commit,
            commit_url=f"{self.web_url}/commit/{commit}" if commit else None,
            pr=pr,
            pr_url=self.pull_url(pr) if pr else None,
            ci_url=self.job_url(job_id) if job_id else None,
        )

    def pull_url(self, number: int) -> str:
        return f"{self.web_url}/pull/{number}"

    def workflow_url(self, workflow: str) -> str:
        return f"{self.web_url}/actions/workflows/{workflow}"

    def job_url(self, job_id: int) -> str:
        return f"{self.web_url}/actions/runs/{job_id}"

    @cached_property
    def details(self) -> RepositoryDetails | None:
        """None for a repository that we may not see."""
        return self._find(RepositoryDetails, "")

    @property
    def is_private(self) -> bool:
        """Only where GitHub says so."""
        return self.details is not None and self.details.private is True

    @property
    def requests_left(self) -> float:
        return self._api.requests_left

    # Pull requests

    def pull(self, number: int) -> PullRequest | None:
        return self._find(PullRequest, f"pulls/{number}")

    def open_pulls(self) -> Iterator[PullRequest]:
        """The most recently active first."""
        return self._each(PullRequest, "pulls", state="open", sort="updated", direction="desc")

    def pulls_from(self, repository: str, branch: str, state: Literal["open", "all"]) -> list[PullRequest]:
        listed = self._each(PullRequest, "pulls", head=f"{repository.partition('/')[0]}:{branch}", state=state)
        return [pull for pull in listed if pull.head.repository == repository]

    def pull_files(self, number: int) -> list[PullFile]:
        """No more than 3,000."""
        return list(self._each(PullFile, f"pulls/{number}/files"))

    def pull_commits(self, number: int) -> Iterator[Commit]:
        """No more than the oldest 250."""
        return self._each(Commit, f"pulls/{number}/commits")

    # Comments and statuses

    @cached_property
    def own_login(self) -> str:
        if login := os.environ.get("AGENTSCOPE_COMMENT_AUTHOR"):
            return login
        try:
            return str(self._api.get("/user")["login"])
        except GitHubError as error:
            if error.status not in (403, 404):
                raise
            return "github-actions[bot]"  # a workflow's token may not ask who it is

    def comments(self, pr: int) -> Iterator[Comment]:
        return self._each(Comment, f"issues/{pr}/comments")

    def add_comment(self, pr: int, body: str) -> None:
        self._api.pace()
        self._api.write("POST", f"issues/{pr}/comments", body=body)

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._api.pace()
        self._api.write("PATCH", f"issues/comments/{comment.id}", body=body)

    def status(self, commit: str) -> str | None:
        """The state of our latest status on it."""
        latest = (_parsed(CommitStatus, item) for item in self._api.items(f"commits/{commit}/status", "statuses"))
        return next((status.state for status in latest if status.context == _STATUS_CONTEXT), None)

    def set_status(self, commit: str, state: StatusState, description: str, url: str) -> None:
        if len(description) > _LONGEST_DESCRIPTION:
            description = description[: _LONGEST_DESCRIPTION - 1] + "…"
        # GitHub refuses a description with a character of four bytes.
        description = "".join(sign if sign <= "\uffff" else "?" for sign in description)
        fields = {"state": state, "context": _STATUS_CONTEXT, "description": description}
        self._api.write("POST", f"statuses/{commit}", **fields, **({"target_url": url} if url else {}))

    # Workflows

    def job(self, job_id: int) -> Job:
        return _parsed(Job, self._api.get(f"actions/runs/{job_id}"))

    def last_success(self, workflow: str) -> JobTimes | None:
        jobs = self._api.get(f"actions/workflows/{workflow}/runs", status="success", per_page=1)["workflow_runs"]
        return _parsed(JobTimes, jobs[0]) if jobs else None

    def start_workflow(self, workflow: str, **inputs: str) -> None:
        """On the default branch, which alone may deploy. A push by a workflow's token starts no workflow."""
        if self.details is None:
            raise GitHubError(f"the token cannot see {self.repository}", 404)
        path = f"actions/workflows/{workflow}/dispatches"
        self._api.write("POST", path, ref=self.details.default_branch, inputs=inputs)

    def artifacts(self, job_id: int | None = None) -> Iterator[Artifact]:
        """One job's, or else the repository's."""
        path = f"actions/runs/{job_id}/artifacts" if job_id else "actions/artifacts"
        return (_parsed(Artifact, item) for item in self._api.items(path, "artifacts"))

    def download(self, artifact: Artifact, limit: int) -> bytes | None:
        """None if there are more than `limit` bytes."""
        return self._api.download(f"actions/artifacts/{artifact.id}/zip", limit)

    # Pages

    @cached_property
    def pages(self) -> Pages | None:
        return self._find(Pages, "pages")

    def start_deployment(self, artifact_id: int, commit: str) -> Deployment:
        fields = {"artifact_id": artifact_id, "pages_build_version": commit, "oidc_token": github.identity_token()}
        return _parsed(Deployment, self._api.write("POST", "pages/deployments", **fields))

    def deployment_status(self, deployment_id: str | int) -> str:
        found = self._find(Deployment, f"pages/deployments/{deployment_id}")
        return found.status if found else "not_found"

    def _find(self, record: type[_Record], path: str) -> _Record | None:
        answer = self._api.find(path)
        return None if answer is None else _parsed(record, answer)

    def _each(self, record: type[_Record], path: str, **query: str) -> Iterator[_Record]:
        return (_parsed(record, item) for item in self._api.items(path, None, **query))


def _parsed(record: type[_Record], answer: object) -> _Record:
    try:
        return record.model_validate(answer)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise GitHubError(f"GitHub's answer is not the {record.__name__} that was expected, at `{where}`") from None


def web_url(repository: str) -> str:
    return f"{github.server_url()}/{repository}"


def repository_of(remote: Remote) -> str | None:
    """`owner/name`, if the remote is a repository on GitHub."""
    # A job's origin is the job's repository, even when it is reached through a local mirror.
    if remote.host is None and remote.name == "origin":
        return actions.repository()
    return github.repository_at(remote)


def own_job_url() -> str | None:
    repository, job_id = actions.repository(), actions.job_id()
    return Host(repository, None).job_url(job_id) if repository and job_id else None


def job_token() -> str | None:
    return github.environment_token()


def usual_pages_address(remote: Remote) -> str | None:
    """Where github.com serves a public Pages site of the remote."""
    repository = github.repository_at(remote)
    if repository is None or github.server_url() != github.PUBLIC_SERVER:
        return None
    owner, name = repository.split("/")
    domain = f"{owner.lower()}.github.io"
    return f"https://{domain}/" if name.lower() == domain else f"https://{domain}/{name}/"
