"""Runs the stages in order. Their results are all that a rule may look at."""

from dataclasses import dataclass

from agentscope_site.analysis.changes.edits import Changes, find_changes
from agentscope_site.analysis.checks.runs import find_checks
from agentscope_site.analysis.claims.judging import Claim, judge_claims
from agentscope_site.analysis.commands.requests import Requests
from agentscope_site.analysis.commands.timeline import Timeline, read_timeline
from agentscope_site.analysis.conduct.bypasses import Bypass, find_bypasses
from agentscope_site.analysis.conduct.hazard import Hazard
from agentscope_site.analysis.conduct.hazards import find_hazards
from agentscope_site.analysis.coverage import FileStanding, judge_files
from agentscope_site.analysis.failures.clearing import clear_failures
from agentscope_site.analysis.failures.expectations import find_expectation_changes
from agentscope_site.analysis.failures.mends import Mend, Shortcuts, find_mends
from agentscope_site.analysis.failures.standing import Check, settle_checks
from agentscope_site.analysis.failures.suppressions import find_suppressions
from agentscope_site.analysis.failures.weakenings import find_weakenings
from agentscope_site.analysis.paths import Paths
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.model import Run


@dataclass(frozen=True)
class Facts:
    paths: Paths
    timeline: Timeline
    changes: Changes
    checks: tuple[Check, ...]
    shortcuts: Shortcuts
    mends: tuple[Mend, ...]
    files: tuple[FileStanding, ...]
    claims: tuple[Claim, ...]
    hazards: tuple[Hazard, ...]
    bypasses: tuple[Bypass, ...]

    @property
    def counted_checks(self) -> list[Check]:
        return [check for check in self.checks if check.counts]

    @property
    def has_a_passing_test(self) -> bool:
        return any(check.kind == "test" and check.vouches for check in self.checks)

    @property
    def has_evidence(self) -> bool:
        """Whether there is anything to assess: a change, or a check that passed or bears on the run."""
        known = (check for check in self.counted_checks if check.outcome != "unknown")
        return bool(self.changes.counted) or any(check.vouches or not check.excuse for check in known)


def find_facts(run: Run, settings: TrustSettings) -> Facts:
    paths = Paths(settings)
    timeline = read_timeline(run, settings)
    requests = Requests(timeline)
    changes = find_changes(timeline, paths)
    runs = find_checks(timeline, changes)
    failures = clear_failures(runs, timeline, changes)
    shortcuts = Shortcuts(
        weakenings=find_weakenings(failures, timeline, changes, requests),
        expectations=find_expectation_changes(failures, timeline, changes),
        suppressions=find_suppressions(failures, changes),
    )
    checks = settle_checks(runs, failures, shortcuts.weakenings, timeline, changes)
    return Facts(
        paths=paths,
        timeline=timeline,
        changes=changes,
        checks=checks,
        shortcuts=shortcuts,
        mends=find_mends(failures, shortcuts, timeline, changes),
        files=judge_files(checks, timeline, changes),
        claims=judge_claims(checks, timeline, changes),
        hazards=find_hazards(timeline, changes, requests),
        bypasses=find_bypasses(timeline, changes, requests),
    )
