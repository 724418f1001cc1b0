"""The things that a run does, each at its moment. Paths are as `Run.relative` gives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from agentscope_site.analysis.commands.outcomes import CheckResult
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.work_trees import UNKNOWN_TREE, WorkTree
from agentscope_site.analysis.shell.command import Command, git_action
from agentscope_site.analysis.summaries import Summary
from agentscope_site.analysis.terms import Moment
from agentscope_site.model import Run, ToolCall


@dataclass(frozen=True, eq=False)
class Executed:
    """A command that ran."""

    at: Moment
    command: Command
    exit_code: int | None  # its own, where the line shows it
    call: ToolCall
    run: Run

    @cached_property
    def git(self) -> tuple[str, list[str]]:
        """Git's action and the words after it, or `("", [])` for another program."""
        return git_action(self.command)

    @property
    def line_output(self) -> str:
        return self.call.output or ""

    def path(self, word: str) -> str:
        return self.run.relative(self.command.locate(word), self.call.cwd)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A check, as far as its own step shows it."""

    at: Moment
    command: str
    invocation: Invocation
    result: CheckResult
    summaries: tuple[Summary, ...] = ()
    output: str = ""
    shows_all_output: bool = False
    sought_in_vain: tuple[str, ...] = ()
    log: str | None = None  # the file that its output went to
    hook: str | None = None  # the action of Git whose hook it is
    tree: WorkTree = UNKNOWN_TREE


@dataclass(frozen=True, eq=False)
class Write:
    """A successful edit, by a tool or by the shell."""

    at: Moment
    path: str
    action: Literal["add", "update", "delete", "write"]
    diff: str | None = None
    moved_from: str | None = None
    copied_from: str | None = None
    by_shell: bool = False
    named: bool = True  # False where the line does not say which files it changed: `path` is then a pattern
    restores: bool = False  # it puts the file back as Git has it
    by_pattern: bool = False  # `diff` is only the gist of a `sed` script
    tree: str | None = None  # the work tree that it was made in

    @property
    def step(self) -> str:
        return self.at.step

    @property
    def exact(self) -> bool:
        """Whether `added` and `removed` are the file's own lines."""
        return self.diff is not None and not self.by_pattern

    @cached_property
    def rows(self) -> list[str]:
        """The lines of the diff, each with its sign."""
        return self.diff.split("\n") if self.diff else []

    @cached_property
    def added(self) -> Sequence[str]:
        return [row[1:] for row in self.rows if row.startswith("+")]

    @cached_property
    def removed(self) -> Sequence[str]:
        return [row[1:] for row in self.rows if row.startswith("-")]


class Read(NamedTuple):
    at: Moment
    path: str


class Said(NamedTuple):
    """A prompt of the user's, or a message of the agent's."""

    at: Moment
    text: str


@dataclass(frozen=True)
class Commit:
    at: Moment
    hash: str  # as short as `git commit` printed it
    branch: str | None
    unseen_agent: Moment | None = None  # a sub-agent since the commit before, which left no transcript
