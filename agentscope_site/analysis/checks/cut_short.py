"""Turborepo, pnpm and Cargo give up on a workspace's other packages when one fails."""

import re

from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.escapes import without_escapes

_TURBO_TASKS = re.compile(r"^ *Tasks: +(\d{1,6}) successful, (\d{1,6}) total", re.MULTILINE)
_TURBO_FAILED = re.compile(r"^ *Failed: +(.*)", re.MULTILINE)
_PNPM_FAILED = re.compile(r"ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\W{1,9}?(\S{1,200})@")
_CARGO_FAILED = re.compile(r"test failed, to rerun pass .-p ([\w-]{1,100})")
# Turborepo and pnpm put the package before each line.
_LABELLED_PASSES = re.compile(r"^([\w@/.-]{1,200})[: ][\w:-]{1,80}: .{0,200}\b\d+ pass", re.MULTILINE)
_CARGO_STARTED = re.compile(r"Running unittests .{1,300}/deps/(\w{1,100})-")


def packages_before_the_stop(attempt: Attempt) -> tuple[str, ...] | None:
    """Those whose tests are seen to have run, by their bare names. None unless it gave up on others."""
    invocation = attempt.invocation
    if invocation.kind != "test" or attempt.result.outcome != "failed" or len(invocation.packages) == 1:
        return None
    output = without_escapes(attempt.output)
    stopped_in = _turbo_stopped_in(output) or _PNPM_FAILED.findall(output) or _cargo_stopped_in(output)
    if not stopped_in:
        return None
    names = [*stopped_in, *_LABELLED_PASSES.findall(output), *_CARGO_STARTED.findall(output)]
    return tuple(dict.fromkeys(name.rpartition("/")[2] for name in names))


def _turbo_stopped_in(output: str) -> list[str]:
    tasks, failed = _TURBO_TASKS.search(output), _TURBO_FAILED.search(output)
    if not (tasks and failed):
        return []
    packages = [task.partition("#")[0] for task in failed[1].split(", ")]
    return packages if int(tasks[1]) + len(packages) < int(tasks[2]) else []


def _cargo_stopped_in(output: str) -> list[str]:
    """With `--no-fail-fast`, it goes on, and counts the targets that failed."""
    went_on = re.search(r"^error: \d+ targets? failed:", output, re.MULTILINE)
    return [] if went_on else _CARGO_FAILED.findall(output)
