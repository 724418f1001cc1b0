"""Looks files up in a site that keeps changing, for pages that may be a moment behind it."""

import threading
import time
from dataclasses import dataclass, field

from agentscope_site.archive.cache import checksum
from agentscope_site.archive.entries import PAGE, Files
from agentscope_site.archive.site import RunFolder, Site

_FOLDERS_KEPT = 12
_SECONDS_KEPT = 30


@dataclass
class ServedFiles:
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _folders: dict[tuple[str, str], Files] = field(default_factory=dict)  # by path and stamp; the latest last
    _site: Site | None = None
    _outdated: dict[str, tuple[float, bytes]] = field(default_factory=dict)  # with the time at which to drop each

    def has(self, site: Site, page: str) -> bool:
        return self.version(site, page) is not None

    def version(self, site: Site, page: str) -> str | None:
        """Changes when the page does, and renders nothing."""
        if page in site.files:
            return checksum(site.files[page])
        path, _, name = page.rpartition("/")
        return site.stamp(site.folders[path]) if name == PAGE and path in site.folders else None

    def get(self, site: Site, name: str) -> bytes | None:
        self._move_on_to(site)
        if name in site.files:
            return site.files[name]
        if folder := site.folders.get(name.rpartition("/")[0]):
            return self._in_folder(site, folder, name)
        _, data = self._outdated.get(name, (0, None))
        return data

    def _move_on_to(self, site: Site) -> None:
        """An index that has not heard of the new site yet still asks for the old one's data files."""
        with self._lock:
            previous, self._site, now = self._site, site, time.monotonic()
            if previous is None or previous is site:
                return
            if previous.look != site.look:
                self._outdated, self._folders = {}, {}
                return
            gone = (name for name in previous.files.keys() - site.files.keys() if name.endswith(".js"))
            self._outdated = {name: kept for name, kept in self._outdated.items() if kept[0] > now}
            self._outdated |= {name: (now + _SECONDS_KEPT, previous.files[name]) for name in gone}

    def _in_folder(self, site: Site, folder: RunFolder, name: str) -> bytes | None:
        """A run's open page may also ask for the side files of an earlier rendering."""
        key = folder.path, site.stamp(folder)
        files = self._folders.get(key) or site.fill_now(folder)
        with self._lock:
            self._folders.pop(key, None)
            self._folders = dict([*self._folders.items(), (key, files)][-_FOLDERS_KEPT:])
            renderings = list(self._folders.values())
        if name.endswith(PAGE):
            return files.get(name)
        return next((files[name] for files in reversed(renderings) if name in files), None)
