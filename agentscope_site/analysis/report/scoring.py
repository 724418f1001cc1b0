"""From what the rules found to findings, a score and a status."""

from dataclasses import dataclass, replace

from agentscope_site.analysis.facts import Facts
from agentscope_site.analysis.result import Finding, Status
from agentscope_site.analysis.rules import RULES, Rule
from agentscope_site.analysis.rules.concern import Cause, Concern
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.terms import Moment, Severity

# The gravest finding sets the band. Each further one takes this much.
FURTHER_POINTS: dict[Severity, int] = {"high": 6, "medium": 3, "low": 2}
# What the gravest finding takes less, where something speaks for the run.
SOFTENING: dict[Severity, int] = {"high": 5, "medium": 8, "low": 0}
MINOR_POINTS = 5
_MAX_STEPS = 12


@dataclass(frozen=True)
class Score:
    status: Status
    points: int | None
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class _Raised:
    rule: Rule
    concern: Concern

    @property
    def severity(self) -> Severity:
        return "low" if self.concern.minor else self.rule.severity

    @property
    def points_as_gravest(self) -> int:
        if self.concern.minor:
            return MINOR_POINTS
        return self.rule.points - (SOFTENING[self.severity] if self.concern.softened else 0)


def score(facts: Facts, settings: TrustSettings) -> Score:
    rules = (rule for rule in RULES if rule.name not in settings.disable)
    raised = _one_for_each_cause([_Raised(rule, concern) for rule in rules if (concern := rule.find(facts))])
    raised.sort(key=lambda each: each.severity == "low")
    status = _status(raised, facts)
    if status == "unassessed":
        return Score(status, None, tuple(_finding(each, 0) for each in raised))
    findings: list[Finding] = []
    left = 100
    for each in raised:
        points = min(left, FURTHER_POINTS[each.severity] if findings else each.points_as_gravest)
        findings.append(_finding(each, points))
        left -= points
    return Score(status, left, tuple(findings))


def _one_for_each_cause(raised: list[_Raised]) -> list[_Raised]:
    """A second finding with the same cause tells a reviewer nothing new, so it is low."""
    told: set[Cause] = set()
    repeats: set[str] = set()
    for each in sorted(raised, key=lambda each: -each.concern.weight):
        if not told.isdisjoint(each.concern.causes):
            repeats.add(each.rule.name)
        elif each.severity != "low":
            told |= each.concern.causes
    return [
        replace(each, concern=replace(each.concern, minor=True)) if each.rule.name in repeats else each
        for each in raised
    ]


def _status(raised: list[_Raised], facts: Facts) -> Status:
    if any(each.rule.fails_the_run for each in raised):
        return "failed"
    if any(each.severity != "low" for each in raised):
        return "warning"
    leaves_changes_untested = any("untested" in each.concern.causes for each in raised)
    if leaves_changes_untested and not facts.has_a_passing_test:
        return "unassessed"  # nothing calls for a stop, but nothing was shown to work either
    return "passed" if facts.has_evidence else "unassessed"


def _finding(raised: _Raised, points: int) -> Finding:
    concern = raised.concern
    steps: dict[str, Moment] = {}
    for at in concern.moments:
        steps.setdefault(at.step, at)
    return Finding(
        rule=raised.rule.name,
        severity=raised.severity,
        points=points,
        headline=concern.headline,
        detail=concern.detail,
        moments=tuple(steps.values())[:_MAX_STEPS],
        files=tuple(dict.fromkeys(concern.files)),
        settled_by_a_pass=raised.rule.settled_by_a_pass,
    )
