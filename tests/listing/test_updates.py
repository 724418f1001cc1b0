"""Under `serve`, an open page is told of new data."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.listing.archive import PASSED, ids, shown, tax_edit
from tests.sessions import Session
from tests.sites import build_site, soup

OLD = Session("An old task", start="2026-03-01T10:00:00Z").say("About the ledger.")
NEW = Session("A new task", start="2026-03-03T10:00:00Z", branch="new").say("The ledger again.")


def growing():
    return tax_edit(Session("A growing task", start="2026-03-02T10:00:00Z")).say("Half of the ledger.")


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    def build(*sessions):
        folder = tmp_path_factory.mktemp("build")
        for session in sessions:
            session.write(folder / "traces")
        return build_site(folder / "traces", folder)

    return build(OLD, growing()), build(OLD, growing().shell("pytest", PASSED), NEW)


@pytest.fixture
def site(builds, tmp_path):
    return shutil.copytree(builds[0], tmp_path / "site")


@pytest.fixture
def update(builds, site):
    def update(page, name, **more):
        shutil.copytree(builds[1], site, dirs_exist_ok=True)
        sources = json.loads(soup(site / "runs" / name).select_one("[data-sources]")["data-sources"]) | more
        send = "(root, detail) => root.dispatchEvent(new CustomEvent('agentscope:sources', { detail }))"
        page.eval_on_selector("[data-sources]", send, sources)

    return update


def test_rows_and_results_arrive_in_place(site, update, open_ready):
    page = open_ready((site / "runs/index.html").as_uri() + "?search=ledger&sort=-start")
    tick = page.locator(f"[data-run='{OLD.id}'] input")
    tick.check()
    update(page, "index.html", arriving=True)
    expect(page.locator("#ix-count")).to_have_text("3 of 3 runs so far; more runs are still being read…")
    assert shown(page) == ids(NEW, growing(), OLD)
    assert page.inner_text(f"[data-run='{growing().id}'] .ix-status") == "passed"
    assert "new (1)" in page.locator("[name=branch] option").all_inner_texts()
    expect(tick).to_be_checked()
    expect(tick).to_be_focused()
    update(page, "index.html")
    expect(page.locator("#ix-count")).to_have_text("3 of 3 runs")


def test_a_comparison_follows_a_run_that_grew(site, update, open_ready):
    page = open_ready((site / "runs/compare.html").as_uri() + f"?a={OLD.id}&b={growing().id}")
    update(page, "compare.html")
    expect(page.locator("#cmp-checks")).to_contain_text("pytest")
