"""Follows the traces in the background, and always has the latest site of them at hand."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from agentscope_site.archive.entries import ChangedDuringBuildError
from agentscope_site.archive.scan import Archive, Scanner
from agentscope_site.archive.site import Site, Theme

_SHORTEST_PAUSE = 0.5
_LONGEST_PAUSE = 5.0
_SHORTEST_SCAN = 1.0
# Looking for changes, and laying the site out again, may each take a fifth of the time.
_WORK_PER_OVERHEAD = 4
_WORKERS_IDLE_SECONDS = 60


@dataclass(frozen=True)
class Subject:
    """What to follow. It changes when the project's configuration, theme or own pages do."""

    scanner: Scanner
    theme: Theme
    other_bytes: int | None


class Follower:
    def __init__(self, on_site: Callable[[Site], None], on_failure: Callable[[Exception], None]) -> None:
        self.failure: Exception | None = None  # of the last scan
        self._on_site, self._on_failure = on_site, on_failure
        self._turn = threading.Condition()  # guards the five below
        self._subject: Subject | None = None
        self._site: Site | None = None
        self._scans_begun = self._scans_ended = self._scans_wanted = 0
        self._laid_out: tuple[Subject, object] | None = None
        self._laid_out_at = self._layout_seconds = 0.0
        self._thread = threading.Thread(target=self._run, name="agentscope follower", daemon=True)

    def follow(self, subject: Subject) -> None:
        with self._turn:
            previous, self._subject = self._subject, subject
            if previous and previous.scanner is not subject.scanner:
                self._site = None  # the new settings may redact more
            self._ask_for_a_scan()
        if previous is None:
            self._thread.start()

    def stop(self) -> None:
        with self._turn:
            self._subject = None
            self._turn.notify_all()

    def site(self) -> Site | None:
        """Waits for the first. None if that could not be made."""
        with self._turn:
            self._turn.wait_for(lambda: self._site or self.failure)
            return self._site

    def catch_up(self) -> Site | None:
        """The site after a scan that began no sooner than now."""
        with self._turn:
            wanted = self._ask_for_a_scan()
            self._turn.wait_for(lambda: self._scans_ended >= wanted)
        return self.site()

    def _ask_for_a_scan(self) -> int:
        self._scans_wanted = self._scans_begun + 1
        self._turn.notify_all()
        return self._scans_wanted

    def _run(self) -> None:
        scanner, pause = None, 0.0
        while subject := self._begin_scan(after=pause):
            is_new = subject.scanner is not scanner
            if scanner and (is_new or time.monotonic() - self._laid_out_at > _WORKERS_IDLE_SECONDS):
                scanner.current.stop_workers()
            scanner = subject.scanner
            failure, pause = None, _SHORTEST_PAUSE
            try:
                with suppress(ChangedDuringBuildError):  # the next scan sees the change
                    pause = self._scan(subject, is_first=is_new)
            except Exception as error:  # the thread must outlive a full disk or a broken template
                failure, pause = error, _LONGEST_PAUSE
            self._end_scan(failure)

    def _begin_scan(self, after: float) -> Subject | None:
        with self._turn:
            self._turn.wait_for(lambda: self._scans_wanted > self._scans_begun or not self._subject, timeout=after)
            self._scans_begun += 1
            return self._subject

    def _end_scan(self, failure: Exception | None) -> None:
        if failure and repr(failure) != repr(self.failure) and self._subject:
            self._on_failure(failure)
        with self._turn:
            self.failure = failure
            self._scans_ended += 1
            self._turn.notify_all()

    def _scan(self, subject: Subject, *, is_first: bool) -> float:
        """Returns how long to pause before the next."""
        scanner, started = subject.scanner, time.monotonic()
        seconds = max(_SHORTEST_SCAN, _WORK_PER_OVERHEAD * self._layout_seconds)
        archive = scanner.first_look() if is_first else scanner.scan(seconds)
        contents = [entry.raw_head for entry in archive.entries], archive.problems, archive.unread
        if (subject, contents) == self._laid_out:
            return min(max(_SHORTEST_PAUSE, _WORK_PER_OVERHEAD * (time.monotonic() - started)), _LONGEST_PAUSE)
        # An index that says "no runs" would be wrong while traces are unread.
        if archive.runs or not archive.unread:
            self._lay_out(subject, archive)
            self._laid_out = subject, contents
        return 0 if archive.unread else _SHORTEST_PAUSE

    def _lay_out(self, subject: Subject, archive: Archive) -> None:
        started = time.monotonic()
        site = Site(archive, subject.theme, None if archive.unread else subject.other_bytes)
        with self._turn:
            if self._subject and self._subject.scanner is subject.scanner:
                self._site = site
                self._turn.notify_all()
        if not archive.unread:
            archive.current.keep_only(site.cache_names)
        self._laid_out_at = time.monotonic()
        self._layout_seconds = self._laid_out_at - started
        self._on_site(site)
