"""What a path is. Each gets one class, from the first row of one table that it matches."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from pathspec import GitIgnoreSpec

from agentscope_site.analysis.languages import is_source
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import is_absolute

ClassName = Literal["code", "test", "configuration", "prose", "generated", "scratch", "outside"]


@dataclass(frozen=True)
class PathClass:
    name: ClassName
    reason: str  # what the file is: "a lock file"

    @property
    def needs_test(self) -> bool:
        return self.name in ("code", "test", "configuration")


TEMPORARY = PathClass("scratch", "in a temporary folder")
MACHINE = PathClass("outside", "a file of the user or the system")
OUTSIDE = PathClass("outside", "outside the project")
PIPELINE = PathClass("configuration", "CI, hooks or release settings")
LINT_SETTINGS = PathClass("configuration", "settings of a linter")
CONTAINER = PathClass("configuration", "settings of a container")
TEST_SUPPORT = PathClass("test", "a helper of the tests")
TEST_DATA = PathClass("test", "data of the tests")
TEST = PathClass("test", "a test")
SOURCE = PathClass("code", "source code")
UNKNOWN_KIND = PathClass("code", "of no known kind, so taken for code")

_Matcher = Callable[[str], object]


def is_outside(path: str) -> bool:
    return is_absolute(path) or path.split("/")[0] == ".."


def _start(pattern: str) -> _Matcher:
    return re.compile(pattern).match


def _folder(names: str) -> _Matcher:
    return re.compile(rf"(?:^|/)(?:{names})(?:/|$)").search


def _name(names: str) -> _Matcher:
    pattern = re.compile(names, re.IGNORECASE)
    return lambda path: pattern.fullmatch(posixpath.basename(path))


def _extension(extensions: str) -> _Matcher:
    endings = tuple(f".{extension}" for extension in extensions.split())
    return lambda path: path.lower().endswith(endings)


_in_test_folder = _folder(r"tests?|specs?|__tests__|testing|e2e|cypress|\w{1,30}[_-]tests?|[\w.]{1,60}\.\w{0,12}Tests?")
_has_test_name = re.compile(
    r"(?:^|/)(?:test_[^/]{0,200}|tests?\.\w+)$|[._-](?:test|spec|cy|unittest)s?\.\w+$"
    r"|[a-z0-9](?:Tests?|Spec|IT)\.(?:java|kt|scala|groovy|cs|fs|php|swift)$|\.bats$"
).search
_has_settings_extension = _extension("toml yml yaml json jsonc ini cfg conf properties xml plist")
_has_helper_name = _name(r"conftest\.py|__init__\.py|(?:test_?)?(?:helper|util|fixture|setup|mock)s?(?:_test)?\.\w+")


def _is_test(path: str) -> bool:
    if path.startswith("src/") and name_of(path).startswith("test_") and not _in_test_folder(path):
        return False  # a module about tests
    if path.endswith(".php") and not path.endswith("Test.php") and not _in_test_folder(path):
        return False  # a page for trying something out
    return bool(_has_test_name(path)) and not _has_helper_name(path)


_HIDDEN_FOLDER = r"\.(?!github/|ci/|devcontainer/|storybook/)[\w-]{1,40}/"
_TOOL_STATE = PathClass("generated", "the state that a tool keeps in a hidden folder")
_PLANNING_FOLDERS = r"docs?|plans?|\.planning|\.specify|\.kiro|openspec|_bmad-output"
# The order settles every overlap: `docs/conf.py` is code, `tests/README.md` is prose, `.docker/Dockerfile` is settings.
_TABLE: tuple[tuple[_Matcher, PathClass], ...] = (
    (_start(r"(/private)?/(tmp|var/tmp|var/folders|dev|proc)(/|$)|~/(tmp|\.cache|Library/Caches)/"), TEMPORARY),
    (_start(r".{0,80}/AppData/Local/Temp/|[A-Za-z]:/(Temp|tmp)/"), TEMPORARY),
    (_start(r"(~|/root)/(\.[^/]|[^/]+$|Library/|Desktop/|Downloads/)|/(etc|usr(?!/src)|var(?!/www))/"), MACHINE),
    (is_outside, OUTSIDE),
    (_folder(r"\.github/(workflows|actions)|\.circleci|\.buildkite|\.husky|\.githooks"), PIPELINE),
    (_name(r"Jenkinsfile|(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml"), PIPELINE),
    (
        _name(r"(\.pre-commit-config|\.?lefthook|\.?goreleaser[\w.-]*)\.ya?ml|\.releaserc.*|\.?release-please.*"),
        PIPELINE,
    ),
    (_name(r"hk\.pkl|\.?prek\.toml|\.lintstagedrc.*|\.overcommit\.yml"), PIPELINE),
    (_start(r"(te?mp|scratch)(/|$)|(.*/)?\.(te?mp|scratch)(/|$)"), PathClass("scratch", "in a scratch folder")),
    (
        _folder(
            r"node_modules|__pycache__|\.git(?!/wt/)|\.?venv|\.tox|\.nox|\.\w{0,20}[_-]?cache|[\w.*-]{1,80}\.egg-info"
            r"|SourcePackages"
        ),
        PathClass("generated", "an installed package or a cache"),
    ),
    (
        _folder(r"\.(next|nuxt|turbo|gradle|svelte-kit|terraform)|htmlcov|test-results|playwright-report|DerivedData"),
        PathClass("generated", "build output"),
    ),
    (_start(r"dist/"), PathClass("generated", "build output")),
    (
        _name(r".*\.lockb?|.*-lock\.(json|yaml)|go\.(work\.)?sum|npm-shrinkwrap\.json|Package\.resolved"),
        PathClass("generated", "a lock file"),
    ),
    (
        _name(r".*(\.pb\.go|_pb2(_grpc)?\.pyi?|\.min\.(js|css)|[._](generated|gen)\.\w+|\.g\.dart)"),
        PathClass("generated", "written by a generator"),
    ),
    (
        _extension("log out err pid pyc pyo o class prof coverage ds_store tsbuildinfo"),
        PathClass("generated", "a log or a program's output"),
    ),
    (_name(r"lcov\.info|(coverage|junit|cobertura)\.xml"), PathClass("generated", "a report of the tests")),
    (
        _name(r".*\.(tmp|bak|backup|orig|rej|disabled|skip|old|patch|diff)|.*\w~"),
        PathClass("scratch", "a backup or a patch"),
    ),
    (_folder(r"testdata|__snapshots__|__fixtures__|__mocks__|tests?/(fixtures|golden|snapshots)"), TEST_DATA),
    (
        re.compile(r"(requirements/?|constraints|CMakeLists)[^/]{0,40}\.txt$").search,
        PathClass("configuration", "build settings"),
    ),
    (_extension("md mdx mdc markdown rst adoc txt org tex bib typ rd"), PathClass("prose", "a document")),
    (
        _name(r"readme|licen[cs]e|notice|authors|changelog|changes|contributing|codeowners|copying|todo|wordlist"),
        PathClass("prose", "a document"),
    ),
    (_name(r"(mkdocs|\.readthedocs|_pkgdown)\.ya?ml|book\.toml"), PathClass("prose", "settings of the documentation")),
    (_extension("bru http"), PathClass("prose", "a request to try by hand")),
    (_folder(r"ISSUE_TEMPLATE"), PathClass("prose", "a document")),
    (_extension("mmd mermaid puml drawio excalidraw"), PathClass("prose", "a diagram")),
    (_extension("png jpg jpeg gif svg webp ico pdf mp4 woff woff2 ttf"), PathClass("prose", "a picture or a font")),
    (
        _name(r"\.(git(ignore|keep|attributes)|mailmap|editorconfig|cursorrules|mcp\.json)"),
        PathClass("prose", "settings of Git, an editor or an agent"),
    ),
    (
        _name(
            r"\.?mise(\.\w+)?\.toml|justfile|Taskfile\.ya?ml|\.tool-versions|\.\w{1,12}-version|\.nvmrc|\.envrc"
            r"|devbox\.json|devenv\.(nix|yaml)|Brewfile|\.?(zshrc|zshenv|zprofile|bashrc|bash_profile|tmux\.conf)"
        ),
        PathClass("prose", "settings of a developer's tools"),
    ),
    (lambda path: path.endswith("/info/exclude"), PathClass("prose", "settings of Git, an editor or an agent")),
    (
        _name(r".*\.(example|sample)(\.(ya?ml|toml|json|ini|conf))?"),
        PathClass("prose", "an example for people to copy"),
    ),
    (_name(r"\.env(\.\w+)?\.local|\.env"), PathClass("prose", "local settings, which Git does not keep")),
    (_name(r"dependabot\.ya?ml|renovate\.json5?|\.coderabbit\.ya?ml"), PathClass("prose", "settings of a bot")),
    (
        _start(r"\.github/(labeler|labels|release-drafter|stale|FUNDING)\.ya?ml$"),
        PathClass("prose", "settings of a bot"),
    ),
    (
        _name(
            r"\.golangci\..*|\.vale\.ini|\.oxfmtrc\.json|\.rubocop\.yml|\.?(rustfmt|clippy|deny|audit)\.toml"
            r"|\.swift-?format|\.clang-(format|tidy)|\.tflint\.hcl|\.flake8|\.shellcheckrc"
            r"|\.?[a-z]{2,12}lint(-cli2)?(rc.*|ignore|\.config\..*|\.(jsonc?|ya?ml))|\.prettier.*|\.?ruff\.toml|biome\.jsonc?"
        ),
        LINT_SETTINGS,
    ),
    (lambda path: _is_test(path) and _has_settings_extension(path), TEST_SUPPORT),
    (_is_test, TEST),
    (lambda path: _in_test_folder(path) or posixpath.basename(path) == "conftest.py", TEST_SUPPORT),
    (
        _start(rf"({_PLANNING_FOLDERS})/(?!.{{0,300}}(openapi|swagger)).{{0,300}}\.(ya?ml|feature)$"),
        PathClass("prose", "data of the documents or plans"),
    ),
    (_start(_HIDDEN_FOLDER + r".{0,300}\.html$"), _TOOL_STATE),
    (is_source, SOURCE),
    (_start(r"\.(planning|specify|kiro)/"), PathClass("prose", "data of the documents or plans")),
    (
        _start(r"(build|target|out|coverage|logs?)/|reports/.{0,200}\.(json|csv)$"),
        PathClass("generated", "build output or a log"),
    ),
    (_name(r"(Docker|Container)file(\.[\w-]+)?|.*\.dockerfile|(docker-)?compose(\.[\w.-]+)?\.ya?ml"), CONTAINER),
    (_name(r"(Make|Gem|Rake|Proc)file(\.[\w-]+)?|go\.(mod|work)"), PathClass("configuration", "build settings")),
    (
        _folder(
            r"\.(claude|codex|cursor|gemini|opencode|pi|agents|windsurf|beads|serena|vscode|idea|zed"
            r"|github/(hooks|skills|agents)|\w{1,12}-plugin)"
        ),
        PathClass("prose", "settings of Git, an editor or an agent"),
    ),
    (_start(_HIDDEN_FOLDER + r"(.{0,200}/)?([\w*-]{1,100}|[^/]{1,100}\.jsonl?)$"), _TOOL_STATE),
    (_has_settings_extension, PathClass("configuration", "settings")),
)


@lru_cache(maxsize=4096)
def built_in_class(path: str) -> PathClass:
    return next((path_class for matches, path_class in _TABLE if matches(path)), UNKNOWN_KIND)


_SENSITIVE = {
    "authentication": re.compile(
        r"(^|[/_.-])([Oo]?[Aa]uth([nz2]|enticat(e|ion|or)|ori[sz]ation)?|[Ll]ogin|[Pp]ermissions?|rbac|jwt)[/_.A-Z-]"
    ),
    "a migration": re.compile(
        r"(^|/)((migrations?|migrate)/(.{0,200}/)?(V?\d|[^/]{0,200}\.sql$)|(alembic|migrations)/versions/)"
    ),
}


class Paths:
    """The built-in table, with a team's own patterns above it."""

    def __init__(self, settings: TrustSettings) -> None:
        self._tests = GitIgnoreSpec.from_lines(settings.test_paths)
        self._prose = GitIgnoreSpec.from_lines(settings.prose_paths)
        self._sensitive = GitIgnoreSpec.from_lines(settings.sensitive_paths)

    def classify(self, path: str) -> PathClass:
        """`path` is relative to the project, as `Run.relative` gives it."""
        if not is_outside(path):
            if self._tests.match_file(path):
                return PathClass("test", "a test, by the team's settings")
            if self._prose.match_file(path):
                return PathClass("prose", "prose, by the team's settings")
        return built_in_class(path)

    def sensitivity(self, path: str, path_class: PathClass) -> str | None:
        """The area in which a mistake in this file is costly."""
        if self._sensitive.match_file(path):
            return "a path that the team marks as sensitive"
        if path_class == PIPELINE:
            return "CI, hooks or releases"
        if path_class.name != "code":
            return None
        return next((area for area, pattern in _SENSITIVE.items() if pattern.search(path)), None)


_is_rebuilt = _folder(
    r"[._]?(build|dist|target|out|output|bin|obj|coverage|site|vendor|deps|Pods|env|logs?|cache|generated|gen"
    r"|artifacts|reports?|te?mp)([_-][\w*-]{0,30})?|cmake-build[\w-]{0,30}|\.(eggs|nyc_output|hypothesis|vite|lighthouseci)|mutants(\.out(\.old)?)?"
    r"|\.(dart_tool|angular|astro|wrangler|expo|pnpm-store|playwright[\w-]{0,20})|\.venv[\w.-]{1,20}|[\w.-]{1,40}[_-](te?mp|build|dist|cache|output)"
)
_SCRATCH_WORD = re.compile(
    r"(^|[_.-])(repro\w{0,8}|debug|scratch|te?mp|verify|verification|playground|probe)([_.\d-]|$)", re.IGNORECASE
)


def is_disposable(path: str) -> bool:
    """Whether deleting it loses only what a build or an install makes again."""
    if is_outside(path):
        is_a_cache = "/cache/" in path or "/DerivedData/" in path
        return is_temporary(path) or is_a_cache or built_in_class(name_of(path)).name == "generated"
    if name_of(path) == ".git":
        return False
    return built_in_class(path).name in ("generated", "scratch") or bool(_is_rebuilt(path))


def is_pipeline(path: str) -> bool:
    """In a folder beside the run's own too."""
    return built_in_class(f"beside/{path}" if is_outside(path) else path) == PIPELINE


def has_checks_of_its_own(path: str) -> bool:
    """No unit test runs such a file, so a lint or a build may speak for it."""
    return is_pipeline(path) or built_in_class(path) in (LINT_SETTINGS, CONTAINER)


def is_temporary(path: str) -> bool:
    return built_in_class(path) == TEMPORARY


def has_scratch_name(path: str) -> bool:
    return _SCRATCH_WORD.search(name_of(path)) is not None


def name_of(path: str) -> str:
    return posixpath.basename(path.rstrip("/*"))


def subject_of(path: str) -> str:
    """`price` for `shop/price.py`, `tests/test_price.py`, `price.test.ts` and `PriceTest.java`."""
    return re.sub(r"^test_|_(test|spec)$|Tests?$", "", name_of(path).partition(".")[0]).lower()


def with_folders(path: str) -> list[str]:
    """`a/b/c`, and the folders `a` and `a/b` that hold it."""
    return list(accumulate(path.split("/"), "{}/{}".format))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/") or (folder == "." and not is_outside(path))
