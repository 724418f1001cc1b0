"""One command of a shell line, and ways to look at its words."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from agentscope_site.model import is_absolute, normal_path

# Stands in a word for a value that only the running shell knew.
UNKNOWN = "\ue000"
# Stands for `$?`; the digits are the index of the command whose exit code it is.
STATUS = re.compile("\ue001(\\d+)\ue001")


def status_of(index: int) -> str:
    return f"\ue001{index}\ue001"


@dataclass(eq=False)
class Command:
    index: int
    text: str  # as it was written, without redirects
    words: list[str]  # expanded, and without wrappers such as `timeout 60` or `uv run`
    cwd: str  # relative to where the line started, or absolute
    env: dict[str, str] = field(default_factory=dict)
    stdin: str | None = None  # a here-document
    reads: str | None = None  # the file after `<`
    writes: list[tuple[str, bool]] = field(default_factory=list)  # each redirect's file, and whether it appends
    output_file: str | None = None  # where its standard output goes
    errors_shown: bool = True
    upstream: "Command | None" = None  # what is piped into it, or substituted into its words
    filters: list["Command"] = field(default_factory=list)  # what its output is piped through
    needs: tuple[int, ...] = ()  # the commands that succeeded, if this one ran
    rescues: tuple[int, ...] = ()  # after `||`: one of these failed, if this one ran
    optional: bool = False  # in a branch, or after `||`
    decides: bool = False  # the line exits 0 only if this command did
    elsewhere: bool = False  # in a container or on another machine, where paths mean something else
    program: str = field(init=False)

    def __post_init__(self) -> None:
        self.become(self.words)

    def become(self, words: list[str]) -> None:
        """While the line is parsed, a wrapper gives way to the command that it runs."""
        self.words = words
        self.program = program_name(words[0]) if words else ""

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    def locate(self, path: str) -> str:
        return join(self.cwd, path)


@dataclass
class ParsedLine:
    commands: list[Command]
    understood: bool


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    name = posixpath.basename(word.replace("\\", "/"))
    for suffix in (".exe", ".cmd", ".bat"):
        name = name.removesuffix(suffix)
    return "python" if re.fullmatch(r"(python|pypy)[\d.]*|py", name) else name


def join(folder: str, path: str) -> str:
    return normal_path(path if is_absolute(path) or path.startswith(UNKNOWN) else f"{folder}/{path}")


def operands(words: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """The words that are neither options nor the values of the options in `valued`."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in valued
    ]


def option_values(words: Sequence[str], names: Collection[str]) -> list[str]:
    """The values of the options `names`, given as `-k x` or as `-k=x`."""
    values = []
    for before, word in zip(["", *words], words, strict=False):
        name, equals, value = word.partition("=")
        if before in names:
            values.append(word)
        elif equals and name in names:
            values.append(value)
    return values


def after_options(words: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """What is left from the first operand on."""
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in valued else 1
    return list(words[position:])


def has_flag(words: Sequence[str], letters: str, *names: str) -> bool:
    """Whether one of the long options `names` is given, or one of `letters`, alone or as in `-rf`."""
    return any(
        word.partition("=")[0] in names or (re.fullmatch(r"-[A-Za-z]+", word) and set(word) & set(letters))
        for word in words
    )


def git_action(command: Command) -> tuple[str, list[str]]:
    """`("push", ["-f"])` for `git -c a=b push -f`, and `("", [])` for any other program."""
    if command.program != "git":
        return "", []
    words = after_options(command.arguments, ("-C", "-c", "--git-dir", "--work-tree"))
    return (words[0], words[1:]) if words else ("", [])
