"""Where a run saw CI pass on what it had pushed."""

import re

from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.terms import Moment, between

_LOOKS = (["pr", "checks"], ["run", "watch"], ["run", "view"])
_GREEN = re.compile(
    r"\tpass\t|All checks were successful|completed with 'success'|\"conclusion\": ?\"success\"|^✓ ", re.MULTILINE
)
_NOT_GREEN = re.compile(
    r"\b(?:fail|failure|failing|pending|queued|in_progress|cancell?ed)\b(?!\":)|^[X*] ", re.MULTILINE
)
_END = 3000  # of an output: `--watch` prints the pending states first


def ci_passed_after(timeline: Timeline, changed: Moment, workflow: str | None = None) -> Moment | None:
    """The run's last look at CI, or at one workflow, if it followed a push of the change and showed all green."""
    later = between(timeline.commands, changed)
    commit = next((each.at for each in later if each.git[0] == "commit" and not each.exit_code), None)
    pushes = [each.at for each in later if commit and each.at > commit and each.git[0] == "push" and not each.exit_code]
    looks = [each for each in later if pushes and each.at > pushes[0] and _looks_at_ci(each)]
    if workflow:
        looks = [each for each in looks if _shows_a_run_of(each, workflow)]
    if not looks:
        return None
    if looks[-1].exit_code == 0 and {"watch", "--exit-status"} <= set(looks[-1].command.arguments):
        return looks[-1].at
    shown = looks[-1].line_output.rpartition("Refreshing ")[2][-_END:]
    return looks[-1].at if _GREEN.search(shown) and not _NOT_GREEN.search(shown) else None


def _shows_a_run_of(look: Executed, workflow: str) -> bool:
    """By the name of its file, which its title or a job's usually shares."""
    titles = re.findall(r"^[✓X*] .*", look.line_output, re.MULTILINE)
    spelt_out = workflow.lower().replace("-", " ")
    return look.command.arguments[0] == "run" and any(spelt_out in each.lower().replace("-", " ") for each in titles)


def _looks_at_ci(executed: Executed) -> bool:
    return executed.command.program == "gh" and executed.command.arguments[:2] in _LOOKS
