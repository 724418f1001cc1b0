"""What a run did, in order: the facts from which every rule works."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

from agentscope_site.analysis.checks.recognition import Invocation
from agentscope_site.analysis.draft import Check
from agentscope_site.analysis.roles import Role, Roles
from agentscope_site.analysis.shell.command import Command
from agentscope_site.analysis.summaries import Summary
from agentscope_site.model import Run, Step


class Moment(NamedTuple):
    """Orders events, within a shell line too."""

    number: int  # the step's, as pages show it
    place: int
    step: str


@dataclass(eq=False)
class CheckRun:
    at: Moment
    check: Check
    invocation: Invocation  # its paths are relative to the run's folder
    summaries: list[Summary]
    ran: bool = True
    unrecorded: bool = False
    quiet: bool = False  # its outcome is unknown, but a failure would have shown and none did
    aside: str | None = None  # why it says nothing about the change, though it ran
    evaded_at: Moment | None = None  # the edit that weakened a test that failed here
    # For each failed test, the check that cleared it. The key is None where the failed tests are not all named.
    clearings: dict[str | None, Moment | None] = field(default_factory=dict)

    @property
    def seems_fine(self) -> bool:
        return self.check.outcome == "passed" or (self.quiet and self.check.outcome == "unknown")

    @property
    def cleared_at(self) -> Moment | None:
        moments = self.clearings.values()
        return max(filter(None, moments)) if moments and all(moments) else None

    def open_at(self, at: Moment | None = None) -> list[str | None]:
        """What was still failing at `at`, or at the end."""
        return [test for test, cleared in self.clearings.items() if cleared is None or (at and cleared > at)]


@dataclass(eq=False)
class Edit:
    at: Moment
    path: str
    role: Role
    change: Literal["add", "update", "delete", "write"]
    diff: str | None
    moved_from: str | None = None
    by_shell: bool = False
    named: bool = True  # False where the line does not say which files it changed
    creates: bool = False
    restores: bool = False  # it puts the file back as Git has it

    def lines(self, sign: str) -> list[str]:
        return [line[1:] for line in (self.diff or "").split("\n") if line.startswith(sign)]


@dataclass(eq=False)
class Executed:
    """A command that ran."""

    at: Moment
    command: Command
    run: Run
    start: str | None  # where its line started

    def path(self, word: str) -> str:
        return self.run.relative(self.command.locate(word), self.start)


_Event = TypeVar("_Event", CheckRun, Edit, Executed)
_ASSENT = re.compile(
    r"(?:(?:yes|yep|y|ok|okay|sure|please|(?:do|remove|delete|drop) (?:it|that|them)|go ahead|proceed"
    r"|好的?|可以|是的)[\s,.!，。]{0,3}){1,3}",
    re.I,
)
START = Moment(0, 0, "")


def between(events: list[_Event], start: Moment, end: Moment) -> list[_Event]:
    """Those of `events`, which are in order, that came after `start` and before `end`."""
    moment = attrgetter("at")
    return events[bisect_right(events, start, key=moment) : bisect_left(events, end, key=moment)]


@dataclass
class Evidence:
    run: Run
    roles: Roles
    steps: list[Step]
    checks: list[CheckRun] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)  # of the project's files
    changes: list[Edit] = field(default_factory=list)  # those of the edits that can change what the code does
    scratch: set[str] = field(default_factory=set)  # files that the run made for its own use
    only_submitted: set[str] = field(default_factory=set)  # in the final patch, though no step is seen to edit them
    outside: set[str] = field(default_factory=set)
    commands: list[Executed] = field(default_factory=list)
    scripts: list[Executed] = field(default_factory=list)
    reads: list[tuple[Moment, str]] = field(default_factory=list)
    unparsed: list[Moment] = field(default_factory=list)
    requests: dict[str, list[tuple[Moment, str]]] = field(default_factory=dict)  # what `was_requested` has looked up

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {step.id: number for number, step in enumerate(self.steps, 1)}

    def moment(self, step: Step) -> Moment:
        return Moment(self.numbers[step.id], 0, step.id)

    def step_at(self, at: Moment) -> Step:
        return self.steps[at.number - 1]

    def changes_between(self, start: Moment, end: Moment) -> list[Edit]:
        return between(self.changes, start, end)

    @cached_property
    def counted(self) -> list[CheckRun]:
        """The checks that are evidence about the change."""
        return [run for run in self.checks if run.ran and not run.aside]

    @cached_property
    def tests(self) -> list[CheckRun]:
        return [run for run in self.counted if run.check.kind == "test"]

    @cached_property
    def created(self) -> set[str]:
        return {edit.path for edit in self.edits if edit.creates} | self.scratch

    @cached_property
    def unseen_agents(self) -> list[Moment]:
        return [self.moment(step) for step in self.steps if step.tool and step.tool.transcript_missing]

    @cached_property
    def prompts(self) -> list[tuple[Moment, str]]:
        """What the user asked for. A sub-agent's prompt is the agent's own."""
        prompts, proposal = [], ""
        for step in self.run.steps:
            if step.kind == "message":
                proposal = step.text or ""
            elif step.kind == "prompt" and step.text:
                # To say yes to a proposal is to ask for it.
                prompts.append((self.moment(step), proposal[-1500:] if _ASSENT.fullmatch(step.text) else step.text))
        return prompts

    def blind_spot(self, since: Moment | None = None) -> str | None:
        """What the record leaves out after `since`, as a clause."""
        if agents := [at for at in self.unseen_agents if since is None or at > since]:
            return f"the sub-agent at step {agents[-1].number} left no transcript"
        if any(notice.hides_activity for notice in self.run.notices):
            return "part of the trace was not understood"
        return None
