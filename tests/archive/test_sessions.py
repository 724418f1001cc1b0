"""The index of sessions."""

from agentscope_site.archive.sessions import collect_sessions, index_sessions
from agentscope_site.settings import Settings
from agentscope_site.sources.places import find
from tests.sessions import Session


def test_a_session_that_was_just_indexed_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    settings = Settings()
    trace = Session().edit("tax.py").shell("pytest", "3 passed in 0.1s").write(tmp_path)
    listing = find([trace], [], tmp_path)
    just_indexed = index_sessions("shop", listing, settings).indexed
    known_already = index_sessions("shop", listing, settings).indexed
    [from_its_file] = collect_sessions(known_already, settings)

    trace.unlink()
    assert list(collect_sessions(just_indexed, settings)) == [from_its_file]
