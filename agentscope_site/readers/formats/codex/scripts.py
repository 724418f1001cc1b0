"""Follows a code-mode script without running it: which tools it calls with what, and whose result each print shows.

Only what agents commonly write is worked out: literals, variables, and loops over literal lists. Anything else is an
`_Unknown`, which remembers the calls that it came from.
"""

import json
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# Loops and repeated joins can multiply a short script, so following one has a budget.
_MAX_WORK = 50_000
_CHARACTERS_PER_UNIT = 400
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_COUNTED_LOOP = re.compile(
    r"for ?\((?:let|var) (?P<counter>\w+) ?= ?0; ?(?P=counter) ?< ?(?P<list>\w+)\.length; ?(?P=counter)\+\+\)"
)
_EARLY_EXIT = re.compile(r"\b(?:(?:return|break|continue|throw)\b|exit\(\))")
_PASS_THROUGH = ("Promise.all", "Promise.allSettled")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
# Whether, or how often, these run their later parts depends on what happens at run time.
_BRANCHES = ("if_statement", "ternary_expression", "switch_statement", "while_statement", "for_statement")


class Call(NamedTuple):
    tool: str
    arguments: object  # with None for what could not be worked out
    certain: bool  # it ran, unless the script failed first


class Print(NamedTuple):
    calls: frozenset[int]  # by their place in `Script.calls`
    fields: frozenset[str]  # of their results, such as `exit_code`
    certain: bool
    entries: "dict[str, Print]"  # where it prints an object


@dataclass
class Script:
    calls: list[Call] = field(default_factory=list)
    prints: list[Print] = field(default_factory=list)


@dataclass(frozen=True)
class _Unknown:
    calls: frozenset[int] = frozenset()
    fields: frozenset[str] = frozenset()


class _Function(NamedTuple):
    node: "Node"
    variables: ChainMap[str, object]


class _TooComplexError(Exception):
    pass


def follow(source: str) -> Script | None:
    """None if the script is not valid JavaScript, or takes too much work."""
    root = _parser().parse(source.encode(errors="replace")).root_node
    if root.has_error:
        return None
    follower = _Follower()
    try:
        follower.value(root)
    except (_TooComplexError, RecursionError):
        return None
    return follower.script


@cache
def _parser() -> "Parser":
    import tree_sitter_javascript
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_javascript.language()))


class _Follower:
    def __init__(self) -> None:
        self.script = Script()
        self._variables: ChainMap[str, object] = ChainMap()
        self._certain = True
        self._returned: object = None
        self._work = 0

    def value(self, node: "Node | None") -> object:
        if node is None:
            return _Unknown()
        self._spend(1 + (node.end_byte - node.start_byte) // _CHARACTERS_PER_UNIT)
        match node.type:
            case "string":
                return _unescaped(_source(node)[1:-1])
            case "template_string":
                return self._template(node)
            case "number" if _source(node).isdecimal() and node.end_byte - node.start_byte < 16:
                return int(_source(node))
            case "identifier" if _source(node) == "tools":  # reached in a way that hides which one is called
                raise _TooComplexError
            case "identifier" | "shorthand_property_identifier":
                return self._variables.get(_source(node), _Unknown())
            case "array":
                return [self.value(item) for item in _parts(node)]
            case "object":
                return {_key(entry): self.value(entry.child_by_field_name("value") or entry) for entry in _parts(node)}
        return self._expression(node)

    def _expression(self, node: "Node") -> object:
        part = node.child_by_field_name
        match node.type:
            case "await_expression" | "parenthesized_expression":
                return self._inner(node)
            case "member_expression":
                return self._member(self.value(part("object")), _source(part("property")))
            case "subscript_expression":
                return self._member(self.value(part("object")), self.value(part("index")))
            case "binary_expression":
                return self._binary(node)
            case "call_expression":
                return self._call(node)
            case kind if kind in _FUNCTIONS:
                function = _Function(node, self._variables)
                self._bind(part("name"), function)
                return function
        return self._statement(node)

    def _statement(self, node: "Node") -> object:
        part = node.child_by_field_name
        match node.type:
            case "variable_declarator":
                self._bind(part("name"), self.value(part("value")))
            case "assignment_expression":
                value = self.value(part("right"))
                self._assign(part("left"), value if self._certain else self._mixed([value]))
            case "augmented_assignment_expression":
                self._assign(part("left"), self._mixed([self.value(part("left")), self.value(part("right"))]))
            case "return_statement":
                self._returned = self._inner(node)
            case "for_in_statement":
                for item in self._each(self.value(part("right"))):
                    self._bind(part("left"), item)
                    self.value(part("body"))
            case "catch_clause":
                with self._perhaps():
                    self.value(part("body"))
            case "for_statement" if counted := _COUNTED_LOOP.match(_source(node)):
                self._count_through(counted["counter"], self._variables.get(counted["list"]), part("body"))
            case kind if kind in _BRANCHES:
                return self._branches(node)
            case _:
                return self._mixed([self.value(child) for child in _parts(node)])
        return None

    def _inner(self, node: "Node") -> object:
        return self.value(next(iter(_parts(node)), None))

    def _count_through(self, counter: str, values: object, body: "Node | None") -> None:
        for place, _ in enumerate(self._each(values)):
            self._variables[counter] = place if isinstance(values, list) else _Unknown()
            self.value(body)

    def _branches(self, node: "Node") -> object:
        first, *later = _parts(node)
        self.value(first)
        if node.type == "for_statement":
            # The counter's first value would stand for all of them.
            for declarator in _parts(first):
                self._bind(declarator.child_by_field_name("name"), _Unknown())
        with self._perhaps():
            outcome = self._mixed([self.value(child) for child in later])
        if _EARLY_EXIT.search(_source(node)):
            self._certain = False
        return outcome

    def _binary(self, node: "Node") -> object:
        part = node.child_by_field_name
        left, operator = self.value(part("left")), _source(part("operator"))
        if operator in ("&&", "||", "??"):
            with self._perhaps():
                return self._mixed([left, self.value(part("right"))])
        operands = [left, self.value(part("right"))]
        joins_text = operator == "+" and any(isinstance(operand, str) for operand in operands)
        return self._joined(operands) if joins_text else self._mixed(operands)

    def _template(self, node: "Node", *, raw: bool = False) -> object:
        pieces: list[object] = []
        for piece in _parts(node):
            if piece.type == "template_substitution":
                pieces += map(self.value, _parts(piece))
            else:
                pieces.append(_source(piece) if raw else _unescaped(_source(piece)))
        return self._joined(pieces)

    def _call(self, node: "Node") -> object:
        callee, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is None or given is None:
            return _Unknown()
        name = _source(callee)
        if given.type == "template_string":
            return self._template(given, raw=name == "String.raw")
        if callee.type == "member_expression" and _source(callee.child_by_field_name("object")) == "tools":
            return self._tool(_source(callee.child_by_field_name("property")), given)
        owner = self.value(callee.child_by_field_name("object") or callee)
        arguments = [self.value(argument) for argument in _parts(given)]
        first = arguments[0] if arguments else None
        if name == "text":
            self.script.prints.append(self._print(first))
            return None
        if name in _PASS_THROUGH or (name == "JSON.stringify" and isinstance(first, dict)):
            return first
        if name == "JSON.stringify" and isinstance(first, str):
            return self._joined([json.dumps(first, ensure_ascii=False)])
        if isinstance(owner, _Function):
            return self._apply(owner, arguments)
        return self._method(owner, _source(callee.child_by_field_name("property")), arguments)

    def _print(self, value: object) -> Print:
        shown = self._mixed([value])
        entries = {key: self._print(item) for key, item in value.items()} if isinstance(value, dict) else {}
        return Print(shown.calls, shown.fields, self._certain, entries)

    def _tool(self, name: str, given: "Node") -> object:
        arguments = [self._known(self.value(argument)) for argument in _parts(given)]
        self.script.calls.append(Call(name, arguments[0] if arguments else None, self._certain))
        return _Unknown(frozenset([len(self.script.calls) - 1]))

    def _method(self, owner: object, name: str, arguments: list[object]) -> object:
        match name, owner, arguments:
            case "map" | "forEach", _, [_Function() as callback]:
                results = [self._apply(callback, [item, place]) for place, item in enumerate(self._each(owner))]
                return results if isinstance(owner, list) else self._mixed(results)
            case "then", _, [_Function() as callback]:
                return self._apply(callback, [owner])
            case "join", list(items), [str(separator)]:
                return self._joined([piece for item in items for piece in (separator, item)][1:])
            case "push", list(items), _:
                items += arguments
            case "entries", list(items), []:
                return [[place, item] for place, item in enumerate(self._each(items))]
        with self._perhaps():
            results = [self._apply(each, [self._mixed([owner])]) for each in arguments if isinstance(each, _Function)]
        return self._mixed([owner, *arguments, *results])

    def _apply(self, function: _Function, arguments: list[object]) -> object:
        part = function.node.child_by_field_name
        outer, self._variables = self._variables, function.variables.new_child()
        self._bind(part("parameter"), arguments[0] if arguments else None)
        self._bind(part("parameters"), arguments)
        self._returned = None
        body = part("body")
        outcome = self.value(body)
        self._variables = outer
        return self._returned if body and body.type == "statement_block" else outcome

    def _bind(self, pattern: "Node | None", value: object) -> None:
        if pattern is None:
            return
        self._spend()
        if pattern.type in ("array_pattern", "formal_parameters"):
            for place, inner in enumerate(_parts(pattern)):
                self._bind(inner, self._member(value, place))
        elif pattern.type == "object_pattern":
            for entry in _parts(pattern):
                self._bind(entry.child_by_field_name("value") or entry, self._member(value, _key(entry)))
        else:
            self._variables[_source(pattern.child_by_field_name("left") or pattern)] = value

    def _assign(self, target: "Node | None", value: object) -> None:
        if target and (owner := target.child_by_field_name("object")):
            self._assign(owner, self._mixed([self.value(owner), value]))
        else:
            self._bind(target, value)

    def _member(self, owner: object, key: object) -> object:
        match owner, key:
            case list(items), int(place) if place < len(items):
                return items[place]
            case dict(entries), str() if key in entries:
                return entries[key]
        whole = self._mixed([owner])
        return _Unknown(whole.calls, whole.fields | {key}) if isinstance(key, str) else whole

    def _each(self, values: object) -> Iterator[object]:
        """The items of a list. An unknown one has a single item, which stands for any number."""
        if isinstance(values, list):
            for item in list(values):
                self._spend()
                yield item
        else:
            with self._perhaps():
                yield self._mixed([values])

    def _joined(self, pieces: list[object]) -> object:
        if not all(isinstance(piece, str | int) for piece in pieces):
            return self._mixed(pieces)
        self._spend(sum(len(str(piece)) for piece in pieces) // _CHARACTERS_PER_UNIT)
        return "".join(map(str, pieces))

    def _mixed(self, values: Iterable[object]) -> _Unknown:
        """A value that is made from these in some way."""
        calls: set[int] = set()
        fields: set[str] = set()
        for value in values:
            self._spend()
            if isinstance(value, list | dict):
                value = self._mixed(value.values() if isinstance(value, dict) else value)
            if isinstance(value, _Unknown):
                calls |= value.calls
                fields |= value.fields
        return _Unknown(frozenset(calls), frozenset(fields))

    def _known(self, value: object) -> object:
        self._spend()
        if isinstance(value, str):
            self._spend(len(value) // _CHARACTERS_PER_UNIT)
        if isinstance(value, list):
            return [self._known(item) for item in value]
        if isinstance(value, dict):
            return {key: self._known(item) for key, item in value.items()}
        return value if isinstance(value, str | int) else None

    @contextmanager
    def _perhaps(self) -> Iterator[None]:
        outer, self._certain = self._certain, False
        yield
        self._certain = outer

    def _spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise _TooComplexError


def _source(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _parts(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type != "comment"]


def _key(entry: "Node") -> str:
    return _source(entry.child_by_field_name("key") or entry).strip("\"'")


def _unescaped(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])

    # JavaScript writes a character beyond U+FFFF as two escapes.
    return _ESCAPE.sub(character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
