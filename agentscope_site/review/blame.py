"""Which run, prompt and step wrote each line of a file as it is now."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from agentscope_site.review.comparison import Comparison
from agentscope_site.review.diff import Diff
from agentscope_site.review.linking import link
from agentscope_site.review.placing import Placement
from agentscope_site.review.result import Citation, Prompt
from agentscope_site.review.stretches import stretches_of
from agentscope_site.review.work import Work


@dataclass(frozen=True)
class Authorship:
    first: int  # line
    last: int
    work: Work | None  # None for lines in no recorded run
    edit: Citation | None
    prompt: Prompt | None


def blame(diff: Diff, runs: Iterable[Work]) -> Iterator[Authorship]:
    """`diff` holds the one file, whole. Content alone decides, so it needs no history and no commit."""
    comparison = Comparison(diff.files[0])
    works = {work.run.id: work for work in runs}
    [file] = link(diff, [comparison], [Placement(work, [comparison]) for work in works.values()]).files
    # Row 0 is the hunk's heading, so a row's number is its line's. A line that was moved keeps its author.
    for stretch in stretches_of(replace(file, moved=())):
        work = works[stretch.edit.run] if stretch.edit else None
        request = work.prompt_before(stretch.edit.number) if work and stretch.edit else None
        yield Authorship(stretch.start, stretch.end - 1, work, stretch.edit, request[1] if request else None)
