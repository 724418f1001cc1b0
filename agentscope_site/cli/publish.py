"""`publish`: traces onto the archive branch."""

import click

from agentscope_site.cli import publish_choice
from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.cli.publishing_options import (
    PublishingCommand,
    clones_consent,
    note,
    public_traces_option,
    report_requests,
    teams_project,
    with_destination,
)
from agentscope_site.publishing import store
from agentscope_site.publishing.affected import pull_of_current_branch
from agentscope_site.publishing.comments import run_link
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.exposure import require_private_archive
from agentscope_site.publishing.packing import unpack
from agentscope_site.publishing.sending import preview_runs, send_runs
from agentscope_site.rendering.wording import count, printable


@click.command("publish", cls=PublishingCommand)
@click.argument("names", nargs=-1, metavar="[PATH|ID]...")
@click.option("--pr", type=click.IntRange(min=1), help="Link the runs to this pull request, and ask for its review.")
@click.option("--dry-run", is_flag=True, help="Show what would leave this machine, and send nothing.")
@public_traces_option
@with_destination
@with_settings
def command(
    names: tuple[str, ...],
    pr: int | None,
    dry_run: bool,
    public_traces: bool,
    destination: Destination,
    project: Project,
) -> None:
    """Append runs to the archive branch, and print their links.

    With no argument, they are this computer's sessions that wrote or checked the current branch, and they are linked
    to its pull request. ID is the start of the id of one of this repository's sessions, or of a run in the configured
    traces. Your work tree, index and branches are not touched.
    """
    consent = clones_consent()
    project = teams_project(project, consent)
    settings = project.settings
    # What the developer agreed to for their pushes covers the same sessions, sent to the same place.
    if consent and not names and destination.remote.name == consent.remote:
        public_traces |= consent.public_traces
    choice = publish_choice.named(names, settings) if names else publish_choice.behind_branch(settings)
    if not names and not pr:
        pr = pull_of_current_branch(destination.host)
    if dry_run:
        if not public_traces:
            _warn_of_exposure(destination)
        sent = preview_runs(choice.runs, destination, settings, pr)
        _show(sent.plan, destination)
    else:
        sent = send_runs(choice.runs, destination, settings, pr=pr, public_traces=public_traces)
        _report(sent.plan, project)
        report_requests(sent.requests)
    report_problems(sent.problems)
    if choice.has_problems or not sent.is_complete:
        raise SystemExit(1)


def _warn_of_exposure(destination: Destination) -> None:
    try:
        require_private_archive(destination)
    except PublishingError as refusal:
        note(f"Warning: without --dry-run this is refused: {refusal}")


def _report(plan: store.Plan, project: Project) -> None:
    for run_id, decision in plan.decisions.items():
        note(f"{run_id}: {decision}")
        if decision.outcome.is_stored:
            click.echo(run_link(run_id, project.settings, project.site_url) or project.settings.run_url(run_id))
    if not project.site_url and plan.stored_ids:
        note("The site has no address, so those paths are relative to its root. Set site_url in mkdocs.yml for links.")


def _show(plan: store.Plan, destination: Destination) -> None:
    """The list goes to stderr, and the very bytes to stdout."""
    for run_id, decision in plan.decisions.items():
        if data := decision.content:
            run = unpack(data)
            facts = f"{len(data) / 1000:,.1f} kB, {count(run.redactions, 'value')} redacted"
            note(f"{run_id}: would be {decision} ({facts}): {run.title}")
            click.echo(printable(data.decode()), nl=False)
        else:
            note(f"{run_id}: {decision}")
    note(f"Dry run: {count(len(plan.files), 'file')} would go to {destination.branch} at {destination.remote.label}.")
