"""One spelling for the many ways to start a program, so that a table can know it by its first words."""

import re

from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.shell.command import (
    Command,
    after_options,
    program_name,
)
from agentscope_site.analysis.shell.wrappers import COMPOSE_OPTIONS

INTERPRETERS = {"python", "node", "tsx", "ts-node", "ruby", "php", "perl", "deno", "bun", "bash", "sh", "zsh"}
_SHELL_CODE = re.compile(r"-[a-z]*c[a-z]*")
_INLINE_CODE = re.compile(r"-[0-9a-z]{0,5}[ceE]|--eval|--print|-p")
_PATH_FILTER = re.compile(r"--testPathPatterns?=([\w./|-]+)")


def plain_words(command: Command) -> list[str]:
    """`python ./manage.py test` as `manage.py test`."""
    words = command.words
    if compose := _compose_words(command):
        return compose
    if command.program in INTERPRETERS:
        script = _from_its_script(command)
        if words[1:2] == ["--run"]:
            return ["node", *words[1:]]
        if "--test" in words:
            words = [words[0], "--test", *(word for word in words[1:] if word != "--test")]
        elif script[:1] == ["run"] and any(map(is_source, script[1:2])):
            words = script[1:]  # Bun runs a file as it runs a task
        elif script and (re.search(r"[./]", script[0]) or script[0] == "artisan"):
            words = script
    if words and "node_modules/" in words[0]:
        words = [re.sub(r"\.[cm]?js$", "", words[0]), *words[1:]]  # the file behind a package's command
    return [program_name(words[0]), *(word for word in words[1:] if not word.startswith("+"))] if words else []


def _compose_words(command: Command) -> list[str]:
    """`docker-compose -f a.yml build` as `docker compose build -f a.yml`."""
    words = [*command.program.split("-"), *command.arguments]
    if words[:2] != ["docker", "compose"]:
        return []
    action = after_options(words[2:], COMPOSE_OPTIONS)
    return [*words[:2], *action, *words[2 : len(words) - len(action)]]


def _from_its_script(command: Command) -> list[str]:
    """An interpreter's words from the file that it runs. Where its code is on the line, the files are only data."""
    words = after_options(command.arguments, ("-W", "-X", "-r", "-o", "--import", "--loader", "--filter", "--cwd"))
    options = command.arguments[: len(command.arguments) - len(words)]
    gives_code = _SHELL_CODE if command.program.endswith("sh") else _INLINE_CODE
    return [] if any(map(gives_code.fullmatch, options)) else words


def with_path_filters(words: list[str]) -> list[str]:
    """Jest's `--testPathPattern=a|b` picks files as `a b` does."""
    filters = ((word, _PATH_FILTER.fullmatch(word)) for word in words)
    return [part for word, found in filters for part in (found[1].split("|") if found else [word])]
