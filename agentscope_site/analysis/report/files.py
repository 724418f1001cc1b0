"""The files that a run changed, each with the check that reached it, and the edits that did not count."""

from collections.abc import Iterable

from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.coverage import FileStanding
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.result import ChangedFile, Uncounted
from agentscope_site.analysis.text import Text


def changed_files(facts: Facts) -> tuple[ChangedFile, ...]:
    run, changes = facts.timeline.run, facts.changes
    edits: dict[str, list[Edit]] = {}
    for edit in changes.to_the_project:
        if edit.named:
            edits.setdefault(edit.path, []).append(edit)
    reads: dict[str, list[str]] = {}
    for read in facts.timeline.reads:
        reads.setdefault(read.path, []).append(read.at.step)
    patch = {run.relative(edit.path): edit.diff for edit in run.submitted}
    standings = {standing.file.path: standing for standing in facts.files}
    files = []
    for path, own in edits.items():
        standing, is_undated = standings.get(path), path in changes.only_submitted
        if is_undated and standing and standing.coverage:
            standing = None  # nothing shows whether the tests came after the change
        diffs = [patch[path]] if path in patch else [edit.diff if edit.exact else None for edit in own]
        file = ChangedFile(
            path=path,
            path_class=own[-1].path_class,
            edits=() if is_undated else _distinct(edit.step for edit in own),
            reads=_distinct(reads.get(path, ())),
            added=_count(diffs, "+"),
            removed=_count(diffs, "-"),
            needs_test=standing is not None,
            coverage=standing.coverage if standing else None,
            gap=_gap(standing) if standing else None,
        )
        files.append(file)
    return tuple(files)


def uncounted_edits(facts: Facts) -> tuple[Uncounted, ...]:
    steps: dict[tuple[str, str], list[str]] = {}
    for edit in facts.changes.edits:
        if edit.uncounted:
            steps.setdefault((edit.path, edit.uncounted), []).append(edit.step)
    return tuple(Uncounted(path, _distinct(own), reason) for (path, reason), own in steps.items())


def _gap(standing: FileStanding) -> Text | None:
    if standing.gap and standing.run_at:
        return Text(standing.gap.why, "; it was itself run at ", standing.run_at)
    return standing.gap.why if standing.gap else None


def _distinct(steps: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(steps))


def _count(diffs: list[str | None], sign: str) -> int | None:
    return None if None in diffs else sum(f"\n{diff}".count(f"\n{sign}") for diff in diffs)
