"""Each check as the run leaves it: cleared or not, and if not, whose fault the failure is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.changes.line_numbers import lines_written
from agentscope_site.analysis.changes.source_lines import Net, names_test, tests_shown
from agentscope_site.analysis.checks.aside import WITHOUT_THE_CHANGE
from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.commands.events import Said
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.commands.tools import FORMATTERS
from agentscope_site.analysis.failures.causes import Complaint
from agentscope_site.analysis.failures.clearing import Clearings, FailedCheck
from agentscope_site.analysis.failures.subjects import is_about, is_in_file, shows_where
from agentscope_site.analysis.failures.weakening import Weakening
from agentscope_site.analysis.languages import family_of
from agentscope_site.analysis.paths import name_of
from agentscope_site.analysis.reach.files import ProjectFile, Reach, judge_reach
from agentscope_site.analysis.reach.matching import clears_file, covers
from agentscope_site.analysis.reach.names import same_file
from agentscope_site.analysis.terms import START, Moment, between

_MAX_OPEN = 50  # past this many, the earlier failures are taken for the change's own
_QUOTED_NAME = re.compile(r"""['"`](?:[\w./@-]{0,200}/)?([A-Za-z_]\w{2,80})['"`]""")
_RUNNER_CONFIG = re.compile(r"(?:jest|vite|vitest|playwright)\b.*config|bunfig")
_TROUBLE = re.compile(
    r"fail|error|issue|time[sd]? ?out|broken|crash|flak|block|n['’o]t (?:run|pass)|失败|错误|问题"
    r"|失敗|エラー|問題|실패|에러|오류|erreur|échec|fehler|fall[ao]|falha|erro\b",
    re.IGNORECASE,
)
_NOT_ITS_FAULT = re.compile(
    r"unrelated|not related|pre-?existing|pre-?dates?|already (?:fail|broken|there|present|exist)"
    r"|(?:was|were) there before"
    r"|(?:not|n['’]t) (?:caused|introduced|from|due to|affected by) (?:by )?(?:my|our|th[ei]s?e?) |nothing to do with"
    r"|(?:before|without) (?:my|our|these|this|the) (?:change|edit|fix)|\bon (?:main|master) (?:too|as well)"
    r"|(?:did ?n['’o]t|never) (?:touch|modify|change)|\bflak[ye]|existing (?:\w+ ){0,2}(?:failure|error|issue)"
    r"|\bsandbox|environment(?:al)? (?:issue|problem|limit)|not (?:a regression|from (?:my|our|this))"
    r"|(?:requires?|needs?|missing|without) (?:\S+ ){0,4}(?:credentials|env(?:ironment)? var|connection|network|docker)"
    r"|无关|已有的?(?:失败|错误|问题)|是已有的|原本就|预先存在|不是.{0,8}(?:改动|修改)"
    r"|無關|無関係|既存の(?:失敗|エラー|問題)|무관|pr[ée]-?exist[ae]nt|vorbestehend|no relacionad|não relacionad",
    re.IGNORECASE,
)

ExcuseKind = Literal[
    "baseline", "lint", "format", "reach", "stubs", "other-runner", "surroundings", "old-lines", "rerun", "word"
]


@dataclass(frozen=True)
class Excuse:
    """Why a failure that was never cleared is not held against the change."""

    by: ExcuseKind
    at: Moment  # the run without the change, the check itself, or the agent's message


@dataclass(frozen=True)
class Fault:
    """What is known of the cause of a failure that was never cleared."""

    blamed: tuple[str, ...] = ()  # the changed files that its failure is about
    baseline: Moment | None = None  # a run without the change, in which the same failed
    called_unrelated: Moment | None = None  # the message in which the agent says that it is not the change's fault
    excuse: Excuse | None = None


@dataclass(frozen=True, eq=False)
class Check(CheckRun):
    clearings: Clearings
    evaded_at: Moment | None = None  # the edit that weakened a test that failed here
    still_failing: tuple[str | None, ...] = ()  # the tests, or None for a failure that names none
    fault: Fault = Fault()

    @property
    def excuse(self) -> Excuse | None:
        return self.fault.excuse

    @property
    def cleared_by(self) -> str | None:
        """A pass that was bought by weakening the test is no recovery."""
        completed = self.clearings.completed
        return completed.step if completed and not self.evaded_at else None

    @property
    def open(self) -> bool:
        """It counts, it failed, and nothing cleared that."""
        return bool(self.still_failing)

    @property
    def vouches(self) -> bool:
        """It passed; or its other tests did, and what failed was mended or lies elsewhere."""
        if not self.counts or self.outcome != "failed":
            return self.counts and self.outcome == "passed"
        ran_others = self.kind == "test" and bool(self.passed or self.passed_scopes) and not self.stops_early
        return ran_others and bool(self.cleared_by or self.excuse)

    def reach(self, path: str) -> Reach | None:
        reach = judge_reach(self, ProjectFile.at(path))
        return reach if isinstance(reach, Reach) else None

    def bears_on(self, path: str) -> bool:
        """Whether its failure is about this file or, being about no changed one, may come from any that it reached."""
        blamed = self.fault.blamed
        return path in blamed or is_about(self, path) or (not blamed and self.reach(path) is not None)


def settle_checks(
    runs: Sequence[CheckRun],
    failures: Sequence[FailedCheck],
    weakenings: Sequence[Weakening],
    timeline: Timeline,
    changes: Changes,
) -> tuple[Check, ...]:
    settler = _Settler(runs, failures, weakenings, timeline, changes)
    failed = {failure.check: settler.settle(failure) for failure in reversed(failures)}
    return tuple(failed.get(run) or Check(**vars(run), clearings=Clearings()) for run in runs)


class _Settler:
    def __init__(
        self,
        runs: Sequence[CheckRun],
        failures: Sequence[FailedCheck],
        weakenings: Sequence[Weakening],
        timeline: Timeline,
        changes: Changes,
    ) -> None:
        self._failures, self._timeline, self._changes = failures, timeline, changes
        self._evasions = [weakening for weakening in weakenings if weakening.failure]
        self._later_open: list[Check] = []
        self._evaded = {weakening.failure: weakening.edit.at for weakening in self._evasions}
        without = [run for run in runs if run.aside == WITHOUT_THE_CHANGE]
        self._passes_without = [run for run in without if run.outcome == "passed"]
        self._glimpses_without = [run for run in without if run.outcome == "unknown"]
        self._unsettled = [run for run in runs if run.counts and run.outcome == "unknown" and run.shows_all_output]
        self._rechecks = [run for run in runs if run.counts and (run.outcome == "passed" or run.sought_in_vain)]
        first_change = changes.counted[0].at if changes.counted else None
        self._baselines = [
            failure.check
            for failure in failures
            if failure.check.aside == WITHOUT_THE_CHANGE or (first_change and failure.at < first_change)
        ]

    def settle(self, failure: FailedCheck) -> Check:
        """From last to first."""
        run = failure.check
        failing = tuple(test for test in failure.clearings.open_at() if run.counts and not self._taken_out(test, run))
        fault = self._fault(run, failing) if failing else Fault()
        evaded_at = self._evaded.get(run.at)
        check = Check(**vars(run), clearings=failure.clearings, evaded_at=evaded_at, still_failing=failing, fault=fault)
        if failing and len(self._later_open) < _MAX_OPEN:
            self._later_open.append(check)
        return check

    def _fault(self, run: CheckRun, failing: tuple[str | None, ...]) -> Fault:
        # Where the same check failed again, that run tells what is left of this failure.
        if repetition := next((each for each in self._later_open if _repeats(each, run, failing)), None):
            return repetition.fault
        if len(self._later_open) == _MAX_OPEN:
            return Fault()
        if setup := self._fault_of_the_setup(run):
            return Fault(excuse=setup)
        if rerun := self._calm_rerun(run):
            return Fault(excuse=Excuse("rerun", rerun))
        blamed = self._blamed(run)
        alike = (each.at for each in self._baselines if _fails_alike(each, run, failing))
        baseline = run.at if run in self._baselines else next(alike, None) or self._seen_to_fail_without(failing)
        called_unrelated = next((message.at for message in between(self._disclaimers, run.at)), None)
        if called_unrelated and not baseline:
            baseline = next((each.at for each in self._baselines if _fails_much_alike(each, run)), None)
        excuse = None if blamed else self._excuse(run, baseline, called_unrelated)
        if blamed and run.invocation.tool in self._formatters_not_kept_to:
            return Fault(excuse=Excuse("format", run.at))
        if blamed and called_unrelated and run.kind != "test" and baseline and baseline != run.at:
            excuse = Excuse("baseline", baseline)
        elif blamed and called_unrelated:
            excuse = self._excuse_by_lines(run, blamed, called_unrelated)
        return Fault(blamed, baseline, called_unrelated, excuse)

    def _calm_rerun(self, run: CheckRun) -> Moment | None:
        """Linters and compilers say little when all is well, so with no exit code their pass is hard to see."""
        later = between(self._unsettled, run.at)[-_MAX_OPEN:] if run.kind != "test" else ()
        rerun = next((each for each in reversed(later) if covers(each, run)), None)
        if rerun is None:
            return None
        call = self._timeline.step_at(rerun.at).tool
        has_ended = call is not None and call.status == "ok" and not call.background
        return rerun.at if has_ended and self._complaint(rerun).is_calm else None

    def _seen_to_fail_without(self, failing: tuple[str | None, ...]) -> Moment | None:
        """A pipe hid the outcome of a run without the change, but let the lines of these failures through."""
        for run in self._glimpses_without[-_MAX_OPEN:]:
            complaint = self._complaint(run)
            if all(test and complaint.marks_as_failed(test) for test in failing):
                return run.at
        return None

    def _excuse_by_lines(self, run: CheckRun, blamed: tuple[str, ...], said: Moment) -> Excuse | None:
        """What a pipe cut off may have named the run's own lines, so then only the agent's word is left."""
        if not self._names_only_old_lines(run, blamed):
            return None
        return Excuse("old-lines" if run.shows_all_output else "word", said)

    def _names_only_old_lines(self, run: CheckRun, blamed: tuple[str, ...]) -> bool:
        if run.kind != "lint" and not self._quotes_nothing_removed(run):
            return False
        complaint, edits = self._complaint(run), between(self._changes.to_the_project, START, run.at)
        for path in blamed:
            named = complaint.lines_named_in(name_of(path))
            written = lines_written(edit for edit in edits if edit.path == path)
            if not named or written is None or not named.isdisjoint(written):
                return False
        return True

    def _complaint(self, run: CheckRun) -> Complaint:
        call = self._timeline.step_at(run.at).tool
        return Complaint((call.output or "") if call else "", run.failed)

    def _fault_of_the_setup(self, run: CheckRun) -> Excuse | None:
        """Its output shows that no code is at fault, whichever files it names."""
        if run.kind == "typecheck" and self._complaint(run).only_lacks_stubs:
            return Excuse("stubs", run.at)
        if run.kind != "test" or len(set(run.failed_scopes)) != 1 or not run.passed:
            return None
        is_untouched = not any(
            is_in_file(run, path) or _RUNNER_CONFIG.match(name_of(path)) for path in self._edited_tests
        )
        is_foreign = is_untouched and self._complaint(run).only_met_another_runners_file
        return Excuse("other-runner", run.at) if is_foreign else None

    def _taken_out(self, test: str | None, run: CheckRun) -> bool:
        """A test that was skipped or removed no longer fails: it was weakened."""
        for weakening in (each for each in self._evasions if each.edit.at > run.at):
            path = weakening.edit.path
            if test and weakening.tests:
                if any(names_test(name, test) for name in weakening.tests):
                    return True
            elif weakening.edit.action == "delete" and (is_in_file(run, path) or path in run.invocation.targets):
                return True
        return False

    @cached_property
    def _edited_tests(self) -> dict[str, list[str]]:
        """For every edited file, the tests that its edits show."""
        tests: dict[str, list[str]] = {}
        for edit in self._changes.to_the_project:
            tests.setdefault(edit.path, []).extend(tests_shown(edit) if edit.path_class.name == "test" else ())
        return tests

    @cached_property
    def _formatters_not_kept_to(self) -> set[str]:
        """Those that complain of files that the run did not touch."""
        complaints = (failure.check for failure in self._failures if failure.check.invocation.tool in FORMATTERS)
        return {
            check.invocation.tool
            for check in complaints
            if any(not any(same_file(place, path) for path in self._edited_tests) for place in check.failed_places)
        }

    @cached_property
    def _removed_words(self) -> set[str]:
        net = Net.of(self._changes.counted)
        added, removed = (set(re.findall(r"\w+", " ".join(lines))) for lines in (net.added, net.removed))
        return removed - added

    @cached_property
    def _changed_words(self) -> set[str]:
        """Those in the changed lines, and in the paths of the changed files."""
        edits = self._changes.counted
        net = Net.of(edits)
        return set(re.findall(r"\w+", " ".join([*net.added, *net.removed, *(edit.path for edit in edits)])))

    @cached_property
    def _disclaimers(self) -> list[Said]:
        return [message for message in self._timeline.messages if _calls_it_unrelated(message.text)]

    def _blamed(self, run: CheckRun) -> tuple[str, ...]:
        """A lint of the whole project stays red for others' files, so agents look again at their own alone."""
        about = (path for path, names in self._edited_tests.items() if is_about(run, path, names))
        later = between(self._rechecks, run.at)[-_MAX_OPEN:]
        return tuple(path for path in about if not any(clears_file(each, run, path) for each in later))

    def _each_change_passed_alone(self, run: CheckRun) -> bool:
        last_changes = {edit.path: edit.at for edit in self._changes.counted}
        return bool(last_changes) and all(
            any(clears_file(each, run, path) for each in between(self._rechecks, min(at, run.at))[-_MAX_OPEN:])
            for path, at in last_changes.items()
        )

    def _is_the_task(self, run: CheckRun) -> bool:
        """The user's first prompt names a test that failed."""
        names = [name for test in run.failed_tests if (name := re.split(r"::|\.", test)[-1]).isidentifier()]
        return any(names_test(name, prompt.text) for prompt in self._timeline.prompts[:1] for name in names)

    def _excuse(self, run: CheckRun, baseline: Moment | None, called_unrelated: Moment | None) -> Excuse | None:
        if self._is_the_task(run):
            return None
        # What failed only before the change, and never ran again, may be the very thing that it was to mend.
        if baseline and baseline != run.at:
            return Excuse("baseline", baseline)
        if any(each.at > run.at and covers(each, run) for each in self._passes_without):
            return None  # without the change it passes, wherever it complains
        if called_unrelated and (baseline or not self._changes.counted):
            return Excuse("baseline", run.at)
        if run.kind == "lint" and (shows_where(run) or self._each_change_passed_alone(run)):
            return Excuse("lint", run.at)
        if self._mended_its_share(run) and self._quotes_nothing_removed(run):
            return Excuse("lint", run.at)
        return self._weigh_the_word(run, called_unrelated) if called_unrelated else None

    def _mended_its_share(self, run: CheckRun) -> bool:
        """It named changed files, and is blamed on none now."""
        return any(is_in_file(run, path) for path in self._edited_tests)

    def _weigh_the_word(self, run: CheckRun, said: Moment) -> Excuse:
        if run.kind == "lint" or self._is_in_another_language(run) or self._quotes_nothing_removed(run):
            return Excuse("reach", said)
        complaint = self._complaint(run)
        if run.kind == "test" and complaint.blames_the_surroundings(self._changed_words):
            return Excuse("surroundings", said)
        only_did_not_compile = not run.failed_tests and complaint.misses_none_of(self._changed_words)
        return Excuse("reach" if only_did_not_compile else "word", said)

    def _quotes_nothing_removed(self, run: CheckRun) -> bool:
        """To remove or rename something gives type errors in other files, and they quote its name."""
        call = self._timeline.step_at(run.at).tool
        if run.kind != "typecheck" or not (call and shows_where(run)):
            return False
        return self._removed_words.isdisjoint(_QUOTED_NAME.findall(call.output or ""))

    def _is_in_another_language(self, run: CheckRun) -> bool:
        changed = {family_of(edit.path) for edit in self._changes.counted}
        return run.kind != "test" and bool(run.languages) and None not in changed and changed.isdisjoint(run.languages)


def _calls_it_unrelated(message: str) -> bool:
    return any(_TROUBLE.search(line) and _NOT_ITS_FAULT.search(line) for line in message.split("\n"))


def _repeats(later: Check, run: CheckRun, failing: tuple[str | None, ...]) -> bool:
    return all(test in later.failed_tests if test else covers(later, run) for test in failing)


def _fails_alike(baseline: CheckRun, run: CheckRun, failing: tuple[str | None, ...]) -> bool:
    if None not in failing:
        return set(failing) <= set(baseline.failed_tests) or _failed_when_picked(baseline, failing)
    if places := set(run.failed_places):
        in_the_same_places = places <= set(baseline.failed_places)
        return in_the_same_places and (run.failed or 0) <= (baseline.failed or 0)
    return run.failed is not None and (baseline.invocation, baseline.failed) == (run.invocation, run.failed)


def _fails_much_alike(baseline: CheckRun, run: CheckRun) -> bool:
    """Tests that disturb each other fail in turns: as many without the change, and most of them the same."""
    before, after = set(baseline.failed_tests), set(run.failed_tests)
    return run.names_every_failure and len(before) >= len(after) and len(before & after) * 3 > len(after) * 2


def _failed_when_picked(baseline: CheckRun, failing: tuple[str | None, ...]) -> bool:
    """It was asked for that one test, so its output need not name it."""
    picked = baseline.invocation.selects
    is_one_test = len(picked) == len(failing) == baseline.failed == 1 and not (baseline.passed or baseline.failed_tests)
    return is_one_test and names_test(picked[0], failing[0] or "")
