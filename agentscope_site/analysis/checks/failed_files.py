"""The files that a failed check complains of, where its runner's summary has no list of them."""

import re

from agentscope_site.analysis.commands.events import Attempt
from agentscope_site.analysis.languages import is_source
from agentscope_site.escapes import without_escapes

_MAX_OUTPUT = 30_000
# Web frameworks name files and folders `[id]`, `(shop)`, `$id` and `+page`.
_FILE = re.compile(r"(?<![\w./@~-])(?:[\w./@~\[\]$+-]|(?<=/)\([\w.-]{1,40}\)){1,300}\.[a-z]{1,6}(?![\w/.])")
_FILE_AND_LINE = re.compile(r"^ +(\w{1,100}_test\.go):\d+: ", re.MULTILINE)
_LOAD_ERROR = re.compile(r"Unhandled error between tests(?s:.{0,3000}?)\((\S{1,300}[._](?:test|spec)\.\w+):\d+:\d+\)")
# A task runner repeats the command, markdownlint says what it was asked for, and mypy adds notes.
_NO_COMPLAINT = re.compile(r"^(?:[>$] [a-z]|Finding: |\S{1,300}:\d+: note: ).*", re.MULTILINE)
# ESLint lists each file's problems below its name.
_ONLY_WARNINGS = re.compile(r"^\S.*\n(?: +\d+:\d+ +warning .*\n)++(?=\n)", re.MULTILINE)
_HAS_ERRORS = re.compile(r"problems? \([1-9]\d* errors?")


def failed_files(attempt: Attempt) -> tuple[str, ...]:
    output = without_escapes(attempt.output[-_MAX_OUTPUT:])
    if attempt.invocation.kind == "test":
        # Go names only the package of a failed test, but its messages name the file.
        # Bun names a file that did not load only in the stack of its error.
        return tuple(dict.fromkeys([*_FILE_AND_LINE.findall(output), *_LOAD_ERROR.findall(output)]))
    if any("." in scope or "/" in scope for summary in attempt.summaries for scope in summary.failed_scopes):
        return ()
    named = dict.fromkeys(_FILE.findall(_complaints(output, attempt.command)))
    return tuple(path for path in named if is_source(path) or path.endswith(".md"))


def _complaints(output: str, command: str) -> str:
    warnings_are_allowed = _HAS_ERRORS.search(output) and "max-warnings" not in f"{command}\n{output}"
    complaints = _ONLY_WARNINGS.sub("", output) if warnings_are_allowed else output
    return _NO_COMPLAINT.sub("", complaints)
