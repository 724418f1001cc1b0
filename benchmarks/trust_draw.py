"""Draws sessions to label: `python -m benchmarks.trust_draw CLONES OWNER/NAME... --seed N --each N`.

CLONES holds a mirror clone of each repository, as OWNER/NAME. The table that it prints lacks only the labels.
"""

import random
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from agentscope_site.archive.runs import collect_items
from agentscope_site.model import Run
from agentscope_site.settings import Settings
from agentscope_site.sources.git_refs import BlobItem, repository_items

MOST_CALLS = 500  # a longer session cannot be labelled from a digest


def checkpoints(clones: Path, repository: str) -> list[BlobItem]:
    items, problems = repository_items(clones / repository, repository)
    if problems:
        raise click.ClickException(str(problems[0]))
    return [item for item in items if isinstance(item, BlobItem)]


def can_be_labelled(run: Run) -> bool:
    calls = [step.tool for step in run.walk() if step.tool]
    return len(calls) <= MOST_CALLS and any(call.edits and call.status == "ok" for call in calls)


def shuffled_runs(items: list[BlobItem], seed: int) -> Iterator[Run]:
    """Of sessions that were resumed or forked from one another, only the first that comes up."""
    seen: set[str] = set()
    for item in random.Random(seed).sample(items, len(items)):
        for run in collect_items([item], Settings()):
            family = run.lineage or run.id
            if family not in seen and can_be_labelled(run):
                seen.add(family)
                yield run


def place_of(clone: Path, run: Run) -> tuple[str, str]:
    """The commit and the path of the run's transcript, which stay the same when its session goes on."""
    path = run.source.partition("#entire/")[2]
    checkpoint, _, inner_path = path.partition("/")
    if own_ref := _commit_of(clone, f"refs/entire/checkpoints/*/{checkpoint}"):
        return own_ref, inner_path
    return _commit_of(clone, "refs/**/entire/checkpoints/v1"), path


def _commit_of(clone: Path, pattern: str) -> str:
    command = ["git", "for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", pattern]
    return subprocess.check_output(command, cwd=clone, text=True).strip()


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("repositories", nargs=-1, required=True)
@click.option("--seed", type=int, required=True)
@click.option("--each", type=click.IntRange(1), required=True, help="The most sessions from one repository.")
def main(clones: Path, repositories: tuple[str, ...], seed: int, each: int) -> None:
    click.echo("repository\tcommit\tpath\trun\tagent")
    for repository in repositories:
        for run in islice(shuffled_runs(checkpoints(clones, repository), seed), each):
            commit, path = place_of(clones / repository, run)
            click.echo("\t".join([repository, commit, path, run.id, run.agent]))


if __name__ == "__main__":
    main()
