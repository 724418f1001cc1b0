"""Finds lines that changed places outside the runs. They are no new text, but the tests ran on other code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile

from agentscope_site.review.comparison import Comparison
from agentscope_site.review.dialects import dialect_of
from agentscope_site.review.layout import is_distinctive, says_something, unwrapped
from agentscope_site.review.replay import Replay
from agentscope_site.review.versions import Excerpt, Line, in_edit, in_patch
from agentscope_site.review.work import RunEdit

# Tools sort these. The patterns are for bare lines.
_MANIFESTS = ("package.json", "composer.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt")
_IMPORT = re.compile(
    r"(import|from|(pub (\( \w+ \) )?)?(use|mod)|using|require|# include|export (type )?[{*]|__all__|__slots__)( .*)?"
    r'|.*\bfrom " .*'
)
_LIST_ITEM = re.compile(r'(type )?\w+( as \w+)?|([\w.] ?)*" [^"]* "|')
_DEFINITION = re.compile(
    r"((export|default|pub|async|public|private|protected|static) )*(def|class|func|function|fn|interface|impl) .*|@ .*"
)

_Neighbours = dict[tuple[str, str], set[int]]  # two bare lines in a row, and how many braces closed between them


def moved_rows(file: Comparison, found: Replay) -> set[int]:
    """Added rows that stand in another order than in the base, or than an edit left them in."""
    if posixpath.basename(file.file.path) in _MANIFESTS:
        return set()
    base, now = in_patch(file, "-"), _Text(file, found.authors)
    moved: set[int] = set()
    rewritten: set[str] = set()  # by the edits that came later
    for edit in (each for each in reversed(found.edits) if each.edit.exact):
        for excerpt in in_edit(edit, "+"):
            lines = [line for line in excerpt if line.bare not in rewritten]
            moved |= now.unless_rewrapped(now.out_of_order(lines, edit), [excerpt])
        moved.update(now.out_of_place(edit, rewritten))
        if edit.replaces_file:
            break
        rewritten.update(edit.added, edit.removed)
    else:
        lines = [line for line in chain(*base) if line.bare not in rewritten]
        moved |= now.unless_rewrapped(now.out_of_order(lines, None), base)
    known = [*base, *(excerpt for edit in found.edits for excerpt in in_edit(edit, "+"))]
    neighbours = _neighbours_in(known)
    return moved | now.unless_rewrapped(now.swapped(neighbours), known) | set(now.rebraced(neighbours))


class _Text:
    """The file as the patch shows it now."""

    def __init__(self, file: Comparison, authors: dict[int, RunEdit]) -> None:
        self._file, self._authors = file, authors
        self._excerpts, self._dialect = in_patch(file, "+"), dialect_of(file.file.path)
        self._lines = list(chain(*self._excerpts))
        self._copies = _by_text(self._lines)
        self._imports = {row for excerpt in self._excerpts for row in _import_rows(excerpt)}

    def out_of_order(self, lines: Sequence[Line], edit: RunEdit | None) -> Iterator[int]:
        """`lines` are as an edit left them, or else as the base has them. A definition may move as a whole."""
        for (first_then, first), (_, second) in pairwise(self._pairs(lines, edit)):
            if first.row < second.row:
                continue
            is_between_definitions = _is_heading(second) and not first.bare.startswith("@")
            if not is_between_definitions or self._left_its_definition(first_then, first, lines):
                yield from (line.row for line in (first, second) if line.sign == "+")

    def out_of_place(self, edit: RunEdit, rewritten: set[str]) -> Iterator[int]:
        """New statements that have none of their neighbours near them. A rebase leaves some."""
        for excerpt in () if edit.replaces_file else in_edit(edit, "+"):
            around = [line.bare for line in excerpt if line.sign == " " and says_something(line.bare)]
            if len(around) < 2 or not rewritten.isdisjoint(around) or self._shows_any(around):
                continue
            own = (now for then, now in self._pairs(excerpt, edit) if then.sign == "+")
            statements = takewhile(lambda line: not _is_heading(line), own)
            yield from (line.row for line in statements if line.bare not in rewritten)

    def swapped(self, known: _Neighbours) -> Iterator[int]:
        """Neighbours that are known only the other way round. This also finds lines of which there are many."""
        for excerpt in self._excerpts:
            for (above, _, first), (_, _, second) in pairwise(_braces_between(excerpt)):
                was_reversed = (above.bare, second.bare) in known and 0 in known.get((second.bare, first.bare), ())
                is_new = (above.bare, first.bare) not in known or (first.bare, second.bare) not in known
                matters = all(self._is_ordered(line) and not _is_heading(line) for line in (first, second))
                if was_reversed and is_new and matters:
                    yield from (line.row for line in (first, second) if line.sign == "+")

    def rebraced(self, known: _Neighbours) -> Iterator[int]:
        """Lines that a closing brace has passed, into a block or out of it."""
        for excerpt in self._excerpts:
            for (above, braces, line), (_, braces_after, below) in pairwise(_braces_between(excerpt)):
                before, after = known.get((above.bare, line.bare)), known.get((line.bare, below.bare))
                if before and after and braces not in before and braces_after not in after and self._is_ordered(line):
                    yield line.row

    def unless_rewrapped(self, rows: Iterable[int], known: Sequence[Excerpt]) -> set[int]:
        """To wrap a line can make a piece that reads like another line. But it has the same text around it."""
        if not (suspects := set(rows)):
            return suspects
        text = "\n".join("".join(unwrapped(line.bare) for line in excerpt) for excerpt in known)
        for excerpt in self._excerpts:
            pieces = [(line.row, piece) for line in excerpt if (piece := unwrapped(line.bare))]
            for index, (row, _) in enumerate(pieces):
                if row in suspects and "".join(piece for _, piece in pieces[max(0, index - 1) : index + 2]) in text:
                    suspects.remove(row)
        return suspects

    def _left_its_definition(self, then: Line, now: Line, lines: Sequence[Line]) -> bool:
        return len({_heading_of(then, lines), _heading_of(now, self._lines)} - {None}) > 1

    def _is_ordered(self, line: Line) -> bool:
        return line.row not in self._imports and bool(self._dialect.without_comment(line.text).strip())

    def _shows_any(self, bare_lines: Iterable[str]) -> bool:
        return any(line in self._copies or self._file.shows(unwrapped(line)) for line in bare_lines)

    def _pairs(self, lines: Sequence[Line], edit: RunEdit | None) -> list[tuple[Line, Line]]:
        """Each line that can be told again for certain, with what it is now."""
        pairs = []
        for text, copies in _by_text(lines).items():
            if len(copies) == len(self._copies.get(text, ())):
                same = list(zip(copies, self._copies[text], strict=True))
                if all(self._is_same(then, now, edit) for then, now in same):
                    pairs += same
        return sorted(pairs)

    def _is_same(self, then: Line, now: Line, edit: RunEdit | None) -> bool:
        if not self._is_ordered(now):
            return False
        if edit is None:
            return now.row not in self._authors
        if edit.replaces_file:
            return True
        if then.sign == "+":
            return self._authors.get(now.row) is edit
        return self._authors.get(now.row) is not edit and is_distinctive(now.bare)


def _by_text(lines: Iterable[Line]) -> dict[str, list[Line]]:
    copies = defaultdict(list)
    for line in lines:
        if says_something(line.bare):
            copies[line.bare].append(line)
    return copies


def _import_rows(excerpt: Excerpt) -> Iterator[int]:
    is_in_list = True  # an excerpt may begin in the middle of one
    for line in excerpt:
        if _IMPORT.fullmatch(line.bare):
            is_in_list = True
        elif not _LIST_ITEM.fullmatch(line.bare) and not line.bare.startswith(("#", "/ /")):
            is_in_list = False
        if is_in_list:
            yield line.row


def _is_heading(line: Line) -> bool:
    return bool(_DEFINITION.fullmatch(line.bare))


def _heading_of(line: Line, lines: Sequence[Line]) -> str | None:
    return next((each.bare for each in reversed(lines) if each.row <= line.row and _is_heading(each)), None)


def _neighbours_in(excerpts: Iterable[Excerpt]) -> _Neighbours:
    known = defaultdict(set)
    for excerpt in excerpts:
        for above, braces, below in _braces_between(excerpt):
            known[above.bare, below.bare].add(braces)
    return known


def _braces_between(excerpt: Excerpt) -> Iterator[tuple[Line, int, Line]]:
    above, braces = None, 0
    for line in excerpt:
        if not says_something(line.bare):
            braces += line.bare.count("}")
            continue
        if above:
            yield above, braces, line
        above, braces = line, 0
