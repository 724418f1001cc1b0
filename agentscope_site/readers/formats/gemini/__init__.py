"""Gemini CLI's chats, as one JSON document or as a JSONL log of changes to it."""

from agentscope_site.readers.formats.gemini.reader import read, recognise

__all__ = ["read", "recognise"]
