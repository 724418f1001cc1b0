"""Task runners, most of which say only that a task failed."""

import re

from agentscope_site.analysis.summaries.grammar import closing, quoted, runner, subtotal
from agentscope_site.analysis.terms import CheckKind

_KINDS: dict[CheckKind, re.Pattern[str]] = {
    "test": re.compile(r"test|\b(?:specs?|e2e|unit|integration|cov|coverage|py\d*)\b"),
    "typecheck": re.compile(r"type|\b(?:mypy|pyright|tsc)\b"),
    "lint": re.compile(r"lint|fmt|format|style|\b(?:vet|clippy|ruff|flake8)\b"),
}


def kind_of_task(task: str) -> CheckKind:
    words = task.lower().replace("_", " ")
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), "build")


_MAKE = r"g?make(?:\[\d+\])?: \*\*\* "

# Exit code 127 means that a tool is not installed, so nothing was checked.
MAKE = runner(
    "make",
    "build",
    ": *** [",
    quoted(rf"{_MAKE}\[.*\] Error 127"),
    closing(rf"{_MAKE}\[(?:\S+:\d+: )?(?P<task>\S+)\] Error \d+", "failed"),
)

JUST = runner(
    "just",
    "build",
    "ecipe `",
    quoted(r"error: [Rr]ecipe `\S+` failed .*with exit code 127"),
    closing(r"error: [Rr]ecipe `(?P<task>\S+)` failed .*with exit code \d+", "failed"),
)

MISE = runner("mise", "build", "ERROR task failed", closing(r"\[(?P<task>\S+)\] ERROR task failed", "failed"))

NPM = runner(
    "npm",
    "build",
    "Lifecycle script `|ELIFECYCLE|error: script ",
    quoted(r"npm (?:error|ERR!) Lifecycle script .*\nnpm \S+ code 127|error: script .* exited with code 127"),
    closing(r"npm (?:error|ERR!) Lifecycle script `(?P<task>\S+)` failed with error:", "failed"),
    closing(r"[\pZ\[]*ELIFECYCLE[\pZ\]]+(?P<task>Test) failed\. .*", "failed"),
    closing(r'error: script "(?P<task>\S+)" exited with code \d+', "failed"),
)

TURBO = runner(
    "turbo",
    "build",
    "Failed:  | successful, ",
    subtotal(r" *Tasks: +[1-9]\d* successful, \d+ total\n *Cached: .*\n *Time: .*", "passed"),
    closing(r" *Failed: +\S+#(?P<task>[^\s,]+).*", "failed"),
)

TOX = runner(
    "tox",
    "test",
    ": FAIL code |congratulations :)|: commands failed",
    closing(r" *(?P<task>\S+): FAIL code -?\d+ \(.* seconds\)", "failed"),
    closing(r"ERROR: +(?P<task>\S+): commands failed", "failed"),
    closing(r" *congratulations :\)(?: \(.* seconds\))?", "passed"),
)

RUNNERS = (MAKE, JUST, MISE, NPM, TURBO, TOX)
