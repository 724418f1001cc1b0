"""A file has one name in a checkout and its work trees, but a check sees only the copy in the tree where it runs."""

from typing import NamedTuple

from agentscope_site.analysis.shell.command import UNKNOWN, Command
from agentscope_site.analysis.terms import START, Moment
from agentscope_site.model import Run, is_absolute

_CARRYING_ACTIONS = {"merge", "pull", "rebase", "cherry-pick", "apply", "am", "checkout", "switch", "reset", "stash"}
_CARRYING_PROGRAMS = {"rsync", "patch"}


class WorkTree(NamedTuple):
    """Where a check ran."""

    name: str | None = None  # empty for the checkout; None where it is not known
    last_carried: Moment = START  # the last command before it that may have moved work between trees

    def may_hold(self, tree: str | None, at: Moment) -> bool:
        """Whether it may hold an edit that was made in `tree`."""
        return self.name is None or tree in (None, self.name) or self.last_carried > at


UNKNOWN_TREE = WorkTree()


def tree_of(path: str, cwd: str | None, run: Run) -> str | None:
    is_unplaced = UNKNOWN in path or is_absolute(run.relative(path, cwd))
    return None if is_unplaced else run.work_tree(path, cwd)


def may_carry_work(command: Command, git: tuple[str, list[str]]) -> bool:
    action, words = git
    makes_a_tree = action == "worktree" and words[:1] == ["add"]
    return makes_a_tree or action in _CARRYING_ACTIONS or command.program in _CARRYING_PROGRAMS
