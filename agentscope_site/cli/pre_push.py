"""`pre-push`: what the hook of `enable` runs."""

import sys

import click

from agentscope_site.capture.clone import Clone
from agentscope_site.capture.on_push import Capture, capture
from agentscope_site.capture.pushes import branch_as_pushed, is_dry_run, pushed_branches
from agentscope_site.cli.publishing_options import note, teams_project
from agentscope_site.plugin.options import OptionsError, load_project
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.rendering.wording import clip, count
from agentscope_site.review.repository import RepositoryError


@click.command("pre-push", hidden=True)
@click.argument("remote", nargs=-1)
def command(remote: tuple[str, ...]) -> None:
    """Publish the sessions behind the commits that git names on stdin."""
    refs = sys.stdin.buffer.read().decode(errors="replace")
    try:
        clone = Clone.find()
        consent = clone.consent()
        if consent is None or not consent.covers(remote) or is_dry_run():
            return
        project = teams_project(load_project(None), consent)
        # With nothing to push, a session may still have tested what was pushed before.
        pushes = list(pushed_branches(refs)) if refs.strip() else branch_as_pushed()
        _report(capture(clone, consent, pushes, project.settings))
    except (PublishingError, RepositoryError, OptionsError, OSError) as error:
        _say(f"no session was published; the next push tries again. {error}")


def _report(captured: Capture) -> None:
    if captured.sent:
        titles = {run.id: clip(run.title, 60) for run in captured.runs}
        for run_id, decision in captured.sent.plan.decisions.items():
            _say(f"{decision}: {run_id[:8]} {titles[run_id]}")
        for problem in captured.sent.problems:
            _say(f"not published: {problem}")
    if captured.unread:
        _say(f"{count(captured.unread, 'session')} could not be read in time; the next push goes on with them.")


def _say(message: str) -> None:
    note(f"agentscope-site: {message}")
