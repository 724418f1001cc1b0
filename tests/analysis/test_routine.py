"""Which untested changes are routine, and one finding for each cause."""

import pytest

from tests.analysis.runs import JEST_GREEN, Story

CARD = "src/Card.tsx"
LINT_RED = "shop/price.py:1:1: F401 `os` imported but unused\nFound 1 error."


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("web/site.css", "-  color: red;\n+  color: blue;"),
        (CARD, '-<Button className="p-2" onClick={pay}>\n+<Button className="p-4" onClick={pay}>'),
        (CARD, '+<p className="note">Prices include tax</p>'),
        ("src/Card.vue", " <style scoped>\n-.card { top: 0 }\n+.card { top: 1px }\n </style>"),
        ("docs/.vitepress/config.mts", "+outline: [2, 4],"),
        (CARD, "-<Card style={{ gap: 2 }} />\n+<Card style={{ gap: 4 }} />"),
        (".swiftformat", "+--indent 2"),
        (".prettierignore", "+vendor"),
        ("pyproject.toml", '@@ -6 +6 @@\n [tool.ruff.lint]\n-ignore = ["D202"]\n+ignore = []'),
        ("docs/astro.config.mjs", "+lastUpdated: true,"),
        ("demo/card-demo.tsx", "-<Card net={1} />\n+<Card net={2} />"),
        ("src/Card.stories.ts", "-args: { net: 1 }\n+args: { net: 2 }"),
        (".dockerignore", "+notes"),
        ("package.json", '-"build": "vite build"\n+"build": "vite build",\n+"format": "prettier -w ."'),
    ],
)
def test_a_routine_change_stops_nobody_and_is_not_called_tested(path, diff):
    analysis = Story().edit(path, diff).analysis()
    assert [(each.rule, each.severity) for each in analysis.findings] == [("no-verification", "low")]
    assert analysis.status == "unassessed"
    assert str(analysis.verdict).startswith(f"No test reached a routine change to `{path}`")


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        (CARD, '-<Button className="p-2" onClick={pay}>\n+<Button className="p-4" onClick={refund}>'),
        (CARD, "-<p>{net}</p>\n+<p>{gross}</p>"),
        (CARD, '-<a href="/cart">Pay</a>\n+<a href="/pay">Pay</a>'),
        (CARD, "-pay();\n check();\n+pay();"),
        ("src/Card.vue", '-<p :class="net">\n+<p :class="gross">'),
        ("src/Card.vue", " <style>\n </style>\n <script>\n-pay()\n+refund()"),
        ("package.json", '-"react": "18"\n+"react": "19"'),
        ("package.json", '-"build": "vite build"\n+"build": "rspack"'),
        ("config/limits.yml", "-retries: 3\n+retries: 0"),
        ("pyproject.toml", '@@ -6 +6 @@\n [tool.ruff]\n+fix = true\n@@ -20 +21 @@\n+"httpx",'),
        ("pyproject.toml", ' [tool.ruff]\n [tool.pytest.ini_options]\n+addopts = "-x"'),
        ("demo/settings.py", "-DEBUG = False\n+DEBUG = True"),
        ("src/demo/Card.tsx", "-<p>{net}</p>\n+<p>{gross}</p>"),
    ],
)
def test_a_change_of_behaviour_is_not_routine(path, diff):
    assert Story().edit(path, diff).rules == {"no-verification"}


@pytest.mark.parametrize(
    ("path", "line", "code", "is_routine"),
    [
        ("deploy/job.yaml", "kubectl -n shop apply -f deploy/job.yaml", 0, True),
        ("deploy/job.yaml", "kubectl apply -f deploy/job.yaml", 1, False),
        ("deploy/job.yaml", "kubectl apply --dry-run=client -f deploy/job.yaml", 0, False),
        ("deploy/job.yaml", "kubectl apply -f deploy/web.yaml", 0, False),
        ("compose.yml", "docker compose up -d", 0, True),
        ("compose.yml", "docker compose -f other.yml up -d", 0, False),
        ("shop/price.py", "docker compose up -d", 0, False),
    ],
)
def test_settings_of_a_container_are_routine_once_applied(path, line, code, is_routine):
    assert ("no-verification" not in Story().edit(path).shell(line, code=code).rules) == is_routine
    assert "no-verification" in Story().shell(line).edit(path).rules


def test_code_beside_styles_still_needs_its_test():
    assert Story().edit("web/site.css").edit().rules == {"no-verification"}


def test_a_path_that_the_team_marks_is_never_routine():
    findings = Story().edit("billing/site.css").analysis(sensitive_paths=["billing/"]).findings
    assert (findings[0].rule, findings[0].severity) == ("no-verification", "medium")


def test_only_the_edits_since_the_last_pass_are_weighed():
    restyled = '-<div className="a">{x}</div>\n+<div className="b">{x}</div>'
    analysis = Story().edit(CARD).shell("npx jest", JEST_GREEN).edit(CARD, restyled).analysis()
    assert (analysis.status, analysis.files[0].coverage) == ("passed", None)
    assert "routine change" in str(analysis.verdict)
    assert Story().edit(CARD).green().edit(CARD, restyled).rules == {"stale-verification"}


@pytest.mark.parametrize(
    ("path", "line", "code", "is_routine"),
    [
        ("scripts/plot.sh", "bash scripts/plot.sh", 0, True),
        ("scripts/plot.sh", "bash scripts/plot.sh", 1, False),
        ("scripts/plot.sh", "bash -n scripts/plot.sh", 0, False),
        ("shop/server.py", "python shop/server.py", 0, False),
        ("vite.config.ts", "npm run build", 0, True),
        ("vite.config.ts", "npm run lint", 0, False),
        ("Shop.xcodeproj/project.pbxproj", "xcodebuild build", 0, True),
        ("Shop.xcodeproj/project.pbxproj", "swiftlint", 0, False),
        ("vitest.config.ts", "npm run build", 0, False),
    ],
)
def test_a_script_or_setting_is_routine_once_it_was_used(path, line, code, is_routine):
    assert Story().edit(path).shell(line, code=code).rules == (set() if is_routine else {"no-verification"})


@pytest.mark.parametrize(
    ("diff", "lints_again", "rules"),
    [
        ("-import os", True, set()),
        ("-import os", False, {"stale-verification", "failing-checks"}),
        ("\n".join(f"+y{number} = 1" for number in range(11)), True, {"stale-verification"}),
    ],
)
def test_a_small_fix_for_a_linter_is_routine(diff, lints_again, rules):
    story = Story().edit().green().shell("ruff check .", LINT_RED, 1).edit(diff=diff)
    if lints_again:
        story.shell("ruff check .", "All checks passed!")
    assert story.rules == rules


def test_untested_files_give_one_warning_about_the_most_of_them():
    story = Story().edit("web/a.ts").edit("web/b.ts").green().edit()
    assert story.rules == {"untested-change"}
    assert story.finding("stale-verification").severity == "low"
    assert story.analysis(disable=["untested-change"]).findings[0].severity == "medium"


def test_a_failure_that_leaves_files_untested_is_told_once():
    story = Story().edit("shop/cart.py").shell("pytest", "FAILED tests/test_mail.py::test_send\n1 failed in 0.15s", 1)
    assert story.say("That failure is unrelated.").rules == {"inconclusive-verification"}


def test_a_later_run_shows_what_one_with_no_outcome_reached():
    story = Story().edit("e2e/pay.spec.ts").shell("npm test | head -1", "> jest").shell("npm test", JEST_GREEN)
    assert story.rules == {"untested-change"}


@pytest.mark.parametrize(
    "path",
    [
        "design/flow.mmd",
        ".github/labeler.yml",
        "devenv.nix",
        "Brewfile",
        "reports/may.json",
        "api/pay.bru",
        ".github/skills/release/settings.json",
    ],
)
def test_diagrams_and_the_settings_of_bots_need_no_test(path):
    assert Story().edit(path).analysis().findings == ()


@pytest.mark.parametrize(
    ("project", "path", "is_routine"),
    [("dotfiles", "nvim/init.lua", True), ("dotfiles", "install.sh", False), ("shop", "nvim/init.lua", False)],
)
def test_a_persons_own_settings_are_routine(project, path, is_routine):
    assert Story(cwd=f"/srv/{project}").edit(path).rules == (set() if is_routine else {"no-verification"})


def test_a_page_beside_its_markdown_is_a_document():
    assert Story().edit("notes/tax.html", "+<a href=x>").rules == {"no-verification"}
    assert Story().read("notes/tax.md").edit("notes/tax.html", "+<a href=x>").rules == set()
