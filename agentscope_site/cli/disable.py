"""`disable`: stop publishing at each push."""

import click

from agentscope_site.capture import hook
from agentscope_site.capture.clone import Clone
from agentscope_site.cli.publishing_options import PublishingCommand, note


@click.command("disable", cls=PublishingCommand)
def command() -> None:
    """Stop publishing at each push, and put back the hook that was there."""
    clone = Clone.find()
    was_enabled = clone.own_folder.exists()
    hook.uninstall(clone)
    note("Disabled. What was published stays: `remove` takes a run out." if was_enabled else "It was not enabled.")
