"""Trace text made ready for a page: shortened, or split into the parts that get a style."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from jinja2.filters import do_filesizeformat
from markupsafe import Markup, escape

from agentscope_site.rendering.syntax import Piece
from agentscope_site.rendering.wording import clip, count

_DIFF_TAGS = {"+": "ins", "-": "del", "@": "i"}
_BLOCK_MARKS = re.compile(r"^(?:#{1,6} |```\w*$|[-|: ]{3,}$)", re.MULTILINE)
# Code or bold type, which the end of a clipped line may have cut short.
_SPAN = re.compile(r"`+([^`]+)(?:`+|(?<=…)$)|(?<![\w/])\*\*(?![\s/])([^*]+)(?:\*\*|(?<=…)$)")


@dataclass(frozen=True)
class Excerpt:
    head: str
    omitted: int = 0  # characters
    tail: str = ""


def excerpt(text: str, limit: int, *, tail: bool = True) -> Excerpt:
    """At most `limit` characters of `text`, cut at line ends where there are any."""
    if len(text) <= limit:
        return Excerpt(text)
    size = limit // 2 if tail else limit
    head = text[: max(text.rfind("\n", size // 2, size), 0) or size]
    end = text[text.find("\n", -size, -size // 2) + 1 or -size :] if tail else ""
    return Excerpt(head, len(text) - len(head) - len(end), end)


def omission(part: Excerpt) -> str:
    size = f" ({do_filesizeformat(part.omitted)})" if part.omitted > 9_999 else ""
    return f"{count(part.omitted, 'character')} omitted{size}"


def diff_blocks(lines: Iterable[list[Piece]]) -> list[tuple[str, str]]:
    """Neighbouring lines of one kind, without their colours, each with its tag. Context has none."""
    texts = ("".join(piece if isinstance(piece, str) else piece[1] for piece in line) for line in lines)
    blocks = groupby(texts, key=lambda line: _DIFF_TAGS.get(line[:1], ""))
    return [(tag, "\n".join(block)) for tag, block in blocks]


def diff_counts(diff: str) -> tuple[int, int]:
    lines = "\n" + diff
    return lines.count("\n+"), lines.count("\n-")


def preview(text: str, limit: int) -> str:
    """The start of a Markdown text on one line, with its code and bold type. It may label a control, so has no link."""
    return with_code(clip(_BLOCK_MARKS.sub("", text[: limit * 4]), limit))


def with_code(line: str) -> str:
    """A line of Markdown with its code and bold type set as such."""
    if "`" not in line and "**" not in line:
        return line
    return Markup(_SPAN.sub(_span_html, str(escape(line))))


def _span_html(match: re.Match[str]) -> str:
    return f"<code>{match[1]}</code>" if match[1] else f"<strong>{_SPAN.sub(_span_html, match[2])}</strong>"
