"""A branch of a remote, read and appended to without a work tree."""

import hashlib
import io
import math
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import GitError, Remote, ask_git
from agentscope_site.publishing.scratch import Scratch, open_scratch

DEFAULT_BRANCH = "agentscope-traces"
MOST_ATTEMPTS = 30
_LONGEST_LOCK_S = 5  # a live writer holds the branch's lock for a moment only
MARK = "AGENTSCOPE.md"
_MARK_TEXT = b"This branch is an archive of agent runs. `agentscope-site publish` appends to it. Do not merge it.\n"
_LOST_A_RACE = ("fetch first", "non-fast-forward", "failed to update ref", "cannot lock ref")
_TIP, _NEXT = "refs/archive/tip", "refs/archive/next"
_NO_FILES = "--filter=blob:none"
_READ_AT_ONCE = 20

Changes = Mapping[str, bytes | None]  # each file's new content, or None to delete it


class Branch:
    def __init__(self, scratch: Scratch, name: str) -> None:
        self.name, self._scratch, self._git = name, scratch, scratch.git
        self.tip: str | None = None
        self.paths: dict[str, str] = {}  # each file's object id
        self._downloaded: set[str] = set()

    def fetch(self, *, whole: bool = False) -> None:
        """The newest commit alone. Unless `whole`, a file is downloaded only when it is read."""
        try:
            self._scratch.fetch([f"+refs/heads/{self.name}:{_TIP}"], "--depth=1", *([] if whole else [_NO_FILES]))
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
        return self.paths.get(path) == object_id(content)

    def read(self, path: str) -> bytes | None:
        return dict(self.read_each([path])).get(path)

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Those that exist, with their content."""
        present = [path for path in paths if path in self.paths]
        self.download(present)
        for first in range(0, len(present), _READ_AT_ONCE):
            some = present[first : first + _READ_AT_ONCE]
            names = "\n".join(self.paths[path] for path in some).encode()
            answer = io.BytesIO(self._git("cat-file", "--batch=%(objectsize)", stdin=names))
            for path in some:
                yield path, answer.read(int(answer.readline()))
                answer.readline()

    def under(self, folder: str) -> list[str]:
        return [path for path in self.paths if path.startswith(f"{folder}/")]

    def download(self, paths: Iterable[str]) -> None:
        """Fetches files in one request, where git by itself would make one for each, with no time limit."""
        wanted = {self.paths[path] for path in paths if path in self.paths}
        if wanted - self._downloaded:
            objects = self._git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
            self._downloaded = set(objects.decode().split())
        if missing := wanted - self._downloaded:
            self._scratch.fetch(missing, _NO_FILES)
            self._downloaded |= missing

    def committed_at(self) -> int:
        return int(self._git("log", "-1", "--format=%ct", _TIP))

    def export(self, inside: str, folder: Path) -> None:
        """Writes the files of the branch's folder `inside` to `folder`."""
        if self.under(inside):
            self._git("read-tree", f"{_TIP}:{inside}")
            self._git(f"--work-tree={folder}", "checkout-index", "--all", "--force")

    def append(self, plan: Callable[[], Changes], message: str) -> None:
        """Commits the changes that `plan` gives, if any.

        The push is never forced. When another writer gets in first, `plan` is asked again on top of their commit.
        """
        moved_at = time.monotonic()
        for attempt in range(MOST_ATTEMPTS):
            files = plan()
            if not files:
                return
            base, commit = self.tip, self._commit(files, message)
            try:
                self._scratch.push(f"{commit}:refs/heads/{self.name}")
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

    def _commit(self, files: Changes, message: str) -> str:
        try:
            committer = self._git("var", "GIT_COMMITTER_IDENT").strip()
        except GitError:
            committer = b"agentscope-site <agentscope-site@localhost> %d +0000" % time.time()
        stream = [f"commit {_NEXT}\n".encode(), b"committer %s\n" % committer, _data(message.encode())]
        if self.tip:
            stream.append(f"from {self.tip}\n".encode())
        for path, content in (files if self.tip else {MARK: _MARK_TEXT, **files}).items():
            if content is None:
                stream.append(f"D {path}\n".encode())
            else:
                stream += f"M 100644 inline {path}\n".encode(), _data(content)
        self._git("fast-import", "--quiet", "--force", stdin=b"".join(stream))
        return self._git("rev-parse", _NEXT).decode().strip()


def object_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


@contextmanager
def open_branch(
    remote: Remote, name: str, token: str | None = None, *, whole: bool = False, deadline: float = math.inf
) -> Iterator[Branch]:
    """`deadline` is on the monotonic clock."""
    if not ask_git("check-ref-format", "--normalize", f"refs/heads/{name}"):
        raise PublishingError(f'"{name}" is not a valid branch name')
    with open_scratch(remote, token, deadline) as scratch:
        branch = Branch(scratch, name)
        branch.fetch(whole=whole)
        yield branch
