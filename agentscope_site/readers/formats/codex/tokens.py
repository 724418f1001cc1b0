"""A thread's tokens by model. Codex reports running totals, which take in the history that a fork inherits."""

from collections import Counter, defaultdict

from agentscope_site.readers.builder import RunBuilder
from agentscope_site.readers.fields import Json, count, mapping

_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


class ThreadTokens:
    def __init__(self, *, inherits_unseen: bool) -> None:
        self._total: Counter[str] = Counter()
        self._totals_mislead = inherits_unseen
        self._from_totals: dict[str, Counter[str]] = defaultdict(Counter)
        self._from_responses: dict[str, Counter[str]] = defaultdict(Counter)

    def add_total(self, info: Json, model: str, *, inherited: bool) -> None:
        reported = mapping(info.get("total_token_usage"))
        total = _counts(reported)
        if not reported or total == self._total:
            return
        # A resumed thread can count on from an earlier total. From then on only each response's own count is sure.
        self._totals_mislead |= total["input_tokens"] < self._total["input_tokens"]
        used = _counts(mapping(info.get("last_token_usage"))) if self._totals_mislead else total - self._total
        if not inherited:
            self._from_totals[model].update(used)
        self._total = total

    def distrust_totals(self) -> None:
        self._totals_mislead = True

    def add_response(self, usage: Json, model: str) -> None:
        self._from_responses[model].update(_counts(usage))

    def report(self, builder: RunBuilder, usual_model: str) -> None:
        """Newer rollouts hold both kinds of report, for the same tokens."""
        for model, used in (self._from_totals or self._from_responses).items():
            builder.usage(
                used["input_tokens"],
                used["output_tokens"],
                model=model or usual_model,
                cache_read=used["cached_input_tokens"],
                cache_write=used["cache_write_input_tokens"],
            )


def _counts(usage: Json) -> Counter[str]:
    return Counter({name: count(usage.get(name)) or 0 for name in _COUNTS})
