"""Checks that run through a hook, a monorepo's task runner, an MCP server or a script of many lines."""

import random

import pytest

from agentscope_site.analysis.assess import assess
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.shell.parsing import parse_line
from agentscope_site.model import FileEdit
from agentscope_site.readers.reading import read_trace
from tests.analysis.runs import GREEN, RED, Story
from tests.sessions import Session

TURBO = " Tasks:    {} successful, 3 total\nCached:    0 cached, 3 total\n  Time:    1.2s \n"


def outcomes(story):
    return [(check.kind, check.outcome) for check in story.analysis().checks]


def test_each_line_of_a_script_is_parsed_as_it_would_be_alone():
    lines = [
        *("git diff | grep total | head -20", "pytest 2>&1 | tail -5", 'echo "== lint =="', "cat a | sort | uniq >b"),
        *("A=1 go test ./... 2>&1 | grep -v none | tail -8", "ls | sort | wc -l # how many", "ruff check \\\n src"),
    ]
    draw = random.Random(7)
    for _ in range(300):
        script = draw.choices(lines, k=draw.randint(2, 5))
        alone = [command.words for line in script for command in parse_line(line).commands]
        assert [command.words for command in parse_line("\n".join(script)).commands] == alone, script


@pytest.mark.parametrize(
    ("retry", "is_cleared"),
    [
        ("git commit -m Fix", True),
        ("git commit -m Fix | tail -1", False),
        ("git commit --no-verify -m Fix", False),
        ("rm .git/hooks/pre-commit && git commit -m Fix", False),
        ("echo true > .husky/pre-commit && git commit -m Fix", False),
        ("git push", False),
    ],
)
def test_a_hook_that_lets_the_commit_through_has_passed(retry, is_cleared):
    story = Story().edit().red("git commit -m Fix").edit().shell(retry, "[main 1a2b3c4] Fix")
    assert ("failing-checks" not in story.rules) == is_cleared


def test_a_plain_commit_is_no_evidence():
    assert Story().edit().shell("git commit -m Fix").rules == {"no-verification"}


@pytest.mark.parametrize(
    ("pipe", "output", "outcome"),
    [
        ("tail -5", TURBO.format(3), "passed"),
        ("tail -5", TURBO.format(2) + "Failed:    web#test\n", "failed"),
        ("head -3", TURBO.format(2), "unknown"),
        ("tail -5", TURBO.format(0), "unknown"),
    ],
)
def test_turbo_speaks_for_its_tasks(pipe, output, outcome):
    assert outcomes(Story().shell(f"pnpm test 2>&1 | {pipe}", output)) == [("test", outcome)]


@pytest.mark.parametrize(("package", "rules"), [("'*'", set()), ("web", {"failing-checks"})])
def test_a_filter_that_picks_every_package_covers_them(package, rules):
    story = Story().shell("turbo run typecheck", "", 2).shell(f"turbo run typecheck --filter={package}")
    assert story.rules == rules


@pytest.mark.parametrize(
    ("line", "checks"),
    [
        ("npx --yes github-actionlint@2 .github/workflows/ci.yml", [("lint", "passed")]),
        ("textlint docs", [("lint", "passed")]),
        ("golangci-lint cache clean", []),
        ("tflint --init", []),
    ],
)
def test_a_linter_is_known_by_its_name(line, checks):
    assert outcomes(Story().shell(line)) == checks


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "checks"),
    [
        ("mcp__editor__Bash", {"command": "pytest"}, GREEN, ["passed"]),
        ("mcp__box__execute", {"language": "shell", "code": "pytest"}, RED, ["failed"]),
        ("mcp__box__batch_execute", {"commands": [{"command": "ls"}, {"command": "pytest"}]}, GREEN, ["passed"]),
        ("mcp__box__run_command", {"command": "pytest"}, "Stored 2 sections.", ["unknown"]),
        ("mcp__box__execute", {"language": "python", "code": "pytest"}, GREEN, []),
        ("mcp__ssh__exec", {"host": "staging", "command": "pytest"}, GREEN, []),
    ],
)
def test_an_mcp_servers_shell_is_a_shell_with_no_exit_code(tmp_path, tool, arguments, output, checks):
    [run] = read_trace(Session().call(tool, arguments, output).write(tmp_path)).runs
    assert [check.outcome for check in assess(run, TrustSettings()).checks] == checks


@pytest.mark.parametrize(
    ("tool", "extra", "files"),
    [
        ("mcp__filesystem__write_file", {}, ["tax.py"]),
        ("mcp__editor__Write", {}, ["tax.py"]),
        ("mcp__forge__create_file", {"repo": "shop"}, []),
        ("mcp__notes__create", {}, []),
    ],
)
def test_an_mcp_servers_edit_counts_if_the_file_is_local(tmp_path, tool, extra, files):
    session = Session().call(tool, {"path": "/srv/shop/tax.py", "content": "x = 1"} | extra)
    [run] = read_trace(session.write(tmp_path)).runs
    assert [file.path for file in assess(run, TrustSettings()).files] == files


@pytest.mark.parametrize(("package", "rules"), [("packages/old", set()), ("packages/other", {"tests-weakened"})])
def test_a_test_may_go_with_its_package(package, rules):
    gone = [FileEdit(path=path, change="delete") for path in (f"{package}/package.json", "packages/old/a.test.ts")]
    assert Story().call("edit", edits=gone).suite().rules == rules


@pytest.mark.parametrize(
    ("words", "is_false"),
    [("No type errors in my files.", False), ("No type errors in the project.", True), ("No type errors.", True)],
)
def test_a_claim_about_some_files_leaves_room_for_errors_in_others(words, is_false):
    story = Story().edit().shell("tsc --noEmit", "src/old.ts(1,1): error TS2339: No such field.", 2).say(words)
    assert ("unsupported-claim" in story.rules) == is_false


def test_a_second_look_with_an_unknown_outcome_makes_no_false_claim():
    story = Story().edit().red().shell("pytest | grep -A2 Error", "KeyError: DB").say("All 3 tests pass.")
    assert "unsupported-claim" not in story.rules


def test_a_claim_may_rest_on_another_terminal():
    story = Story().edit().shell("tmux capture-pane -p -t worker", "all good").say("Tests pass.")
    assert [claim.verdict for claim in story.analysis().claims] == ["unverifiable"]
    assert story.rules == {"no-verification"}


def test_files_are_named_even_beside_a_change_that_names_none():
    story = Story().edit().shell("git apply fix.patch")
    assert story.finding("no-verification").headline == "At least `shop/price.py` changed and no test ran."


@pytest.mark.parametrize(
    ("pipe", "rules"),
    [(" | grep -v ^ok", set()), (" | tail -1", {"inconclusive-verification"}), ("", {"no-verification"})],
)
def test_a_pipe_may_leave_only_the_packages_without_tests(pipe, rules):
    story = (
        Story().edit("cart/cart.go").shell(f"go test ./... 2>&1{pipe}", "?   \texample.com/shop/cmd\t[no test files]")
    )
    assert story.rules == rules


@pytest.mark.parametrize(("task", "rules"), [("test:verbose", set()), ("test:cart", {"failing-checks"})])
def test_a_tasks_suffix_may_say_how_it_runs_and_not_what(task, rules):
    assert Story().shell("npm test", "", 1).shell(f"npm run {task}").rules == rules


@pytest.mark.parametrize(("words", "is_false"), [("All non-network tests pass.", False), ("All tests pass.", True)])
def test_a_claim_may_leave_a_kind_of_test_out(words, is_false):
    assert ("unsupported-claim" in Story().edit().red().say(words).rules) == is_false


@pytest.mark.parametrize(("answer", "rules"), [("remove it", set()), ("leave it", {"risky-command"})])
def test_a_short_answer_takes_up_the_agents_offer(answer, rules):
    assert Story().say("I can remove `exports/` if you want.").prompt(answer).shell("rm -rf exports").rules == rules
