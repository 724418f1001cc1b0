"""What the plugin says in the terminal."""

import logging
import sys
import time
from collections.abc import Iterable

import click
from mkdocs.plugins import get_plugin_logger

from agentscope_site.archive.site import Site
from agentscope_site.model import Problem
from agentscope_site.plugin.failures import explained
from agentscope_site.rendering.wording import count, printable
from agentscope_site.sources.places import LOCAL

log = get_plugin_logger("agentscope")

_SECONDS_BETWEEN_LINES = 5


class Reporter:
    """Under `serve` the site is made again and again, so only news is told."""

    def __init__(self) -> None:
        self._problems: set[str] = set()
        self._runs: int | None = None
        self._made = 0
        self._next_line_at = 0.0
        self._open_line = ""

    def progress(self, read: int, traces: int) -> None:
        line = f"reading traces: {read:,} of {traces:,}"
        if read == traces:
            self._clear_line()
        elif sys.stderr.isatty():
            self._open_line = line
            click.echo(f"\r{line}", err=True, nl=False)
        elif time.monotonic() >= self._next_line_at:
            self._next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
            log.info(line)

    def cache_refused(self, refusal: OSError, *, strict: bool) -> None:
        # The site is whole all the same, so this must not fail `--strict`.
        level = logging.INFO if strict else logging.WARNING
        log.log(level, f"the cache is not kept, so the next start will be slow: {explained(refusal)}")

    def problems(self, problems: Iterable[Problem]) -> None:
        lines = [printable(str(problem)) for problem in problems]
        for line in lines:
            if line not in self._problems:
                self._clear_line()
                log.warning(line)
        self._problems = set(lines)

    def failure(self, error: Exception) -> None:
        self._clear_line()
        if isinstance(error, OSError):
            log.error(f"the archive is out of date: {explained(error)}")
        else:
            log.error("the archive is out of date", exc_info=error)

    def site(self, site: Site) -> None:
        archive = site.archive
        self.problems(site.problems)
        if not archive.unread and len(archive.runs) != self._runs:
            self._clear_line()
            self._runs = len(archive.runs)
            self._summary(site)

    def _summary(self, site: Site) -> None:
        # All of it is information: a full site must not fail `--strict`.
        archive, limit = site.archive, site.settings.max_site_mb
        made, self._made = archive.made - self._made, archive.made
        log.info(f"{count(len(archive.runs), 'run')}; read {count(made, 'new or changed file')}")
        if not archive.runs:
            places = ("any agent's usual folder" if place == LOCAL else str(place) for place in site.settings.traces)
            log.info(f"no run was found in {', '.join(places)}")
        if shortened := len(site.shortening.runs):
            log.info(f"shortened the oldest {count(shortened, 'run')} to summary pages for max_site_mb: {limit:g}")
        if site.size > limit * 1e6:
            log.info(f"the site is still {site.size / 1e6:.1f} MB, with every run as short as it can be")

    def _clear_line(self) -> None:
        if self._open_line:
            click.echo(f"\r{' ' * len(self._open_line)}\r", err=True, nl=False)
            self._open_line = ""
