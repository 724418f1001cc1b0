"""Builds large archives beside claude-code-transcripts: `python -m benchmarks.scale SESSIONS WORK_FOLDER`."""

import shutil
import sys
from pathlib import Path

import click

from agentscope_site.archive.writing import folder_size
from benchmarks import browser
from benchmarks.archives import copies, make_archive, make_long_session
from benchmarks.cost import Cost, cost_of
from tests.sessions import Session


def site_of(traces: Path) -> Path:
    return traces.with_name(f"{traces.name}-site")


def build(traces: Path, *, cold: bool = True) -> Cost:
    cache = traces.with_name(f"{traces.name}-cache")
    if cold:
        shutil.rmtree(cache, ignore_errors=True)
        shutil.rmtree(site_of(traces), ignore_errors=True)
    return cost_of(
        sys.executable, "-m", "agentscope_site", "build", traces, "-o", site_of(traces), "--cache-dir", cache
    )


def megabytes(folder: Path) -> float:
    return folder_size(folder) / 1e6


def beside_peer(traces: Path, peer: str) -> None:
    peer_site = traces.with_name(f"{traces.name}-peer")
    rounds = [(build(traces), cost_of(peer, "all", "-s", traces, "-o", peer_site)) for _ in range(3)]
    ours, theirs = (Cost.middle(list(costs)) for costs in zip(*rounds, strict=True))
    size, peer_size = megabytes(site_of(traces)), megabytes(peer_site)
    click.echo(f"200 sessions, {megabytes(traces):.0f} MB: {ours}, site {size:.1f} MB")
    click.echo(f"  claude-code-transcripts: {theirs}, site {peer_size:.1f} MB")
    click.echo(f"  ours is {ours.cpu / theirs.cpu:.0%} of its CPU and {size / peer_size:.0%} of its bytes")


def growth(source: Path, work: Path) -> None:
    small = Cost.middle([build(make_archive(source, work / "200", 200)) for _ in range(3)])
    large = build(make_archive(source, work / "2000", 2000))
    click.echo(f"2,000 runs: {large}; {large.wall / small.wall:.1f} times the time of 200")


def rebuild(source: Path, work: Path) -> None:
    traces = make_archive(source, work / "1000", 1000)
    cold, costs = build(traces), []
    added = [traces / f"new-{number}.jsonl" for number in range(6)]
    sessions = copies(source, start=1000)
    for path in added[:3]:
        path.write_bytes(next(sessions))
        costs.append(build(traces, cold=False))
    warm = Cost.middle(costs)
    click.echo(f"1,000 runs: cold {cold}\n  build after one new trace: {warm}; {warm.wall / cold.wall:.1%} of the time")
    live = browser.live_rebuild_seconds(traces, work / "1000-cache", dict(zip(added[3:], sessions, strict=False)))
    click.echo(f"  rebuild under serve: {live:.2f} s; {live / cold.wall:.1%} of the time")
    for path in added:
        path.unlink()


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


MEASURES = {"growth": growth, "rebuild": rebuild, "long-runs": long_runs, "ten-thousand": ten_thousand}


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(["peer", *MEASURES]), help="Take only these measures.")
@click.option("--peer", default="claude-code-transcripts", show_default=True, help="The peer's command.")
def main(source: Path, work: Path, only: tuple[str, ...], peer: str) -> None:
    """Copies the Claude Code sessions in SOURCE into archives under WORK, and measures builds and pages. Linux only."""
    for name in only or ("peer", *MEASURES):
        if name == "peer":
            beside_peer(make_archive(source, work / "200", 200), peer)
            beside_peer(make_archive(source, work / "200-large", 200, mean_size=1_200_000), peer)
        else:
            MEASURES[name](source, work)


if __name__ == "__main__":
    main()
