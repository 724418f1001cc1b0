"""What the publishing commands share."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from agentscope_site.archive.runs import RunSet, collect_runs
from agentscope_site.capture.clone import Clone, Consent
from agentscope_site.cli.common import report_problems
from agentscope_site.plugin.options import OptionsError, Project, load_project
from agentscope_site.publishing.branch import DEFAULT_BRANCH
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import Remote, ask_git
from agentscope_site.publishing.sending import Requests
from agentscope_site.rendering.wording import printable
from agentscope_site.settings import Settings

public_traces_option = click.option(
    "--public-traces",
    is_flag=True,
    envvar="AGENTSCOPE_PUBLIC_TRACES",
    help="Accept that anyone can read the stored runs, with their prompts, output and diffs.",
)
public_site_option = click.option(
    "--public-site", is_flag=True, envvar="AGENTSCOPE_PUBLIC_SITE", help="Accept a public site of private runs."
)
site_artifact_option = click.option(
    "--site-artifact",
    is_flag=True,
    envvar="AGENTSCOPE_SITE_ARTIFACT",
    help="The site is a downloadable artifact, and not on Pages.",
)
status_option = click.option("--status", is_flag=True, help="Also set a commit status on the pull request.")


class PublishingCommand(click.Command):
    """A refusal, or a file that cannot be written, is a message and exit code 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (PublishingError, OptionsError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(printable(str(error))) from None


def report_requests(requests: Requests) -> None:
    if requests.deploy:
        note("Asked for a deploy. The site shows the change in a few minutes.")
    for pr in requests.reviews:
        note(f"Asked for the review of pull request {pr}.")
    if requests.failure:
        lag = "the site and reviews lag until the next push to a pull request, or the daily sweep"
        note(f"Warning: {lag}. The workflows could not be started: {requests.failure}")


def with_destination(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--remote` and `--branch`, and passes the command the `destination`."""

    @click.option(
        "--remote",
        envvar="AGENTSCOPE_REMOTE",
        help="A remote's name or address.  [default: the one that `enable` chose, or else origin]",
    )
    @click.option("--branch", help=f"The archive branch.  [default: likewise, or else {DEFAULT_BRANCH}]")
    @functools.wraps(command)
    def run(*arguments: Any, remote: str | None, branch: str | None, **options: Any) -> Any:
        if not remote and (consent := clones_consent()):
            remote, branch = consent.remote, branch or consent.branch
        destination = Destination(Remote.find(remote or "origin"), branch or DEFAULT_BRANCH)
        return command(*arguments, destination=destination, **options)

    return run


def clones_consent() -> Consent | None:
    """What `enable` recorded, if the current folder is in a clone that has run it."""
    try:
        return Clone.find().consent()
    except PublishingError:
        return None


def teams_project(project: Project, consent: Consent | None) -> Project:
    """On a branch with no mkdocs.yml, the one that `enable` saw still says what to redact."""
    if project.root is None and consent and consent.config and consent.config.exists():
        return load_project(consent.config)
    return project


def read_runs(paths: Sequence[Path], settings: Settings) -> RunSet:
    """At least one run. The problems have been reported."""
    runs = collect_runs(paths, settings)
    report_problems(runs.problems)
    if not runs:
        raise click.ClickException("no run was found")
    return runs


def repository_root() -> Path:
    return Path(ask_git("rev-parse", "--show-toplevel") or ".").resolve()


def note(message: str) -> None:
    click.echo(printable(message), err=True)
