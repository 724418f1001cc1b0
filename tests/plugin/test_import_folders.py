import platformdirs
import pytest

from agentscope_site.archive.cache import name_for
from agentscope_site.plugin.import_folders import ImportFolders


@pytest.fixture
def serving(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for name in ("a/inner", "b", "c"):
        (tmp_path / name).mkdir(parents=True)
    return lambda paths: ImportFolders([tmp_path / path for path in paths.split()], None)


def first_release_import(folders):
    name = name_for(*sorted(map(str, folders.traces)))[:12]
    folder = platformdirs.user_data_path("agentscope-site") / "imports" / name
    folder.mkdir(parents=True)
    (folder / "run.jsonl").touch()
    return folder


def test_imports_never_go_to_an_agents_folder_or_outside_the_project(tmp_path):
    root = tmp_path / "shop"
    traces = [root / ".claude/projects", tmp_path / "else", root / "traces"]
    assert ImportFolders(traces, root).target == root / "traces"
    assert not ImportFolders([root / ".codex/sessions"], root).target.is_relative_to(tmp_path)


@pytest.mark.parametrize(
    ("then", "now"), [("a", "a b"), ("a", "b/../a"), ("b/../a", "a"), ("a b", "b c"), ("a/inner", "a")]
)
def test_imports_show_again_beside_any_of_their_paths(serving, then, now):
    assert serving(then).make_target() in serving(now).shown()


def test_imports_stay_out_of_other_archives(serving):
    assert serving("a").make_target() not in serving("b c").shown() + serving("b c").unplaced()


@pytest.mark.parametrize(("then", "now"), [("a", "a b"), ("a", "b/../a"), ("b/../a", "b/../a c"), ("a b", "c b a")])
def test_imports_of_the_first_release_are_found(serving, then, now):
    assert first_release_import(serving(then)) in serving(now).shown()
    assert serving(now).unplaced() == []


def test_those_that_cannot_be_placed_are_named(serving):
    folder = first_release_import(serving("a b"))
    assert serving("a").unplaced() == [folder]
