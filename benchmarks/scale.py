"""Builds large archives and long runs: `python -m benchmarks.scale SESSIONS WORK_FOLDER`."""

from pathlib import Path

import click

from agentscope_site.cli.places import PLACE
from benchmarks import browser
from benchmarks.archives import make_archive, make_long_session
from benchmarks.cost import Cost
from benchmarks.versions import THIS_VERSION, megabytes
from tests.sessions import Session

build, site_of = THIS_VERSION.build, THIS_VERSION.site_of


def growth(source: Path, work: Path) -> None:
    small = Cost.middle([build(make_archive(source, work / "200", 200)) for _ in range(3)])
    large = build(make_archive(source, work / "2000", 2000))
    click.echo(f"2,000 runs: {large}; {large.wall / small.wall:.1f} times the time of 200")


def long_runs(source: Path, work: Path) -> None:
    sessions = {
        "one ordinary session": make_long_session(source, work / "ordinary", len, 1),
        "one 100 MB session": make_long_session(source, work / "100mb", len, 100_000_000),
        "one session of 5,000 calls": make_long_session(
            source, work / "5000", lambda session: session.count(b'"type":"tool_use"'), 5000
        ),
    }
    for name, traces in sessions.items():
        click.echo(f"{name}: {build(traces)}; {browser.run_page(site_of(traces))}")


def ten_thousand(source: Path, work: Path) -> None:
    traces = make_archive(source, work / "10000", 10_000)
    oldest = Session("A rare word: zqxjkvbnm", start="2020-01-01T00:00:00Z").say("Done.")
    oldest.write(traces, "oldest.jsonl")
    click.echo(f"10,000 runs, {megabytes(traces):.0f} MB: {build(traces)}, site {megabytes(site_of(traces)):.0f} MB")
    for word in ("error", "zqxjkvbnm"):
        click.echo(f"  index, searching for {word}: {browser.index_page(site_of(traces), word)}")


MEASURES = {"growth": growth, "long-runs": long_runs, "ten-thousand": ten_thousand}


@click.command()
@click.argument("source", type=PLACE)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(MEASURES)), help="Take only these measures.")
def main(source: Path, work: Path, only: tuple[str, ...]) -> None:
    """Copies the Claude Code sessions in SOURCE into archives under WORK, and measures builds and pages. Linux only."""
    for name in only or MEASURES:
        MEASURES[name](source, work)


if __name__ == "__main__":
    main()
