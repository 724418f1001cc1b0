"""What a task or a wrapped runner is taken to have run."""

import pytest

from tests.analysis.runs import JEST_GREEN, JEST_RED, Story

CARGO_RED = "test result: FAILED. 40 passed; 9 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.3s"
CARGO_GREEN = "cargo test: 3 passed (1 suite, 0.01s)"


@pytest.mark.parametrize("line", ["mise ci", "yarn ci", "pnpm validate"])
def test_a_task_may_have_the_name_of_another_runners_command(line):
    assert Story().edit("src/price.ts").shell(line, JEST_GREEN).analysis().status == "passed"


@pytest.mark.parametrize("line", ["npm ci", "bun ci", "composer validate", "swiftlint version"])
def test_a_programs_own_command_is_no_check(line):
    assert not Story().shell(line, "done").analysis().checks


@pytest.mark.parametrize(("task", "rules"), [("test:unit", set()), ("test:live", {"failing-checks"})])
def test_a_task_for_ci_does_not_stand_in_for_a_suite_that_needs_a_server(task, rules):
    story = Story().edit("src/price.ts").shell(f"mise {task}", JEST_RED, 1)
    assert story.shell("mise ci", JEST_GREEN.replace("price", "cart")).rules == rules


@pytest.mark.parametrize(("folder", "rules"), [("src-tauri", set()), ("admin", {"untested-change"})])
def test_a_task_runs_beside_the_nearest_manifest(folder, rules):
    assert Story().edit("src/price.ts").shell(f"cd {folder} && bun run test").rules == rules


@pytest.mark.parametrize(
    ("failed", "passed", "rules"),
    [("", " tax", {"failing-checks"}), (" tax", "", set()), (" tax", " tax", set())],
)
def test_a_filter_narrows_a_cargo_target(failed, passed, rules):
    story = Story().shell(f"cargo test --bin shop{failed}", CARGO_RED, 101).edit("src/tax.rs")
    assert story.shell(f"rtk cargo test --bin shop{passed} 2>&1 | tail", CARGO_GREEN).rules == rules


def test_the_exit_code_goes_before_a_shortened_summary():
    assert Story().edit().shell("rtk pytest", "Pytest: 5 passed", 1).rules == {"failing-checks"}


def test_mutants_are_meant_to_fail():
    assert not Story().shell("cargo mutants --test-tool nextest", CARGO_RED, 2).analysis().checks


def test_a_log_does_not_take_the_failure_of_the_check_beside_it():
    story = Story().shell("./gradlew build > build.log &")
    story.shell("tail -1 build.log; npx jest", f"BUILD SUCCESSFUL in 9s\n{JEST_RED}", 1)
    assert [check.outcome for check in story.analysis().checks] == ["passed", "failed"]


@pytest.mark.parametrize(("back", "rules"), [("cd $TOP", set()), ("true", {"untested-change"})])
def test_a_saved_folder_stays_the_same_after_a_cd(back, rules):
    assert Story().edit("api/price.py").green(f"TOP=$(pwd); cd web; {back}; pytest").rules == rules


@pytest.mark.parametrize(("script", "is_named"), [("try.cjs", True), ("~/.claude/tools/plan.cjs", False)])
def test_a_script_that_keeps_the_agents_books_says_nothing_of_the_code(script, is_named):
    finding = Story().edit().shell(f"node {script}", "done").finding("no-verification")
    assert ("ad-hoc script" in finding.message) == is_named
