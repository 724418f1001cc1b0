"""Which file of the diff each edit of a run was made to. A trace does not say where its repository's top was."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from agentscope_site.analysis.paths import is_within
from agentscope_site.model import normal_path
from agentscope_site.review.comparison import Comparison
from agentscope_site.review.work import RunEdit, Work

# How much of two files must be the same for one to be the other under a new name.
_SAME_FILE = 0.8


class Placement:
    """One run's edits, by the path in the diff."""

    def __init__(self, work: Work, files: Sequence[Comparison]) -> None:
        self.work = work
        self.edits: dict[str, list[RunEdit]] = defaultdict(list)
        self._files = files
        self._paths = {
            name: each.file.path for each in files for name in (each.file.moved_from, each.file.path) if name
        }
        self._tops: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}
        self._place_edits()

    @property
    def top(self) -> str | None:
        """Where its edits show the repository to have been."""
        return self._tops.most_common(1)[0][0] if self._tops else None

    def spelling(self, path: str, known_tops: Sequence[str] = ()) -> str:
        """A path of the diff as the run's analysis names it. `known_tops` are those of other runs."""
        if path in self._spellings:
            return self._spellings[path]
        top = self.top or next((top for top in known_tops if is_within(self._folder, top)), None)
        return self.work.run.relative(f"{top}/{path}") if top else path

    def path_of(self, spelling: str) -> str | None:
        """The reverse of `spelling`. None for a file that is not in the diff."""
        edited = next((path for path, own in self._spellings.items() if own == spelling), None)
        return edited or next((path for _, path in self._endings(spelling)), None)

    @property
    def _folder(self) -> str:
        return normal_path(self.work.run.cwd or "")

    def _place_edits(self) -> None:
        elsewhere: dict[str, list[RunEdit]] = defaultdict(list)
        for each in self.work.edits:
            origin = each.edit.moved_from
            history = [*elsewhere.pop(origin or "", []), each]
            if found := self._locate(each):
                self._tops[found[0]] += 1
                self._add(found[1], history)
            elif not each.edit.named or each.edit.action == "delete":
                for path in self._swept_by(each):
                    self.edits[path].append(each)
            else:
                elsewhere[each.edit.path] += history
            if origin:
                self._place_folder_move(each)
                self._place_departure(each, origin)
        for history in elsewhere.values():
            if new_name := self._renamed_to(history):
                self._add(new_name, history)

    def _add(self, path: str, history: list[RunEdit]) -> None:
        self.edits[path] += history
        self._spellings[path] = history[-1].edit.path

    def _locate(self, each: RunEdit) -> tuple[str, str] | None:
        """With no text to tell `src/index.ts` from `index.ts`, the top must not lie below the run's folder."""
        for top, path in self._endings(each.edit.path):
            if each.edit.diff or top in self._tops or not self.work.run.cwd or is_within(self._folder, top):
                return top, path
        return None

    def _endings(self, spelling: str) -> Iterator[tuple[str, str]]:
        """Each path of the diff in which `spelling` ends, longest first, after the folder that leads to it."""
        parts = self.work.full_path(spelling).split("/")
        for cut in range(len(parts)):
            if path := self._paths.get("/".join(parts[cut:])):
                yield "/".join(parts[:cut]), path

    def _swept_by(self, each: RunEdit) -> Iterator[str]:
        """The files under a removed folder, or those that a pattern may stand for."""
        pattern = each.edit.path
        for comparison in self._files:
            file, spelling = comparison.file, self.spelling(comparison.file.path)
            if not (is_within(spelling, pattern) or fnmatchcase(spelling, pattern)):
                continue
            if each.edit.action == "delete":
                can_apply = file.change == "delete"
            else:
                can_apply = bool(each.edit.diff or comparison.effect_of(each))
            if can_apply:
                yield file.path

    def _place_folder_move(self, move: RunEdit) -> None:
        for file in (each.file for each in self._files if each.file.moved_from):
            if self.spelling(file.path).startswith(f"{move.edit.path}/"):
                self.edits[file.path].append(move)

    def _place_departure(self, move: RunEdit, origin: str) -> None:
        """Git shows a move as a deletion where the file changed much as well."""
        deleted = {each.file.path for each in self._files if each.file.change == "delete"}
        for _, path in self._endings(origin):
            if path in deleted:
                self.edits[path].append(move.as_deletion())

    def _renamed_to(self, history: list[RunEdit]) -> str | None:
        """The new file of the diff that the run wrote under another name."""
        if not history[0].replaces_file:
            return None
        written: set[str] = set()
        for each in history:
            written = (written - set(each.removed)) | set(each.added)
        for new in self._files:
            if new.file.change == "add" and new.file.path not in self.edits:
                shared = len(written & new.added)
                if shared > 1 and shared >= _SAME_FILE * max(len(written), len(new.added)):
                    return new.file.path
        return None
