"""Sessions from an export or from database rows, in one shape for both major versions of OpenCode."""

from dataclasses import dataclass, field

from agentscope_site.readers.fields import Json, content_text, dig, mapping, objects, text
from agentscope_site.readers.trace import Trace
from agentscope_site.sources.opencode import TABLE_KEY

_SUB_AGENT_PREAMBLE = "You are a subagent spawned by another session.\n"


@dataclass
class Message:
    """As version 1 has it. `info` holds the `role`."""

    info: Json
    parts: list[Json]


@dataclass
class Session:
    info: Json
    messages: list[Message] = field(default_factory=list)


def sessions_in(trace: Trace) -> dict[str, Session]:
    return _from_rows(trace) if TABLE_KEY in trace.head[0] else _from_exports(trace)


def _from_exports(trace: Trace) -> dict[str, Session]:
    """A long session can be split over several documents."""
    sessions: dict[str, Session] = {}
    for document in trace.records():
        info = mapping(document.get("info"))
        session = sessions.setdefault(text(info.get("id")), Session(info))
        for message in objects(document.get("messages")):
            if "type" in message:
                session.messages.append(_from_version_2(message))
            else:
                session.messages.append(Message(mapping(message.get("info")), objects(message.get("parts"))))
    return sessions


def _from_rows(trace: Trace) -> dict[str, Session]:
    sessions: dict[str, Session] = {}
    session, message = Session({}), Message({}, [])
    for row in trace.records():
        table, data = row.get(TABLE_KEY), mapping(row.get("data"))
        if table == "session":
            session = sessions[text(row.get("id"))] = Session(data)
        elif table == "message":
            message = Message(data | {"id": row.get("id")}, [])
            session.messages.append(message)
        elif table == "session_message":
            message = _from_version_2(data | {"id": row.get("id"), "type": row.get("type")})
            session.messages.append(message)
        elif table == "session_part":
            _add_version_2_part(message, data)
        else:
            message.parts.append(data | {"id": row.get("id")})
    return sessions


def _from_version_2(stored: Json) -> Message:
    role = stored.get("type")
    message = Message(stored | {"role": role, "modelID": dig(stored, "model", "id")}, [])
    if role == "user":
        message.parts.append({"type": "text", "text": text(stored.get("text")).removeprefix(_SUB_AGENT_PREAMBLE)})
    if error := mapping(stored.get("error")):
        message.info["error"] = {"name": error.get("type"), "data": error}
    for part in objects(stored.get("content")):
        _add_version_2_part(message, part)
    return message


def _add_version_2_part(message: Message, stored: Json) -> None:
    """Only a call has an id, and providers reuse those, so a part is known by its place."""
    time = {"start": dig(stored, "time", "created"), "end": dig(stored, "time", "completed")}
    part = stored | {"id": f"{text(message.info.get('id'))}:{len(message.parts)}", "time": time}
    if state := mapping(stored.get("state")):
        part["tool"] = stored.get("name")
        part["state"] = state | {
            "time": time,
            "output": content_text(state.get("content")),
            "error": dig(state, "error", "message"),
            "errorType": dig(state, "error", "type"),
        }
    message.parts.append(part)
