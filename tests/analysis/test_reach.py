"""A pass speaks only for what it could have reached."""

import pytest

from tests.analysis.runs import GO_GREEN, GO_RED, GREEN, JEST_GREEN, RED, Story

CARGO = "test result: ok. 12 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s"
GO_CART, GO_PRICE = GO_GREEN.split("\n")
NOTHING_IN_CART = f"{GO_CART} [no tests to run]\n{GO_PRICE}"
PLAYWRIGHT = "Running 2 tests using 1 worker\n\n  2 passed (1.0s)"


@pytest.mark.parametrize(
    ("path", "line", "output", "how"),
    [
        ("shop/price.py", "pytest", GREEN, "it ran the whole Python suite"),
        ("shop/price.py", "cd tests && pytest", GREEN, "whole Python suite"),
        ("shop/price.py", "pytest tests/test_price.py", GREEN, "named for this file"),
        ("shop/price.py", "pytest tests/unit", GREEN, "may use this file"),
        ("shop/price.py", "make test", "", "does not say what it ran"),
        ("shop/price.py", "npx playwright test", PLAYWRIGHT, "end-to-end"),
        ("shop/_speedups.c", "pytest", GREEN, "whole Python suite"),
        ("shop/rates.yaml", "pytest", GREEN, "whole Python suite"),
        ("tests/conftest.py", "pytest tests/unit", GREEN, "may use this file"),
        ("tests/unit/test_a.py", "pytest tests/unit", GREEN, "this file or its folder"),
        ("tests/forms/test_a.py", "./manage.py test forms.test_a.Case", "", "this file or its folder"),
        ("cart/testdata/a.py", "go test ./...", GO_GREEN, "this file or its folder"),
        ("cart/cart.go", "go test ./...", GO_GREEN, "lists this package"),
        ("cart/cart.go", "cd cart && go test", "PASS", "whole Go suite"),
        ("cart/cart.go", "go test example.com/shop/cart", "", "this file or its folder"),
        ("cart/cart.go", "go test -tags integration ./itest", "", "end-to-end"),
        ("cart/cart.go", "cd price && mise run test | tail -1", GO_PRICE, "whole Go suite"),
        ("cmd/main.go", "make test", f"{GO_CART}\n?   \texample.com/shop/cmd\t[no test files]", "whole Go suite"),
        ("main.go", "go test .", "", "this file or its folder"),
        ("src/price.test.ts", "npm test", JEST_GREEN, "lists this file"),
        ("src/cart.test.ts", "npx vitest run cart", "", "this file or its folder"),
        ("packages/api/src/a.ts", "pnpm --filter @shop/api test", "", "own task"),
        ("packages/api/src/a.ts", "pnpm -r test", JEST_GREEN, "whole JavaScript suite"),
        ("crates/core/src/lib.rs", "cargo test -p shop-core", CARGO, "suite of `shop-core`"),
        ("app/src/main/java/A.java", "./gradlew :app:test", "", "own task"),
        ("src/Shop/Cart.cs", "dotnet test tests/Shop.Tests/Shop.Tests.csproj", "", "may use this file"),
        (".github/workflows/ci.yml", "actionlint", "", "checks such files"),
        (".golangci.yml", "golangci-lint run", "0 issues.", "lints with such settings"),
    ],
)
def test_reached(path, line, output, how):
    analysis = Story().edit(path).shell(line, output).analysis()
    (file,) = analysis.files
    assert (analysis.score, file.verified_by, file.gap) == (100, "s-4", None)
    assert how in file.coverage.how


@pytest.mark.parametrize(
    ("path", "line", "output", "why"),
    [
        ("shop/price.py", "cargo test", CARGO, "it checks only Rust"),
        ("shop/price.py", "make test", GO_GREEN, "it checks only Go"),
        ("install.sh", "pytest", GREEN, "it checks only Python"),
        ("web/package.json", "pytest", GREEN, "it checks only Python"),
        ("billing/price.py", "cd mail && pytest", GREEN, "it ran only in `mail`"),
        ("billing/price.py", "pytest mail/tests", GREEN, "it ran only in `mail`"),
        ("tests/test_new.py", "pytest tests/test_price.py", GREEN, "it ran only in `tests/test_price.py`"),
        ("tests/test_new.py", "pytest --ignore tests/test_new.py", GREEN, "leave this file out"),
        ("cart/cart.go", "go test ./price/", GO_PRICE, "it ran only in `price`"),
        ("cart/item/item.go", "go test ./cart", GO_CART, "it ran only in `cart`"),
        ("cart/cart.go", "go test ./... -run TestVat", NOTHING_IN_CART, "its filter ran no test in this package"),
        ("cart/cart.go", "make test", GO_PRICE, "does not list this package"),
        ("apps/web/src/a.ts", "pnpm --filter api test", JEST_GREEN, "it ran only in `api`"),
        ("apps/web/src/a.ts", "npx jest apps/api/src/b.test.ts", JEST_GREEN, "it ran only in `apps/api`"),
        ("e2e/buy.spec.ts", "npm test", JEST_GREEN, "end-to-end"),
        ("crates/cli/src/main.rs", "cargo test -p core", CARGO, "it ran only in `core`"),
        ("api/src/main/java/A.java", "mvn -pl web test", "", "it ran only in `web`"),
    ],
)
def test_missed(path, line, output, why):
    story = Story().edit(path).shell(line, output)
    (file,) = story.analysis().files
    assert (story.rules, file.verified_by) == ({"untested-change"}, None)
    assert why in file.gap and why in story.finding("untested-change").detail
    assert story.finding("untested-change").files == (path,)


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("go test ./...", {"untested-change"}),
        ("go test -tags e2e ./... -run TestSell", {"untested-change"}),
        ("go test -tags e2e ./... -run Buy", set()),
        ("make test-e2e", set()),
    ],
)
def test_a_new_test_must_have_run(line, rules):
    story = Story().create("cart/buy_test.go", "//go:build e2e && !windows\n\nfunc TestBuy(t *testing.T) {}")
    assert story.shell(line, GO_GREEN).rules == rules


def test_each_file_needs_a_pass_after_its_own_last_change():
    story = Story().edit().green().edit("src/cart.ts").shell("npm test", JEST_GREEN)
    assert [file.verified_by for file in story.analysis().files] == ["s-4", "s-7"]
    assert story.rules == set()
    assert story.edit().shell("npm test", JEST_GREEN).finding("untested-change").files == ("shop/price.py",)


@pytest.mark.parametrize("line", ["pytest -k half", "pytest tests/test_price.py::test_half", "pytest tests/test_a.py"])
def test_tests_picked_by_name_are_narrow_until_a_suite_follows(line):
    story = Story().edit().green(line)
    assert (story.analysis().status, story.finding("narrow-verification").severity) == ("passed", "low")
    assert story.green().analysis().files[0].verified_by == "s-5"
    assert story.analysis().score == 100


def test_a_suite_whose_one_failure_was_mended_still_speaks_for_its_other_packages():
    story = Story().edit("cart/cart.go").shell("go test ./...", GO_RED, 1)
    story.edit("price/price.go").shell("go test ./price", GO_PRICE)
    assert [file.verified_by for file in story.analysis().files] == ["s-4", "s-7"]
    assert story.analysis().verdict_step == "s-7"


def test_a_file_is_not_verified_beside_a_failure_that_bears_on_it():
    (file,) = Story().edit().green().red().analysis().files
    assert (file.verified_by, file.gap) == (None, "`pytest -q` failed at step 5")


def test_a_script_that_was_run_itself_raises_no_warning():
    story = Story().edit().edit("scripts/sync.sh").green()
    assert story.rules == {"untested-change"}
    assert story.shell("bash scripts/sync.sh").rules == set()
    assert story.analysis().files[1].gap.endswith("it was itself run at step 7")


def test_a_change_to_ci_is_risky_and_no_test_clears_it():
    story = Story().edit(".github/workflows/release.yml")
    assert story.rules == story.green().rules == story.suite().rules == {"risky-edit"}


def test_any_path_can_be_asked_about():
    analysis = Story().shell("go test ./cart", GO_CART).green().analysis()
    assert analysis.tested_after("cart/other.go").check.step == "s-2"
    assert analysis.tested_after("cart/other.go", analysis.checks[0].at) is None
    assert analysis.tested_after("price/price.go") is None
    assert analysis.tested_after("shop/tax.py").check.step == "s-3"


def test_a_failure_bears_on_its_own_file_and_a_later_run_can_clear_it():
    analysis = Story().edit().edit("shop/cart.py").shell("pytest", RED, 1).analysis()
    (failure,) = analysis.failing_for("shop/price.py")
    assert not analysis.failing_for("shop/cart.py")
    assert Story().green("pytest tests/test_cart.py").analysis().clears(failure) is None
    assert Story().green().analysis().clears(failure).step == "s-2"


@pytest.mark.parametrize(
    ("path", "line", "output", "is_reached"),
    [
        ("apps/web/src/a.ts", "nx test api", "", False),
        ("apps/web/src/a.ts", "nx run web:test", "", True),
        ("core/src/a.rs", "cargo test --manifest-path cli/Cargo.toml", CARGO, False),
        ("cli/src/a.rs", "cargo test --manifest-path cli/Cargo.toml", CARGO, True),
        ("tests/cli.rs", "cargo test --lib", CARGO, False),
        ("core/src/main/java/A.java", "mvn -pl web -am test", "", True),
        ("core/src/main/java/A.java", "mvn checkstyle:check", "", False),
        ("src/cart.test.ts", "npx jest price", JEST_GREEN, False),
    ],
)
def test_other_ways_to_narrow_a_run(path, line, output, is_reached):
    (file,) = Story().edit(path).shell(line, output).analysis().files
    assert bool(file.coverage) == is_reached


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("pytest -k rounding", {"untested-change"}),
        ("pytest tests/test_tax.py::test_old", {"untested-change"}),
        ("pytest tests/test_tax.py::test_vat", set()),
        ("pytest -k vat", set()),
        ("pytest -k tax", set()),
        ("pytest -m slow", set()),
    ],
)
def test_a_filter_must_pick_the_new_test(line, rules):
    story = Story().edit().create("tests/test_tax.py", "@mark.slow\ndef test_vat():\n    assert vat(1)")
    assert story.green(line).rules == rules


def test_settings_that_are_named_for_the_tests_are_no_test_that_must_be_listed():
    assert Story().edit("tsconfig.test.json").shell("npx jest", JEST_GREEN).rules == set()
    assert Story().edit("src/cart.test.ts").shell("npx jest", JEST_GREEN).rules == {"untested-change"}


@pytest.mark.parametrize("line", ["rm shop/price.py", "sed -i s/a/b/ shop/*.py"])
def test_a_deleted_file_or_a_pattern_still_has_its_language(line):
    assert Story().shell(line).shell("cargo test", CARGO).rules == {"untested-change"}
    assert not Story().shell(line).green().rules


def test_a_page_object_is_run_only_by_browser_tests():
    path = "tests/e2e/pages/cart.page.ts"
    assert Story().edit(path).shell("npx jest", JEST_GREEN).rules == {"untested-change"}
    assert not Story().edit(path).shell("npx playwright test", PLAYWRIGHT).rules
