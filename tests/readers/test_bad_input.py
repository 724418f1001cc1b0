import gzip
import json
import os

import pytest

from agentscope_site.readers import limits
from agentscope_site.readers.reading import read_trace
from tests.readers import samples
from tests.readers.helpers import problem_of, run_of, said, save, serialised

LINES = serialised(samples.claude_session()).encode().splitlines(keepends=True)


@pytest.mark.parametrize(
    ("line", "words", "hides_activity"),
    [
        (b'{"type": "assistant", "message": {"private', "cut short", True),
        (b'{"type": "assistant",', "cut short", True),
        (b"{", "cut short", True),
        (b'{"n": ' + b"9" * 5000 + b"}", "damaged", True),
        (b"[1, 2]", "not a JSON object", False),
        (b"warning: private", "not a JSON object", False),
        (b'{"type": "weather-note"}', '1 entry of type "weather-note"', False),
        (b'{"type": "private words <b>", "message": {}}', '1 entry of type "unnamed"', True),
    ],
    ids=range(8),
)
def test_a_bad_line_is_a_notice_and_the_rest_is_read(read, line, words, hides_activity):
    run = read(b"".join([*LINES[:2], line + b"\n", *LINES[2:]]))
    [notice] = run.notices
    assert (notice.line, notice.hides_activity) == (3, hides_activity)
    assert words in notice.message
    assert "private" not in notice.message
    assert run.steps == read(b"".join(LINES)).steps


def test_unknown_records_and_blocks_are_counted_once(read):
    rows = samples.claude_session()
    rows[-1]["message"]["content"].insert(0, {"type": "hologram"})
    run = read([*rows, {"type": "hologram"}, {"type": "file-history-snapshot"}])
    assert [notice.message for notice in run.notices] == ['2 entries of type "hologram" could not be understood.']
    assert said(run, "message") == [samples.ANSWER]


def test_many_bad_lines_give_few_notices_and_then_a_refusal(read, tmp_path):
    data = b"".join(LINES) + b'{"a\n' * limits.MAX_DAMAGED_LINES
    assert len(read(data).notices) == 11
    assert "10,000 damaged lines" in problem_of(save(tmp_path / "a", data + b'{"a')).message


def test_two_records_on_a_line_are_both_read(read):
    assert read(b"".join([LINES[0].rstrip(), *LINES[1:]])) == read(b"".join(LINES))


def test_a_file_cut_inside_a_character_keeps_the_lines_before(read):
    data = b"".join(LINES)
    run = read(data[: data.index("税".encode()) + 1])
    assert (len(run.steps), [notice.line for notice in run.notices]) == (3, [6])


def test_bytes_of_another_encoding_are_named(read):
    run = read(b"".join(LINES).replace(b"Fix the", "Répare".encode("cp1252")))
    assert run.title == "R\ufffdpare tax rounding"
    assert [(notice.line, "not UTF-8" in notice.message) for notice in run.notices] == [(1, True)]


def test_numbers_written_as_text_are_read(read):
    *rows, last = samples.claude_stream()
    assert read([*rows, last | {"total_cost_usd": "0.5"}]).cost_usd == 0.5


def test_numbers_that_make_no_sense_count_as_absent(read):
    rows = samples.claude_stream()
    rows[-1] |= {"total_cost_usd": float("nan"), "duration_ms": 10**400, "modelUsage": {"m": {"inputTokens": -1}}}
    run = read(rows)
    assert (run.cost_usd, run.duration_s, run.tokens.input) == (None, None, None)


@pytest.mark.parametrize(
    ("name", "data", "line", "cause"),
    [
        ("out.txt", b"".join(LINES).decode().encode("utf-16"), None, "UTF-16"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd\x00\x01", None, "compressed data is cut short"),
        ("a.jsonl.xz", b"\xfd7zXZ\x00\x00", None, "gzip or zstd only"),
        ("a.jsonl.gz", gzip.compress(b"".join(LINES))[:-30], None, "compressed data is cut short"),
        ("package.json", b'{"name": "shop", "scripts": {"test": "jest"}}', None, "in no known trace format"),
        ("numbers.json", b"[1, 2, 3]", None, "in no known trace format"),
        ("people.json", b'[{"name": "a", "type": "b"}]', None, "in no known trace format"),
        ("prose.json", b"Not found", None, "in no known trace format"),
        ("a.traj", b'log\n{\n "trajectory": [\n  {"action": "l', 4, "cut short"),
        ("a.json", b'{\n "runs": [1\n 2]\n}', 3, "not valid at column 2"),
        ("pasted.jsonl", b"```json\n" + b"".join(LINES), 1, "code fence"),
        ("deep.json", b"[" * 200_000, 1, "nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, data, line, cause):
    problem = problem_of(save(tmp_path / name, data))
    assert (problem.path, problem.line) == (str(tmp_path / name), line)
    assert cause in problem.message


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("README.md", b"# Traces\n```json\n" + b"".join(LINES) + b"```\n"),
        ("labels.csv", b"id,label\n1,yes\n"),
        ("main.c", b"int main()\n{\n}\n"),
        ("shot.png", b"\x89PNG\r\n\x1a\n\x00\x00"),
        ("._a.jsonl", b"\x00\x05\x16\x07"),
        ("new.jsonl", b""),
        ("agent-a1.meta.json", b'{"agentType": "general-purpose"}'),
        ("sessions-index.json", b'{"version": 1, "entries": []}'),
        ("logs.json", b'[{"sessionId": "s", "messageId": 0}]'),
        ("only-titles.jsonl", b'{"type": "summary", "summary": "Old", "leafUuid": "u"}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_passed_over_unless_named(tmp_path, name, data):
    reading = read_trace(save(tmp_path / name, data))
    assert (reading.runs, reading.problems) == ([], [])
    assert reading.passed_over in problem_of(tmp_path / name, named=True).message


def test_saved_tool_output_is_no_run(tmp_path):
    assert read_trace(save(tmp_path / "tool-results" / "out.txt", b"".join(LINES))).passed_over


def test_a_missing_file_a_looping_link_and_a_pipe(tmp_path):
    (tmp_path / "loop.jsonl").symlink_to("loop.jsonl")
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert "No such file" in problem_of(tmp_path / "gone.jsonl").message
    assert "cannot be read" in problem_of(tmp_path / "loop.jsonl").message
    assert read_trace(tmp_path / "pipe.jsonl").passed_over


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    path = save(tmp_path / "big.jsonl", b"".join(LINES))
    os.truncate(path, limits.MAX_BYTES + 1)
    assert "limit of 256 MB" in problem_of(path).message


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_BYTES", 1000, "unpacked"),
        ("MAX_RECORDS", 3, "3 records"),
        ("MAX_VALUE_PARTS", 5, "5 brackets and commas"),
        ("MAX_STEPS", 3, "3 steps"),
    ],
)
def test_each_limit_holds_after_unpacking(tmp_path, monkeypatch, limit, value, cause):
    path = save(tmp_path / "a.jsonl.gz", gzip.compress(b"".join(LINES)))
    assert run_of(path)
    monkeypatch.setattr(limits, limit, value)
    assert cause in problem_of(path).message


def test_sub_agents_nested_too_deeply_are_refused(tmp_path):
    def level(depth):
        call = {"type": "tool_use", "id": f"c{depth}", "name": "Task", "input": {}}
        return {"type": "assistant", "parent_tool_use_id": depth and f"c{depth - 1}", "message": {"content": [call]}}

    rows = [samples.claude_stream()[0], *map(level, range(limits.MAX_AGENT_DEPTH + 2))]
    assert run_of(save(tmp_path / "a.jsonl", rows[:-1]))
    assert "20 levels of sub-agents" in problem_of(save(tmp_path / "a.jsonl", rows)).message


def test_deep_arguments_are_a_problem(tmp_path):
    data = json.dumps(samples.session_json()).replace('"down"', '"", "x": ' + "[" * 700 + "]" * 700)
    assert "nest" in problem_of(save(tmp_path / "a.json", data.encode())).message
