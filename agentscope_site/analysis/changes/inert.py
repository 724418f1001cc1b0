"""Edits to source that cannot change what it does: comments, suppressions, layout and a version number."""

import posixpath
import re

from agentscope_site.analysis.commands.events import Write
from agentscope_site.analysis.languages import comment_marker, extension_of

_MAX_DIFF = 8_000
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`]*+`"""
# Comments that a compiler obeys are code.
_DIRECTIVE = r"#!.*|#.{0,20}(?:coding[:=]|frozen_string_literal).*|//go:.*|// ?\+build.*|/// ?<reference.*"
_COMMENTS = {
    "//": r"(?<![:\\])//.*|\{?/\*.*?\*/\}?|^[ \t]*+(?:/\*\*?|\*)(?: .*)?$|^[ \t]*+\*/$",
    "#": r"(?:^|(?<=\s))#.*",
}
_TOKENS = {
    marker: re.compile(rf"({_STRING}|{_DIRECTIVE})|{comment}", re.MULTILINE) for marker, comment in _COMMENTS.items()
}
_OWN_VERSION = re.compile(r"""\s*(?:"version": |(?:__version__|version) = )["'][\w.+-]+["'],?\s*""")
_DESCRIPTION = re.compile(r'"?(?:description|license|author|homepage)"?(?::| =) "[^"]*"')
_SILENCING_LINE = re.compile(r"\s*(?:#!?\[allow\(.*\)\]|@Suppress(?:Warnings)?\([^)]*\)|#pragma warning .*)(?: //.*)?")
_DOCSTRING = re.compile(r'(?<=:\n)[ \t]*+"""(?:[^"]|"(?!""))*+"""\n')
_REGEX_LITERAL = r"(?:(?<=[(\[!])|(?<=[=,:&|] )|(?<=return ))/(?![/*])(?:\\.|[^/\\\n])++/"
_WORDS = re.compile(rf"{_STRING}|{_REGEX_LITERAL}|\w+|[-+*/<>=!&|]+|,(?!\s*[)\]}}])|[^\s,]")


def why_inert(write: Write) -> str | None:
    if write.added and len(write.added) == len(write.removed) and _only_versions(write):
        return "only the project's version number changed"
    if _only_describes_the_project(write):
        return "only the project's description of itself changed"
    if write.added and not write.removed and all(map(_SILENCING_LINE.fullmatch, write.added)):
        return "only a suppression was added"
    marker = comment_marker(write.path)
    replaces_text = write.action == "update" or (write.action == "write" and write.removed)
    if not (marker and replaces_text and write.exact) or write.moved_from or len(write.diff or "") > _MAX_DIFF:
        return None
    if not _may_be_inert(write, marker):
        return None
    before, after = (_without_comments(write, signs, marker) for signs in ((" ", "-"), (" ", "+")))
    if before == after:
        return "only comments changed"
    # Where comments start with `#`, indentation tends to have a meaning.
    if marker == "//" and _WORDS.findall("\n".join(before)) == _WORDS.findall("\n".join(after)):
        return "only the layout changed"
    return None


def _may_be_inert(write: Write, marker: str) -> bool:
    """A quick look, which most edits fail: a line with no sign of a comment must be on the other side too."""
    if '"""' in (write.diff or ""):
        return True
    for lines, others in ((write.added, write.removed), (write.removed, write.added)):
        other_side = _letters("".join(others))
        if any(marker not in line and "*" not in line and _letters(line) not in other_side for line in lines):
            return False
    return bool(write.added or write.removed)


def _only_versions(write: Write) -> bool:
    is_manifest = extension_of(write.path) in ("json", "toml") or posixpath.basename(write.path) == "__init__.py"
    return is_manifest and all(map(_OWN_VERSION.fullmatch, (*write.added, *write.removed)))


def _only_describes_the_project(write: Write) -> bool:
    if posixpath.basename(write.path) not in ("package.json", "pyproject.toml", "Cargo.toml"):
        return False
    added, removed = ({line.strip(" \t,") for line in lines} for lines in (write.added, write.removed))
    return added != removed and all(map(_DESCRIPTION.fullmatch, added ^ removed))


def _letters(text: str) -> str:
    return "".join(text.split()).replace(",", "")


def _without_comments(write: Write, signs: tuple[str, ...], marker: str) -> list[str]:
    text = "".join(f"{row[1:]}\n" for row in write.rows if row.startswith(signs))
    code = _TOKENS[marker].sub(lambda token: token[1] or "", _DOCSTRING.sub("", text))
    return [line.rstrip() for line in code.split("\n") if line.strip()]
