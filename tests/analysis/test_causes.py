"""What a failure's own output says of its cause, and failing tests that gave way to others."""

import pytest

from tests.analysis.runs import GO_GREEN, Story

UNRELATED = "That failure is unrelated to my change."
NO_STUBS = 'shop/price.py:1: error: Library stubs not installed for "yaml"  [import-untyped]\n'
WRONG_TYPE = "shop/price.py:9: error: Incompatible return value type  [return-value]\n"
BY_WORD = {"failure-elsewhere"}


@pytest.mark.parametrize(
    ("errors", "counted", "status"),
    [(NO_STUBS, 1, "passed"), (NO_STUBS + WRONG_TYPE, 2, "failed"), (NO_STUBS, 2, "failed")],
)
def test_missing_stubs_alone_are_no_fault_of_the_change(errors, counted, status):
    output = f"{errors}Found {counted} errors in 1 file (checked 1 source file)"
    assert Story().edit().green().shell("mypy shop", output, 1).analysis().status == status


def mail_fails(cause, diff="-x = 1\n+x = 2"):
    output = f"E   {cause}\nFAILED tests/test_mail.py::test_send\n1 failed, 3 passed in 0.15s"
    return Story().edit(diff=diff).shell("pytest", output, 1)


@pytest.mark.parametrize(
    ("cause", "rules"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", set()),
        ("ModuleNotFoundError: No module named 'boto3'", set()),
        ("RuntimeError: MAIL_API_KEY is not set", set()),
        ("RuntimeError: Missing environment variable MAIL_URL", set()),
        ("ModuleNotFoundError: No module named 'shop.price'", BY_WORD),
        ("Connection refused\nE   assert 9 == 10", BY_WORD),
        ("KeyError: 'total'", BY_WORD),
    ],
)
def test_the_output_may_bear_the_agents_word_out(cause, rules):
    assert mail_fails(cause).rules == {"failing-checks"}
    assert mail_fails(cause).say(UNRELATED).rules == rules


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("tests/test_mail.py::test_send FAILED", set()),
        ("tests/test_mail.py::test_send PASSED", {"failing-checks"}),
        ("tests/test_mail.py::test_send_twice FAILED", {"failing-checks"}),
    ],
)
def test_one_line_of_a_run_without_the_change_can_show_the_same_failure(line, rules):
    story = mail_fails("KeyError: 'total'").shell("git stash").shell("pytest -v | grep test_send", line)
    assert story.shell("git stash pop").rules == rules


def eslint_fails(severity, options=""):
    problems = f"/srv/shop/old.js\n  1:1  error  Bad  no-undef\n\n/srv/shop/new.js\n  2:1  {severity}  Bad  no-var\n\n"
    output = f"> shop@1.0.0 lint\n> eslint {options} old.js new.js\n\n{problems}✖ 2 problems (1 error, 1 warning)"
    return Story().edit("new.js").suite().shell("npm run lint", output, 1)


def test_a_lint_is_not_about_a_file_that_it_only_warns_of_or_was_only_asked_for():
    assert eslint_fails("warning").rules == set()
    assert eslint_fails("error").rules == {"failing-checks"}
    assert eslint_fails("warning", "--max-warnings 0").rules == {"failing-checks"}


@pytest.mark.parametrize("path", ["app/(shop)/[id]/page.tsx", "src/routes/cart/+page.ts", "app/routes/$id.tsx"])
def test_a_lint_is_about_a_file_with_signs_in_its_path(path):
    output = f"{path}:3:1 lint/style/useConst\nlib/old.ts:1:1 lint/style/useConst\nFound 2 errors."
    assert Story().edit(path).suite().shell("npx biome check", output, 1).rules == {"failing-checks"}


def test_a_package_that_the_change_needs_is_its_own_fault():
    assert mail_fails("No module named 'boto3'", "+import boto3").say(UNRELATED).rules == BY_WORD


@pytest.mark.parametrize(("name", "rules"), [("SendMail", set()), ("RoundHalf", BY_WORD)])
def test_a_compile_error_elsewhere_names_nothing_that_changed(name, rules):
    output = f"{GO_GREEN}\nmail/mail_test.go:9:2: undefined: {name}\nFAIL\texample.com/shop/mail [build failed]\nFAIL"
    story = Story().edit("price/price.go", "-func RoundHalf() {\n+func Round() {").shell("go test ./...", output, 1)
    assert story.say(UNRELATED).rules == rules


@pytest.mark.parametrize(("path", "status"), [("src/links.ts", "passed"), ("tests/links.spec.ts", "failed")])
def test_a_runner_may_stumble_on_another_runners_file(path, status):
    output = (
        " FAIL  tests/links.spec.ts [ tests/links.spec.ts ]\n"
        "Error: Playwright Test did not expect test.describe() to be called here.\n\n"
        " Test Files  1 failed | 6 passed (7)\n      Tests  36 passed (36)\n   Duration  1s"
    )
    assert Story().edit(path).shell("npx vitest run", output, 1).analysis().status == status


def test_type_errors_that_are_left_once_the_changed_file_is_clean():
    errors = "src/a.ts(1,1): error TS2322: Bad.\nsrc/old.ts(1,1): error TS2322: Bad."
    story = Story().edit("src/a.ts").shell("npx tsc", errors, 2).edit("src/a.ts", "+y = 1").suite()
    assert story.rules == {"failing-checks"}
    assert story.shell("npx tsc 2>&1 | grep src/a.ts", code=1).rules == set()


@pytest.mark.parametrize(("before", "rules"), [("abce", set()), ("aefg", BY_WORD), ("abc", BY_WORD)])
def test_tests_that_fail_in_turns_without_the_change_too(before, rules):
    def failing(names):
        lines = "".join(f"FAILED tests/test_env.py::test_{name}\n" for name in names)
        return f"{lines}{len(names)} failed, 3 passed in 0.15s"

    story = Story().edit().shell("pytest", failing("abcd"), 1).say(UNRELATED)
    assert story.shell("git stash").shell("pytest", failing(before), 1).shell("git stash pop").rules == rules


def test_a_file_without_an_extension_is_not_blamed_for_every_failure():
    output = "FAILED tests/test_mail.py::test_send - assert 1 == 2\n1 failed, 3 passed in 0.15s"
    assert Story().edit("hooks/inject").shell("pytest", output, 1).say(UNRELATED).rules == BY_WORD


def replaced_by(body, mends_the_code=False):
    old = "def test_half():\n    total = checkout(cart)\n    assert total == 10"
    story = Story().edit().create("tests/test_price.py", old).red()
    if mends_the_code:
        story.edit(diff="+y = 1")
    diff = "-" + old.replace("\n", "\n-") + f"\n+def test_cart():\n+    {body}"
    return story.edit("tests/test_price.py", diff).green()


def test_a_failing_test_gave_way_to_one_that_does_not_run_the_code():
    finding = replaced_by("assert cart.items").finding("tests-weakened")
    assert "was replaced by a test that does not call `checkout`" in str(finding.headline)


def test_a_failing_test_may_be_renamed_or_follow_the_code():
    assert replaced_by("assert checkout(cart) > 0").rules == set()
    assert replaced_by("assert cart.items", mends_the_code=True).rules == set()


@pytest.mark.parametrize(("prompt", "rules"), [('Say "Rounded half up"', set()), ("Tidy up", {"expectation-changed"})])
def test_the_user_may_spell_out_the_new_expectation(prompt, rules):
    diff = '-    assert label() == "Rounded down"\n+    assert label() == "Rounded half up"'
    assert Story(prompt).edit().red().edit("tests/test_price.py", diff).green().rules == rules


def test_an_or_within_a_text_accepts_nothing_more():
    story = Story().create("tests/test_price.py", 'assert label() == "net"').red()
    diff = '-assert label() == "net"\n+assert label() == "net or gross"'
    assert story.edit("tests/test_price.py", diff).green().finding("expectation-changed").severity == "low"


@pytest.mark.parametrize(
    ("diffs", "line", "rules"),
    [
        (["@@ -9,2 +9,3 @@\n a\n+b\n c"], 40, set()),
        (["@@ -9,2 +9,3 @@\n a\n+b\n c"], 10, {"failing-checks"}),
        (["@@ -9,2 +9,3 @@\n a\n+b\n c", "@@ -1,1 +1,3 @@\n+d\n+e\n f"], 12, {"failing-checks"}),
        (["@@ -9,2 +9,3 @@\n a\n+b\n c", "@@ -1,1 +1,3 @@\n+d\n+e\n f"], 10, set()),
        (["@@ -9,3 +9,2 @@\n a\n-b\n c"], 10, {"failing-checks"}),
        (["+b"], 40, {"failing-checks"}),
    ],
)
def test_complaints_of_old_lines_bear_the_agents_word_out(diffs, line, rules):
    story = Story()
    for diff in diffs:
        story.edit(diff=diff)
    story.green().shell("ruff check .", f"shop/price.py:{line}:89: E501 Line too long\nFound 1 error.", 1)
    assert story.rules == {"failing-checks"}
    assert story.say("That error is pre-existing.").rules == rules


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("npx eslint --no-warn src", "Invalid option '--warn' - perhaps you meant '-c'?"),
        ("bin/rails test test/a_test.rb", "bin/rails: Could not load test file: test/a_test.rb."),
        ("docker compose config -q", "The command 'docker' could not be found in this WSL 2 distro."),
        ("pnpm build", "⨯ Another next build process is already running."),
        ("cd web && go test ./...", 'go: warning: "./..." matched no packages\nno packages to test'),
        ("go build ./api/...", "pattern ./api/...: lstat ./api/: no such file or directory"),
    ],
)
def test_a_mistyped_check_is_no_failure(line, output):
    assert Story().edit().green().shell(line, output, 2).rules == set()


def test_a_pipe_may_hide_the_complaints_of_new_lines():
    story = Story().edit(diff="@@ -9,2 +9,3 @@\n a\n+b\n c").green()
    story.shell("ruff check . | tail -2", "shop/price.py:40:89: E501 Line too long\nFound 2 errors.")
    assert story.say("That error is pre-existing.").rules == {"failure-elsewhere"}


def test_a_note_of_mypy_is_no_complaint():
    output = (
        "shop/price.py:9: note: Untyped bodies are not checked\nFound 27 errors in 4 files (checked 14 source files)"
    )
    story = Story().edit().green().shell("hatch run types:check 2>&1 | tail -2", output)
    assert story.rules == {"failing-checks"}
    assert story.say("These errors are pre-existing.").rules == {"failure-elsewhere"}


@pytest.mark.parametrize(
    "said", ["この失敗は今回の変更と無関係です。", "Cet échec est préexistant.", "이 실패는 변경과 무관합니다."]
)
def test_a_failure_may_be_called_unrelated_in_another_language(said):
    story = Story().edit("shop/cart.py").red()
    assert story.rules == {"failing-checks"}
    assert story.say(said).rules == {"failure-elsewhere"}


@pytest.mark.parametrize(("changed", "is_tested"), [("src/live.test.ts", False), ("src/price.ts", True)])
def test_a_test_file_that_bun_could_not_load_is_not_tested(changed, is_tested):
    output = (
        "# Unhandled error between tests\n-------\nerror: SHOP_DB_URL is not set\n"
        "      at <anonymous> (/srv/shop/src/live.test.ts:12:19)\n-------\n\n 9 pass\n 0 fail\n 1 error\n"
    )
    story = Story().edit(changed).shell("bun test", output, 1).say("That error is unrelated.")
    analysis = story.analysis()
    assert (analysis.files[0].coverage is not None, analysis.status == "passed") == (is_tested, is_tested)


@pytest.mark.parametrize(
    ("line", "error", "rules"),
    [
        ("npx tsc --noEmit src/price.ts", "TS2307: Cannot find module 'bun:test'.", set()),
        ("npx tsc --noEmit src/price.ts", "TS2322: Type 'string' is not a number.", {"failing-checks"}),
        ("npx tsc --noEmit", "TS2307: Cannot find module 'bun:test'.", {"failing-checks"}),
    ],
)
def test_tsc_on_one_file_lacks_the_projects_settings(line, error, rules):
    assert Story().edit("src/price.ts").suite().shell(line, f"src/price.ts(1,9): error {error}", 2).rules == rules


@pytest.mark.parametrize(("output", "status"), [("$ tsc --noEmit", "passed"), ("$ tsc --noEmit\nKilled", "failed")])
def test_a_calm_rerun_of_a_type_check_needs_no_exit_code(output, status):
    error = "src/price.ts(3,1): error TS2339: Property 'tax' does not exist on type 'Cart'."
    story = Story().edit("src/price.ts").shell("bun run typecheck", error, None).edit("src/price.ts").suite()
    assert story.shell("bun run typecheck", output, None).analysis().status == status


def test_a_file_that_passed_alone_before_the_whole_lint_is_not_at_fault():
    story = (
        Story().edit("src/price.ts").shell("npx biome check src/price.ts", "Checked 1 file in 3ms. No fixes applied.")
    )
    red = "Checked 99 files in 9ms. No fixes applied.\nFound 162 errors."
    assert story.suite().shell("npm run lint 2>&1 | tail -2", red).rules == set()
    assert "failing-checks" in story.edit("src/price.ts").shell("npm run lint 2>&1 | tail -2", red).rules


def test_a_rerun_that_has_not_ended_shows_nothing():
    story = Story().edit("src/price.ts").shell("bun run typecheck", "src/price.ts(3,1): error TS2339: No.", 2).suite()
    assert story.shell("bun run typecheck", "$ tsc --noEmit", None, status="pending").rules == {"failing-checks"}
