"""Test runners for Ruby, PHP, Elixir, Dart, R, Julia, Lua, Terraform and the shells."""

from agentscope_site.analysis.summaries.grammar import Weight, closing, detail, opening, postscript, runner, sign

_EXAMPLES = r"(?P<counts>\d+ examples?, \d+ failures?(?:, \d+ pending)?)"

RSPEC = runner(
    "rspec",
    "test",
    " failure|rspec ",
    closing(_EXAMPLES),
    closing(rf"{_EXAMPLES}, \d+ errors? occurred outside of examples", "failed"),
    postscript(r"rspec '?(?:\./)(?P<failed_scope>\S+\.rb)[:\[]\S+ # (?P<failed_test>.+)", "failed", Weight.SIGN),
    detail(r"An error occurred while loading (?:\./)?(?P<failed_scope>\S+)\."),
)

MINITEST = runner(
    "minitest",
    "test",
    " assertions, ",
    closing(r"(?P<counts>\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips)"),
    detail(r" *(?:\d+\) )?(?:Failure|Error):\n(?P<failed_test>[\w:]+#.+?)(?: \[(?P<failed_scope>\S+):\d+\])?:"),
)

_PHPUNIT_COUNTS = r"(?P<counts>Tests: \d+, Assertions: \d+(?:, [\w ]+: \d+)*)\."

PHPUNIT = runner(
    "phpunit",
    "test",
    ", Assertions: | assertion|No tests executed!",
    closing(r"OK \((?P<total>\d+) tests?, \d+ assertions?\)"),
    closing(_PHPUNIT_COUNTS),
    closing(r"No tests executed!", "no-tests"),
    detail(r"\d+\) (?P<failed_test>[\w\\]+::\w+)(?: with data set .*)?"),
)

EXUNIT = runner(
    "exunit",
    "test",
    " failure|Result: ",
    # Since Elixir 1.20. Only a run with failures gives a fraction.
    closing(r"Result: (?P<passed>\d+)/\d+ passed.*(?:\nFailed: (?P<failed>\d+) \w+)?", "failed"),
    closing(
        r"Result: (?P<passed>\d+) passed(?: \(.*\))?(?:, (?P<counts>\d+ (?:skipped|excluded|invalid)(?:, \d+ \w+)*))?"
    ),
    closing(
        r"(?P<counts>(?:\d+ (?:doctests?|tests?|propert(?:y|ies)), )+\d+ failures?(?:, \d+ \w+)*)(?: \(\d+ excluded\))?"
    ),
    detail(r" +\d+\) (?:test|doctest|property) (?P<failed_test>.+) \([\w.]+\)\n +(?P<failed_scope>\S+):\d+"),
)

# Bats prints its plan first and no total, so a pipe may hide a failure.
BATS = runner(
    "bats",
    "test",
    "1..|not ok ",
    opening(r"1\.\.\d+", Weight.SIGN),
    detail(r"ok \d+ (?P<skipped_test>[^-\n].*) # skip.*"),
    detail(r"ok \d+ (?P<passed_test>[^-\n][^#\n]*?)(?: in \d+ms)?", "passed"),
    sign(r"not ok \d+ (?P<failed_test>[^-\n].*?)(?: in \d+ms)?", "failed"),
)

# Its total is RSpec's, under a line of its own.
SHELLSPEC = runner(
    "shellspec", "test", " seconds (user ", closing(rf"Finished in [\d.]+ seconds \(user .*\)\n{_EXAMPLES}(?:, .*)?")
)

_GAP = r"[ ,|]+"

# As a runner that a project wrote for itself tends to end.
TOTALS = runner(
    "totals",
    "test",
    "Total: ",
    closing(rf" *Total: +\d+{_GAP}Pass(?:ed)?: +(?P<passed>\d+){_GAP}Fail(?:ed)?: +(?P<failed>\d+)(?:{_GAP}Skip.*)?"),
)

PESTER = runner(
    "pester",
    "test",
    "Tests Passed: ",
    closing(r"Tests (?P<counts>Passed: \d+, Failed: \d+, Skipped: \d+).*"),
    postscript(r"(?:Container|BeforeAll \\ AfterAll) failed: [1-9].*", "failed"),
)

_DART_COUNTS = r"\d+:\d\d \+(?P<passed>\d+)(?: ~(?P<skipped>\d+))?"

DART_TEST = runner(
    "dart test",
    "test",
    ": All tests passed!|: Some tests failed.",
    closing(rf"{_DART_COUNTS}: All tests passed!"),
    closing(rf"{_DART_COUNTS} -(?P<failed>\d+): Some tests failed\."),
)

TESTTHAT = runner(
    "testthat",
    "test",
    " | WARN ",
    closing(r"\[ FAIL (?P<failed>\d+) \| WARN \d+ \| SKIP (?P<skipped>\d+) \| PASS (?P<passed>\d+) \](?: Done!)?"),
)

JULIA = runner(
    "pkg.test",
    "test",
    " tests passed| did not pass: | errored during testing",
    closing(r" +Testing \w+ tests passed ?", "passed"),
    sign(r"ERROR: (?:LoadError: )*Some tests did not pass: (?P<counts>.*)", "failed"),
    closing(r"ERROR: Packages? .* errored during testing.*", "failed"),
)

BUSTED = runner(
    "busted",
    "test",
    " pending : ",
    closing(r"(?P<passed>\d+) success(?:es)? / (?P<counts>\d+ failures? / \d+ errors? / \d+ pending) : .*"),
)

TERRAFORM_TEST = runner(
    "terraform test",
    "test",
    "Success! |Failure! ",
    closing(r"(?:Success|Failure)! (?P<counts>\d+ passed, \d+ failed(?:, \d+ skipped)?)\."),
    detail(r' +run "(?P<failed_test>[^"\n]+)"\.\.\. fail'),
)

RUNNERS = (
    *(RSPEC, MINITEST, PHPUNIT, EXUNIT, BATS, SHELLSPEC, TOTALS, PESTER),
    *(DART_TEST, TESTTHAT, JULIA, BUSTED, TERRAFORM_TEST),
)
