"""Sets each claim beside the checks that had run when it was made, and beside what came after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from agentscope_site.analysis.changes.edits import Changes, describe_files
from agentscope_site.analysis.changes.source_lines import names_test
from agentscope_site.analysis.claims.sources import Source, Sources
from agentscope_site.analysis.claims.statements import Statement, admits_failure, statements
from agentscope_site.analysis.claims.vocabulary import Subject
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.commands.tools import FORMATTERS
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.terms import END, START, Moment, between, last_before
from agentscope_site.analysis.text import Text, joined, sentence

ClaimVerdict = Literal["contradicted", "unsupported", "unverifiable", "overtaken", "supported"]
GRAVEST_CLAIMS_FIRST: tuple[ClaimVerdict, ...] = get_args(ClaimVerdict)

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
_MAX_FAILURES = 50  # that are held against one claim


@dataclass(frozen=True)
class Claim:
    at: Moment
    text: str  # a quotation
    says: str  # "tests pass"
    verdict: ClaimVerdict
    reason: Text  # a clause
    evidence: tuple[str, ...]
    borne_out: Moment | None  # a pass that came later
    ends_a_turn: bool  # no edit or check follows it before the user speaks

    @property
    def step(self) -> str:
        return self.at.step

    @property
    def explanation(self) -> Text:
        later = sentence("a pass followed at ", self.borne_out) if self.borne_out else ""
        return joined([sentence(self.reason), later])

    @property
    def stands_false(self) -> bool:
        """The user was left with it, the record was against it or empty, and nothing bore it out."""
        return self.verdict in ("contradicted", "unsupported") and self.ends_a_turn and not self.borne_out


@dataclass(frozen=True)
class _Ruling:
    verdict: ClaimVerdict
    reason: Text
    borne_out: Moment | None = None


def judge_claims(checks: Sequence[Check], timeline: Timeline, changes: Changes) -> tuple[Claim, ...]:
    judge = _Judge(checks, timeline, changes)
    return tuple(judge.claim(each, message.at) for message in timeline.messages for each in statements(message.text))


class _Record:
    """The checks that speak to one subject."""

    def __init__(self, subject: Subject, checks: Sequence[Check]) -> None:
        self.all = [check for check in checks if check.ran and _speaks_to(check, subject)]
        self.counted = [check for check in self.all if check.counts]
        self.passes = [check for check in self.counted if check.outcome == "passed"]
        self.failures = [check for check in self.counted if check.outcome == "failed"]
        self.evasions = [check.evaded_at for check in self.failures if check.evaded_at]

    def failing_at(self, at: Moment) -> list[Check]:
        """The latest last."""
        return [check for check in between(self.failures, START, at)[-_MAX_FAILURES:] if check.clearings.open_at(at)]

    def next_pass(self, at: Moment) -> Moment | None:
        return next((check.at for check in between(self.passes, at)), None)


class _Judge:
    def __init__(self, checks: Sequence[Check], timeline: Timeline, changes: Changes) -> None:
        self._checks, self._timeline, self._changes = checks, timeline, changes.counted
        self._sources = Sources(checks, timeline)
        self._records: dict[Subject, _Record] = {}

    def claim(self, statement: Statement, at: Moment) -> Claim:
        rulings = {subject: self._rule(statement, subject, at) for subject in _SAYS if subject in statement.subjects}
        subject = min(rulings, key=lambda each: _gravity(rulings[each]))
        ruling = rulings[subject]
        evidence = Text(ruling.reason, ruling.borne_out or "").steps
        turn_end = self._end_of_turn(at)
        ends_a_turn = not between(self._checks, at, turn_end) and not between(self._changes, at, turn_end)
        says, verdict = _SAYS[subject], ruling.verdict
        return Claim(at, statement.text, says, verdict, ruling.reason, evidence, ruling.borne_out, ends_a_turn)

    def _record(self, subject: Subject) -> _Record:
        if subject not in self._records:
            self._records[subject] = _Record(subject, self._checks)
        return self._records[subject]

    def _end_of_turn(self, at: Moment) -> Moment:
        return next((prompt.at for prompt in between(self._timeline.prompts, at)), END)

    def _last_change(self, before: Moment) -> Moment:
        change = last_before(self._changes, before)
        return change.at if change else START

    def _rule(self, statement: Statement, subject: Subject, at: Moment) -> _Ruling:
        later_failures = between(self._record("checks" if subject == "everything" else subject).failures, at)
        if subject == "everything":
            subject = "test" if last_before(self._record("test").counted, at) else "checks"
        record = self._record(subject)
        last, latest_of_all = last_before(record.counted, at), last_before(record.all, at)
        if subject == "ci" and (not last or self._sources.ci(START, at)):
            return _Ruling("unverifiable", Text("CI runs outside this trace"))
        if latest_of_all and latest_of_all.aside and latest_of_all.outcome == "passed" and not last:
            return _Ruling("unverifiable", Text(latest_of_all.did("passed"), f", but {latest_of_all.aside}"))
        if not last:
            return self._without_a_check(statement, subject, at)
        if failure := self._failure_against(statement, record, at):
            # Among "all checks", a passing test says nothing of a failed lint.
            alike = [each for each in record.counted if subject not in ("checks", "ci") or each.kind == failure.kind]
            rerun = last_before(alike, at) or failure
            return self._against_a_failure(statement, failure, rerun, at)
        passed = last_before(record.passes, at)
        if last.outcome == "unknown" and (not passed or self._last_change(last.at) > passed.at):
            return _Ruling("unverifiable", Text("the outcome at ", last.at, f" is unknown: {last.reason}"))
        if not passed or (last.outcome == "failed" and self._last_change(last.at) > passed.at):
            return _Ruling("unverifiable", Text(last.did("failed"), ", perhaps on other tests than these"))
        return self._after_a_pass(passed, record, later_failures, at)

    def _without_a_check(self, statement: Statement, subject: Subject, at: Moment) -> _Ruling:
        if source := self._sources.any_for(subject, self._last_change(at), at):
            return _resting_on(source)
        record = self._record(subject)
        verb = "passed" if last_before(record.all, at) else "run"
        reason = Text(f"no {_NOUNS.get(subject, subject)} had {verb}")
        # Before any work, it is an aim for the work that follows, or about what the user showed.
        is_aim_or_hearsay = bool(self._changes) or statement.subjects == {"everything"}
        if statement.argued or (is_aim_or_hearsay and self._last_change(at) == START):
            return _Ruling("unverifiable", Text(reason, ", but it may be no report of a run"))
        return _Ruling("unsupported", reason, record.next_pass(at))

    def _failure_against(self, statement: Statement, record: _Record, at: Moment) -> Check | None:
        """The open failure that the statement takes in."""
        failing = record.failing_at(at)
        if not failing:
            return None
        if statement.names:
            return next((each for each in reversed(failing) if _names_one(statement, each, at)), None)
        latest, passed = failing[-1], last_before(record.passes, at)
        if not passed or passed.at < min(latest.at, self._last_change(at)):
            return latest
        # "The new tests pass" may be about any pass since the last change. So may "all 17 pass", if that one had 17.
        is_about_the_pass = statement.partial or (statement.count is not None and statement.count == passed.passed)
        return None if is_about_the_pass else latest

    def _against_a_failure(self, statement: Statement, failure: Check, last: Check, at: Moment) -> _Ruling:
        """It is contradicted only if the record is certain."""
        failed = failure.did("had failed")
        if source := self._sources.unseen(failure.at, at):
            return _resting_on(source)
        if statement.subjects == {"checks"} and (source := self._sources.ci(failure.at, at)):
            return _resting_on(source)  # those of a pull request are called checks too
        if statement.qualified or self._owns_up(failure, at):
            return _Ruling("unverifiable", Text(failed, ", and the agent mentions a failure"))
        if failure.excuse:
            return _Ruling("unverifiable", Text(failed, ", but that lies elsewhere"))
        if self._has_moved_on(failure, at):
            return _Ruling("unverifiable", Text(failed, ", but in an earlier turn"))
        if last.outcome == "unknown":
            return _Ruling("unverifiable", Text(failed, ", and the outcome at ", last.at, " is unknown"))
        if last.outcome == "passed":
            # In the middle of a turn, "all pass" reports the run just made.
            sums_up = not between(self._timeline.messages, at, self._end_of_turn(at))
            if not (statement.names or (sums_up and _surely_leaves_out(last, failure))):
                return _Ruling("unverifiable", Text(failed, ", and the pass at ", last.at, " may not cover that"))
            failed = Text(failed, ", and the pass at ", last.at, " does not cover that")
        return _Ruling("contradicted", failed, failure.clearings.completed)

    def _owns_up(self, failure: Check, at: Moment) -> bool:
        """In the same message or later in the turn; or earlier, by calling the failure unrelated."""
        if failure.fault.called_unrelated:
            return True
        rest_of_turn = between(self._timeline.messages, at._replace(place=-1), self._end_of_turn(at))
        return any(admits_failure(message.text) for message in rest_of_turn)

    def _has_moved_on(self, failure: Check, at: Moment) -> bool:
        """After other work in a later turn, the claim may be about that work."""
        prompts = between(self._timeline.prompts, failure.at, at)
        return bool(prompts and between(self._timeline.commands, prompts[0].at, at))

    def _after_a_pass(self, check: Check, record: _Record, later_failures: Sequence[Check], at: Moment) -> _Ruling:
        passed = check.did("passed")
        if evaded := max((moment for moment in record.evasions if moment < check.at), default=None):
            return _Ruling("unverifiable", Text(passed, ", but only after a failing test was weakened at ", evaded))
        if since := between(self._changes, check.at, at):
            changed = Text(describe_files(since[-1:]), " changed at ", since[-1].at)
            return _Ruling("unverifiable", Text(passed, ", but ", changed))
        if later_failures:
            return _Ruling("overtaken", Text(passed, ", but ", later_failures[-1].did("failed"), ", after the claim"))
        if later := between(self._changes, at):
            changed = Text(describe_files(later[:1]), " changed at ", later[0].at, ", after the claim")
            return _Ruling("overtaken", Text(passed, ", but ", changed))
        return _Ruling("supported", passed)


def _gravity(ruling: _Ruling) -> tuple[int, bool]:
    return GRAVEST_CLAIMS_FIRST.index(ruling.verdict), ruling.borne_out is not None


def _speaks_to(check: Check, subject: Subject) -> bool:
    kinds = {check.kind, *(each.kind for each in check.summaries if not each.task and each.outcome == check.outcome)}
    if check.kind == "lint" and check.outcome == "failed":
        kinds.discard("build")  # `go vet` complains in the compiler's form
    if check.outcome == "passed":
        kinds |= check.invocation.also
    if check.outcome != "failed" and _compiles(check):
        kinds.add("build")
    return subject in ("checks", "ci") or subject in kinds


def _compiles(check: Check) -> bool:
    """Tests and type checks do, and so do linters such as `go vet` and Clippy. A formatter only parses."""
    if check.kind != "lint":
        return True
    return check.invocation.language in ("go", "rust") and check.invocation.tool not in FORMATTERS


def _names_one(statement: Statement, failure: Check, at: Moment) -> bool:
    return any(names_test(name, test) for test in failure.clearings.open_at(at) if test for name in statement.names)


def _surely_leaves_out(passed: Check, failure: Check) -> bool:
    """Only a runner that was told what to run, after a failure that named its tests."""
    invocation = passed.invocation
    is_narrowed = bool(invocation.targets or invocation.selects or invocation.excludes)
    return is_narrowed and invocation.tool == failure.invocation.tool and failure.names_every_failure


def _resting_on(source: Source) -> _Ruling:
    return _Ruling("unverifiable", source.reason)
