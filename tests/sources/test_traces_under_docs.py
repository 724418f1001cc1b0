"""An agent's own files are no more published than its traces are."""

import pytest

from tests.plugin.test_mkdocs_site import mkdocs_site
from tests.readers.helpers import save
from tests.sessions import Session
from tests.sites import contents, readable_text

SESSION = Session().say("ok")
AGENTS_FILES = [
    "shop/memory/MEMORY.md",
    "shop/memory/deploy.md",
    f"shop/{SESSION.id}/tool-results/page.html",
    "-srv-expired/notes.md",
    "019d0000-0000-7000-8000-000000000001/files/shot.svg",
]


@pytest.mark.parametrize("folder", ["docs/traces", "docs"])
def test_an_agents_files_are_withheld_and_the_users_pages_stay(tmp_path, folder):
    SESSION.write(tmp_path / folder / "shop")
    for name in AGENTS_FILES:
        save(tmp_path / folder / name, b"Privately noted")
    save(tmp_path / folder / "about.md", b"# About")
    save(tmp_path / folder / "images/flow.svg", b"<svg/>")
    save(tmp_path / "docs/memory/usage.md", b"# Memory use")
    site = mkdocs_site(tmp_path, {"traces": [folder]})
    inside = folder.removeprefix("docs").removeprefix("/") + "/" * (folder != "docs")
    assert "Privately" not in readable_text(site)
    assert {f"{inside}about/index.html", f"{inside}images/flow.svg", "memory/usage/index.html"} <= set(contents(site))


@pytest.mark.parametrize("link", ["docs/traces", "docs/traces/shop"])
def test_a_linked_project_folder_is_withheld_too(tmp_path, link):
    Session("Privately asked").say("ok").write(tmp_path / "elsewhere", "old.jsonl")
    save(tmp_path / "elsewhere/memory/MEMORY.md", b"Privately noted")
    (tmp_path / link).parent.mkdir(parents=True)
    (tmp_path / link).symlink_to(tmp_path / "elsewhere")
    assert "Privately" not in readable_text(mkdocs_site(tmp_path, {"traces": ["docs/traces"], "exclude": ["old.*"]}))


def test_a_page_in_the_nav_is_the_users(tmp_path):
    SESSION.write(tmp_path / "docs/traces/shop")
    save(tmp_path / "docs/traces/shop/about.md", b"# About")
    site = mkdocs_site(tmp_path, {"traces": ["docs/traces"]}, nav=["index.md", "traces/shop/about.md"])
    assert "traces/shop/about/index.html" in contents(site)
