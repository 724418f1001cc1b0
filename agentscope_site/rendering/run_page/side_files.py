"""What a page loads on demand."""

import zlib

from agentscope_site.rendering.page import data_script, packed
from agentscope_site.rendering.run_page.details import SMALL_RUN, Detail

PART_SIZE = 400_000


class SideFiles:
    """Files beside the page or, for an export, blocks within it.

    A name holds a hash of its content: a run can grow, and its new page must not get what a browser has cached.
    """

    def __init__(self, *, embed: bool) -> None:
        self.embed = embed
        self.files: dict[str, bytes] = {}
        self.embedded: dict[str, str] = {}

    def add(self, stem: str, value: object, *, is_small: bool = False) -> str:
        """Stores `value` and gives the name by which the page loads it."""
        if self.embed or is_small:
            block = packed(value)
            name = f"{stem}.{zlib.crc32(block.encode()):08x}"
            self.embedded[name] = block
        else:
            script = data_script(value)
            name = f"{stem}.{zlib.crc32(script):08x}.js"
            self.files[name] = script
        return name

    def add_details(self, details: dict[int, Detail]) -> list[tuple[int, str]]:
        """Stores details by step number, in parts. Gives each part's first number and name."""
        is_small = sum(detail.size for detail in details.values()) <= SMALL_RUN
        parts: list[dict[int, object]] = []
        room = -1
        for number, detail in sorted(details.items()):
            if detail.size > room:
                parts.append({})
                room = PART_SIZE
            parts[-1][number] = detail.data()
            room -= detail.size
        return [(min(part), self.add(f"details-{min(part)}", part, is_small=is_small)) for part in parts]
