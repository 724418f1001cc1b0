"""An encrypted site in a browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agentscope_site.site_key import VARIABLE
from tests.encryption.archive import CANARY, FAILING, FORMER_ID, KEY, LONG, OLDEST, OTHER_KEY, SESSIONS, build
from tests.listing.archive import MARKUP, ids, shown
from tests.plugin.test_mkdocs_site import mkdocs_site
from tests.sites import serving

RUN = f"runs/{FAILING.id}/index.html"
FULL_STORAGE = "Storage.prototype.setItem = (name) => { if (name.includes('-key:')) throw new DOMException('Full') }"


def opened_run(page):
    page.wait_for_selector(".as-run.ready")
    return page.locator(".as-run h1").first.inner_text()


def asks(page, cause):
    expect(page.get_by_label("Key or link")).to_be_focused()
    expect(page.locator("#as-lock [role=alert]")).to_contain_text(cause)
    assert CANARY not in page.content()


def enter(page, text):
    page.get_by_label("Key or link").fill(text)
    page.keyboard.press("Enter")


def served_from(site, origin, page):
    """The browser is answered from disk, so no request is made."""
    page.route(f"{origin}/**", lambda route: route.fulfill(path=site / route.request.url.removeprefix(f"{origin}/")))


@pytest.fixture
def step(open_page, address):
    """The anchor of a step near the end of the long run."""
    page = open_page(f"{address}runs/{LONG.id}/index.html#key={KEY}")
    return page.locator(".step", has_text=f"echo {CANARY} 120").get_attribute("id")


def test_a_link_opens_its_step_and_the_key_is_taken_from_the_address_and_remembered(open_page, address, step):
    run = f"{address}runs/{LONG.id}/"
    page = open_page(f"{run}#key={KEY}&{step}")
    expect(page.locator(".step.current")).to_contain_text(f"{CANARY} output 120")
    expect(page.locator(".step.current")).to_be_in_viewport()
    assert page.url == f"{run}#{step}"
    other = page.context.new_page()
    other.goto(address + RUN)
    assert opened_run(other) == f"{CANARY} prompt $& {MARKUP}"
    assert other.title() == f"{CANARY} prompt $& {MARKUP} - Agent runs"
    assert MARKUP in other.locator("[data-md-component=header-topic]").text_content()


def test_a_link_to_the_page_that_is_open(open_page, address, step):
    run = f"{address}runs/{LONG.id}/"
    page = open_page(run)
    asks(page, "")
    page.goto(f"{run}#key={KEY}")
    opened_run(page)
    page.goto(f"{run}#key={KEY}&{step}")
    expect(page.locator(".step.current")).to_have_id(step)
    assert page.url == f"{run}#{step}"


@pytest.mark.parametrize("origin", ["http", "file"])
def test_the_index_searches_saves_and_compares(open_page, address, site, origin):
    root = address if origin == "http" else f"{site.as_uri()}/"
    page = open_page(f"{root}index.html#key={KEY}")
    assert shown(page) == ids(*SESSIONS)
    assert f"{CANARY}-broken" in page.locator("#problems").text_content()
    with page.expect_download() as download:
        page.click("#ix-csv")
    saved = download.value.path().read_text()
    assert f"{CANARY} oldest" in saved and KEY not in saved
    page.fill("[name=search]", "fossil")
    expect(page.locator("tr[data-run]")).to_have_attribute("data-run", OLDEST.id)
    page.click(".ix-detail a")
    assert opened_run(page) == f"{CANARY} oldest"
    assert KEY not in page.url
    page.goto(f"{root}runs/compare.html?a={FAILING.id}&b={LONG.id}")
    expect(page.locator("#cmp-body")).to_contain_text(f"pytest -k {CANARY}")


def test_a_review_the_older_list_and_a_run_that_moved(open_page, address):
    page = open_page(f"{address}runs/pulls/7/#key={KEY}")
    expect(page.locator("h1:visible")).to_contain_text(f"{CANARY} pull")
    page = open_page(f"{address}runs/older.html#key={KEY}")
    page.get_by_role("link", name=f"{CANARY} oldest").click()
    assert opened_run(page) == f"{CANARY} oldest"
    page = open_page(f"{address}runs/{FORMER_ID}/#key={KEY}&as-checks")
    expect(page).to_have_url(f"{address}{RUN}?view=checks")


def test_a_missing_or_wrong_key_gets_a_page_that_asks(open_page, address):
    page = open_page(f"{address}{RUN}#key={OTHER_KEY}&as-checks")
    asks(page, "does not open this page")
    assert Axe().run(page, context="#as-lock").violations_count == 0
    enter(page, KEY[:-1])
    asks(page, "not a whole key")
    assert page.evaluate("key => JSON.stringify(localStorage).includes(key)", OTHER_KEY) is False
    enter(page, f" https://shop.invalid/runs/#key={KEY}&s-1 ")
    expect(page).to_have_url(f"{address}{RUN}?view=checks")


def test_a_page_that_asks_opens_once_another_tab_has_the_key(open_page, address):
    page = open_page(address + RUN)
    asks(page, "")
    page.context.new_page().goto(f"{address}#key={KEY}")
    assert CANARY in opened_run(page)


def test_after_a_change_of_key(open_page, traces, tmp_path):
    with serving(build(traces, tmp_path, "--encrypt", key=OTHER_KEY)) as address:
        page = open_page(f"{address}{RUN}#key={OTHER_KEY}")
        opened_run(page)
        build(traces, tmp_path, "--encrypt")
        page.reload()
        asks(page, "no longer opens")
        enter(page, KEY)
        opened_run(page)
        page.goto(f"{address}runs/#key={OTHER_KEY}")
        assert shown(page) == ids(*SESSIONS)


def test_without_storage_the_links_hand_the_key_on(open_page, address):
    page = open_page("about:blank")
    page.add_init_script(FULL_STORAGE)
    page.goto(f"{address}runs/#key={KEY}")
    shown(page)
    page.click(f"[data-run='{FAILING.id}'] .ix-title a")
    assert CANARY in opened_run(page)
    assert page.url == address + RUN


def test_plain_http_gets_its_cause(open_page, site):
    page = open_page("about:blank")
    served_from(site, "http://shop.invalid", page)
    page.goto(f"http://shop.invalid/{RUN}#key={KEY}&s-1")
    expect(page.locator("h1:visible")).to_have_text("This archive needs HTTPS")
    assert page.url == f"http://shop.invalid/{RUN}#s-1"
    assert page.get_attribute("#as-insecure a", "href") == f"https://shop.invalid/{RUN}#key={KEY}&s-1"


def test_a_copied_report_links_to_the_run_without_the_key(open_page, site):
    page = open_page("about:blank", permissions=["clipboard-read", "clipboard-write"])
    served_from(site, "https://shop.invalid", page)
    page.goto(f"https://shop.invalid/{RUN}#key={KEY}")
    opened_run(page)
    page.click("#as-copy")
    expect(page.locator("#as-copy")).to_have_text("Copied")
    report = page.evaluate("navigator.clipboard.readText()")
    assert f"https://shop.invalid/{RUN}#s-" in report and KEY not in report


@pytest.mark.parametrize("path", [f"runs/{LONG.id}/", "runs/pulls/7/"])
def test_back_and_reload_keep_the_readers_place(open_page, address, path):
    page = open_page(f"{address}{path}#key={KEY}", viewport={"width": 800, "height": 200})
    expect(page.locator("h1:visible")).to_contain_text(CANARY)
    page.wait_for_load_state("networkidle")
    page.evaluate("scrollTo(0, 150)")
    page.goto(f"{address}runs/")
    shown(page)
    for come_back in (page.go_back, page.reload):
        come_back()
        # A page's own script may move it by a line, as on a plain site.
        page.wait_for_function("Math.abs(scrollY - 150) < 30")


def test_it_works_in_a_site_with_instant_navigation(open_page, traces, tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
    options = {"encrypt": True, "traces": [str(traces)], "path": "team/runs"}
    nav = ["index.md", "guide.md"]
    with serving(tmp_path / "site") as address:
        mkdocs_site(tmp_path, options, strict=False, theme=theme, nav=nav, site_url=address)
        page = open_page(address)
        page.wait_for_load_state("networkidle")
        page.evaluate("window.isSameWindow = true")
        page.get_by_role("link", name="Agent runs").click()
        asks(page, "")
        enter(page, KEY)
        assert shown(page) == ids(*SESSIONS)
        page.locator(".md-nav--primary").get_by_role("link", name="Guide").click()
        expect(page).to_have_title("Guide - Shop")
        page.go_back()
        assert shown(page) == ids(*SESSIONS)
        assert page.title() == "Runs - Shop" and page.evaluate("window.isSameWindow")
        page.click(f"[data-run='{FAILING.id}'] .ix-title a")
        opened_run(page)
        page.get_by_role("link", name="Agent runs").click()
        shown(page)
        page.go_back()
        assert CANARY in opened_run(page)
