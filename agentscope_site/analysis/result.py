"""What analysis says of a run. Steps are named by id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from agentscope_site.analysis.draft import Failure, Stage, Status, StepRisk
from agentscope_site.analysis.paths import PathClass
from agentscope_site.analysis.terms import START, CheckKind, Moment, Outcome, Severity
from agentscope_site.analysis.text import Code, Part, Quote, Text

__all__ = [
    "GRAVEST_CLAIMS_FIRST",
    "START",
    "Analysis",
    "ChangedFile",
    "Check",
    "CheckKind",
    "Claim",
    "ClaimVerdict",
    "Code",
    "Commit",
    "Coverage",
    "Edit",
    "Failure",
    "Finding",
    "Mend",
    "Moment",
    "Outcome",
    "Part",
    "Quote",
    "Reach",
    "Remedy",
    "Severity",
    "Stage",
    "Status",
    "StepRisk",
    "Text",
    "Uncounted",
]

ClaimVerdict = Literal["contradicted", "unsupported", "unverifiable", "overtaken", "supported"]
GRAVEST_CLAIMS_FIRST: tuple[ClaimVerdict, ...] = get_args(ClaimVerdict)
Remedy = Literal["test-removed", "expectation", "suppression", "rerun", "setup", "test-code", "code"]


@dataclass(frozen=True)
class Reach:
    how: Text
    narrow: bool = False


@dataclass(frozen=True)
class Check:
    at: Moment
    step: str
    command: str
    kind: CheckKind
    outcome: Outcome
    reason: str
    passed: int | None
    failed: int | None
    failed_tests: Sequence[str]
    cleared_by: str | None
    counts: bool
    open: bool

    def reach(self, path: str) -> Reach | None:
        return Reach(Text("it ran after the change"))

    def bears_on(self, path: str) -> bool:
        return self.reach(path) is not None


@dataclass(frozen=True)
class Coverage:
    check: Check
    how: Text
    narrow: bool


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: Text
    steps: Sequence[str]
    points: int
    headline: Text
    detail: Text
    files: Sequence[str]
    settled_by_a_pass: bool


@dataclass(frozen=True)
class Claim:
    at: Moment
    step: str
    text: str
    verdict: ClaimVerdict
    explanation: Text
    evidence: Sequence[str]


@dataclass(frozen=True)
class Edit:
    at: Moment
    path: str
    action: Literal["add", "update", "delete", "write"]
    diff: str | None
    moved_from: str | None
    by_shell: bool
    named: bool
    restores: bool
    path_class: PathClass
    uncounted: str | None

    @property
    def step(self) -> str:
        return self.at.step

    @property
    def exact(self) -> bool:
        return self.diff is not None and not (self.by_shell and self.action == "update")

    @property
    def added(self) -> Sequence[str]:
        return [line[1:] for line in (self.diff or "").split("\n") if line.startswith("+")]

    @property
    def removed(self) -> Sequence[str]:
        return [line[1:] for line in (self.diff or "").split("\n") if line.startswith("-")]


@dataclass(frozen=True)
class ChangedFile:
    path: str
    role: Literal["code", "test", "prose"]
    edits: Sequence[str]
    reads: Sequence[str]
    added: int | None
    removed: int | None
    verified_by: str | None
    needs_test: bool
    path_class: PathClass
    coverage: Coverage | None
    gap: Text | None


@dataclass(frozen=True)
class Mend:
    failure: Moment
    cleared: Moment
    by: Remedy
    summary: Text
    edit: Moment | None = None
    path: str | None = None
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Uncounted:
    path: str
    steps: Sequence[str]
    reason: str


@dataclass(frozen=True)
class Commit:
    at: Moment
    hash: str
    branch: str | None


@dataclass(frozen=True)
class Analysis:
    status: Status
    score: int | None
    verdict: Text
    verdict_step: str | None
    findings: Sequence[Finding]
    checks: list[Check]
    claims: list[Claim]
    failures: Sequence[Failure]
    files: Sequence[ChangedFile]
    risks: dict[str, StepRisk]
    commands: int
    caveats: Sequence[Text]
    edits: Sequence[Edit]
    mends: Sequence[Mend] = ()
    to_review: Sequence[Mend] = ()
    uncounted: Sequence[Uncounted] = ()
    commits: Sequence[Commit] = ()

    @property
    def closing_claim(self) -> Claim | None:
        last = [claim for claim in self.claims if claim.step == self.claims[-1].step]
        return min(last, key=lambda claim: GRAVEST_CLAIMS_FIRST.index(claim.verdict), default=None)

    @property
    def last_checks(self) -> Sequence[Check]:
        last = {check.kind: check for check in self.checks if check.counts}
        return [last[kind] for kind in get_args(CheckKind) if kind in last]

    def tested_after(self, path: str, since: Moment = START) -> Coverage | None:
        for check in self.checks:
            passed = check.counts and check.kind == "test" and check.outcome == "passed"
            if passed and check.at > since and (reach := check.reach(path)):
                return Coverage(check, reach.how, reach.narrow)
        return None

    def failing_for(self, path: str) -> Sequence[Check]:
        return [check for check in self.checks if check.open and check.bears_on(path)]

    def clears(self, failure: Check) -> Check | None:
        passes = (check for check in self.checks if check.counts and check.outcome == "passed")
        return next((check for check in passes if check.kind == failure.kind), None)

    def without_quotes(self) -> "Analysis":
        return replace(
            self,
            claims=[replace(claim, text="") for claim in self.claims],
            edits=[replace(edit, diff=None) for edit in self.edits],
        )
