"""Open pages under `serve`, while traces grow, arrive and go."""

import os
import shutil
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.servers import eventually, server
from tests.sessions import Session

SOON = {"timeout": 60_000}
LONG_OUTPUT = "\n".join(f"line {number} of the ledger" for number in range(200))
COMMANDS = {
    "agentscope-site": ("agentscope_site", "serve", "traces", "--port", "{port}"),
    "mkdocs": ("mkdocs", "serve", "-a", "127.0.0.1:{port}"),
}
DAYS = count(1)


class Served:
    def __init__(self, root, client):
        self.traces, self.client, self.url = root / "traces", client, f"{client.base_url}runs/"

    def add(self, title):
        """A run that is newer than all before it."""
        session = Session(title, start=f"{2030 + next(DAYS)}-01-01T10:00:00Z")
        for number in range(12):
            session.read(f"a{number}.py").read(f"b{number}.py").read(f"c{number}.py").edit(f"a{number}.py")
            session.shell(f"make part{number}", LONG_OUTPUT)
        session.write(self.traces)
        eventually(lambda: title in self.client.get("runs/").text)
        return session


@pytest.fixture(scope="module", params=COMMANDS)
def served(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("live")
    Session("The first run").say("ok").write(root / "traces")
    (root / "docs").mkdir()
    (root / "docs/index.md").write_text("# Handbook\n")
    (root / "mkdocs.yml").write_text("site_name: Shop\ntheme: {name: material, font: false}\nplugins: [agentscope]\n")
    with server(root, *COMMANDS[request.param]) as client:
        yield Served(root, client)


@pytest.fixture
def open_live(open_page):
    """The test fails if the page is loaded again."""
    pages = []

    def open_live(url, ready):
        pages.append(page := open_page(url))
        page.wait_for_selector(ready)
        page.evaluate("window.isTheSamePage = true")
        return page

    yield open_live
    assert all(page.evaluate("window.isTheSamePage") for page in pages)


def top_of(locator):
    return locator.bounding_box()["y"]


def test_a_growing_run_updates_without_moving_what_is_being_read(served, open_live):
    session = served.add("Read while it grows")
    page = open_live(f"{served.url}{session.id}/", ".as-run.ready")
    fold, step = page.locator(".fold").nth(7), page.locator(".step", has_text="make part7")
    fold.locator("> summary").click()
    step.locator("summary").click()
    output = step.locator(".output")
    output.evaluate("node => { node.scrollIntoView({ block: 'center' }); node.scrollTop = 300 }")
    step.locator("summary code").select_text()
    top = top_of(step)
    # The failure adds a finding above the timeline.
    session.shell("pytest", "1 failed in 0.1s", 1).say("Later words").write(served.traces)
    expect(page.locator(".steps")).to_contain_text("Later words", **SOON)
    assert top_of(step) == pytest.approx(top, abs=1)
    assert output.evaluate("node => node.scrollTop") == 300
    assert page.evaluate("String(getSelection())") == "make part7"
    expect(fold).to_have_attribute("open", "")
    expect(step.locator("summary")).to_be_focused()
    expect(page.locator(".step > details[open]")).to_have_count(1)


def test_typing_goes_on_through_an_update(served, open_live):
    session = served.add("Searched while it grows")
    page = open_live(f"{served.url}{session.id}/", ".as-run.ready")
    page.locator("#as-search").press_sequentially("make p3")
    page.keyboard.press("ArrowLeft")
    session.shell("make part30").write(served.traces)
    expect(page.locator(".steps")).to_contain_text("make part30", **SOON)
    page.keyboard.type("art")
    expect(page.locator("#as-search")).to_have_value("make part3")
    expect(page.locator(".step:visible")).to_have_count(2)


def test_only_a_page_whose_data_changed_updates(served, open_live):
    steady, growing = served.add("Steady"), served.add("Growing beside it")
    page = open_live(f"{served.url}{steady.id}/", ".as-run.ready")
    root = page.query_selector(".as-run")
    growing.say("Later words").write(served.traces)
    eventually(lambda: "Later words" in served.client.get(f"runs/{growing.id}/").text)
    for _ in range(3):
        page.wait_for_event("response", lambda response: "_live" in response.url)
    assert root.evaluate("node => node.isConnected")


def test_the_index_takes_new_rows_and_problems_while_a_box_is_typed_in(served, open_live):
    first = served.add("Quince one")
    page = open_live(served.url, "#as-index[data-state=ready]")
    page.check(f"[data-run='{first.id}'] input")
    page.locator("#as-index input[name=search]").press_sequentially("quinc")
    (served.traces / "odd.json").write_text('{"kind": "of thing"}')
    served.add("Quince two")
    expect(page.locator("#ix-runs tbody tr")).to_have_count(2, **SOON)
    expect(page.locator("#problems")).to_contain_text("odd.json")
    page.keyboard.type("e")
    expect(page.locator("#as-index input[name=search]")).to_have_value("quince")
    expect(page.locator(f"[data-run='{first.id}'] input")).to_be_checked()
    (served.traces / "odd.json").unlink()
    expect(page.locator("#problems")).to_have_count(0, **SOON)


def test_two_runs_are_compared_at_the_address_that_the_manual_gives(served, open_page):
    first, second = served.add("One way"), served.add("Another way")
    page = open_page(f"{served.client.base_url}runs/compare.html?a={first.id}&b={second.id}")
    for title in ("One way", "Another way"):
        expect(page.get_by_role("link", name=title).first).to_be_visible(**SOON)


def test_a_file_that_is_being_chosen_is_not_lost_to_an_update(served, open_page, tmp_path):
    page = open_page(served.url)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import").click()
    served.add("Arrived meanwhile")
    expect(page.locator("#ix-runs")).to_contain_text("Arrived meanwhile", **SOON)
    chosen = Session(f"Chosen at {served.url}").say("ok")
    chooser.value.set_files(chosen.write(tmp_path))
    page.wait_for_url(f"**/{chosen.id}/index.html", **SOON)


def test_a_run_whose_trace_goes_says_so_and_a_folder_that_returns_is_followed(served, open_live):
    session = served.add("Here today")
    page = open_live(f"{served.url}{session.id}/", ".as-run.ready")
    index = open_live(served.url, "#as-index[data-state=ready]")
    shutil.rmtree(served.traces)
    expect(page.locator(".as-live")).to_contain_text("trace has been deleted", **SOON)
    expect(page.locator(".as-run h1")).to_have_text("Here today")
    expect(index.locator("#as-index")).not_to_contain_text("Here today", **SOON)
    session.say("Back again").write(served.traces)
    expect(page.locator(".steps")).to_contain_text("Back again", **SOON)
    expect(page.locator(".as-live")).to_be_hidden()
    expect(index.locator("#as-index[data-state=ready]")).to_contain_text("Here today", **SOON)


# The command, with every batch but the first held back until a file appears.
HELD_BACK = """
import os, time
from agentscope_site.archive import current, scan
from agentscope_site.cli.main import main

def held_scan(*arguments, scan_now=scan.Scanner.scan):
    while not os.path.exists("go"):
        time.sleep(0.05)
    return scan_now(*arguments)

if __name__ == "__main__":
    current.SMALL_BATCH_BYTES, scan.Scanner.scan = 150_000, held_scan
    main()
"""


def test_the_newest_runs_show_first_and_the_rest_arrive(tmp_path, open_page):
    for number in range(10):
        words = "About the quince" if number == 0 else "About nothing"
        trace = Session(f"Task {number}", start=f"2026-03-1{number}T10:00:00Z").say(words).write(tmp_path / "traces")
        os.utime(trace, (number, number))
    (tmp_path / "held_back.py").write_text(HELD_BACK)
    log = tmp_path / "log"
    command = ("held_back", "serve", "traces", "--port", "{port}")
    with log.open("w") as stderr, server(tmp_path, *command, stderr=stderr) as client:
        page = open_page(str(client.base_url))
        expect(page.locator("#ix-runs .ix-title > a")).to_have_text(["Task 9", "Task 8", "Task 7"])
        expect(page.locator(".as-live")).to_contain_text("3 of 10")
        page.fill("#as-index input[name=search]", "quince")
        expect(page.locator("#ix-none-yet")).to_be_visible()
        (tmp_path / "go").touch()
        expect(page.locator("#ix-runs .ix-title > a")).to_have_text(["Task 0"], **SOON)
        expect(page.locator(".as-live")).to_be_hidden(**SOON)
        eventually(lambda: "10 runs" in log.read_text())
        assert "reading traces: 4 of 10" in log.read_text()
        page.close()
