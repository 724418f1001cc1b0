"""Files that either read back as they were written or count as absent.

An entry is a line of checksums, a line of JSON (the head, which a rebuild reads for every run) and named parts.
"""

import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import platformdirs
import xxhash

from agentscope_site.sources.places import is_plain

_SUFFIX = ".entry"
_DAY = 24 * 3600


def default_folder(traces: Sequence[Path]) -> Path:
    """A folder in the user's cache for this set of traces. Those unused for a month are removed."""
    home = platformdirs.user_cache_path("agentscope-site") / "archives"
    for other in home.glob("*"):
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - 30 * _DAY:
                shutil.rmtree(other)
    return home / name_for(*sorted(str(path.resolve() if is_plain(path) else path) for path in traces))


@cache
def _stand_in() -> tempfile.TemporaryDirectory[str]:
    """Removed when the process ends."""
    return tempfile.TemporaryDirectory(prefix="agentscope-site-cache-")


def checksum(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def name_for(*parts: str) -> str:
    return checksum(json.dumps(parts).encode())


@dataclass(frozen=True)
class Cache:
    folder: Path
    # Why this stands in for the folder that was asked for.
    refusal: OSError | None = field(default=None, compare=False)

    @classmethod
    def open(cls, folder: Path) -> "Cache":
        """In `folder` or, if that cannot be written, in a temporary one."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # This also marks the folder as used.
            with tempfile.NamedTemporaryFile(dir=folder, suffix=f"{_SUFFIX}.tmp", buffering=0) as probe:
                probe.write(b"\n")
        except OSError as error:
            return cls(Path(_stand_in().name), OSError(error.errno, error.strerror, str(folder)))
        return cls(folder)

    def store(self, name: str, head: bytes, parts: Mapping[str, bytes]) -> None:
        sizes = json.dumps({part: len(data) for part, data in parts.items()}).encode()
        body = b"".join((sizes, b"\n", *parts.values()))
        draft = self.folder / f"{uuid.uuid4().hex}{_SUFFIX}.tmp"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with open(draft, "wb", opener=partial(os.open, mode=0o600)) as file:
                file.writelines((f"{checksum(head)} {checksum(body)}\n".encode(), head, b"\n", body))
            draft.replace(self._path(name))
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(self.folder)) from None

    def head(self, name: str) -> bytes | None:
        with suppress(OSError), self._path(name).open("rb") as file:
            checksums, head = file.readline(100), file.readline()[:-1]
            if checksums.startswith(f"{checksum(head)} ".encode()):
                return head
        return None

    def parts(self, name: str, head: bytes) -> dict[str, bytes] | None:
        """The parts stored with `head`. None if they are damaged, or another build has replaced them."""
        with suppress(OSError), self._path(name).open("rb") as file:
            checksums, _, start = file.readline(100), file.readline(), file.tell()
            if checksums == f"{checksum(head)} {checksum(file.read())}\n".encode():
                file.seek(start)
                return {part: file.read(size) for part, size in json.loads(file.readline()).items()}
        return None

    def keep_only(self, names: Collection[str]) -> None:
        """What was made of a deleted trace goes with it."""
        for path in self.folder.glob(f"*{_SUFFIX}*"):
            with suppress(OSError):
                is_unused = path.suffix == _SUFFIX and path.stem not in names
                if is_unused or (path.suffix == ".tmp" and path.stat().st_mtime < time.time() - _DAY):
                    path.unlink()

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}{_SUFFIX}"
