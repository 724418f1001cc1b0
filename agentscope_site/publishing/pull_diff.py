"""A pull request's diff, with no checkout of its code."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from agentscope_site.publishing.destination import git_token
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.host_records import PullFile, PullRequest
from agentscope_site.publishing.scratch import open_scratch
from agentscope_site.review.diff import Diff, FileDiff
from agentscope_site.review.repository import Repository, RepositoryError
from agentscope_site.review.result import Pull

_CHANGES: dict[str, Literal["add", "delete"]] = {"added": "add", "copied": "add", "removed": "delete"}


def pull_diff(host: Host, pull: PullRequest, trace_folders: Sequence[str], notes: list[str]) -> Diff:
    """Committed traces are left out: they are no work of an agent."""
    listed = host.pull_files(pull.number)
    commits = list(host.pull_commits(pull.number))
    head = next((commit for commit in commits if commit.sha == pull.head.sha), None)
    diff = Diff(
        base=pull.base.sha,
        head=pull.head.sha,
        files=[_file_diff(file) for file in listed],
        branch=pull.head.ref,
        base_branch=pull.base.ref,
        committed_at=head.committed_at if head else None,
        began_at=min((commit.authored_at for commit in commits if commit.authored_at), default=None),
        pull=Pull(number=pull.number, title=pull.title, url=host.pull_url(pull.number)),
        unlisted=max(0, pull.changed_files - len(listed)),
    ).without(trace_folders)
    # GitHub leaves out the patches of a large diff, and does not tell those files from binary ones.
    if diff.unlisted or any(file.skipped for file in diff.files):
        try:
            return replace(diff, files=_files_by_git(pull), unlisted=0).without(trace_folders)
        except (PublishingError, RepositoryError) as error:
            notes.append(f"Warning: GitHub did not give the whole diff, and neither did git: {error}")
    return diff


def _file_diff(file: PullFile) -> FileDiff:
    is_moved = file.status == "renamed"
    return FileDiff(
        path=file.filename,
        change=_CHANGES.get(file.status, "update"),
        moved_from=file.previous_filename if is_moved else None,
        patch=file.patch,
        skipped="too large" if file.patch is None else None,
    )


def _files_by_git(pull: PullRequest) -> list[FileDiff]:
    origin = Remote.find("origin")
    with open_scratch(origin, git_token(origin)) as scratch:
        base = pull.base.sha or "HEAD"
        scratch.fetch([f"{base}:refs/heads/base", f"{pull.head.sha}:refs/heads/pull"], "--filter=blob:none")
        return Repository(scratch.folder, env=scratch.env).diff("base..pull").files
