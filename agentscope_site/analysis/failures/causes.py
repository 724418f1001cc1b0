"""What a failure's own output says of its cause."""

import re

from agentscope_site.analysis.commands.closing_words import ends_calmly
from agentscope_site.escapes import without_escapes

_MAX_OUTPUT = 30_000
_MYPY_ERROR = re.compile(r"^\S{1,300}: error: .*", re.MULTILINE)
_NO_STUBS = re.compile(r"\[import-untyped\]|Library stubs not installed|missing library stubs")
_OTHER_RUNNERS_FILE = "Playwright Test did not expect"
_OUT_OF_REACH = re.compile(
    r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|[Cc]onnection (?:refused|blocked)|[Nn]etwork is unreachable|no such host"
    r"|No route to host"
    r"|Could not resolve host|name resolution|Docker daemon|Could not find a (?:valid Docker|working container)"
    r"|Executable doesn't exist|executable file not found|[Oo]peration not permitted|NoCredentialsError"
    r"|\b[A-Z][A-Z_]{2,60}_(?:KEY|TOKEN|URL)\b.{0,40}(?:not set|is required|is missing|must be set)"
    r"|\b[Mm]issing .{0,40}\b[A-Z][A-Z_]{2,60}_(?:KEY|TOKEN|URL)\b"
)
_NOT_INSTALLED = re.compile(
    r"(?:No module named|ImportError: The|Cannot find (?:module|package)) ['\"](@?\w[\w-]{0,80})"
)
_ASSERTION_FAILED = re.compile(
    r"AssertionError|AssertionFailed|^E +assert |- assert |assertion .{0,40}failed|expect\(.{0,40}\)\.|^ *Expected:",
    re.MULTILINE,
)
_COMPILER_ERROR = re.compile(r"^\S{1,300}\.go:\d+:\d+: (.*)|^error\[E\d+\]: (.*)", re.MULTILINE)
_FAILURE_MARK = re.compile(r"[✘✗✕×]|\bFAIL(?:ED)?\b|\(fail\)|\bnot ok\b")
_PARTICULAR_NAME = re.compile(r"(?<=`)\w+(?=`)|\b[a-z]*[A-Z_]\w+")


class Complaint:
    def __init__(self, output: str, failed: int | None) -> None:
        self._output, self._failed = without_escapes(output[-_MAX_OUTPUT:]), failed

    @property
    def is_calm(self) -> bool:
        return ends_calmly(self._output)

    @property
    def only_lacks_stubs(self) -> bool:
        """Every error that mypy counted is in sight, and is about a library without types."""
        errors = _MYPY_ERROR.findall(self._output)
        return 0 < (self._failed or 0) <= len(errors) and all(map(_NO_STUBS.search, errors))

    @property
    def only_met_another_runners_file(self) -> bool:
        return _OTHER_RUNNERS_FILE in self._output and not self._failed

    def lines_named_in(self, name: str) -> set[int]:
        """As in `price.py:12:` and `price.ts(12,3)`."""
        return set(map(int, re.findall(rf"(?<![\w.-]){re.escape(name)}[:(](\d{{1,7}})\b", self._output)))

    def marks_as_failed(self, test: str) -> bool:
        """As a search for the test's name shows it, with no summary."""
        name = re.compile(rf"(?<!\w){re.escape(test)}(?![\w\[/]| \w)")
        return any(name.search(line) and _FAILURE_MARK.search(line) for line in self._output.split("\n"))

    def blames_the_surroundings(self, changed_words: set[str]) -> bool:
        """A service, a key or a package is missing, and no assertion failed. The change may be what needs a package."""
        packages = _NOT_INSTALLED.findall(self._output)
        if _ASSERTION_FAILED.search(self._output):
            return False
        if packages:
            return not any(set(re.findall(r"\w+", package)) <= changed_words for package in packages)
        return _OUT_OF_REACH.search(self._output) is not None

    def misses_none_of(self, changed_words: set[str]) -> bool:
        """It did not compile, and the errors name nothing that is in a changed line."""
        errors = " ".join(map("".join, _COMPILER_ERROR.findall(self._output)))
        names = set(_PARTICULAR_NAME.findall(errors))
        return bool(names) and names.isdisjoint(changed_words)
