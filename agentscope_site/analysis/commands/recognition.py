"""Whether a command is a check, and what it asks to be checked."""

import posixpath
import re
from dataclasses import dataclass, replace

from agentscope_site.analysis.commands.dry_runs import only_describes, only_parses
from agentscope_site.analysis.commands.inline_tests import inline_tests
from agentscope_site.analysis.commands.plain_words import INTERPRETERS, plain_words, with_path_filters
from agentscope_site.analysis.commands.task_names import is_vague, name_words, session_kind, task_kind
from agentscope_site.analysis.commands.tools import (
    TASK_RUNNERS,
    TASK_WORDS,
    TOOLS,
    VAGUE_WORDS,
    TaskRunner,
    Tool,
)
from agentscope_site.analysis.paths import is_temporary
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.shell.command import (
    UNKNOWN,
    Command,
    git_action,
    join,
    operands,
    option_values,
    program_name,
)
from agentscope_site.analysis.shell.parsing import parse_line
from agentscope_site.analysis.terms import CheckKind

_ASKS_ABOUT_ITSELF = {"--help", "-h", "--version", "-version"}
_SUBCOMMANDS = {"run", "exec", "run-script", "run-many", "r", "discover", "watch", "analyse", "analyze"}
_LAST_ONLY = {"--lf", "--last-failed", "--onlyFailures", "--only-failures"}
_SKIPS_TESTS = re.compile(r"-DskipTests(?!=false)|-Dmaven\.test\.skip|--no-run|(-x|--exclude-task) :?test\b")
_SCRIPT_WORDS = VAGUE_WORDS.union(*TASK_WORDS.values(), {"run", "unit", "integration"})
_SELF_TESTING = re.compile(r"(?:(?:^|/)tests?/(?:test[\w-]{0,80}|index|run)|[._](?:test|spec))\.(?:[cm]?[jt]s|rb|sh)$")
_RUNNER_WORDS = TASK_WORDS["test"] | {"mocha", "rspec", "phpunit", "ctest"}
# What these print of tests is an old log or a document.
ONLY_SHOW = {
    *("cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk", "grep", "egrep", "rg", "ag", "jq", "diff"),
    *("tee", "echo", "printf", "ls", "find", "fd", "wc", "cd", "mkdir", "cp", "mv", "rm", "touch", "test"),
    *("which", "type"),
    *("git", "gh", "glab", "curl", "wget", "docker", "kubectl", "zcat", "unzip", "Get-Content", "Select-String"),
}
_LINTER = re.compile(r"[a-z][a-z-]{0,30}lint(?:-cli2?)?")
_NOT_LINTING = {"version", "help", "init", "--init", "cache", "config", "linters", "rules", "fmt"}
_OPTS_IN = re.compile(r"(?!.*(?:SKIP|KEEP|DEBUG|NO_|DISABLE))(?:\w*_)?(?:E2E|INTEGRATION|LIVE|SLOW|ACC)(?:_\w*)?")
_MUTATES = re.compile(r"\b(?:cargo[ -]mutants|mutmut|stryker)\b")
_JVM_TASKS_THAT_TEST = {"verify", "package", "install", "build", "check"}


@dataclass(frozen=True)
class Invocation:
    kind: CheckKind
    tool: str
    language: str = ""
    task: str | None = None  # set for a task or script of the project's own
    folder: str = "."
    targets: tuple[str, ...] = ()  # files, packages or labels; none means all of `folder`
    selects: tuple[str, ...] = ()
    binaries: tuple[str, ...] = ()  # those of `selects` that name a Cargo target, within which the others pick
    excludes: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # those of a workspace that it was told to run in, wherever they lie
    package_folders: tuple[str, ...] = ()  # where they lie, if the record shows that of them all
    tags: tuple[str, ...] = ()  # Go's build tags
    switches: frozenset[str] = frozenset()  # such as `RUN_E2E=1` or `--no-default-features`: they change what runs
    config: str | None = None  # a configuration file of its own
    also: frozenset[CheckKind] = frozenset()  # the other kinds of check that it runs
    silent: bool = False
    vague: bool = False  # `kind` is a guess, which its output may correct
    ad_hoc: bool = False  # a script, which is a check only if it prints a runner's summary
    indirect: bool = False  # not even a script: a hook, or a wrapper that we do not know
    of_the_project: bool = False  # a script or task that was there before the run, whose own words count


class Recogniser:
    def __init__(self, settings: TrustSettings) -> None:
        self._own = [
            (kind, plain_words(parse_line(line).commands[0]))
            for kind, lines in settings.checks.items()
            for line in lines
        ]

    def __call__(self, command: Command) -> Invocation | None:
        if not command.words or _ASKS_ABOUT_ITSELF.intersection(command.words) or command.arguments == ["-V"]:
            return None
        if only_describes(command) or only_parses(command):
            return None
        words = with_path_filters(plain_words(command))
        for kind, own in self._own:
            if words[: len(own)] == own:
                return _with_arguments(Invocation(kind, own[0], task=" ".join(own)), words[len(own) :], command)
        found = _known(words, command) or _inline(command) or _script(words, command) or _linter(words, command)
        found = found or _wrapped(words, command) or _indirect(command)
        if found and found.kind == "test" and _SKIPS_TESTS.search(" ".join(words)):
            found = replace(found, kind="build")
        return found and replace(found, switches=_switches(command, found.kind))


def _switches(command: Command, kind: CheckKind) -> frozenset[str]:
    turned_on = (name for name, value in command.env.items() if value.lower() in ("1", "true", "yes"))
    variables = {name for name in turned_on if kind == "test" and _OPTS_IN.fullmatch(name)}
    return frozenset(variables | {"--no-default-features"}.intersection(command.words))


def _known(words: list[str], command: Command) -> Invocation | None:
    for length in (3, 2, 1):
        name, arguments = " ".join(words[:length]), words[length:]
        if name in TOOLS:
            return _tool(name, TOOLS[name], arguments, command)
        if name in TASK_RUNNERS:
            return _task(name, TASK_RUNNERS[name], arguments, command)
    return None


def _inline(command: Command) -> Invocation | None:
    tests = inline_tests(command)
    if not tests:
        return None
    invocation = Invocation("test", command.program, tests.language, folder=command.cwd)
    return replace(invocation, targets=tests.files, selects=tests.filters, ad_hoc=not tests.exit_code_tells)


def _wrapped(words: list[str], command: Command) -> Invocation | None:
    """Whatever `vault run --` is, a known check after it runs."""
    is_wrapper = "--" in words and not {"run", "exec", "shell"}.isdisjoint(words[1:3])
    if not is_wrapper or words[0] in ONLY_SHOW or words[0] in TASK_RUNNERS:
        return None
    return _known(words[words.index("--") + 1 :], command)


def _linter(words: list[str], command: Command) -> Invocation | None:
    """There are more linters than any table holds, and most say so in their name."""
    is_linter = bool(words) and _LINTER.fullmatch(words[0]) and _NOT_LINTING.isdisjoint(words)
    return _tool(words[0], Tool("lint", ""), words[1:], command) if is_linter else None


def _tool(name: str, tool: Tool, words: list[str], command: Command) -> Invocation | None:
    if set(tool.not_with.split()) & set(words) or (tool.only_with and not set(tool.only_with.split()) & set(words)):
        return None
    if tool.kind == "lint" and words == ["version"]:
        return None
    if name == "cmake --build" and "test" in option_values(words, ("--target", "-t")):
        return Invocation("test", name, tool.language, "test", command.cwd)
    if name in ("tox", "nox"):
        sessions = "-".join(option_values(words, ("-e", "-s")))
        kind = session_kind(sessions)
        return Invocation(kind or "build", name, tool.language, sessions or "test", command.cwd, vague=not kind)
    valued = f"{tool.selects} {tool.excludes} {tool.valued} {tool.package} {tool.folder}".split()
    if tool.language == "python":
        # `-v` takes a number for Django, and nothing for unittest.
        valued = [option for option in valued if option != "-v"]
    named = [word for word in operands(words, valued) if word not in _SUBCOMMANDS and not word.isdigit()]
    selects = [*option_values(words, tool.selects.split()), *(named if tool.names else [])]
    folder = command.locate(
        next(iter(option_values(words, tool.folder.split())), ".").removesuffix("Cargo.toml") or "."
    )
    return Invocation(
        tool.kind,
        name,
        tool.language,
        folder=folder,
        targets=() if tool.names else tuple(join(folder, word) for word in named if UNKNOWN not in word),
        packages=_packages(option_values(words, tool.package.split())),
        tags=tuple(re.findall(r"\w+", " ".join(option_values(words, ("-tags", "--tags"))))),
        selects=() if _LAST_ONLY.intersection(words) else tuple(word for word in selects if word[:4] != "not "),
        binaries=tuple(option_values(words, ("--test", "--bin"))),
        excludes=(*option_values(words, tool.excludes.split()), *(word[4:] for word in selects if word[:4] == "not ")),
        config=next(iter(option_values(words, ("-c", "--config"))), None),
        also=frozenset(("lint", "typecheck") if name in ("pre-commit run", "prek run") else ()),
        silent=tool.silent,
    )


def _task(name: str, runner: TaskRunner, words: list[str], command: Command) -> Invocation | None:
    words = _with_package_as_option(name, words)
    valued = f"{runner.valued} {runner.folder} {runner.package}".split()
    named = [word for word in operands(words, valued) if "=" not in word and not word.isdigit()]
    if "--dry-run" in words or (runner.many and "-n" in words) or (not runner.many and _is_builtin(name, named)):
        return None
    named = [word for word in named if word not in _SUBCOMMANDS] or [runner.default]
    if (
        runner.language == "javascript"
        and named[0] in words
        and (tool := _known(words[words.index(named[0]) :], command))
    ):
        return tool
    found = [(task, _goal_kind(task, name, runner)) for task in (named if runner.many else named[:1])]
    # A name with a space in it is code, as in `bun -e`.
    found = [(task, kind) for task, kind in found if (kind or is_vague(task)) and " " not in task]
    if not found:
        return None
    task, kind = next((pair for pair in found if pair[1] == "test"), found[0])
    takes_others_along = not {"-am", "--also-make"}.isdisjoint(words)
    packages = () if takes_others_along else _packages(option_values(words, runner.package.split()))
    if runner.language == "jvm" and not packages:
        packages = _packages(task.split(":")[-2:-1])
    folder = command.locate(next(iter(option_values(words, runner.folder.split())), "."))
    guess: CheckKind = "build" if task == "all" else "lint" if runner.language == "javascript" else "test"
    invocation = Invocation(kind or guess, name, runner.language, task, folder, packages=packages, vague=not kind)
    invocation = replace(invocation, also=frozenset(other for _, other in found if other and other != kind))
    if runner.many and "--" not in words:
        variables = [word.partition("=")[2] for word in words if re.match(r"(TEST|PKG|FILE|RUN|SPEC)\w*=", word)]
        filters = [*option_values(words, runner.selects.split()), *variables]
        return replace(
            invocation,
            selects=tuple(text for text in filters if not text.startswith("!")),
            excludes=tuple(text for text in filters if text.startswith("!")),
        )
    return _with_arguments(invocation, words[words.index(task) + 1 :] if task in words else [], command)


def _with_package_as_option(name: str, words: list[str]) -> list[str]:
    """`yarn workspace api test`, `nx test api` and `nx run api:test`."""
    if words[:1] == ["workspace"]:
        return ["--workspace", *words[1:]]
    if name != "nx" or len(words) < 2 or words[0] in ("run-many", "affected") or words[1].startswith("-"):
        return words
    package, _colon, task = words[1].partition(":")
    return ["--workspace", package, task or words[0], *words[2:]]


def _packages(filters: list[str]) -> tuple[str, ...]:
    """Their bare names. A pattern, an exclusion or "with its dependencies" may pick any, so then there are none."""
    if any(re.search(r"[*!\[]|\.\.\.", text) for text in filters):
        return ()
    return tuple(posixpath.basename(name.strip(":/")) for text in filters for name in text.split(",") if name)


def _is_builtin(name: str, named: list[str]) -> bool:
    return name in TASK_RUNNERS and bool(named) and named[0] in TASK_RUNNERS[name].builtins.split()


def _goal_kind(task: str, name: str, runner: TaskRunner) -> CheckKind | None:
    # Before a colon, Gradle has a project (`:app:check`) and Maven a plugin (`spotless:check`).
    phase = task if name.startswith("mvn") else task.rpartition(":")[2]
    if runner.language == "jvm" and phase in _JVM_TASKS_THAT_TEST:
        return "test"
    test_words = name_words(task) & TASK_WORDS["test"]
    if test_words and test_words <= {"spec", "specs"} and runner.language != "ruby":
        return None  # as often a document, such as an API's. Its output tells
    return "test" if task == "t" else task_kind(task)


def _with_arguments(invocation: Invocation, words: list[str], command: Command) -> Invocation:
    """A task hands its arguments to a runner that we cannot see, so the usual options are assumed."""
    selects = ("-k", "-t", "-run", "-g", "--grep", "--testNamePattern")
    excludes = ("--deselect", "--ignore", "--exclude", "-skip", "--skip", "--testPathIgnorePatterns")
    named = operands(words, (*selects, *excludes, "--filter", "-w", "--workspace", "--reporter", "-n"))
    return replace(
        invocation,
        folder=command.cwd if invocation.folder == "." else invocation.folder,
        targets=tuple(command.locate(word) for word in named if UNKNOWN not in word and not word.isdigit()),
        selects=tuple(option_values(words, selects)),
        excludes=tuple(option_values(words, excludes)),
    )


def _script(words: list[str], command: Command) -> Invocation | None:
    program = command.words[0]
    is_local = program.startswith(("./", "../")) or ("/" in program and not program.startswith(("/usr/", "/bin/")))
    if not (command.program in INTERPRETERS or is_local or words[:2] in (["go", "run"], ["cargo", "run"])):
        return None
    if _is_builtin(command.program, operands(command.arguments)):
        return None
    name = words[0]
    script = next((word for word in command.words if program_name(word) == name and "." in word), None)
    is_throwaway = any(is_temporary(word) for word in (program, script) if word)
    stem, _dot, extension = name.partition(".")
    # `scripts/test.sh` is the project's way to test. `test_thing.py` may be anything, until it prints a summary.
    kind = task_kind(stem) if extension in ("", "sh", "bash", "ps1") or stem.startswith("run") else None
    plain = name_words(stem) <= _SCRIPT_WORDS or (extension and not re.match(r"test[_-]", stem))
    if kind and plain and not is_throwaway:
        return _with_arguments(Invocation(kind, name, task=stem), words[1:], command)
    targets = (command.locate(script),) if script else ()
    # Python's test files do nothing when run alone. Those of other languages test themselves.
    is_test = script is not None and not is_throwaway and _SELF_TESTING.search(script) is not None
    return Invocation("test", name, folder=command.cwd, targets=targets, vague=True, ad_hoc=not is_test)


def _indirect(command: Command) -> Invocation | None:
    hooked = git_action(command)[0] in ("commit", "push")
    if command.program in TASK_RUNNERS and not _is_builtin(command.program, operands(command.arguments)):
        # A task of any name may run tests. Its output tells.
        name = " ".join(command.words[:3])
        return Invocation("test", name, folder=command.cwd, vague=True, ad_hoc=True, indirect=True, of_the_project=True)
    if _MUTATES.search(command.text[:300]):
        return None  # its tests are meant to fail
    if hooked or (command.program not in ONLY_SHOW and name_words(command.text[:300]) & _RUNNER_WORDS):
        return Invocation("test", command.program, folder=command.cwd, vague=True, ad_hoc=True, indirect=True)
    return None
