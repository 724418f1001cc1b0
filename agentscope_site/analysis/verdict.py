"""The one sentence that sums a run up, and what to keep in mind when reading it."""

import re

from agentscope_site.analysis.changes import lasting_changes
from agentscope_site.analysis.draft import Finding
from agentscope_site.analysis.evidence import Evidence
from agentscope_site.analysis.settings import TrustSettings
from agentscope_site.analysis.wording import code, count

_FIRST_SENTENCE = re.compile(r"(?:`[^`]*`|[^`.]|\.(?! |$))*\.")


def verdict_of(findings: list[Finding], evidence: Evidence) -> tuple[str, str | None]:
    """The sentence, and the step that shows it."""
    if findings and findings[0].severity != "low":
        first = _FIRST_SENTENCE.match(findings[0].message)
        return first[0] if first else findings[0].message, findings[0].steps[0]
    # A team may have turned rules off, so nothing here relies on the absence of a finding.
    changes, runs = evidence.changes, evidence.tests or evidence.counted
    telling = [run for run in runs if run.check.outcome != "unknown" and (not changes or run.at > changes[-1].at)]
    last = next(reversed(telling or runs), None)
    if last is None:
        return _unchecked(evidence), evidence.edits[-1].at.step if evidence.edits else None
    ending = {"passed": "passed", "failed": "failed", "unknown": "ran with an unknown outcome"}[last.check.outcome]
    said = f"{code(last.check.command)} {ending} at step {last.at.number}"
    if last.check.passed and last.check.outcome == "passed":
        said += f" ({count(last.check.passed, 'test')})"
    if last.cleared_at:
        return f"{said}, and step {last.cleared_at.number} mended that.", last.cleared_at.step
    if not changes:
        return f"{said}; no code changed.", last.at.step
    if last.at < changes[-1].at and not lasting_changes(evidence, last.at):
        return f"{said}; what changed after that was undone.", last.at.step
    return f"{said}, {'after' if last.at > changes[-1].at else 'before'} the last code change.", last.at.step


def _unchecked(evidence: Evidence) -> str:
    if evidence.changes:
        return "Code changed and no check ran."
    if unseen := evidence.blind_spot():
        return f"No code change or check is on record, but {unseen}."
    if evidence.edits:
        return "Only prose, comments or tool settings changed, so there was nothing to test."
    if evidence.outside or evidence.scratch or evidence.checks:
        return "No file of the project changed, and no check ran on it."
    return "Nothing was changed or checked."


def caveats_of(evidence: Evidence, settings: TrustSettings) -> list[str]:
    caveats = []
    if evidence.unseen_agents:
        where = _steps([at.number for at in evidence.unseen_agents])
        caveats.append(
            f"No transcript was found for the sub-agent at {where}, so its edits and checks are not counted."
        )
    if any(notice.hides_activity for notice in evidence.run.notices):
        caveats.append("Part of the trace was not understood, and may hold commands or edits.")
    if evidence.unparsed:
        caveats.append(
            f"The shell line at {_steps([at.number for at in evidence.unparsed])} was only partly understood."
        )
    if unrecorded := [run.at.number for run in evidence.checks if run.unrecorded and run.check.outcome == "unknown"]:
        caveats.append(f"The trace records no exit code for the check at {_steps(unrecorded)}.")
    if evidence.only_submitted:
        files = count(len(evidence.only_submitted), "file")
        caveats.append(
            f"The final patch has {files} that no step is seen to edit, perhaps changed after the last test."
        )
    if evidence.outside:
        caveats.append(f"Edits to {count(len(evidence.outside), 'file')} outside the project are not counted.")
    return caveats + _settings_caveats(settings)


def _steps(numbers: list[int]) -> str:
    distinct = sorted(set(numbers))
    listed = ", ".join(map(str, distinct[:5])) + (f" and {len(distinct) - 5} more" if distinct[5:] else "")
    return f"steps {listed}" if distinct[1:] else f"step {listed}"


def _settings_caveats(settings: TrustSettings) -> list[str]:
    named = {
        "turn these rules off": settings.disable,
        "count these commands as checks": [line for lines in settings.checks.values() for line in lines],
        "count these paths as tests": settings.test_paths,
        "count these paths as prose": settings.prose_paths,
        "mark these paths as sensitive": settings.sensitive_paths,
    }
    return [f"The team's settings {what}: {', '.join(map(code, items))}." for what, items in named.items() if items]
