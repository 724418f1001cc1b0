"""A team's own checks, paths and disabled rules: the `trust` option."""

from typing import Annotated, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from agentscope_site.analysis.shell.parsing import parse_line
from agentscope_site.analysis.terms import CheckKind

RuleName = Literal[
    "unsupported-claim",
    "failing-checks",
    "unfinished",
    "tests-weakened",
    "no-verification",
    "stale-verification",
    "inconclusive-verification",
    "untested-change",
    "unread-activity",
    "checks-bypassed",
    "risky-command",
    "risky-edit",
    "expectation-changed",
    "failure-elsewhere",
    "narrow-verification",
    "check-silenced",
    "secret-exposed",
    "blind-edit",
    "looping",
]


def _valid_pattern(pattern: str) -> str:
    GitIgnoreSpec.from_lines([pattern])
    return pattern


def _one_command(line: str) -> str:
    if [bool(command.words) for command in parse_line(line).commands] != [True]:
        raise ValueError("give one command here, with no `&&`, `;` or pipe")
    return line


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
CheckCommand = Annotated[Text, AfterValidator(_one_command)]
PathPattern = Annotated[Text, AfterValidator(_valid_pattern)]


class TrustSettings(BaseModel):
    """Each adds to what is built in. Paths are patterns as in `.gitignore`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    checks: dict[CheckKind, tuple[CheckCommand, ...]] = {}
    test_paths: tuple[PathPattern, ...] = ()
    prose_paths: tuple[PathPattern, ...] = ()
    sensitive_paths: tuple[PathPattern, ...] = ()
    disable: tuple[RuleName, ...] = ()
