import gzip
import json

import pytest

from agentscope_site.sources.files import zstd
from tests.readers import samples
from tests.readers.helpers import ending, run_of, said, save, serialised, tools
from tests.readers.more_samples import SAMPLES

every_format = pytest.mark.parametrize("name", SAMPLES)

NO_PROMPT = ("claude-code-stream", "claude-code-action", "codex-exec", "generic-jsonl", "agentscope", "session-json")
NO_TOKENS = ("generic-jsonl", "agentscope", "session-json")
NO_EXIT_CODE = ("swe-agent", "otlp", "generic-jsonl", "agentscope")

SAVED_AS = {
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no final newline": bytes.rstrip,
    "log lines first": lambda data: b"Reading prompt from stdin...\n[INFO] ready\n{not json}\n" + data,
    "gzip": gzip.compress,
    "zstd": zstd.compress,
}


@every_format
def test_tells_the_same_story(read, name):
    run = read(SAMPLES[name]())
    test = tools(run, "shell")[0]
    edits = run.submitted or [edit for tool in tools(run, "edit") if tool.status == "ok" for edit in tool.edits]

    assert run.format == name.partition(":")[0]
    assert said(run, "prompt") == ([] if name in NO_PROMPT else [samples.TASK])
    assert (test.command, test.output) == (samples.TEST, samples.FAILURE)
    assert test.exit_code == (None if name in NO_EXIT_CODE else 1)
    assert test.status == ("ok" if name == "swe-agent" else "error")
    assert [edit.path for edit in edits] == ["tax.py"]
    assert edits[0].diff is None if name == "codex-exec" else edits[0].diff.endswith("-down\n+up")
    assert said(run, "message").count(samples.ANSWER) == 1
    assert run.tokens.input == (None if name in NO_TOKENS else 300)
    assert (run.notices, ending(run)) == ([], None)
    assert "never-shown" not in run.model_dump_json()


@every_format
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_same_run(tmp_path, read, name, way):
    data = SAVED_AS[way](serialised(SAMPLES[name]()).encode())
    assert run_of(save(tmp_path / "我的 [run] 1.TXT", data)) == read(SAMPLES[name]())


@every_format
def test_other_spacing_and_key_order_give_the_same_run(tmp_path, read, name):
    trace = SAMPLES[name]()
    values = trace if isinstance(trace, list) else [trace]
    indent = 4 if isinstance(trace, list) else None
    data = "\n".join(json.dumps(value, indent=indent, sort_keys=True) for value in values).encode()
    assert run_of(save(tmp_path / "other", data)) == read(trace)


@every_format
def test_half_a_surrogate_pair_becomes_the_replacement_character(tmp_path, name):
    data = serialised(SAMPLES[name]()).replace("税", r"\ud83d \ud83d\ude00 \\ud83d \uDE00")
    if name != "otlp":  # Its message is JSON inside JSON, and is escaped already.
        assert said(run_of(save(tmp_path / "t", data.encode())), "message")[-1].endswith("\ufffd 😀 \\ud83d \ufffd")
    else:
        data = serialised(SAMPLES[name]()).replace(r"\\u7a0e", r"\\ud83d")
        assert said(run_of(save(tmp_path / "t", data.encode())), "message")[-1].endswith(": \ufffd")
