from agentscope_site.rendering.listing.render import PULLS_IN_PAGE
from agentscope_site.review.result import Pull, Review, ReviewedRun
from tests.listing.archive import MARKUP
from tests.listing.made import made_run, write_index
from tests.sites import soup

RUNS = [made_run(1), made_run(2)]


def review(number, runs=()):
    return Review(
        agentscope_site_review=1,
        base="a" * 40,
        head="b" * 40,
        status="warning",
        verdict="`src/tax.py` changed after the tests.",
        pull=Pull(number=number, title=f"Round {MARKUP}"),
        runs=[ReviewedRun(id=run.id, title=run.title, agent=run.agent) for run in runs],
    )


def test_the_newest_pull_requests_are_listed_and_their_runs_link_to_them(tmp_path, open_ready):
    page = open_ready(write_index(tmp_path, RUNS, [review(9, RUNS[:1]), review(8, RUNS[:1]), review(7), review(6)]))
    assert page.locator("#ix-pulls li:visible").count() == 3
    first = page.locator("#ix-pulls li").first
    assert first.locator("> *").all_inner_texts() == [
        "warning",
        f"#9 Round {MARKUP}",
        "src/tax.py changed after the tests.",
    ]
    assert first.locator("a").get_attribute("href") == "pulls/9/index.html"
    assert [link.get_attribute("href") for link in page.locator("td.ix-branch a").all()] == ["pulls/9/index.html"]
    page.get_by_text("1 older pull request").click()
    assert page.locator("#ix-pulls li:visible").count() == 4


def test_every_pull_request_is_reachable(tmp_path):
    numbers = range(PULLS_IN_PAGE + 5, 0, -1)
    write_index(tmp_path, RUNS, [review(number) for number in numbers])
    index = soup(tmp_path / "index.html")
    older = soup(tmp_path / index.select_one("#ix-pulls details > a")["href"].partition("#")[0])
    links = [link["href"] for link in index.select("#ix-pulls li a") + older.select("#pulls + ul a")]
    assert links == [f"pulls/{number}/index.html" for number in numbers]
