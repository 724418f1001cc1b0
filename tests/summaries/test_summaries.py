"""Cut, mixed and misleading output."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscope_site.analysis.summaries import read_summaries
from agentscope_site.analysis.summaries.runners import RUNNERS


def outcomes(output):
    return [(summary.runner, summary.outcome) for summary in read_summaries(output)]


@pytest.mark.parametrize(
    ("output", "runner", "outcome", "numbers"),
    [
        ("=== 2 passed, 1 xfailed, 3 warnings in 0.12 seconds ===", "pytest", "passed", (2, 0, 1)),
        ("2 failed, 90 passed, 1 error in 75.02s (0:01:15)", "pytest", "failed", (90, 3, 0)),
        (
            "FAIL Required test coverage of 90% not reached. Total: 71%\n5 passed in 0.31s",
            "pytest",
            "failed",
            (5, 0, 0),
        ),
        ("tests/test_a.py ..\n+++++++ Timeout +++++++", "pytest", "failed", (None, None, None)),
        ("Ran 0 tests in 0.000s\n\nNO TESTS RAN", "unittest", "no-tests", (0, 0, 0)),
        ("Ran 2 tests in 0.001s\n\nFAILED (unexpected successes=1)", "unittest", "failed", (1, 1, 0)),
        ("FAILED (failures=1, errors=2)", "unittest", "failed", (None, 3, None)),
        ("FAILED (failures=1, skipped=2)", "unittest", "failed", (None, 1, 2)),
        (" tests finished: 70 passed, 1 failed, 4 expected to fail, \nin 9.31 seconds ", "sympy", "failed", (70, 1, 4)),
        ("OK (skipped=1)\nDestroying test database for alias 'default'...", "unittest", "passed", (None, None, None)),
        (" ❯ test/tax.test.ts (2 tests | 1 failed) 9ms", "vitest", "failed", (None, None, None)),
        ("FAIL", "go test", "failed", (None, None, None)),
        ("ok  \tshop/cart\t(cached)\nFAIL", "go test", "failed", (None, None, None)),
        ("12:--- FAIL: TestRounds (0.00s)", "go test", "failed", (None, None, None)),
        ("     Summary [   2.001s] 3 tests run: 3 passed (1 flaky), 0 skipped", "nextest", "passed", (3, 0, 0)),
        ("Tests run: 4, Failures: 1, Errors: 1, Skipped: 0", "surefire", "failed", (2, 2, 0)),
        ("Test Run Successful.\nTotal tests: 3\n     Passed: 2\n    Skipped: 1", "dotnet test", "passed", (2, 0, 1)),
        ("1 doctest, 3 tests, 0 failures, 1 excluded", "exunit", "passed", (3, 0, 1)),
        ("Running 2 tests using 1 worker\n\n  2 skipped", "playwright", "no-tests", (0, 0, 2)),
        ("\u2009ELIFECYCLE\u2009 Test failed. See above for more details.", "npm", "failed", (None, None, None)),
        ("> Build error occurred\n[TypeError: no]", "next build", "failed", (None, None, None)),
        ("cargo test: 7 passed, 3 ignored, 80 filtered out (5 suites, 0.02s)", "cargo test", "passed", (7, 0, 3)),
        ("✓ cargo test: 0 passed, 12 filtered out (1 suite, 0.00s)", "cargo test", "no-tests", (0, 0, 0)),
        ("cargo nextest: 12 passed, 2 failed (3 binaries, 0.454s)", "nextest", "failed", (12, 2, 0)),
        ("cargo clippy: 2 errors, 1 warnings", "rustc", "failed", (None, 2, None)),
        ("Pytest: 5 passed, 1 failed, 2 skipped", "pytest", "failed", (5, 1, 2)),
        ("✓ Go test: 41 passed in 3 packages", "go test", "passed", (41, 0, 0)),
        ("PASS (8) FAIL (1)", "vitest", "failed", (8, 1, 0)),
        ("Success! 6 passed, 0 failed.", "terraform test", "passed", (6, 0, 0)),
        ("Failure! 1 passed, 1 failed, 2 skipped.", "terraform test", "failed", (1, 1, 2)),
        ("Test case 'Tax/rounds()' failed on 'My Mac' (0.001 seconds)", "swift test", "failed", (None, None, None)),
        ("collecting ...\r\x1b[2K3 passed in 0.10s\r\n", "pytest", "passed", (3, 0, 0)),
    ],
)
def test_reads_other_versions_and_fragments(output, runner, outcome, numbers):
    [summary] = read_summaries(output)
    assert (summary.runner, summary.outcome) == (runner, outcome)
    assert (summary.passed, summary.failed, summary.skipped) == numbers


@pytest.mark.parametrize(
    ("output", "complete", "tail_safe"),
    [
        ("3 passed in 0.10s", True, True),
        ("tests/test_a.py ...                [ 40%]", False, False),
        ("!!!!!!! KeyboardInterrupt !!!!!!!\n3 passed in 0.10s", False, False),
        ("ok  \tshop/cart\t0.01s", False, True),
        ("--- PASS: TestAdds (0.00s)", False, False),
        ("test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out", False, True),
        ("Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total", True, True),
        ("Tests:       3 passed, 3 total", False, False),
        ("  3 passing (4ms)\n", False, True),
        ("  3 passing (4ms)\n\n", True, True),
    ],
)
def test_says_whether_a_cut_could_hide_a_failure(output, complete, tail_safe):
    [summary] = read_summaries(output)
    assert (summary.outcome, summary.complete, summary.tail_safe) == ("passed", complete, tail_safe)


def test_old_and_new_unittest_give_one_name():
    old, new = (read_summaries(f"FAIL: test_a ({place})")[0] for place in ("shop.Tax", "shop.Tax.test_a"))
    assert old.failed_tests == new.failed_tests == ("shop.Tax.test_a",)


def test_runs_come_in_order():
    output = "All checks passed!\n1 failed in 0.10s\nSuccess: no issues found in 3 source files\n1 passed in 0.10s"
    assert outcomes(output) == [("ruff", "passed"), ("pytest", "failed"), ("mypy", "passed"), ("pytest", "passed")]


def test_a_failed_go_run_is_apart_from_the_next():
    output = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop\t0.1s\nFAIL\nok  \tshop\t0.1s"
    assert outcomes(output) == [("go test", "failed"), ("go test", "passed")]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "OK",
        "PASS",
        "checking the disk\nFAIL",
        "ok so that went well",
        "All 12 tests passed in 0.3s",
        "Last time 3 passed in 0.12s, and 1 failed.",
        'assert "1 failed, 2 passed in 0.03s" in result.stdout',
        "# 3 passed in 0.12s",
        "- Tests: 3 passed, 3 total",
        "Found 3 errors in the spreadsheet.",
        "ERROR: could not connect (db.example.com)",
        "ERROR connection refused",
        "FAILED to load config",
        "Errors: 2\n1 failed\n2 skipped",
        "  ✓ saved the file\n  ● a bullet",
        "shop/tax.go:12:\treturn errors.New(msg)",
        'shop/tax.py:12:    raise ValueError("error: no rate")',
        "main.go:12: worker started (background)",
        "./sqlite.go:40:5: warning: unused variable",
        "We found\n3 issues:\nthe first is speed",
        "make: *** No rule to make target 'test'.  Stop.",
    ],
)
def test_lookalikes_are_no_summary(text):
    assert read_summaries(text) == []


def test_finds_the_summary_after_a_very_long_line():
    assert outcomes("1 passed, \x1b[" * 50_000 + "\n\ud800\n2 failed in 0.10s") == [("pytest", "failed")]


def test_every_pattern_compiles_and_matches_no_blank_line():
    assert [line.pattern for runner in RUNNERS for line in runner.lines if any(line.find(b"a\n\n\nb"))] == []


@given(st.text(), st.text())
def test_no_text_around_a_failure_hides_it(before, after):
    assert ("pytest", "failed") in outcomes(f"{before}\n1 failed, 2 passed in 0.10s\n{after}")


@pytest.mark.parametrize(
    ("output", "runner", "outcome"),
    [
        ("/srv/shop/Cart.swift:9:5: error: cannot find 'Tax' in scope", "swift build", "failed"),
        ("[4/4] Linking Shop\nBuild complete! (2.10s)", "swift build", "passed"),
        (
            "Test Suite 'All tests' passed at 10:00.\n\t Executed 4 tests, with 0 failures (0 unexpected)",
            "swift test",
            "passed",
        ),
        (
            "Test Suite 'All tests' failed at 10:00.\n\t Executed 4 tests, with 1 failure (0 unexpected)",
            "swift test",
            "failed",
        ),
        ("✔ Test run with 4 tests in 2 suites passed after 0.1 seconds.", "swift test", "passed"),
        ("✘ Test run with 4 tests failed after 0.1 seconds with 1 issue.", "swift test", "failed"),
        ("** TEST SUCCEEDED **", "swift test", "passed"),
        ("** TEST FAILED **", "swift test", "failed"),
        ("\t Executed 0 tests, with 0 failures (0 unexpected)\n** TEST SUCCEEDED **", "swift test", "no-tests"),
        ("1..2\nok 1 adds\nok 2 rounds", "bats", "passed"),
        ("1..2\nok 1 adds\nnot ok 2 rounds\n# (in test file test/tax.bats, line 9)", "bats", "failed"),
        ("1..1\nok 1 adds # skip needs gpg", "bats", "no-tests"),
        ("Result: 9 passed (2 doctests, 7 tests), 4 excluded", "exunit", "passed"),
        ("Result: 8/9 passed\nFailed: 1 test", "exunit", "failed"),
        ("Result: 8/9 passed", "exunit", "failed"),
        ("Tests Passed: 4, Failed: 0, Skipped: 0, Inconclusive: 0, NotRun: 0", "pester", "passed"),
        ("Tests Passed: 3, Failed: 1, Skipped: 0 NotRun: 0", "pester", "failed"),
        ("Tests Passed: 3, Failed: 0, Skipped: 0 NotRun: 0\nContainer failed: 1", "pester", "failed"),
        ("Finished in 0.6 seconds (user 0.1 seconds, sys 0.1 seconds)\n5 examples, 1 failure", "shellspec", "failed"),
        ("  Total: 5  Pass: 5  Fail: 0", "totals", "passed"),
        ("Total: 5, Passed: 3, Failed: 2", "totals", "failed"),
        ("Fehler! - Fehler: 1, erfolgreich: 4, übersprungen: 0, gesamt: 5 - Tax.dll (net8.0)", "dotnet test", "failed"),
        ("00:02 +4 ~1: All tests passed!", "dart test", "passed"),
        ("00:02 +3 -1: Some tests failed.", "dart test", "failed"),
    ],
)
def test_runners_with_no_captured_output(output, runner, outcome):
    assert [(summary.runner, summary.outcome) for summary in read_summaries(output)] == [(runner, outcome)]
