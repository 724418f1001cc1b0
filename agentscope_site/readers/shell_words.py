"""Command lines that a trace has quoted or split."""

import re
import shlex

_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da)?sh|(?:pwsh|powershell)(?:\.exe)?)")
# shlex.split takes quadratic time on one long word.
_PIECE = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\(.?)|([^\s'"\\]++)|(\s++)""", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r"""\\([\\"$`])""")


def split_words(line: str) -> list[str]:
    """The words of a POSIX command line, with quoting removed."""
    words: list[list[str]] = [[]]
    for piece in _PIECE.finditer(line):
        single, double, escaped, bare, space = piece.groups()
        if space:
            words.append([])
        else:
            words[-1].append(_ESCAPED_IN_QUOTES.sub(r"\1", double) if double else single or escaped or bare or "")
    return ["".join(word) for word in words if word]


def wrapped_script(argv: list[str]) -> str | None:
    """SCRIPT, where the words are `bash -lc SCRIPT` or the like."""
    if len(argv) < 3 or not _SHELL.fullmatch(argv[0]):
        return None
    *options, flag, script = argv[1:]
    return script if flag in ("-c", "-lc", "-Command") and set(options) <= {"-NoLogo", "-NoProfile"} else None


def shell_line(argv: list[str]) -> str:
    return wrapped_script(argv) or shlex.join(argv)
