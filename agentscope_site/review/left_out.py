"""Changes that the tests ran with and the commits lack, as after a forgotten `git add`."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from agentscope_site.analysis.changes.edits import describe_files
from agentscope_site.analysis.result import Edit, Text
from agentscope_site.review.linking import LinkedFile
from agentscope_site.review.placing import Placement
from agentscope_site.review.result import ReviewedFile, ReviewFinding


def left_out(run: Placement, files: Sequence[LinkedFile], reviewed: Sequence[ReviewedFile]) -> Iterator[ReviewFinding]:
    """Work is often split into several commits, so this is a warning only where the new code names such a file."""
    work = run.work
    checks = (file.check for file in reviewed if file.state == "tested")
    tested_at = max((check.number for check in checks if check and check.run == work.run.id), default=0)
    edits = [edit for edit in _made_alongside(run, files) if edit.at.number < tested_at]
    if not edits:
        return
    new_words = {word for file in files for line in file.comparison.added for word in line.split()}
    is_needed = any(PurePosixPath(edit.path).stem in new_words for edit in edits)
    said = str(Text("The tests ran with changes to ", describe_files(edits), " that are not in these commits."))
    yield ReviewFinding(
        rule="left-out",
        severity="medium" if is_needed else "low",
        headline=said,
        message=said,
        run=work.run.id,
        steps=[work.cite(step) for step in dict.fromkeys(edit.step for edit in edits)],
    )


def _made_alongside(run: Placement, files: Sequence[LinkedFile]) -> Iterator[Edit]:
    """New code in other files. It cannot be in the base, as nobody had a chance to commit it apart from the diff's."""
    work = run.work
    own = (edit for file in files for edit in file.edits if edit.work is work)
    sittings = {work.last_chance_to_commit(edit.edit.at.number) for edit in own}
    placed = {each.edit for edits in run.edits.values() for each in edits}
    gone = {edit.moved_from or edit.path for edit in work.analysis.edits if edit.action == "delete" or edit.moved_from}
    for edit in work.analysis.edits:
        is_new_code = edit.exact and edit.added and not edit.uncounted and edit.path not in gone
        is_elsewhere = edit not in placed and not run.path_of(edit.path)
        if is_new_code and is_elsewhere and work.last_chance_to_commit(edit.at.number) in sittings:
            yield edit
