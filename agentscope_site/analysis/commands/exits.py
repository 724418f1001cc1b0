"""Which commands of a line succeeded, failed or never ran, as far as the record shows."""

import re
from dataclasses import dataclass, field

from agentscope_site.analysis.shell.command import STATUS, UNKNOWN, Command, git_action, operands
from agentscope_site.model import ToolCall

# These fail only with a message that begins with their name, so in silence the blame lies elsewhere.
_RELIABLE = {
    *("cd", "pushd", "popd", "export", "unset", "set", "source", ".", "conda", "nvm", "true", ":", "sleep", "clear"),
    *("echo", "printf", "pwd", "date", "ls", "cat", "tee", "tail", "head", "sort", "uniq", "wc", "cut", "tr"),
    *("sed", "awk", "mkdir", "touch", "rm", "mv", "cp", "ln", "chmod"),
}
_GIT_ERROR = re.compile(
    r"^(?:error|fatal): (?:patch|corrupt|pathspec|unrecognized|No valid|not a git|can't open|Your local changes)", re.M
)


@dataclass
class Exits:
    codes: dict[int, int] = field(default_factory=dict)  # by the command's index
    ran: set[int] = field(default_factory=set)  # seen to have started
    suspects: set[int] = field(default_factory=set)  # one of these failed, and the rest may not have run

    def skipped(self, command: Command) -> bool:
        return command.index not in self.ran and any(self.codes.get(index) for index in command.needs)


def line_code(call: ToolCall) -> int | None:
    if call.status in ("pending", "interrupted"):
        return None
    if call.exit_code is not None:
        return call.exit_code
    if call.status == "error" or call.declared_outcome == "failed":
        return 1
    return 0 if call.declared_outcome else None


def read_exits(commands: list[Command], call: ToolCall, reported: set[int], failed: set[int]) -> Exits:
    """`reported` are the commands whose own summary is in the output, and `failed` those whose summary is a failure."""
    output, code = call.output or "", line_code(call)
    exits = Exits(ran=set(reported))
    for command in commands:
        if command.program in ("echo", "printf") and not command.writes:
            _read_echo(command, commands, output, exits)
    if code == 0:
        exits.codes |= {command.index: 0 for command in commands if command.decides}
    for index in exits.ran:
        exits.codes |= dict.fromkeys(commands[index].needs, 0)
        culprits = [other for other in commands[index].rescues if not _is_reliable(commands[other])]
        if len(culprits) == 1:
            exits.codes.setdefault(culprits[0], 1)
    undecided = [command for command in commands if command.index not in exits.codes]
    complained = {command.index for command in undecided if _complained(command, output)}
    exits.codes |= dict.fromkeys(failed.difference(exits.codes) | complained, 1)
    if code:
        deciders = [command for command in undecided if command.decides]
        blamed = [command.index for command in deciders if command.index in failed | complained][:1]
        blamed = blamed or [command.index for command in deciders if not _is_reliable(command)]
        if len(blamed) == 1:
            exits.codes[blamed[0]] = code
            exits.codes |= dict.fromkeys(commands[blamed[0]].needs, 0)
        else:
            exits.suspects = set(blamed)
    return exits


def _is_reliable(command: Command) -> bool:
    return command.program in _RELIABLE or git_action(command)[0] in ("stash", "add", "status", "apply", "checkout")


def _complained(command: Command, output: str) -> bool:
    action, words = git_action(command)
    if action == "stash":
        return words[:1] == ["pop"] and "The stash entry is kept" in output
    if action in ("apply", "checkout", "restore", "rm", "mv"):
        return _GIT_ERROR.search(output[:4000]) is not None
    if command.program not in _RELIABLE or f"{command.program}:" not in output[:500]:
        return False
    # As in `sed: -e expression #1` and `bash: line 1: cd: nope: No such file`.
    return re.search(rf"(?:^|: ?){re.escape(command.program)}:[ \d]", output[:500], re.MULTILINE) is not None


def _read_echo(command: Command, commands: list[Command], output: str, exits: Exits) -> None:
    """`pytest; echo "exit: $?"` prints an exit code, and `tsc && echo fine` shows that tsc succeeded."""
    words = operands(command.arguments)
    text = " ".join(words).replace("\\n", "").strip()
    if command.program == "printf" and len(words) == 2:
        text = re.sub("%[sd]", lambda _: words[1], words[0]).replace("\\n", "").strip()
    parts = STATUS.split(text)
    if not text or UNKNOWN in text or len(text) > 200 or len(parts) > 3:
        return
    if not parts[1:]:
        if text in output and f"\n{text}\n" in f"\n{output}\n".replace("\r\n", "\n"):
            exits.ran.add(command.index)
        return
    pattern = r"(\d{1,3})".join(map(re.escape, parts[::2]))
    found = re.findall(rf"^{pattern}\r?$", output, re.MULTILINE)
    if found:
        exits.ran.add(command.index)
    if len(set(found)) != 1 or int(parts[1]) >= len(commands):
        return
    # After `a && b`, a failure may be either's.
    last, code = commands[int(parts[1])], int(found[0])
    if code == 0 or last.index in exits.ran or all(_is_reliable(commands[index]) for index in last.needs):
        exits.codes[last.index] = code
        exits.ran.add(last.index)
