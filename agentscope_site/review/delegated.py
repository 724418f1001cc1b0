"""A run that committed the work of a sub-agent whose transcript is missing. No edit ties it to the code."""

from collections.abc import Iterator, Sequence

from agentscope_site.analysis.result import Text
from agentscope_site.review.diff import Diff
from agentscope_site.review.result import ReviewedFile, ReviewFinding
from agentscope_site.review.work import Work


def delegated_work(diff: Diff, work: Work, files: Sequence[ReviewedFile]) -> Iterator[ReviewFinding]:
    """Otherwise the review would find no run, and the gate would open on an agent's code."""
    if not any(file.state in ("unrecorded", "changed-since") for file in files):
        return
    for commit in work.analysis.commits:
        if commit.unseen_agent and diff.head.startswith(commit.hash):
            said = Text(
                "The run made this commit at ",
                commit.at,
                ", after a sub-agent at ",
                commit.unseen_agent,
                " that left no transcript.",
            )
            yield ReviewFinding(
                rule="unread-activity",
                severity="medium",
                headline=str(said),
                message=str(said),
                run=work.run.id,
                steps=[work.cite(commit.unseen_agent.step), work.cite(commit.at.step)],
            )
