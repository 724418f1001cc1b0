"""Which runs wrote a diff. Any two runs share some lines by chance, so each must earn its place."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from agentscope_site.review.comparison import Change, Comparison
from agentscope_site.review.diff import Diff
from agentscope_site.review.layout import is_distinctive
from agentscope_site.review.placing import Placement
from agentscope_site.review.replay import Replay, replay
from agentscope_site.review.work import RunEdit, Work

# A run's clock and the committer's may differ, and a step's time is when its result came.
_CLOCK_SLACK = timedelta(minutes=2)
# Work is seldom left uncommitted for longer.
_USUAL_WAIT = timedelta(days=1)
# Fewer distinctive lines than this can be shared by chance, unless they are much of what the edits did.
_CONVINCING_LINES = 5
# How much of what is left of a file must be explained by edits from long before the commits, and from after them.
_EARLY_SHARE, _LATE_SHARE = 0.25, 0.5


@dataclass(frozen=True)
class Written:
    """One file, as far as the runs chosen so far explain it."""

    file: Comparison
    offered: Sequence[RunEdit]  # all their edits to it, in order
    found: Replay

    @classmethod
    def by(cls, file: Comparison, edits: Iterable[RunEdit]) -> "Written":
        offered = sorted(edits, key=lambda edit: edit.order)
        return cls(file, offered, replay(file, offered))

    @property
    def explained(self) -> Counter[Change]:
        return Counter(self.file.changes[row] for row in self.found.authors)

    @property
    def is_settled(self) -> bool:
        found = self.found
        return bool(found.edits) and len(found.authors) == len(self.file.changes) and not found.surplus


def written_files(diff: Diff, files: Sequence[Comparison], placements: Sequence[Placement]) -> list[Written]:
    """An edit made after the commit cannot be in it. But its date can be set, so is ignored if nothing fits."""
    written = _choose(files, [_Candidate(diff, each, heed_date=True) for each in placements])
    if any(each.found.edits for each in written):
        return written
    return _choose(files, [_Candidate(diff, each, heed_date=False) for each in placements])


def is_late(diff: Diff, work: Work, number: int) -> bool:
    """Whether a step came after the head commit."""
    return diff.committed_at is not None and work.is_after(number, diff.committed_at + _CLOCK_SLACK)


def _choose(files: Sequence[Comparison], candidates: list["_Candidate"]) -> list[Written]:
    """The run that explains most, then the one that explains most of the rest. Of equals, the branch's latest."""
    written = [Written.by(file, ()) for file in files]
    in_diff = {change for file in files for change in file.wanted}
    while candidates:
        gains = {each: each.gain(written, in_diff) for each in candidates}
        best = max(candidates, key=lambda each: (gains[each], each.on_branch, each.work.ended))
        if not gains[best]:
            break
        candidates.remove(best)
        written = [best.added_to(each) for each in written]
    return written


@dataclass(frozen=True)
class _Trial:
    """One file without and with one more run's edits."""

    before: Written
    after: Written
    work: Work

    @property
    def edits(self) -> list[RunEdit]:
        return [edit for edit in self.after.found.edits if edit.work is self.work]

    @property
    def gained(self) -> Counter[Change]:
        return self.after.explained - self.before.explained

    @property
    def lost(self) -> int:
        return _size((self.before.explained - self.after.explained).elements())

    @property
    def added_surplus(self) -> int:
        """Below 0 where the run took out lines that another had written."""
        return self.after.found.surplus - self.before.found.surplus

    def beyond_doubt(self, changes: Iterable[Change], share: float) -> list[Change]:
        """Work from another time also matches where its lines were since laid out anew, copied or written again."""
        file = self.after.file
        new = list(filter(file.is_new_text, changes))
        to_explain = filter(file.is_new_text, (file.wanted - self.before.explained).elements())
        return new if _size(new) >= share * _size(to_explain) else []

    @property
    def renames(self) -> bool:
        return any(map(self.after.file.was_renamed_by, self.edits))


class _Candidate:
    def __init__(self, diff: Diff, placement: Placement, *, heed_date: bool) -> None:
        self._diff, self.work = diff, placement.work
        self.on_branch = diff.own_branch is not None and self.work.run.branch == diff.own_branch
        self._edits = {
            path: [edit for edit in edits if not (heed_date and is_late(diff, self.work, edit.edit.at.number))]
            for path, edits in placement.edits.items()
        }
        self._trials: dict[str, _Trial] = {}

    def added_to(self, written: Written) -> Written:
        edits = self._edits.get(written.file.file.path)
        return self._trial(written).after if edits else written

    def gain(self, written: Sequence[Written], in_diff: set[Change]) -> int:
        """How much more of the diff it explains, in characters, or 0 if that may be chance."""
        trials = list(self._trials_that_use_it(written))
        gained = {change for trial in trials for change in trial.gained}
        # Where code was only moved, the run that first wrote it explains one end of the move.
        moved = {change for change in gained if change.opposite in in_diff and change.opposite not in gained}
        total, distinctive, fits = 0, set(), False
        for trial in trials:
            own = [change for change in trial.gained.elements() if change not in moved]
            is_untimely = self._is_untimely(trial)
            if is_untimely:
                own = trial.beyond_doubt(own, _LATE_SHARE if self._is_late(trial) else _EARLY_SHARE)
            gain = _size(own) - trial.lost + max(0, -trial.added_surplus) + trial.renames
            if gain > 0:
                total += gain
                fits |= trial.added_surplus <= 2 * gain and not is_untimely
                distinctive |= _distinctive(own, trial)
        return total if fits or len(distinctive) >= _CONVINCING_LINES else 0

    def _trials_that_use_it(self, written: Sequence[Written]) -> Iterator[_Trial]:
        for each in written:
            if self._edits.get(each.file.file.path) and not each.is_settled and (trial := self._trial(each)).edits:
                yield trial

    def _trial(self, written: Written) -> _Trial:
        path = written.file.file.path
        if path not in self._trials or self._trials[path].before is not written:
            after = Written.by(written.file, [*written.offered, *self._edits[path]])
            self._trials[path] = _Trial(written, after, self.work)
        return self._trials[path]

    def _is_untimely(self, trial: _Trial) -> bool:
        """Its edits were made on another branch, and long before the range's first commit or after its last."""
        if self.on_branch or self._diff.began_at is None:
            return False
        is_early = self.work.is_before(trial.edits[-1].edit.at.number, self._diff.began_at - _USUAL_WAIT)
        # Work may wait for its commit, and then the edits are all that changed in the file.
        is_exact = trial.after.is_settled and not any(edit.is_opaque for edit in trial.edits)
        has_waited = is_exact and any(is_distinctive(change.line) for change in trial.gained)
        return (is_early and not has_waited) or self._is_late(trial)

    def _is_late(self, trial: _Trial) -> bool:
        return is_late(self._diff, self.work, trial.edits[0].edit.at.number)


def _distinctive(changes: Iterable[Change], trial: _Trial) -> set[Change]:
    """To write a file whole removes whatever it held, so that says nothing."""
    says_what_it_removed = not any(edit.replaces_file for edit in trial.edits)
    return {each for each in changes if is_distinctive(each.line) and (each.sign == "+" or says_what_it_removed)}


def _size(changes: Iterable[Change]) -> int:
    return sum(len(change.line) for change in changes)
