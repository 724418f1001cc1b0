"""Edits that leave a file as it was: a trial that was taken back, and a restore of what the run never edited."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from agentscope_site.analysis.commands.events import Write
from agentscope_site.analysis.commands.timeline import Timeline
from agentscope_site.analysis.paths import is_within
from agentscope_site.analysis.terms import START, Span, between, last_before

_MAX_EDITS_BETWEEN = 10


@dataclass(frozen=True)
class Undoing:
    writes: tuple[Write, ...]  # together they change nothing

    @property
    def span(self) -> Span:
        return Span(self.writes[0].at, self.writes[-1].at)

    @property
    def reason(self) -> str:
        return "undone within the run" if self.writes[1:] else "only put back as Git has it"


def find_undoings(writes: Sequence[Write], creations: Collection[Write], timeline: Timeline) -> list[Undoing]:
    """Where a test passed in between, the pass was not of the code that is left. Those edits stay changes."""
    passes = [each for each in timeline.attempts if (each.invocation.kind, each.result.outcome) == ("test", "passed")]
    undoings: list[Undoing] = []
    standing = list(writes)
    for candidates in (_reversals, _backups_put_back, _restores):
        undone: set[Write] = set()
        for undoing in candidates(standing, creations, timeline):
            if undone.isdisjoint(undoing.writes) and not between(passes, *undoing.span):
                undoings.append(undoing)
                undone.update(undoing.writes)
        standing = [write for write in standing if write not in undone]
    return undoings


def _reversals(writes: list[Write], _creations: Collection[Write], _timeline: Timeline) -> Iterator[Undoing]:
    """From last to first: of a fix, its removal and its return, the last two are the trial."""
    later: dict[str, list[Write]] = {}
    for write in reversed(writes):
        following = later.setdefault(write.path, [])
        nearest = reversed(following[-_MAX_EDITS_BETWEEN:])
        if reversal := next((each for each in nearest if _reverses(each, write)), None):
            following.remove(reversal)
            yield Undoing((write, reversal))
        else:
            following.append(write)


def _reverses(later: Write, earlier: Write) -> bool:
    if not (later.diff and earlier.diff and later.action == earlier.action == "update"):
        return False
    if later.added != earlier.removed or later.removed != earlier.added:
        return False
    # A line that is put back in another place has moved.
    return all(
        one == other for one, other in zip(_neighbours(later), _neighbours(earlier), strict=True) if one and other
    )


def _neighbours(write: Write) -> tuple[str, str]:
    """The unchanged lines right above and below what it changes, where the diff shows them."""
    rows = ["", *(row if row[:1] != "@" else "" for row in write.rows), ""]
    changed = [position for position, row in enumerate(rows) if row.startswith(("+", "-"))]
    return (rows[changed[0] - 1].strip(), rows[changed[-1] + 1].strip()) if changed else ("", "")


def _backups_put_back(writes: list[Write], _creations: Collection[Write], timeline: Timeline) -> Iterator[Undoing]:
    """`cp a.py /tmp/a.py`, some edits, and `cp /tmp/a.py a.py`."""
    backups: dict[tuple[str, str], Write] = {}
    standing = set(writes)
    for write in timeline.writes:
        origin = write.copied_from or write.moved_from
        if not origin:
            continue
        backups[origin, write.path] = write
        if write in standing and (backup := backups.get((write.path, origin))):
            since = [each for each in writes if each.path == write.path and backup.at <= each.at <= write.at]
            yield Undoing(tuple(since))


def _restores(writes: list[Write], creations: Collection[Write], timeline: Timeline) -> Iterator[Undoing]:
    saves = [each for each in timeline.commands if each.git[0] in ("add", "commit")]
    untracked = {write.path for write in creations}
    restored: set[Write] = set()
    for restore in (write for write in writes if write.restores):
        saved = last_before(saves, restore.at)
        taken_back = [
            write
            for write in between(writes, saved.at if saved else START, restore.at)
            if write not in restored and write.path not in untracked and _puts_back(restore, write.path)
        ]
        restored.update(taken_back, [restore])
        # Between two turns, the user may have committed an edit.
        if not (taken_back and between(timeline.prompts, taken_back[0].at, restore.at)):
            yield Undoing((*taken_back, restore))


def _puts_back(restore: Write, path: str) -> bool:
    # With no folder on record, a tool and the shell spell one path in two ways.
    return is_within(path, restore.path.partition("*")[0].rstrip("/") or ".") or path.endswith(f"/{restore.path}")
