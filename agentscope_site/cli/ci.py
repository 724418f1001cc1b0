"""`ci`: the steps of the workflows that `init` writes, and of the action."""

import json
from contextlib import nullcontext
from pathlib import Path

import click

from agentscope_site.cli.common import Project, report_problems, with_settings
from agentscope_site.cli.publishing_options import (
    PublishingCommand,
    note,
    public_site_option,
    public_traces_option,
    read_runs,
    repository_root,
    site_artifact_option,
    status_option,
    with_destination,
)
from agentscope_site.publishing import actions, deploying, exposure, scaffold, uploading
from agentscope_site.publishing.coverage import trace_folders
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.gate import Gate
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.ingest import Ingest
from agentscope_site.publishing.site import Site
from agentscope_site.publishing.statuses import Statuses
from agentscope_site.publishing.sweeping import pulls_to_sweep
from agentscope_site.rendering.wording import count


@click.group("ci")
def command() -> None:
    """The steps that the generated workflows run."""


command.command_class = PublishingCommand


@command.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--changed", is_flag=True, help="Take the committed traces that this pull request changes.")
@click.option("--redact-env", default="", metavar="NAMES", help="More variables whose values are secret.")
@public_traces_option
@with_settings
def pack(paths: tuple[Path, ...], changed: bool, redact_env: str, public_traces: bool, project: Project) -> None:
    """Pack a job's traces for upload. Sets the outputs `name` and `folder`."""
    # A committed trace already has all the readers that its artifact will have.
    if paths and not public_traces:
        exposure.require_private_artifacts()
    settings = uploading.also_redacting(project.settings, redact_env.replace(",", " ").split())
    files = [*paths, *(uploading.changed_traces(settings, repository_root()) if changed else ())]
    if changed and not files:
        note("This pull request changes no trace.")
        return
    upload = uploading.prepare_upload(read_runs(files, settings))
    report_problems(upload.problems)
    if not upload.runs:
        raise PublishingError("no run could be packed")
    note(f"Packed {count(upload.runs, 'run')}.")
    actions.set_output("name", upload.name)
    actions.set_output("folder", str(upload.folder))


@command.command()
@click.option(
    "--workflow", "workflows", multiple=True, required=True, envvar="AGENTSCOPE_WORKFLOWS", help="A path to trust."
)
@public_traces_option
@with_destination
@with_settings
def ingest(workflows: tuple[str, ...], public_traces: bool, destination: Destination, project: Project) -> None:
    """Append the event's artifacts to the archive, and ask for a deploy. Sets the output `pulls`.

    An event that names no CI run or pull request starts a sweep, which takes in whatever was missed.
    """
    host, has_sweep_job = Host.of_job(), scaffold.has_sweep_job(repository_root())
    with destination.open() as branch:
        work = Ingest(host, destination, branch, project.settings, workflows, public_traces, has_sweep_job)
        try:
            work.answer_event(project.site_url)
        finally:
            for message in work.notes:
                note(message)
            if work.pulls:
                actions.set_output("pulls", json.dumps(work.pulls_to_review))
    if work.needs_deploy:
        host.start_workflow(deploying.SITE_WORKFLOW)
        note("Asked for a deploy.")
    if work.failures:
        raise PublishingError("\n".join(work.failures))


@command.command()
@click.option("--pr", type=click.IntRange(min=1), help="The pull request.")
@click.option("--open", "all_open", is_flag=True, help="Every open pull request.")
@status_option
@site_artifact_option
@public_site_option
@public_traces_option
@with_destination
@with_settings
def comment(
    pr: int | None,
    all_open: bool,
    status: bool,
    public_traces: bool,
    destination: Destination,
    project: Project,
    **site_flags: bool,
) -> None:
    """Review a pull request's head against the archive, store the review, and bring the comment up to date."""
    if bool(pr) == all_open:
        raise click.UsageError("Give either --pr or --open.")
    host, root = Host.of_job(), repository_root()
    site_flags["site_artifact"] |= scaffold.workflow_env(root).get("AGENTSCOPE_SITE_ARTIFACT") is True
    site, folders = _site(project, **site_flags), trace_folders(project.settings, root)
    statuses = Statuses(host, project.settings) if status else None
    with statuses.owed_to(pr) if statuses and pr else nullcontext(), destination.open() as branch:
        gate = Gate(host, destination, branch, site, folders, statuses, public_traces)
        try:
            gate.review_each([pr] if pr else pulls_to_sweep(host, gate.notes, sets_status=status))
        finally:
            for message in gate.notes:
                note(message)
        if gate.failures:
            raise PublishingError("\n".join(gate.failures))


def _site(project: Project, *, site_artifact: bool, public_site: bool) -> Site:
    return Site(project.settings, project.site_url, project.root, not site_artifact, public_site)


@command.command()
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder.")
@site_artifact_option
@public_site_option
@with_destination
@with_settings
def build(output: Path, site_artifact: bool, public_site: bool, destination: Destination, project: Project) -> None:
    """Build the MkDocs site with the archive's newest commit. Sets the outputs `archive` and `rekeyed`."""
    host, site = Host.of_job(), _site(project, site_artifact=site_artifact, public_site=public_site)
    if cause := site.refusal(host, destination):
        raise PublishingError(cause)
    if address := site.other_address(host):
        note(f"Warning: Pages serves {address}. Comments link by site_url in mkdocs.yml, which does not say that.")
    stamp = site.build(destination, output, click.get_current_context().params["config"])
    actions.set_output("archive", stamp.archive)
    if site.serves_other_key(stamp.key_id):
        actions.set_output("rekeyed", "true")


@command.command()
@click.argument("artifact_id", type=click.IntRange(min=1))
def deploy(artifact_id: int) -> None:
    """Put an uploaded site on Pages. Sets the output `url`."""
    url = deploying.deploy(Host.of_job(), artifact_id)
    note(f"Deployed {url}")
    actions.set_output("url", url)


@command.command()
@click.argument("site_url")
@click.argument("commit")
def verify(site_url: str, commit: str) -> None:
    """Warn unless the live site was built from this commit of the archive."""
    served = deploying.is_served(site_url, commit)
    if served is False:
        click.echo("::warning::The site still shows an older archive. The daily sweep will check it again.")
    else:
        note("The site is up to date." if served else "The site cannot be read from here, so it was not checked.")
