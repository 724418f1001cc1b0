"""What a formatter may do with the commas and spaces of each language."""

import posixpath
import re
from dataclasses import dataclass, replace

from agentscope_site.analysis.languages import comment_marker, extension_of, family_of

_QUOTED = r""""(?:\\.|[^"\\])*+"|(?<![&<])'(?:\\.|[^'\\])*+'|`[^`]*+`"""
# Formatters trim a docstring, so it is no literal here.
_DOCSTRING = r'""".*?(?:"""|$)|' + r"'''.*?(?:'''|$)"
_REGULAR_EXPRESSION = (
    r"(?:(?<=[(=])|(?<=[=,:] )|(?<!\S)(?!/ ))/(?![/*>])(?:\\.|\[[^\]]*+\]|[^/\\])++/(?=[a-z]*(?:[,;).]|$))"
)
_INTERPOLATION = re.compile(r"\{.*\}")
_NOTHING = re.compile(r"(?!)")


def _strings(comment: str, literal: str = _QUOTED, other: str = _DOCSTRING) -> re.Pattern[str]:
    return re.compile(rf"{other}|(?P<literal>{literal})|(?P<comment>{comment})")


_SLASHES, _HASH = r"(?<![:\\])//.*|/\*.*|^\s*\*(?: .*|/)?$", r"(?<!\S)#.*"
_USUAL_STRINGS = _strings(_SLASHES)


@dataclass(frozen=True)
class Dialect:
    strings: re.Pattern[str] = _USUAL_STRINGS
    # The last character of one token and the first of the next, where a space between them changes the meaning.
    parted_by_space: re.Pattern[str] = re.compile(r"\+\+|--|[=<]=")
    # The same with the gap between them, where a formatter may have taken a comma out.
    may_stand_for_comma: re.Pattern[str] = _NOTHING
    has_tuples: bool = False  # `(a,)` is not `(a)`
    has_bare_tuples: bool = False  # nor `return a,` the same as `return a`

    def without_comment(self, line: str) -> str:
        return next((line[: found.start()] for found in self.strings.finditer(line) if found["comment"]), line)

    def literal_positions(self, line: str) -> set[int]:
        """Those inside a string, with its closing quote. Code that is interpolated gets formatted."""
        positions: set[int] = set()
        for string in (found for found in self.strings.finditer(line) if found["literal"]):
            positions.update(range(string.start() + 1, string.end()))
            if code := _INTERPOLATION.search(line, *string.span()):
                positions.difference_update(range(code.start() + 1, code.end()))
        return positions


_HASHED = Dialect(strings=_strings(_HASH))
_WORDS = replace(_HASHED, parted_by_space=re.compile(r"[^<>|&(){}\[\]!]{2}"))
# The members of a type are parted by commas, semicolons or line ends.
_SCRIPT = Dialect(
    strings=_strings(_SLASHES, f"{_QUOTED}|{_REGULAR_EXPRESSION}"), may_stand_for_comma=re.compile(r";|\n\s*[\w\"\[]")
)
# An attribute's value may be code.
_MARKUP = replace(_SCRIPT, strings=_strings(_SLASHES, other=r'(?<=\w)="[^"]*+"?'))
_STYLES = Dialect(parted_by_space=re.compile(r"[\w&][.#\[]"))
_BY_EXTENSION = {
    **dict.fromkeys(("vue", "svelte", "astro", "html"), _MARKUP),
    **dict.fromkeys(("ts", "tsx", "mts", "cts"), _SCRIPT),
    **dict.fromkeys(("css", "scss"), _STYLES),
    **dict.fromkeys(("yml", "yaml", "mk"), _WORDS),
}
_BY_FAMILY = {
    "python": replace(_HASHED, parted_by_space=re.compile(r"[=<]="), has_tuples=True, has_bare_tuples=True),
    "javascript": replace(_SCRIPT, may_stand_for_comma=_NOTHING),
    "rust": Dialect(has_tuples=True, may_stand_for_comma=re.compile(r"^\}")),  # after the block of a match arm
    "shell": _WORDS,
}


def dialect_of(path: str) -> Dialect:
    if posixpath.basename(path) in ("Dockerfile", "Makefile"):
        return _WORDS
    usual = _HASHED if comment_marker(path) == "#" else Dialect()
    return _BY_EXTENSION.get(extension_of(path)) or _BY_FAMILY.get(family_of(path) or "", usual)
