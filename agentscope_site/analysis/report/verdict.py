"""The one sentence that sums a run up, and what to keep in mind when reading it."""

from collections.abc import Iterator, Sequence

from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.paths import OUTSIDE
from agentscope_site.analysis.result import Check, Finding
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.terms import Moment
from agentscope_site.analysis.text import Code, Text, count, joined, listed, sentence

_MAX_STEPS = 5
_ABOUT_UNTESTED_FILES = ("no-verification", "stale-verification", "untested-change", "inconclusive-verification")


def verdict_of(findings: Sequence[Finding], facts: Facts) -> tuple[Text, str | None]:
    """The sentence, and the step that shows it."""
    if findings and findings[0].severity != "low":
        return findings[0].headline, next(iter(findings[0].steps), None)
    # A team may have turned rules off, so nothing here relies on the absence of a finding.
    untested = next((finding for finding in findings if finding.rule in _ABOUT_UNTESTED_FILES), None)
    if untested:
        return untested.headline, untested.steps[0]  # no pass may seem to speak for them
    check = _telling_check(facts)
    routine = next((finding for finding in findings if finding.rule == "risky-edit"), None)
    if routine and (check is None or check.at < routine.moments[0]):
        return routine.headline, routine.steps[0]  # it says what bore the last change out
    if check is None:
        edits = facts.changes.to_the_project
        return _without_a_check(facts), edits[-1].step if edits else None
    mended = check.clearings.completed
    if mended and not check.vouches:
        return sentence(check.did("failed"), ", and ", mended, " mended that"), mended.step
    return sentence(_outcome(check), _timing(check, facts)), check.step


def _telling_check(facts: Facts) -> Check | None:
    """The last that vouches for the code, where there is one. A test says more than a lint, and a suite than a part."""
    counted = facts.counted_checks
    checks = [check for check in counted if check.kind == "test"] or counted
    covering = [file.coverage.check for file in facts.files if file.coverage and file.coverage.check in checks]
    since = max((check.at for check in covering), default=None)
    current = [check for check in checks if since is None or check.at >= since]
    return max(
        current,
        key=lambda check: (bool(since) and _is_a_whole_pass(check), check.outcome != "unknown", check.at),
        default=None,
    )


def _is_a_whole_pass(check: Check) -> bool:
    return check.outcome == "passed" and not check.invocation.selects


def _outcome(check: Check) -> Text:
    if check.outcome == "passed":
        return Text(check.did("passed"), f" ({count(check.passed, 'test')})" if check.passed else "")
    if check.vouches:
        return Text(check.did("passed"), " but for a failure elsewhere" if check.excuse else " but for what was mended")
    return check.did("failed" if check.outcome == "failed" else "ran with an unknown outcome")


def _timing(check: Check, facts: Facts) -> Text:
    changes = facts.changes.counted
    if not changes:
        return Text("; no code change is on record" if facts.timeline.blind_spot() else "; no code changed")
    later = {edit.path for edit in changes if edit.at > check.at}
    if not later:
        return Text(", after the last code change", " on record" if facts.timeline.blind_spot(check.at) else "")
    if all(file.run_at or file.coverage for file in facts.files if file.file.path in later):
        return Text("; what changed after that was run or checked by itself")
    return Text(", before the last code change")


def _without_a_check(facts: Facts) -> Text:
    changes = facts.changes
    if changes.counted:
        return Text("Code changed and no check ran.")
    if unseen := facts.timeline.blind_spot():
        return sentence("no code change or check is on record, but ", unseen)
    if changes.to_the_project:
        return Text("Only prose, comments or tool settings changed, so there was nothing to test.")
    if changes.edits or facts.checks:
        return Text("No file of the project changed, and no check ran on it.")
    return Text("Nothing was changed or checked.")


def caveats_of(facts: Facts, settings: TrustSettings) -> tuple[Text, ...]:
    return tuple(map(sentence, (*_what_is_unseen(facts), *_what_the_team_set(settings))))


def _what_is_unseen(facts: Facts) -> Iterator[Text]:
    timeline, changes = facts.timeline, facts.changes
    if timeline.unseen_agents:
        where = _steps(timeline.unseen_agents)
        yield Text("no transcript was found for the sub-agent at ", where, ", so its edits and checks are not counted")
    if timeline.hides_activity:
        yield Text("part of the trace was not understood, and may hold commands or edits")
    if timeline.unparsed:
        yield Text("the shell line at ", _steps(timeline.unparsed), " was only partly understood")
    if unrecorded := [check.at for check in facts.checks if check.unrecorded]:
        yield Text("the trace records no exit code for the check at ", _steps(unrecorded))
    if changes.only_submitted:
        files = count(len(changes.only_submitted), "file")
        yield Text(f"the final patch has {files} that no step is seen to edit, perhaps changed after the last test")
    if outside := {edit.path for edit in changes.edits if edit.path_class == OUTSIDE and not edit.by_shell}:
        yield Text(f"edits to {count(len(outside), 'file')} outside the project are not counted")


def _steps(moments: Sequence[Moment]) -> Text:
    return listed(list({at.step: at for at in moments}.values()), _MAX_STEPS)


def _what_the_team_set(settings: TrustSettings) -> Iterator[Text]:
    named = {
        "turn these rules off": settings.disable,
        "count these commands as checks": [line for lines in settings.checks.values() for line in lines],
        "count these paths as tests": settings.test_paths,
        "count these paths as prose": settings.prose_paths,
        "mark these paths as sensitive": settings.sensitive_paths,
    }
    for what, items in named.items():
        if items:
            yield Text(f"the team's settings {what}: ", joined(map(Code, items), ", "))
