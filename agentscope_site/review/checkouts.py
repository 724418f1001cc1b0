"""Whether a run had an edit before it when it ran a check. It may have been in another project or on another branch."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agentscope_site.analysis.paths import is_within
from agentscope_site.analysis.result import GitCommand, Moment
from agentscope_site.analysis.shell.command import operands, option_values
from agentscope_site.model import Run, normal_path
from agentscope_site.review.diff import USUAL_DEFAULTS, Diff
from agentscope_site.review.work import RunEdit, Work

_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create")
_FILE = re.compile(r"(^\.|/|\.[A-Za-z]{2,5})$")
_SOME_OTHER = "another branch"  # no branch can have this name


class _Checkout(NamedTuple):
    names: tuple[str | None, ...]  # a branch, and those that were since made from it. None if it is not recorded
    since: int = 0  # the step that switched to it


def had_the_edit(work: Work, at: Moment, edit: RunEdit, diff: Diff) -> bool:
    checkout = _checkout_at(work, at)
    if work is edit.work and work.last_chance_to_commit(checkout.since) < edit.edit.at.number:
        return True  # it stayed where it was, or took the edit along uncommitted
    if diff.own_branch and diff.own_branch in checkout.names:
        return True
    if diff.pull and work.run.origin.pr == diff.pull.number and not checkout.since:
        return True
    written_on = _checkout_at(edit.work, edit.edit.at).names[-1]
    if written_on in checkout.names or (diff.branch and diff.branch in checkout.names):
        is_telling_name = written_on in checkout.names and written_on not in (None, *USUAL_DEFAULTS)
        return is_telling_name or _same_project(work.run, edit.work.run)
    # Work that began on the default branch moves on to another, in the same folder.
    may_be_the_same = written_on in (None, *USUAL_DEFAULTS) or None in checkout.names
    return may_be_the_same and _same_folder(work.run, edit.work.run)


def _checkout_at(work: Work, at: Moment) -> _Checkout:
    switches = [each for each in work.analysis.git if _switches(each)]
    branch = None if work.run.branch == "HEAD" else work.run.branch
    came_to_it = bool(switches) and _target(switches[0].words) == branch
    current = previous = _Checkout((_SOME_OTHER if branch and came_to_it else branch,))
    for switch in (each for each in switches if each.at < at):
        target, created = _target(switch.words), option_values(switch.words, _NEW_BRANCH)
        if target == "-":
            names, since = previous.names, switch.at.number
        elif target is None or target in current.names[-1:]:
            names, since = current
        else:
            names, since = (target.removeprefix("origin/"),), switch.at.number
        previous, current = current, _Checkout((*names, *created), since)
    return current


def _switches(command: GitCommand) -> bool:
    """Unlike `git checkout -- FILE`."""
    if command.action != "checkout":
        return command.action == "switch"
    named = operands(command.words, _NEW_BRANCH)
    return "--" not in command.words and len(named) <= 1 and not any(map(_FILE.search, named))


def _target(words: Sequence[str]) -> str | None:
    """The branch or commit whose code is checked out. None where a new branch keeps the code that is there."""
    named = ["-"] if "-" in words else operands(words, _NEW_BRANCH)
    return named[0] if named and named[0] != "HEAD" else None


def _same_project(one: Run, other: Run) -> bool:
    return one.project == other.project or _same_folder(one, other)


def _same_folder(one: Run, other: Run) -> bool:
    """Or one may lie in the other, unless it is a work tree that is kept there."""
    if not one.cwd or not other.cwd:
        return True
    outer, inner = sorted((one, other), key=lambda run: len(run.cwd or ""))
    outer_folder, inner_folder = normal_path(outer.cwd or ""), normal_path(inner.cwd or "")
    enters_a_work_tree = outer.checkout == outer_folder and inner.checkout != inner_folder
    return is_within(inner_folder, outer_folder) and not enters_a_work_tree
