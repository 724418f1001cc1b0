"""What GitHub Actions tells a job, and what a job tells it."""

import os
import re
from pathlib import Path

from pydantic import ValidationError

from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host_records import Event


def event() -> Event:
    """An empty one outside a job."""
    try:
        return Event.model_validate_json(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValidationError):
        return Event()


def number_input(name: str) -> int | None:
    text = str((event().inputs or {}).get(name) or "").strip()
    if text and not text.isdecimal():
        raise PublishingError(f"the input {name} must be a number")
    return int(text) if text else None


def is_job() -> bool:
    return bool(os.environ.get("GITHUB_ACTIONS"))


def repository() -> str | None:
    name = os.environ.get("GITHUB_REPOSITORY", "")
    return name if re.fullmatch(r"[\w.-]+/[\w.-]+", name) else None


def job_id() -> int | None:
    text = os.environ.get("GITHUB_RUN_ID", "")
    return int(text) if text.isdecimal() and repository() else None


def is_in_workflow(name: str) -> bool:
    return os.environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0].endswith(f"/{name}")


def actor() -> str | None:
    return os.environ.get("GITHUB_ACTOR") or None


def pull_request() -> int | None:
    started_by = event()
    if started_by.pull_request:
        return started_by.pull_request.number
    if started_by.issue_pull is not None:
        return started_by.issue_number
    ref = re.fullmatch(r"refs/pull/(\d+)/(?:merge|head)", os.environ.get("GITHUB_REF", ""))
    return started_by.number or (int(ref[1]) if ref else None)


def has_read_only_token() -> bool:
    """Pull requests from forks and from Dependabot get one, whatever the workflow asks for."""
    pull = event().pull_request
    from_fork = pull is not None and "head" in pull.model_fields_set and pull.head.repository != repository()
    return from_fork or actor() == "dependabot[bot]"


def set_output(name: str, value: str) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}")


def write_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text + "\n")
