"""OpenCode's database, as one item for each session together with its sub-agents.

An item is JSONL with a line for each row: `{"opencode_table": "part", "id": …, "data": {…}}`.
Version 2 has tables of its own. It copies older sessions into them and loses detail, so the old rows are preferred.
"""

import heapq
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agentscope_site.sources.files import FileItem
from agentscope_site.sources.items import HeldItem, Item, SourceError, require_within_limit
from agentscope_site.sources.sqlite import snapshot, stamp

TABLE_KEY = "opencode_table"
DATABASE_NAMES = "opencode*.db"

# The other tables hold credentials.
_SESSION_TABLES = ("session", "session_v2")
_CONTENT_TABLES = ("message", "part", "session_message", "session_part")
_TABLES = (*_SESSION_TABLES, *_CONTENT_TABLES)
_ASSUMED_ROW_BYTES = 3_000


@dataclass(frozen=True)
class SessionItem(HeldItem):
    database: Path
    sessions: tuple[str, ...]  # the session, then its descendants

    def fetch(self) -> bytes:
        with snapshot(self.database, _TABLES) as connection:
            database = _Database(connection)
            require_within_limit(sum(map(database.stored_bytes, self.sessions)))
            return b"".join(line for session in self.sessions for line in database.lines(session))


def is_named_as_database(path: Path) -> bool:
    return path.suffix == ".db" and path.match(DATABASE_NAMES)


def sessions(file: FileItem, ran_here: Callable[[str], bool] | None = None) -> Sequence[Item]:
    """`ran_here` is given each session's folder, and picks those to list."""
    return _sessions(file, ran_here, stamp(file.path))


@lru_cache(maxsize=8)
def _sessions(file: FileItem, ran_here: Callable[[str], bool] | None, _stamp: str) -> Sequence[Item]:
    """Remembered while the database stays the same: `serve` asks every second."""
    with snapshot(file.path, _TABLES) as connection:
        database = _Database(connection)
        if not database.is_opencodes:
            if file.named:
                raise SourceError("the file is a SQLite database, but not OpenCode's")
            return []
        places = database.parents_and_folders()
        children: dict[str | None, list[str]] = defaultdict(list)
        for session, (parent, _) in places.items():
            children[parent if parent in places else None].append(session)
        wanted = (session for session in children[None] if ran_here is None or ran_here(places[session][1]))
        return [_item(database, file, _family(session, children)) for session in wanted]


def _family(session: str, children: dict[str | None, list[str]]) -> tuple[str, ...]:
    family = [session]
    for member in family:
        family += children.get(member, [])
    return tuple(family)


def _item(database: "_Database", file: FileItem, family: tuple[str, ...]) -> SessionItem:
    states = [state for session in family for state in database.states(session)]
    return SessionItem(
        path=file.path / family[0],
        label=f"{file.label}#{family[0]}",
        named=False,
        version=repr(states),
        listed_size=_ASSUMED_ROW_BYTES * sum(rows for rows, _, _ in states),
        listed_time=max((latest for _, _, latest in states if isinstance(latest, int)), default=0) / 1000,
        database=file.path,
        sessions=family,
    )


class _Message(NamedTuple):
    created: int
    id: bytes
    lines: list[bytes]  # its own, then its parts'


class _Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._query = connection.execute
        present = {_text(name) for (name,) in self._query("SELECT name FROM sqlite_master")}
        self._session_tables = [table for table in _SESSION_TABLES if table in present]
        self._content_tables = [table for table in _CONTENT_TABLES if table in present]
        self._has_version_1 = present >= {"session", "message", "part"}
        self._has_version_2 = "session_message" in present
        self.is_opencodes = self._has_version_1 or (self._has_version_2 and bool(self._session_tables))

    def parents_and_folders(self) -> dict[str, tuple[str, str]]:
        query = "SELECT id, parent_id, directory FROM {} ORDER BY time_created, id"
        rows = (row for table in self._session_tables for row in self._query(query.format(table)))
        return {_text(session): (_text(parent), _text(folder)) for session, parent, folder in rows}

    def states(self, session: str) -> Iterator[tuple[int, float, object]]:
        """A row's time moves whenever OpenCode rewrites it, so counts and times tell a change without the data."""
        for table in (*self._session_tables, *self._content_tables):
            column = "id" if table in _SESSION_TABLES else "session_id"
            query = f"SELECT count(*), total(time_updated), max(time_updated) FROM {table} WHERE {column} = ?"
            yield self._query(query, [session]).fetchone()

    def stored_bytes(self, session: str) -> int:
        query = "SELECT total(length(CAST(data AS BLOB))) FROM {} WHERE session_id = ?"
        return sum(int(self._query(query.format(table), [session]).fetchone()[0]) for table in self._content_tables)

    def lines(self, session: str) -> Iterator[bytes]:
        query = "SELECT parent_id, directory, title, version, time_created FROM {} WHERE id = ?"
        rows = {table: row for table in self._session_tables for row in self._query(query.format(table), [session])}
        if not rows:
            return  # it was deleted after it was listed
        parent, folder, title, version, created = rows.get("session_v2") or rows["session"]
        texts = {"parentID": parent, "directory": folder, "title": title, "version": version}
        info = {name: _text(value) for name, value in texts.items()} | {"time": {"created": _time(created) or None}}
        yield _line("session", session, json.dumps(info).encode())
        older = list(self._version_1_messages(session)) if self._has_version_1 else []
        # Late builds of version 1 can write each message to both tables, under different ids.
        reads_newer = self._has_version_2 and ("session_v2" in rows or not older)
        copied = {message.id for message in older}
        newer = [each for each in self._version_2_messages(session) if each.id not in copied] if reads_newer else []
        for message in heapq.merge(older, newer, key=lambda message: message.created):
            yield from message.lines

    def _version_1_messages(self, session: str) -> Iterator[_Message]:
        parts: dict[bytes, list[bytes]] = defaultdict(list)
        query = "SELECT id, message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
        for part, message, data in self._query(query, [session]):
            parts[message].append(_line("part", _text(part), data))
        query = "SELECT id, time_created, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY 2, id"
        for message, created, data in self._query(query, [session]):
            yield _Message(_time(created), message, [_line("message", _text(message), data), *parts[message]])

    def _version_2_messages(self, session: str) -> Iterator[_Message]:
        parts: dict[bytes, list[bytes]] = defaultdict(list)
        if "session_part" in self._content_tables:
            query = "SELECT message_id, CAST(data AS BLOB) FROM session_part WHERE session_id = ? ORDER BY ordinal"
            for message, data in self._query(query, [session]):
                parts[message].append(_line("session_part", _text(message), data))
        # Early builds have no `seq`.
        columns = {column[0] for column in self._query("SELECT * FROM session_message LIMIT 0").description}
        order = "seq" if "seq" in columns else "time_created, id"
        query = "SELECT id, type, time_created, CAST(data AS BLOB) FROM session_message WHERE session_id = ?"
        for message, kind, created, data in self._query(f"{query} ORDER BY {order}", [session]):
            line = _line("session_message", _text(message), data, type=_text(kind))
            yield _Message(_time(created), message, [line, *parts[message]])


def _line(table: str, row_id: str, data: bytes | None, **columns: str) -> bytes:
    """The data is not parsed here, so a damaged row is a damaged line and spoils no other."""
    opening = json.dumps({TABLE_KEY: table, "id": row_id} | columns).removesuffix("}")
    return b'%s, "data": %s}\n' % (opening.encode(), (data or b"").replace(b"\n", b" "))


def _time(value: object) -> int:
    return value if isinstance(value, int) else 0


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""
