"""Refuses to show runs to more people than the user has agreed to. What cannot be found out counts as public."""

from agentscope_site.publishing import actions
from agentscope_site.publishing.destination import Destination, Readers
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.host import Host

_CONTENT = "Stored runs hold prompts, output and diffs, whatever the site shows."
_OPT_IN = "pass --public-traces (in a workflow, set AGENTSCOPE_PUBLIC_TRACES to true)"


def require_private_archive(destination: Destination) -> None:
    if destination.readers.may_be_anyone:
        is_known = destination.readers is Readers.ANYONE
        state = "is public" if is_known else "may be public: its visibility could not be found out"
        raise PublishingError(f"{destination.remote.label} {state}. {_CONTENT} Name a private --remote, or {_OPT_IN}.")


def require_private_artifacts() -> None:
    repository = actions.event().repository
    if repository is None or repository.private is not True:
        raise PublishingError(
            f"the event does not show this repository to be private, so anyone may download its artifacts. {_CONTENT} "
            f"To accept that, {_OPT_IN}; the action's input is `public-traces`. Or publish to a private --remote."
        )


def comment_exposes_runs(host: Host, destination: Destination) -> bool:
    """Anyone can read a public repository's comments, although its archive is kept in a private one."""
    return not host.is_private and destination.readers is not Readers.ANYONE


def site_refusal(host: Host, destination: Destination, *, on_pages: bool, may_be_public: bool) -> str | None:
    """Why the site may not be deployed, if it may not."""
    public_repository = host.details is not None and host.details.private is False
    is_public = public_repository  # an artifact has the readers of its repository
    if on_pages:
        if host.pages is None or host.pages.build_type == "legacy":
            return "Pages is not set up: under Settings > Pages, choose the source GitHub Actions."
        is_public = host.pages.public is not False
    if may_be_public or not is_public or (public_repository and destination.readers is Readers.ANYONE):
        return None
    return (
        "the runs are private, but the site would be public. Make it private under Settings > Pages if your plan "
        "allows that, or else run `agentscope-site init` again with --encrypt, or with --site-artifact for a download. "
        "To accept a public site, set AGENTSCOPE_PUBLIC_SITE to true in the workflows."
    )
