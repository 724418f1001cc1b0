"""Makes large archives by copying Claude Code sessions under fresh ids and dates."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from statistics import mean

from agentscope_site.sources.items import SourceError
from agentscope_site.sources.places import find

_UUID = re.compile(rb'(?<=")[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")')
_CALL_ID = re.compile(rb'"(toolu|msg|req)_(\w{8})')
_DAY = re.compile(rb'("timestamp": ?")(\d{4}-\d\d-\d\d)')
_FIELD_OF_CLAUDE_CODE = b'"parentUuid":'
_SESSION_ID = re.compile(rb'"sessionId": ?"[^"]*"')


def fresh_copy(session: bytes, number: int) -> bytes:
    """The same work under other ids, `number` weeks later."""

    def salted(old: bytes) -> bytes:
        return hashlib.sha256(b"%d %b" % (number, old)).hexdigest()[:8].encode()

    def later(match: re.Match[bytes]) -> bytes:
        return match[1] + str(date.fromisoformat(match[2].decode()) + timedelta(weeks=number)).encode()

    session = _UUID.sub(lambda match: salted(match[0]), session)
    session = _CALL_ID.sub(lambda match: b'"%b_%b' % (match[1], salted(match[2])), session)
    return _DAY.sub(later, session)


def sessions_in(source: Path) -> list[bytes]:
    """The Claude Code sessions in a folder, or in the checkpoints of `git:REPOSITORY`."""
    items, _ = find([source], exclude=["subagents/"], base=Path.cwd())
    sessions = []
    for item in items:
        with suppress(SourceError), item.open() as file:  # a partial clone lacks some
            content = file.read()
            if _FIELD_OF_CLAUDE_CODE in content:
                sessions.append(content.rstrip(b"\n") + b"\n")
    return sessions


def copies(source: Path, mean_size: int = 0) -> Iterator[bytes]:
    """Endless copies of the sessions in `source`, round after round. The smallest are left out to reach `mean_size`."""
    sessions = sessions_in(source)
    while len(sessions) > 1 and mean(map(len, sessions)) < mean_size:
        sessions.remove(min(sessions, key=len))
    for number, session in enumerate(cycle(sessions)):
        yield fresh_copy(session, number // len(sessions))


def newcomers(source: Path, archive_size: int) -> Iterator[bytes]:
    """Copies that share ids with no other, so each adds a run: two checkpoints of one session would be merged."""
    for number, session in enumerate(cycle(sessions_in(source)), archive_size):
        yield fresh_copy(session, number)


def make_archive(source: Path, folder: Path, runs: int, mean_size: int = 0) -> Path:
    """In a project folder under `folder`, as Claude Code lays sessions out. An archive made earlier is kept."""
    project = folder / "project"
    if len(list(project.glob("*.jsonl"))) != runs:
        project.mkdir(parents=True, exist_ok=True)
        for number, session in zip(range(runs), copies(source, mean_size=mean_size), strict=False):
            (project / f"{number:05}.jsonl").write_bytes(session)
    return folder


def make_long_session(source: Path, folder: Path, size_of: Callable[[bytes], int], size: int) -> Path:
    """One session made of many, until their sizes add up to `size`."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "long.jsonl").open("wb") as file:
        for session in copies(source):
            file.write(_SESSION_ID.sub(b'"sessionId":"00000000-0000-4000-8000-000000000001"', session))
            size -= size_of(session)
            if size <= 0:
                break
    return folder
