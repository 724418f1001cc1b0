"""Each state of a file, and the status that follows."""

import pytest

from tests.review.clones import PLAIN_TAX, PLAIN_TOTAL, ROUNDED_TAX, SAFE_TOTAL


def only_tax(status, state):
    return status, {"src/tax.py": state}


def test_tested(clone):
    clone.agent().change().green().done()
    assert clone.judge() == only_tax("passed", "tested")


def test_untested_when_the_pass_came_before_the_change(clone):
    clone.agent().green().change().done()
    assert clone.judge() == only_tax("warning", "untested")


def test_untested_when_the_pass_was_of_another_language(clone):
    clone.agent().change().shell("go test ./...", "ok  \texample.com/shop/cart\t0.011s").done()
    assert clone.judge() == only_tax("warning", "untested")


def test_a_lint_is_no_test(clone):
    clone.agent().change().shell("ruff check .", "All checks passed!").done()
    assert clone.judge() == only_tax("warning", "untested")


def test_failing(clone):
    clone.agent().change().red().done()
    assert clone.judge() == only_tax("failed", "failing")


def test_a_failure_that_the_run_mended_is_gone(clone):
    clone.agent().change().red().change(old="ndigits=2", new="ndigits=3").green().done()
    assert clone.judge() == only_tax("passed", "tested")


def test_the_verdict_does_not_say_that_a_failed_check_passed(clone):
    agent = clone.agent().change().change_cart().red()
    agent.change(old="ndigits=2", new="ndigits=3").green("pytest tests/test_tax.py").done()
    assert clone.judge() == ("passed", {"src/tax.py": "tested", "src/cart.py": "tested"})
    assert clone.review()["verdict"].startswith("Tests ran after the last change to all 2 files, and what failed")


def test_code_pushed_after_a_tested_session(clone):
    clone.agent().change().green().done()
    clone.commit()
    clone.replace("src/tax.py", "RATE = 0.2", "RATE = 0.25")
    clone.replace("src/cart.py", PLAIN_TOTAL, SAFE_TOTAL)
    assert clone.judge() == ("warning", {"src/tax.py": "changed-since", "src/cart.py": "unrecorded"})


def test_prose_lock_files_and_comments_are_exempt(clone):
    clone.agent().change().green().change("src/cart.py", "def total", "# Of one order.\ndef total").done()
    clone.write("README.md", "# The shop\n")
    clone.write("uv.lock", "version = 1\n")
    exempt = dict.fromkeys(["README.md", "uv.lock", "src/cart.py"], "exempt")
    assert clone.judge() == ("passed", {"src/tax.py": "tested", **exempt})


def test_a_comment_from_outside_the_runs_needs_no_test(clone):
    clone.agent().change(new=f"    # To the cent.\n{ROUNDED_TAX}").green().done()
    clone.replace("src/tax.py", "To the cent.", "To the penny.")
    clone.replace("src/cart.py", "def total", "# Of one order.\ndef total")
    assert clone.judge() == ("passed", {"src/tax.py": "tested", "src/cart.py": "exempt"})


@pytest.mark.parametrize("new", ["/*\ncheck(order);\n*/", "// check(order);", "//go:build ignore\ncheck(order);"])
def test_a_comment_that_changes_the_code_needs_one(clone, new):
    clone.agent().create("src/pay.go", "load(order);\ncheck(order);\npay(order);\n").shell("make test").done()
    clone.replace("src/pay.go", "check(order);", new)
    assert clone.judge()[1] == {"src/pay.go": "changed-since"}


@pytest.mark.parametrize(("line", "status"), [(ROUNDED_TAX, "passed"), ("    return rates.of(net_amount)", "warning")])
def test_a_file_that_was_tested_along_and_never_added_is_named(clone, line, status):
    clone.agent().change(new=line).create("src/rates.py", "RATES = load_rates()\n").green().done()
    clone.commit()
    assert clone.review()["findings"] == []
    clone.git("rm", "-q", "src/rates.py")
    assert clone.judge() == only_tax(status, "tested")
    [finding] = clone.review()["findings"]
    assert (finding["rule"], "`src/rates.py`" in finding["message"]) == ("left-out", True)


def test_with_no_runs_it_is_unassessed(clone):
    clone.replace("src/tax.py", PLAIN_TAX, ROUNDED_TAX)
    assert clone.judge() == only_tax("unassessed", "unrecorded")


@pytest.mark.parametrize("branch", ["other", "feature"])
def test_a_session_that_wrote_other_code_counts_for_nothing(clone, branch):
    clone.agent(branch=branch).edit("src/cart.py", PLAIN_TOTAL, SAFE_TOTAL).green().done()
    clone.replace("src/tax.py", PLAIN_TAX, ROUNDED_TAX)
    assert clone.judge() == only_tax("unassessed", "unrecorded")
    assert clone.review()["runs"] == []


def test_a_failed_edit_wrote_nothing(clone):
    edit = {"file_path": f"{clone.folder}/src/tax.py", "old_string": PLAIN_TAX, "new_string": ROUNDED_TAX}
    clone.agent().call("Edit", edit, "String to replace not found in file.", error=True).green().done()
    clone.replace("src/tax.py", PLAIN_TAX, ROUNDED_TAX)
    assert clone.judge() == only_tax("unassessed", "unrecorded")


def test_a_pass_after_edits_that_were_not_committed_does_not_count(clone):
    clone.agent().change().edit("src/tax.py", "RATE = 0.2", "RATE = load_rate()").green().done()
    assert clone.judge() == only_tax("warning", "untested")


def test_a_failure_that_only_uncommitted_edits_mended_stands(clone):
    clone.agent().change().red().edit("src/tax.py", "RATE = 0.2", "RATE = load_rate()").green().done()
    assert clone.judge() == only_tax("failed", "failing")


def test_a_pass_with_the_change_stashed_does_not_count(clone):
    clone.agent().change().shell("git stash", "Saved working directory").green().shell("git stash pop").done()
    assert clone.judge() == only_tax("warning", "untested")


def test_a_later_run_that_tests_clears_an_untested_one(clone):
    clone.agent().change().say("Done. All tests pass.")
    assert clone.judge() == only_tax("warning", "untested")
    test = "from src.tax import tax\n\n\ndef test_half():\n    assert tax(0.125) == 0.03\n"
    clone.agent("Add tests").create("tests/test_tax.py", test).green().done()
    assert clone.judge() == ("passed", {"src/tax.py": "tested", "tests/test_tax.py": "tested"})
    assert [each for each in clone.review()["findings"] if each["severity"] != "low"] == []


def test_a_later_run_clears_a_failure_and_a_third_brings_one_back(clone):
    clone.agent().change().red().done()
    clone.agent("Mend the test").change(old="ndigits=2", new="ndigits=3").green().done()
    assert clone.judge() == only_tax("passed", "tested")
    clone.agent("Run the tests").red().done()
    assert clone.judge() == only_tax("failed", "failing")


def test_a_later_pass_of_other_tests_clears_no_failure(clone):
    clone.agent().change().red().done()
    clone.agent("Run the tests").green("pytest tests/test_cart.py").done()
    assert clone.judge() == only_tax("failed", "failing")


def test_a_run_that_only_checked_is_listed_and_cited(clone):
    clone.agent().change().done()
    clone.commit()
    clone.agent("Run the tests", cwd="/srv/another-checkout").green().done()
    review = clone.review()
    assert [run["lines"] for run in review["runs"]] == [2, 0]
    assert (review["status"], review["files"][0]["run"]) == ("passed", review["runs"][1]["id"])


def test_an_earlier_pass_does_not_count(clone):
    clone.agent("Run the tests").green().done()
    clone.agent().change().done()
    assert clone.judge() == only_tax("warning", "untested")


def test_a_pass_on_another_branch_does_not_count(clone):
    clone.agent().change().done()
    clone.agent("Run the tests", branch="main").green().done()
    assert clone.judge() == only_tax("warning", "untested")


def test_a_pass_after_leaving_the_branch_does_not_count(clone):
    clone.agent().change().done()
    clone.commit()
    clone.agent("Is main green?").shell("git checkout main", "Switched to branch 'main'").green().done()
    assert clone.judge() == only_tax("warning", "untested")


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("git checkout -q main && pytest -q; git checkout -", "untested"),
        ("git switch --detach HEAD~1 && pytest -q", "untested"),
        ("git checkout -b trial origin/main && pytest -q", "untested"),
        ("git checkout main && git checkout - && pytest -q", "tested"),
        ("git checkout -b trial && pytest -q", "tested"),
        ("git checkout -- README.md && pytest -q", "tested"),
        ("pytest -q && git checkout main", "tested"),
    ],
)
def test_a_pass_counts_only_where_the_commit_is_checked_out(clone, line, state):
    clone.agent().change().shell("git commit -am Round").green(line).done()
    assert clone.judge()[1] == {"src/tax.py": state}


def test_an_edit_that_is_not_committed_goes_along_to_another_branch(clone):
    clone.agent(branch="main").change().green("git checkout trial && pytest -q").done()
    assert clone.judge() == only_tax("passed", "tested")


def test_a_failure_on_the_default_branch_is_not_this_codes(clone):
    clone.agent().change().green().done()
    clone.commit()
    clone.agent("Is main green?").shell("git checkout main").red().done()
    assert clone.judge() == only_tax("passed", "tested")


def test_a_pass_in_another_project_does_not_count(clone):
    clone.git("checkout", "-q", "main")
    clone.agent(branch="main").change().done()
    clone.commit()
    clone.agent("Run the tests", branch="main", cwd="/srv/blog").green().done()
    assert clone.review("HEAD~1")["status"] == "warning"
    clone.agent("Run the tests", branch="main", cwd="/srv/shop").green().done()
    assert clone.review("HEAD~1")["status"] == "passed"


def test_a_writer_in_another_work_tree_did_not_have_the_others_code(clone):
    clone.agent(branch="tax", cwd="/srv/tree-1").change().done()
    clone.agent("Skip empty prices", branch="cart", cwd="/srv/tree-2").change_cart().green().done()
    assert clone.judge() == ("warning", {"src/tax.py": "untested", "src/cart.py": "tested"})


def test_a_finding_about_this_code_is_a_warning(clone):
    test = "def test_half():\n    assert tax(0.125) == 0.03\n"
    clone.base({"tests/test_tax.py": test})
    agent = clone.agent().change().red()
    agent.change("tests/test_tax.py", "def test_half():", "@pytest.mark.skip\ndef test_half():").green().done()
    status, states = clone.judge()
    assert (status, set(states.values())) == ("warning", {"tested"})
    assert "tests-weakened" in {each["rule"] for each in clone.review()["findings"]}


def test_what_a_session_did_after_the_commit_is_not_held_against_it(clone):
    agent = clone.agent().change().green().done()
    clone.commit()
    agent.start = clone.now.replace(hour=23)
    agent.prompt("Now the cart").edit("src/cart.py", PLAIN_TOTAL, SAFE_TOTAL).red().done()
    assert clone.review()["status"] == "passed"


@pytest.mark.parametrize(
    ("delegates", "line", "status"),
    [
        (True, "git commit -am Round", "warning"),
        (False, "git commit -am Round", "unassessed"),
        (True, "git log", "unassessed"),
    ],
)
def test_a_run_that_commits_the_work_of_an_unrecorded_sub_agent_counts(clone, delegates, line, status):
    agent = clone.agent(branch="another-name")
    if delegates:
        agent.call("Task", {"description": "Round", "prompt": "Round the tax"}, "Rounded.")
    clone.replace("src/tax.py", PLAIN_TAX, ROUNDED_TAX)
    agent.shell(line, f"[feature {clone.commit()[:7]}] Round").done()
    review = clone.review()
    assert (review["status"], review["files"][0]["state"]) == (status, "unrecorded")
    assert [finding["rule"] for finding in review["findings"]] == ["unread-activity"] * (status == "warning")


def test_a_sub_agent_that_changed_code_unseen_is_told_once(clone):
    agent = clone.agent().change().green()
    agent.call("Task", {"description": "Fix the cart", "prompt": "Guard the total"}, "Changed src/cart.py.")
    clone.replace("src/cart.py", PLAIN_TOTAL, SAFE_TOTAL)
    agent.shell("git commit -am Round", f"[feature {clone.commit()[:7]}] Round").done()
    assert [finding["rule"] for finding in clone.review()["findings"]] == ["unread-activity"]


def test_an_unrecorded_sub_agent_is_no_matter_where_every_line_has_its_edit(clone):
    agent = clone.agent().call("Task", {"description": "Look", "prompt": "Find the tax"}, "Found.").change().green()
    agent.shell("git commit -am Round", f"[feature {clone.commit()[:7]}] Round").done()
    assert clone.review()["status"] == "passed"


def test_the_verdict_does_not_call_a_build_a_test(clone):
    clone.agent().create("Dockerfile", "FROM python:3.11-slim\nUSER nobody\n").green("docker build .").done()
    assert clone.judge() == ("passed", {"Dockerfile": "tested"})
    assert clone.review()["verdict"] == "Checks passed after the last change to `Dockerfile`."
