"""Reads a git repository's refs and objects, in a few processes however many there are. It never fetches."""

import io
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.sources.items import SourceError

# A hook inherits these, and they would outrank the folder that we name.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")
# A partial clone would fetch what it lacks, and so be written to.
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


@dataclass(frozen=True)
class Ref:
    name: str
    tree: str
    time: int


@dataclass(frozen=True)
class Repository:
    folder: Path

    def refs(self, *patterns: str) -> list[Ref]:
        """Those that point at a commit, newest first."""
        fields = "%(refname) %(tree) %(committerdate:unix)"
        listing = self._git("for-each-ref", "--sort=-committerdate", f"--format={fields}", *patterns)
        rows = (line.split() for line in listing.decode(errors="replace").splitlines())
        return [Ref(row[0], row[1], int(row[2])) for row in rows if len(row) == 3]

    def files(self, refs: Sequence[Ref]) -> dict[Ref, dict[str, str]]:
        """For each ref, its files' blob ids by path."""
        if not refs:
            return {}
        # Unlike ls-tree, diff-tree takes any number of trees. Against the empty one, it lists every file.
        empty = self._git("hash-object", "-t", "tree", "--stdin").decode().strip()
        trees: dict[str, dict[str, str]] = {ref.tree: {} for ref in refs}
        listing = self._git("diff-tree", "--stdin", "-r", "--no-renames", lines=(f"{empty} {tree}" for tree in trees))
        files: dict[str, str] = {}
        for line in listing.decode(errors="replace").splitlines():
            if line.startswith(":"):
                modes_and_ids, _, path = line.partition("\t")
                files[path] = modes_and_ids.split()[3]
            else:
                files = trees[line.split()[1]]
        return {ref: trees[ref.tree] for ref in refs}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Of those that are there."""
        rows = map(str.split, self._git("cat-file", "--batch-check", "--buffer", lines=blobs).decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Of those that are there."""
        output, found = io.BytesIO(self._git("cat-file", "--batch", "--buffer", lines=blobs)), {}
        while header := output.readline().decode().split():
            if header[1] != "missing":
                found[header[0]] = output.read(int(header[2]))
                output.read(1)
        return found

    def _git(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        try:
            done = subprocess.run(
                ["git", "-C", str(self.folder), *arguments],
                input="".join(f"{line}\n" for line in lines).encode(),
                capture_output=True,
                env=inherited | _NO_FETCHING | {"LC_ALL": "C"},
            )
        except FileNotFoundError:
            raise SourceError("git is not installed") from None
        if done.returncode:
            raise SourceError(_cause(done.stderr.decode(errors="replace")))
        return done.stdout


def _cause(message: str) -> str:
    if "not a git repository" in message:
        return "not a git repository"
    if "promisor" in message or "lazy fetching" in message:
        return "the repository is a partial clone that lacks the traces; clone it without --filter"
    lines = message.strip().splitlines() or ["it gave no cause"]
    gravest = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    return f"git cannot read the repository: {gravest.removeprefix('fatal: ')}"
