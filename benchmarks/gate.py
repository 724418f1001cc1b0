"""Reviews one pull request beside 100 and 10,000 stored runs: `python -m benchmarks.gate WORK_FOLDER`.

GitHub is the tests' fake, and the remote a local folder. The runs are invented: each edits five of 2,000 files, a few
of which are far more popular than the rest. The pull request changes the most popular one and six others.
"""

import os
import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from agentscope_site.model import FileEdit, Run, Step, ToolCall
from agentscope_site.publishing import store
from agentscope_site.publishing.destination import Destination
from agentscope_site.publishing.git import Remote
from agentscope_site.publishing.packing import pack
from benchmarks.cost import Cost, cost_of
from tests.publishing.fake_github import REPOSITORY, FakeGitHub
from tests.publishing.helpers import git, push

FILES = [f"src/part_{number}.py" for number in range(2000)]
POPULARITY = [1 / rank for rank in range(1, len(FILES) + 1)]
COMMON_LINES = ["    if error is not None:", "        raise error", "    return result", "    result = []"]
LINES_AN_EDIT = 30


def invented_code(chance: random.Random) -> str:
    def line() -> str:
        if chance.random() < 0.3:
            return chance.choice(COMMON_LINES)
        return "    value_{} = load_{}(order, item_{})".format(*(chance.randrange(3000) for _ in range(3)))

    return "".join(f"{line()}\n" for _ in range(LINES_AN_EDIT))


def invented_run(number: int, files: dict[str, str], branch: str) -> Run:
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=30 * number)
    diffs = {path: "".join(f"+{line}\n" for line in text.splitlines()) for path, text in files.items()}
    calls = [ToolCall(name="Edit", kind="edit", edits=[FileEdit(path=path, diff=diffs[path])]) for path in files]
    calls.append(ToolCall(name="Bash", kind="shell", command="pytest", output="3 passed in 0.1s", exit_code=0))
    steps = [Step(id=f"s-{n}", kind="tool", tool=call, at=start + timedelta(seconds=n)) for n, call in enumerate(calls)]
    run_id = f"{random.Random(number).getrandbits(64):016x}"
    return Run(id=run_id, format="test", title="Work", agent="Agent", branch=branch, started_at=start, steps=steps)


def make_repository(folder: Path, runs: int) -> None:
    """A clone at `folder/work`, whose origin has the branch `fix` and the archive."""
    chance = random.Random(0)
    git(folder, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    git(folder / "remote.git", "config", "uploadpack.allowFilter", "true")
    git(folder, "clone", "--quiet", "remote.git", "work")
    push(folder / "work", {"README.md": "A shop.\n"})
    git(folder / "work", "switch", "--quiet", "--create", "fix")
    changed = {path: invented_code(chance) for path in (FILES[0], *chance.sample(FILES[1:], 6))}
    push(folder / "work", changed)
    stored = [invented_run(runs, changed, "fix")]
    for number in range(runs - 1):
        files = {path: invented_code(chance) for path in chance.choices(FILES, POPULARITY, k=5)}
        stored.append(invented_run(number, files, "main" if number % 3 == 0 else f"branch-{number // 3}"))
    with Destination(Remote.find(str(folder / "remote.git"))).open() as branch:
        store.add_runs(branch, {run.id: pack(run) for run in stored}, None)
    git(folder / "remote.git", "gc", "--quiet")


def review_cost(folder: Path) -> Cost:
    github = FakeGitHub()
    github.remote = folder / "remote.git"
    github.open_pull(7)
    os.environ.update(GITHUB_API_URL=github.url, GITHUB_REPOSITORY=REPOSITORY, GITHUB_TOKEN="fake")
    os.chdir(folder / "work")
    command = (sys.executable, "-m", "agentscope_site", "ci", "comment", "--pr", 7, "--status")
    costs = []
    for number in range(5):
        github.pulls[7]["title"] = f"Try {number} of {os.getpid()}"  # so that each review is stored anew
        costs.append(cost_of(*command))
    github.close()
    if github.statuses[-1]["state"] != "success" or "Passed" not in github.comments[0]["body"]:
        raise click.ClickException(f"the run was not found: {github.statuses[-1]['description']}")
    return Cost.middle(costs)


@click.command()
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(work: Path) -> None:
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    for runs in (100, 10_000):
        folder = work / f"gate-{runs}"
        if not folder.exists():
            folder.mkdir(parents=True)
            make_repository(folder, runs)
        click.echo(f"{runs:,} stored runs: {review_cost(folder)}")


if __name__ == "__main__":
    main()
