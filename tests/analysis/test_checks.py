"""Which commands are checks, and how they came out."""

import pytest

from tests.analysis.runs import GO_GREEN, GO_RED, GREEN, JEST_GREEN, JEST_RED, RED, Story


def checks(line, output="", code=0, **fields):
    return Story().shell(line, output, code, **fields).analysis().checks


KINDS = {
    "test": """pytest -q
        cd api && FOO=1 timeout -s KILL 60 uv run --with hypothesis python -W ignore -m pytest -x
        PY=.venv/bin/python; $PY -m pytest
        "$HOME/venv/bin/pytest" tests
        .venv\\Scripts\\python.exe -m pytest
        bash -lc 'cd web && npx --yes jest --ci'
        (cd web; pnpm --filter shop test)
        docker run --rm -v "$PWD":/app -w /app python:3.12 pytest
        docker compose -f ci.yml run --rm web sh -c "python manage.py test shop"
        env GOCACHE=/tmp/go go test ./...
        cargo +nightly nextest run
        time make -j4 test
        make check
        just test-unit
        mise run test:ci
        mise exec node@22 -- npm t
        yarn workspace shop test
        yarn vitest run
        npm run test:e2e -- --headed
        bun test
        node test/price.test.js
        node --experimental-strip-types --test
        ./gradlew :app:testDebugUnitTest
        ./mvnw -q clean verify
        mvn -B -V verify
        node --run test
        bundle exec rspec spec/price_spec.rb
        bin/rails test
        php artisan test
        vendor/bin/phpunit
        dotnet test Shop.sln
        ctest --test-dir build
        coverage run --source shop -m unittest discover
        ./tests/runtests.py forms_tests
        bash scripts/run_tests.sh
        tox -e py312
        out=$(pytest -q)
        for part in cart; do pytest tests/$part; done
        xcodebuild -scheme Shop test""",
    "typecheck": "mypy shop\nnpx tsc --noEmit\nnpm run type-check\ncargo check\ntox -e mypy",
    "lint": "ruff check .\nuvx ruff@0.12 format --check\nnpm run lint:fix\ngo vet ./...\npre-commit run -a\nmake lint",
    "build": "go build ./...\nnpm run build\nmake\nmvn package -DskipTests\ngradle build -x test\ncargo test --no-run",
}


@pytest.mark.parametrize(
    ("kind", "line"), [(kind, line.strip()) for kind, lines in KINDS.items() for line in lines.split("\n")]
)
def test_a_check_is_found_through_whatever_wraps_it(kind, line):
    assert [(check.kind, check.outcome) for check in checks(line)] == [(kind, "passed")]


@pytest.mark.parametrize(
    "line",
    [
        "pip install pytest && grep -rn pytest .",
        "echo 'run pytest' # pytest",
        "git commit -m \"$(cat <<'EOF'\npytest\nEOF\n)\"",
        "cat > run.sh <<EOF\npytest\nEOF",
        "which pytest; command -v jest; pytest --version",
        "pytest --collect-only -q",
        "test -f setup.py",
        "npm ci",
        "npm install --save-dev jest",
        "npm run dev",
        "make -n test",
        "make clean-test",
        "ruff format .",
        "mise run fmt",
        "/tmp/shop-test enable",
        "./shop-test enable",
        "python test_probe.py",
        "cat old.log",
        "f() { pytest; }",
    ],
)
def test_a_mention_is_no_check(line):
    assert checks(line, GREEN if line.startswith("cat") else "") == ()


@pytest.mark.parametrize(
    ("line", "output", "code", "outcomes"),
    [
        ("pytest | tail -3", RED, 0, "failed"),
        ("pytest | tail -3", GREEN, 0, "passed"),
        ("pytest | head -2", "collecting", 0, "unknown"),
        ("pytest || true", "", 0, "unknown"),
        ("pytest; echo done", "done", 0, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("! pytest", "", 0, "unknown"),
        ("pytest >/dev/null || exit 1; echo done", "done", 0, "passed"),
        ("set -euo pipefail\npytest | cat\necho done", "done", 0, "passed"),
        ("set -o pipefail; pytest | tail -1", "", 1, "failed"),
        ("bash -o pipefail -c 'pytest | tail -1'", "", 1, "failed"),
        ('pytest >/dev/null; echo "exit: $?"', "exit: 1", 0, "failed"),
        ("./prepare && pytest >/dev/null; echo $?", "1", 0, "unknown"),
        ("ruff check -q && pytest >/dev/null; echo $?", "0", 0, "passed passed"),
        ("./gradlew test | tail -3", "BUILD SUCCESSFUL in 4s\n4 actionable tasks: 4 executed", 0, "passed"),
        ('pytest | tail -0; echo "rc=${PIPESTATUS[0]}"', "rc=0", 0, "passed"),
        ("pytest > log; rc=$?; wc -l log; exit $rc", "3 log", 1, "failed"),
        ("make test >/dev/null && echo GOOD || echo BAD", "GOOD", 0, "passed"),
        ("make test >/dev/null && echo GOOD || echo BAD", "BAD", 0, "failed"),
        ("if make test >/dev/null; then echo GOOD; fi", "GOOD", 0, "passed"),
        ("pytest > out.log 2>&1; tail -3 out.log", RED, 0, "failed"),
        ("pytest && git push", GREEN + "\nrejected", 1, "passed"),
        ("pytest | grep FAILED", "", 1, "unknown"),
        ("./prepare && pytest", "boom", 1, "unknown"),
        ("cd api && sed -i s/a/b/ x.py && pytest", "Segmentation fault", 2, "failed"),
        ("cd nope && pytest", "bash: line 1: cd: nope: No such file or directory", 1, ""),
        ("ruff check . && pytest", "a.py:1:1: F401 unused\nFound 1 error.", 1, "failed"),
        ("ruff check . && pytest", RED, 1, "passed failed"),
        ("ruff check . && pytest | tail", GREEN, 0, "passed passed"),
        ("pytest a; pytest b", RED + "\n" + GREEN, 0, "failed passed"),
        ("pytest; npm test", GREEN + "\n" + JEST_RED, 1, "passed failed"),
        ("pytest || python -m pytest", "bash: pytest: command not found\n" + GREEN, 0, "passed"),
        ("pytest || python -m pytest", GREEN, 0, "passed"),
        ("go test ./... 2>&1 | tail -2", GO_GREEN, 0, "passed"),
        ("go test ./... 2>&1 | head -2", GO_GREEN, 0, "unknown"),
        ("go test ./... 2>&1 | head -50", GO_GREEN, 0, "passed"),
        ("go test ./... | grep ^ok", GO_GREEN, 0, "unknown"),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_GREEN, 0, "passed"),
        ("go test ./cart; go test ./price; echo done", GO_GREEN, 0, "passed passed"),
        ("go test ./... | tail", GO_RED, 0, "failed"),
        ("npx tsc --noEmit 2>&1 | head", "", 0, "passed"),
        ("npm test", JEST_GREEN + "\nsomething else broke", 1, "failed"),
        ("timeout 5 pytest", "..", 124, "unknown"),
        (
            "python - <<'PY' 2>&1 | tail -3\nimport unittest\nPY",
            "Ran 2 tests in 0.1s\n\nFAILED (errors=1)",
            0,
            "failed",
        ),
        ("./scripts/everything.sh", GREEN, 0, "passed"),
        ("python -c 'import pytest; pytest.main()'", RED, 0, "failed"),
    ],
)
def test_outcome(line, output, code, outcomes):
    assert [check.outcome for check in checks(line, output, code)] == outcomes.split()


@pytest.mark.parametrize(
    ("line", "output", "code", "fields"),
    [
        ("pytest", "bash: pytest: command not found", 127, {}),
        ("python -m pytest | tail", "/usr/bin/python3: No module named pytest", 0, {}),
        ("npm test", 'npm error Missing script: "test"', 1, {}),
        (
            "npm test",
            '> shop@1.0.0 test\n> echo "Error: no test specified" && exit 1\n\nError: no test specified',
            1,
            {},
        ),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", 2, {}),
        ("pytest -k nope", "4 deselected in 0.01s", 5, {}),
        ("pytest tests/nope.py", "ERROR: file or directory not found: tests/nope.py", 4, {}),
        ("go test -run Nope ./...", "ok  \texample.com/shop\t0.01s [no tests to run]", 0, {}),
        ("pytest", "The user said no", None, {"status": "denied"}),
        (
            "python -m unittest forms",
            "ERROR: forms (unittest.loader._FailedTest.forms)\nModuleNotFoundError: No module named 'forms'\n\n"
            "Ran 1 test in 0.000s\n\nFAILED (errors=1)",
            1,
            {},
        ),
    ],
)
def test_a_check_that_ran_nothing_is_no_evidence_either_way(line, output, code, fields):
    assert Story().edit().shell(line, output, code, **fields).rules == {"no-verification"}


def test_the_check_is_named_without_the_rest_of_its_line():
    (check,) = checks("cd api && export KEY=1 && uv run pytest -q 2>&1 | tail -5; git status", RED)
    assert (check.command, check.passed, check.failed) == ("uv run pytest -q", 3, 1)
    assert check.failed_tests == ("tests/test_price.py::test_half",)


def test_a_vague_task_takes_its_kind_from_its_output():
    assert [check.kind for check in checks("npm run check", JEST_GREEN)] == ["test"]


def test_a_log_that_is_read_later_gives_the_outcome():
    story = Story().edit().shell("pytest > /tmp/run.log 2>&1 &").shell("sleep 9; tail -3 /tmp/run.log", RED)
    assert story.rules == {"failing-checks"}


def test_a_label_that_only_repeats_the_exit_code_makes_no_check():
    assert Story().shell("echo hi", "hi", declared_outcome="passed").analysis().status == "unassessed"
    assert checks("node server.js", declared_outcome="passed") == ()


def test_any_command_that_is_labelled_a_failed_test_counts_until_it_passes():
    story = Story().shell("./gate --all", "boom", 7, declared_outcome="failed")
    assert story.shell("echo hi", "hi", declared_outcome="passed").rules == {"failing-checks"}
    assert story.shell("./gate --all", declared_outcome="passed").analysis().score == 100


def test_a_label_stands_in_for_a_missing_exit_code():
    assert [check.outcome for check in checks("npm test", "done", None, declared_outcome="failed")] == ["failed"]
    assert Story().edit().call("other", declared_outcome="passed").rules == set()


def test_a_format_without_exit_codes_says_so():
    analysis = Story().edit().shell("make test", "done", None).say("Tests pass.").analysis()
    assert [finding.rule for finding in analysis.findings] == ["inconclusive-verification"]
    assert "records no exit code" in analysis.findings[0].message
    assert analysis.claims[0].verdict == "unverifiable"


@pytest.mark.parametrize(
    "line", ["( " * 500 + "pytest" + " )" * 500, "true && " * 2000 + "pytest", "echo '" + "x" * 99_000, "if then fi )"]
)
def test_a_line_past_the_limits_is_reported(line):
    assert "only partly understood" in Story().shell(line).analysis().caveats[0]
