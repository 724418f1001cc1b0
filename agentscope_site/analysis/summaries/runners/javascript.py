"""JavaScript's test runners."""

from agentscope_site.analysis.summaries.grammar import Weight, closing, detail, opening, postscript, runner, sign

_FILE = r"\S+\.[cm]?[jt]sx?"
_TOOK = r"(?: \(\d[\d.]* ?m?s\))?"

_JEST_TESTS = r"Tests: +(?P<counts>(?:\d+ \w+, )*\d+ total)"
_JEST_FILE = rf"(?: +[\w@/-]+)? +(?P<{{}}>{_FILE})(?: \([\d.]+ ?m?s.*\))?"

JEST = runner(
    "jest",
    "test",
    " total|FAIL |PASS |No tests found|Jest: ",
    closing(rf"Test Suites: \d+ failed, .* total(?:\n{_JEST_TESTS})?", "failed"),
    closing(rf"Test Suites: .* total\n{_JEST_TESTS}"),
    # A file that does not load fails only the line above this one.
    closing(_JEST_TESTS, weight=Weight.SIGN),
    closing(r"No tests found(?:, exiting with code \d| related to files changed .*)", "no-tests"),
    sign(rf" ?FAIL{_JEST_FILE.format('failed_scope')}", "failed"),
    sign(rf" ?PASS{_JEST_FILE.format('passed_scope')}", "passed"),
    sign(r"Jest: .*coverage threshold for .* not met.*", "failed"),
    detail(r" *● (?:Test suite failed to run|Console|Validation Warning:|Deprecation Warning:|(?P<failed_test>.+))"),
    detail(rf" +[✓√] (?P<passed_test>.+?){_TOOK}"),
)

_VITEST_COUNTS = r"\d+ [a-z ]+(?: \| \d+ [a-z ]+)*"
_VITEST_TESTS = rf" *Tests  (?:(?P<counts>{_VITEST_COUNTS}) \(\d+\)|no tests)"
_PROJECT = r"(?:\|\S+\| +|\S+  )?"

VITEST = runner(
    "vitest",
    "test",
    "Test Files  |Tests  |FAIL  |No test files found|⎯ | test)| tests)| failed)| skipped)|ERROR: Cov|) FAIL (",
    opening(r" *(?:RUN|DEV)  v\d+\.\d+.*"),
    closing(rf" *Test Files  \d+ failed.* \(\d+\)(?:\n{_VITEST_TESTS})?", "failed"),
    closing(rf" *Test Files  (?:{_VITEST_COUNTS} \(\d+\)|no tests)\n{_VITEST_TESTS}", "no-tests"),
    closing(_VITEST_TESTS, weight=Weight.SIGN),
    closing(r"PASS \((?P<passed>\d+)\) FAIL \((?P<failed>\d+)\)(?: skipped .*)?", weight=Weight.SIGN),  # from rtk
    closing(r"No test files found(?:, exiting with code \d|\. You can change .*)", "no-tests"),
    postscript(r" *Errors  \d+ errors?", "failed"),
    postscript(r"ERROR: Coverage for .* does not meet .*threshold.*", "failed", Weight.SIGN),
    sign(r"⎯+ (?:Unhandled Errors|Startup Error|Failed (?:Suites|Tests) \d+) ⎯+", "failed"),
    sign(rf" *FAIL  +{_PROJECT}(?P<failed_test>(?P<failed_scope>{_FILE}) > .+)", "failed"),
    sign(rf" *FAIL  +{_PROJECT}(?P<failed_scope>{_FILE}) \[ .* \]", "failed"),
    sign(rf" *✓ +{_PROJECT}(?P<passed_scope>{_FILE}) +\(\d+ tests?(?: \| \d+ skipped)?\).*", "passed"),
    sign(rf" *❯ +{_PROJECT}(?P<failed_scope>{_FILE}) +\(\d+ tests? \| \d+ failed.*", "failed"),
    detail(rf" *✓ +{_PROJECT}(?P<passed_test>{_FILE} > .+?)(?: \d+ms)?"),
)

_PASSING = r" *(?P<passed>\d+) passing \(\d+[a-z]+\)(?:\n +(?P<skipped>\d+) pending)?"

MOCHA = runner(
    "mocha",
    "test",
    " passing (| failing",
    closing(rf"{_PASSING}\n +(?P<failed>\d+) failing"),
    closing(rf"{_PASSING}\n"),
    # "1 failing" would be the next line.
    closing(_PASSING, weight=Weight.SUBTOTAL),
    closing(r"  (?P<failed>[1-9]\d*) failing", weight=Weight.SIGN),
    postscript(r"  \d+\) .+\n(?:       .*[^:\n]\n)*       +(?P<failed_test>.+):"),
    postscript(r"  \d+\) (?P<failed_test>.+):"),
    detail(rf" +[✓✔] (?P<passed_test>.+?){_TOOK}"),
)

_NODE_COUNTS = (
    r"(?:[#ℹ] (?:tests|suites) +\d+\n)*[#ℹ] pass +\d+\n[#ℹ] fail +\d+(?:\n[#ℹ] (?:cancelled|skipped|todo) \d+)*"
)

NODE_TEST = runner(
    "node:test",
    "test",
    "# fail |ℹ fail |✖ failing tests:|not ok ",
    closing(f"(?P<counts>{_NODE_COUNTS})"),
    closing(r"[#ℹ] fail +(?P<failed>[1-9]\d*)", weight=Weight.SIGN),
    postscript(r"✖ failing tests:", "failed", Weight.SIGN),
    postscript(r" *✖ (?P<failed_test>.+) \([\d.]+ms\)"),
    sign(r" *not ok \d+ - (?P<failed_test>[^#\n]+)", "failed"),
    detail(r" *ok \d+ - (?P<passed_test>[^#\n]+)"),
    detail(r" *✔ (?P<passed_test>.+) \([\d.]+ms\)"),
)

_BUN_TIME = r"(?: \[[\d.]+m?s\])?"

BUN = runner(
    "bun test",
    "test",
    " fail|(fail) |did not match any test files",
    closing(r" *(?P<counts>\d+ pass\n(?: +\d+ (?:skip|todo|filtered out)\n)* +\d+ fail)"),
    closing(r" *(?P<failed>\d+) fail\n(?: .*expect\(\) calls\n)?Ran (?P<total>\d+) tests? across .*"),
    closing(r" +0 fail", "passed", Weight.SUBTOTAL),
    closing(r"The following filters did not match any test files.*", "no-tests"),
    postscript(r" +\d+ errors?", "failed"),
    sign(rf"\(fail\) (?P<failed_test>.+?){_BUN_TIME}", "failed"),
    detail(rf"✗ (?P<failed_test>.+?){_BUN_TIME}"),
    detail(rf"(?:\(pass\)|✓) (?P<passed_test>.+?){_BUN_TIME}"),
)

_DENO_COUNTS = r" \| (?P<counts>\d+ passed.* \| \d+ failed.*) \(\w+\)"

DENO = runner(
    "deno test",
    "test",
    " failed| ... FAILED (|error: Test failed|No test modules found",
    closing(f"ok{_DENO_COUNTS}"),
    closing(f"FAILED{_DENO_COUNTS}", "failed"),
    closing(r"error: No test modules found", "no-tests"),
    postscript(r"error: Test failed", "failed", Weight.SIGN),
    sign(r" *(?P<failed_test>.+) \.\.\. FAILED \(\d\S*s\)", "failed"),
    detail(r" *(?P<passed_test>.+) \.\.\. ok \(\d\S*s\)"),
)

_PLAYWRIGHT_TEST = rf"(?:\[[^\]\n]+\] › )?(?P<{{}}_scope>{_FILE}):\d+:\d+ › (?P<{{}}_test>.+?)"
_PLAYWRIGHT_PASSED = r" *(?P<passed>\d+) passed \([\d.]+(?:ms|s|m|h)\)"
_PLAYWRIGHT_OTHERS = r"(?:  (?P<counts>\d+ flaky)\n(?:    .*\n)+)?(?:  (?P<skipped>\d+) skipped\n)?"

PLAYWRIGHT = runner(
    "playwright",
    "test",
    " passed (| › | using |Error: No tests found",
    opening(r"Running \d+ tests? using \d+ workers?.*", Weight.SIGN),
    # Failures are listed above the passes, so the list counts as whole only where its top is in sight.
    closing(rf"(?:\[\d+/\d+\] .*|[·°±]*)\n{_PLAYWRIGHT_OTHERS}{_PLAYWRIGHT_PASSED}"),
    closing(r"Error: No tests found\.?", "no-tests"),
    sign(_PLAYWRIGHT_PASSED),
    sign(rf"    {_PLAYWRIGHT_TEST.format('failed', 'failed')}(?: ─*)?"),
    postscript(r"  \d+ errors? (?:was|were) not a part of any test.*", "failed"),
    detail(r" *(?P<counts>\d+ (?:failed|skipped))"),
    detail(r"  \d+ (?:interrupted|did not run)", "interrupted"),
    detail(rf" +✓ +\d+ {_PLAYWRIGHT_TEST.format('passed', 'passed')}(?: \(retry #\d+\))?{_TOOK}"),
)

RUNNERS = (JEST, VITEST, MOCHA, NODE_TEST, BUN, DENO, PLAYWRIGHT)
