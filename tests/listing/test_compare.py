import json

import pytest

from tests.listing.archive import CHINESE, FAILED, FAILING, PASSED, UNTESTED, VERIFIED, tax_edit, write_archive
from tests.sessions import Session
from tests.sites import build_site, run_cli


def cells(page, section):
    return [row.locator("th, td").all_text_contents() for row in page.locator(f"#cmp-{section} tbody tr").all()]


def test_two_runs_chosen_on_the_index_are_compared(small_site, open_ready):
    page = open_ready((small_site / "index.html").as_uri())
    for session in (FAILING, VERIFIED, UNTESTED):
        page.check(f"[data-run='{session.id}'] input")
    page.click("#ix-tray a")
    page.wait_for_selector("#as-compare[data-state=ready]")
    assert page.url.endswith(f"runs/compare.html?a={VERIFIED.id}&b={UNTESTED.id}")
    assert [row[:2] for row in cells(page, "findings")] == [["no-verification", "none"]]
    assert cells(page, "checks") == [["pytest", "passed", "not run"]]
    assert cells(page, "files") == [["src/tax.py", "+1 −1 tests passed after", "+1 −1 no passing test after"]]
    assert ["Duration", "35s", "25s -29%"] in cells(page, "details")
    assert [row[0] for row in cells(page, "steps")] == ["Same", "Same", "Only in A"]
    assert page.inner_text("#cmp-divergence") == (
        "The runs diverge after 2 shared tool calls: A goes on at step 4, B makes no more."
    )
    page.click("#cmp-swap")
    page.get_by_text("Only in B").wait_for()


def test_an_unknown_id_offers_a_choice(open_ready):
    page = open_ready(f"runs/compare.html?a={VERIFIED.id[:8]}&b=../nobody")
    assert "No run in this archive has the id “../nobody”" in page.inner_text("#cmp-b")
    assert "Change the tax" in page.locator("#cmp-b li").first.inner_text()
    page.fill("#cmp-b input", "signed")
    page.click("#cmp-b li button")
    assert page.inner_text("#cmp-divergence") == "The runs diverge at their first tool call."
    assert page.url.endswith(f"b={FAILING.id}")


def test_calls_line_up_again_after_a_difference(open_ready):
    pairs = open_ready().evaluate(
        """() => AgentScope.align(...["abcde", "axcef"].map(run => [...run].map(label => ({ label }))))
            .map(({ a, b, same }) => (a?.label ?? "-") + (same ? "=" : " ") + (b?.label ?? "-"))"""
    )
    assert pairs == ["a=a", "b x", "c=c", "d -", "e=e", "- f"]


def test_nothing_is_green_that_the_runs_own_page_does_not_show_so(tmp_path, open_ready):
    relapsed = Session("Relapse").edit("src/tax.py").shell("pytest", PASSED).shell("pytest", FAILED, exit_code=1)
    stashed = Session("Stash").edit("src/tax.py").shell("git stash && pytest; git stash pop", PASSED)
    for session in (relapsed, stashed):
        session.write(tmp_path / "traces")
    runs = (build_site(tmp_path / "traces", tmp_path) / "runs").as_uri()
    page = open_ready(f"{runs}/compare.html?a={relapsed.id}&b={stashed.id}")
    assert cells(page, "files") == [["src/tax.py", "+1 −1 a test still fails", "+1 −1 no passing test after"]]
    assert cells(page, "checks")[0][2] == "not counted"
    assert page.locator("#cmp-steps td:last-child .is-passed").count() == 0
    assert "(estimate at list prices)" in cells(page, "details")[-1][1]
    page = open_ready(f"{runs}/index.html?file=src/tax.py")
    assert page.inner_text(f"[data-run='{relapsed.id}'] .ix-detail .is-failed") == "a test still fails"


LONG = "pytest " + " ".join(f"tests/billing/test_part_{number}.py" for number in range(4))
MANY_FAILED = "===== 30 failed, 2 passed in 0.10s ====="


def varied(cwd, folder, lines, summary, error, seconds):
    session = Session(cwd=cwd).call("Glob", {"pattern": "*.py", "path": f"{cwd}/src"})
    session.shell("./deploy", f"{cwd}/deploy: timed out after {seconds}s", exit_code=1)
    session.call("Grep", {"pattern": "tax", "path": f"{cwd}/{folder}"})
    session.call("Read", {"file_path": f"{cwd}/src/tax.py", **lines})
    session.shell("pytest", summary, exit_code=1).shell("./release", error, exit_code=1)
    return session.shell(f"{LONG} tests/a.py", FAILED, exit_code=1).shell(f"{LONG} tests/b.py", PASSED)


def test_calls_that_differ_only_in_scope_or_result_are_told_apart(tmp_path, open_ready):
    a = varied("/srv/shop", "src", {"offset": 200, "limit": 30}, FAILED, "no token", 1.5)
    b = varied("/opt/copy", "docs", {}, MANY_FAILED, "no tag", 20.25)
    for session in (a, b):
        session.write(tmp_path / "traces")
    site = build_site(tmp_path / "traces", tmp_path)
    page = open_ready(f"{(site / 'runs/compare.html').as_uri()}?a={a.id}&b={b.id}")
    steps = cells(page, "steps")
    assert [row[0] for row in steps[:6]] == ["Same"] * 2 + ["Different content"] * 2 + ["Different result"] * 2
    assert "path: docs" in steps[2][2] and "offset: 200" in steps[3][1] and "30 failed" in steps[4][2]
    assert "after 2 shared tool calls" in page.inner_text("#cmp-divergence")
    long_checks = [row[:2] for row in cells(page, "checks") if row[0].startswith(LONG)]
    assert long_checks == [[f"{LONG} tests/a.py", "failed"], [f"{LONG} tests/b.py", "passed"]]
    files = [tmp_path / "traces" / f"{session.id}.jsonl" for session in (a, b)]
    assert compared(*files)["divergence"]["shared_calls"] == 2


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_archive(tmp_path / "kept")
    (tmp_path / "mkdocs.yml").write_text("site_name: Shop\nplugins:\n  - agentscope: {traces: [kept]}\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def compared(a, b):
    result = run_cli("compare", a, b, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_command_takes_a_file_or_the_start_of_an_id(project):
    data = compared(f"kept/{VERIFIED.id}.jsonl", UNTESTED.id[:6])
    assert [(data[side]["id"], data[side]["status"]) for side in "ab"] == [
        (VERIFIED.id, "passed"),
        (UNTESTED.id, "warning"),
    ]
    assert data["files"] == {"both": ["src/tax.py"], "only_a": [], "only_b": []}
    divergence = data["divergence"]
    assert (divergence["shared_calls"], divergence["a"]["label"], divergence["b"]) == (2, "pytest", None)


def test_the_same_calls_in_another_folder_do_not_diverge_but_another_edit_does(project):
    twin = tax_edit(Session(cwd="/opt/copy")).shell("pytest", PASSED).write(project)
    other = Session().read("src/tax.py").edit("src/tax.py", new="x = 3").write(project)
    assert compared(VERIFIED.id, twin)["divergence"] is None
    assert compared(VERIFIED.id, other)["divergence"]["shared_calls"] == 1


def test_the_terminal_shows_both_sides_without_control_codes(project):
    noisy = tax_edit(Session()).shell("echo \x1b]0;owned\x07").write(project)
    output = run_cli("compare", VERIFIED.id, noisy, env={"COLUMNS": "140"}).stdout
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "pytest passed not run" in lines
    assert "The runs diverge after 2 shared tool calls:" in lines
    assert lines[-1].startswith("4. shell pytest (passed: 3 passed) 4. shell echo")
    assert "\x1b" not in output and "\x07" not in output


def test_wide_characters_keep_the_columns_straight(project):
    _, titles, run_ids = run_cli("compare", CHINESE.id, VERIFIED.id, env={"COLUMNS": "140"}).stdout.splitlines()[:3]
    assert titles.index("Round") + len("修复登录超时的问题") == run_ids.index(VERIFIED.id)


def test_a_failure_that_was_cleared_says_so(project):
    fixed = Session().shell("pytest -x", FAILED, exit_code=1).edit("src/tax.py").shell("pytest", PASSED)
    assert "failed, cleared later" in run_cli("compare", VERIFIED.id, fixed.write(project)).stdout


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("missing.jsonl", 2, "neither a file nor the start of the id"),
        ("", 2, "neither a file nor the start of the id"),
        ("kept", 2, "names 5 runs"),
        ("kept/broken.jsonl", 1, "Problem: "),
    ],
)
def test_a_name_that_gives_no_single_run_is_explained(project, name, code, cause):
    result = run_cli("compare", VERIFIED.id, name)
    assert (result.exit_code, result.stdout) == (code, "")
    assert cause in result.stderr
