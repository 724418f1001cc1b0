"""How each changed file stands, alike on the run's page, in the file's history and in a comparison."""

from dataclasses import dataclass

from agentscope_site.analysis.result import Analysis, ChangedFile, Check

_GRAVEST_FIRST = ("failed", "warning", "passed", "unassessed")


@dataclass(frozen=True)
class FileState:
    file: ChangedFile
    tone: str
    label: str
    failure: Check | None = None  # the last check that bears on it and was never cleared
    rule: str = ""  # of the finding that is about it

    @property
    def gravity(self) -> int:
        return _GRAVEST_FIRST.index(self.tone)


def file_states(analysis: Analysis) -> list[FileState]:
    grave = (finding for finding in reversed(analysis.findings) if finding.severity != "low")
    rules = {path: finding.rule for finding in grave for path in finding.files}
    return [_state(file, analysis, rules.get(file.path, "")) for file in analysis.files]


def _state(file: ChangedFile, analysis: Analysis, rule: str) -> FileState:
    """A pass does not make a file green while a failure or a finding stands against it."""
    if not file.needs_test:
        return FileState(file, "unassessed", "no test due" if file.path_class.needs_test else file.path_class.name)
    if failures := analysis.failing_for(file.path):
        return FileState(file, "failed", "failing", failure=failures[-1])
    if file.coverage is None:
        return FileState(file, "warning", "unverified")
    if rule:
        return FileState(file, "warning", "flagged", rule=rule)
    return FileState(file, "passed", "named tests" if file.coverage.narrow else "verified")
