import csv

import pytest

from agentscope_site.model import ModelUsage, Origin, Tokens
from tests.listing.archive import CHINESE, FAILING, QUESTION, UNTESTED, VERIFIED, ids, shown
from tests.listing.made import made_run, write_index


def figures(page):
    return page.locator(".ix-chart b").all_inner_texts()


def bars(page, title):
    return page.get_by_role("group", name=title, exact=True).locator("a")


def labels(page, title):
    return bars(page, title).evaluate_all("bars => bars.map(bar => bar.ariaLabel.replace(/\\s/g, ' '))")


def test_trends_follow_the_filters(open_ready):
    page = open_ready()
    page.click("#ix-trends-toggle")
    assert figures(page)[:2] == ["5", "50%"]
    assert labels(page, "Runs") == [
        "Week of 23 Feb 2026: 1 passed",
        "Week of 2 Mar 2026: 1 warning",
        "Week of 9 Mar 2026: 1 failed, 1 passed, 1 unassessed",
    ]
    page.click("[data-status=passed]")
    assert figures(page) == ["2", "100%", "100", "0", "880", "<$0.01"]
    assert page.locator("#ix-agents tbody tr > *").all_inner_texts() == ["Claude Code", *figures(page)]
    page.select_option("#ix-period", "month")
    assert labels(page, "Runs") == ["Mar 2026: 2 passed"]
    assert page.url.endswith("?status=passed&trends=month")


def test_what_is_unknown_is_not_zero(open_ready):
    page = open_ready("runs/index.html?trends=week&from=2026-03-11")
    assert shown(page) == ids(QUESTION, CHINESE)
    assert labels(page, "Mean score") == ["Week of 9 Mar 2026: 100 of 1 scored run"]


def test_a_bar_leads_to_its_runs_in_the_readers_week(open_ready):
    page = open_ready("runs/index.html?trends=week", timezone_id="Asia/Tokyo")
    bars(page, "Tokens").first.click()
    assert shown(page) == ids(UNTESTED, VERIFIED)
    assert "from=2026-03-02&to=2026-03-08" in page.url


def test_a_bar_keeps_the_dates_that_cut_its_week(open_ready):
    page = open_ready("runs/index.html?trends=week&to=2026-03-10")
    bars(page, "Runs").last.click()
    assert shown(page) == ids(FAILING)


def test_the_keyboard_moves_along_a_chart(open_ready):
    page = open_ready("runs/index.html?trends=week")
    page.focus("#ix-period")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    assert page.locator(".ix-readout").first.inner_text() == "Week of 2 Mar 2026: 1\xa0warning"
    page.keyboard.press("Enter")
    assert shown(page) == ids(UNTESTED)


def test_a_finding_leads_to_its_runs(open_ready):
    page = open_ready("runs/index.html?trends=week")
    page.locator("#ix-rules").get_by_text("failing-checks").click()
    assert shown(page) == ids(FAILING)


PRICED = Tokens(
    input=1_000, output=100_000, by_model=[ModelUsage(model="claude-sonnet-4-5", input=1_000, output=100_000)]
)
TEAM = [
    made_run(1, model="small", cwd="/srv/shop", origin=Origin(publisher="dev-a"), cost_usd=0.125, duration_s=2.5),
    made_run(2, model="large", cwd="/srv/shop", origin=Origin(publisher="dev-b"), cost_usd=2),
    made_run(3, model="large", cwd="/srv/portal", origin=Origin(publisher="dev-b"), tokens=PRICED),
    made_run(4, agent="Other", title='=HYPERLINK("x"), 登录', branch="1.10", model="@model"),
]


@pytest.fixture
def team(tmp_path, open_ready):
    return open_ready(write_index(tmp_path, TEAM) + "?trends=week")


@pytest.mark.parametrize(
    ("by", "lines"),
    [
        ("agent", [("Agent", "3", "~$3.63"), ("Other", "1", "not recorded")]),
        ("model", [("large", "2", "~$3.50"), ("small", "1", "$0.13"), ("@model", "1", "not recorded")]),
        ("project", [("shop", "2", "$2.13"), ("portal", "1", "~$1.50"), ("not recorded", "1", "not recorded")]),
        ("person", [("dev-b", "2", "~$3.50"), ("dev-a", "1", "$0.13"), ("not recorded", "1", "not recorded")]),
    ],
)
def test_runs_and_cost_are_grouped_and_a_group_leads_to_its_runs(team, by, lines):
    team.get_by_role("button", name=f"By {by}").click()
    team.reload()
    shown(team)
    table = [row.locator("th, td").all_inner_texts() for row in team.locator("#ix-agents tbody tr").all()]
    assert [(cells[0], cells[1], cells[-1]) for cells in table] == lines
    team.locator("#ix-agents tbody th a").first.click()
    assert len(shown(team)) == int(lines[0][1])
    assert f"{by}={lines[0][0]}" in team.url


def test_halves_round_as_on_a_runs_page_and_an_estimate_is_marked(team):
    assert team.locator("td.ix-duration").first.inner_text() == "3s"
    assert team.locator("td.ix-cost").all_inner_texts() == ["$0.13", "$2.00", "~$1.50", "–"]
    assert team.locator(".ix-readout").last.inner_text() == "estimated for 1, recorded in 2 of 4 runs"
    assert team.inner_text(".ix-estimate:visible") == "Cost with ~ is an estimate at list prices"


def test_a_row_says_who_published_its_run(team):
    assert team.locator("td.ix-agent").first.locator("small").all_inner_texts() == ["small", "by dev-a"]


def test_an_unknown_cost_draws_no_bar(team):
    team.select_option("[name=agent]", "Other")
    assert labels(team, "Cost") == ["Week of 16 Mar 2026: not recorded"]
    assert bars(team, "Cost").locator(".ix-bar").count() == 0


def saved_rows(page):
    with page.expect_download() as saving:
        page.get_by_role("button", name="CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_csv_holds_the_filtered_rows_in_their_order(team):
    team.select_option("[name=person]", "dev-b")
    team.click("[data-sort=cost] button")
    rows = saved_rows(team)
    assert [(row["title"], row["cost_usd"], row["cost_estimated"]) for row in rows] == [
        ("Run 2", "2", "false"),
        ("Run 3", "1.503", "true"),
    ]
    assert rows[0]["url"] == team.url.split("index.html")[0] + f"{TEAM[1].id}/index.html"


def test_text_stays_text_in_the_csv(team):
    row = saved_rows(team)[-1]
    assert (row["title"], row["branch"], row["model"]) == ("'" + TEAM[3].title, "'1.10", "'@model")
    assert (row["cost_usd"], row["person"]) == ("", "")
