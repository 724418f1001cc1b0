"""What rendering hands to the site builder."""

import base64
import gzip
from dataclasses import dataclass, field

from pydantic_core import to_json


@dataclass(frozen=True)
class Page:
    title: str  # plain text
    body: str  # HTML that goes inside the theme's shell; it links its own style and script
    files: dict[str, bytes] = field(default_factory=dict)  # by path, relative to the page's folder


def packed(value: object) -> str:
    """`value` as `AgentScope.unpack` reads it: JSON, gzipped, in base64."""
    text = to_json(value, inf_nan_mode="null")
    return base64.b64encode(gzip.compress(text, compresslevel=6, mtime=0)).decode()


def data_script(value: object) -> bytes:
    """`value` as a file for `AgentScope.load`. It is a script because `fetch` fails from file://."""
    return f'AgentScope.deliver("{packed(value)}")'.encode()
