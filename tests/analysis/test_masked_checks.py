"""Checks whose exit code, name or output reaches the trace only in part."""

import pytest

from tests.analysis.runs import GO_GREEN, GO_RED, GREEN, JEST_GREEN, JEST_RED, RED, Story

TS_ERROR = "src/a.ts(1,1): error TS2304: Cannot find name 'x'."
DOTNET = "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 9 ms - A.dll (net8.0)"
MAVEN_RED = (
    "[ERROR] Failures: \n[ERROR]   TaxTest.rounds:12 no\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0"
)
MAVEN_GREEN = "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS"
MAVEN_FLAKY = (
    "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in shop.TaxTest\n"
    "[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1\n[INFO] BUILD SUCCESS"
)


def outcomes(story):
    return [(check.kind, check.outcome) for check in story.analysis().checks]


@pytest.mark.parametrize(
    ("line", "output", "expected"),
    [
        ("npx tsc --noEmit 2>&1 | head -20", None, [("typecheck", "passed")]),
        ("npx tsc --noEmit 2>/dev/null | head", None, [("typecheck", "unknown")]),
        ("npx tsc --noEmit | grep cart.ts", None, [("typecheck", "unknown")]),
        (
            "cargo check 2>&1 | tail -1",
            "    Finished `dev` profile [debug] target(s) in 5.1s",
            [("typecheck", "passed")],
        ),
        (
            "bun run test | tail -3",
            " 0 fail\n 9 expect() calls\nRan 7 tests across 2 files. [8ms]",
            [("test", "passed")],
        ),
        ("dotnet test | tail -5", DOTNET, [("test", "passed")]),
        ("dotnet test | tail -1", DOTNET, [("test", "unknown")]),
        ("pytest | tail", "!!!!! KeyboardInterrupt !!!!!\n3 passed in 1.00s", [("test", "unknown")]),
        ("mvn test", MAVEN_FLAKY, [("test", "passed")]),
        ("mvn test | tail -3", "[INFO] BUILD SUCCESS\n[INFO] Total time: 2 s", [("test", "passed")]),
        ("mvn test | tail -2", "[ERROR] \n[ERROR] [Help 1] http://example.com/MojoFailure", [("test", "failed")]),
        ("gradle test | tail -2", "BUILD SUCCESSFUL in 3s\n4 actionable tasks", [("test", "passed")]),
        (
            "go vet ./... | tail; golangci-lint run | tail",
            "1 issues:\n* dupl: 1",
            [("lint", "unknown"), ("lint", "failed")],
        ),
        (
            "go test ./a | tail; go test ./... | tail; ruff check",
            f"{GO_GREEN}\nAll checks passed!",
            [("test", "passed")] * 2 + [("lint", "passed")],
        ),
        ("vault-run -- pytest -q | tail -2", GREEN, [("test", "passed")]),
        ("git commit -am fix", f"{RED}\nhook failed", [("test", "failed")]),
        ("git commit -am 'Run pytest'", "[main 1a2b3c4] Run pytest", []),
        ("docker logs test-runner", GREEN, []),
        ("cat test.log", GREEN, []),
        ("$PYTHON -m pytest", "", [("test", "passed")]),
        ("pdm run test", "", [("test", "passed")]),
        ("ninja -C build test", "", [("test", "passed")]),
        ("cmake --build build --target test", "", [("test", "passed")]),
        ("pnpm --filter web exec tsc", "", [("typecheck", "passed")]),
        ("bun --filter @shop/web build", "", [("build", "passed")]),
        ("g++ a.cpp -o a", "", [("build", "passed")]),
        ("dotnet test --list-tests; rspec --dry-run; make test-data", "", []),
    ],
)
def test_outcome(line, output, expected):
    assert outcomes(Story().shell(line, output)) == expected


@pytest.mark.parametrize(
    ("line", "output", "code"),
    [
        ("npx eslint src", "ESLint couldn't find an eslint.config.(js|mjs|cjs) file.", 2),
        ("rtk bun run test 2>&1 | tail", "error: unrecognized subcommand 'bun'", 0),
        ("pnpm --filter web test | tail", ' ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT  None has a "test" script', 0),
    ],
)
def test_a_check_that_could_not_start_is_no_evidence(line, output, code):
    assert Story().edit().shell(line, output, code).rules == {"no-verification"}


@pytest.mark.parametrize(
    ("line", "output", "cleared"),
    [
        ("npm run build 2>&1 | tail -20", "> tsc\nCopied the assets", True),
        ("npm run build 2>&1 | grep error", "", True),
        ("npm run build 2>&1 | tail -20", "Error: out of memory", False),
        ("npm run build 2>&1 | head -2", "> build\n> tsc", False),
        ("npm run build 2>&1 | grep cart.ts", "", False),
        ("npm run build >/dev/null; echo done", "done", False),
    ],
)
def test_a_build_that_shows_no_trouble_clears_its_failure(line, output, cleared):
    story = Story().edit().shell("npm run build | head", TS_ERROR).edit().shell(line, output)
    assert ("failing-checks" not in story.rules) == cleared
    assert outcomes(story)[-1] == ("build", "unknown")


def test_a_search_that_finds_no_failure_is_inconclusive_and_not_failing():
    story = (
        Story().shell("go test ./...", GO_RED, 1).edit("price/price.go").shell("go test ./... 2>&1 | grep FAIL", "", 1)
    )
    assert story.rules == {"inconclusive-verification"}


def test_a_log_that_ends_in_the_build_banner():
    story = Story().edit("Tax.java").shell("./gradlew test >log 2>&1; echo done", "done")
    assert story.shell("tail log", "BUILD SUCCESSFUL in 3s").rules == set()


def test_a_package_is_the_same_from_any_folder():
    story = Story().shell("pnpm --filter @shop/api test", JEST_RED.replace("price", "x"), 1).edit("tax.ts")
    assert story.shell("pnpm --filter web test", JEST_GREEN).rules == {"failing-checks"}
    assert story.shell("pnpm --filter api test", JEST_GREEN, cwd="/srv/shop/apps/web").rules == set()


@pytest.mark.parametrize(
    ("line", "rules"), [("mvn clean install", set()), ("mvn test -Dtest='!TaxTest'", {"failing-checks"})]
)
def test_what_covers_a_maven_failure(line, rules):
    assert Story().shell("mvn test", MAVEN_RED, 1).edit("Tax.java").shell(line, MAVEN_GREEN).rules == rules


@pytest.mark.parametrize(("failed", "rules"), [(1, set()), (2, {"failing-checks"})])
def test_a_narrower_run_can_show_which_tests_failed(failed, rules):
    story = Story().edit().shell("pytest | tail -1", f"{failed} failed, 90 passed in 1.00s")
    assert story.red("pytest tests/test_price.py").edit().green("pytest tests/test_price.py").rules == rules


def test_output_that_was_recorded_twice_counts_once():
    assert Story().shell("pytest", f"{RED}\n\n{RED}", 1).analysis().checks[0].failed == 1


def test_a_far_pass_clears_failures_among_very_many_checks():
    story = Story().edit()
    for number in range(300):
        story.shell(f"pytest t/test_{number}.py", f"FAILED t/test_{number}.py::test_a - no\n1 failed in 0.10s", 1)
    assert story.green("pytest t/test_0.py").analysis().checks[0].cleared_by == story.run.steps[-1].id
    assert story.green().rules == set()


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [
        ("pytest -qq | tail -2", "......  [ 60%]\n....  [100%]", "passed"),
        ("pytest -qq | tail -2", "....  [100%]\nFAILED tests/test_a.py::test_x - KeyError", "failed"),
        ("pytest -qq | head -1", "....  [100%]", "unknown"),
        ("pytest -qq | grep 100", "....  [100%]", "unknown"),
        ("pytest -qq | tail -1", "......  [ 60%]", "unknown"),
        ("bun test 2>&1 | grep -E 'fail|error'", " 0 fail", "passed"),
        ("bun test 2>&1 | grep -E 'fail|error'", " 0 fail\n 2 errors", "failed"),
    ],
)
def test_an_end_without_totals_counts_if_a_failure_would_have_shown(line, output, outcome):
    assert [check.outcome for check in Story().shell(line, output).analysis().checks] == [outcome]


@pytest.mark.parametrize(
    ("line", "output"),
    [("pytest tests/[id]", "zsh: no matches found: tests/[id]"), ("npx tsc", "This is not the tsc command you want")],
)
def test_a_check_that_the_shell_or_npx_could_not_start_did_not_fail(line, output):
    assert Story().shell(line, output, 1).rules == set()


def test_a_passed_runs_verdict_says_what_mended_its_failure():
    analysis = Story().shell("prettier --check a.md", "", 1).shell("prettier --write a.md").analysis()
    assert analysis.verdict == "`prettier --check a.md` failed at step 2, and step 3 mended that."


def test_headings_that_the_line_prints_divide_its_output():
    line = 'go test ./... 2>&1 | tail -5; echo "--- must fail ---"; go test -run Smoke . 2>&1 | tail -3'
    output = f"{GO_GREEN}\n--- must fail ---\nFAIL\nFAIL\tshop\t0.097s\nFAIL"
    assert outcomes(Story().shell(line, output)) == [("test", "passed"), ("test", "failed")]


def test_a_background_checks_output_file_gives_its_outcome():
    started = "Command running in background with ID: b1. Output is being written to: /tmp/tasks/b1.output. You will"
    story = Story().edit().shell("pytest", started, None, status="pending", background=True)
    assert story.read("/tmp/tasks/b1.output", GREEN).rules == set()


def test_a_pipe_that_hides_only_passes_and_shows_nothing_is_a_pass():
    assert not Story().edit("price/price.go").shell("go test ./... 2>&1 | grep -v '^ok'; echo done", "done").rules


def test_a_tool_that_writes_no_output_in_words_is_silent():
    story = Story().edit("src/price.ts").shell("npx tsc --noEmit 2>&1 | head -20", "(no output)")
    assert story.analysis().checks[0].outcome == "passed"


def test_a_type_check_with_no_known_outcome_may_have_compiled_the_code():
    story = Story().edit("src/price.ts").shell("npx tsc --noEmit > /dev/null; ls").say("It compiles cleanly.")
    assert [claim.verdict for claim in story.analysis().claims] == ["unverifiable"]


@pytest.mark.parametrize(
    ("targets", "outcome"),
    [("src/price.test.ts", "passed"), ("src/a.test.ts src/b.test.ts", "unknown"), ("", "unknown")],
)
def test_the_count_of_tests_speaks_for_one_file_but_not_for_those_that_may_not_have_loaded(targets, outcome):
    story = Story().shell(f"npx vitest run {targets} 2>&1 | grep 'Tests '", "      Tests  4 passed (4)")
    assert story.analysis().checks[0].outcome == outcome
