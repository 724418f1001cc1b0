"""What the end of a check's output tells, where neither a known summary nor its exit code is in sight."""

import re

from agentscope_site.analysis.commands.recognition import Invocation
from agentscope_site.analysis.commands.tools import TASK_RUNNERS
from agentscope_site.analysis.summaries import read_summaries
from agentscope_site.analysis.summaries.cleaning import clean
from agentscope_site.analysis.terms import Outcome

_MAX_END = 4000  # characters
_LAST_LINES = 12
_MAX_LINE = 200
_LAST_STAGE = 3  # lines
_ALL_PASSED = re.compile(
    r"^(?:\W|\[INFO\])*(?:all (?:\w+ ){0,3}(?:tests|specs) passed\b|passed: *[1-9]\d*\W+failed: *0\b)"
    r"|\b[1-9]\d* (?:tests? )?passed\W+0 (?:tests? )?failed\b",
    re.IGNORECASE | re.MULTILINE,
)
_PASSING_CASE = re.compile(r"^[ \[]{0,8}PASS(?:ED)?\b", re.MULTILINE)
_SOME_FAILED = re.compile(r"\b[1-9]\d* (?:tests? )?failed\b|\bfailed: *[1-9]|\bsome tests failed", re.IGNORECASE)
_TROUBLE = re.compile(
    r"(?<!no )(?<!\b0 )\b(?:err(?:ors?)?|fail\w{0,4}|fatal|panic|exception|killed|terminated)\b(?!\W+0\b)"
    r"|\*\*\*|ELIFECYCLE|ERR_|[✖✗]|not found|exit (?:status|code) [1-9]"
    r"|nothing to be done|is up to date|\b0 successful|\bno (?:tests?|tasks|projects|packages)\b|none of the selected",
    re.IGNORECASE,
)
# Yarn prints its line only after a success. mise reports a failure after its own.
_YARN_DONE = r"(?:✨ +)?Done in [\d.]+s\."
_SIGN_OFFS = {"yarn": re.compile(_YARN_DONE), "mise": re.compile(r"Finished in [\d.]+m?s")}
_TESTS_THEN_DONE = re.compile(rf"^ *(?:Duration|Ran all test suites).*\n+{_YARN_DONE}$", re.MULTILINE)
_LAST_WORDS = {
    "pnpm": re.compile(r"ELIFECYCLE\W+Command failed with exit code (?!127)\d+\.$"),
    "yarn": re.compile(r"^error Command failed with exit code (?!127)\d+\.$", re.MULTILINE),
    "task": re.compile(r"task: Failed to run task .*: exit status (?!127)\d+$"),
}


def signs_off(invocation: Invocation, output: str) -> bool:
    sign_off = _SIGN_OFFS.get(invocation.tool.partition(" ")[0])
    if not sign_off or not ends_calmly(output):
        return False
    return sign_off.fullmatch(_ending(output, 1)) is not None


def yarn_signs_off_tests(output: str) -> bool:
    return _TESTS_THEN_DONE.search(_ending(output, _MAX_END)) is not None


def gives_up(invocation: Invocation, output: str) -> bool:
    """It ends on the task runner's own word of a failure, which does not name the task."""
    last_words = _LAST_WORDS.get(invocation.tool.partition(" ")[0])
    return bool(invocation.task and last_words and last_words.search(_ending(output, 2)))


def ends_calmly(output: str) -> bool:
    ending = _ending(output, _LAST_LINES)
    return bool(ending) and not _TROUBLE.search(ending)


def is_calm_throughout(output: str) -> bool:
    return bool(output.strip()) and len(output) < _MAX_END and not _TROUBLE.search(_ending(output, _MAX_END))


def says_all_passed(output: str) -> bool:
    """In the words of a runner that the project wrote for itself."""
    text = clean(output).decode(errors="replace")
    return bool(_ALL_PASSED.search(text)) and not _SOME_FAILED.search(text)


def tally_of(output: str) -> Outcome | None:
    """What a line that counts both passes and failures says, however it is worded."""
    lines = [line for line in _ending(output, _LAST_LINES).split("\n") if len(line) < _MAX_LINE]
    counts = [(_number_of("pass", line), _number_of("fail", line)) for line in lines]
    tallies = [(passed, failed) for passed, failed in counts if passed is not None and failed is not None]
    if any(failed for _, failed in tallies):
        return "failed"
    return "passed" if any(passed for passed, _ in tallies) else None


def _number_of(stem: str, line: str) -> int | None:
    word = rf"{stem}(?:ed|ing|es|ures?)?"
    found = re.search(rf"\b{word} ?[:=] *(\d{{1,9}})\b", line, re.I) or re.search(
        rf"\b(\d{{1,9}}) (?:\w+ )?{word}\b", line, re.I
    )
    return int(found[1]) if found else None


def shows_passes(output: str) -> bool:
    return says_all_passed(output) or len(_PASSING_CASE.findall(_ending(output, _MAX_END))) > 1


def task_would_have_complained(invocation: Invocation) -> bool:
    runner = TASK_RUNNERS.get(invocation.tool)
    return invocation.task is not None and runner is not None and runner.reports_failure


def last_stage_passed(output: str) -> bool:
    """A task stops at the first stage that fails, so one that ends on another tool's pass got through."""
    summaries = read_summaries(_ending(output, _LAST_STAGE))
    return bool(summaries) and all(each.outcome == "passed" and each.kind != "test" for each in summaries)


def _ending(output: str, lines: int) -> str:
    return "\n".join(clean(output[-_MAX_END:]).decode(errors="replace").strip().split("\n")[-lines:])
