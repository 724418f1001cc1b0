import pytest

from agentscope_site.readers import RunBuilder, Trace
from agentscope_site.readers.tools import describe
from agentscope_site.rendering.checklist import checklist
from tests.readers import samples
from tests.readers.helpers import save


@pytest.mark.parametrize("sample", [samples.claude_session, samples.claude_stream])
def test_cache_reads_are_kept_apart_and_stay_in_the_input(read, sample):
    tokens = read(sample()).tokens
    assert [(each.model, each.input, each.cache_read, each.output) for each in tokens.by_model] == [
        ("m1", 300, 270, 15)
    ]
    assert tokens.input == 300


def test_a_format_that_does_not_tell_the_cache_apart_has_nothing_to_price(read):
    tokens = read(samples.swe_agent()).tokens
    assert (tokens.input, tokens.by_model, tokens.cache_read) == (300, [], None)


def test_finish_rejects_a_misspelt_field(tmp_path):
    builder = RunBuilder(Trace(save(tmp_path / "a.jsonl", [{}])), format="f", agent="a")
    with pytest.raises(TypeError, match="brnach"):
        builder.finish("1", brnach=None)


@pytest.mark.parametrize(
    ("name", "key", "words"),
    [("TodoWrite", "todos", "content"), ("update_plan", "plan", "step"), ("write_todos", "todos", "description")],
)
def test_a_plan_is_a_checklist(name, key, words):
    todos = [{words: "Fix", "status": "completed"}, {"status": "in_progress", words: "Test"}]
    assert checklist(describe(name, {"explanation": "Why", key: todos})[0]) == [
        ("Fix", "done"),
        ("Test", "in-progress"),
    ]
    assert checklist(describe(name, {key: [*todos, {"status": "pending"}]})[0]) == []
