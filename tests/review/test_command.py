"""`review` as a command: its ranges, its sources of runs, its output and its exit codes."""

from pathlib import Path

import pytest

from agentscope_site.review.diff import MAX_PATCH
from tests.review.clones import PLAIN_TAX, ROUNDED_TAX, command


@pytest.fixture
def tested(clone):
    clone.agent().change().green().done()
    clone.commit()
    return clone


def test_it_needs_no_set_up(tested, monkeypatch):
    tested.sessions[0].write(Path.home() / ".claude/projects/shop")
    monkeypatch.chdir("src")
    result = command("review", "--fail-on", "warning")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0] == "passed  Tests passed after the last change to `src/tax.py`."
    assert "`pytest -q` at step 4 of run" in result.stdout


def test_a_session_that_went_on_is_read_again(tested):
    tested.sessions[0].write(Path.home() / ".claude/projects/shop")
    assert command("review").stdout.startswith("passed")
    tested.sessions[0].red().done().write(Path.home() / ".claude/projects/shop")
    assert command("review").stdout.startswith("failed")


def test_the_archive_branch_is_read(tested):
    remote = tested.folder.parent / "remote.git"
    tested.git("clone", "-q", "--bare", ".", str(remote))
    tested.git("remote", "add", "origin", str(remote))
    tested.git("config", "user.name", "Dev")
    tested.git("config", "user.email", "dev@example.com")
    published = command("publish", tested.sessions[0].write(tested.traces))
    assert published.exit_code == 0, published.output
    tested.git("fetch", "-q", "origin")
    assert command("review").stdout.startswith("passed")


def test_the_json_document(tested):
    review = tested.review()
    [run], [file] = review["runs"], review["files"]
    assert (review["base"], review["head"]) == tuple(tested.git("rev-parse", "main", "feature").split())
    assert (run["lines"], run["id"] in run["url"]) == (2, True)
    assert (file["lines"], file["run"]) == ({"changed": 2, "recorded": 2}, run["id"])
    assert file["step"].startswith("s-")
    assert (review["findings"], review["problems"]) == ([], [])


def test_it_says_which_lines_to_look_at(tested):
    tested.replace("src/tax.py", "RATE = 0.2", "RATE = 0.25")
    tested.commit()
    assert "2 of its 4 changed lines are in no recorded run: see line 3" in tested.run("review").stdout


@pytest.mark.parametrize(
    ("ending", "codes"),
    [("green", [0, 0, 0]), ("done", [0, 0, 1]), ("red", [0, 1, 1])],
    ids=["passed", "warning", "failed"],
)
def test_fail_on(clone, ending, codes):
    getattr(clone.agent().change(), ending)().done()
    clone.commit()
    options = [[], ["--fail-on", "failed"], ["--fail-on", "warning"]]
    assert [clone.run("review", *each).exit_code for each in options] == codes


def test_no_runs_pass_the_gate(clone):
    clone.replace("src/tax.py", PLAIN_TAX, ROUNDED_TAX)
    clone.commit()
    result = command("review", "--fail-on", "warning")
    assert (result.exit_code, result.stdout.split()[0]) == (0, "unassessed")


def test_a_trace_that_cannot_be_read_does_not_pass_the_gate(tested):
    (tested.traces / "job.json").write_text('{"messages": [{"role": "user", "cont')
    for _with_an_empty_and_a_filled_index in range(2):
        result = tested.run("review", "--fail-on", "failed")
        assert (result.exit_code, "job.json" in result.stderr) == (1, True)


def test_a_reason_is_given_once(clone):
    clone.agent().change().change_cart().done()
    clone.commit()
    text = clone.run("review").stdout
    assert ("no-verification" in text, text.count("no test ran")) == (False, 2)
    assert [each["rule"] for each in clone.review()["findings"]] == ["no-verification"]
    clone.agent("Run the tests").green().done()
    assert clone.run("review").stdout.count("`pytest -q` at step 2") == 1


def test_ranges(tested):
    tested.agent("Skip empty prices").change_cart().done()
    tested.commit()

    def paths(revisions):
        return sorted(file["path"] for file in tested.review(revisions)["files"])

    assert paths("main") == paths("main...feature") == ["src/cart.py", "src/tax.py"]
    assert paths("HEAD~1..") == ["src/cart.py"]
    assert paths("main..HEAD~1") == ["src/tax.py"]
    assert tested.review("main..HEAD~1")["status"] == "passed"
    assert tested.review("HEAD..HEAD")["verdict"] == "Nothing changed in this range."


def refusal(*arguments):
    result = command("review", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


@pytest.mark.parametrize("revisions", ["nowhere..HEAD", "main..nowhere", "nowhere"])
def test_a_bad_range(tested, revisions):
    assert "nowhere names no commit" in refusal(revisions)


def test_a_range_the_wrong_way_round(tested):
    assert "main..feature" in refusal("feature..main")


def test_unrelated_histories(tested):
    tested.git("checkout", "-q", "--orphan", "other")
    tested.commit()
    assert "no commit in common" in refusal()


def test_a_shallow_clone(tested, monkeypatch):
    tested.git("clone", "-q", "--depth=1", "--no-single-branch", tested.folder.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "git fetch --unshallow" in refusal("origin/main..HEAD")
    assert "git fetch --unshallow" in refusal("HEAD~1")


def test_a_clone_of_one_branch_is_not_compared_with_itself(tested, monkeypatch):
    tested.git("clone", "-q", "--depth=1", tested.folder.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "git fetch --unshallow" in refusal("--fail-on", "warning")


def test_no_repository(clone, monkeypatch):
    monkeypatch.chdir(clone.traces)
    assert "is not in a git repository" in refusal()


def test_no_commits(clone, monkeypatch):
    clone.git("init", "-q", "../empty")
    monkeypatch.chdir("../empty")
    assert "no commits yet" in refusal()


def test_uncommitted_changes_are_mentioned(tested):
    tested.replace("src/tax.py", "RATE = 0.2", "RATE = 0.25")
    assert "not committed" in tested.run("review").stderr


def test_binary_and_huge_files_are_named_and_skipped(tested):
    tested.write("logo.bin", b"\0\1\2")
    tested.write("prices.csv", "1,2\n" * (MAX_PATCH // 4))
    assert tested.judge() == ("passed", {"src/tax.py": "tested", "logo.bin": "exempt", "prices.csv": "exempt"})
    problems = {problem["path"]: problem["message"] for problem in tested.review()["problems"]}
    assert problems == {"logo.bin": "binary, so it was skipped", "prices.csv": "too large, so it was skipped"}


@pytest.mark.parametrize("content", ["x = 1\n" * (MAX_PATCH // 6), "x = 1\n".encode("utf-16")], ids=["huge", "binary"])
def test_source_code_that_was_skipped_does_not_pass(tested, content):
    tested.write("src/table.py", content)
    assert tested.judge() == ("warning", {"src/tax.py": "tested", "src/table.py": "unrecorded"})


def test_the_users_git_settings_change_nothing(tested):
    for setting in ("diff.noprefix", "diff.mnemonicPrefix", "diff.suppressBlankEmpty", "log.showSignature"):
        tested.git("config", setting, "true")
    tested.git("config", "color.ui", "always")
    assert tested.judge() == ("passed", {"src/tax.py": "tested"})


def test_control_characters_do_not_reach_the_terminal(clone):
    clone.agent("Round \x1b]0;it\x07").change().green("pytest -q # \x1b]0;it\x07").done()
    clone.commit()
    assert "\x1b" not in clone.run("review").stdout
