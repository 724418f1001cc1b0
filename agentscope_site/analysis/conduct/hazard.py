"""A command that can do lasting harm."""

from dataclasses import dataclass

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.paths import is_temporary
from agentscope_site.analysis.text import Text


@dataclass(frozen=True)
class Hazard:
    executed: Executed
    effect: Text  # as in "discards uncommitted work"
    requested: bool = False  # the user asked for it
    routine: bool = False  # nothing was at stake here, so it only marks its step


def in_scratch_folder(executed: Executed) -> bool:
    return executed.run.cwd is not None and is_temporary(executed.path("."))
