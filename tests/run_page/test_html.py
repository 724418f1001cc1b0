"""The page as it is without JavaScript."""

import re
from dataclasses import replace
from datetime import datetime

from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.result import Code, Moment, Text
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Benchmark, FileEdit, Notice, Origin, SelfReport, Step, Tokens
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.run_page.render import render_run
from tests.run_page.runs import FAILED, PASSED, call, made_run, parsed, render, words
from tests.sites import soup


def numbered(page, number):
    return next(step for step in page.select(".step") if step.a.text == str(number))


def test_the_first_screen_links_its_verdict_claim_and_check_to_their_steps(story_file):
    page = soup(story_file)
    assert page.select_one(".verdict .sentence a")["href"][1:] in {step["id"] for step in page.select(".step")}
    assert page.select_one(".findings li") is not None
    assert "Fix the tax rounding" in words(page.select_one(".task p"))
    assert "All tests pass" in words(page.select_one(".claim blockquote"))
    assert page.select_one(".last-check a")["href"] == numbered(page, 7).a["href"]
    assert words(page.select_one(".last-check pre")) == "3 passed in 0.10s"
    files = [(row.bdi.text, row.select_one(".as-badge").text) for row in page.select(".files li")]
    assert files == [("src/cart.py", "unverified"), ("src/tax.py", "verified")]


def test_the_score_is_100_less_the_points_shown(story_file):
    page = soup(story_file)
    points = [int(cell.text[1:]) for cell in page.select(".findings li > b")]
    assert page.select_one(".score b").text == f"{100 - sum(points)}/100"


def test_the_timeline_is_grouped_by_prompt_and_folds_reads(story_file):
    page = soup(story_file)
    turns = [[int(step.a.text) for step in turn.select(".step")] for turn in page.select(".turn")]
    assert turns == [list(range(1, 9)), list(range(9, 15))]
    assert page.select_one(".fold > summary").text == "3 reads: tax.py, rates.py, cart.py"
    assert [part.text for part in numbered(page, 6).summary.select("b, code, ins, del")] == [
        "Edit",
        "src/tax.py",
        "+1",
        "−1",
    ]


def test_a_failure_shows_its_colours_stage_and_recovery(story_file):
    page = soup(story_file)
    failure = numbered(page, 5)
    assert "failed" in failure["class"]
    assert failure.select_one(".output .red").text == "1 failed"
    assert "Failed at the verification stage; recovered at step 7." in words(failure)
    assert re.search(r"(low|medium|high) risk: \w", words(failure))


def test_long_output_is_in_a_side_file_and_every_link_has_its_step(story_file):
    page = soup(story_file)
    assert "second line" not in page.text
    assert len(list(story_file.parent.glob("details-*.js"))) == 1
    ids = [node["id"] for node in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"][1:] for link in page.select(".as-run a[href^='#']")} <= set(ids)


def test_a_long_run_keeps_its_ends_and_cited_steps_in_the_page(long_file):
    page = soup(long_file)
    inline = [int(step.a.text) for step in page.select(".step")]
    left_out = [n for gap in page.select(".gap") for n in range(int(gap["data-first"]), int(gap["data-last"]) + 1)]
    assert sorted(inline + left_out) == list(range(1, 1502))
    assert {1, 755, 1501} <= set(inline) and len(inline) < 300
    assert all(page.find(id=link["href"][1:]) for link in page.select(".verdict a"))


def test_a_sentence_links_the_steps_that_it_names_and_sets_commands_as_code():
    run = made_run(call(1, command="ls"), call(2, command="ls"))
    verdict = Text(Code("echo step 1 <b>"), " ran at ", Moment(2, 0, "s-2"), ", not step 12.")
    analysis = replace(assess(run, TrustSettings()), verdict=verdict, verdict_step="s-2")
    page = BeautifulSoup(render_run(run, analysis, environment(), "full").body, "html.parser")
    assert page.select_one(".sentence").decode_contents() == (
        '<code>echo step 1 &lt;b&gt;</code> ran at <a href="#s-2">step 2</a>, not step 12.'
    )


def test_a_title_sets_its_code_as_code():
    heading = parsed(made_run(call(1, command="ls"), title="Rename `<b>` to `strong`")).h1
    assert heading.text == "Rename <b> to strong"
    assert [code.text for code in heading.select("code")] == ["<b>", "strong"]


def test_a_small_run_has_no_side_file():
    page = render(made_run(call(1, command="pytest", output=PASSED)))
    assert page.files == {} and "3 passed" in page.body


def test_huge_output_shows_its_head_and_tail_and_the_size_between():
    output = "HEAD\n" + "noise\n" * 500_000 + "1 failed in 2s"
    run = made_run(call(1, command="pytest", output=output))
    assert sum(map(len, render(run).files.values())) < 5_000
    shown = parsed(run, "shrunk").select_one(".output")
    assert shown.text.startswith("HEAD") and shown.text.endswith("1 failed in 2s")
    assert re.fullmatch(r"2,999,\d{3} characters omitted \(3.0 MB\)", shown.select_one(".omitted").text)


def test_a_sub_agents_steps_nest_under_its_call_and_its_failure_is_in_view():
    agent = call(1, "agent", target="Run the tests")
    agent.children = [call(2, command="pytest", output=FAILED, exit_code=1, status="error")]
    page = parsed(made_run(agent, call(3, command="ls")))
    assert page.select_one("#s-1 .nested[open] #s-2.failed")
    assert page.select_one("#s-3 > a").text == "3"


def test_what_the_trace_says_of_itself_is_labelled():
    step = call(1, command="ls")
    step.trace_id, step.span_id, step.notes = "4bf92f35", "00f067aa", ["Checked by eye"]
    origin = Origin(
        pr=7, pr_url="https://git.example/pull/7", commit="abcdef0123", ci_url="https://ci.example/1", from_fork=True
    )
    page = parsed(
        made_run(
            step,
            origin=origin,
            tokens=Tokens(input=1200, estimated=True),
            self_report=SelfReport(status="passed", score=0),
            benchmark=Benchmark(name="SWE-bench", reward=0),
            notices=[Notice(message="The line is cut short.", line=12)],
            redactions=3,
            started_at=datetime.fromisoformat("2026-03-02T07:30:00+09:00"),
        )
    )
    for text in (
        "estimated tokens 1,200 in",
        "Self-reported by the trace, and not used for the score: status passed, score 0.",
        "The benchmark's own verdict (SWE-bench), not used for the score: reward 0.",
        "Line 12 of the trace: The line is cut short.",
        "3 redactions",
        "Supplied by a fork.",
        "commit abcdef0",
        "trace 4bf92f35",
        "span 00f067aa",
        "Checked by eye",
        "2026-03-01 22:30 UTC",
    ):
        assert text in words(page)
    assert {link.text: link["href"] for link in page.select("a[href^=https]")} == {
        "PR #7": origin.pr_url,
        "CI run": origin.ci_url,
    }


def test_what_is_not_recorded_is_not_shown():
    page = parsed(made_run())
    assert [item.text for item in page.select_one(".facts").select("li")] == ["agent", "0 steps"]
    assert "not scored" in words(page.select_one(".score"))


def test_a_trace_that_was_partly_understood_is_not_said_to_have_no_check():
    page = parsed(made_run(notices=[Notice(message="1 record was not understood.", hides_activity=True)]))
    assert "in the part of the trace that was understood" in words(page.select_one(".last-check"))


def test_a_shell_edit_names_its_file_and_a_time_without_a_date_is_shown():
    step = call(1, command="sed -i s/a/b/ src/tax.py", exit_code=0)
    step.time_of_day = "18:41:12"
    line = parsed(made_run(step)).select_one("#s-1 summary")
    assert (line.em.text, line.time.text) == ("changed tax.py", "18:41:12")


def test_a_removed_run_shows_only_its_notice():
    page = parsed(made_run(format="removed", notices=[Notice(message="This run was removed.")]))
    assert words(page) == "← All runs A task This run was removed."


def test_a_change_that_needs_no_test_is_not_called_unverified():
    page = parsed(made_run(call(1, "edit", edits=[FileEdit(path="README.md", diff="+x")])))
    assert [badge.text for badge in page.select(".files .as-badge, .file .as-badge")] == ["prose", "prose"]


def test_an_edit_that_failed_does_not_look_applied():
    page = parsed(made_run(call(1, "edit", status="denied", edits=[FileEdit(path="a.py", diff="+x")])))
    assert page.select("#s-1 summary ins") == []
    assert "denied" in page.select_one("#s-1 summary").text and "not recorded as applied" in page.text


def test_the_final_patch_is_in_the_changes():
    page = parsed(made_run(submitted=[FileEdit(path="a.py", diff="-x\n+y")]))
    assert page.select_one("#as-changes .patch ins").text == "+y"


def test_a_shrunk_page_is_small_keeps_the_cited_steps_and_says_so():
    steps = [call(number, command=f"echo {number}", output="x" * 999) for number in range(1, 400)]
    steps[200] = call(201, command="pytest", output=FAILED, exit_code=1, status="error")
    page = render(made_run(*steps), "shrunk")
    html = BeautifulSoup(page.body, "html.parser")
    assert page.files == {} and len(page.body) < 5_000
    assert [step["id"] for step in html.select(".step")] == ["s-201"]
    assert {link["href"] for link in html.select("a[href^='#']")} == {"#s-201"}
    assert "Shortened to fit the site's size budget" in html.text


def test_a_site_can_fill_the_footer(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "footer.html").write_text("<p>{{ run.title }} is {{ analysis.status }}</p>")
    assert "<p>&lt;b&gt; is unassessed</p>" in render(made_run(title="<b>"), env=environment(tmp_path)).body


PIECES = [
    "<img src=x>",
    "</pre>",
    "<!--",
    '"',
    "'",
    "`",
    "**",
    "\n",
    "\r",
    "\x1b[31m",
    "\x1b]0;",
    "\x1b[",
    "\x00",
    "+",
    "![a](",
    ")",
    "<!--neighbours-->",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join), st.sampled_from(["full", "shrunk"]))
def test_trace_text_stays_text(text, view):
    edit = FileEdit(path=text, diff=text, moved_from=text)
    steps = [
        Step(id=f"s-{kind}", kind=kind, text=text, notes=[text], span_id=text)
        for kind in ("prompt", "message", "event")
    ]
    steps += [call(1, "edit", edits=[edit], arguments=text, cwd=text), call(2, command=f"pytest # {text}", output=text)]
    run = made_run(
        *steps, title=text, agent=text, branch=text, source=text, submitted=[edit], notices=[Notice(message=text)]
    )
    body = render(run, view).body
    page = BeautifulSoup(body, "html.parser")
    assert page.select("img") == [] and page.select_one(".as-run > .source")
    assert re.findall("<!--.*?-->", body) == ["<!--pulls-->", "<!--neighbours-->"]
    assert {name for figure in page.select("figure") for name in figure.attrs} == set()
    assert not re.search(r"[\x00-\x08\x0b-\x1f]", body)


def test_a_very_long_sub_agent_is_split_like_the_run_itself():
    agent = call(1, "agent", target="Read everything")
    agent.children = [call(number, "read", target=f"m{number}.py") for number in range(2, 1002)]
    page = parsed(made_run(agent))
    gaps = [range(int(gap["data-first"]), int(gap["data-last"]) + 1) for gap in page.select("#s-1 .gap")]
    assert gaps and max(map(len, gaps)) <= 200
    assert len(page.select(".step")) + sum(map(len, gaps)) == 1001
