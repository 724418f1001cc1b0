"""What we use of GitHub's answers and events. A field that they may leave out has a default."""

from datetime import datetime
from typing import Literal

from pydantic import AliasPath, BaseModel, ConfigDict, Field


class HostRecord(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)


class RepositoryDetails(HostRecord):
    private: bool | None = None
    default_branch: str = "main"


class PullEnd(HostRecord):
    """The head or the base of a pull request. A deleted fork has no repository."""

    sha: str = ""
    ref: str = ""
    repository: str | None = Field(default=None, validation_alias=AliasPath("repo", "full_name"))


class Label(HostRecord):
    name: str


class PullRequest(HostRecord):
    number: int
    title: str = ""
    state: Literal["open", "closed"] = "open"
    head: PullEnd = PullEnd()
    base: PullEnd = PullEnd()
    labels: tuple[Label, ...] = ()
    changed_files: int = 0  # not in a list of pull requests


class PullFile(HostRecord):
    filename: str
    status: str = "modified"
    previous_filename: str | None = None
    changes: int | None = None
    patch: str | None = None  # not for a binary file, nor a large diff


class Commit(HostRecord):
    sha: str
    authored_at: datetime | None = Field(default=None, validation_alias=AliasPath("commit", "author", "date"))
    committed_at: datetime | None = Field(default=None, validation_alias=AliasPath("commit", "committer", "date"))


class Comment(HostRecord):
    id: int
    body: str | None = None
    author: str | None = Field(default=None, validation_alias=AliasPath("user", "login"))


class CommitStatus(HostRecord):
    context: str
    state: str


class Job(HostRecord):
    """One run of a workflow. Here "run" always means an agent's."""

    id: int
    event: str
    path: str
    head_sha: str
    head_branch: str | None = None
    repository: str | None = Field(default=None, validation_alias=AliasPath("head_repository", "full_name"))
    actor: str | None = Field(default=None, validation_alias=AliasPath("actor", "login"))
    started_at: datetime | None = Field(default=None, validation_alias="created_at")

    @property
    def workflow(self) -> str:
        return self.path.partition("@")[0]


class JobTimes(HostRecord):
    created_at: datetime
    updated_at: datetime


class Artifact(HostRecord):
    id: int
    name: str
    expired: bool = False
    job_id: int = Field(validation_alias=AliasPath("workflow_run", "id"))


class Pages(HostRecord):
    html_url: str = ""
    public: bool | None = None
    build_type: str | None = None


class Deployment(HostRecord):
    id: str | int | None = None
    page_url: str = ""
    status: str = ""


class Event(HostRecord):
    """What started this job."""

    number: int | None = None
    pull_request: PullRequest | None = None
    issue_number: int | None = Field(default=None, validation_alias=AliasPath("issue", "number"))
    issue_pull: object = Field(default=None, validation_alias=AliasPath("issue", "pull_request"))
    repository: RepositoryDetails | None = None
    workflow_run: Job | None = None
    inputs: dict[str, object] | None = None
