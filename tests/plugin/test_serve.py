"""Real servers on loopback: live changes, and the import endpoint."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import httpx
import pytest
from playwright.sync_api import expect

from tests.sessions import Session
from tests.sites import contents


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def expect_landing(page, session):
    # Live reload can abort the first attempt to leave, which `wait_for_url` would take for a failure.
    expect(page.locator(".as-run h1")).to_contain_text(session.rows[0]["message"]["content"], timeout=60_000)
    page.wait_for_load_state()
    assert page.url.endswith(f"/runs/{session.id}/index.html")


@contextmanager
def server(folder, *arguments, base=""):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([sys.executable, "-m", *(a.format(port=port) for a in arguments)], cwd=folder)
    origin = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(is_up)
        headers = {"Origin": origin, "X-AgentScope-Import": "1"}
        with httpx.Client(base_url=f"{origin}/{base}", headers=headers, timeout=90, trust_env=False) as client:
            yield client
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "docs").mkdir()
    (root / "docs/index.md").write_text("# Handbook\n")
    (root / "mkdocs.yml").write_text(
        "site_name: Shop\nsite_url: https://shop.invalid/hand/\n"
        "theme: {name: material, font: false}\nplugins: [agentscope]\n"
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
