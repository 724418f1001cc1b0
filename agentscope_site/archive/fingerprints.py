"""Everything that a cached page depends on, as digests. No modification time counts, so a fresh checkout hits."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from agentscope_site.archive.cache import name_for
from agentscope_site.redaction.redactor import named_values
from agentscope_site.settings import Settings
from agentscope_site.sources.files import FileItem, file_digest, file_stamp
from agentscope_site.sources.items import Item

_PACKAGE = Path(__file__).parent.parent
_WILDCARD = re.compile(r"[*?[]")
_LIBRARIES = (
    "genai-prices",
    "kingfisher-secret-scanner",
    "tree-sitter-bash",
    "tree-sitter-javascript",
    "pyromark",
    "pygments",
    "jinja2",
    "pydantic",
)


def recipe_digest(settings: Settings, overrides: Path | None) -> str:
    """Of our code, the libraries that shape a page, the settings and the user's templates."""
    shaping = settings.model_dump_json(include={"content", "redact", "trust"})
    templates = _tree_digest(overrides) if overrides else ""
    # This one covers the values of secret variables, so it must be a hash that cannot be reversed.
    return hashlib.sha256(
        repr((_code_digest(), shaping, templates, named_values(settings.redact))).encode()
    ).hexdigest()


@cache
def _code_digest() -> str:
    # An install from git changes without a new version number, so the files themselves count.
    readers = metadata.entry_points(group="agentscope_site.readers")
    added = sorted(f"{reader.value} {reader.dist and reader.dist.version}" for reader in readers)
    return name_for(_tree_digest(_PACKAGE), *map(metadata.version, _LIBRARIES), *added)


def _tree_digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return name_for(*(f"{path.relative_to(folder).as_posix()} {file_digest(str(path))}" for path in files))


class Inputs:
    """Digests of items and their companions, for one build: a folder is listed once, however many ask."""

    def __init__(self) -> None:
        self._exists = cache(os.path.lexists)
        self._matches = cache(_matches)

    def digest(self, item: Item, lookups: Sequence[str]) -> str:
        """Of their content."""
        others = (f"{name} {file_digest(f'{item.path.parent}/{name}')}" for name in self._companions(item, lookups))
        return name_for(item.path.name, item.fingerprint(), *others)

    def stamp(self, item: Item, lookups: Sequence[str]) -> str:
        """While this stays the same, so does the digest. It reads no file."""
        others = (f"{name} {file_stamp(f'{item.path.parent}/{name}')}" for name in self._companions(item, lookups))
        return name_for(item.path.name, item.stamp(), *others)

    def changed_since(self, moment_ns: int, item: Item, lookups: Sequence[str]) -> bool:
        if not isinstance(item, FileItem):
            return False  # its fingerprint was taken when it was listed, before any read
        names = (item.path.name, *self._companions(item, lookups))
        try:
            return any((item.path.parent / name).stat().st_ctime_ns >= moment_ns for name in names)
        except OSError:
            return True

    def _companions(self, item: Item, lookups: Sequence[str]) -> Iterable[str]:
        folder = str(item.path.parent)
        for pattern in lookups:
            # A session has a dozen patterns, and most begin with a folder that it never made.
            first = pattern.partition("/")[0]
            if _WILDCARD.search(first) or self._exists(f"{folder}/{first}"):
                yield from self._matches(folder, pattern)


def _matches(folder: str, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True))  # noqa: PTH207
