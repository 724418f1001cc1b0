"""Edits as the data from which the script draws a step's diff and works out a file's net change."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypedDict

from agentscope_site.analysis.result import Analysis, Edit
from agentscope_site.model import FileEdit, Run, Step
from agentscope_site.rendering.run_page import text
from agentscope_site.rendering.syntax import Piece, coloured_diff, plain_diff
from agentscope_site.rendering.wording import printable

# In characters, shared by a run's diffs. The rest are plain.
COLOUR_BUDGET = 120_000

_NOTES = {"add": "new file", "delete": "deleted", "write": "whole file written"}


class Diff(TypedDict):
    path: str
    change: str
    note: str  # "new file"
    lines: list[list[Piece]]
    byShell: bool  # the step's command already shows this text


@dataclass
class DiffWriter:
    run: Run
    analysis: Analysis
    limit: int  # characters of one diff
    colour_left: int

    def __post_init__(self) -> None:
        self._shell_edits: dict[str, list[Edit]] = defaultdict(list)
        for edit in self.analysis.edits:
            if edit.by_shell and edit.named and is_recorded(edit):
                self._shell_edits[edit.step].append(edit)

    def of_step(self, step: Step) -> list[Diff]:
        if step.tool and step.tool.edits:
            return [self.of_edit(edit, step.tool.cwd) for edit in step.tool.edits]
        return [
            self._diff(edit.path, edit.action, edit.diff, edit.moved_from, by_shell=True)
            for edit in self._shell_edits.get(step.id, ())
        ]

    def of_edit(self, edit: FileEdit, cwd: str | None = None) -> Diff:
        moved_from = edit.moved_from and self.run.relative(edit.moved_from, cwd)
        return self._diff(self.run.relative(edit.path, cwd), edit.change, edit.diff, moved_from, by_shell=False)

    def _diff(self, path: str, change: str, diff: str | None, moved_from: str | None, *, by_shell: bool) -> Diff:
        notes = [moved_from and f"moved from {moved_from}", _NOTES.get(change)]
        return Diff(
            path=printable(path),
            change=change,
            note=printable(" · ".join(filter(None, notes))),
            lines=self._lines(path, printable(diff).removesuffix("\n")) if diff else [],
            byShell=by_shell,
        )

    def _lines(self, path: str, diff: str) -> list[list[Piece]]:
        if len(diff) > self.limit:
            part = text.excerpt(diff, self.limit)
            return [*plain_diff(part.head), ["", ("omitted", text.omission(part))], *plain_diff(part.tail)]
        if len(diff) > self.colour_left:
            return plain_diff(diff)
        self.colour_left -= len(diff)
        return coloured_diff(path, diff)


def is_recorded(edit: Edit) -> bool:
    """The trace says what the edit did to its file. Of `sed` or a formatter, it does not."""
    return edit.exact or edit.action == "delete" or edit.moved_from is not None


def steps_left_out(analysis: Analysis, limit: int) -> dict[str, list[str]]:
    """By path, the steps whose changes a net diff cannot hold."""
    steps: dict[str, dict[str, None]] = defaultdict(dict)
    for edit in analysis.edits:
        if not is_recorded(edit) or len(edit.diff or "") > limit:
            steps[edit.path][edit.step] = None
    return {path: list(ids) for path, ids in steps.items()}
