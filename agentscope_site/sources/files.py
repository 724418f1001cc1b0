"""A trace in a file of its own, plain or compressed."""

import gzip
import hashlib
import os
import sys
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, cast

import xxhash

from agentscope_site.sources.items import MAX_BYTES, Item

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSED_SUFFIXES = (".gz", ".zst")
# What opening or unpacking a file can raise.
FILE_ERRORS = (OSError, EOFError, zlib.error, zstd.ZstdError)

_GZIP_MARK, _ZSTD_MARK = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_ASSUMED_COMPRESSION = 50
_BUFFER_BYTES = 2**18


@dataclass(frozen=True)
class FileItem(Item):
    @classmethod
    def at(cls, path: Path, *, named: bool = False) -> "FileItem":
        return cls(path, str(path), named)

    @property
    def size(self) -> int:
        status = self._status()
        factor = _ASSUMED_COMPRESSION if self.path.suffix.lower() in COMPRESSED_SUFFIXES else 1
        return status.st_size * factor if status else 0

    @property
    def modified(self) -> float:
        status = self._status()
        return status.st_mtime if status else 0

    def stamp(self) -> str:
        return file_stamp(str(self.path))

    def fingerprint(self) -> str:
        return file_digest(str(self.path))

    def open(self) -> BinaryIO:
        return self._open(_BUFFER_BYTES)

    def opening(self, length: int) -> bytes:
        """Reads no further than that, which counts over a thousand sessions."""
        with self._open(length) as content:
            return content.read(length)

    def _open(self, buffer_bytes: int) -> BinaryIO:
        with self.path.open("rb", buffering=0) as file:
            start = file.read(len(_ZSTD_MARK))
        if start.startswith(_GZIP_MARK):
            return cast(BinaryIO, gzip.open(self.path))
        if start == _ZSTD_MARK:
            return cast(BinaryIO, zstd.open(self.path))
        return self.path.open("rb", buffering=buffer_bytes)

    def _status(self) -> os.stat_result | None:
        try:
            return self.path.stat()
        except OSError:
            return None


def plain_name(path: Path) -> str:
    """The name that the file had before it was compressed."""
    return path.stem if path.suffix in COMPRESSED_SUFFIXES else path.name


def file_stamp(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError as error:
        return f"error {error.errno}"
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def file_digest(path: str) -> str:
    try:
        if os.path.getsize(path) > MAX_BYTES or not os.path.isfile(path):  # noqa: PTH113, PTH202
            return "unread"
        return _content_digest(path, file_stamp(path))
    except OSError as error:
        return f"error {error.errno}"


@lru_cache(maxsize=100_000)
def _content_digest(path: str, _stamp: str) -> str:
    """Remembered while the file's stamp stays the same, so that `serve` reads only what changed."""
    with Path(path).open("rb", buffering=0) as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
