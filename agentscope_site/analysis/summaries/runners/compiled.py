"""Test runners for the JVM, .NET, C and Swift."""

from agentscope_site.analysis.summaries.grammar import (
    Weight,
    closing,
    detail,
    opening,
    postscript,
    runner,
    sign,
    subtotal,
)
from agentscope_site.analysis.summaries.runners import dotnet_languages

_LEVEL = r"(?:\[(?:INFO|WARNING|ERROR)\] )?"
_TESTS_RUN = r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+"
# With the banner above it, which would otherwise read as a failed build.
_GOAL = (
    r"(?:\[INFO\] BUILD FAILURE\n(?:\[INFO\].*\n)*)?"
    r"\[ERROR\] Failed to execute goal \S*maven-(?:surefire|failsafe)-plugin"
)

SUREFIRE = runner(
    "surefire",
    "test",
    "Tests run: |<<< |-plugin:|No tests to run|Tests are skipped",
    opening(r"\[INFO\] Scanning for projects\.\.\."),
    subtotal(rf"{_LEVEL}(?P<counts>{_TESTS_RUN})"),
    subtotal(rf"{_LEVEL}(?P<counts>{_TESTS_RUN}), Flakes: \d+", "retried"),
    subtotal(r"\[INFO\] (?:No tests to run|Tests are skipped)\.", "no-tests"),
    sign(rf"{_LEVEL}{_TESTS_RUN}, Time elapsed: .* <<< (?:FAILURE|ERROR)!(?: --? in (?P<failed_scope>.+))?", "failed"),
    sign(rf"{_LEVEL}Tests run: [1-9]\d*, Failures: 0, Errors: 0, .* --? in (?P<passed_scope>.+)", "passed"),
    closing(rf"{_GOAL}.* No tests (?:matching pattern|were executed).*", "no-tests"),
    closing(rf"{_GOAL}.*", "failed"),
    # Without the package, as the closing list has it.
    detail(rf"{_LEVEL}(?:[a-z]\w*\.)+(?P<failed_test>[A-Z][\w$]*\..+?)(?: --| ) Time elapsed: .* <<< \w+!"),
    detail(r"\[ERROR\]   (?P<failed_test>[A-Z][\w$]*\.\w+)[:> ].*"),
)

_TEST_TASK = r"(?::[\w-]+)*:(?P<tests>test|\w+Test|test\w+Test)"

GRADLE = runner(
    "gradle",
    "build",
    "BUILD SUCCESSFUL in |BUILD FAILED in | completed, ",
    closing(r" *> (?P<tests>No tests found for given includes).*\n(?:.*\n){0,20}?BUILD FAILED in .*", "no-tests"),
    closing(r"BUILD SUCCESSFUL in \d.*", "finished"),
    closing(r"BUILD FAILED in \d.*", "failed"),
    sign(r"(?P<total>\d+) (?P<tests>tests?) completed, (?P<counts>\d+ failed(?:, \d+ skipped)?)"),
    detail(rf"> Task {_TEST_TASK} (?:NO-SOURCE|SKIPPED)", "no-tests"),
    detail(rf"> Task {_TEST_TASK}(?: UP-TO-DATE| FROM-CACHE)?", "passed"),
    detail(rf"(?:> Task |Execution failed for task '){_TEST_TASK}(?: FAILED|'.*)"),
    detail(r"(?:Gradle Test Run .* > )?(?P<failed_test>(?P<failed_scope>[\w.$]+) > .+) FAILED"),
)

_DOTNET_TIME = r" \[[<\d][\w .]*s\]"
_DOTNET_FIELDS = r"(?P<counts>(?:\n +(?:total|failed|succeeded|skipped|Passed|Failed|Skipped): \d+)+)"
_DOTNET_ROW = r" +- (?P<counts>Failed: +\d+, Passed: +\d+, Skipped: +\d+), Total: +\d+(?:, Duration: [^-\n]*)?"
_DOTNET_NUMBERS = ", ".join(rf"[^:,\n]+: +(?P<{name}>\d+)" for name in ("failed", "passed", "skipped", "total"))

DOTNET_TEST = runner(
    "dotnet test",
    "test",
    "- Failed: |Test summary: |Test run summary: |Test Run |Total tests: |  Failed |No test |.dll (|"
    + dotnet_languages.CUES,
    closing(r"Test summary: (?P<counts>total: \d+, failed: \d+, succeeded: \d+, skipped: \d+).*"),
    closing(rf"Test run summary: (?:Passed!|Zero tests ran).*{_DOTNET_FIELDS}"),
    closing(rf"Test run summary: Failed!.*(?:\n +error: \d+\n?)?{_DOTNET_FIELDS}?", "failed"),
    # Each project reports by itself, and nothing sums them up.
    sign(rf"(?:Passed|Skipped)!{_DOTNET_ROW}(?:- (?P<passed_scope>\S+)\.dll.*)?"),
    sign(rf"Failed!{_DOTNET_ROW}(?:- (?P<failed_scope>\S+)\.dll.*)?", "failed"),
    # In any other language, with the numbers in the same order.
    sign(rf"[^!\n]+! +[-–] {_DOTNET_NUMBERS}.* - \S+\.dll \(.*"),
    sign(rf"(?:{dotnet_languages.PASSED})\n[^:\n]+: \d+\n +[^:\n]+: (?P<passed>\d+)"),
    sign(dotnet_languages.FAILED, "failed"),
    sign(rf"Total tests: \d+{_DOTNET_FIELDS}"),
    sign(r"Test Run (?:Failed|Aborted)\.", "failed"),
    sign(r"No test (?:is available in|matches the given testcase filter) .*", "no-tests"),
    sign(rf"  Failed (?P<failed_test>\S.*){_DOTNET_TIME}", "failed"),
    detail(rf"  Passed (?P<passed_test>\S.*){_DOTNET_TIME}"),
    detail(r"failed (?P<failed_test>\S.*) \(\d[\w ]*s\)"),
)

_CTEST_ROW = r" *\d+/\d+ Test +#\d+: "

CTEST = runner(
    "ctest",
    "test",
    "% tests passed|No tests were found!!!| Test |The following tests FAILED",
    closing(r"\d+% tests passed(?:, (?P<failed>\d+) tests failed)? out of (?P<total>\d+)"),
    closing(r"No tests were found!!!", "no-tests"),
    sign(rf"{_CTEST_ROW}(?P<passed_test>.+?) \.+ +Passed +[\d.]+ sec", "passed"),
    sign(rf"{_CTEST_ROW}(?P<failed_test>.+?) \.+(?:\*\*\*(?:Failed|Timeout|Exception)|Subprocess aborted).*", "failed"),
    postscript(r"The following tests FAILED:", "failed", Weight.SIGN),
    postscript(r"[ \t]*\d+ - (?P<skipped_test>.+) \(Skipped\)"),
    postscript(r"[ \t]*\d+ - (?P<failed_test>.+) \((?:Failed|Timeout|SEGFAULT|Not Run|Subprocess aborted)\).*"),
)

_EXECUTED = (
    r"[ \t]*Executed (?P<total>[1-9]\d*) tests?, with (?:(?P<skipped>\d+) tests? skipped and )?(?P<failed>\d+) fail.*"
)
_TEST_RUN = r"\S+ +Test run with (?P<total>[1-9]\d*) tests?(?: in \d+ suites?)?"

# XCTest and Swift Testing report one after the other, whichever of them has tests.
SWIFT_TEST = runner(
    "swift test",
    "test",
    "Test Suite '|Test Case '|Test case '|Test run with |** TEST ",
    closing(rf"Test Suite '(?:All|Selected) tests' \w+ at .*\n{_EXECUTED}"),
    sign(r"Test [Cc]ase '(?:-\[)?(?P<failed_test>[^'\]\n]+)\]?' failed (?:\(|on ').*", "failed"),
    sign(r"Test case '(?P<passed_test>[^'\n]+)' passed on '.*", "passed"),
    closing(rf"{_TEST_RUN} passed after .*"),
    closing(r"\S+ +Test run with \d+ tests?.* failed after .*", "failed"),
    postscript(r"\*\* TEST (?:EXECUTE )?SUCCEEDED \*\*.*", "finished", Weight.TOTAL),
    postscript(r"\*\* TEST (?:EXECUTE )?FAILED \*\*.*", "failed", Weight.TOTAL),
    detail(r"[ \t]*Executed 0 tests, .*", "no-tests"),
    detail(r"\S+ +Test \"?(?P<failed_test>[^\"\n]+?)\"? failed after .*"),
)

RUNNERS = (SUREFIRE, GRADLE, DOTNET_TEST, CTEST, SWIFT_TEST)
