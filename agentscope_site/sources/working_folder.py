"""Tells whether a session ran in one of some folders, without reading it whole. Where that is unknown, it did not."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from agentscope_site.sources.files import FILE_ERRORS, FileItem

# A quote inside a JSON string is escaped, so a prompt's words cannot match.
_CWD_FIELD = re.compile(rb'[{,]\s*"cwd":\s*("(?:[^"\\]|\\.)*+")')
_FOLDER_FIELD = re.compile(r'"folder":\s*"([^"]+)"')
# Nearly every session names its folder in the first stretch. One that opens with a pasted image needs the second.
_OPENING_BYTES = (2**14, 2**23)


class Folders:
    """Some folders, and everything below them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys(spelling for path in paths for spelling in (path.absolute(), path.resolve())))
        self._answers: dict[str, bool] = {}

    def hold(self, folder: str) -> bool:
        if folder not in self._answers:
            path = Path(os.path.realpath(folder)) if Path(folder).is_absolute() and "\0" not in folder else None
            self._answers[folder] = path is not None and any(map(path.is_relative_to, self.paths))
        return self._answers[folder]


Test = Callable[[FileItem, Folders], bool]


def named_in_opening(file: FileItem, folders: Folders) -> bool:
    with suppress(*FILE_ERRORS, ValueError):
        for length in _OPENING_BYTES:
            if found := _CWD_FIELD.search(file.opening(length)):
                return folders.hold(json.loads(found[1]))
    return False


def of_gemini(file: FileItem, folders: Folders) -> bool:
    """A project's folder names its root in a file. Older versions named the folder by a hash of the root."""
    project = file.path.parent.parent
    hashes = (hashlib.sha256(os.fsencode(path)).hexdigest() for path in folders.paths)
    return folders.hold(_text_of(project / ".project_root").strip()) or project.name in hashes


def of_cursor(file: FileItem, folders: Folders) -> bool:
    return any(_is_named(path, cursor_project(file.path)) for path in folders.paths)


def cursor_project(transcript: Path) -> str:
    """The dashed path of the project that a transcript is saved under, if it is."""
    return next((dashed(up.parent.name) for up in transcript.parents if up.name == "agent-transcripts"), "")


def dashed(path: str) -> str:
    """Cursor names a project by its path, with dashes for everything but letters and digits."""
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _is_named(folder: Path, project: str) -> bool:
    """`shop-api` may be shop/api or the folder beside shop, so only a folder that exists counts."""
    own = dashed(str(folder))
    if not project.startswith(f"{own}-"):
        return project == own
    below = (path for path in folder.glob("*/") if dashed(path.name))
    return any(_is_named(path, project) for path in below)


def of_vs_code(file: FileItem, folders: Folders) -> bool:
    found = _FOLDER_FIELD.search(_text_of(file.path.parent.parent / "workspace.json"))
    return found is not None and folders.hold(path_of_uri(found[1]))


def path_of_uri(uri: str) -> str:
    """`file:///c%3A/shop` is `c:/shop`."""
    try:
        path = unquote(urlsplit(uri).path)
    except ValueError:
        return ""
    return path[1:] if re.match(r"/[A-Za-z]:", path) else path


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
