"""Type checkers, linters and format checks. A warning alone is no failure."""

from agentscope_site.analysis.summaries.grammar import Weight, closing, detail, postscript, runner, sign

_ERRORS = r"(?P<failed>\d+) errors?"
_PYTHON = r"(?P<failed_scope>\S+\.pyi?)"

MYPY = runner(
    "mypy",
    "typecheck",
    "no issues found in |(checked |(errors prevented |: error: ",
    closing(r"Success: no issues found in \d+ source files?", "passed"),
    closing(rf"Found {_ERRORS} in \d+ files? \((?:checked \d+ source files?|errors prevented further checking)\)"),
    sign(rf"{_PYTHON}:\d+(?::\d+)?: error: .*  \[[a-z-]+\]", "failed"),
)

PYRIGHT = runner(
    "pyright",
    "typecheck",
    " information| note| - error: ",
    closing(rf"{_ERRORS}, \d+ warnings?, \d+ (?:informations?|notes?)"),
    sign(rf" *{_PYTHON}:\d+:\d+ - error: .*", "failed"),
)

TSC = runner(
    "tsc",
    "typecheck",
    "error TS|Found ",
    closing(rf"Found {_ERRORS} in (?:\d+ files\.|the same file, starting at: \S+|\S+:\d+)"),
    sign(r"(?P<failed_scope>[^\s(:]\S*?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: .*", "failed"),
)

RUFF = runner(
    "ruff",
    "lint",
    "All checks passed!|Found ",
    closing(r"All checks passed!", "passed"),
    closing(rf"Found {_ERRORS}\."),
    closing(r"Found \d+ errors? \(\d+ fixed, (?P<failed>\d+) remaining\)\."),
    detail(rf"[A-Z]+\d+ .*\n +--> {_PYTHON}:\d+:\d+"),
)

# Ruff's concise form is the same.
FLAKE8 = runner("flake8", "lint", ".py:|.pyi:", sign(rf"{_PYTHON}:\d+:\d+: [A-Z]{{1,4}}\d{{3,4}} .*", "failed"))

PYLINT = runner(
    "pylint",
    "lint",
    "has been rated at |: E0|: E1|: F0",
    closing(r"Your code has been rated at \S+ .*below fail-under threshold.*", "failed"),
    closing(r"Your code has been rated at 10\.00/10.*", "passed"),
    # Whether lesser messages fail the run depends on its settings.
    sign(rf"{_PYTHON}:\d+:\d+: [EF][01]\d{{3}}: .*", "failed"),
)

_REFORMAT = r"(?P<failed>\d+) files? would be reformatted"

RUFF_FORMAT = runner(
    "ruff format",
    "lint",
    " already formatted",
    closing(r"\d+ files? already formatted", "passed"),
    closing(rf"{_REFORMAT}, \d+ files? already formatted"),
    detail(r"Would reformat: (?P<failed_scope>.+)"),
)

BLACK = runner(
    "black",
    "lint",
    " would be | would fail ",
    closing(r"\d+ files? would be left unchanged\.", "passed"),
    closing(rf"{_REFORMAT}(?:, \d+ files? would [a-z ]+)*\.?"),
    closing(r"(?:\d+ files? would be left unchanged, )?(?P<failed>\d+) files? would fail to reformat\."),
    detail(r"would reformat (?P<failed_scope>.+)"),
)

ESLINT = runner(
    "eslint",
    "lint",
    " problem|ESLint found too many|  error  ",
    closing(rf"✖ \d+ problems? \({_ERRORS}, \d+ warnings?\)", weight=Weight.SUBTOTAL),
    postscript(r"ESLint found too many warnings .*", "failed", Weight.SIGN),
    sign(r" +\d+:\d+ +error  +\S.*  [\w@/-]+", "failed"),
)

BIOME = runner(
    "biome",
    "lint",
    "Checked | were emitted while ",
    closing(rf"Checked \d+ files? in \d\S*s\..*\nFound {_ERRORS}\."),
    # "Found 1 error." would be the next line.
    closing(r"Checked [1-9]\d* files? in \d\S*s\..*", "passed", Weight.SUBTOTAL),
    postscript(r" *[×✖] Some (?:errors|warnings) were emitted while .*", "failed", Weight.SIGN),
)

PRETTIER = runner(
    "prettier",
    "lint",
    "Prettier",
    closing(r"All matched files use Prettier code style!", "passed"),
    closing(r"\[warn\] Code style issues found in .* Prettier.*", "failed"),
    detail(r"\[warn\] (?P<failed_scope>\S+)"),
)

GOLANGCI = runner(
    "golangci-lint",
    "lint",
    " issues|.go:",
    closing(r"0 issues\.", "passed"),
    closing(r"(?P<failed>\d+) issues:\n\* \w+: \d+"),
    sign(r"(?P<failed_scope>\S+\.go):\d+:\d+: .* \([a-z][a-z0-9_]+\)", "failed"),
)

RUSTFMT = runner("rustfmt", "lint", "Diff in ", sign(r"Diff in (?P<failed_scope>\S+\.rs)(?::| at line )\d+:", "failed"))

# After `--autocorrect` the line goes on with "… corrected", and only the exit code can tell.
RUBOCOP = runner(
    "rubocop",
    "lint",
    " inspected, ",
    closing(r"\d+ files? inspected, no offenses detected", "passed"),
    closing(r"\d+ files? inspected, (?P<failed>\d+) offenses? detected(?:, \d+ offenses? auto-?correctable)?"),
)

_HOOK = r'\w[^:"\n]*?'

_WHICH_TESTS = r"(?:(?:unit|integration|python|go|cargo|npm|bun|backend|frontend|all)[ -])*"
_TESTING_HOOK = rf"(?i:(?:run )?(?:{_WHICH_TESTS}tests?|pytest|jest|vitest|rspec)(?: suite| \(.+\))?)"

# A hook prints nothing of its own unless it fails, so only its name tells that it ran tests.
PRE_COMMIT_TESTS = runner("pre-commit tests", "test", "...Passed", closing(rf"{_TESTING_HOOK}\.{{3,}}Passed", "passed"))

PRE_COMMIT = runner(
    "pre-commit",
    "lint",
    "...Passed|...Failed",
    sign(rf"(?P<passed_scope>{_HOOK})\.{{3,}}Passed", "passed"),
    sign(rf"(?P<failed_scope>{_HOOK})\.{{3,}}Failed", "failed"),
)

RUNNERS = (
    *(MYPY, PYRIGHT, TSC),
    *(RUFF, FLAKE8, PYLINT, ESLINT, BIOME, GOLANGCI, RUBOCOP, PRE_COMMIT_TESTS, PRE_COMMIT),
    *(RUFF_FORMAT, BLACK, PRETTIER, RUSTFMT),
)
