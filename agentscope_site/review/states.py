"""Each file's state: what was checked after the edits that left it as the diff has it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.result import Check, Coverage, Moment
from agentscope_site.analysis.text import count
from agentscope_site.review.checkouts import had_the_edit
from agentscope_site.review.comments import ONLY_COMMENTS, only_comments
from agentscope_site.review.diff import Diff
from agentscope_site.review.linking import LinkedFile
from agentscope_site.review.placing import Placement
from agentscope_site.review.result import CitedCheck, State
from agentscope_site.review.work import RunEdit, Work
from agentscope_site.review.writers import is_late


@dataclass(frozen=True)
class Judgement:
    state: State
    reason: str
    check: CitedCheck | None = None


class Judge:
    def __init__(self, diff: Diff, paths: Paths, witnesses: Sequence[Placement]) -> None:
        """`witnesses` are the runs that had this code before them: its writers, and the others on its branch."""
        self._diff, self._paths = diff, paths
        self._witnesses = sorted(witnesses, key=lambda each: each.work.ended)
        self._tops = [each.top for each in witnesses if each.top]

    def checkers(self, file: LinkedFile) -> set[Work]:
        """The runs in which any check bore on the file as the diff has it."""
        if not file.edits or self._exemption(file):
            return set()
        timeline = _Timeline(file, self._witnesses)
        return {
            each.work
            for each in self._witnesses
            for check in self._checks_of(each.work, timeline)
            if check.counts and check.bears_on(each.spelling(timeline.path, self._tops))
        }

    def state_of(self, file: LinkedFile) -> Judgement:
        if exemption := self._exemption(file):
            return Judgement("exempt", exemption)
        if not file.edits:
            return Judgement("unrecorded", self._why_unrecorded(file))
        timeline = _Timeline(file, self._witnesses)
        if failure := next(self._failures(timeline), None):
            return Judgement("failing", f"`{failure.command}` failed, and nothing cleared that", failure)
        tested = self._latest_pass(timeline)
        if not file.is_recorded:
            if tested:
                return Judgement("changed-since", _what_changed(file), tested.check)
            return Judgement("changed-since", f"{_what_changed(file)}, and no passing test followed the runs' edits")
        return tested or Judgement("untested", self._why_untested(timeline))

    def _exemption(self, linked: LinkedFile) -> str | None:
        file = linked.comparison.file
        path_class = self._paths.classify(file.path)
        if file.skipped:
            # No gate may open on code that was not looked at.
            is_code = path_class.needs_test and is_source(file.path)
            return None if is_code else f"{file.skipped}, so it was skipped"
        if not path_class.needs_test:
            return path_class.reason
        if not linked.is_recorded:
            return None
        if linked.edits:
            return None if _code_changes(linked) else linked.edits[0].edit.uncounted
        if file.moved_from:
            return None  # whatever imports it has changed its meaning
        if linked.unrecorded:
            return ONLY_COMMENTS if only_comments(file.path, (file.patch or "").split("\n")) else None
        if not linked.comparison.keeps_order:
            return None
        return "only its layout changed" if file.patch else "no line changed"

    def _why_unrecorded(self, linked: LinkedFile) -> str:
        file = linked.comparison.file
        if file.skipped:
            return f"{file.skipped}, so it was skipped"
        if not linked.unrecorded:
            return f"{'it was renamed' if file.moved_from else 'its lines were moved'} in no recorded run"
        if any(edit.is_opaque for each in self._witnesses for edit in each.edits.get(file.path, ())):
            return "a run changed it, but did not record these lines"
        return "its changes are in no recorded run"

    def _why_untested(self, timeline: "_Timeline") -> str:
        last = timeline.last_change
        if (later := timeline.departure) and later.work.analysis.tested_after(later.edit.path, later.edit.at):
            return "tests passed only after further edits to it, which are not in these commits"
        gap = next((file.gap for file in last.work.analysis.files if file.path == last.edit.path), None)
        return str(gap.without_quotes()) if gap else "no passing test reached it after its last change"

    def _latest_pass(self, timeline: "_Timeline") -> Judgement | None:
        """One that ran more than a few named tests is better evidence."""
        passes = list(self._passes(timeline))
        if not passes:
            return None
        work, coverage = max(reversed(passes), key=lambda found: not found[1].narrow)
        return Judgement("tested", str(coverage.how.without_quotes()), _cite(work, coverage.check))

    def _passes(self, timeline: "_Timeline") -> Iterator[tuple[Work, Coverage]]:
        for each in self._witnesses:
            analysis = replace(each.work.analysis, checks=self._checks_of(each.work, timeline))
            if coverage := analysis.tested_after(each.spelling(timeline.path, self._tops)):
                yield each.work, coverage

    def _checks_of(self, work: Work, timeline: "_Timeline") -> list[Check]:
        """Those that ran while the file was as the diff has it."""
        later = (check for check in work.analysis.checks if self._follows(work, check.at, timeline.last_change))
        return [check for check in later if self._had_this_code(work, check.at, timeline.last_change, timeline)]

    def _had_this_code(self, work: Work, at: Moment, edit: RunEdit, timeline: "_Timeline") -> bool:
        return timeline.still_held(work, at) and had_the_edit(work, at, edit, self._diff)

    def _failures(self, timeline: "_Timeline") -> Iterator[CitedCheck]:
        writers = {edit.work for edit in timeline.edits}
        for witness in reversed(self._witnesses):
            work, spelling = witness.work, witness.spelling(timeline.path, self._tops)
            for check in reversed([*timeline.mended_elsewhere(work, spelling), *work.analysis.failing_for(spelling)]):
                saw_it = work in writers or self._follows(work, check.at, timeline.edits[0])
                edit = next((edit for edit in timeline.edits if edit.work is work), timeline.edits[0])
                is_this_code = self._had_this_code(work, check.at, edit, timeline)
                is_in_time = not self._had_moved_on(work, check.at)
                if saw_it and is_this_code and is_in_time and not self._was_cleared(work, check, edit):
                    yield _cite(work, check)

    def _was_cleared(self, work: Work, failure: Check, edit: RunEdit) -> bool:
        for other in (each.work for each in self._witnesses if each.work is not work):
            failed_at = work.clock(failure.at.number)
            later = [check for check in other.analysis.checks if failed_at < other.clock(check.at.number) < inf]
            in_time = (check for check in later if not self._had_moved_on(other, check.at))
            this_code = [check for check in in_time if had_the_edit(other, check.at, edit, self._diff)]
            if replace(other.analysis, checks=this_code).clears(failure):
                return True
        return False

    def _had_moved_on(self, work: Work, at: Moment) -> bool:
        """By then the run had changed code since the head commit."""
        edits = [each.edit for each in work.edits if each.edit.at < at and not each.edit.uncounted]
        return bool(edits) and self._is_dated and is_late(self._diff, work, edits[-1].at.number)

    @property
    def _is_dated(self) -> bool:
        """The commit's date can be believed: some run began before it."""
        return any(not is_late(self._diff, each.work, 1) for each in self._witnesses if each.edits)

    def _follows(self, work: Work, at: Moment, edit: RunEdit) -> bool:
        if work is edit.work:
            return at > edit.edit.at
        origin = work.run.origin
        checked_out_the_head = origin.ci_url is not None and origin.commit == self._diff.head and not work.edits
        return checked_out_the_head or edit.order[0] < work.clock(at.number) < inf


class _Timeline:
    """From when until when the runs had a file as the diff has it."""

    def __init__(self, file: LinkedFile, witnesses: Sequence[Placement]) -> None:
        self.path, self.edits = file.comparison.file.path, file.edits
        self.last_change = (_code_changes(file) or file.edits)[-1]
        later = [
            edit
            for each in witnesses
            for edit in each.edits.get(self.path, ())
            if edit.order > file.edits[-1].order and edit.edit.lasts and not _is_inert(edit)
        ]
        # The first edit that is not in the diff.
        self.departure = min(later, key=lambda edit: edit.order, default=None)

    def still_held(self, work: Work, at: Moment) -> bool:
        if self.departure is None:
            return True
        if work is self.departure.work:
            return at < self.departure.edit.at
        return work.clock(at.number) < self.departure.order[0]

    def mended_elsewhere(self, work: Work, spelling: str) -> Iterator[Check]:
        """Failures of this very code that the run cleared only by edits to it that are not in the diff."""
        if self.departure is None or not work is self.departure.work is self.last_change.work:
            return
        for check in work.analysis.checks:
            cleared_late = check.cleared_by and work.numbers[check.cleared_by] > self.departure.edit.at.number
            if cleared_late and check.counts and check.at > self.last_change.edit.at and check.bears_on(spelling):
                yield check


def _code_changes(file: LinkedFile) -> list[RunEdit]:
    """An edit that the run took back counts only if the diff has its lines all the same."""
    authors = set(file.authors.values())
    return [edit for edit in file.edits if (edit.edit.lasts or edit in authors) and not _is_inert(edit)]


def _is_inert(edit: RunEdit) -> bool:
    """As with a comment. A file that the analysis took for scratch is in the diff after all, so its edits count."""
    return edit.edit.uncounted is not None and edit.edit.lasts and edit.edit.path_class.needs_test


def _what_changed(file: LinkedFile) -> str:
    if missing := len(file.unrecorded):
        return (
            f"{missing} of its {count(missing + len(file.authors), 'changed line')} {_is(missing)} in no recorded run"
        )
    if file.moved:
        return "its lines were moved in no recorded run"
    return f"a run's change to {count(file.undone, 'line')} is missing from it"


def _is(number: int) -> str:
    return "is" if number == 1 else "are"


def _cite(work: Work, check: Check) -> CitedCheck:
    return CitedCheck(
        run=work.run.id,
        step=check.step,
        number=check.at.number,
        command=check.command,
        passed=check.outcome == "passed",
        is_test=check.kind == "test",
        result=check.reason,
    )
