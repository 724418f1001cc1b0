"""What `build` does to the folder that it writes to."""

import json
import shutil

import pytest

from tests.sessions import Session
from tests.sites import build_site, contents, run_cli

SESSION = Session("Round the tax").read("a.py").edit("a.py").say("Done")
OWN_FILES = ["CNAME", "src/main.py", "assets/logo.png", "runs/notes/index.html", "runs/2026-03-01-1200/index.html"]


def add_files(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("Mine")
    return dict.fromkeys(names, b"Mine")


def test_build_replaces_only_a_site_of_its_own(tmp_path):
    SESSION.write(tmp_path / "traces")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/plan.txt").write_text("Keep me")
    for output in ("notes", "traces", "."):
        assert run_cli("build", tmp_path / "traces", "-o", tmp_path / output).exit_code == 2
    assert (tmp_path / "notes/plan.txt").exists()
    for _ in range(2):
        assert run_cli("build", tmp_path, "-o", tmp_path / "out", "--strict").exit_code == 0


@pytest.mark.parametrize("is_listed", [True, False], ids=["listed", "as the first release left it"])
def test_a_rebuild_removes_its_own_old_files_and_no_others(tmp_path, is_listed):
    traces = tmp_path / "traces"
    SESSION.write(traces)
    gone, annotated = Session("Gone").say("ok"), Session("Annotated").say("ok")
    old_traces = [gone.write(traces), annotated.write(traces)]
    site = tmp_path / "site"
    if is_listed:
        build_site(traces, tmp_path)
    else:
        add_files(site, ["index.html", "404.html", "runs/index.html", "runs/assets/run.0123456789.js"])
        add_files(site, ["assets/stylesheets/main.01234567.min.css", "runs/search/0123456789abcdef.js"])
        for session in (SESSION, gone, annotated):
            add_files(site / "runs" / session.id, ["outline.js", "details-3.0123abcd.js"])
            (site / "runs" / session.id / "index.html").write_text('<div class="as as-run">')
        (site / ".agentscope-site").touch()
    own = add_files(site, [*OWN_FILES, f"runs/{annotated.id}/notes.txt"])
    for trace in old_traces:
        trace.unlink()
    assert contents(build_site(traces, tmp_path)) == contents(build_site(traces, tmp_path / "cold")) | own
    assert not (site / "runs" / gone.id).exists()


@pytest.mark.parametrize("name", [f"runs/{SESSION.id}/index.html", f"runs/{SESSION.id}"])
def test_a_file_in_the_sites_way_is_named_and_nothing_changes(tmp_path, name):
    Session("First").say("ok").write(tmp_path / "traces")
    site = build_site(tmp_path / "traces", tmp_path)
    add_files(site, [name])
    before = contents(site)
    SESSION.write(tmp_path / "traces")
    result = run_cli("build", tmp_path / "traces", "-o", site)
    assert result.exit_code == 2
    assert f"{site / name} stands where the site would" in result.stderr
    assert contents(site) == before


def test_nothing_outside_the_folder_is_removed_whatever_its_list_says(tmp_path):
    SESSION.write(tmp_path / "traces")
    site = build_site(tmp_path / "traces", tmp_path)
    own = add_files(tmp_path / "beside", ["a", "b", "c"])
    (site / "link").symlink_to(tmp_path / "beside")
    manifest = json.loads((site / ".agentscope-site").read_text())
    manifest["files"] |= dict.fromkeys(["../beside/a", str(tmp_path / "beside/b"), "link/c"], 4)
    (site / ".agentscope-site").write_text(json.dumps(manifest))
    build_site(tmp_path / "traces", tmp_path)
    assert contents(tmp_path / "beside") == own


def test_a_rebuild_leaves_unchanged_files_alone_and_mends_damaged_ones(tmp_path):
    sessions = [Session(f"Task {day}", start=f"2026-03-0{day}T10:00:00Z").say("ok") for day in range(1, 5)]
    for session in sessions:
        session.write(tmp_path / "traces")
    site = build_site(tmp_path / "traces", tmp_path)
    whole = contents(site)
    untouched, edited, deleted, emptied = (site / "runs" / session.id / "index.html" for session in sessions)
    written_at = untouched.stat().st_mtime_ns
    edited.write_bytes(edited.read_bytes().replace(b"Task", b"Tusk"))
    shutil.rmtree(deleted.parent)
    emptied.write_text("")
    assert contents(build_site(tmp_path / "traces", tmp_path)) == whole
    assert untouched.stat().st_mtime_ns == written_at
