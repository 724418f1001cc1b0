"""Finds the secrets of one text that only their place gives away."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import re2
from ahocorasick_rs import AhoCorasick

from agentscope_site.redaction import names
from agentscope_site.redaction.assignments import assigned_secrets
from agentscope_site.redaction.contexts import Context
from agentscope_site.redaction.hits import Hit
from agentscope_site.redaction.holders import PHRASES, STORES, Phrase, Store
from agentscope_site.redaction.lines import Line, Lines
from agentscope_site.redaction.names import Tells
from agentscope_site.redaction.pairs import paired_secrets
from agentscope_site.redaction.tables import tabled_secrets

_CUES = sorted({*names.CUES, *(cue for phrase in PHRASES for cue in phrase.cues)})
_CUE_FINDER = AhoCorasick(_CUES)


def secrets_in_context(text: str, context: Context) -> Iterator[Hit]:
    lines = Lines(text, context)
    lines_with_cues = _lines_with_cues(lines)
    if not lines_with_cues and not _stores_of(context):
        return
    sources = lines.contexts
    for line, cues in lines_with_cues:
        sources.add(line.context)  # `grep` names a file on each line
        if not cues.isdisjoint(names.CUES):
            yield from assigned_secrets(line, lines)
            yield from paired_secrets(line, lines)
            yield from tabled_secrets(line, lines)
        for phrase in _phrases_for(frozenset(cues)):
            if line.context.syntax in phrase.only_in:
                yield from _matches(phrase, line)
    for store in _stores_in(lines, sources):
        for line in _lines_of(store, lines):
            yield from _matches(store, line)


def _lines_with_cues(lines: Lines) -> list[tuple[Line, set[str]]]:
    """Most lines hold no telling word, and are never looked at."""
    lowered = lines.text.replace("İ", "I").lower()  # the one letter that would change the offsets
    found: list[tuple[Line, set[str]]] = []
    for number, start, _ in _CUE_FINDER.find_matches_as_indexes(lowered, overlapping=True):
        if not found or start > found[-1][0].end:
            found.append((lines.at(start), set()))
        found[-1][1].add(_CUES[number])
    return found


@lru_cache(maxsize=1024)
def _phrases_for(cues: frozenset[str]) -> list[Phrase]:
    return [phrase for phrase in PHRASES if not cues.isdisjoint(phrase.cues)]


def _stores_in(lines: Lines, sources: set[Context]) -> list[Store]:
    known_by_source = {store for context in sources for store in _stores_of(context)}
    return [store for store in STORES if store in known_by_source or _shows_itself(store, lines)]


def _shows_itself(store: Store, lines: Lines) -> bool:
    return bool(store.sign and re.search(store.sign, lines.text))


@lru_cache(maxsize=1024)
def _stores_of(context: Context) -> list[Store]:
    return [store for store in STORES if _is_kept_in(store, context) or _is_printed_by(store, context.printed_by)]


def _is_kept_in(store: Store, context: Context) -> bool:
    return bool(store.file) and any(re.search(store.file, file) for file in context.files)


def _is_printed_by(store: Store, command: str) -> bool:
    return bool(store.command and command) and any(map(_has_telling_name, _compiled(store.command).finditer(command)))


def _lines_of(store: Store, lines: Lines) -> Iterator[Line]:
    is_all_of_it = _shows_itself(store, lines)
    block_end = -1
    for line in lines:
        if line.end <= block_end or not (is_all_of_it or store in _stores_of(line.context)):
            continue
        if not store.under:
            yield line
        elif re.search(store.under, line.text):
            yield line
            for inner in lines.under(line):
                block_end = inner.end
                yield inner


def _matches(holder: Phrase | Store, line: Line) -> Iterator[Hit]:
    for match in _compiled(holder.pattern).finditer(line.text):
        group = match.lastindex
        if _has_telling_name(match) and holder.accepts(match[group]):
            yield Hit(line.start + match.start(group), line.start + match.end(group), holder.kind)


def _has_telling_name(match: "re2._Match") -> bool:
    if "name" not in match.re.groupindex:
        return True
    return names.tells(match["name"][-100:]) in (Tells.PASSWORD, Tells.SECRET)


@cache
def _compiled(pattern: str) -> "re2._Regexp":
    return re2.compile(pattern)
