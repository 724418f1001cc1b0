"""Groups a patch's rows by the step that wrote them."""

from collections.abc import Iterator
from itertools import groupby

from agentscope_site.review.linking import LinkedFile
from agentscope_site.review.result import Stretch
from agentscope_site.review.work import RunEdit


def stretches_of(file: LinkedFile) -> Iterator[Stretch]:
    known: dict[int, RunEdit | None] = {**file.authors, **dict.fromkeys((*file.unrecorded, *file.moved))}
    for block in file.comparison.blocks:
        yield from _split(block, known)


def _split(block: range, known: dict[int, RunEdit | None]) -> Iterator[Stretch]:
    """Blank, bracket and moved lines go with the line above. A block of nothing else is in no stretch."""
    telling = [row for row in block if row in known]
    starts = [next(rows) for _, rows in groupby(telling, key=lambda row: _step(known[row]))]
    for start, end in zip(starts, [*starts[1:], block[-1] + 1], strict=False):
        edit = known[start]
        prompt = edit and edit.work.prompt_before(edit.edit.at.number)
        yield Stretch(
            start=block[0] if start == starts[0] else start,
            end=end,
            edit=edit.citation if edit else None,
            prompt=prompt[0] if prompt else None,
        )


def _step(edit: RunEdit | None) -> tuple[str, str] | None:
    return (edit.work.run.id, edit.edit.step) if edit else None
