"""An encrypted site beside a plain one: `python -m benchmarks.encryption SESSIONS WORK_FOLDER`."""

import os
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Browser, sync_playwright

from agentscope_site.cli.places import PLACE
from agentscope_site.site_key import VARIABLE, new_key
from benchmarks.archives import make_archive
from benchmarks.versions import THIS_VERSION, megabytes
from tests.sites import serving

KINDS = {"plain": [], "encrypted": ["--encrypt"]}
_TIMERS = Path(__file__).with_name("timers.js")

# The samples of each kind of site, by measure. The kinds take turns, so that a busy machine slows both alike.
Samples = dict[str, dict[str, list[float]]]


def time_builds(traces: Path, work: Path, kind: str) -> dict[str, float]:
    site, cache = work / kind, work / "cache"
    stages = {"cold build": [cache, site], "from the cache, into an empty folder": [site], "rebuild": []}
    figures = {}
    for stage, absent in stages.items():
        for folder in absent:
            shutil.rmtree(folder, ignore_errors=True)
        cost = THIS_VERSION.cost("build", traces, "-o", site, "--cache-dir", cache, *KINDS[kind])
        figures[f"{stage}, s of CPU"] = cost.cpu
    return figures | {"size, MB": megabytes(site)}


def cpu_by_process(browser: Browser) -> dict[int, float]:
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return {process["id"]: process["cpuTime"] for process in processes}


def time_page(browser: Browser, url: str, name: str, timer: str) -> dict[str, float]:
    before = cpu_by_process(browser)
    with browser.new_page() as page:
        page.add_init_script(path=_TIMERS)
        page.goto(url, wait_until="commit")
        times = page.evaluate(timer)
        times["all the browser's CPU"] = 1000 * sum(
            cpu - before.get(process, 0) for process, cpu in cpu_by_process(browser).items()
        )
    return {f"{name}: {measure}, ms": time for measure, time in times.items()}


def time_pages(browser: Browser, site: Path, run_id: str, fragment: str) -> dict[str, float]:
    with serving(site) as url:
        run = time_page(browser, f"{url}runs/{run_id}/{fragment}", "largest run", "timeRunPage()")
        return run | time_page(browser, url + fragment, "index", "timeIndex('error')")


def add(samples: Samples, kind: str, figures: dict[str, float]) -> None:
    for measure, figure in figures.items():
        samples[measure][kind].append(figure)


def compared(plain: list[float], encrypted: list[float]) -> str:
    """A shared machine changes its speed, so the two medians may be from different speeds. Neighbours seldom are."""
    ratio = median(second / first for first, second in zip(plain, encrypted, strict=True))
    return f"at best plain {min(plain):.1f}, encrypted {min(encrypted):.1f}; in the median turn {ratio - 1:+.0%}"


@click.command()
@click.argument("source", type=PLACE)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--runs", default=200, show_default=True)
@click.option("--builds", default=5, show_default=True)
@click.option("--loads", default=31, show_default=True)
def main(source: Path, work: Path, runs: int, builds: int, loads: int) -> None:
    """Copies the Claude Code sessions in SOURCE into an archive under WORK, and compares. Linux only."""
    key = os.environ[VARIABLE] = new_key()
    traces = make_archive(source, work / str(runs), runs)
    samples: Samples = defaultdict(lambda: defaultdict(list))
    for kind in [*KINDS] * builds:
        add(samples, kind, time_builds(traces, work, kind))
    largest = max((work / "plain").glob("runs/*/index.html"), key=lambda path: path.stat().st_size)
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        for kind in [*KINDS] * loads:
            fragment = f"#key={key}" if kind == "encrypted" else ""
            add(samples, kind, time_pages(browser, work / kind, largest.parent.name, fragment))
    for measure, by_kind in samples.items():
        click.echo(f"{measure}: {compared(by_kind['plain'], by_kind['encrypted'])}")


if __name__ == "__main__":
    main()
