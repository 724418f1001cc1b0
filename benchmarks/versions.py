"""A version of the command to measure. Each keeps its own site and cache beside the traces."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from agentscope_site.archive.writing import folder_size
from benchmarks.cost import Cost, cost_of


@dataclass(frozen=True)
class Version:
    name: str
    command: tuple[str, ...]

    def site_of(self, traces: Path) -> Path:
        return traces.with_name(f"{traces.name}-{self.name}-site")

    def cache_of(self, traces: Path) -> Path:
        return traces.with_name(f"{traces.name}-{self.name}-cache")

    def cost(self, *arguments: object) -> Cost:
        return cost_of(*self.command, *arguments)

    def build(self, traces: Path, *, cold: bool = True) -> Cost:
        if cold:
            shutil.rmtree(self.cache_of(traces), ignore_errors=True)
            shutil.rmtree(self.site_of(traces), ignore_errors=True)
        return self.cost("build", traces, "-o", self.site_of(traces), "--cache-dir", self.cache_of(traces))


THIS_VERSION = Version("current", (sys.executable, "-m", "agentscope_site"))


def megabytes(folder: Path) -> float:
    return folder_size(folder) / 1e6
