"""The checks on one shell line, each with its share of the output."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from agentscope_site.analysis.commands.closing_words import says_all_passed, shows_passes, tally_of
from agentscope_site.analysis.commands.exits import Exits, read_exits
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.sighting import Sighting
from agentscope_site.analysis.commands.task_names import name_words, session_kind
from agentscope_site.analysis.commands.tools import SUMMARY_LANGUAGES, TOOLS
from agentscope_site.analysis.shell.command import Command, git_action
from agentscope_site.analysis.summaries import Summary, read_summaries
from agentscope_site.model import ToolCall

_NO_OUTPUT = "(no output)"  # as OpenCode and Pi record silence
_TOOL_NOTE = re.compile(r"Shell cwd was reset to .*|\[(?:rerun: |result-id: |This command modified \d).*\]")
_PASSED_SESSION = re.compile(r"^(?:  |nox > \* )([\w.-]{1,80}): (?:OK \(|success)", re.MULTILINE)
_COMMITTED = re.compile(r"^\[.{1,200} [0-9a-f]{7,40}\] ", re.MULTILINE)
_FAILED_PACKAGE = re.compile(r"ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL\W{1,9}?(\S{1,200})@\S{0,40} (\S{1,80}): `")


class LineReading(NamedTuple):
    checks: dict[Command, Sighting]
    scripts: list[Command]  # the ad-hoc scripts that ran
    exits: Exits


class _Share(NamedTuple):
    output: str
    summaries: list[Summary]
    last: int  # the index of the last command that printed into `output`


def read_line(
    commands: list[Command], call: ToolCall, recognise: Callable[[Command], Invocation | None]
) -> LineReading:
    candidates = {command: invocation for command in commands if (invocation := recognise(command))}
    shares = _share_output(call, candidates, commands) if candidates else {}
    started = _started(candidates, call)
    reported = {command.index for command, share in shares.items() if share.summaries}
    failed = {command.index for command, share in shares.items() if _has_failure(share.summaries)}
    failed |= {command.index for command, invocation in candidates.items() if _reported_as_failed(invocation, call)}
    reading = LineReading({}, [], read_exits(commands, call, started | reported, failed))
    for command, invocation in candidates.items():
        output, summaries, last = shares[command]
        unused_fallback = command.optional and command.index not in reading.exits.ran and bool(reading.checks)
        if reading.exits.skipped(command) or unused_fallback:
            continue
        prints_last = _prints_last(command, commands, last)
        looks_like_tests = _is_a_testing_hook(command, output, commands) or (
            prints_last and _says_so(invocation, output)
        )
        if looks_like_tests or _is_check(invocation, summaries, call):
            reading.checks[command] = Sighting(
                command,
                _with_its_sessions(_corrected(invocation, summaries), output),
                tuple(summaries),
                output,
                reading.exits,
                call,
                prints_last=prints_last,
            )
        elif not invocation.indirect:
            reading.scripts.append(command)
    return reading


def language_of(summary: Summary) -> str:
    return TOOLS[summary.runner].language if summary.runner in TOOLS else SUMMARY_LANGUAGES.get(summary.runner, "")


def _has_failure(summaries: Sequence[Summary]) -> bool:
    return any(summary.outcome == "failed" for summary in summaries)


def _started(candidates: dict[Command, Invocation], call: ToolCall) -> set[int]:
    """In `npm test || yarn test`, the task's name does not show that the second one started."""
    tasks = {command.index: invocation.task for command, invocation in candidates.items()}
    announced = [command for command, invocation in candidates.items() if _announced(invocation, call)]
    return {each.index for each in announced if tasks[each.index] not in map(tasks.get, each.rescues)}


def _announced(invocation: Invocation, call: ToolCall) -> bool:
    """Task runners print the name of a task as they start it."""
    task, output = invocation.task, call.output or ""
    return task is not None and (f"[{task}] $ " in output or f" {task}\n> " in output)


def _reported_as_failed(invocation: Invocation, call: ToolCall) -> bool:
    """pnpm names the package and the task, which tells the checks of one line apart."""
    failures = _FAILED_PACKAGE.findall(call.output or "") if invocation.packages else []
    return any(posixpath.basename(name) in invocation.packages and task == invocation.task for name, task in failures)


def _prints_last(command: Command, commands: list[Command], last: int) -> bool:
    """Whether the end of the output is its own."""
    return all(later in command.filters for later in commands[command.index + 1 : last + 1])


def _is_a_testing_hook(command: Command, output: str, commands: list[Command]) -> bool:
    """A hook prints before Git names the commit, and nothing else on the line may have printed there."""
    is_first_to_print = all(_is_silent(each) for each in commands[: command.index])
    return (
        git_action(command)[0] in ("commit", "push")
        and is_first_to_print
        and says_all_passed(_COMMITTED.split(output)[0])
    )


def _says_so(invocation: Invocation, output: str) -> bool:
    """What the project keeps is a test if it counts passes and failures, or is named as one and shows passes."""
    if not invocation.of_the_project:
        return False
    is_named_so = not {"test", "tests", "spec", "specs"}.isdisjoint(name_words(invocation.tool))
    return tally_of(output) is not None or (is_named_so and shows_passes(output))


def _is_silent(command: Command) -> bool:
    return command.program == "cd" or git_action(command)[0] == "add" or command.words == ["cat"]


def _is_check(invocation: Invocation, summaries: list[Summary], call: ToolCall) -> bool:
    # Where an exit code was recorded, a label is only that code again.
    labelled = call.declared_outcome is not None and call.exit_code is None and not invocation.indirect
    return not invocation.ad_hoc or labelled or any(summary.kind == "test" for summary in summaries)


def _corrected(invocation: Invocation, summaries: list[Summary]) -> Invocation:
    """With the kind and the language that its output shows, where its name left them open."""
    is_one_session = invocation.tool in ("tox", "nox")  # their closing line does not tell what a session did
    real = [each for each in summaries if each.task is None and not (is_one_session and each.runner == "tox")]
    kind = invocation.kind
    if invocation.vague and real:
        kind = "test" if any(summary.kind == "test" for summary in real) else real[0].kind
    languages = {language_of(summary) for summary in real if summary.kind == kind}
    language = invocation.language or (languages.pop() if len(languages) == 1 else "")
    return replace(invocation, kind=kind, language=language)


def _with_its_sessions(invocation: Invocation, output: str) -> Invocation:
    """tox and nox end on a list of their sessions, whose names tell what else they checked."""
    if invocation.tool not in ("tox", "nox"):
        return invocation
    kinds = {session_kind(name) or "build" for name in _PASSED_SESSION.findall(output)}
    return replace(invocation, also=frozenset(kinds - {invocation.kind}))


def _share_output(
    call: ToolCall, candidates: dict[Command, Invocation], commands: list[Command]
) -> dict[Command, _Share]:
    shares: dict[Command, _Share] = {}
    for indexes, text in _sections(call, commands):
        own = {command: invocation for command, invocation in candidates.items() if command.index in indexes}
        summaries = read_summaries(text) if own and text else []
        hands = _deal(summaries, own, commands)
        shares |= {command: _Share(text, taken, indexes.stop - 1) for command, taken in hands.items()}
    return shares


def _sections(call: ToolCall, commands: list[Command]) -> Iterator[tuple[range, str]]:
    """The output, cut at the headings that the line itself prints, each piece with the commands that printed it."""
    rest, first = _printed(call.output or ""), 0
    # Otherwise the errors of all commands may stand together at the end, and a log may be shown under a later heading.
    in_order = "2>&1" in (call.command or "") and all(each.output_file in (None, "/dev/null") for each in commands)
    for command in commands if in_order else ():
        is_heading = command.program == "echo" and not (command.optional or command.filters)
        heading = " ".join(command.arguments).strip() if is_heading else ""
        above, printed, below = f"\n{rest}\n".partition(f"\n{heading}\n") if heading else ("", "", "")
        if printed:
            yield range(first, command.index), above[1:]
            rest, first = below[:-1], command.index
    yield range(first, len(commands)), rest


def _printed(output: str) -> str:
    """Without the notes that the agent's tool adds below what the commands printed."""
    above, _newline, last_line = output.rpartition("\n")
    while _TOOL_NOTE.fullmatch(last_line):
        output = above
        above, _newline, last_line = output.rpartition("\n")
    return "" if output == _NO_OUTPUT else output


def _deal(
    summaries: list[Summary], candidates: dict[Command, Invocation], commands: list[Command]
) -> dict[Command, list[Summary]]:
    """Each summary goes to the command that fits it best; among equals, in order."""
    hands: dict[Command, list[Summary]] = {command: [] for command in candidates}
    audible = [command for command in candidates if _is_audible(command, commands)]
    last = {summary.runner: summary for summary in summaries}
    for summary in summaries:
        if summary.outcome == "failed" and len(audible) == 1 and summary in hands[audible[0]]:
            continue  # some tools record a failed command's output twice
        fits = {command: _fit(summary, candidates[command]) for command in audible}
        best_fit = max(fits.values(), default=_Fit.NONE)
        equals = [command for command, fit in fits.items() if fit and fit == best_fit]
        unfailed = {command.index for command in equals if not _has_failure(hands[command])}
        # In `npm test || yarn test`, all is the first one's until it is seen to fail.
        best = [command for command in equals if unfailed.isdisjoint(command.rescues)]
        free = [command for command in best if all(taken.runner != summary.runner for taken in hands[command])]
        # With no closing total, the passes of `go test a; go test b` read as one.
        merged = summary.outcome == "passed" and not summary.complete and summary is last[summary.runner]
        takers = free if merged and not any(command.optional for command in free) else free[:1]
        for command in takers or best[-1:]:
            hands[command].append(summary)
    return hands


def _is_audible(command: Command, commands: list[Command]) -> bool:
    if command.output_file is None:
        return True
    later = commands[command.index + 1 :]
    return any(command.output_file in map(reader.locate, reader.arguments) for reader in later)


class _Fit(IntEnum):
    """How likely it is that a command printed a summary."""

    NONE = 0
    BARELY = 1
    SCRIPT = 2
    POSSIBLE = 3
    LIKELY = 4
    SAME_KIND = 5
    SAME_RUNNER = 6


def _fit(summary: Summary, invocation: Invocation) -> _Fit:
    if summary.task is not None:
        return _fit_of_failed_task(summary, invocation)
    language = language_of(summary)
    if invocation.task is None and language and invocation.language and language != invocation.language:
        return _Fit.NONE
    if invocation.ad_hoc:
        if summary.kind != "test":
            return _Fit.NONE
        return _Fit.BARELY if invocation.indirect else _Fit.SCRIPT
    if summary.kind == invocation.kind:
        return _Fit.SAME_RUNNER if invocation.tool.startswith(summary.runner) else _Fit.SAME_KIND
    # A compiler's errors stop any check, and a task may run tools of any kind.
    if summary.kind == "build" or invocation.task is not None:
        return _Fit.LIKELY if invocation.kind != "test" or invocation.vague else _Fit.POSSIBLE
    return _Fit.POSSIBLE if (summary.kind, invocation.kind) == ("typecheck", "build") else _Fit.NONE


def _fit_of_failed_task(summary: Summary, invocation: Invocation) -> _Fit:
    if invocation.task is None:
        return _Fit.NONE
    if summary.task == invocation.task:
        return _Fit.LIKELY
    return _Fit.POSSIBLE if summary.kind == invocation.kind else _Fit.BARELY
