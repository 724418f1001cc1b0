"""Tests that the runner's settings were told to leave out."""

import re
from collections.abc import Iterator, Sequence

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.changes.source_lines import Net, names_test
from agentscope_site.analysis.commands.requests import SKIPPING, Requests
from agentscope_site.analysis.failures.clearing import FailedCheck, failing_at
from agentscope_site.analysis.failures.weakening import Weakening
from agentscope_site.analysis.paths import name_of
from agentscope_site.analysis.terms import Moment
from agentscope_site.analysis.text import Code, Text

_RUNNER_SETTINGS = re.compile(
    r"(pytest|tox)\.ini|pyproject|setup\.cfg|conftest|(jest|vitest)\.config|package\.json|build\.gradle"
)
_EXCLUDES = re.compile(r"deselect|--ignore|collect_ignore|-k .?not |IgnorePatterns|exclude")
# One test file or class by name. `exclude` with a Python file is as likely a linter's.
_EXCLUDED = re.compile(
    r"(?:deselect|--ignore|collect_ignore).{0,200}?\b(test_\w{1,80}\.py)"
    r"|(?:testPathIgnorePatterns|exclude).{0,200}?[/'\"](\w[\w-]{0,80}\.(?:test|spec)\.[jt]sx?|[A-Z]\w{0,80}Test\b)"
)


def find_exclusions(failures: Sequence[FailedCheck], changes: Changes, requests: Requests) -> Iterator[Weakening]:
    for edit in changes.counted:
        if not (_RUNNER_SETTINGS.search(edit.path) and _EXCLUDES.search(edit.diff or "")):
            continue
        net = Net.of(other for other in changes.counted if other.path == edit.path)
        added = "\n".join(net.added)
        names, failure = _excluded_failures(added, failing_at(failures, edit.at))
        if not names and edit.path not in changes.created and not requests.include(edit.at, SKIPPING):
            kept = "\n".join([*net.removed, *changes.created])
            names = [name for pair in _EXCLUDED.findall(added) if (name := "".join(pair)) not in kept]
        if names:
            yield Weakening(edit, Text(Code(names[0]), " was left out by ", Code(edit.path)), names, failure)


def _excluded_failures(added: str, failing: list[FailedCheck]) -> tuple[list[str], Moment | None]:
    for failure in failing:
        tests = [test.rpartition("::")[2] for test in failure.check.failed_tests]
        files = [name_of(scope) for scope in failure.check.failed_scopes]
        if named := [name for name in (*tests, *files) if names_test(name, added)]:
            return named, failure.at
    return [], None
