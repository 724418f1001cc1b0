import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.listing.archive import (
    CHINESE,
    FAILING,
    MARKUP,
    NEWEST_FIRST,
    PASSED,
    QUESTION,
    UNTESTED,
    VERIFIED,
    drop_files,
    ids,
    shown,
)
from tests.sessions import Session
from tests.sites import build_site, reload_with_early_input, soup


def test_without_javascript_the_rows_are_readable_and_dead_controls_are_hidden(open_page, address):
    page = open_page(address + "runs/index.html", java_script_enabled=False)
    assert page.locator("td.ix-status").all_inner_texts() == ["unassessed", "passed", "failed", "warning", "passed"]
    assert not page.locator("#ix-filters").is_visible()
    page.get_by_role("link", name="Round the tax").click()
    assert page.url == f"{address}runs/{VERIFIED.id}/index.html"


@pytest.mark.parametrize("path", ["index.html", "runs/index.html"])
def test_the_script_draws_the_rows_that_the_build_rendered(small_site, open_ready, path):
    page = open_ready(path)
    cells = "td:not(.ix-start)"
    built = soup(small_site / path).select_one("#ix-runs")
    assert page.locator(f"#ix-runs {cells}").all_text_contents() == [cell.text for cell in built.select(cells)]
    links = page.eval_on_selector_all("#ix-runs a", "links => links.map(link => link.getAttribute('href'))")
    assert links == [link["href"] for link in built.select("a")]


@pytest.mark.parametrize("name", ["search", "file"])
def test_what_is_typed_before_the_script_arrives_filters_the_runs(open_ready, name):
    page = open_ready()
    reload_with_early_input(page, f"#ix-filters [name={name}]", "session.ts")
    assert shown(page) == ids(FAILING)
    assert page.url.endswith(f"?{name}=session.ts")


def test_a_finding_links_to_its_step(small_site):
    link = soup(small_site / "runs/index.html").select_one(f"[data-run='{FAILING.id}'] .ix-finding a")
    path, step = link["href"].split("#")
    assert "pytest" in soup(small_site / "runs" / path).find(id=step).text


def test_problems_are_shown(small_site):
    assert "broken.jsonl" in soup(small_site / "runs/index.html").select_one("#problems li").text


def test_markup_stays_text(open_ready):
    page = open_ready("runs/index.html?search=harmless")
    page.wait_for_selector(".ix-detail a")
    assert MARKUP in page.inner_text("td.ix-title")
    assert MARKUP in page.inner_text(".ix-detail")
    assert page.locator("#as-index img").count() == 0


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("status=failed,warning", [FAILING, UNTESTED]),
        ("score=80-100", [CHINESE, VERIFIED]),
        ("score=0-79", [FAILING, UNTESTED]),
        ("verified=no", [FAILING, UNTESTED]),
        ("finding=no-verification", [UNTESTED]),
        ("agent=Claude+Code&project=portal", [FAILING]),
        ("model=claude-sonnet-4-5&project=portal", [FAILING]),
        ("branch=main&status=passed", [CHINESE, VERIFIED]),
        ("file=src/tax.py", [UNTESTED, VERIFIED]),
        ("file=TAX", [CHINESE, UNTESTED, VERIFIED]),
        ("from=2026-03-03&to=2026-03-10", [FAILING, UNTESTED]),
        ("sort=constructor&from=soon", NEWEST_FIRST),
    ],
)
def test_a_link_restores_its_filters(open_ready, query, expected):
    assert shown(open_ready(f"runs/index.html?{query}")) == ids(*expected)


def test_filters_count_what_each_choice_would_give_and_go_into_the_url(open_ready):
    page = open_ready()
    page.get_by_label("Branch", exact=True).select_option("main")
    assert page.locator("[data-status] span").all_inner_texts() == ["0", "0", "2", "1"]
    page.click("[data-status=passed]")
    assert page.locator("[name=branch] option").all_inner_texts() == ["Any branch", "main (2)"]
    assert page.locator("[data-status] span").all_inner_texts() == ["0", "0", "2", "1"]
    assert page.url.endswith("?status=passed&branch=main")
    page.reload()
    assert shown(page) == ids(CHINESE, VERIFIED)
    assert page.inner_text("#ix-count") == "2 of 5 runs"
    page.focus("[name=file]")
    assert page.locator("#ix-paths option").count() == 2


def test_columns_sort_both_ways_with_the_unrecorded_last(open_ready):
    page = open_ready()
    page.click("[data-sort=score] button")
    assert shown(page) == ids(FAILING, UNTESTED, CHINESE, VERIFIED, QUESTION)
    page.click("[data-sort=score] button")
    assert shown(page) == ids(CHINESE, VERIFIED, UNTESTED, FAILING, QUESTION)
    assert page.url.endswith("?sort=-score")
    firsts = {"status": FAILING, "title": UNTESTED, "finding": FAILING, "branch": FAILING, "duration": FAILING}
    for column, first in (firsts | {"files": CHINESE, "agent": QUESTION, "cost": FAILING, "start": QUESTION}).items():
        page.click(f"[data-sort={column}] button")
        assert (column, shown(page)[0]) == (column, first.id)
        assert page.get_attribute("[aria-sort]", "data-sort") == column


def test_dates_are_chosen_in_the_readers_zone_and_the_link_keeps_it(open_ready):
    page = open_ready(timezone_id="Asia/Tokyo")
    page.fill("[name=from]", "2026-03-02")
    page.fill("[name=to]", "2026-03-02")
    assert shown(page) == ids(VERIFIED)
    assert page.text_content("td.ix-start") == "2 Mar 2026 07:30 GMT+9"
    colleague = open_ready(page.url, timezone_id="America/Los_Angeles")
    assert shown(colleague) == ids(VERIFIED)
    assert colleague.inner_text("#ix-zone") == "Asia/Tokyo time"
    colleague.click("#ix-clear")
    assert colleague.url.endswith("index.html")


@pytest.mark.parametrize(("reader", "given"), [("Asia/Tokyo", ""), ("America/Los_Angeles", "&zone=Nowhere")])
def test_dates_without_a_zone_are_in_utc(open_ready, reader, given):
    page = open_ready(f"runs/index.html?from=2026-03-01&to=2026-03-01{given}", timezone_id=reader)
    assert (shown(page), page.inner_text("#ix-zone")) == (ids(VERIFIED), "UTC time")


def test_a_files_history_says_whether_each_change_was_tested(open_ready):
    page = open_ready("runs/index.html?file=src%2Ftax.py")
    assert page.inner_text("#ix-history") == "History of src/tax.py: changed by 2 runs"
    assert page.inner_text(f"[data-run='{UNTESTED.id}'] .ix-detail span") == "+1 −1 no passing test after"
    assert page.inner_text(f"[data-run='{VERIFIED.id}'] .ix-detail span") == "+1 −1 tests passed after"


def test_a_file_has_its_history_however_its_path_is_typed(open_ready):
    page = open_ready()
    path = "src/auth/session.ts"
    for typed in (
        "session.ts",
        "Auth/Session.ts",
        f"./{path}",
        f" {path} ",
        "src\\auth\\session.ts",
        f"/srv/portal/{path}",
    ):
        page.fill("[name=file]", typed)
        assert (typed, page.inner_text("#ix-history:visible")) == (typed, f"History of {path}: changed by 1 run")
    page.fill("[name=file]", "tax.py ")
    assert shown(page) == ids(CHINESE, UNTESTED, VERIFIED)
    assert page.is_hidden("#ix-history")


def test_back_undoes_one_change_of_view(open_ready):
    page = open_ready()
    views = [(page.url, shown(page))]
    for change in (
        lambda: page.click("[data-sort=score] button"),
        lambda: page.type("[name=search]", "tax"),
        lambda: page.click("#ix-trends-toggle"),
        lambda: page.select_option("[name=branch]", "main"),
        lambda: page.locator(".ix-chart a").first.click(),
    ):
        change()
        views.append((page.url, shown(page)))
    for url, rows in reversed(views[:-1]):
        page.go_back()
        assert (page.url, shown(page)) == (url, rows)
    assert page.input_value("[name=search]") == ""
    page.go_forward()
    assert shown(page) == views[1][1]


@pytest.mark.parametrize("width", [1280, 1100, 390])
def test_a_long_reason_and_branch_can_be_read(tmp_path, open_ready, width):
    branch = "feature/round-the-tax-on-every-invoice-line"
    session = Session("Fix `round_tax` now", branch=branch).edit("src/billing/invoices/rounding/half_up_rules.py")
    session.shell("pytest", PASSED).edit("src/billing/invoices/rounding/another_long_name.py").write(
        tmp_path / "traces"
    )
    site = build_site(tmp_path / "traces", tmp_path)
    page = open_ready((site / "index.html").as_uri(), viewport={"width": width, "height": 800})
    is_cut = "cell => cell.scrollWidth > cell.clientWidth || cell.scrollHeight > cell.clientHeight + 1"
    assert "another_long_name.py" in page.inner_text("td.ix-finding")
    assert not any(
        page.locator(cell).evaluate(is_cut) for cell in ("td.ix-finding", ".ix-finding small", "td.ix-branch")
    )
    assert (page.inner_text("td.ix-title"), page.inner_text("td.ix-title code")) == ("Fix round_tax now", "round_tax")


def test_no_match_offers_a_way_back(open_ready):
    page = open_ready("runs/index.html?search=zebra&agent=Gone")
    assert page.input_value("[name=agent]") == "Gone"
    page.get_by_role("button", name="Show all runs").click()
    assert shown(page) == ids(*NEWEST_FIRST)
    assert page.url.endswith("index.html")


def test_the_keyboard_reaches_search_and_rows(open_ready):
    page = open_ready()
    page.keyboard.press("/")
    page.keyboard.type("src/tax")
    assert page.input_value("[name=search]") == "src/tax"
    second = shown(page)[1]
    for key in ("Enter", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(f"**/{second}/index.html*")


def test_a_hosted_site_explains_how_to_publish(open_ready):
    page = open_ready()
    page.get_by_role("button", name="Import").click()
    assert "agentscope-site publish" in page.inner_text("#ix-publishing:popover-open")
    page.keyboard.press("Escape")
    drop_files(page, "#ix-runs", {"trace.jsonl": "{}"})
    assert page.is_visible("#ix-publishing")


def test_a_summary_site_searches_no_content(small_site, tmp_path, open_ready):
    site = build_site(small_site.parent / "traces", tmp_path, "--content", "summary")
    page = open_ready((site / "index.html").as_uri() + "?search=session.ts")
    assert shown(page) == ids(FAILING)
    page.fill("[name=search]", "untouched")
    assert shown(page) == []
    assert "publishes no prompts" in page.inner_text("#ix-none")


@pytest.mark.parametrize(("scheme", "width"), [("slate", 390), ("default", 1440)])
@pytest.mark.parametrize(
    "path",
    ["index.html?trends=week&search=tax", f"compare.html?a={VERIFIED.id}&b={FAILING.id}", "compare.html?a=nobody"],
)
def test_pages_are_accessible_and_fit(open_ready, path, scheme, width):
    page = open_ready(f"runs/{path}", viewport={"width": width, "height": 900})
    page.evaluate("scheme => document.body.dataset.mdColorScheme = scheme", scheme)
    violations = Axe().run(page, ".ix").response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
