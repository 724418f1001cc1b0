"""One trace, wherever it is kept."""

import io
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from agentscope_site.model import Problem, Run

MAX_BYTES = 256 * 1024 * 1024


class SourceError(Exception):
    """A database or repository cannot be read. The message names the cause and never quotes a trace."""


@dataclass(frozen=True)
class Item(ABC):
    path: Path  # made up where the item is no file
    label: str  # how it is shown: relative where possible, so that every checkout builds the same site
    named: bool  # the user named this very file

    @property
    @abstractmethod
    def size(self) -> int:
        """Roughly the bytes that a reader will see."""

    @property
    @abstractmethod
    def modified(self) -> float:
        """A Unix time to sort by. It is no fact of the run."""

    @abstractmethod
    def stamp(self) -> str:
        """Changes when the content does, and costs no read."""

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes when the content does, and is the same in a fresh checkout."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """The content, unpacked."""

    def complete(self, run: Run) -> None:  # noqa: B027
        """Adds what the source knows and the trace does not say."""


@dataclass(frozen=True)
class HeldItem(Item):
    """An item inside a database or repository, as it was when it was listed."""

    version: str
    listed_size: int
    listed_time: float

    @property
    def size(self) -> int:
        return self.listed_size

    @property
    def modified(self) -> float:
        return self.listed_time

    def stamp(self) -> str:
        return self.version

    def fingerprint(self) -> str:
        return self.version

    def open(self) -> BinaryIO:
        return io.BytesIO(_content(self))

    @abstractmethod
    def fetch(self) -> bytes: ...


@lru_cache(maxsize=1)
def _content(item: HeldItem) -> bytes:
    """A reader opens its item several times."""
    return item.fetch()


def require_within_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise SourceError(f"the session is over the limit of {MAX_BYTES // 2**20} MB")


# What was found, and what could not be looked into.
Listing = tuple[list[Item], list[Problem]]
