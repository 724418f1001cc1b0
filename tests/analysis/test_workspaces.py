"""Packages whose folders have other names, and clones in temporary folders."""

import pytest

from tests.analysis.runs import GO_GREEN, JEST_GREEN, Story

BANNER = "\n> @acme/shop@1.0.0 test /srv/shop/packages/cli\n> node run.js\n"
CARGO = "   Compiling shop-core v0.1.0 (/srv/shop/crates/core)\ntest result: ok. 4 passed; 0 failed; 0 ignored"


@pytest.mark.parametrize(
    ("path", "rules"), [("packages/cli/src/a.ts", set()), ("packages/shop/src/a.ts", {"untested-change"})]
)
def test_a_banner_shows_where_a_package_lies(path, rules):
    assert Story().edit(path).shell("pnpm --filter @acme/shop test", BANNER).rules == rules


def test_a_manifest_shows_where_a_package_lies():
    story = Story().read("packages/cli/package.json", '{\n  "name": "@acme/shop",').edit("packages/cli/src/a.ts")
    assert story.shell("npm test -w @acme/shop", JEST_GREEN).rules == set()


def test_a_crate_does_not_reach_the_one_at_the_top():
    assert Story().edit("src/lib.rs").shell("cargo test -p shop-core", CARGO).rules == {"untested-change"}


def test_pnpm_names_the_package_that_failed():
    failure = " ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  @acme/web@1.0.0 test: `node run.js`\nExit status 1"
    story = Story().shell("pnpm --filter @acme/api test && pnpm --filter @acme/web test", failure, 1)
    assert [check.outcome for check in story.analysis().checks] == ["passed", "failed"]


def test_a_wrong_version_of_node_is_no_failure():
    story = Story().edit("src/a.ts").shell("pnpm test", " ERR_PNPM_UNSUPPORTED_ENGINE  Unsupported environment", 1)
    assert story.rules == {"no-verification"}


@pytest.mark.parametrize(
    "line", ["turbo run typecheck lint test", "npx nx run-many -t lint test", "doppler run -p shop -- pnpm test"]
)
def test_a_test_among_other_tasks_or_behind_a_vault(line):
    assert Story().edit("src/a.ts").shell(line).analysis().status == "passed"


def test_the_check_that_was_asked_for_a_file_explains_its_gap():
    story = Story().edit("test/tax.bats").shell("bats test/tax.bats", "1..1\nok 1 adds # skip needs gpg").green()
    assert "was tried at step 4, but it ran no test" in str(story.finding("untested-change").detail)


def in_a_clone(start):
    story = Story().shell(start).edit("/tmp/fix/price/price.go").shell("cd /tmp/fix && go test ./...", GO_GREEN)
    return story.shell("cd /tmp/fix && git commit -am 'Round halves'")


def test_what_is_committed_in_a_temporary_clone_is_judged():
    story = in_a_clone("git clone . /tmp/fix")
    assert story.analysis().status == "passed"
    assert story.edit("/tmp/fix/price/price.go", "-y := 1\n+y := 2").rules == {"stale-verification"}


def test_a_new_repository_in_a_temporary_folder_is_scratch():
    assert in_a_clone("git init /tmp/fix").analysis().status == "unassessed"


def test_a_task_behind_a_version_manager():
    story = Story().edit("src/a.ts").shell("fnm exec --using=24 -- corepack pnpm node --run check", JEST_GREEN)
    assert story.analysis().status == "passed"


@pytest.mark.parametrize(("path", "rules"), [("src/lib.rs", set()), ("tests/tax.rs", {"untested-change"})])
def test_the_code_of_a_crate_that_was_built_for_another_is_reached(path, rules):
    assert Story().edit(f"crates/core/{path}").shell("cargo test -p cli", CARGO).rules == rules


TURBO_STOPPED = (
    "@shop/cart:test:  4 pass\n@shop/cart:test:  0 fail\n@shop/mail:test:  2 pass\n@shop/mail:test:  1 fail\n\n"
    " Tasks:    1 successful, {total} total\nCached:    0 cached, {total} total\n"
    "  Time:    1s\nFailed:    @shop/mail#test"
)
CARGO_STOPPED = (
    "     Running unittests src/lib.rs (target/debug/deps/cart-1a2b)\n"
    "test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured;\n"
    "test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured;\nerror: test failed, to rerun pass `-p mail --lib`"
)
PNPM_STOPPED = (
    "packages/cart test:  4 pass\npackages/cart test:  0 fail\n"
    "packages/mail test:  2 pass\npackages/mail test:  1 fail\n"
    " ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  @shop/mail@1.0.0 test: `bun test`"
)


@pytest.mark.parametrize(
    ("command", "output", "file", "tested"),
    [
        ("bun run test", TURBO_STOPPED.format(total=3), "index.ts", {"cart"}),
        ("bun run test", TURBO_STOPPED.format(total=2), "index.ts", {"cart", "tax"}),
        ("pnpm -r test", PNPM_STOPPED, "index.ts", {"cart"}),
        ("cargo test --workspace", CARGO_STOPPED, "lib.rs", {"cart"}),
        ("cargo test --no-fail-fast", f"{CARGO_STOPPED}\nerror: 1 target failed:", "lib.rs", {"cart", "tax"}),
    ],
)
def test_a_workspace_that_was_given_up_is_tested_only_as_far_as_it_got(command, output, file, tested):
    story = Story().edit(f"packages/cart/src/{file}").edit(f"packages/tax/src/{file}").shell(command, output, 1)
    files = story.say("The failure is unrelated.").analysis().files
    assert {each.path.split("/")[1] for each in files if each.coverage} == tested
