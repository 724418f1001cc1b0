"""Trace text inside GitHub's Markdown.

GitHub finds mentions, references and addresses after it has parsed the Markdown, so escaping does not stop them. It
leaves code spans alone, so anything but a plain word goes into one.
"""

import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agentscope_site.escapes import without_escapes
from agentscope_site.rendering import wording
from agentscope_site.rendering.environment import TEMPLATES

_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_OPENING, _CLOSING = '(“"', '.,;:!?)”"…'
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d[\d,.]{0,5}[a-z%]{0,2}")
_LIKE_A_COMMIT = re.compile(r"[0-9a-fA-F]{7}")
_QUOTED = re.compile(r"`([^`]+)`")


class Markdown(str):
    """Text that is already safe to put in a comment."""


def _one_line(text: str, limit: int) -> str:
    # An Actions runner obeys `##[` anywhere in a line of its log.
    return wording.clip(_INVISIBLE.sub("", without_escapes(text)), limit).replace("##[", "## [")


def code(text: str, limit: int = 160) -> Markdown:
    """`text` in one code span that it cannot close."""
    line = _one_line(text, limit)
    if "`" not in line:
        return Markdown(f"`{line or ' '}`")
    fence = "`" * (max(map(len, re.findall(r"`+", line))) + 1)
    return Markdown(f"{fence} {line} {fence}")


def prose(text: str, limit: int = 400) -> Markdown:
    """A sentence that may quote a trace. It must not open a line, where `1.` would start a list."""
    return Markdown(" ".join(_inert_word(word, limit) for word in _WORD.findall(_one_line(text, limit))))


def _inert_word(word: str, limit: int) -> str:
    """The sentence's own punctuation stays outside the span."""
    start = len(word) - len(word.lstrip(_OPENING))
    core = word[start:].rstrip(_CLOSING)
    if not core:
        return code(word, limit)
    if _PLAIN_WORD.fullmatch(core) and not _LIKE_A_COMMIT.search(core):
        return word
    quoted = _QUOTED.fullmatch(core)
    return word[:start] + code(quoted[1] if quoted else core, limit) + word[start + len(core) :]


def link(label: str, url: str | None) -> Markdown:
    """`label` is ours. Without an address it stands alone, so that no link is dead."""
    return Markdown(f"[{label}]({url})" if url else label)


def anchored(url: str, anchor: str) -> str:
    """A place in the page at `url`, whose fragment may hold a key already."""
    return url and f"{url}{'&' if '#' in url else '#'}{anchor}"


def _inert(value: object) -> object:
    return value if isinstance(value, Markdown | int) else prose(str(value))


@cache
def _environment() -> Environment:
    env = Environment(
        loader=FileSystemLoader(TEMPLATES / "report"),
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.filters.update(code=code, count=wording.count, markdown=Markdown)
    env.globals["link"] = link
    return env


def render(template: str, **values: object) -> Markdown:
    """Every value that a template prints goes through `prose`, unless it is `Markdown`."""
    return Markdown(_environment().get_template(template).render(values).strip())
