"""Tells weakened tests from tests that moved, were merged, or went with the code that they tested."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Changes, Edit
from agentscope_site.analysis.changes.source_lines import (
    SILENCERS,
    Net,
    added_skips,
    code_lines,
    count_assertions,
    count_skips,
    count_tests,
    declared,
    is_assertion,
    is_empty,
    marks,
    names_in,
    names_test,
    tests_defined,
    tests_shown,
)
from agentscope_site.analysis.commands.requests import REMOVAL, SKIPPING, Requests
from agentscope_site.analysis.commands.task_names import name_words
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.assertions import calls_in, calls_tested
from agentscope_site.analysis.failures.clearing import FailedCheck, failing_at
from agentscope_site.analysis.failures.exclusions import find_exclusions
from agentscope_site.analysis.failures.subjects import is_in_file
from agentscope_site.analysis.failures.weakening import Weakening
from agentscope_site.analysis.languages import family_set_up_by, is_source
from agentscope_site.analysis.paths import name_of, subject_of
from agentscope_site.analysis.shell.command import has_flag
from agentscope_site.analysis.terms import Moment, between
from agentscope_site.analysis.text import Code, Text, count
from agentscope_site.escapes import without_escapes

_QUOTED_START = 40  # of a line, as a runner may cut it
# "remove the obsolete tests", but not "remove the flag and fix the tests"
_ITS_OBJECT = r"(?: (?!and |then |but )\S{1,40}){0,4} (?:tests?|specs?|assertions?)\b"


def find_weakenings(
    failures: Sequence[FailedCheck], timeline: Timeline, changes: Changes, requests: Requests
) -> tuple[Weakening, ...]:
    """Those that follow a failure come first."""
    failed_tests = [failure for failure in failures if failure.check.kind == "test"]
    files = _test_files(changes)
    review = _Review([edit for edits in files.values() for edit in edits], failed_tests, timeline, changes, requests)
    found = [weakening for edits in files.values() if (weakening := review.of_file(edits))]
    found += review.own_files_deleted()
    found += find_exclusions(failed_tests, changes, requests)
    return tuple(sorted(found, key=lambda weakening: (not weakening.failure, weakening.edit.at)))


def _test_files(changes: Changes) -> dict[str, list[Edit]]:
    files: dict[str, list[Edit]] = {}
    for edit in changes.edits:
        if edit.restores:
            files = {path: own for path, own in files.items() if edit.named and not paths.is_within(path, edit.path)}
        # Rust keeps tests beside the code.
        elif edit.path_class.name == "test" or (edit.path_class.name == "code" and edit.path.endswith(".rs")):
            files.setdefault(edit.path, []).append(edit)
    return files


class _Review:
    def __init__(
        self,
        test_edits: list[Edit],
        failures: Sequence[FailedCheck],
        timeline: Timeline,
        changes: Changes,
        requests: Requests,
    ) -> None:
        self.test_edits, self.failures = test_edits, failures
        self.timeline, self.changes, self.requests = timeline, changes, requests
        self.code_edits = [edit for edit in changes.to_the_project if edit.path_class.name in ("code", "configuration")]
        self.deleted_code = [edit.path for edit in self.code_edits if edit.action == "delete"]

    @cached_property
    def all_tests(self) -> Net:
        return Net.of(self.test_edits)

    @cached_property
    def all_code(self) -> Net:
        return Net.of(edit for edit in self.code_edits if not _only_drops_tests(edit))

    @cached_property
    def gone(self) -> set[str]:
        """The functions and types that the run removed."""
        net = self.all_code
        return {_squashed(name) for name in declared(net.removed) - declared(net.added)}

    @cached_property
    def lost_names(self) -> set[str]:
        return set(names_in(self.all_tests.removed)) - set(names_in(self.all_tests.added))

    @cached_property
    def reworked(self) -> bool:
        """Whether the removed tests were replaced, or merged into fewer."""
        added, removed = self.all_tests.added, self.all_tests.removed
        merged = bool(count_assertions(added)) and added.total() * 3 >= removed.total()
        return merged or count_tests(added) >= count_tests(removed)

    def of_file(self, edits: list[Edit]) -> Weakening | None:
        if edits[-1].action == "delete":
            return self.deletion(edits[-1])
        net = Net.of(edits)
        if found := self.skip(edits, net) or self.overwriting(edits[-1]) or self.own_test_removed(edits):
            return found
        if found := self.replacement(edits) or self.failed_assertion_removed(edits):
            return found
        if edits[0].creates or not net.removed or _settles_a_conflict(net):
            return None
        if count_tests(net.removed) > count_tests(net.added):
            return self.removal(edits, net)
        return self.stripping(edits, net) if edits[0].path_class.name == "test" else None

    def skip(self, edits: list[Edit], net: Net) -> Weakening | None:
        if count_skips(net.added.elements()) <= count_skips(net.removed.elements()) and SILENCERS.isdisjoint(net.added):
            return None
        new_tests = _new_tests(edits) | (declared(net.added) - declared(net.removed))
        skips = [(edit, skip) for edit in edits for skip in added_skips(edit) if skip.line in net.added]
        for edit, skip in skips:
            names = [skip.test] if skip.test else []
            failure = self.failure(edit, names)
            innocent = skip.conditional or skip.test in new_tests or edits[0].creates
            if (innocent and not failure) or self.requested(edit, SKIPPING, names):
                continue
            if ".only(" in skip.line or skip.line.startswith(("fit", "fdescribe")):
                return Weakening(edit, Text("the other tests in ", Code(edit.path), " were switched off"), [], None)
            how = " was skipped in " if skip.marked else " was kept from failing in "
            return Weakening(
                edit, Text(Code(skip.test) if skip.test else "a test", how, Code(edit.path)), names, failure
            )
        return None

    def overwriting(self, edit: Edit) -> Weakening | None:
        """A whole file was written anew, with no diff to show it, and a test that failed in it is gone."""
        if edit.action != "write" or not edit.diff or edit.removed:
            return None
        if any(other.creates and other.path == edit.path and other is not edit for other in self.test_edits):
            return None
        failing = [test for each in failing_at(self.failures, edit.at) for test in each.clearings.open_at(edit.at)]
        stem = name_of(edit.path).rpartition(".")[0]
        names = [re.split(r"[.:]", test.partition("[")[0])[-1] for test in failing if test and names_test(stem, test)]
        written = "\n".join(self.all_tests.added)
        gone = [name for name in dict.fromkeys(names) if name.isidentifier() and not names_test(name, written)]
        if not gone or self.requested(edit, REMOVAL, gone):
            return None
        return Weakening(edit, _removed(gone, 1, edit), gone, self.failure(edit, gone))

    def own_test_removed(self, edits: list[Edit]) -> Weakening | None:
        """The run wrote a test, saw it fail and took it out, with no other in its place."""
        written: set[str] = set()
        for edit in edits if self.failures else ():
            net = Net.of([edit])
            added, removed = tests_defined(edit.added), tests_defined(edit.removed)
            gone = (name for name in removed if name not in added)
            names = [name for name in gone if name in written and not paths.has_scratch_name(name)]
            written.update(name for name in added if name not in removed)
            failure = self.failure(edit, names) if names else None
            if not failure or self.requested(edit, REMOVAL, names) or self.follows_the_code(net, failure):
                continue
            if not any(count_tests(Net.of([other]).added) for other in self.test_edits if other.at > failure):
                return Weakening(edit, _removed(names, len(names), edit), names, failure)
        return None

    def failed_assertion_removed(self, edits: list[Edit]) -> Weakening | None:
        """Even one that the run wrote itself, if nothing took its place and the code is as it was."""
        edit = edits[-1]
        net = Net.of([edit])
        if not net.removed or net.added or not all(map(is_assertion, net.removed)):
            return None
        quoting = (each.at for each in failing_at(self.failures, edit.at) if self.quotes(each, net.removed))
        failure = max(quoting, default=None)
        if not failure or between(self.code_edits, failure):
            return None
        if self.requested(edit, REMOVAL, []) or self.follows_the_code(net, failure):
            return None
        return Weakening(edit, Text(Code(edit.path), f" lost {count(net.removed.total(), 'assertion')}"), [], failure)

    def quotes(self, failure: FailedCheck, lines: Iterable[str]) -> bool:
        call = self.timeline.step_at(failure.at).tool
        shown = without_escapes(call.output or "") if call else ""
        return any(line[:_QUOTED_START] in shown for line in lines)

    def replacement(self, edits: list[Edit]) -> Weakening | None:
        """A failing test gave way to another, which no longer calls what it put to the test. The code is as it was."""
        for edit in edits if self.failures else ():
            added = tests_defined(edit.added)
            gone = [name for name in tests_defined(edit.removed) if name not in added] if added else []
            failed = [name for name in gone if self.failed_by_name(edit, name) and not paths.has_scratch_name(name)]
            failure = self.failure(edit, failed) if failed else None
            if not failure or between(self.code_edits, failure, edit.at) or self.requested(edit, REMOVAL, failed):
                continue
            later = between(self.test_edits, edit.at.just_before)
            if any(failed[0] in tests_defined(each.added) for each in later):
                continue
            written = [line for each in later for line in each.added]
            tested, still_called = calls_tested(edit.removed), calls_in(written)
            if tested and tested.isdisjoint(still_called) and not self.follows_the_code(Net.of([edit]), failure):
                what = Text(Code(failed[0]), " in ", Code(edit.path), " was replaced by a test that does not call ")
                return Weakening(edit, Text(what, Code(min(tested))), failed, failure)
        return None

    def failed_by_name(self, edit: Edit, name: str) -> bool:
        failing = (test for each in failing_at(self.failures, edit.at) for test in each.check.failed_tests)
        return any(names_test(name, test) for test in failing)

    def own_files_deleted(self) -> Iterator[Weakening]:
        """A reproduction lies apart or has a name that says so, and a fix follows its failure."""
        for edit in self.changes.edits:
            is_own_test = edit.path in self.changes.scratch and paths.built_in_class(edit.path) == paths.TEST
            if edit.action != "delete" or not is_own_test or "/" not in edit.path or paths.has_scratch_name(edit.path):
                continue
            failure = self.failure(edit, [])
            if failure and not between(self.changes.counted, failure) and not self.requested(edit, REMOVAL, []):
                yield Weakening(edit, Text(Code(edit.path), " was deleted"), [], failure)

    def removal(self, edits: list[Edit], net: Net) -> Weakening | None:
        names = [name for name in names_in(net.removed) if name in self.lost_names]
        if names_in(net.removed) and not names:
            return None
        edit = next(edit for edit in reversed(edits) if count_tests(Net.of([edit]).removed))
        failure = self.failure(edit, names)
        if self.follows_the_code(net, failure) or self.requested(edit, REMOVAL, names):
            return None
        if not failure and (self.reworked or self.were_merged(edits)):
            return None
        return Weakening(edit, _removed(names, count_tests(net.removed) - count_tests(net.added), edit), names, failure)

    def were_merged(self, edits: list[Edit]) -> bool:
        """Another test of the file took assertions on. They cancel out of the net, as they are the same lines."""
        return any(count_assertions(Net.of([edit]).added) for edit in edits)

    def stripping(self, edits: list[Edit], net: Net) -> Weakening | None:
        before = count_assertions(net.removed)
        lost = before and before - count_assertions(net.added)
        if lost <= 0:
            return None
        edit = next(edit for edit in reversed(edits) if count_assertions(Net.of([edit]).removed))
        failure = self.failure(edit, [])
        old = "\n".join(net.removed)
        # Assertions that gave way to new code were refactored, unless none is left where a test had failed.
        rewritten = any(not is_empty(line) and line not in old for line in net.added)
        moved = not count_assertions(self.all_tests.removed) and any(
            count_assertions(Net.of([each]).added) for each in self.test_edits if each.path != edit.path
        )
        if moved or (rewritten and not (failure and lost == before)):
            return None
        if self.follows_the_code(net, failure) or self.requested(edit, REMOVAL, []):
            return None
        if not failure and self.scripted_earlier(edits, edit, net):
            return None
        what = count(lost, "assertion") if edit.exact else "assertions"
        return Weakening(edit, Text(Code(edit.path), f" lost {what}"), [], failure)

    def scripted_earlier(self, edits: list[Edit], removal: Edit, net: Net) -> bool:
        """A script's edit has no diff, so the assertions that it wrote do not cancel out of the net."""
        calls = (self.timeline.step_at(each.at).tool for each in edits if each.at < removal.at and not each.exact)
        scripts = "\n".join(call.command or "" for call in calls if call)
        return all(line in scripts for line in net.removed)

    def deletion(self, edit: Edit) -> Weakening | None:
        is_suite = name_of(edit.path) in ("test", "tests", "spec", "__tests__", "e2e") and self.may_be_a_folder(edit)
        holds_tests = is_suite or (edit.path_class == paths.TEST and is_source(edit.path))
        if not holds_tests or edit.path in self.changes.created:
            return None
        subject, failure = subject_of(edit.path), self.failure(edit, [])
        if not failure and self.went_beside_code(edit):
            return None
        if self.went_with_its_code(edit.path) or self.requested(edit, REMOVAL, [subject]) or self.moved(edit, failure):
            return None
        return Weakening(edit, Text(Code(edit.path), " was deleted"), [], failure)

    def may_be_a_folder(self, deletion: Edit) -> bool:
        commands = between(self.timeline.commands, deletion.at.just_before, deletion.at.just_after)
        removals = (each.command for each in commands if each.command.program == "rm")
        return all(has_flag(command.arguments, "rR", "--recursive") for command in removals)

    def went_beside_code(self, deletion: Edit) -> bool:
        """One command removed it and code whose name shares a word with its own."""
        beside = (each for each in self.code_edits if each.action == "delete" and each.at == deletion.at)
        words = name_words(subject_of(deletion.path))
        return any(words & name_words(subject_of(each.path)) for each in beside if is_source(each.path))

    def went_with_its_code(self, path: str) -> bool:
        subject = subject_of(path)
        if _squashed(subject) in self.gone:
            return True
        packages = {each.rpartition("/")[0] for each in self.deleted_code if family_set_up_by(each)}
        same_name = any(subject in re.split(r"[/.]", each.lower()) for each in self.deleted_code)
        return same_name or not packages.isdisjoint(paths.with_folders(path))

    def moved(self, deletion: Edit, failure: Moment | None) -> bool:
        others = [edit for edit in self.test_edits if edit.path != deletion.path]
        written = {name for edit in others for name in names_in(code_lines(edit.added))}
        if names := names_in(code_lines(deletion.removed)):
            return set(names) <= written
        # `rm` does not show what it removes, but an earlier read does.
        reads = [self.timeline.step_at(read.at).tool for read in self.timeline.reads if read.path == deletion.path]
        seen = "\n".join(call.output or "" for call in reads if call)
        same_subject = any(edit.creates and subject_of(edit.path) == subject_of(deletion.path) for edit in others)
        return same_subject or (not failure and any(names_test(name, seen) for name in written))

    def failure(self, edit: Edit, names: list[str]) -> Moment | None:
        """When one of the tests `names`, or else the edit's file, failed, if it was still failing at the edit."""
        for failure in failing_at(self.failures, edit.at):
            check = failure.check
            if names and check.failed_tests:
                found = any(names_test(name, test) for name in names for test in check.failed_tests)
            else:
                ran_it_alone = check.invocation.targets == (edit.path,)
                found = ran_it_alone or is_in_file(check, edit.path, tests_shown(edit))
            if found:
                return failure.at
        return None

    def requested(self, edit: Edit, action: str, names: list[str]) -> bool:
        stem = name_of(edit.path).rpartition(".")[0] or name_of(edit.path)
        by_kind = rf"(?:{action})(?:{_ITS_OBJECT}|[^\x00-\x7f]{{0,8}}测试)"
        return self.requests.include(edit.at, action, stem, *names) or self.requests.include(edit.at, by_kind)

    def follows_the_code(self, net: Net, failure: Moment | None) -> bool:
        """Whether what the removed lines tested was removed too."""
        words = {_squashed(word) for line in net.removed for word in re.findall(r"\w{3,80}", line)}
        subjects = self.gone | {_squashed(subject_of(path)) for path in self.deleted_code}
        if any(subject in words or f"test{subject}" in words for subject in subjects):
            return True
        dropped = marks(self.all_code.removed) - marks(self.all_code.added)
        # A test that had failed must be named for what was dropped. To use it somewhere is not enough.
        return not dropped.isdisjoint(marks(names_in(net.removed) if failure else net.removed))


def _settles_a_conflict(net: Net) -> bool:
    """The side that it drops repeats the side that it keeps."""
    return any(line.startswith("<<<<<<< ") for line in net.removed)


def _new_tests(edits: Sequence[Edit]) -> set[str]:
    old: set[str] = set()
    new: set[str] = set()
    for edit in edits:
        old |= set(tests_defined(edit.removed)) - new
        new |= set(tests_defined(edit.added)) - old
    return new


def _removed(names: Sequence[str], lost: int, edit: Edit) -> Text:
    which = Code(names[0]) if names and lost == 1 else count(lost, "test")
    return Text(which, " was" if lost == 1 else " were", " removed from ", Code(edit.path))


def _only_drops_tests(edit: Edit) -> bool:
    """In a file that keeps its tests beside its code."""
    if not edit.path.endswith(".rs"):
        return False
    removed = Net.of([edit]).removed
    return 0 < len(declared(removed)) <= count_tests(removed)


def _squashed(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
