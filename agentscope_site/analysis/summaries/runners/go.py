"""Go's test runners."""

from agentscope_site.analysis.summaries.grammar import RTK_TICK, Weight, closing, detail, quoted, runner, sign, subtotal

_GAP = r"[ \t]+"
_TIME = r"\d+\.\d+s"
_FAILED_PACKAGE = rf"FAIL{_GAP}(?P<failed_scope>\S+){_GAP}(?:{_TIME}|\[(?:build|setup) failed\])"
_EVENT = r'\{(?:"Time":"[^"\n]*",)?"Action":'

GO_TEST = runner(
    "go test",
    "test",
    'ok  |ok\t|FAIL|--- PASS|[no test files]|panic: test timed out|"Action":|Go test: ',
    subtotal(rf"{RTK_TICK}Go test: (?P<counts>\d+ passed.*) in \d+ packages"),
    subtotal(rf"ok{_GAP}(?P<empty_scope>\S+){_GAP}(?:{_TIME}|\(cached\)).* \[no tests to run\]", "no-tests"),
    subtotal(rf"\?{_GAP}(?P<empty_scope>\S+){_GAP}\[no test files\]", "no-tests"),
    detail(rf"{_GAP}(?P<empty_scope>\S+){_GAP}coverage: 0\.0% of statements"),
    subtotal(rf"ok{_GAP}(?P<passed_scope>\S+){_GAP}(?:{_TIME}|\(cached\))(?:{_GAP}coverage: .*)?", "passed"),
    subtotal(rf"(?:FAIL\n(?:coverage: .*\n)?(?:exit status \d+\n)?)?{_FAILED_PACKAGE}", "failed"),
    # Any other bare FAIL is the last line of a run over several packages.
    closing(r"FAIL", "failed", Weight.DETAIL),
    sign(r"\AFAIL\n*\z", "failed"),
    sign(rf" *--- FAIL: (?P<failed_test>\S+) \({_TIME}\)", "failed"),
    sign(rf" *--- PASS: (?P<passed_test>\S+) \({_TIME}\)", "passed"),
    detail(rf"=== RUN +\S+\n(?:    .*\n)*--- SKIP: (?P<skipped_test>\S+) \({_TIME}\)"),
    sign(r"panic: test timed out after \S+(?:\n\s*running tests:\n\s+(?P<failed_test>\S+) \(\S+\))?", "failed"),
    sign(rf'{_EVENT}"fail","Package":"(?P<failed_scope>[^"\n]+)"(?:,"Test":"(?P<failed_test>[^"\n]+)")?.*', "failed"),
    sign(rf'{_EVENT}"pass","Package":"(?P<passed_scope>[^"\n]+)","Test":"(?P<passed_test>[^"\n]+)".*', "passed"),
)

GOTESTSUM = runner(
    "gotestsum",
    "test",
    "DONE |=== FAIL: ",
    # The total of a run that tried failed tests again counts every try, so only the exit code can tell.
    quoted(r"DONE \d+ runs, .*"),
    closing(r"DONE (?P<counts>\d+ tests?(?:, \d+ \w+)*) in [\dm.]+s"),
    sign(r"=== FAIL: (?P<failed_scope>\S+) (?P<failed_test>\S*) ?\(\S+\)", "failed"),
)

RUNNERS = (GO_TEST, GOTESTSUM)
