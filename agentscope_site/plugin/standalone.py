"""Drives MkDocs for a site that is nothing but the archive."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml
from mkdocs.commands.build import build
from mkdocs.commands.serve import serve
from mkdocs.config import load_config

from agentscope_site.plugin.hooks import STANDALONE, AgentScopePlugin
from agentscope_site.plugin.options import Project
from agentscope_site.plugin.output import OutputFolderError, open_output
from agentscope_site.sources.places import anchored, is_plain

_BASE_CONFIG = Path(__file__).parent / "standalone.yml"
# Source maps, and the stemmers of a search that this site does not have.
_UNUSED_THEME_FILES = "*.map\n/assets/javascripts/lunr/\n/assets/javascripts/workers/\n"


def serve_archive(project: Project, port: int, *, open_in_browser: bool) -> None:
    with _config_file(project, skip=[]) as config_file:
        serve(config_file, dev_addr=f"127.0.0.1:{port}", open_in_browser=open_in_browser)


def build_archive(project: Project, output: Path, *, strict: bool) -> int:
    """Returns the number of runs. The old site stays until the new one is whole, and if there is no run."""
    output = output.resolve()
    if any(path.resolve().is_relative_to(output) for path in filter(is_plain, project.settings.traces)):
        raise OutputFolderError(f"{output} holds the traces, which are not redacted. Choose another folder.")
    with open_output(output) as folder, _config_file(project, skip=[output]) as config_file:
        config = load_config(config_file, site_dir=str(folder.staging), strict=strict)
        plugin = config.plugins["agentscope"]
        assert isinstance(plugin, AgentScopePlugin)
        plugin.standing = folder.standing
        build(config)
        if plugin.stamps or not folder.holds_a_site:
            folder.take_staged_site(plugin.stamps)
        return len(plugin.stamps)


@contextmanager
def _config_file(project: Project, skip: list[Path]) -> Iterator[str]:
    settings = project.settings
    options = settings.model_dump(mode="json") | {
        "traces": [str(anchored(place, Path.cwd())) for place in settings.traces],
        "cache_dir": settings.cache_dir and str(settings.cache_dir.absolute()),
    }
    config = yaml.safe_load(_BASE_CONFIG.read_bytes())
    config |= {"plugins": [{"agentscope": options}], "site_url": project.site_url, "exclude_docs": _UNUSED_THEME_FILES}
    config["extra"][STANDALONE] = {"project": project.root and str(project.root), "skip": list(map(str, skip))}
    with tempfile.TemporaryDirectory(prefix="agentscope-site-") as folder:
        Path(folder, "docs").mkdir()
        path = Path(folder, "mkdocs.yml")
        path.write_text(yaml.safe_dump(config), encoding="utf-8")
        yield str(path)
