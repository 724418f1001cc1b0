"""The runs in a repository's refs: our archive branch, and Entire's checkpoints in both layouts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from agentscope_site.model import Problem, Run
from agentscope_site.sources.items import HeldItem, Item, Listing, SourceError, require_within_limit
from agentscope_site.sources.repository import Ref, Repository

PREFIX = "git:"
ARCHIVE_BRANCH = "agentscope-traces"

_ENTIRE_BRANCH = "entire/checkpoints/v1"
_ENTIRE_REFS = "refs/entire/checkpoints"
_STORED_RUN = re.compile(r"runs/[0-9a-f]{2}/[0-9a-f-]+\.run\.json")
# A transcript over 50 MiB goes on in full.jsonl.001 and so on.
_TRANSCRIPT = re.compile(r"((?:.*/)?)full\.jsonl(?:\.\d{3})?")
_FILE_NAME = re.compile(r"\w[\w.-]{0,150}", re.ASCII)
_MAX_METADATA_BYTES = 2**20
_NO_REFS = (
    f"the repository has no branch {ARCHIVE_BRANCH} or {_ENTIRE_BRANCH}, and no refs under {_ENTIRE_REFS}. "
    "If its remote has them, fetch them first; `git clone --mirror` brings them all"
)


@dataclass(frozen=True)
class BlobItem(HeldItem):
    repository: Repository
    blobs: tuple[str, ...]  # the parts of one transcript
    branch: str | None = None
    model: str | None = None

    def fetch(self) -> bytes:
        require_within_limit(self.size)
        contents = self.repository.contents(self.blobs)
        if not contents.keys() >= set(self.blobs):
            raise SourceError("the repository lists this file, but lacks its content")
        return b"\n".join(contents[blob] for blob in self.blobs)

    def complete(self, run: Run) -> None:
        run.branch = run.branch or self.branch
        run.model = run.model or self.model


def repository_items(folder: Path, label: str = "") -> Listing:
    repository, label = Repository(folder), label or f"{PREFIX}{folder.as_posix()}"
    try:
        ours = repository.refs(*_branch_patterns(ARCHIVE_BRANCH))
        entires = repository.refs(*_branch_patterns(_ENTIRE_BRANCH), _ENTIRE_REFS)
        if not ours and not entires:
            raise SourceError(_NO_REFS)
        return list(_listed(repository, label, tuple(ours), tuple(entires))), []
    except SourceError as error:
        return [], [Problem(path=label, message=str(error))]


def archive_items(folder: Path, branch: str = ARCHIVE_BRANCH) -> list[Item]:
    """The runs of the archive branch, here and as last fetched. Raises SourceError if git cannot read them."""
    repository = Repository(folder)
    return _stored_runs(repository, f"{PREFIX}{branch}", repository.refs(*_branch_patterns(branch)))


@lru_cache(maxsize=8)
def _listed(repository: Repository, label: str, ours: Sequence[Ref], entires: Sequence[Ref]) -> tuple[Item, ...]:
    """Remembered while the refs stay the same: `serve` asks every second."""
    return (*_stored_runs(repository, label, ours), *_checkpoints(repository, label, entires))


def _branch_patterns(branch: str) -> tuple[str, str]:
    return f"refs/heads/{branch}", f"refs/remotes/*/{branch}"


def _stored_runs(repository: Repository, label: str, refs: Sequence[Ref]) -> list[Item]:
    # The newest ref decides, so that a stale one cannot bring back a run that was removed.
    newest: dict[str, tuple[str, Ref]] = {}
    for ref, files in repository.files(refs).items():
        for path in filter(_STORED_RUN.fullmatch, files):
            newest.setdefault(path, (files[path], ref))
    sizes = repository.sizes(blob for blob, _ in newest.values())
    return [
        BlobItem(
            path=Path(path),
            label=f"{label}#{path}",
            named=False,
            version=blob,
            listed_size=sizes.get(blob, 0),
            listed_time=ref.time,
            repository=repository,
            blobs=(blob,),
        )
        for path, (blob, ref) in sorted(newest.items())
    ]


@dataclass(frozen=True)
class _Transcript:
    """One session as one checkpoint saved it."""

    name: str
    ref: Ref
    blobs: tuple[str, ...]
    metadata_blob: str


def _checkpoints(repository: Repository, label: str, refs: Sequence[Ref]) -> list[Item]:
    """Each checkpoint repeats its session from the start, so only a session's longest transcript is listed."""
    transcripts = [each for ref, files in repository.files(refs).items() for each in _transcripts(ref, files)]
    sizes = repository.sizes({blob for each in transcripts for blob in (*each.blobs, each.metadata_blob) if blob})
    metadata_blobs = {each.metadata_blob for each in transcripts}
    documents = repository.contents(blob for blob in metadata_blobs if 0 < sizes.get(blob, 0) <= _MAX_METADATA_BYTES)
    copies: dict[str, list[BlobItem]] = defaultdict(list)
    for transcript in transcripts:
        facts = _text_fields(documents.get(transcript.metadata_blob, b""))
        session = facts.get("session_id", "")
        item = BlobItem(
            # Cursor's only id is its file's name.
            path=Path(f"{session if _FILE_NAME.fullmatch(session) else 'full'}.jsonl"),
            label=f"{label}#{transcript.name}",
            named=False,
            version=" ".join((*transcript.blobs, transcript.metadata_blob)),
            listed_size=sum(sizes.get(blob, 0) for blob in transcript.blobs),
            listed_time=_unix_time(facts.get("created_at", "")) or transcript.ref.time,
            repository=repository,
            blobs=transcript.blobs,
            branch=facts.get("branch"),
            model=facts.get("model"),
        )
        copies[session if _is_real_id(session) else item.version].append(item)
    longest = (max(same, key=lambda item: (item.size, item.modified, item.label)) for same in copies.values())
    return sorted(longest, key=lambda item: item.label)


def _is_real_id(session: str) -> bool:
    """Entire writes "unknown" where it has no id, and its redaction can take one. Such sessions are not one."""
    return session not in ("", "unknown") and "REDACTED" not in session


def _transcripts(ref: Ref, files: dict[str, str]) -> Iterator[_Transcript]:
    parts: dict[str, list[str]] = defaultdict(list)
    for path in sorted(files):
        if found := _TRANSCRIPT.fullmatch(path):
            parts[found[1]].append(files[path])
    # On the branch, a path starts with its checkpoint's id. In the newer layout, the ref's name ends with it.
    checkpoint = f"{ref.name.rpartition('/')[2]}/" if ref.name.startswith(_ENTIRE_REFS) else ""
    for folder, blobs in parts.items():
        name = f"entire/{checkpoint}{folder}full.jsonl"
        yield _Transcript(name, ref, tuple(blobs), files.get(f"{folder}metadata.json", ""))


def _text_fields(document: bytes) -> dict[str, str]:
    """A transcript can be read without its metadata, so damaged metadata counts as none."""
    try:
        value: Any = json.loads(document)
    except (ValueError, RecursionError):
        return {}
    fields = value.items() if isinstance(value, dict) else ()
    return {name: text for name, text in fields if isinstance(text, str) and text and text.isprintable()}


def _unix_time(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return None
