"""Commands that look like a passing test of a file, and ran none."""

import pytest

from tests.analysis.runs import GO_GREEN, GO_RED, GREEN, JEST_GREEN, JEST_RED, Story

TOX_PASSED = "  {}: OK (3.2 seconds)\n  congratulations :) (3.3 seconds)"


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("bash -n scripts/test.sh", ""),
        ("node --check test/index.js", ""),
        ("just --show test", "test:\n    pytest"),
        ("task --dry test", "task: [test] pytest"),
        ("make --just-print test", "pytest"),
        ("./gradlew test -m", "BUILD SUCCESSFUL in 1s"),
        ("npm test -- --listTests", "src/price.test.ts"),
        ("go test -list . ./...", GO_GREEN),
        ("""bun -e "import { test } from 'bun:test'" """, ""),
        ("cargo llvm-cov report --text", ""),
        ("perl -0ne 'print' src/price.test.ts", ""),
        ("node -e 'count()' src/price.test.js", ""),
        ("tox -e duplication", TOX_PASSED.format("duplication")),
    ],
)
def test_it_is_no_test(line, output):
    assert [check for check in Story().shell(line, output).analysis().checks if check.kind == "test"] == []


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("bash scripts/test.sh -n 4", ""),
        ("bash -e scripts/test.sh", ""),
        ("bash -o pipefail scripts/test.sh", ""),
        ("just test -n 4", ""),
        ("just test -s", ""),
        ("mise run test -n 4", ""),
        ("tox -e py312", TOX_PASSED.format("py312")),
        ("tox -e nightly", f"{GREEN}\n{TOX_PASSED.format('nightly')}"),
        ("dotenv -c dev -- .venv/bin/pytest", ""),
    ],
)
def test_its_look_alike_is_one(line, output):
    assert Story().edit().shell(line, output).analysis().score == 100


def test_all_of_tox_clears_a_session_of_an_unknown_name():
    story = Story().edit().shell("tox -e duplication", "  duplication: FAIL code 8 (3.2 seconds)", 1).edit()
    assert story.shell("tox", f"{GREEN}\n{TOX_PASSED.format('duplication')}").rules == set()


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("npm test -- CartPage", set()),
        ("npm test -- PriceList", {"untested-change"}),
        ("npm test -- --testPathPattern='price.test|tax.test'", {"untested-change"}),
        ("npm test -- --testPathPattern='price.test|CartPage'", set()),
        ("npm test -- --project webApp", set()),
    ],
)
def test_a_name_picks_test_files(line, rules):
    assert Story().edit("src/CartPage.test.ts").shell(line).rules == rules


def test_a_unit_runner_that_is_seen_in_the_end_to_end_folder_runs_it():
    for output, rules in ((JEST_GREEN, {"untested-change"}), (JEST_GREEN.replace("src/", "e2e/"), set())):
        assert Story().edit("e2e/cart.test.ts").shell("npm test | tail -5", output).rules == rules


def test_a_formatter_does_not_check_a_workflow():
    path = ".github/workflows/release.yml"
    assert Story().edit(path).shell(f"npx prettier --check {path}").rules == {"risky-edit"}


@pytest.mark.parametrize(
    ("failing", "later", "output", "is_cleared"),
    [
        ("npm test", "npm run check", "", False),
        ("npm test", "npm run check", JEST_GREEN, True),
        ("RUN_E2E=1 npm test", "npm test", JEST_GREEN, False),
        ("RUN_E2E=1 npm test", "env RUN_E2E=true npm test", JEST_GREEN, True),
        ("E2E_KEEP_FILES=1 npm test", "npm test", JEST_GREEN, True),
    ],
)
def test_a_failure_is_cleared_only_by_what_may_have_run_it(failing, later, output, is_cleared):
    story = Story().edit("src/price.ts").shell(failing, JEST_RED, 1).edit("src/price.ts", "+y").shell(later, output)
    assert ("failing-checks" not in story.rules) == is_cleared


@pytest.mark.parametrize(("output", "is_cleared"), [(GO_GREEN, True), (GO_GREEN.partition("\n")[0], False)])
def test_a_task_for_everything_clears_only_the_go_packages_that_it_lists(output, is_cleared):
    story = Story().edit("price/price.go").shell("make test-e2e", GO_RED, 2).shell("make test-all", output)
    assert ("failing-checks" not in story.rules) == is_cleared
