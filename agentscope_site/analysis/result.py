"""What analysis says of a run. Every other part takes its types from here.

The trace's content is quoted only by `Quote` parts, `Claim.text`, `Edit.diff`, `Failure.command`, and `Mend.before`
and `.after`, and by `git`.
`Analysis.without_quotes` takes those out, and `content: summary` publishes the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.claims.judging import GRAVEST_CLAIMS_FIRST, Claim, ClaimVerdict
from agentscope_site.analysis.commands.events import Commit
from agentscope_site.analysis.coverage import Coverage, tested_after
from agentscope_site.analysis.failures.mends import Mend, Remedy, worth_a_look
from agentscope_site.analysis.failures.recovery import Failure, Stage
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.paths import PathClass
from agentscope_site.analysis.reach.files import ProjectFile, Reach
from agentscope_site.analysis.reach.matching import covers
from agentscope_site.analysis.terms import START, CheckKind, Moment, Outcome, Severity
from agentscope_site.analysis.text import Code, Part, Quote, Text, joined, listed
from agentscope_site.model import Risk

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
    "GitCommand",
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

Status = Literal["passed", "warning", "failed", "unassessed"]
_MAX_POINTERS = 3


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    points: int  # what it takes from 100
    headline: Text  # one sentence, which can stand alone
    detail: Text  # further sentences, or nothing
    moments: Sequence[Moment]  # one for each step, the most telling first
    files: Sequence[str]  # those that it is about; none if it is about the run as a whole
    settled_by_a_pass: bool  # a later passing test that reaches `files` ends it

    @property
    def steps(self) -> list[str]:
        return [at.step for at in self.moments]

    @property
    def message(self) -> Text:
        """All of it, with a pointer to the steps that its sentences do not name."""
        said = joined([self.headline, self.detail])
        others = sorted(at for at in self.moments if at.step not in said.steps)
        # The steps are a selection, so there is no true count of the rest.
        return Text(said, " See ", listed(others[:_MAX_POINTERS]), ".") if others else said


@dataclass(frozen=True)
class ChangedFile:
    path: str  # as Run.relative gives it
    path_class: PathClass
    edits: Sequence[str]  # edit calls and shell commands, in order; empty if only the final patch names the file
    reads: Sequence[str]
    added: int | None
    removed: int | None
    needs_test: bool  # False for prose, for comments, and for a file whose time of change is unknown
    coverage: Coverage | None  # the passing check that reached it after its last change
    gap: Text | None  # why there is none, as a clause

    @property
    def role(self) -> Literal["code", "test", "prose"]:
        if self.path_class.name == "test":
            return "test"
        return "code" if self.path_class.needs_test else "prose"

    @property
    def verified_by(self) -> str | None:
        return self.coverage.check.step if self.coverage else None


@dataclass(frozen=True)
class Uncounted:
    """Edits to one file that need no test."""

    path: str
    steps: Sequence[str]
    reason: str


@dataclass(frozen=True)
class GitCommand:
    at: Moment
    action: str
    words: Sequence[str]  # those after the action


@dataclass(frozen=True)
class StepRisk:
    level: Risk
    reason: str


@dataclass(frozen=True)
class Analysis:
    status: Status
    score: int | None
    verdict: Text  # one sentence: "Tests last passed at step 31; 2 files changed after that."
    verdict_step: str | None  # the step that shows it
    findings: Sequence[Finding]  # gravest first
    checks: Sequence[Check]
    claims: Sequence[Claim]
    failures: Sequence[Failure]
    mends: Sequence[Mend]  # how red became green
    files: Sequence[ChangedFile]
    edits: Sequence[Edit]  # every successful one, in order
    uncounted: Sequence[Uncounted]
    commits: Sequence[Commit]
    git: Sequence[GitCommand]  # those that are not seen to have failed
    risks: Mapping[str, StepRisk]  # for every tool call
    commands: int
    caveats: Sequence[Text]  # what could not be seen, and the team's settings that shaped the score
    known_files: Mapping[str, ProjectFile]  # what the run's edits tell of each changed file

    @property
    def to_review(self) -> Sequence[Mend]:
        """The mends that are no change to the code, gravest first."""
        return worth_a_look(self.mends)

    @property
    def closing_claim(self) -> Claim | None:
        """Of the last message that claims anything, the claim that stands worst."""
        last = [claim for claim in self.claims if claim.step == self.claims[-1].step]
        return min(last, key=lambda claim: GRAVEST_CLAIMS_FIRST.index(claim.verdict), default=None)

    @property
    def last_checks(self) -> Sequence[Check]:
        """Of each kind, tests first, the last that counts. Within one line, a failure speaks first."""
        counted = (check for check in self.checks if check.counts)
        last = {check.kind: check for check in sorted(counted, key=lambda check: (check.at.number, check.open))}
        return [last[kind] for kind in get_args(CheckKind) if kind in last]

    def tested_after(self, path: str, since: Moment = START) -> Coverage | None:
        """The passing test that reached `path` after `since`, whether or not this run edited it."""
        file = self.known_files.get(path) or ProjectFile.at(path)
        return tested_after(self.checks, file, since)

    def failing_for(self, path: str) -> Sequence[Check]:
        return [check for check in self.checks if check.open and not check.excuse and check.bears_on(path)]

    def clears(self, failure: Check) -> Check | None:
        """The pass of this run after which nothing is left of an earlier run's failure."""
        left = set(failure.still_failing)
        for check in self.checks:
            if check.counts and check.outcome == "passed":
                left = {test for test in left if not covers(check, failure, test)}
                if not left:
                    return check
        return None

    def without_quotes(self) -> "Analysis":
        return replace(
            self,
            verdict=self.verdict.without_quotes(),
            findings=tuple(
                replace(each, headline=each.headline.without_quotes(), detail=each.detail.without_quotes())
                for each in self.findings
            ),
            claims=tuple(replace(claim, text="") for claim in self.claims),
            mends=tuple(
                replace(each, summary=each.summary.without_quotes(), before="", after="") for each in self.mends
            ),
            failures=tuple(replace(failure, command=None) for failure in self.failures),
            edits=tuple(replace(edit, diff=None) for edit in self.edits),
            git=(),
        )
