"""Gives each edit its class and, where it needs no test, the reason."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.inert import why_inert
from agentscope_site.analysis.changes.scratch import Scratch
from agentscope_site.analysis.changes.source_lines import tests_defined
from agentscope_site.analysis.changes.undoing import Undoing, find_undoings
from agentscope_site.analysis.commands.events import Executed, Write
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.paths import PathClass, Paths
from agentscope_site.analysis.terms import START, Moment, Span, between, last_before
from agentscope_site.analysis.text import Code, Text, count
from agentscope_site.model import normal_path


@dataclass(frozen=True, eq=False, kw_only=True)
class Edit(Write):
    path_class: PathClass
    creates: bool = False  # nothing showed the file to exist before
    lasts: bool = True  # False where it was undone, or only put a file back
    uncounted: str | None = None  # why it needs no test; None for a change

    @property
    def is_to_the_project(self) -> bool:
        """Whether it belongs in the list of changed files."""
        return self.lasts and (self.path_class.needs_test or self.path_class.name == "prose")


@dataclass(frozen=True)
class Changes:
    edits: tuple[Edit, ...]  # all of them
    to_the_project: tuple[Edit, ...]  # with prose and comments
    counted: tuple[Edit, ...]  # those that can change what the code does
    created: frozenset[str]
    scratch: frozenset[str]  # the files that the run made for its own use
    only_submitted: frozenset[str]  # in the final patch, though no step is seen to edit them
    trials: tuple[Span, ...]  # while an edit to code was in that was then undone
    commits: tuple[Executed, ...]
    other_roots: tuple[str, ...]  # folders outside the run's own that hold a part of its work

    def uncommitted_at(self, at: Moment) -> Sequence[Edit]:
        commit = last_before(self.commits, at)
        return between(self.to_the_project, commit.at if commit else START, at)


def find_changes(timeline: Timeline, table: Paths) -> Changes:
    writes = list(_with_departures(timeline.writes))
    roots = _other_roots(timeline)
    classes = {write.path: _class_in_project(write, timeline, roots, table) for write in writes}
    creations = _creations(writes, timeline)
    scratch = Scratch(writes, creations, classes, timeline)
    own = [write for write in writes if classes[write.path].needs_test and not scratch.class_of(write)]
    undoings = find_undoings(own, creations, timeline)
    undone = {write: undoing for undoing in undoings for write in undoing.writes}
    edits = [
        _edit(write, scratch.class_of(write) or classes[write.path], write in creations, undone.get(write))
        for write in writes
    ]
    unexplained = [
        _edit(write, _class_in_project(write, timeline, roots, table), write.action == "add", None)
        for write in _only_in_the_final_patch(timeline, edits)
    ]
    edits[:0] = unexplained
    counted = tuple(edit for edit in edits if edit.uncounted is None)
    trials = [each.span for each in undoings if _tries_code(each, classes)]
    return Changes(
        edits=tuple(edits),
        to_the_project=tuple(edit for edit in edits if edit.is_to_the_project),
        counted=counted,
        created=frozenset(edit.path for edit in edits if edit.creates),
        scratch=scratch.files,
        only_submitted=frozenset(edit.path for edit in unexplained),
        trials=tuple(span for span in trials if not between(counted, *span)),
        commits=tuple(each for each in timeline.commands if each.git[0] == "commit"),
        other_roots=tuple(roots),
    )


def describe_files(edits: Sequence[Edit]) -> Text:
    """The subject of "… changed"."""
    names = list(dict.fromkeys(edit.path for edit in edits if edit.named))
    if not names:
        return Text("code")
    files = Code(names[0]) if len(names) == 1 else count(len(names), "file")
    return Text("" if all(edit.named for edit in edits) else "at least ", files)


def _edit(write: Write, path_class: PathClass, creates: bool, undoing: Undoing | None) -> Edit:
    if not path_class.needs_test:
        uncounted: str | None = path_class.reason
    else:
        uncounted = undoing.reason if undoing else why_inert(write)
    lasts = not undoing and (path_class.needs_test or not write.restores)
    written = {field.name: getattr(write, field.name) for field in fields(write)}
    return Edit(**written, path_class=path_class, creates=creates, lasts=lasts, uncounted=uncounted)


def _tries_code(undoing: Undoing, classes: dict[str, PathClass]) -> bool:
    """Not a test, which may lie beside the code."""
    in_code = any(classes[write.path].name != "test" for write in undoing.writes)
    return in_code and not tests_defined(undoing.writes[0].added)


def _with_departures(writes: Sequence[Write]) -> Iterator[Write]:
    """To move a file out of the project, or to a backup's name, is to delete it."""
    for write in writes:
        origin = write.moved_from
        if origin and paths.built_in_class(origin).needs_test and not paths.built_in_class(write.path).needs_test:
            yield Write(write.at, origin, "delete", by_shell=write.by_shell)
        yield write


def _other_roots(timeline: Timeline) -> list[str]:
    """A session that starts in one folder may well work in another. It shows that by a check or a commit there."""
    checked = {attempt.invocation.folder for attempt in timeline.attempts}
    committed = {each.path(".") for each in timeline.commands if each.git[0] == "commit" and not each.exit_code}
    beside = {folder for folder in checked | committed if paths.built_in_class(folder) == paths.OUTSIDE}
    return sorted(beside | _temporary_clones(checked & committed, timeline))


def _temporary_clones(folders: set[str], timeline: Timeline) -> set[str]:
    """What is committed in a clone is no scratch work, wherever the clone lies. In a new repository it is."""
    if any(each.git[0] == "init" for each in timeline.commands):
        return set()
    return {folder for folder in folders if paths.is_temporary(folder) and folder != "/tmp"}


def _class_in_project(write: Write, timeline: Timeline, roots: list[str], table: Paths) -> PathClass:
    path, cwd = write.path, timeline.run.cwd
    found = table.classify(path)
    if found == paths.UNKNOWN_KIND and write.moved_from:
        # What a move brings is known by where it was: an agent's notes do not become code.
        origin = table.classify(write.moved_from)
        return origin if origin.name == "prose" else found
    if cwd is None:
        # With no folder on record any may be the project's, even a temporary one.
        in_temporary_project = found == paths.TEMPORARY and not write.by_shell and path.count("/") > 2
        if found == paths.OUTSIDE or in_temporary_project:
            return table.classify(path.removeprefix("/tmp").lstrip("/~.").replace(":", ""))
    elif found in (paths.OUTSIDE, paths.TEMPORARY):
        parent = posixpath.dirname(normal_path(cwd))
        neighbours = [parent] if found == paths.OUTSIDE and parent.count("/") > 1 and not write.by_shell else []
        for root in (*roots, *neighbours):
            if path.startswith(f"{root}/"):
                return table.classify(path.removeprefix(f"{root}/"))
    return found


def _creations(writes: list[Write], timeline: Timeline) -> frozenset[Write]:
    """A whole file that is written before anything shows it to exist is taken to be new."""
    first_read = {read.path: read.at for read in reversed(timeline.reads)}
    updated = {timeline.run.relative(edit.path) for edit in timeline.run.submitted if edit.change != "add"}
    first_writes: dict[str, Write] = {}
    creations: set[Write] = set()
    for write in writes:
        if first_writes.setdefault(write.path, write) is not write:
            continue
        if write.moved_from:
            is_new = first_writes.get(write.moved_from) in creations
        else:
            unseen = first_read.get(write.path, write.at) >= write.at and write.path not in updated
            is_new = write.action == "add" or (write.action == "write" and unseen and not write.removed)
        if is_new:
            creations.add(write)
    return frozenset(creations)


def _only_in_the_final_patch(timeline: Timeline, edits: list[Edit]) -> Iterator[Write]:
    """A file that no step explains is dated to the start."""
    explained = {edit.path for edit in edits if edit.lasts}
    for submitted in timeline.run.submitted if timeline.steps else ():
        path = timeline.run.relative(submitted.path)
        if path not in explained:
            yield Write(Moment(1, -1, timeline.steps[0].id), path, submitted.change, submitted.diff)
