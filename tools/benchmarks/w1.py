"""The grid method against POT's exact solver, and the Fourier method against itself in NumPy."""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import h5py
import numpy as np
import ot

import grids
from fourier import fourier_distance
from grids import Array
from harness import ensgen, one_core, show_speedup, side_by_side, study, verdict
from problems import fresh_seeds

Kind = Callable[[int, np.random.Generator], Array]
DENSE: list[Kind] = [grids.smooth, grids.image, grids.noise]

# Cells a side, pairs of each kind, and the target ratio.
CASES = [(22, 7, 15), (64, 3, 200), (128, 1, 1000)]


def ours(pair: Sequence[Array], options: Sequence[str] = ("--tolerance=1e-3",)) -> dict[str, Any]:
    """The run of median time, each in a fresh process."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("a.h5", "b.h5")]
        for path, grid in zip(files, pair, strict=True):
            with h5py.File(path, "w") as file:
                file["masses"] = grid
        runs = [ensgen(["w1", *files, "--json", *options]) for _ in range(5)]
    results = [json.loads(run.output) | {"run": run} for run in runs]
    return dict(sorted(results, key=lambda result: result["seconds"])[2])


def pot(pair: Sequence[Array]) -> tuple[float, float]:
    """The distance and the time, with the common mass cancelled and the cost matrix included."""
    side = len(pair[0])
    centres = (np.indices((side, side)).reshape(2, -1).T + 0.5) / side
    f = (pair[0] - pair[1]).ravel()
    times = []
    for _ in range(5 if side <= 32 else 1):
        start = time.perf_counter()
        supply, demand = f[f > 0], -f[f < 0]
        costs = ot.dist(centres[f > 0], centres[f < 0], metric="euclidean")
        mass = supply.sum()
        distance = mass * ot.emd2(supply / mass, demand / demand.sum(), costs, numItermax=10**9)
        times.append(time.perf_counter() - start)
    return float(distance), median(times)


def against_pot(name: str, kinds: list[Kind], side: int, count: int, target: float | None) -> None:
    rows = []
    for kind in kinds:
        for seed in fresh_seeds(count):
            pair = grids.pair(kind, side, seed)
            found, (distance, seconds) = ours(pair), pot(pair)
            assert abs(found["distance"] - distance) < 0.35 / side
            rows.append([found["seconds"], seconds, found["setup_seconds"], found["run"].seconds])
    solve, theirs, setup, whole = np.median(rows, axis=0)
    show_speedup(f"{side} x {side}, {name}", solve, theirs, target)
    print(f"    set-up {setup * 1e3:.2g} ms, whole command {whole * 1e3:.0f} ms")


def scaling() -> None:
    seeds = fresh_seeds(5)
    seconds, memory = {}, {}
    for side in (128, 256, 512, 1024):
        chosen = seeds[: 1 if side == 1024 else None]
        runs = [ours(grids.pair(kind, side, seed)) for kind in DENSE for seed in chosen]
        seconds[side] = median(run["seconds"] for run in runs)
        memory[side] = max(run["run"].peak_megabytes for run in runs)
        print(f"  {side} x {side}: {seconds[side] * 1e3:.3g} ms, {memory[side]:.0f} MB")
    ratio = seconds[512] / seconds[128]
    print(f"    512 takes {ratio:.1f} times as long as 128", verdict(ratio, most=25))
    for side in (256, 512, 1024):
        added = 2**20 * (memory[side] - memory[side // 2]) / (0.75 * side**2)
        print(f"    from {side // 2} to {side}: {added:.0f} bytes for each added cell")


def against_numpy() -> None:
    rows = []
    for kind in DENSE:
        for seed in fresh_seeds(2):
            pair = grids.pair(kind, 22, seed)
            found = ours(pair, ["--method=fourier"])
            start = time.perf_counter()
            distance = fourier_distance(pair[0] - pair[1], 21)
            rows.append([found["seconds"] + found["setup_seconds"], time.perf_counter() - start])
            np.testing.assert_allclose(found["distance"], distance, rtol=1e-3)
    seconds, theirs = np.median(rows, axis=0)
    show_speedup("Fourier method, 22 x 22 (NumPy)", seconds, theirs, 10)


def training(loss: str) -> float:
    settings = [
        "study={sizes=[780],datasets=1,reference=16,repetitions=1,w1='none'}",
        "generator.beta-vae.epochs=100",
        f"generator.beta-vae.loss={loss}",
    ]
    return float(study("thesis.toml", settings)[1]["rank_seconds"]["trainings"])


def run() -> None:
    print("Wasserstein-1 on one core, to a gap of 1e-3: ensgen vs POT's emd2; medians")
    with one_core():
        for side, count, target in CASES:
            against_pot("smooth, image-like and noisy", DENSE, side, count, target)
        for side in (22, 128):
            against_pot("eight points", [grids.points], side, 3, None)
        scaling()
        against_numpy()
        with_w1, without = side_by_side(lambda: training("w1-mean"), lambda: training("ssmd"))
    ratio = with_w1 / without
    print(f"  The thesis's network, W1 on batch means: {ratio:.2f}x SSMD", verdict(ratio, most=1.3))
