"""Compares paths, packages, filters and test names, however a command or a runner spelt them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.task_names import name_words
from agentscope_site.analysis.commands.tools import END_TO_END_WORDS

_EXTENSION = re.compile(r"\.(py|[cm]?[jt]sx?|rb|php|exs?|rs|go)(?=$|:| )|:\d+$")


@lru_cache(maxsize=4096)
def tokens(name: str) -> tuple[str, ...]:
    """`tests/a.py::Case::test_x` and `tests.a.Case.test_x` come out the same."""
    return tuple(re.findall(r"[\w@*-]+", _EXTENSION.sub("", name)))


def contains(whole: tuple[str, ...], part: tuple[str, ...]) -> bool:
    return bool(part) and any(whole[start : start + len(part)] == part for start in range(len(whole)))


def filter_picks(pattern: str, name: str) -> bool:
    """A filter is the agent's text, so it is compared piece by piece and never run as a pattern."""
    plain = " ".join(tokens(name)).lower()
    for choice in re.split(r"\||,| or ", pattern):
        # Reports leave out what `FullyQualifiedName~` and `com.shop.` add to a class's name.
        choice = re.sub(r"^\w+[~=]|^(?:[a-z\d_*]+\.)+(?=[A-Z])", "", choice.strip())
        pieces = [piece for piece in re.findall(r"\w+", _EXTENSION.sub("", choice).lower()) if piece != "and"]
        if pieces and all(piece in plain for piece in pieces):
            return True
    return False


def names_a_package(place: str, packages: Iterable[str]) -> bool:
    """Whether a folder of `place` may be one of `packages`: `crates/core` is often called `shop-core`."""
    folders = [name_words(folder) for folder in place.split("/")]
    named = [name_words(package) for package in packages]
    return any(folder and (folder <= package or package <= folder) for folder in folders for package in named)


def same_file(printed: str, path: str) -> bool:
    """A tool prints a path from its own folder, or from the root of the disk."""
    printed = printed.replace("\\", "/").removeprefix("./")
    return f"/{path}".endswith(f"/{printed}") or printed.endswith(f"/{path}")


def asked_words(invocation: Invocation) -> set[str]:
    """The words that say which suite a command asks for."""
    names = (invocation.tool, invocation.task or "", invocation.folder, invocation.config or "")
    return name_words(" ".join((*names, *invocation.targets, *invocation.tags, *invocation.packages)))


def is_end_to_end(invocation: Invocation) -> bool:
    return not END_TO_END_WORDS.isdisjoint(asked_words(invocation))
