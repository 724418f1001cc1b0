"""`enable`: publish this clone's sessions at each push."""

import textwrap
from pathlib import Path

import click

from agentscope_site.archive.sessions import find_sessions
from agentscope_site.capture import hook
from agentscope_site.capture.clone import Clone, Consent
from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.publishing_options import PublishingCommand, note, public_traces_option
from agentscope_site.publishing.branch import DEFAULT_BRANCH
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.exposure import require_private_archive
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.scaffold import workflow_env
from agentscope_site.rendering.wording import count
from agentscope_site.review.repository import Repository

_WIDTH = 100


@click.command("enable", cls=PublishingCommand)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option(
    "--remote",
    envvar="AGENTSCOPE_REMOTE",
    help="The archive's remote, by name or address.  [default: as given to `init`, or else origin]",
)
@click.option("--branch", default=DEFAULT_BRANCH, show_default=True, help="The archive branch.")
@public_traces_option
@with_settings
def command(yes: bool, remote: str | None, branch: str, public_traces: bool, project: Project) -> None:
    """Publish the sessions behind each push from this clone.

    Adds one git pre-push hook, which `disable` takes out.
    """
    clone = Clone.find()
    team = workflow_env(clone.top)
    destination = Destination(Remote.find(remote or str(team.get("AGENTSCOPE_REMOTE") or "origin")), branch)
    # The team's choice of a public archive is shown and asked about. It is never taken as given.
    is_asked_in_public = not yes and _is_true(team.get("AGENTSCOPE_PUBLIC_TRACES"))
    if not public_traces and not is_asked_in_public:
        require_private_archive(destination)
    for paragraph in _what_will_happen(destination, project, team):
        note(textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False, break_long_words=False) + "\n")
    if not yes:
        click.confirm("Publish at each push?", abort=True, err=True)

    clone.record(
        Consent(
            remote=destination.remote.name if destination.remote.host else destination.remote.url,
            branch=branch,
            public_traces=public_traces or destination.readers.may_be_anyone,
            config=project.file,
        )
    )
    outcome = hook.install(clone)
    note("Reading this repository's sessions once, so that pushes stay quick.")
    sessions = find_sessions(Repository(clone.top), project.settings)
    note(f"Found {count(len(sessions.indexed), 'session')}. None has been sent.")
    _report(outcome, clone.top)


def _what_will_happen(destination: Destination, project: Project, team: dict[str, object]) -> list[str]:
    return [
        "At each `git push`, the agent sessions that ran in this repository and wrote or checked the pushed code are "
        "published whole: prompts, replies, commands, output and diffs, with the secrets that redaction finds removed"
        f"{', and with your git name' if project.settings.publisher else ''}. No other session leaves this computer.",
        f"They go to the branch {destination.branch} at {destination.remote.label}, which can be read by "
        f"{destination.readers.value}. {_site_readers(project, team)}",
        "`agentscope-site publish --dry-run` shows what this branch would send. AGENTSCOPE_SKIP=1 skips a push.",
    ]


def _site_readers(project: Project, team: dict[str, object]) -> str:
    if not team:
        return "No site or review is set up yet: `agentscope-site init` does that."
    if project.settings.encrypt:
        return "The site is encrypted: whoever has a link from a pull request's comment, or the key, can read it."
    if _is_true(team.get("AGENTSCOPE_PUBLIC_SITE")) or _is_true(team.get("AGENTSCOPE_PUBLIC_TRACES")):
        shown = "titles, paths, checks and findings" if project.settings.content == "summary" else "all of it"
        return f"The site may be public, and shows anyone {shown}."
    return "The site is deployed only for the repository's readers."


def _is_true(variable: object) -> bool:
    return str(variable).lower() == "true"


def _report(outcome: hook.Installed | hook.ByHand, top: Path) -> None:
    path = outcome.path.relative_to(top) if outcome.path.is_relative_to(top) else outcome.path
    if isinstance(outcome, hook.ByHand):
        note(f"One step is left, as {outcome.reason}. Add this to {path}, where it gets the hook's stdin:\n")
        click.echo(outcome.addition)
        note("It does nothing in a clone that has not run `enable`, so it is safe to share.")
        return
    note(f"Enabled, through {path}.")
    if outcome.needs_commit:
        note("Commit that file, so that every work tree has it. It does nothing in a clone that has not run `enable`.")
