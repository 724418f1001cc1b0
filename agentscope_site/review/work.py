"""What a review keeps of a run: its edits, checks and prompts, and when each happened."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate, groupby
from math import inf

from agentscope_site.analysis.result import Analysis, Edit
from agentscope_site.analysis.text import shorten
from agentscope_site.model import Run, Step, is_absolute, normal_path
from agentscope_site.review.layout import Passage, bare, says_something
from agentscope_site.review.packages import manifest_edits
from agentscope_site.review.result import Citation, Prompt

_PROMPT_LENGTH = 300
_MOVES_THE_BASE = ("commit", "stash", "checkout", "switch", "reset", "restore", "rebase", "merge", "pull")
_ESCAPED_SPACE = re.compile(r"\\[nt]")


class Work:
    def __init__(self, run: Run, analysis: Analysis) -> None:
        steps = list(run.walk())
        self.run = run.model_copy(update={"steps": [], "submitted": []})
        self.analysis = analysis
        self.numbers = {step.id: number for number, step in enumerate(steps, 1)}
        self._times = _times(steps, run.started_at)
        # A sub-agent's steps stand before those of its parent that ran meanwhile, and the run's order is kept.
        self._clock = list(accumulate((_seconds(time) for time in self._times), max))
        self._prompts = [
            (step.id, Prompt(number=self.numbers[step.id], text=shorten(" ".join(step.text.split()), _PROMPT_LENGTH)))
            for step in run.steps
            if step.kind == "prompt" and step.text
        ]
        self._git_steps = [each.at.number for each in analysis.git if each.action in _MOVES_THE_BASE]
        self.edits = [RunEdit(self, edit, _command(steps[edit.at.number - 1])) for edit in _edits(run, analysis)]
        self.edits += [RunEdit(self, edit, "", packages) for edit, packages in manifest_edits(steps, analysis.checks)]
        self.edits.sort(key=lambda each: each.edit.at)

    def cite(self, step: str) -> Citation:
        return Citation(run=self.run.id, step=step, number=self.numbers[step])

    def prompt_before(self, number: int) -> tuple[str, Prompt] | None:
        """The id of the request that led to a step, and its words."""
        position = bisect_right(self._prompts, number, key=lambda entry: entry[1].number)
        return self._prompts[position - 1] if position else None

    def clock(self, number: int) -> float:
        """Orders steps across runs. Those of a run with no times come last."""
        return self._clock[number - 1]

    def is_after(self, number: int, moment: datetime) -> bool:
        """Only where that is certain: a time with no zone may be hours off."""
        time = self._times[number - 1]
        return bool(time and time.tzinfo and time > moment)

    def is_before(self, number: int, moment: datetime) -> bool:
        return self.clock(number) < moment.timestamp()

    def last_chance_to_commit(self, number: int) -> int:
        """The last step before this one at which the agent ran git, or the user had the turn."""
        prompt = self.prompt_before(number)
        return max([prompt[1].number if prompt else 0, *(step for step in self._git_steps if step < number)])

    @property
    def ended(self) -> float:
        return self._clock[-1] if self._clock else inf

    def full_path(self, path: str) -> str:
        """From the top of the disk, where the run's folder is known."""
        if is_absolute(path) or not self.run.cwd:
            return path
        return normal_path(posixpath.join(normal_path(self.run.cwd), path))


@dataclass(eq=False)
class RunEdit:
    """An edit with its run, and with its lines bare."""

    work: Work
    edit: Edit
    command: str  # the shell line that made it, if one did
    packages: frozenset[str] = frozenset()  # those that a package manager added, removed or updated by it

    @property
    def order(self) -> tuple[float, str, int, int]:
        at = self.edit.at
        return self.work.clock(at.number), self.work.run.id, at.number, at.place

    @property
    def citation(self) -> Citation:
        return self.work.cite(self.edit.step)

    @property
    def replaces_file(self) -> bool:
        return self.edit.action == "delete" or (self.edit.action != "update" and self.edit.diff is not None)

    @property
    def is_opaque(self) -> bool:
        """The trace does not hold the lines that it wrote."""
        return not self.edit.exact and self.edit.action != "delete"

    def as_deletion(self) -> "RunEdit":
        """What a move did to the place that the file left."""
        return replace(self, edit=replace(self.edit, action="delete", diff=None))

    @cached_property
    def added(self) -> list[str]:
        return [line for sign, line in self.bare_rows if sign == "+" and says_something(line)]

    @cached_property
    def removed(self) -> list[str]:
        return [line for sign, line in self.bare_rows if sign == "-" and says_something(line)]

    @cached_property
    def after(self) -> Passage:
        return Passage((line, sign == "+") for sign, line in self.bare_rows if sign != "-")

    @cached_property
    def before(self) -> Passage:
        return Passage((line, sign == "-") for sign, line in self.bare_rows if sign != "+")

    @cached_property
    def substitutions(self) -> list[tuple[str, str]]:
        """Old and new text that may be only part of a line: the ends of a tool's search text, or sed's pattern."""
        if (self.edit.diff or "").startswith("@@ -"):
            return []  # a real patch holds whole lines
        pairs = []
        for is_change, rows in groupby(self.bare_rows, key=lambda row: row[0] in "+-"):
            block = list(rows) if is_change else []
            old, new = ([line for sign, line in block if sign == wanted] for wanted in "-+")
            if old:
                pairs += [(old[end], new[end] if new else "") for end in (0, -1)]
        return [(old, new) for old, new in dict.fromkeys(pairs) if says_something(old)]

    @cached_property
    def script(self) -> str:
        """The bare text of a command that made an opaque edit. A script holds the lines that it writes."""
        return f" {bare(_ESCAPED_SPACE.sub(' ', self.command))} " if self.is_opaque else ""

    @cached_property
    def bare_rows(self) -> list[tuple[str, str]]:
        return [(line[:1] or " ", bare(line[1:])) for line in (self.edit.diff or "").split("\n")]


def _edits(run: Run, analysis: Analysis) -> Iterator[Edit]:
    """Where the trace ends in a patch, that tells best what a file's last edit left."""
    patches = {run.relative(file.path): file.diff for file in run.submitted if file.diff}
    last = {edit.path: edit for edit in analysis.edits}
    for edit in analysis.edits:
        if edit.path not in patches:
            yield edit
        elif edit is last[edit.path]:
            yield replace(edit, action="update", diff=patches[edit.path], by_shell=False)


def _command(step: Step) -> str:
    return (step.tool and step.tool.command) or ""


def _times(steps: Sequence[Step], start: datetime | None) -> list[datetime | None]:
    """A step with no time takes that of the one before."""
    latest = start or next((step.at for step in steps if step.at), None)
    return [(latest := step.at or latest) for step in steps]


def _seconds(time: datetime | None) -> float:
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else inf
