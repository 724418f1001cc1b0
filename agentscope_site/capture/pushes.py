"""What git is pushing, as it tells a pre-push hook and as it does not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import psutil

from agentscope_site.publishing.git import ask_git

_BRANCHES = "refs/heads/"
_DRY_RUN = re.compile(r"--dr(?:y(?:-(?:r(?:un?)?)?)?)?|-[46dfquv]*n\w*")  # git takes any clear start of a long option


@dataclass(frozen=True)
class Push:
    branch: str  # its name on the remote
    head: str


def pushed_branches(lines: str) -> Iterator[Push]:
    """Tags and deletions bring no code to review."""
    for line in lines.splitlines():
        _, head, ref, _ = line.rsplit(" ", 3)
        is_deletion = not head.strip("0")
        if ref.startswith(_BRANCHES) and not is_deletion:
            yield Push(ref.removeprefix(_BRANCHES), head)


def branch_as_pushed() -> list[Push]:
    """The current branch, as far as the remote has it."""
    branch = ask_git("branch", "--show-current")
    head = branch and ask_git("rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{branch}")
    return [Push(branch, head)] if branch and head else []


def is_dry_run() -> bool:
    """Git runs the hook for `--dry-run` too, and says nothing of it. So its command line is read."""
    for process in psutil.Process().parents():
        try:
            words = process.cmdline()
        except psutil.Error:
            continue
        if words and PurePath(words[0]).stem in ("git", "git-push"):
            return asks_for_dry_run(words)
    return False


def asks_for_dry_run(words: Sequence[str]) -> bool:
    answers = [word != "--no-dry-run" for word in words if word == "--no-dry-run" or _DRY_RUN.fullmatch(word)]
    return answers[-1] if answers else False
