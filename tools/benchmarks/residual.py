"""Residuals against DOLFINx's, and what the second paper's choice of training solves gains."""

import tempfile
from pathlib import Path

import h5py
import numpy as np

from harness import JOBS, ensgen, verdict
from problems import CORES, Problem, fresh_seeds, on_all_cores, rms
from solve import Peer


def against_dolfinx(cells: int, blocks: int) -> None:
    """PCA's reconstructions can be made again here, from its basis."""
    settings = [
        *Problem(cells, blocks).settings(),
        f"seed={fresh_seeds(1)[0]}",
        "study={sizes=[40],datasets=1,reference=16,generators=['pca']}",
        "generator.pca.rank=6",
    ]
    with tempfile.TemporaryDirectory() as folder:
        ensgen(["study", JOBS / "quick.toml", "--out", folder], settings, CORES)
        ensgen(["residual", folder])
        ours = np.loadtxt(Path(folder) / "residuals.csv", delimiter=",", skiprows=1, usecols=3)
        with h5py.File(Path(folder) / "results.h5") as file:
            *basis, origin = np.array(file["models/pca/size-40/dataset-1/model/components"])
            parameters, solutions = (np.array(each) for each in file["datasets/1"].values())
    peer = Peer(cells, blocks, "CHOLMOD")
    field, image = peer.matrix.createVecs()
    theirs = []
    for row, solution in zip(parameters, solutions, strict=True):
        peer.solve(row)
        field.array_w[peer.order] = origin + (basis @ (solution - origin)) @ np.array(basis)
        peer.matrix.mult(field, image)
        theirs.append(np.linalg.norm(image.array_r - peer.right.array_r) / row.mean())
    gap = float(np.max(abs(ours / theirs - 1)))
    print(f"  {Problem(cells, blocks)}: off DOLFINx's by {gap:.1e}", verdict(gap, most=1e-9))


def estimator_with(generator: str, setting: str) -> None:
    problem = Problem(21, 2)
    settings = [f"estimate.generator={generator}", "estimate.solves=64", setting]
    runs = on_all_cores(lambda seed: problem.estimate(seed, settings), fresh_seeds(10))
    held_out = rms([run.summary["candidates"][generator]["held_out_error"] for run in runs])
    error = rms([run.columns["mean"] - problem.truth(0)["mean"] for run in runs])
    print(f"  {generator}, {setting}: held-out error {held_out:.1e}, error of the mean {error:.1e}")


def run() -> None:
    print("Residuals of reconstructions; and 64 solves, RMS over 10 fresh seeds")
    against_dolfinx(21, 2)
    against_dolfinx(30, 3)
    for generator in ("cvae", "gaussian-process", "minimal-residual"):
        for keep in (1, 0.75):
            estimator_with(generator, f"estimate.keep={keep}")
    estimator_with("cvae", "generator.cvae.residual_weight=0.01")
