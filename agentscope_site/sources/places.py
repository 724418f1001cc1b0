"""A place is what a user names as traces: a file, a folder, `git:REPOSITORY`, or this computer's agents.

All of them are `Path`s, as the `traces` option and every command's arguments hold them.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from agentscope_site.model import Problem
from agentscope_site.sources import git_refs, local
from agentscope_site.sources.folders import label_for, walk
from agentscope_site.sources.items import Listing

LOCAL = Path("local:")


def find(places: Sequence[Path], exclude: Sequence[str], base: Path, skip: Sequence[Path] = ()) -> Listing:
    """Labels are relative to `base`, and `skip` names folders that we write ourselves."""
    items, problems = walk([place for place in places if is_plain(place)], exclude, base, skip)
    excluded = GitIgnoreSpec.from_lines(exclude)
    for place in dict.fromkeys(place for place in places if not is_plain(place)):
        found, unread = local.local_sessions() if place == LOCAL else _in_repository(place, base)
        items += (item for item in found if not excluded.match_file(item.label))
        problems += unread
    return items, problems


def is_plain(place: Path) -> bool:
    """Whether it is the path of a file or folder."""
    return place != LOCAL and repository_of(place) is None


def repository_of(place: Path) -> Path | None:
    text = str(place)
    return Path(text.removeprefix(git_refs.PREFIX)).expanduser() if text.startswith(git_refs.PREFIX) else None


def anchored(place: Path, base: Path) -> Path:
    """The place as seen from `base`, so that it means the same from any folder."""
    if (folder := repository_of(place)) is not None:
        return Path(f"{git_refs.PREFIX}{base / folder}")
    return place if place == LOCAL else base / place.expanduser()


def present(places: Iterable[Path]) -> list[Path]:
    """Without the folders that do not exist yet."""
    return [place for place in places if not is_plain(place) or place.exists()]


def _in_repository(place: Path, base: Path) -> Listing:
    folder = repository_of(place) or base
    label = git_refs.PREFIX + label_for(folder, base)
    if not folder.is_dir():
        cause = "no such folder. `git:` takes a repository on this computer, so clone a remote one first"
        return [], [Problem(path=label, message=cause)]
    return git_refs.repository_items(folder, label)
