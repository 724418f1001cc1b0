"""Outcomes that a check's own step does not show: a log that is read later, a hook's silence, the trace's labels."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentscope_site.analysis.commands.bypassing import bypass_by
from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.analysis.commands.outcomes import CheckResult, result_in_log
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.timeline import MAX_COMMAND, Timeline
from agentscope_site.analysis.paths import PIPELINE, built_in_class
from agentscope_site.analysis.summaries import read_summaries
from agentscope_site.analysis.terms import END, Moment, between
from agentscope_site.analysis.text import shorten

_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,7}[→\t]", re.MULTILINE)


def all_attempts(timeline: Timeline) -> list[Attempt]:
    seen = list(_with_later_outcomes(timeline))
    return sorted([*seen, *_silent_hooks(timeline), *_only_labelled(seen, timeline)], key=lambda attempt: attempt.at)


def _with_later_outcomes(timeline: Timeline) -> Iterator[Attempt]:
    for attempt in timeline.attempts:
        if attempt.result.outcome == "unknown":
            yield _from_its_log(attempt, timeline) or _from_the_next_label(attempt, timeline) or attempt
        else:
            yield attempt


def _from_its_log(attempt: Attempt, timeline: Timeline) -> Attempt | None:
    if not attempt.log:
        return None
    overwritten = next((each.at for each in between(timeline.attempts, attempt.at) if each.log == attempt.log), END)
    for read in between(timeline.reads, attempt.at, overwritten):
        call = timeline.step_at(read.at).tool
        if read.path != attempt.log or read.at.number == attempt.at.number or not (call and call.output):
            continue
        shown = _LINE_NUMBER.sub("", call.output)
        neighbours = between(timeline.attempts, read.at._replace(place=-1), read.at._replace(place=END.place))
        theirs = [summary for each in neighbours for summary in each.summaries]
        summaries = tuple(summary for summary in read_summaries(shown) if summary not in theirs)
        if result := result_in_log(summaries, attempt.invocation.kind):
            in_log = CheckResult(result.outcome, f"{result.reason}, in its log at step {read.at.number}")
            return replace(attempt, result=in_log, summaries=summaries, output=shown)
    return None


def _from_the_next_label(attempt: Attempt, timeline: Timeline) -> Attempt | None:
    """Right after a check, a test that the trace only labels is a remark on that check."""
    for step in timeline.steps[attempt.at.number : attempt.at.number + 1]:
        if step.tool and step.tool.declared_outcome and not step.tool.command:
            reason = f"the trace's label at step {attempt.at.number + 1}"
            return replace(attempt, result=CheckResult(step.tool.declared_outcome, reason))
    return None


def _only_labelled(seen: list[Attempt], timeline: Timeline) -> Iterator[Attempt]:
    """A recorder calls even `echo hi` a passed test. So of commands, only a failure is believed, and its undoing."""
    outcomes = {attempt.at.number: attempt.result.outcome for attempt in seen}
    failed_lines: set[str] = set()
    for number, step in enumerate(timeline.steps, 1):
        call = step.tool
        if not call or not call.declared_outcome or number in outcomes:
            continue
        at, result = Moment(number, END.place, step.id), CheckResult(call.declared_outcome, "the trace's label")
        line = shorten(call.command or "", MAX_COMMAND)
        if not line and outcomes.get(number - 1) != call.declared_outcome:
            yield Attempt(at, "(command not recorded)", Invocation("test", "", task="all"), result)
        elif line and (call.declared_outcome == "failed" or line in failed_lines):
            failed_lines.add(line)
            yield Attempt(at, line, Invocation("test", line, targets=(line,)), result)


def _is_a_hook(path: str) -> bool:
    return built_in_class(path) == PIPELINE or path.startswith(".git/hooks/")


def _silent_hooks(timeline: Timeline) -> Iterator[Attempt]:
    """A hook that refused a commit, and now lets it through, has passed, whether or not it says so."""
    hooks = {attempt.at: attempt for attempt in timeline.attempts if attempt.hook}
    for refusal in (attempt for attempt in hooks.values() if attempt.result.outcome == "failed"):
        rewrites = (each.at for each in between(timeline.writes, refusal.at) if _is_a_hook(each.path))
        for executed in between(timeline.commands, refusal.at, next(rewrites, END)):
            is_retry = executed.git[0] == refusal.hook
            if bypass_by(executed) or (is_retry and executed.at in hooks):
                break
            if is_retry and executed.exit_code == 0:
                result = CheckResult("passed", f"it let the {refusal.hook} through")
                yield Attempt(executed.at, refusal.command, refusal.invocation, result, hook=refusal.hook)
                break
