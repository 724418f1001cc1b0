"""Whatever happens to a valid trace, reading it gives sound runs, a problem or a reason to pass it over."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscope_site.readers.reading import read_trace
from tests.readers import more_samples
from tests.readers.helpers import assert_sound, serialised

SAMPLES = more_samples.SAMPLES | {"cursor": more_samples.cursor}

pytestmark = pytest.mark.parametrize("name", SAMPLES)

DROPPED = object()
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=[]))
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "trace.json"


def places(value, place=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list | tuple) else ()
    for key, child in children:
        yield (*place, key)
        yield from places(child, (*place, key))


def changed(value, place, new):
    if not place:
        return new
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    kept = [(key, changed(child, place[1:], new) if key == place[0] else child) for key, child in pairs]
    kept = [pair for pair in kept if pair[1] is not DROPPED]
    return dict(kept) if isinstance(value, dict) else type(value)(child for _, child in kept)


def check(path, data):
    path.write_bytes(data)
    reading = read_trace(path)
    assert reading.runs or reading.problems or reading.passed_over
    for run in reading.runs:
        assert_sound(run)


def check_trace(path, trace):
    check(path, "\n".join(map(json.dumps, trace if isinstance(trace, list) else [trace])).encode())


def test_every_field_dropped_or_retyped(path, name):
    trace = SAMPLES[name]()
    for place in places(trace):
        for new in (DROPPED, [{}], 1e999):
            check_trace(path, changed(trace, place, new))


@settings(max_examples=30)
@given(data=st.data())
def test_any_value_in_any_field(path, name, data):
    trace = SAMPLES[name]()
    check_trace(path, changed(trace, data.draw(st.sampled_from(list(places(trace)))), data.draw(VALUES)))


@settings(max_examples=30)
@given(data=st.data())
def test_cut_at_any_byte(path, name, data):
    whole = serialised(SAMPLES[name]()).encode()
    check(path, whole[: data.draw(st.integers(0, len(whole)))])
