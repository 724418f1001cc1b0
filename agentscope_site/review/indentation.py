"""Finds lines that were moved into or out of a block, in languages where white space says so."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from agentscope_site.analysis.languages import extension_of
from agentscope_site.review.comparison import Comparison
from agentscope_site.review.work import RunEdit

_PYTHON_STATEMENT = re.compile(
    r"(return|raise|break|continue|pass|yield|assert)\b.*"
    r"|(if|elif|else|for|while|with|try|except|finally|def|class)\b.*:"
    r"|[\w.\[\]\"']+ [-+*/|]?= .*"
    r"|(await )?[\w.]+\(.*\)"
)
_YAML_ENTRY = re.compile(r"(- )?[\w.-]+:( .*)?")
# The lines whose depth has a meaning, by the file's extension. A formatter is free to move the others.
_NESTED = {"py": _PYTHON_STATEMENT, "yaml": _YAML_ENTRY, "yml": _YAML_ENTRY}
_OPEN_ENDS = ("(", "[", "{", ",", "\\")


def reindented_rows(file: Comparison, edits: Sequence[RunEdit]) -> set[int]:
    """Those at a depth that they have neither in the base nor in an edit, unless all depths were scaled alike."""
    nested = _NESTED.get(extension_of(file.file.path))
    if nested is None or any(edit.is_opaque for edit in edits):
        return set()
    known = _known_depths(file, edits)
    depths = {
        row: (_depth(text), known[text.strip()]) for row, text in _statements(file, nested) if text.strip() in known
    }
    moved = {row for row, (now, before) in depths.items() if now not in before}
    return set() if moved and _is_scaled(list(depths.values())) else moved


def _known_depths(file: Comparison, edits: Sequence[RunEdit]) -> dict[str, set[int]]:
    depths = defaultdict(set)
    for text in [row.text for row in file.rows if row.sign in "- "] + [line for e in edits for line in e.edit.added]:
        depths[text.strip()].add(_depth(text))
    for edit in edits:
        if edit.substitutions and edit.edit.added:  # a tool's text may begin after the line's indentation
            depths.pop(edit.edit.added[0].strip(), None)
    return depths


def _statements(file: Comparison, nested: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """Those that the file has now, as far as the patch shows it."""
    above = ""
    for number, row in enumerate(file.rows):
        if row.sign in "+ " and row.text.strip():
            if nested.fullmatch(row.text.strip()) and not above.endswith(_OPEN_ENDS):
                yield number, row.text
            above = row.text.rstrip()


def _is_scaled(depths: Sequence[tuple[int, set[int]]]) -> bool:
    """As from two spaces to four. Each line has its depth now, and those that it had before."""
    scales = []
    for now, before in depths:
        if now or 0 not in before:
            scales.append({Fraction(now, old) for old in before if now and old})
    return len(scales) > 1 and bool(set.intersection(*scales))


def _depth(text: str) -> int:
    return len(text) - len(text.lstrip())
