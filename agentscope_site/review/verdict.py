"""A review's status, and the one sentence that says why."""

from collections.abc import Sequence

from agentscope_site.analysis.result import Status
from agentscope_site.analysis.text import Code, Text, count
from agentscope_site.review.result import ReviewedFile, ReviewFinding, State

# For one file, and for several.
_PREDICATES: dict[State, tuple[str, str]] = {
    "untested": ("was not tested after its last change", "were not tested after their last change"),
    "changed-since": ("has changes that are in no recorded run", "have changes that are in no recorded run"),
    "unrecorded": ("is in no recorded run", "are in no recorded run"),
}


def status_of(
    files: Sequence[ReviewedFile], findings: Sequence[ReviewFinding], *, has_runs: bool, unlisted: int
) -> Status:
    if not has_runs:
        return "unassessed"
    if any(file.state == "failing" for file in files):
        return "failed"
    has_gaps = unlisted or any(file.needs_attention for file in files)
    return "warning" if has_gaps or _gravest(findings) else "passed"


def verdict_of(
    files: Sequence[ReviewedFile], findings: Sequence[ReviewFinding], *, has_runs: bool, unlisted: int
) -> str:
    if not has_runs:
        return "No recorded run wrote or checked this code." if files else "Nothing changed in this range."
    if failing := [file for file in files if file.state == "failing"]:
        check = Text(Code(failing[0].check.command)) if failing[0].check else "A check"
        return f"{check} failed with the changes to {_subject(failing)}, and nothing cleared that."
    gaps = []
    for state, (one, several) in _PREDICATES.items():
        if group := [file for file in files if file.state == state]:
            gaps.append(f"{_subject(group)} {one if len(group) == 1 else several}")
    if unlisted:
        gaps.append(f"{count(unlisted, 'more file')} could not be read")
    tested = [file for file in files if file.state == "tested"]
    finding = _gravest(findings)
    # A check that failed speaks for a file where the failure was mended or lies elsewhere.
    all_passed = all(file.check and file.check.passed for file in tested)
    # A lint or a build speaks for a workflow or a Dockerfile.
    noun = "Tests" if any(file.check and file.check.is_test for file in tested) else "Checks"
    tests = f"{noun} passed" if all_passed else f"{noun} ran"
    if gaps:
        needing_tests = sum(file.state != "exempt" for file in files)
        opening = [f"{tests} after {len(tested)} of {needing_tests} files"] if tested else []
        return "; ".join([*opening, *gaps]) + "."
    if not tested:
        return finding.headline if finding else "None of the changed files needs a test."
    said = f"{tests} after the last change to " + (f"all {len(tested)} files" if tested[1:] else _subject(tested))
    if finding:
        return f"{said}, but {finding.headline[:1].lower()}{finding.headline[1:]}"
    return f"{said}." if all_passed else f"{said}, and what failed was mended or lies elsewhere."


def _gravest(findings: Sequence[ReviewFinding]) -> ReviewFinding | None:
    return next((finding for finding in findings if finding.severity != "low"), None)


def _subject(files: Sequence[ReviewedFile]) -> str:
    return str(Text(Code(files[0].path))) if len(files) == 1 else count(len(files), "file")
