"""Suites that a line of code starts, and scripts that only look like tests."""

import pytest

from tests.analysis.runs import Story

R_GREEN = "[ FAIL 0 | WARN 2 | SKIP 1 | PASS 14 ]"
R_RED = "[ FAIL 1 | WARN 0 | SKIP 0 | PASS 13 ]"


def after_r(code, output):
    return Story().edit("R/price.R").shell(f'Rscript -e "{code}"', output)


def test_testthat_tests_r_code():
    analysis = after_r("devtools::test()", R_GREEN).analysis()
    assert (analysis.status, str(analysis.files[0].coverage.how)) == ("passed", "it ran the whole R suite")


def test_testthat_fails_though_r_exits_0():
    assert after_r("devtools::test()", R_RED).rules == {"failing-checks"}


def test_the_exit_code_of_r_is_no_pass():
    assert after_r("devtools::test(reporter='silent')", "").rules == {"no-verification"}


@pytest.mark.parametrize("code", ["devtools::test(filter='tax')", "testthat::test_file('tests/testthat/test_tax.R')"])
def test_a_part_of_an_r_suite_does_not_clear_the_rest(code):
    story = after_r("devtools::test()", R_RED).edit("R/price.R").shell(f'Rscript -e "{code}"', R_GREEN)
    assert "failing-checks" in story.rules


def test_r_does_not_test_python():
    assert Story().edit().shell("Rscript -e 'devtools::test()'", R_GREEN).rules == {"untested-change"}


@pytest.mark.parametrize("command", ["julia --project -e 'using Pkg; Pkg.test()'", "julia --project test/runtests.jl"])
@pytest.mark.parametrize(("code", "status"), [(0, "passed"), (1, "failed")])
def test_julia_is_judged_by_its_exit_code(command, code, status):
    assert Story().edit("src/Price.jl").shell(command, "", code).analysis().status == status


def test_other_code_in_julia_is_no_test():
    assert Story().edit("src/Price.jl").shell("julia -e 'println(1)'", "1").rules == {"no-verification"}


@pytest.mark.parametrize("command", ["node /tmp/price_test.mjs", "bash /tmp/test.sh", "/private/tmp/run-tests.sh"])
def test_a_throwaway_script_is_no_test_for_its_name(command):
    assert Story().edit("src/price.ts").shell(command, "9.5").rules == {"no-verification"}


def test_adding_a_package_is_no_script():
    finding = Story().edit("src/price.ts").shell("bun add zod", "installed zod").finding("no-verification")
    assert "script" not in finding.message


def test_a_sub_agent_before_the_change_cannot_have_tested_it():
    def message(story):
        return story.finding("no-verification").message

    assert "no test ran" in message(Story().call("agent", transcript_missing=True).edit())
    assert "left no transcript" in message(Story().edit().call("agent", transcript_missing=True))


@pytest.mark.parametrize(
    ("path", "own_test"),
    [
        ("src/Price.hs", "cabal test"),
        ("lib/price.ml", "dune runtest"),
        ("src/price.zig", "zig build test"),
        ("src/shop/price.clj", "lein test"),
        ("src/price.gleam", "gleam test"),
        ("infra/main.tf", "terraform test"),
    ],
)
def test_a_rarer_language_is_tested_only_by_its_own_runner(path, own_test):
    assert not Story().edit(path).shell(own_test).rules
    assert Story().edit(path).green().rules == {"untested-change"}
    assert Story().edit("shop/price.py").shell(own_test).rules == {"untested-change"}


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("src/price.erl", "-    Rates = #{vat => 19},\n+    Rates = #{vat => 21},"),
        ("src/price.gleam", "-  let pair = #(1, 2)\n+  let pair = #(1, 3)"),
        ("src/Price.fs", "-    save price\n+save price"),
    ],
)
def test_code_is_not_taken_for_the_comments_or_layout_of_a_kindred_language(path, diff):
    assert Story().edit(path, diff).rules == {"no-verification"}
