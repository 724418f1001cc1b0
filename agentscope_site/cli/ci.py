"""`ci`: the steps of the workflows that `init` writes, and of the action."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from agentscope_site.archive.runs import collect_runs
from agentscope_site.archive.walk import walk
from agentscope_site.cli import summarize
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
from agentscope_site.model import Origin
from agentscope_site.publishing import actions, comments, deploying, exposure, store
from agentscope_site.publishing.bundles import ARTIFACT_PREFIX
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.ingest import Ingest
from agentscope_site.publishing.packing import write_packed
from agentscope_site.readers.reading import read_trace
from agentscope_site.rendering.report_comment import comment_text
from agentscope_site.rendering.wording import count
from agentscope_site.settings import Settings

_LARGEST_MATRIX = 256  # GitHub starts none of the jobs of a larger one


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
    settings = _redacting(project.settings, redact_env.replace(",", " ").split())
    files = [*paths, *(_changed_traces(settings) if changed else ())]
    if changed and not files:
        note("This pull request changes no trace.")
        return
    origin = Origin(pr=actions.pull_request())
    runs = (run.model_copy(update={"origin": origin}) for run in read_runs(files, settings))
    folder = Path(tempfile.mkdtemp(prefix="agentscope-", dir=os.environ.get("RUNNER_TEMP")))
    written, too_large = write_packed(runs, folder)
    report_problems(too_large)
    if not written:
        raise PublishingError("no run could be packed")
    note(f"Packed {count(len(written), 'run')}.")
    # Names must differ across a matrix, across attempts and across two uses in one job.
    job = "-".join(os.environ.get(name, "") for name in ("GITHUB_JOB", "GITHUB_RUN_ATTEMPT"))
    actions.set_output("name", f"{ARTIFACT_PREFIX}{job}-{secrets.token_hex(4)}")
    actions.set_output("folder", str(folder))


def _redacting(settings: Settings, names: list[str]) -> Settings:
    # A secret given in place of its name must not be echoed, and a misspelt name would redact nothing.
    if unset := [str(number) for number, name in enumerate(names, 1) if name not in os.environ]:
        raise PublishingError(f"--redact-env: name {', '.join(unset)} is not a variable of this step. Set it in `env`")
    redact = settings.redact.model_copy(update={"env": (*settings.redact.env, *names)})
    return settings.model_copy(update={"redact": redact})


def _changed_traces(settings: Settings) -> list[Path]:
    if (pr := actions.pull_request()) is None:
        raise PublishingError("--changed needs a pull request's event")
    root = repository_root()
    changed = {root / file.filename for file in Host.of_job().pull_files(pr)}
    files, _ = walk([path for path in settings.traces if path.exists()], settings.exclude, root)
    return [file.path for file in files if file.path.resolve() in changed and not read_trace(file.path).passed_over]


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
    github = Host.of_job()
    job, approved, pr = actions.event().workflow_run, actions.number_input("run-id"), actions.number_input("pr")
    admit = None if public_traces else lambda: exposure.require_private_archive(destination)
    with destination.open() as branch:
        work = Ingest(github, branch, project.settings, workflows, admit, pulls={pr} if pr else set())
        try:
            if job:
                work.take(job)
            elif approved:
                work.take(github.job(approved), approved=True)
            elif not pr:
                work.sweep(project.site_url)
        finally:
            for message in work.notes:
                note(message)
            if work.pulls:
                actions.set_output("pulls", json.dumps(sorted(work.pulls)[-_LARGEST_MATRIX:]))
    if work.needs_deploy:
        github.start_workflow(deploying.SITE_WORKFLOW)
        note("Asked for a deploy.")
    if work.failures:
        raise PublishingError("\n".join(work.failures))


@command.command()
@click.option("--pr", type=click.IntRange(min=1), required=True, help="The pull request.")
@status_option
@site_artifact_option
@public_site_option
@with_destination
@with_settings
def comment(
    pr: int, status: bool, site_artifact: bool, public_site: bool, destination: Destination, project: Project
) -> None:
    """Bring a pull request's comment up to date with the archive."""
    with destination.open() as branch, tempfile.TemporaryDirectory() as folder:
        if all(number != pr for number, _ in store.links(branch)):
            note(f"The archive links no run to pull request {pr}.")
            return
        store.export_pull(branch, pr, Path(folder))
        runs = collect_runs([Path(folder)], project.settings.model_copy(update={"exclude": ()}))
    report_problems(runs.problems)
    site_url = None if site_artifact else project.site_url
    if site_url and (cause := _why_no_site(destination, project, site_artifact=False, public_site=public_site)):
        note(f"Warning: the comment has no links, because {cause}")
        site_url = None
    settings = project.settings
    if not public_site and exposure.comment_exposes_runs(Host.of_job(), destination):
        settings = settings.model_copy(update={"content": "summary"})
    reports = comments.reports_of(runs, settings, site_url)
    coverage = summarize.pull_coverage(pr, reports, project)
    markdown = comment_text(reports, coverage, unread=len(runs.problems))
    summarize.post(pr, comments.MARKER, markdown, reports if status else [], coverage)


def _why_no_site(destination: Destination, project: Project, *, site_artifact: bool, public_site: bool) -> str | None:
    if not project.root or project.root / deploying.ARCHIVE_FOLDER not in project.settings.traces:
        return f"mkdocs.yml must list {deploying.ARCHIVE_FOLDER} in the agentscope plugin's `traces`."
    github = Host.of_job()
    return exposure.site_refusal(github, destination, on_pages=not site_artifact, public_site=public_site)


@command.command()
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder.")
@site_artifact_option
@public_site_option
@with_destination
@with_settings
def build(output: Path, site_artifact: bool, public_site: bool, destination: Destination, project: Project) -> None:
    """Build the MkDocs site with the archive's newest commit. Sets the output `archive`."""
    if cause := _why_no_site(destination, project, site_artifact=site_artifact, public_site=public_site):
        raise PublishingError(cause)
    if not site_artifact and (address := deploying.other_address(Host.of_job(), project.site_url)):
        note(f"Warning: Pages serves {address}. Comments link by site_url in mkdocs.yml, which does not say that.")
    with destination.open(whole=True) as branch:
        deploying.export_archive(branch, (project.root or Path()) / deploying.ARCHIVE_FOLDER)
    config = click.get_current_context().params["config"]
    arguments = ["--site-dir", str(output.absolute()), *(["--config-file", str(config)] if config else [])]
    if subprocess.run([sys.executable, "-P", "-m", "mkdocs", "build", *arguments]).returncode:
        raise PublishingError("`mkdocs build` failed")
    deploying.stamp(output, branch.tip)
    actions.set_output("archive", branch.tip or "")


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
