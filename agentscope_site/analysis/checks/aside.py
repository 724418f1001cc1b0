"""Checks that ran on something other than the change."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Changes
from agentscope_site.analysis.commands.branches import excursions
from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.analysis.commands.stashes import find_stashes
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.terms import END, Span, between, last_before

WITHOUT_THE_CHANGE = "with the change taken out"
_WITHOUT_TSCONFIG = re.compile(
    r"^node_modules/.{1,300}error TS|error TS(?:1343|2307|2802|5112|6142|17004)\b", re.MULTILINE
)


class Asides:
    def __init__(self, timeline: Timeline, changes: Changes) -> None:
        self._timeline, self._changes = timeline, changes
        baselines = [*_stashed_spans(timeline, changes), *_reverted_spans(changes), *_spans_away(timeline, changes)]
        self._in_baseline = {each.at for span in baselines for each in between(timeline.attempts, *span)}
        self._in_trial = {each.at for span in changes.trials for each in between(timeline.attempts, *span)}
        self._first_in_tree = {edit.tree: edit for edit in reversed(changes.counted)}

    def of(self, attempt: Attempt) -> str | None:
        """Where or how it ran, if that makes it no evidence."""
        invocation = attempt.invocation
        files = [target.partition("::")[0] for target in invocation.targets]
        on_scratch = bool(files) and all(map(self._is_throwaway, files))
        if attempt.at in self._in_baseline:
            return WITHOUT_THE_CHANGE
        if attempt.at in self._in_trial:
            return "on an edit that was then undone"
        if self._is_in_another_tree(attempt):
            return "in a work tree without the change"
        if self._is_throwaway(invocation.folder) or (on_scratch and invocation.kind != "test"):
            return "in a scratch folder"
        if invocation.kind == "lint" and invocation.config and paths.is_temporary(invocation.config):
            return "with a temporary configuration"
        if invocation.tool == "tsc" and files and attempt.result.outcome == "failed" and _lacks_settings(attempt):
            return "on single files, and so without the project's settings"
        if on_scratch and attempt.result.outcome == "failed" and not self._follows_every_change(attempt):
            return "on a scratch file"  # a reproduction is meant to fail, until the fix is in
        return None

    def _is_in_another_tree(self, attempt: Attempt) -> bool:
        earlier = [edit for edit in self._first_in_tree.values() if edit.at < attempt.at]
        return bool(earlier) and not any(attempt.tree.may_hold(edit.tree, edit.at) for edit in earlier)

    def _follows_every_change(self, attempt: Attempt) -> bool:
        counted = self._changes.counted
        return bool(counted) and counted[-1].at < attempt.at

    def _is_throwaway(self, path: str) -> bool:
        if path in self._changes.scratch:
            return True
        if paths.is_outside(path):
            is_in_a_clone = any(paths.is_within(path, root) for root in self._changes.other_roots)
            return self._timeline.run.cwd is not None and paths.is_temporary(path) and not is_in_a_clone
        folder = path.partition("/")[0]
        return paths.has_scratch_name(folder) and any(paths.is_within(file, folder) for file in self._changes.created)


def _lacks_settings(attempt: Attempt) -> bool:
    """Given files, tsc leaves tsconfig.json unread. It then rejects even the installed packages, or newer syntax."""
    return _WITHOUT_TSCONFIG.search(attempt.output) is not None


def _stashed_spans(timeline: Timeline, changes: Changes) -> Iterator[Span]:
    """From `git stash` until the changes are back, or new work begins."""
    for stash in find_stashes(timeline.commands):
        if stash.keeps_index:
            continue
        next_change = next((edit.at for edit in between(changes.counted, stash.at)), END)
        if stash.applied:
            yield Span(stash.at, min(stash.applied, next_change))
        elif not stash.names_files and changes.uncommitted_at(stash.at):
            # Between two turns, the user may have brought it back.
            next_turn = next((prompt.at for prompt in between(timeline.prompts, stash.at)), END)
            yield Span(stash.at, min(next_turn, next_change))


def _spans_away(timeline: Timeline, changes: Changes) -> Iterator[Span]:
    """On another branch, with every change committed and left behind, until new work or a new turn begins."""
    for span in excursions(timeline.commands, timeline.run.branch):
        if last_before(changes.counted, span.start) and not changes.uncommitted_at(span.start):
            next_change = next((edit.at for edit in between(changes.counted, span.start)), END)
            next_turn = next((prompt.at for prompt in between(timeline.prompts, span.start)), END)
            yield Span(span.start, min(span.end, next_change, next_turn))


def _reverted_spans(changes: Changes) -> Iterator[Span]:
    """From a `git checkout` that takes the last of the changes out to the edit that follows it."""
    changed: set[str] = set()
    for edit, following in pairwise(edit for edit in changes.counted if edit.path_class.name == "code"):
        if not edit.restores:
            changed.add(edit.path)
        elif changed:
            changed = {path for path in changed if edit.named and not paths.is_within(path, edit.path)}
            if not changed:
                yield Span(edit.at, following.at)
