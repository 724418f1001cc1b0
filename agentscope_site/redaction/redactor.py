"""Applies redaction to every text of a run."""

import base64
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import re2
from ahocorasick_rs import AhoCorasick, MatchKind

from agentscope_site import site_key
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run
from agentscope_site.redaction import contexts
from agentscope_site.redaction.contexts import Context
from agentscope_site.redaction.forms import secrets_by_form
from agentscope_site.redaction.hits import Hit, marked
from agentscope_site.redaction.homes import without_homes
from agentscope_site.redaction.in_context import secrets_in_context
from agentscope_site.redaction.settings import RedactSettings
from agentscope_site.redaction.texts import text_fields
from agentscope_site.redaction.values import is_distinctive

_OWN_PATTERN = "pattern"  # the team's own patterns may match things other than credentials
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_SHORTEST_VALUE = 4
_LONGEST_RECURRING = 300


class _Passage(NamedTuple):
    text: str
    context: Context


class _Redacted(NamedTuple):
    text: str
    kinds: list[str]  # of its new markers


class Redactor:
    def __init__(self, settings: RedactSettings) -> None:
        self._patterns = [re2.compile(f"(?m){pattern}") for pattern in settings.patterns]
        with_site_key = RedactSettings(env=(*settings.env, site_key.VARIABLE))
        self._named = {spelling: "env" for value in named_values(with_site_key) for spelling in _spellings(value)}

    def run(self, run: Run) -> Run:
        """Redacts `run` in place. Doing so again changes nothing."""
        fields = list(text_fields(run))
        passages = [_Passage(field.read(), field.context()) for field in fields]
        for field, passage, redacted in zip(fields, passages, self._redact(passages), strict=True):
            if redacted.text != passage.text:
                field.write(redacted.text)
            if redacted.kinds:
                run.redactions += len(redacted.kinds)
                if field.step:
                    field.step.secrets += sum(kind != _OWN_PATTERN for kind in redacted.kinds)
        # A link with a marker in it would be dead.
        for name in ("commit_url", "pr_url", "ci_url"):
            if (address := getattr(run.origin, name)) and self.text(address) != address:
                setattr(run.origin, name, None)
        return run

    def text(self, text: str) -> str:
        # Naming this machine's home lets its user name be found in paths that only encode it.
        return self._redact([_Passage(text, Context()), _Passage(str(Path.home()), Context())])[0].text

    def files(self, contents: Sequence[tuple[str, str]]) -> list[str]:
        """Redacts the text or diff of each file, given after its path. A secret seen in one goes from all."""
        passages = [_Passage(text, contexts.of_file(path)) for path, text in contents]
        return [redacted.text for redacted in self._redact(passages)]

    def _redact(self, passages: list[_Passage]) -> list[_Redacted]:
        # Colour codes can split a secret, or part it from its name, and pages drop them. So a plain copy is
        # scanned too, and wins if it holds one.
        plain = {passage: _without_colours(passage) for passage in passages}
        marked_up = self._mark(list(dict.fromkeys((*plain, *plain.values()))))
        chosen = [marked_up[copy] if marked_up[copy].kinds else marked_up[passage] for passage, copy in plain.items()]
        homeless = without_homes([redacted.text for redacted in chosen])
        final = {
            passage: _Redacted(text, was.kinds) for passage, text, was in zip(plain, homeless, chosen, strict=True)
        }
        return [final[passage] for passage in passages]

    def _mark(self, passages: list[_Passage]) -> dict[_Passage, _Redacted]:
        # A lone surrogate cannot be handed to the scanners.
        texts = [passage.text.encode(errors="replace").decode() for passage in passages]
        hits = secrets_by_form(texts)
        for text, passage, found in zip(texts, passages, hits, strict=True):
            found += secrets_in_context(text, passage.context)
        known = _KnownValues(_recurring_values(texts, hits) | self._named)
        return {
            passage: _Redacted(*marked(text, [*found, *known.occurrences(text), *self._own_patterns(text)]))
            for passage, text, found in zip(passages, texts, hits, strict=True)
        }

    def _own_patterns(self, text: str) -> Iterator[Hit]:
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                yield Hit(match.start(), match.end(), _OWN_PATTERN)


class _KnownValues:
    """Finds any number of values in one pass."""

    def __init__(self, kinds_by_value: dict[str, str]) -> None:
        self._kinds = list(kinds_by_value.values())
        self._finder = AhoCorasick(kinds_by_value, MatchKind.LeftmostLongest) if kinds_by_value else None

    def occurrences(self, text: str) -> list[Hit]:
        matches = self._finder.find_matches_as_indexes(text) if self._finder else []
        return [Hit(start, end, self._kinds[number]) for number, start, end in matches]


def named_values(settings: RedactSettings) -> list[str]:
    """The values of the named variables. A very short one would match everywhere, and is no secret."""
    values = (os.environ.get(name, "").strip() for name in settings.env)
    return [value for value in values if len(value) >= _SHORTEST_VALUE]


def _spellings(value: str) -> set[str]:
    raw = os.fsencode(value)
    text = raw.decode(errors="replace")
    encoded = (base64.b64encode(raw + end).decode().rstrip("=") for end in (b"", b"\n"))
    lines = (line.strip() for line in text.splitlines() if len(line.strip()) >= 16)
    return {text, quote(raw, safe=""), json.dumps(value)[1:-1], *encoded, *lines}


def _without_colours(passage: _Passage) -> _Passage:
    if "\x1b" in passage.text or "\x08" in passage.text or "\0" in passage.text:
        return _Passage(_CONTROL.sub("", without_escapes(passage.text)), passage.context)
    return passage


def _recurring_values(texts: list[str], hits: list[list[Hit]]) -> dict[str, str]:
    """A secret known by its place in one text may stand bare in another."""
    recurring: dict[str, str] = {}
    for text, found in zip(texts, hits, strict=True):
        for start, end, kind in found:
            if end - start <= _LONGEST_RECURRING and is_distinctive(text[start:end]):
                recurring.setdefault(text[start:end], kind)
    return recurring
