"""An archive with more runs than one page, one part of the rows or one shard holds."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.listing.render import Listing, render_listing
from tests.listing.archive import MANY, ids, shown
from tests.sites import serving, soup


def test_every_run_is_reachable_without_javascript(large_site):
    index = soup(large_site / "runs/index.html")
    older = soup(large_site / "runs" / index.select_one("#ix-older")["href"])
    links = [link["href"] for link in index.select("td.ix-title a") + older.select("li a")]
    assert links == [f"{session.id}/index.html" for session in MANY]


def test_rows_and_search_span_all_parts(large_site, open_ready):
    assert len(list(large_site.glob("runs/search/*"))) > 1 and len(list(large_site.glob("runs/data/*"))) > 1
    page = open_ready((large_site / "index.html").as_uri())
    page.get_by_role("button", name="Show 10 more").click()
    assert shown(page) == ids(*MANY)
    page.fill("[name=search]", "ticket209x")
    assert shown(page) == ids(MANY[209])
    page.fill("[name=search]", "ticket")
    shown(page)
    assert page.inner_text("#ix-count").startswith("210 of 210 runs")


@pytest.mark.parametrize(("word", "end"), [("ticket209x", -1), ("ticket0x", 0)])
def test_the_shard_that_holds_a_whole_word_is_searched_first(large_site, open_ready, word, end):
    page = open_ready((large_site / "index.html").as_uri())
    sources = json.loads(page.get_attribute("#as-index", "data-sources"))
    order = page.evaluate("([archive, word]) => AgentScope.shardOrder(archive, [word])", [sources, word])
    assert order[0] == sources["shards"][end]
    assert sorted(order) == sorted(sources["shards"])


def test_a_reload_keeps_the_readers_place(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri() + "?status=unassessed")
    page.evaluate("scrollTo(0, 2000)")
    page.reload()
    shown(page)
    assert page.evaluate("scrollY") == pytest.approx(2000, abs=100)


def test_rows_that_arrive_late_do_not_push_the_reader_away(large_site, open_ready):
    with serving(large_site) as address:
        page = open_ready(f"{address}runs/?sort=start")
        page.get_by_role("button", name="Show 10 more").click()
        row = page.locator(f"[data-run='{MANY[3].id}']")
        row.scroll_into_view_if_needed()
        asked = []

        def hold_all_but_the_first(route):
            asked.append(route)
            if len(asked) == 1:
                route.continue_()

        page.route("**/data/*", hold_all_but_the_first)
        page.evaluate("history.scrollRestoration = 'manual'")  # the browser's own try may come too early
        page.reload(wait_until="domcontentloaded")
        page.evaluate("document.body.style.overflowAnchor = 'none'")  # as in a browser without scroll anchoring
        expect(row).to_be_in_viewport()
        page.unroute("**/data/*")  # which lets the held parts go
        page.wait_for_selector("[data-state=ready]")
        assert shown(page) == ids(*reversed(MANY))
        expect(row).to_be_in_viewport()


def test_ticks_and_place_outlast_a_visit_to_a_run(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri())
    page.check(f"[data-run='{MANY[1].id}'] input")
    page.get_by_role("button", name="Show 10 more").click()
    link = page.locator(f"[data-run='{MANY[205].id}'] .ix-title a")
    link.scroll_into_view_if_needed()
    before = link.bounding_box()["y"]
    link.click()
    page.wait_for_selector(".as-run")
    page.go_back()
    assert shown(page) == ids(*MANY)
    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(before, abs=60)
    assert page.is_checked(f"[data-run='{MANY[1].id}'] input")
    assert page.inner_text("#ix-tray span") == "Select a second run"


def test_back_from_a_filter_returns_to_the_same_rows(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri())
    page.get_by_role("button", name="Show 10 more").click()
    page.click("[data-sort=title] button")
    page.go_back()
    assert shown(page) == ids(*MANY)
    expect(page.locator(f"[data-run='{MANY[200].id}']")).to_be_in_viewport()


@pytest.mark.parametrize("path", ["index.html", "older.html"])
@pytest.mark.parametrize(("system", "background"), [("light", "rgb(246, 248, 250)"), ("dark", "rgb(14, 17, 22)")])
def test_colours_follow_the_system(large_site, open_page, path, system, background):
    page = open_page((large_site / "runs" / path).as_uri(), color_scheme=system)
    expect(page.locator(".as").first).to_have_css("background-color", background)


def test_trends_say_which_runs_their_bars_leave_out(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri() + "?trends=week")
    assert "leave out 28 runs" in page.inner_text("#ix-trends-note")


def test_the_index_says_what_the_size_budget_shortened(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri() + "?sort=start")
    assert "max_site_mb" in page.inner_text("#ix-shrunk")
    assert "shortened" in page.inner_text(f"[data-run='{MANY[-1].id}']")


def test_a_part_that_fails_to_load_is_reported(large_site, open_ready):
    page = open_ready((large_site / "index.html").as_uri())
    page.route("**/search/*", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.fill("[name=search]", "ticket")
    shown(page)
    assert "could not be loaded" in page.inner_text("#ix-error:visible")


def test_an_empty_archive_says_what_to_do_under_the_teams_header(tmp_path):
    (tmp_path / "listing").mkdir()
    (tmp_path / "listing/header.html").write_text("<p>Ask in the review channel</p>")
    body = render_listing(Listing([], [], [], set(), "lunr.js", "full", True), environment(tmp_path)).body
    assert "Ask in the review channel" in body
    assert "No runs yet" in body and "Drop a trace file" in body


def test_back_works_with_materials_instant_navigation(large_site, tmp_path, open_ready):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# Handbook\n")
    site = tmp_path / "site"
    with serving(site) as address:
        config = {
            "site_name": "Shop",
            "site_url": address,
            "theme": {"name": "material", "font": False, "features": ["navigation.instant"]},
            "plugins": [{"agentscope": {"traces": [str(large_site.parent / "traces")], "path": "runs"}}],
        }
        (tmp_path / "mkdocs.yml").write_text(json.dumps(config))
        subprocess.run([sys.executable, "-m", "mkdocs", "build", "--quiet"], cwd=tmp_path, check=True)
        page = open_ready(f"{address}runs/")
        page.click("[data-sort=start] button")
        page.get_by_role("button", name="Show 10 more").click()
        link = page.locator(f"[data-run='{MANY[3].id}'] .ix-title a")
        link.click()
        page.wait_for_selector(".as-run")
        page.go_back()
        assert shown(page) == ids(*reversed(MANY))
        expect(link).to_be_in_viewport()
        page.go_back()
        expect(page.locator("tr[data-run]").first).to_have_attribute("data-run", MANY[0].id)
