"""Checks that ran while another branch was checked out."""

import pytest

from tests.analysis.runs import GREEN, Story

COMMIT = "git commit -am 'Round halves'"


@pytest.mark.parametrize("branch", ["fix", None])
@pytest.mark.parametrize("away", ["git checkout main", "git switch main", "git checkout -q HEAD~1"])
def test_a_pass_on_another_branch_tests_nothing(away, branch):
    story = Story(branch=branch).edit().shell(f"{COMMIT} && {away} && pytest; git checkout -", GREEN)
    assert story.rules == {"no-verification"}
    assert story.green().rules == set()


@pytest.mark.parametrize(
    "line",
    [
        "git checkout main",  # what is not committed comes along
        f"{COMMIT} && git checkout -b other",
        f"{COMMIT} && git checkout -b other && git switch fix",
        f"{COMMIT} && git checkout main && git switch fix",
        f"{COMMIT} && git checkout main && git merge fix",
        f"{COMMIT} && git checkout main && git pull",
        f"{COMMIT} && git checkout main README.md",
    ],
)
def test_a_pass_with_the_change_still_counts(line):
    assert Story(branch="fix").edit().shell(line).green().rules == set()


def test_a_failure_on_the_other_branch_shows_that_it_predates_the_change():
    story = Story(branch="fix").edit("shop/cart.py").red().shell(f"{COMMIT} && git checkout main").red()
    assert story.shell("git checkout fix").finding("failure-elsewhere").severity == "low"
