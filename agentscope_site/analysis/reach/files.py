"""Whether a check could have reached a file, and how that is known.

A check reaches a file unless something shows that it cannot: its language, where it ran, its output, the suite that it
asked for or its filter.
"""

import posixpath
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from agentscope_site.analysis import paths
from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.task_names import name_words
from agentscope_site.analysis.commands.tools import FORMATTERS
from agentscope_site.analysis.languages import LANGUAGES, family_of, family_set_up_by
from agentscope_site.analysis.reach.containers import may_start_containers, takes_container_file
from agentscope_site.analysis.reach.names import asked_words, filter_picks, is_end_to_end, names_a_package, same_file
from agentscope_site.analysis.reach.places import is_a_target, names_test_files, runs_elsewhere
from agentscope_site.analysis.terms import START, Moment
from agentscope_site.analysis.text import Code, Text, listed

_PIPELINE_CHECKERS = {"actionlint", "zizmor", "yamllint", "goreleaser", "action", "jsonschema"}
_BROWSER_WORDS = {"e2e", "playwright", "cypress"}
_OPTION = re.compile(r"--?(?!run$)\w[\w-]*")
_PART_OF_A_NAME = re.compile(r"[\w-]*(?:[a-z][A-Z]|\.test|\.spec)[\w.-]*")
_EVERY_SUITE = {"all", "ci", "full"}


@dataclass(frozen=True)
class Reach:
    how: Text  # a clause: "it ran the whole Go suite"
    narrow: bool = False  # only tests picked by name ran


@dataclass(frozen=True)
class Miss:
    why: Text  # a clause: "it checks only Rust"


@dataclass(frozen=True)
class ProjectFile:
    """A path, and what the run's edits tell of the file."""

    path: str
    is_test: bool
    located: bool = True  # False for a pattern, and for a file that is gone
    build_tags: frozenset[str] = frozenset()  # Go builds it only with one of these
    new_tests: tuple[str, ...] = ()
    words: str | None = None  # all that are in it, for a test file that the run wrote
    tree: str | None = None  # the work tree in which it last changed
    changed: Moment = START

    @classmethod
    def at(cls, path: str) -> Self:
        return cls(path, paths.built_in_class(path) == paths.TEST)


def judge_reach(check: CheckRun, file: ProjectFile) -> Reach | Miss:
    if not check.tree.may_hold(file.tree, file.changed):
        return Miss(Text("it ran in another work tree"))
    if paths.is_pipeline(file.path):
        return _reach_of_pipeline(check, file.path)
    if paths.built_in_class(file.path) == paths.LINT_SETTINGS and check.kind == "lint":
        return Reach(Text("it lints with such settings"))
    if not file.located:
        return _other_language(check, file) or Reach(Text("it ran afterwards"))
    if paths.built_in_class(file.path) == paths.CONTAINER:
        return _reach_of_container(check, file.path)
    miss = _other_language(check, file) or _tag_not_given(check, file) or _filtered_out(check, file)
    if not miss and not _is_listed(check.passed_scopes, file):
        miss = _other_place(check, file) or _other_names(check, file) or _other_build(check, file)
        miss = miss or _after_its_stop(check, file) or _other_suite(check, file) or _not_in_its_output(check, file)
    return miss or _how_known(check, file)


def _reach_of_pipeline(check: CheckRun, path: str) -> Reach | Miss:
    invocation = check.invocation
    was_given_it = path in invocation.targets and invocation.tool not in FORMATTERS
    if was_given_it or not _PIPELINE_CHECKERS.isdisjoint(asked_words(invocation)):
        return Reach(Text("it checks such files"))
    return Miss(Text("it does not run CI, hooks or releases"))


def _reach_of_container(check: CheckRun, path: str) -> Reach | Miss:
    if takes_container_file(check, path):
        return Reach(Text("it builds from this file" if check.kind == "build" else "it checks this file"))
    if check.kind == "test" and may_start_containers(check):
        return Reach(Text("it may start containers"))
    return Miss(Text("it does not build or start containers"))


def _other_language(check: CheckRun, file: ProjectFile) -> Miss | None:
    family, languages = family_of(file.path) or family_set_up_by(file.path), check.languages
    if not family or not languages or family in languages or paths.built_in_class(file.path) == paths.TEST_DATA:
        return None
    # Other languages link C in, and a browser test drives a server in any language.
    is_driven = family == "c" or not _BROWSER_WORDS.isdisjoint(asked_words(check.invocation))
    if is_driven and not file.is_test and check.kind == "test":
        return None
    return Miss(Text("it checks only ", _titles(languages)))


def _titles(languages: set[str]) -> Text:
    return listed([LANGUAGES[name].title for name in sorted(languages)])


def _tag_not_given(check: CheckRun, file: ProjectFile) -> Miss | None:
    asked = asked_words(check.invocation)
    if not file.build_tags or any(name_words(tag) <= asked for tag in file.build_tags if check.invocation.task):
        return None
    if file.build_tags & set(check.invocation.tags):
        return None
    # A task may pass any tag.
    if check.invocation.task and (asked & _EVERY_SUITE or _is_listed(check.passed_scopes, file)):
        return None
    return Miss(Text("it ran without the build tag ", Code(min(file.build_tags))))


def _filtered_out(check: CheckRun, file: ProjectFile) -> Miss | None:
    invocation = check.invocation
    if file.is_test and any(paths.is_within(file.path, posixpath.normpath(each)) for each in invocation.excludes):
        return Miss(Text("it was told to leave this file out"))
    if invocation.selects and _is_listed([scope for each in check.summaries for scope in each.empty_scopes], file):
        return Miss(Text("its filter ran no test in this package"))
    if left_out := _new_test_left_out(invocation, file):
        return Miss(Text("its filter leaves out the new test ", Code(left_out)))
    if _picks_nothing_in(invocation, file) and not _is_listed(check.passed_scopes, file):
        return Miss(Text("its filter picks nothing in this new file"))
    return None


def _new_test_left_out(invocation: Invocation, file: ProjectFile) -> str | None:
    """Only where tests are picked by their own names. Other filters match groups too, which an edit need not show."""
    if invocation.tool == "go test":
        tests = [name for name in file.new_tests if name.startswith("Test")]
        patterns = [pattern.partition("/")[0] for pattern in invocation.selects]
    else:
        tests = list(file.new_tests)
        asked = [target for target in invocation.targets if same_file(target.partition("::")[0], file.path)]
        patterns = [target.rpartition("::")[2].partition("[")[0] for target in asked]
        if not all("::test" in target for target in asked):
            return None
    if not (tests and patterns) or any(filter_picks(pattern, test) for pattern in patterns for test in tests):
        return None
    return tests[0]


def _picks_nothing_in(invocation: Invocation, file: ProjectFile) -> bool:
    # What a task makes of its variables is unknown, and a negation picks what it does not name.
    is_plain = invocation.task is None or invocation.language == "jvm"
    if file.words is None or not is_plain or any(" not " in pattern for pattern in invocation.selects):
        return False
    text = f"{file.path} {file.words}"
    return bool(invocation.selects) and not any(filter_picks(pattern, text) for pattern in invocation.selects)


def _is_listed(scopes: list[str], file: ProjectFile) -> bool:
    """Whether the file, or its Go package, is among those that a runner printed."""
    if family_of(file.path) != "go":
        return any(same_file(scope, file.path) for scope in scopes)
    return any(is_package_of(scope, file.path) for scope in scopes)


def is_package_of(package: str, path: str) -> bool:
    folder = posixpath.dirname(path)
    return bool(folder) and f"/{package}".endswith(f"/{folder}")


def _other_place(check: CheckRun, file: ProjectFile) -> Miss | None:
    if not file.is_test and check.kind == "test" and is_end_to_end(check.invocation):
        return None
    places = runs_elsewhere(check, file.path, file.is_test)
    if not places or _is_in_a_crate_built(check, file):
        return None
    may_depend = check.languages == {"rust"} and not (file.is_test or check.shows_all_output)
    caveat = ", and its output does not show that it uses this crate" if may_depend else ""
    return Miss(Text("it ran only in ", listed([Code(place) for place in places], 2), caveat))


def _other_names(check: CheckRun, file: ProjectFile) -> Miss | None:
    """In `npm test -- CartPage`, the word picks test files by their names."""
    names = [posixpath.basename(target) for target in check.invocation.targets]
    if not (file.is_test and names and check.languages == {"javascript"}) or is_a_target(check, file.path):
        return None
    # After an option, a word may be its value.
    operands = {word for before, word in pairwise(check.command.split()) if not _OPTION.fullmatch(before)}
    if not all(name in operands and _PART_OF_A_NAME.fullmatch(name) for name in names):
        return None
    return Miss(Text("it ran only the files named like ", listed([Code(name) for name in names], 2)))


def _is_in_a_crate_built(check: CheckRun, file: ProjectFile) -> bool:
    return not file.is_test and any(
        paths.is_within(file.path, posixpath.normpath(f"{each}/src")) for each in check.built
    )


def _other_build(check: CheckRun, file: ProjectFile) -> Miss | None:
    folder = next((each for each in check.left_out if paths.is_within(file.path, each)), None)
    if folder is None or any(paths.is_within(target, folder) for target in check.invocation.targets):
        return None
    return Miss(Text(Code(folder), " is built apart from what it ran"))


def _after_its_stop(check: CheckRun, file: ProjectFile) -> Miss | None:
    folder = posixpath.dirname(file.path)
    is_in_a_package = folder.partition("/")[0] not in ("", "src", "tests")
    if check.got_through is None or not is_in_a_package or names_a_package(folder, check.got_through):
        return None
    stopped_in = Code(check.got_through[0])
    return Miss(Text("it stopped at a failure in ", stopped_in, ", and is not seen to have tested this package"))


def _other_suite(check: CheckRun, file: ProjectFile) -> Miss | None:
    """Browser tests have a runner of their own, and Cargo can be told to keep to a library's tests."""
    words = check.command.split()
    if check.invocation.tool.startswith("cargo") and "--lib" in words and {"--test", "--tests"}.isdisjoint(words):
        folders = file.path.split("/")[:-1]
        return Miss(Text("it ran only the library's tests")) if "tests" in folders and "src" not in folders else None
    if check.kind != "test" or not _belongs_to_browser_tests(file):
        return None
    runners = {summary.runner for summary in check.summaries if summary.kind == "test"}
    if not runners or runners & {"playwright", "bun test"}:
        return None
    files_of_tests = (
        test.partition(" > ")[0] for each in check.summaries for test in each.passed_tests if " > " in test
    )
    ran_such_tests = any("/e2e/" in f"/{path}" for path in (*check.passed_scopes, *files_of_tests))
    if ran_such_tests or is_end_to_end(check.invocation) or is_a_target(check, file.path):
        return None
    return Miss(Text("it does not run the end-to-end tests"))


def _belongs_to_browser_tests(file: ProjectFile) -> bool:
    """Their helpers too, such as page objects."""
    is_test_code = file.is_test or paths.built_in_class(file.path) == paths.TEST_SUPPORT
    return is_test_code and family_of(file.path) == "javascript" and bool(name_words(file.path) & _BROWSER_WORDS)


def _not_in_its_output(check: CheckRun, file: ProjectFile) -> Miss | None:
    if not check.shows_all_output:
        return None
    return _package_not_listed(check, file) if family_of(file.path) == "go" else _test_file_not_listed(check, file)


def _test_file_not_listed(check: CheckRun, file: ProjectFile) -> Miss | None:
    """Jest and Vitest list every file that they ran, if they list any."""
    summaries = [summary for summary in check.summaries if summary.kind == "test"]
    all_list = all(each.runner in ("jest", "vitest") and each.passed_scopes for each in summaries)
    if not (file.is_test and summaries and all_list):
        return None
    names = {paths.name_of(scope) for scope in (*check.passed_scopes, *check.failed_scopes)}
    if paths.name_of(file.path) in names or is_a_target(check, file.path):
        return None
    return Miss(Text("its output does not list this file"))


def _package_not_listed(check: CheckRun, file: ProjectFile) -> Miss | None:
    packages = check.go_packages
    if not (packages and check.invocation.task):
        return None
    # The name of a module's top package, and of one in a nested module, need not be like its folder's.
    folder = paths.name_of(posixpath.dirname(file.path))
    if not folder or any(folder in package.split("/") for package in packages):
        return None
    if not file.is_test and is_end_to_end(check.invocation):
        return None
    return Miss(Text("its output does not list this package"))


def _how_known(check: CheckRun, file: ProjectFile) -> Reach:
    invocation = check.invocation
    if invocation.selects or any("::" in target for target in invocation.targets):
        return Reach(Text("it ran only tests picked by name"), narrow=True)
    if _is_listed(check.passed_scopes, file):
        return Reach(Text("its output lists this ", "package" if family_of(file.path) == "go" else "file"))
    if is_a_target(check, file.path):
        return Reach(Text("it was asked to check this file or its folder"))
    own = [target for target in invocation.targets if paths.subject_of(target) == paths.subject_of(file.path)]
    if own:
        return Reach(Text("it ran ", Code(own[0]), ", which is named for this file"))
    if invocation.packages and runs_elsewhere(check, file.path, file.is_test) and _is_in_a_crate_built(check, file):
        return Reach(Text("it built this crate for the tests of another"))
    if is_end_to_end(invocation):
        return Reach(Text("it ran end-to-end tests, which may run any code"))
    if invocation.targets:
        ran = listed([Code(target) for target in invocation.targets], 2)
        return Reach(Text("it ran ", ran, ", which may use this file"), narrow=names_test_files(invocation))
    return Reach(_whole_suite(check))


def _whole_suite(check: CheckRun) -> Text:
    invocation = check.invocation
    if invocation.task and not any(summary.kind == check.kind for summary in check.summaries):
        return Text("it is the project's own task, and does not say what it ran")
    suite = Text("it ran the whole ", _titles(check.languages), " suite" if check.languages else "suite")
    places = invocation.packages or [folder for folder in [invocation.folder] if folder != "."]
    return Text(suite, " of ", listed([Code(place) for place in places], 2)) if places else suite
