"""What analysis says of a run. Steps are named by id.

Only `Claim.text` may quote a prompt, message, output or diff: `content: summary` publishes every other field.
"""

from dataclasses import dataclass, field
from typing import Literal, get_args

from agentscope_site.model import Risk

Status = Literal["passed", "warning", "failed", "unassessed"]
Severity = Literal["high", "medium", "low"]
CheckKind = Literal["test", "typecheck", "lint", "build"]
Outcome = Literal["passed", "failed", "unknown"]
ClaimVerdict = Literal["contradicted", "unsupported", "unverifiable", "supported"]
GRAVEST_CLAIMS_FIRST: tuple[ClaimVerdict, ...] = get_args(ClaimVerdict)
Stage = Literal["model call", "parsing", "tool choice", "arguments", "execution", "verification", "limit"]


@dataclass
class Check:
    step: str
    command: str  # the check alone, without the rest of its shell line
    kind: CheckKind
    outcome: Outcome
    reason: str  # how the outcome is known: "1 failed, 2 passed", "exit code 0", "exit code hidden by a pipe"
    passed: int | None = None
    failed: int | None = None
    failed_tests: list[str] = field(default_factory=list)
    cleared_by: str | None = None


@dataclass
class Finding:
    rule: str
    severity: Severity
    message: str
    steps: list[str]  # the most telling one first
    points: int  # what it takes from 100


@dataclass
class Claim:
    step: str
    text: str
    verdict: ClaimVerdict
    explanation: str
    evidence: list[str]


@dataclass
class Failure:
    step: str
    stage: Stage
    recovered_by: str | None


@dataclass
class ChangedFile:
    path: str  # as Run.relative gives it
    role: Literal["code", "test", "prose"]
    edits: list[str]  # edit calls and shell commands, in order; empty if only the final patch names the file
    reads: list[str]
    added: int | None
    removed: int | None
    verified_by: str | None  # the passing test that followed its last edit
    needs_test: bool = True  # False for prose, comments, scratch files, and a file whose time of change is unknown


@dataclass
class StepRisk:
    level: Risk
    reason: str


@dataclass
class Analysis:
    status: Status
    score: int | None
    verdict: str  # one sentence: "Tests last passed at step 31; 2 files changed after that."
    verdict_step: str | None  # the step that shows it
    findings: list[Finding]  # gravest first
    checks: list[Check]
    claims: list[Claim]
    failures: list[Failure]
    files: list[ChangedFile]
    risks: dict[str, StepRisk]  # for every tool call
    commands: int
    caveats: list[str]  # what could not be seen, and the team's settings that shaped the score
