"""Real output, whole and as shells and task runners mangle it."""

from pathlib import Path

import pytest

from agentscope_site.analysis.summaries import read_summaries
from agentscope_site.analysis.summaries.cleaning import clean
from agentscope_site.analysis.summaries.runners import RUNNERS
from tests.summaries.expected import EXPECTED

OUTPUTS = {path.stem: path.read_text("utf-8") for path in sorted(Path(__file__).with_name("fixtures").glob("*.txt"))}
FAILING = [name for name, rows in EXPECTED.items() if rows and all(row[1] == "failed" for row in rows)]
LABELS = [
    "[test:unit] ",
    "\x1b[35m@shop/web:test: \x1b[0m",
    "packages/web test: ",
    "api-1  | ",
    "#12 3.456 ",
    "ci\tRun tests\t2026-10-06T09:12:04.1234567Z ",
]


@pytest.mark.parametrize("name", OUTPUTS)
def test_reads_real_output(name):
    found = [
        (s.runner, s.outcome, s.passed, s.failed, s.skipped, *s.failed_tests) for s in read_summaries(OUTPUTS[name])
    ]
    assert found == EXPECTED[name]


def test_every_runner_has_a_fixture():
    covered = {row[0] for rows in EXPECTED.values() for row in rows}
    assert {runner.name for runner in RUNNERS} - covered == {
        "bats",
        "dart test",
        "next build",
        "pester",
        "pre-commit tests",
        "shellspec",
        "swift build",
        "swift test",
        "terraform test",
        "totals",
    }  # in written cases


@pytest.mark.parametrize(
    ("name", "failed", "passed"),
    [
        ("pytest-failed", ("tests/test_tax.py",), ("tests/test_cart.py",)),
        ("pytest-collection-error", ("bad/test_broken.py",), ()),
        ("unittest-import-error", ("missing",), ()),
        ("go-failed", ("shop/tax",), ("shop/cart",)),
        ("go-build-failed", ("shop/_b",), ()),
        ("jest-suite-error", ("b/broken.test.js",), ("b/fine.test.js",)),
        ("vitest-failed", ("t/tax.test.js",), ("t/cart.test.js",)),
        ("maven-failed", ("shop.TaxTest",), ()),
        ("dotnet-test-failed", ("Tax.Tests",), ("Cart.Tests",)),
        ("rspec-load-error", ("b_spec.rb",), ()),
        ("tsc-pretty", ("bad.ts",), ()),
        ("pre-commit-failed", ("flake8",), ("check spelling",)),
    ],
)
def test_names_files_and_packages(name, failed, passed):
    summary = read_summaries(OUTPUTS[name])[-1]
    assert (summary.failed_scopes, summary.passed_scopes) == (failed, passed)


@pytest.mark.parametrize(
    ("name", "passed"),
    [
        ("pytest-verbose", "tests/test_cart.py::test_adds"),
        ("pytest-xdist", "tests/test_cart.py::test_adds"),
        ("unittest-failed", "test_u.Tax.test_adds"),
        ("go-verbose", "TestAdds"),
        ("cargo-failed", "tax::adds"),
        ("vitest-verbose", "t/tax.test.js > tax > adds"),
        ("node-tap-failed", "adds"),
        ("ctest-failed", "adds"),
    ],
)
def test_names_passed_tests(name, passed):
    assert read_summaries(OUTPUTS[name])[-1].passed_tests == (passed,)


@pytest.mark.parametrize(
    ("name", "kind", "task"),
    [
        ("gradle-passed", "test", None),
        ("gradle-compile-error", "build", None),
        ("mypy-failed", "typecheck", None),
        ("mise-failed", "test", "test:unit"),
        ("just-failed", "lint", "lint"),
        ("tox-failed", "lint", "lint"),
    ],
)
def test_tells_the_kind_of_check(name, kind, task):
    summary = read_summaries(OUTPUTS[name])[-1]
    assert (summary.kind, summary.task) == (kind, task)


def test_line_ends_and_trimming_change_nothing():
    for name, output in OUTPUTS.items():
        assert read_summaries(output.replace("\n", "\r\n")) == read_summaries(output), name
        assert [s.outcome for s in read_summaries(output.strip())] == [row[1] for row in EXPECTED[name]], name


@pytest.mark.parametrize("label", LABELS)
def test_a_task_runners_labels_change_nothing(label):
    for name in OUTPUTS.keys() - {"mise-failed", "turbo-failed"}:
        labelled = "".join(f"{label}{line}\n" for line in OUTPUTS[name].splitlines())
        assert read_summaries(labelled) == read_summaries(OUTPUTS[name]), name


@pytest.mark.parametrize("name", FAILING)
def test_no_cut_turns_a_failure_into_a_sure_pass(name):
    lines = OUTPUTS[name].splitlines(keepends=True)
    for size in range(1, len(lines)):
        head, tail = read_summaries("".join(lines[:size])), read_summaries("".join(lines[-size:]).strip())
        assert not any(s.outcome == "passed" and s.complete for s in head), f"head -{size}"
        assert not any(s.outcome == "passed" and s.tail_safe for s in tail), f"tail -{size}"


@pytest.mark.parametrize("margin", ["    12\t", "+", "> ", "docs/testing.md:12:", 'print("'])
def test_output_quoted_in_a_file_is_no_pass(margin):
    for name, output in OUTPUTS.items():
        quoted = "".join(f"{margin}{line}\n" for line in output.splitlines())
        assert [s for s in read_summaries(quoted) if s.outcome == "passed"] == [], name


def test_cues_hide_no_line_that_proves_something():
    text = clean("\n".join(OUTPUTS.values()))
    for runner in RUNNERS:
        for line in runner.lines:
            for hit in line.find(text) if line.weight else ():
                assert any(cue in text[hit.start : hit.end] for cue in runner.cues), (runner.name, line.pattern)
