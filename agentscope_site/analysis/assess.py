"""From a run to its analysis."""

from agentscope_site.analysis.facts import find_facts
from agentscope_site.analysis.failures.recovery import find_failures
from agentscope_site.analysis.report.files import changed_files, uncounted_edits
from agentscope_site.analysis.report.risks import rate_steps
from agentscope_site.analysis.report.scoring import score
from agentscope_site.analysis.report.verdict import caveats_of, verdict_of
from agentscope_site.analysis.result import Analysis, GitCommand
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run


def assess(run: Run, settings: TrustSettings) -> Analysis:
    facts = find_facts(run, settings)
    scored = score(facts, settings)
    verdict, verdict_step = verdict_of(scored.findings, facts)
    return Analysis(
        status=scored.status,
        score=scored.points,
        verdict=verdict,
        verdict_step=verdict_step,
        findings=scored.findings,
        checks=facts.checks,
        claims=facts.claims,
        failures=find_failures(facts.checks, facts.timeline),
        mends=facts.mends,
        files=changed_files(facts),
        edits=facts.changes.edits,
        uncounted=uncounted_edits(facts),
        commits=facts.timeline.commits,
        git=tuple(
            GitCommand(each.at, *each.git) for each in facts.timeline.commands if each.git[0] and not each.exit_code
        ),
        risks=rate_steps(facts),
        commands=sum(step.tool is not None and step.tool.kind == "shell" for step in facts.timeline.steps),
        caveats=caveats_of(facts, settings),
        known_files={standing.file.path: standing.file for standing in facts.files},
    )
