"""Builds each check once, from its attempt and what later steps add to it."""

import re
from dataclasses import dataclass

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.checks.aside import Asides
from agentscope_site.analysis.checks.boundaries import Boundaries
from agentscope_site.analysis.checks.cut_short import packages_before_the_stop
from agentscope_site.analysis.checks.failed_files import failed_files
from agentscope_site.analysis.checks.indirect import all_attempts
from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.analysis.commands.lines import language_of
from agentscope_site.analysis.commands.outcomes import total
from agentscope_site.analysis.commands.packages import crates_built
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.commands.work_trees import WorkTree
from agentscope_site.analysis.summaries import Summary
from agentscope_site.analysis.terms import CheckKind, Moment, Outcome
from agentscope_site.analysis.text import Code, Text
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run, normal_path

_MAX_OUTPUT = 30_000
_STOP_OPTION = re.compile(r" -x|--maxfail|--bail|failfast|(?<!no-)fail-fast")
_MAX_NAMES = 50  # past this, a failure is cleared as a whole or not at all


@dataclass(frozen=True, eq=False)
class CheckRun:
    at: Moment
    command: str  # the check alone, without the rest of its shell line
    kind: CheckKind
    outcome: Outcome
    reason: str  # how the outcome is known: "1 failed, 2 passed", "exit code 0", "a pipe hid its exit code"
    passed: int | None
    failed: int | None
    failed_tests: tuple[str, ...]
    failed_files: tuple[str, ...]  # those that its output complains of, where the runner's summary has no list
    invocation: Invocation
    task_runs: str | None  # the one program that its task announced
    built: tuple[str, ...]  # the folders of the crates that it built
    left_out: tuple[str, ...]  # the folders below its own that have a build of their own
    got_through: tuple[str, ...] | None  # the packages that it tested, if a failure made it give up on the others
    summaries: tuple[Summary, ...]
    root: str | None  # the run's folder, to which its paths are relative
    tree: WorkTree
    ran: bool  # False where it could not start, or found no test
    aside: str | None  # why it says nothing about the change, though it ran
    unrecorded: bool  # the trace, not the agent, is why the outcome is unknown
    quiet: bool  # its outcome is unknown, but a failure would have shown and none did
    shows_all_output: bool
    sought_in_vain: tuple[str, ...]  # the patterns of a search in its pipe that let nothing through

    @property
    def step(self) -> str:
        return self.at.step

    @property
    def counts(self) -> bool:
        """Whether it is evidence about the change."""
        return self.ran and not self.aside

    @property
    def seems_fine(self) -> bool:
        return self.outcome == "passed" or self.quiet

    @property
    def languages(self) -> set[str]:
        """The families that it is known to check. None are known of an opaque task."""
        if self.invocation.also and not self.invocation.language:
            return set()
        printed = {language_of(summary) for summary in self.summaries if summary.kind == self.kind}
        return (printed | {self.invocation.language}) - {""}

    @property
    def passed_scopes(self) -> list[str]:
        return [scope for summary in self.summaries for scope in summary.passed_scopes]

    @property
    def failed_scopes(self) -> list[str]:
        return [scope for summary in self.summaries for scope in summary.failed_scopes]

    @property
    def go_packages(self) -> set[str]:
        """`go test` lists every package that it was given."""
        own = (summary for summary in self.summaries if summary.runner == "go test")
        return {name for each in own for name in (*each.passed_scopes, *each.failed_scopes, *each.empty_scopes)}

    @property
    def failed_places(self) -> list[str]:
        return [*self.failed_scopes, *self.failed_files]

    @property
    def names_every_failure(self) -> bool:
        return 0 < len(self.failed_tests) <= _MAX_NAMES and len(self.failed_tests) >= (self.failed or 0)

    @property
    def stops_early(self) -> bool:
        was_told_to = _STOP_OPTION.search(self.command) is not None
        return was_told_to or any(summary.interrupted for summary in self.summaries)

    def did(self, verb: str) -> Text:
        """As in "`pytest` passed at step 4"."""
        return Text(Code(self.command), f" {verb} at ", self.at)


def find_checks(timeline: Timeline, changes: Changes) -> tuple[CheckRun, ...]:
    asides, boundaries = Asides(timeline, changes), Boundaries(timeline, changes)
    return tuple(
        _check(attempt, asides.of(attempt), boundaries.left_out_by(attempt), timeline.run)
        for attempt in all_attempts(timeline)
    )


def _check(attempt: Attempt, aside: str | None, left_out: tuple[str, ...], run: Run) -> CheckRun:
    result, kind = attempt.result, attempt.invocation.kind
    own = [summary for summary in attempt.summaries if summary.kind == kind]
    has_failed = result.outcome == "failed"
    return CheckRun(
        at=attempt.at,
        command=attempt.command,
        kind=kind,
        outcome=result.outcome,
        reason=f"{result.reason}, {aside}" if aside and result.ran else result.reason,
        passed=total(own, "passed"),
        failed=total(own, "failed"),
        failed_tests=tuple(dict.fromkeys(name for each in own for name in each.failed_tests)) if has_failed else (),
        failed_files=failed_files(attempt) if has_failed else (),
        invocation=attempt.invocation,
        task_runs=_announced_program(attempt),
        built=crates_built(attempt.output, run) if attempt.invocation.language == "rust" else (),
        left_out=left_out,
        got_through=packages_before_the_stop(attempt),
        summaries=attempt.summaries,
        root=run.cwd and normal_path(run.cwd),
        tree=attempt.tree,
        ran=result.ran,
        aside=aside,
        unrecorded=result.unrecorded,
        quiet=result.quiet,
        shows_all_output=attempt.shows_all_output,
        sought_in_vain=attempt.sought_in_vain,
    )


def _announced_program(attempt: Attempt) -> str | None:
    """npm and pnpm print a task's line under its name, mise beside it, and Bun and Yarn first of all."""
    task = attempt.invocation.task
    if not task:
        return None
    name, output = re.escape(task), without_escapes(attempt.output[:_MAX_OUTPUT])
    announced = re.search(
        rf"(?:^> \S+ {name}(?: .*)?\n> |^\[{name}\] \$ |\A\$ )([\w-]+)[^&|;\n]*$", output, re.MULTILINE
    )
    return announced[1] if announced else None
