"""The files that a command writes, moves or deletes."""

import posixpath
import re
from collections.abc import Callable, Iterator

from agentscope_site.analysis.shell.command import UNKNOWN, Command, git_action, has_flag, operands, option_values
from agentscope_site.analysis.shell.scripts import script_writes
from agentscope_site.model import FileEdit

_INTERPRETERS = {"python", "node", "ruby", "perl", "php", "deno", "bun"}
_PATCH_HEADER = re.compile(r"(?:\*\*\* (Add|Update|Delete) File: |(?:---|\+\+\+) (?:[ab]/)?)([^\t]+)")
_SED_ADDRESS = r"\s*(?:/((?:\\.|[^/\\]){0,300})/|\d+|\$)?(?:,(?:/(?:\\.|[^/\\]){0,300}/|\+?\d+|\$))?\s*"
_SED_COMMAND = re.compile(_SED_ADDRESS + r"([sdaic])(.*)", re.DOTALL)


def edits_of(command: Command, written: dict[str, str]) -> list[FileEdit]:
    """Paths are relative to where the line started; UNKNOWN stands for files that the line does not name.

    `written` holds the text of the files that earlier commands wrote, by file name: scripts and patches among them.
    """
    if command.elsewhere:
        return []
    edits = list(_EDITORS[command.program](command, written)) if command.program in _EDITORS else []
    for edit in edits:
        edit.path = command.locate(edit.path)
        edit.moved_from = edit.moved_from and command.locate(edit.moved_from)
    return edits + [_written(path, appends, printed_text(command)) for path, appends in command.writes]


def printed_text(command: Command | None) -> str | None:
    """What a command prints, where the line itself spells that out."""
    if command and command.program in ("echo", "printf"):
        return " ".join(operands(command.arguments)).replace("\\n", "\n")
    return command.stdin if command and command.program == "cat" else None


def _written(path: str, appends: bool, text: str | None) -> FileEdit:
    return FileEdit(path=path, change="update" if appends else "write", diff=text and _marked("+", text))


def _marked(sign: str, text: str) -> str:
    return sign + text.replace("\n", "\n" + sign)


def _input(command: Command) -> str | None:
    return command.stdin or printed_text(command.upstream)


def _tee(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    for path in operands(command.arguments):
        yield _written(path, has_flag(command.arguments, "a", "--append"), _input(command))


def _stream_editor(command: Command, written: dict[str, str]) -> Iterator[FileEdit]:
    words = [word for word in command.arguments if word]
    if not any(re.match(r"-[nErszpl0-9]{0,6}i|--in-place", word) for word in words):
        yield from _interpreter(command, written) if command.program in _INTERPRETERS else ()
        return
    options = {"--expression", "-f", *(word for word in words if re.fullmatch(r"-[nErplw]{0,4}e", word))}
    scripts, paths = option_values(words, options), [word for word in operands(words, options) if word != ".bak"]
    if not scripts:
        scripts, paths = paths[:1], paths[1:]
    diff = "\n".join(line for script in scripts for line in _sed_diff(script))
    for path in paths:
        yield FileEdit(path=_some_files(command.upstream) if path in (UNKNOWN, "{}") else path, diff=diff or None)


def _some_files(finder: Command | None) -> str:
    """Files that a command finds. Its pattern may tell of what kind they are."""
    kinds = re.findall(r"\*(\.\w{1,9})\b", finder.text) if finder else []
    return UNKNOWN + (kinds[0] if len(kinds) == 1 else "")


def _sed_diff(script: str) -> list[str]:
    """The gist of a sed script as a diff: patterns stand for the lines that they match."""
    match = _SED_COMMAND.match(script)
    if not match:
        return []
    address, action, rest = match[1] or "", match[2], match[3].replace("\\n", "\n")
    old, new = address if action in "dc" else "", "" if action == "d" else rest.lstrip("\\\n")
    if action == "s":
        old, new, *_ = [*re.split(rf"(?<!\\){re.escape(rest[:1])}", rest[1:]), ""]
        new = new.replace("&", old or address, 1)
    return [_marked(sign, re.sub(r"[\\^]|\.\*", "", text)) for sign, text in (("-", old), ("+", new)) if text]


def _awk(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    if "inplace" in command.arguments:
        yield from (FileEdit(path=path) for path in operands(command.arguments, ("-i", "-v", "-F"))[1:])


def _truncate(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    yield from (FileEdit(path=path, change="write") for path in operands(command.arguments, ("-s", "--size")))


def _remove(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    yield from (FileEdit(path=path, change="delete") for path in operands(command.arguments) if UNKNOWN not in path)


def _copy(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    yield from _transfer(operands(command.arguments), moves=command.program == "mv")


def _transfer(paths: list[str], *, moves: bool) -> Iterator[FileEdit]:
    for origin in paths[:-1]:
        target = paths[-1]
        if len(paths) > 2 or target.endswith(("/", ".")) or ("." in origin[1:] and "." not in target[1:]):
            target = posixpath.join(target, posixpath.basename(origin))
        yield FileEdit(path=target, change="write", moved_from=origin if moves else None)


def _git(command: Command, written: dict[str, str]) -> Iterator[FileEdit]:
    action, words = git_action(command)
    paths = operands(words, ("-s", "--source"))
    if (reversed_paths := _reversed_paths(command)) is not None:
        yield from (FileEdit(path=path) for path in reversed_paths or [UNKNOWN])
    elif action == "apply" and not has_flag(words, "", "--check", "--stat", "--numstat", "--cached"):
        yield from _patch(command, written)
    elif action == "rm" and "--cached" not in words:
        yield from (FileEdit(path=path, change="delete") for path in paths)
    elif action == "mv":
        yield from _transfer(paths, moves=True)
    elif action == "reset" and "--hard" in words:
        yield FileEdit(path=UNKNOWN)
    else:
        yield from (FileEdit(path=UNKNOWN if path == "." else path) for path in _restored_paths(command))


def restores(command: Command) -> bool:
    """Whether it puts files back as Git has them. To take a file from another revision is to change it."""
    action, words = git_action(command)
    if _reversed_paths(command) is not None:
        return True
    if action == "checkout":
        revisions = [word for word in operands(words) if word not in _restored_paths(command)]
    else:
        revisions = option_values(words, ("-s", "--source"))
    return action == "reset" or (action in ("checkout", "restore") and set(revisions) <= {"HEAD"})


def _reversed_paths(command: Command) -> list[str] | None:
    """The paths of `git diff -- PATHS | git apply -R`, or None for any other command."""
    action, words = git_action(command)
    if action != "apply" or words not in (["-R"], ["--reverse"]) or not command.upstream:
        return None
    source, options = git_action(command.upstream)
    return options[1:] if source == "diff" and options[:1] in ([], ["--"]) else None


def _restored_paths(command: Command) -> list[str]:
    """The paths that `git checkout` or `git restore` puts back as they were."""
    action, words = git_action(command)
    if action == "restore" and (not has_flag(words, "S", "--staged") or has_flag(words, "W", "--worktree")):
        return operands(words, ("-s", "--source"))
    if action != "checkout" or has_flag(words, "bB"):
        return []
    if "--" in words:
        return words[words.index("--") + 1 :]
    return [word for word in operands(words) if re.search(r"^\.$|\.[A-Za-z]{1,5}$", word) and word[-2:] != ".x"]


def _patch(command: Command, written: dict[str, str]) -> Iterator[FileEdit]:
    if "--dry-run" in command.arguments:
        return
    files = [written.get(posixpath.basename(word), "") for word in [*command.arguments, command.reads or ""]]
    text = _input(command) or "\n".join(files + command.arguments)
    edits: list[tuple[FileEdit, list[str]]] = []
    for line in text.split("\n"):
        header = _PATCH_HEADER.match(line)
        if header and header[2] == "/dev/null" and edits and line.startswith("+"):
            edits[-1][0].change = "delete"
        elif header and header[2] != "/dev/null":
            if not (line.startswith("+") and edits and not edits[-1][1]):
                edits.append((FileEdit(path=header[2]), []))
            edits[-1][0].path = header[2].strip()
            edits[-1][0].change = "add" if header[1] == "Add" else "delete" if header[1] == "Delete" else "update"
        elif edits and line.startswith(("+", "-", " ", "@@")):
            edits[-1][1].append(line)
    yield from (edit.model_copy(update={"diff": "\n".join(lines) or None}) for edit, lines in edits)
    if not edits:
        yield FileEdit(path=UNKNOWN)


def _interpreter(command: Command, written: dict[str, str]) -> Iterator[FileEdit]:
    inline = option_values(command.arguments, ("-c", "-e", "--eval", "-r"))
    files = [written.get(posixpath.basename(path)) for path in operands(command.arguments)[:1]]
    text = next(filter(None, [*inline, _input(command), *files]), "")
    yield from (FileEdit(path=path, change="write") for path in script_writes(text))


def _find(command: Command, _: dict[str, str]) -> Iterator[FileEdit]:
    words = command.arguments
    if (
        "-exec" in words
        and {"sed", "perl"} & set(words)
        and any(re.match(r"-p?i(?!name|path)", word) for word in words)
    ):
        yield FileEdit(path=posixpath.join(words[0], _some_files(command)))


_EDITORS: dict[str, Callable[[Command, dict[str, str]], Iterator[FileEdit]]] = {
    **dict.fromkeys(_INTERPRETERS, _interpreter),
    **dict.fromkeys(("sed", "gsed", "perl"), _stream_editor),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("rm", "unlink", "trash"), _remove),
    **dict.fromkeys(("cp", "mv"), _copy),
    **dict.fromkeys(("patch", "apply_patch", "applypatch"), _patch),
    "tee": _tee,
    "truncate": _truncate,
    "git": _git,
    "find": _find,
}
