"""A comment needs no test, whoever wrote it."""

from collections.abc import Sequence

from agentscope_site.analysis.changes.inert import why_inert
from agentscope_site.analysis.commands.events import Write
from agentscope_site.analysis.result import START
from agentscope_site.review.comparison import Change
from agentscope_site.review.layout import bare
from agentscope_site.review.writers import Written

ONLY_COMMENTS = "only comments changed"


def only_comments(path: str, rows: Sequence[str]) -> bool:
    """`rows` have their signs. The ends of a block comment may have code between them, so they do not pass."""
    if any("/*" in row or "*/" in row for row in rows if row.startswith(("+", "-"))):
        return False
    return why_inert(Write(START, path, "update", "\n".join(rows))) == ONLY_COMMENTS


def differs_by_comments(written: Written, unrecorded: Sequence[int], undone: Sequence[Change]) -> bool:
    """Whether comments are all that parts a file from what the runs left."""
    file = written.file
    spelled = {bare(line): line for each in written.offered for line in (*each.edit.added, *each.edit.removed)}
    rows = [file.rows[row].sign + file.rows[row].text for row in unrecorded]
    rows += [change.opposite.sign + spelled.get(change.line, change.line) for change in undone]
    if not only_comments(file.file.path, rows):
        return False
    new_comments = " ".join(f" {bare(file.rows[row].text)} " for row in unrecorded)
    gone = {line for each in written.found.edits for line in each.added} - file.added
    is_commented_out = any(f" {line} " in new_comments for line in gone)
    return not is_commented_out
