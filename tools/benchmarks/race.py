"""Whole-process time to a given error of the mean at 128 cells, on one core."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import one_core, show_speedup, verdict
from problems import CORES, Array, Problem, fresh_seeds, rms

ROUNDS = 3
OUR_RUNS_A_ROUND = 4


@dataclass
class Race:
    """Each side has the cheapest sizes found that give the error, as an RMS over seeds."""

    problem: Problem
    error: float
    target: float
    peer: str
    peer_sizes: list[int]  # pyMOR's snapshots, then the Sobol points
    ours: dict[str, int]
    truth: dict[str, int]


RACES = [
    Race(
        Problem(128, 2),
        error=1e-6,
        target=10,
        peer="pyMOR",
        peer_sizes=[14, 2**15],
        ours={"solves": 24, "generated": 2**18},
        truth={"solves": 256, "generated": 2**22},
    ),
    Race(
        Problem(128, 4),
        error=1e-4,
        target=10,
        peer="pyMOR",
        peer_sizes=[80, 2**16],
        ours={"solves": 120, "generated": 2**17, "rank": 87},
        truth={"solves": 256, "generated": 2**22},
    ),
    Race(
        Problem(128),
        error=1e-4,
        target=5,
        peer="DOLFINx",
        peer_sizes=[2560],
        ours={"solves": 256, "generated": 2**14, "rank": 107},
        truth={"solves": 4096, "generated": 2**18},
    ),
]


def settings_of(sizes: dict[str, int]) -> list[str]:
    tables = {"rank": "generator.minimal-residual"}
    return [f"{tables.get(key, 'estimate')}.{key}={value}" for key, value in sizes.items()]


def run_peer(race: Race, seed: int) -> tuple[float, Array]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "mean.npy"
        sizes = [race.problem.cells, race.problem.blocks, *race.peer_sizes, seed]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-B", "peers.py", *map(str, sizes), out], check=True)
        return time.perf_counter() - start, np.load(out)


def compare(race: Race) -> None:
    # A far longer estimate stands for the truth. The peer's error is a check on it.
    truth = race.problem.estimate(0, settings_of(race.truth), CORES).columns["mean"]
    ours, theirs = [], []
    with one_core():
        for seed in fresh_seeds(ROUNDS):
            theirs.append(run_peer(race, seed))
            for own_seed in fresh_seeds(OUR_RUNS_A_ROUND):
                estimate = race.problem.estimate(own_seed, settings_of(race.ours))
                ours.append((estimate.seconds, estimate.columns["mean"]))
    times = [float(np.median([seconds for seconds, _ in side])) for side in (ours, theirs)]
    errors = [rms([mean - truth for _, mean in side]) for side in (ours, theirs)]
    show_speedup(f"{race.problem} ({race.peer})", times[0], times[1], race.target)
    print(
        f"    errors: ensgen {errors[0]:.1e}, {race.peer} {errors[1]:.1e}",
        verdict(errors[0], most=race.error),
    )


def run() -> None:
    print("Time to a given error of the mean: ensgen vs its peer")
    for race in RACES:
        compare(race)
