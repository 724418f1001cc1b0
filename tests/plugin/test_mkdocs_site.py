"""The plugin in someone else's Material site."""

import json
from pathlib import Path

import pytest
import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from playwright.sync_api import expect

from tests.sessions import Session
from tests.sites import contents, readable_text, run_cli, serving, soup

REPOSITORY = Path(__file__).parents[2]
SESSION = Session("Round the tax").read("a.py").edit("a.py").shell("cat .env", "DB_PASSWORD=fig4lime9").say("Marmalade")


def mkdocs_site(root, options=None, *, strict=True, **config):
    (root / "docs").mkdir(exist_ok=True)
    (root / "docs/index.md").write_text("# Handbook\n\nSee [the runs](guide.md).\n")
    (root / "docs/guide.md").write_text("# Guide\n")
    plugins = ["search", {"agentscope": options} if options else "agentscope"]
    config = {"site_name": "Shop", "theme": {"name": "material", "font": False}, "plugins": plugins} | config
    (root / "mkdocs.yml").write_text(yaml.safe_dump(config))
    build(load_config(str(root / "mkdocs.yml"), strict=strict))
    return root / "site"


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """Two sites: one with tabs, and one without."""
    root = tmp_path_factory.mktemp("hosts")
    with serving(root) as url:
        for name, features in {"plain": [], "tabs": ["navigation.tabs"]}.items():
            SESSION.write(root / name / "traces")
            theme = {"name": "material", "font": False, "features": features}
            mkdocs_site(root / name, theme=theme, nav=["index.md", "guide.md"], site_url=f"{url}{name}/site/")
        yield url


def nav_titles(site):
    return [link.get_text(strip=True) for link in soup(site / "index.html").select(".md-nav--primary a.md-nav__link")]


def test_it_adds_the_archive_and_leaves_docs_and_search_alone(tmp_path):
    SESSION.write(tmp_path / "traces")
    site = mkdocs_site(tmp_path, nav=["index.md", "guide.md"], site_url="https://shop.invalid/hand/")
    assert nav_titles(site) == ["Handbook", "Guide", "Agent runs"]
    assert {doc["location"] for doc in json.loads((site / "search/search_index.json").read_text())["docs"]} == {
        "",
        "guide/",
    }
    assert "Round the tax" in soup(site / "runs/index.html").get_text()
    page = soup(site / "runs" / SESSION.id / "index.html")
    assert page.title.string == "Round the tax - Shop"
    assert page.select_one("meta[name=robots]")["content"] == "noindex"
    assert not soup(site / "index.html").select("meta[name=robots]")
    assert soup(site / "404.html").find("a", string="search the archive")["href"] == "/hand/runs/index.html"


def test_the_nav_may_place_the_archive_itself(tmp_path):
    SESSION.write(tmp_path / "traces")
    nav = [{"History": "team/runs/index.md"}, "index.md", "guide.md"]
    site = mkdocs_site(tmp_path, {"path": "team/runs", "noindex": False}, nav=nav)
    assert nav_titles(site) == ["History", "Handbook", "Guide"]
    assert not soup(site / "team/runs" / SESSION.id / "index.html").select("meta[name=robots]")


@pytest.mark.parametrize("page_name", ["", "compare.html", f"{SESSION.id}/"])
def test_archive_pages_have_the_sites_nav_and_their_place_in_it(hosts, open_page, page_name):
    page = open_page(f"{hosts}plain/site/runs/{page_name}")
    expect(page.locator(".md-nav--primary").get_by_role("link", name="Guide")).to_be_visible()
    expect(page.locator(".md-nav--primary a.md-nav__link--active")).to_have_text("Agent runs")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.goto(f"{hosts}tabs/site/runs/{page_name}")
    expect(page.locator(".md-tabs__item--active")).to_have_text("Agent runs")
    expect(page.locator(".md-sidebar--primary")).to_be_hidden()


@pytest.mark.parametrize(("address", "is_noted"), [("runs/0123456789abcdef/", True), ("guide/gone/", False)])
def test_the_404_page_speaks_of_runs_only_in_the_archive(hosts, open_page, address, is_noted):
    page = open_page(f"{hosts}plain/site/")
    not_found = page.request.get(f"{hosts}plain/site/404.html").text()
    page.route(f"**/{address}", lambda route: route.fulfill(body=not_found, content_type="text/html"))
    page.goto(f"{hosts}plain/site/{address}")
    expect(page.get_by_text("takes a few minutes to publish")).to_be_visible(visible=is_noted)


@pytest.mark.parametrize("use_directory_urls", [True, False])
def test_no_link_is_dead(tmp_path, use_directory_urls):
    SESSION.write(tmp_path / "traces")
    Session("Other").say("ok").write(tmp_path / "traces")
    site = mkdocs_site(tmp_path, {"path": "team/runs"}, use_directory_urls=use_directory_urls)
    for page in (site / "team").rglob("*.html"):
        for node in soup(page).select("[href], [src]"):
            target = node.get("href", node.get("src")).split("#")[0].split("?")[0]
            assert "://" in target or (page.parent / target).exists(), (page, target)


def test_the_archive_works_under_instant_navigation(tmp_path, open_page):
    SESSION.write(tmp_path / "traces")
    Session("Other").say("ok").write(tmp_path / "traces")
    theme = {"name": "material", "font": False, "features": ["navigation.instant", "navigation.tabs"]}
    with serving(tmp_path / "site") as url:
        mkdocs_site(tmp_path, theme=theme, site_url=url, nav=["index.md", "guide.md"])
        page = open_page(url)
        page.locator(".md-tabs").get_by_text("Agent runs").click()
        page.locator(".as input[type=search]").first.fill("marmalade")
        page.locator(".as").get_by_text("Other", exact=True).wait_for(state="hidden")
        page.locator(".as").get_by_text("Round the tax").first.click()
        page.wait_for_url(f"**/{SESSION.id}/**")
        assert page.locator(".as h1").inner_text() == "Round the tax"
        page.wait_for_load_state("networkidle")


@pytest.mark.parametrize("folder", ["docs/agents", "docs"])
def test_raw_traces_under_docs_never_reach_the_site(tmp_path, folder):
    SESSION.write(tmp_path / folder)
    SESSION.write(tmp_path / folder, "copy.js")
    SESSION.write(tmp_path / folder, "excluded.jsonl")
    site = mkdocs_site(tmp_path, {"traces": [folder], "exclude": ["excluded.*"]})
    assert "fig4lime9" not in readable_text(site)
    assert {"guide/index.html", f"runs/{SESSION.id}/index.html"} <= set(contents(site))


def test_summary_content_publishes_no_words_output_or_diff(tmp_path):
    session = (
        Session("Round the tax\n\nPrivately-asked").read("a.py", "Privately-read").edit("a.py", new="Privately-new")
    )
    session.shell("echo Privately-run && pytest -q", "Privately-printed\n1 failed in 0.1s", 1)
    session.call("Grep", {"pattern": "Privately-sought"}).say("All tests pass. Privately-said.").write(
        tmp_path / "traces"
    )
    assert "Privately-said" in readable_text(mkdocs_site(tmp_path))
    text = readable_text(mkdocs_site(tmp_path, {"content": "summary"}))
    assert "privately" not in text.lower()
    assert all(kept in text for kept in ("a.py", "pytest -q", "unsupported-claim"))


def test_a_problem_fails_a_strict_build_only(tmp_path):
    SESSION.write(tmp_path / "traces")
    (tmp_path / "traces/odd.json").write_text('{"kind": "of thing"}')
    assert (mkdocs_site(tmp_path, strict=False) / "runs" / SESSION.id).is_dir()
    with pytest.raises(Abort, match="1 warnings"):
        mkdocs_site(tmp_path)


def test_a_site_with_no_traces_yet_builds(tmp_path):
    assert soup(mkdocs_site(tmp_path) / "runs/index.html").select_one(".as")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"trace": ["a"]}, "trace: no such option"),
        ({"traces": "a"}, "traces: should be a list"),
        ({"content": "some"}, "content: Input should be 'full' or 'summary'"),
        ({"path": "../up"}, "path:"),
    ],
)
def test_a_wrong_option_is_named_by_the_plugin_and_the_commands(tmp_path, caplog, options, cause):
    with pytest.raises(Abort):
        mkdocs_site(tmp_path, options)
    assert cause in caplog.text
    result = run_cli("build", "--config", tmp_path / "mkdocs.yml", "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_page_in_the_archives_place_is_not_overwritten(tmp_path, caplog):
    with pytest.raises(Abort):
        mkdocs_site(tmp_path, {"path": "guide"})
    assert "guide.md stands where the archive would" in caplog.text


def test_commands_read_the_settings_without_running_the_files_tags(tmp_path, monkeypatch):
    SESSION.write(tmp_path / "kept")
    (tmp_path / "mkdocs.yml").write_text(
        f"x: !!python/object/apply:os.mkdir [{tmp_path / 'ran'}]\n"
        "plugins:\n  agentscope:\n    traces: [kept]\n    redact: {patterns: [!ENV WORD]}\n"
    )
    monkeypatch.setenv("WORD", "Marmalade")
    assert run_cli("build", "--config", tmp_path / "mkdocs.yml", "-o", tmp_path / "out").exit_code == 0
    assert "Marmalade" not in readable_text(tmp_path / "out")
    assert (tmp_path / "out/runs" / SESSION.id).is_dir()
    assert not (tmp_path / "ran").exists()


def test_this_repository_builds_strictly_with_its_override(tmp_path):
    build(load_config(str(REPOSITORY / "mkdocs.yml"), strict=True, site_dir=str(tmp_path)))
    assert "sample runs" in soup(tmp_path / "runs/index.html").select_one(".as").get_text()
