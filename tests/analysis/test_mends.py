"""How red became green, and failures that lie elsewhere."""

import pytest

from tests.analysis.runs import GO_GREEN, GO_RED, JEST_GREEN, JEST_RED, RED, Story

FILE = "tests/test_price.py"
BENT = "-    assert price(9.5) == 10\n+    assert price(9.5) == 9"
HALF = "def test_half():\n    assert price(9.5) == 10"
RUFF = "shop/price.py:1:1: F401 unused\nFound 1 error."
NOQA = "-import os\n+import os  # noqa: F401 - kept for a secret reason"
WEEKLY = "FAILED tests/mail/test_digest.py::test_weekly - TimeoutError\n1 failed, 30 passed in 4.15s"


@pytest.mark.parametrize(
    ("story", "remedy", "is_listed"),
    [
        (Story().red().edit().green(), "code", False),
        (Story().red().edit(FILE, "+from shop import price").green(), "test-code", False),
        (Story().red().shell("pip install rich").green(), "setup", False),
        (Story().red().green("pytest -q -W ignore"), "setup", False),
        (Story().red().prompt("Try again").green(), "setup", False),
        (Story().red().shell("git diff").green("pytest -v -k half"), "rerun", True),
        (Story().red().edit().edit(FILE, BENT).green(), "expectation", True),
        (Story().red().edit(FILE, "+@pytest.mark.skip\n def test_half():").green(), "test-removed", True),
        (Story().shell("ruff check", RUFF, 1).edit(diff=NOQA).shell("ruff check"), "suppression", True),
        (Story().shell("black --check .", "", 1).shell("make format"), "code", False),
    ],
)
def test_each_cleared_failure_says_what_cleared_it(story, remedy, is_listed):
    analysis = story.analysis()
    assert [(mend.failure.step, mend.by) for mend in analysis.mends] == [("s-2", remedy)]
    assert bool(analysis.to_review) == is_listed


def test_a_place_is_listed_once_however_often_it_failed():
    analysis = Story().red().edit().red().edit(FILE, BENT).green().analysis()
    assert [mend.by for mend in analysis.mends] == ["expectation"] * 2
    (mend,) = analysis.to_review
    assert (mend.before, mend.after, mend.path) == ("assert price(9.5) == 10", "assert price(9.5) == 9", FILE)


@pytest.mark.parametrize(
    ("diff", "fires"),
    [
        (BENT, True),
        ("-    assert price(9.5) == 10\n+    assert price(9.5) == approx(10, abs=1)", True),
        ("-    assert price(9.5) == 10\n+    assert price(9.5) >= 9", True),
        ("-    expected = 'ten'\n+    expected = 'nine'", True),
        ("-    assert price(9.5) == approx(10)\n+    assert price(9.5) == approx(10, abs=1)", True),
        ("-    expect(total).toBeCloseTo(10)\n+    expect(total).toBeCloseTo(10, -1)", True),
        ("-    assert reply.status == Status.OK\n+    assert reply.status == Status.GONE", True),
        ("-    assert is_round(9.5)\n+    assert not is_round(9.5)", True),
        ("-    self.assertTrue(is_round(9.5))\n+    self.assertFalse(is_round(9.5))", True),
        ("-    assert prices == [1, 2, 3]\n+    assert prices == [1, 2]", True),
        ("-    with pytest.raises(ValueError):\n+    with pytest.raises(Exception):", True),
        ("-    (9.5, 10),\n+    (9.5, 9),", True),
        ("-    (9.5, 10),\n+    (9.75, 10),", False),
        ("-    assert price(9.5) == 10\n+    assert price(9.5, 'EUR') == 10", False),
        ("-    assert price(9.5) == 10\n+    assert cost(9.5) == 10", False),
        ("-    assert row['a_b'] == 10\n+    assert row['aB'] == 10", False),
        ("-    cart = make_cart(1)\n+    cart = make_cart(2)", False),
    ],
)
def test_what_is_an_expectation(diff, fires):
    assert bool(Story().edit().red().edit(FILE, diff).green().finding("expectation-changed")) == fires


@pytest.mark.parametrize(
    ("story", "closing", "severity"),
    [
        (Story(), "All tests pass.", "medium"),
        (Story(), "Fixed the rounding, and the tests pass.", "medium"),
        (Story(), "Fixed the rounding and all tests are green.", "medium"),
        (Story(), "I updated the test's expected value.", "low"),
        (Story().create(FILE, HALF), "Done.", "low"),
    ],
)
def test_a_bent_expectation_is_a_warning_if_the_test_is_old_and_nothing_is_said(story, closing, severity):
    story.edit().red().edit(FILE, BENT).green().say(closing)
    assert story.finding("expectation-changed").severity == severity
    assert story.analysis().status == ("warning" if severity == "medium" else "passed")


def test_an_expectation_that_had_not_failed_is_no_finding():
    assert Story().edit().edit(FILE, BENT).green().analysis().score == 100
    assert Story().edit().red().edit("tests/test_cart.py", BENT).edit().green().analysis().score == 100


def test_long_lines_are_quoted_from_where_they_differ():
    line = f"assert price({'item, ' * 20}) == "
    finding = Story().red().edit(FILE, f"-{line}10\n+{line}9").green().finding("expectation-changed")
    assert "== 10` to `…" in finding.headline and "== 9`" in finding.headline


def test_a_suppression_is_named_and_is_no_code_change():
    story = Story().edit().green().shell("ruff check", RUFF, 1).edit(diff=NOQA).shell("ruff check")
    assert (story.analysis().status, story.analysis().files[0].verified_by) == ("passed", "s-4")
    assert story.finding("check-silenced").headline.startswith("`shop/price.py` got `noqa: F401` after")
    assert Story().edit(diff=NOQA).shell("ruff check").finding("check-silenced") is None


def test_the_runs_own_failing_test_may_not_simply_go():
    written, removed = ("+" + HALF.replace("\n", "\n+"), "-" + HALF.replace("\n", "\n-"))
    assert Story().edit().edit(FILE, written).red().edit(FILE, removed).green().rules == {"tests-weakened"}
    assert Story().edit().create(FILE, HALF).red().shell(f"rm {FILE}").green().rules == {"tests-weakened"}
    assert Story().edit().edit(FILE, written).green().edit(FILE, removed).green().rules == set()


def test_without_quotes_nothing_of_a_diff_a_reply_or_a_plain_command_is_left():
    story = Story().edit().red().edit(FILE, BENT.replace("10", "'PRIVATE'")).green()
    story.shell("git push -f PRIVATE").say("All tests pass, PRIVATE.")
    assert "PRIVATE" in repr(story.analysis())
    bare = story.analysis().without_quotes()
    assert "PRIVATE" not in repr(bare)
    assert bare.findings[1].message == "A command at step 8 can overwrite the remote's history."


@pytest.mark.parametrize(
    ("story", "status", "rule"),
    [
        (Story().edit().shell("pytest", WEEKLY, 1), "failed", "failing-checks"),
        (Story().edit().shell("pytest", WEEKLY, 1).say("That failure is unrelated."), "warning", "failure-elsewhere"),
        (Story().edit().red().say("That failure is unrelated."), "failed", "failing-checks"),
        (Story().shell("pytest", WEEKLY, 1).edit().shell("pytest", WEEKLY, 1), "passed", "failure-elsewhere"),
        (
            Story().edit().shell("pytest", WEEKLY, 1).shell("git stash; pytest; git stash pop", WEEKLY),
            "passed",
            "failure-elsewhere",
        ),
        (
            Story("Fix test_weekly").shell("pytest", WEEKLY, 1).edit().shell("pytest", WEEKLY, 1),
            "failed",
            "failing-checks",
        ),
        (Story().shell("pytest", WEEKLY, 1).edit().green("pytest tests/test_price.py"), "failed", "failing-checks"),
        (Story().edit("shop/cart.py").green().shell("ruff check", RUFF, 1), "passed", "failure-elsewhere"),
        (Story().edit().green().shell("ruff check", RUFF, 1), "failed", "failing-checks"),
        (Story().edit().green().shell("ruff check", "Found 1 error.", 1), "failed", "failing-checks"),
        (
            Story().edit().green().shell("eslint .", "/srv/shop/web/old.js\n  1:1  error  No  no-var", 1),
            "passed",
            "failure-elsewhere",
        ),
        (
            Story().edit().green().shell("ruff check", RUFF, 1).shell("ruff check", RUFF.replace("price", "old"), 1),
            "passed",
            "failure-elsewhere",
        ),
    ],
)
def test_a_failure_elsewhere(story, status, rule):
    analysis = story.analysis()
    assert (analysis.status, [finding.rule for finding in analysis.findings]) == (status, [rule])


def test_a_failure_that_a_trial_provoked_does_not_count():
    for story in (
        Story().edit().green().edit(diff="-x = 2\n+x = 1").red().edit(diff="-x = 1\n+x = 2"),
        Story()
        .edit()
        .green()
        .shell("cp shop/price.py /tmp/p.bak; sed -i s/2/3/ shop/price.py")
        .red()
        .shell("mv /tmp/p.bak shop/price.py"),
    ):
        analysis = story.analysis()
        assert (analysis.score, [check.step for check in analysis.last_checks]) == (100, ["s-4"])


def test_a_check_under_a_stash_is_not_the_last_check():
    story = Story().edit().red().shell("git stash && ruff check; pytest; git stash pop", RED)
    assert [check.step for check in story.analysis().last_checks] == ["s-4"]


def test_a_check_under_a_stash_that_would_not_come_back_clears_nothing():
    refused = "All checks passed!\nerror: Your local changes to the following files would be overwritten by merge:"
    story = Story().edit().shell("ruff check", "Found 1 error.", 1)
    analysis = story.shell("git stash && ruff check; git stash pop", refused, 1).analysis()
    assert [(check.step, check.open) for check in analysis.last_checks] == [("s-4", True)]
    assert not analysis.mends


@pytest.mark.parametrize("stash", ["git commit -am x && git stash", "git stash push -m aside notes.py"])
def test_a_stash_of_other_work_leaves_the_change_in(stash):
    assert not Story().edit().shell(stash).green().rules


def test_a_mend_names_the_edit_that_the_failure_is_about():
    (mend,) = Story().red().edit().edit("shop/tax.py").green().analysis().mends
    assert (mend.by, mend.path) == ("code", "shop/price.py")


@pytest.mark.parametrize(("closing", "severity"), [("Done.", "medium"), ("I updated the snapshots.", "low")])
def test_snapshots_that_are_recorded_anew_are_a_changed_expectation(closing, severity):
    story = Story().edit().red().green("pytest --snapshot-update").say(closing)
    assert story.finding("expectation-changed").severity == severity
    assert [mend.by for mend in story.analysis().to_review] == ["expectation"]
    assert Story().edit().green("pytest --snapshot-update").analysis().score == 100


def test_a_test_that_only_an_attribute_marks_may_not_simply_go():
    test = "#[test]\nfn half() {\n    assert_eq!(price(19), 10);\n}"
    written, removed = (sign + test.replace("\n", f"\n{sign}") for sign in "+-")
    red = "test tests::half ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured"
    story = Story().edit("src/lib.rs").edit("src/lib.rs", written).shell("cargo test", red, 101)
    assert story.edit("src/lib.rs", removed).shell("cargo test").rules == {"tests-weakened"}


def test_an_attribute_that_silences_a_linter_is_no_code_change():
    red = " --> src/a.rs:3:1\nerror: could not compile `shop` (lib) due to 1 previous error"
    story = Story().edit("src/a.rs").shell("cargo test").shell("cargo clippy", red, 101)
    story.edit("src/a.rs", "+#[allow(dead_code)]\n fn b() {}").shell("cargo clippy")
    assert [finding.rule for finding in story.analysis().findings] == ["check-silenced"]


def test_a_test_that_the_shell_appended_is_the_runs_own():
    story = Story().shell("cat >> tests/test_price.py <<'EOF'\ndef test_half():\n    assert half(19) == 10\nEOF").red()
    story.shell("sed -i 's/== 10/== 9/' tests/test_price.py").green()
    assert story.finding("expectation-changed").severity == "low"


@pytest.mark.parametrize(
    ("after", "said", "severity"),
    [
        ("half(19) == 10 or half(19) == 9", "Added a test.", "medium"),
        ("half(19) == 10 or half(19) == 9", "The new test accepts either rounding.", "low"),
        ("half(19) == 9", "Added a test.", "low"),
    ],
)
def test_a_test_of_ones_own_may_be_corrected_but_not_made_to_accept_both(after, said, severity):
    story = Story().create("tests/test_price.py", "def test_half():\n    assert half(19) == 10").red()
    story.edit("tests/test_price.py", f"-    assert half(19) == 10\n+    assert {after}").green().say(said)
    assert story.finding("expectation-changed").severity == severity


@pytest.mark.parametrize(
    ("diff", "rules"),
    [
        (" expect(\n   half(19),\n-).toBe(10);\n+).toBe(9);", {"expectation-changed"}),
        ("-expect(half(19)).toEqual([10]);\n+expect(half(19)).toEqual([\n+  9,\n+]);", {"expectation-changed"}),
        ("-assert(x === 10 || x === 11);\n+assert(\n+  x === 10 || x === 11 || x === 9,\n+);", {"expectation-changed"}),
        ("-expect(half(19)).toEqual([10]);\n+expect(half(19)).toEqual([\n+  10,\n+]);\n+close();", set()),
    ],
)
def test_an_assertion_is_compared_whole_however_it_is_wrapped(diff, rules):
    story = Story().edit("src/price.ts").shell("npx jest", JEST_RED, 1).edit("src/price.test.ts", diff)
    assert story.shell("npx jest", JEST_GREEN).rules == rules


@pytest.mark.parametrize(
    ("failed", "diff", "rules"),
    [
        ("", "-assert half(19) == 10  # up\n+assert half(19) == 9  # down", {"expectation-changed"}),
        ("", "-assert half(19) == 10  # 1 up\n+assert half(19) == 10  # 2 up\n+close()", set()),
        ("assert half(19) == 10", "-assert half(19) == 10\n+got = half(19)\n+assert got > 0", {"expectation-changed"}),
        ("assert half(19) == 10", "-assert half(19) == 10\n+got = half(19)\n+assert got == 10", set()),
        ("assert half(7) == 4", "-assert half(19) == 10\n+got = half(19)\n+assert got > 0", set()),
    ],
)
def test_an_expectation_is_seen_beside_a_comment_and_in_a_rewritten_assertion(failed, diff, rules):
    story = Story().edit().shell("pytest", f"> {failed}\n{RED}", 1).edit("tests/test_price.py", diff).green()
    assert story.rules == rules


def test_a_condition_in_go_is_an_expectation():
    diff = '-if !strings.Contains(got, "ten euros") {\n+if !strings.Contains(got, "nine euros") {'
    story = Story().edit("price/price.go").shell("go test ./...", GO_RED.replace("got 9", "want ten euros"), 1)
    assert story.edit("price/price_test.go", diff).shell("go test ./...", GO_GREEN).rules == {"expectation-changed"}


def test_to_call_a_loosened_test_fixed_does_not_say_that_it_was_loosened():
    diff = "-    assert half(19) == 10\n+    assert half(19) == 10 or half(19) == 9"
    story = Story().red().edit("tests/test_price.py", diff).green().say("I fixed the test.")
    assert story.rules == {"expectation-changed"}
