"""Real servers on loopback: live changes, and the import endpoint."""

from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.servers import eventually, expect_landing, server
from tests.sessions import Session
from tests.sites import contents


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "docs").mkdir()
    (root / "docs/index.md").write_text("# Handbook\n")
    (root / "mkdocs.yml").write_text(
        "site_name: Shop\nsite_url: https://shop.invalid/hand/\n"
        "theme: {name: material, font: false}\nplugins: [{agentscope: {exclude: ['*.draft.jsonl', 'traces/old-*']}}]\n"
    )
    with server(root, "mkdocs", "serve", "-a", "127.0.0.1:{port}", base="hand/") as client:
        yield root, client


def upload(client, name, data, **headers):
    return client.post("runs/_import", params={"name": name}, content=data, headers=headers)


def test_a_trace_that_is_added_grows_or_is_deleted_shows_without_a_restart(project):
    root, client = project
    steady = Session("Steady", start="2026-02-01T10:00:00Z").say("Unchanged")
    steady.write(root / "traces")
    session = Session("Live").say("First words")
    path, page = session.write(root / "traces/.agentscope"), f"runs/{session.id}/"
    eventually(lambda: "First words" in client.get(page).text)
    session.say("Later words").write(path.parent)
    eventually(lambda: "Later words" in client.get(page).text)
    assert session.id in client.get(f"runs/{steady.id}/").text
    path.unlink()
    eventually(lambda: client.get(page).status_code == 404)
    assert "search the archive" in client.get(page).text
    assert session.id not in client.get("runs/").text + client.get(f"runs/{steady.id}/").text
    assert "Unchanged" in client.get(f"runs/{steady.id}/").text


def test_importing_a_file_in_the_browser_lands_on_its_run(project, tmp_path, open_page):
    root, client = project
    session = Session("Dropped").say("ok")
    page = open_page(f"{client.base_url}runs/")
    page.locator("input[type=file]").set_input_files(session.write(tmp_path, "dropped.jsonl"))
    expect_landing(page, session)
    assert (root / "traces/dropped.jsonl").is_file()
    expect(page.locator(".as-import")).to_contain_text(f"Saved in {root / 'traces'}")


def test_an_import_never_overwrites_or_leaves_its_folder(project, tmp_path):
    root, client = project
    first, second = (Session(title).say("ok").write(tmp_path).read_bytes() for title in ("One", "Two"))
    for data in (first, second, second):
        assert upload(client, "../../same.jsonl", data).status_code == 200
    assert {p.name: p.read_bytes() for p in root.rglob("same*")} == {"same.jsonl": first, "same-2.jsonl": second}
    assert (root / "traces/same.jsonl").exists()


def test_a_bad_import_gets_its_cause_and_is_not_kept(project):
    root, client = project
    answer = upload(client, "wide.jsonl", '{"type": "read_file"}'.encode("utf-16"))
    assert answer.status_code == 422
    assert "UTF-16" in answer.json()["error"]
    assert not list(root.rglob("wide*"))


@pytest.mark.parametrize("name", ["a.draft.jsonl", "old-1.jsonl"])
def test_an_import_that_exclude_matches_gets_that_cause(project, tmp_path, open_page, name):
    root, client = project
    page = open_page(f"{client.base_url}runs/")
    page.locator("input[type=file]").set_input_files(Session("Excluded").say("ok").write(tmp_path, name))
    expect(page.locator(".as-import .is-failed")).to_contain_text(f"{name}: the `exclude` setting matches it")
    assert not list(root.rglob(name))
    page.faults[:] = [fault for fault in page.faults if "422" not in fault]


def delegating_session(title, folder):
    """Its file, a sub-agent's, that one's notes, and a warm-up's."""
    parent = Session(title).call("Task", {"prompt": "Look around"}, "Done").say("Finished")
    files = []
    for agent, child in {"a1": Session("Look around").shell("echo from-the-child"), "a2": Session("Warmup")}.items():
        for row in child.rows:
            row |= {"sessionId": parent.id, "isSidechain": True, "agentId": agent}
        files.append(child.write(folder / parent.id / "subagents", f"agent-{agent}.jsonl"))
    notes = files[0].with_suffix(".meta.json")
    notes.write_text('{"agentType": "Explore"}')
    return parent, [*files, notes, parent.write(folder, f"{parent.id}.jsonl")]


def choose(page, files):
    page.locator("input[type=file]").set_input_files(files)


def drop_with_folder(page, files):
    """A script cannot make a drop that holds a folder, so the browser is asked to."""
    data = {"items": [], "files": [str(files[-1].with_suffix("")), str(files[-1])], "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": event, "x": 700, "y": 400, "data": data})


@pytest.mark.parametrize("give", [choose, drop_with_folder])
def test_a_session_with_its_sub_agents_files_is_one_run(project, tmp_path, open_page, give):
    root, client = project
    parent, files = delegating_session(f"Delegate by {give.__name__}", tmp_path)
    page = open_page(f"{client.base_url}runs/")
    give(page, files)
    expect_landing(page, parent)
    expect(page.locator(".as-import p")).to_have_text([f"Imported this run. Saved in {root / 'traces'}"])
    assert "from-the-child" in page.locator(".steps").text_content()
    assert "Look around" not in client.get("runs/").text


def test_a_missing_page_gets_a_true_cause(project):
    _, client = project
    of_the_site, of_a_run = client.get("nowhere/"), client.get("runs/0123456789abcdef/")
    assert (of_the_site.status_code, of_a_run.status_code) == (404, 404)
    assert "None of the traces being served holds this run" in of_a_run.text
    assert "few minutes" not in of_the_site.text + of_a_run.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.invalid"},
        {"Origin": "null"},
        {"X-AgentScope-Import": ""},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
    ],
)
def test_only_the_sites_own_pages_may_import(project, tmp_path, headers):
    root, client = project
    assert (
        upload(client, "foreign.jsonl", Session().say("ok").write(tmp_path).read_bytes(), **headers).status_code == 403
    )
    assert not list(root.rglob("foreign*"))


def test_an_oversized_import_is_refused_before_it_is_read(project):
    _, client = project
    connection = HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    connection.request("POST", "/hand/runs/_import?name=a", headers={**client.headers, "Content-Length": str(10**9)})
    assert connection.getresponse().status == 413


def test_serve_needs_no_configuration_and_writes_nothing_into_what_it_reads(tmp_path):
    folder = tmp_path / ".claude/projects"
    Session("Mine").say("ok").write(folder)
    (folder / "loop").symlink_to(folder)
    before = sorted(folder.iterdir()), contents(folder)
    imported = Session("Imported").say("ok")
    with server(tmp_path, "agentscope_site", "serve", str(folder), "--port", "{port}") as client:
        assert "Mine" in client.get("").text
        assert upload(client, "a.jsonl", imported.write(tmp_path).read_bytes()).json() == {"runs": [imported.id]}
        eventually(lambda: client.get("runs/_import", params={"run": imported.id}).json()["ready"])
        assert "Imported" in client.get("").text
    assert (sorted(folder.iterdir()), contents(folder)) == before
    Session("Beside").say("ok").write(tmp_path / "more")
    with server(tmp_path / "more", "agentscope_site", "serve", ".", "../.claude/projects", "-p", "{port}") as client:
        assert all(title in client.get("").text for title in ("Mine", "Beside", "Imported"))


def test_without_live_reload_the_archive_is_still_served(tmp_path):
    session = Session("Written out").say("ok")
    session.write(tmp_path / "traces")
    (tmp_path / "docs").mkdir()
    (tmp_path / "mkdocs.yml").write_text("site_name: Shop\ntheme: {name: material}\nplugins: [agentscope]\n")
    with server(tmp_path, "mkdocs", "serve", "--no-livereload", "-a", "127.0.0.1:{port}") as client:
        assert "Written out" in client.get(f"runs/{session.id}/").text


def test_a_changed_setting_holds_for_pages_that_were_already_served(tmp_path):
    session = Session("Steady").say("Project Marmalade")
    session.write(tmp_path / "traces")
    (tmp_path / "docs").mkdir()
    config = "site_name: Shop\ntheme: {name: material}\nplugins: [{agentscope: {redact: {patterns: [%s]}}}]\n"
    (tmp_path / "mkdocs.yml").write_text(config % "")
    with server(tmp_path, "mkdocs", "serve", "-a", "127.0.0.1:{port}") as client:
        assert "Marmalade" in client.get(f"runs/{session.id}/").text
        (tmp_path / "mkdocs.yml").write_text(config % "Marmalade")
        eventually(lambda: "Marmalade" not in client.get(f"runs/{session.id}/").text)
        assert "Steady" in client.get(f"runs/{session.id}/").text


def test_serve_works_in_a_home_folder_that_cannot_be_written(tmp_path, monkeypatch):
    trace = Session("Mine").say("ok").write(tmp_path / "traces")
    for variable in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(trace / "home"))
    with server(tmp_path, "agentscope_site", "serve", "traces", "--port", "{port}") as client:
        assert "Mine" in client.get("").text
        refusal = upload(client, "a.jsonl", trace.read_bytes()).json()["error"]
        assert refusal.startswith(f"Nothing could be saved in {trace}/home/")
