"""How well content alone ties commits to sessions: `python -m benchmarks.linking REPOSITORY...`.

Each REPOSITORY is a clone with the branch `entire/checkpoints/v1`. A commit's `Entire-Checkpoint` trailer is the answer
key. The matcher gets the commit's diff and date and every session of the repository: no message and no branch.
"""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import click

from agentscope_site.archive.pulls import redacted_diff, works
from agentscope_site.archive.runs import collect_runs
from agentscope_site.review.footprints import candidates, footprint
from agentscope_site.review.judging import judge
from agentscope_site.review.repository import Repository, RepositoryError
from agentscope_site.settings import Settings
from benchmarks import checkpoints, tampering

SETTINGS = Settings()
FEWEST_LINES = 3
DAY = 24 * 3600
# Each is a share: what is counted, out of what.
FIGURES = {
    "right session first": ("right first", "commits of 3+ lines"),
    "the same, where it edited one of the files": ("right first, edited", "edited"),
    "right session among the runs": ("right listed", "commits of 3+ lines"),
    "another session first": ("other first", "commits of 3+ lines"),
    "a writer that the trailer does not name": ("unnamed", "commits"),
    "an unrelated run": ("unrelated", "commits"),
    "an agent's own file called changed-since": ("changed-since", "agents' files"),
    "an agent's own file called unrecorded": ("unrecorded", "agents' files"),
    **{f"still tested with {kind}": (f"missed: {kind}", kind) for kind in tampering.KINDS},
}


class Sessions:
    def __init__(self, folder):
        self.works, self.footprints, self.run_of = {}, [], {}
        for path in sorted(folder.iterdir()):
            for run in collect_runs([path], SETTINGS):
                self.run_of.setdefault(path.stem, run.id)
                self.footprints.append(footprint(run, SETTINGS.trust))
                self.works[run.id] = next(works([run], SETTINGS))

    def review(self, diff):
        found = candidates(diff, lambda _keys: self.footprints)
        return judge(diff, [self.works[run] for run in found], SETTINGS.trust)


def reviews(repository, recordings, sessions):
    """Each commit whose sessions are all at hand, with their recordings, its diff and its review."""
    for commit, named in checkpoints.commits(repository):
        key = [recording for checkpoint in named for recording in recordings.get(checkpoint, ())]
        if not key or not all(each.size and each.session in sessions.run_of for each in key):
            continue
        try:
            diff = Repository(repository).diff(f"{commit}^..{commit}")
        except RepositoryError as error:  # a copy of a repository may lack its largest files
            click.echo(f"{commit} is left out: {error}", err=True)
            continue
        diff = redacted_diff(replace(diff, branch=None, base_branch=None), SETTINGS)
        yield key, diff, sessions.review(diff)


def outcomes(key, review, sessions):
    """The names of the counts that this commit adds to."""
    right = {sessions.run_of[recording.session] for recording in key}
    delegators = {finding.run for finding in review.findings if finding.rule == "unread-activity"}
    writers = [run for run in review.runs if run.lines or run.id in delegators]
    yield "commits"
    if unnamed := [sessions.works[run.id] for run in writers if run.id not in right]:
        yield "unnamed"
        if any(is_unrelated(work, review) for work in unnamed):
            yield "unrelated"
    if sum(file.lines.changed for file in review.files) >= FEWEST_LINES:
        yield "commits of 3+ lines"
        if writers:
            yield "right first" if writers[0].id in right else "other first"
        if any(has_edited(sessions.works[run], review) for run in right):
            yield "edited"
            if writers and writers[0].id in right:
                yield "right first, edited"
        if any(run.id in right for run in writers):
            yield "right listed"
    alone = {path for recording in key if recording.alone for path in recording.files}
    for file in review.files:
        if file.path in alone and file.state != "exempt":
            yield "agents' files"
            yield file.state


def tampering_outcomes(diff, review, sessions):
    """Changes one of the tested files in each way. It must not stay tested."""
    random = Random(diff.head)
    tested = [file.path for file in review.files if file.state == "tested"]
    runs = [sessions.works[run.id] for run in review.runs]
    for kind in tampering.KINDS if tested else ():
        path = random.choice(tested)
        if changed := tampering.tampered(diff, path, kind, random):
            yield kind
            if any(file.path == path and file.state == "tested" for file in judge(changed, runs, SETTINGS.trust).files):
                yield f"missed: {kind}"


def has_edited(work, review):
    """Whether the trace shows an edit to one of the commit's files, in the week before it."""
    paths, committed = tuple(file.path for file in review.files), review.committed_at.timestamp()
    times = (each.order[0] for each in work.edits if each.edit.path.endswith(paths))
    return any(committed - 7 * DAY <= time <= committed + 120 for time in times)


def is_unrelated(work, review):
    """A trailer names only the sessions that were open at the commit. Another may have written part of it, and is
    taken to have if it wrote some of those lines in the day before the commit, or made the commit.
    """
    if any(review.head.startswith(commit.hash) for commit in work.analysis.commits):
        return False
    written = [stretch.edit for file in review.files for stretch in file.stretches if stretch.edit]
    times = [work.clock(edit.number) for edit in written if edit.run == work.run.id]
    committed = review.committed_at.timestamp()
    return not any(committed - DAY <= time <= committed + 120 for time in times)


def measure(repository):
    recordings = checkpoints.recordings(repository)
    with tempfile.TemporaryDirectory() as folder:
        checkpoints.extract(repository, recordings, Path(folder))
        sessions = Sessions(Path(folder))
    counts = Counter(sessions=len(sessions.works))
    for key, diff, review in reviews(repository, recordings, sessions):
        counts.update(outcomes(key, review, sessions))
        counts.update(tampering_outcomes(diff, review, sessions))
    return counts


def report(name, counts):
    click.echo(f"{name}: {counts['commits']} commits, {counts['sessions']} sessions")
    for figure, (part, whole) in FIGURES.items():
        click.echo(f"  {figure}: {counts[part]} of {counts[whole]} ({counts[part] / (counts[whole] or 1):.1%})")


@click.command()
@click.argument("repositories", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(repositories):
    total = Counter()
    for repository in repositories:
        counts = measure(repository)
        report(repository, counts)
        total += counts
    report("all", total)


if __name__ == "__main__":
    main()
