"""Opens a SQLite file that its agent may be writing, and leaves no trace in its folder."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agentscope_site.sources.files import FileItem, file_stamp
from agentscope_site.sources.items import SourceError

LOCK_WAIT_S = 2

_MARK = b"SQLite format 3\0"
_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_SIDE_FILES = tuple(f"{suffix}-{kind}" for suffix in _SUFFIXES for kind in ("wal", "shm", "journal"))
# The header's byte that is 2 where the database keeps a write-ahead log.
_JOURNAL_MODE = slice(18, 19)


def is_database(file: FileItem) -> bool:
    """Only a likely file is opened: a folder can hold thousands."""
    return (file.named or file.path.suffix.lower() in _SUFFIXES) and _header(file.path).startswith(_MARK)


def is_side_file(path: Path) -> bool:
    return path.name.endswith(_SIDE_FILES)


def stamp(path: Path) -> str:
    return f"{file_stamp(str(path))} {file_stamp(f'{path.resolve()}-wal')}"


@contextmanager
def snapshot(path: Path, tables: Collection[str]) -> Iterator[sqlite3.Connection]:
    """The database at one moment, with text as bytes. SQLite itself refuses to read any table but `tables`."""

    def authorise(action: int, table: str | None, *_: object) -> int:
        is_allowed = action != sqlite3.SQLITE_READ or table in tables or table == "sqlite_master"
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    try:
        with closing(_connect(path.resolve())) as connection:
            connection.text_factory = bytes
            connection.set_authorizer(authorise)
            connection.execute("BEGIN")
            yield connection
    except sqlite3.DatabaseError as error:
        raise SourceError(_cause(error)) from None


def _connect(path: Path) -> sqlite3.Connection:
    """A plain read-only connection would create the log and its index, and leave them behind."""
    log, index = (path.with_name(path.name + suffix) for suffix in ("-wal", "-shm"))
    has_log = log.exists() and (index.exists() or log.stat().st_size > 0)
    if not has_log and _header(path)[_JOURNAL_MODE] == b"\2":
        return _open(path, "immutable=1")
    try:
        return _open(path, "readonly_shm=1")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_CANTOPEN" or not has_log or index.exists():
            raise
    # The log was copied without its index. A connection that takes itself to be alone builds one in memory.
    return _open(path, f"vfs={'win32' if path.drive else 'unix'}-none", "PRAGMA locking_mode=EXCLUSIVE")


def _open(path: Path, option: str, preparation: str = "") -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro&{option}", uri=True, timeout=LOCK_WAIT_S)
    try:
        connection.execute(preparation)
        connection.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def _header(path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(100)


def _cause(error: sqlite3.DatabaseError) -> str:
    code = error.sqlite_errorname
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"the database is locked: another program held it for {LOCK_WAIT_S} seconds"
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"the database is damaged: {error}"
    return f"the database cannot be read: {error}"
