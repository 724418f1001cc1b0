"""Crates and modules that a whole suite leaves out."""

import pytest

from tests.analysis.runs import GO_GREEN, Story

PLUGIN = "crates/plugin/src/lib.rs"
RESULT = "test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
FINISHED = f"    Finished `test` profile [unoptimized] target(s) in 2s\n{RESULT}"
CORE_BUILT = f"   Compiling core v0.1.0 (/srv/shop/crates/core)\n{FINISHED}"
PLUGIN_BUILT = f"   Compiling plugin v0.1.0 (/srv/shop/crates/plugin)\n{FINISHED}"
CUT = "cargo test --workspace 2>&1 | tail -1"
UNTESTED = {"untested-change"}


@pytest.mark.parametrize(
    ("manifest", "text", "rules"),
    [
        ("Cargo.toml", '[workspace]\nmembers = ["crates/*"]\nexclude = [\n  "crates/plugin",\n]', UNTESTED),
        ("Cargo.toml", '[workspace]\nmembers = ["crates/*"]\nexclude = ["crates/old"]', set()),
        ("Cargo.toml", '[workspace]\n[package]\nexclude = ["crates/plugin"]', set()),
        ("crates/plugin/Cargo.toml", '[package]\nname = "plugin"\n\n[workspace]', UNTESTED),
        ("crates/plugin/Cargo.toml", '[package]\nname = "plugin"\nversion.workspace = true', set()),
    ],
)
def test_a_manifest_shows_what_the_workspace_leaves_out(manifest, text, rules):
    assert Story().read(manifest, text).edit(PLUGIN).shell(CUT, RESULT).rules == rules


def test_a_crate_that_is_built_by_its_own_manifest_is_apart():
    story = Story().edit(PLUGIN).shell("cargo clippy --manifest-path crates/plugin/Cargo.toml").shell(CUT, RESULT)
    assert "`crates/plugin` is built apart" in str(story.finding("untested-change").detail)
    assert story.shell("cargo test --manifest-path crates/plugin/Cargo.toml", PLUGIN_BUILT).rules == set()


def test_a_crate_that_the_workspace_builds_is_reached_whatever_else_shows():
    story = Story().read("Cargo.toml", '[workspace]\nexclude = ["crates/plugin"]').edit(PLUGIN)
    assert story.shell("cargo test --workspace", PLUGIN_BUILT).rules == set()


@pytest.mark.parametrize(("output", "rules"), [(CORE_BUILT, UNTESTED), (FINISHED, UNTESTED), (PLUGIN_BUILT, set())])
def test_cargo_compiles_each_changed_crate_that_it_reaches(output, rules):
    assert Story().edit(PLUGIN).shell("cargo test", output).rules == rules


def test_an_earlier_command_may_have_compiled_it():
    assert Story().edit(PLUGIN).shell("cargo build -q").shell("cargo test", CORE_BUILT).rules == set()


def test_the_last_crates_of_a_long_build_are_seen():
    libraries = "   Compiling serde v1.0.0\n" * 400
    assert Story().edit(PLUGIN).shell("cargo test", libraries + PLUGIN_BUILT).rules == set()


@pytest.mark.parametrize(
    ("seen", "line", "rules"),
    [
        (["sdk/go.mod"], "go test ./...", UNTESTED),
        (["sdk/go.mod"], "cd sdk && go test ./...", set()),
        (["sdk/go.mod", "go.work"], "go test ./...", set()),
        (["go.mod"], "go test ./...", set()),
    ],
)
def test_go_does_not_enter_a_nested_module(seen, line, rules):
    story = Story()
    for path in seen:
        story.read(path)
    assert story.edit("sdk/client/client.go").shell(line, GO_GREEN).rules == rules
