"""Work that the run's own steps and folder do not show."""

import pytest

from tests.analysis.runs import Story

REPORT = "Done. I changed `shop/tax.py` and added tests."


def with_sub_agent(story, task="Implement the tax table", report=REPORT):
    return story.call("agent", target=task, output=report, transcript_missing=True)


def test_code_that_a_sub_agent_changed_unseen_needs_a_test_after_it():
    story = with_sub_agent(Story().edit().green())
    assert story.rules == {"unread-activity"}
    assert story.finding("unread-activity").steps == ["s-5"]
    assert story.green().analysis().status == "passed"


@pytest.mark.parametrize(
    ("task", "report"), [("Review the tax table", REPORT), ("Fix the guide", "See `docs/tax.md`.")]
)
def test_another_sub_agent_only_qualifies_the_verdict(task, report):
    analysis = with_sub_agent(Story().edit().green(), task, report).analysis()
    assert analysis.status == "passed"
    assert analysis.verdict.endswith("after the last code change on record.")


def test_untested_code_is_told_once():
    assert with_sub_agent(Story().edit()).rules == {"no-verification"}


def test_a_folder_in_which_the_run_commits_is_part_of_its_work():
    story = Story(cwd="/srv/sites/shop").edit("/opt/watch/alerts.py")
    assert story.analysis().status == "unassessed"
    assert story.shell("cd /opt/watch && git commit -am Alerts").rules == {"no-verification"}


def test_a_work_tree_may_lie_in_gits_own_folder():
    assert Story().edit(".git/wt/tax/shop/price.py").rules == {"no-verification"}
