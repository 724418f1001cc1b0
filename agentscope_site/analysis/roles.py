"""What a path is: test, prose or code; sensitive or not; part of the project or not."""

import posixpath
import re
from itertools import accumulate
from typing import Literal

from pathspec import GitIgnoreSpec

from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import is_absolute

Role = Literal["code", "test", "prose"]

_TEST = re.compile(
    r"(^|/)(tests?|specs?|__tests__|testing|e2e|cypress|\w{1,30}[_-]tests?|[\w.]{1,60}\.\w{0,12}Tests?)/"
    r"|(^|/)(test_[^/]{0,200}|tests?\.\w+|conftest\.py)$|[._-](test|spec|cy|unittest)s?\.\w+$"
    r"|[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$|\.bats$"
)
# No test can speak for these, so pictures and the settings of editors and agents go with prose.
_PROSE = re.compile(
    r"\.(md|mdx|mdc|markdown|rst|adoc|txt|org|tex|png|jpe?g|gif|svg|webp|ico|pdf)$"
    r"|(^|/)(readme|licen[cs]e|notice|authors|changelog|changes|contributing|codeowners|copying|todo)$"
    r"|(^|/)\.(gitignore|gitkeep|mailmap|editorconfig|cursorrules|env\.example)$"
    r"|(^|/)\.(claude|codex|cursor|gemini|vscode|idea)/[^/]{0,100}\.(json|toml|xml)$|(^|/)ISSUE_TEMPLATE/"
    # The state that tools keep in a hidden folder.
    r"|^\.(?!github/|githooks/|husky/|git/|buildkite/|ci/)[\w-]{1,40}/(.{0,200}/)?([\w*-]{1,100}|[^/]{1,100}\.jsonl?)$",
    re.IGNORECASE,
)
_SOURCE = re.compile(
    r"\.(pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|gradle|cs|fs|swift|mm?|c|cc|cpp|h|hpp|rb|php|exs?"
    r"|erl|hs|ml|clj|lua|dart|zig|pl|r|jl|sh|bash|bats|ps1|sql|s?css|proto|tf|feature)$"
)
_SETTINGS = re.compile(r"\.(toml|ya?ml|json|ini|cfg|conf|mod|html|j2)$|(^|/)(Makefile|Dockerfile|Gemfile|justfile)$")
_CODE_AS_TEXT = re.compile(r"(requirements/?|constraints|CMakeLists)[^/]{0,40}\.txt$")
_CI = re.compile(
    r"(^|/)(\.github/workflows/|\.circleci/|\.buildkite/|\.husky/|\.githooks/|\.git/hooks/|Jenkinsfile$"
    r"|(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.pre-commit-config|\.?lefthook)\.ya?ml$)"
)
_SENSITIVE = {
    "CI or hooks": _CI,
    "authentication": re.compile(
        r"(^|[/_.-])([Oo]?[Aa]uth([nz2]|enticat(e|ion|or)|ori[sz]ation)?|[Ll]ogin|[Pp]ermissions?|rbac|jwt)[/_.A-Z-]"
    ),
    "a migration": re.compile(
        r"(^|/)((migrations?|migrate)/(.{0,200}/)?(V?\d|[^/]{0,200}\.sql$)|(alembic|migrations)/versions/)"
    ),
}
_TEMPORARY = re.compile(
    r"(/private)?(/tmp|/var/tmp|/var/folders|/dev|/proc)(/|$)|~/(tmp|\.cache|Library/Caches)/"
    r"|.{0,80}/AppData/Local/Temp/|[A-Za-z]:/(Temp|tmp)/"
)
_MACHINE = re.compile(r"(~|/root)/(\.[^/]|[^/]+$|Library/|Desktop/|Downloads/)|/(etc|usr(?!/src)|var(?!/www))/")
_GENERATED = re.compile(
    r"(^|/)(node_modules|__pycache__|\.git|\.?venv|\.tox|\.nox|\.\w{0,20}[_-]?cache|\.next|\.nuxt|\.turbo|\.gradle"
    r"|\.svelte-kit|\.terraform|\.?te?mp|\.?scratch|htmlcov|test-results|playwright-report|DerivedData)(/|$)"
    r"|^(build|dist|target|out|coverage|logs?)/|\.egg-info(/|$)"
    r"|(\.(log|out|err|tmp|bak|backup|orig|rej|pid|disabled|skip|old|py[co]|o|class|patch|diff|prof|coverage|DS_Store|tsbuildinfo)|\w~)$"
)
_BUILD_FOLDER = re.compile(
    r"(^|/)([._]?(build|dist|target|out|output|bin|obj|coverage|site|vendor|deps|Pods|env|logs?|cache|generated|gen"
    r"|artifacts|reports?|te?mp)([_-][\w*-]{0,30})?|cmake-build[\w-]{0,30}|\.eggs|\.nyc_output|\.hypothesis|\.vite"
    r"|\.dart_tool|\.angular|\.output|\.venv[\w.-]{1,20}|[\w.-]{1,40}[_-](te?mp|build|cache|output))(/|$)"
    r"|(\.lock|-lock\.(json|yaml))$"
)
_SCRATCH_NAME = re.compile(
    r"(^|[_.-])(repro\w{0,8}|debug|scratch|te?mp|verify|verification|playground)[_.\d-]", re.IGNORECASE
)


class Roles:
    def __init__(self, settings: TrustSettings) -> None:
        self._tests = GitIgnoreSpec.from_lines(settings.test_paths)
        self._prose = GitIgnoreSpec.from_lines(settings.prose_paths)
        self._sensitive = GitIgnoreSpec.from_lines(settings.sensitive_paths)

    def of(self, path: str) -> Role:
        if self._tests.match_file(path):
            return "test"
        if self._prose.match_file(path) or (_PROSE.search(path) and not _CODE_AS_TEXT.search(path)):
            return "prose"
        return "test" if _TEST.search(path) or path.rpartition("/")[2] in ("tests", "__tests__") else "code"

    def sensitivity(self, path: str) -> str | None:
        if self._sensitive.match_file(path):
            return "a path that the team marks as sensitive"
        if self.of(path) != "code":
            return None
        return next((area for area, pattern in _SENSITIVE.items() if pattern.search(path)), None)


def is_ci(path: str) -> bool:
    return _CI.search(path) is not None


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path) or _CODE_AS_TEXT.search(path))


def is_settings(path: str) -> bool:
    return _SETTINGS.search(path) is not None


def is_temporary(path: str) -> bool:
    return _TEMPORARY.match(path) is not None


def is_machine_file(path: str) -> bool:
    """Settings and notes of the user or the system, which belong to no project."""
    return _MACHINE.match(path) is not None


def is_outside(path: str) -> bool:
    return is_absolute(path) or path.split("/")[0] == ".."


def is_generated(path: str) -> bool:
    """Logs, caches, backups and build output."""
    return _GENERATED.search(path) is not None


def is_disposable(path: str) -> bool:
    """Whether deleting it loses only what a build or an install makes again."""
    if is_outside(path):
        return is_temporary(path) or is_generated(posixpath.basename(path))
    return (is_generated(path) and not path.endswith(".git")) or _BUILD_FOLDER.search(path) is not None


def has_scratch_name(path: str) -> bool:
    return _SCRATCH_NAME.search(posixpath.basename(path)) is not None


def with_folders(path: str) -> list[str]:
    """`a/b/c`, and the folders `a` and `a/b` that hold it."""
    return list(accumulate(path.split("/"), "{}/{}".format))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/") or (folder == "." and not is_outside(path))
