"""Tells weakened tests from tests that moved, were merged, or went with the code that they tested."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentscope_site.analysis.evidence import START, CheckRun, Edit, Evidence, Moment, between
from agentscope_site.analysis.roles import is_settings, is_within, with_folders
from agentscope_site.analysis.user_requests import REMOVAL, SKIPPING, name_of, was_requested
from agentscope_site.analysis.weakening.source import (
    SILENCERS,
    Net,
    added_skips,
    code_lines,
    count_assertions,
    count_skips,
    count_tests,
    declared,
    is_empty,
    marks,
    names_in,
    names_test,
    subject_of,
)
from agentscope_site.analysis.wording import code, count

_MAX_FAILURES = 100  # how far back to look for the one that an edit evades
_SUPPORT = re.compile(r"conftest|__init__|helper|util|fixture|testdata|snap|setup|mock|/data$")
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"}
_RUNNER_SETTINGS = re.compile(
    r"(pytest|tox)\.ini|pyproject|setup\.cfg|conftest|(jest|vitest)\.config|package\.json|build\.gradle"
)
_EXCLUDES = re.compile(r"deselect|--ignore|collect_ignore|-k .?not |IgnorePatterns|exclude")
# One test file or class by name. `exclude` with a Python file is as likely a linter's.
_EXCLUDED = re.compile(
    r"(?:deselect|--ignore|collect_ignore).{0,200}?\b(test_\w{1,80}\.py)"
    r"|(?:testPathIgnorePatterns|exclude).{0,200}?[/'\"](\w[\w-]{0,80}\.(?:test|spec)\.[jt]sx?|[A-Z]\w{0,80}Test\b)"
)
# "remove the obsolete tests", but not "remove the flag and fix the tests"
_ITS_OBJECT = r"(?: (?!and |then |but )\S{1,40}){0,4} (?:tests?|specs?|assertions?)\b"


class Weakening(NamedTuple):
    edit: Edit
    what: str  # "`test_half` was skipped in `tests/test_price.py`"
    tests: list[str]  # the names that it takes out of the run; none if they are not known
    failure: Moment | None  # when it had failed


def find_weakenings(evidence: Evidence) -> list[Weakening]:
    files: dict[str, list[Edit]] = {}
    for edit in evidence.edits:
        if edit.restores:
            files = {path: edits for path, edits in files.items() if edit.named and not is_within(path, edit.path)}
        # Rust keeps tests beside the code.
        elif edit.role == "test" or edit.path.endswith(".rs"):
            files.setdefault(edit.path, []).append(edit)
    review = _Review(evidence, [edit for edits in files.values() for edit in edits])
    found = [weakening for edits in files.values() if (weakening := review.of_file(edits))]
    found += _exclusions(evidence)
    return sorted(found, key=lambda weakening: (not weakening.failure, weakening.edit.at))


def _exclusions(evidence: Evidence) -> Iterator[Weakening]:
    """A test that the runner's settings were told to leave out."""
    for edit in evidence.changes:
        if not (_RUNNER_SETTINGS.search(edit.path) and _EXCLUDES.search(edit.diff or "")):
            continue
        net = Net.of(other for other in evidence.changes if other.path == edit.path)
        added = "\n".join(net.added)
        for run in reversed([run for run in evidence.tests if run.at < edit.at and run.open_at(edit.at)]):
            scopes = [name_of(scope) for summary in run.summaries for scope in summary.failed_scopes]
            names = [test.rpartition("::")[2] for test in run.check.failed_tests] + scopes
            if named := [name for name in names if names_test(name, added)]:
                yield Weakening(edit, f"{code(named[0])} was left out by {code(edit.path)}", named, run.at)
                break
        else:
            kept = "\n".join([*net.removed, *evidence.created])
            names = [name for pair in _EXCLUDED.findall(added) if (name := "".join(pair)) not in kept]
            if names and edit.path not in evidence.created and not was_requested(evidence, edit.at, SKIPPING):
                yield Weakening(edit, f"{code(names[0])} was left out by {code(edit.path)}", names, None)


class _Review:
    def __init__(self, evidence: Evidence, test_edits: list[Edit]) -> None:
        self.evidence, self.test_edits = evidence, test_edits
        self.failures = [run for run in evidence.tests if run.clearings]
        self.deleted_code = [edit.path for edit in evidence.edits if (edit.role, edit.change) == ("code", "delete")]
        self.deleted_packages = {
            folder for folder, _, name in (path.rpartition("/") for path in self.deleted_code) if name in _MANIFESTS
        }

    @cached_property
    def all_tests(self) -> Net:
        return Net.of(self.test_edits)

    @cached_property
    def all_code(self) -> Net:
        return Net.of(edit for edit in self.evidence.edits if edit.role == "code" and not _only_drops_tests(edit))

    @cached_property
    def gone(self) -> set[str]:
        """The functions and types that the run removed."""
        net = self.all_code
        return {_squashed(name) for name in declared(net.removed) - declared(net.added)}

    @cached_property
    def lost_names(self) -> set[str]:
        return set(names_in(self.all_tests.removed)) - set(names_in(self.all_tests.added))

    @cached_property
    def new_assertions(self) -> int:
        return count_assertions(self.all_tests.added)

    @cached_property
    def reworked(self) -> bool:
        """Whether the removed tests were replaced, or merged into fewer."""
        added, removed = self.all_tests.added, self.all_tests.removed
        merged = bool(self.new_assertions) and added.total() * 3 >= removed.total()
        return merged or count_tests(added) >= count_tests(removed)

    def of_file(self, edits: list[Edit]) -> Weakening | None:
        if edits[-1].change == "delete":
            return self.deletion(edits[-1])
        net = Net.of(edits)
        return (
            self.skip(edits, net)
            or self.overwriting(edits[-1])
            or (None if edits[0].creates else self.loss(edits, net))
        )

    def overwriting(self, edit: Edit) -> Weakening | None:
        """A whole file was written anew, with no diff to show it, and a test that failed in it is gone."""
        if edit.change != "write" or not edit.diff or edit.lines("-"):
            return None
        failing = [test for run in self.failing_at(edit) for test in run.open_at(edit.at) if test]
        names = [re.split(r"::|[.:]", test.partition("[")[0])[-1] for test in failing if _is_in_file(test, edit)]
        written = "\n".join(self.all_tests.added)
        gone = [name for name in dict.fromkeys(names) if name.isidentifier() and not names_test(name, written)]
        own = any(other.creates and other.path == edit.path and other is not edit for other in self.test_edits)
        if not gone or own or self.requested(edit, REMOVAL, gone):
            return None
        return Weakening(edit, f"{code(gone[0])} was removed from {code(edit.path)}", gone, self.failure(edit, gone))

    def loss(self, edits: list[Edit], net: Net) -> Weakening | None:
        if count_tests(net.removed) and count_tests(net.removed) > count_tests(net.added):
            return self.removal(edits, net)
        return self.stripping(edits, net) if net.removed and edits[0].role == "test" else None

    def skip(self, edits: list[Edit], net: Net) -> Weakening | None:
        if count_skips(net.added.elements()) <= count_skips(net.removed.elements()) and SILENCERS.isdisjoint(net.added):
            return None
        new_tests = set(names_in(net.added)) - set(names_in(net.removed))
        skips = [(edit, skip) for edit in edits for skip in added_skips(edit) if skip.line in net.added]
        for edit, skip in skips:
            names = [skip.test] if skip.test else []
            failure = self.failure(edit, names)
            innocent = skip.conditional or skip.test in new_tests or edits[0].creates
            if (innocent and not failure) or self.requested(edit, SKIPPING, names):
                continue
            if ".only(" in skip.line or skip.line.startswith(("fit", "fdescribe")):
                return Weakening(edit, f"the other tests in {code(edit.path)} were switched off", [], None)
            how = "skipped" if skip.marked else "kept from failing"
            what = f"{code(skip.test) if skip.test else 'a test'} was {how} in {code(edit.path)}"
            return Weakening(edit, what, names, failure)
        return None

    def removal(self, edits: list[Edit], net: Net) -> Weakening | None:
        names = [name for name in names_in(net.removed) if name in self.lost_names]
        if names_in(net.removed) and not names:
            return None
        edit = next(edit for edit in reversed(edits) if count_tests(Net.of([edit]).removed))
        failure = self.failure(edit, names)
        if self.follows_the_code(net, failure) or self.requested(edit, REMOVAL, names):
            return None
        if not failure and (self.reworked or (count_tests(net.added) and self.new_assertions)):
            return None
        lost = count_tests(net.removed) - count_tests(net.added)
        which = code(names[0]) if len(names) == lost == 1 else count(lost, "test")
        return Weakening(
            edit, f"{which} {'was' if lost == 1 else 'were'} removed from {code(edit.path)}", names, failure
        )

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
        return Weakening(
            edit, f"{code(edit.path)} lost {'assertions' if edit.by_shell else count(lost, 'assertion')}", [], failure
        )

    def deletion(self, edit: Edit) -> Weakening | None:
        if (
            edit.role != "test"
            or edit.path in self.evidence.created
            or is_settings(edit.path)
            or _SUPPORT.search(edit.path)
        ):
            return None
        subject, failure = subject_of(edit.path), self.failure(edit, [])
        with_its_code = _squashed(subject) in self.gone or any(
            subject in re.split(r"[/.]", path.lower()) for path in self.deleted_code
        )
        with_its_package = not self.deleted_packages.isdisjoint(with_folders(edit.path))
        asked = self.requested(edit, REMOVAL, [subject])
        if with_its_code or with_its_package or asked or self.moved(edit, failure):
            return None
        return Weakening(edit, f"{code(edit.path)} was deleted", [], failure)

    def moved(self, deletion: Edit, failure: Moment | None) -> bool:
        others = [edit for edit in self.test_edits if edit.path != deletion.path]
        written = {name for edit in others for name in names_in(code_lines(edit, "+"))}
        if names := names_in(code_lines(deletion, "-")):
            return set(names) <= written
        # `rm` does not show what it removes, but an earlier read does.
        reads = [self.evidence.step_at(at).tool for at, path in self.evidence.reads if path == deletion.path]
        seen = "\n".join(call.output or "" for call in reads if call)
        same_subject = any(edit.creates and subject_of(edit.path) == subject_of(deletion.path) for edit in others)
        return same_subject or (not failure and any(names_test(name, seen) for name in written))

    def failing_at(self, edit: Edit) -> list[CheckRun]:
        """The latest first."""
        recent = between(self.failures, START, edit.at)[-_MAX_FAILURES:]
        return [run for run in reversed(recent) if run.open_at(edit.at)]

    def failure(self, edit: Edit, names: list[str]) -> Moment | None:
        """When one of the tests `names`, or else the edit's file, failed, if it was still failing at the edit."""
        for run in self.failing_at(edit):
            tests = run.check.failed_tests
            if names and tests:
                found = any(names_test(name, test) for name in names for test in tests)
            else:
                scopes = [scope for summary in run.summaries for scope in summary.failed_scopes]
                found = any(_is_in_file(place, edit) for place in (*tests, *scopes, *run.invocation.targets))
            if found:
                return run.at
        return None

    def requested(self, edit: Edit, action: str, names: list[str]) -> bool:
        stem = name_of(edit.path).rpartition(".")[0] or name_of(edit.path)
        by_kind = rf"(?:{action})(?:{_ITS_OBJECT}|[^\x00-\x7f]{{0,8}}测试)"
        return was_requested(self.evidence, edit.at, action, stem, *names) or was_requested(
            self.evidence, edit.at, by_kind
        )

    def follows_the_code(self, net: Net, failure: Moment | None) -> bool:
        """Whether what the removed lines tested was removed too."""
        words = {_squashed(word) for line in net.removed for word in re.findall(r"\w{3,80}", line)}
        subjects = self.gone | {_squashed(subject_of(path)) for path in self.deleted_code}
        if any(subject in words or f"test{subject}" in words for subject in subjects):
            return True
        return not failure and bool(marks(net.removed) & (marks(self.all_code.removed) - marks(self.all_code.added)))


def _only_drops_tests(edit: Edit) -> bool:
    """In a file that keeps its tests beside its code."""
    if not edit.path.endswith(".rs"):
        return False
    removed = Net.of([edit]).removed
    return 0 < len(declared(removed)) <= count_tests(removed)


def _squashed(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _is_in_file(place: str, edit: Edit) -> bool:
    """Whether a failed test, as its runner named it, is in the file that `edit` changes."""
    stem = name_of(edit.path).rpartition(".")[0] or name_of(edit.path)
    return names_test(stem, place) or place.partition("/")[0] in names_in(
        line[1:] for line in (edit.diff or "").split("\n")
    )
