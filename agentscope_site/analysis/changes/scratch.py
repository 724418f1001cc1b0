"""Files that a run made for its own use, and deletions that only tidy up."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from agentscope_site.analysis import paths
from agentscope_site.analysis.commands.events import Write
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.languages import extension_of, family_of, is_source
from agentscope_site.analysis.paths import PathClass

_OWN_USE = PathClass("scratch", "made for the run's own use")
_TIDYING = PathClass("scratch", "a leftover that was tidied away")
_NOT_SUBMITTED = PathClass("scratch", "not in the final patch")
# Redirected into any other kind of file, a command's output is a report.
_KEPT_OUTPUT = {"md", "rst", "toml", "yml", "yaml", "sql"}


class Scratch:
    def __init__(
        self,
        writes: Sequence[Write],
        creations: Collection[Write],
        classes: Mapping[str, PathClass],
        timeline: Timeline,
    ) -> None:
        self._classes, self._timeline = classes, timeline
        self._submitted = {timeline.run.relative(edit.path) for edit in timeline.run.submitted}
        self._removals = {write.path: write.at for write in writes if write.action == "delete"}
        self._removed_patterns = [pattern for pattern in self._removals if "*" in pattern]
        self._last_writes = {write.path: write.at for write in writes if write.action != "delete"}
        self._executed = {script.path(word) for script in timeline.scripts for word in script.command.words[:3]}
        self._executed |= {
            each.path(each.command.arguments[0])
            for each in timeline.commands
            if each.command.program == "python" and each.command.arguments
        }
        self._read_in: dict[str, set[str]] = {}
        for read in timeline.reads:
            self._read_in.setdefault(posixpath.dirname(read.path), set()).add(read.path)
        self.files = frozenset(write.path for write in creations if self._is_for_own_use(write))

    def class_of(self, write: Write) -> PathClass | None:
        """Its class, where what the run did with the file overrules the file's name."""
        by_name = self._classes[write.path]
        if not by_name.needs_test and by_name.name != "prose":
            return None
        if write.path in self.files:
            return _OWN_USE
        if write.action == "delete" and write.by_shell and self._only_tidies(write.path):
            return _TIDYING
        return _NOT_SUBMITTED if self._submitted and write.named and write.path not in self._submitted else None

    def _is_for_own_use(self, creation: Write) -> bool:
        path = creation.path
        if self._submitted:
            return path not in self._submitted
        if self._was_removed(path):
            return not self._tests_may_have_needed(creation)
        if "/" not in path and paths.has_scratch_name(path):
            return path in self._executed or self._classes[path].name in ("test", "prose")
        is_redirect = creation.by_shell and not (creation.diff or creation.moved_from or creation.copied_from)
        return is_redirect and not family_of(path) and extension_of(path) not in _KEPT_OUTPUT

    def _was_removed(self, path: str) -> bool:
        patterns = [*paths.with_folders(path), *(each for each in self._removed_patterns if fnmatchcase(path, each))]
        return any(self._removals[each] > self._last_writes[path] for each in patterns if each in self._removals)

    def _tests_may_have_needed(self, creation: Write) -> bool:
        """A module that lay among the others while checks ran."""
        path, attempts = creation.path, self._timeline.attempts
        if self._classes[path].name != "code" or "/" not in path or path in self._executed:
            return False
        if any(map(paths.has_scratch_name, path.split("/"))):
            return False
        among_others = bool(self._read_in.get(posixpath.dirname(path), set()) - {path})
        return among_others and any(
            creation.at < attempt.at < self._removals.get(path, attempt.at) for attempt in attempts
        )

    def _only_tidies(self, path: str) -> bool:
        """`rm` does not say what a file was. Tests do not speak for a database, a report or a built program."""
        by_name = self._classes[path]
        is_folder = "." not in posixpath.basename(path) and ("/" in path or by_name.name == "test")
        matters = is_folder or is_source(path) or by_name.name in ("prose", "configuration")
        holds_scratch = any(paths.is_within(file, path) or fnmatchcase(file, path) for file in self.files)
        return not matters or holds_scratch or paths.is_disposable(path) or paths.has_scratch_name(path)
