"""The waits that people feel, beside a peer: `python -m benchmarks.waits SESSIONS WORK_FOLDER`."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

import click

from agentscope_site.cli.places import PLACE
from benchmarks import browser
from benchmarks.archives import make_archive, newcomers
from benchmarks.cost import Cost, cost_of
from benchmarks.versions import THIS_VERSION, Version, megabytes

Result = TypeVar("Result")

SMALL_TRACE = Path(__file__).parent.parent / "traces/ledger/vat-verified.jsonl"
LONG_SESSION_BYTES = 1_300_000


@dataclass(frozen=True)
class Bench:
    sessions: Path
    work: Path
    versions: list[Version]
    peer: str
    rounds: int

    def archive(self, runs: int) -> Path:
        return make_archive(self.sessions, self.work / str(runs), runs)

    def long_sessions(self) -> Path:
        return make_archive(self.sessions, self.work / "160", 160, mean_size=LONG_SESSION_BYTES)

    def in_turns(self, measure: Callable[[Version], Result], times: int = 1) -> dict[Version, list[Result]]:
        """The versions take turns, so that a change in the machine's load falls on all alike."""
        results: dict[Version, list[Result]] = {version: [] for version in self.versions}
        for _ in range(self.rounds * times):
            for version in self.versions:
                results[version].append(measure(version))
        return results


def cold_build(bench: Bench) -> None:
    traces, peer_site = bench.long_sessions(), bench.work / "peer-site"
    peer_costs = []

    def build(version: Version) -> Cost:
        if version is THIS_VERSION:
            shutil.rmtree(peer_site, ignore_errors=True)
            peer_costs.append(cost_of(bench.peer, "all", "-s", traces, "-o", peer_site))
        return version.build(traces)

    costs = bench.in_turns(build)
    peer, peer_size = Cost.middle(peer_costs), megabytes(peer_site)
    click.echo(f"A cold build of 160 sessions, {megabytes(traces):.0f} MB\n  peer: {peer}; site {peer_size:.1f} MB")
    for version in bench.versions:
        cost, size = Cost.middle(costs[version]), megabytes(version.site_of(traces))
        shares = f"{cost.cpu / peer.cpu:.2f} of the peer's CPU, {size / peer_size:.3f} of its bytes"
        click.echo(f"  {version.name}: {cost}; site {size:.1f} MB; {shares}")


def first_rows(bench: Bench) -> None:
    def report(version: Version, traces: Path) -> None:
        seconds = median(browser.first_rows_seconds(version, traces) for _ in range(bench.rounds))
        click.echo(f"  {version.name}, {traces.name} sessions: {seconds:.2f} s")

    click.echo("From starting `serve` with an empty cache to the first rows on screen")
    for version in bench.versions:
        report(version, bench.long_sessions())
    for runs in (200, 2000):
        report(THIS_VERSION, bench.archive(runs))


def analyze(bench: Bench) -> None:
    for flags in ((), ("--json",)):
        click.echo(" ".join(("analyze", SMALL_TRACE.name, *flags)))
        costs = bench.in_turns(lambda version, flags=flags: version.cost("analyze", SMALL_TRACE, *flags), times=5)
        for version in bench.versions:
            click.echo(f"  {version.name}: {Cost.middle(costs[version])}")


def rebuild(bench: Bench) -> None:
    traces = bench.archive(1000)
    for version in bench.versions:
        cold = version.build(traces)
        added = [traces / f"new-{number}.jsonl" for number in range(2 * bench.rounds)]
        sessions, costs = newcomers(bench.sessions, archive_size=1000), []
        try:
            for path in added[: bench.rounds]:
                path.write_bytes(next(sessions))
                costs.append(version.build(traces, cold=False))
            live = browser.live_update_seconds(version, traces, zip(added[bench.rounds :], sessions, strict=False))
        finally:
            for path in added:
                path.unlink(missing_ok=True)
        warm = Cost.middle(costs)
        shares = f"{warm.wall / cold.wall:.1%} of the time, {warm.cpu / cold.cpu:.1%} of the CPU"
        click.echo(f"1,000 sessions, {version.name}\n  cold: {cold}\n  after one new trace: {warm}; {shares}")
        click.echo(f"  a new trace under `serve`: {live:.2f} s")


MEASURES = {"cold-build": cold_build, "first-rows": first_rows, "analyze": analyze, "rebuild": rebuild}


@click.command()
@click.argument("sessions", type=PLACE)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(MEASURES)), help="Take only these measures.")
@click.option("--peer", default="claude-code-transcripts", show_default=True, help="The peer's command.")
@click.option("--earlier", help="The `agentscope-site` command of an earlier version, to measure beside this one.")
@click.option("--rounds", default=3, show_default=True, help="Each figure is the median of this many.")
def main(sessions: Path, work: Path, only: tuple[str, ...], peer: str, earlier: str | None, rounds: int) -> None:
    """Copies the Claude Code sessions in SESSIONS into archives under WORK, and times commands on them. Linux only."""
    versions = [THIS_VERSION, Version("earlier", (earlier,))] if earlier else [THIS_VERSION]
    bench = Bench(sessions, work, versions, peer, rounds)
    for name in only or MEASURES:
        MEASURES[name](bench)


if __name__ == "__main__":
    main()
