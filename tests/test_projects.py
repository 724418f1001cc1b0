import pytest

from agentscope_site.model import Origin, Run, Step, ToolCall
from agentscope_site.projects import Workplace, project_names


def run_in(cwd, *files, repository=None, branch=None):
    steps = [Step(id="s-1", kind="tool", tool=ToolCall(name="Read", kind="read", target=file)) for file in files]
    origin = Origin(repository=repository)
    return Run(id="ab" * 8, format="f", title="t", agent="a", cwd=cwd, branch=branch, origin=origin, steps=steps)


def names(*runs):
    return project_names([Workplace.of(run) for run in runs])


@pytest.mark.parametrize(
    "cwd",
    [
        "/srv/shop",
        "/srv/shop/.worktrees/2",
        "/srv/shop/.worktrees/ann/fix-tax",
        r"C:\shop\.claude\worktrees\calm-otter",
        "/srv/shop.worktrees/fix",
        "~/.worktrees/shop/fix",
        "~/worktrees/shop/fix",
        "~/.codex/worktrees/a1b2/shop",
        "~/.cursor/worktrees/shop/xyz",
        "~/conductor/workspaces/shop/oslo",
    ],
)
def test_a_work_tree_has_its_repositorys_name(cwd):
    assert run_in(cwd).project == "shop"


@pytest.mark.parametrize(
    ("cwd", "path", "expected"),
    [
        ("/r/.claude/worktrees/x", "/r/a.py", "a.py"),
        ("/r/.worktrees/ann/x", "/r/.worktrees/ann/x/a.py", "a.py"),
        ("/r", "/r/.worktrees/y/src/a.py", "src/a.py"),
        ("/r/.worktrees/x", "/rest/a.py", "/rest/a.py"),
        ("~/.worktrees/shop/x", "~/.bashrc", "~/.bashrc"),
        ("c:\\Work", "C:\\Work\\a.py", "a.py"),
        ("\\\\?\\C:\\Work", "/c/Work/a.py", "a.py"),
        ("/", "/a.py", "a.py"),
    ],
)
def test_a_file_has_one_name(cwd, path, expected):
    assert run_in(cwd).relative(path) == expected


def test_a_clone_is_named_by_any_run_that_knows_its_repository():
    assert names(run_in("/a/old-name", repository="acme/shop"), run_in("/a/old-name/.worktrees/1")) == ["shop", "shop"]


def test_a_folder_that_has_held_several_repositories_stands_for_none():
    runs = [run_in("/work", repository=name) for name in ("acme/shop", "acme/blog", None)]
    assert names(*runs) == ["shop", "blog", "work"]


def test_a_folder_named_after_its_branch_joins_the_project_with_its_files():
    known = [run_in("/a/shop", "src/tax.py", "src/app.py"), run_in("/a/blog", "src/app.py")]
    assert names(*known, run_in("/b/fix", "src/tax.py", "src/app.py", branch="ann/fix"))[-1] == "shop"
    assert names(*known, run_in("/b/fix", "src/app.py", branch="ann/fix"))[-1] == "fix"
    assert names(*known, run_in("/b/till", "src/tax.py", branch="ann/fix"))[-1] == "till"


def test_the_runs_in_one_repositorys_refs_are_one_project_unless_their_files_differ():
    usual = [run_in("/a/shop", "src/tax.py"), run_in("/a/shop")]
    runs = [*usual, run_in("/b/till", "src/tax.py"), run_in(None), run_in("/c/blog", "posts/a.md")]
    for run in runs:
        run.source = "git:.#entire/ab/cd/0/full.jsonl"
    assert names(*runs) == ["shop", "shop", "shop", "shop", "blog"]


@pytest.mark.parametrize(
    ("cwd", "path", "tree"),
    [
        ("/r", "a.py", ""),
        ("/r", ".worktrees/x/a.py", ".worktrees/x"),
        ("/r/.claude/worktrees/x", "a.py", ".claude/worktrees/x"),
        ("/r/.claude/worktrees/x", "../../../a.py", ""),
        (r"C:\r\.trees\x", r"C:\r\.trees\y\a.py", ".trees/y"),
    ],
)
def test_a_files_work_tree_is_known_beside_its_name(cwd, path, tree):
    run = run_in(cwd)
    assert (run.work_tree(path), run.relative(path)) == (tree, "a.py")
