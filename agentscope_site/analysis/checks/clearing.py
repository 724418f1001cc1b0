"""Which checks speak about the change, and which failures a later check cleared."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from agentscope_site.analysis import roles as paths
from agentscope_site.analysis.checks.coverage import covers
from agentscope_site.analysis.checks.recognition import Invocation
from agentscope_site.analysis.checks.tools import TOOLS
from agentscope_site.analysis.evidence import CheckRun, Evidence, Moment, between
from agentscope_site.analysis.shell.command import git_action

WITHOUT_THE_CHANGE = "with the change taken out"
_MAX_NAMES = 50  # past this, a failure is cleared as a whole or not at all
_MAX_COMPARISONS = 20_000


def set_aside(evidence: Evidence) -> None:
    baselines = [*_stashed_spans(evidence), *_reverted_spans(evidence)]
    last_change = evidence.changes[-1].at if evidence.changes else None
    unchanged = {run for start, end in baselines for run in between(evidence.checks, start, end)}
    for run in evidence.checks:
        found = run.invocation
        files = [target.partition("::")[0] for target in found.targets]
        on_scratch = bool(files) and all(_is_throwaway(path, evidence) for path in files)
        if run in unchanged:
            run.aside = WITHOUT_THE_CHANGE
        elif _is_throwaway(found.folder, evidence) or (on_scratch and found.kind != "test"):
            run.aside = "in a scratch folder"
        elif found.kind == "lint" and found.config and paths.is_temporary(found.config):
            run.aside = "with a temporary configuration"
        elif on_scratch and run.check.outcome == "failed" and (last_change is None or run.at < last_change):
            # A reproduction is meant to fail, until the fix is in.
            run.aside = "on a scratch file"
        if run.aside and run.ran:
            run.check.reason += f", {run.aside}"


def _stashed_spans(evidence: Evidence) -> Iterator[tuple[Moment, Moment]]:
    """From `git stash` to the `git stash pop` that brings the changes back."""
    start = None
    for executed in evidence.commands:
        action, words = git_action(executed.command)
        verb = words[0] if words and not words[0].startswith("-") else "push"
        if action == "stash" and verb in ("push", "save") and not {"--keep-index", "-k"} & set(words):
            start = start or executed.at
        elif action == "stash" and verb in ("pop", "apply") and start:
            yield start, executed.at
            start = None


def _reverted_spans(evidence: Evidence) -> Iterator[tuple[Moment, Moment]]:
    """From a `git checkout` that undoes the last of the changes to the edit that follows it."""
    changed: set[str] = set()
    for edit, following in pairwise(edit for edit in evidence.changes if edit.role == "code"):
        if not edit.restores:
            changed.add(edit.path)
        elif changed:
            changed = {path for path in changed if edit.named and not paths.is_within(path, edit.path)}
            if not changed:
                yield edit.at, following.at


def _is_throwaway(path: str, evidence: Evidence) -> bool:
    if path in evidence.scratch or (evidence.run.cwd is not None and paths.is_temporary(path)):
        return True
    folder = path.partition("/")[0]
    return paths.has_scratch_name(f"{folder}.") and any(paths.is_within(file, folder) for file in evidence.created)


def clear_failures(evidence: Evidence) -> None:
    """From last to first, since a failure that was repeated is cleared when its repetition is."""
    failures = [run for run in evidence.checks if run.check.outcome == "failed"]
    reach = _MAX_COMPARISONS // (1 + sum(len(_failed_tests(run)) for run in failures)) + 5
    formatters = _formatter_runs(evidence, failures)
    # The nearest of each that differs from the others, the nearest last.
    following: dict[object, CheckRun] = {}
    passes: dict[Invocation, CheckRun] = {}
    suites: dict[Invocation, CheckRun] = {}
    for run in reversed(evidence.checks):
        found = run.invocation
        if run.check.outcome == "failed":
            # Among thousands of different checks, a far one counts only if it is the same one or a whole suite.
            later = [*islice(reversed(following.values()), reach), *filter(None, [passes.get(found)])]
            later += islice(reversed(suites.values()), reach)
            reformatted = next((at for at in formatters.get(found.tool, ()) if at > run.at), None)
            run.clearings = {
                test: _cleared_at(run, test, later, evidence) or reformatted for test in _failed_tests(run)
            }
            run.check.cleared_by = run.cleared_at.step if run.cleared_at else None
        if run.aside or not (run.seems_fine or run.clearings):
            continue
        key = (found, run.check.outcome, run.check.failed, *run.clearings)
        following.pop(key, None)
        following[key] = run
        if run.seems_fine:
            passes[found] = run
            suites |= {} if found.targets or found.selects else {found: run}


def _failed_tests(run: CheckRun) -> Sequence[str | None]:
    return run.check.failed_tests if names_every_failure(run) else [None]


def names_every_failure(run: CheckRun) -> bool:
    names = run.check.failed_tests
    return 0 < len(names) <= _MAX_NAMES and len(names) >= (run.check.failed or 0)


def _cleared_at(failure: CheckRun, test: str | None, following: list[CheckRun], evidence: Evidence) -> Moment | None:
    for later in following:
        if test in later.clearings and (test or later.invocation == failure.invocation):
            return later.clearings[test]
        if not test and later.cleared_at and _finds_it_again(later, failure, evidence):
            return later.cleared_at
        if not covers(later, failure, test):
            continue
        if later.seems_fine or (test and names_every_failure(later) and not _stops_early(later)):
            return later.at
        if later.cleared_at:
            return later.cleared_at
    return None


def _finds_it_again(later: CheckRun, failure: CheckRun, evidence: Evidence) -> bool:
    """A pipe cut the names off, and a narrower run of the same code fails as many tests: those are the ones."""
    as_many = failure.check.failed is not None and later.check.failed == failure.check.failed
    return as_many and covers(failure, later) and not evidence.changes_between(failure.at, later.at)


def _formatter_runs(evidence: Evidence, failures: list[CheckRun]) -> dict[str, list[Moment]]:
    """To run the formatter is to mend what `--check` complained of."""
    checks = {run.at for run in evidence.checks}
    return {
        name: [
            run.at for run in evidence.commands if run.at not in checks and " ".join(run.command.words).startswith(name)
        ]
        for name in {run.invocation.tool for run in failures}
        if name in TOOLS and TOOLS[name].only_with
    }


def _stops_early(run: CheckRun) -> bool:
    return any(flag in run.check.command for flag in (" -x", "--maxfail", "--bail", "failfast", "fail-fast"))
