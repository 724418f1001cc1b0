from agentscope_site.readers import limits
from agentscope_site.readers.formats import pi
from agentscope_site.sources.files import zstd
from tests.readers import more_samples as more
from tests.readers.helpers import save, serialised
from tests.sessions import Session
from tests.sources.stores import runs_and_problems


def test_a_reader_that_crashes_stops_no_other_file_and_quotes_nothing(tmp_path, monkeypatch):
    def crash(trace):
        raise KeyError("private words")

    monkeypatch.setattr(pi, "read", crash)
    save(tmp_path / "pi.jsonl", more.pi())
    Session().say("ok").write(tmp_path)
    runs, [problem] = runs_and_problems(tmp_path)
    assert len(runs) == 1
    assert "KeyError" in problem
    assert "private" not in problem


def test_a_plain_file_outranks_its_packed_copy(tmp_path):
    save(tmp_path / "a.jsonl", more.pi())
    save(tmp_path / "a.jsonl.zst", b"\x28\xb5\x2f\xfd")
    runs, problems = runs_and_problems(tmp_path)
    assert (len(runs), problems) == (1, [])


def test_the_size_limit_holds_for_zstd(tmp_path, monkeypatch):
    save(tmp_path / "a.jsonl.zst", zstd.compress(serialised(more.pi()).encode() + b"\n" * 10_000))
    monkeypatch.setattr(limits, "MAX_BYTES", 5_000)
    assert "unpacked" in runs_and_problems(tmp_path)[1][0]
