"""From a run to its analysis."""

from agentscope_site.analysis import result
from agentscope_site.analysis.draft import Analysis
from agentscope_site.analysis.evidence import Evidence
from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.failures import find_failures
from agentscope_site.analysis.files import changed_files
from agentscope_site.analysis.freezing import frozen
from agentscope_site.analysis.gathering import gather
from agentscope_site.analysis.risks import rate_steps
from agentscope_site.analysis.scoring import apply_rules, status_of
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.verdict import caveats_of, verdict_of
from agentscope_site.model import Run


def assess(run: Run, settings: TrustSettings) -> result.Analysis:
    evidence = gather(run, settings)
    return frozen(_draft(evidence, settings), evidence, settings)


def _draft(evidence: Evidence, settings: TrustSettings) -> Analysis:
    facts = Facts.of(evidence)
    findings = apply_rules(facts, settings)
    status = status_of(findings, facts)
    verdict, verdict_step = verdict_of(findings, evidence)
    return Analysis(
        status=status,
        score=None if status == "unassessed" else 100 - sum(finding.points for finding in findings),
        verdict=verdict,
        verdict_step=verdict_step,
        findings=findings,
        checks=[each.check for each in evidence.checks],
        claims=[judged.claim for judged in facts.claims],
        failures=find_failures(evidence),
        files=changed_files(evidence),
        risks=rate_steps(facts),
        commands=sum(step.tool is not None and step.tool.kind == "shell" for step in evidence.steps),
        caveats=caveats_of(evidence, settings),
    )
