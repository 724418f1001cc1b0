"""PowerShell's and cmd's commands, as the POSIX commands that do the same."""

from agentscope_site.analysis.shell.command import operands

_PROGRAMS = {
    **dict.fromkeys(("remove-item", "ri", "del", "erase", "rd"), "rm"),
    **dict.fromkeys(("set-content", "out-file", "tee-object"), "tee"),
    **dict.fromkeys(("set-location", "push-location"), "cd"),
    "add-content": "tee -a",
    "copy-item": "cp",
    "move-item": "mv",
    "pop-location": "popd",
    "get-content": "cat",
    "select-string": "grep",
    "write-host": "echo",
    "write-output": "echo",
    "out-string": "cat",
}
# The values of these are no paths.
_VALUED = {"-erroraction", "-ea", "-encoding", "-value", "-totalcount", "-tail", "-exclude", "-filter", "-include"}
_RECURSIVE = {"-recurse", "-r", "/s"}
_SWITCHES = {"/s", "/q", "/f"}


def in_posix_words(words: list[str]) -> list[str]:
    """`rm -r a` for `Remove-Item -Recurse -Force -Path a`. Any other command stays as it is."""
    if not words:
        return words
    name, options = words[0].lower(), [word.lower() for word in words[1:]]
    if name == "select-object" and options[:1] in (["-last"], ["-first"]):
        return ["tail" if options[0] == "-last" else "head", "-n", *words[2:3]]
    program = "rm" if name == "rmdir" and _RECURSIVE.intersection(options) else _PROGRAMS.get(name)
    if program is None:
        return words
    if "-whatif" in options:
        return ["true"]
    valued = [word for word in words if word.lower() in _VALUED]
    named = [word for word in operands(words[1:], valued) if word.lower() not in _SWITCHES]
    if program == "rm":
        paths = [path for word in named for path in word.split(",") if path]
        return ["rm", "-r", *paths] if _RECURSIVE.intersection(options) else ["rm", *paths]
    if program.startswith("tee"):
        return [*program.split(), *(["-a"] if "-append" in options else []), *named[:1]]
    return [program, *named]
