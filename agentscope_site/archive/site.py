"""Lays out the archive's part of a site: which files it has, and what they hold. `build` and `serve` share it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from jinja2 import Environment

from agentscope_site.archive.budget import Shortening, pages_size, shorten_oldest
from agentscope_site.archive.cache import checksum
from agentscope_site.archive.entries import ALWAYS, FULL, PAGE, SHRUNK, Files, by_run, total_size
from agentscope_site.archive.pull_pages import Pulls
from agentscope_site.archive.scan import Archive, ListedRun
from agentscope_site.archive.shards import search_index
from agentscope_site.encryption import sealing
from agentscope_site.model import Problem
from agentscope_site.rendering.assets import BUNDLES, bundle_path, bundle_text
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.listing.render import Listing, render_compare, render_home, render_listing

# Marks in a run's cached page, for what depends on the other runs and on the reviews.
_NEIGHBOURS, _PULLS = b"<!--neighbours-->", b"<!--pulls-->"
_SHARE_FOR_REVIEWS = 0.1  # of a full site

# Puts a title and a body into the theme's page.
Shell = Callable[[str, bytes], bytes]


@dataclass(frozen=True)
class Theme:
    """What the site's generator provides."""

    index: Shell
    beside_index: Shell
    run: Shell
    pull: Shell
    home: Shell | None  # where the archive is the home page too
    lunr_js: bytes
    can_import: bool


@dataclass(frozen=True)
class Body:
    """A page that still lacks the theme."""

    shell: Shell
    title: str
    html: bytes


@dataclass(frozen=True)
class RunFolder:
    path: str  # in the site
    run: ListedRun
    short: ListedRun | None  # the run in the entry with its short page, if it is shortened
    previous: str | None
    following: str | None


class Site:
    """Paths are relative to the site's root. The runs' folders are many, and are filled only when asked for."""

    def __init__(self, archive: Archive, theme: Theme, other_bytes: int | None) -> None:
        """`other_bytes`, the rest of the site, counts against the budget. With None, there is no budget."""
        self.archive, self.theme, self.settings = archive, theme, archive.maker.settings
        self._sealer = sealing.Sealer.from_environment(self.settings.path) if self.settings.encrypt else None
        self.shortening = Shortening()
        self.size = 0  # of the whole site, rounded up a little; known only with a budget
        self._search = search_index(archive)
        self._pulls = Pulls(archive.maker, {run.id: run.head.title for run in archive.runs})
        self._lunr_js = f"assets/lunr.{checksum(theme.lunr_js)[:10]}.js"
        self.files = self._assets() | self._finish(self._search.shards | self._search.hints | self._redirects())
        self._listing_files, self._pull_files = self._render_listing(), self._pull_pages(room=math.inf)
        if other_bytes is not None:
            self._fit_budget(other_bytes)
        self.files |= self._listing_files | self._pull_files

    @property
    def problems(self) -> list[Problem]:
        return self.archive.problems + self._pulls.problems

    @property
    def cache_names(self) -> set[str]:
        entries = {entry.job.name for entry in self.archive.entries}
        return entries | self._search.cache_names | self.shortening.cache_names | self._pulls.cache_names

    @cached_property
    def look(self) -> str:
        """Changes with what all pages share: the theme, the settings and our code."""
        return checksum(self.theme.run("", self.archive.maker.recipe.encode()))

    @cached_property
    def folders(self) -> dict[str, RunFolder]:
        runs = self.archive.runs
        ids = [None, *(run.id for run in runs), None]
        folders = (
            RunFolder(f"{self.settings.path}/{run.id}", run, self.shortening.runs.get(run.id), previous, following)
            for previous, run, following in zip(ids, runs, ids[2:], strict=False)
        )
        return {folder.path: folder for folder in folders}

    def stamp(self, folder: RunFolder) -> str:
        """Changes when any file in `folder` does, and needs none of them."""
        run, group = (folder.short, SHRUNK) if folder.short else (folder.run, FULL)
        # A page that has not been rendered yet is known by its trace.
        page = run.head.digests.get(group, run.entry.head.inputs)
        stand_in = _NEIGHBOURS + _PULLS + f"{page} {folder.run.head.digests[ALWAYS]}".encode()
        return checksum(b"".join(self._run_files(folder, {PAGE: stand_in}).values()))

    def filled(self, folders: Iterable[RunFolder]) -> Iterator[Files]:
        """The files of each folder, from the cache. An entry is read once, however many runs it holds."""
        by_entry: dict[str, list[RunFolder]] = defaultdict(list)
        for folder in folders:
            by_entry[folder.run.entry.job.name].append(folder)
        parts = self.archive.maker.parts
        for members in by_entry.values():
            whole = by_run(parts(members[0].run.entry))
            short_entry = next((folder.short.entry for folder in members if folder.short), None)
            short = by_run(parts(short_entry) if short_entry else {})
            for folder in members:
                number = folder.run.number
                page = short[number][SHRUNK] if folder.short else whole[number][FULL]
                yield self._run_files(folder, page | whole[number][ALWAYS])

    def fill_now(self, folder: RunFolder) -> Files:
        """The folder's files, rendered if the cache lacks them. Empty if the run has gone from its trace."""
        maker, run = self.archive.maker, folder.run
        group = SHRUNK if folder.short else FULL
        groups = by_run(maker.cache.parts(run.entry.job.name, run.entry.raw_head) or {})[run.number]
        if group not in groups:
            groups = maker.render_now(replace(run.entry.job, groups=(group, ALWAYS)), run.id) or {}
        return self._run_files(folder, groups[group] | groups[ALWAYS]) if groups else {}

    def _finish(self, drafts: Mapping[str, Body | bytes], folder: str | None = None) -> Files:
        """All that comes from a trace passes through here. `folder` defaults to the archive's."""
        prefix = f"{self.settings.path}/" if folder is None else f"{folder}/".lstrip("/")
        return dict(self._finished(prefix + name, draft) for name, draft in drafts.items())

    def _finished(self, path: str, draft: Body | bytes) -> tuple[str, bytes]:
        if not isinstance(draft, Body):
            return self._sealer.file(path, draft) if self._sealer else (path, draft)
        if self._sealer:
            return path, draft.shell(sealing.TITLE, self._sealer.body(path, draft.title, draft.html))
        return path, draft.shell(draft.title, draft.html)

    @property
    def _env(self) -> Environment:
        return environment(self.archive.maker.overrides)

    def _assets(self) -> Files:
        assets = {bundle_path(bundle): bundle_text(bundle).encode() for bundle in BUNDLES}
        assets[self._lunr_js] = self.theme.lunr_js
        if self._sealer:
            assets |= self._sealer.assets
        return {f"{self.settings.path}/{name}": data for name, data in assets.items()}

    def _redirects(self) -> Files:
        template, runs = self._env.get_template("redirect.html"), self.archive.runs
        return {f"{old}/{PAGE}": template.render(id=run.id).encode() for run in runs for old in run.former_ids}

    def _render_listing(self) -> Files:
        listing = Listing(
            rows=[run.head.row for run in reversed(self.archive.runs)],
            problems=self.problems,
            shards=list(self._search.shards),
            hints=list(self._search.hints),
            shrunk=set(self.shortening.runs),
            lunr_js=self._lunr_js,
            content=self.settings.content,
            can_import=self.theme.can_import,
            pulls=self._pulls.reviews,
        )
        index, compare = render_listing(listing, self._env), render_compare(listing, self._env)
        pages = {
            PAGE: Body(self.theme.index, index.title, index.body.encode()),
            "compare.html": Body(self.theme.beside_index, compare.title, compare.body.encode()),
        }
        files = self._finish(pages) | self._finish(index.files | compare.files)
        if self.theme.home:
            home = render_home(listing, self._env, f"{self.settings.path}/")
            files |= self._finish({PAGE: Body(self.theme.home, home.title, home.body.encode())}, folder="")
        return files

    def _pull_pages(self, room: float) -> Files:
        pages = self._pulls.pages(room).items()
        return self._finish({f"{path}/{PAGE}": Body(self.theme.pull, p.title, p.body.encode()) for path, p in pages})

    def _fit_budget(self, other_bytes: int) -> None:
        """Reviews past their share lose their diffs first, and then the oldest runs are shortened."""
        runs, limit = self.archive.runs, self.settings.max_site_mb * 1e6
        # Runs count with their clear sizes, which compression keeps their encrypted pages below.
        empty = Body(self.theme.run, "", self._neighbours("0" * 64, "0" * 64))
        overhead = total_size(self._finish({f"run/{PAGE}": empty}))
        review_links = sum(len(self._review_links(run.id)) for run in runs)
        fixed = other_bytes + total_size(self.files) + pages_size(runs, overhead) + review_links

        def size() -> int:
            return fixed + total_size(self._listing_files) + total_size(self._pull_files) - self.shortening.saved

        if size() > limit:
            left = limit - (size() - total_size(self._pull_files)) - overhead * len(self._pull_files)
            self._pull_files = self._pull_pages(room=max(left, limit * _SHARE_FOR_REVIEWS))
        if (excess := size() - limit) > 0:
            notes = 2_000 + 200 * min(len(runs), 1_000)  # saying what was shortened takes room too
            self.shortening = shorten_oldest(self.archive, excess + notes)
            self._listing_files = self._render_listing()
        self.size = size()

    def _run_files(self, folder: RunFolder, own: Files) -> Files:
        html = own[PAGE].replace(_NEIGHBOURS, self._neighbours(folder.previous, folder.following), 1)
        html = html.replace(_PULLS, self._review_links(folder.run.id), 1)
        return self._finish({**own, PAGE: Body(self.theme.run, folder.run.head.title, html)}, folder.path)

    def _review_links(self, run_id: str) -> bytes:
        numbers = self._pulls.numbers_of(run_id)
        return self._env.get_template("run/pulls.html").render(numbers=numbers).encode() if numbers else b""

    def _neighbours(self, previous: str | None, following: str | None) -> bytes:
        return self._env.get_template("run/neighbours.html").render(previous=previous, next=following).encode()
