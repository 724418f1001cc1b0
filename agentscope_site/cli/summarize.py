"""`summarize`: the pull request comment, straight from trace files."""

from collections.abc import Sequence
from pathlib import Path

import click

from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.publishing_options import PublishingCommand, note, read_runs, repository_root, status_option
from agentscope_site.publishing import actions, comments, coverage
from agentscope_site.publishing.errors import GitHubError, PublishingError
from agentscope_site.publishing.host import Host, job_token, own_job_url
from agentscope_site.publishing.links import Links
from agentscope_site.rendering.report import Report
from agentscope_site.rendering.report_comment import Coverage, comment_text

_LONGEST_MARKER = 200


def _checked_marker(_context: click.Context, _option: click.Parameter, marker: str) -> str:
    if not 0 < len(marker.strip()) <= _LONGEST_MARKER:
        raise click.BadParameter(f"it must have 1 to {_LONGEST_MARKER} characters")
    return marker.strip()


@click.command("summarize", cls=PublishingCommand)
@click.argument("more", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--input", "inputs", multiple=True, type=click.Path(path_type=Path), help="A trace; more may follow.")
@click.option("--dry-run", is_flag=True, help="Print the Markdown, and post nothing.")
@click.option("--compact", is_flag=True, help="One line a check, without its output.")
@click.option(
    "--marker", default=comments.MARKER, show_default=True, callback=_checked_marker, help="What marks our comment."
)
@click.option("--pr", type=click.IntRange(min=1), help="The pull request.  [default: the event's]")
@status_option
@with_settings
def command(
    more: tuple[Path, ...],
    inputs: tuple[Path, ...],
    dry_run: bool,
    compact: bool,
    marker: str,
    pr: int | None,
    status: bool,
    project: Project,
) -> None:
    """Keep one comment on a pull request, with the verdict on each run."""
    if not inputs and not more:
        raise click.UsageError("Missing option '--input'.")
    runs = read_runs([*inputs, *more], project.settings)
    reports = comments.reports_of(runs, project.settings, project.site_url)
    pr = pr or actions.pull_request()
    covered = _coverage(pr, reports, project)

    def text(links: Links) -> str:
        linked = comments.relinked(reports, links)
        return comment_text(linked, covered, compact=compact, ci_url=own_job_url(), unread=len(runs.problems))

    links = Links(project.settings, project.site_url)
    if dry_run:
        click.echo(text(links))
    else:
        actions.write_summary(text(links))
        host, notes = Host.of_job(), list[str]()
        _post(host, pr, marker, text(links.for_comment(host, notes)), reports if status else [], covered)
        for message in notes:
            note(message)
    if runs.problems:
        raise SystemExit(1)


def _coverage(pr: int | None, reports: Sequence[Report], project: Project) -> Coverage | None:
    if not (pr and reports and job_token() and actions.repository()):
        return None
    folders = coverage.trace_folders(project.settings, repository_root())
    try:
        host = Host.of_job()
        return coverage.pull_coverage(comments.existing_pull(host, pr), host.pull_files(pr), reports, folders)
    except GitHubError as error:
        note(f"Warning: the coverage of the pull request is left out: {error}")
        return None


def _post(
    host: Host, pr: int | None, marker: str, markdown: str, rated: Sequence[Report], covered: Coverage | None
) -> None:
    """The comment, and a commit status if any runs are `rated`."""
    if pr is None:
        raise PublishingError("no pull request was found in GITHUB_EVENT_PATH or GITHUB_REF: pass --pr or --dry-run")
    try:
        click.echo(comments.post(host, pr, marker, markdown))
        if rated:
            comments.set_status(host, pr, rated, covered)
    except GitHubError as error:
        if error.status != 403:
            raise
        if not actions.has_read_only_token():
            needs = "`pull-requests: write`" + (" and `statuses: write`" if rated else "")
            raise PublishingError(f"{error}. The job needs {needs}.") from None
        note("Warning: this pull request's token is read-only, so the summary is in the job summary alone.")
