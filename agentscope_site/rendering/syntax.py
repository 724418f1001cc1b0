"""Syntax colours for the lines of a diff. `assets/run/syntax.css` styles them."""

import posixpath
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Plain text, or a CSS class and text.
Piece = str | tuple[str, str]

# Some lexers are quadratic, so a longer hunk stays plain.
LONGEST_HUNK = 40_000

_HUNK_START = re.compile(r"\n(?=@@)")
# Prose gains little from colours, and `go.mod` is not the Modula-2 that Pygments takes it for.
_PLAIN_SUFFIXES = {".md", ".markdown", ".rst", ".txt", ".mod"}
# By the start of a token's type. The first match counts.
_CLASSES = {
    "Token.Comment.Preproc": "keyword",
    "Token.Comment": "comment",
    "Token.Keyword.Constant": "literal",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "literal",
    "Token.Name.Builtin": "name",
    "Token.Name.Class": "name",
    "Token.Name.Decorator": "name",
    "Token.Name.Function": "name",
    "Token.Name.Tag": "name",
}


def plain_diff(diff: str) -> list[list[Piece]]:
    """Each line in pieces, of which the first is its sign."""
    return [[line[:1], line[1:]] for line in diff.split("\n")]


def coloured_diff(path: str, diff: str) -> list[list[Piece]]:
    """As `plain_diff`, in the colours of the language that `path` suggests. It takes about 1 ms for each kB."""
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    lexer = None if suffix.lower() in _PLAIN_SUFFIXES else _lexer_for(f"file{suffix}" if suffix else stem)
    if lexer is None:
        return plain_diff(diff)
    return [line for hunk in _HUNK_START.split(diff) for line in _coloured_hunk(lexer, hunk)]


def _coloured_hunk(lexer: "Lexer", hunk: str) -> list[list[Piece]]:
    if len(hunk) > LONGEST_HUNK:
        return plain_diff(hunk)
    lines = hunk.split("\n")
    # The sides are read apart, so that a removed line cannot open a string in the lines that replace it.
    old = iter(_coloured_lines(lexer, [line[1:] for line in lines if line.startswith("-")]))
    new = iter(_coloured_lines(lexer, [line[1:] for line in lines if line.startswith(("+", " "))]))
    sides = {"-": old, "+": new, " ": new}
    return [[line[0], *next(sides[line[0]])] if line[:1] in sides else [line[:1], line[1:]] for line in lines]


def _coloured_lines(lexer: "Lexer", lines: list[str]) -> list[list[Piece]]:
    if not lines:
        return []
    source = "\n".join(lines) + "\n"
    stretches = _stretches(lexer, source)
    if "".join(text for _, text in stretches) != source:  # a few lexers drop or repeat text
        return [[line] for line in lines]
    coloured: list[list[Piece]] = [[]]
    for css_class, text in stretches:
        for at, part in enumerate(text.split("\n")):
            if at:
                coloured.append([])
            if part:
                coloured[-1].append((css_class, part) if css_class else part)
    return coloured


def _stretches(lexer: "Lexer", source: str) -> list[tuple[str, str]]:
    """Neighbouring tokens of one class, joined."""
    stretches: list[tuple[str, str]] = []
    current = ""
    texts: list[str] = []
    for _, token_type, text in lexer.get_tokens_unprocessed(source):
        css_class = _class_of(token_type)
        if css_class != current:
            stretches.append((current, "".join(texts)))
            current, texts = css_class, []
        texts.append(text)
    return [*stretches, (current, "".join(texts))]


@cache
def _class_of(token_type: object) -> str:
    return next((css_class for start, css_class in _CLASSES.items() if str(token_type).startswith(start)), "")


@cache
def _lexer_for(name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename

    lexer_class = find_lexer_class_for_filename(name)
    # A hunk of PHP seldom holds the `<?php` that opens its file.
    return lexer_class(startinline=True) if lexer_class else None
