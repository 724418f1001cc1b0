import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import agentscope_site.readers
from agentscope_site.readers import registry
from agentscope_site.readers.reading import read_trace
from tests.readers import samples
from tests.readers.helpers import problem_of, run_of, save, tools
from tests.sessions import Session

EXAMPLE = Path(__file__).parents[2] / "examples" / "reader"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Registers readers as an installed package does."""

    def install(readers):
        lines = "".join(f"{name} = {target}\n" for name, target in readers.items())
        save(tmp_path / "plug-1.dist-info" / "METADATA", b"Name: plug\nVersion: 1\n")
        save(tmp_path / "plug-1.dist-info" / "entry_points.txt", f"[{registry.ENTRY_POINT_GROUP}]\n{lines}".encode())
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.syspath_prepend(EXAMPLE)
        registry.installed.cache_clear()

    yield install
    registry.installed.cache_clear()


def test_the_public_names():
    assert agentscope_site.readers.__all__ == ["Run", "RunBuilder", "Trace", "TraceError"]


def test_the_example_reader(install, tmp_path):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    install(project["entry-points"][registry.ENTRY_POINT_GROUP])

    run = run_of(EXAMPLE / "sample.jsonl")
    edit, test = tools(run)
    assert (run.format, run.title, run.branch, run.duration_s) == ("acme", "Round prices half up", "fix/rounding", 30)
    assert edit.edits[0].diff == "-ROUND_DOWN\n+ROUND_HALF_UP"
    assert (test.kind, test.command, test.exit_code) == ("shell", "pytest -q", 0)
    assert problem_of(save(tmp_path / "new.jsonl", [{"acme_log": 2}])).line == 1


@pytest.mark.parametrize(
    ("module", "source", "error"),
    [
        ("no_import", "import not_installed", "ModuleNotFoundError"),
        ("no_functions", "", "AttributeError"),
        ("raises", "def recognise(trace): raise KeyError('private')", "KeyError"),
        ("no_run", "recognise = lambda trace: True\nread = lambda trace: [{}]", "AttributeError"),
    ],
)
def test_a_broken_reader_is_a_problem_and_stops_no_other(install, tmp_path, module, source, error):
    save(tmp_path / f"{module}.py", source.encode())
    install({"a-broken": module, "acme": "acme_reader"})

    reading = read_trace(EXAMPLE / "sample.jsonl")
    assert [problem.message for problem in reading.problems] == [
        f'the reader "a-broken" ({module}) failed with {error}'
    ]
    assert [run.format for run in reading.runs] == ["acme"]
    assert run_of(save(tmp_path / "a.jsonl", samples.claude_session()))


def test_reading_one_format_imports_no_later_reader(tmp_path):
    trace = save(tmp_path / "session.jsonl", Session("Fix the tax").say("Done").rows)
    program = (
        "import pathlib, sys; from agentscope_site.readers.reading import read_trace; "
        "assert read_trace(pathlib.Path(sys.argv[1])).runs; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, trace], text=True).split()
    formats = {name.split(".")[3] for name in modules if name.startswith("agentscope_site.readers.formats.")}
    assert formats == {"claude"}
