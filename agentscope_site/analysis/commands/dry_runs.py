"""Commands that name a check and run none of it: they list, describe or only parse it."""

from agentscope_site.analysis.shell.command import Command

# Also among the arguments that a task hands on.
_ONLY_LISTS = {"--collect-only", "--listTests", "--list", "--list-tests", "-list"}
_ONLY_DESCRIBES = {
    "just": {"--show", "-s", "--summary", "--dump", "-n"},
    "task": {"--summary", "--dry", "-n", "--status"},
    "mise": {"-n"},
    "make": {"--just-print", "--recon", "-q", "--question"},
    "turbo": {"--dry", "--dry-run", "--graph"},
    "gradle": {"-m", "--task"},
    "gradlew": {"-m", "--task"},
}
_ONLY_PARSES = {
    **{shell: {"-n"} for shell in ("bash", "sh", "zsh")},
    "node": {"--check", "-c"},
    "ruby": {"-c"},
    "perl": {"-c"},
    "php": {"-l"},
}


def only_describes(command: Command) -> bool:
    options = [word.partition("=")[0] for word in command.arguments]
    if command.words[:2] == ["cargo", "llvm-cov"] and options[1:2] in (["report"], ["clean"], ["show-env"]):
        return True
    own = options[: options.index("--")] if "--" in options else options
    if command.program in ("just", "task", "mise"):
        # What follows the task's name is the task's.
        own = own[: next((at for at, word in enumerate(own) if word[:1] != "-" and word != "run"), len(own))]
    return not (_ONLY_LISTS.isdisjoint(options) and _ONLY_DESCRIBES.get(command.program, set()).isdisjoint(own))


def only_parses(command: Command) -> bool:
    """As `bash -n` does."""
    return not _ONLY_PARSES.get(command.program, set()).isdisjoint(command.arguments[:1])
