"""Which edits changed the project, and which of those can change what its code does."""

import posixpath
import re
from fnmatch import fnmatchcase

from agentscope_site.analysis import roles as paths
from agentscope_site.analysis.evidence import START, Edit, Evidence, Moment
from agentscope_site.analysis.wording import code, count
from agentscope_site.model import normal_path

_SLASHES = re.compile(r"\.(go|[cm]?[jt]sx?|rs|java|kts?|scala|cs|swift|c|cc|cpp|h|hpp|php|dart|zig)$")
_HASHES = re.compile(r"\.(py|pyi|rb|sh|bash|exs?|toml|ya?ml|tf)$")
# Comments that a compiler or a linter obeys.
_DIRECTIVE = re.compile(r"#!|//go:|// ?\+build|///? ?<reference|@ts-|coding[:=]|frozen_string_literal")


def settle_changes(evidence: Evidence, edits: list[Edit]) -> None:
    inside = []
    for edit in edits:
        if _is_the_projects(edit, evidence):
            inside.append(edit)
        elif not edit.by_shell and not paths.is_temporary(edit.path) and not paths.is_machine_file(edit.path):
            evidence.outside.add(edit.path)
        elif edit.moved_from and not paths.is_outside(edit.moved_from) and not paths.is_generated(edit.moved_from):
            role = evidence.roles.of(edit.moved_from)
            inside.append(Edit(edit.at, edit.moved_from, role, "delete", None, by_shell=True))
    _mark_creations(inside, evidence)
    evidence.scratch = _scratch_files(inside, evidence)
    evidence.edits = [edit for edit in inside if not _is_scratch(edit, evidence.scratch)]
    _follow_the_final_patch(evidence)
    evidence.changes = [edit for edit in evidence.edits if edit.role != "prose" and not _only_comments(edit)]


def lasting_changes(evidence: Evidence, since: Moment) -> list[Edit]:
    """The changes after `since`, without those to a file that was put back as it then was."""
    earlier = {posixpath.basename(edit.path) for edit in evidence.changes if edit.at <= since}
    later = [edit for edit in evidence.changes if edit.at > since]
    # By name, since with no folder on record a tool and the shell spell one path in two ways.
    files: dict[str, list[Edit]] = {}
    for edit in later:
        files.setdefault(posixpath.basename(edit.path), []).append(edit)
    undone = {name for name, edits in files.items() if edits[1:] and _is_undone(edits, untouched=name not in earlier)}
    return [edit for edit in later if posixpath.basename(edit.path) not in undone]


def _is_undone(edits: list[Edit], *, untouched: bool) -> bool:
    last = edits[-1]
    if not all(edit.named and edit.path.endswith(last.path) for edit in edits):
        return False
    if last.restores:
        return untouched
    added, removed = (sorted(line for edit in edits for line in edit.lines(sign)) for sign in "+-")
    return all(edit.diff and edit.change == "update" for edit in edits) and added == removed


def describe_files(edits: list[Edit]) -> str:
    """The subject of "… changed"."""
    names = list(dict.fromkeys(edit.path for edit in edits if edit.named))
    if not names:
        return "code"
    files = code(names[0]) if len(names) == 1 else count(len(names), "file")
    return files if all(edit.named for edit in edits) else f"at least {files}"


def _is_the_projects(edit: Edit, evidence: Evidence) -> bool:
    path, root = edit.path, evidence.run.cwd
    if not paths.is_outside(path):
        return not paths.is_generated(path) or (not edit.by_shell and not re.search(r"(^|/)\.|\.log$|^te?mp/", path))
    if paths.is_machine_file(path) or paths.is_generated(posixpath.basename(path)):
        return False
    if root is None:
        # With no folder on record, the project itself may lie in a temporary one.
        return not paths.is_temporary(path) or (not edit.by_shell and path.count("/") > 2)
    # A session that starts in one folder of a repository may well work in another.
    parent = posixpath.dirname(normal_path(root))
    folders = [run.invocation.folder for run in evidence.checks if paths.is_outside(run.invocation.folder)]
    folders += [parent] if parent.count("/") > 1 and not edit.by_shell else []
    return not paths.is_temporary(path) and any(paths.is_within(path, folder) for folder in folders)


def _mark_creations(edits: list[Edit], evidence: Evidence) -> None:
    """A whole file that is written before anything shows it to exist is taken to be new."""
    first_read: dict[str, Moment] = {}
    for at, path in evidence.reads:
        first_read.setdefault(path, at)
    known: dict[str, bool] = {}
    submitted = {evidence.run.relative(edit.path): edit.change for edit in evidence.run.submitted}
    for edit in edits:
        if edit.path in known:
            continue
        unseen = first_read.get(edit.path, edit.at) >= edit.at and submitted.get(edit.path, "add") == "add"
        edit.creates = edit.change == "add" or (edit.change == "write" and unseen and not edit.lines("-"))
        if edit.moved_from:
            edit.creates = known.get(edit.moved_from, False)
        known[edit.path] = edit.creates


def _scratch_files(edits: list[Edit], evidence: Evidence) -> set[str]:
    created = {edit.path: edit for edit in edits if edit.creates}
    removals = {edit.path: edit.at for edit in edits if edit.change == "delete"}
    globs = [pattern for pattern in removals if "*" in pattern]
    seen: dict[str, set[str]] = {}
    for _, path in evidence.reads:
        seen.setdefault(posixpath.dirname(path), set()).add(path)
    executed = {run.path(word) for run in evidence.scripts for word in run.command.words[:3]}
    executed |= {
        run.path(word)
        for run in evidence.commands
        if run.command.program == "python"
        for word in run.command.words[1:2]
    }
    last = {edit.path: edit.at for edit in edits if edit.change != "delete"}
    submitted = {evidence.run.relative(edit.path) for edit in evidence.run.submitted}
    scratch = set()
    for path, first in created.items():
        patterns = [*paths.with_folders(path), *(pattern for pattern in globs if fnmatchcase(path, pattern))]
        removed = any(removals.get(pattern, START) > last[path] for pattern in patterns)
        among_others = any(other != path for other in seen.get(posixpath.dirname(path), ()))
        # The tests may have needed a module that lay among the others.
        needed = first.role == "code" and "/" in path and among_others and path not in executed
        removed = removed and not (needed and _may_have_been_tested(first, evidence))
        throwaway = paths.has_scratch_name(path) and "/" not in path and (path in executed or first.role != "code")
        captured = first.by_shell and first.diff is None and not first.moved_from and _is_output(path)
        if removed or throwaway or captured or (submitted and path not in submitted):
            scratch.add(path)
    return scratch


def _is_output(path: str) -> bool:
    return not paths.is_source(path) and not re.search(r"\.(md|rst|toml|ya?ml|lock)$", path)


def _may_have_been_tested(creation: Edit, evidence: Evidence) -> bool:
    temporary = any(paths.has_scratch_name(f"{part}.") for part in creation.path.split("/"))
    return not temporary and bool(evidence.checks) and evidence.checks[-1].at > creation.at


def _follow_the_final_patch(evidence: Evidence) -> None:
    """Where the trace ends in a patch, that is what changed. A file that no step explains is dated to the start."""
    submitted = {evidence.run.relative(edit.path): edit for edit in evidence.run.submitted}
    if not (submitted and evidence.steps):
        return
    evidence.edits = [edit for edit in evidence.edits if edit.path in submitted or not edit.named]
    evidence.only_submitted = set(submitted) - {edit.path for edit in evidence.edits} - evidence.scratch
    start = Moment(1, -1, evidence.steps[0].id)
    evidence.edits[:0] = [
        Edit(start, path, evidence.roles.of(path), edit.change, edit.diff, creates=edit.change == "add")
        for path, edit in submitted.items()
        if path in evidence.only_submitted and not paths.is_generated(path)
    ]


def _matches(path: str, pattern: str) -> bool:
    return paths.is_within(path, pattern) or ("*" in pattern and fnmatchcase(path, pattern))


def _is_scratch(edit: Edit, scratch: set[str]) -> bool:
    if edit.change != "delete" or not edit.by_shell:
        return edit.path in scratch
    # `rm` does not say what a file was. A database, a report or a built program is nothing that tests speak for.
    is_folder = "." not in posixpath.basename(edit.path) and ("/" in edit.path or edit.role == "test")
    matters = is_folder or edit.role == "prose" or paths.is_source(edit.path) or paths.is_settings(edit.path)
    cleanup = not matters or paths.is_disposable(edit.path) or paths.has_scratch_name(f"{edit.path}.")
    return cleanup or edit.path in scratch or any(_matches(path, edit.path) for path in scratch)


def _only_comments(edit: Edit) -> bool:
    marker = "//" if _SLASHES.search(edit.path) else "#" if _HASHES.search(edit.path) else None
    if not (marker and edit.diff and edit.change == "update") or edit.by_shell or edit.moved_from:
        return False

    def significant(sign: str) -> list[str]:
        lines = (line.rstrip() for line in edit.lines(sign))
        return [line for line in lines if line and (not line.lstrip().startswith(marker) or _DIRECTIVE.search(line))]

    return not significant("+") and not significant("-") and bool(edit.lines("+") or edit.lines("-"))
