"""Whether one check ran what failed in another. Checks match by what they ran, not by how they were typed."""

import re

from agentscope_site.analysis.checks.runs import CheckRun
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.task_names import name_words
from agentscope_site.analysis.commands.tools import END_TO_END_WORDS, TASK_WORDS, VAGUE_WORDS
from agentscope_site.analysis.languages import LANGUAGES
from agentscope_site.analysis.paths import is_outside
from agentscope_site.analysis.reach.names import asked_words, contains, filter_picks, names_a_package, tokens
from agentscope_site.analysis.reach.places import is_a_target

# In a task's name, these say how it runs and not which part it runs.
_MANNERS = {
    *("run", "full", "race", "cov", "fix", "once", "package", "install", "env", "local", "docker"),
    *("verbose", "quiet", "silent", "debug", "parallel", "serial"),
}
_GENERAL = VAGUE_WORDS.union(*TASK_WORDS.values(), _MANNERS) - {"e2e"}
_EVERYTHING = {"all", "full"}
_COMPILING_LINTERS = {"cargo clippy", "go vet"}
_WITH_TESTS_CODE = {"--tests", "--all-targets"}
_IMPORT_PATH = re.compile(r"[a-z][\w-]*\.[a-z.]+(?:/[\w-]+)+")
_TELLING_COUNT = 50  # two smaller suites may be of one size by chance


def covers(later: CheckRun, failure: CheckRun, test: str | None = None) -> bool:
    """Whether `later` ran the failed test `test` or, with none given, all that may have failed."""
    new, old = later.invocation, failure.invocation
    if test and any(test in summary.passed_tests for summary in later.summaries):
        return True
    if _reran_the_failed_part(later, failure) or _passed_as_many_tests(later, failure):
        return True
    # A filter picks among tests that were all compiled.
    if not _same_job(later, failure) or not (_only_compiles(old) or _filters_let_through(new, old, test)):
        return False
    scopes = _scopes_of(failure, test)
    if not old.switches <= new.switches or _lists_other_packages(later, scopes):
        return False
    if scopes and set(scopes) <= set(later.passed_scopes):
        return not old.task or _same_suite(new, old, scopes)
    if not _same_suite(new, old, scopes) or not _same_packages(new, old, scopes):
        return False
    if _contains(new, old) or _is_its_runner(new, old):
        return True
    if scopes:
        return all(_holds(new, scope, old) for scope in scopes) or bool(test and _holds(new, test, old))
    return bool(test and (_holds(new, test, old) or _names_its_file(new, test)))


def clears_file(later: CheckRun, failure: CheckRun, path: str) -> bool:
    """Whether the linter or type checker of `failure` had nothing more to say of this one file."""
    new, old = later.invocation, failure.invocation
    programs = {failure.task_runs, *(summary.runner for summary in failure.summaries)}
    is_same_check = (new.tool, new.task) == (old.tool, old.task) or new.tool.split()[0] in programs
    if failure.kind not in ("lint", "typecheck") or not is_same_check:
        return False
    if later.outcome == "passed":
        return later.kind == "lint" and is_a_target(later, path)
    return new.folder == old.folder and any(filter_picks(pattern, path) for pattern in later.sought_in_vain)


def _reran_the_failed_part(later: CheckRun, failure: CheckRun) -> bool:
    """`tox` failed in `lint` alone, and `tox -e lint` then passed."""
    new, old = later.invocation, failure.invocation
    is_whole_part = new.task != old.task and not (new.targets or new.selects or new.packages or old.packages)
    if not (later.seems_fine and is_whole_part and (new.tool, new.folder) == (old.tool, old.folder)):
        return False
    failed = [summary for summary in failure.summaries if summary.outcome == "failed"]
    failed_tasks = {summary.task for summary in failed if summary.task}
    return failed_tasks == {new.task} and all(summary.kind == new.kind for summary in failed)


def _passed_as_many_tests(later: CheckRun, failure: CheckRun) -> bool:
    """`npm test` ended on 1 failed and 539 passed, and `npm run test:python` on 540 passed, by the same runner."""
    new, old = later.invocation, failure.invocation
    if later.outcome != "passed" or not (failure.passed and failure.failed) or failure.passed < _TELLING_COUNT:
        return False
    has_the_same_runners = {each.runner for each in later.summaries} == {
        each.runner for each in failure.summaries if not each.task
    }
    is_unfiltered = not (new.selects or new.excludes) and new.folder == old.folder
    return has_the_same_runners and is_unfiltered and later.passed == failure.passed + failure.failed


def _lists_other_packages(later: CheckRun, scopes: list[str]) -> bool:
    listed = later.go_packages
    packages = [scope for scope in scopes if _IMPORT_PATH.fullmatch(scope)]
    return later.shows_all_output and bool(listed and packages) and listed.isdisjoint(packages)


def _scopes_of(failure: CheckRun, test: str | None) -> list[str]:
    scopes = failure.failed_scopes or list(failure.failed_files if failure.kind != "test" else ())
    return [scope for scope in scopes if test and test.startswith(scope)] or scopes


def _same_job(later: CheckRun, failure: CheckRun) -> bool:
    new, old = later.invocation, failure.invocation
    if later.languages and failure.languages and later.languages.isdisjoint(failure.languages):
        return False
    if old.kind in new.also:
        return later.seems_fine
    if new.kind != old.kind:
        does_as_much = _includes_kind(new, old) or (new.kind != "lint" and _did_not_compile(failure))
        return later.seems_fine and does_as_much and not _leaves_out_the_tests_code(later, failure)
    # Any test runner can run a test, but one linter says nothing of what another found.
    return new.kind == "test" or new.tool == old.tool or new.task is not None or _found_by(failure, new.tool)


def _includes_kind(new: Invocation, old: Invocation) -> bool:
    if new.vague:
        return old.kind != "test"  # had it run tests, it would be a test itself
    if _only_compiles(old):
        return new.kind != "lint" or new.tool in _COMPILING_LINTERS
    if old.tool in ("py_compile", "compileall", "make"):
        return old.kind in ("build", "typecheck") and new.kind != "lint"
    return (old.kind, new.kind, old.language) == ("typecheck", "build", "javascript") and new.task is not None


def _leaves_out_the_tests_code(later: CheckRun, failure: CheckRun) -> bool:
    """Cargo compiles it only to run it, or where it is asked to."""
    was_asked, is_asked = (not _WITH_TESTS_CODE.isdisjoint(check.command.split()) for check in (failure, later))
    return was_asked and not (is_asked or later.kind == "test" or later.invocation.task)


def _only_compiles(invocation: Invocation) -> bool:
    is_compiled = invocation.language in LANGUAGES and LANGUAGES[invocation.language].compiled
    return is_compiled and invocation.kind in ("build", "typecheck")


def _did_not_compile(failure: CheckRun) -> bool:
    """A linter that reports a compiler's error is answered by the compiler."""
    complaints = {summary.kind for summary in failure.summaries if summary.outcome == "failed" and not summary.task}
    return failure.kind == "lint" and complaints == {"build"}


def _found_by(failure: CheckRun, tool: str) -> bool:
    if failure.task_runs == tool.split()[0]:
        return True
    runners = {summary.runner for summary in failure.summaries if summary.outcome == "failed" and not summary.task}
    return failure.invocation.task is not None and all(runner.split()[0] == tool.split()[0] for runner in runners)


def _filters_let_through(new: Invocation, old: Invocation, test: str | None) -> bool:
    added = set(new.excludes) - set(old.excludes)
    if any(test is None or filter_picks(pattern.replace(" and not ", "|"), test) for pattern in added):
        return False
    if not new.selects or set(new.selects) in (set(old.selects), set(old.binaries)) or (test and _selects(new, test)):
        return True
    wanted = [part for pattern in _narrowest_filters(old) for part in re.split(r"\|| or ", pattern)]
    return bool(wanted) and all(_selects(new, part) for part in wanted)


def _selects(invocation: Invocation, name: str) -> bool:
    return any(filter_picks(pattern, name) for pattern in _narrowest_filters(invocation))


def _narrowest_filters(invocation: Invocation) -> list[str]:
    """`cargo test --bin shop tax` runs only the tests of `tax`."""
    return [each for each in invocation.selects if each not in invocation.binaries] or list(invocation.selects)


def _same_suite(new: Invocation, old: Invocation, scopes: list[str]) -> bool:
    """`test:unit` does not stand in for `test:e2e`."""
    new_words, old_words = name_words(new.task or ""), name_words(old.task or "")
    old_is_slow = bool(old_words & END_TO_END_WORDS)
    if new.task is None:
        return not old_is_slow or bool(new.targets) or _is_its_runner(new, old)
    if new.kind != old.kind or new.task == old.task or new_words & _EVERYTHING:
        return True
    if "ci" in new_words and not old_is_slow:
        return True
    new_part, old_part = new_words - _GENERAL, old_words - _GENERAL
    if old_part:
        return new_part == old_part or not (new_part or old_is_slow)
    place = name_words(" ".join([*scopes, *old.targets, *old.tags]))
    return new_part <= place or (new_part == {"unit"} and bool(place) and not place & END_TO_END_WORDS)


def _is_its_runner(new: Invocation, old: Invocation) -> bool:
    """`go test -tags=integration ./itest` is what `make test-integration` runs."""
    part = name_words(old.task or "") - _GENERAL
    names_files = any("." in target.rpartition("/")[2].strip(".") for target in new.targets)
    return new.task is None and bool(part) and part <= asked_words(new) and not names_files


def _same_packages(new: Invocation, old: Invocation, scopes: list[str]) -> bool:
    if not new.packages:
        return True
    if old.packages:
        return set(old.packages) <= set(new.packages)
    return any(names_a_package(place, new.packages) for place in (old.folder, *old.targets, *scopes))


def _places(invocation: Invocation) -> tuple[str, ...]:
    return invocation.targets or (invocation.folder,)


def _contains(new: Invocation, old: Invocation) -> bool:
    if not new.targets and (new.packages or names_a_package(new.folder, old.packages)):
        return True
    return all(any(_inside(place, target, new) for target in _places(new)) for place in _places(old))


def _is_one_package(target: str, invocation: Invocation) -> bool:
    return invocation.tool == "go test" and not target.endswith("...")


def _inside(place: str, target: str, invocation: Invocation) -> bool:
    outer, inner = tokens(target.partition("*")[0]), tokens(place)
    if _is_one_package(target, invocation):
        return inner == outer and not place.endswith("...")
    if is_outside(place) != is_outside(target):
        return False
    return inner[: len(outer)] == outer or ("*" in target and " ".join(inner).startswith(" ".join(outer)))


def _holds(new: Invocation, name: str, old: Invocation) -> bool:
    """Whether a target of `new` holds a file, package or test, as the runner of `old` printed it."""
    if any(_inside(f"{old.folder}/{name}", place, new) for place in _places(new)):
        return True
    for target in new.targets:
        printed, asked = tokens(name), tokens(target.removeprefix(f"{new.folder}/"))
        if contains(printed[-len(asked) :] if _is_one_package(target, new) else printed, asked):
            return True
    return False


def _names_its_file(new: Invocation, test: str) -> bool:
    """For runners that print `Case.test_x` without its folder."""
    return any(asked[-1] in tokens(test) for target in new.targets if (asked := tokens(target)))
