"""Stage 6, the centre: for a file and a moment, which passing check reached it afterwards."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Changes, Edit
from agentscope_site.analysis.changes.source_lines import Net, names_in
from agentscope_site.analysis.commands.stashes import find_stashes
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.reach.files import Miss, ProjectFile, Reach, judge_reach
from agentscope_site.analysis.terms import Moment, between
from agentscope_site.analysis.text import Text

_MAX_CHECKS = 100
_MAX_FAILURES = 20
_BUILD_LINE = re.compile(r"//go:build (.{1,200})")
# Go sets these by itself.
_PLATFORMS = re.compile(r"linux|darwin|windows|unix|\w*bsd|amd64|arm64|cgo|go1.*")

GapKind = Literal["no-test", "stale", "missed", "unknown", "failed", "pipeline", "lost"]


@dataclass(frozen=True)
class Coverage:
    check: Check
    how: Text  # a clause: "it ran the whole Go suite"
    narrow: bool  # only tests picked by name ran


@dataclass(frozen=True)
class Gap:
    kind: GapKind
    why: Text  # a clause, which names the check that came nearest


@dataclass(frozen=True, eq=False)
class FileStanding:
    """A changed file has either its coverage or its gap."""

    file: ProjectFile
    changes: tuple[Edit, ...]
    coverage: Coverage | None
    gap: Gap | None
    run_at: Moment | None  # when it was itself run as a script, after its last change


def tested_after(checks: Sequence[Check], file: ProjectFile, since: Moment) -> Coverage | None:
    any_kind = paths.has_checks_of_its_own(file.path)
    return _best([check for check in _distinct_after(checks, since) if any_kind or check.kind == "test"], file)


def checked_after(checks: Sequence[Check], file: ProjectFile, since: Moment) -> Coverage | None:
    """By a check of any kind."""
    return _best(_distinct_after(checks, since), file)


def _distinct_after(checks: Sequence[Check], since: Moment) -> list[Check]:
    """The first of each that differs from the others. Of very many, only the nearest and the last are looked at."""
    later = between(checks, since)
    distinct: dict[object, Check] = {}
    for check in (*later[:_MAX_CHECKS], *later[_MAX_CHECKS:][-_MAX_CHECKS:]):
        distinct.setdefault((check.command, check.tree, check.invocation.folder, check.reason, check.vouches), check)
    return list(distinct.values())


def _best(checks: Sequence[Check], file: ProjectFile) -> Coverage | None:
    """Of the checks that vouch for the file, the first of those that say the most."""
    best: Coverage | None = None
    for check in checks:
        reach = judge_reach(check, file) if check.vouches else None
        if not isinstance(reach, Reach):
            continue
        if check.outcome == "passed" and not reach.narrow:
            return Coverage(check, reach.how, narrow=False)
        if best is None or (best.narrow and not reach.narrow):
            caveat = "" if check.outcome == "passed" else ", and what failed in it was mended or lies elsewhere"
            best = Coverage(check, Text(reach.how, caveat), reach.narrow)
    return best


def judge_files(checks: Sequence[Check], timeline: Timeline, changes: Changes) -> tuple[FileStanding, ...]:
    edits: dict[str, list[Edit]] = {}
    for edit in changes.counted:
        edits.setdefault(edit.path, []).append(edit)
    tests = [check for check in checks if check.kind == "test" and check.counts]
    failing = [check for check in tests if check.open and not check.excuse][-_MAX_FAILURES:]
    lost = _lost_in_stashes(timeline, changes)
    standings = []
    for own in edits.values():
        file, changed = _project_file(own, timeline), own[-1].at
        gap = lost.get(own[-1]) or _open_failure(failing, file, changed)
        coverage = None if gap else tested_after(checks, file, changed)
        if not (gap or coverage):
            gap = _gap(tests, file, changed)
        if gap and gap.kind == "missed":
            gap = _attempt_on(file, changed, checks) or gap
        standings.append(FileStanding(file, tuple(own), coverage, gap, next(_own_runs(own[-1], timeline), None)))
    return tuple(standings)


def _lost_in_stashes(timeline: Timeline, changes: Changes) -> dict[Edit, Gap]:
    """What passed was the edit, and the edit is gone. A plain stash leaves new files where they are."""
    lost: dict[Edit, Gap] = {}
    for stash in find_stashes(timeline.commands):
        if stash.dropped and not (stash.applied or stash.names_files or stash.keeps_index):
            why = Text("its change went into the stash of ", stash.at, ", which was dropped at ", stash.dropped.at)
            held = (edit for edit in changes.uncommitted_at(stash.at) if edit.path not in changes.created)
            lost |= dict.fromkeys(held, Gap("lost", why))
    return lost


def _project_file(edits: list[Edit], timeline: Timeline) -> ProjectFile:
    last = edits[-1]
    is_test = last.path_class == paths.TEST
    made = next((edit for edit in reversed(edits) if not edit.restores), last)
    file = ProjectFile(last.path, is_test, last.named and last.action != "delete", tree=made.tree, changed=made.at)
    if not (is_test and file.located):
        return file
    net = Net.of(edits)
    old_tests = set(names_in(net.removed))
    is_all_on_record = edits[0].creates and all(edit.exact for edit in edits)
    return replace(
        file,
        build_tags=_build_tags(edits, timeline) if last.path.endswith(".go") else frozenset(),
        new_tests=tuple(name for name in names_in(net.added) if name not in old_tests),
        words=" ".join(dict.fromkeys(re.findall(r"\w+", " ".join(net.added)))) if is_all_on_record else None,
    )


def _build_tags(edits: list[Edit], timeline: Timeline) -> frozenset[str]:
    """As the file's own edits show them, or else a read of it."""
    reads = (timeline.step_at(read.at).tool for read in timeline.reads if read.path == edits[0].path)
    shown = [(call.output or "")[:300] for call in reads if call and call.kind == "read"]
    for edit in edits:
        if any(map(_BUILD_LINE.match, edit.removed)):
            shown.clear()
        shown += [line for line in edit.added[:20] if line.startswith("//go:build")]
    lines = _BUILD_LINE.findall("\n".join(shown))
    tags = re.findall(r"(?<![!\w.])[\w.]+", lines[-1]) if lines else []
    return frozenset(tag for tag in tags if not _PLATFORMS.fullmatch(tag))


def _open_failure(failing: list[Check], file: ProjectFile, changed: Moment) -> Gap | None:
    for check in reversed(between(failing, changed)):
        if check.bears_on(file.path):
            return Gap("failed", check.did("failed"))
    return None


def _gap(tests: list[Check], file: ProjectFile, changed: Moment) -> Gap:
    if paths.is_pipeline(file.path):
        return Gap("pipeline", Text("no check of CI, hooks or releases passed after it"))
    later = _distinct_after(tests, changed)
    if not later:
        if tests:
            return Gap("stale", Text("the last test ran at ", tests[-1].at, ", before its last change"))
        return Gap("no-test", Text("no test ran"))
    misses = []
    for check in reversed(later):
        reach = judge_reach(check, file)
        if isinstance(reach, Miss):
            ran = check.did("passed" if check.outcome == "passed" else "ran")
            misses.append((check, Gap("missed", Text(ran, ", but ", reach.why))))
        elif any(each.invocation == check.invocation and each.outcome == "passed" for each, _ in misses):
            continue  # a later run of the same showed what it reaches
        elif check.outcome == "unknown":
            return Gap("unknown", Text(check.did("ran"), f", but its outcome is unknown: {check.reason}"))
        elif check.excuse or check.cleared_by:
            return Gap("unknown", Text(check.did("failed"), ", and does not show that its other tests passed"))
        else:
            return Gap("failed", check.did("failed"))
    return next((gap for check, gap in misses if check.outcome == "passed"), misses[0][1])


def _attempt_on(file: ProjectFile, changed: Moment, checks: Sequence[Check]) -> Gap | None:
    """A check that was asked for this very file and ran nothing tells more than one that ran something else."""
    for check in reversed(between(checks, changed)[-_MAX_CHECKS:]):
        if not check.ran and file.path in check.invocation.targets:
            return Gap("missed", Text(check.did("was tried"), f", but {check.reason}"))
    return None


def _own_runs(edit: Edit, timeline: Timeline) -> Iterator[Moment]:
    for script in between(timeline.scripts, edit.at):
        if script.call.status == "ok" and edit.path in map(script.path, script.command.words[:3]):
            yield script.at
