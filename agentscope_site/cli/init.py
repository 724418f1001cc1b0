"""`init`: sets a repository up to publish."""

import re
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import click

from agentscope_site.cli.common import Project, with_settings
from agentscope_site.cli.init_steps import config_steps, key_step, setup_steps
from agentscope_site.cli.publishing_options import (
    PublishingCommand,
    note,
    public_site_option,
    public_traces_option,
    repository_root,
    site_artifact_option,
)
from agentscope_site.publishing import scaffold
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
@click.option("--encrypt", is_flag=True, help="Encrypt the archive's pages, and make the key.")
@click.option("--new-key", is_flag=True, help="Make another key for an archive that has one.")
@click.option("--status/--no-status", default=True, show_default=True, help="Give each pull request a commit status.")
@click.option("--force", is_flag=True, help="Replace what an earlier `init` wrote, where it differs.")
@with_settings
def command(
    source: str | None,
    site_url: str | None,
    content: str | None,
    workflows: tuple[Path, ...],
    remote: str | None,
    encrypt: bool,
    new_key: bool,
    force: bool,
    project: Project,
    **switches: bool,
) -> None:
    """Write the workflows that review this repository's pull requests, and publish its runs to GitHub Pages."""
    root = repository_root()
    if root != Path.cwd().resolve():
        raise PublishingError(f"run this at the top of the repository: {root}")
    config = click.get_current_context().params["config"]
    setup = scaffold.Setup(
        root=root,
        source=source or "",
        config=_inside(root, config) if config else None,
        named_workflows=[_inside(root, path) for path in workflows],
        remote=remote,
        site_url=site_url,
        content=content,
        encrypt=encrypt or new_key or project.settings.encrypt,
        **switches,
    )
    address = None if setup.site_artifact else site_url or project.site_url or scaffold.pages_address()
    needs_key = new_key or (setup.encrypt and not scaffold.uses_key(root))
    wanted = scaffold.workflow_files(setup)
    if not force and (differing := [name for name, text in wanted.items() if scaffold.would_change(root / name, text)]):
        raise PublishingError(
            f"nothing was written, because {', '.join(differing)} would change. Pass --force, and the earlier "
            "options that you still want: each workflow names them in a comment"
        )
    site = _site_files(setup, project, address)
    for name, text in (wanted | site).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
        click.echo(name)
    steps = [
        *config_steps(project, setup, address, is_edited=bool(site)),
        *([key_step(is_new=new_key)] if needs_key else []),
        *setup_steps(setup, address),
    ]
    note("\nNext:\n" + "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)))


def _site_files(setup: scaffold.Setup, project: Project, address: str | None) -> dict[str, str]:
    """A new site, or the configuration of ours with the protection that is now asked for."""
    if project.root is None:
        site = scaffold.site_files(_theme(), address, setup.content or "full", encrypt=setup.encrypt)
        return {name: text for name, text in site.items() if not (setup.root / name).exists()}
    lacks_summary = setup.content == "summary" and project.settings.content != "summary"
    lacks_encryption = setup.encrypt and not project.settings.encrypt
    if not lacks_summary and not lacks_encryption:
        return {}
    name = setup.config or ("mkdocs.yml" if (setup.root / "mkdocs.yml").exists() else "mkdocs.yaml")
    content = "summary" if lacks_summary else project.settings.content
    if changed := scaffold.with_options((setup.root / name).read_text("utf-8"), content, encrypt=setup.encrypt):
        return {name: changed}
    # Without an opt-in, `ci build` refuses a public site until it is encrypted.
    if lacks_summary or setup.public_site or setup.public_traces:
        option = "content: summary" if lacks_summary else "encrypt: true"
        raise PublishingError(f"nothing was written: first give the agentscope plugin `{option}` in {name}")
    return {}


def _inside(root: Path, path: Path) -> str:
    if not path.resolve().is_relative_to(root):
        raise PublishingError(f"{path} is outside the repository")
    return path.resolve().relative_to(root).as_posix()


def _theme() -> str:
    lines = files("agentscope_site.plugin").joinpath("standalone.yml").read_text("utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("#"))
