"""What the analysis found, as the page shows it. Nothing may contradict the verdict."""

from agentscope_site.model import FileEdit, ModelUsage, Origin, Step, Tokens
from tests.run_page.runs import FAILED, PASSED, call, made_run, parsed, words


def edit(number, path, diff="-x = 1\n+x = 2"):
    return call(number, "edit", edits=[FileEdit(path=path, diff=diff)])


def passing(number, command="pytest"):
    return call(number, command=command, output=PASSED, exit_code=0)


def failing(number):
    return call(number, command="pytest", output=FAILED, exit_code=1, status="error")


def say(number, text):
    return Step(id=f"s-{number}", kind="message", text=text)


def badges(page):
    return {row.bdi.text: row.select_one(".as-badge").text for row in page.select(".files li")}


def test_each_file_says_which_check_reached_it_or_that_none_did():
    page = parsed(made_run(edit(1, "src/tax.py"), edit(2, "src/cart.rs"), passing(3)))
    assert badges(page) == {"src/cart.rs": "unverified", "src/tax.py": "verified"}
    assert page.select_one(".files a:has(.is-passed)")["href"] == "#s-3"
    missed, reached = (words(standing) for standing in page.select(".standing"))
    assert "no passing test after its last edit: " in missed
    assert "Tests passed at step 3" in reached and "pytest reached it: " in reached


def test_a_file_is_not_green_while_a_failure_stands_against_it():
    page = parsed(made_run(edit(1, "src/tax.py"), passing(2), failing(3)))
    assert badges(page) == {"src/tax.py": "failing"}
    assert "pytest failed at step 3, and was never cleared" in words(page.select_one(".standing"))


def test_a_changed_expectation_is_on_the_first_screen_and_a_fix_is_not():
    bent = edit(3, "tests/test_tax.py", " def test_half():\n-    assert tax(5) == 2.63\n+    assert tax(5) == 2.62")
    page = parsed(made_run(edit(1, "src/tax.py"), failing(2), bent, passing(4)))
    mend = page.select_one(".verdict .to-review li")
    assert mend.select_one(".as-badge").text == "expectation changed"
    assert "2.63" in mend.select_one("del").text and "2.62" in mend.ins.text
    page = parsed(made_run(failing(1), edit(2, "src/tax.py"), passing(3)))
    assert page.select(".to-review") == []
    assert page.select_one(".mends .as-badge").text == "code changed"


def test_a_suppression_is_on_the_first_screen_once():
    output = "a.py:1:8: F401 `os` imported but unused\nFound 1 error."
    page = parsed(
        made_run(
            call(1, command="ruff check .", output=output, exit_code=1, status="error"),
            edit(2, "a.py", "-import os\n+import os  # noqa: F401"),
            call(3, command="ruff check .", output="All checks passed!", exit_code=0),
        )
    )
    assert len([item for item in page.select(".verdict li") if "noqa" in item.text]) == 1
    assert page.select_one(".mends .as-badge").text == "suppressed"


def test_every_claim_is_listed_and_an_overtaken_one_is_not_green():
    page = parsed(made_run(passing(1), say(2, "All tests pass."), edit(3, "a.py"), passing(4), say(5, "Tests pass.")))
    shown = [(badge.text, "is-passed" in badge["class"]) for badge in page.select(".claims .as-badge")]
    assert shown == [("overtaken", False), ("supported", True)]


def test_an_edit_that_did_not_count_is_listed_with_its_reason():
    page = parsed(made_run(edit(1, "/tmp/try.py"), cwd="/srv/shop"))
    row = words(page.select_one(".uncounted td"))
    assert row.startswith("/tmp/try.py") and "temporary" in row and row.endswith("step 1")


def test_a_pass_does_not_hide_a_failure_on_its_line():
    output = f"{PASSED}\nerror: Your local changes would be overwritten by merge"
    page = parsed(
        made_run(call(1, command="pytest | tail -5; git stash pop", output=output, exit_code=1, status="error"))
    )
    assert page.select_one("#s-1.failed summary em.is-failed").text == "git stash pop: exit 1, but the test passed"


def test_a_check_under_a_stash_is_neither_green_nor_the_last_check():
    page = parsed(made_run(edit(1, "a.py"), passing(2, "git stash && pytest | tail -5; git stash pop")))
    assert page.select("#s-2 .is-passed") == []
    assert page.select_one(".checks .as-badge").text == "test not counted"
    assert page.select(".last-check .as-badge") == []


def test_a_prompt_is_green_only_if_its_turn_ended_so():
    def prompt(number):
        return Step(id=f"s-{number}", kind="prompt", text="Go on")

    lint = call(4, command="ruff check .", output="All checks passed!", exit_code=0)
    turns = [
        [prompt(1), edit(2, "a.py"), failing(3), lint],
        [prompt(5), passing(6), edit(7, "a.py")],
        [prompt(8), failing(9), edit(10, "a.py"), passing(11), edit(12, "README.md")],
        [prompt(13)],
    ]
    page = parsed(made_run(*(step for turn in turns for step in turn)))
    assert [words(note) for note in page.select(".outline small")] == [
        "4 steps · 1 file test failed",
        "3 steps · 1 file edited after the test",
        "5 steps · 2 files test passed",
        "1 step",
    ]


def test_the_heading_marks_an_estimated_cost_and_names_the_publisher():
    usage = ModelUsage(model="claude-sonnet-4-5", input=100_000, output=10_000)
    facts = words(
        parsed(made_run(tokens=Tokens(by_model=[usage]), origin=Origin(publisher="dev"))).select_one(".facts")
    )
    assert "~$0.45 (estimate at list prices)" in facts and "published by dev" in facts
    assert "estimate" not in words(parsed(made_run(cost_usd=0.125)).select_one(".facts"))
