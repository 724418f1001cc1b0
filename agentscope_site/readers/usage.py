"""Adds up the tokens that a trace reports, response by response."""

from collections import defaultdict
from typing import NamedTuple

from agentscope_site.model import ModelUsage, Tokens
from agentscope_site.readers.fields import total


class Report(NamedTuple):
    model: str
    input: int | None
    output: int | None
    cache_read: int | None
    cache_write: int | None
    cache_write_1h: int | None

    @property
    def fullness(self) -> tuple[int, int]:
        return self.output or 0, self.input or 0


class Usage:
    def __init__(self) -> None:
        self._reports: dict[object, Report] = {}

    def add(self, report: Report, response: str = "") -> None:
        key = response or len(self._reports)
        known = self._reports.get(key)
        if known is None or report.fullness >= known.fullness:
            self._reports[key] = report

    def tokens(self) -> Tokens:
        reports = self._reports.values()
        tells_cache_apart = any(report.cache_read is not None or report.cache_write is not None for report in reports)
        return Tokens(
            input=total(report.input for report in reports),
            output=total(report.output for report in reports),
            by_model=self._by_model() if tells_cache_apart else [],
        )

    def _by_model(self) -> list[ModelUsage]:
        by_model: dict[str, list[Report]] = defaultdict(list)
        for report in self._reports.values():
            if report.input or report.output:
                by_model[report.model].append(report)
        return [
            ModelUsage(
                model=model or None,
                input=sum(report.input or 0 for report in reports),
                output=sum(report.output or 0 for report in reports),
                cache_read=sum(report.cache_read or 0 for report in reports),
                cache_write=sum(report.cache_write or 0 for report in reports),
                cache_write_1h=sum(report.cache_write_1h or 0 for report in reports),
            )
            for model, reports in by_model.items()
        ]
