"""The stretches in which a run had another branch or commit checked out than the one with its work."""

import re
from collections.abc import Iterator, Sequence

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.shell.command import UNKNOWN, has_flag, operands
from agentscope_site.analysis.terms import END, Span, between

_SURELY_A_REF = re.compile(r"(?:origin/|upstream/)?(?:main|master|develop|trunk)|HEAD[~^]\d*|[0-9a-f]{7,40}[~^]?\d*")
_CARRYING_ACTIONS = ("merge", "pull", "rebase", "cherry-pick", "reset", "am", "apply")


def excursions(commands: Sequence[Executed], home: str | None) -> Iterator[Span]:
    """From leaving a branch until any next switch, or until work is brought over. `home` is where the run began."""
    git = [each for each in commands if each.git[0] and not each.exit_code]
    current, previous = home, None
    worked_on: set[str | None] = set()
    for executed in git:
        if executed.git[0] == "commit":
            worked_on.add(current)
        target = _switch_target(executed)
        if target is None:
            continue
        is_new = has_flag(executed.git[1], "bBcC")
        is_back = target == "-"
        current, previous = previous if is_back else target, current
        # With the first branch's name unknown, only a shared branch or an old commit is surely another.
        is_other = current not in worked_on and (None not in worked_on or _SURELY_A_REF.fullmatch(target))
        if is_new:
            worked_on |= {current} if previous in worked_on else set()
        elif worked_on and is_other:
            ends = (each.at for each in between(git, executed.at) if _ends_an_excursion(each))
            yield Span(executed.at, next(ends, END))


def _switch_target(executed: Executed) -> str | None:
    action, words = executed.git
    if action not in ("checkout", "switch") or "--" in words:
        return None
    names = ["-"] if "-" in words else operands(words)
    if not names or UNKNOWN in names[0]:
        return None
    says_so = any(sign in executed.line_output for sign in ("Switched to", "HEAD is now at"))
    is_a_ref = action == "switch" or names == ["-"] or has_flag(words, "bB") or _SURELY_A_REF.fullmatch(names[0])
    takes_files = action == "checkout" and len(names) > 1 and not has_flag(words, "bB")
    return names[0] if (is_a_ref or says_so) and not takes_files else None


def _ends_an_excursion(executed: Executed) -> bool:
    action, words = executed.git
    return action in _CARRYING_ACTIONS or (action in ("checkout", "switch") and "--" not in words)
