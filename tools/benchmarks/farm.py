"""The farm's efficiency on many ranks, and the most that its master can take."""

import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from harness import verdict


def load(ranks: int, jobs: int, tasks: int, seconds: float, size: int) -> tuple[float, float]:
    """The median of three runs: the seconds that it took, and the farm's efficiency."""
    program = Path(os.environ["ENSGEN"]).with_name("ensgen-farm-load")
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            words = [os.environ["ENSGEN_MPIRUN"], "-n", ranks, program, Path(folder) / "journal"]
            output = subprocess.check_output([*map(str, [*words, jobs, tasks, seconds, size])])
        took, worked = map(float, output.split())
        runs.append((took, worked / (took * ranks)))
    return median(run[0] for run in runs), median(run[1] for run in runs)


def run() -> None:
    print("The farm, with every answer written to a journal")
    efficiency = 100 * load(64, 1, 6400, 0.1, 4000)[1]
    print(
        f"  64 ranks, 6,400 tasks that sleep for 80 to 120 ms: {efficiency:.1f}% efficient",
        verdict(efficiency, least=95),
    )
    for ranks in (2, 64):
        rate = 500_000 / load(ranks, 1, 500_000, 0, 8)[0]
        print(f"  {ranks} ranks, empty tasks: {rate:,.0f} a second", verdict(rate, least=20_000))
    # A job of one task cannot be batched. The master's own thread takes its share.
    rate = 100_000 / load(64, 100_000, 1, 0.001, 8)[0]
    print(
        f"  64 ranks, tasks of 1 ms, a message each: {rate:,.0f} a second",
        verdict(rate, least=20_000),
    )
    for nodes in (484, 66_049):
        tasks = 500_000_000 // (8 * nodes)
        took = load(8, 1, tasks, 0, 8 * nodes)[0]
        print(
            f"  8 ranks, answers of {nodes:,} nodes: {tasks / took:,.0f} a second,"
            f" {500 / took:.0f} MB/s"
        )
