"""Run folders of every kind. Each function makes one, and returns phrases that its report has.

The first are real runs. The others are written here, to be larger or odder than a quick run is.
"""

import json
import subprocess
from itertools import permutations
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

JOBS = Path(__file__).parents[2] / "jobs"
AWKWARD = [
    "<script>alert(1)</script>",
    '"><img src=x> & co',
    "MAXIMUM WATER TEMPERATURE DOWNSTREAM OF THE WEIR, " * 3,
    "最大温度と圧力の非常に長い名前です最大温度と圧力",
]


def ensgen(*words: str | Path) -> None:
    done = subprocess.run(["ensgen", *words], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)


def run(command: str, job: str, folder: Path, *settings: str) -> None:
    ensgen(command, JOBS / job, "--out", folder, *[f"--set={each}" for each in settings])


def estimate(folder: Path) -> list[str]:
    run("estimate", "field.toml", folder, "problem.mesh.cells=16", "estimate.solves=64")
    return ["from 64 solves; Monte Carlo would have needed about", "half-width of the mean"]


def estimate_in_3d(folder: Path) -> list[str]:
    mesh = "problem.mesh={cells=6, dimension=3}"
    settings = ["problem.coefficient.blocks=[2,1,2]", "estimate.generator=gaussian-process"]
    run("estimate", "quick.toml", folder, mesh, *settings, "estimate.solves=32")
    return ["slice at z = 0.5", "The loss of gaussian-process"]


def study(folder: Path) -> list[str]:
    run(
        *("study", "quick.toml", folder, "problem.mesh.cells=8", "study.sizes=[20,40,80]"),
        *("study.datasets=2", "study.repetitions=2", "study.reference=512", "study.generated=200"),
        'study.generators=["beta-vae", "wgan", "pca", "sobol"]',
        *("generator.beta-vae.epochs=20", "generator.wgan.epochs=10"),
        'study.quantities={centre={kind="point", at=[0.5, 0.5]}}',
    )
    ensgen("residual", folder)
    return ["From 80 solves", "1/√N", "reconstruction", "step in the latent space"]


def tune(folder: Path) -> list[str]:
    run(
        "tune", "quick.toml", folder, "tune.trials=8", "tune.size=40", "generator.beta-vae.epochs=5"
    )
    return ["8 trials on 40 solves", "lowest so far", "learning_rate"]


def write_estimate(
    folder: Path, points: NDArray[Any], mean: NDArray[Any], more: dict[str, Any], **summary: object
) -> None:
    """An estimate with everything, in which all but the mean is noise: the worst for its size."""
    random = np.random.default_rng(1)
    spread = abs(mean) * random.uniform(0.1, 0.2, len(mean))
    halfwidth = spread * (np.nan if "intervals_withheld" in summary else 0.01)
    solved = mean + spread * random.normal(size=(4, len(mean)))
    parameters = [*AWKWARD, *[f"p{k}" for k in range(8)]]
    indices = random.uniform(0, 0.1, (len(parameters), len(mean)))
    indices[:, : len(mean) // 10] = np.nan
    datasets = {
        "coordinates": points,
        "parameter_names": parameters,
        "samples/solved": solved,
        "samples/generated": solved + 0.01 * spread * random.normal(size=solved.shape),
        "histograms/names": AWKWARD,
        "histograms/solved": random.normal(size=(128, 4)) * [1, 1e-9, 1e12, 0] + [0, 1e-6, 0, 7],
        "histograms/generated": random.normal(size=(999, 4)) * [1, 1e-9, 1e12, 0] + [0, 1e-6, 0, 7],
        "sobol/fields/first": 0.8 * indices,
        "sobol/fields/total": indices,
        "sobol/fields/held_out_error": np.full(len(mean), 0.01),
        "sobol/quantities/quantity": [name for name in AWKWARD for _ in parameters],
        "sobol/quantities/parameter": parameters * len(AWKWARD),
        "sobol/quantities/held_out_error": np.full(len(AWKWARD) * len(parameters), 0.01),
    }
    shares = np.tile(0.5 ** np.arange(1, len(parameters) + 1), len(AWKWARD))
    for end, shift in {"": 0, "_low": -1, "_high": 1}.items():
        datasets[f"sobol/quantities/first{end}"] = 0.8 * shares + 0.02 * shift
        datasets[f"sobol/quantities/total{end}"] = shares + 0.02 * shift
    for name, value, margin in [("q0.05", mean - spread, halfwidth), ("q0.999", mean, np.inf)]:
        datasets[f"statistics/{name}"] = value
        datasets[f"statistics/{name}_low"] = value - margin
        datasets[f"statistics/{name}_high"] = value + margin
    for name, values in {"mean": mean, "std": spread}.items():
        datasets |= {f"statistics/{name}": values, f"statistics/{name}_halfwidth": halfwidth}

    folder.mkdir(parents=True, exist_ok=True)
    with h5py.File(folder / "results.h5", "w") as file:
        file.attrs["case"] = f"name = {AWKWARD[0]!r}"
        file.update(datasets | more)
    counts = {"solves": 128, "solves_reused": 0, "solves_failed": 0, "generated": 999}
    counts |= {"trainings": 8, "trainings_reused": 0, "seconds": 4000}
    found = {"generator": "cvae", "confidence": 0.95, "mean_halfwidth": 0.001}
    (folder / "summary.json").write_text(json.dumps(counts | found | summary))
    ensgen("report", folder)


def box(*sides: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The nodes of a grid of unit spacing, with x fastest, and its simplices."""
    points = np.indices(sides[::-1], dtype=float).reshape(len(sides), -1)[::-1].T
    origins = np.flatnonzero((points < np.array(sides) - 1).all(axis=1))
    paths = [np.cumsum([0, *steps]) for steps in permutations(np.cumprod([1, *sides[:-1]]))]
    return points, np.concatenate([origins[:, None] + path for path in paths]).astype(np.int32)


def wave(points: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(2 + np.sin(5 * (points / np.ptp(points, axis=0)).sum(axis=1)))


def with_a_hole(folder: Path, *sides: int) -> None:
    points, cells = box(*sides)
    outside = np.linalg.norm(points - points.mean(axis=0), axis=1) > min(sides) / 4
    write_estimate(folder, points, wave(points), {"cells": cells[outside[cells].all(axis=1)]})


def large_plate(folder: Path) -> list[str]:
    with_a_hole(folder, 320, 320)
    return ["102,400 nodes", "Sobol indices, point by point", *AWKWARD]


def large_solid(folder: Path) -> list[str]:
    with_a_hole(folder, 80, 30, 43)
    return ["103,200 nodes", "slice at y = 14.5"]


def grid_without_cells(folder: Path) -> list[str]:
    points = box(20, 7, 4)[0] * 1e-5
    write_estimate(folder, points, wave(points), {})
    return ["slice at z = 2e-05"]


def scattered_snapshots(folder: Path) -> list[str]:
    points = np.random.default_rng(2).uniform([5e5, 4e6], [5.002e5, 4.001e6], (500, 2))
    why = "The snapshots were not drawn from the distribution."
    write_estimate(folder, points, wave(points), {}, intervals_withheld=why, mean_halfwidth=None)
    return ["with no interval", why]


def line(folder: Path) -> list[str]:
    points = np.random.default_rng(3).uniform(size=(300, 1))
    write_estimate(folder, points, wave(points), {}, tolerance=1e-5, tolerance_met=False)
    return ["was not reached"]


def named_outputs(folder: Path) -> list[str]:
    failures = {"failures/solve": ["7", "12"], "failures/message": [AWKWARD[1], "oops " * 9000]}
    mean = np.array([1e-9, -3.5, 1e12, 7])
    more = {"output_names": AWKWARD} | failures
    write_estimate(folder, np.empty((4, 0)), mean, more, solves_failed=2)
    return [f"The mean of {AWKWARD[0]} is", "128 solves (2 failed solves left out)", "oops oops"]


def many_outputs(folder: Path) -> list[str]:
    more = {"output_names": [f"gauge {k}" for k in range(20000)]}
    write_estimate(folder, np.empty((20000, 0)), np.logspace(-8, 8, 20000), more)
    return ["The mean of gauge 0 is", "All are in statistics.csv"]


ALL = [estimate, estimate_in_3d, study, tune, large_plate, large_solid, grid_without_cells]
ALL += [scattered_snapshots, line, named_outputs, many_outputs]
