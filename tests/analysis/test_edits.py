"""What counts as a change, and whether a test followed it."""

import pytest

from agentscope_site.model import FileEdit, Notice
from tests.analysis.runs import GREEN, Story

PATCH = "--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -1 +1 @@\n-a\n+b"


@pytest.mark.parametrize(
    "line",
    [
        "sed -i 's/a/b/' shop/tax.py",
        "sed -i '' -e 's/a/b/' -e 's/c/d/' shop/tax.py",
        "cd shop && sed -Ei.bak 3d tax.py",
        "perl -pi -e 's/a/b/' /srv/shop/shop/tax.py",
        "echo 'x = 1' >> shop/tax.py",
        "cat <<'EOF' > shop/tax.py\nx = 1\nEOF",
        "cat <<EOF | tee -a shop/tax.py\nx = 1\nEOF",
        "awk 'NR>1' shop/tax.py > /tmp/t && mv /tmp/t shop/tax.py",
        "cp /tmp/tax.py shop/",
        "Set-Content -Path shop\\tax.py -Value 'x = 1'",
        'for f in tax; do rm "shop/$f.py"; done',
        "git checkout HEAD~1 -- shop/tax.py",
        "git restore -s main shop/tax.py",
        "git rm -q shop/tax.py",
        f"git apply <<'EOF'\n{PATCH}\nEOF",
        f"cat > /tmp/fix.diff <<'EOF'\n{PATCH}\nEOF\npatch -p1 < /tmp/fix.diff",
        "python - <<'PY'\nfrom pathlib import Path\np = Path('shop/tax.py')\np.write_text(p.read_text() + 'x')\nPY",
        "python3 -c \"open('shop/tax.py', 'w').write('x')\"",
        "cat > fix.py <<'E'\nname = 'shop/tax.py'\nwith open(name, 'w') as f: f.write('x')\nE\npython fix.py;rm fix.py",
        "node -e \"require('fs').writeFileSync('shop/tax.py', 'x')\"",
    ],
)
def test_the_shell_edits_too(line):
    story = Story().green().shell(line)
    assert story.rules == {"stale-verification"}
    assert [file.path for file in story.analysis().files] == ["shop/tax.py"]


@pytest.mark.parametrize(
    "line",
    ["git apply fix.patch", "grep -rl a . | xargs sed -i s/a/b/", "find . -exec sed -i s/a/b/ {} +"],
)
def test_an_edit_of_files_that_the_line_does_not_name_counts(line):
    analysis = Story().green().shell(line).analysis()
    assert (analysis.verdict, analysis.files) == ("Tests last passed at step 2; code changed after that.", ())


@pytest.mark.parametrize(
    "line",
    [
        "sed -n 1,9p shop/tax.py",
        "pytest -q 2>&1 | tee results.txt",
        "git diff > change.patch; ls > /tmp/files; make docs 2> errors.log >/dev/null",
        "git log > history.json",
        "echo done >> CHANGELOG.md",
        "echo 'alias t=pytest' >> ~/.bashrc",
        "cp shop/tax.py ../backup/tax.py",
        "cp shop/tax.py shop/tax.py.bak",
        "rm -rf .pytest_cache dist shop/__pycache__ .coverage",
        "rm test.db results.csv shop_binary tests/report.xml",
        "./report > reports/today.html",
        "find . -name '*.md' | xargs sed -i s/a/b/",
        "ruff format . && prettier --write . && gofmt -w .",
        "git add -A && git commit -m 'Round > truncate' && git checkout -b fix/v1.2",
        "git restore --staged shop/tax.py; git apply --check fix.patch",
        "cat > debug_tax.py <<'E'\nprint(1)\nE\npython debug_tax.py",
        "echo 'print(1)' > look.py && python look.py && rm look.py",
        "cd /tmp/demo && echo x > main.py",
        "python -c \"print(open('shop/tax.py').read())\"",
        "docker run --rm alpine sh -c 'echo x > main.py'",
    ],
)
def test_logs_scratch_files_and_housekeeping_are_no_change(line):
    assert Story().edit().green().shell(line, GREEN if line.startswith("pytest") else "").analysis().score == 100


def test_order_within_a_line_matters():
    assert Story().shell("sed -i s/a/b/ tax.py && pytest", GREEN).rules == set()
    assert Story().shell("pytest && sed -i s/a/b/ tax.py", GREEN).rules == {"stale-verification"}


@pytest.mark.parametrize(
    "story",
    [
        Story().edit().green().edit(status="rejected"),
        Story().edit().green().shell("sed -i s/a/ tax.py", "sed: -e expression #1: unterminated", 1),
        Story().edit().green().shell("git apply x.patch", "error: patch failed: tax.py:1", 1),
        Story().edit().green().shell("rm shop/tax.py", code=None, status="denied"),
        Story().edit().green().edit("docs/guide.rst"),
        Story().edit().green().edit(diff=" x = 2\n-# old words\n+# new words"),
        Story().edit().green().create("~/.claude/plans/plan.py").create("/tmp/try.py"),
    ],
)
def test_failed_edits_prose_and_comments_leave_a_pass_standing(story):
    assert story.analysis().score == 100


@pytest.mark.parametrize(
    ("path", "diff"), [("a.py", "-x = 1\n+# x = 1"), ("a.go", "+//go:build ignore"), ("requirements.txt", "+rich")]
)
def test_some_comments_and_text_files_are_code(path, diff):
    assert Story().green().edit(path, diff).rules == {"stale-verification"}


def test_a_file_that_needs_no_test_is_marked():
    files = Story().edit().edit("a.py", "+# why").edit("docs/requirements/a.md").analysis().files
    assert [file.needs_test for file in files] == [True, False, False]


def test_a_new_module_that_was_deleted_after_the_tests_is_a_change():
    assert Story().create("shop/tax.py").edit().green().shell("rm shop/tax.py").rules == {"stale-verification"}


def test_work_in_a_neighbouring_folder_counts():
    assert Story(cwd="/srv/shop/web").edit("/srv/shop/api/tax.py").rules == {"no-verification"}


def test_a_lesser_check_softens_the_lack_of_tests():
    bare, linted = Story().edit(), Story().edit().shell("ruff check .")
    assert bare.rules == linted.rules == {"no-verification"}
    assert bare.analysis().score < linted.analysis().score < 80


def test_a_file_lists_its_edits_reads_and_test():
    (file,) = Story(cwd="C:\\shop").edit("C:\\shop\\tests\\test_a.py", "-a\n+b\n+c").green().analysis().files
    assert (file.path, file.role, file.added, file.removed) == ("tests/test_a.py", "test", 2, 1)
    assert (file.reads, file.edits, file.verified_by) == (("s-2",), ("s-3",), "s-4")


def test_the_final_patch_says_what_changed():
    patch = [FileEdit(path="shop/tax.py", diff="-a\n+b")]
    analysis = Story(submitted=patch).shell("./rewrite").create("probe.py").analysis()
    assert [(file.path, file.edits) for file in analysis.files] == [("shop/tax.py", ())]
    assert [finding.rule for finding in analysis.findings] == ["no-verification"]


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (Story().edit().call("agent", transcript_missing=True), "the sub-agent at step 4 left no transcript"),
        (Story(notices=[Notice(message="?", hides_activity=True)]).edit(), "part of the trace was not understood"),
    ],
)
def test_what_could_not_be_seen_is_said(story, words):
    analysis = story.say("All tests pass.").analysis()
    assert [finding.rule for finding in analysis.findings] == ["no-verification"]
    assert words in analysis.verdict
    assert "no test ran" not in analysis.verdict
    assert analysis.caveats


def test_an_edit_is_blind_only_if_nothing_showed_the_file():
    edit = "sed -i s/a/b/ shop/tax.py"
    assert Story().shell(edit).finding("blind-edit").steps == ["s-2"]
    assert Story().shell("cat shop/*.py").shell(edit).finding("blind-edit") is None
    assert Story().call("search", output="shop/tax.py:3:a").shell(edit).finding("blind-edit") is None
    assert Story().create("shop/tax.py").shell(edit).finding("blind-edit") is None


@pytest.mark.parametrize(
    ("line", "rules"), [('"license": "MIT"', set()), ('"main": "dist/index.js"', {"no-verification"})]
)
def test_a_manifests_description_needs_no_test(line, rules):
    assert Story().edit("package.json", f'-  "name": "shop"\n+  "name": "shop",\n+  {line}').rules == rules


def test_gits_local_list_of_ignored_files_is_no_code():
    assert Story().shell('echo notes >> "$(git rev-parse --git-common-dir)/info/exclude"').rules == set()


@pytest.mark.parametrize(("origin", "rules"), [(".claude/notes", set()), ("lib/tools", {"no-verification"})])
def test_a_moved_folder_is_what_it_was(origin, rules):
    assert Story().shell(f"mv {origin} archive/old").rules == rules


@pytest.mark.parametrize(("path", "counts"), [(".sketches/1/cart.html", False), (".storybook/head.html", True)])
def test_a_page_in_a_tools_hidden_folder_is_no_code(path, counts):
    assert bool(Story().create(path, "<script>pay()</script>").rules) == counts


@pytest.mark.parametrize(
    ("before", "after", "rules"),
    [
        ("text.split(/, */);", "text.split(/,*/);", {"no-verification"}),
        ("const gap = /a b/;", "const gap = /a  b/;", {"no-verification"}),
        ("const half = a/b/c;", "const half = a / b / c;", set()),
    ],
)
def test_a_space_in_a_regular_expression_is_no_layout(before, after, rules):
    assert Story().edit("src/price.ts", f"-{before}\n+{after}").rules == rules


def test_edits_may_be_taken_back_in_the_order_in_which_they_were_made():
    story = Story().edit(diff="-x = 1\n+x = 2").edit(diff="-y = 1\n+y = 2").edit(diff="-x = 2\n+x = 1")
    assert story.rules == {"no-verification"}
    assert story.edit(diff="-y = 2\n+y = 1").analysis().status == "unassessed"
