import socket
from datetime import UTC, datetime

import pytest

from agentscope_site.model import ModelUsage, Run, Tokens
from agentscope_site.pricing import cost_of

MILLION = 1_000_000
# $3 a million tokens in and $15 out. A cache read costs $0.30, and a write $3.75, or $6 for an hour.
SONNET = "claude-sonnet-4-5-20250929"


def run_with(*usage, cost=None):
    day, tokens = datetime(2026, 1, 5, tzinfo=UTC), Tokens(by_model=list(usage))
    return Run(id="ab" * 8, format="f", title="t", agent="a", started_at=day, tokens=tokens, cost_usd=cost)


def test_each_kind_of_token_has_its_price_and_no_network_is_used(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    counts = {"input": 13, "cache_read": 10, "cache_write": 2, "cache_write_1h": 1, "output": 1}
    usage = ModelUsage(model=SONNET, **{kind: number * MILLION for kind, number in counts.items()})
    assert cost_of(run_with(usage, usage)) == (pytest.approx(2 * (3 + 3 + 3.75 + 6 + 15)), True)


def test_a_recorded_cost_is_no_estimate():
    assert cost_of(run_with(ModelUsage(model=SONNET, input=MILLION), cost=0.5)) == (0.5, False)


@pytest.mark.parametrize(
    "usage",
    [ModelUsage(model="in-house-7b", input=1), ModelUsage(input=1), ModelUsage(model=SONNET, input=1, cache_read=9)],
)
def test_one_unknown_price_makes_the_cost_unknown(usage):
    assert cost_of(run_with(ModelUsage(model=SONNET, input=MILLION), usage)) is None
    assert cost_of(run_with()) is None
