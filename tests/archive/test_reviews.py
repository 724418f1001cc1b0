"""Stored reviews on a site."""

import pytest

from agentscope_site.archive.pulls import dump_review, review_name
from agentscope_site.review.result import Pull, Review, ReviewedFile, ReviewedRun
from tests.servers import eventually, server
from tests.sessions import Session
from tests.sites import build_site, contents, run_cli, soup

SESSION = Session("Round the tax").edit("a.py").say("Done")


def store_review(traces, number, lines=1):
    patch = f"@@ -0,0 +1,{lines} @@\n" + "\n".join(f"+quince_{number} = {line}" for line in range(lines))
    review = Review(
        agentscope_site_review=1,
        base="a" * 40,
        head="b" * 40,
        status="warning",
        verdict="`a.py` was not tested.",
        pull=Pull(number=number, title="Rounding"),
        runs=[ReviewedRun(id=SESSION.id, title="Round the tax", agent="Claude Code")],
        files=[ReviewedFile(path="a.py", state="untested", reason="no test ran", patch=patch)],
    )
    path = traces / review_name(number)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(dump_review(review))
    return path


@pytest.fixture
def traces(tmp_path):
    return SESSION.write(tmp_path / "traces").parent


def test_a_review_gets_a_page_that_its_run_and_the_index_link_to(traces, tmp_path):
    build_site(traces, tmp_path)
    stored = store_review(traces, 7)
    runs = build_site(traces, tmp_path) / "runs"
    page = runs / "pulls/7/index.html"
    assert soup(page).select_one(".as-review h1").text == "#7 Rounding"
    assert soup(runs / "index.html").select_one("#ix-pulls a")["href"] == "pulls/7/index.html"
    assert soup(runs / SESSION.id / "index.html").find("a", string="Review of #7")["href"] == "../pulls/7/index.html"
    for node in soup(page).select("[href], [src]"):
        target = node.get("href", node.get("src")).split("#")[0]
        assert "://" in target or (page.parent / target).exists(), target
    stored.unlink()
    assert not any(
        b"pulls/7" in data or "pulls/7" in name for name, data in contents(build_site(traces, tmp_path)).items()
    )


def test_a_damaged_review_is_a_problem(traces, tmp_path):
    store_review(traces, 7).write_text("{")
    result = run_cli("build", traces, "-o", tmp_path / "site")
    assert result.exit_code == 0
    assert "7.review: is no review" in result.stderr
    assert "7.review" in soup(tmp_path / "site/runs/index.html").select_one("#problems").text


def test_in_a_full_site_the_oldest_reviews_lose_their_diffs(traces, tmp_path):
    for number in (1, 2, 3):
        store_review(traces, number, lines=1_000)
    limit = sum(map(len, contents(build_site(traces, tmp_path)).values())) - 10_000
    site = contents(build_site(traces, tmp_path, "--max-site-mb", limit / 1e6))
    assert sum(map(len, site.values())) <= limit
    assert [b"quince" in site[f"runs/pulls/{number}/index.html"] for number in (1, 2, 3)] == [False, True, True]


def test_serve_shows_a_review_that_arrives(traces, tmp_path):
    with server(tmp_path, "agentscope_site", "serve", "traces", "--port", "{port}") as client:
        assert "Review of #7" not in client.get(f"runs/{SESSION.id}/").text
        store_review(traces, 7)
        eventually(lambda: "#7 Rounding" in client.get("runs/pulls/7/").text)
        assert "Review of #7" in client.get(f"runs/{SESSION.id}/").text
