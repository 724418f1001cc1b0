"""Times `review` and `blame`: `python -m benchmarks.review REPOSITORY WORK_FOLDER`.

REPOSITORY has the branch `entire/checkpoints/v1`. Its sessions are the traces, and commits with a trailer are reviewed.
"""

import os
import sys
from pathlib import Path
from random import Random

import click

from benchmarks import checkpoints
from benchmarks.cost import Cost, cost_of

COMMITS = 9


@click.command()
@click.argument("repository", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(repository: Path, work: Path) -> None:
    traces, recordings = work / "traces", checkpoints.recordings(repository)
    checkpoints.extract(repository, recordings, traces)
    checkpoints.git(work, "clone", "--quiet", "--shared", repository, "clone")
    os.environ["XDG_CACHE_HOME"] = str(work / "cache")
    os.chdir(work / "clone")
    sizes = [path.stat().st_size for path in traces.iterdir()]
    click.echo(f"{len(sizes)} sessions, {sum(sizes) / 1e6:.0f} MB")

    def cost(*arguments: str) -> Cost:
        return cost_of(sys.executable, "-m", "agentscope_site", *arguments, "--traces", traces)

    recorded = [commit for commit, named in checkpoints.commits(repository) if recordings.keys() & named]
    ranges = [f"{commit}^..{commit}" for commit in Random(0).sample(sorted(recorded), COMMITS)]
    click.echo(f"review, the first time: {cost('review', ranges[0])}")
    costs = [cost("review", each) for each in ranges]
    click.echo(f"review, median of {COMMITS} commits: {Cost.middle(costs)}")
    click.echo(f"review, the slowest: {max(costs, key=lambda each: each.cpu)}")
    touched = {path for each in recordings.values() for recording in each for path in recording.files}
    files = Random(0).sample(sorted(filter(os.path.isfile, touched)), COMMITS)
    click.echo(f"blame, median of {COMMITS} files: {Cost.middle([cost('blame', path) for path in files])}")


if __name__ == "__main__":
    main()
