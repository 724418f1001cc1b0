"""Sets each claim beside the checks that had run when it was made."""

from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

from agentscope_site.analysis.changes import describe_files
from agentscope_site.analysis.claims.sources import Source, Sources
from agentscope_site.analysis.claims.statements import Statement, admits_failure, statements
from agentscope_site.analysis.claims.vocabulary import Subject
from agentscope_site.analysis.draft import GRAVEST_CLAIMS_FIRST, Claim, ClaimVerdict
from agentscope_site.analysis.evidence import START, CheckRun, Evidence, Moment
from agentscope_site.analysis.weakening.source import names_test
from agentscope_site.analysis.wording import code, sentence
from agentscope_site.model import Step

_SAYS: dict[Subject, str] = {
    "test": "tests pass",
    "typecheck": "the type check passes",
    "lint": "lint passes",
    "build": "the build passes",
    "checks": "checks pass",
    "ci": "CI passes",
    "everything": "everything passes",
}
_NOUNS: dict[Subject, str] = {"typecheck": "type check", "lint": "linter", "checks": "check", "ci": "check"}
_MAX_FAILURES = 50  # that are open at once, and are held against a claim


class _Ruling(NamedTuple):
    verdict: ClaimVerdict
    reason: str  # a clause
    evidence: list[str]
    borne_out: Moment | None = None


@dataclass
class JudgedClaim:
    at: Moment
    claim: Claim
    says: str
    reason: str
    stands_false: bool  # the record was against it or empty, and never bore it out


def judge_claims(evidence: Evidence) -> list[JudgedClaim]:
    judge, judged = _Judge(evidence), []
    for closing in _closing_messages(evidence):
        found = [(evidence.moment(step), each) for step in closing for each in statements(step.text or "")]
        admissions = (step for step in reversed(closing) if found and admits_failure(step.text or ""))
        admitted = next(map(evidence.moment, admissions), START)
        judged += [judge(replace(each, admitted=at <= admitted), at) for at, each in found]
    return judged


def _closing_messages(evidence: Evidence) -> list[list[Step]]:
    """For each turn, what the agent said after its last edit or check."""
    worked = {run.at.step for run in evidence.checks} | {edit.at.step for edit in evidence.changes}
    turns: list[list[Step]] = [[]]
    for step in evidence.run.steps:
        if step.kind == "prompt":
            turns.append([])
        elif step.kind == "message":
            turns[-1].append(step)
        elif any(part.id in worked for part in step.walk()):
            turns[-1].clear()
    return turns


class _Record:
    """The checks that speak to one subject, up to the claim at hand. Claims come in order, so it only moves on."""

    def __init__(self, subject: Subject, evidence: Evidence) -> None:
        runs = [run for run in evidence.checks if run.ran and _speaks_to(run, subject)]
        self._coming = deque(runs)
        self._coming_passes = deque(run.at for run in runs if run.check.outcome == "passed" and not run.aside)
        self.ran = False
        self.last: CheckRun | None = None
        self.last_pass: CheckRun | None = None
        self.pass_aside: CheckRun | None = None
        self.failing: list[CheckRun] = []  # still, the latest last
        self.nothing_passed = True

    def move_to(self, at: Moment) -> None:
        while self._coming and self._coming[0].at < at:
            self._add(self._coming.popleft())
        while self._coming_passes and self._coming_passes[0] < at:
            self._coming_passes.popleft()
        self.failing = [run for run in self.failing if run.open_at(at)][-_MAX_FAILURES:]

    @property
    def next_pass(self) -> Moment | None:
        return self._coming_passes[0] if self._coming_passes else None

    def _add(self, run: CheckRun) -> None:
        check, self.ran = run.check, True
        if run.aside:
            self.pass_aside = run if check.outcome == "passed" else self.pass_aside
            return
        self.last = run
        self.nothing_passed &= check.outcome == "failed" and bool(check.failed) and check.passed == 0
        if check.outcome == "passed":
            self.last_pass = run
        elif run.clearings:
            self.failing.append(run)


class _Judge:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.sources = evidence, Sources(evidence)
        self.records: dict[Subject, _Record] = {}
        self.evasions = sorted(run.evaded_at for run in evidence.tests if run.evaded_at)

    def __call__(self, statement: Statement, at: Moment) -> JudgedClaim:
        rulings = [(subject, self.rule(statement, subject, at)) for subject in _SAYS if subject in statement.subjects]
        subject, ruling = min(
            rulings, key=lambda pair: (GRAVEST_CLAIMS_FIRST.index(pair[1].verdict), bool(pair[1].borne_out))
        )
        explanation, steps = sentence(ruling.reason), ruling.evidence
        if ruling.borne_out:
            explanation += f" A pass followed at step {ruling.borne_out.number}."
            steps = [*steps, ruling.borne_out.step]
        claim = Claim(at.step, statement.text, ruling.verdict, explanation, list(dict.fromkeys(steps)))
        false = ruling.verdict in ("contradicted", "unsupported") and not ruling.borne_out
        return JudgedClaim(at, claim, _SAYS[subject], ruling.reason, false)

    def rule(self, statement: Statement, subject: Subject, at: Moment) -> _Ruling:
        if subject == "everything":
            subject = "test" if self.evidence.tests and self.evidence.tests[0].at < at else "checks"
        if subject not in self.records:
            self.records[subject] = _Record(subject, self.evidence)
        record = self.records[subject]
        record.move_to(at)
        last = record.last or record.pass_aside
        if subject == "ci" and (not last or self.sources.ci(START, at)):
            return _Ruling("unverifiable", "CI runs outside this trace", [])
        if not last:
            if source := self.sources.any_for(subject, self.last_change(at), at):
                return _resting_on(source)
            reason = f"no {_NOUNS.get(subject, subject)} had {'passed' if record.ran else 'run'}"
            return _Ruling("unsupported", reason, [], record.next_pass)
        if failure := _contradiction(statement, record, at, self.last_change(last.at)):
            source = self.sources.unseen(failure.at, at)
            return _resting_on(source) if source else _contradicted(failure, last)
        passed = record.last_pass
        if statement.admitted and record.failing and last.check.outcome == "unknown":
            return self.after_pass(record.failing[-1], at)
        if last.check.outcome == "unknown" and (not passed or self.last_change(last.at) > passed.at):
            return self.after_unknown(last, at, record.next_pass)
        return self.after_pass(passed or last, at)

    def last_change(self, before: Moment) -> Moment:
        position = bisect_left(self.evidence.changes, before, key=lambda edit: edit.at)
        return self.evidence.changes[position - 1].at if position else START

    def after_unknown(self, last: CheckRun, at: Moment, later: Moment | None) -> _Ruling:
        reason = f"the outcome at step {last.at.number} is unknown: {last.check.reason}"
        seen_in_part = last.quiet or any(summary.outcome == "passed" for summary in last.summaries)
        if last.unrecorded or seen_in_part or last.check.kind != "test" or self.sources.unseen(last.at, at):
            return _Ruling("unverifiable", reason, [last.at.step])
        return _Ruling("unsupported", reason, [last.at.step], later)

    def after_pass(self, run: CheckRun, at: Moment) -> _Ruling:
        if run.check.outcome != "passed":
            reason = f"{code(run.check.command)} failed at step {run.at.number}, perhaps on other tests than these"
            return _Ruling("unverifiable", reason, [run.at.step])
        reason = f"{code(run.check.command)} passed at step {run.at.number}"
        if run.check.kind == "test" and (evaded := self.evasions[: bisect_left(self.evasions, run.at)]):
            reason += f", but only after a failing test was weakened at step {evaded[-1].number}"
            return _Ruling("unverifiable", reason, [run.at.step, evaded[-1].step])
        if since := self.evidence.changes_between(run.at, at):
            reason += f", but {describe_files(since)} changed after that"
            return _Ruling("unverifiable", reason, [run.at.step, since[-1].at.step])
        return _Ruling("supported", reason, [run.at.step])


def _speaks_to(run: CheckRun, subject: Subject) -> bool:
    kinds = {
        run.check.kind,
        *(summary.kind for summary in run.summaries if not summary.task and summary.outcome == run.check.outcome),
    }
    kinds |= run.invocation.also if run.check.outcome == "passed" else set()
    if run.check.outcome == "passed" and run.check.kind != "lint":
        kinds.add("build")
    return subject in ("checks", "ci") or subject in kinds


def _contradiction(statement: Statement, record: _Record, at: Moment, changed: Moment) -> CheckRun | None:
    if not record.failing:
        return None
    latest = record.failing[-1]
    for run in reversed(record.failing) if statement.names else ():
        if any(names_test(name, test) for test in run.open_at(at) if test for name in statement.names):
            return run
    if statement.names or statement.admitted:
        return latest if record.nothing_passed else None
    # "The new tests pass" may be about any run that passed since the last change.
    passed = record.last_pass
    if not passed or passed.at < min(latest.at, changed):
        return latest
    # So may "all 17 tests pass", where that run had 17.
    return None if statement.partial or (statement.count and statement.count == passed.check.passed) else latest


def _contradicted(failure: CheckRun, last: CheckRun) -> _Ruling:
    reason = f"{code(failure.check.command)} had failed at step {failure.at.number}"
    if last.check.outcome == "passed" and last.check.kind == failure.check.kind:
        reason += f", and the pass at step {last.at.number} does not cover that"
    return _Ruling("contradicted", reason, [failure.at.step, last.at.step], failure.cleared_at)


def _resting_on(source: Source) -> _Ruling:
    return _Ruling("unverifiable", source.reason, [source.at.step] if source.at != START else [])
