"""The programs that are checks. To add one, add a line."""

from dataclasses import dataclass, replace

from agentscope_site.analysis.terms import CheckKind


@dataclass(frozen=True)
class Tool:
    kind: CheckKind
    language: str
    selects: str = ""  # options that pick some tests
    excludes: str = ""  # options that leave some out
    valued: str = ""  # other options that take a value
    only_with: str = ""  # it is a check only with one of these words
    not_with: str = ""  # it is no check with one of these, nor with those in dry_runs.py
    folder: str = ""  # options that name the folder to run in
    package: str = ""  # options that name a package of the workspace, wherever that lies
    names: bool = False  # its operands pick tests by name, not by path
    silent: bool = False  # it prints nothing when all is well


_PYTEST = Tool(
    "test",
    "python",
    selects="-k -m",
    excludes="--deselect --ignore --ignore-glob",
    valued="-p -c -n -o -W -r --tb --maxfail --cov --cov-report --rootdir --timeout --durations --junitxml --ds "
    "--color --basetemp --dist --log-level",
    not_with="--co --fixtures --markers",
)
_UNITTEST = Tool(
    "test", "python", "-k --tag -p", "--exclude-tag", "-t --settings --parallel --verbosity -v --testrunner"
)
_JEST = Tool(
    "test",
    "javascript",
    selects="-t --testNamePattern -g --grep --test-name-pattern --filter",
    excludes="--testPathIgnorePatterns --exclude --grep-invert --test-skip-pattern",
    valued="-c --config --reporter --reporters -R -r --require --import --timeout --maxWorkers --workers --project",
    not_with="list --showConfig init --init",
)
_GO_TEST = Tool(
    "test",
    "go",
    selects="-run",
    excludes="-skip",
    valued="-tags -count -timeout -p -parallel -coverprofile -coverpkg "
    "-covermode -bench -benchtime -o -ldflags -cpu --format",
    not_with="-c",
    folder="-C",
)
_CARGO_TEST = Tool(
    "test",
    "rust",
    selects="--test --bin -E",
    package="-p --package",
    excludes="--skip --exclude",
    folder="--manifest-path",
    valued="--features -F --target -j --test-threads --profile --color",
    names=True,
)
_DOCKER_BUILD = Tool(
    "build",
    "",
    valued="-f --file -t --tag --target --platform --build-arg --progress --secret --env-file --profile -p",
)
_CHECK_MODE = "--check --check-only --dry-run --list-different --verify-no-changes"

# Keyed by the command's first words.
_TABLE: dict[str, Tool] = {
    "pytest, py.test": _PYTEST,
    "unittest, nose2, nosetests, manage.py test, django test, django-admin test, runtests.py, setup.py test": _UNITTEST,
    "doctest, behave, trial, hatch test, rye test": Tool("test", "python"),
    "tox, nox": Tool("test", "python", "-k", valued="-e -s -c", not_with="-l -a list"),
    "jest, jest.js, vitest, mocha, ava, tap, jasmine, karma start, playwright test, cypress run, ng test, "
    "react-scripts test, vp test, wdio run, bun test, deno test, node --test, tsx --test": _JEST,
    "go test, gotestsum, ginkgo": _GO_TEST,
    "cargo test, cargo t, cargo nextest run, cargo llvm-cov, cargo tarpaulin, cargo insta test, cargo hack test, "
    "cargo test-sbf, wasm-pack test": _CARGO_TEST,
    "dotnet test": Tool(
        "test", "dotnet", "--filter", "", "-c --configuration -f -v --verbosity --logger -l", not_with="-t"
    ),
    "rspec, rails test, cucumber": Tool(
        "test", "ruby", "-e --example -n --tag", valued="-f --format --seed -r", not_with="--dry-run"
    ),
    "phpunit, pest, paratest, artisan test": Tool(
        "test", "php", "--filter --group --testsuite", "--exclude-group", "-c --configuration"
    ),
    "ctest": Tool(
        "test", "c", "-R -L", "-E", "--test-dir -C -j --preset --timeout", not_with="-N", folder="--test-dir"
    ),
    "meson test": Tool("test", "c", valued="-C", names=True),
    "swift test, tuist test": Tool("test", "swift", "--filter", "--skip"),
    "mix test, mix precommit": Tool("test", "elixir", "--only", "--exclude"),
    "Invoke-Pester": Tool("test", "shell", "-TagFilter -FullNameFilter", valued="-Output -Configuration"),
    "shellspec": Tool("test", "shell", "-E --example --tag", valued="-f --format -s --shell"),
    "bats": Tool("test", "", "-f --filter --filter-tags", valued="-j --jobs -F --formatter"),
    "flutter test, dart test, dart run test": Tool("test", "dart", "--name --plain-name"),
    "zig test, zig build test": Tool("test", "zig"),
    "stack test, cabal test": Tool("test", "haskell"),
    "dune test, dune runtest": Tool("test", "ocaml"),
    "lein test": Tool("test", "jvm"),
    "rebar3 eunit, rebar3 ct, gleam test": Tool("test", "elixir"),
    "R CMD check": Tool("test", "r"),
    "terraform test, tofu test": Tool("test", "terraform"),
    "bazel test, bazelisk test, prove, busted, forge test, anchor test, hardhat test, dbt test, helm unittest": Tool(
        "test", ""
    ),
    "mypy, pyright, basedpyright, ty check, pyrefly check, pyre check": Tool(
        "typecheck", "python", valued="--config-file --python-version -p"
    ),
    "tsc, vue-tsc, tsgo": Tool("typecheck", "javascript", valued="-p --project", not_with="--init", silent=True),
    "svelte-check, astro check, deno check, flow check": Tool("typecheck", "javascript"),
    "cargo check": Tool("typecheck", "rust", valued="--features", package="-p --package", names=True),
    "phpstan, psalm": Tool("typecheck", "php", valued="-c -l --level"),
    "ruff check, pylint": Tool("lint", "python", valued="--select --ignore --config --output-format"),
    "flake8, pyflakes, pycodestyle": Tool("lint", "python", valued="--select --max-line-length", silent=True),
    "black, isort, ruff format": Tool("lint", "python", only_with=_CHECK_MODE),
    "eslint, stylelint": Tool("lint", "javascript", valued="-c --config --ext --max-warnings -f", silent=True),
    "oxlint, ultracite check, biome check, biome lint, biome ci, next lint, ng lint, deno lint": Tool(
        "lint", "javascript"
    ),
    "prettier, oxfmt": Tool("lint", "javascript", only_with=f"{_CHECK_MODE} -c"),
    "go vet, staticcheck": Tool("lint", "go", valued="-tags", silent=True),
    "golangci-lint run": Tool("lint", "go", valued="-c --config --timeout -E --enable --enable-only --build-tags"),
    "cargo clippy": Tool("lint", "rust", valued="--features -D -W -A", package="-p --package", names=True),
    "cargo deny check": Tool("lint", "rust", names=True),
    "cargo fmt": Tool("lint", "rust", only_with=_CHECK_MODE, silent=True),
    "dotnet format": Tool("lint", "dotnet", only_with=_CHECK_MODE),
    "rubocop, standardrb": Tool("lint", "ruby"),
    "phpcs": Tool("lint", "php"),
    "zizmor, goreleaser check, action-validator, check-jsonschema": Tool("lint", ""),
    "shellcheck, actionlint, yamllint, hadolint, markdownlint": Tool("lint", "", silent=True),
    "pre-commit run, prek run, swiftlint, ktlint, clang-tidy, mix credo, flutter analyze, dart analyze, "
    "terraform validate, helm lint": Tool("lint", ""),
    "go build": Tool("build", "go", valued="-o -tags -ldflags", silent=True),
    "cargo build, cargo b": Tool(
        "build", "rust", valued="--features --target --bin", package="-p --package", names=True
    ),
    "dotnet build, msbuild": Tool("build", "dotnet", valued="-c --configuration"),
    "py_compile, compileall": Tool("build", "python", silent=True),
    "uv build, poetry build, mkdocs build, sphinx-build": Tool("build", "python"),
    "vite build, next build, nuxt build, astro build, ng build, webpack, tsup": Tool("build", "javascript"),
    "cmake --build, meson compile": Tool("build", "c", valued="-C -j --target --config"),
    "gcc, g++, cc, c++, clang, clang++": Tool("build", "c", valued="-o -I -L", not_with="-E -v", silent=True),
    "javac": Tool("build", "jvm", valued="-d -cp -classpath", silent=True),
    "swift build": Tool("build", "swift"),
    "mix compile": Tool("build", "elixir"),
    "docker build, docker buildx build, podman build, docker compose build": _DOCKER_BUILD,
    "docker compose config": replace(_DOCKER_BUILD, kind="lint"),
    "bazel build, zig build, flutter build, stack build, cabal build, dune build": Tool("build", ""),
}
TOOLS = {name: tool for names, tool in _TABLE.items() for name in names.split(", ")}
FORMATTERS = {name for name, tool in TOOLS.items() if tool.only_with} | {
    "rustfmt",
    "gofmt",
    "goimports",
    "biome format",
    "ultracite fix",
}


@dataclass(frozen=True)
class TaskRunner:
    """Runs a task of the project's own, whose name tells its kind."""

    language: str = ""
    valued: str = ""
    folder: str = ""  # options that name the folder to run in
    selects: str = ""
    default: str = ""  # the task when none is named
    many: bool = False  # every operand is a task
    package: str = ""  # options that name a package of the workspace, wherever that lies
    finds_root: bool = False  # it runs a task in the project's folder, wherever it is started
    reports_failure: bool = False  # when a task fails, its last lines say so
    builtins: str = ""  # its own commands, which no task of that name replaces


_MANAGES_PACKAGES = "install add remove i view info ls why init create"
_NPM = TaskRunner("javascript", "--loglevel", "--prefix -C --dir --cwd", package="-w --workspace --filter -F")
_JUST = TaskRunner("", "-f --justfile", "-d --dir -C --cd", finds_root=True, reports_failure=True)
_TASK_TABLE: dict[str, TaskRunner] = {
    "lerna, vp, deno task, node --run": _NPM,
    "yarn": replace(_NPM, builtins=_MANAGES_PACKAGES),
    "npm": replace(_NPM, builtins=f"{_MANAGES_PACKAGES} ci"),
    "pnpm, bun": replace(_NPM, builtins=f"{_MANAGES_PACKAGES} ci", reports_failure=True),
    "turbo, nx": replace(_NPM, many=True),
    "make, gmake": TaskRunner("", "-f -j -I", "-C --directory", default="build", many=True, reports_failure=True),
    "just, task": _JUST,
    "mise": replace(_JUST, builtins=f"{_MANAGES_PACKAGES} tasks"),
    "mage, moon, devbox": TaskRunner(finds_root=True),
    "cargo xtask, cargo make": TaskRunner("rust"),
    "xcodebuild": TaskRunner(
        "swift", "-scheme -project -workspace -destination -configuration -sdk", default="build", many=True
    ),
    "ninja": TaskRunner("c", "-f -j -t", "-C", default="build", many=True),
    "runme": TaskRunner(many=True),
    "poe, invoke, inv, pdm, hatch, pixi": TaskRunner("python"),
    "rake": TaskRunner("ruby", default="test"),
    "rails": TaskRunner("ruby"),
    "composer": TaskRunner("php", builtins=f"{_MANAGES_PACKAGES} validate"),
    "mvn, mvnw": TaskRunner("jvm", "-f -P -s -T", selects="-Dtest -Dit.test", many=True, package="-pl --projects"),
    "gradle, gradlew, sbt, ant": TaskRunner("jvm", "-x --exclude-task --tests --console", "-p", "--tests", many=True),
}
TASK_RUNNERS = {name: runner for names, runner in _TASK_TABLE.items() for name in names.split(", ")}

# Words in a task's or a script's name. The first kind that matches wins.
TASK_WORDS: dict[CheckKind, set[str]] = {
    "typecheck": {"typecheck", "types", "type", "typing", "tsc", "mypy", "pyright"},
    "lint": {"lint", "linter", "vet", "clippy", "eslint", "ruff", "flake8", "rubocop", "checkstyle", "detekt"},
    "test": {"test", "tests", "spec", "specs", "e2e", "unittest", "runtests", "pytest", "jest", "vitest", "coverage"},
    "build": {"build", "compile", "assemble"},
}
# A task with such a name may do anything, so its output decides its kind.
VAGUE_WORDS = {"check", "checks", "ci", "verify", "validate", "precommit", "preflight", "qa", "all"}
# These make a task something else: `test:watch`, `generate-types`, `setup-test-db`.
OTHER_WORDS = {
    *("watch", "setup", "clean", "install", "gen", "generate", "seed", "serve", "dev", "prepare", "list"),
    *("data", "fixtures", "deps", "classes"),
}
FORMAT_WORDS = {"fmt", "format", "prettier", "spotless"}

# In the name of a task, a tag or a folder, these mark tests that run the whole program and that plain runs leave out.
END_TO_END_WORDS = {"integration", "e2e", "acceptance", "system", "smoke", "live", "playwright", "cypress"}

# For the runners that name themselves otherwise than their command.
SUMMARY_LANGUAGES = {
    **dict.fromkeys(("ruff", "sympy"), "python"),
    **dict.fromkeys(("node:test", "playwright", "biome", "vite"), "javascript"),
    **dict.fromkeys(("rustc", "rustfmt", "nextest"), "rust"),
    **dict.fromkeys(("maven", "surefire", "gradle"), "jvm"),
    **{"golangci-lint": "go", "minitest": "ruby", "exunit": "elixir", "testthat": "r", "pkg.test": "julia"},
}
