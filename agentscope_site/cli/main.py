"""The `agentscope-site` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from agentscope_site import __version__

# Each is `command` in the module of that name, imported only when it is used, so that starting is quick.
COMMANDS = (
    "serve",
    "build",
    "review",
    "blame",
    "analyze",
    "compare",
    "export",
    "validate",
    "init",
    "enable",
    "disable",
    "pre-push",
    "pack",
    "publish",
    "remove",
    "summarize",
    "record",
    "import-jsonl",
    "import-session",
    "ci",
)
# Somebody waits for these, and they redact. The secret rules load while their modules do.
_WAITED_FOR = ("analyze", "blame", "pre-push", "review")
_HELP_OPTIONS = ["-h", "--help"]


class _LazyGroup(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # Traces hold any character, and redirected output on Windows would get a code page that cannot.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Importing and parsing make many objects and few cycles, so the default collections would mostly be wasted.
        gc.set_threshold(300_000)
        # Nor need the last one free what the system is about to take back. It was an eighth of a short command.
        atexit.register(gc.freeze)
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _WAITED_FOR and set(args).isdisjoint(_HELP_OPTIONS):
            from agentscope_site.redaction.scanner import load_rules_ahead

            load_rules_ahead()
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"agentscope_site.cli.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": _HELP_OPTIONS})
@click.version_option(__version__, "-V", "--version", message="%(version)s")
def main() -> None:
    """Keep what your coding agents did, and see at once whether it was verified."""
