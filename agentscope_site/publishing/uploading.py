"""Prepares a job's traces for the artifact that carries them to the ingest workflow."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.model import Origin, Problem, Run
from agentscope_site.publishing import actions
from agentscope_site.publishing.bundles import ARTIFACT_PREFIX
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.packing import write_packed
from agentscope_site.readers.reading import read_item
from agentscope_site.settings import Settings
from agentscope_site.sources import places


@dataclass(frozen=True)
class Upload:
    name: str
    folder: Path
    runs: int
    problems: list[Problem]


def prepare_upload(runs: Iterable[Run]) -> Upload:
    origin = Origin(pr=actions.pull_request())
    folder = Path(tempfile.mkdtemp(prefix="agentscope-", dir=os.environ.get("RUNNER_TEMP")))
    written, problems = write_packed((run.model_copy(update={"origin": origin}) for run in runs), folder)
    # Names must differ across a matrix, across attempts and across two uses in one job.
    job = "-".join(os.environ.get(name, "") for name in ("GITHUB_JOB", "GITHUB_RUN_ATTEMPT"))
    return Upload(f"{ARTIFACT_PREFIX}{job}-{secrets.token_hex(4)}", folder, len(written), problems)


def also_redacting(settings: Settings, variables: Sequence[str]) -> Settings:
    # A secret given in place of its name must not be echoed, and a misspelt name would redact nothing.
    if unset := [str(number) for number, name in enumerate(variables, 1) if name not in os.environ]:
        raise PublishingError(f"--redact-env: name {', '.join(unset)} is not a variable of this step. Set it in `env`")
    redact = settings.redact.model_copy(update={"env": (*settings.redact.env, *variables)})
    return settings.model_copy(update={"redact": redact})


def changed_traces(settings: Settings, root: Path) -> list[Path]:
    """The committed traces that the job's pull request changes."""
    if (pr := actions.pull_request()) is None:
        raise PublishingError("--changed needs a pull request's event")
    changed = {root / file.filename for file in Host.of_job().pull_files(pr)}
    items, _ = places.find(places.present(filter(places.is_plain, settings.traces)), settings.exclude, root)
    return [item.path for item in items if item.path.resolve() in changed and not read_item(item).passed_over]
