"""Follows a shell line as the shell would, without running it."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from agentscope_site.analysis.shell.command import (
    STATUS,
    UNKNOWN,
    Command,
    ParsedLine,
    git_action,
    has_flag,
    operands,
    option_values,
    status_of,
)
from agentscope_site.analysis.shell.powershell import in_posix_words
from agentscope_site.analysis.shell.syntax import Chain, Element, chains, parse, source, without_documents
from agentscope_site.analysis.shell.words import expand
from agentscope_site.analysis.shell.wrappers import inner_script, unwrap
from agentscope_site.model import is_absolute

# A line past one of these limits is reported as not fully understood.
MAX_LENGTH = 30_000  # without its here-documents
MAX_COMMANDS = 300
MAX_WORDS = 300  # of one command
MAX_PIPES = 1000  # the parser takes quadratic time over them
MAX_DEPTH = 24

_BRANCHES = {"if_statement", "elif_clause", "else_clause", "case_statement", "case_item", "while_statement"}
_GROUPS = {"compound_statement", "do_group", "c_style_for_statement"}


@dataclass
class _Shell:
    """What a subshell inherits and cannot pass back."""

    cwd: str = "."
    variables: dict[str, str] = field(default_factory=lambda: {"HOME": "~", "TMPDIR": "/tmp"})
    exported: dict[str, str] = field(default_factory=dict)
    pipefail: bool = False
    errexit: bool = False
    elsewhere: bool = False

    def fork(self) -> "_Shell":
        return _Shell(self.cwd, dict(self.variables), dict(self.exported), self.pipefail, self.errexit, self.elsewhere)

    def set_options(self, words: list[str]) -> None:
        for before, word in zip(["", *words], words, strict=False):
            if word == "pipefail":
                self.pipefail = before.startswith("-")
            elif re.fullmatch(r"[-+][a-z]+", word) and "e" in word:
                self.errexit = word.startswith("-")


class _Place(NamedTuple):
    """How a command is reached."""

    shell: _Shell
    needs: tuple[int, ...] = ()
    rescues: tuple[int, ...] = ()
    optional: bool = False
    depth: int = 0


@lru_cache(maxsize=512)
def parse_line(line: str) -> ParsedLine:
    """Agents repeat their lines all day, so these are remembered. Do not change the result."""
    walker = _Walker()
    for index in walker.script(line, _Place(_Shell())):
        walker.commands[index].decides = True
    return ParsedLine(walker.commands, walker.understood)


class _Walker:
    """Each method that runs something returns its deciders: the commands that must succeed for it to succeed."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.documents: dict[str, str] = {}
        self.understood = True
        self.visits = 0

    def script(self, text: str, place: _Place) -> list[int]:
        text = without_documents(text.replace("\r\n", "\n"), self.documents)
        kept = "|".join(text[:MAX_LENGTH].split("|")[:MAX_PIPES])
        root = parse(kept)
        self.understood &= kept == text and not root.has_error
        return self.sequence(root.children, place)

    def sequence(self, nodes: list[Node], place: _Place) -> list[int]:
        place = place._replace(depth=place.depth + 1)
        required: list[int] = []
        last: list[int] = []
        for chain in chains(nodes):
            last = self.chain(chain, place._replace(needs=(*place.needs, *required)))
            if chain.background:
                last = []
            elif self.ends_in_exit(chain):
                required += last
            elif place.shell.errexit:
                # `set -e` lets a failure on the left of `&&` through.
                required += last if len(chain.links) == 1 else []
        return list(dict.fromkeys(required + last))

    def ends_in_exit(self, chain: Chain) -> bool:
        return chain.links[-1][0] == "||" and bool(self.commands) and _is_failing_exit(self.commands[-1])

    def chain(self, chain: Chain, place: _Place) -> list[int]:
        deciders: list[int] = []
        fallback: list[int] = []
        for operator, elements in chain.links:
            if operator != "||":
                deciders += self.pipeline(elements, place._replace(needs=(*place.needs, *deciders)))
                continue
            fallback = self.pipeline(elements, place._replace(optional=True, rescues=tuple(deciders or fallback)))
            if not (self.commands and _is_failing_exit(self.commands[-1])):
                deciders = []
        return deciders

    def pipeline(self, elements: list[Element], place: _Place) -> list[int]:
        start, ends, stages = len(self.commands), [], []
        for element in elements:
            stages.append(self.element(element, place._replace(shell=place.shell.fork()) if elements[1:] else place))
            ends.append(len(self.commands))
        for begin, end in pairwise(ends):
            if start < begin < end:
                self.commands[end - 1].upstream = self.commands[begin - 1]
                for command in self.commands[start:begin]:
                    command.filters.append(self.commands[end - 1])
        deciders = [index for stage in stages for index in stage] if place.shell.pipefail else stages[-1]
        statuses = {f"PIPESTATUS{number}": stage for number, stage in enumerate(stages)} | {"?": deciders}
        for name, stage in statuses.items():
            place.shell.variables[name] = status_of(stage[0 if place.shell.pipefail else -1]) if stage else UNKNOWN
        return deciders

    def element(self, element: Element, place: _Place) -> list[int]:
        self.visits += 1
        if self.visits > MAX_COMMANDS or place.depth > MAX_DEPTH:
            self.understood = False
            return []
        node = element.node
        if node.type in ("command", "test_command", "file_redirect"):
            return self.command(element, place)
        if node.type in ("variable_assignment", "variable_assignments", "declaration_command"):
            return self.assign(node, place)
        start = len(self.commands)
        deciders = self.compound(node, place)
        for command in self.commands[start:]:
            self.redirect(command, element.redirects, place)
        return deciders

    def compound(self, node: Node, place: _Place) -> list[int]:
        if node.type == "subshell":
            return self.sequence(node.children, place._replace(shell=place.shell.fork()))
        if node.type in _GROUPS:
            return self.sequence(node.children, place)
        if node.type == "for_statement":
            return self.loop(node, place)
        if node.type == "negated_command":
            self.sequence(node.children, place)
        elif node.type in _BRANCHES:
            condition = node.children_by_field_name("condition")
            met = self.sequence(condition, place)
            for child in node.named_children:
                needs = place.needs if child.type in ("else_clause", "elif_clause") else (*place.needs, *met)
                if child not in condition:
                    self.sequence([child], place._replace(optional=True, needs=needs))
        return []

    def loop(self, node: Node, place: _Place) -> list[int]:
        values = [self.word(value, place) for value in node.children_by_field_name("value")] or [UNKNOWN]
        deciders: list[int] = []
        for value in values:
            for variable in node.children_by_field_name("variable"):
                place.shell.variables[source(variable)] = value
            last = self.sequence(node.children_by_field_name("body"), place)
            deciders = deciders + last if place.shell.errexit else last
        return deciders

    def assign(self, node: Node, place: _Place) -> list[int]:
        start = len(self.commands)
        values = self.assignments([node, *node.children], place)
        place.shell.variables |= values
        if source(node).startswith("export"):
            place.shell.exported |= values
        # `out=$(pytest)` exits as pytest did.
        inner = self.commands[start:]
        return [inner[-1].index] if inner and node.type == "variable_assignment" else []

    def assignments(self, nodes: list[Node], place: _Place) -> dict[str, str]:
        return {
            source(node.children[0]): "".join(self.word(part, place) for part in node.children_by_field_name("value"))
            for node in nodes
            if node.type == "variable_assignment"
        }

    def command(self, element: Element, place: _Place) -> list[int]:
        node, shell, start = element.node, place.shell, len(self.commands)
        env = shell.exported | self.assignments(node.children, place)
        words = ["test"] if node.type == "test_command" else []
        for part in (*node.children_by_field_name("name"), *node.children_by_field_name("argument")):
            value = self.word(part, place)
            words += value.split() if source(part).startswith("$") and part.type != "ansi_c_string" else [value]
        command = Command(len(self.commands), source(node), words, shell.cwd, env, elsewhere=shell.elsewhere)
        command.needs, command.rescues, command.optional = place.needs, place.rescues, place.optional
        command.upstream = self.commands[-1] if len(self.commands) > start else None
        self.redirect(command, [*node.children_by_field_name("redirect"), *element.redirects], place)
        command.index = len(self.commands)
        self.understood &= len(command.words) <= MAX_WORDS
        del command.words[MAX_WORDS:]
        unwrap(command)
        command.become(in_posix_words(command.words))
        self.commands.append(command)
        if (script := inner_script(command)) is not None:
            return self.nested(command, script, place)
        _apply_builtin(command, shell)
        if command.program == "exit" and (status := STATUS.fullmatch("".join(command.arguments))):
            return [int(status[1])]
        return [command.index]

    def nested(self, command: Command, script: str, place: _Place) -> list[int]:
        shell = _Shell(command.cwd, exported=dict(command.env), elsewhere=command.elsewhere)
        shell.variables |= command.env
        shell.set_options(command.arguments)
        deciders = self.script(script, place._replace(shell=shell))
        for inner in self.commands[command.index + 1 :]:
            inner.output_file = inner.output_file or command.output_file
        return deciders

    def redirect(self, command: Command, redirects: list[Node], place: _Place) -> None:
        for node in redirects:
            operator = next((child.type for child in node.children if not child.is_named), "")
            values = [self.word(part, place) for part in node.children_by_field_name("destination")]
            # The grammar takes the words after `> file` for more files.
            command.become(command.words + values[1:])
            if operator == "<<<":
                command.stdin = self.word(node.children[-1], place)
            elif values and operator == "<":
                command.reads, command.stdin = values[0], self.documents.get(values[0])
            elif values and operator in (">", ">>", "&>", "&>>", ">|"):
                command.writes.append((command.locate(values[0]), operator.endswith(">>")))
                if source(node).startswith("2"):
                    command.errors_shown = False
                else:
                    command.output_file = command.writes[-1][0]

    def word(self, node: Node, place: _Place) -> str:
        return expand(node, place.shell.variables, lambda inner: self.substitute(inner, place))[:MAX_LENGTH]

    def substitute(self, node: Node, place: _Place) -> str:
        start = len(self.commands)
        self.sequence(node.children, place._replace(shell=place.shell.fork()))
        if len(self.commands) == start:
            return UNKNOWN
        inner = self.commands[-1]
        if inner.program == "cat" and inner.stdin is not None:
            return inner.stdin
        return {"mktemp": f"/tmp/{inner.index}", "pwd": "."}.get(inner.program, UNKNOWN)


def _keep_saved_folders(shell: _Shell) -> None:
    """`TOP=$(pwd)` is held as `.`, which a `cd` would make another folder."""
    left = shell.variables["OLDPWD"]
    is_below = not any(UNKNOWN in each or is_absolute(each) or ".." in each for each in (left, shell.cwd))
    way_back = posixpath.relpath(f"/{left}", f"/{shell.cwd}") if is_below else UNKNOWN
    shell.variables |= {name: way_back for name, value in shell.variables.items() if value == "." and name != "OLDPWD"}


def _apply_builtin(command: Command, shell: _Shell) -> None:
    if command.program in ("cd", "pushd") and "-" not in command.arguments:
        shell.variables["OLDPWD"] = shell.cwd
        shell.cwd = command.locate(next(iter(operands(command.arguments)), "~"))
        _keep_saved_folders(shell)
    elif command.program in ("cd", "popd"):
        shell.cwd = shell.variables.get("OLDPWD", ".")
    elif command.program == "set":
        shell.set_options(command.arguments)
    elif git_action(command)[0] and has_flag(command.arguments[:1], "C"):
        command.cwd = command.locate(option_values(command.arguments, ["-C"])[0])


def _is_failing_exit(command: Command) -> bool:
    return command.program == "false" or (command.program in ("exit", "return") and command.arguments != ["0"])
