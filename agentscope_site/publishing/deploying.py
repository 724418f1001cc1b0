"""Getting a built site onto Pages, and telling whether it took."""

import hashlib
import time
from pathlib import Path

import httpx
from pydantic import BaseModel, ValidationError

from agentscope_site.publishing.branch import MARK, Branch, open_branch
from agentscope_site.publishing.destination import git_token
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.host import Host

ARCHIVE_FOLDER = ".agentscope-archive"
SITE_WORKFLOW = "agentscope-site.yml"
INGEST_WORKFLOW = "agentscope-ingest.yml"
TRACES_WORKFLOW = "agentscope-traces.yml"
DEPLOYS_BRANCH = "agentscope-deploys"
_STAMP = "build.json"
_CACHED_FOR_S = 600  # how long Pages lets a response be cached
_LONGEST_DEPLOY_S, _POLL_S = 600, 5
_FAILED = ("deployment_failed", "deployment_content_failed", "deployment_cancelled", "deployment_lost")


class Stamp(BaseModel):
    """What a site says that it was built from."""

    archive: str  # the commit, or "" before the first run
    key_id: str | None = None

    def write(self, site: Path) -> None:
        (site / _STAMP).write_text(self.model_dump_json(exclude_none=True) + "\n", encoding="utf-8")


def key_id(key: str | None) -> str | None:
    """Tells two keys apart, and gives neither away."""
    return key and hashlib.sha256(f"agentscope-site key id {key}".encode()).hexdigest()[:12]


def served_stamp(site_url: str) -> Stamp | None:
    """The live site's. None where that cannot be read, as on an access-controlled site."""
    try:
        response = httpx.get(f"{site_url.rstrip('/')}/{_STAMP}", follow_redirects=True, timeout=10)
        return Stamp.model_validate_json(response.raise_for_status().content)
    except (httpx.HTTPError, ValidationError):
        return None


def deploy(host: Host, artifact_id: int) -> str:
    """Puts an uploaded site on Pages, and returns its address."""
    commit = _new_commit(artifact_id)
    deployment = host.start_deployment(artifact_id, commit)
    for _ in range(_LONGEST_DEPLOY_S // _POLL_S):
        status = host.deployment_status(deployment.id or commit)
        if status == "succeed":
            return deployment.page_url
        if status in _FAILED:
            raise PublishingError(f"Pages did not take the site: {status}")
        time.sleep(_POLL_S)
    raise PublishingError(f"Pages had not finished after {_LONGEST_DEPLOY_S // 60} minutes: {status}")


def _new_commit(artifact_id: int) -> str:
    """Pages names a deploy by a commit. It drops a second deploy of one, and refuses a name that is no commit.

    Neither the default branch nor the archive moves for every deploy, and the archive may be in another repository.
    """
    text = f"Pages needs a new commit for each deploy. This one is for artifact {artifact_id}. Do not merge it.\n"
    origin = Remote.find("origin")
    with open_branch(origin, DEPLOYS_BRANCH, git_token(origin)) as branch:
        branch.append(lambda: {MARK: text.encode()}, "Deploy the site")
        return branch.tip or ""


def is_served(site_url: str, commit: str) -> bool | None:
    """Polls for up to a minute. None where the site cannot be read."""
    for pause in (0, 5, 10, 15, 30):
        time.sleep(pause)
        if (stamp := served_stamp(site_url)) and stamp.archive == commit:
            return True
    return None if stamp is None else False


def last_deploy(host: Host, branch: Branch) -> float | None:
    """When the site was last deployed, if that deploy began after the archive's newest commit."""
    job = host.last_success(SITE_WORKFLOW)
    if job is None or job.created_at.timestamp() < branch.committed_at():
        return None
    return job.updated_at.timestamp()


def is_stale(site_url: str, branch: Branch, deployed_at: float) -> bool:
    """A deploy can report success and leave the old site up."""
    if time.time() - deployed_at <= _CACHED_FOR_S:
        return False
    stamp = served_stamp(site_url)
    return stamp is not None and stamp.archive != branch.tip
