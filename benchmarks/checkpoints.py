"""The answer key in a repository that uses Entire: which sessions each commit's trailer names."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

_FIRST_MESSAGE = re.compile(rb'"uuid":"[^"]*",(?:[^\n]*?,)?"timestamp":"([^"]*)"')  # its time, in Claude Code's rows
_DAY = re.compile(r"^\d{4}-\d\d-\d\d-")  # Entire's first versions gave a session a new id each day


@dataclass(frozen=True)
class Recording:
    """One session, as it was stored for one commit."""

    session: str
    blob: str
    size: int
    files: frozenset[str]  # those of the commit that Entire saw it touch
    alone: bool  # Entire's own count finds no line by anyone else in the commit


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True).stdout


def recordings(repository):
    """By checkpoint, from the branch layout."""
    refs = git(repository, "for-each-ref", "--format=%(refname)").decode().split()
    branch = next(ref for ref in refs if ref.endswith("entire/checkpoints/v1"))
    blobs = {}
    for row in git(repository, "ls-tree", "-r", branch).decode().splitlines():
        _mode, _kind, blob, path = row.split(maxsplit=3)
        blobs[path] = blob
    sizes = _sizes(repository)
    found = {}
    for path, blob in blobs.items():
        transcript = re.fullmatch(r"((\w\w)/(\w{10})/(?:\d+/)?)full\.jsonl", path)
        if not transcript or blobs.get(f"{transcript[1]}metadata.json") not in sizes:
            continue
        metadata = json.loads(git(repository, "cat-file", "blob", blobs[f"{transcript[1]}metadata.json"]))
        counts = metadata.get("initial_attribution") or {}
        by_others = sum(counts.get(f"human_{how}", 1) for how in ("added", "modified", "removed"))
        files = frozenset(metadata.get("files_touched") or ())
        session = _DAY.sub("", metadata["session_id"])
        recording = Recording(session, blob, sizes.get(blob, 0), files, alone=by_others == 0)
        found.setdefault(transcript[2] + transcript[3], []).append(recording)
    return found


def _sizes(repository):
    """A copy of a repository may lack its largest files."""
    rows = git(repository, "cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)")
    return {name: int(size) for name, size in map(str.split, rows.decode().splitlines())}


def extract(repository, checkpoints, folder: Path):
    """Writes each session once, from all that was stored of it."""
    everything = [recording for each in checkpoints.values() for recording in each if recording.size]
    copies = {}
    for recording in sorted(everything, key=lambda each: each.size):
        copies.setdefault(recording.session, []).append(recording.blob)
    folder.mkdir(parents=True, exist_ok=True)
    for session, blobs in copies.items():
        path = folder / f"{Path(session).name}.jsonl"
        if not path.exists():
            path.write_bytes(_joined(git(repository, "cat-file", "blob", blob) for blob in blobs))


def _joined(shortest_first):
    """A checkpoint repeats its session from the start, but Entire's first versions stored only what was new."""
    by_start = {}
    for transcript in shortest_first:
        start = _FIRST_MESSAGE.search(transcript)
        by_start[start[1] if start else b""] = transcript
    parts = [by_start[start] for start in sorted(by_start)]
    if len(parts) == 1:
        return parts[0]
    return b"\n".join(dict.fromkeys(line for part in parts for line in part.splitlines()))


def commits(repository):
    """Each commit's hash and the checkpoints that it names, without merges, and once if it was rebased."""
    layout = "%H%x00%at %s%x00%(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)"
    log = git(repository, "log", "--exclude=*entire/*", "--all", "--no-merges", "--min-parents=1", f"--format={layout}")
    rows = (row.split("\0") for row in log.decode(errors="replace").split("\n") if row)
    return list({identity: (commit, named.split()) for commit, identity, named in rows}.values())
