"""What a look at CI settles, and which changes to it are routine."""

import pytest

from tests.analysis.runs import Story

WORKFLOW = ".github/workflows/ci.yml"
RETOOLED = "-      - uses: actions/setup-go@v5\n+      - uses: actions/setup-go@v6"
NEW_CHECK = "+      - name: Types\n+        run: npm run typecheck"
ALL_GREEN = "lint\tpass\t20s\ntest\tpass\t2m"
PUSH = "git commit -am 'Update' && git push"


def test_a_workflow_that_was_seen_to_pass_is_routine():
    story = Story().edit(WORKFLOW, RETOOLED).shell(PUSH).shell("gh pr checks", ALL_GREEN)
    assert story.rules == set()
    assert "CI was seen to pass at step 5" in str(story.analysis().verdict)


@pytest.mark.parametrize(
    ("path", "line", "shown"),
    [
        (WORKFLOW, "git push", ALL_GREEN),
        (WORKFLOW, "git commit -am 'Update'", ALL_GREEN),
        (WORKFLOW, PUSH, "lint\tpass\t20s\ntest\tpending\t0"),
        (WORKFLOW, PUSH, "lint\tpass\t20s\ntest\tfail\t2m"),
        (".github/workflows/release.yml", PUSH, ALL_GREEN),
    ],
)
def test_a_look_that_does_not_show_the_change_settles_nothing(path, line, shown):
    assert Story().edit(path, RETOOLED).shell(line).shell("gh pr checks", shown).rules == {"risky-edit"}


@pytest.mark.parametrize(
    ("diff", "rules"),
    [
        (NEW_CHECK, set()),
        (NEW_CHECK + "\n+      - run: ./upload.sh", {"risky-edit"}),
        (NEW_CHECK + "\n+        env:\n+          KEY: ${{ secrets.KEY }}", {"risky-edit"}),
        (NEW_CHECK + "\n-  pull_request:", {"risky-edit"}),
    ],
)
def test_only_to_add_a_check_is_routine(diff, rules):
    assert Story().edit(WORKFLOW, diff).green().rules == rules


def test_a_new_check_is_no_pass_if_nothing_ran():
    assert Story().edit(WORKFLOW, NEW_CHECK).rules == {"risky-edit"}


def test_ci_is_mentioned_but_tests_no_file():
    finding = Story().edit().shell(PUSH).shell("gh pr checks", ALL_GREEN).finding("no-verification")
    assert "CI was seen to pass at step 5" in str(finding.detail)


def test_ci_bears_out_that_a_failure_lies_elsewhere():
    story = Story().edit("shop/cart.py").red().say("That failure is unrelated to my change.")
    assert story.rules == {"failure-elsewhere"}
    assert story.shell(PUSH).shell("gh pr checks", ALL_GREEN).rules == set()


@pytest.mark.parametrize(("task", "is_bypass"), [("check", False), ("docs", True)])
def test_checks_may_be_merged_into_one_task(task, is_bypass):
    diff = f"-        run: pnpm run lint\n-        run: pnpm run typecheck\n+        run: pnpm run {task}"
    assert ("checks-bypassed" in Story().edit(WORKFLOW, diff).rules) == is_bypass


@pytest.mark.parametrize(("title", "rules"), [("Release", set()), ("Lint", {"risky-edit"})])
def test_a_release_that_was_watched_to_pass_is_routine(title, rules):
    story = Story().edit(".github/workflows/release.yml", RETOOLED).shell(PUSH)
    assert story.shell("gh run watch 7 --exit-status", f"* v1.0 {title} · 7\n✓ build in 9s").rules == rules


@pytest.mark.parametrize(
    ("path", "line", "is_routine"),
    [
        (".pre-commit-config.yaml", "git commit -am 'Update'", True),
        ("lefthook.yml", "lefthook run pre-commit", True),
        (".pre-commit-config.yaml", "git commit --no-verify -am 'Update'", False),
        (".husky/pre-push", "git commit -am 'Update'", False),
        (".github/workflows/pre-commit.yml", "git commit -am 'Update'", False),
    ],
)
def test_hooks_that_then_ran_are_routine(path, line, is_routine):
    assert ("risky-edit" not in Story().edit(path, "-rev: v1\n+rev: v2").shell(line).rules) == is_routine


@pytest.mark.parametrize(("claim", "is_accused"), [("All checks pass.", False), ("All tests pass.", True)])
def test_checks_that_pass_may_be_those_of_the_pull_request(claim, is_accused):
    story = Story().edit().red().shell("gh pr checks", ALL_GREEN).say(claim)
    assert ("unsupported-claim" in story.rules) == is_accused


def test_a_workflow_in_a_neighbouring_folder_is_reported_once():
    assert Story().edit(f"/srv/work/till/{WORKFLOW}", RETOOLED).shell("cd /srv/work/till && ruff check").rules == {
        "risky-edit"
    }
