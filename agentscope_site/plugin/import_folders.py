"""Where imported files are kept, and which earlier imports belong with the traces that are being served."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path

import platformdirs

from agentscope_site.archive.cache import name_for
from agentscope_site.sources.places import is_plain

_AGENT_FOLDERS = {".claude", ".codex", ".gemini", ".openhands"}
_LARGEST_GUESS = 4  # paths
_MOST_GUESSED = 20  # `serve *.jsonl` may name thousands


@dataclass(frozen=True)
class ImportFolders:
    """Outside a project, each set of served paths has a folder of ours, and beside it a note of those paths."""

    traces: Sequence[Path]
    project_root: Path | None

    @property
    def target(self) -> Path:
        """The project's traces folder or, without one, a folder of our own. Never an agent's."""
        return self._project_folder() or _home() / _name(self._resolved)

    def make_target(self) -> Path:
        self.target.mkdir(parents=True, exist_ok=True)
        if self.target.parent == _home():
            _note(self.target).write_text(json.dumps(list(map(str, self._resolved))), encoding="utf-8")
        return self.target

    def shown(self) -> list[Path]:
        """The target, and the folders of imports made while any of these traces was served."""
        guesses = self._guessed_names()
        earlier = [folder for folder in _our_folders() if folder.name in guesses or self._shares_a_path(folder)]
        return list(dict.fromkeys([self.target, *earlier]))

    def unplaced(self) -> list[Path]:
        """Imports of the first release, which noted no paths, that may or may not belong here."""
        shown = self.shown()
        without_note = [folder for folder in _our_folders() if not _note(folder).exists()]
        return [folder for folder in without_note if folder not in shown and any(folder.glob("*"))]

    @cached_property
    def _resolved(self) -> list[Path]:
        return list(dict.fromkeys(path.resolve() if is_plain(path) else path for path in self.traces))

    def _project_folder(self) -> Path | None:
        if self.project_root is None:
            return None
        root = self.project_root.resolve()
        for folder in self._resolved:
            if folder.is_relative_to(root):
                is_agents = _AGENT_FOLDERS.intersection((root.name, *folder.relative_to(root).parts))
                may_become_a_folder = not folder.exists() and not folder.suffix
                if not is_agents and (folder.is_dir() or may_become_a_folder):
                    return folder
        return None

    def _shares_a_path(self, folder: Path) -> bool:
        try:
            noted = list(map(Path, json.loads(_note(folder).read_bytes())))
        except (OSError, ValueError):
            return False
        return _lies_in_any(noted, self._resolved) or _lies_in_any(self._resolved, noted)

    def _guessed_names(self) -> set[str]:
        """Without a note there is only the folder's name, a hash of the paths as they were spelt."""
        names = set()
        for paths in (self.traces, self._resolved):
            largest = _LARGEST_GUESS if len(paths) <= _MOST_GUESSED else 1
            for size in {*range(1, largest + 1), len(paths)}:
                names |= set(map(_name, combinations(paths, size)))
        return names


def _lies_in_any(paths: Sequence[Path], others: Sequence[Path]) -> bool:
    return not {folder for path in paths for folder in (path, *path.parents)}.isdisjoint(others)


def _home() -> Path:
    return platformdirs.user_data_path("agentscope-site") / "imports"


def _our_folders() -> list[Path]:
    return sorted(_home().glob("*/"))


def _name(paths: Sequence[Path]) -> str:
    return name_for(*sorted(map(str, paths)))[:12]


def _note(folder: Path) -> Path:
    return folder.with_suffix(".json")
