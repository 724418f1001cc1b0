import pytest

from agentscope_site.rendering.wording import cost, duration


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.0025, "3ms"), (0.9996, "1s"), (2.5, "3s"), (3.5, "4s"), (59.5, "1m 00s"), (3599.5, "1h 00m")],
)
def test_a_duration_rounds_half_up(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("usd", "text"), [(0, "$0.00"), (0.009, "<$0.01"), (0.125, "$0.13"), (1.005, "$1.01"), (1234.5, "$1,234.50")]
)
def test_a_cost_rounds_half_up(usd, text):
    assert cost(usd) == text


def test_an_estimated_cost_is_marked():
    assert cost(1.2, estimated=True) == "~$1.20"
