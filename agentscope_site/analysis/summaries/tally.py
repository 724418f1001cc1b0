"""Adds the lines of one run up to its summary."""

from collections import Counter, defaultdict

from agentscope_site.analysis.summaries.counts import read_counts
from agentscope_site.analysis.summaries.grammar import Hit, Runner, Says, Weight
from agentscope_site.analysis.summaries.runners.tasks import kind_of_task
from agentscope_site.analysis.summaries.summary import Reported, Summary
from agentscope_site.analysis.terms import CheckKind


class Tally:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.closed = False
        self.weight = Weight.DETAIL
        self.position = 0  # of the last line that proved something
        self.said: set[Says] = set()
        self.counts: Counter[str] = Counter()
        self.names: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, hit: Hit) -> None:
        line = hit.line
        self.said.add(line.says)
        if line.says == "retried":
            self.said.discard("failed")
        if line.weight:
            self.weight = max(self.weight, line.weight)
            self.position = hit.start
        counts = read_counts(hit.groups)
        if line.place == "closes":
            self.closed = True
            self.counts = counts or self.counts
        elif counts:
            self.counts.update(counts)
        for group, name in hit.groups.items():
            suite = hit.groups.get("suite") if group.endswith("_test") else None
            self.names[group].append(_qualified(suite, name) if suite else name)

    def summary(self) -> Summary | None:
        passed, failed, skipped = self._numbers()
        outcome = self._outcome(passed, failed) if self.weight else None
        if outcome is None:
            return None
        has_failed = outcome == "failed"
        weight = Weight.SIGN if "interrupted" in self.said else self.weight
        # A test that failed on a first try, in a run that passed, is not a failure.
        failed_tests = self._named("failed_test") if has_failed else ()
        failed_scopes = self._named("failed_scope") if has_failed else ()
        task = next(iter(self.names["task"]), None)
        return Summary(
            runner=self.runner.name,
            kind=kind_of_task(task) if task else self._kind(),
            outcome=outcome,
            passed=passed,
            failed=failed,
            skipped=skipped,
            failed_tests=failed_tests,
            passed_tests=self._named("passed_test", but=failed_tests),
            failed_scopes=failed_scopes,
            passed_scopes=self._named("passed_scope", but=failed_scopes) if outcome != "no-tests" else (),
            empty_scopes=self._named("empty_scope"),
            complete=has_failed or weight == Weight.TOTAL,
            tail_safe=has_failed or weight >= Weight.SUBTOTAL,
            task=task,
            interrupted="interrupted" in self.said,
        )

    def _kind(self) -> CheckKind:
        return "test" if self.names["tests"] else self.runner.kind

    def _numbers(self) -> tuple[int | None, int | None, int | None]:
        counts = self.counts
        if self._kind() != "test" or not counts:
            return None, counts.get("failed"), None
        if counts["failed"] and counts.keys() <= {"failed", "skipped"} and self.weight < Weight.TOTAL:
            return None, counts["failed"], counts.get("skipped")  # the passes were cut off
        skipped = counts.get("skipped", len(self.names["skipped_test"]))
        passed = counts.get("passed", max(0, counts["total"] - counts["failed"] - skipped))
        return passed, counts["failed"], skipped

    def _outcome(self, passed: int | None, failed: int | None) -> Reported | None:
        if failed or "failed" in self.said:
            return "failed"
        if passed is not None:
            return "passed" if passed else "no-tests"
        if self._only_skips():
            return "no-tests"
        if "passed" in self.said or failed == 0:
            return "passed"
        if "no-tests" in self.said:
            return "no-tests"
        return "passed" if "finished" in self.said else None

    def _only_skips(self) -> bool:
        """A runner that prints no numbers calls a package fine even when it skipped every test."""
        names = self.names
        return bool(names["skipped_test"]) and not names["passed_test"] and len(names["passed_scope"]) <= 1

    def _named(self, group: str, but: tuple[str, ...] = ()) -> tuple[str, ...]:
        left_out = set(but)
        return tuple(name for name in dict.fromkeys(self.names[group]) if name not in left_out)


def _qualified(suite: str, name: str) -> str:
    return suite if suite.endswith(f".{name}") else f"{suite}.{name}"
