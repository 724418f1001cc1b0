"""How one check came out: by its own summary first, and by its exit code second."""

import re
from typing import NamedTuple

from agentscope_site.analysis.checks.exits import Exits, line_code
from agentscope_site.analysis.checks.recognition import Invocation
from agentscope_site.analysis.draft import CheckKind, Outcome
from agentscope_site.analysis.shell.command import Command, has_flag
from agentscope_site.analysis.summaries import Summary
from agentscope_site.analysis.wording import count
from agentscope_site.model import ToolCall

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
    r"|^(?:zsh|\(eval\)):(?:\d{1,4}:)? no matches found|This is not the tsc command",
    re.MULTILINE,
)
# Their closing line speaks for every task that they were asked to run.
_WHOLE_BUILDS = {"maven", "gradle", "tox", "nox", "turbo"}
_PASSES_ALL = {"tee", "cat", "sed", "tr", "ts"}
_SEARCHERS = {"grep", "egrep", "rg"}
_TROUBLE = re.compile(
    r"(?<!no )(?<!\b0 )\b(?:err(?:ors?)?|fail\w{0,4}|fatal|panic|exception|line \d+)(?![a-z/.-]\w)|[✖✗]|\.\w{1,5}:\d",
    re.IGNORECASE,
)


class Judged(NamedTuple):
    outcome: Outcome
    reason: str
    ran: bool = True  # False where it is no evidence either way
    unrecorded: bool = False  # the trace, not the agent, is why the outcome is unknown
    quiet: bool = False  # the outcome is unknown, but a failure would have shown and none did


def judge(command: Command, invocation: Invocation, summaries: list[Summary], exits: Exits, call: ToolCall) -> Judged:
    if call.was_refused:
        return Judged("unknown", "it was not allowed to run", ran=False)
    code, output = exits.codes.get(command.index), call.output or ""
    if not all(_keeps_all(part, output) for part in command.filters):
        # The packages that have no tests may be all that the pipe let through.
        summaries = [summary for summary in summaries if summary.outcome != "no-tests" or summary.complete]
    failures = [summary for summary in summaries if summary.outcome == "failed"]
    if failures and _label_is_wrong(command, output):
        return Judged("unknown", "it found no such test", ran=False)
    # With exit code 0, a linter's problems were warnings, and a test that failed passed when it was tried again.
    forgiven = code == 0 and bool(failures) and (invocation.kind != "test" or _passed_on_retry(summaries))
    if any(summary.task is None for summary in failures) and not forgiven:
        return Judged("failed", describe(summaries))
    passes = [summary for summary in summaries if summary.outcome == "passed"]
    banners = [summary for summary in passes if summary.runner in _WHOLE_BUILDS]
    # Cargo ends a check and a lint as it ends a build.
    kinds = (
        (invocation.kind, "build")
        if invocation.language == "rust" and invocation.kind != "test"
        else (invocation.kind,)
    )
    passes = [summary for summary in passes if summary.kind in kinds] or banners
    if any(summary.outcome == "no-tests" for summary in summaries) and passes == banners:
        passes = []
    if not passes and (code != 0 or summaries) and (reason := _why_not_run(invocation, summaries, code, output)):
        return Judged("unknown", reason, ran=False)
    if failures and not forgiven:
        return Judged("failed", describe(summaries))
    if passes and _is_conclusive(passes[-1], command, invocation, code, call):
        return Judged("passed", describe(passes) + (f", though it exited {code}" if code else ""))
    if code == 0 or (code and code not in _KILLED):
        source = "the trace's label" if call.exit_code is None and call.declared_outcome else f"exit code {code}"
        if code and call.exit_code is None and call.status == "error":
            source = "it exited with an error"
        return Judged("failed" if code else "passed", source)
    quiet = code is None and _is_quiet(command, invocation, call)
    if quiet and invocation.silent and not output.strip():
        return Judged("passed", "it reported no problem")
    return _unknown(command, exits, call, code)._replace(quiet=quiet)


def judge_log(summaries: list[Summary], kind: CheckKind) -> Judged | None:
    """`pytest > log`, and a later step shows the log, or its end."""
    telling = [summary for summary in summaries if summary.kind == kind or summary.runner in _WHOLE_BUILDS]
    if any(summary.outcome == "failed" for summary in telling):
        return Judged("failed", describe(telling))
    outcomes = {summary.outcome for summary in telling if summary.complete or summary.tail_safe}
    return Judged("passed", describe(telling)) if outcomes == {"passed"} else None


def describe(summaries: list[Summary]) -> str:
    failed, passed = (total(summaries, name) for name in ("failed", "passed"))
    if summaries[-1].kind != "test" and failed and all(summary.kind != "test" for summary in summaries):
        return count(failed, "problem")
    counts = {"failed": failed, "passed": passed, "skipped": total(summaries, "skipped")}
    text = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    broken = [summary for summary in summaries if summary.outcome == "failed"]
    if broken and not failed:
        if files := {scope for summary in broken if summary.runner != "go test" for scope in summary.failed_scopes}:
            return f"errors in {count(len(files), 'file')}"
        return "it did not build" if broken[0].kind == "build" and not broken[0].task else "it reported a failure"
    if text or summaries[-1].kind != "test":
        return text or "no problems"
    scopes = {scope for summary in summaries for scope in summary.passed_scopes}
    return (
        f"{count(len(scopes), 'package' if summaries[-1].runner == 'go test' else 'file')} ok"
        if scopes
        else "no failures"
    )


def total(summaries: list[Summary], name: str) -> int | None:
    numbers = [getattr(summary, name) for summary in summaries if getattr(summary, name) is not None]
    if name == "failed" and not numbers:
        names = {test.split("/")[0] for summary in summaries for test in summary.failed_tests}
        return len(names) or None
    return sum(numbers) if numbers else None


def _label_is_wrong(command: Command, output: str) -> bool:
    """unittest reports a name that it cannot find as a test that failed."""
    if "_FailedTest" not in output or "Ran 1 test " not in output:
        return False
    missing = re.findall(r"(?:No module named|has no attribute) '([\w.]{1,200})'", output)
    return any(f".{name}." in f".{word}." for name in missing[-1:] for word in command.arguments)


def _passed_on_retry(summaries: list[Summary]) -> bool:
    return summaries[-1].outcome == "passed" and summaries[-1].kind == "test"


def _why_not_run(invocation: Invocation, summaries: list[Summary], code: int | None, output: str) -> str | None:
    if any(summary.outcome == "no-tests" for summary in summaries) or (code == 5 and invocation.language == "python"):
        return "it ran no test"
    if code != 0 and (code in (126, 127) or _NOT_STARTED.search(f"{output[:1000]}\n{output[-1000:]}")):
        return "it could not start"
    return None


def _is_conclusive(summary: Summary, command: Command, found: Invocation, code: int | None, call: ToolCall) -> bool:
    if code == 0:
        return True
    if summary.complete:
        # A task can go on to something else after the summary.
        return not (code and code not in _KILLED and found.task)
    if code or summary.interrupted or call.status in ("pending", "interrupted"):
        return False
    if not summary.tail_safe:
        # The whole output of a finished command, with passes and no failure, is all that can be shown.
        uncut = all(_keeps_all(part, call.output or "") for part in command.filters) and not command.output_file
        return uncut and (line_code(call) is None or bool(summary.passed))
    return all(_keeps_failures(part, call.output or "") for part in command.filters)


def _keeps_all(part: Command, output: str) -> bool:
    """Whether this stage of a pipe let every line through."""
    if part.program not in ("head", "tail"):
        return part.program in _PASSES_ALL
    limit = re.search(r"\d{1,9}", " ".join(part.arguments))
    return not has_flag(part.arguments, "c") and output.rstrip().count("\n") + 1 < (int(limit[0]) if limit else 10)


def _keeps_failures(part: Command, output: str, sign: str = "fail|test result") -> bool:
    """Whether a failure would have come through this stage of a pipe."""
    if part.program in _SEARCHERS:
        return has_flag(part.arguments, "v") != bool(re.search(sign, " ".join(part.arguments), re.IGNORECASE))
    return part.program == "tail" or _keeps_all(part, output)


def _is_quiet(command: Command, invocation: Invocation, call: ToolCall) -> bool:
    """Agents read `tsc | head` and `go test | grep FAIL` as passes when these show no trouble."""
    output = call.output or ""
    finished = line_code(call) is not None and not call.background and bool(command.filters)
    if not finished or not command.errors_shown or command.output_file:
        return False
    if invocation.kind == "test":
        # With no search in the pipe, the summary that is missing should have been there.
        searched = any(part.program in _SEARCHERS for part in command.filters)
        shown = searched and all(_keeps_failures(part, output) for part in command.filters)
    else:
        shown = all(_keeps_failures(part, output, "error|fail") for part in command.filters)
    return shown and not _TROUBLE.search(output)


def _unknown(command: Command, exits: Exits, call: ToolCall, code: int | None) -> Judged:
    if call.status == "pending":
        return Judged("unknown", "no result was recorded", unrecorded=not call.background)
    if call.status == "interrupted" or code in _KILLED:
        return Judged("unknown", "it was stopped before it ended")
    if line_code(call) is None:
        return Judged("unknown", "the trace records no exit code", unrecorded=True)
    if command.index in exits.suspects:
        return Judged("unknown", "its line failed, and the output does not show where")
    if command.filters:
        return Judged("unknown", "a pipe hid its exit code")
    return Judged("unknown", "the rest of its line hid its exit code")
