"""The value of a shell word: quotes removed, variables and substitutions filled in."""

import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from agentscope_site.analysis.shell.command import UNKNOWN
from agentscope_site.analysis.shell.syntax import source

_PLAIN = re.compile(r"[\w./=:@-]+")
_VARIABLE = re.compile(r"\$\{?(\w+|\?)(?:\[(\d)\])?(?::?-([^}]*))?\}?")


def expand(node: Node, variables: Mapping[str, str], substitute: Callable[[Node], str]) -> str:
    """`substitute` runs a `$(…)`, and returns what it prints."""
    text = source(node)
    if node.type in ("word", "command_name") and _PLAIN.fullmatch(text):
        return text
    if node.type in ("raw_string", "ansi_c_string"):
        return text.removeprefix("$")[1:-1]
    if node.type == "string":
        return _quoted(node, lambda child: expand(child, variables, substitute))
    if node.type in ("concatenation", "command_name"):
        return "".join(expand(child, variables, substitute) for child in node.children)
    if node.type in ("simple_expansion", "expansion"):
        return _variable(text, variables)
    if node.type in ("command_substitution", "process_substitution"):
        return substitute(node)
    # A backslash before a letter is far more often a Windows path than an escape.
    return re.sub(r"\\(\W)", r"\1", text) if "\\" in text else text


def _quoted(node: Node, value_of: Callable[[Node], str]) -> str:
    raw, parts, position = node.text or b"", [], 1
    for child in node.named_children:
        if child.type != "string_content":
            # An expansion's node can take in the blanks before its `$`.
            end = child.end_byte - node.start_byte
            parts += [_unescaped(raw[position : end - len((child.text or b"").lstrip())]), value_of(child)]
            position = end
    return "".join([*parts, _unescaped(raw[position:-1])])


def _unescaped(raw: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", raw.decode(errors="replace"))


def _variable(text: str, variables: Mapping[str, str]) -> str:
    match = _VARIABLE.fullmatch(text.strip())
    if not match:
        return UNKNOWN
    name, position, default = match.groups()
    if name in ("PIPESTATUS", "pipestatus"):
        # zsh spells it in lower case, and counts from 1.
        name = f"PIPESTATUS{int(position or 0) - name.islower()}"
    return "." if name == "PWD" else variables.get(name, default or UNKNOWN)
