"""The folder that `build` writes to. A list in it says which files are ours; no other is ever replaced or removed."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from agentscope_site.archive.cache import name_for
from agentscope_site.plugin.unlisted_site import files_of_unlisted_site

_MANIFEST = ".agentscope-site"
_STAGING = ".agentscope-building"


class OutputFolderError(Exception):
    pass


class _Manifest(BaseModel):
    files: dict[str, int]  # sizes, by path in the folder
    stamps: dict[str, str] = {}  # of runs' folders, by path


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    manifest: _Manifest

    @property
    def staging(self) -> Path:
        """Where the new site is built, so that the old one stays until that is whole."""
        return self.path / _STAGING / "site"

    @property
    def holds_a_site(self) -> bool:
        return bool(self.manifest.files)

    @cached_property
    def standing(self) -> dict[str, str]:
        """The stamps of the runs' folders that are still as the last build left them."""
        if not self.manifest.stamps:
            return {}
        built_at = (self.path / _MANIFEST).stat().st_mtime_ns
        touched = {_folder_of(name) for name in self.manifest.files if not self._is_as_written(name, built_at)}
        return {folder: stamp for folder, stamp in self.manifest.stamps.items() if folder not in touched}

    def take_staged_site(self, stamps: dict[str, str]) -> None:
        """`stamps` are those of all the new site's runs. The standing ones among them were not staged."""
        kept_stamps = dict(stamps.items() & self.standing.items())
        kept = {name: size for name, size in self.manifest.files.items() if _folder_of(name) in kept_stamps}
        staged = _sizes(self.staging)
        self._require_room_for(staged)
        # Listed first, so that files which a killed build has already moved are still known as ours.
        self._record(_Manifest(files=self.manifest.files | staged, stamps=kept_stamps))
        for name in self.manifest.files.keys() - staged.keys() - kept.keys():
            self._remove(name)
        for name in staged:
            self._move_in(name)
        self._record(_Manifest(files=dict(sorted((kept | staged).items())), stamps=stamps))

    def _is_as_written(self, name: str, built_at: int) -> bool:
        try:
            status = (self.path / name).lstat()
        except OSError:
            return False
        return status.st_size == self.manifest.files[name] and status.st_mtime_ns < built_at

    def _require_room_for(self, staged: dict[str, int]) -> None:
        names = {name for name in staged if name not in self.manifest.files or (self.path / name).is_dir()}
        folders = {parent for name in staged for parent in PurePosixPath(name).parents}
        in_the_way = [self.path / name for name in names if os.path.lexists(self.path / name)]
        in_the_way += [path for name in folders if (path := self.path / name).is_symlink() or path.is_file()]
        if in_the_way:
            raise OutputFolderError(
                f"{min(in_the_way)} stands where the site would, and no build wrote it. Move it, and build again."
            )

    def _move_in(self, name: str) -> None:
        source, target = self.staging / name, self.path / name
        if not (target.is_file() and filecmp.cmp(source, target, shallow=False)):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)

    def _remove(self, name: str) -> None:
        path = self.path / name
        is_inside = path.is_relative_to(self.path) and path.resolve() == path
        if is_inside and path.is_file():
            path.unlink()
            with suppress(OSError):  # a folder that holds anything else stays
                for folder in PurePosixPath(name).parents[:-1]:
                    (self.path / folder).rmdir()

    def _record(self, manifest: _Manifest) -> None:
        draft = self.path / _STAGING / _MANIFEST
        draft.write_bytes(manifest.model_dump_json().encode())
        draft.replace(self.path / _MANIFEST)


@contextmanager
def open_output(path: Path) -> Iterator[OutputFolder]:
    """One build at a time has the folder."""
    path = path.resolve()
    path.mkdir(parents=True, exist_ok=True)
    with FileLock(Path(tempfile.gettempdir(), f"agentscope-site-{name_for(str(path))}.lock")):
        output = OutputFolder(path, _read_manifest(path))
        shutil.rmtree(path / _STAGING, ignore_errors=True)
        try:
            yield output
        finally:
            shutil.rmtree(path / _STAGING, ignore_errors=True)


def _read_manifest(folder: Path) -> _Manifest:
    try:
        return _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    except ValidationError:
        return _Manifest(files=dict.fromkeys(files_of_unlisted_site(folder), 0))
    except FileNotFoundError:
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise OutputFolderError(f"{folder} holds other files, and no site. Choose an empty folder.") from None
        return _Manifest(files={})


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def _sizes(folder: Path) -> dict[str, int]:
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
