"""Fits the archive into a site's own pages and navigation."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

from agentscope_site.readers.decoding import has_trace_suffix
from agentscope_site.readers.reading import read_trace
from agentscope_site.settings import Settings
from agentscope_site.sources.places import is_plain

TITLE = "Agent runs"
_STUB = f"---\ntitle: {TITLE}\nsearch:\n  exclude: true\n---\n"
_PAGES_AND_ASSETS = {".md", ".html", ".css", ".js", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".woff2"}
# Agents name a folder after a session's id, or after a project's path: dashed, or hashed.
_NAMED_BY_AGENT = re.compile(
    r".*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}.*|[0-9a-f]{32,64}|-.+|[A-Za-z]--.+|agent-transcripts|session-state"
)
# What agents keep beside their traces. A site's own pages may well have such names too.
_KEPT_BY_AGENT = {
    *("memory", "memories", "session-memory", "plans", "checkpoints", "subagents", "tool-results", "tool-outputs"),
    *("MEMORY.md", "CLAUDE.md", "GEMINI.md", "AGENTS.md", "plan.md"),
}


def add_to_nav(config: MkDocsConfig, path: str) -> None:
    """Last in a hand-written nav, unless that already says where the archive goes."""
    if config.nav and not _mentions(config.nav, f"{path}/index.md"):
        config.nav.append({TITLE: f"{path}/index.md"})


def _mentions(nav: object, page: str) -> bool:
    if isinstance(nav, dict | list):
        return any(_mentions(item, page) for item in (nav.values() if isinstance(nav, dict) else nav))
    return nav == page


def add_stub(files: Files, config: MkDocsConfig, name: str) -> None:
    """An empty page for the nav and for links to point at. The real one replaces it after the build."""
    stub = File.generated(config, name, content=_STUB)
    if taken := next((file for file in files if file.dest_uri == stub.dest_uri), None):
        raise PluginError(f"agentscope: {taken.src_uri} stands where the archive would. Set the plugin's `path`.")
    files.append(stub)


def withhold_traces(files: Files, config: MkDocsConfig, settings: Settings) -> list[str]:
    """MkDocs copies whatever lies under docs_dir, but traces and an agent's own files beside them are unredacted.

    Returns those that looked like pages or assets, which a user might miss.
    """
    docs = Path(config.docs_dir).resolve()
    roots = [place.resolve() for place in settings.traces if is_plain(place)]
    agents_files = _AgentsFiles(docs)
    missed = []
    for file in [file for file in files if file.src_dir == config.docs_dir and file.abs_src_path]:
        path = docs / file.src_uri
        found = next(_under_traces(path, roots), None)
        if found is None:
            continue
        if path.suffix.lower() not in _PAGES_AND_ASSETS or not read_trace(path).passed_over:
            files.remove(file)
        elif agents_files.include(*found) and not _mentions(config.nav, file.src_uri):
            files.remove(file)
            missed.append(file.src_uri)
    return missed


def _under_traces(path: Path, roots: list[Path]) -> Iterator[tuple[Path, Path]]:
    """The file and the traces folder that holds it. Any folder on the way may be a link, into that one or out of it."""
    for ancestor in (*reversed(path.parents), path):
        spelling = ancestor.resolve() / path.relative_to(ancestor)
        yield from ((spelling, root) for root in roots if spelling.is_relative_to(root))


class _AgentsFiles:
    def __init__(self, docs: Path) -> None:
        self._docs = docs
        self._holds_traces = cache(lambda folder: any(map(has_trace_suffix, folder.iterdir())))

    def include(self, path: Path, root: Path) -> bool:
        if self._docs.is_relative_to(root):
            # The whole of the docs is searched for traces, so a common name counts only beside one.
            steps = _steps(path, self._docs if path.is_relative_to(self._docs) else root)
            kept = (step for step in steps if step.name in _KEPT_BY_AGENT and self._holds_traces(step.parent))
            return any(kept) or any(_NAMED_BY_AGENT.fullmatch(folder.name) for folder in steps[1:])
        steps = _steps(path, root)
        return (
            any(step.name in _KEPT_BY_AGENT for step in steps)
            or any(_NAMED_BY_AGENT.fullmatch(folder.name) for folder in (*steps[1:], root))
            or any(self._holds_traces(folder) for folder in steps[1:])
        )


def _steps(path: Path, root: Path) -> list[Path]:
    """The file, then its folders up to `root`, which is left out."""
    return [path, *path.parents][: len(path.relative_to(root).parts)]
