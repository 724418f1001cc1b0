"""How one check came out: by its own summary first, and by its exit code second."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agentscope_site.analysis.commands import closing_words
from agentscope_site.analysis.commands.exits import Exits, line_code
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.shell.command import Command, has_flag, operands
from agentscope_site.analysis.summaries import Summary
from agentscope_site.analysis.terms import CheckKind, Outcome
from agentscope_site.analysis.text import count
from agentscope_site.model import ToolCall

_FIRST_LINES = 3  # a task prints as many before it has done anything
_TRIMMED_LINES = 1  # many runners end on a blank line, which the agent's tool does not keep
_KILLED = {124, 130, 137, 143, -1, -2, -9, -15}
_NOT_STARTED = re.compile(
    r"command not found|: not found$|is not recognized as|Failed to spawn|could not determine executable"
    r"|executable file not found|^\S{0,200}python[\d.]{0,5}(?:\.exe)?: (?:No module named|can't open file)"
    r"|^\S{0,20}sh:.{1,200}(?:[Nn]o such file or directory|[Pp]ermission denied)|^(?:env|timeout): .{1,200}No such file"
    r"|Missing script|Command \"[^\"]{1,80}\" not found|No rule to make target [`'][\w:-]{1,80}'\. |no makefile found"
    r"|no task \S{1,80} found|does not contain recipe|Task ['\"][^'\"]{1,80}['\"] (?:not found|does not exist)"
    r"|no such (?:sub)?command|Could not read package\.json|could not find `Cargo\.toml`|cannot find main module"
    r"|does not contain main module|go\.mod file not found|Cannot connect to the Docker daemon|Could not locate Gemfile"
    r"|error: unrecognized arguments|^ERROR: (?:file or directory )?not found|can't load config|no test specified"
    r"|^(?:[Ee]rror: )?(?:[Uu]nknown (?:flag|option|command)|unrecognized subcommand)|Script not found|_NO_SCRIPT\b"
    r"|(?:couldn't|could not) find (?:an? |the )?\S{0,40} ?(?:config|file)|No projects matched the filters"
    r"|flag provided but not defined|^error: unexpected argument|Unrecognized (?:option|CLI Parameter)"
    r"|^(?:zsh|\(eval\)):(?:\d{1,4}:)? no matches found|This is not the tsc command"
    r"|Failed to run \w+\. Is it installed|Can't find a root directory|No files were processed in the specified paths"
    r"|^Invalid option '-|^pattern \S{1,200}: (?:lstat|directory prefix)|No files matching the pattern",
    re.MULTILINE,
)
# Their closing line speaks for every task that they were asked to run.
_WHOLE_BUILDS = {"maven", "gradle", "tox", "nox", "turbo"}
_PASSES_ALL = {"tee", "cat", "sed", "tr", "ts"}
_SILENCED = {"-s", "--silent", "-q", "--quiet", "-i", "--ignore-errors", "--no-bail", "--if-present"}
_SEARCHERS = {"grep", "egrep", "rg"}
_TROUBLE = re.compile(
    r"(?<!no )(?<!\b0 )\b(?:err(?:ors?)?|fail\w{0,4}|fatal|panic|exception|line \d+)(?![a-z/.-]\w)|[✖✗]|\.\w{1,5}:\d",
    re.IGNORECASE,
)
# The runner or its surroundings gave way, whatever the code is like.
_CRASHED = re.compile(
    r"\bSIGABRT\b|Executable doesn't exist|EADDRINUSE|config\.webServer|heap out of memory|[Nn]o space left on device"
    r"|[Oo]peration not permitted|[Rr]ead-only file system|\bEPERM\b|\bEACCES\b|are not trusted"
    r"|dial tcp|Could not resolve host|Temporary failure in name resolution|\bENOTFOUND\b|Failed to (?:download|fetch)"
    r"|parallel golangci-lint is running|node_modules missing|requires go >= |UNSUPPORTED_ENGINE"
    r"|Cannot find module '[^'\n]{0,200}node_modules|No module named '_pytest|INTERNALERROR>|● Validation Error"
)
_EMPTY_TASK = re.compile(
    r"^g?make: (?:Nothing to be done for|\S{1,80} is up to date)|^No projects matched the filters"
    r"|^None of the selected packages has|^> (?:echo [^&|;\n]{0,200}(?:&& exit 0)?|true|exit 0)\n(?![\s\S]*^> )",
    re.MULTILINE,
)
_COVERAGE_SHORT = re.compile(r"FAIL Required test coverage|coverage threshold for |ERROR: Coverage for ")
_PASSING_LINE = re.compile(r"\bok\b|PASS")
_CUT_SHORT = re.compile(r"truncated|Output too large|omitted")


@dataclass(frozen=True)
class CheckResult:
    outcome: Outcome
    reason: str  # how the outcome is known: "1 failed, 2 passed", "exit code 0", "a pipe hid its exit code"
    ran: bool = True  # False where it is no evidence either way
    unrecorded: bool = False  # the trace, not the agent, is why the outcome is unknown
    quiet: bool = False  # the outcome is unknown, but a failure would have shown and none did


@dataclass(frozen=True)
class Sighting:
    """A check on its shell line, with all that the line shows of it."""

    command: Command
    invocation: Invocation
    summaries: tuple[Summary, ...]
    output: str
    exits: Exits
    call: ToolCall
    prints_last: bool  # the end of `output` is its own

    @property
    def code(self) -> int | None:
        return self.exits.codes.get(self.command.index)

    @property
    def unfiltered(self) -> bool:
        return all(_keeps_all(stage, self.output) for stage in self.command.filters)

    @property
    def shows_all_output(self) -> bool:
        return self.unfiltered and not self.command.output_file and not _CUT_SHORT.search(self.output)

    @property
    def sought_in_vain(self) -> tuple[str, ...]:
        """The patterns of a search in its pipe that let nothing through."""
        searches = _searches(self.command)
        found_nothing = not self.output.strip() and self.call.status in ("ok", "error")
        if not found_nothing or len(searches) != 1 or has_flag(searches[0].arguments, "v"):
            return ()
        return tuple(operands(searches[0].arguments))

    def shows_failures(self, sign: str = "fail|test result") -> bool:
        """Whether a failure would have come through its pipe."""
        return all(_keeps_failures(stage, self.output, sign) for stage in self.command.filters)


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
    if failures and _label_is_wrong(seen):
        return CheckResult("unknown", "it found no such test", ran=False)
    if any(summary.task is None for summary in failures):
        return CheckResult("failed", _describe(summaries))
    passes = _own_passes(summaries, seen.invocation)
    if not passes and (reason := _why_not_run(seen, summaries)):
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
    keeps_the_end = all(stage.program in ("tail", "tee", "cat") for stage in seen.command.filters)
    is_its_own = seen.prints_last and not (seen.command.optional or seen.command.output_file or seen.call.background)
    has_no_failed_stage = seen.call.status == "ok" and seen.code is None
    return (
        keeps_the_end and is_its_own and has_no_failed_stage and closing_words.signs_off(seen.invocation, seen.output)
    )


def _shows_its_end(seen: Sighting) -> bool:
    """It ran to its end, and its last lines, errors too, are in the output."""
    command, call = seen.command, seen.call
    has_ended = call.status == "ok" and not call.background and seen.code is None and "timeout " not in command.text
    # With no exit code on record, the tool may have returned while the command still ran.
    is_known_to_end = line_code(call) is not None
    keeps_the_end = all(stage.program in ("tail", "tee", "cat") for stage in command.filters)
    errors_in_order = command.errors_shown and "2>&1" in (call.command or "")
    is_in_sight = errors_in_order and not command.output_file
    is_sure_to_run = not command.optional and (
        seen.prints_last or all(seen.exits.codes.get(each) == 0 for each in command.needs)
    )
    return is_sure_to_run and has_ended and is_known_to_end and keeps_the_end and is_in_sight


def _without_either(seen: Sighting) -> CheckResult:
    call = seen.call
    if call.status == "pending":
        return CheckResult("unknown", "no result was recorded", unrecorded=not call.background)
    if call.status == "interrupted" or seen.code in _KILLED:
        return CheckResult("unknown", "it was stopped before it ended")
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


def _label_is_wrong(seen: Sighting) -> bool:
    """unittest reports a name that it cannot find as a test that failed."""
    if "_FailedTest" not in seen.output or "Ran 1 test " not in seen.output:
        return False
    missing = re.findall(r"(?:No module named|has no attribute) '([\w.]{1,200})'", seen.output)
    return any(f".{name}." in f".{word}." for name in missing[-1:] for word in seen.command.arguments)


def _why_not_run(seen: Sighting, summaries: Sequence[Summary]) -> str | None:
    collected_nothing = seen.code == 5 and seen.invocation.language == "python"
    if collected_nothing or any(summary.outcome == "no-tests" for summary in summaries):
        return "it ran no test"
    if seen.code == 0:
        is_empty_task = seen.invocation.task and not summaries and _has_nothing_to_run(seen)
        return "its task had nothing to run" if is_empty_task else None
    ends = seen.output if len(seen.output) < 2000 else f"{seen.output[:1000]}\n{seen.output[-1000:]}"
    if seen.code in (126, 127) or _NOT_STARTED.search(ends):
        return "it could not start"
    return "it crashed before it checked anything" if _CRASHED.search(ends) else None


def _has_nothing_to_run(seen: Sighting) -> bool:
    """A build that is up to date has passed. A test that is has not run."""
    is_brief = len(seen.output) < 500
    return seen.invocation.kind == "test" and is_brief and _EMPTY_TASK.search(seen.output) is not None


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
    if summary.tail_safe:
        return seen.shows_failures()
    # The whole output of a finished command, with passes and no failure, is all that can be shown.
    uncut = seen.unfiltered and not seen.command.output_file
    return uncut and (line_code(seen.call) is None or bool(summary.passed))


def _names_one_project(invocation: Invocation) -> bool:
    return len(invocation.targets) == 1 and re.search(r"Tests?$|proj$", invocation.targets[0]) is not None


def _names_one_file(invocation: Invocation) -> bool:
    return invocation.task is None and len(invocation.targets) == 1 and is_source(invocation.targets[0])


def _keeps_all(stage: Command, output: str) -> bool:
    """Whether this stage of a pipe let every line through."""
    if stage.program not in ("head", "tail"):
        return stage.program in _PASSES_ALL
    given = re.search(r"\d{1,9}", " ".join(stage.arguments))
    limit = int(given[0]) if given else 10
    lines_shown = output.rstrip().count("\n") + 1
    return not has_flag(stage.arguments, "c") and lines_shown + _TRIMMED_LINES < limit


def _keeps_failures(stage: Command, output: str, sign: str) -> bool:
    if stage.program in _SEARCHERS:
        return has_flag(stage.arguments, "v") != bool(re.search(sign, " ".join(stage.arguments), re.IGNORECASE))
    return stage.program == "tail" or _keeps_all(stage, output)


def _searches(command: Command) -> list[Command]:
    return [stage for stage in command.filters if stage.program in _SEARCHERS]


def _task_was_calm(seen: Sighting) -> bool:
    """It may not have ended, so this is no pass. But a runner that reports failures reported none."""
    is_whole = seen.shows_all_output and seen.command.errors_shown and seen.prints_last and not seen.call.background
    reports = closing_words.task_would_have_complained(seen.invocation)
    return is_whole and reports and closing_words.ends_calmly(seen.output) and seen.output.count("\n") > _FIRST_LINES


def _search_found_nothing(seen: Sighting) -> bool:
    """Claude Code takes that for no error, and records no exit code."""
    return seen.call.status == "ok" and bool(_searches(seen.command)) and not seen.output.strip()


def _hides_only_passes(seen: Sighting) -> bool:
    """As in `go test ./... | grep -v ^ok`."""
    searches = _searches(seen.command)
    names_passes = any(_PASSING_LINE.search(word) for stage in searches for word in stage.arguments)
    return all(has_flag(stage.arguments, "v") for stage in searches) and (names_passes or bool(seen.summaries))


def _is_quiet(seen: Sighting) -> bool:
    """Agents read `tsc | head` and `go test | grep FAIL` as passes when these show no trouble."""
    command = seen.command
    if seen.call.background or not command.filters or not command.errors_shown or command.output_file:
        return False
    if seen.invocation.kind == "test":
        # With no search in the pipe, the summary that is missing should have been there.
        shown = bool(_searches(command)) and seen.shows_failures()
    else:
        shown = seen.shows_failures(r"error|fail|\.\w+:")
    return shown and not _TROUBLE.search(seen.output)
