"""Does search find what a reader saw? `python -m benchmarks.search SITE [TEXTS_PER_KIND]`, on a built site.

Texts are drawn at random from what run pages show in a browser, and typed into the index. One counts as found if its
run is among the results, and as opened if that result's link leads to a step that shows the text.
"""

import random
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

RUNS, COMMANDS_PER_RUN, OTHER_STEPS_PER_RUN = 40, 30, 8
FIRST_SCREEN = 10
KINDS = {
    "compiler, lint and assertion messages": re.compile(
        r"\.\w{1,4}(?::\d+){1,2}: (.{10,100})|\berror TS\d+: (.{10,100})|^error(?:\[E\d+\])?: (.{10,100})"
        r"|^ +\d+:\d+ +(?:error|warning) +(.{10,100})|^E {3,}(\S.{10,100})|\b(\w*Error: .{10,100})",
        re.MULTILINE,
    ),
    "names of passing tests": re.compile(
        r"--- PASS: (\S+)|::(\w+)\S* PASSED|^test (\S+) \.\.\. ok|^ *(?:[✓✔]|\(pass\)) (.{10,100})", re.MULTILINE
    ),
    "paths": re.compile(r"(?<!\S)([~.\w@-]*(?:/[\w.@-]+)+\.\w{1,5})(?![\w/…])"),
}
_SCRIPT = Path(__file__).with_name("search-steps.js")


class Sample(NamedTuple):
    text: str
    run: str


def _shown_steps(page: Page, site: Path, run: str, chance: random.Random) -> Iterator[str]:
    page.goto((site / "runs" / run / "index.html").as_uri())
    steps = page.evaluate("async () => (await AgentScope.load('outline.js')).steps")
    commands = [step[0] for step in steps if step[1] == "shell"]
    others = [step[0] for step in steps if step[1] != "shell"]
    for ids, most in ((commands, COMMANDS_PER_RUN), (others, OTHER_STEPS_PER_RUN)):
        for step_id in chance.sample(ids, min(len(ids), most)):
            yield page.evaluate("id => shownText(id)", step_id)


def _texts(pattern: re.Pattern[str], shown: str) -> list[str]:
    return [match[match.lastindex].strip() for match in pattern.finditer(shown)]


def draw_samples(page: Page, site: Path, number: int) -> dict[str, list[Sample]]:
    """At most three texts of a kind come from one step, so that one long output does not decide the result."""
    chance = random.Random(1)
    runs = sorted(path.parent.name for path in site.glob("runs/*/outline.js"))
    seen: dict[str, dict[str, Sample]] = {kind: {} for kind in KINDS}
    for run in chance.sample(runs, min(len(runs), RUNS)):
        for shown in _shown_steps(page, site, run, chance):
            for kind, pattern in KINDS.items():
                texts = _texts(pattern, shown)
                seen[kind] |= {text: Sample(text, run) for text in chance.sample(texts, min(len(texts), 3))}
    return {kind: chance.sample(list(found.values()), min(len(found), number)) for kind, found in seen.items()}


def try_sample(index: Page, reader: Page, sample: Sample) -> list[str]:
    """What went right."""
    index.fill("[name=search]", sample.text)
    index.wait_for_selector("[data-state=ready]")
    results = index.eval_on_selector_all("tr[data-run]", "rows => rows.map(row => row.dataset.run)")
    if sample.run not in results:
        return []
    marks = ["found", *(["in the first ten"] if results.index(sample.run) < FIRST_SCREEN else [])]
    row = index.locator(f"[data-run='{sample.run}']")
    if not row.locator(".ix-detail").count():
        return marks
    row.scroll_into_view_if_needed()
    row.locator(".ix-detail a").first.wait_for()
    address = row.locator(".ix-title > a").evaluate("link => link.href")
    reader.goto(address)
    shown = reader.evaluate("id => shownText(id)", address.partition("#")[2])
    return [*marks, "opened"] if _plain(sample.text) in _plain(shown) else marks


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def main(site: Path, number: int) -> None:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        index, reader = browser.new_page(), browser.new_page()
        reader.add_init_script(path=_SCRIPT)
        index.goto((site / "runs/index.html").as_uri())
        for kind, samples in draw_samples(reader, site, number).items():
            tally: Counter[str] = Counter()
            for sample in samples:
                marks = try_sample(index, reader, sample)
                tally.update(marks)
                if "opened" not in marks:
                    sys.stderr.write(f"{'wrong step' if marks else 'missed'}: {sample.run[:8]} {sample.text}\n")
            figures = ", ".join(f"{tally[mark]} {mark}" for mark in ("found", "in the first ten", "opened"))
            sys.stdout.write(f"{len(samples)} {kind}: {figures}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 60)
