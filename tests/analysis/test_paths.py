"""Each path's class, and the edits that do not count."""

import pytest

from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Notice
from tests.analysis.runs import Story

CLASSES = {
    "code": "shop/price.py log/handler.go build/make.py coverage/report.py docs/conf.py .claude/hooks/guard.sh a.xyz",
    "test": "tests/a.py a_test.go src/a.spec.ts src/test/ATest.java conftest.py cart/testdata/a.md",
    "configuration": ".docker/Dockerfile pyproject.toml requirements.txt .github/workflows/ci.yml .golangci.yml",
    "prose": "README.md tests/README.md LICENSE logo.svg .gitignore .vscode/settings.json .planning/phases/5.1-fees",
    "generated": "uv.lock go.sum web/package-lock.json dist/a.js node_modules/a/b.js a.pb.go run.log build/a.json "
    "lcov.info",
    "scratch": "/tmp/a.py tmp/a.py a.py.bak",
    "outside": "../a.py /srv/other/a.py ~/.bashrc",
}


@pytest.mark.parametrize(("name", "path"), [(name, path) for name, paths in CLASSES.items() for path in paths.split()])
def test_class(name, path):
    assert Paths(TrustSettings()).classify(path).name == name


@pytest.mark.parametrize(
    ("story", "reason"),
    [
        (Story().edit("README.md"), "a document"),
        (Story().edit("uv.lock"), "a lock file"),
        (Story().edit("a.ts", "-f(a, b);\n+f(\n+  a,\n+  b,\n+);"), "only the layout changed"),
        (Story().edit("a.ts", " /**\n- * Old.\n+ * New.\n  */"), "only comments changed"),
        (Story().edit(diff=' def f():\n-    """Old."""\n+    """New."""'), "only comments changed"),
        (
            Story().edit("package.json", '-  "version": "1.0.0",\n+  "version": "1.0.1",'),
            "only the project's version number changed",
        ),
        (Story().shell("git checkout -- shop/price.py"), "only put back as Git has it"),
        (Story().edit().shell("git restore ."), "undone within the run"),
        (Story().create("look.py").shell("rm look.py"), "made for the run's own use"),
    ],
)
def test_an_edit_that_does_not_count_is_listed_with_its_reason(story, reason):
    analysis = story.analysis()
    assert (analysis.status, {each.reason for each in analysis.uncounted}) == ("unassessed", {reason})
    assert not any(file.needs_test for file in analysis.files)


@pytest.mark.parametrize(
    "story",
    [
        Story().edit("a.ts", '-f("http://a");\n+f("http://b");'),
        Story().edit("a.ts", '-f("a b");\n+f("ab");'),
        Story().edit("a.go", "-\t*p = 1\n+\t*p = 2"),
        Story().edit(diff="-    x = 1\n+x = 1"),
        Story().edit(diff="-check()\n delete()").edit(diff=" delete()\n+check()\n done()"),
        Story().edit().shell("git commit -am x").edit(diff="+y").shell("git restore ."),
        Story().edit().prompt("I committed that").shell("git restore ."),
        Story().edit("package.json", '-  "jest": "1.0.0",\n+  "jest": "2.0.0",'),
    ],
)
def test_a_look_alike_is_a_change(story):
    assert story.rules == {"no-verification"}


def test_a_file_that_was_only_restored_is_not_changed():
    analysis = Story().edit().green().shell("git checkout -- shop/cart.py").analysis()
    assert (analysis.score, [file.path for file in analysis.files]) == (100, ["shop/price.py"])


def test_calls_that_were_not_understood_leave_no_run_unassessed():
    notices = [Notice(message="?", hides_activity=True)]
    assert Story(notices=notices).say("Done.").rules == {"unread-activity"}
    assert Story(notices=notices).edit().green().rules == set()


def test_edits_and_commits_are_kept_for_a_review():
    story = Story().edit().shell("cat > a.py <<E\nx = 3\nE\nsed -i s/3/4/ a.py")
    analysis = story.shell("git commit -am x", "[fix/vat 1a2b3c4] x").shell("git log", "[main 5d6e7f8] y").analysis()
    assert [(edit.path, edit.added, edit.exact) for edit in analysis.edits] == [
        ("shop/price.py", ["x = 2"], True),
        ("a.py", ["x = 3"], True),
        ("a.py", ["4"], False),
    ]
    assert [(commit.hash, commit.branch) for commit in analysis.commits] == [("1a2b3c4", "fix/vat")]


@pytest.mark.parametrize(
    ("path", "rules"),
    [
        (".planning/phase-2/status.yaml", set()),
        ("paper/refs.bib", set()),
        ("config.example.yaml", set()),
        ("tax/.claude-plugin/plugin.json", set()),
        ("mise.toml", set()),
        ("mkdocs.yml", set()),
        ("docs/journeys/refund.feature", set()),
        ("nginx.conf.example", set()),
        ("docs/status.py", {"no-verification"}),
        ("config/status.yaml", {"no-verification"}),
    ],
)
def test_plans_and_examples_need_no_test(path, rules):
    assert Story().edit(path).rules == rules
