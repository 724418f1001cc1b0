"""Words for what the system refuses."""

from pathlib import Path


def explained(error: OSError, writing_to: Path | None = None) -> str:
    """A failed write, unlike a failed open, names no file; `writing_to` then stands for it."""
    place = error.filename2 or error.filename or writing_to
    cause = error.strerror or str(error)
    return f"{place}: {cause}" if place else cause
