"""Kingfisher's scanner. Its rules are slow to load, so this imports nothing else, and a command can start it first."""

from functools import cache
from threading import Thread

from kingfisher_sdk import Scanner


@cache
def _load() -> Scanner:
    # Scanning is offline. Kingfisher's Validator, which calls providers, is never used.
    return Scanner()


_loading_ahead = Thread(target=_load, name="secret rules")


@cache
def load_rules_ahead() -> None:
    """Loading frees the interpreter, so a caller with other work to do can start it."""
    _loading_ahead.start()


def scanner() -> Scanner:
    if _loading_ahead.is_alive():
        _loading_ahead.join()
    return _load()
