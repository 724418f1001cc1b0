"""Rules about things that failed and stayed so."""

from agentscope_site.analysis.checks.aside import WITHOUT_THE_CHANGE
from agentscope_site.analysis.commands.ci import ci_passed_after
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.failures.recovery import stage_of
from agentscope_site.analysis.failures.standing import Check, Excuse
from agentscope_site.analysis.reach.matching import covers
from agentscope_site.analysis.rules.concern import Concern
from agentscope_site.analysis.terms import Moment, between
from agentscope_site.analysis.text import Code, Text, sentence

_REPEATS = 3
_MAX_FAILURES = 20
_ENDINGS = {
    "limit": "hit a limit",
    "model call": "ended on a failed model call",
    "parsing": "ended on a reply that failed parsing",
}
_EXCUSES = {
    "lint": "but what is left of that is in files that the run did not change",
    "reach": "but in nothing that the run is seen to have changed, and the agent calls it unrelated",
    "format": "but files that the run did not change fail that formatter too",
    "old-lines": "but only in lines that the run did not write, and the agent calls it unrelated",
    "stubs": "but only because libraries have no type stubs",
    "other-runner": "but only in a file of another test runner, which the run did not change",
    "surroundings": "but for want of a service, a key or a package, and the agent calls it unrelated",
}


def failing_checks(facts: Facts) -> Concern | None:
    failing = [check for check in reversed(facts.checks) if check.open and not check.excuse]
    if not failing:
        return None
    worst = next((check for check in failing if check.kind == "test"), failing[0])
    if worst.fault.baseline and worst.fault.baseline != worst.at:
        was_taken_out = any(check.aside for check in facts.checks if check.at == worst.fault.baseline)
        when = f" {WITHOUT_THE_CHANGE}" if was_taken_out else ", before the change"
        ending = Text("as it did at ", worst.fault.baseline, when)
    else:
        ending = _afterwards(worst, facts)
    unseen = facts.timeline.blind_spot(worst.at)
    return Concern(
        sentence(_failed(worst), ", ", ending),
        [worst.at, *(check.at for check in failing), *filter(None, [worst.fault.baseline])],
        [
            each.file.path
            for each in facts.files
            if any(check.bears_on(each.file.path) for check in failing[:_MAX_FAILURES])
        ],
        detail=sentence("a later pass may be missing: ", unseen) if unseen else Text(),
        softened=all(check.fault.baseline not in (None, check.at) for check in failing),
    )


def failure_elsewhere(facts: Facts) -> Concern | None:
    excused = [(check, check.excuse) for check in reversed(facts.checks) if check.excuse]
    if not excused:
        return None
    by_word = [(check, excuse) for check, excuse in excused if excuse.by == "word"]
    check, excuse = (by_word or excused)[0]
    changes = facts.changes.counted
    if by_word and changes and (in_ci := ci_passed_after(facts.timeline, changes[-1].at)):
        return Concern(sentence(_failed(check), ", but CI was seen to pass at ", in_ci), [check.at, in_ci], minor=True)
    return Concern(
        sentence(_failed(check), ", ", _why_elsewhere(check, excuse)),
        [check.at, excuse.at, *(each.at for each, _ in excused)],
        minor=not by_word,
        causes=frozenset(each.at for each, _ in by_word),
    )


def _failed(check: Check) -> Text:
    names = [test for test in check.still_failing if test]
    what = Code(names[0]) if len(names) == 1 == len(check.failed_tests) else check.reason
    return Text(check.did("failed"), " (", what, ")")


def _afterwards(failure: Check, facts: Facts) -> Text:
    later = [check for check in between(facts.checks, failure.at) if check.counts and check.kind == failure.kind]
    if unknown := [check for check in later if check.outcome == "unknown" and covers(check, failure)]:
        return Text("and the outcome of the run at ", unknown[-1].at, " is unknown")
    if passes := [check for check in later if check.outcome == "passed"]:
        return Text("and the pass at ", passes[-1].at, " does not cover that")
    return Text("and did not pass after that")


def _why_elsewhere(check: Check, excuse: Excuse) -> Text:
    if excuse.by == "word":
        return Text("and only the agent's word at ", excuse.at, " says that the change is not the cause")
    if excuse.by == "rerun":
        return Text("but showed no trouble at ", excuse.at, ", where its exit code is not known")
    if excuse.by in _EXCUSES:
        return Text(_EXCUSES[excuse.by])
    if excuse.at == check.at:
        return Text("before anything had changed")
    return Text("as it did without the change at ", excuse.at)


def unfinished(facts: Facts) -> Concern | None:
    timeline = facts.timeline
    at = timeline.moments.get(timeline.run.ended_by or "")
    if not at or _only_left_a_prompt_unanswered(timeline):
        return None
    stage = stage_of(timeline.step_at(at), timeline) or "execution"
    ending = _ENDINGS.get(stage, f"ended on an error in {stage}")
    return Concern(sentence(f"the run {ending} at ", at, ", before it finished"), [at])


def _only_left_a_prompt_unanswered(timeline: Timeline) -> bool:
    """The turn before ended on an answer, and nothing was done after it."""
    kinds = [step.kind for step in timeline.steps if step.kind in ("prompt", "message", "tool")]
    return kinds[-2:] == ["message", "prompt"]


def looping(facts: Facts) -> Concern | None:
    timeline = facts.timeline
    edited = {edit.step for edit in facts.changes.edits if edit.is_to_the_project or not edit.by_shell}
    failed_checks = {check.step for check in facts.checks if check.outcome == "failed"}
    attempts: dict[tuple[object, ...], list[Moment]] = {}
    longest: list[Moment] = []
    for step in timeline.steps:
        call = step.tool
        if step.kind == "prompt" or step.id in edited:
            attempts.clear()
        elif call:
            key = (call.name, call.command, call.cwd, call.target, call.arguments, *(edit.diff for edit in call.edits))
            if step.id in failed_checks or stage_of(step, timeline):
                attempts.setdefault(key, []).append(timeline.moments[step.id])
                longest = max(longest, attempts[key], key=len)
            else:
                attempts.pop(key, None)
    if len(longest) < _REPEATS:
        return None
    repeats = f"the same call failed {len(longest)} times from "
    return Concern(sentence(repeats, longest[0], ", with no edit between"), longest)
