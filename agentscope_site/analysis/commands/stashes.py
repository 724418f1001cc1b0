"""The stashes that a run made, and what became of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.shell.command import has_flag, operands
from agentscope_site.analysis.terms import Moment

_NOT_APPLIED = re.compile(r"would be overwritten by merge")
_APPLIED_BUT_KEPT = re.compile(r"CONFLICT|could not restore untracked")


@dataclass(frozen=True)
class Stash:
    at: Moment
    keeps_index: bool
    names_files: bool  # it takes only those
    applied: Moment | None = None
    dropped: Executed | None = None


def find_stashes(commands: Sequence[Executed]) -> list[Stash]:
    held: list[Stash] = []  # the newest last
    gone: list[Stash] = []
    for executed in commands:
        verb, words = _stash_verb(executed), executed.git[1]
        if verb in ("push", "save") and "No local changes to save" not in executed.line_output:
            names_files = verb == "push" and bool(set(operands(words, ("-m", "--message"))) - {"push"})
            held.append(Stash(executed.at, has_flag(words, "k", "--keep-index"), names_files))
        numbered = re.search(r"stash@\{(\d{1,4})\}", executed.command.text) if verb else None
        position = len(held) - 1 - (int(numbered[1]) if numbered else 0)
        if position < 0:
            continue
        if verb in ("pop", "apply", "branch") and not _NOT_APPLIED.search(executed.line_output):
            held[position] = replace(held[position], applied=held[position].applied or executed.at)
            if verb != "apply" and not _APPLIED_BUT_KEPT.search(executed.line_output):
                gone.append(held.pop(position))
        elif verb == "drop":
            gone.append(replace(held.pop(position), dropped=executed))
        elif verb == "clear":
            gone += [replace(stash, dropped=executed) for stash in held]
            held = []
    return [*gone, *held]


def _stash_verb(executed: Executed) -> str | None:
    action, words = executed.git
    if action in ("checkout", "restore") and any(re.search(r"\bstash(@|$)", word) for word in words):
        return "apply"
    if action != "stash":
        return None
    return words[0] if words and not words[0].startswith("-") else "push"
