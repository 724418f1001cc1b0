"""Finds the items under files and folders."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from agentscope_site.model import Problem
from agentscope_site.sources import opencode, sqlite
from agentscope_site.sources.files import FileItem
from agentscope_site.sources.items import Item, Listing, SourceError

_NEVER_TRACES = frozenset({".git", "node_modules", "__pycache__", ".venv"})


def walk(paths: Sequence[Path], exclude: Sequence[str], base: Path, skip: Sequence[Path] = ()) -> Listing:
    """Each file once, in a fixed order, following links. `skip` names folders that we write ourselves."""
    excluded = GitIgnoreSpec.from_lines(exclude)
    seen = {_identity(folder.stat()) for folder in skip if folder.exists()}
    items: list[Item] = []
    problems: list[Problem] = []

    def visit(path: Path, label: str, inside: str) -> Iterator[tuple[Path, str, str]]:
        status = path.stat()
        is_folder = stat.S_ISDIR(status.st_mode)
        names = (name + "/" * is_folder for name in (inside, label))
        if _identity(status) in seen or (inside and exclude and any(map(excluded.match_file, names))):
            return
        seen.add(_identity(status))
        if is_folder:
            for name in sorted(set(os.listdir(path)) - _NEVER_TRACES, reverse=True):  # noqa: PTH208
                yield path / name, f"{label}/{_shown(name)}".removeprefix("./"), f"{inside}/{name}".lstrip("/")
        elif stat.S_ISREG(status.st_mode):
            items.extend(items_in_file(FileItem(path, label, named=not inside)))
        elif not inside:
            problems.append(Problem(path=label, message="not a regular file; save it to a file first"))

    # Named files go first, so that they count as named even where a named folder holds them too.
    pending = [(path, label_for(path, base), "") for path in sorted(paths, key=Path.is_dir)][::-1]
    while pending:
        path, label, inside = pending.pop()
        try:
            pending.extend(visit(path, label, inside))
        except SourceError as error:
            problems.append(Problem(path=label, message=str(error)))
        except OSError as error:
            if not inside or error.errno != errno.ELOOP:
                problems.append(Problem(path=label, message=f"cannot be opened: {error.strerror}"))
    return items, problems


def items_in_file(file: FileItem) -> Sequence[Item]:
    """A database holds many sessions. Any other file is one item, unless a better copy lies beside it."""
    if sqlite.is_database(file) or opencode.is_named_as_database(file.path):
        return opencode.sessions(file)
    # Codex unpacks a rollout to resume it, and the packed one is then out of date.
    is_outdated = file.path.suffix == ".zst" and file.path.with_suffix("").is_file()
    return [] if not file.named and (is_outdated or sqlite.is_side_file(file.path)) else [file]


def label_for(path: Path, base: Path) -> str:
    return _shown((path.relative_to(base) if path.is_relative_to(base) else path).as_posix())


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _shown(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
