"""A prompt or message read as Markdown. Every tag comes from this module, and none from the text."""

import re
from typing import Any

import pyromark
from markupsafe import Markup

from agentscope_site.rendering.wording import printable

MAX_NESTING = 16

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_INLINE_SYNTAX = re.compile(r"[`*\[]")
_BLOCK_SYNTAX = re.compile(r"^[ \t]{0,8}(?:[-+#>|~]|\d{1,9}[.)] )", re.MULTILINE)
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)

# Syntax that would drop or change what was written is hidden from the parser, behind Unicode's noncharacters:
# `__init__`, entities, HTML, images, link references, a lone `~`, and a row of `=` or `-` under a line.
_UNWANTED_SYNTAX = re.compile(r"[_&<]|!(?=\[)|:(?<=\]:)|~(?<!~~)(?!~)|[=-](?<=\S\n.)(?=[=-]*$)", re.MULTILINE)
_MASKS = {sign: chr(0xFDD0 + at) for at, sign in enumerate("_&<!:~=-")}
_UNMASKED = {mask: str(Markup.escape(sign)) for sign, mask in _MASKS.items()}

# What opens and closes each kind of element. Headings go below the page's own.
_TAGS = {
    "Paragraph": ("<p>", "</p>"),
    "Heading": ("<h3>", "</h3>"),
    "BlockQuote": ("<blockquote>", "</blockquote>"),
    "CodeBlock": ("<pre><code>", "</code></pre>"),
    "List": ("<ul>", "</ul>"),
    "Item": ("<li>", "</li>"),
    "Table": ("<table>", "</table>"),
    "TableHead": ("<tr>", "</tr>"),
    "TableRow": ("<tr>", "</tr>"),
    "TableCell": ("<td>", "</td>"),
    "Emphasis": ("<em>", "</em>"),
    "Strong": ("<strong>", "</strong>"),
    "Strikethrough": ("<s>", "</s>"),
}
_BREAKS = {"SoftBreak": "<br>\n", "HardBreak": "<br>\n", "Rule": "<hr>"}


def has_markdown(text: str) -> bool:
    """Plain prose is shown as it is, without a parse."""
    return bool(_INLINE_SYNTAX.search(text) or _BLOCK_SYNTAX.search(text))


def markdown(text: str) -> Markup | None:
    """None where it is nested too deep to be read."""
    masked = _UNWANTED_SYNTAX.sub(lambda sign: _MASKS[sign[0]], printable(text))
    parts: list[str] = []
    open_elements: list[tuple[str, str]] = []  # each one's kind and closing tag
    for event in pyromark.events(masked, options=_OPTIONS):
        kind, value = _named(event)
        if kind == "Start":
            element, details = _named(value)
            opening, closing = _tags(element, details, open_elements[-1][0] if open_elements else "")
            parts.append(opening)
            open_elements.append((element, closing))
            if len(open_elements) > MAX_NESTING:
                return None
        elif kind == "End":
            parts.append(open_elements.pop()[1])
        elif kind == "Code":
            parts.append(f"<code>{_escaped(value)}</code>")
        else:
            parts.append(_BREAKS.get(kind) or _escaped(value))
    html = "".join(parts)
    for mask, sign in _UNMASKED.items():
        html = html.replace(mask, sign)
    return Markup(html)


def _named(variant: Any) -> tuple[str, Any]:
    """The parser gives each of its variants as a name, or as a dict from the name to its value."""
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


def _tags(element: str, details: Any, parent: str) -> tuple[str, str]:
    if element == "Link":
        return _link_tags(_escaped(details["dest_url"]))
    if element == "List" and details is not None:
        return f'<ol start="{details}">', "</ol>"
    if parent == "TableHead":
        return "<th>", "</th>"
    return _TAGS.get(element, ("", ""))


def _link_tags(address: str) -> tuple[str, str]:
    """A path in the agent's folder would be a dead link here, so it stays as it was written."""
    if _WEB_ADDRESS.match(address):
        return f'<a href="{address}" rel="nofollow noreferrer">', "</a>"
    return "[", f"]({address})"


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&#34;")
