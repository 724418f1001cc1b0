"""Where a cold build's CPU goes: `python -m benchmarks.stages FOLDER`."""

import gc
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from agentscope_site.analysis.assess import assess
from agentscope_site.readers.reading import read_trace
from agentscope_site.redaction.redactor import Redactor
from agentscope_site.rendering.environment import environment
from agentscope_site.rendering.listing.rows import index_row, run_files
from agentscope_site.rendering.listing.search import build_shard, search_document
from agentscope_site.rendering.run_page.render import render_run
from agentscope_site.settings import Settings

WARM_UP = 10  # sessions that pay for loading rules and templates, and are not timed


def stage_seconds(files: list[Path]) -> Counter[str]:
    settings, seconds, documents = Settings(), Counter(), []
    redactor, env = Redactor(settings.redact), environment()

    def timed(stage: str, work: Callable[..., Any], *arguments: object) -> Any:
        start = time.process_time()
        result = work(*arguments)
        seconds[stage] += time.process_time() - start
        return result

    for file in files:
        for run in timed("reading", read_trace, file).runs:
            timed("redaction", redactor.run, run)
            analysis = timed("analysis", assess, run, settings.trust)
            timed("run page", render_run, run, analysis, env, "full")
            timed("index data", index_row, run, analysis)
            timed("index data", run_files, run, analysis)
            documents.append(timed("search", search_document, run, analysis))
    timed("search", build_shard, documents)
    return seconds


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(source: Path) -> None:
    gc.set_threshold(100_000)  # as a build does
    files = sorted(source.glob("*.jsonl"))
    stage_seconds(files[:WARM_UP])
    timed = files[WARM_UP:]
    for stage, seconds in stage_seconds(timed).items():
        click.echo(f"{stage:12} {1000 * seconds / len(timed):5.1f} ms a session")


if __name__ == "__main__":
    main()
