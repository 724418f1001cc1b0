"""Finds the credentials that have a form of their own: Kingfisher's maintained rules, and ours for what those miss.

Both engines work on UTF-8 bytes. RE2 keeps every pattern linear in the length of the text.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import re2

from agentscope_site.redaction import values
from agentscope_site.redaction.hits import Hit
from agentscope_site.redaction.scanner import scanner

_SEPARATOR = b"\n\"'\n"  # no rule's match runs across it


@dataclass(frozen=True)
class Rule:
    """The secret is the pattern's last group that matched, or else the whole match."""

    kind: str
    pattern: str
    accepts: Callable[[str], bool] = bool


_QUOTE = r"""\\?["']?"""  # escaped, in JSON that a command printed
# Between the lines of a key: real or escaped line breaks, quotes, diff signs, line numbers and a `grep` prefix.
_KEY_BREAK = r"""(?:[ \t"',+\\]*(?:\r?\n|\\r|\\n| )(?:[^\s:]+[:-]\d+[:-]|[ \t]*\d+(?:→|\t|:|\|))?[ \t"'#>+-]*)+"""
_KEY_LINE = r"[A-Za-z0-9+/=]"
_KEY_LABEL = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = rf"(?:{_KEY_BREAK}{_KEY_LINE}+){{0,2}}{_KEY_BREAK}?-----END {_KEY_LABEL}"

# From a name to its value in prose, Markdown or a call's arguments.
_LEADS_TO = r"""(?-i:_[A-Z0-9]+)*(?:["'`*]*(?: is:?|是|为|[ \t]*[:：=,]| )[ \t"'`*]*)"""

_RULES = (
    # A known prefix is enough: Kingfisher also asks for entropy, a checksum or a second half nearby.
    Rule(
        "api-key",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|glpat-[\w-]{20,}"
        r"|sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin|or-v1)-[\w-]{16,}|\bsk-[A-Za-z0-9]{32,}"
        r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}|xox[abeprs]-[A-Za-z0-9-]{16,}|AIza[\w-]{35}"
        r"|\b(?:npm|hf)_[A-Za-z0-9]{30,}|sb_secret_[\w-]{16,}|pypi-AgE[\w-]{40,}|\bSG\.[\w-]{20,}\.[\w-]{20,}"
        r"|\b\d{8,10}:AA[\w-]{33}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
        lambda key: "xxxxxxxx" not in key.lower(),
    ),
    Rule("webhook", r"https://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})"),
    Rule("site-key", r"#key=([\w-]{43})"),  # in our own comments, which agents read
    Rule("secret", r"""django-insecure-[^\s"'`]{8,}""", values.is_filled_in),
    # A key may have lost its end to `head`, or its start to `tail`.
    Rule(
        "private-key",
        rf"-----BEGIN {_KEY_LABEL}(?:{_KEY_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*"
        rf"{_KEY_BREAK}?{_KEY_LINE}{{12,}}(?:{_KEY_BREAK}{_KEY_LINE}{{12,}})*(?:{_KEY_END})?"
        rf"|{_KEY_LINE}{{40,}}(?:{_KEY_BREAK}{_KEY_LINE}{{12,}})*{_KEY_END}",
    ),
    Rule("password", r"""://[^\s:/@"'`]*:([^\s/"'`]+)@[\w\[$]""", values.is_filled_in),
    Rule("token", r"://([A-Za-z0-9_-]{24,})@\w", values.is_token),
    Rule(
        "token",
        rf"(?i)authorization{_QUOTE}\]?\s*[:=,]\s*{_QUOTE}(?:bearer|basic|token|bot|apikey) +([\w.~+/=-]{{8,}})",
        values.is_header_value,
    ),
    Rule("token", r"\bBearer +([\w.~+/=-]{16,})", values.is_token),
    Rule("cookie", rf"""(?i)\bcookie{_QUOTE}: *{_QUOTE}([\w.-]+=[^\n"'\\]{{12,}})""", values.is_cookie),
    Rule("password", r"""://[\w.-]+:([\w+=]*[A-Za-z][\w+=]*/[\w+/=]*)@\w""", values.is_token),
    # With no plain assignment to go by, the value itself must look like a secret.
    Rule(
        "secret",
        r"(?i)(?:secret|token|authorization|(?:api|access)[ _-]?key|key-data|(?-i:_KEY)|\bauth|[?&](?:key|sig)"
        rf"|-signature|密钥|令牌){_LEADS_TO}([\w+/%-]{{20,}}=*)",
        values.is_generated,
    ),
)

# Kingfisher hides the halves of a pair of credentials; most are ids, but these are secret.
_SECRET_HALF = re.compile(r"(?:secret|secret-access-key|passphrase|security-token)$")


@cache
def _compiled(pattern: str) -> "re2._Regexp":
    return re2.compile(pattern.encode())


@cache
def _rule_set() -> "re2.Set":
    """Tells in one pass which rules match at all. Most runs need none of them."""
    options = re2.Options()
    options.max_mem = 64 << 20
    rules = re2.Set.SearchSet(options)
    for rule in _RULES:
        rules.Add(rule.pattern.encode())
    rules.Add(b"")  # always matches, so that no match at all can only mean that RE2 gave up
    rules.Compile()
    return rules


def secrets_by_form(texts: list[str]) -> list[list[Hit]]:
    """The hits of each text. One scan of them all is many times quicker than a scan of each."""
    parts = [text.encode() for text in texts]
    starts = list(accumulate((len(part) + len(_SEPARATOR) for part in parts), initial=0))
    hits: list[list[Hit]] = [[] for _ in parts]
    for start, end, kind in _scan(_SEPARATOR.join(parts)):
        for number in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            offset = starts[number]
            hits[number].append(Hit(max(start - offset, 0), min(end - offset, len(parts[number])), kind))
    return [_in_characters(found, part) if found else found for found, part in zip(hits, parts, strict=True)]


def _in_characters(hits: list[Hit], part: bytes) -> list[Hit]:
    characters = {0: 0}  # by offset in bytes
    previous = 0
    for offset in sorted({offset for hit in hits for offset in (hit.start, hit.end)}):
        characters[offset] = characters[previous] + len(part[previous:offset].decode(errors="ignore"))
        previous = offset
    return [Hit(characters[hit.start], characters[hit.end], hit.kind) for hit in hits]


def _scan(data: bytes) -> Iterator[Hit]:
    for finding in scanner().scan(data):
        name = re.split(r"[./]", finding.rule_id.rstrip(".0123456789"))[-1]
        # Our own rule for passwords in addresses knows placeholders.
        if (finding.visible and name != "generic-credential-uri") or _SECRET_HALF.search(name):
            yield Hit(finding.location["start_offset"], finding.location["end_offset"], name)
    matching = _rule_set().Match(data)
    for rule in [rule for number, rule in enumerate(_RULES) if not matching or number in matching]:
        for match in _compiled(rule.pattern).finditer(data):
            group = match.lastindex or 0
            if rule.accepts(match[group].decode()):
                yield Hit(match.start(group), match.end(group), rule.kind)
