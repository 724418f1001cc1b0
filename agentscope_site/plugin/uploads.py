"""Sorts out files that were imported together: which hold runs, which belong to those, and why the rest are refused."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pathspec import GitIgnoreSpec

from agentscope_site.archive.loading import load
from agentscope_site.archive.merging import Copy, merge
from agentscope_site.readers.ids import is_uuid
from agentscope_site.readers.reading import Reading
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.settings import Settings
from agentscope_site.sources.files import FileItem
from agentscope_site.sources.folders import label_for

_EXCLUDED = "the `exclude` setting matches it, so the archive would leave it out"


@dataclass(frozen=True)
class Upload:
    name: str  # as the user knows it
    place: Path  # in the scratch folder, and later among the imports

    @classmethod
    def save(cls, name: str, place: Path, data: bytes, scratch: Path) -> "Upload":
        return cls(name, _write_anew(scratch / _beside_its_session(place, data), data).relative_to(scratch))


@dataclass(frozen=True)
class Imported:
    run_ids: list[str]
    files: set[Path]  # the traces of those runs, and their companions
    errors: list[str]


def sort_out(uploads: Sequence[Upload], scratch: Path, settings: Settings, target: Path, base: Path) -> Imported:
    """The files are read as they will be in `target`, whose label is relative to `base`."""
    redactor, exclude = Redactor(settings.redact), GitIgnoreSpec.from_lines(settings.exclude)
    copies: list[Copy] = []
    files: set[Path] = set()
    causes: dict[Upload, str] = {}
    passed_over: dict[Upload, str] = {}
    for upload in uploads:
        path = scratch / upload.place
        reading = load(FileItem(path, upload.name, named=False), redactor)
        if reading.passed_over:
            passed_over[upload] = f"it holds no run of its own: it is {reading.passed_over}"
        elif exclude.match_file(upload.place) or exclude.match_file(label_for(target / upload.place, base)):
            causes[upload] = _EXCLUDED
        elif reading.runs:
            copies += map(Copy.of, reading.runs)
            files |= {path, *_companions(path, reading, scratch)}
        else:
            causes[upload] = _first_problem(reading)
    causes |= {upload: cause for upload, cause in passed_over.items() if not _came_along(upload, files)}
    run_ids = [choice.copies[0].id for choice in merge(copies)]
    return Imported(run_ids, files, [f"{upload.name}: {cause}" for upload, cause in causes.items()])


def keep(files: Iterable[Path], scratch: Path, target: Path) -> None:
    # The deepest go first, so that a scan never finds a session without its sub-agents.
    for path in sorted(files, key=lambda path: (-len(path.parts), path)):
        _write_anew(target / path.relative_to(scratch), path.read_bytes())


def _beside_its_session(place: Path, data: bytes) -> Path:
    """A file chooser drops the folders, but a Claude Code session looks for its sub-agents in one named for it."""
    if len(place.parts) > 1 or not place.match("agent-*.jsonl"):
        return place
    try:
        session_id = json.loads(data.partition(b"\n")[0])["sessionId"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return place
    return Path(session_id, "subagents", place) if is_uuid(str(session_id)) else place


def _companions(trace: Path, reading: Reading, scratch: Path) -> Iterator[Path]:
    for pattern in reading.lookups:
        for path in trace.parent.glob(pattern):
            if path.is_file() and path.resolve().is_relative_to(scratch):
                yield path.resolve()


def _came_along(upload: Upload, kept: set[Path]) -> bool:
    """Whether a file without runs lay in a dropped folder, or is named for a file that is kept."""
    stems = {path.name.partition(".")[0] for path in kept}
    return bool(kept) and (len(upload.place.parts) > 1 or upload.place.name.partition(".")[0] in stems)


def _first_problem(reading: Reading) -> str:
    problem = next(iter(reading.problems), None)
    if problem is None:
        return "it holds no run"
    return f"line {problem.line}: {problem.message}" if problem.line else problem.message


def _write_anew(wanted: Path, data: bytes) -> Path:
    """Under that name or, if another file has it, a free one like it."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    stem, dot, suffixes = wanted.name.partition(".")
    path, numbers = wanted, count(2)
    while not _write_unless_taken(path, data):
        path = wanted.with_name(f"{stem}-{next(numbers)}{dot}{suffixes}")
    return path


def _write_unless_taken(path: Path, data: bytes) -> bool:
    """Whether `path` now holds `data`."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return path.is_file() and path.read_bytes() == data
    try:
        path.write_bytes(data)
    except OSError:
        path.unlink()  # half a trace would be shown as a whole one
        raise
    return True
