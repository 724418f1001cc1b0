"""Python's test runners."""

from agentscope_site.analysis.summaries.grammar import (
    RTK_TICK,
    Weight,
    closing,
    detail,
    opening,
    postscript,
    quoted,
    runner,
    sign,
    subtotal,
)

_COUNT = r"\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests? \w+)"
_TIME = r" in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?"
_FILE = r"[^\s:]+\.\w+"
_CASE = r"::[^\s\[]+(?:\[.*?\])?"
_PERCENT = r" +\[ *\d+(?:%|/\d+)\]"
_SESSION = r"=+ test session starts =+"
_WORKER = rf"\[gw\d+\](?:{_PERCENT})? "

PYTEST = runner(
    "pytest",
    "test",
    " passed| failed| skipped| error| warning|xfailed|xpassed|deselected|no tests |::| collected|%]"
    "|ERROR|loading conftest|= FAILURES =|+ Timeout +|FAIL Required|!!!",
    # Tests of pytest plugins run pytest themselves.
    quoted(rf"-+ Captured stdout \w+ -+\n{_SESSION}\n(?:.*\n)*?=+ .*{_TIME} =+"),
    opening(_SESSION),
    closing(
        rf"(?:=+ )?(?:no tests ran|no tests collected.*|[\d/]+ tests? collected(?: \(.*\))?){_TIME}(?: =+)?", "no-tests"
    ),
    closing(rf"(?:=+ )?(?:\d+ (?:deselected|warnings?)(?:, )?)+{_TIME}(?: =+)?", "no-tests"),
    closing(rf"(?:=+ )?(?P<counts>{_COUNT}(?:, {_COUNT})*){_TIME}(?: =+)?"),
    subtotal(rf"{RTK_TICK}Pytest: (?P<counts>{_COUNT}(?:, {_COUNT})*)"),
    sign(
        rf"(?:{_WORKER})?(?:FAILED|ERROR) (?P<failed_test>(?P<failed_scope>{_FILE}){_CASE})(?: - .*| -?\.*)?", "failed"
    ),
    sign(rf"(?P<failed_test>(?P<failed_scope>{_FILE}){_CASE})(?: <- \S+)? (?:FAILED|ERROR)(?:{_PERCENT})?", "failed"),
    sign(rf"(?:{_WORKER})?PASSED (?P<passed_test>{_FILE}{_CASE})", "passed"),
    sign(rf"(?P<passed_test>{_FILE}{_CASE})(?: <- \S+)? PASSED(?:{_PERCENT})?", "passed"),
    sign(rf"(?:(?P<failed_scope>{_FILE}) )?[.sxXR]*[FE][.sxXRFE]*{_PERCENT}", "failed"),
    # With `-q` twice, as from `addopts` and the line, a pass ends here and only a failure goes on.
    subtotal(r"[sxXR]*\.[.sxXR]* +\[100%\]", "passed"),
    sign(rf"(?:(?P<passed_scope>{_FILE}) )?[sxXR]*\.[.sxXR]*{_PERCENT}", "passed"),
    sign(r"ERROR (?P<failed_scope>[^\s:]+\.py)(?: - \w*(?:Error|Exception|\.\.\.).*)?", "failed"),
    sign(r"_+ ERROR collecting (?P<failed_scope>\S+) _+", "failed"),
    sign(r"=+ (?:FAILURES|ERRORS) =+|\++ Timeout \++|INTERNALERROR> Traceback .*", "failed"),
    sign(r"ImportError while loading conftest '.*'\.", "failed"),
    sign(r"FAIL Required test coverage of .* not reached.*", "failed"),
    detail(r"!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit.*) !+", "interrupted"),
)

_RAN = r"Ran (?P<total>\d+) tests? in \d+\.\d+s\n+"
_NUMBERS = r" \((?P<counts>(?:(?:failures|errors|skipped|expected failures|unexpected successes)=\d+(?:, )?)+)\)"
_METHOD = r"(?P<{}>\w+) \((?P<suite>\w+(?:\.\w+)+)\)"

UNITTEST = runner(
    "unittest",
    "test",
    "Ran |FAILED (|Destroying test database|FAIL: |ERROR: |) ... |Found 0 test",
    closing(rf"{_RAN}(?:OK|NO TESTS RAN)(?:{_NUMBERS})?"),
    closing(rf"{_RAN}FAILED{_NUMBERS}", "failed"),
    # Django makes a database only when there are tests to run.
    closing(r"OK(?: \(.*\))?\nDestroying test database .*", "passed"),
    closing(rf"FAILED{_NUMBERS}", "failed", Weight.SIGN),
    postscript(r"Found 0 test\(s\)\.", "no-tests", Weight.SIGN),
    sign(r"ERROR: (?P<failed_scope>\S+) \(unittest\.loader\._FailedTest\S*\)", "failed"),
    sign(r"\S+ \(unittest\.loader\._FailedTest\S*\) \.\.\. ERROR", "failed"),
    sign(r"ERROR: (?:setUp|tearDown)(?:Class|Module) \((?P<failed_scope>[\w.]+)\)", "failed"),
    sign(rf"(?:FAIL|ERROR): {_METHOD.format('failed_test')}(?: [\[(].*)?", "failed"),
    sign(rf"{_METHOD.format('failed_test')} \.\.\. (?:FAIL|ERROR)", "failed"),
    sign(rf"{_METHOD.format('passed_test')} \.\.\. ok", "passed"),
    # A docstring's first line comes between a test's name and its result.
    detail(rf"{_METHOD.format('passed_test')}\n.* \.\.\. ok"),
)

SYMPY = runner(
    "sympy",
    "test",
    "tests finished: |DO *NOT* COMMIT!|[FAIL]|[OK]",
    opening(r"=+ test process starts =+"),
    # A long total wraps.
    closing(r"=* ?tests finished: (?P<counts>\d+ passed,(?:.*,\n)?.*?) ?in \d+\.\d+ seconds ?=*"),
    postscript(r"DO \*NOT\* COMMIT!", "failed", Weight.SIGN),
    sign(r"(?P<failed_scope>\S+\.py) ?\[[\d?]+\] .*\[FAIL\]", "failed"),
    sign(r"(?P<passed_scope>[\w./-]+\.py) ?\[[1-9]\d*\] .*\[OK\]", "passed"),
    detail(r"_* ?(?P<failed_test>(?P<failed_scope>\S+\.py):test_\w+)(?: _*)?"),
    detail(r"(?P<passed_test>test_\w+) ok(?: +\[\w+\])?"),
)

RUNNERS = (PYTEST, UNITTEST, SYMPY)
