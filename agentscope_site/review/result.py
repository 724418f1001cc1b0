"""What a review says. It is stored whole, so that its page outlives the branch: a new field must be optional."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt

from agentscope_site.analysis.result import Severity, Status
from agentscope_site.model import Problem, Record, RunId, StepId, WebAddress

State = Literal["failing", "untested", "changed-since", "unrecorded", "tested", "exempt"]
GRAVEST_STATES_FIRST: tuple[State, ...] = get_args(State)

_LONGEST_EXEMPT_PATCH = 20_000
_SAID_BY_STATES = (
    "failing-checks",
    "no-verification",
    "stale-verification",
    "untested-change",
    "inconclusive-verification",
)


class Pull(Record):
    number: PositiveInt
    title: str = ""
    url: WebAddress | None = None


class Citation(Record):
    """A step of a run."""

    run: RunId
    step: StepId
    number: PositiveInt = Field(description="As the run's page counts steps.")


class CitedCheck(Citation):
    command: str
    passed: bool
    is_test: bool = Field(default=True, description="False for a lint, a type check or a build.")
    result: str = Field(default="", description="How its outcome is known, such as `4 passed`.")


class Stretch(Record):
    """Consecutive rows of a file's patch that one step wrote, or that are in no run."""

    start: NonNegativeInt = Field(description="Counts the patch's lines from 0, `@@` lines included.")
    end: PositiveInt = Field(description="The row after its last.")
    edit: Citation | None = None
    prompt: StepId | None = Field(default=None, description="The request that led to the edit, in the same run.")


class LineCounts(Record):
    """Added and removed lines, without those that hold no word, or were only moved or laid out anew."""

    changed: NonNegativeInt = 0
    recorded: NonNegativeInt = 0


class ReviewedFile(Record):
    path: str
    state: State
    reason: str = Field(description="Why it has that state, as a clause. Backticks mark code.")
    lines: LineCounts = Field(default_factory=LineCounts)
    edit: Citation | None = Field(default=None, description="The last step that wrote part of its changes.")
    check: CitedCheck | None = Field(default=None, description="The check that failed, or the test that followed.")
    change: Literal["add", "update", "delete"] = "update"
    moved_from: str | None = None
    patch: str | None = Field(default=None, description="None if it was left out: by `content`, or for its size.")
    stretches: list[Stretch] = Field(default_factory=list)

    @property
    def evidence(self) -> Citation | None:
        """The step that shows its state."""
        return self.check if self.check and self.state in ("tested", "failing") else self.edit

    @property
    def needs_attention(self) -> bool:
        return self.state not in ("tested", "exempt")


class Prompt(Record):
    number: PositiveInt
    text: str = Field(description="Its opening; empty under `content: summary`.")


class ReviewedRun(Record):
    id: RunId
    title: str
    agent: str
    started_at: datetime | None = None
    lines: NonNegativeInt = Field(default=0, description="The lines of the diff that it wrote.")
    prompts: dict[StepId, Prompt] = Field(default_factory=dict, description="Those that a stretch names.")

    def without_prompts(self) -> "ReviewedRun":
        prompts = {step: Prompt(number=prompt.number, text="") for step, prompt in self.prompts.items()}
        return self.model_copy(update={"prompts": prompts})


class ReviewFinding(Record):
    """A run's finding that still holds for this code."""

    rule: str
    severity: Severity
    message: str
    headline: str = Field(default="", description="The message's first sentence, with no quote of the trace.")
    run: RunId
    steps: list[Citation] = Field(default_factory=list, description="The most telling one first.")


class Review(Record):
    agentscope_site_review: Literal[1]
    base: str
    head: str
    status: Status
    verdict: str = Field(description="One sentence. Backticks mark code.")
    branch: str | None = None
    pull: Pull | None = None
    committed_at: datetime | None = Field(default=None, description="Of the head commit.")
    runs: list[ReviewedRun] = Field(default_factory=list, description="Those that bear on it, most lines first.")
    files: list[ReviewedFile] = Field(default_factory=list, description="Gravest state first.")
    findings: list[ReviewFinding] = Field(default_factory=list, description="Gravest first.")
    problems: list[Problem] = Field(default_factory=list)

    @property
    def further_findings(self) -> list[ReviewFinding]:
        """Those that do not just repeat a file's state."""
        return [finding for finding in self.findings if finding.rule not in _SAID_BY_STATES]

    def without_content(self) -> "Review":
        """For `content: summary`: no code, prompts or quotes."""
        files = [file.model_copy(update={"patch": None}) for file in self.files]
        runs = [run.without_prompts() for run in self.runs]
        findings = [finding.model_copy(update={"message": finding.headline}) for finding in self.findings]
        return self.model_copy(update={"files": files, "runs": runs, "findings": findings})

    def with_patches_within(self, characters: int) -> "Review":
        """The gravest files have the first call. The long patch of an exempt file is never worth its room."""
        files = []
        for file in self.files:
            size = len(file.patch or "")
            fits = size <= characters and (size <= _LONGEST_EXEMPT_PATCH or file.state != "exempt")
            characters -= size if fits else 0
            files.append(file if fits else file.model_copy(update={"patch": None}))
        return self.model_copy(update={"files": files})
