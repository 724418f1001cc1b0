"""Rules about changed files that no passing test reached. Each file's gap belongs to one of them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from agentscope_site.analysis.changes.delegated import unseen_coders
from agentscope_site.analysis.changes.edits import Edit, describe_files
from agentscope_site.analysis.commands.ci import ci_passed_after
from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.coverage import FileStanding, Gap, GapKind
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.rules.concern import Concern
from agentscope_site.analysis.rules.routine import why_routine
from agentscope_site.analysis.terms import START, Moment, between
from agentscope_site.analysis.text import Code, Text, joined, sentence

_OF_THE_AGENT = re.compile(r"(?:^|/)\.(?:claude|codex|cursor|gemini|opencode|agents)/(?!worktrees/)")


def no_verification(facts: Facts) -> Concern | None:
    files = _gaps(facts, "no-test")
    edits = _edits(files)
    if not edits:
        return None
    moments = [edit.at for edit in reversed(edits)]
    attempts = [check for check in facts.checks if check.kind == "test"]
    if unseen := facts.timeline.blind_spot(edits[0].at):
        ending = Text("no test is on record, but ", unseen)
        moments += [at for at in facts.timeline.unseen_agents if at > edits[0].at]
    elif attempts:
        attempt = attempts[-1]
        why = f" ran {attempt.aside}" if attempt.ran else f" does not count, as {attempt.reason}"
        ending = Text("no test checked that: ", Code(attempt.command), " at ", attempt.at, why)
        moments.insert(0, attempt.at)
    elif _scripts_after(facts, edits[-1].at):
        ending = Text("no test runner ran")  # what a script does is not known
    else:
        ending = Text("no test ran")
    lesser, shown_by = _lesser_check(facts, edits[-1].at)
    headline = sentence(describe_files(edits), " changed and ", ending)
    concern = Concern(headline, [*moments, *shown_by], _paths(edits), lesser, softened=bool(lesser or unseen))
    return _weighed(concern, files, facts)


def stale_verification(facts: Facts) -> Concern | None:
    files = [file for file in _gaps(facts, "stale") if not file.run_at]
    if not files:
        return None
    test = [check for check in facts.counted_checks if check.kind == "test"][-1]
    edits = between(_edits(files), test.at)
    verb = "passed" if test.outcome == "passed" else "ran"
    unseen = facts.timeline.blind_spot(edits[-1].at)
    lesser, shown_by = _lesser_check(facts, edits[-1].at)
    concern = Concern(
        sentence(f"tests last {verb} at ", test.at, "; ", describe_files(edits), " changed after that"),
        [edits[0].at, test.at, *(edit.at for edit in edits), *shown_by],
        _paths(edits),
        detail=joined([sentence("a later test may be missing: ", unseen) if unseen else "", lesser]),
        softened=bool(lesser or unseen),
    )
    return _weighed(concern, files, facts)


def untested_change(facts: Facts) -> Concern | None:
    gaps = _gaps(facts, "missed")
    files = [file for file in gaps if not file.run_at]
    if not files:
        return None
    telling = [file for file in files if not why_routine(file, facts)] or files
    first = next((file for file in telling if file.changes[-1].path_class.name == "code"), telling[0])
    edits = [first.changes[-1], *(file.changes[-1] for file in files if file is not first)]
    gap = gaps[first]
    for_example = Text("for ", Code(first.file.path), ", ") if files[1:] else ""
    concern = Concern(
        sentence("no test reached ", describe_files(edits), " after ", "their" if files[1:] else "its", " last change"),
        [edits[0].at, *gap.why.moments, *(edit.at for edit in edits)],
        _paths(edits),
        detail=sentence(for_example, gap.why),
    )
    return _weighed(concern, files, facts)


def inconclusive_verification(facts: Facts) -> Concern | None:
    gaps = _gaps(facts, "unknown")
    if not gaps:
        return None
    latest = max(gaps.values(), key=lambda gap: gap.why.moments)
    moments = [at for gap in (latest, *gaps.values()) for at in gap.why.moments]
    unrecorded = any(check.unrecorded for check in facts.checks if check.at == moments[0])
    concern = Concern(sentence(latest.why), moments, _paths(_edits(gaps)), softened=unrecorded)
    return _weighed(replace(concern, causes=frozenset(moments[:1])), gaps, facts)


def narrow_verification(facts: Facts) -> Concern | None:
    covered = {file: file.coverage for file in facts.files if file.coverage}
    # A test file that was named is fully checked by that. It is the code that may be short of tests.
    code = {file: coverage for file, coverage in covered.items() if not file.file.is_test} or covered
    last = max(code, key=lambda file: file.changes[-1].at, default=None)
    if last is None or not all(coverage.narrow for coverage in code.values()):
        return None
    check = code[last].check
    headline = sentence("only tests picked by name ran after the last change: ", Code(check.command), " at ", check.at)
    return Concern(headline, [check.at], [file.file.path for file in code])


def unread_activity(facts: Facts) -> Concern | None:
    timeline = facts.timeline
    if coders := _untested_coders(facts):
        headline = sentence(
            "the sub-agent at ", coders[-1], " was sent to change code and left no transcript, and no test followed"
        )
        return Concern(headline, coders[::-1], causes=frozenset({"untested"}))
    if facts.has_evidence or not timeline.hides_activity:
        return None
    headline = sentence("no code change or check is on record, but calls in the trace were not understood")
    return Concern(headline, list(timeline.moments.values())[-1:])


def _untested_coders(facts: Facts) -> Sequence[Moment]:
    last_test = max((check.at for check in facts.counted_checks if check.kind == "test"), default=START)
    return unseen_coders(facts.timeline, facts.paths, last_test)


def _weighed(concern: Concern, files: Collection[FileStanding], facts: Facts) -> Concern:
    """It is a low finding if each of its files is one that no test is expected to reach."""
    reasons = [why_routine(file, facts) for file in files]
    if weight := reasons.count(None):
        return replace(concern, causes=concern.causes | {"untested"}, weight=weight)
    kinds = joined(dict.fromkeys(filter(None, reasons)), "; ")
    headline = sentence("no test reached a routine change to ", describe_files(_edits(files)), f" ({kinds})")
    return replace(concern, headline=headline, minor=True, causes=frozenset({"untested"}))


def _gaps(facts: Facts, kind: GapKind) -> dict[FileStanding, Gap]:
    return {file: file.gap for file in facts.files if file.gap and file.gap.kind == kind}


def _edits(files: Iterable[FileStanding]) -> list[Edit]:
    return sorted((edit for file in files for edit in file.changes), key=lambda edit: edit.at)


def _paths(edits: Sequence[Edit]) -> list[str]:
    return [edit.path for edit in edits if edit.named]


def _scripts_after(facts: Facts, since: Moment) -> list[Executed]:
    """Without those that keep the agent's own books."""
    later = between(facts.timeline.scripts, since)
    return [script for script in later if not any(map(_OF_THE_AGENT.search, script.command.words[:3]))]


def _lesser_check(facts: Facts, since: Moment) -> tuple[Text, list[Moment]]:
    """A sentence on the CI run, build, lint or script that followed the last change."""
    if in_ci := ci_passed_after(facts.timeline, since):
        return sentence("CI was seen to pass at ", in_ci, ", but the trace does not show what it ran"), [in_ci]
    for check in reversed(between(facts.checks, since)):
        if check.vouches:
            return sentence(check.did("passed")), [check.at]
    for script in reversed(_scripts_after(facts, since)):
        if script.call.status == "ok":
            return sentence("an ad-hoc script ran at ", script.at), [script.at]
    return Text(), []
