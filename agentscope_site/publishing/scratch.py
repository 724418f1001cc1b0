"""A temporary bare repository that reaches one remote as the user's does, so that theirs is never touched."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from agentscope_site.publishing.git import REMOTE_NAME, Remote, git, transfer

# These point git at the caller's repository, as they do inside a hook.
_REPOSITORY_VARIABLES = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_CONFIG = {
    "user.useConfigOnly": "true",
    "core.symlinks": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "fetch.unpackLimit": "1",  # only a pack that is kept shows its progress
    "fetch.negotiationAlgorithm": "noop",  # or the remote leaves out the files of a commit that we have without them
}


class Scratch:
    def __init__(self, remote: Remote, folder: Path, token: str | None, deadline: float) -> None:
        self.folder, self._deadline = folder, deadline
        config = [*remote.git_config(token), *_CONFIG.items()]
        self.env = {key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES}
        self.env |= {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.env["GIT_CONFIG_COUNT"] = str(len(config))
        for number, (key, value) in enumerate(config):
            self.env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self.git("init", "--quiet", "--bare", "--template=")

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git(*arguments, stdin=stdin, env=self.env)

    def fetch(self, wanted: Iterable[str], *options: str) -> None:
        """`wanted` are refspecs or object ids."""
        arguments = ["--no-tags", "--no-write-fetch-head", "--stdin", *options, REMOTE_NAME]
        transfer("fetch", *arguments, stdin="\n".join(wanted).encode(), env=self.env, deadline=self._deadline)

    def push(self, refspec: str) -> None:
        transfer("push", "--no-thin", REMOTE_NAME, refspec, env=self.env, deadline=self._deadline)


@contextmanager
def open_scratch(remote: Remote, token: str | None, deadline: float = math.inf) -> Iterator[Scratch]:
    """`deadline` is on the monotonic clock."""
    with TemporaryDirectory(prefix="agentscope-") as folder:
        yield Scratch(remote, Path(folder), token, deadline)
