"""What the name of a task or a script says that it does."""

import re

from agentscope_site.analysis.commands.tools import (
    FORMAT_WORDS,
    FORMATTERS,
    OTHER_WORDS,
    TASK_RUNNERS,
    TASK_WORDS,
    VAGUE_WORDS,
)
from agentscope_site.analysis.shell.command import (
    Command,
    operands,
)
from agentscope_site.analysis.terms import CheckKind

_TESTING_SESSION = re.compile(r"^$|unit|integ|func|cov|smoke|py|django|\d|latest|lowest")


def name_words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"e2e|flake8|[A-Z]?[a-z]+|[A-Z]+", name)}


def task_kind(name: str) -> CheckKind | None:
    words = name_words(name)
    if words & OTHER_WORDS:
        return None
    if words & FORMAT_WORDS:
        return "lint" if "check" in words else None
    if words & TASK_WORDS["build"] and words & TASK_WORDS["test"] and "and" not in words:
        return "build"
    return next((kind for kind, known in TASK_WORDS.items() if words & known), None)


def session_kind(name: str) -> CheckKind | None:
    """Of tox or nox, whose sessions for the tests are often named after a version."""
    return task_kind(name) or ("test" if _TESTING_SESSION.search(name) else None)


def is_vague(name: str) -> bool:
    return bool(name) and name_words(name) <= VAGUE_WORDS


def formats(command: Command) -> bool:
    """Whether it runs a formatter, by its own name or by a task's."""
    words = [word for word in (command.program, *command.arguments) if not word.startswith("+")]  # `cargo +nightly`
    if command.program in TASK_RUNNERS:
        return bool(name_words(" ".join(operands(words))) & FORMAT_WORDS)
    return command.program in FORMATTERS or " ".join(words[:2]) in FORMATTERS
