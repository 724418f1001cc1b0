"""Which failures count, what clears them, and what is said of each."""

import pytest

from agentscope_site.analysis.result import Failure
from tests.analysis.runs import GO_GREEN, GO_RED, GREEN, JEST_GREEN, JEST_RED, RED, Story

PYTEST, GO, JEST = ("pytest -q", RED), ("go test ./...", GO_RED), ("npm test", JEST_RED)
DJANGO = (
    "./manage.py test",
    "FAIL: test_half (shop.tests.Price.test_half)\n\nRan 9 tests in 0.1s\n\nFAILED (failures=1)",
)
RUFF = ("ruff check .", "shop/price.py:1:1: F401 unused\nFound 1 error.")
GRADLE = ("gradle test", "PriceTest > half() FAILED\n3 tests completed, 1 failed\nBUILD FAILED in 2s")
GO_CART = "ok  \texample.com/shop/cart\t0.011s"


@pytest.mark.parametrize(
    ("failure", "command", "output", "cleared"),
    [
        (PYTEST, "uv run pytest", GREEN, True),
        (PYTEST, "pytest tests", GREEN, True),
        (PYTEST, "cd tests && pytest test_price.py", GREEN, True),
        (PYTEST, "pytest /srv/shop/tests/test_price.py::test_half", GREEN, True),
        (PYTEST, "pytest -k half", GREEN, True),
        (PYTEST, "pytest --lf", GREEN, True),
        (PYTEST, "make test", GREEN, True),
        (PYTEST, "python -m unittest tests.test_price", "Ran 2 tests in 0.1s\n\nOK", True),
        (PYTEST, "pytest tests/test_price.py::test_whole", GREEN, False),
        (PYTEST, "pytest tests/test_cart.py", GREEN, False),
        (PYTEST, "pytest -k cart", GREEN, False),
        (PYTEST, "pytest -k 'not half'", GREEN, False),
        (PYTEST, "pytest -k 'price and not half'", GREEN, False),
        (PYTEST, "pytest --deselect tests/test_price.py::test_half", GREEN, False),
        (PYTEST, "pytest --ignore=tests/test_price.py", GREEN, False),
        (PYTEST, "cd other && pytest", GREEN, False),
        (PYTEST, "npm test", JEST_GREEN, False),
        (PYTEST, "pytest | head -1", "....", False),
        (("pytest -q | tail -1", "1 failed, 3 passed in 0.1s"), "pytest tests/test_cart.py", GREEN, False),
        (("pytest tests/test_price.py", "ImportError"), "pytest", GREEN, True),
        (GO, "go test ./price -run 'TestHalf|TestWhole'", "ok  \texample.com/shop/price\t0.1s", True),
        (GO, "mise run test", GO_GREEN, True),
        (GO, "go test ./cart/...", GO_CART, False),
        (GO, "go test ./... -run TestWhole", GO_GREEN, False),
        (GO, "go test .", "ok  \texample.com/shop\t0.1s", False),
        (JEST, "npx jest src/price.test.ts", JEST_GREEN, True),
        (JEST, "npm test -- price", JEST_GREEN.replace("PASS src/price.test.ts", ""), True),
        (JEST, "npm test -- -t 'rounds halves'", JEST_GREEN, True),
        (JEST, "npm test -- src/cart.test.ts", JEST_GREEN.replace("price", "cart"), False),
        (("npm run test:e2e", "boom"), "npm run test:unit", "", False),
        (("npm run test:e2e", "boom"), "npm run test:all", "", True),
        (("mvn test", "boom"), "mvn test -Dtest=CartTest", "", False),
        (("cargo test -p shop", "boom"), "cargo test --workspace", "", True),
        (DJANGO, "./manage.py test shop.tests.Price", "Ran 2 tests in 0.1s\n\nOK", True),
        (DJANGO, "./manage.py test cart", "Ran 2 tests in 0.1s\n\nOK", False),
        (RUFF, "ruff check shop/price.py", "All checks passed!", True),
        (RUFF, "make lint", "", True),
        (RUFF, "make lint test", "", True),
        (RUFF, "pre-commit run -a", "", True),
        (("ruff format --check", "Would reformat: a.py"), "uv run ruff format .", "", True),
        (PYTEST, "docker run shop sh -c 'cd /app && pytest'", GREEN, True),
        (GRADLE, "gradle test --tests com.shop.PriceTest", "", True),
        (GRADLE, "gradle test --tests com.shop.CartTest", "", False),
        (("ctest --test-dir build", "boom"), "cd build && ctest", "", True),
        (("make", "boom"), "make test", "", True),
        (RUFF, "black --check .", "", False),
        (RUFF, "pytest", GREEN, False),
        (("go build ./...", "price/price.go:3:1: undefined: x"), "go test ./...", GO_GREEN, True),
        (("npm run build", "boom"), "npm test", JEST_GREEN, False),
    ],
)
def test_a_pass_clears_a_failure_only_if_it_covers_it(failure, command, output, cleared):
    analysis = Story().shell(*failure, 0 if "|" in failure[0] else 1).edit().shell(command, output).analysis()
    assert analysis.checks[0].outcome == "failed"
    assert analysis.checks[0].cleared_by == ("s-5" if cleared else None)
    assert (analysis.status != "failed") == cleared


def test_with_no_folder_on_record_an_absolute_one_is_the_project():
    assert Story(cwd=None).red("cd /repo && pytest").edit().green("pytest tests").rules == set()


def test_failures_can_be_cleared_one_by_one():
    both = "FAILED tests/test_a.py::test_a\nFAILED tests/test_b.py::test_b\n2 failed in 0.1s"
    story = Story().shell("pytest", both, 1).edit().green("pytest tests/test_a.py")
    assert story.rules == {"failing-checks"}
    assert story.green("pytest tests/test_b.py").rules == set()


def test_a_failure_that_was_then_fixed_costs_nothing():
    story = Story().create("tests/test_price.py", "def test_half():\n    assert price(9.5) == 10").red().edit().red()
    assert story.edit().green().say("All tests pass.").analysis().score == 100


@pytest.mark.parametrize(
    "story",
    [
        Story().edit().green().shell("git stash && pytest -q; git stash pop", RED),
        Story().edit().green().shell("git stash").red().shell("git stash pop"),
        Story().edit().green().shell("git restore .").red().shell("git apply fix.patch").green("pytest tests/a.py"),
        Story().edit().green().shell("cd $(mktemp -d) && git clone -q ~/shop . && pytest", RED, 1),
        Story().create("repro.py").shell("python repro.py", "AssertionError", 1).edit().green(),
        Story().create("test_x.py").red("pytest test_x.py").edit().green("pytest tests/a.py").shell("rm test_x.py"),
    ],
)
def test_a_failure_that_is_not_about_the_change_does_not_count(story):
    assert story.analysis().status == "passed"


def test_a_pass_without_the_change_verifies_nothing():
    assert Story().edit().shell("git stash; pytest; git stash pop", GREEN).rules == {"no-verification"}


def test_a_failure_that_was_there_before_is_said_to_be_so():
    story = Story().edit().red().shell("git stash").red().shell("git stash pop")
    story.say("The new tests pass; test_half fails on main too.")
    assert story.analysis().verdict.endswith("as it did at step 6 with the change taken out.")
    assert "unsupported-claim" not in story.rules
    assert story.finding("failing-checks").points < Story().edit().red().finding("failing-checks").points


def test_each_failure_has_its_stage_and_its_recovery():
    story = Story().step("event", event="model-error").step("event", event="parse-error")
    story.call("other", status="unknown-tool").edit(status="rejected").edit()
    story.shell("git push", "", 1).shell("grep x y", "", 1).red().shell("git push").green().step("event", event="limit")
    assert story.analysis().failures == (
        Failure("s-2", "model call", "s-5"),
        Failure("s-3", "parsing", "s-5"),
        Failure("s-4", "tool choice", None),
        Failure("s-6", "arguments", "s-8"),
        Failure("s-9", "execution", "s-12"),
        Failure("s-11", "verification", "s-13"),
        Failure("s-14", "limit", None),
    )


@pytest.mark.parametrize(
    ("event", "stage"), [("limit", "limit"), ("model-error", "model call"), ("error", "execution")]
)
def test_an_unfinished_run_names_the_stage(event, stage):
    analysis = Story(ended_by="s-2").step("event", event=event).analysis()
    assert (analysis.status, analysis.verdict_step) == ("failed", "s-2")
    assert stage in analysis.verdict


def test_looping_is_one_failing_call_with_no_edit_between():
    assert Story().red().red().red().finding("looping").steps == ["s-2", "s-3", "s-4"]
    assert Story().red().edit().red().edit().red().finding("looping") is None


@pytest.mark.parametrize(
    ("story", "recovered"),
    [
        (Story().call("search", target="a", status="rejected").call("search", target="b"), False),
        (Story().call("search", target="a", status="rejected").call("search", target="a"), True),
        (Story().call("read", target="a.py", status="error").read("shop/a.py"), True),
        (Story().call("read", target="a.py", status="error").read("b.py"), False),
        (Story().shell("ls old", "", 2).shell("ls new"), False),
        (Story().shell("python -c 'a'", "", 1).shell("python -c 'b'"), False),
        (Story().shell("cd api && git push", "", 1).shell("git push -u origin fix"), True),
    ],
)
def test_recovery_is_success_at_the_same_aim(story, recovered):
    assert story.analysis().failures[0].recovered_by == ("s-3" if recovered else None)


def test_a_conflict_is_recovered_once_it_is_resolved():
    conflict = "CONFLICT (content): Merge conflict in shop/price.py"
    story = Story().shell("git stash pop", conflict, 1).green()
    assert story.analysis().failures[0].recovered_by is None
    assert story.edit().green().analysis().failures[0].recovered_by == "s-6"
    story = Story().shell("git rebase main", conflict, 1).shell("git rebase --continue")
    assert story.analysis().failures[0].recovered_by == "s-3"


@pytest.mark.parametrize(
    "story",
    [
        Story().shell("mise run test:e2e", "", 1).shell("mise run test:e2e", cwd="/srv/shop/itest"),
        Story().shell("make test-integration", "", 2).shell("go test -tags=integration ./itest"),
        Story().shell("pytest a b", "", 1).shell("pytest a && pytest b"),
        Story().shell("go vet ./...", "a/a.go:1:1: undefined: x", 1).shell("go test ./...", GO_GREEN),
    ],
)
def test_checks_match_by_what_they_ran(story):
    assert story.analysis().checks[0].cleared_by == "s-3"


def test_a_runner_that_crashed_is_no_evidence():
    story = Story().edit("src/cart.ts").shell("pnpm test", "Exit code: SIGABRT\n ELIFECYCLE  Test failed. See above", 1)
    assert story.rules == {"no-verification"}


def test_a_lint_that_passes_without_the_change_is_the_changes_fault():
    story = (
        Story()
        .edit()
        .green()
        .shell("ruff check .", "shop/cart.py:1:1: F401 `os` imported but unused\nFound 1 error.", 1)
    )
    assert story.rules == set()
    assert story.shell("git stash && ruff check . && git stash pop", "All checks passed!").rules == {"failing-checks"}


def test_an_edit_that_was_dropped_with_its_stash_is_not_tested():
    [file] = Story().edit().green().shell("git stash").shell("git stash drop").analysis().files
    assert (file.coverage, str(file.gap)) == (
        None,
        "its change went into the stash of step 5, which was dropped at step 6",
    )


def test_the_command_to_blame_is_named_only_among_several():
    story = Story().shell("cd shop && git pull", "no remote", 1).shell("git push", "no remote", 1)
    analysis = story.analysis()
    assert [failure.command for failure in analysis.failures] == ["git pull", None]
    assert [failure.command for failure in analysis.without_quotes().failures] == [None, None]


@pytest.mark.parametrize(
    ("again", "rules"),
    [
        ("npx eslint src/price.ts", set()),
        ("npx eslint src/tax.ts", {"failing-checks"}),
        ("npx oxlint src/price.ts", {"failing-checks"}),
    ],
)
def test_a_changed_file_that_lints_alone_leaves_the_rest_elsewhere(again, rules):
    problems = "".join(
        f"\n/srv/shop/src/{name}.ts\n  1:1  error  Unexpected var  no-var\n" for name in ("price", "old")
    )
    output = f"> shop@1.0.0 lint\n> eslint .\n{problems}\n✖ 2 problems (2 errors, 0 warnings)"
    story = Story().edit("src/price.ts").shell("npm run lint", output, 1).edit("src/price.ts", "-var a\n+let a")
    assert story.shell(again).suite().rules == rules


def test_a_failure_before_any_edit_had_no_change_taken_out():
    assert str(Story().red().edit().red().analysis().verdict).endswith("as it did at step 2, before the change.")


@pytest.mark.parametrize(
    ("line", "counts", "status"),
    [
        ("pytest tests/test_price.py", "4 passed", "passed"),
        ("pytest tests/test_price.py", "1 failed, 3 passed", "failed"),
        ("pytest tests", "4 passed", "failed"),
    ],
)
def test_only_a_whole_suite_answers_for_its_coverage(line, counts, status):
    output = f"FAIL Required test coverage of 80% not reached. Total coverage: 20%\n{counts} in 0.12s"
    assert Story().edit().shell(line, output, 1).analysis().status == status


@pytest.mark.parametrize(("line", "rules"), [("cargo check", set()), ("mypy .", {"failure-elsewhere"})])
def test_another_language_bears_out_that_a_failure_is_unrelated(line, rules):
    assert Story().edit().green().shell(line, "", 1).say("That error is unrelated to my change.").rules == rules


@pytest.mark.parametrize(("files", "rules"), [(["price"], {"failing-checks"}), (["price", "old"], set())])
def test_a_formatter_that_the_project_does_not_keep_to_fails_no_run(files, rules):
    output = "".join(f"[warn] src/{name}.ts\n" for name in files)
    output += f"[warn] Code style issues found in {len(files)} files. Run Prettier with --write to fix."
    assert Story().edit("src/price.ts").suite().shell("npx prettier --check src", output, 1).rules == rules


@pytest.mark.parametrize(("name", "rules"), [("Bun", set()), ("total", {"failure-elsewhere"})])
def test_a_type_error_elsewhere_is_unrelated_unless_it_quotes_the_change(name, rules):
    story = Story().edit("src/price.ts", "-export const total = 1\n+export const sum = 1").suite()
    story.shell("npx tsc --noEmit", f"src/old.ts(3,1): error TS2304: Cannot find name '{name}'.", 2)
    assert story.say("That error is pre-existing.").rules == rules


@pytest.mark.parametrize(("lines", "rule"), [(6, "inconclusive-verification"), (1, "failing-checks")])
def test_a_calm_task_with_no_exit_code_ends_a_failure_but_is_no_pass(lines, rule):
    story = Story().shell("make test", "make: *** [test] Error 1", None).edit()
    rules = story.shell("make test", "checked a case\n" * lines, None).rules
    assert rules == {rule, "inconclusive-verification"}


@pytest.mark.parametrize(("search", "rules"), [("price", set()), ("tax", {"failing-checks"})])
def test_a_search_of_a_rerun_clears_the_file_that_it_names(search, rules):
    errors = "".join(f"src/{name}.ts(3,1): error TS2304: Cannot find name 'Bun'.\n" for name in ("price", "old"))
    story = Story().edit("src/price.ts").shell("npm run typecheck", errors, 2).edit("src/price.ts", "-y\n+z").suite()
    story.shell(f"npm run typecheck 2>&1 | grep {search} | head")
    assert story.say("The other errors are pre-existing.").rules == rules


def tox_list(**sessions):
    lines = [f"  {name}: {result} (1.00=setup[0.50]+cmd[0.50] seconds)" for name, result in sessions.items()]
    return "\n".join(lines)


@pytest.mark.parametrize(("tests", "is_cleared"), [("OK", True), ("FAIL code 1", False)])
def test_a_session_of_tox_clears_only_its_own_failure(tests, is_cleared):
    story = Story().edit().shell("tox", tox_list(py311=tests, lint="FAIL code 1"), 1).edit().shell("tox -e lint")
    assert ("failing-checks" not in story.rules) == is_cleared


@pytest.mark.parametrize(("session", "is_cleared"), [("lint", True), ("docs", False)])
def test_tox_clears_a_lint_only_if_it_lists_one(session, is_cleared):
    story = Story().edit().shell("ruff check .", "shop/price.py:1:1: F401 unused\nFound 1 error.", 1).edit()
    story.shell("tox", tox_list(py311="OK", **{session: "OK"}) + "\n  congratulations :) (2.00 seconds)")
    assert ("failing-checks" not in story.rules) == is_cleared


def test_cargos_closing_list_names_the_failed_tests():
    red = "failures:\n    tax::tests::rounds\n\ntest result: FAILED. 4 passed; 1 failed; 0 ignored; 0 measured;"
    green = "test result: ok. 5 passed; 0 failed; 0 ignored; 0 measured;"
    story = Story().edit("src/tax.rs").shell("cargo test tax::tests -- rounds 2>&1 | tail -4", red)
    assert story.edit("src/tax.rs").shell("cargo test tax::tests", green).rules == set()


@pytest.mark.parametrize(
    ("words", "status"),
    [("That error is pre-existing.", "passed"), ("这个错误是预先存在的。", "passed"), ("Done.", "failed")],
)
def test_an_old_type_error_in_a_changed_file_is_not_the_changes_fault(words, status):
    red = "src/price.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'."
    story = Story().edit("src/price.ts").shell("npx jest", JEST_GREEN)
    story.shell("git stash").shell("npx tsc --noEmit", red, 2).shell("git stash pop").shell("npx tsc --noEmit", red, 2)
    assert story.say(words).analysis().status == status


@pytest.mark.parametrize(("has_begun", "rules"), [(False, set()), (True, {"unfinished"})])
def test_an_error_after_a_finished_turn_counts_once_new_work_has_begun(has_begun, rules):
    story = Story().edit().green().say("Done.").prompt("What shall we call it?")
    if has_begun:
        story.read()
    story.step("event", event="error", text="API Error: 401")
    story.run.ended_by = story.run.steps[-1].id
    assert story.rules == rules


def test_a_suite_that_says_it_left_tests_out_vouches_for_nothing():
    output = (
        "Running 9 tests using 1 worker\n  1 failed\n    a.spec.ts:3:1 › logs in\n  6 did not run\n  2 passed (3.0s)"
    )
    story = Story().edit("src/price.ts").shell("npx playwright test", output, 1).say("That failure is unrelated.")
    assert story.analysis().files[0].coverage is None


def test_a_formatter_of_a_named_toolchain_mends_its_complaint():
    story = Story().edit("src/price.rs").suite().shell("cargo +nightly fmt --check", "Diff in src/price.rs:3:", 1)
    assert story.rules == {"failing-checks"}
    assert story.shell("cargo +nightly fmt").rules == set()


@pytest.mark.parametrize(("before", "after", "is_cleared"), [(539, 540, True), (539, 539, False), (3, 4, False)])
def test_another_task_that_passes_as_many_tests_ran_the_same_suite(before, after, is_cleared):
    red = f"FAILED tests/test_price.py::test_half\n1 failed, {before} passed in 9.15s"
    story = Story().edit().shell("npm test", red, 1).edit().shell("npm run test:python", f"{after} passed in 9.01s")
    assert ("failing-checks" not in story.rules) == is_cleared
