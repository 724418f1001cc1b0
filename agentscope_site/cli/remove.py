"""`remove`: takes runs off the site."""

import click

from agentscope_site.cli.publishing_options import PublishingCommand, note, report_requests, with_destination
from agentscope_site.publishing import store
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.sending import request_workflows


@click.command("remove", cls=PublishingCommand)
@click.argument("names", nargs=-1, required=True, metavar="ID...")
@with_destination
def command(names: tuple[str, ...], destination: Destination) -> None:
    """Replace published runs with tombstones, for good. The start of an id is enough.

    Their links then lead to a page that says so. The branch's history still holds them.
    """
    with destination.open() as branch:
        run_ids = [store.whole_id(branch, name) for name in names]
        pulls = store.remove_runs(branch, run_ids)
    for run_id in run_ids:
        note(f"{run_id}: removed")
    note("Git history still holds what was removed, so rotate any secret in it. Delete any committed copy too.")
    report_requests(request_workflows(destination.host, lambda _: pulls))
