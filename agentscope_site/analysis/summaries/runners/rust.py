"""Rust's test runners."""

from agentscope_site.analysis.summaries.grammar import (
    RTK_TICK,
    Weight,
    closing,
    detail,
    opening,
    postscript,
    runner,
    sign,
    subtotal,
)

_NAME = r"\S+(?: - .*\(line \d+\))?"
_MODE = r"(?: - should panic| - compile(?: fail)?)?"

CARGO_TEST = runner(
    "cargo test",
    "test",
    "test result: | ... | stdout ----|test failed, to rerun| failed:|cargo test: ",
    opening(r" *Finished `?(?:test|release)`? .*target\(s\) in .*"),
    subtotal(rf"{RTK_TICK}cargo test: (?P<counts>\d+ passed.*) \(\d+ suites?.*\)"),
    subtotal(rf"{RTK_TICK}test result: ok\. (?P<counts>\d+ passed; \d+ failed; \d+ ignored);.*"),
    subtotal(r"test result: FAILED\. (?P<counts>\d+ passed; \d+ failed; \d+ ignored);.*", "failed"),
    sign(rf"test (?P<failed_test>{_NAME}){_MODE} \.\.\. FAILED", "failed"),
    sign(rf"test (?P<passed_test>{_NAME}){_MODE} \.\.\. ok", "passed"),
    detail(rf"---- (?P<failed_test>{_NAME}) stdout ----"),
    detail(r"    (?P<failed_test>\w+(?:::\w+)+)"),  # under "failures:", which is all that `tail` leaves
    sign(r"error: (?:(?:doc)?test failed, to rerun pass .*|\d+ targets? failed:)", "failed"),
)

_TIMED = r" +\[ *[\d.]+s\] +(?:\( *\S+\) +)?"

NEXTEST = runner(
    "nextest",
    "test",
    "s] |error: test run failed|cargo nextest: ",
    closing(rf"{RTK_TICK}cargo nextest: (?P<counts>\d+ passed.*) \(.*\)"),
    closing(rf" *Summary{_TIMED}[\d/]+ tests? run: (?P<passed>\d+) passed(?: \(.*?\))?(?P<counts>.*)"),
    postscript(
        rf" *(?:FAIL|TIMEOUT|SIG[A-Z]+|ABORT){_TIMED}(?P<failed_scope>\S+) +(?P<failed_test>\S+)", "failed", Weight.SIGN
    ),
    sign(rf" *PASS{_TIMED}\S+ +(?P<passed_test>\S+)", "passed"),
    postscript(r"error: test run failed", "failed", Weight.SIGN),
)

RUNNERS = (CARGO_TEST, NEXTEST)
