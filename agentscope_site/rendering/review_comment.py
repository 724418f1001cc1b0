"""A pull request's review as its comment: the verdict on the head, what to look at, and the runs folded below."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentscope_site.model import Problem
from agentscope_site.rendering.report import STATUS_LABELS, Report
from agentscope_site.rendering.report_comment import fitted
from agentscope_site.rendering.report_text import Markdown, anchored, code, link, prose, render
from agentscope_site.rendering.review_page import file_anchor
from agentscope_site.review.result import Citation, Review, ReviewedFile, State

_MOST_POINTS = 8
_FILES_APART = 2  # more in one state share a line, so that they do not crowd out the findings
_FILES_NAMED = 3
_COMMANDS_NAMED = 3
_STATE_LABELS: dict[State, str] = {
    "failing": "Failing",
    "untested": "Untested",
    "changed-since": "Changed since",
    "unrecorded": "Unrecorded",
}
_SHARED_REASONS: dict[State, str] = {
    "failing": "a check failed, and nothing cleared that",
    "untested": "no passing test reached them after their last change",
    "changed-since": "some of their changes are in no recorded run",
    "unrecorded": "their changes are in no recorded run",
}


@dataclass(frozen=True)
class ReviewComment:
    review: Review
    reports: Sequence[Report]  # newest first: the review's runs, and any other that was published to the pull request
    url: str  # of the review's page, or ""
    unread: Sequence[Problem] = ()  # stored runs that may bear on it
    overridden_by: str | None = None
    download_url: str | None = None  # of a site that has no address

    def text(self) -> str:
        points = list(self._points())
        values = {
            "comment": self,
            "badge": Markdown(STATUS_LABELS[self.review.status]),
            "points": points[:_MOST_POINTS],
            "more_points": max(0, len(points) - _MOST_POINTS),
            "lines": {run.id: run.lines for run in self.review.runs},
        }
        return fitted(self.reports, lambda **runs: render("review.md.j2", **values, **runs), compact=False)

    def evidence(self) -> Markdown:
        """Where nothing needs a look, the steps that show it."""
        by_command: dict[str, list[Citation]] = defaultdict(list)
        for file in self.review.files:
            if file.check and file.state == "tested":
                by_command[file.check.command].append(file.check)
        shown = list(by_command.items())[:_COMMANDS_NAMED]
        return Markdown(", ".join(f"{code(command, 80)} ({self._steps(checks)})" for command, checks in shown))

    def _points(self) -> Iterator[Markdown]:
        """What to look at, gravest first."""
        if not self.review.runs:
            return
        yield from self._files_in("failing")
        yield from self._findings("high")
        yield from self._files_in("untested", "changed-since", "unrecorded")
        yield from self._findings("medium")
        yield from self._mends()

    def _files_in(self, *states: State) -> Iterator[Markdown]:
        for state in states:
            label, files = _STATE_LABELS[state], [file for file in self.review.files if file.state == state]
            if len(files) > _FILES_APART:
                yield Markdown(f"**{label}** {self._together(files, _SHARED_REASONS[state])}")
                continue
            for file in files:
                yield Markdown(f"**{label}** {self._file(file)}: {self._sentence(file.reason, file.evidence)}")

    def _together(self, files: Sequence[ReviewedFile], reason: str) -> Markdown:
        named = files[:_FILES_NAMED]
        names = ", ".join(map(self._file, named))
        if len(files) > len(named):
            names += f" and {len(files) - len(named)} more"
        steps = self._steps([file.evidence for file in named if file.evidence])
        return Markdown(f"{names}: {reason} ({steps})" if steps else f"{names}: {reason}")

    def _findings(self, severity: str) -> Iterator[Markdown]:
        for finding in self.review.findings:
            if finding.severity == severity:
                sentence = self._sentence(finding.headline, next(iter(finding.steps), None))
                yield Markdown(f"**{severity.capitalize()}** {code(finding.rule)}: {sentence}")

    def _mends(self) -> Iterator[Markdown]:
        """Failures that turned green through no change to the code, unless a finding has said so."""
        bearing = {run.id for run in self.review.runs}
        said = {step.step for finding in self.review.findings if finding.severity != "low" for step in finding.steps}
        for report in self.reports:
            for mend in report.analysis.to_review if report.run.id in bearing else ():
                if mend.edit is None or mend.edit.step not in said:
                    yield Markdown(f"**How it went green:** {report.sentence(mend.summary)}")

    def _sentence(self, text: str, cited: Citation | None) -> Markdown:
        report = self._report(cited) if cited else None
        return report.sentence(text, cited.step) if report and cited else prose(text)

    def _steps(self, cited: Sequence[Citation]) -> Markdown:
        distinct = list(dict.fromkeys(map(self._step, cited)))
        return Markdown(", ".join(distinct[:_FILES_NAMED]))

    def _step(self, cited: Citation) -> Markdown:
        report = self._report(cited)
        return link(f"step {cited.number}", anchored(report.url, cited.step) if report else None)

    def _report(self, cited: Citation) -> Report | None:
        return next((report for report in self.reports if report.run.id == cited.run), None)

    def _file(self, file: ReviewedFile) -> Markdown:
        return link(code(file.path), anchored(self.url, file_anchor(file.path)))
