"""Which readers there are, in the order in which they are asked."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

from agentscope_site.model import Run
from agentscope_site.readers import stored
from agentscope_site.readers.formats import (
    agentscope_java,
    copilot_cli,
    cursor,
    dm_code_agent,
    gemini,
    mini_swe_agent,
    otlp,
    pi,
    swe_agent,
)
from agentscope_site.readers.formats.agentscope import generic_jsonl, session_json, trace_file
from agentscope_site.readers.formats.atif import reader as atif
from agentscope_site.readers.formats.claude import session as claude_session
from agentscope_site.readers.formats.claude import stream as claude_stream
from agentscope_site.readers.formats.codex import exec_stream as codex_exec
from agentscope_site.readers.formats.codex import rollout as codex_rollout
from agentscope_site.readers.formats.opencode import reader as opencode
from agentscope_site.readers.formats.openhands import reader as openhands
from agentscope_site.readers.formats.vscode import reader as vscode_chat
from agentscope_site.readers.trace import Trace

ENTRY_POINT_GROUP = "agentscope_site.readers"


class Reader(Protocol):
    """In practice, a module."""

    def recognise(self, trace: Trace) -> bool: ...

    def read(self, trace: Trace) -> Iterable[Run]: ...


# Formats with a mark of their own.
EXACT: list[Reader] = [
    stored,
    claude_session,
    claude_stream,
    codex_rollout,
    codex_exec,
    gemini,
    opencode,
    copilot_cli,
    vscode_chat,
    pi,
    atif,
    swe_agent,
    mini_swe_agent,
    openhands,
    otlp,
    agentscope_java,
    dm_code_agent,
    trace_file,
]
# Formats that many files resemble. They are asked last, after other packages' readers.
LOOSE: list[Reader] = [cursor, generic_jsonl, session_json]


@cache
def installed() -> list[EntryPoint]:
    """Other packages' readers, not yet loaded."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
