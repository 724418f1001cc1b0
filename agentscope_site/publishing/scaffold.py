"""The files that set a repository up."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agentscope_site import site_key
from agentscope_site.publishing.deploying import ARCHIVE_FOLDER, INGEST_WORKFLOW, SITE_WORKFLOW, TRACES_WORKFLOW
from agentscope_site.publishing.destination import origin_remote
from agentscope_site.publishing.errors import PublishingError
from agentscope_site.publishing.git import ask_git
from agentscope_site.publishing.host import usual_pages_address

WORKFLOWS = ".github/workflows"
CONSTRAINTS = ".github/agentscope-constraints.txt"
DOCS_FOLDER = ".github/agentscope"  # not docs/, which may hold what was never meant for a site
_OURS = (TRACES_WORKFLOW, INGEST_WORKFLOW, SITE_WORKFLOW)
_RUNS_AN_AGENT = re.compile(r"claude-code-(base-)?action|codex-action|agentscope-site")
_DEPLOYS = re.compile(r"deploy-pages|gh-deploy|actions-gh-pages|github-pages-deploy")
_OUR_OPTIONS = re.compile(r"(as the site's workflow fetches it\n) {6}content: \w+\n( {6}encrypt: \w+\n)?")
_QUOTED_COMMAND = re.compile(r"^#   agentscope-site init .*$", re.MULTILINE)
_REQUIREMENTS = ("docs/requirements.txt", "requirements-docs.txt")


@dataclass(frozen=True)
class Setup:
    root: Path
    source: str
    config: str | None  # relative to the root, where it is not the usual mkdocs.yml
    named_workflows: Sequence[str]
    remote: str | None
    site_url: str | None
    content: str | None
    public_traces: bool
    public_site: bool
    site_artifact: bool
    encrypt: bool
    status: bool

    @property
    def command(self) -> str:
        """What writes these workflows again."""
        words = ["agentscope-site", "init", "--force"]
        values = [(name, getattr(self, name)) for name in ("source", "remote", "config", "site_url", "content")]
        values += [("workflow", path) for path in self.named_workflows]
        words += [word for name, value in values if value for word in (_option(name), value)]
        switches = ("public_traces", "public_site", "site_artifact", "encrypt")
        words += [_option(name) for name in switches if getattr(self, name)]
        return shlex.join([*words, "--status" if self.status else "--no-status"])

    @property
    def agent_workflows(self) -> list[str]:
        return sorted({*_workflows_with(self.root, _RUNS_AN_AGENT), *self.named_workflows})


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def workflow_files(setup: Setup) -> dict[str, str]:
    if not setup.command.isprintable():
        raise PublishingError("an option holds a line break or a control code")
    values = {
        "setup": setup,
        "config_flag": ' --config "$MKDOCS_CONFIG"' if setup.config else "",
        "artifact_flag": " --site-artifact" if setup.site_artifact else "",
        "default_branch": _default_branch(),
        "requirements": next((name for name in _REQUIREMENTS if (setup.root / name).is_file()), None),
        # `workflows` takes patterns.
        "names": [re.sub(r"([*+?!\[\]])", r"\\\1", _name(setup.root, path)) for path in setup.agent_workflows],
        "paths": " ".join([f"{WORKFLOWS}/{TRACES_WORKFLOW}", *setup.agent_workflows]),
    }
    workflows = {f"{WORKFLOWS}/{name}": _render(f"{name}.j2", **values) for name in _OURS}
    return workflows | {CONSTRAINTS: (Path(__file__).parent / "constraints.txt").read_text("utf-8")}


def would_change(path: Path, text: str) -> bool:
    """Whether the file exists, and would do something else with this text."""
    if not path.exists():
        return False
    return _QUOTED_COMMAND.sub("", path.read_text("utf-8", "replace")) != _QUOTED_COMMAND.sub("", text)


def workflow_env(root: Path) -> dict[str, object]:
    """What `init` chose for the repository, as the variables of its workflows. Empty before it has run."""
    try:
        return dict(yaml.safe_load((root / WORKFLOWS / INGEST_WORKFLOW).read_bytes())["env"])
    except (OSError, yaml.YAMLError, TypeError, KeyError, ValueError):
        return {}


def has_sweep_job(root: Path) -> bool:
    """The first release's workflows have none."""
    path = root / WORKFLOWS / INGEST_WORKFLOW
    return path.exists() and "ci comment --open" in path.read_text("utf-8", "replace")


def uses_key(root: Path) -> bool:
    path = root / WORKFLOWS / SITE_WORKFLOW
    return path.exists() and f"secrets.{site_key.VARIABLE}" in path.read_text("utf-8", "replace")


def site_files(theme: str, site_url: str | None, content: str, *, encrypt: bool) -> dict[str, str]:
    """A site for a repository that has none. `theme` is MkDocs settings as YAML."""
    config = _render("mkdocs.yml.j2", theme=theme, site_url=site_url, docs=DOCS_FOLDER) + _options(content, encrypt)
    return {"mkdocs.yml": config, f"{DOCS_FOLDER}/index.md": _render("index.md.j2")}


def with_options(config: str, content: str, *, encrypt: bool) -> str | None:
    """A mkdocs.yml with these options, if its own still stand as `init` wrote them."""
    changed, found = _OUR_OPTIONS.subn(lambda match: match[1] + _options(content, encrypt), config)
    # One more `encrypt`, further down, would overrule ours.
    return changed if found == 1 and changed.count("encrypt:") == int(encrypt) else None


def _options(content: str, encrypt: bool) -> str:
    return f"      content: {content}\n" + ("      encrypt: true\n" if encrypt else "")


def other_deploys(root: Path) -> list[str]:
    return _workflows_with(root, _DEPLOYS)


def _workflows_with(root: Path, pattern: re.Pattern[str]) -> list[str]:
    files = sorted(path for path in (root / WORKFLOWS).glob("*.y*ml") if path.name not in _OURS)
    return [f"{WORKFLOWS}/{path.name}" for path in files if pattern.search(path.read_text("utf-8", "replace"))]


def _name(root: Path, workflow: str) -> str:
    if not re.fullmatch(rf"{re.escape(WORKFLOWS)}/[^\s/]+", workflow):
        raise PublishingError(f"{workflow} must be a file in {WORKFLOWS}, with no space in its name")
    try:
        document = yaml.safe_load((root / workflow).read_bytes())
    except yaml.YAMLError:
        raise PublishingError(f"{workflow} is not valid YAML") from None
    return str((isinstance(document, dict) and document.get("name")) or workflow)


def installed_source() -> str | None:
    """The git commit that this copy was installed from, if a runner could install it too."""
    record = json.loads(distribution("agentscope-site").read_text("direct_url.json") or "{}")
    commit, url = record.get("vcs_info", {}).get("commit_id"), record.get("url", "")
    return f"git+{url}@{commit}" if commit and url.startswith("https://") else None


def pages_address() -> str | None:
    """Where GitHub serves a public Pages site of this repository."""
    origin = origin_remote()
    return usual_pages_address(origin) if origin else None


def _default_branch() -> str:
    if head := ask_git("symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return head.removeprefix("origin/")
    usual = (name for name in ("main", "master") if ask_git("rev-parse", "--verify", f"refs/heads/{name}"))
    return next(usual, None) or ask_git("branch", "--show-current") or "main"


def _quoted(value: object) -> str:
    """`value` as YAML, which JSON is."""
    text = json.dumps(value, ensure_ascii=False)
    if "${{" in text:
        raise PublishingError(f"{text} cannot go into a workflow, which would read it as an expression")
    return text


def _render(template: str, **values: object) -> str:
    # Workflows use Jinja's usual braces themselves.
    env = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    env.filters["quoted"] = _quoted
    return env.get_template(template).render(values, archive_folder=ARCHIVE_FOLDER, constraints=CONSTRAINTS)
