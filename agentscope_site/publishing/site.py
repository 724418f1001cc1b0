"""The project's site as the workflows build it: whether it may be, and with what."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.publishing import exposure, layout
from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.deploying import ARCHIVE_FOLDER, Stamp, key_id, served_stamp
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host import Host
from agentscope_site.settings import Settings
from agentscope_site.site_key import SiteKeyError, key_from_environment


@dataclass(frozen=True)
class Site:
    settings: Settings
    url: str | None
    root: Path | None  # the folder of mkdocs.yml
    on_pages: bool  # or else a download
    may_be_public: bool  # the user accepts a public site of private runs

    def refusal(self, host: Host, destination: Destination) -> str | None:
        """Why it may not be deployed, if it may not."""
        if not self.root or self.root / ARCHIVE_FOLDER not in self.settings.traces:
            return f"mkdocs.yml must list {ARCHIVE_FOLDER} in the agentscope plugin's `traces`."
        is_safe = self.may_be_public or self.settings.encrypt
        return exposure.site_refusal(host, destination, on_pages=self.on_pages, may_be_public=is_safe)

    def other_address(self, host: Host) -> str | None:
        """Where Pages serves it, if that is not at `url`."""
        if not self.on_pages or host.pages is None:
            return None
        served, configured = (_without_scheme(url) for url in (host.pages.html_url, self.url or ""))
        return None if served == configured else host.pages.html_url

    def build(self, destination: Destination, output: Path, config: Path | None) -> Stamp:
        """With the archive's newest commit."""
        key = site_key(self.settings)
        with destination.open(whole=True) as branch:
            _export(branch, (self.root or Path()) / ARCHIVE_FOLDER)
        arguments = ["--site-dir", str(output.absolute()), *(["--config-file", str(config)] if config else [])]
        if subprocess.run([sys.executable, "-P", "-m", "mkdocs", "build", *arguments]).returncode:
            raise PublishingError("`mkdocs build` failed")
        stamp = Stamp(archive=branch.tip or "", key_id=key_id(key))
        stamp.write(output)
        return stamp

    def serves_other_key(self, own_key_id: str | None) -> bool:
        """Whether links with this key do not open the live site, as far as that can be read."""
        stamp = served_stamp(self.url) if self.on_pages and self.url and own_key_id else None
        return stamp is not None and stamp.key_id != own_key_id


def site_key(settings: Settings) -> str | None:
    try:
        return key_from_environment() if settings.encrypt else None
    except SiteKeyError as error:
        raise PublishingError(str(error)) from None


def _without_scheme(url: str) -> str:
    return url.partition("://")[2].rstrip("/").lower()


def _export(branch: Branch, folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    branch.export(layout.RUNS, folder)
    (folder / layout.REVIEWS).mkdir()
    branch.export(layout.REVIEWS, folder / layout.REVIEWS)
