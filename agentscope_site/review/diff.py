"""The code under review: a range of commits as patches, from git or from a code host."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from agentscope_site.analysis.paths import is_within
from agentscope_site.review.result import Pull

MAX_PATCH = 1_000_000  # characters, for one file
USUAL_DEFAULTS = ("main", "master", "trunk", "develop")  # names of a default branch

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_QUOTED = r'"(?:[^"\\]|\\.)*"'


@dataclass(frozen=True)
class FileDiff:
    path: str
    change: Literal["add", "update", "delete"] = "update"
    moved_from: str | None = None
    patch: str | None = None  # from the first `@@` on; None if no line changed, or it was skipped
    skipped: Literal["binary", "too large"] | None = None

    def within_limit(self) -> "FileDiff":
        return replace(self, patch=None, skipped="too large") if len(self.patch or "") > MAX_PATCH else self


@dataclass(frozen=True)
class Diff:
    base: str
    head: str
    files: list[FileDiff]
    branch: str | None = None
    base_branch: str | None = None
    committed_at: datetime | None = None  # of the head commit
    began_at: datetime | None = None  # the earliest author date of its commits
    pull: Pull | None = None
    unlisted: int = 0  # changed files that the code host did not name

    @property
    def own_branch(self) -> str | None:
        """Its branch, unless that is one on which everybody works."""
        return None if self.branch in USUAL_DEFAULTS else self.branch

    def without(self, folders: Iterable[str]) -> "Diff":
        """Traces that are kept in the repository are no part of its code."""
        left_out = [folder for folder in folders if folder != "."]
        files = [file for file in self.files if not any(is_within(file.path, folder) for folder in left_out)]
        return replace(self, files=files)


class Row(NamedTuple):
    """A line of a patch."""

    sign: str  # "+", "-", " " for context, "@" for a hunk's heading, or "\\" for git's remarks
    text: str
    old: int | None = None  # its number in the file before
    new: int | None = None  # and after


def rows_of(patch: str | None) -> Iterator[Row]:
    """The counts in a hunk's heading are not relied on: redaction may have joined lines."""
    old = new = 1
    for line in patch.split("\n") if patch else ():
        sign, text = line[:1] or " ", line[1:].removesuffix("\r")
        if sign == "@":
            if heading := _HUNK.match(line):
                old, new = int(heading[1]), int(heading[2])
            yield Row(sign, line)
        elif sign in "+- ":
            yield Row(sign, text, None if sign == "+" else old, None if sign == "-" else new)
            old += sign != "+"
            new += sign != "-"
        else:
            yield Row("\\", line)


def whole_file(path: str, text: str, former_path: str | None = None) -> FileDiff:
    """A file as if all of it were new."""
    lines = text.removesuffix("\n").split("\n")
    patch = "\n".join([f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)])
    return FileDiff(path, "add", former_path, patch)


def parse_diff(text: str) -> list[FileDiff]:
    """The files of a unified diff as git writes it."""
    files: dict[str, FileDiff] = {}
    for section in re.split(r"^diff --git ", text, flags=re.MULTILINE)[1:]:
        file = _parse_file(section).within_limit()
        if (earlier := files.get(file.path)) and earlier.patch and file.patch:
            # A file that became a link, or the reverse, is listed as deleted and then as added.
            file = FileDiff(file.path, patch=f"{earlier.patch}\n{file.patch}")
        files[file.path] = file
    return list(files.values())


def _parse_file(section: str) -> FileDiff:
    header, hunk_mark, hunks = section.partition("\n@@")
    names, *facts = header.replace("\r\n", "\n").removesuffix("\r").split("\n")
    patch = "@@" + hunks.removesuffix("\n") if hunk_mark else None
    # Unless it was renamed, both names are the same, so the middle parts them whatever they hold.
    file = FileDiff(_unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/"), patch=patch)
    for fact in facts:
        if fact.startswith("new file"):
            file = replace(file, change="add")
        elif fact.startswith("deleted file"):
            file = replace(file, change="delete")
        elif fact.startswith("rename from "):
            file = replace(file, moved_from=_unquoted(fact.removeprefix("rename from ")))
        elif fact.startswith(("rename to ", "copy to ")):
            file = replace(file, path=_unquoted(fact.partition(" to ")[2]))
        elif fact.startswith(("Binary files ", "GIT binary patch")):
            file = replace(file, skipped="binary")
    return file


def _unquoted(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    escaped_bytes = codecs.decode(name[1:-1].encode(), "unicode_escape")
    return escaped_bytes.encode("latin-1").decode(errors="replace")
