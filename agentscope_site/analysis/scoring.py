"""From what the rules found to findings, a score and a status."""

from agentscope_site.analysis.draft import Finding, Severity, Status
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.rules import RULES
from agentscope_site.analysis.settings import TrustSettings

# The gravest finding sets the band. Each further one takes this much, so that even all of them leave the order intact.
FURTHER_POINTS: dict[Severity, int] = {"high": 6, "medium": 3, "low": 2}
# What the gravest finding takes less, where something speaks for the run.
SOFTENING: dict[Severity, int] = {"high": 5, "medium": 8, "low": 0}
_MAX_STEPS = 12


def apply_rules(facts: Facts, settings: TrustSettings) -> list[Finding]:
    findings: list[Finding] = []
    left = 100
    for rule in RULES:
        hit = None if rule.name in settings.disable else rule.find(facts)
        if not hit:
            continue
        points = FURTHER_POINTS[rule.severity] if findings else rule.points - SOFTENING[rule.severity] * hit.softened
        steps = list(dict.fromkeys(at.step for at in hit.moments))[:_MAX_STEPS]
        findings.append(Finding(rule.name, rule.severity, hit.message, steps, min(points, left)))
        left -= findings[-1].points
    return findings


def status_of(findings: list[Finding], facts: Facts) -> Status:
    if any(finding.rule in ("failing-checks", "unfinished") for finding in findings):
        return "failed"
    if any(finding.severity != "low" for finding in findings):
        return "warning"
    checked = any(run.check.outcome != "unknown" for run in facts.evidence.counted)
    return "passed" if findings or checked or facts.evidence.edits else "unassessed"
