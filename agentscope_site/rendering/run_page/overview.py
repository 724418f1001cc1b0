"""The first screen: what was asked, what was claimed, and what the record shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentscope_site.analysis.result import Analysis, Mend
from agentscope_site.model import Run, Step
from agentscope_site.pricing import Cost, cost_of
from agentscope_site.rendering.file_states import FileState, file_states
from agentscope_site.rendering.run_page.marks import LINKS_PER_FINDING
from agentscope_site.rendering.run_page.terminal import coloured
from agentscope_site.rendering.wording import clip

OUTPUT_LINES = 3
MENDS_SHOWN = 3


@dataclass(frozen=True)
class Overview:
    prompts: list[Step]
    closing: Step | None  # the agent's last message
    last_output: str  # how the first of the last checks ended
    mends: Sequence[Mend]  # the gravest of those that were no change to the code
    files: list[FileState]  # those that most need a look first
    cost: Cost | None
    cited: list[str]  # the steps that the verdict rests on, the most telling first


def overview(run: Run, analysis: Analysis) -> Overview:
    prompts = [step for step in run.steps if step.kind == "prompt"]
    closing = next((step for step in reversed(run.steps) if step.kind == "message"), None)
    claim, last_checks, mends = analysis.closing_claim, analysis.last_checks, _unsaid_mends(analysis)[:MENDS_SHOWN]
    cited = [
        analysis.verdict_step,
        *analysis.verdict.steps,
        *(step for finding in analysis.findings for step in finding.steps[:1]),
        *(check.step for check in last_checks),
        *([claim.step, *claim.evidence[:LINKS_PER_FINDING]] if claim else []),
        *(at.step for mend in mends for at in (mend.edit, mend.failure, mend.cleared) if at),
        *(step for finding in analysis.findings for step in finding.steps[:LINKS_PER_FINDING]),
        closing and closing.id,
        *(prompt.id for prompt in prompts[:1] + prompts[-1:]),
    ]
    return Overview(
        prompts=prompts,
        closing=closing,
        last_output=_end_of_output(run, last_checks[0].step) if last_checks else "",
        mends=mends,
        files=sorted(file_states(analysis), key=lambda state: state.gravity),
        cost=cost_of(run),
        cited=list(dict.fromkeys(step for step in cited if step)),
    )


def _unsaid_mends(analysis: Analysis) -> list[Mend]:
    """The finding about suppressions, just above these, already says all that there is to say of them."""
    named = {at for finding in analysis.findings if finding.rule == "check-silenced" for at in finding.moments}
    return [mend for mend in analysis.to_review if not (mend.by == "suppression" and mend.edit in named)]


def _end_of_output(run: Run, step_id: str) -> str:
    call = next(step.tool for step in run.walk() if step.id == step_id)
    end = "".join(piece for _, piece in coloured(((call and call.output) or "")[-2000:]))
    lines = [clip(line, 100) for line in end.splitlines() if line.strip()]
    return "\n".join(lines[-OUTPUT_LINES:])
