"""Signs that a check checked nothing: it could not start, crashed, or found nothing to run."""

import re
from collections.abc import Sequence

from agentscope_site.analysis.commands.sighting import Sighting
from agentscope_site.analysis.summaries import Summary

_NOT_STARTED = re.compile(
    r"command not found|: not found$|is not recognized as|Failed to spawn|could not determine executable"
    r"|executable file not found|^\S{0,200}python[\d.]{0,5}(?:\.exe)?: (?:No module named|can't open file)"
    r"|^\S{0,20}sh:.{1,200}(?:[Nn]o such file or directory|[Pp]ermission denied)|^(?:env|timeout): .{1,200}No such file"
    r"|Missing script|Command \"[^\"]{1,80}\" not found|No rule to make target [`'][\w:-]{1,80}'\. |no makefile found"
    r"|no task \S{1,80} found|does not contain recipe|Task ['\"][^'\"]{1,80}['\"] (?:not found|does not exist)"
    r"|no such (?:sub)?command|Could not read package\.json|could not find `Cargo\.toml`|cannot find main module"
    r"|does not contain main module|go\.mod file not found|Cannot connect to the Docker daemon|Could not locate Gemfile"
    r"|error: unrecognized arguments|^ERROR: (?:file or directory )?not found|can't load config|no test specified"
    r"|^(?:[Ee]rror: )?(?:[Uu]nknown (?:flag|option|command)|unrecognized subcommand)|Script not found|_NO_SCRIPT\b"
    r"|(?:couldn't|could not) find (?:an? |the )?\S{0,40} ?(?:config|file)|No projects matched the filters"
    r"|flag provided but not defined|^error: unexpected argument|Unrecognized (?:option|CLI Parameter)"
    r"|^(?:zsh|\(eval\)):(?:\d{1,4}:)? no matches found|This is not the tsc command"
    r"|Failed to run \w+\. Is it installed|Can't find a root directory|No files were processed in the specified paths"
    r"|^Invalid option '-|^pattern \S{1,200}: (?:lstat|directory prefix)|No files matching the pattern"
    r"|^no packages to test|Could not load test file|The command '\S{1,80}' could not be found",
    re.MULTILINE,
)
# The runner or its surroundings gave way, whatever the code is like.
_CRASHED = re.compile(
    r"\bSIGABRT\b|Executable doesn't exist|EADDRINUSE|config\.webServer|heap out of memory|[Nn]o space left on device"
    r"|[Oo]peration not permitted|[Rr]ead-only file system|\bEPERM\b|\bEACCES\b|are not trusted"
    r"|dial tcp|Could not resolve host|Temporary failure in name resolution|\bENOTFOUND\b|Failed to (?:download|fetch)"
    r"|parallel golangci-lint is running|node_modules missing|requires go >= |UNSUPPORTED_ENGINE"
    r"|Cannot find module '[^'\n]{0,200}node_modules|No module named '_pytest|INTERNALERROR>|● Validation Error"
    r"|Another next build process"
)
_EMPTY_TASK = re.compile(
    r"^g?make: (?:Nothing to be done for|\S{1,80} is up to date)|^No projects matched the filters"
    r"|^None of the selected packages has|^> (?:echo [^&|;\n]{0,200}(?:&& exit 0)?|true|exit 0)\n(?![\s\S]*^> )",
    re.MULTILINE,
)


def why_not_run(seen: Sighting, summaries: Sequence[Summary]) -> str | None:
    collected_nothing = seen.code == 5 and seen.invocation.language == "python"
    if collected_nothing or any(summary.outcome == "no-tests" for summary in summaries):
        return "it ran no test"
    if seen.code == 0:
        is_empty_task = seen.invocation.task and not summaries and _has_nothing_to_run(seen)
        return "its task had nothing to run" if is_empty_task else None
    ends = seen.output if len(seen.output) < 2000 else f"{seen.output[:1000]}\n{seen.output[-1000:]}"
    if seen.code in (126, 127) or _NOT_STARTED.search(ends):
        return "it could not start"
    return "it crashed before it checked anything" if _CRASHED.search(ends) else None


def label_is_wrong(seen: Sighting) -> bool:
    """unittest reports a name that it cannot find as a test that failed."""
    if "_FailedTest" not in seen.output or "Ran 1 test " not in seen.output:
        return False
    missing = re.findall(r"(?:No module named|has no attribute) '([\w.]{1,200})'", seen.output)
    return any(f".{name}." in f".{word}." for name in missing[-1:] for word in seen.command.arguments)


def _has_nothing_to_run(seen: Sighting) -> bool:
    """A build that is up to date has passed. A test that is has not run."""
    is_brief = len(seen.output) < 500
    return seen.invocation.kind == "test" and is_brief and _EMPTY_TASK.search(seen.output) is not None
