"""The files that a run changed, each with its edits, its reads and the test that followed."""

from bisect import bisect_right

from agentscope_site.analysis.changes import lasting_changes
from agentscope_site.analysis.draft import ChangedFile
from agentscope_site.analysis.evidence import Edit, Evidence


def changed_files(evidence: Evidence) -> list[ChangedFile]:
    edits: dict[str, list[Edit]] = {}
    for edit in evidence.edits:
        if edit.named:
            edits.setdefault(edit.path, []).append(edit)
    reads: dict[str, list[str]] = {}
    for at, path in evidence.reads:
        reads.setdefault(path, []).append(at.step)
    patch = {evidence.run.relative(edit.path): edit.diff for edit in evidence.run.submitted}
    last_change = {edit.path: edit.at for edit in evidence.changes}
    passes = [run.at for run in evidence.tests if run.check.outcome == "passed"]
    # A file that was put back as the last test saw it counts as it was then.
    undone = {edit.path for edit in evidence.changes if passes and edit.at > passes[-1]}
    undone -= {edit.path for edit in lasting_changes(evidence, passes[-1])} if passes else set()
    files = []
    for path in dict.fromkeys([*edits, *patch]):
        own = [] if path in evidence.only_submitted else edits.get(path, [])
        last = last_change.get(path, own[-1].at) if own else None
        later = passes[-1:] if path in undone else passes[bisect_right(passes, last) :] if last else []
        # What `sed` did is known only roughly, so its lines are not counted.
        diffs = [patch[path]] if path in patch else [None if _is_rough(edit) else edit.diff for edit in own]
        files.append(
            ChangedFile(
                path=path,
                role=evidence.roles.of(path),
                edits=list(dict.fromkeys(edit.at.step for edit in own)),
                reads=list(dict.fromkeys(reads.get(path, []))),
                added=_count(diffs, "+"),
                removed=_count(diffs, "-"),
                verified_by=later[0].step if later else None,
                needs_test=path in last_change and not (passes and path in evidence.only_submitted),
            )
        )
    return files


def _is_rough(edit: Edit) -> bool:
    return edit.by_shell and edit.change == "update"


def _count(diffs: list[str | None], sign: str) -> int | None:
    return None if None in diffs else sum(f"\n{diff}".count(f"\n{sign}") for diff in diffs)
