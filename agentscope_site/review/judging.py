"""From a diff and runs to their review."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import get_args

from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.result import Severity
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Problem, Run
from agentscope_site.review.comparison import Comparison
from agentscope_site.review.delegated import delegated_work
from agentscope_site.review.diff import USUAL_DEFAULTS, Diff
from agentscope_site.review.findings import findings_that_hold, job_findings, newest_job
from agentscope_site.review.linking import LinkedFile, link
from agentscope_site.review.placing import Placement
from agentscope_site.review.result import GRAVEST_STATES_FIRST, LineCounts, Review, ReviewedFile, ReviewedRun
from agentscope_site.review.states import Judge, Judgement
from agentscope_site.review.stretches import stretches_of
from agentscope_site.review.verdict import status_of, verdict_of
from agentscope_site.review.work import Work


def judge(diff: Diff, runs: Iterable[Work], trust: TrustSettings) -> Review:
    """The diff and the runs must have been redacted alike."""
    comparisons = [Comparison(file) for file in diff.files]
    placements = [Placement(work, comparisons) for work in runs]
    links = link(diff, comparisons, placements)
    on_branch = _on_branch(diff, placements, links.writers)
    witnesses = list(dict.fromkeys([*links.writers, *on_branch]))
    states = Judge(diff, Paths(trust), witnesses)
    files = [_reviewed_file(file, states.state_of(file)) for file in links.files]
    files.sort(key=lambda file: GRAVEST_STATES_FIRST.index(file.state))

    checkers = {work for file in links.files for work in states.checkers(file)}
    cited = {file.check.run for file in files if file.check}
    bearing = [
        each for each in witnesses if each in links.writers or each.work in checkers or each.work.run.id in cited
    ]
    job = newest_job([each.work for each in on_branch])
    findings = findings_that_hold(diff, links.files, {file.path: file for file in files}, bearing, job)
    listed = [each.work for each in bearing] + ([job] if job and any(job_findings(job)) else [])
    for work in (each.work for each in placements):
        if any((finding.rule, finding.run) == ("unread-activity", work.run.id) for finding in findings):
            continue
        for finding in delegated_work(diff, work, files):
            findings.append(finding)
            listed.append(work)
    return Review(
        agentscope_site_review=1,
        base=diff.base,
        head=diff.head,
        status=status_of(files, findings, has_runs=bool(listed), unlisted=diff.unlisted),
        verdict=verdict_of(files, findings, has_runs=bool(listed), unlisted=diff.unlisted),
        branch=diff.branch,
        pull=diff.pull,
        committed_at=diff.committed_at,
        runs=reviewed_runs(dict.fromkeys(listed), links.files),
        files=files,
        findings=sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity)),
        problems=[
            Problem(path=file.path, message=f"{file.skipped}, so it was skipped") for file in diff.files if file.skipped
        ],
    )


def reviewed_runs(runs: Iterable[Work], files: Sequence[LinkedFile]) -> list[ReviewedRun]:
    """Most lines first."""
    edits = Counter(edit for file in files for edit in file.authors.values())
    records = []
    for work in sorted(runs, key=lambda work: (work.ended, work.run.id)):
        own = [edit for edit in edits if edit.work is work]
        prompts = dict(filter(None, (work.prompt_before(edit.edit.at.number) for edit in own)))
        run, lines = work.run, sum(edits[edit] for edit in own)
        records.append(
            ReviewedRun(
                id=run.id, title=run.title, agent=run.agent, started_at=run.started_at, lines=lines, prompts=prompts
            )
        )
    return sorted(records, key=lambda run: -run.lines)


def _on_branch(diff: Diff, placements: Sequence[Placement], writers: Sequence[Placement]) -> list[Placement]:
    """A branch may have another name where it was written. But work that began on the base has left it since."""
    branches = {each.work.run.branch for each in writers} - {diff.base_branch}
    if diff.branch:
        branches = (branches - set(USUAL_DEFAULTS)) | {diff.branch}
    branches -= {None, "HEAD"}
    return [each for each in placements if each.work.run.branch in branches or _is_attached(each.work.run, diff)]


def _is_attached(run: Run, diff: Diff) -> bool:
    return diff.pull is not None and run.origin.pr == diff.pull.number


def _reviewed_file(linked: LinkedFile, judgement: Judgement) -> ReviewedFile:
    file, recorded = linked.comparison.file, len(linked.authors)
    return ReviewedFile(
        path=file.path,
        state=judgement.state,
        reason=judgement.reason,
        lines=LineCounts(changed=recorded + len(linked.unrecorded), recorded=recorded),
        edit=linked.edits[-1].citation if linked.edits else None,
        check=judgement.check,
        change=file.change,
        moved_from=file.moved_from,
        patch=file.patch,
        stretches=list(stretches_of(linked)),
    )
