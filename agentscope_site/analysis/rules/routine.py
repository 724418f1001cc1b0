"""Changes that no test reached, and that a reviewer would not expect one to reach."""

import re
from collections.abc import Sequence

from agentscope_site.analysis import paths
from agentscope_site.analysis.changes.edits import Edit
from agentscope_site.analysis.changes.looks import changes_only_looks
from agentscope_site.analysis.changes.source_lines import Net
from agentscope_site.analysis.commands.events import Executed
from agentscope_site.analysis.coverage import FileStanding, checked_after, tested_after
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.failures.standing import Check
from agentscope_site.analysis.failures.subjects import is_in_file
from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.reach.containers import COMPOSE_FILES
from agentscope_site.analysis.shell.command import option_values
from agentscope_site.analysis.terms import START, between

_HELPER = re.compile(r"(?:^|/)(?:scripts?|hack|mise-tasks|examples?|benchmarks?)/|^tools/")
_PRODUCT = re.compile(r"(?:^|/)(?:src|lib|app)/")
_DOCUMENTATION = re.compile(
    r"(?:^|/)docs?/(?:\.vitepress/|conf\.py$|astro\.config\.|.*\.html$)|(?:^|/)docusaurus\.config\."
)
_BUILD_SETTINGS = re.compile(r"[\w-]+\.config(?:\.\w+)?\.[cm]?[jt]s|[tj]sconfig[\w.]*\.json")
_DOTFILES = re.compile(r"\.?dot(?:files|nix)|nix(?:os)?-config", re.IGNORECASE)
_APP_SETTINGS = {"project.pbxproj", "tauri.conf.json"}
_TEST_SETTINGS = re.compile(r"test|jest|playwright|cypress|karma")
_TASK_ENTRY = re.compile(r'"(?:format|fmt|lint|type-?check|dev|clean|preview|docs)(?::[\w:-]+)?": "')
_LINTER_TABLE = re.compile(r"\[+tool\.(?:ruff|black|isort|pylint|mypy|pyright|codespell)\b")
_IGNORE_LIST = re.compile(r"\.\w+ignore")
_DEMONSTRATION = re.compile(r"^demos?/.*\.(?:[jt]sx|vue|svelte|html)$|\.(?:stories|example|sample)\.[cm]?[jt]sx?$")
_APPLIED_BY_DEFAULT = {"apply": [], "up": COMPOSE_FILES}
_MAX_LINT_FIX = 10  # lines. To change more is to rework the code


def why_routine(file: FileStanding, facts: Facts) -> str | None:
    """What kind of thing changed, in a few words."""
    path, last = file.file.path, file.changes[-1]
    if not last.named or facts.timeline.hides_activity or facts.paths.sensitivity(path, last.path_class):
        return None
    if _sets_up_tools(file):
        return "settings of tools"
    if _DOCUMENTATION.search(path) or _renders_a_document(path, facts):
        return "the documentation's site"
    if _DOTFILES.fullmatch(facts.timeline.run.project or "") and _only_declares(path):
        return "a person's own settings"
    if file.run_at and _HELPER.search(path) and not _PRODUCT.search(path):
        return "a helper script, which was then run"
    if _DEMONSTRATION.search(path) and last.path_class.name == "code":
        return "a demonstration"
    if any(_applies(executed, path) for executed in between(facts.timeline.commands, last.at)):
        return "a container's or a cluster's settings, which were then applied"
    if _was_built_with(file, facts):
        return "build settings, with which a build then passed"
    untested = _since_last_tested(file, facts)
    if changes_only_looks(untested):
        return "styles or markup"
    if len(untested) < len(file.changes) and _only_answers_a_linter(untested, facts):
        return "a few lines that a linter asked for"
    return None


def _renders_a_document(path: str, facts: Facts) -> bool:
    """A page beside a Markdown file of the same name."""
    if not path.endswith(".html"):
        return False
    known = {read.path for read in facts.timeline.reads} | {write.path for write in facts.timeline.writes}
    return f"{path.removesuffix('.html')}.md" in known


def _only_declares(path: str) -> bool:
    """Editors are set up in Lua, and systems in Nix."""
    return not is_source(path) or path.endswith((".lua", ".nix"))


def _sets_up_tools(file: FileStanding) -> bool:
    if file.changes[-1].path_class == paths.LINT_SETTINGS or _IGNORE_LIST.fullmatch(paths.name_of(file.file.path)):
        return True
    if paths.name_of(file.file.path) == "pyproject.toml":
        return all(edit.exact and _is_in_tables_of_linters(edit) for edit in file.changes)
    if paths.name_of(file.file.path) != "package.json" or not all(edit.exact for edit in file.changes):
        return False
    net = Net.of(file.changes)
    added, removed = ({line.rstrip(",") for line in lines} for lines in (net.added, net.removed))
    return added != removed and all(map(_TASK_ENTRY.match, added ^ removed))


def _is_in_tables_of_linters(edit: Edit) -> bool:
    """Each changed line lies below such a heading, as far as its own hunk shows."""
    is_theirs = False
    for row in edit.rows:
        if row.startswith("@@") or row[1:].startswith("["):
            is_theirs = _LINTER_TABLE.match(row[1:]) is not None
        if row.startswith(("+", "-")) and row[1:].strip() and not is_theirs:
            return False
    return True


def _applies(executed: Executed, path: str) -> bool:
    """As `kubectl apply -f` and `docker compose up` do, unless it is a dry run."""
    command, words = executed.command, executed.command.arguments
    if command.program not in ("docker", "docker-compose", "kubectl"):
        return False
    action = next((word for word in words if word in _APPLIED_BY_DEFAULT), None)
    is_real = not command.elsewhere and not any(word.startswith("--dry-run") for word in words)
    if not (action and is_real):
        return False
    files = option_values(words, ("-f", "--file", "--filename")) or _APPLIED_BY_DEFAULT[action]
    return executed.exit_code == 0 and path in map(executed.path, files)


def _was_built_with(file: FileStanding, facts: Facts) -> bool:
    builds = _builds_that_read(file.file.path, facts)
    return checked_after(builds, file.file, file.changes[-1].at) is not None


def _builds_that_read(path: str, facts: Facts) -> list[Check]:
    name = paths.name_of(path)
    if name in _APP_SETTINGS:
        return [check for check in facts.checks if check.kind == "build"]
    if not _BUILD_SETTINGS.fullmatch(name) or _TEST_SETTINGS.search(name) or _PRODUCT.search(path):
        return []
    kinds = ("build", "typecheck") if name.endswith(".json") else ("build",)
    return [check for check in facts.checks if check.kind in kinds and check.languages <= {"javascript"}]


def _since_last_tested(file: FileStanding, facts: Facts) -> Sequence[Edit]:
    """Its changes after the last test, if that passed and reached it. Otherwise all of them."""
    earlier = between(facts.checks, START, file.changes[-1].at)
    last_test = next((check for check in reversed(earlier) if check.kind == "test" and check.counts), None)
    if last_test and tested_after([last_test], file.file, START):
        return between(file.changes, last_test.at)
    return file.changes


def _only_answers_a_linter(edits: Sequence[Edit], facts: Facts) -> bool:
    """They came between a lint's failure and its pass, with no new request between."""
    net = Net.of(edits)
    if not all(edit.exact for edit in edits) or net.added.total() + net.removed.total() > _MAX_LINT_FIX:
        return False
    first, last = edits[0], edits[-1]
    lint = next((each for each in reversed(between(facts.checks, START, first.at)) if each.counts), None)
    if not lint or lint.kind != "lint" or between(facts.timeline.prompts, lint.at, last.at):
        return False
    cleared = lint.clearings.completed
    return cleared is not None and cleared > last.at and is_in_file(lint, first.path)
