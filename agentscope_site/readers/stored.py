"""The stored format, `<id>.run.json`: one redacted run with no analysis, or the tombstone of a removed one."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, ValidationError

from agentscope_site.model import Notice, Record, Run, RunId, Step
from agentscope_site.readers import limits
from agentscope_site.readers.errors import TraceError
from agentscope_site.readers.fields import Json
from agentscope_site.readers.trace import Trace

VERSION = 1
SUFFIX = ".run.json"
REVIEW_SUFFIX = ".review"  # such files lie beside the stored runs
REMOVED = "removed"  # the format of the run that stands for a tombstone
_VERSION_KEY = "agentscope_site_format"


class StoredRun(Record):
    """One redacted run."""

    agentscope_site_format: Literal[1]
    run: Run


class Tombstone(Record):
    """Takes the place of a removed run, so that it is not published again and its links explain."""

    agentscope_site_format: Literal[1]
    removed: RunId = Field(description="The id of the run.")


def recognise(trace: Trace) -> bool:
    return _VERSION_KEY in trace.head[0]


def read(trace: Trace) -> Iterator[Run]:
    for record in trace.records():
        run = parse(record)
        for _ in run.walk():
            trace.count_step()
        yield run


def parse(record: Json) -> Run:
    version = record.get(_VERSION_KEY)
    if type(version) is int and version > VERSION:
        raise TraceError(
            f"the run is stored in version {version} of the format, and this release reads up to version {VERSION}: "
            "upgrade agentscope-site"
        )
    try:
        if "removed" in record:
            return _removed_run(Tombstone.model_validate(record).removed)
        run = StoredRun.model_validate(record).run
    except ValidationError as error:
        fault = error.errors()[0]
        raise TraceError(f"the stored run's {'.'.join(map(str, fault['loc'][:8]))} is not valid") from None
    if cause := _inconsistency(run):
        raise TraceError(f"the stored run is not valid: {cause}")
    return run


def _removed_run(run_id: str) -> Run:
    notice = Notice(message="A maintainer removed this run from the archive.")
    return Run(id=run_id, format=REMOVED, title="This run was removed", agent="None", notices=[notice])


def _inconsistency(run: Run) -> str | None:
    """What the readers guarantee, and the model's types cannot say."""
    steps = list(run.walk())
    ids = {step.id for step in steps}
    moments = [at for at in (run.started_at, *(step.at for step in steps)) if at]
    faults = {
        "it has no steps": not steps,
        "two steps have one id": len(ids) < len(steps),
        "ended_by names no step": run.ended_by is not None and run.ended_by not in ids,
        "a step's kind and its tool disagree": any((step.kind == "tool") != bool(step.tool) for step in steps),
        "a time is out of range": any(at.year in (1, 9999) for at in moments),
        "its sub-agents are nested too deeply": _depth(run.steps) > limits.MAX_AGENT_DEPTH + 2,
    }
    return next((cause for cause, found in faults.items() if found), None)


def _depth(steps: list[Step]) -> int:
    return max((1 + _depth(step.children) for step in steps), default=0)
