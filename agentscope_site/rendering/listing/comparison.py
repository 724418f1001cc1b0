"""Two runs side by side, as data and as text. `assets/index/4-comparison.js` does the same in the browser."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from agentscope_site.analysis.result import Analysis
from agentscope_site.model import Run
from agentscope_site.pricing import cost_of
from agentscope_site.rendering import wording
from agentscope_site.rendering.file_states import file_states
from agentscope_site.rendering.listing.outline import Line, change_evidence, change_size, check_summaries, step_lines

Assessed = tuple[Run, Analysis]
CALLS_SHOWN = 5


def comparison_data(a: Assessed, b: Assessed) -> dict[str, Any]:
    paths_a, paths_b = ({file.path for file in analysis.files} for _, analysis in (a, b))
    shared, rests = _diverge(a, b)
    next_a, next_b = (_call_data(*rest[0]) if rest else None for rest in rests)
    return {
        "files": {
            "both": sorted(paths_a & paths_b),
            "only_a": sorted(paths_a - paths_b),
            "only_b": sorted(paths_b - paths_a),
        },
        "divergence": {"shared_calls": shared, "a": next_a, "b": next_b} if any(rests) else None,
    }


def _call_data(number: int, line: Line) -> dict[str, Any]:
    return {"step": line.id, "number": number, "kind": line.kind, "label": line.label, "outcome": line.outcome}


def _diverge(a: Assessed, b: Assessed) -> tuple[int, list[list[tuple[int, Line]]]]:
    """How many tool calls both runs open with, and each one's later calls with their step numbers."""
    calls = [[(number, line) for number, line in enumerate(step_lines(*side), 1) if line.outcome] for side in (a, b)]
    same = [ours.action == theirs.action for (_, ours), (_, theirs) in zip(*calls, strict=False)]
    shared = [*same, False].index(False)
    return shared, [own[shared:] for own in calls]


def comparison_rows(a: Assessed, b: Assessed) -> Iterator[Sequence[str]]:
    """Rows of a name and two values. A row of one cell stands across the table."""
    yield "", "A", "B"
    yield from zip(_FACTS, _facts(*a), _facts(*b), strict=True)
    yield from _section("Findings", _findings(a[1]), _findings(b[1]), absent="none")
    yield from _section("Checks", _checks(a[1]), _checks(b[1]), absent="not run")
    yield from _section("Files", _files(a[1]), _files(b[1]), absent="not changed")
    yield ("",)
    shared, rests = _diverge(a, b)
    if not any(rests):
        yield (
            f"Both runs made the same {wording.count(shared, 'tool call')}." if shared else "Neither called a tool.",
        )
        return
    where = f"after {wording.count(shared, 'shared tool call')}" if shared else "at their first tool call"
    yield (f"The runs diverge {where}:",)
    for pair in zip_longest(*(_next_calls(rest) for rest in rests), fillvalue=""):
        yield "", *pair


_FACTS = ("Run", "Id", "Status", "Verdict", "Agent", "Started", "Duration", "Tokens in", "Tokens out", "Cost")


def _facts(run: Run, analysis: Analysis) -> list[str]:
    def known(value: Any, write: Callable[[Any], str]) -> str:
        return "not recorded" if value is None else write(value)

    return [
        run.title,
        run.id,
        analysis.status if analysis.score is None else f"{analysis.status}, {analysis.score}/100",
        analysis.verdict,
        f"{run.agent} ({run.model})" if run.model else run.agent,
        known(run.started_at, wording.moment),
        known(run.duration_s, wording.duration),
        known(run.tokens.input, "{:,}".format),
        known(run.tokens.output, "{:,}".format),
        known(cost_of(run), lambda cost: _with_note(wording.cost(*cost), wording.ESTIMATE if cost.estimated else "")),
    ]


def _section(title: str, a: dict[str, str], b: dict[str, str], absent: str) -> Iterator[Sequence[str]]:
    yield ("",)
    yield (title if a or b else f"{title}: none in either run",)
    for name in a | b:
        yield name, a.get(name, absent), b.get(name, absent)


def _findings(analysis: Analysis) -> dict[str, str]:
    messages: dict[str, str] = {}
    for finding in analysis.findings:
        messages[finding.rule] = f"{messages.get(finding.rule, finding.severity + ':')} {finding.message}"
    return messages


def _checks(analysis: Analysis) -> dict[str, str]:
    return {check.command: _with_note(check.outcome, check.tries) for check in check_summaries(analysis)}


def _files(analysis: Analysis) -> dict[str, str]:
    return {
        state.file.path: f"{change_size(state.file).replace('−', '-')}, {change_evidence(state)}"
        for state in file_states(analysis)
    }


def _with_note(text: str, note: str) -> str:
    return f"{text} ({note})" if note else text


def _call_text(number: int, line: Line) -> str:
    notes = [line.outcome if line.outcome != "ok" else "", line.detail]
    return _with_note(f"{number}. {line.kind} {line.label}", ": ".join(filter(None, notes)))


def _next_calls(calls: list[tuple[int, Line]]) -> list[str]:
    shown = [_call_text(*call) for call in calls[:CALLS_SHOWN]]
    more = len(calls) - CALLS_SHOWN
    return [*shown, f"and {more:,} more"] if more > 0 else shown or ["no more calls"]
