"""Turns a file into JSON objects, whether it holds one a line, one document or an array."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import from_json

from agentscope_site.model import Notice
from agentscope_site.readers import limits
from agentscope_site.readers.errors import PassedOver, TraceError
from agentscope_site.readers.fields import Json, mapping
from agentscope_site.sources.items import Item

_TRACE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".traj"}
_MAX_LEADING_LOG_LINES = 10_000
_MAX_NOTICES = 10
_DECODER = json.JSONDecoder(strict=False)
_PADDING = " \t\r\n\0\ufeff"
_GAP = re.compile(f"[{_PADDING},]*")
# "[INFO] ready" is a log line, not an array.
_OPENS_JSON = re.compile(r"""\{\s*+(?:["}]|$)|\[\s*+(?:[\[\]{]|$)""")
_SURROGATE_HINT = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")


def has_trace_suffix(path: Path) -> bool:
    return any(suffix.lower() in _TRACE_SUFFIXES for suffix in path.suffixes[-2:])


def check_readable(item: Item) -> None:
    """Refuses what is not UTF-8 text within the size limit."""
    path = item.path
    with item.open() as file:
        start = file.read(512)
        meant_as_trace = has_trace_suffix(path)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and (meant_as_trace or b"{" in start):
            raise TraceError("the file is UTF-16, as a PowerShell redirect writes it; save it as UTF-8")
        if b"\0" in start and meant_as_trace and not path.name.startswith("._"):
            raise TraceError("the file is not UTF-8 text; save it as UTF-8, and compress it with gzip or zstd only")
        if b"\0" in start:
            raise PassedOver("not text")
        # Seeking unpacks a compressed file without keeping it.
        file.seek(limits.MAX_BYTES)
        if file.read(1):
            if not meant_as_trace and b'{"' not in start and not start.lstrip().startswith((b"{", b"[")):
                raise PassedOver("not JSON")
            raise limits.LimitError(f"{limits.MAX_BYTES // 2**20} MB, unpacked")


def embedded(value: object) -> Any:
    """The JSON inside a string. Anything else comes back as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return _DECODER.decode(_prepared(value))
        except (ValueError, RecursionError):
            pass
    return value


def embedded_object(value: object) -> Json:
    return mapping(embedded(value))


def _clean_value(raw: bytes) -> object:
    """The object or array that `raw` holds. None leaves anything unusual to the slower, more tolerant parser."""
    if len(raw) > limits.MAX_VALUE_PARTS or not raw.startswith((b"{", b"[")):
        return None
    try:
        return from_json(raw, cache_strings="keys")
    except ValueError:
        return None


def _prepared(source: str) -> str:
    """`source` with lone surrogates, which cannot be encoded later, turned into U+FFFD."""
    if len(source) > limits.MAX_VALUE_PARTS and sum(map(source.count, ",[{")) > limits.MAX_VALUE_PARTS:
        raise limits.LimitError(f"{limits.MAX_VALUE_PARTS:,} brackets and commas in one JSON value")
    if _SURROGATE_HINT.search(source):
        return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], source)
    return source


class Scanner:
    """One pass over a file. What it has to skip is noted in `notices`."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.line = 0
        self.notices: list[Notice] = []
        self.first_error: TraceError | None = None
        self.leading_lines = 0
        self.in_array = False
        self._records = 0
        self._damaged = 0
        self._tried_document = False

    def scan(self) -> Iterator[tuple[int, Json]]:
        """Each object, with the line on which its value starts. An array gives its members."""
        with self.item.open() as file:
            yield from self._lines(file)

    def _lines(self, file: BinaryIO) -> Iterator[tuple[int, Json]]:
        for raw in file:
            self.line += 1
            self._check_count(self.line)
            if (value := _clean_value(raw)) is not None:
                yield from self._members(value)
                continue
            line = self._decoded(raw).strip(_PADDING)
            if not _OPENS_JSON.match(line):
                if line and not self._skip_text(line):
                    return
            elif line[-1] in "[{," and not self._tried_document and (len(line) < 3 or not self._records):
                self._tried_document = True
                yield from self._document(raw + file.read())
            else:
                try:
                    yield from self._values(_prepared(line))
                except ValueError as error:
                    self._skip_damaged(error)

    def _skip_damaged(self, error: ValueError) -> None:
        self._damaged += 1
        if self._damaged > limits.MAX_DAMAGED_LINES:
            raise limits.LimitError(f"{limits.MAX_DAMAGED_LINES:,} damaged lines", self.line)
        self.first_error = self.first_error or _syntax_error(error, self.line)
        self._note("A line that is cut short or damaged was skipped.", hides_activity=True)

    def _skip_text(self, line: str) -> bool:
        """Log lines before the JSON are expected. Returns whether to look further."""
        if self._records:
            self._note("A line that is not a JSON object was skipped.", hides_activity='":' in line)
            return True
        self.leading_lines += 1
        if line.startswith("```"):
            # What follows is an example in a document.
            self.first_error = TraceError("the file has a Markdown code fence; remove it", self.line)
            return False
        return self.leading_lines <= _MAX_LEADING_LOG_LINES

    def _document(self, raw: bytes) -> Iterator[tuple[int, Json]]:
        """Values that span lines. After the last whole one, what is left is read line by line."""
        if (value := _clean_value(raw)) is not None:
            yield from self._members(value)
            return
        first_line = self.line
        try:
            yield from self._values(_prepared(self._decoded(raw)))
        except ValueError as error:
            self.first_error = self.first_error or _syntax_error(error, first_line)
            rest = io.BytesIO(raw)
            for _ in range(self.line - first_line):
                rest.readline()
            self.line -= 1
            if self._records or raw[:200].lstrip(b"[ \r\n").startswith(b'{"'):
                yield from self._lines(rest)

    def _members(self, value: object) -> Iterator[tuple[int, Json]]:
        self.in_array |= isinstance(value, list) and not self._records
        for member in value if isinstance(value, list) else [value]:
            self._records += 1
            self._check_count(self._records)
            if isinstance(member, dict):
                yield self.line, member
            else:
                self._note("A value that is not a JSON object was skipped.")

    def _values(self, source: str) -> Iterator[tuple[int, Json]]:
        start = 0
        while True:
            gap = _GAP.match(source, start)
            begin = gap.end() if gap else start
            self.line += source.count("\n", start, begin)
            if begin == len(source):
                return
            try:
                value, start = _DECODER.raw_decode(source, begin)
            except RecursionError:
                raise limits.LimitError("JSON nesting, about 1,000 levels", self.line) from None
            yield from self._members(value)
            if start < len(source):
                self.line += source.count("\n", begin, start)

    def _decoded(self, raw: bytes) -> str:
        try:
            return raw.decode()
        except UnicodeDecodeError as error:
            if error.end < len(raw):
                line = self.line + raw.count(b"\n", 0, error.start)
                self._note("Bytes that are not UTF-8 are shown as \ufffd; save the file as UTF-8.", line=line)
            return raw.decode(errors="replace")

    def _note(self, message: str, *, hides_activity: bool = False, line: int | None = None) -> None:
        line = line or self.line
        if len(self.notices) > _MAX_NOTICES or (self.notices and self.notices[-1].line == line):
            self.notices[-1].hides_activity |= hides_activity
            return
        if len(self.notices) == _MAX_NOTICES:
            message = "More lines are damaged from here on."
        self.notices.append(Notice(message=message, line=line, hides_activity=hides_activity))

    def _check_count(self, seen: int) -> None:
        if seen > limits.MAX_RECORDS:
            raise limits.LimitError(f"{limits.MAX_RECORDS:,} records")


def _syntax_error(error: ValueError, first_line: int) -> TraceError:
    if not isinstance(error, json.JSONDecodeError):
        return TraceError("the JSON holds a number that is too long to read", first_line)
    line = first_line + error.lineno - 1
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return TraceError("the JSON is cut short; the file may still be being written", line)
    return TraceError(f"the JSON is not valid at column {error.colno}: {error.msg.removesuffix(' at')}", line)
