"""Where runs are published to, and who can read them there."""

import math
import os
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from agentscope_site.publishing import actions
from agentscope_site.publishing.branch import DEFAULT_BRANCH, Branch, open_branch
from agentscope_site.publishing.errors import GitHubError
from agentscope_site.publishing.git import Remote, ask_git
from agentscope_site.publishing.host import Host, job_token, repository_of


class Readers(Enum):
    """Each value completes "It can be read by"."""

    FOLDER = "whoever can read that folder"
    MEMBERS = "whoever can read that private repository"
    ANYONE = "anyone, as that repository is public"
    UNKNOWN = "perhaps anyone, as that repository's visibility could not be found out"

    @property
    def may_be_anyone(self) -> bool:
        return self in (Readers.ANYONE, Readers.UNKNOWN)


@dataclass(frozen=True)
class Destination:
    remote: Remote
    branch: str = DEFAULT_BRANCH
    deadline: float = math.inf  # on the monotonic clock

    def within(self, seconds: float) -> "Destination":
        """One that waits for neither git's remote nor GitHub once this time, counted from now, is up."""
        return replace(self, deadline=time.monotonic() + seconds)

    def open(self, *, whole: bool = False) -> AbstractContextManager[Branch]:
        token = os.environ.get("AGENTSCOPE_REMOTE_TOKEN") or git_token(self.remote)
        return open_branch(self.remote, self.branch, token, whole=whole, deadline=self.deadline)

    @cached_property
    def host(self) -> Host | None:
        """The repository with the workflows and pull requests, which need not be the archive's."""
        name = actions.repository() or repository_of(origin_remote() or self.remote)
        return Host.as_user(name, self.deadline) if name else None

    @cached_property
    def readers(self) -> Readers:
        """Needs no token."""
        name = repository_of(self.remote)
        if name is None:
            return Readers.UNKNOWN if self.remote.host else Readers.FOLDER
        host = self.host if self.host and self.host.repository == name else Host.as_user(name, self.deadline)
        try:
            # Anyone can see a public repository, so one that is not found is not public.
            return Readers.MEMBERS if host.details is None or host.is_private else Readers.ANYONE
        except GitHubError:
            return Readers.UNKNOWN


def origin_remote() -> Remote | None:
    """As it is configured, before `insteadOf` rewrites its address."""
    url = ask_git("config", "remote.origin.url")
    return Remote("origin", url) if url else None


def git_token(remote: Remote) -> str | None:
    """A workflow's checkout keeps no credentials. On a laptop, git has its own."""
    return job_token() if actions.is_job() and repository_of(remote) else None
