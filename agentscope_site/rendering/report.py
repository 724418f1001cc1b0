"""One run as Markdown for a pull request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agentscope_site.analysis.result import Analysis, Check
from agentscope_site.escapes import without_escapes
from agentscope_site.model import Run, Step
from agentscope_site.pricing import cost_of
from agentscope_site.rendering import wording
from agentscope_site.rendering.report_text import Markdown, anchored, code, link, prose, render

# "full" adds the output of checks to "compact"; "brief" stops after the findings.
Detail = Literal["full", "compact", "brief"]

MOST_ITEMS = 20
OUTPUT_LINES = 6
_SPAN_OR_STEP = re.compile(r"(`+).*?\1|\b[Ss]tep (\d+)\b")
STATUS_LABELS = {"passed": "✅ Passed", "warning": "⚠️ Warning", "failed": "❌ Failed", "unassessed": "➖ Unassessed"}
_FAILURE_RULES = {"failing-checks", "tests-weakened", "unfinished"}
_VERIFICATION_RULES = {
    "failing-checks",
    "unsupported-claim",
    "no-verification",
    "stale-verification",
    "inconclusive-verification",
    "untested-change",
    "unread-activity",
}
_RISK_RULES = {"risky-edit", "risky-command", "checks-bypassed"}


@dataclass(frozen=True)
class ChecklistItem:
    name: str
    done: bool
    note: str


@dataclass
class Report:
    """What the templates ask of a run."""

    run: Run
    analysis: Analysis
    url: str
    unexplained: Sequence[str] = ()  # `unexplained_edits`, found before `content: summary` drops the notes
    links: Sequence[Markdown] = ()  # to its commit and CI run

    @cached_property
    def _steps(self) -> dict[str, tuple[int, Step]]:
        return {step.id: (number, step) for number, step in enumerate(self.run.walk(), 1)}

    @property
    def badge(self) -> Markdown:
        score = self.analysis.score
        return Markdown(STATUS_LABELS[self.analysis.status] + ("" if score is None else f" · trust {score}/100"))

    @property
    def facts(self) -> Markdown:
        run = self.run
        names = (("Agent", run.agent), ("Model", run.model), ("Branch", run.branch))
        facts = [f"{label} {code(name, 60)}" for label, name in names if name]
        facts += [wording.count(len(self.analysis.files), "file") + " changed"]
        facts += [wording.count(self.analysis.commands, "command")]
        if run.duration_s is not None:
            facts.append(wording.duration(run.duration_s))
        if cost := cost_of(run):
            facts.append(code(wording.cost(cost.usd, cost.estimated)))
        if run.origin.publisher:
            facts.append(f"Published by {code(run.origin.publisher, 60)}")
        return Markdown(" · ".join([*facts, *self.links]))

    @property
    def actions(self) -> list[Step]:
        return [step for _, step in self._steps.values() if step.tool]

    @property
    def checklist(self) -> list[ChecklistItem]:
        files, checks = self.analysis.files, [check for check in self.analysis.checks if check.counts]
        passed = sum(check.outcome == "passed" for check in checks)
        failed = [check for check in checks if check.outcome == "failed"]
        cleared = sum(check.cleared_by is not None for check in failed)
        risky = sum(risk.level == "high" for risk in self.analysis.risks.values())
        unverified = "no check counts" if self.analysis.checks else "no check was recorded"
        verified = f"{passed} of {wording.count(len(checks), 'check')} passed" if checks else unverified
        recovered = f"{cleared} of {len(failed)} cleared" if failed else "no check failed"
        risks = wording.count(risky, "high-risk step") if risky else "no high-risk step"
        return [
            ChecklistItem("Code changes", bool(files), wording.count(len(files), "file") + " changed"),
            self._item("Verification", _VERIFICATION_RULES, passed > 0, verified),
            self._item("Failures recovered", _FAILURE_RULES, cleared == len(failed), recovered),
            self._item("High-risk evidence", _RISK_RULES, not self.unexplained, risks),
        ]

    def _item(self, name: str, rules: set[str], met: bool, note: str) -> ChecklistItem:
        """A box is never ticked against a finding."""
        against = ", ".join(f"`{rule}`" for rule in sorted(rules & {each.rule for each in self.analysis.findings}))
        return ChecklistItem(name, met and not against, f"{note}; see {against}" if against else note)

    @property
    def verdict(self) -> Markdown:
        return self.sentence(self.analysis.verdict, self.analysis.verdict_step or "")

    def sentence(self, text: str, *cited: str) -> Markdown:
        """Links the steps that `text` names where it names them, and the other cited steps after it."""
        ids, named = list(self._steps), set()

        def linked(match: re.Match[str]) -> str:
            if not match[2] or not 0 < int(match[2]) <= len(ids):
                return match[0]
            named.add(step_id := ids[int(match[2]) - 1])
            return self._link(match[0], step_id)

        sentence = _SPAN_OR_STEP.sub(linked, prose(text))
        others = self.steps(*(step_id for step_id in cited if step_id not in named))
        return Markdown(f"{sentence} ({others})" if others else sentence)

    def steps(self, *step_ids: str) -> Markdown:
        """Links to the first few of these steps, by number."""
        known = [step_id for step_id in step_ids if step_id in self._steps][:3]
        return Markdown(", ".join(self._link(f"step {self._steps[each][0]}", each) for each in known))

    def _link(self, label: str, step_id: str) -> Markdown:
        return link(label, anchored(self.url, step_id))

    def title(self, step: Step) -> str:
        return step_title(self.run, step)

    def output(self, check: Check) -> list[str]:
        """The end of the output, where runners print their summary."""
        call = self._steps[check.step][1].tool
        lines = without_escapes(call.output or "")[-4000:].splitlines() if call else []
        return [line for line in lines if line.strip()][-OUTPUT_LINES:]

    def section(self, detail: Detail, *, actions: bool = True) -> Markdown:
        return render("run.md.j2", report=self, detail=detail, with_actions=actions, most=MOST_ITEMS)


def unexplained_edits(run: Run, analysis: Analysis) -> list[str]:
    """Edits that the trace calls high-risk and gives no notes for. AgentScope warns of these even after a pass."""
    cited = {step for finding in analysis.findings if finding.rule == "risky-edit" for step in finding.steps}
    edits = (step for step in run.walk() if step.tool and step.tool.kind == "edit" and step.id not in cited)
    return [step.id for step in edits if step.declared_risk == "high" and not step.notes]


def step_title(run: Run, step: Step) -> str:
    """A step in a few words."""
    call = step.tool
    if call is None:
        return step.text or step.event or step.kind
    if call.command:
        return call.command
    paths = [edit.path for edit in call.edits] or ([call.target] if call.target else [])
    if call.kind in ("read", "edit"):
        paths = [run.relative(path, call.cwd) for path in paths]
    return f"{call.name} {', '.join(paths)}".strip()


def run_report(run: Run, analysis: Analysis, url: str) -> str:
    """Markdown to paste into a pull request. `url` is the run's page, or "" where it has none."""
    return f"## AgentScope Run Summary\n\n{Report(run, analysis, url).section('compact', actions=False)}\n"
