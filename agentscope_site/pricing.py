"""What a run cost: as recorded, or else estimated offline from the list prices that genai-prices ships with.

An estimate is made where it is shown and never stored, so an upgrade of the prices reaches the whole archive.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from agentscope_site.model import ModelUsage, Run

# Some prices rise with the size of one request. A run's totals are priced as many requests below every such step.
_REQUEST_TOKENS = 30_000


class Cost(NamedTuple):
    usd: float
    estimated: bool


def cost_of(run: Run) -> Cost | None:
    """None where no cost is recorded and any of the run's models has no known price."""
    if run.cost_usd is not None:
        return Cost(run.cost_usd, estimated=False)
    prices = [_list_price(usage, run.started_at) for usage in run.tokens.by_model]
    known = [price for price in prices if price is not None]
    if not known or len(known) < len(prices):
        return None
    return Cost(round(sum(known), 6), estimated=True)


def _list_price(usage: ModelUsage, day: datetime | None) -> float | None:
    if not usage.model:
        return None
    # Slow to import. It uses the network only through `UpdatePrices`, which is never started.
    from genai_prices import Usage, calc_price

    # A power of two divides exactly, so the parts still add up to the whole.
    requests = 2 ** (usage.input // _REQUEST_TOKENS).bit_length()
    try:
        request = Usage(
            input_tokens=usage.input / requests,
            output_tokens=usage.output / requests,
            cache_read_tokens=usage.cache_read / requests,
            cache_write_tokens=usage.cache_write / requests,
            cache_write_1h_tokens=usage.cache_write_1h / requests,
        )
        priced = calc_price(
            request,
            usage.model.rpartition("/")[2],
            genai_request_timestamp=day and day.replace(tzinfo=day.tzinfo or UTC),
        )
    except (LookupError, ValueError):  # an unknown model, or counts that contradict each other
        return None
    return float(priced.total_price * requests)
