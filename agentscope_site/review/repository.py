"""Reads a range of commits from a git repository, which may be bare."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from agentscope_site.review.diff import USUAL_DEFAULTS, Diff, parse_diff

# Every choice that a user's configuration could change is made here.
_DIFF = ("diff-tree", "-r", "-p", "-U3", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color")
_SHALLOW = "This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`."


class RepositoryError(Exception):
    pass


@dataclass(frozen=True)
class Repository:
    folder: Path
    env: Mapping[str, str] | None = None

    @classmethod
    def find(cls, folder: Path) -> "Repository":
        """The one that holds `folder`, by its top."""
        inside = cls(folder)
        try:
            is_bare = inside._git("rev-parse", "--is-bare-repository") == "true"
        except RepositoryError as error:
            if "not a git repository" in str(error):
                raise RepositoryError(f"{folder} is not in a git repository.") from None
            raise
        return inside if is_bare else cls(Path(inside._git("rev-parse", "--show-toplevel")))

    def diff(self, revisions: str | None = None) -> Diff:
        """What HEAD added since it left BASE, for `BASE..HEAD`, or for `BASE` with the current commit as HEAD."""
        base_name, _, head_name = (revisions or "").replace("...", "..").partition("..")
        head_name = head_name or "HEAD"
        head = self._commit(head_name)
        base_name = base_name or self._default_branch()
        base = self._ask("merge-base", self._commit(base_name), head)
        if base is None:
            raise self._error(f"{base_name} and {head_name} have no commit in common.")
        if base == head and revisions and ".." in revisions and self._commit(base_name) != head:
            raise RepositoryError(f"{head_name} is part of {base_name}. Did you mean {head_name}..{base_name}?")
        branch, base_branch = self._branch(head_name), self._branch(base_name)
        authored = self._git("log", "--no-show-signature", "--format=%aI", f"{base}..{head}").split()
        return Diff(
            base=base,
            head=head,
            files=parse_diff(self._git(*_DIFF, base, head) + "\n"),
            branch=branch,
            base_branch=None if base_branch == branch else base_branch,
            committed_at=datetime.fromisoformat(self._git("log", "-1", "--no-show-signature", "--format=%cI", head)),
            began_at=min(map(datetime.fromisoformat, authored), default=None),
        )

    def work_trees(self) -> list[Path]:
        listing = self._git("worktree", "list", "--porcelain").split("\n")
        return [Path(line.removeprefix("worktree ")) for line in listing if line.startswith("worktree ")]

    def has_uncommitted_changes(self) -> bool:
        return bool(self._ask("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))

    def former_path(self, path: str) -> str | None:
        """What the file was called before it was last renamed."""
        renames = self._ask("log", "-1", "--follow", "--diff-filter=R", "--name-status", "-z", "--format=", "--", path)
        return renames.split("\0")[1] if renames else None

    def _commit(self, name: str) -> str:
        if commit := self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
            return commit
        if name == "HEAD":
            raise RepositoryError("This branch has no commits yet.")
        raise self._error(f"{name} names no commit in this repository.")

    def _default_branch(self) -> str:
        """The remote's copy comes first: the local one may be behind, or hold the very commits to review."""
        remotes = sorted(self._git("remote").split(), key=lambda remote: remote != "origin")
        # In a clone of one branch, the remote's HEAD may be that very branch.
        own = ("HEAD",) if self._ask("config", "--get-regexp", r"^remote\..*\.fetch$", r"\*") else ()
        names = [f"{remote}/{name}" for remote in remotes for name in (*own, *USUAL_DEFAULTS)]
        for name in (*names, *USUAL_DEFAULTS):
            if found := self._ask("rev-parse", "--verify", "--quiet", "--abbrev-ref", name):
                return found
        raise self._error("No default branch was found, so give a range, as in `review main..HEAD`.")

    def _branch(self, name: str) -> str | None:
        """Without its remote. For a bare hash, the branch whose tip that is, if there is just one."""
        ref = self._ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name) or ""
        refs = [ref]
        if not ref.startswith("refs/"):
            refs = self._git("for-each-ref", "--format=%(refname)", "--points-at", self._commit(name)).split()
        local = {ref.split("/", 2)[-1] for ref in refs if ref.startswith("refs/heads/")}
        remote = {ref.split("/", 3)[-1] for ref in refs if ref.startswith("refs/remotes/")}
        branches = (local | remote) - {"HEAD"}
        return branches.pop() if len(branches) == 1 else None

    def _error(self, cause: str) -> RepositoryError:
        is_shallow = self._ask("rev-parse", "--is-shallow-repository") == "true"
        return RepositoryError(f"{cause} {_SHALLOW}" if is_shallow else cause)

    def _ask(self, *arguments: str) -> str | None:
        """None where git has no answer."""
        done = self._run(arguments)
        return None if done.returncode else _text(done.stdout) or None

    def _git(self, *arguments: str) -> str:
        done = self._run(arguments)
        if done.returncode:
            raise RepositoryError(f"git {arguments[0]} failed: {_text(done.stderr).removeprefix('fatal: ')}")
        return _text(done.stdout)

    def _run(self, arguments: tuple[str, ...]) -> subprocess.CompletedProcess[bytes]:
        env = {**(os.environ if self.env is None else self.env), "LC_ALL": "C"}
        try:
            return subprocess.run(["git", "-C", str(self.folder), *arguments], capture_output=True, env=env)
        except FileNotFoundError:
            raise RepositoryError("git is not installed.") from None


def _text(output: bytes) -> str:
    return output.decode(errors="replace").removesuffix("\n")
