"""Finds a thread's files. To go back in a thread, Codex leaves its file as it is and starts another."""

import re
from collections.abc import Iterator

from agentscope_site.readers import ids
from agentscope_site.readers.fields import Json, mapping, text
from agentscope_site.readers.trace import Trace

_DAY_FOLDER = re.compile(r"/\d{4}/\d\d/\d\d$")


def meta_of(trace: Trace) -> Json:
    """The thread's own header. The oldest files have no envelope around their rows."""
    headers = (mapping(row.get("payload")) for row in trace.head if row.get("type") == "session_meta")
    return next(headers, trace.head[0])


def first_file(trace: Trace, thread_id: str) -> Trace | None:
    return next(_files_of(trace, thread_id, ""), None)


def earlier_files(trace: Trace) -> list[Trace]:
    """Those of this thread that this one goes on from, oldest first."""
    meta = meta_of(trace)
    thread_id = text(meta.get("id"))
    own = _sequel_id(trace, thread_id)
    first = first_file(trace, thread_id) if own else None
    if first is None:
        if own or (meta.get("history_base") and not meta.get("forked_from_id")):
            trace.notice("The thread began in another file, which was not found.", hides_activity=True)
        return []
    sequels = {_sequel_id(other, thread_id): other for other in _files_of(trace, thread_id, "_*")}
    return [first, *(sequels[name] for name in sorted(sequels) if name < own)]


def _sequel_id(trace: Trace, thread_id: str) -> str:
    """A later file is named `…<thread id>_<its own id>.jsonl`, and those ids sort by time."""
    own = trace.path.name.partition(f"{thread_id}_")[2].partition(".")[0]
    return own if thread_id and ids.is_uuid(own) else ""


def _files_of(trace: Trace, thread_id: str, ending: str) -> Iterator[Trace]:
    """Beside `trace`, and then under other days."""
    if not ids.is_uuid(thread_id):
        return
    by_day = _DAY_FOLDER.search(trace.path.resolve().parent.as_posix())
    for folder in ("", "../../../*/*/*/") if by_day else ("",):
        for other in trace.companions(f"{folder}*{thread_id}{ending}.jsonl"):
            if meta_of(other).get("id") == thread_id:
                yield other
