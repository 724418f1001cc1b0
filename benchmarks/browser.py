"""Times pages in headless Chromium, served over loopback."""

import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.versions import Version
from tests.sites import serving

LOADS = 5
_PATIENCE_SECONDS = 600
_TIMERS = Path(__file__).with_name("timers.js")
_VIEWPORT = {"width": 1440, "height": 900}


@contextmanager
def _chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        yield browser


def _median_ms(url: str, measure: Callable[[Page], dict[str, float]]) -> str:
    """Each load is in a fresh browser context, with an empty cache."""
    loads = []
    with _chromium() as browser:
        for _ in range(LOADS):
            with browser.new_page(viewport=_VIEWPORT) as page:
                page.add_init_script(path=_TIMERS)
                page.goto(url, wait_until="commit")
                loads.append(measure(page))
    return ", ".join(f"{name} {median(load[name] for load in loads):.0f} ms" for name in loads[0])


def run_page(site: Path) -> str:
    page = max(site.glob("runs/*/index.html"), key=lambda path: path.stat().st_size)
    with serving(site) as url:
        return _median_ms(f"{url}runs/{page.parent.name}/", lambda page: page.evaluate("timeRunPage()"))


def index_page(site: Path, word: str) -> str:
    with serving(site) as url:
        return _median_ms(url, lambda page: page.evaluate("word => timeIndex(word)", word))


@contextmanager
def _live_server(version: Version, traces: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*version.command, "serve", traces, "--cache-dir", version.cache_of(traces), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "Serving on" in line)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.send_signal(signal.SIGINT)


def first_rows_seconds(version: Version, traces: Path) -> float:
    """From starting `serve` with an empty cache. A browser that is already open goes to the address that it prints."""
    shutil.rmtree(version.cache_of(traces), ignore_errors=True)
    with _chromium() as browser, browser.new_page(viewport=_VIEWPORT) as page:
        page.add_init_script(path=_TIMERS)
        start = time.monotonic()
        with _live_server(version, traces) as url:
            page.goto(url, wait_until="commit", timeout=0)
            page.evaluate("timeFirstRows()")
            return time.monotonic() - start


def live_update_seconds(version: Version, traces: Path, additions: Iterable[tuple[Path, bytes]]) -> float:
    """From saving a trace until the served index lists it. The traces have just been built."""
    seconds = []
    runs = _runs_listed((version.site_of(traces) / "index.html").read_text(encoding="utf-8"))
    with _live_server(version, traces) as url, httpx.Client(timeout=_PATIENCE_SECONDS, trust_env=False) as client:

        def await_runs(wanted: int) -> None:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while _runs_listed(client.get(url).text) < wanted:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"The index did not come to list {wanted} runs.")
                time.sleep(0.05)

        await_runs(runs)
        for added, (path, session) in enumerate(additions, 1):
            time.sleep(2)
            start = time.monotonic()
            path.write_bytes(session)
            await_runs(runs + added)
            seconds.append(time.monotonic() - start)
    return median(seconds)


def _runs_listed(index: str) -> int:
    return int(re.search(r"([\d,]+) runs?\b", index)[1].replace(",", ""))
