"""OpenCode's database, as one item for each session together with its sub-agents.

An item is JSONL with a line for each row: `{"opencode_table": "part", "id": …, "data": {…}}`.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from agentscope_site.sources.files import FileItem
from agentscope_site.sources.items import HeldItem, Item, SourceError, require_within_limit
from agentscope_site.sources.sqlite import snapshot, stamp

TABLE_KEY = "opencode_table"
DATABASE_NAMES = "opencode*.db"

# The other tables hold credentials.
_TABLES = ("session", "message", "part")
_NEWER_TABLE = "session_message"
_ASSUMED_ROW_BYTES = 3_000


@dataclass(frozen=True)
class SessionItem(HeldItem):
    database: Path
    sessions: tuple[str, ...]  # the session, then its descendants

    def fetch(self) -> bytes:
        with snapshot(self.database, (*_TABLES, _NEWER_TABLE)) as connection:
            if _is_only_in_newer_table(connection, self.sessions[0]):
                raise SourceError(f"the session is in OpenCode's newer table {_NEWER_TABLE}, which is not read")
            require_within_limit(sum(_stored_bytes(connection, session) for session in self.sessions))
            return b"".join(line for session in self.sessions for line in _lines(connection, session))


def is_named_as_database(path: Path) -> bool:
    return path.suffix == ".db" and path.match(DATABASE_NAMES)


def sessions(file: FileItem, ran_here: Callable[[str], bool] | None = None) -> Sequence[Item]:
    """`ran_here` is given each session's folder, and picks those to list."""
    return _sessions(file, ran_here, stamp(file.path))


@lru_cache(maxsize=8)
def _sessions(file: FileItem, ran_here: Callable[[str], bool] | None, _stamp: str) -> Sequence[Item]:
    """Remembered while the database stays the same: `serve` asks every second."""
    with snapshot(file.path, _TABLES) as connection:
        if not _tables(connection).issuperset(_TABLES):
            if file.named:
                raise SourceError("the file is a SQLite database, but not OpenCode's")
            return []
        rows = connection.execute("SELECT id, parent_id, directory FROM session ORDER BY time_created, id").fetchall()
        folders = {_text(session): _text(folder) for session, _, folder in rows}
        children: dict[str | None, list[str]] = defaultdict(list)
        for session, parent, _ in rows:
            children[_text(parent) if _text(parent) in folders else None].append(_text(session))
        wanted = (session for session in children[None] if ran_here is None or ran_here(folders[session]))
        return [_item(connection, file, _family(session, children)) for session in wanted]


def _tables(connection: sqlite3.Connection) -> set[str]:
    return {_text(name) for (name,) in connection.execute("SELECT name FROM sqlite_master")}


def _is_only_in_newer_table(connection: sqlite3.Connection, session: str) -> bool:
    if connection.execute("SELECT id FROM message WHERE session_id = ?", [session]).fetchone():
        return False
    query = f"SELECT id FROM {_NEWER_TABLE} WHERE session_id = ? AND type = 'user'"
    return _NEWER_TABLE in _tables(connection) and connection.execute(query, [session]).fetchone() is not None


def _family(session: str, children: dict[str | None, list[str]]) -> tuple[str, ...]:
    family = [session]
    for member in family:
        family += children.get(member, [])
    return tuple(family)


def _item(connection: sqlite3.Connection, file: FileItem, family: tuple[str, ...]) -> SessionItem:
    # A row's time moves whenever OpenCode rewrites it, so counts and times tell a change without reading the data.
    states = [
        connection.execute(
            f"SELECT count(*), total(time_updated), max(time_updated) FROM {table} WHERE {column} = ?", [session]
        ).fetchone()
        for session in family
        for table, column in (("session", "id"), ("message", "session_id"), ("part", "session_id"))
    ]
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


def _stored_bytes(connection: sqlite3.Connection, session: str) -> int:
    query = "SELECT total(length(CAST(data AS BLOB))) FROM {} WHERE session_id = ?"
    return sum(int(connection.execute(query.format(table), [session]).fetchone()[0]) for table in ("message", "part"))


def _lines(connection: sqlite3.Connection, session: str) -> Iterator[bytes]:
    query = "SELECT parent_id, directory, title, version, time_created FROM session WHERE id = ?"
    for parent, folder, title, version, created in connection.execute(query, [session]):
        time = {"created": created if isinstance(created, int) else None}
        texts = {"parentID": parent, "directory": folder, "title": title, "version": version}
        info = {name: _text(value) for name, value in texts.items()} | {"time": time}
        yield _line("session", session, json.dumps(info).encode())
    parts: dict[bytes, list[bytes]] = defaultdict(list)
    query = "SELECT id, message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
    for part, message, data in connection.execute(query, [session]):
        parts[message].append(_line("part", _text(part), data))
    query = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message, data in connection.execute(query, [session]):
        yield _line("message", _text(message), data)
        yield from parts[message]


def _line(table: str, row_id: str, data: bytes | None) -> bytes:
    """The data is not parsed here, so a damaged row is a damaged line and spoils no other."""
    opening = json.dumps({TABLE_KEY: table, "id": row_id}).removesuffix("}")
    return b'%s, "data": %s}\n' % (opening.encode(), (data or b"").replace(b"\n", b" "))


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""
