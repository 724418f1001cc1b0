"""How one check came out: by its own summary first, and by its exit code second."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agentscope_site.analysis.commands import closing_words
from agentscope_site.analysis.commands.exits import line_code
from agentscope_site.analysis.commands.not_run import label_is_wrong, why_not_run
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.sighting import Sighting
from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.shell.command import has_flag
from agentscope_site.analysis.summaries import Summary
from agentscope_site.analysis.terms import CheckKind, Outcome
from agentscope_site.analysis.text import count

_FIRST_LINES = 3  # a task prints as many before it has done anything
_KILLED = {124, 130, 137, 143, -1, -2, -9, -15}
# Their closing line speaks for every task that they were asked to run.
_WHOLE_BUILDS = {"maven", "gradle", "tox", "nox", "turbo"}
_SILENCED = {"-s", "--silent", "-q", "--quiet", "-i", "--ignore-errors", "--no-bail", "--if-present"}
_TROUBLE = re.compile(
    r"(?<!no )(?<!\b0 )\b(?:err(?:ors?)?|fail\w{0,4}|fatal|panic|exception|line \d+)(?![a-z/.-]\w)|[✖✗]|\.\w{1,5}:\d",
    re.IGNORECASE,
)
_COVERAGE_SHORT = re.compile(r"FAIL Required test coverage|coverage threshold for |ERROR: Coverage for ")
_PASSING_LINE = re.compile(r"\bok\b|PASS")


@dataclass(frozen=True)
class CheckResult:
    outcome: Outcome
    reason: str  # how the outcome is known: "1 failed, 2 passed", "exit code 0", "a pipe hid its exit code"
    ran: bool = True  # False where it is no evidence either way
    unrecorded: bool = False  # the trace, not the agent, is why the outcome is unknown
    quiet: bool = False  # the outcome is unknown, but a failure would have shown and none did


def result_of(seen: Sighting) -> CheckResult:
    if seen.call.was_refused:
        return CheckResult("unknown", "it was not allowed to run", ran=False)
    return (
        _by_summary(seen) or _by_tally(seen) or _by_exit_code(seen) or _by_closing_words(seen) or _without_either(seen)
    )


def result_in_log(summaries: Sequence[Summary], kind: CheckKind) -> CheckResult | None:
    """`pytest > log`, and a later step shows the log, or its end."""
    telling = [summary for summary in summaries if summary.kind == kind or summary.runner in _WHOLE_BUILDS]
    if any(summary.outcome == "failed" for summary in telling):
        return CheckResult("failed", _describe(telling))
    outcomes = {summary.outcome for summary in telling if summary.complete or summary.tail_safe}
    return CheckResult("passed", _describe(telling)) if outcomes == {"passed"} else None


def total(summaries: Sequence[Summary], name: Literal["passed", "failed", "skipped"]) -> int | None:
    numbers = [getattr(summary, name) for summary in summaries if getattr(summary, name) is not None]
    if name == "failed" and not numbers:
        names = {test.split("/")[0] for summary in summaries for test in summary.failed_tests}
        return len(names) or None
    return sum(numbers) if numbers else None


def _by_summary(seen: Sighting) -> CheckResult | None:
    summaries = seen.summaries
    if not seen.unfiltered:
        # The packages that have no tests may be all that the pipe let through.
        summaries = tuple(summary for summary in summaries if summary.outcome != "no-tests" or summary.complete)
    if seen.command.filters and "Finished " not in seen.output:
        # Cargo ends on its doc-tests, which are often none. Without its first line, the rest was cut.
        summaries = tuple(each for each in summaries if (each.runner, each.outcome) != ("cargo test", "no-tests"))
    if _only_coverage_fell_short(seen):
        return CheckResult(
            "passed", f"{total(summaries, 'passed')} passed; a part of the suite cannot meet its coverage"
        )
    failures = [] if _is_forgiven(seen) else [summary for summary in summaries if summary.outcome == "failed"]
    if failures and label_is_wrong(seen):
        return CheckResult("unknown", "it found no such test", ran=False)
    if any(summary.task is None for summary in failures):
        return CheckResult("failed", _describe(summaries))
    passes = _own_passes(summaries, seen.invocation)
    if not passes and (reason := why_not_run(seen, summaries)):
        return CheckResult("unknown", reason, ran=False)
    if failures:
        return CheckResult("failed", _describe(summaries))
    if passes and _is_conclusive(passes[-1], seen):
        return CheckResult("passed", _describe(passes) + (f", though it exited {seen.code}" if seen.code else ""))
    return None


def _by_tally(seen: Sighting) -> CheckResult | None:
    """A runner that we do not know may count its failures and still exit 0."""
    if seen.summaries or seen.invocation.kind != "test" or not seen.prints_last:
        return None
    tally = closing_words.tally_of(seen.output)
    if tally == "failed" and not (seen.code == 0 and seen.invocation.task):
        return CheckResult("failed", "it counted failures")
    if tally == "passed" and seen.code is None and seen.call.status == "ok" and closing_words.ends_calmly(seen.output):
        return CheckResult("passed", "it counted no failure") if seen.shows_failures() else None
    return None


def _by_exit_code(seen: Sighting) -> CheckResult | None:
    code, call = seen.code, seen.call
    if code is None or code in _KILLED:
        return None
    if call.exit_code is None and code and call.status == "error":
        reason = "it exited with an error"
    elif call.exit_code is None and call.declared_outcome:
        reason = "the trace's label"
    else:
        reason = f"exit code {code}"
    return CheckResult("failed" if code else "passed", reason)


def _by_closing_words(seen: Sighting) -> CheckResult | None:
    invocation, output = seen.invocation, seen.output
    if _signed_off(seen):
        return CheckResult("passed", f"{invocation.tool} said that it was done, and reported no failure")
    # Of a lint, that would not tell whether a changed file is at fault.
    ends_a_test = invocation.kind == "test" and seen.prints_last and _shows_its_end(seen)
    if ends_a_test and closing_words.gives_up(invocation, output):
        return CheckResult("failed", f"{invocation.tool} reported a failure")
    is_calm = closing_words.ends_calmly(output) if seen.prints_last else closing_words.is_calm_throughout(output)
    if not (_shows_its_end(seen) and is_calm):
        return None
    if closing_words.task_would_have_complained(invocation) and _SILENCED.isdisjoint(seen.command.words):
        return CheckResult("passed", f"it ended, and {invocation.tool} reported no failure")
    if not seen.prints_last:
        return None
    if invocation.kind == "test" and not seen.summaries and closing_words.says_all_passed(output):
        return CheckResult("passed", "it printed that all passed")
    if invocation.task and closing_words.last_stage_passed(output):
        return CheckResult("passed", "its last stage passed")
    return None


def _signed_off(seen: Sighting) -> bool:
    """The task runner's own last line shows that it ended, with or without an exit code on record."""
    is_its_own = seen.prints_last and not (seen.command.optional or seen.command.output_file or seen.call.background)
    has_no_failed_stage = seen.call.status == "ok" and seen.code is None
    return (
        seen.keeps_the_end
        and is_its_own
        and has_no_failed_stage
        and closing_words.signs_off(seen.invocation, seen.output)
    )


def _shows_its_end(seen: Sighting) -> bool:
    """It ran to its end, and its last lines, errors too, are in the output."""
    command, call = seen.command, seen.call
    has_ended = call.status == "ok" and not call.background and seen.code is None and "timeout " not in command.text
    # With no exit code on record, the tool may have returned while the command still ran.
    is_known_to_end = line_code(call) is not None
    errors_in_order = command.errors_shown and "2>&1" in (call.command or "")
    is_in_sight = errors_in_order and not command.output_file
    is_sure_to_run = not command.optional and (
        seen.prints_last or all(seen.exits.codes.get(each) == 0 for each in command.needs)
    )
    return is_sure_to_run and has_ended and is_known_to_end and seen.keeps_the_end and is_in_sight


def _without_either(seen: Sighting) -> CheckResult:
    call = seen.call
    if call.status == "pending":
        return CheckResult("unknown", "no result was recorded", unrecorded=not call.background)
    if call.status == "interrupted" or seen.code in _KILLED:
        return CheckResult("unknown", "it was stopped before it ended")
    if call.background and not seen.summaries:
        return CheckResult("unknown", "it went on in the background, and its end was not seen")
    if line_code(call) is None and not _search_found_nothing(seen):
        return CheckResult("unknown", "the trace records no exit code", unrecorded=True, quiet=_task_was_calm(seen))
    quiet = _is_quiet(seen)
    if quiet and seen.invocation.silent and not seen.output.strip():
        return CheckResult("passed", "it reported no problem")
    if quiet and seen.invocation.kind == "test" and _hides_only_passes(seen):
        return CheckResult("passed", "its pipe hid only the lines of what passed")
    if seen.command.index in seen.exits.suspects:
        return CheckResult("unknown", "its line failed, and the output does not show where", quiet=quiet)
    hider = "a pipe" if seen.command.filters else "the rest of its line"
    passed = total(_own_passes(seen.summaries, seen.invocation), "passed")
    in_sight = f", and all of its summary but {passed} passed" if passed and seen.command.filters else ""
    return CheckResult("unknown", f"{hider} hid its exit code{in_sight}", quiet=quiet)


def _is_forgiven(seen: Sighting) -> bool:
    """With exit code 0, a linter's problems were warnings, and a test that failed passed when it was tried again."""
    if seen.code != 0 or not seen.summaries:
        return False
    last = seen.summaries[-1]
    return seen.invocation.kind != "test" or (last.kind, last.outcome) == ("test", "passed")


def _only_coverage_fell_short(seen: Sighting) -> bool:
    invocation = seen.invocation
    picks_files = any(is_source(target.partition("::")[0]) for target in invocation.targets)
    if not (picks_files or invocation.selects) or not _COVERAGE_SHORT.search(seen.output):
        return False
    own = [summary for summary in seen.summaries if not summary.task]
    return bool(own) and all(each.passed and not (each.failed or each.failed_scopes) for each in own)


def _own_passes(summaries: Sequence[Summary], invocation: Invocation) -> list[Summary]:
    passes = [summary for summary in summaries if summary.outcome == "passed"]
    kinds = {invocation.kind}
    if invocation.language == "rust" and invocation.kind != "test":
        kinds.add("build")  # Cargo ends a check and a lint as it ends a build
    banners = [summary for summary in passes if summary.runner in _WHOLE_BUILDS]
    own = [summary for summary in passes if summary.kind in kinds] or banners
    ran_nothing = own == banners and any(summary.outcome == "no-tests" for summary in summaries)
    return [] if ran_nothing else own


def _describe(summaries: Sequence[Summary]) -> str:
    failed = total(summaries, "failed")
    if failed and all(summary.kind != "test" for summary in summaries):
        return count(failed, "problem")
    broken = [summary for summary in summaries if summary.outcome == "failed"]
    if broken and not failed:
        return _describe_breakage(broken)
    counts = {"failed": failed, "passed": total(summaries, "passed"), "skipped": total(summaries, "skipped")}
    if any(counts.values()):
        return ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    if summaries[-1].kind != "test":
        return "no problems"
    if scopes := {scope for summary in summaries for scope in summary.passed_scopes}:
        return count(len(scopes), "package" if summaries[-1].runner == "go test" else "file") + " ok"
    return "no failures"


def _describe_breakage(broken: list[Summary]) -> str:
    if files := {scope for summary in broken if summary.runner != "go test" for scope in summary.failed_scopes}:
        return f"errors in {count(len(files), 'file')}"
    return "it did not build" if broken[0].kind == "build" and not broken[0].task else "it reported a failure"


def _is_conclusive(summary: Summary, seen: Sighting) -> bool:
    code = seen.code
    if code == 0:
        return True
    if summary.complete:
        # A task can go on to something else after the summary.
        return not (code and code not in _KILLED and seen.invocation.task)
    if code or summary.interrupted or seen.call.status in ("pending", "interrupted"):
        return False
    if summary.runner == "dotnet test" and _names_one_project(seen.invocation):
        return True  # each project has one line, which counts its failures too
    if summary.runner in ("jest", "vitest") and summary.passed and _names_one_file(seen.invocation):
        return seen.shows_failures(r"Tests\b")  # the line that was cut tells only of files that did not load
    if summary.runner in ("jest", "vitest") and seen.keeps_the_end and _is_followed_by_its_sign_off(seen):
        return True
    if summary.tail_safe:
        return seen.shows_failures()
    # The whole output of a finished command, with passes and no failure, is all that can be shown.
    uncut = seen.unfiltered and not seen.command.output_file
    return uncut and (line_code(seen.call) is None or bool(summary.passed))


def _is_followed_by_its_sign_off(seen: Sighting) -> bool:
    """Later commands of its line may print below that."""
    return seen.invocation.tool == "yarn" and closing_words.yarn_signs_off_tests(seen.output)


def _names_one_project(invocation: Invocation) -> bool:
    return len(invocation.targets) == 1 and re.search(r"Tests?$|proj$", invocation.targets[0]) is not None


def _names_one_file(invocation: Invocation) -> bool:
    return invocation.task is None and len(invocation.targets) == 1 and is_source(invocation.targets[0])


def _task_was_calm(seen: Sighting) -> bool:
    """It may not have ended, so this is no pass. But a runner that reports failures reported none."""
    is_whole = seen.shows_all_output and seen.command.errors_shown and seen.prints_last and not seen.call.background
    reports = closing_words.task_would_have_complained(seen.invocation)
    return is_whole and reports and closing_words.ends_calmly(seen.output) and seen.output.count("\n") > _FIRST_LINES


def _search_found_nothing(seen: Sighting) -> bool:
    """Claude Code takes that for no error, and records no exit code."""
    return seen.call.status == "ok" and bool(seen.searches) and not seen.output.strip()


def _hides_only_passes(seen: Sighting) -> bool:
    """As in `go test ./... | grep -v ^ok`."""
    searches = seen.searches
    names_passes = any(_PASSING_LINE.search(word) for stage in searches for word in stage.arguments)
    return all(has_flag(stage.arguments, "v") for stage in searches) and (names_passes or bool(seen.summaries))


def _is_quiet(seen: Sighting) -> bool:
    """Agents read `tsc | head` and `go test | grep FAIL` as passes when these show no trouble."""
    command = seen.command
    if seen.call.background or not command.filters or not command.errors_shown or command.output_file:
        return False
    if seen.invocation.kind == "test":
        # With no search in the pipe, the summary that is missing should have been there.
        shown = bool(seen.searches) and seen.shows_failures()
    else:
        shown = seen.shows_failures(r"error|fail|\.\w+:")
    return shown and not _TROUBLE.search(seen.output)
