"""The one shape that every trace format is read into.

Only named fields are kept, so an unknown field that holds a key can never be published.
What a format does not record is None: never 0, "unknown" or a file's modification time.
"""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, PrivateAttr

# Ids become folder names and anchors, and addresses become links, so their form is checked.
RunId = Annotated[str, Field(pattern=r"^[0-9a-f][0-9a-f-]{11,63}$")]
StepId = Annotated[str, Field(pattern=r"^s-[A-Za-z0-9_-]{1,80}$")]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s<>\"'`()\[\]\\]+$")]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

StepKind = Literal["prompt", "message", "thought", "tool", "event"]
ToolKind = Literal["shell", "read", "search", "edit", "web", "agent", "plan", "other"]
# "error": it ran and failed. "rejected": its arguments were refused. "denied": a person or sandbox stopped it.
# "pending": no result was recorded, or the command was still running.
ToolStatus = Literal["ok", "error", "rejected", "unknown-tool", "denied", "interrupted", "pending"]
EventKind = Literal["error", "model-error", "parse-error", "limit", "interruption", "compaction", "note"]
Risk = Literal["low", "medium", "high"]


class Record(BaseModel):
    model_config = ConfigDict(extra="ignore", defer_build=True)


class FileEdit(Record):
    path: str
    change: Literal["add", "update", "delete", "write"] = Field(
        default="update", description="`write` replaced a whole file that may or may not have existed."
    )
    diff: str | None = Field(default=None, description="Unified-diff lines without file headers; `@@` is optional.")
    moved_from: str | None = None


class ToolCall(Record):
    """A call together with its result."""

    name: str
    kind: ToolKind = "other"
    status: ToolStatus = "ok"
    command: str | None = Field(default=None, description="The shell line.")
    cwd: str | None = Field(default=None, description="Where the call ran, if that differs from the run's folder.")
    target: str | None = Field(default=None, description="The file read or edited, or the pattern, address or task.")
    arguments: str | None = Field(default=None, description="The other arguments, as decoded `name: value` lines.")
    edits: list[FileEdit] = Field(default_factory=list, description="They took effect only if the status is `ok`.")
    output: str | None = Field(default=None, description="With the output of later polls of the same command.")
    exit_code: int | None = Field(default=None, description="0 too where the format flags every non-zero exit.")
    background: bool = False
    transcript_missing: bool = Field(default=False, description="A sub-agent ran, but its steps were not found.")
    declared_outcome: Literal["passed", "failed"] | None = Field(
        default=None, description="The trace itself labels this call a passed or failed test."
    )

    @property
    def was_refused(self) -> bool:
        """It never ran."""
        return self.status in ("denied", "rejected", "unknown-tool")


class Step(Record):
    id: StepId = Field(description="The anchor: unique in the run, and unchanged when the trace grows.")
    former_ids: list[StepId] = Field(default_factory=list, description="Anchors of steps that this one stands for.")
    kind: StepKind
    at: datetime | None = Field(default=None, description="Without a zone where the trace names none.")
    time_of_day: str | None = Field(default=None, description="As written, where the trace gives no date with it.")
    duration_s: Amount | None = None
    text: str | None = Field(default=None, description="The words; for a tool call, the agent's description of it.")
    tool: ToolCall | None = None
    event: EventKind | None = None
    notes: list[str] = Field(default_factory=list, description="Evidence notes written by the producer.")
    declared_risk: Risk | None = None
    trace_id: str | None = None
    span_id: str | None = None
    rewound: bool = Field(default=False, description="The user took this turn back. What it did to files may remain.")
    secrets: NonNegativeInt = Field(default=0, description="Credentials that redaction removed from this step.")
    children: list["Step"] = Field(default_factory=list, description="The steps of the sub-agent that it started.")

    def walk(self) -> Iterator["Step"]:
        yield self
        for child in self.children:
            yield from child.walk()


class ModelUsage(Record):
    """The tokens of one model, split the way they are priced."""

    model: str | None = None
    input: NonNegativeInt = Field(default=0, description="Cache reads and writes included.")
    output: NonNegativeInt = Field(default=0, description="Reasoning included.")
    cache_read: NonNegativeInt = 0
    cache_write: NonNegativeInt = 0
    cache_write_1h: NonNegativeInt = Field(default=0, description="The part of `cache_write` that is kept for an hour.")


class Tokens(Record):
    input: NonNegativeInt | None = Field(default=None, description="Cached input included.")
    output: NonNegativeInt | None = None
    estimated: bool = False
    by_model: list[ModelUsage] = Field(default_factory=list, description="Where the trace tells cached input apart.")

    @property
    def cache_read(self) -> int | None:
        return sum(usage.cache_read for usage in self.by_model) if self.by_model else None

    @property
    def cache_write(self) -> int | None:
        return sum(usage.cache_write for usage in self.by_model) if self.by_model else None


class Notice(Record):
    """Something in a readable file that was damaged or not understood."""

    message: str
    line: PositiveInt | None = None
    hides_activity: bool = Field(default=False, description="What was skipped may have held commands or edits.")


class SelfReport(Record):
    """What the trace says of itself. Shown as such, and never used for the score."""

    status: str | None = None
    score: Amount | None = None


class Benchmark(Record):
    """A benchmark's own verdict on the run."""

    name: str
    reward: Annotated[float, Field(allow_inf_nan=False)] | None = None
    detail: str | None = None


class Origin(Record):
    """Where the run's work went."""

    repository: str | None = None
    commit: str | None = None
    commit_url: WebAddress | None = None
    pr: PositiveInt | None = None
    pr_url: WebAddress | None = None
    ci_url: WebAddress | None = None
    from_fork: bool = False
    publisher: str | None = Field(default=None, description="Who stored the run: a git name, or a CI job's actor.")


class Run(Record):
    id: RunId
    format: str
    title: str
    agent: str
    source: str = Field(default="", description="The file that it was read from.")
    model: str | None = None
    cwd: str | None = None
    branch: str | None = None
    started_at: datetime | None = None
    duration_s: Amount | None = None
    cost_usd: Amount | None = Field(default=None, description="As the trace records it. Estimates are never stored.")
    tokens: Tokens = Field(default_factory=Tokens)
    steps: list[Step] = Field(default_factory=list)
    ended_by: StepId | None = Field(default=None, description="The error or limit event on which the run ended.")
    submitted: list[FileEdit] = Field(default_factory=list, description="The final patch, where one is recorded.")
    notices: list[Notice] = Field(default_factory=list)
    self_report: SelfReport | None = None
    benchmark: Benchmark | None = None
    origin: Origin = Field(default_factory=Origin)
    aliases: list[RunId] = Field(default_factory=list, description="Ids of runs that are part of this one.")
    lineage: str | None = Field(default=None, description="A hash shared by sessions that open with the same rows.")
    redactions: NonNegativeInt = Field(default=0, description="Values that redaction replaced with a marker.")
    # Known only from the other runs of an archive, so it is not stored.
    _project: str | None = PrivateAttr(default=None)

    def walk(self) -> Iterator[Step]:
        """Every step, a sub-agent's right after the call that started it. Step numbers count these from 1."""
        for step in self.steps:
            yield from step.walk()

    @property
    def checkout(self) -> str | None:
        """The run's folder or, where that is a work tree kept in a usual place, the folder that stands for them all."""
        return _main_checkout(normal_path(self.cwd)) if self.cwd else None

    @property
    def project(self) -> str | None:
        """The name of the repository, or else of its folder."""
        if named := self._project or posixpath.basename(self.origin.repository or ""):
            return named
        folders = (self.checkout or "").split("/")
        # A numbered folder says nothing without its parent.
        name = "/".join(folders[-2:]) if folders[-1].isdigit() else folders[-1]
        return name if name not in ("", ".", "~") else None

    def join_project(self, name: str) -> None:
        self._project = name

    def relative(self, path: str, cwd: str | None = None) -> str:
        """`path`, as seen from `cwd`, relative to the run's folder. One outside that folder stays absolute.

        A file has one name in a checkout and in the work trees inside it.
        """
        path = self._located(path, cwd)
        if not self.cwd:
            return path
        root = normal_path(self.cwd)
        if root[1:2] == ":":
            path = normal_path(_GIT_BASH_DRIVE.sub(r"\1:/", path))
        for top in (root, _main_checkout(root)) if _INNER_TREE.search(root) else (root,):
            if (inside := f"{path}/".removeprefix(f"{top.rstrip('/')}/")) != f"{path}/":
                return _without_work_tree(f"/{inside}").strip("/") or "."
        return path

    def work_tree(self, path: str, cwd: str | None = None) -> str:
        """What `relative` leaves out: the work tree that `path` lies in, as `.worktrees/x`. Empty for the checkout."""
        trees = _INNER_TREE.findall(self._located(path, cwd))
        return trees[-1].lstrip("/") if trees else ""

    def _located(self, path: str, cwd: str | None) -> str:
        for base in (cwd, self.cwd):
            if base and not is_absolute(path):
                path = f"{base}/{path}"
        return normal_path(path)


class Problem(Record):
    """A file that could not be read."""

    path: str
    line: PositiveInt | None = None
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


# Redaction turns a home folder into "~".
_ABSOLUTE = re.compile(r"[/\\]|~(?:[/\\]|$)|[A-Za-z]:[/\\]")
_GIT_BASH_DRIVE = re.compile(r"^/([A-Za-z])/")
# Work trees lie inside the checkout, beside it, or in a tool's own folder under the repository's name.
_INNER_TREE = re.compile(r"/(?:\.claude/worktrees|\.gemini/worktrees|\.worktrees|\.trees)/[^/]+")
_SIBLING_TREE = re.compile(r"(?<=[^/])[._-]worktrees/")
_MANAGED_TREES = re.compile(
    r"(?:~/\.?worktrees|.*/(?:\.codex/worktrees/[^/]+|\.cursor/worktrees|\.claude-worktrees|conductor/workspaces))/[^/]+"
)


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def normal_path(path: str) -> str:
    """One spelling for a path from any platform, whatever platform builds the site."""
    path = posixpath.normpath(path.replace("\\", "/").removeprefix("//?/"))
    return path[0].upper() + path[1:] if path[1:3] in (":", ":/") else path


def _main_checkout(folder: str) -> str:
    if managed := _MANAGED_TREES.match(folder):
        return managed[0]
    tree = _INNER_TREE.search(folder) or _SIBLING_TREE.search(folder)
    return folder[: tree.start()] if tree else folder


def _without_work_tree(path: str) -> str:
    tree = _INNER_TREE.match(path)
    return path[tree.end() :] if tree else path
