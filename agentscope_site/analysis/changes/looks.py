"""Edits that change only how a page looks: style sheets, classes, and markup without logic."""

import re
from collections.abc import Iterable, Sequence

from agentscope_site.analysis.commands.events import Write
from agentscope_site.analysis.languages import extension_of

_STYLE_SHEETS = (".css", ".scss", ".sass", ".less", ".styl", ".css.ts")
_TEMPLATES = {"html", "htm", "erb", "vue", "svelte", "astro", "jsx", "tsx"}
_MAX_LINE = 1000
_STYLING = re.compile(r"""(?<![:\w-])(?:class|className|style)=(?:"[^"{}<]*"|'[^'{}<]*'|\{\{[^{}()?&|`]*\}\})""")
# Links, forms, scripts and components do something.
_PLAIN_TAG = re.compile(
    r"</?(?:div|span|p|h[1-6]|section|header|footer|main|aside|article|ul|ol|li|strong|em|b|i|small|br|hr)\s*/?>"
)
_WORDING = re.compile(r"[^<>{}()=`$%]*")
_OPENS_STYLES = re.compile(r"\s*<style\b[^<]*")


def changes_only_looks(edits: Sequence[Write]) -> bool:
    """`edits` are to one file."""
    path = edits[0].path
    if path.endswith(_STYLE_SHEETS):
        return True
    return extension_of(path) in _TEMPLATES and all(map(_keeps_its_logic, edits))


def _keeps_its_logic(edit: Write) -> bool:
    if not edit.exact or edit.action != "update" or edit.moved_from:
        return False
    before, after = ([row[1:] for row in edit.rows if row.startswith((" ", sign))] for sign in "-+")
    return bool(edit.added or edit.removed) and _logic(before) == _logic(after)


def _logic(lines: Iterable[str]) -> list[str]:
    """Its lines in order, without what only styles or words the page."""
    logic: list[str] = []
    in_styles = False
    for line in lines:
        in_styles = in_styles or _OPENS_STYLES.fullmatch(line) is not None
        rest = line if len(line) > _MAX_LINE else _STYLING.sub("", line)
        if not in_styles and not _is_plain_markup(rest):
            logic.append("".join(rest.split()))
        in_styles = in_styles and "</style>" not in line
    return [line for line in logic if line]


def _is_plain_markup(line: str) -> bool:
    text, tags = _PLAIN_TAG.subn("", line)
    return tags > 0 and _WORDING.fullmatch(text) is not None
