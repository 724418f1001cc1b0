"""`init`: sets a repository up to publish."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import click

from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.publishing_options import (
    PublishingCommand,
    note,
    public_site_option,
    public_traces_option,
    repository_root,
    site_artifact_option,
    status_option,
)
from agentscope_site.publishing import scaffold
from agentscope_site.publishing.coverage import trace_folders
from agentscope_site.publishing.deploying import ARCHIVE_FOLDER
from agentscope_site.publishing.errors import PublishingError


def _address(_context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    parts = urlsplit(url or "")
    if url and (parts.scheme not in ("https", "http") or not parts.hostname or parts.username):
        raise click.BadParameter("it must be a web address, with no user name or password")
    return url


def _without_password(_context: click.Context, _option: click.Parameter, source: str | None) -> str | None:
    if source and re.search(r"https?://[^/]*@", source):
        raise click.BadParameter("it is written into the workflows, so it must hold no user name or password")
    return source


@click.command("init", cls=PublishingCommand)
@click.option(
    "--source",
    default=scaffold.installed_source,
    callback=_without_password,
    help="What the workflows give `pip install`: git+https://…@COMMIT.  [default: where this copy came from]",
)
@click.option("--site-url", callback=_address, help="The site's address.  [default: the repository's on Pages]")
@click.option("--content", type=click.Choice(["full", "summary"]), help="What the site and the comments show.")
@click.option(
    "--workflow",
    "workflows",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One more workflow that uploads runs.",
)
@click.option("--remote", callback=_address, metavar="URL", help="Keep the archive branch in this repository.")
@public_traces_option
@public_site_option
@site_artifact_option
@status_option
@click.option("--force", is_flag=True, help="Replace what an earlier `init` wrote, where it differs.")
@with_settings
def command(
    source: str | None,
    site_url: str | None,
    content: str | None,
    workflows: tuple[Path, ...],
    remote: str | None,
    force: bool,
    project: Project,
    **switches: bool,
) -> None:
    """Write the workflows that publish this repository's runs to GitHub Pages."""
    root = repository_root()
    if root != Path.cwd().resolve():
        raise PublishingError(f"run this at the top of the repository: {root}")
    config = click.get_current_context().params["config"]
    folders = trace_folders(project.settings, root)
    setup = scaffold.Setup(
        root=root,
        source=source or "",
        config=_inside(root, config) if config else None,
        trace_folders=[folder for folder in folders if not folder.endswith(ARCHIVE_FOLDER)] or ["traces"],
        named_workflows=[_inside(root, path) for path in workflows],
        remote=remote,
        **switches,
    )
    site_url = None if setup.site_artifact else site_url or project.site_url or scaffold.pages_address()
    wanted = scaffold.workflow_files(setup)
    if differing := [name for name, text in wanted.items() if _differs(root / name, text) and not force]:
        raise PublishingError(
            f"nothing was written, because {', '.join(differing)} would change. Pass --force, and the earlier "
            "options that you still want: each workflow names them in a comment"
        )
    if project.root is None:
        site = scaffold.site_files(_theme(), site_url, content or "full")
        wanted |= {name: text for name, text in site.items() if not (root / name).exists()}
    elif content and content != project.settings.content:
        name = setup.config or next(path.name for path in sorted(root.glob("mkdocs.y*ml"), reverse=True))
        changed = scaffold.with_content((root / name).read_text("utf-8"), content) if force else None
        if changed is None:
            raise PublishingError(
                f"nothing was written: first give the agentscope plugin `content: {content}` in {name}"
            )
        wanted[name] = changed
    for name, text in wanted.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
        click.echo(name)
    steps = [*_config_steps(project, site_url), *_steps(setup, site_url)]
    note("\nNext:\n" + "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))


def _inside(root: Path, path: Path) -> str:
    if not path.resolve().is_relative_to(root):
        raise PublishingError(f"{path} is outside the repository")
    return path.resolve().relative_to(root).as_posix()


def _differs(path: Path, text: str) -> bool:
    return path.exists() and path.read_text("utf-8", "replace") != text


def _theme() -> str:
    lines = files("agentscope_site.plugin").joinpath("standalone.yml").read_text("utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("#"))


def _config_steps(project: Project, site_url: str | None) -> Iterator[str]:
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
    if site_url and site_url != project.site_url:
        yield f"In mkdocs.yml, set `site_url: {site_url}`."


def _steps(setup: scaffold.Setup, site_url: str | None) -> Iterator[str]:
    if not setup.source:
        yield (
            "Say where the workflows install agentscope-site from. They cannot run until you add this option:\n"
            "     --source git+https://github.com/OWNER/agentscope-site@COMMIT"
        )
    is_undecided = not (setup.public_traces or setup.public_site or setup.site_artifact)
    if is_undecided:
        yield (
            "Decide who may read the runs. The workflows refuse to make them public until you add one of:\n"
            "     --public-traces  for a public repository: anyone can read the stored prompts, output and diffs\n"
            "     --public-site    for a private repository, whose Pages site is usually public\n"
            "     --site-artifact  for a private repository, to get the site as a download"
        )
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
