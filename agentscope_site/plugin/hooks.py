"""The MkDocs plugin: thin hooks that hand the work to the archive."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import jinja2
from mkdocs.config.base import ConfigErrors, ConfigWarnings, ValidationError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from agentscope_site.archive.entries import ChangedDuringBuildError
from agentscope_site.archive.scan import scan
from agentscope_site.archive.site import Outcome, SiteWriter, folder_size
from agentscope_site.plugin import docs
from agentscope_site.plugin.failures import explained
from agentscope_site.plugin.import_folders import ImportFolders
from agentscope_site.plugin.importing import ImportApp
from agentscope_site.plugin.kept_pages import KeptPages
from agentscope_site.plugin.options import OptionsError, parse_options
from agentscope_site.plugin.shell import Material, with_missing_run_note
from agentscope_site.rendering.environment import compiled_templates
from agentscope_site.rendering.wording import count, printable

# Our own commands put this key in `extra`, for a site that is nothing but the archive.
STANDALONE = "agentscope_standalone"

log = get_plugin_logger("agentscope")


class AgentScopePlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    is_serving = False

    def load_config(self, options: Any, config_file_path: str | None = None) -> tuple[ConfigErrors, ConfigWarnings]:
        super().load_config({}, config_file_path)
        self.root = Path(config_file_path).absolute().parent if config_file_path else Path.cwd()
        try:
            self.settings = parse_options(options, self.root)
        except OptionsError as error:
            return [("agentscope", ValidationError(str(error)))], []
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.is_serving = command == "serve"
        self.kept = KeptPages()

    def on_config(self, config: MkDocsConfig) -> None:
        if not any(Path(folder, "partials", "palette.html").is_file() for folder in config.theme.dirs):
            raise PluginError("agentscope needs the Material theme: set `theme: {name: material}`.")
        self.standalone: dict[str, Any] | None = config.extra.get(STANDALONE)
        project_root = self.root
        if self.standalone:
            self.root = Path.cwd()
            project_root = self.standalone["project"] and Path(self.standalone["project"])
        if self.is_serving:
            self.imports = ImportFolders(self.settings.traces, project_root)
            traces = dict.fromkeys((*self.settings.traces, *self.imports.shown()))
            self.settings = self.settings.model_copy(update={"traces": tuple(traces)})
        docs.add_to_nav(config, self.settings.path)

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        if self.is_serving:
            self.kept.set_aside(Path(config.site_dir))

    # Before other plugins, so that none of them sees a raw trace among the site's files.
    @event_priority(50)
    def on_files(self, files: Files, *, config: MkDocsConfig) -> Files:
        overrides = Path(config.theme.custom_dir, "agentscope") if config.theme.custom_dir else None
        written_by_us = [Path(config.site_dir), *map(Path, self.standalone["skip"] if self.standalone else ())]
        try:
            self.archive = scan(self.settings, self.root, overrides=overrides, skip=written_by_us, progress=_progress)
        except OSError as error:
            raise PluginError(f"agentscope: {explained(error)}") from None
        if refusal := self.archive.maker.cache.refusal:
            # The site is whole all the same, so this must not fail `--strict`.
            level = logging.INFO if config.strict else logging.WARNING
            log.log(level, f"the cache is not kept, so the next build will be slow: {explained(refusal)}")
        for problem in self.archive.problems:
            log.warning(printable(str(problem)))
        docs.remove_raw_traces(files, config, self.archive)
        docs.add_stub(files, config, "index.md" if self.standalone else f"{self.settings.path}/index.md")
        return files

    @event_priority(-100)
    def on_nav(self, nav: Navigation, *, config: MkDocsConfig, files: Files) -> None:
        self.nav = nav

    @event_priority(-100)
    def on_env(self, env: jinja2.Environment, *, config: MkDocsConfig, files: Files) -> None:
        if self.standalone:
            env.bytecode_cache = compiled_templates()
        self.material = Material(
            config, env, self.nav, files, self.settings, can_import=self.is_serving, is_alone=bool(self.standalone)
        )

    def on_post_template(self, output_content: str, *, template_name: str, config: MkDocsConfig) -> str:
        if template_name != "404.html":
            return output_content
        site_path = urlsplit(config.site_url or "/").path.rstrip("/")
        return with_missing_run_note(output_content, f"{site_path}/{self.settings.path}/index.html")

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        site_dir = Path(config.site_dir)
        writer = SiteWriter(self.archive, self.material.theme(), site_dir)
        other_bytes = folder_size(site_dir)
        if self.is_serving:
            writer.folder.mkdir(parents=True, exist_ok=True)
            self.kept.put_back(site_dir, writer.folder)
            writer.written = self.kept.written
        try:
            self._report(writer.write(other_bytes))
        except OSError as error:
            raise PluginError(f"agentscope: {explained(error, site_dir)}") from None
        except ChangedDuringBuildError as error:
            raise PluginError(f"agentscope: {error}") from None

    def on_serve(self, server: LiveReloadServer, *, config: MkDocsConfig, builder: Any) -> None:
        for path in self.settings.traces:
            # Only what exists can be watched, and a project's folder may get its first trace later.
            if not path.exists() and (
                path == self.imports.target or (path.is_relative_to(self.root) and not path.suffix)
            ):
                with suppress(OSError):
                    path.mkdir(parents=True)
            if path.exists():
                server.watch(str(path))
        for folder in self.imports.unplaced():
            log.info(f"files that were imported beside other paths are in {folder}; serve that folder to see them")
        app = ImportApp(
            server.serve_request, lambda: (self.settings, self.imports), Path(server.root), server.mount_path
        )
        server.set_app(app)

    def _report(self, outcome: Outcome) -> None:
        # All of it is information: a full site must not fail `--strict`.
        runs, limit = len(self.archive.runs), self.settings.max_site_mb
        log.info(f"{count(runs, 'run')}; read {count(self.archive.made, 'new or changed file')}")
        if not runs:
            log.info(f"no run was found in {', '.join(map(str, self.settings.traces))}")
        if outcome.shrunk:
            log.info(f"shortened the oldest {count(outcome.shrunk, 'run')} to summary pages for max_site_mb: {limit:g}")
        if outcome.size > limit * 1e6:
            log.info(f"the site is still {outcome.size / 1e6:.1f} MB, with every run as short as it can be")


def _progress(results: Iterable[Any], length: int) -> Iterator[Any]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        results, length, label="Reading traces", show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        yield from bar
