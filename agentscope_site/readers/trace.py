"""One file as a reader sees it, with a record of what was skipped and which other files were consulted."""

import glob
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agentscope_site.model import Notice
from agentscope_site.readers import limits
from agentscope_site.readers.decoding import Scanner, check_readable
from agentscope_site.readers.errors import PassedOver, TraceError
from agentscope_site.readers.fields import Json, type_name
from agentscope_site.sources.files import COMPRESSED_SUFFIXES, FILE_ERRORS, FileItem
from agentscope_site.sources.items import Item

_HEAD_RECORDS = 50
_MAX_TYPES_NAMED = 8
_MAX_REPORTS = 20


@dataclass
class Ledger:
    """What reading a file and its companions has used and found so far."""

    folder: Path
    lookups: dict[str, None] = field(default_factory=dict)
    errors: list[TraceError] = field(default_factory=list)
    steps: int = 0


class Trace:
    """`head` holds the first JSON objects of the file at `path`, and `records()` gives them all."""

    def __init__(self, path: Path | Item, *, named: bool = False, ledger: Ledger | None = None) -> None:
        self.item = path if isinstance(path, Item) else FileItem.at(path, named=named)
        check_readable(self.item)
        self.path = self.item.path
        self.named = self.item.named
        self.ledger = ledger or Ledger(self.path.parent)
        self.line: int | None = None
        self.scanner = Scanner(self.item)
        self._unread: Iterator[tuple[int, Json]] | None = self.scanner.scan()
        self._start = list(itertools.islice(self._unread, _HEAD_RECORDS))
        self.head = [record for _, record in self._start]
        self._unknown: dict[str, tuple[int, int | None, bool]] = {}
        self._notices: list[Notice] = []

    def records(self) -> Iterator[Json]:
        """Every object in file order, one in memory at a time. `line` follows along."""
        rest, self._unread = self._unread, None
        if len(self._start) < _HEAD_RECORDS:
            rest = iter(())
        elif rest is None:
            self.scanner = Scanner(self.item)
            rest = itertools.islice(self.scanner.scan(), _HEAD_RECORDS, None)
        for line, record in itertools.chain(self._start, rest):
            self.line = line
            yield record

    def not_understood(self, kind: object, *, hides_activity: bool = False) -> None:
        """Counts a record or block of an unknown type. Set `hides_activity` if it may hold a command or an edit."""
        name = type_name(kind)
        if name not in self._unknown and len(self._unknown) >= _MAX_TYPES_NAMED:
            name = "other"
        seen, line, hid = self._unknown.get(name, (0, self.line, False))
        self._unknown[name] = (seen + 1, line, hid or hides_activity)

    def notice(self, message: str, *, line: int | None = None, hides_activity: bool = False) -> None:
        if len(self._notices) < _MAX_REPORTS:
            self._notices.append(Notice(message=message, line=line, hides_activity=hides_activity))

    def notices(self) -> list[Notice]:
        unknown = [
            Notice(
                message=f'{seen} {"entry" if seen == 1 else "entries"} of type "{name}" could not be understood.',
                line=line,
                hides_activity=hides_activity,
            )
            for name, (seen, line, hides_activity) in self._unknown.items()
        ]
        return [notice.model_copy() for notice in (*self.scanner.notices, *unknown, *self._notices)]

    def problem(self, message: str, line: int | None = None) -> None:
        """Reports a fault that spoils one run of the file and leaves the others readable."""
        if len(self.ledger.errors) < _MAX_REPORTS:
            self.ledger.errors.append(TraceError(message, line))

    def count_step(self) -> None:
        self.ledger.steps += 1
        if self.ledger.steps > limits.MAX_STEPS:
            raise limits.LimitError(f"{limits.MAX_STEPS:,} steps")

    def find(self, pattern: str) -> list[Path]:
        """The other files that match a glob, relative to this one's folder. The cache will watch the glob."""
        if not isinstance(self.item, FileItem):
            return []
        folder = os.path.relpath(self.path.parent, self.ledger.folder)
        self.ledger.lookups[pattern if folder == "." else f"{glob.escape(Path(folder).as_posix())}/{pattern}"] = None
        paths = (self.path.parent / name for name in sorted(glob.glob(pattern, root_dir=self.path.parent)))  # noqa: PTH207
        return [path for path in paths if path.is_file() and not path.samefile(self.path)]

    def companions(self, pattern: str) -> Iterator["Trace"]:
        """The files that `find` gives, compressed or not, opened. One that cannot be read reports itself."""
        plain = self.find(pattern)
        packed = [path for suffix in COMPRESSED_SUFFIXES for path in self.find(pattern + suffix)]
        for path in plain + [path for path in packed if path.with_suffix("") not in plain]:
            try:
                companion = Trace(path, ledger=self.ledger)
            except (TraceError, PassedOver, *FILE_ERRORS):
                continue
            # Closes the file until its records are asked for: a run can have hundreds of companions.
            companion._unread = None
            if companion.head:
                yield companion

    def document(self, pattern: str) -> Json:
        """The first object of the first companion that matches, or an empty one."""
        return next((companion.head[0] for companion in self.companions(pattern)), {})

    def take_notices(self, companion: "Trace") -> None:
        for notice in companion.notices():
            self.notice(f"In a linked file: {notice.message}", hides_activity=notice.hides_activity)


def file_glob(name: str) -> str:
    """A glob for a file name that a trace supplies. It can never reach into another folder."""
    safe = 0 < len(name) < 200 and name.isprintable() and name.strip(".") and not set(name) & set("/\\:")
    return glob.escape(name) if safe else "unusable-name"
