"""Where the packages of a workspace lie. A package's name need not be like its folder's."""

import posixpath
import re
from collections.abc import Iterator

from agentscope_site.analysis.paths import is_outside, name_of
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run, ToolCall

# As pnpm starts a task, and as Cargo starts a crate.
_BANNER = re.compile(r"^> (\S{1,200})@\S{0,40} \S{1,80} ([/~].{1,300})$", re.MULTILINE)
_COMPILING = re.compile(r"^ +(?:Compiling|Checking) (\S{1,200}) v\S{1,40} \(([/~].{1,300})\)$", re.MULTILINE)
_OWN_NAME = re.compile(r'(?:"name": |\bname = )"([^"\n]{1,200})"')
_MANIFESTS = ("package.json", "Cargo.toml")
_START = 4000  # of an output
_LONG_LOG = 30_000


def package_folders(run: Run) -> dict[str, str]:
    """By bare name, for those whose folder the record shows."""
    places = (place for step in run.walk() if step.tool for place in _places_shown(step.tool))
    folders = {posixpath.basename(name): run.relative(folder) for name, folder in places}
    return {name: folder for name, folder in folders.items() if not is_outside(folder)}


def crates_built(output: str, run: Run) -> tuple[str, ...]:
    """The folders of the workspace's crates that Cargo built, so those that the tested one depends on."""
    return tuple(run.relative(folder) for _name, folder in _COMPILING.findall(without_escapes(_build_log(output))))


def _build_log(output: str) -> str:
    """A workspace's own crates come last, after all that they depend on."""
    end = output.find("Finished ")
    return output[:_START] if end < 0 else output[max(0, end - _LONG_LOG) : max(end, _START)]


def _places_shown(call: ToolCall) -> Iterator[tuple[str, str]]:
    output = (call.output or "")[:_START]
    if call.kind == "shell":
        plain = without_escapes(output)
        yield from (*_BANNER.findall(plain), *_COMPILING.findall(plain))
    elif call.kind == "read" and name_of(call.target or "") in _MANIFESTS and (name := _OWN_NAME.search(output[:300])):
        yield name[1], posixpath.dirname(call.target or "") or "."
