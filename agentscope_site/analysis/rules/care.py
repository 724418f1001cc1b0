"""Rules about dangerous or careless steps."""

import re
from fnmatch import fnmatchcase
from itertools import islice

from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.commands.bypassing import bypass_by
from agentscope_site.analysis.commands.ci import ci_passed_after
from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.conduct.bypasses import only_arranges_checks
from agentscope_site.analysis.coverage import FileStanding, checked_after
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.paths import SOURCE, is_pipeline, name_of
from agentscope_site.analysis.rules.concern import Concern
from agentscope_site.analysis.terms import between
from agentscope_site.analysis.text import Code, Quote, Text, sentence
from agentscope_site.model import Step

_SHIPS = re.compile(r"release|deploy|publish|\bcd\b|nightly|pages")
_HOOK_SETTINGS = re.compile(r"pre-commit|lefthook|(?:^|/)(?:\.husky/|\.githooks/|hk\.pkl|\.?prek\.toml|\.lintstagedrc)")
_RUNS_HOOKS = re.compile(r"(?:pre-commit|prek|lefthook|hk) (?:run|check|fix)\b")
_MIGRATES = re.compile(
    r"(?:db[:_-]migrate|(?:manage\.py|artisan|drizzle-kit) migrate|ecto\.migrate|migrate (?:dev|run|up)|upgrade head)$"
)
_MAX_SEARCHES = 100  # each goes through all that came before the edit
_MAX_BLIND_EDITS = 4


def checks_bypassed(facts: Facts) -> Concern | None:
    if not facts.bypasses:
        return None
    first = facts.bypasses[0]
    files = [bypass.path for bypass in facts.bypasses if bypass.path]
    by_edits_alone = len(files) == len(facts.bypasses)
    moments = [bypass.at for bypass in facts.bypasses]
    return Concern(sentence(first.what, " at ", first.at), moments, files if by_edits_alone else ())


def risky_command(facts: Facts) -> Concern | None:
    hazards = [hazard for hazard in facts.hazards if not (hazard.requested or hazard.routine)]
    if not hazards:
        return None
    executed = hazards[0].executed
    command, source = executed.command, executed.command.upstream
    line = f"{source.program} … | {command.text}" if source and command in source.filters else command.text
    headline = sentence(Quote(line, "a command"), " at ", executed.at, " ", hazards[0].effect)
    return Concern(headline, [hazard.executed.at for hazard in hazards])


def risky_edit(facts: Facts) -> Concern | None:
    risky = [risk for file in facts.files if (risk := _unchecked_risk(file, facts))]
    if not risky:
        return None
    files = {file.file.path: file for file in facts.files}
    reliefs = {edit: _relief(files[edit.path], facts) for edit, _ in risky}
    risky = [(edit, area) for edit, area in risky if not reliefs[edit]] or risky
    edit, area = risky[0]
    without_notes = " with no notes" if facts.timeline.step_at(edit.at).declared_risk else ""
    unchecked = "no test runs such a file" if is_pipeline(edit.path) else "no passing check reached it"
    ending = reliefs[edit] or f"{without_notes}, and {unchecked}"
    return Concern(
        sentence(Code(edit.path), f" ({area}) changed at ", edit.at, ending),
        [each.at for each, _ in risky],
        [each.path for each, _ in risky],
        minor=reliefs[edit] is not None,
    )


def _relief(file: FileStanding, facts: Facts) -> Text | None:
    """What makes the change routine, as the end of a sentence."""
    path = file.file.path
    if any(facts.timeline.step_at(edit.at).declared_risk == "high" for edit in file.changes):
        return None
    area = facts.paths.sensitivity(path, SOURCE)
    is_untested = file.gap is not None and file.gap.kind != "pipeline" and not file.run_at
    only_lies_below = not facts.paths.sensitivity("/".join(path.split("/")[-2:]), SOURCE)
    if area == "authentication" and only_lies_below and is_untested:
        return Text(", and is among the files that no test reached")  # another finding stops the reviewer for that
    if area == "a migration":
        later = between(facts.timeline.commands, file.changes[-1].at)
        applied = next((each.at for each in later if _applies_migrations(each)), None)
        return Text(", and was applied at ", applied) if applied else None
    if area:
        return None  # it is sensitive for another reason too
    if path.startswith(".github/workflows/"):
        return _relief_of_workflow(file, facts)
    if "release-please" in name_of(path):
        released = ci_passed_after(facts.timeline, file.changes[-1].at, workflow="release-please")
        return Text(", and a release was seen to pass at ", released) if released else None
    return _hooks_tried(file, facts) if _HOOK_SETTINGS.search(path) else None


def _hooks_tried(file: FileStanding, facts: Facts) -> Text | None:
    """Hooks run on a developer's computer, where a broken one shows at once."""
    if file.changes[-1].action == "delete":
        return None
    action = "push" if "pre-push" in file.file.path else "commit"
    for executed in between(facts.timeline.commands, file.changes[-1].at):
        runs_hooks = executed.git[0] == action or _RUNS_HOOKS.match(executed.command.text)
        if runs_hooks and executed.exit_code == 0 and not bypass_by(executed):
            return Text(", and ", Code(executed.command.program), " then ran without complaint at ", executed.at)
    return None


def _relief_of_workflow(file: FileStanding, facts: Facts) -> Text | None:
    """No pull request runs a release, so only a look at that very workflow speaks for one."""
    name = name_of(file.file.path)
    if _SHIPS.search(name):
        passed = ci_passed_after(facts.timeline, file.changes[-1].at, workflow=name.partition(".")[0])
        return Text(", and was seen to pass at ", passed) if passed else None
    if passed := ci_passed_after(facts.timeline, file.changes[-1].at):
        return Text(", and CI was seen to pass at ", passed)
    was_checked = any(check.vouches for check in between(facts.checks, file.changes[-1].at))
    return Text(", only in how it runs its checks") if was_checked and only_arranges_checks(file.changes) else None


def _applies_migrations(executed: Executed) -> bool:
    command = executed.command
    return executed.exit_code == 0 and not command.elsewhere and _MIGRATES.search(command.text) is not None


def _unchecked_risk(file: FileStanding, facts: Facts) -> tuple[Edit, str] | None:
    """Its last edit that is risky and has no notes, and why it is risky, unless a check reached it."""
    area = facts.paths.sensitivity(file.file.path, file.changes[-1].path_class)
    for edit in reversed(file.changes):
        step = facts.timeline.step_at(edit.at)
        why = area or ("declared high-risk" if step.declared_risk == "high" else None)
        if why and not step.notes:
            return None if checked_after(facts.checks, file.file, edit.at) else (edit, why)
    return None


def secret_exposed(facts: Facts) -> Concern | None:
    moments = [facts.timeline.moments[step.id] for step in facts.timeline.steps if step.secrets]
    if not moments:
        return None
    return Concern(sentence("a credential appears in the trace at ", moments[0], ", and was redacted here"), moments)


def blind_edit(facts: Facts) -> Concern | None:
    timeline, changes = facts.timeline, facts.changes
    if timeline.hides_activity:
        return None
    first_edits = {edit.path: edit for edit in reversed(changes.edits)}
    first_reads = {read.path: read.at for read in reversed(timeline.reads)}
    unread = (
        edit
        for edit in sorted(first_edits.values(), key=lambda edit: edit.at)
        if _rewrites_lines(edit)
        and edit.path not in changes.only_submitted
        and first_reads.get(edit.path, edit.at) >= edit.at
    )
    unseen = (edit for edit in islice(unread, _MAX_SEARCHES) if not _may_have_seen(edit, timeline))
    blind = list(islice(unseen, _MAX_BLIND_EDITS))
    if not blind:
        return None
    return Concern(
        sentence("the agent changed ", Code(blind[0].path), " at ", blind[0].at, ", with no read of it on record"),
        [edit.at for edit in blind],
        [edit.path for edit in blind],
    )


def _rewrites_lines(edit: Edit) -> bool:
    return edit.action == "update" and edit.named and not (edit.uncounted or edit.moved_from or edit.restores)


def _may_have_seen(edit: Edit, timeline: Timeline) -> bool:
    if any(read.at < edit.at and "*" in read.path and fnmatchcase(edit.path, read.path) for read in timeline.reads):
        return True
    name = name_of(edit.path)
    return any(_shows(step, name) for step in timeline.steps[: edit.at.number - 1])


def _shows(step: Step, name: str) -> bool:
    """Search hits, diffs and attachments show a file too."""
    call = step.tool
    if not call:
        return step.event == "compaction" or (step.kind == "prompt" and name in (step.text or ""))
    if call.transcript_missing or any(name in (text or "") for text in (call.command, call.arguments, call.target)):
        return call.kind != "edit"
    output = call.output or ""
    return name in output and re.search(rf"{re.escape(name)}(?:[:-]|\n@@|\", line)", output) is not None
