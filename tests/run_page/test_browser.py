"""Moving about a run in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.readers.reading import read_trace
from agentscope_site.rendering.report import run_report
from tests.plugin.test_mkdocs_site import mkdocs_site
from tests.run_page.runs import long_run, story
from tests.sessions import Session
from tests.sites import build_site, reload_with_early_input, serving, soup

NUMBERS = ".step:not([hidden]) > a"
CURRENT = ".current > a"


def step(page, number):
    return page.locator(f".step:has(> a:text-is('{number}'))")


def anchor(file, number):
    return next(row.a["href"] for row in soup(file).select(".step") if row.a.text == str(number))


def test_a_link_opens_its_step_inside_a_fold(visit, story_url, story_file):
    page = visit(story_url + anchor(story_file, 4))
    expect(step(page, 4).locator(".output")).to_have_text("folded = True")
    expect(step(page, 4).locator(".output")).to_be_in_viewport()


def test_detail_loads_on_demand_from_a_file(visit, story_file):
    page = visit(story_file.as_uri())
    assert "ECONNRESET" not in page.content()
    step(page, 11).locator("summary").click()
    expect(step(page, 11).locator(".output")).to_contain_text("ECONNRESET <zebra>")
    assert page.url.endswith(anchor(story_file, 11))


def test_a_missing_side_file_is_explained(visit, story_url):
    page = visit(story_url)
    page.route("**/details-*.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    step(page, 11).locator("summary").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")


def test_back_returns_to_the_view_that_a_link_left(visit, story_url):
    page = visit(story_url + "?view=checks")
    page.locator("#as-checks a:text-is('5')").first.click()
    expect(step(page, 5).locator(".output")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#as-checks")).to_be_visible()


def test_search_finds_output_that_is_not_loaded(visit, story_url):
    page = visit(story_url)
    page.keyboard.press("/")
    page.keyboard.type("<ZEBRA> 连接")
    expect(page.locator(NUMBERS)).to_have_text(["11"])
    expect(page.locator("samp")).to_have_text("ECONNRESET <zebra> 连接")
    page.keyboard.press("Enter")
    expect(step(page, 11).locator(".output")).to_be_visible()
    page.wait_for_function(
        """() => {
          const block = document.querySelector(".current .output"), box = block.getBoundingClientRect();
          const tops = [...CSS.highlights.get("as-match")].map((range) => range.getBoundingClientRect().top);
          return block.scrollTop > 0 && tops.some((top) => box.top < top && top < box.bottom);
        }"""
    )


def test_a_search_typed_while_the_run_loads_is_kept(visit, story_url):
    page = visit(story_url)
    reload_with_early_input(page, "#as-search", "zebra")
    expect(page.locator(NUMBERS)).to_have_text(["11"])
    expect(page.locator("#as-search")).to_have_value("zebra")


@pytest.mark.parametrize(
    ("query", "numbers", "status"),
    [
        ("search=econnreset+round_half_up", [6, 11], "no step matches exactly"),
        ("search=zebra::econnreset", [11], "no step matches exactly"),
        ("search=%22tidy+the+cart%22", [9], "1 of 14 steps"),
        ("search=(.*", [], "0 of 14 steps"),
        ("search=%22exit+code%22", [], "0 of 14 steps"),
        ("search=recovered", [], "0 of 14 steps"),
        ("search=risk", [], "0 of 14 steps"),
        ("search=%22return+round_half_up(%22", [6], "1 of 14 steps"),
        ("kind=edit", [6, 12], "2 of 14"),
        ("only=failures", [5], "1 of 14"),
        ("only=checks&range=6-14", [7], "from step 6 to 14"),
        ("risk=high&kind=shell", [13], "1 of 14"),
        ("kind=constructor&range=x", range(1, 15), "14 steps"),
    ],
)
def test_a_link_restores_the_filters(visit, story_url, query, numbers, status):
    page = visit(f"{story_url}?{query}")
    expect(page.locator("#as-status")).to_contain_text(status)
    expect(page.locator(NUMBERS)).to_have_text([str(number) for number in numbers])
    expect(page.locator(".steps > .empty")).to_be_visible(visible=not numbers)


def test_filters_go_into_the_address_and_a_named_step_outranks_them(visit, story_url, story_file):
    page = visit(story_url + anchor(story_file, 5))
    page.select_option("#as-kind", "edit")
    expect(page.locator(NUMBERS)).to_have_text(["6", "12"])
    page.reload()
    expect(page.locator(NUMBERS)).to_have_text(["5", "6", "12"])
    page.click("#as-clear")
    expect(page.locator(NUMBERS)).to_have_count(14)
    assert "?" not in page.url


def test_the_strip_marks_the_run_and_a_drag_filters_it(visit, story_url):
    page = visit(story_url)
    strip = page.locator(".strip")
    expect(strip.locator("text.is-passed")).to_have_text("✓")
    strip.locator("text", has_text="✗").click()
    expect(page.locator(CURRENT)).to_have_text("5")
    expect(step(page, 5).locator(".output")).to_be_visible()
    box, wait = strip.bounding_box(), strip.locator(".idle").bounding_box()
    page.mouse.move(wait["x"], box["y"] + 25)
    expect(strip.locator(".tip")).to_have_text("3 hours pass after step 8")
    page.mouse.down()
    page.mouse.move(box["x"] + 1, box["y"] + 25)
    page.mouse.up()
    expect(page.locator(NUMBERS)).to_have_count(8)
    assert "range=1-8" in page.url


def test_keys_move_between_steps_and_the_detail_follows(visit, story_url):
    page = visit(story_url)
    for key, number in (("j", 1), ("e", 5), ("j", 6), ("c", 7), ("f", 12), ("k", 11), ("e", 5), ("j", 6)):
        page.keyboard.press(key)
        expect(page.locator(CURRENT)).to_have_text(str(number))
    expect(page.locator(".step > details[open]")).to_have_count(1)
    page.keyboard.press("]")
    expect(page.locator(NUMBERS)).to_have_count(6)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next and previous failure")
    page.keyboard.press("Escape")
    page.keyboard.press("n")
    page.wait_for_url(re.compile(long_run().id))
    assert story().id in page.get_attribute("a.as-button[rel=prev]", "href")


def test_replay_plays_pauses_and_scrubs(visit, story_url):
    page = visit(story_url)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.click("#as-play")
    page.clock.run_for(2500)
    expect(page.locator(CURRENT)).to_have_text("3")
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect(page.locator(CURRENT)).to_have_text("3")
    page.fill("#as-scrub", "11")
    expect(page.locator(".current .output")).to_contain_text("second line 1 ")
    page.click("#as-play")
    page.clock.run_for(9000)
    expect(page.locator(CURRENT)).to_have_text("14")
    expect(page.locator("#as-play")).to_have_text("Play")


def test_changes_mark_the_words_and_say_whether_a_test_followed(visit, story_url):
    page = visit(story_url)
    page.locator(".tabs a", has_text="Changes").click()
    tax, cart = (page.locator(".file", has_text=name) for name in ("src/tax.py", "src/cart.py"))
    expect(tax.locator("mark")).to_have_text(["round", "round_half_up"])
    expect(tax).to_contain_text("Tests passed at step 7")
    expect(cart).to_contain_text("no passing test after its last edit")
    expect(cart.get_by_text("Every run")).to_have_attribute("href", "../index.html?file=src%2Fcart.py")
    expect(page.locator("#as-changes")).to_contain_text("not a git diff")
    assert page.url.endswith("?view=changes")


def test_the_evidence_graph_joins_a_failure_to_its_recovery(visit, story_url):
    page = visit(story_url + "?view=evidence")
    expect(page.locator(".labels > div")).to_have_text(["Main agent", "src/tax.py", "src/cart.py"])
    for selector, count in ((".read", 2), (".edit", 2), (".tested", 1), (".untested", 1), (".recovery", 1)):
        expect(page.locator(f".canvas {selector}")).to_have_count(count)
    page.locator(".canvas .check.is-failed").click()
    expect(step(page, 5).locator(".output")).to_be_in_viewport()


@pytest.mark.parametrize("is_served", [True, False])
def test_a_report_copied_on_this_computer_has_no_links(visit, story_url, story_file, is_served):
    page = visit(story_url if is_served else story_file.as_uri(), permissions=["clipboard-read", "clipboard-write"])
    page.click("#as-copy")
    expect(page.locator("#as-copy")).to_have_text("Copied")
    (run,) = read_trace(story_file.parents[3] / "traces" / f"{story().id}.jsonl").runs
    assert page.evaluate("navigator.clipboard.readText()") == run_report(run, assess(run, TrustSettings()), "")


def test_a_report_copied_from_a_published_page_links_to_it(visit, story_url):
    report = visit(story_url).evaluate(
        "address => AgentScope.reportFor('[step 2](here#s-2)', 'here', address)",
        "https://team.example/a(b)/?kind=edit#s-1",
    )
    assert report == "[step 2](https://team.example/a%28b%29/#s-2)"


def test_times_are_in_the_readers_zone(visit, story_url):
    page = visit(story_url, timezone_id="Asia/Tokyo")
    expect(page.locator(".facts time")).to_have_text("2 Mar 2026, 07:30 GMT+9")
    expect(step(page, 1).locator("time")).to_have_text("2 Mar 07:30:00")
    expect(page.locator("#as-zone")).to_have_text("Times in Asia/Tokyo")


def test_every_step_of_a_long_run_can_be_reached(visit, long_file):
    page = visit(long_file.as_uri() + "?search=output-of-round-200.")
    expect(page.locator(".current .output")).to_have_text("output-of-round-200.")
    page = visit(long_file.as_uri() + page.url[page.url.index("#") :])
    expect(page.locator(CURRENT)).to_have_text("1005")
    expect(page.locator(".current .output")).to_be_in_viewport()
    page.locator(".gap").first.evaluate("gap => gap.scrollIntoView()")
    expect(step(page, 105)).to_be_visible()
    page.select_option("#as-only", "failures")
    expect(page.locator(NUMBERS)).to_have_text(["755"])
    page.keyboard.press("2")
    expect(page.locator(".file")).to_have_count(300)


def test_an_unknown_step_says_what_happened(visit, story_url, tmp_path):
    expect(visit(story_url + "#s-gone").get_by_role("alert")).to_contain_text("s-gone is not on this page")
    story().write(tmp_path / "traces")
    shrunk = build_site(tmp_path / "traces", tmp_path, "--max-site-mb", "0.001") / "runs" / story().id / "index.html"
    page = visit(shrunk.as_uri() + "#s-gone")
    expect(page.get_by_role("alert")).to_contain_text("shortened to fit the site's size budget")
    page.locator(".last-check a").click()
    expect(step(page, 7).locator(".output")).to_be_in_viewport()


def test_the_page_works_beside_materials_search_and_instant_navigation(visit, tmp_path):
    story().write(tmp_path / "traces")
    theme = {"name": "material", "font": False, "features": ["navigation.instant"]}
    with serving(tmp_path / "site") as address:
        mkdocs_site(tmp_path, theme=theme, site_url=address)
        page = visit(f"{address}runs/{story().id}/index.html")
        page.locator(".last-check a").click()
        expect(page.locator(CURRENT)).to_have_text("7")
        # Material answers this by putting the page in again, and running its scripts again.
        page.go_back()
        expect(page.locator(".ready:not(:has(.current))")).to_be_visible()
        page.keyboard.press("/")
        page.keyboard.type("zebra")
        expect(page.locator(NUMBERS)).to_have_text(["11"])
        page.reload()
        expect(page.locator(CURRENT)).to_have_text("11")


def test_without_script_a_link_still_shows_its_step(open_page, story_url, story_file):
    page = open_page(story_url + anchor(story_file, 5), java_script_enabled=False)
    expect(step(page, 5).locator(".output")).to_be_visible()
    expect(page.locator("#as-checks")).to_be_visible()
    expect(page.locator("#as-search")).to_be_hidden()


@pytest.mark.parametrize(("scheme", "width"), [("slate", 1440), ("default", 390)])
def test_no_view_has_a_serious_accessibility_fault_or_overflows(visit, story_url, scheme, width):
    page = visit(story_url, viewport={"width": width, "height": 900})
    page.evaluate("scheme => document.body.dataset.mdColorScheme = scheme", scheme)
    page.evaluate("document.querySelectorAll('.steps details').forEach((details) => details.open = true)")
    for key, sign in (("e", ".step .output >> nth=6"), ("2", ".file mark"), ("3", ".list"), ("4", ".canvas a")):
        page.keyboard.press(key)
        expect(page.locator(sign).first).to_be_visible()
        violations = Axe().run(page, ".as-run").response["violations"]
        assert [
            (fault["id"], fault["nodes"]) for fault in violations if fault["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_incidental_lines_of_a_middling_run_come_back_in_order(tmp_path, open_page):
    session = Session()
    for number in range(25):
        session.say(f"Looking at part {number}").read(f"src/{number}.py").shell(f"echo {number}")
    session.say("All done").write(tmp_path / "traces")
    file = build_site(tmp_path / "traces", tmp_path) / "runs" / session.id / "index.html"
    plain = [row.get("class")[1] for row in soup(file).select(".step")]
    assert plain == ["prompt", *["shell"] * 25, "message"]
    page = open_page(file.as_uri())
    expect(page.locator(".step > a")).to_have_text([str(number) for number in range(1, 78)])
    page = open_page(f"{file.as_uri()}#{step(page, 30).get_attribute('id')}")
    expect(step(page, 30).locator(".output")).to_be_in_viewport()
