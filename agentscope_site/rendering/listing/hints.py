"""Tells the browser which shards probably hold a whole word, so that a rare one in an old run is found first.

Each shard has a Bloom filter in blocks, and a word's bits lie in one block. A file holds that block of every shard.
`assets/index/2-hints.js` reads them.
"""

import base64
import re
import zlib
from collections.abc import Sequence

from pydantic_core import from_json

from agentscope_site.rendering.listing.words import JOINERS
from agentscope_site.rendering.page import data_script

# Fewer shards than this are all searched within a second anyway.
FEWEST_SHARDS = 20
BLOCKS, BLOCK_BYTES = 64, 256

_WORD = re.compile(f"[^ {JOINERS}]+")


def shard_filter(documents: Sequence[str]) -> bytes:
    bits = bytearray(BLOCKS * BLOCK_BYTES)
    terms = set().union(*(from_json(document)["terms"] for document in documents))
    for word in set(_WORD.findall(" ".join(terms).lower())):
        digest = zlib.crc32(word.encode())
        start = digest % BLOCKS * BLOCK_BYTES
        for bit in (digest >> 6 & 2047, digest >> 17 & 2047):
            bits[start + (bit >> 3)] |= 1 << (bit & 7)
    return bytes(bits)


def hint_files(filters: Sequence[bytes]) -> list[bytes]:
    starts = range(0, BLOCKS * BLOCK_BYTES, BLOCK_BYTES) if filters else ()
    columns = (b"".join(bits[start : start + BLOCK_BYTES] for bits in filters) for start in starts)
    return [data_script(base64.b64encode(column).decode()) for column in columns]
