"""What a package manager wrote to a manifest. The trace has no lines of that, only the packages' names."""

import re
from collections.abc import Iterator, Sequence

from agentscope_site.analysis.paths import built_in_class
from agentscope_site.analysis.result import Check, Edit, Moment
from agentscope_site.model import Step

_COMMANDS = {
    "package.json": r"(?:npm|pnpm|yarn|bun) (?:[^\s;&|]+ ){0,3}?(?:add|install|i|remove|uninstall|rm|update|upgrade)",
    "pyproject.toml": r"(?:uv|poetry|pdm) (?:add|remove)",
    "Cargo.toml": r"cargo (?:add|remove)",
    "go.mod": r"go (?:get|mod tidy)",
}
_CALLS = {name: re.compile(rf"(?:^|[\n;&(] ?){command}\b([^\n;&|]*)") for name, command in _COMMANDS.items()}
_NAME = re.compile(r"@?\w[\w./-]*")


def manifest_edits(steps: Sequence[Step], checks: Sequence[Check]) -> Iterator[tuple[Edit, frozenset[str]]]:
    """Each with the packages that it concerns. Its path is a pattern, since a workspace has many manifests."""
    for number, step in enumerate(steps, 1):
        if not step.tool or not step.tool.command:
            continue
        for manifest, pattern in _CALLS.items():
            for call in pattern.finditer(step.tool.command):
                # Go finds modules by itself, and prints them.
                named = f"{call[0]} {step.tool.output or ''}" if manifest == "go.mod" else call[1]
                before = step.tool.command[: call.start()]
                earlier = [each.at.place for each in checks if each.at.number == number and each.command in before]
                at = Moment(number, max(earlier, default=-1), step.id)
                edit = Edit(
                    at, f"*{manifest}", "update", by_shell=True, named=False, path_class=built_in_class(manifest)
                )
                if packages := frozenset(_names(named)):
                    yield edit, packages


def declares(line: str, packages: frozenset[str]) -> bool:
    """Whether a line of a manifest is about one of them, or is one that only Go's tools write."""
    names = _names(line.removeprefix("require "))
    return line.endswith("// indirect") or not packages.isdisjoint(names[:1])


def _names(text: str) -> list[str]:
    return _NAME.findall(text.lower().replace("_", "-"))
