"""The index inside a real MkDocs site, served with live reload."""

import json

import pytest

from tests.listing.archive import drop_files, ids, shown
from tests.servers import expect_landing, server
from tests.sessions import Session

PRESENT = Session("Present").say("Done.")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("importing")
    PRESENT.write(root / "traces")
    (root / "docs").mkdir()
    (root / "docs/index.md").write_text("# Handbook\n")
    (root / "mkdocs.yml").write_text(
        "site_name: Shop\ntheme: {name: material, font: false}\nplugins: [search, agentscope]\n"
    )
    with server(root, "mkdocs", "serve", "-a", "127.0.0.1:{port}") as client:
        yield f"{client.base_url}runs/"


def text_of(session):
    return "\n".join(map(json.dumps, session.rows))


def test_a_search_link_leaves_the_themes_own_search_shut(served, open_page):
    page = open_page(served)
    page.fill("input[name=search]", "present")
    page.reload()
    assert shown(page) == ids(PRESENT)
    assert page.input_value(".md-search__input") == ""


def test_the_button_and_a_drop_both_land_on_the_run(served, open_page, tmp_path):
    chosen, dropped = Session("Chosen").say("Done."), Session("Dropped").say("Done.")
    page = open_page(served)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import").click()
    chooser.value.set_files(chosen.write(tmp_path))
    expect_landing(page, chosen)
    drop_files(page, "h1", {"dropped.jsonl": text_of(dropped)})
    expect_landing(page, dropped)
    page.goto(served)
    assert shown(page) and page.url == served


def test_a_reload_while_the_page_is_built_loses_neither_the_run_nor_a_bad_files_cause(served, open_page):
    session = Session("Reloaded").say("Done.")
    page = open_page(f"{served}{PRESENT.id}/")
    page.route("**/_import?run=*", lambda route: route.fulfill(json={"ready": False}))
    with page.expect_request("**/_import?run=*"):
        drop_files(page, "h1", {"good.jsonl": text_of(session), "<b>bad.jsonl": '{"mystery": 1}'})
    with page.expect_navigation():
        page.evaluate("location.reload()")
    page.unroute("**/_import?run=*")
    expect_landing(page, session)
    page.reload()
    assert page.inner_text(".as-import .is-failed").startswith("<b>bad.jsonl: ")
    # Chromium logs every refused request.
    page.faults[:] = [fault for fault in page.faults if "422" not in fault]
