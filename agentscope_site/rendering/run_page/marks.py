"""What the analysis says of each step, looked up by the step's id."""

from collections import defaultdict

from agentscope_site.analysis.result import Analysis, Check, Claim, Finding, Mend, Moment, Part, Text
from agentscope_site.model import Run
from agentscope_site.rendering.checklist import plans

LINKS_PER_FINDING = 6


class Marks:
    def __init__(self, run: Run, analysis: Analysis) -> None:
        self.steps = list(run.walk())
        self.numbers = {step.id: number for number, step in enumerate(self.steps, 1)}
        self.plans = plans(self.steps)
        self.risks = analysis.risks
        self.failures = {failure.step: failure for failure in analysis.failures}
        self.checks: dict[str, list[Check]] = defaultdict(list)
        self.claims: dict[str, list[Claim]] = defaultdict(list)
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self.mends: dict[str, list[Mend]] = defaultdict(list)  # by the step that failed
        self.changed: dict[str, list[str]] = defaultdict(list)
        for check in analysis.checks:
            self.checks[check.step].append(check)
        for claim in analysis.claims:
            self.claims[claim.step].append(claim)
        for finding in analysis.findings:
            for step in dict.fromkeys(finding.steps):
                self.findings[step].append(finding)
        for mend in analysis.mends:
            self.mends[mend.failure.step].append(mend)
        for file in analysis.files:
            for step in file.edits:
                self.changed[step].append(file.path)
        # Every step that failed, with the step that put it right where that is known.
        failed_checks = (check for check in analysis.checks if check.counts and check.outcome == "failed")
        self.recoveries = {check.step: check.cleared_by for check in failed_checks}
        self.recoveries |= {failure.step: failure.recovered_by for failure in analysis.failures}
        # The steps that can be linked to. A shrunk page has only some.
        self.present = set(self.numbers)

    def telling_check(self, step: str) -> Check | None:
        """Of a shell line's checks, the one that a reviewer must not miss."""
        order = ("failed", "unknown", "passed")
        return min(
            self.checks.get(step, ()),
            key=lambda check: (not check.counts, order.index(check.outcome), check.kind != "test"),
            default=None,
        )


def sentence_parts(sentence: Text) -> list[tuple[str, str]]:
    """For a template: each part as "words" or "code" with its text, or as "step" with the step's id."""
    return [_labelled(part) for part in sentence.parts]


def _labelled(part: Part) -> tuple[str, str]:
    if isinstance(part, Moment):
        return "step", part.step
    return ("words", part) if isinstance(part, str) else ("code", part.text)
