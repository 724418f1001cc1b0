from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.run_page.runs import FAILED, PASSED, call, exported, long_run, made_run, story
from tests.sessions import Session
from tests.sites import run_cli, soup


def test_an_export_is_a_summary_unless_content_is_asked_for(tmp_path, visit):
    output = tmp_path / "out" / "run.html"
    assert run_cli("export", story().write(tmp_path), "-o", output).exit_code == 0
    page = visit(output.as_uri() + "?search=ECONNRESET+round_half_up+tidy")
    expect(page.locator("#as-status")).to_have_text("0 of 14 steps")
    expect(page.locator(".banner")).to_contain_text("--include-content")
    expect(page.locator(".files li")).to_have_count(2)
    assert not any(text in output.read_text(encoding="utf-8") for text in ("All tests pass", "tidy", "assert 2.62"))


def test_an_export_with_content_stands_alone(tmp_path, visit):
    output = tmp_path / "out" / "run.html"
    assert run_cli("export", long_run().write(tmp_path), "-o", output, "--include-content").exit_code == 0
    assert list(output.parent.iterdir()) == [output]
    assert soup(output).select("[src], [href]:not([href^='#'], [href^='data:'])") == []
    page = visit(output.as_uri() + "?search=output-of-round-200.", offline=True)
    expect(page.locator(".current .output")).to_have_text("output-of-round-200.")


def test_a_sub_agent_has_its_own_lane_and_a_time_without_a_zone_stays_as_recorded(tmp_path, visit):
    agent = call(1, "agent", target="Run the tests")
    agent.at = datetime(2026, 3, 1, 22, 30)
    agent.children = [call(2, command="pytest", output=FAILED, exit_code=1, status="error")]
    run = made_run(agent, call(3, command="pytest", output=PASSED, exit_code=0))
    page = visit(exported(run, tmp_path) + "?view=evidence", timezone_id="Asia/Tokyo")
    lanes = page.locator(".labels > div")
    expect(lanes).to_have_text(["Main agent", "↳ Run the tests"])
    lane, failure = lanes.nth(1).bounding_box(), page.locator(".canvas .check.is-failed").bounding_box()
    assert lane["y"] < failure["y"] < lane["y"] + lane["height"]
    expect(page.locator("#s-1 time")).to_have_text("22:30:00")
    expect(page.locator("#as-zone")).to_have_text("Times in an unrecorded zone")


def test_an_export_is_redacted(tmp_path):
    token = "ghp_" + "aB3dE5gH7" * 4
    trace = Session().shell("env", f"TOKEN={token}").write(tmp_path)
    run_cli("export", trace, "-o", tmp_path / "run.html", "--include-content")
    html = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert token not in html and "[REDACTED" in html


def test_one_of_several_runs_must_be_chosen(tmp_path):
    first, second = Session("First task").say("Done."), Session("Second task").say("Done.")
    for session in (first, second):
        session.write(tmp_path / "traces")
    arguments = ("export", tmp_path / "traces", "-o", tmp_path / "run.html")
    result = run_cli(*arguments)
    assert result.exit_code == 2 and f"{second.id}  Second task" in result.stderr
    assert run_cli(*arguments, "--run", "zz").exit_code == 1
    assert not (tmp_path / "run.html").exists()
    assert run_cli(*arguments, "--run", second.id[:8]).exit_code == 0
    assert second.id in soup(tmp_path / "run.html").select_one(".source").text


def test_a_run_of_the_configured_traces_is_named_by_the_start_of_its_id(tmp_path):
    wanted = Session("Second task").say("Done.")
    for session in (story(), wanted):
        session.write(tmp_path / "traces")
    (tmp_path / "traces" / "bad.jsonl").write_text("{")
    (tmp_path / "mkdocs.yml").write_text("plugins: [agentscope]\n")
    options = ("-o", tmp_path / "run.html", "--config", tmp_path / "mkdocs.yml")
    result = run_cli("export", "zz", *options)
    assert result.exit_code == 2 and "neither a file nor the start of the id" in result.stderr
    assert run_cli("export", wanted.id[:8].upper(), *options).exit_code == 0
    assert wanted.id in soup(tmp_path / "run.html").select_one(".source").text


@pytest.mark.parametrize(("scheme", "colour"), [("light", "rgb(246, 248, 250)"), ("dark", "rgb(14, 17, 22)")])
def test_an_export_follows_the_systems_scheme(tmp_path, visit, scheme, colour):
    page = visit(exported(made_run(), tmp_path), color_scheme=scheme)
    expect(page.locator(".as-run")).to_have_css("background-color", colour)


def test_a_bad_trace_gets_its_cause_and_no_file(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"hello": 1}\n')
    result = run_cli("export", tmp_path / "bad.jsonl", "-o", tmp_path / "run.html")
    assert result.exit_code == 1 and "bad.jsonl" in result.stderr
    assert not (tmp_path / "run.html").exists()


def test_the_trace_is_never_overwritten(tmp_path):
    trace = story().write(tmp_path)
    before = trace.read_bytes()
    assert run_cli("export", trace, "-o", trace).exit_code == 2
    assert trace.read_bytes() == before
