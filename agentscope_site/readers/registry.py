"""Which readers there are, in the order in which they are asked."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol, cast

from agentscope_site.model import Run
from agentscope_site.readers.trace import Trace

ENTRY_POINT_GROUP = "agentscope_site.readers"


class Reader(Protocol):
    """In practice, a module."""

    def recognise(self, trace: Trace) -> bool: ...

    def read(self, trace: Trace) -> Iterable[Run]: ...


# Formats with a mark of their own.
EXACT = (
    "stored",
    "formats.claude.session",
    "formats.claude.stream",
    "formats.codex.rollout",
    "formats.codex.exec_stream",
    "formats.gemini",
    "formats.opencode.reader",
    "formats.copilot_cli",
    "formats.vscode.reader",
    "formats.pi",
    "formats.atif.reader",
    "formats.swe_agent",
    "formats.mini_swe_agent",
    "formats.openhands.reader",
    "formats.otlp",
    "formats.agentscope_java",
    "formats.dm_code_agent",
    "formats.agentscope.trace_file",
)
# Formats that many files resemble. They are asked last, after other packages' readers.
LOOSE = ("formats.cursor", "formats.agentscope.generic_jsonl", "formats.agentscope.session_json")


def built_in(modules: Iterable[str]) -> Iterator[Reader]:
    """Each is imported when its turn comes, so that a command on one trace starts quickly."""
    for module in modules:
        yield cast(Reader, import_module(f"agentscope_site.readers.{module}"))


@cache
def installed() -> list[EntryPoint]:
    """Other packages' readers, not yet loaded."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)
