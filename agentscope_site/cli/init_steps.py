"""What `init` tells the user to do next."""

from collections.abc import Iterator

from agentscope_site import site_key
from agentscope_site.cli.common import Project
from agentscope_site.publishing import actions, scaffold
from agentscope_site.publishing.deploying import ARCHIVE_FOLDER

_CHOICES = """\
Decide who may read the runs. The workflows refuse to make them public until you do.
   A private repository's Pages site is public by default. Take the first of these that fits:
     no option        if Settings > Pages lets you set the visibility to Private (GitHub Enterprise Cloud):
                      set it, and pass the address that it then shows as --site-url
     --encrypt        the site is ciphertext, and the links in pull requests carry its key
     --site-artifact  if your plan has no Pages for private repositories: the site is a download
     --public-site    anyone can read the site; best with --content summary
   For a public repository:
     --public-traces  anyone can read the stored prompts, output and diffs"""


def config_steps(project: Project, setup: scaffold.Setup, site_url: str | None, *, is_edited: bool) -> Iterator[str]:
    """What an existing mkdocs.yml lacks. It is the user's, so they make the change."""
    if project.root is None:
        return
    traces = project.settings.traces
    if project.root / ARCHIVE_FOLDER not in traces:
        own = [str(path.relative_to(project.root) if path.is_relative_to(project.root) else path) for path in traces]
        yield (
            "Your mkdocs.yml was not changed. It needs the Material theme, and this in `plugins` "
            "(beside `- search`, if the list is new):\n"
            f"     - agentscope:\n         traces: [{', '.join([*own, ARCHIVE_FOLDER])}]"
        )
    if setup.encrypt and not project.settings.encrypt and not is_edited:
        yield "In mkdocs.yml, give the agentscope plugin `encrypt: true`."
    if setup.content == "full" and project.settings.content != "full":
        yield "In mkdocs.yml, give the agentscope plugin `content: full`."
    if site_url and site_url != project.site_url:
        yield f"In mkdocs.yml, set `site_url: {site_url}`."


def key_step(*, is_new: bool) -> str:
    if actions.is_job():
        return "Make the key on your own computer, with --new-key. Here it would end up in the job's log."
    then = '\n   Then run "AgentScope site" from the Actions tab. Open pull requests get new links.' if is_new else ""
    return (
        f"Store this key as the repository secret {site_key.VARIABLE}, under Settings > Secrets and variables >\n"
        "   Actions, and in your password manager. It is shown only now, and was written to no file:\n"
        f"     {site_key.new_key()}{then}"
    )


def setup_steps(setup: scaffold.Setup, site_url: str | None) -> Iterator[str]:
    if not setup.source:
        yield (
            "Say where the workflows install agentscope-site from. They cannot run until you add this option:\n"
            "     --source git+https://github.com/OWNER/agentscope-site@COMMIT"
        )
    is_undecided = not (setup.public_traces or setup.public_site or setup.site_artifact or setup.encrypt)
    if is_undecided:
        yield _CHOICES
    if is_undecided or not setup.source:
        yield f"Run this with what you chose added:\n     {setup.command}"
    if not setup.site_artifact:
        if not site_url:
            yield "Set `site_url` in mkdocs.yml. Until then, comments have no links."
        for path in scaffold.other_deploys(setup.root):
            yield f"Take the deploy out of {path}: each deploy replaces the whole site."
        yield "Under Settings > Pages, choose the source GitHub Actions."
    if setup.remote:
        yield "Add the secret AGENTSCOPE_REMOTE_TOKEN: a token that may write to the archive's repository."
    for path in setup.agent_workflows:
        given = ", and give it `public-traces: true`" if setup.public_traces else ""
        yield f"Make sure that {path} ends with the agentscope-site action{given}."
    yield "Commit these files to the default branch."
    yield "Have each developer run `agentscope-site enable` in their clone. From then on, `git push` is enough."
    if setup.status:
        yield "To make the review a gate, require the status check `agentscope` in the default branch's rules."
