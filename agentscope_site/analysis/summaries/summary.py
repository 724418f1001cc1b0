"""One run of one tool, as its own output reports it."""

from dataclasses import dataclass
from typing import Literal

from agentscope_site.analysis.terms import CheckKind

Reported = Literal["passed", "failed", "no-tests"]


@dataclass(frozen=True)
class Summary:
    runner: str
    kind: CheckKind
    outcome: Reported
    passed: int | None = None
    failed: int | None = None  # tests that failed or broke; for the other kinds, problems
    skipped: int | None = None  # with expected failures and to-dos
    failed_tests: tuple[str, ...] = ()
    passed_tests: tuple[str, ...] = ()
    failed_scopes: tuple[str, ...] = ()  # files or packages
    passed_scopes: tuple[str, ...] = ()
    empty_scopes: tuple[str, ...] = ()  # those in which no test ran
    complete: bool = True  # False where `| head` or `| grep` could be hiding a failure
    tail_safe: bool = True  # False where `| tail` could be hiding one too
    task: str | None = None  # set where a task runner says only that this task failed; `kind` is a guess from its name
    interrupted: bool = False  # the runner says that it stopped early
