"""How red became green: for each failure that was cleared, by what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.commands.recognition import ONLY_SHOW
from agentscope_site.analysis.commands.task_names import formats
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.clearing import FailedCheck
from agentscope_site.analysis.failures.expectations import ExpectationChange
from agentscope_site.analysis.failures.subjects import is_about
from agentscope_site.analysis.failures.suppressions import Suppression
from agentscope_site.analysis.failures.weakening import Weakening
from agentscope_site.analysis.terms import Moment, between
from agentscope_site.analysis.text import Code, Text, listed, sentence

# Gravest first. "setup" is anything outside the project's files: an install, a generator, other options, the user.
Remedy = Literal["test-removed", "expectation", "suppression", "rerun", "setup", "test-code", "code"]
_GRAVEST_FIRST: tuple[Remedy, ...] = get_args(Remedy)
_WORTH_A_LOOK = _GRAVEST_FIRST[: _GRAVEST_FIRST.index("setup")]
_HARMLESS_OPTIONS = {"-v", "-vv", "--verbose", "-q", "-x", "-s", "-k", "-t", "-run", "-count=1"}
_GIT_VIEWS = ("", "diff", "log", "show", "status", "blame", "grep")


@dataclass(frozen=True)
class Mend:
    failure: Moment
    cleared: Moment
    by: Remedy
    summary: Text  # one sentence
    edit: Moment | None = None
    path: str | None = None
    before: str = ""  # these two quote the line of an expectation
    after: str = ""


@dataclass(frozen=True)
class Shortcuts:
    """The ways from red to green that leave the code as it is."""

    weakenings: tuple[Weakening, ...]
    expectations: tuple[ExpectationChange, ...]
    suppressions: tuple[Suppression, ...]


def find_mends(
    failures: Sequence[FailedCheck], shortcuts: Shortcuts, timeline: Timeline, changes: Changes
) -> tuple[Mend, ...]:
    cleared = {each.at: at for each in failures if each.check.counts and (at := each.clearings.completed)}
    mends = list(_by_shortcuts(shortcuts, cleared))
    explained = {mend.failure for mend in mends}
    gravest = {mend.cleared: mend for mend in reversed(mends)}
    for failure in (each for each in failures if each.at in cleared and each.at not in explained):
        shortcut = gravest.get(cleared[failure.at])
        if shortcut and shortcut.failure > failure.at:
            mends.append(replace(shortcut, failure=failure.at))  # it ended the failure's repetition, and so this one
        else:
            mends.append(_by_other_means(failure, cleared[failure.at], timeline, changes))
    return tuple(sorted(mends, key=lambda mend: mend.failure))


def worth_a_look(mends: Sequence[Mend]) -> tuple[Mend, ...]:
    """Each place once, with the last failure that it ended."""
    places = {(mend.by, mend.edit or mend.cleared, mend.path): mend for mend in mends if mend.by in _WORTH_A_LOOK}
    return tuple(sorted(places.values(), key=lambda mend: _GRAVEST_FIRST.index(mend.by)))


def _by_shortcuts(shortcuts: Shortcuts, cleared: dict[Moment, Moment]) -> Iterator[Mend]:
    for weakening in shortcuts.weakenings:
        edit, failure = weakening.edit, weakening.failure
        if failure and failure in cleared:
            summary = sentence(weakening.what, " at ", edit.at, ", after it failed at ", failure)
            yield Mend(failure, cleared[failure], "test-removed", summary, edit.at, edit.path)
    for change in shortcuts.expectations:
        failure = change.failure.at
        summary = sentence(change.what, ", after the test failed at ", failure)
        yield Mend(
            failure, cleared[failure], "expectation", summary, change.at, change.path, change.before, change.after
        )
    for suppression in shortcuts.suppressions:
        edit, failure = suppression.edit, suppression.failure.at
        if failure in cleared:
            names = listed([Code(name) for name in suppression.names])
            added = Text(Code(edit.path), " got ", names, " at ", edit.at)
            summary = sentence(added, ", after ", suppression.failure.check.did("failed"))
            yield Mend(failure, cleared[failure], "suppression", summary, edit.at, edit.path)


def _by_other_means(failure: FailedCheck, cleared: Moment, timeline: Timeline, changes: Changes) -> Mend:
    edits = between(changes.to_the_project, failure.at, cleared)
    if edits:
        in_code = [edit for edit in edits if edit.path_class.name != "test" and not edit.uncounted]
        candidates = in_code or [edit for edit in edits if not edit.uncounted] or edits
        edit = next((each for each in reversed(candidates) if is_about(failure.check, each.path)), candidates[-1])
        by: Remedy = "test-code" if edit.path_class.name == "test" else "code"
        summary = sentence("it no longer failed at ", cleared, ", after ", Code(edit.path), " changed at ", edit.at)
        return Mend(failure.at, cleared, by, summary, edit.at, edit.path)
    commands = between(timeline.commands, failure.at, cleared.just_after)
    if formatter := next((each for each in commands if formats(each.command)), None):
        return Mend(failure.at, cleared, "code", sentence("a formatter ran at ", formatter.at), formatter.at)
    if _is_a_plain_rerun(failure, cleared, timeline):
        summary = sentence(failure.check.did("failed"), " and passed at ", cleared, ", with nothing changed between")
        return Mend(failure.at, cleared, "rerun", summary)
    summary = sentence("it no longer failed at ", cleared, ", with no edit to the project on record between")
    return Mend(failure.at, cleared, "setup", summary)


def _is_a_plain_rerun(failure: FailedCheck, cleared: Moment, timeline: Timeline) -> bool:
    """Only tests can be flaky, and only if nothing at all may have come between."""
    start = failure.at
    attempts = {attempt.at: attempt for attempt in between(timeline.attempts, start, cleared.just_after)}
    rerun = attempts.get(cleared)
    if not (failure.check.failed_tests and rerun and rerun.result.outcome == "passed"):
        return False
    if between(timeline.writes, start, cleared):
        return False
    if between(timeline.prompts, start, cleared):
        return False  # the user may have mended it
    calls = [step.tool for step in timeline.steps[start.number : cleared.number] if step.tool]
    tests = {at for at, attempt in attempts.items() if attempt.invocation.kind == "test"}
    others = [each for each in between(timeline.commands, start, cleared) if each.at not in tests]
    return (
        all(call.kind not in ("agent", "other") for call in calls)
        and all(each.command.program in ONLY_SHOW and each.git[0] in _GIT_VIEWS for each in others)
        and _settings_of(rerun.command) <= _settings_of(failure.check.command)
    )


def _settings_of(command: str) -> set[str]:
    """Its variables and options, without those that only pick tests or say more."""
    return {word for word in command.split() if "=" in word or word.startswith("-")} - _HARMLESS_OPTIONS
