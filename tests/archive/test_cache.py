import os
import random
import re
import shutil
import subprocess
import sys
import time

import pytest

from agentscope_site.archive import current, entries
from tests.sessions import Session
from tests.sites import build_site, contents, run_cli, soup


@pytest.fixture
def project(tmp_path, monkeypatch):
    for day in (1, 2, 3):
        session = Session(f"Task {day}", start=f"2026-03-0{day}T10:00:00Z").read("a.py").edit("a.py")
        session.shell("cat .env", "DB_PASSWORD=fig4lime9").say(f"Words {day}").write(
            tmp_path / "traces", f"{day}.jsonl"
        )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def files_read(*flags):
    result = run_cli("build", "traces", "-o", "site", "--cache-dir", "cache", *flags)
    assert result.exit_code == 0, result.output
    return int(re.search(r"read (\d+) new", result.stderr)[1])


def assert_same_as_cold(project, *flags):
    shutil.rmtree(project / "cold", ignore_errors=True)
    assert contents(project / "site") == contents(build_site("traces", project / "cold", *flags))


def test_only_changed_files_are_read_and_the_site_is_a_cold_one(project):
    assert [files_read(), files_read()] == [3, 0]
    Session("New", start="2026-03-02T12:00:00Z").say("ok").write(project / "traces")
    (project / "traces/1.jsonl").unlink()
    edited = project / "traces/3.jsonl"
    before = edited.stat()
    edited.write_text(edited.read_text().replace("Words 3", "Words 4"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files_read() == 2
    assert_same_as_cold(project)
    assert not any(b"Words 1" in data for data in contents(project / "cache").values())


def test_the_cache_survives_a_fresh_checkout_elsewhere(project, tmp_path_factory, monkeypatch):
    files_read()
    checkout = tmp_path_factory.mktemp("checkout")
    shutil.copytree(project, checkout, dirs_exist_ok=True, copy_function=shutil.copyfile)
    monkeypatch.chdir(checkout)
    assert files_read() == 0


def test_settings_and_named_values_are_part_of_the_key(project, monkeypatch):
    (project / "mkdocs.yml").write_text("plugins: [{agentscope: {redact: {env: [CODE_NAME]}}}]")
    files_read()
    monkeypatch.setenv("CODE_NAME", "Words 2")
    assert files_read() == 3
    assert not any(b"Words 2" in data for data in contents(project / "cache").values())
    assert files_read("--content", "summary") == 3


def test_a_sub_agent_file_that_arrives_later_is_seen(project):
    parent = Session("Delegate").call("Task", {"prompt": "Look around"}, "Done")
    parent.rows[-1]["toolUseResult"] = {"agentId": "a1"}
    parent.write(project / "traces")
    files_read()
    child = Session("Look around").shell("echo from-the-child")
    for row in child.rows:
        row |= {"sessionId": parent.id, "isSidechain": True, "agentId": "a1"}
    child.write(project / "traces" / parent.id / "subagents", "agent-a1.jsonl")
    files_read()
    assert "from-the-child" in soup(project / "site/runs" / parent.id / "index.html").get_text()
    assert_same_as_cold(project)


def test_the_cache_holds_only_redacted_data(project):
    files_read()
    stored = b"".join(contents(project / "cache").values())
    assert b"Words 1" in stored
    assert b"fig4lime9" not in stored


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-20], lambda data: data.replace(b"Task", b"Tusk"), lambda data: data[::-1]],
    ids=["emptied", "cut", "altered", "scrambled"],
)
def test_a_damaged_cache_gives_the_right_site(project, damage):
    files_read()
    right = contents(project / "site")
    for entry in (project / "cache").rglob("*.entry"):
        entry.write_bytes(damage(entry.read_bytes()))
    files_read()
    assert contents(project / "site") == right


def test_a_trace_that_grows_while_it_is_read_is_read_again(project, monkeypatch):
    session = Session("Live").say("First")
    live, load = session.write(project / "traces"), entries.load

    def load_then_grow(file, redactor):
        reading = load(file, redactor)
        if file.path.name == live.name and len(session.rows) == 2:
            time.sleep(0.02)  # file times are coarse
            session.say("Second").write(project / "traces")
        return reading

    monkeypatch.setattr(entries, "load", load_then_grow)
    assert [files_read(), files_read()] == [4, 1]
    assert_same_as_cold(project)


def start_build(*flags):
    command = [sys.executable, "-m", "agentscope_site", "build", "traces", "--cache-dir", "cache", *flags]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def test_builds_at_once_share_a_cache_and_each_get_their_own_site(project):
    builds = [start_build("-o", "site"), start_build("-o", "short", "--content", "summary"), start_build("-o", "site")]
    assert [build.wait(120) for build in builds] == [0, 0, 0]
    assert_same_as_cold(project)
    assert contents(project / "short") == contents(build_site("traces", project / "other", "--content", "summary"))


def test_a_killed_build_leaves_the_old_site_and_a_usable_cache(project):
    files_read()
    old = contents(project / "site")
    for number in range(100):
        Session(f"More {number}").edit("a.py").write(project / "traces")
    build = start_build("-o", "site")
    while len(list((project / "cache").rglob("*.entry"))) < 10 and build.poll() is None:
        time.sleep(0.005)
    build.kill()
    build.wait()
    assert contents(project / "site") == old
    assert files_read() < 100
    assert_same_as_cold(project)


def test_workers_build_the_same_site(project, monkeypatch):
    monkeypatch.setattr(current, "SMALL_BATCH_BYTES", 0)
    files_read()
    monkeypatch.setattr(current, "SMALL_BATCH_BYTES", 10**9)
    assert_same_as_cold(project)


def test_past_the_budget_the_oldest_runs_shrink_and_keep_their_cited_steps(tmp_path):
    sessions = [Session(f"Task {day}", start=f"2026-03-0{day}T10:00:00Z") for day in range(1, 7)]
    noise = random.Random(1)
    for session in sessions:
        for _ in range(30):
            session.shell("ls", noise.randbytes(2000).hex())
        session.read("a.py").edit("a.py").shell("pytest", "1 failed in 0.1s", 1).write(tmp_path / "traces")
    traces = contents(tmp_path / "traces")
    whole = contents(build_site(tmp_path / "traces", tmp_path))
    limit = sum(map(len, whole.values())) - 100_000
    result = run_cli("build", tmp_path / "traces", "-o", tmp_path / "small", "--strict", "--max-site-mb", limit / 1e6)
    small = contents(tmp_path / "small")
    assert result.exit_code == 0
    assert sum(map(len, small.values())) <= limit
    assert "shortened the oldest 2 runs" in result.stderr
    pages = [f"runs/{session.id}/index.html" for session in sessions]
    assert [small[page] == whole[page] for page in pages] == [False] * 2 + [True] * 4
    page = soup(tmp_path / "small" / pages[0])
    links = [link["href"] for link in page.select('a[href^="#s-"]')]
    assert links
    assert all(page.select_one(link) for link in links)
    assert contents(tmp_path / "traces") == traces


@pytest.mark.parametrize("flags", [["--cache-dir", "file/cache"], [], ["--strict"]])
def test_a_cache_that_cannot_be_written_costs_one_warning_and_no_run(project, monkeypatch, flags):
    (project / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "file/cache"))
    result = run_cli("build", "traces", "-o", "site", *flags)
    assert result.exit_code == 0
    [warning] = [line for line in result.stderr.splitlines() if "file/cache" in line]
    assert "Not a directory" in warning
    assert_same_as_cold(project)


@pytest.mark.parametrize("small_batch", [0, 10**9], ids=["in workers", "here"])
def test_a_write_that_fails_stops_the_build_with_its_cause_and_keeps_the_old_site(project, small_batch):
    files_read()
    old = contents(project / "site")
    large, noise = Session("Large"), random.Random(1)
    for _ in range(100):
        large.shell("ls", noise.randbytes(3000).hex(" ", 4))
    large.write(project / "traces")
    # A limit on the size of files fails a write just as a full disk does.
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000));"
        f"from agentscope_site.archive import current; current.SMALL_BATCH_BYTES = {small_batch};"
        "from agentscope_site.cli.main import main; main()"
    )
    command = [sys.executable, "-B", "-c", script, "build", "traces", "-o", "site", "--cache-dir", "cache"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert re.search(r"cache/agentscope: File too large", result.stderr)
    assert "Traceback" not in result.stderr
    assert contents(project / "site") == old
    assert not list((project / "cache").rglob("*.tmp"))
