"""The former names of `sources.places.find` and its items."""

from agentscope_site.sources.items import Item as TraceFile
from agentscope_site.sources.places import find as walk

__all__ = ["TraceFile", "walk"]
