import re
import time

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agentscope_site.model import FileEdit, Origin
from agentscope_site.publishing.comments import MARKER, reports_of
from agentscope_site.publishing.coverage import pull_coverage
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.packing import tombstone
from agentscope_site.rendering.report_comment import comment_text
from agentscope_site.rendering.report_text import code, prose
from agentscope_site.settings import Settings
from tests.publishing.fake_github import HEAD, REPOSITORY, FakeGitHub
from tests.publishing.helpers import falsely_claimed, small_run, verified
from tests.sessions import Session
from tests.sites import run_cli

HOSTILE = "@octocat #12 GH-3 deadbeef1 www.example.com [a](https://example.com) <img src=x> `` ` **b** :+1: $x$ \\"
EVENT = {"pull_request": {"number": 7, "head": {"repo": {"full_name": REPOSITORY}}}}


def rendered(markdown):
    return BeautifulSoup(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown), "html.parser")


def assert_inert(page):
    """GitHub looks for mentions, references and addresses in all text outside code."""
    for span in page.select("code"):
        span.replace_with(" ")
    assert not re.search(r"[@#<`$\\*]|GH-\d|www\.|://|[0-9a-f]{7}|:\S+:", page.text)


@pytest.fixture
def summarize(tmp_path, github, in_job):
    github.add_pull(7, ["src/cart.py", "src/billing.py", "traces/run.jsonl"])
    (tmp_path / "mkdocs.yml").write_text("site_url: https://example.com/shop/\n")
    trace = falsely_claimed().write(tmp_path)

    def summarize(*flags):
        return run_cli("summarize", "--input", trace, *flags)

    summarize.trace, summarize.job = trace, in_job(EVENT)
    return summarize


def test_the_comment_has_the_verdict_linked_findings_and_coverage(summarize, github):
    assert summarize("--status").stdout == "Created AgentScope summary comment on PR #7.\n"
    (comment,) = github.comments
    assert comment["body"] == f"{MARKER}\n\n{summarize.job.summary.read_text().strip()}"
    page = rendered(comment["body"])
    sections = {heading.text: heading.find_next("ul") for heading in page.select("h3")}
    assert re.search(r"Failed · trust \d+/100", page.text)
    findings = sections["Trace Quality Warnings"].select("li")
    assert {item.code.text for item in findings} == {"unsupported-claim", "failing-checks"}
    assert all(
        item.a["href"].startswith(f"https://example.com/shop/runs/{summarize.trace.stem}/#s-") for item in findings
    )
    assert "test_total" in sections["Verification"].text
    assert sections["Changed Files"].code.text == "src/cart.py"
    assert [item.text[:3] for item in sections["Review Checklist"].select("li")] == ["[x]", "[ ]", "[ ]", "[x]"]
    assert sections["Coverage of This Pull Request"].text.split() == ["src/billing.py"]
    assert page.find("a", string="CI run")["href"] == "https://github.invalid/acme/shop/actions/runs/42"
    assert [(status["sha"], status["state"]) for status in github.statuses] == [(HEAD, "failure")]


def test_several_runs_share_our_comment_even_on_page_three(summarize, github, tmp_path):
    strangers = [github.add_comment(f"{MARKER}\n\nMine", "stranger") for _ in range(210)]
    quoting = github.add_comment(f"<!-- other -->\n\n`{MARKER}`")
    ours = github.add_comment(f"{MARKER}\r\n\r\nOld")
    second = verified().write(tmp_path)
    assert summarize(second).stdout.startswith("Updated")
    assert summarize("--input", second).stdout.startswith("Kept")
    assert github.writes() == ["PATCH"]
    assert "Speed up the cart" in ours["body"] and "Fix the tax rounding" in ours["body"]
    assert not any("cart" in comment["body"] for comment in (*strangers, quoting))


def test_a_persons_token_and_a_marker_of_their_own(summarize, github):
    github.login = "maintainer"
    for flags in ([], [], ["--marker", "<!-- e2e -->", "--compact"]):
        summarize(*flags)
    assert [comment["body"].split("\n")[0] for comment in github.comments] == [MARKER, "<!-- e2e -->"]
    assert "assert 1 == 2" not in github.comments[1]["body"]


@pytest.mark.parametrize(("method", "status"), [("POST", None), ("POST", 502), ("GET", 500), ("PATCH", 404)])
def test_an_uncertain_request_never_doubles_the_comment(summarize, github, method, status):
    if method == "PATCH":
        github.add_comment(MARKER)
    github.fail(method, "1000" if method == "PATCH" else "comments", status)
    assert summarize().exit_code == 0
    assert ["cart" in comment["body"] for comment in github.comments] == [True]


@pytest.mark.parametrize("limit", ["retry-after", "reset", "unstated"])
def test_rate_limits_are_waited_out(summarize, github, waits, limit):
    status, headers, seconds = {
        "retry-after": (403, {"retry_after": 17}, 17),
        "reset": (403, {"x_ratelimit_remaining": 0, "x_ratelimit_reset": int(time.time()) + 200}, 200),
        "unstated": (429, {}, 60),
    }[limit]
    github.fail("POST", "comments", status, **headers)
    assert (summarize().exit_code, len(github.comments)) == (0, 1)
    assert max(waits) == pytest.approx(seconds, rel=0.25)


@pytest.mark.parametrize(
    ("status", "cause"), [(429, "rate limit"), (422, "answered 422"), (403, "needs `pull-requests: write`")]
)
def test_a_lasting_refusal_is_an_error(summarize, github, status, cause):
    github.fail("POST", "comments", status, times=9)
    result = summarize()
    assert (result.exit_code, github.comments) == (1, [])
    assert cause in result.stderr


def test_a_forks_read_only_token_still_gives_the_job_summary(summarize, github, in_job):
    job = in_job({"pull_request": {"number": 7, "head": {"repo": {"full_name": "stranger/shop"}}}})
    github.fail("POST", "comments", 403)
    assert summarize().exit_code == 0
    assert "failing-checks" in job.summary.read_text()


def test_a_next_page_on_another_origin_is_not_asked_for(summarize, github):
    elsewhere = FakeGitHub()
    github.url = elsewhere.url
    for _ in range(101):
        github.add_comment("Hello", "stranger")
    result = summarize()
    elsewhere.close()
    assert (result.exit_code, elsewhere.requests) == (1, [])


def test_what_posting_needs(summarize, github, in_job, monkeypatch):
    in_job({})
    assert "no pull request was found" in summarize().stderr
    monkeypatch.setenv("GITHUB_REF", "refs/pull/7/merge")
    assert "PR #7" in summarize().stdout
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "GITHUB_TOKEN is required" in summarize().stderr
    assert summarize("--dry-run").stdout.startswith("## AgentScope Run Summary\n")


def test_with_no_site_address_there_are_no_links_and_it_says_so(tmp_path):
    text = run_cli("summarize", "--input", falsely_claimed().write(tmp_path), "--dry-run").stdout
    assert rendered(text).select("a") == []
    assert "Steps have no links" in text


def test_an_unreadable_input_is_admitted_in_the_comment(summarize, github):
    assert summarize("missing.jsonl").exit_code == 1
    assert "Runs may be missing" in github.comments[0]["body"]


def test_colour_codes_leave_nothing_behind_in_a_report(tmp_path):
    output = "\x1b]0;pytest\x07\x1b[31m\x1b[1m1 failed\x1b[0m, \x1b[32m2 passed\x1b[0m in 0.1s\n\x1b[0m"
    trace = Session().shell("pytest", output, 1).write(tmp_path)
    assert "  - `1 failed, 2 passed in 0.1s`\n\n" in run_cli("summarize", "--dry-run", "--input", trace).stdout


def test_a_check_without_the_change_is_not_shown_as_a_pass(tmp_path):
    session = Session().edit("src/tax.py").shell("git stash; pytest; git stash pop", "3 passed in 0.1s")
    text = run_cli("summarize", "--dry-run", "--input", session.write(tmp_path)).stdout
    assert ("**Not counted**" in text, "**Passed**" in text) == (True, False)
    assert "- [ ] Verification: no check counts" in text


def test_a_removed_run_gets_no_verdict(tmp_path):
    (tmp_path / "gone.run.json").write_bytes(tombstone(small_run().id))
    text = run_cli("summarize", "--input", tmp_path / "gone.run.json", "--dry-run").stdout
    assert "were removed" in text and "Verdict" not in text


def test_content_summary_holds_for_the_comment(tmp_path):
    session = falsely_claimed().shell("echo PRIVATE", "PRIVATE").shell("pytest", "PRIVATE\n1 failed in 0.1s", 1)
    trace = session.say("PRIVATE: all tests pass.").write(tmp_path)
    assert "PRIVATE" in run_cli("summarize", "--input", trace, "--dry-run").stdout
    (tmp_path / "mkdocs.yml").write_text("plugins: [{agentscope: {content: summary}}]\n")
    text = run_cli("summarize", "--input", trace, "--dry-run").stdout
    assert "PRIVATE" not in text
    assert "failing-checks" in text


def test_trace_text_cannot_mention_link_or_break_out(summarize, github, tmp_path):
    github.add_pull(7, [f"{HOSTILE}\n# x"])
    session = Session(HOSTILE, branch=HOSTILE).edit(f"{HOSTILE}.py").call(HOSTILE, {})
    session.shell(f"pytest -k '{HOSTILE}'", f"</details>\n```\n{HOSTILE}\n1 failed in 0.1s", 1)
    page = rendered(summarize(session.write(tmp_path), "--dry-run").stdout)
    assert "@octocat" in page.text
    assert all(link["href"].startswith(("https://example.com/shop/", "https://github.invalid/")) for link in page("a"))
    assert page.select("img, pre, h1, table") == []
    assert_inert(page)


@given(st.lists(st.sampled_from([*HOSTILE.split(), *"`` ` \n\r\t()!._-|~&1a\x1b\u2028", "\n\n"])).map("".join))
def test_any_text_stays_text(text):
    page = rendered(f"Before {prose(text)} and {code(text)} after")
    assert {tag.name for tag in page.find_all()} == {"p", "code"}
    assert len(page("p")) == 1
    assert_inert(page)


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("It failed (`a.py::b`), twice.", "It failed (`a.py::b`), twice."),
        ("Ran `make a b`; see (x/y.py).", "Ran `make a b`; see (`x/y.py`)."),
    ],
)
def test_punctuation_stays_outside_code(text, markdown):
    assert prose(text) == markdown


def test_a_step_is_linked_once_where_the_sentence_names_it():
    (report,) = reports_of([small_run(steps=3)], Settings(), "https://example.com/")
    sentence = report.sentence("Not `step 3` or step 9, but step 1.", "s-0", "s-1")
    assert sentence.replace(report.url, "") == "Not `step 3` or step 9, but [step 1](#s-0). ([step 2](#s-1))"


def test_several_runs_show_their_verdicts_and_fold_the_rest(summarize, tmp_path):
    page = rendered(summarize(verified().write(tmp_path), "--dry-run").stdout)
    for folded in page.find_all("details", recursive=False):
        folded.decompose()
    assert [item.text.count("Verdict:") for item in page.ol("li")] == [1, 1]
    assert [heading.text for heading in page("h3")] == ["Coverage of This Pull Request"]


def test_long_lists_are_folded_but_not_the_checklist():
    run = small_run(submitted=[FileEdit(path=f"{number}.py") for number in range(11)])
    page = rendered(comment_text(reports_of([run], Settings(), None), None))
    assert [heading.text for heading in page.details("h3")] == ["Verification", "Changed Files"]
    assert page.find("h3", string="Review Checklist").find_parent("details") is None


def test_with_no_check_a_failed_command_is_in_sight(tmp_path):
    trace = Session("Deploy").shell("./deploy", "boom", 7).write(tmp_path)
    page = rendered(run_cli("summarize", "--input", trace, "--dry-run").stdout)
    assert "exit code 7" in page.select_one("details[open]").text


@pytest.mark.parametrize(
    ("address", "linked"),
    [
        (f"https://github.invalid/{REPOSITORY}/actions/runs/5", True),
        (f"https://github.invalid/{REPOSITORY}/commit/../../../other/repo/issues/1", False),
        ("https://github.invalid/other/repo/commit/abc", False),
        ("https://example.com/", False),
    ],
)
def test_a_stored_runs_own_addresses_link_only_to_this_repository(in_job, address, linked):
    in_job(EVENT)
    run = small_run(origin=Origin(commit_url=address, ci_url=address))
    assert (address in comment_text(reports_of([run], Settings(), None), None)) == linked


def test_a_comment_that_is_too_long_loses_detail_but_stays_whole():
    edits = [FileEdit(path=f"{'文' * 150}{number}.py") for number in range(30)]
    runs = [small_run(number, title="题" * 120, submitted=edits) for number in range(80)]
    text = comment_text(reports_of(runs, Settings(), "https://example.com/"), None)
    assert len(f"{MARKER}\n\n{text}".encode()) <= 60_000
    assert "**80 runs**" in text and "30 older runs" in text and "Shortened to fit" in text


@pytest.mark.parametrize(
    ("cwd", "changed", "diff", "untouched"),
    [
        ("~/shop", ["a.py"], ["a.py", "b.py"], ["b.py"]),
        ("~/shop", ["docs/README.md", "/tmp/x/README.md"], ["README.md"], ["README.md"]),
        ("/ci/shop/web", ["a.ts", "/ci/shop/b.py"], ["web/a.ts", "a.ts", "b.py"], ["a.ts"]),
        ("C:\\shop", ["C:\\shop\\src\\a.py"], ["src/a.py"], []),
        (None, ["/testbed/src/a.py"], ["src/a.py", "b.py"], ["b.py"]),
        (None, ["src/a.py"], ["a.py", "src/a.py"], ["a.py"]),
        ("~/shop", ["old.py"], [{"filename": "new.py", "previous_filename": "old.py"}], []),
        ("~/shop", [], ["traces/a.jsonl", "traces.py"], ["traces.py"]),
    ],
)
def test_coverage(github, cwd, changed, diff, untouched):
    github.add_pull(7, diff)
    host = Host(REPOSITORY, None)
    reports = reports_of([small_run(cwd=cwd, submitted=[FileEdit(path=path) for path in changed])], Settings(), None)
    assert pull_coverage(host.pull(7), host.pull_files(7), reports, ["traces"]).untouched == untouched
