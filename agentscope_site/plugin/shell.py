"""Material's page around ours. Rendering it once and splicing run bodies in keeps large archives quick."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jinja2
import mkdocs
from markupsafe import escape
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

from agentscope_site.archive.site import Shell, Site, Theme
from agentscope_site.rendering.assets import bundle_path
from agentscope_site.settings import Settings

_TEMPLATES = Path(__file__).parent / "templates"
_LUNR_JS = Path(mkdocs.__file__).parent / "contrib/search/templates/search/lunr.js"
_TITLE, _BODY, _LIVE_STATE = "AGENTSCOPE-TITLE", "AGENTSCOPE-BODY", "AGENTSCOPE-LIVE-STATE"
# In the archive's folder, under `serve`.
IMPORT_ENDPOINT, LIVE_ENDPOINT = "_import", "_live"


@dataclass(frozen=True)
class Material:
    config: MkDocsConfig
    env: jinja2.Environment
    nav: Navigation
    files: Files
    settings: Settings
    is_live: bool  # `serve` answers for the archive
    is_alone: bool  # the site is nothing but the archive

    def theme(self) -> Theme:
        path = self.settings.path
        with _active(self._nav_entry):
            return Theme(
                index=self._shell(f"{path}/index.md", canonical=True),
                beside_index=self._shell(f"{path}/index.md"),
                run=self._shell(f"{path}/run/index.md"),
                pull=self._shell(f"{path}/pulls/number/index.md"),
                home=self._shell("index.md", canonical=True) if self.is_alone else None,
                lunr_js=_LUNR_JS.read_bytes(),
                can_import=self.is_live,
            )

    @property
    def _nav_entry(self) -> Page | None:
        stub = self.files.get_file_from_path(f"{self.settings.path}/index.md")
        return stub.page if stub else None

    @property
    def _needs_sidebar(self) -> bool:
        """Our tables are wide, so it is left out where it would list nothing that the tabs do not."""
        entry = self._nav_entry
        if self.is_alone or entry is None:
            return False
        has_tabs = "navigation.tabs" in (self.config.theme.get("features") or ())
        sections = (item for item in entry.ancestors if isinstance(item, Section))
        return not has_tabs or any(len(section.children) > 1 for section in sections)

    def _shell(self, like: str, *, canonical: bool = False) -> Shell:
        page = _StandIn(self._nav_entry, File.generated(self.config, like, content=""), self.config)
        page.meta = {"title": _TITLE, "hide": ["toc"] if self._needs_sidebar else ["navigation", "toc"]}
        page.content = ""
        if not canonical:
            page.canonical_url = None
        html = self.env.from_string(_read("shell.html")).render(
            get_context(self.nav, self.files, self.config, page),
            body=_BODY,
            is_alone=self.is_alone,
            shell_css=_read("shell.css"),
            noindex=self.settings.noindex,
            is_live=self.is_live,
            import_url=f"{self.settings.path}/{IMPORT_ENDPOINT}",
            live_url=f"{self.settings.path}/{LIVE_ENDPOINT}",
            live_state=_LIVE_STATE,
        )
        # The theme's indentation would be a third of the shell, repeated on every page.
        before, after = re.sub(r"\n\s+", "\n", html).encode().split(_BODY.encode())

        def fill(title: str, body: bytes) -> bytes:
            return b"".join((before.replace(_TITLE.encode(), escape(title).encode()), body, after))

        return fill


class _StandIn(Page):
    """Material highlights the nav's link to a page that equals the one being drawn."""

    def __init__(self, nav_entry: Page | None, file: File, config: MkDocsConfig) -> None:
        super().__init__(_TITLE, file, config)
        self._nav_entry = nav_entry

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._nav_entry

    __hash__ = None  # type: ignore[assignment]


@contextmanager
def _active(page: Page | None) -> Iterator[None]:
    """Marks the page, its sections and its tab as the reader's place in the nav."""
    if page:
        page.active = True
    try:
        yield
    finally:
        if page:
            page.active = False


def with_live_state(page: bytes, state: object) -> bytes:
    # The last one, since a trace's text comes before it and may hold anything.
    before, found, after = page.rpartition(_LIVE_STATE.encode())
    return before + escape(json.dumps(state)).encode() + after if found else page


def with_missing_run_note(not_found_page: str, archive_url: str) -> str:
    note = _render("not_found.html", archive_url=archive_url, script=_read("not_found.js"))
    return not_found_page.replace("</article>", f"{note}</article>", 1)


def missing_run_page(site: Site) -> bytes:
    body = _render("missing_run.html", is_reading=site.archive.unread > 0, bundle_path=bundle_path)
    return site.theme.run("No such run", body.encode())


def _render(name: str, **variables: object) -> str:
    return jinja2.Environment(autoescape=True).from_string(_read(name)).render(**variables)


def _read(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")
