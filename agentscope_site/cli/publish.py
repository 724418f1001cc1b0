"""`publish`: traces onto the archive branch."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import click

from agentscope_site.cli.common import Project, report_problems, trace_paths, with_settings
from agentscope_site.cli.publishing_options import (
    Archive,
    PublishingCommand,
    note,
    public_traces_option,
    read_runs,
    with_archive,
)
from agentscope_site.model import Origin, Run
from agentscope_site.publishing import actions, store
from agentscope_site.publishing.comments import run_link
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.exposure import require_private_archive
from agentscope_site.publishing.github import GitHubError
from agentscope_site.publishing.packing import pack_each, unpack
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.wording import count, printable


@click.command("publish", cls=PublishingCommand)
@trace_paths
@click.option("--pr", type=click.IntRange(min=1), help="Link the runs to this pull request, and ask for its comment.")
@click.option("--dry-run", is_flag=True, help="Show what would leave this machine, and send nothing.")
@public_traces_option
@with_archive
@with_settings
def command(
    paths: tuple[Path, ...], pr: int | None, dry_run: bool, public_traces: bool, archive: Archive, project: Project
) -> None:
    """Append runs to the archive branch, and print their links.

    Your work tree, index and branches are not touched.
    """
    runs = read_runs(paths, project.settings)
    known = _origin(archive, pr).model_dump(exclude_defaults=True)
    packed = pack_each(_with_origin(run, known) for run in runs)
    report_problems(packed.problems)
    if not public_traces:
        _check_exposure(archive, dry_run=dry_run)
    redactor = Redactor(project.settings.redact)
    with archive.open() as branch:
        if dry_run:
            plan = store.plan_runs(branch, packed.files, pr, redactor)
            _show(plan, archive)
        else:
            plan = store.add_runs(branch, packed.files, pr, redactor=redactor)
            _report(plan, project)
    if plan.stored_ids and not dry_run:
        archive.request_workflows([pr] if pr else [])
    if runs.problems or packed.problems or any(decision.outcome.is_failure for decision in plan.decisions.values()):
        raise SystemExit(1)


def _origin(archive: Archive, pr: int | None) -> Origin:
    github = archive.github
    if github is None:
        return Origin(pr=pr)
    if pr and github.token:
        # The push needs no token, so only a clear answer from GitHub stops it.
        with suppress(GitHubError):
            if github.find(f"pulls/{pr}") is None and github.find(""):
                raise PublishingError(f"{github.repository} has no pull request {pr}")
    return actions.origin(github, pr=pr, commit=actions.event("pull_request", "head", "sha"), ci_url=actions.job_url())


def _with_origin(run: Run, known: Mapping[str, object]) -> Run:
    # An address from the trace must not outlive the number that it stood for.
    run.origin = run.origin.model_copy(update={"pr_url": None, **known} if "pr" in known else known)
    return run


def _check_exposure(archive: Archive, *, dry_run: bool) -> None:
    try:
        require_private_archive(archive.remote)
    except PublishingError as refusal:
        if not dry_run:
            raise
        note(f"Warning: without --dry-run this is refused: {refusal}")


def _report(plan: store.Plan, project: Project) -> None:
    for run_id, decision in plan.decisions.items():
        note(f"{run_id}: {decision}")
        if decision.outcome.is_stored:
            click.echo(run_link(run_id, project.settings, project.site_url) or project.settings.run_url(run_id))
    if not project.site_url and plan.stored_ids:
        note("The site has no address, so those paths are relative to its root. Set site_url in mkdocs.yml for links.")


def _show(plan: store.Plan, archive: Archive) -> None:
    """The list goes to stderr, and the very bytes to stdout."""
    for run_id, decision in plan.decisions.items():
        if data := decision.content:
            run = unpack(data)
            facts = f"{len(data) / 1000:,.1f} kB, {count(run.redactions, 'value')} redacted"
            note(f"{run_id}: would be {decision} ({facts}): {run.title}")
            click.echo(printable(data.decode()), nl=False)
        else:
            note(f"{run_id}: {decision}")
    note(f"Dry run: {count(len(plan.files), 'file')} would go to {archive.branch} at {archive.remote.label}.")
