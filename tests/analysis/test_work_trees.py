import pytest

from tests.analysis.runs import GREEN, RED, Story

TREE = "/srv/shop/.claude/worktrees/otter"


def test_a_pass_in_a_work_tree_says_nothing_of_an_edit_in_the_checkout():
    story = Story(cwd=TREE).edit("/srv/shop/shop/price.py").green()
    assert story.rules == {"no-verification"}
    assert "in a work tree without the change" in story.finding("no-verification").message


def test_a_pass_in_the_checkout_says_nothing_of_an_edit_in_a_work_tree():
    assert Story().edit(f"{TREE}/shop/price.py").green().rules == {"no-verification"}


def test_a_pass_in_the_checkout_clears_no_failure_in_a_work_tree():
    story = Story().edit(f"{TREE}/shop/price.py").shell("pytest", RED, 1, cwd=TREE).green("pytest")
    assert "failing-checks" in story.rules


def test_a_failure_in_the_checkout_is_not_the_work_trees():
    assert Story(cwd=TREE).edit().green().red("cd /srv/shop && pytest -q").rules == set()


def test_each_tree_needs_its_own_test():
    story = Story().edit("shop/tax.py").edit(f"{TREE}/shop/price.py").shell("pytest", GREEN, cwd=TREE)
    finding = story.finding("untested-change")
    assert list(finding.files) == ["shop/tax.py"]
    assert "it ran in another work tree" in finding.message


@pytest.mark.parametrize(
    "line",
    [
        f"cd {TREE} && pytest",
        "pytest .claude/worktrees/otter/tests",
        'cd "$TREE" && pytest',
        "git merge otter && pytest",
        "git cherry-pick 1a2b3c4 && pytest",
    ],
)
def test_a_test_that_may_have_seen_the_edit_counts(line):
    assert Story().edit(f"{TREE}/shop/price.py").green(line).rules == set()


def test_a_merge_before_the_edit_does_not_bring_it():
    assert Story().shell("git merge otter").edit(f"{TREE}/shop/price.py").green().rules == {"no-verification"}


def test_a_tree_beside_the_checkout_is_another_place():
    assert Story().edit().green("cd ../shop.worktrees/fix && pytest").rules == {"untested-change"}
