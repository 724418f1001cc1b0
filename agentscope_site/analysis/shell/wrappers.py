"""Programs that only run another command: `timeout 60 uv run python -m pytest` is `pytest`."""

import re
from dataclasses import dataclass

from agentscope_site.analysis.shell.command import (
    UNKNOWN,
    Command,
    after_options,
    option_values,
    program_name,
)


@dataclass(frozen=True)
class Wrapper:
    valued: str = ""  # its options that take a value
    skips: int = 0  # its own operands, before the command
    folder: str = ""  # its options that change the folder
    elsewhere: bool = False


COMPOSE_OPTIONS = ("-f", "--file", "-p", "--profile", "--env-file")  # those with a value, before the action
_CONTAINER = Wrapper(
    "-v --volume -w --workdir -e --env --env-file -u --user -p --publish --name --network --platform --entrypoint "
    "--mount -m --memory --cpus --gpus --add-host --cap-add --shm-size -l --label",
    skips=1,
    elsewhere=True,
)
_UV = Wrapper(
    "--with --with-requirements --with-editable --from --python -p --extra --group --package --project --env-file",
    folder="--directory",
)
_PACKAGE = Wrapper("-p --package -w --workspace --filter")
_PLAIN = (
    "time, command, builtin, exec, nohup, setsid, stdbuf, unbuffer, caffeinate, chronic, cross-env, rtk, corepack, "
    "poetry run, pipenv run, pdm run, hatch run, rye run, pipx run, pixi run, bundle exec, composer exec, "
    "asdf exec, rbenv exec, pyenv exec, devbox run, c8, nyc, xcrun, fvm, opam exec, "
    "rtk test, rtk err, rtk proxy, go tool, sail"
)
WRAPPERS: dict[str, Wrapper] = {
    **dict.fromkeys(_PLAIN.split(", "), Wrapper()),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-s --signal -k --kill-after", skips=1)),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), _PACKAGE),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), Wrapper("-n --name -p --prefix", folder="--cwd")),
    **{
        f"{program} {action}": _CONTAINER
        for program in ("docker", "podman", "docker compose", "docker-compose", "podman compose")
        for action in ("run", "exec")
    },
    "env": Wrapper("-u --unset", folder="-C --chdir"),
    "sudo": Wrapper("-u -g"),
    "nice": Wrapper("-n"),
    "xargs": Wrapper("-n -I -P -L -d -a"),
    "xvfb-run": Wrapper("-s -n"),
    "dotenv": Wrapper("-e -f -c -v"),
    "direnv exec": Wrapper(skips=1),
    "rustup run": Wrapper(skips=1),
    "coverage run": Wrapper("--source --rcfile --include --omit"),
    "ssh": Wrapper("-i -p -o -l -F -J", skips=1, elsewhere=True),
}
# These take the command after a marker, whatever comes before it.
_MARKED = {
    "mise exec": "--",
    "mise x": "--",
    "kubectl exec": "--",
    **dict.fromkeys(("doppler run", "op run", "infisical run", "dotenvx run", "aws-vault exec"), "--"),
    **dict.fromkeys(("fnm exec", "devenv shell", "flox activate"), "--"),
    "nix develop": "-c --command",
    "nix shell": "-c --command",
}
_FIRST_WORDS = {name.split()[0] for name in (*WRAPPERS, *_MARKED)} | {"python", UNKNOWN}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd", "nix-shell"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# `pdm run` takes a program or a task of the project's.
_USUAL_TASKS = {"test", "tests", "lint", "check", "typecheck", "build"}
_MAX_WRAPPERS = 12


def unwrap(command: Command) -> None:
    for _ in range(_MAX_WRAPPERS):
        while command.words and _ASSIGNMENT.match(command.words[0]):
            name, _equals, command.env[name] = command.words[0].partition("=")
            command.become(command.words[1:])
        inner = _inner_words(command) if command.program in _FIRST_WORDS else None
        if not inner:
            return
        command.become(inner)


def inner_script(command: Command) -> str | None:
    """The shell text that `bash -c '…'` or `bash <<EOF` runs."""
    if command.program == "eval":
        return " ".join(command.arguments)
    if command.program not in _SHELLS:
        return None
    for option, script in zip(command.arguments, command.arguments[1:], strict=False):
        if re.fullmatch(r"-[a-z]{0,4}c[a-z]{0,2}|-Command|/[cC]|--run", option):
            return script
    return None if after_options(command.arguments) else command.stdin


def _inner_words(command: Command) -> list[str] | None:
    program, arguments = command.program, command.arguments
    if program in ("python", UNKNOWN):
        options = arguments[: len(arguments) - len(after_options(arguments, ("-W", "-X")))]
        return arguments[options.index("-m") + 1 :] if "-m" in options else None
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return None
    if program in ("pnpm", "yarn") and arguments[:1] == ["node"]:
        return arguments
    if program in ("docker", "docker-compose"):
        lead = ["compose"] if arguments[:1] == ["compose"] else []
        arguments = lead + after_options(arguments[len(lead) :], COMPOSE_OPTIONS)
    for length in (2, 1, 0):
        name, rest = " ".join([program, *arguments[:length]]), arguments[length:]
        if name in WRAPPERS:
            return _apply(WRAPPERS[name], command, rest)
        if name in _MARKED:
            command.elsewhere |= program == "kubectl"
            return next((rest[at + 1 :] for at, word in enumerate(rest) if word in _MARKED[name].split()), None)
    return None


def _is_a_task(name: str) -> bool:
    """Hatch puts an environment before its script, as in `types:check`."""
    return not _USUAL_TASKS.isdisjoint(name.split(":"))


def _apply(wrapper: Wrapper, command: Command, words: list[str]) -> list[str]:
    inner = after_options(words, f"{wrapper.valued} {wrapper.folder}".split())
    for folder in option_values(words[: len(words) - len(inner)], wrapper.folder.split()):
        command.cwd = command.locate(folder)
    inner = after_options(inner[wrapper.skips :])
    command.elsewhere |= wrapper.elsewhere
    if inner and command.program in ("pdm", "hatch", "pixi", "devbox") and _is_a_task(inner[0]):
        return []
    if inner and command.program == "ssh":
        return ["sh", "-c", " ".join(inner)]
    if inner and command.program == "xargs":
        return [*inner, UNKNOWN]
    if inner and wrapper in (_PACKAGE, _UV):
        inner[0] = program_name(inner[0]).partition("@")[0] or inner[0]
    return inner
