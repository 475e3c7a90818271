"""How time and memory grow with ten times the samples, and with ten times the nodes."""

import tempfile
from pathlib import Path

from harness import JOBS, Run, ensgen

STUDY = ["study.sizes=[100,200]", "study.datasets=2"]
# The command, its case and its usual settings, then those for more samples and for more nodes.
CASES = [
    (
        "study",
        "quick.toml",
        STUDY,
        ["study.sizes=[1000,2000]", "study.generated=10000", "study.reference=163840"],
        ["problem.mesh.cells=69"],  # 4,900 nodes for 484
    ),
    (
        "estimate",
        "field.toml",
        [],
        ["estimate.solves=1280"],
        ["problem.mesh.cells=205"],  # 42,436 nodes for 4,225
    ),
]


def measure(command: str, case: str, settings: list[str]) -> tuple[Run, float]:
    """Also gives the journal's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        run = ensgen([command, JOBS / case, "--out", folder], settings)
        return run, (Path(folder) / "journal.ensgen").stat().st_size / 1e6


def run() -> None:
    print("Time, peak memory and journal of one rank, at ten times the usual size")
    for command, case, settings, samples, nodes in CASES:
        usual, usual_size = measure(command, case, settings)
        print(
            f"  {command} of {case}: {usual.seconds:.1f} s, {usual.peak_megabytes:.0f} MB,"
            f" journal {usual_size:.1f} MB"
        )
        for name, more in (("samples", samples), ("nodes", nodes)):
            large, size = measure(command, case, settings + more)
            print(
                f"    10 x {name:<8}{large.seconds:6.1f} s ({large.seconds / usual.seconds:.1f}x),"
                f" {large.peak_megabytes:.0f} MB"
                f" ({large.peak_megabytes / usual.peak_megabytes:.1f}x),"
                f" journal {size:.1f} MB ({size / usual_size:.1f}x)",
                flush=True,
            )
