"""Whether one check ran what failed in another."""

import re
from functools import lru_cache
from posixpath import basename

from agentscope_site.analysis.checks.recognition import Invocation, name_words
from agentscope_site.analysis.checks.tools import COMPILED, TASK_WORDS, VAGUE_WORDS
from agentscope_site.analysis.evidence import CheckRun
from agentscope_site.analysis.roles import is_outside

# In a task's name, these say how it runs and not which part it runs.
_MANNERS = {
    *("run", "full", "race", "cov", "fix", "once", "package", "install", "env", "local", "docker"),
    *("verbose", "quiet", "silent", "debug", "parallel", "serial"),
}
_GENERAL = VAGUE_WORDS.union(*TASK_WORDS.values(), _MANNERS) - {"e2e"}
_EVERYTHING = {"all", "ci", "full"}
_SLOW_SUITES = {"integration", "e2e", "acceptance", "system", "smoke"}
_EXTENSION = re.compile(r"\.(py|[cm]?[jt]sx?|rb|php|exs?|rs|go)(?=$|:| )|:\d+$")


def covers(later: CheckRun, failure: CheckRun, test: str | None = None) -> bool:
    """Whether `later` ran the failed test `test` or, with none given, all that may have failed."""
    new, old = later.invocation, failure.invocation
    if test and any(test in summary.passed_tests for summary in later.summaries):
        return True
    if not _same_job(later, failure) or _leaves_out(new, old, test):
        return False
    if not (_selects(new, test) or set(old.selects) == set(new.selects) or _selects_more(new, old)):
        return False
    scopes = _failed_scopes(failure, test)
    if scopes and set(scopes) <= {scope for summary in later.summaries for scope in summary.passed_scopes}:
        return _same_suite(new, old, scopes) or not old.task
    if not _same_suite(new, old, scopes):
        return False
    reached = [_reaches(new, place, old) for place in scopes]
    return (
        _contains(new, old)
        or (bool(test) and _reaches(new, test or "", old))
        or (bool(scopes) and all(reached))
        or (bool(test) and not scopes and _names_its_file(new, test or ""))
    )


def _same_job(later: CheckRun, failure: CheckRun) -> bool:
    new, old = later.invocation, failure.invocation
    if new.language and old.language and new.language != old.language:
        return False
    if old.kind in new.also and later.seems_fine:
        return True
    if new.kind != old.kind:
        built_first = old.language in COMPILED or old.tool in ("py_compile", "compileall", "make")
        compiles = old.kind in ("build", "typecheck") and new.kind != "lint" and built_first
        bundles = (old.kind, new.kind, old.language) == ("typecheck", "build", "javascript") and new.task is not None
        return (compiles or bundles or new.vague) and later.seems_fine
    # Any test runner can run a test, but one linter says nothing of what another found.
    return new.kind == "test" or new.tool == old.tool or new.task is not None or _found_by(failure, new.tool)


def _found_by(failure: CheckRun, tool: str) -> bool:
    runners = {summary.runner for summary in failure.summaries if summary.outcome == "failed" and not summary.task}
    return failure.invocation.task is not None and all(runner.split()[0] == tool.split()[0] for runner in runners)


def _same_suite(new: Invocation, old: Invocation, scopes: list[str]) -> bool:
    """`test:unit` does not stand in for `test:e2e`."""
    new_words, old_words = name_words(new.task or ""), name_words(old.task or "")
    if new.task is None:
        return not (old_words & _SLOW_SUITES) or bool(new.targets)
    if new.kind != old.kind or new.task == old.task or new_words & _EVERYTHING:
        return True
    part = new_words - _GENERAL
    if old.task is not None and old_words - _GENERAL:
        return part == old_words - _GENERAL or (not part and not old_words & _SLOW_SUITES)
    place = name_words(" ".join([*scopes, *old.targets]))
    return not part or part <= place or (part == {"unit"} and bool(place) and not place & _SLOW_SUITES)


def _leaves_out(new: Invocation, old: Invocation, test: str | None) -> bool:
    added = set(new.excludes) - set(old.excludes)
    if test is None:
        return bool(added)
    return any(_picks(pattern.replace(" and not ", "|"), test) for pattern in added)


def _selects(new: Invocation, test: str | None) -> bool:
    return not new.selects or (test is not None and any(_picks(pattern, test) for pattern in new.selects))


def _selects_more(new: Invocation, old: Invocation) -> bool:
    parts = [part for pattern in old.selects for part in re.split(r"\|| or ", pattern)]
    return bool(parts) and all(_selects(new, part) for part in parts)


def _picks(pattern: str, name: str) -> bool:
    """A filter is the agent's text, so it is compared piece by piece and never run as a pattern."""
    plain = " ".join(_tokens(name)).lower()
    for choice in re.split(r"\||,| or ", pattern):
        # Reports leave out what `FullyQualifiedName~` and `com.shop.` add to a class's name.
        choice = re.sub(r"^\w+[~=]|^(?:[a-z\d_*]+\.)+(?=[A-Z])", "", choice.strip())
        pieces = [piece for piece in re.findall(r"\w+", _EXTENSION.sub("", choice).lower()) if piece != "and"]
        if pieces and all(piece in plain for piece in pieces):
            return True
    return False


def _failed_scopes(failure: CheckRun, test: str | None) -> list[str]:
    scopes = [scope for summary in failure.summaries for scope in summary.failed_scopes]
    return [scope for scope in scopes if test and test.startswith(scope)] or scopes


@lru_cache(maxsize=4096)
def _tokens(name: str) -> tuple[str, ...]:
    """`tests/a.py::Case::test_x` and `tests.a.Case.test_x` come out the same."""
    return tuple(re.findall(r"[\w@*-]+", _EXTENSION.sub("", name)))


def _places(invocation: Invocation) -> tuple[str, ...]:
    return invocation.targets or (invocation.folder,)


def _inside(place: str, target: str, invocation: Invocation) -> bool:
    outer, inner = _tokens(target.partition("*")[0]), _tokens(place)
    if invocation.tool == "go test" and not target.endswith("..."):
        return inner == outer and not place.endswith("...")
    if is_outside(place) != is_outside(target):
        return False
    return inner[: len(outer)] == outer or ("*" in target and " ".join(inner).startswith(" ".join(outer)))


def _contains(new: Invocation, old: Invocation) -> bool:
    if (new.package or old.package) and not new.targets and basename(new.folder) == basename(old.folder):
        return True
    return all(any(_inside(place, target, new) for target in _places(new)) for place in _places(old))


def _reaches(new: Invocation, name: str, old: Invocation) -> bool:
    """Whether a target of `new` holds a file, package or test, as the runner of `old` printed it."""
    inner = _tokens(name)
    for target in _places(new):
        if _inside(f"{old.folder}/{name}", target, new):
            return True
        outer = _tokens(target.removeprefix(f"{new.folder}/"))
        starts = range(len(inner) - len(outer) + 1)
        if new.tool == "go test" and not target.endswith("..."):
            starts = starts[-1:]
        if new.targets and outer and any(inner[start : start + len(outer)] == outer for start in starts):
            return True
    return False


def _names_its_file(new: Invocation, test: str) -> bool:
    """For runners that print `Case.test_x` without its folder."""
    return any(tokens[-1] in _tokens(test) for target in new.targets if (tokens := _tokens(target)))
