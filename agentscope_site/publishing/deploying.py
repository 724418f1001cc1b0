"""The site's side of publishing: its copy of the archive, asking for a deploy, and whether one took."""

import json
import shutil
import time
from pathlib import Path

import httpx

from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.host import Host

ARCHIVE_FOLDER = ".agentscope-archive"
SITE_WORKFLOW = "agentscope-site.yml"
INGEST_WORKFLOW = "agentscope-ingest.yml"
_STAMP = "build.json"
_CACHED_FOR_S = 600  # how long Pages lets a response be cached


def export_archive(branch: Branch, folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    branch.export("runs", folder)


def stamp(site: Path, commit: str | None) -> None:
    (site / _STAMP).write_text(json.dumps({"archive": commit or ""}) + "\n", encoding="utf-8")


def served_commit(site_url: str) -> str | None:
    """The archive commit that the live site names. None where that cannot be read, as on a private site."""
    try:
        response = httpx.get(f"{site_url.rstrip('/')}/{_STAMP}", follow_redirects=True, timeout=10)
        return str(response.raise_for_status().json()["archive"])
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        return None


def is_served(site_url: str, commit: str) -> bool | None:
    """Polls for up to a minute. None where the site cannot be read."""
    for pause in (0, 5, 10, 15, 30):
        time.sleep(pause)
        if (served := served_commit(site_url)) == commit:
            return True
    return None if served is None else False


def other_address(host: Host, site_url: str | None) -> str | None:
    """Where Pages serves the site, if that is not at `site_url`."""
    address = host.pages.html_url if host.pages else ""
    served, configured = (url.partition("://")[2].rstrip("/").lower() for url in (address, site_url or ""))
    return None if served == configured else address


def last_deploy(host: Host, branch: Branch) -> float | None:
    """When the site was last deployed, if that deploy began after the archive's newest commit."""
    job = host.last_success(SITE_WORKFLOW)
    if job is None or job.created_at.timestamp() < branch.committed_at():
        return None
    return job.updated_at.timestamp()


def is_stale(site_url: str, branch: Branch, deployed_at: float) -> bool:
    """A deploy can report success and leave the old site up."""
    return time.time() - deployed_at > _CACHED_FOR_S and served_commit(site_url) not in (None, branch.tip)
