"""The MkDocs plugin: thin hooks that hand the work to the archive."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import jinja2
from mkdocs.config.base import ConfigErrors, ConfigWarnings, ValidationError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from agentscope_site.archive.cache import Cache, default_folder
from agentscope_site.archive.current import CurrentEntries
from agentscope_site.archive.entries import FOR_A_SITE, FOR_THE_INDEX, ChangedDuringBuildError, Maker
from agentscope_site.archive.fingerprints import recipe_digest
from agentscope_site.archive.following import Follower, Subject
from agentscope_site.archive.scan import Scanner
from agentscope_site.archive.site import Site
from agentscope_site.archive.writing import folder_size, write_site
from agentscope_site.plugin import docs, encrypting
from agentscope_site.plugin.failures import explained
from agentscope_site.plugin.import_folders import ImportFolders
from agentscope_site.plugin.options import OptionsError, parse_options
from agentscope_site.plugin.reporting import Reporter, log
from agentscope_site.plugin.serving import ArchiveApp
from agentscope_site.plugin.shell import Material, with_missing_run_note
from agentscope_site.redaction.scanner import load_rules_ahead
from agentscope_site.rendering.environment import compiled_templates
from agentscope_site.settings import Settings
from agentscope_site.sources.places import present

# Our own commands put this key in `extra`, for a site that is nothing but the archive.
STANDALONE = "agentscope_standalone"


class AgentScopePlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    def __init__(self) -> None:
        # Stamps of runs' folders: those that the caller has already and needs no copy of, and those of the last build.
        self.standing: Mapping[str, str] = {}
        self.stamps: dict[str, str] = {}
        self.is_serving = self.is_dirty = False
        self.follower: Follower | None = None
        self.scanner: Scanner | None = None

    def load_config(self, options: Any, config_file_path: str | None = None) -> tuple[ConfigErrors, ConfigWarnings]:
        super().load_config({}, config_file_path)
        self.root = Path(config_file_path).absolute().parent if config_file_path else Path.cwd()
        try:
            self.settings = parse_options(options, self.root)
        except OptionsError as error:
            return [("agentscope", ValidationError(str(error)))], []
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.is_serving, self.is_dirty = command == "serve", dirty
        if self.is_serving and _has_live_reload():
            self.follower = Follower(lambda site: self.reporter.site(site), lambda error: self.reporter.failure(error))

    def on_shutdown(self) -> None:
        if self.follower:
            self.follower.stop()

    def on_config(self, config: MkDocsConfig) -> None:
        if not any(Path(folder, "partials", "palette.html").is_file() for folder in config.theme.dirs):
            raise PluginError("agentscope needs the Material theme: set `theme: {name: material}`.")
        self.settings = encrypting.checked(self.settings, is_serving=self.is_serving, is_dirty=self.is_dirty)
        self.standalone: dict[str, Any] | None = config.extra.get(STANDALONE)
        project_root = self.root
        if self.standalone:
            self.root = Path.cwd()
            project_root = self.standalone["project"] and Path(self.standalone["project"])
        self.cache_folder = (self.settings.cache_dir or default_folder(self.settings.traces)) / "agentscope"
        outputs = self.standalone["skip"] if self.standalone else [config.site_dir]
        encrypting.require_unpublished_cache(self.settings, [config.docs_dir, *outputs])
        if self.is_serving:
            self.imports = ImportFolders(self.settings.traces, project_root)
            traces = dict.fromkeys((*self.settings.traces, *self.imports.shown()))
            self.settings = self.settings.model_copy(update={"traces": tuple(traces)})
        if present(self.settings.traces):
            load_rules_ahead()
        docs.add_to_nav(config, self.settings.path)

    # Before other plugins, so that none of them sees a raw trace among the site's files.
    @event_priority(50)
    def on_files(self, files: Files, *, config: MkDocsConfig) -> Files:
        for name in docs.withhold_traces(files, config, self.settings):
            log.info(f"{name} lies among the traces, and is not published")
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
            config, env, self.nav, files, self.settings, is_live=bool(self.follower), is_alone=bool(self.standalone)
        )

    def on_post_template(self, output_content: str, *, template_name: str, config: MkDocsConfig) -> str:
        if template_name != "404.html" or self.is_serving:
            return output_content
        site_path = urlsplit(config.site_url or "/").path.rstrip("/")
        return with_missing_run_note(output_content, f"{site_path}/{self.settings.path}/")

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        site_dir = Path(config.site_dir)
        with _failures_named(site_dir):
            scanner = self.scanner = self._scanner(config)
            other_bytes = folder_size(site_dir) if scanner.groups == FOR_A_SITE else None
            subject = Subject(scanner, self.material.theme(), other_bytes)
            if self.follower:
                self.follower.follow(subject)
            else:
                self._write(subject, site_dir)

    def on_serve(self, server: LiveReloadServer, *, config: MkDocsConfig, builder: Any) -> None:
        if not self.follower:
            return
        for folder in self.imports.unplaced():
            log.info(f"files that were imported beside other paths are in {folder}; serve that folder to see them")
        server.set_app(ArchiveApp(server, self.follower, lambda: (self.settings, self.imports, self.root)))

    def _scanner(self, config: MkDocsConfig) -> Scanner:
        """Under `serve`, the last one goes on unless the settings or the templates have changed."""
        overrides = Path(config.theme.custom_dir, "agentscope") if config.theme.custom_dir else None
        cache = Cache.open(self.cache_folder)
        maker = Maker(self.settings, overrides, recipe_digest(self.settings, overrides), cache)
        if self.follower and self.scanner and self.scanner.current.maker == maker:
            return self.scanner
        self.reporter = Reporter()
        if cache.refusal:
            self.reporter.cache_refused(cache.refusal, strict=config.strict)
        # `serve` renders a page when it is asked for, unless it must know every page's size for a budget.
        has_own_budget = self.settings.max_site_mb != Settings().max_site_mb
        groups = FOR_THE_INDEX if self.follower and not has_own_budget else FOR_A_SITE
        written_by_us = [Path(config.site_dir), *map(Path, self.standalone["skip"] if self.standalone else ())]
        return Scanner(CurrentEntries(maker, self.reporter.progress), groups, self.root, written_by_us)

    def _write(self, subject: Subject, site_dir: Path) -> None:
        current = subject.scanner.current
        try:
            site = Site(subject.scanner.scan(), subject.theme, subject.other_bytes)
        finally:
            current.stop_workers()
        self.stamps = write_site(site, site_dir, self.standing)
        current.keep_only(site.cache_names)
        self.reporter.site(site)


def _has_live_reload() -> bool:
    """Without it MkDocs never hands us its server, so the archive must be written out. Only its command knows."""
    command = click.get_current_context(silent=True)
    return not command or bool(command.params.get("livereload", True))


@contextmanager
def _failures_named(site_dir: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PluginError(f"agentscope: {explained(error, site_dir)}") from None
    except ChangedDuringBuildError as error:
        raise PluginError(f"agentscope: {error}") from None
