"""Writes a site's archive to disk."""

import os
from collections.abc import Mapping
from pathlib import Path

from agentscope_site.archive.entries import Files
from agentscope_site.archive.site import Site


def write_site(site: Site, site_dir: Path, standing: Mapping[str, str]) -> dict[str, str]:
    """Returns the stamp of each run's folder. One whose stamp is among `standing` exists already, and is left out."""
    stamps = {path: site.stamp(folder) for path, folder in site.folders.items()}
    for files in site.filled(folder for path, folder in site.folders.items() if standing.get(path) != stamps[path]):
        _write_files(site_dir, files)
    _write_files(site_dir, site.files)
    return stamps


def folder_size(folder: Path) -> int:
    return sum(Path(parent, name).stat().st_size for parent, _, names in os.walk(folder) for name in names)


def _write_files(site_dir: Path, files: Files) -> None:
    for parent in {name.rpartition("/")[0] for name in files}:
        (site_dir / parent).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (site_dir / name).write_bytes(data)
