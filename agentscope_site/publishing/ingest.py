"""Takes the artifacts of agent jobs into the archive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agentscope_site.archive.runs import collect_runs
from agentscope_site.model import Origin, Run
from agentscope_site.publishing import actions, bundles, deploying, layout, store, sweeping
from agentscope_site.publishing.affected import pulls_near
from agentscope_site.publishing.branch import Branch
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.errors import GitHubError, PublishingError
from agentscope_site.publishing.exposure import require_private_archive
from agentscope_site.publishing.host import Host
from agentscope_site.publishing.host_records import Artifact, Job
from agentscope_site.publishing.index import Index
from agentscope_site.publishing.packing import pack_each
from agentscope_site.publishing.provenance import is_from_fork, origin_of, pulls_of_branch
from agentscope_site.publishing.scaffold import WORKFLOWS
from agentscope_site.settings import Settings
from agentscope_site.sources import places

_STALE = (
    "the last deploy reported success, but the site still shows an older archive. Pages drops a second deploy of one "
    "commit: if the site's workflow uses actions/deploy-pages, write it again with `agentscope-site init --force`"
)
_LARGEST_MATRIX = 256  # GitHub starts none of the jobs of a larger one


@dataclass
class Ingest:
    host: Host
    destination: Destination
    branch: Branch
    settings: Settings
    workflows: Collection[str]  # the paths of those whose artifacts are taken
    public_traces: bool
    has_sweep_job: bool  # another job of its workflow reviews the open pull requests after a sweep
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    pulls: set[int] = field(default_factory=set)
    needs_deploy: bool = False

    @property
    def pulls_to_review(self) -> list[int]:
        return sorted(self.pulls)[-_LARGEST_MATRIX:]

    def answer_event(self, site_url: str | None) -> None:
        """An event that names no job or pull request starts a sweep."""
        job, approved, pr = actions.event().workflow_run, actions.number_input("run-id"), actions.number_input("pr")
        if pr:
            self.pulls.add(pr)
        if job:
            self._notice_push(job)
            self._take_job(job, approved=False)
        elif approved:
            self._take_job(self.host.job(approved), approved=True)
        elif not pr:
            self._sweep(site_url)
        self.branch.append(Index(self.branch, self.settings.trust).catching_up, "Index the stored runs")

    def _notice_push(self, job: Job) -> None:
        """The traces workflow runs at each push to a pull request, with a token that may not be able to review it."""
        if job.workflow == f"{WORKFLOWS}/{deploying.TRACES_WORKFLOW}":
            self.pulls |= {pull.number for pull in pulls_of_branch(self.host, job) if pull.state == "open"}

    def _take_job(self, job: Job, *, approved: bool) -> None:
        """Its artifacts, in one push. Approval admits a fork's, and reads old artifacts again."""
        due = [artifact for artifact in self.host.artifacts(job.id) if self._is_due(artifact, again=approved)]
        self._take(job, due, approved=approved)

    def _sweep(self, site_url: str | None) -> None:
        """Takes every artifact that has no receipt, then catches up on the site and the comments."""
        by_job: dict[int, list[Artifact]] = {}
        for artifact in filter(self._is_due, self.host.artifacts()):
            by_job.setdefault(artifact.job_id, []).append(artifact)
        for job_id, artifacts in sorted(by_job.items()):
            try:
                self._take(self.host.job(job_id), artifacts, approved=False)
            except PublishingError as error:  # one job must not hold up the others until its artifacts expire
                self.failures.append(f"CI run {job_id}: {error}")
        if not self.has_sweep_job and (linked := {pr for pr, _ in layout.links(self.branch)}):
            still_open = [pull.number for pull in self.host.open_pulls() if pull.number in linked]
            self.pulls.update(sweeping.todays_share(still_open))
        if self.branch.tip and not self.needs_deploy:
            deployed_at = deploying.last_deploy(self.host, self.branch)
            stale = bool(deployed_at and site_url and deploying.is_stale(site_url, self.branch, deployed_at))
            self.needs_deploy = stale or deployed_at is None
            if stale:
                self.failures.append(_STALE)

    def _is_due(self, artifact: Artifact, *, again: bool = False) -> bool:
        is_new = again or layout.receipt_path(artifact.id) not in self.branch.paths
        return is_new and artifact.name.startswith(bundles.ARTIFACT_PREFIX) and not artifact.expired

    def _take(self, job: Job, artifacts: Sequence[Artifact], *, approved: bool) -> None:
        if not artifacts:
            return
        # Any workflow can take the name of another.
        if job.workflow not in self.workflows:
            self.notes.append(f"CI run {job.id}: passed over, as its workflow is not in AGENTSCOPE_WORKFLOWS")
            return
        held = f"CI run {job.id}: held, as it comes from a fork. To approve it, run this workflow with that run-id"
        if is_from_fork(self.host, job) and not approved:
            self.notes.append(held)
            return
        if not self.public_traces:
            require_private_archive(self.destination)
        runs, receipts = self._download(artifacts)
        origin = origin_of(self.host, job, next((run.origin.pr for run in runs if run.origin.pr), None))
        if origin.from_fork and not approved:
            self.notes.append(held)
            return
        committed = {run.id for run in runs if run.id in self._committed}
        self.notes += [f"{run_id}: not stored: a committed trace has this id" for run_id in sorted(committed)]
        # Of two copies of a run, the longer comes last and stays.
        runs.sort(key=lambda run: sum(1 for _ in run.walk()))
        packed = pack_each(self._as_of_job(run, job, origin) for run in runs if run.id not in committed)
        self.failures += map(str, packed.problems)
        done = store.add_runs(self.branch, packed.files, origin.pr, receipts, self.settings)
        self.notes += [f"{run_id}: {decision}" for run_id, decision in done.decisions.items()]
        self.needs_deploy |= bool(done.files)
        if origin.pr and done.stored_ids:
            self.pulls.add(origin.pr)
        elif stored := [run for run in runs if run.id in done.stored_ids]:
            # The agent may have opened a pull request itself.
            self.pulls.update(pulls_near(self.host, stored, self.settings.trust))

    def _as_of_job(self, run: Run, job: Job, origin: Origin) -> Run:
        origin = origin.model_copy(update={"publisher": job.actor if self.settings.publisher else None})
        # A stream that broke off may hold no time, and would then pass for the oldest run.
        return run.model_copy(update={"origin": origin, "started_at": run.started_at or job.started_at})

    def _download(self, artifacts: Sequence[Artifact]) -> tuple[list[Run], list[int]]:
        """A refused artifact gets a receipt too. One that could not be downloaded is left for the sweep."""
        runs: list[Run] = []
        receipts: list[int] = []
        for artifact in artifacts:
            try:
                data = self.host.download(artifact, bundles.MAX_BYTES)
                if data is None:
                    raise PublishingError(bundles.TOO_LARGE)
                runs += bundles.read_bundle(data, self.settings)
            except GitHubError as error:
                self.failures.append(f"artifact {artifact.id} was not downloaded: {error}")
                continue
            except PublishingError as error:
                self.failures.append(f"artifact {artifact.id} was refused: {error}")
            receipts.append(artifact.id)
        return runs, receipts

    @cached_property
    def _committed(self) -> set[str]:
        """The site shows the fullest copy of an id, so a bundle could displace a trace in the repository."""
        present = places.present(filter(places.is_plain, self.settings.traces))
        folders = [path for path in present if path.name != deploying.ARCHIVE_FOLDER]
        return {run_id for run in collect_runs(folders, self.settings) for run_id in (run.id, *run.aliases)}
