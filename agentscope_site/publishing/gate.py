"""Reviews a pull request against the archive: its stored review, its commit status and its comment."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from agentscope_site.archive.pulls import dump_review, make_review, redacted_diff
from agentscope_site.archive.runs import RunSet, collect_items
from agentscope_site.publishing import actions, comments, deploying, exposure, layout, store
from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import GitHubError, PublishingError
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.host_records import PullRequest
from agentscope_site.publishing.index import Index
from agentscope_site.publishing.links import Links
from agentscope_site.publishing.lookup import candidate_items
from agentscope_site.publishing.pull_diff import pull_diff
from agentscope_site.publishing.site import Site
from agentscope_site.publishing.statuses import Ruling, Statuses, rule
from agentscope_site.rendering.review_comment import ReviewComment
from agentscope_site.review.result import Review
from agentscope_site.settings import Settings


@dataclass
class Gate:
    host: Host
    destination: Destination
    branch: Branch
    site: Site
    trace_folders: Sequence[str]
    statuses: Statuses | None  # None where it sets none
    public_traces: bool
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _stored_any: bool = False

    def review_each(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            try:
                with self.statuses.owed_to(number, keep_earlier=True) if self.statuses else nullcontext():
                    self._review(comments.existing_pull(self.host, number))
            except PublishingError as error:  # one pull request must not hold up the others
                self.failures.append(f"pull request {number}: {error}")
                if isinstance(error, GitHubError) and error.status == 429:
                    break  # GitHub may ban a client that goes on while it is limited
        if self._stored_any or self._site_lacks_key():
            self._request_deploy()

    def _site_lacks_key(self) -> bool:
        # The site's own workflow has just deployed. Were that of no use, it would start itself for ever.
        if actions.is_in_workflow(deploying.SITE_WORKFLOW):
            return False
        return self.site.serves_other_key(deploying.key_id(self._links.key))

    def _review(self, pull: PullRequest) -> None:
        settings = self.site.settings
        diff = pull_diff(self.host, pull, self.trace_folders, self.notes)
        linked = {run_id for number, run_id in layout.links(self.branch) if number == pull.number}
        candidates = candidate_items(self.branch, self._index, redacted_diff(diff, settings), linked)
        runs = collect_items(candidates, settings)
        self.notes += [f"Problem: {problem}" for problem in runs.problems]
        review = make_review(diff, runs, settings, runs.problems)
        # The files were listed after the head was read, and a sweep does not queue with a push's review.
        current = comments.existing_pull(self.host, pull.number)
        if current.head.sha != pull.head.sha:
            self.notes.append(f"Pull request {pull.number} has just had a push, which gets its own review.")
            return
        has_page = self._store(review, pull, is_vouched_for=bool(linked))
        ruling = rule(review, current, settings, has_unread_runs=bool(runs.problems))
        self._set_status(pull, ruling, has_page=has_page)
        if self._shown_settings is not settings:
            review = make_review(diff, runs, self._shown_settings, runs.problems)
        self._comment(pull, review, runs, linked, ruling, has_page=has_page)

    def _store(self, review: Review, pull: PullRequest, *, is_vouched_for: bool) -> bool:
        """Whether the site has a page for this review."""
        if not review.runs and layout.review_path(pull.number) not in self.branch.paths:
            return False
        # The page shows the diff, so a stranger could put any text on the owner's site.
        if pull.head.repository != self.host.repository and not is_vouched_for:
            return False
        try:
            if not self.public_traces:
                exposure.require_private_archive(self.destination)
            self._stored_any |= store.keep_review(self.branch, self._index, pull.number, dump_review(review))
        except PublishingError as error:
            advice = "The job needs `contents: write`, which `agentscope-site init --force` gives it"
            self.notes.append(f"Warning: the review has no page, as it could not be stored. {advice}. {error}")
            return False
        return True

    def _set_status(self, pull: PullRequest, ruling: Ruling, *, has_page: bool) -> None:
        if self.statuses is None:
            return
        # A status cannot carry the key, so it leads to the comment that does.
        is_open_to_readers = has_page and not self.site.settings.encrypt
        url = self._links.review(pull.number) if is_open_to_readers else ""
        self.statuses.report(pull, ruling, url)
        self.notes.append(f"Pull request {pull.number}: {ruling.state}. {ruling.description}")

    def _comment(
        self, pull: PullRequest, review: Review, runs: RunSet, linked: set[str], ruling: Ruling, *, has_page: bool
    ) -> None:
        wanted = linked | {run.id for run in review.runs}
        shown = (run for run in runs if wanted.intersection((run.id, *run.aliases)))
        reports = comments.reports_of(shown, self._shown_settings, self._links.site_url)

        def text(links: Links) -> str:
            return ReviewComment(
                review=review,
                reports=comments.relinked(reports, links),
                url=links.review(pull.number) if has_page else "",
                unread=runs.problems,
                overridden_by=ruling.overridden_by,
                download_url=None if self.site.on_pages else self.host.workflow_url(deploying.SITE_WORKFLOW),
            ).text()

        actions.write_summary(text(self._links.without_key()))
        # Where no agent had a part, the status says so, and a comment would be noise.
        if reports or linked or comments.our_comment(self.host, pull.number, comments.MARKER):
            self.notes.append(comments.post(self.host, pull.number, comments.MARKER, text(self._links)))

    def _request_deploy(self) -> None:
        if self._refusal:
            return
        try:
            self.host.start_workflow(deploying.SITE_WORKFLOW)
            self.notes.append("Asked for a deploy.")
        except GitHubError as error:
            self.notes.append(f"Warning: the site lags until the daily sweep. Has the job `actions: write`? {error}")

    @cached_property
    def _index(self) -> Index:
        return Index(self.branch, self.site.settings.trust)

    @cached_property
    def _refusal(self) -> str | None:
        return self.site.refusal(self.host, self.destination)

    @cached_property
    def _links(self) -> Links:
        site_url = self.site.url if self.site.on_pages else None
        if site_url and self._refusal:
            self.notes.append(f"Warning: the comment has no links, because {self._refusal}")
            site_url = None
        return Links(self.site.settings, site_url).for_comment(self.host, self.notes)

    @cached_property
    def _shown_settings(self) -> Settings:
        """Those of the comment, which can have more readers than the archive."""
        settings = self.site.settings
        if not self.site.may_be_public and exposure.comment_exposes_runs(self.host, self.destination):
            return settings.model_copy(update={"content": "summary"})
        return settings
