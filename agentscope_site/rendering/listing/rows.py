"""What the index knows of each run."""

from typing import Any

from agentscope_site.analysis.result import Analysis
from agentscope_site.model import Run
from agentscope_site.pricing import cost_of
from agentscope_site.rendering import wording
from agentscope_site.rendering.listing.outline import outline
from agentscope_site.rendering.page import data_script

Row = dict[str, Any]
REASON_LENGTH = 300


def index_row(run: Run, analysis: Analysis) -> Row:
    top = analysis.findings[0] if analysis.findings else None
    cost = cost_of(run)
    return {
        "id": run.id,
        "title": run.title,
        "status": analysis.status,
        "score": analysis.score,
        "verified": _is_verified(analysis),
        "rules": list(dict.fromkeys(finding.rule for finding in analysis.findings)),
        "findings": len(analysis.findings),
        "severity": top.severity if top else None,
        "reason": wording.clip(top.headline if top else analysis.verdict, REASON_LENGTH),
        "step": top.steps[0] if top and top.steps else analysis.verdict_step,
        "agent": run.agent,
        "model": run.model,
        "project": run.project,
        "person": run.origin.publisher,
        "branch": run.branch,
        "pr": run.origin.pr,
        "start": run.started_at.isoformat(timespec="seconds") if run.started_at else None,
        "duration": run.duration_s,
        "duration_text": None if run.duration_s is None else wording.duration(run.duration_s),
        "steps": sum(1 for _ in run.walk()),
        "files": [file.path for file in analysis.files],
        "tokens": _total_tokens(run),
        "cost": cost.usd if cost else None,
        "cost_text": wording.cost(*cost) if cost else None,
        "cost_estimated": bool(cost and cost.estimated),
    }


def run_files(run: Run, analysis: Analysis) -> dict[str, bytes]:
    return {"outline.js": data_script(outline(run, analysis))}


def _is_verified(analysis: Analysis) -> bool | None:
    """Whether tests passed after every change that needs one, with no high finding. None if no change does."""
    code = [file for file in analysis.files if file.needs_test]
    if not code:
        return None
    return all(file.verified_by for file in code) and all(finding.severity != "high" for finding in analysis.findings)


def _total_tokens(run: Run) -> int | None:
    known = [number for number in (run.tokens.input, run.tokens.output) if number is not None]
    return sum(known) if known else None
