"""Outcomes that only the end of an output shows."""

import pytest

from tests.analysis.runs import JEST_GREEN, Story

LOGS = "starting the server\nstopping the server\nDone in 4s"
OWN_RUNNER = "  ✓ adds\n  ✓ rounds\nPassed: 2\nFailed: 0\nAll tests passed!"
PRETTIER = "Checking formatting...\nAll matched files use Prettier code style!"
COMMITTED = "\n[main 1a2b3c4] Round halves\n 1 file changed"


def outcomes(story):
    return [(check.kind, check.outcome) for check in story.analysis().checks]


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [
        ("pnpm test:unit 2>&1 | tail -1", " ELIFECYCLE  Command failed with exit code 1.", "failed"),
        ("yarn test 2>&1 | tail -2", "error Command failed with exit code 1.\ninfo Visit the manual.", "failed"),
        ("task test 2>&1 | tail -1", 'task: Failed to run task "test": exit status 1', "failed"),
        ("pnpm test:unit 2>&1 | tail -1", " ELIFECYCLE  Command failed with exit code 127.", "unknown"),
        ("pnpm test:unit 2>&1 | tail -1; pnpm dev", " ELIFECYCLE  Command failed with exit code 1.", "unknown"),
    ],
)
def test_the_task_runners_last_line_shows_a_failure(line, output, outcome):
    assert outcomes(Story().shell(line, output)) == [("test", outcome)]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("make test 2>&1 | tail -3", LOGS),
        ("make test 2>&1 | tail -3; git status", LOGS),
        ("pnpm test 2>&1 | tee log | tail -3", LOGS),
        ("npm test 2>&1 | tail -5", OWN_RUNNER),
        ("./scripts/test.sh 2>&1 | tail -1", "12 passed, 0 failed"),
        ("npm test 2>&1 | tail -2", PRETTIER),
    ],
)
def test_the_end_shows_a_pass(line, output):
    assert outcomes(Story().shell(line, output)) == [("test", "passed")]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("npm test 2>&1 | tail -3", LOGS),  # npm fails in silence
        ("pnpm --silent test 2>&1 | tail -3", LOGS),
        ("make test | tail -3", LOGS),
        ("make test 2>&1 | head -3", LOGS),
        ("npm test 2>&1 | tail -3; cat notes", OWN_RUNNER),
        ("make test 2>&1 | tail -3; cat notes", "error: 2 cases differ\n" + "note\n" * 15),
        ("grep -q x a && make test 2>&1 | tail -3; cat notes", LOGS),
        ("timeout 5 make test 2>&1 | tail -3", LOGS),
        ("make test 2>&1 | tail -3", "make: Nothing to be done for 'test'."),
        ("npm test 2>&1 | tail -9", f"{OWN_RUNNER}\nTypeError: total is undefined\nError: 1 suite broke"),
        ("npm test 2>&1 | tail -30", "Passed: 1\nFailed: 2\n" + "note\n" * 15 + OWN_RUNNER),
        ("npm test 2>&1 | tail -9", PRETTIER + "\nthe next stage" * 4),
    ],
)
def test_the_end_shows_no_pass(line, output):
    assert outcomes(Story().shell(line, output)) == [("test", "unknown")]


def test_a_script_that_says_so_is_still_no_test():
    assert Story().edit().shell("python try_it.py 2>&1 | tail -5", OWN_RUNNER).rules == {"no-verification"}


def test_a_hook_may_run_the_projects_own_runner():
    story = Story().edit().shell("git add -A && git commit -m 'Round halves'", OWN_RUNNER + COMMITTED)
    assert story.say("All tests pass.").analysis().status == "passed"


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("git commit -m '12 passed, 0 failed'", "[main 1a2b3c4] 12 passed, 0 failed"),
        ("cat old.log; git commit -m 'Round halves'", OWN_RUNNER + COMMITTED),
    ],
)
def test_other_words_around_a_commit_are_no_hook(line, output):
    assert outcomes(Story().shell(line, output)) == []


def test_a_task_that_ran_tests_still_does_behind_a_pipe():
    story = Story().shell("bun run validate", JEST_GREEN).edit("src/price.ts")
    assert story.shell("bun run validate 2>&1 | tail -3", LOGS).analysis().status == "passed"
    unknown_task = Story().edit("src/price.ts").shell("bun run validate 2>&1 | tail -3", LOGS)
    assert unknown_task.rules == {"no-verification"}


def test_half_a_summary_is_quoted_but_no_pass():
    story = Story().edit("src/price.ts").shell("npx vitest run | tail -2", "      Tests  18 passed (18)\n   Start at 1")
    assert "all of its summary but 18 passed" in str(story.finding("inconclusive-verification").headline)


@pytest.mark.parametrize(
    ("hook", "rules"),
    [
        ("Unit tests..........Passed", set()),
        ("pytest..........Passed", set()),
        ("pytest..........(no files to check)Skipped", {"no-verification"}),
        ("python tests naming..........Passed", {"no-verification"}),
    ],
)
def test_a_hook_is_a_test_by_its_name(hook, rules):
    assert Story().edit().shell("git push", f"ruff..........Passed\n{hook}").rules == rules


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("npm test", '> shop@1.0.0 test\n> echo "no tests yet"\n\nno tests yet'),
        ("make test", "make: Nothing to be done for 'test'."),
        ("pnpm --filter nope test", 'No projects matched the filters in "/srv/shop"'),
    ],
)
def test_a_task_with_nothing_to_run_is_no_pass(line, output):
    assert Story().edit("price.ts").shell(line, output).rules == {"no-verification"}


def test_a_task_that_only_begins_with_an_echo_passes():
    output = "> shop@1.0.0 pretest\n> echo start\n\nstart\n\n> shop@1.0.0 test\n> node run.js\n"
    assert Story().edit("price.ts").shell("npm test", output).rules == set()


def test_cargos_empty_doc_tests_do_not_show_that_no_test_ran():
    output = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
    assert Story().edit("src/lib.rs").shell("cargo test 2>&1 | tail -5", output).rules == {"inconclusive-verification"}


def test_a_search_that_leaves_nothing_needs_no_exit_code():
    assert outcomes(Story().shell("go test ./... 2>&1 | grep -v ^ok", "", None)) == [("test", "passed")]
    assert outcomes(Story().shell("go test ./... 2>&1 | grep price", "", None)) == [("test", "unknown")]


def test_a_script_that_prints_totals_is_a_test():
    assert outcomes(Story().shell("scripts/test-some.sh tax", "  Total: 5  Pass: 3  Fail: 2")) == [("test", "failed")]


def test_a_line_that_begins_with_ok_is_no_test():
    assert outcomes(Story().shell("git commit -m 'Round halves'", "ok 1 file changed")) == []


@pytest.mark.parametrize(("target", "outcome"), [("Tax.Tests/", "passed"), ("Shop.sln", "unknown")])
def test_one_dotnet_project_has_one_line_in_any_language(target, outcome):
    line = "Bestanden! – Fehler: 0, erfolgreich: 5, übersprungen: 0, gesamt: 5, Dauer: 1 s - Tax.Tests.dll (net8.0)"
    assert outcomes(Story().shell(f"dotnet test {target} 2>&1 | tail -1", line)) == [("test", outcome)]


@pytest.mark.parametrize(
    ("line", "output", "found"),
    [
        ("bash scripts/audit.sh", "VERDICT: 75 passed | 0 failed | 3 warnings", ["passed"]),
        ("python tools/cases.py 2>&1 | tail -2", "PASS=12 FAIL=0", ["passed"]),
        ("bash scripts/audit.sh", "3 checks passed, 2 failed", ["failed"]),
        ("scripts/test-links.sh", "PASS first\nPASS second", ["passed"]),
        ("npm run gate", JEST_GREEN, ["passed"]),
        ("just smoke", "4 passed, 0 failed", ["passed"]),
        ("vault run -- pytest", "", ["passed"]),
        ("scripts/test-harness.sh cleanup", "✓ stopped\n✓ removed", []),
        ("scripts/test-connection.sh", "connected", []),
        ("bash scripts/audit.sh; cat old.log", "75 passed, 0 failed", []),
        ("bash /tmp/try.sh", "75 passed, 0 failed", []),
    ],
)
def test_what_the_project_keeps_is_a_test_if_its_output_says_so(line, output, found):
    assert [outcome for _kind, outcome in outcomes(Story().shell(line, output))] == found


def test_the_runs_own_script_is_not_taken_at_its_word():
    story = Story().edit().create("try_it.py").shell("python try_it.py", "3 passed, 0 failed")
    assert str(story.finding("no-verification").headline).endswith("no test runner ran.")


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [
        ("yarn test 2>&1 | tail -2", "Duration 1.5s\nDone in 2.02s.", "passed"),
        ("mise run test:e2e", "cli/test_tax: 7s\nFinished in 20.84s", "passed"),
        ("mise run test:e2e", "cli/test_tax failed\nFinished in 20.84s", "unknown"),
        ("mise run test:e2e", "cli/test_tax: 7s", "unknown"),
        ("npm test", "Done in 2.02s.", "unknown"),
    ],
)
def test_a_task_runner_signs_off(line, output, outcome):
    assert Story().shell(line, output, None).analysis().checks[0].outcome == outcome


@pytest.mark.parametrize(
    "notes",
    [
        "Shell cwd was reset to /srv/shop",
        "[result-id: r2]\n[rerun: b8]",
        "[This command modified 1 file you've previously read: a.ts. Call Read before editing.]",
    ],
)
def test_the_notes_of_the_agents_tool_are_not_the_checks_output(notes):
    (check,) = Story().shell("npx tsc --noEmit 2>&1 | head", notes).analysis().checks
    assert check.outcome == "passed"


@pytest.mark.parametrize(("ending", "outcome"), [("\nDone in 1.78s.", "passed"), ("", "unknown")])
def test_yarn_signs_off_tests_in_the_middle_of_a_line(ending, outcome):
    output = f"      Tests  570 passed (570)\n   Start at  15:32:57\n   Duration  1.43s\n{ending}\n M src/a.ts"
    (check,) = Story().shell("yarn test 2>&1 | tail -5 && git status -s", output).analysis().checks
    assert check.outcome == outcome


def test_a_check_that_went_to_the_background_says_so():
    (check,) = Story().shell("pytest 2>&1 | tail", "Running in background", background=True).analysis().checks
    assert (check.outcome, "in the background" in check.reason) == ("unknown", True)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("Execução de Teste Bem-sucedida.\nTotal de testes: 5\n     Aprovados: 5\nTempo total: 4 Segundos", "passed"),
        ("Série de tests réussie.\nNombre total de tests\xa0: 5\n     Réussi(s)\xa0: 5", "passed"),
        ("Fehler beim Testlauf.\nGesamtzahl Tests: 5\n     Bestanden: 4\n     Nicht bestanden: 1", "failed"),
        ("测试运行已中止。\n测试总数: 5\n     通过数: 5", "failed"),
    ],
)
def test_dotnet_is_read_in_the_language_of_the_computer(output, outcome):
    (check,) = Story().shell("dotnet test Shop.Tests -v normal 2>&1 | tail -4", output).analysis().checks
    assert check.outcome == outcome
