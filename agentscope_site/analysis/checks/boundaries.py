"""Folders with a build of their own, which Cargo and Go do not enter from above."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.analysis.commands.lines import language_of
from agentscope_site.analysis.commands.packages import crates_built
from agentscope_site.analysis.commands.recognition import ONLY_SHOW
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.paths import is_within, name_of
from agentscope_site.analysis.shell.command import option_values
from agentscope_site.analysis.terms import START, Moment, between

_WORKSPACE = re.compile(r"\[workspace\]")
_EXCLUDED = re.compile(r"\[workspace\](?:(?!\[[a-z])[\s\S]){0,4000}?\bexclude ?= ?\[([^\]]{0,2000})\]")
_WHOLE_WORKSPACE = {"--workspace", "--all"}
_MAX_COMMANDS = 200  # to look back through


class Boundaries:
    def __init__(self, timeline: Timeline, changes: Changes) -> None:
        self._timeline, self._changes = timeline, changes

    def left_out_by(self, attempt: Attempt) -> tuple[str, ...]:
        invocation = attempt.invocation
        if invocation.kind != "test" or invocation.packages:
            return ()
        if invocation.tool == "go test":
            return tuple(each for each in self._modules if _lies_below(each, invocation.folder))
        if not _is_cargo(attempt):
            return ()
        # A task may go on to such a crate, and its output then names it.
        unnamed = (each for each in self._crates if each not in attempt.output)
        return tuple(each for each in unnamed if _lies_below(each, invocation.folder))

    @cached_property
    def _modules(self) -> list[str]:
        seen = {each.path for each in self._timeline.reads} | {each.path for each in self._changes.to_the_project}
        if any(name_of(path) == "go.work" for path in seen):
            return []
        return sorted(posixpath.dirname(path) for path in seen if path.endswith("/go.mod"))

    @cached_property
    def _crates(self) -> list[str]:
        """One that the workspace is seen to build is a member after all, or a member depends on it."""
        apart = {*self._declared_apart(), *self._built_apart(), *self._not_rebuilt()}
        for attempt in self._cargo_checks if apart else ():
            is_a_plain_test = attempt.invocation.kind == "test" and not attempt.invocation.task
            built = crates_built(attempt.output, self._timeline.run) if is_a_plain_test else ()
            apart -= {each for each in built if _lies_below(each, attempt.invocation.folder)}
        return sorted(apart)

    @cached_property
    def _cargo_checks(self) -> list[Attempt]:
        return [attempt for attempt in self._timeline.attempts if _is_cargo(attempt)]

    def _declared_apart(self) -> Iterator[str]:
        """A workspace excludes it, or it is a workspace itself."""
        for path, text in self._manifests():
            folder = posixpath.dirname(path)
            if folder and _WORKSPACE.search(text):
                yield folder
            for names in _EXCLUDED.findall(text):
                yield from (posixpath.normpath(posixpath.join(folder, name)) for name in names.split('"')[1::2])

    def _manifests(self) -> Iterator[tuple[str, str]]:
        timeline = self._timeline
        reads = [read for read in timeline.reads if name_of(read.path) == "Cargo.toml"]
        for read in reads:
            call = timeline.step_at(read.at).tool
            is_alone = sum(other.at.number == read.at.number for other in reads) == 1
            if call and call.output and is_alone:
                yield read.path, call.output
        for edit in self._changes.to_the_project:
            if name_of(edit.path) == "Cargo.toml":
                yield edit.path, "\n".join(row for row in edit.rows if not row.startswith("-"))

    def _built_apart(self) -> Iterator[str]:
        """Who names a crate's manifest beside `--workspace` does so because the workspace leaves it out."""
        checks = self._cargo_checks
        if not any(_WHOLE_WORKSPACE.intersection(each.command.split()) for each in checks):
            return
        for executed in (each for each in self._timeline.commands if each.command.program == "cargo"):
            manifests = option_values(executed.command.arguments, ("--manifest-path",))
            yield from (posixpath.dirname(executed.path(manifest)) for manifest in manifests)

    def _not_rebuilt(self) -> Iterator[str]:
        """Cargo says that it compiles each crate that changed since it last ran."""
        for attempt in self._cargo_checks:
            invocation = attempt.invocation
            is_whole = attempt.shows_all_output and "Finished " in attempt.output
            if is_whole and invocation.tool == "cargo test" and not invocation.packages:
                edits = between(self._changes.counted, self._last_chance_to_build(attempt.at), attempt.at)
                crates = (edit.path.rpartition("/src/")[0] for edit in edits if edit.path.endswith(".rs"))
                yield from (each for each in crates if _lies_below(each, invocation.folder))

    def _last_chance_to_build(self, at: Moment) -> Moment:
        """Any other command may run Cargo, and so may the user between two turns."""
        earlier = between(self._timeline.commands, START, at.just_before)[-_MAX_COMMANDS:]
        builds = [each.at for each in earlier if each.command.program not in ONLY_SHOW]
        prompts = [each.at for each in between(self._timeline.prompts, START, at)]
        oldest = [earlier[0].at] if len(earlier) == _MAX_COMMANDS else []
        return max([START, *oldest, *builds, *prompts])


def _is_cargo(attempt: Attempt) -> bool:
    """Itself, or a task whose whole output shows what it had Cargo do."""
    if not attempt.invocation.task:
        return attempt.invocation.language == "rust"
    return attempt.shows_all_output and any(language_of(summary) == "rust" for summary in attempt.summaries)


def _lies_below(inner: str, folder: str) -> bool:
    return bool(inner) and inner != folder and is_within(inner, folder)
