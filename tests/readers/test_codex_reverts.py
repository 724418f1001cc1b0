"""A Codex thread in which the user went back lies in several files."""

import pytest

from tests.readers.helpers import run_of, save, tools
from tests.readers.samples import ID, codex_call, codex_meta, codex_row
from tests.sources.stores import runs_and_problems

SECOND, THIRD = (f"019f0000-000{n}-7000-8000-000000000000" for n in (2, 3))


def turn(command, ordinal, total=100):
    usage = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": 100}}
    return [
        codex_row("task_started", "event_msg") | {"ordinal": ordinal},
        codex_row("user_message", "event_msg", message=f"Run {command}"),
        *codex_call(command, "exec_command", {"cmd": command}, "Process exited with code 0\nOutput:\n"),
        codex_row("token_count", "event_msg", info=usage),
    ]


def keeping(rows):
    return codex_meta(history_base={"thread_id": ID, "end_ordinal_exclusive": rows})


@pytest.fixture
def files(tmp_path):
    return [
        save(tmp_path / f"2026/09/01/rollout-1-{ID}.jsonl", [codex_meta(), *turn("a", 1), *turn("b", 6, 200)]),
        save(
            tmp_path / f"2026/09/02/rollout-2-{ID}_{SECOND}.jsonl",
            [keeping(6), *turn("c", 7, 250), *turn("d", 12, 350)],
        ),
        save(tmp_path / f"2026/09/02/rollout-3-{ID}_{THIRD}.jsonl", [keeping(12), *turn("e", 13, 400)]),
    ]


def test_the_files_are_one_run_with_the_abandoned_turns_marked(tmp_path, files):
    [run], problems = runs_and_problems(tmp_path)
    calls = [(step.tool.command, step.rewound) for step in run.steps if step.tool]
    assert calls == [("a", False), ("b", True), ("c", False), ("d", True), ("e", False)]
    assert (run.id, run.tokens.input, run.notices, problems) == (ID, 500, [], [])


def test_anchors_survive_going_back(files):
    before, after = ([step.id for step in run_of(path).steps] for path in files[:2])
    assert after[: len(before)] == before


def test_a_missing_start_is_said(files):
    files[0].unlink()
    run = run_of(files[2])
    assert ([tool.command for tool in tools(run)], [notice.hides_activity for notice in run.notices]) == (["e"], [True])


def test_a_fork_that_refers_to_its_parent_counts_only_its_own_tokens(read):
    meta = codex_meta(id=SECOND, forked_from_id=ID, history_base={"thread_id": ID, "end_ordinal_exclusive": 6})
    started = codex_row("task_started", "event_msg", turn_id=THIRD)
    run = read([meta, started, *turn("c", 7, total=900)])
    assert (run.tokens.input, run.notices) == (100, [])
