"""A branch of a remote, read and appended to from a temporary repository, so that the user's is never touched."""

import hashlib
import math
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import GitError, Remote, ask_git, git, transfer

DEFAULT_BRANCH = "agentscope-traces"
MOST_ATTEMPTS = 30
_LONGEST_LOCK_S = 5  # a live writer holds the branch's lock for a moment only
MARK = "AGENTSCOPE.md"
_MARK_TEXT = b"This branch is an archive of agent runs. `agentscope-site publish` appends to it. Do not merge it.\n"
_LOST_A_RACE = ("fetch first", "non-fast-forward", "failed to update ref", "cannot lock ref")
_TIP, _NEXT = "refs/archive/tip", "refs/archive/next"
# These point git at the caller's repository, as they do inside a hook.
_REPOSITORY_VARIABLES = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class Branch:
    def __init__(self, remote: Remote, name: str, folder: Path, token: str | None, deadline: float) -> None:
        self.remote, self.name, self._deadline = remote, name, deadline
        self.tip: str | None = None
        self.paths: dict[str, str] = {}  # each file's object id
        self._downloaded: set[str] = set()
        config = [*remote.git_config(token), ("user.useConfigOnly", "true"), ("core.symlinks", "false")]
        config += [("gc.auto", "0"), ("maintenance.auto", "false"), ("fetch.unpackLimit", "1")]
        # Otherwise the remote leaves out the files of a commit that we have without them.
        config.append(("fetch.negotiationAlgorithm", "noop"))
        self._env = {key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES}
        self._env |= {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self._env["GIT_CONFIG_COUNT"] = str(len(config))
        for number, (key, value) in enumerate(config):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self._git("init", "--quiet", "--bare", "--template=")

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git(*arguments, stdin=stdin, env=self._env)

    def _transfer(self, *arguments: str, stdin: bytes = b"") -> None:
        transfer(*arguments, stdin=stdin, env=self._env, deadline=self._deadline)

    def fetch(self, *, whole: bool = False) -> None:
        """The newest commit alone. Unless `whole`, a file is downloaded only when it is read."""
        options = ["--no-tags", "--depth=1", *([] if whole else ["--filter=blob:none"])]
        try:
            self._transfer("fetch", *options, "archive", f"+refs/heads/{self.name}:{_TIP}")
        except GitError as error:
            if "couldn't find remote ref" not in str(error):
                raise
            self.tip, self.paths = None, {}
            return
        self._list_tip()
        if MARK not in self.paths:
            raise PublishingError(f'the branch "{self.name}" is not an archive of runs: choose another with --branch')

    def _list_tip(self) -> None:
        self.tip = self._git("rev-parse", _TIP).decode().strip()
        entries = (entry.split("\t", 1) for entry in os.fsdecode(self._git("ls-tree", "-rz", _TIP)).split("\0")[:-1])
        self.paths = {path: facts.split()[2] for facts, path in entries}

    def holds(self, path: str, content: bytes) -> bool:
        """Whether the file has this content, without downloading it."""
        blob = b"blob %d\0%s" % (len(content), content)
        return self.paths.get(path) == hashlib.sha1(blob, usedforsecurity=False).hexdigest()

    def read(self, path: str) -> bytes | None:
        if path not in self.paths:
            return None
        self.download([path])
        return self._git("cat-file", "blob", self.paths[path])

    def download(self, paths: Iterable[str]) -> None:
        """Fetches files in one request, where git by itself would make one for each, with no time limit."""
        wanted = {self.paths[path] for path in paths if path in self.paths}
        if wanted - self._downloaded:
            objects = self._git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
            self._downloaded = set(objects.decode().split())
        if missing := wanted - self._downloaded:
            options = ["--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin"]
            self._transfer("fetch", *options, "archive", stdin="\n".join(missing).encode())
            self._downloaded |= missing

    def committed_at(self) -> int:
        return int(self._git("log", "-1", "--format=%ct", _TIP))

    def export(self, inside: str, folder: Path) -> None:
        """Writes the files of the branch's folder `inside` to `folder`."""
        if any(path.startswith(f"{inside}/") for path in self.paths):
            self._git("read-tree", f"{_TIP}:{inside}")
            self._git(f"--work-tree={folder}", "checkout-index", "--all", "--force")

    def append(self, plan: Callable[[], Mapping[str, bytes]], message: str) -> None:
        """Commits the files that `plan` gives, if any.

        The push is never forced. When another writer gets in first, `plan` is asked again on top of their commit.
        """
        moved_at = time.monotonic()
        for attempt in range(MOST_ATTEMPTS):
            files = plan()
            if not files:
                return
            base, commit = self.tip, self._commit(files, message)
            try:
                self._transfer("push", "--no-thin", "archive", f"{commit}:refs/heads/{self.name}")
            except GitError as error:
                time.sleep(random.uniform(0, min(0.2 * 2**attempt, 3)))
                self.fetch()
                # A tip that moved may be this very push, whose reply was lost.
                if self.tip != base:
                    moved_at = time.monotonic()
                elif not any(cause in str(error) for cause in _LOST_A_RACE):
                    raise
                elif time.monotonic() - moved_at > _LONGEST_LOCK_S:
                    stuck = f'the remote does not let "{self.name}" move, and no other writer has moved it'
                    raise GitError(f"{stuck}. A stale lock file there must be removed. {error}") from None
            else:
                self._git("update-ref", _TIP, commit)
                self._list_tip()
                return
        raise PublishingError(f"other writers got in first {MOST_ATTEMPTS} times, and nothing was stored: try again")

    def _commit(self, files: Mapping[str, bytes], message: str) -> str:
        try:
            committer = self._git("var", "GIT_COMMITTER_IDENT").strip()
        except GitError:
            committer = b"agentscope-site <agentscope-site@localhost> %d +0000" % time.time()
        stream = [f"commit {_NEXT}\n".encode(), b"committer %s\n" % committer, _data(message.encode())]
        if self.tip:
            stream.append(f"from {self.tip}\n".encode())
        for path, content in (files if self.tip else {MARK: _MARK_TEXT, **files}).items():
            stream += f"M 100644 inline {path}\n".encode(), _data(content)
        self._git("fast-import", "--quiet", "--force", stdin=b"".join(stream))
        return self._git("rev-parse", _NEXT).decode().strip()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


@contextmanager
def open_branch(
    remote: Remote, name: str, token: str | None = None, *, whole: bool = False, deadline: float = math.inf
) -> Iterator[Branch]:
    """`deadline` is on the monotonic clock."""
    if not ask_git("check-ref-format", "--normalize", f"refs/heads/{name}"):
        raise PublishingError(f'"{name}" is not a valid branch name')
    with TemporaryDirectory(prefix="agentscope-") as folder:
        branch = Branch(remote, name, Path(folder), token, deadline)
        branch.fetch(whole=whole)
        yield branch
