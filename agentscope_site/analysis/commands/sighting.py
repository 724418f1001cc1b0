"""A check as its shell line shows it, and what its pipe let through."""

import re
from dataclasses import dataclass

from agentscope_site.analysis.commands.exits import Exits
from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.shell.command import Command, has_flag, operands
from agentscope_site.analysis.summaries import Summary
from agentscope_site.model import ToolCall

_TRIMMED_LINES = 1  # many runners end on a blank line, which the agent's tool does not keep
_PASSES_ALL = {"tee", "cat", "sed", "tr", "ts"}
_SEARCHERS = {"grep", "egrep", "rg"}
_CUT_SHORT = re.compile(r"truncated|Output too large|omitted")


@dataclass(frozen=True)
class Sighting:
    """A check on its shell line, with all that the line shows of it."""

    command: Command
    invocation: Invocation
    summaries: tuple[Summary, ...]
    output: str
    exits: Exits
    call: ToolCall
    prints_last: bool  # the end of `output` is its own

    @property
    def code(self) -> int | None:
        return self.exits.codes.get(self.command.index)

    @property
    def unfiltered(self) -> bool:
        return all(_keeps_all(stage, self.output) for stage in self.command.filters)

    @property
    def shows_all_output(self) -> bool:
        return self.unfiltered and not self.command.output_file and not _CUT_SHORT.search(self.output)

    @property
    def keeps_the_end(self) -> bool:
        return all(stage.program in ("tail", "tee", "cat") for stage in self.command.filters)

    @property
    def searches(self) -> list[Command]:
        return [stage for stage in self.command.filters if stage.program in _SEARCHERS]

    @property
    def sought_in_vain(self) -> tuple[str, ...]:
        """The patterns of a search in its pipe that let nothing through."""
        searches = self.searches
        found_nothing = not self.output.strip() and self.call.status in ("ok", "error")
        if not found_nothing or len(searches) != 1 or has_flag(searches[0].arguments, "v"):
            return ()
        return tuple(operands(searches[0].arguments))

    def shows_failures(self, sign: str = "fail|test result") -> bool:
        """Whether a failure would have come through its pipe."""
        return all(_keeps_failures(stage, self.output, sign) for stage in self.command.filters)


def _keeps_all(stage: Command, output: str) -> bool:
    """Whether this stage of a pipe let every line through."""
    if stage.program not in ("head", "tail"):
        return stage.program in _PASSES_ALL
    given = re.search(r"\d{1,9}", " ".join(stage.arguments))
    limit = int(given[0]) if given else 10
    lines_shown = output.rstrip().count("\n") + 1
    return not has_flag(stage.arguments, "c") and lines_shown + _TRIMMED_LINES < limit


def _keeps_failures(stage: Command, output: str, sign: str) -> bool:
    if stage.program in _SEARCHERS:
        return has_flag(stage.arguments, "v") != bool(re.search(sign, " ".join(stage.arguments), re.IGNORECASE))
    return stage.program == "tail" or _keeps_all(stage, output)
