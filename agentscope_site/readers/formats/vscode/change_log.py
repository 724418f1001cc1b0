"""Newer builds save a chat as a log of changes to one document."""

from typing import Any

from agentscope_site.readers.fields import Json, items, mapping
from agentscope_site.readers.trace import Trace

_DOCUMENT, _SET, _APPEND, _DELETE = range(4)


def is_opening(record: Json) -> bool:
    return record.get("kind") == _DOCUMENT and "requests" in mapping(record.get("v"))


def replay(trace: Trace) -> Json:
    document: Json = {}
    for change in trace.records():
        if change.get("kind") == _DOCUMENT:
            document = mapping(change.get("v"))
            continue
        try:
            _apply(change, document)
        except (LookupError, TypeError, ValueError):
            is_activity = items(change.get("k"))[:1] == ["requests"]
            trace.notice("A change that does not fit was skipped.", line=trace.line, hides_activity=is_activity)
    return document


def _apply(change: Json, document: Json) -> None:
    *way, last = items(change["k"])
    holder: Any = document
    for key in way:
        holder = holder[key]
    if change["kind"] == _SET:
        holder[last] = change.get("v")
    elif change["kind"] == _DELETE:
        holder[last] = None
    elif change["kind"] == _APPEND:
        members = items(mapping(holder).get(last) if isinstance(last, str) else holder[last])
        if "i" in change:
            del members[change["i"] :]
        members += items(change.get("v"))
        holder[last] = members
    else:
        raise ValueError
