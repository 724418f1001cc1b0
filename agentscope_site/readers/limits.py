"""Past these limits a file is refused. docs/formats.md states them."""

from agentscope_site.readers.errors import TraceError
from agentscope_site.sources import items

MAX_BYTES = items.MAX_BYTES
MAX_RECORDS = 2_000_000
MAX_DAMAGED_LINES = 10_000
# Brackets and commas in one JSON value. Each can cost 70 bytes once parsed.
MAX_VALUE_PARTS = 12_000_000
MAX_STEPS = 100_000
MAX_SUB_AGENTS = 2_000
MAX_AGENT_DEPTH = 20


class LimitError(TraceError):
    def __init__(self, limit: str, line: int | None = None) -> None:
        super().__init__(f"the file is over the limit of {limit}", line)
