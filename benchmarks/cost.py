"""What a command costs in time and memory."""

import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of all processes
    peak_mb: float  # of the largest one

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s CPU, {self.peak_mb:.0f} MB peak"

    @classmethod
    def middle(cls, costs: list["Cost"]) -> "Cost":
        return cls(median(c.wall for c in costs), median(c.cpu for c in costs), max(c.peak_mb for c in costs))


def cost_of(*command: object) -> Cost:
    # A process inherits its parent's peak memory, so a small go-between starts it.
    figures = subprocess.check_output([sys.executable, __file__, *map(str, command)])
    return Cost(*map(float, figures.split()))


if __name__ == "__main__":
    start = time.monotonic()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    sys.stdout.write(f"{time.monotonic() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1000}")
