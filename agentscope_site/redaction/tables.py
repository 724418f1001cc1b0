"""Secrets in a column with a telling heading: CSV, and the tables of Markdown and of database clients."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agentscope_site.redaction import values
from agentscope_site.redaction.contexts import Syntax
from agentscope_site.redaction.hits import Hit
from agentscope_site.redaction.lines import Line, Lines
from agentscope_site.redaction.names import Tells, tells

_SEPARATOR = re.compile(r"[|\t,;]")
_TITLE = re.compile(r"(?:[A-Za-z][\w.-]*(?: [\w.-]+){0,3})?")
_RULER = re.compile(r"[\s|+:=-]+")
_PADDING = " \r\"'`*"
_LONGEST_HEADING = 1000


@dataclass(frozen=True)
class _Heading:
    separator: str
    width: int
    telling: Mapping[int, Tells]  # by column


def tabled_secrets(line: Line, lines: Lines) -> Iterator[Hit]:
    """Those of the table that `line` heads, if it does."""
    heading = _heading(line)
    if heading is None:
        return
    for row in lines.after(line):
        if _RULER.fullmatch(row.text):
            continue
        cells = _cells(row, heading.separator)
        if len(cells) != heading.width or _heading(row):
            return
        for column, told in heading.telling.items():
            start, value = cells[column]
            # Design tokens and a parser's tokens fill tables too.
            if told is Tells.PASSWORD and values.is_no_plain_word(value):
                yield Hit(start, start + len(value), "password")
            elif values.is_generated(value):
                yield Hit(start, start + len(value), "secret")


def _heading(line: Line) -> _Heading | None:
    if line.context.syntax is Syntax.CODE or len(line.text) > _LONGEST_HEADING:
        return None
    separator = _SEPARATOR.search(line.text)
    titles = [title for _, title in _cells(line, separator[0])] if separator else []
    if not separator or not all(map(_TITLE.fullmatch, titles)):
        return None
    # "Pass" heads a column of test results.
    told = {column: tells(title) for column, title in enumerate(titles) if title.lower() != "pass"}
    telling = {column: each for column, each in told.items() if each and each is not Tells.MAYBE}
    return _Heading(separator[0], len(titles), telling) if telling else None


def _cells(line: Line, separator: str) -> list[tuple[int, str]]:
    """Where each starts in the text, and what it holds."""
    cells = []
    start = line.start
    for padded in line.text.split(separator):
        indent = len(padded) - len(padded.lstrip(_PADDING))
        cells.append((start + indent, padded.strip(_PADDING)))
        start += len(padded) + 1
    return cells
