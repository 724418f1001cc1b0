"""One comment on a pull request, updated in place, and the commit status that goes with it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from agentscope_site.analysis.assess import assess
from agentscope_site.model import Run
from agentscope_site.publishing import actions
from agentscope_site.publishing.errors import GitHubError
from agentscope_site.publishing.host import Host, web_url
from agentscope_site.publishing.host_records import Comment, PullRequest
from agentscope_site.publishing.links import Links
from agentscope_site.readers.stored import REMOVED
from agentscope_site.rendering.content import as_shown
from agentscope_site.rendering.report import Report, unexplained_edits
from agentscope_site.rendering.report_comment import Coverage
from agentscope_site.rendering.report_text import Markdown, link
from agentscope_site.rendering.wording import count
from agentscope_site.settings import Settings

MARKER = "<!-- agentscope-summary -->"
_WORST_FIRST = ("failed", "warning", "passed", "unassessed")


def run_link(run_id: str, settings: Settings, site_url: str | None) -> str:
    """The run's page, or "" where the site has no address."""
    return Links(settings, site_url).run(run_id)


def reports_of(runs: Iterable[Run], settings: Settings, site_url: str | None) -> list[Report]:
    """The runs, which come oldest first, as the site shows them, newest first."""
    reports = []
    for run in runs:
        if run.format == REMOVED:
            continue
        analysis = assess(run, settings.trust)
        shown = as_shown(run, analysis, settings.content, prompt_titles=settings.prompt_titles)
        url = run_link(run.id, settings, site_url)
        reports.append(Report(*shown, url, unexplained_edits(run, analysis), _origin_links(run)))
    return reports[::-1]


def relinked(reports: Iterable[Report], links: Links) -> list[Report]:
    return [replace(report, url=links.run(report.run.id)) for report in reports]


def _origin_links(run: Run) -> list[Markdown]:
    """A stored run's file can name any address, so only this repository's commits and CI runs become links."""
    ours = re.compile(re.escape(web_url(actions.repository() or "")) + r"/(commit|actions/runs)/[0-9a-f]+")
    addresses = {"Commit": run.origin.commit_url, "CI run": run.origin.ci_url}
    return [link(label, url) for label, url in addresses.items() if url and ours.fullmatch(url)]


def post(host: Host, pr: int, marker: str, markdown: str) -> str:
    """Makes our comment say `markdown`, and tells what that took."""
    return f"{_keep_comment(host, pr, marker, markdown)} AgentScope summary comment on PR #{pr}."


def _keep_comment(host: Host, pr: int, marker: str, markdown: str) -> str:
    body = f"{marker}\n\n{markdown}"
    retries = 2
    while True:
        ours = our_comment(host, pr, marker)
        try:
            if ours is None:
                host.add_comment(pr, body)
                return "Created"
            if (ours.body or "").strip() == body.strip():
                return "Kept"
            host.edit_comment(ours, body)
            return "Updated"
        except GitHubError as error:
            # A POST with no answer may have landed, and a comment may have been deleted just now: look again.
            if error.status not in (None, 404) or not retries:
                raise
            retries -= 1


def our_comment(host: Host, pr: int, marker: str) -> Comment | None:
    # Anyone can paste the marker, and another of our comments can quote it from a trace.
    for comment in host.comments(pr):
        opening = (comment.body or "").replace("\r\n", "\n")
        if comment.author == host.own_login and f"{opening}\n".startswith(f"{marker}\n"):
            return comment
    return None


def set_status(host: Host, pr: int, reports: Sequence[Report], coverage: Coverage | None) -> None:
    """Rates the pull request's head by the worst of the runs that share the newest run's commit or job."""
    batches = [report.run.origin.commit or report.run.origin.ci_url for report in reports]
    newest = [report for report, batch in zip(reports, batches, strict=True) if batch == batches[0]]
    worst = min(newest, key=lambda report: _WORST_FIRST.index(report.analysis.status))
    status, score = worst.analysis.status, worst.analysis.score
    description = status.capitalize() + ("" if score is None else f", trust {score}/100")
    if coverage and coverage.untouched:
        description += f"; {count(len(coverage.untouched), 'file')} that no run touched"
    head = coverage.commit if coverage else existing_pull(host, pr).head.sha
    host.set_status(head, "failure" if status in ("failed", "warning") else "success", description, worst.url)


def existing_pull(host: Host, number: int) -> PullRequest:
    if (pull := host.pull(number)) is None:
        raise GitHubError(f"{host.repository} has no pull request {number}", 404)
    return pull
