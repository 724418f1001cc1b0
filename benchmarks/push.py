"""Times `git push` with and without the hook of `enable`: `python -m benchmarks.push SESSIONS WORK_FOLDER`.

The remote is a local folder. A scratch home holds copies of the Claude Code sessions in SESSIONS, all moved into the
pushed repository, so that none can be passed over by its folder. Before each push, one of them goes on to write and
test a new file.
"""

import json
import os
import re
import sys
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import click

from benchmarks.archives import copies
from benchmarks.cost import Cost, cost_of
from tests.publishing.helpers import archived_ids, git
from tests.sessions import Session

PUSHES = 5
_FOLDER = re.compile(rb'"cwd": ?"[^"]*"')


def make_clone(work: Path) -> Path:
    git(work, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
    git(work, "clone", "--quiet", "remote.git", "clone")
    clone = work / "clone"
    commit(clone, "README.md", "A shop.\n")
    git(clone, "push", "--quiet", "origin", "HEAD:main")
    return clone


def commit(clone: Path, path: str, text: str) -> None:
    (clone / path).write_text(text)
    git(clone, "add", path)
    git(clone, "commit", "--quiet", "--message", f"Write {path}")


def make_sessions(source: Path, clone: Path, count: int) -> list[Path]:
    project = Path.home() / ".claude/projects" / re.sub(r"\W", "-", str(clone))
    project.mkdir(parents=True)
    paths = [project / f"{number:05}.jsonl" for number in range(count)]
    for path, session in zip(paths, islice(copies(source), count), strict=True):
        path.write_bytes(_FOLDER.sub(b'"cwd":"%b"' % bytes(clone), session))
    return paths


def go_on(session: Path, clone: Path, name: str) -> None:
    """The session writes and tests a file, which is committed on a branch of its own."""
    git(clone, "switch", "--quiet", "--create", name, "origin/main")
    code = f"def {name}_total(amount, {name}_rate):\n    return round(amount * {name}_rate, 2)\n"
    more = Session(f"Add {name}", cwd=str(clone), branch=name, start=datetime.now(UTC).isoformat())
    more.call("Write", {"file_path": f"{clone}/{name}.py", "content": code}).shell("pytest", "3 passed in 0.1s")
    last = [row for row in map(json.loads, session.read_bytes().splitlines()) if "uuid" in row][-1]
    more.rows[0]["parentUuid"] = last["uuid"]
    with session.open("a") as file:
        file.writelines(json.dumps(row | {"sessionId": last["sessionId"]}) + "\n" for row in more.rows)
    commit(clone, f"{name}.py", code)


def push_cost(clone: Path, sessions: list[Path], label: str) -> Cost:
    costs = []
    for number, session in enumerate(sessions):
        go_on(session, clone, f"{label}_{number}")
        costs.append(cost_of("git", "push", "origin", "HEAD"))
    return Cost.middle(costs)


@click.command()
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--sessions", default=1000, show_default=True)
def main(source: Path, work: Path, sessions: int) -> None:
    work.mkdir(parents=True)
    os.environ.update(HOME=str(work / "home"), XDG_CACHE_HOME=str(work / "cache"))
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"}
    clone = make_clone(work)
    paths = make_sessions(source, clone, sessions)
    os.chdir(clone)
    click.echo(f"a push without the hook: {push_cost(clone, paths[:PUSHES], 'plain')}")
    click.echo(f"enable, cold: {cost_of(sys.executable, '-m', 'agentscope_site', 'enable', '--yes')}")
    click.echo(f"a push that sends a session: {push_cost(clone, paths[PUSHES : 2 * PUSHES], 'hooked')}")
    if (sent := len(archived_ids(work / "remote.git"))) != PUSHES:
        raise click.ClickException(f"{PUSHES} pushes sent {sent} sessions")
    idle = [cost_of("git", "push", "origin", "HEAD") for _ in range(PUSHES)]
    click.echo(f"a push with nothing new to send: {Cost.middle(idle)}")


if __name__ == "__main__":
    main()
