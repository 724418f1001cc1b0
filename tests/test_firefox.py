"""The pages work in a second browser. Everything else about them is tested in Chromium."""

import pytest

from tests.encryption import archive as encrypted
from tests.firefox import firefox_tab
from tests.listing.archive import FAILING, write_archive
from tests.sites import build_site, serving

ENTER = "\ue007"


@pytest.fixture
def tab(tmp_path_factory):
    with firefox_tab(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def test_the_index_search_and_a_run(tab, tmp_path):
    write_archive(tmp_path / "traces")
    site = build_site(tmp_path / "traces", tmp_path)
    with serving(site) as served:
        for address in (served, f"{site.as_uri()}/"):
            tab.go(f"{address}runs/index.html?trends=week")
            assert tab.text("[data-state=ready] #ix-count") == "5 runs"
            assert tab.text(".ix-chart b") == "5"
            tab.type("/ECONNRESET")
            assert tab.text("[data-state=ready] .ix-detail a[href*=ECONNRESET]") == "Step 4 shell: node probe.js"
            assert tab.text("#ix-count") == "1 of 5 runs"
            tab.go(tab.evaluate("document.querySelector('td.ix-title a').href"))
            assert FAILING.id in tab.evaluate("location.pathname")
            assert "code: 'ECONNRESET'" in tab.text(".as-run.ready .current:has(pre)")


def test_an_encrypted_site(tab, tmp_path):
    encrypted.write_archive(tmp_path / "traces")
    site = encrypted.build(tmp_path / "traces", tmp_path, "--encrypt")
    with serving(site) as served:
        for address in (served, f"{site.as_uri()}/"):
            tab.go(f"{address}runs/index.html#key={encrypted.OTHER_KEY}")
            assert "does not open" in tab.text("#as-lock form:not([hidden]) [role=alert]")
            tab.type(encrypted.KEY + ENTER)
            assert tab.text("[data-state=ready] #ix-count") == "6 runs"
            tab.type("/ECONNRESET")
            tab.text("[data-state=ready] .ix-detail a[href*=ECONNRESET]")
            tab.evaluate("document.querySelector('td.ix-title a').click()")
            assert "quokka ECONNRESET" in tab.text(".as-run.ready .current:has(pre)")
            assert encrypted.KEY not in tab.evaluate("location.href")
            tab.go(f"{address}runs/older.html#key={encrypted.KEY}")
            assert tab.text(".ix-plain li:last-child a") == "quokka oldest"
