"""Runs as files of the stored format."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from agentscope_site.model import Problem, Run
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.readers import stored
from agentscope_site.readers.errors import TraceError
from agentscope_site.readers.stored import StoredRun, Tombstone

MAX_RUN_BYTES = 50 * 1024 * 1024  # GitHub warns of a larger file, and refuses one of twice the size


@dataclass
class Packed:
    files: dict[str, bytes] = field(default_factory=dict)  # by run id
    problems: list[Problem] = field(default_factory=list)  # the runs that are too large


def pack(run: Run) -> bytes:
    """The same bytes for the same redacted run, wherever its file lay."""
    if run.format == stored.REMOVED:
        return tombstone(run.id)
    document = StoredRun(agentscope_site_format=1, run=run.model_copy(update={"source": ""}))
    data = document.model_dump_json(exclude_defaults=True, indent=1).encode() + b"\n"
    if len(data) > MAX_RUN_BYTES:
        raise PublishingError(f"run {run.id} is over the limit of {MAX_RUN_BYTES >> 20} MiB for a stored run")
    return data


def tombstone(run_id: str) -> bytes:
    return Tombstone(agentscope_site_format=1, removed=run_id).model_dump_json(indent=1).encode() + b"\n"


def unpack(data: bytes) -> Run:
    try:
        record = json.loads(data)
        if not isinstance(record, dict):
            raise TraceError("it is not a stored run")
        return stored.parse(record)
    except (ValueError, RecursionError):
        raise PublishingError("it is not valid JSON") from None
    except TraceError as error:
        raise PublishingError(error.message) from None


def file_name(run_id: str) -> str:
    return run_id + stored.SUFFIX


def pack_each(runs: Iterable[Run]) -> Packed:
    packed = Packed()
    for run in runs:
        try:
            packed.files[run.id] = pack(run)
        except PublishingError as error:
            packed.problems.append(Problem(path=run.source or file_name(run.id), message=str(error)))
    return packed


def write_packed(runs: Iterable[Run], folder: Path) -> tuple[list[Path], list[Problem]]:
    """Every run is redacted and packed before the first is written, so a failure of that leaves nothing behind."""
    packed = pack_each(runs)
    files = {folder / file_name(run_id): data for run_id, data in packed.files.items()}
    for path, data in files.items():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".tmp")
        try:
            partial.write_bytes(data)
            partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise PublishingError(f"{path} could not be written: {error.strerror}") from None
    return list(files), packed.problems


def json_schema() -> dict[str, Any]:
    schema = TypeAdapter(StoredRun | Tombstone).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Stored run, version 1", **schema}
