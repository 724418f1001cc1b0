"""R and Julia have no test command: their suites are started by a line of code."""

import re
from dataclasses import dataclass

from agentscope_site.analysis.shell.command import Command, operands, option_values

_LANGUAGES = {"Rscript": "r", "R": "r", "julia": "julia"}
_STARTS_TESTS = {
    "r": re.compile(r"\b(?:devtools::test|test_(?:file|dir|local|package|check|active_file))\("),
    "julia": re.compile(r"\bPkg\.test\(|\bruntests\.jl\b"),
}
_ONE_FILE = re.compile(r"""\btest_file\(\s*["']([^"'\n]{1,300})["']""")
_FILTER = re.compile(r"""\bfilter\s*=\s*["']([^"'\n]{1,300})["']""")


@dataclass(frozen=True)
class InlineTests:
    language: str
    files: tuple[str, ...]
    filters: tuple[str, ...]

    @property
    def exit_code_tells(self) -> bool:
        """R exits 0 after failed tests."""
        return self.language != "r"


def inline_tests(command: Command) -> InlineTests | None:
    language = _LANGUAGES.get(command.program)
    if not language:
        return None
    code = "\n".join(option_values(command.arguments, ("-e", "--eval")) or operands(command.arguments))
    if not _STARTS_TESTS[language].search(code):
        return None
    return InlineTests(language, tuple(map(command.locate, _ONE_FILE.findall(code))), tuple(_FILTER.findall(code)))
