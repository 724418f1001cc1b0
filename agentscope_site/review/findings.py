"""Which of the runs' findings still hold for the code in the diff."""

import re
from collections.abc import Iterator, Mapping, Sequence

from agentscope_site.analysis.result import Finding
from agentscope_site.review.diff import Diff
from agentscope_site.review.left_out import left_out
from agentscope_site.review.linking import LinkedFile
from agentscope_site.review.placing import Placement
from agentscope_site.review.result import ReviewedFile, ReviewFinding
from agentscope_site.review.work import Work
from agentscope_site.review.writers import is_late

# What keeps a CI job that left no code from passing unnoticed.
_JOB_RULES = ("unfinished", "unread-activity")
# These were raised in spite of the run's own passes, so only another run's can settle them.
_RULES_BEYOND_STATES = ("unsupported-claim", "narrow-verification", "unread-activity")


def findings_that_hold(
    diff: Diff,
    files: Sequence[LinkedFile],
    reviewed: Mapping[str, ReviewedFile],
    runs: Sequence[Placement],
    job: Work | None,
) -> list[ReviewFinding]:
    """`runs` wrote or checked the code. `job` is the newest CI job's run."""
    held = []
    for each in runs:
        share = _Share(diff, each, files, reviewed)
        is_last = each.work.ended >= max(other.work.ended for other in runs)
        for finding in each.work.analysis.findings:
            if share.holds(finding) and (is_last or finding.rule != "unfinished"):
                held.append(_record(each.work, finding))
        held += left_out(each, files, list(reviewed.values()))
    return held + [finding for finding in job_findings(job) if finding not in held]


def newest_job(runs: Sequence[Work]) -> Work | None:
    """A job that died may have no time, but every CI service numbers its jobs upward."""
    jobs = [work for work in runs if work.run.origin.ci_url]
    return max(jobs, key=lambda work: (_numbers(work.run.origin.ci_url or ""), work.ended), default=None)


def job_findings(job: Work | None) -> Iterator[ReviewFinding]:
    if job:
        yield from (_record(job, finding) for finding in job.analysis.findings if finding.rule in _JOB_RULES)


class _Share:
    """The part of a run that went into the diff. A long session does other work too."""

    def __init__(
        self, diff: Diff, run: Placement, files: Sequence[LinkedFile], reviewed: Mapping[str, ReviewedFile]
    ) -> None:
        self._diff, self._run, self._work, self._reviewed = diff, run, run.work, reviewed
        own = [(file, edit) for file in files for edit in file.edits if edit.work is run.work]
        self._paths = {file.comparison.file.path for file, _ in own}
        self._steps = sorted(edit.edit.at.number for _, edit in own)
        self._lasting = {edit.edit.step for file, edit in own if edit in file.authors.values() or edit.is_opaque}

    def holds(self, finding: Finding) -> bool:
        paths = {path for spelling in finding.files if (path := self._run.path_of(spelling))}
        files = [self._reviewed[path] for path in (paths if finding.files else self._paths)]
        if finding.rule in _RULES_BEYOND_STATES:
            return self._came_meanwhile(finding) and not self._were_tested_elsewhere(files)
        if finding.settled_by_a_pass:
            return any(map(_lacks_a_pass, files))
        if finding.rule == "failing-checks":
            return any(
                file.state == "failing" and file.check and file.check.step in finding.steps
                for file in self._reviewed.values()
            )
        if finding.files and not paths and not self._made_and_deleted(finding):
            return False
        return self._came_meanwhile(finding) and not self._was_taken_back(finding, paths)

    def _were_tested_elsewhere(self, files: Sequence[ReviewedFile]) -> bool:
        checks = [file.check for file in files if file.state != "exempt"]
        return bool(checks) and all(check and check.passed and check.run != self._work.run.id for check in checks)

    def _made_and_deleted(self, finding: Finding) -> bool:
        """A failing test that the run wrote and threw away is in no diff."""
        edits = [each.edit for each in self._work.edits if each.edit.path in finding.files]
        return finding.rule == "tests-weakened" and bool(edits) and edits[0].action != "update"

    def _came_meanwhile(self, finding: Finding) -> bool:
        """From the request behind the first edit, until the run turned to other code after the commit."""
        if not self._steps or not finding.steps:
            return True
        prompt = self._work.prompt_before(self._steps[0])
        start = prompt[1].number if prompt else 0
        later = (each.edit for each in self._work.edits if each.edit.at.number > self._steps[-1])
        late = (edit.at.number for edit in later if is_late(self._diff, self._work, edit.at.number))
        end = next(late, len(self._work.numbers) + 1)
        return any(start <= self._work.numbers[step] < end for step in finding.steps)

    def _was_taken_back(self, finding: Finding, paths: set[str]) -> bool:
        """It is about edits that added lines to files of the diff, and nothing of them is left."""
        edits = [edit for path in paths for edit in self._run.edits.get(path, ()) if edit.edit.step in finding.steps]
        return bool(edits) and all(edit.added and edit.edit.step not in self._lasting for edit in edits)


def _lacks_a_pass(file: ReviewedFile) -> bool:
    return file.state in ("untested", "failing") or (file.state == "changed-since" and file.check is None)


def _record(work: Work, finding: Finding) -> ReviewFinding:
    return ReviewFinding(
        rule=finding.rule,
        severity=finding.severity,
        headline=str(finding.headline.without_quotes()),
        message=f"{finding.headline} {finding.detail}".strip(),
        run=work.run.id,
        steps=[work.cite(step) for step in finding.steps],
    )


def _numbers(address: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,30}", address)]
