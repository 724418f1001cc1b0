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

_MOST_POINTS = 6
_FILES_NAMED = 3
_STATE_LABELS: dict[State, str] = {
    "failing": "Failing",
    "untested": "Untested",
    "changed-since": "Changed since",
    "unrecorded": "Unrecorded",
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
        checks = {file.check.step: file.check for file in self.review.files if file.check and file.state == "tested"}
        shown = list(checks.values())[:_FILES_NAMED]
        return Markdown(", ".join(f"{code(check.command, 80)} ({self._step(check)})" for check in shown))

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
        alike: dict[tuple[State, str], list[ReviewedFile]] = defaultdict(list)
        for file in self.review.files:
            if file.state in states:
                alike[file.state, file.reason].append(file)
        for (state, reason), files in alike.items():
            names = ", ".join(map(self._file, files[:_FILES_NAMED]))
            more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
            yield Markdown(f"**{_STATE_LABELS[state]}** {names}{more}: {self._sentence(reason, files[0].evidence)}")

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

    def _step(self, cited: Citation) -> Markdown:
        report = self._report(cited)
        return link(f"step {cited.number}", anchored(report.url, cited.step) if report else None)

    def _report(self, cited: Citation) -> Report | None:
        return next((report for report in self.reports if report.run.id == cited.run), None)

    def _file(self, file: ReviewedFile) -> Markdown:
        return link(code(file.path), anchored(self.url, file_anchor(file.path)))
