"""The problems of the estimator's benchmarks, their true statistics, and runs of the estimator."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from harness import JOBS, ensgen

Array = NDArray[np.float64]
Columns = dict[str, Array]

DATA = JOBS.parent / "tests" / "data"
CORES = len(os.sched_getaffinity(0))


def rms(values: Array | Sequence[float] | Sequence[Array]) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def read_columns(path: Path) -> Columns:
    names = path.read_text().split("\n", 1)[0].split(",")
    return dict(zip(names, np.loadtxt(path, delimiter=",", skiprows=1).T, strict=True))


def fresh_seeds(count: int) -> list[int]:
    return [int(seed) for seed in np.random.default_rng().integers(2**31, size=count)]


def on_all_cores(work: Callable[[int], "Estimate"], seeds: Iterable[int]) -> list["Estimate"]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, seeds))


@dataclass
class Estimate:
    columns: Columns
    summary: dict[str, Any]
    seconds: float


@dataclass(frozen=True)
class Problem:
    """Blocks a side, or with none the log-normal field of 64 terms."""

    cells: int
    blocks: int = 0
    source: bool = False

    def __str__(self) -> str:
        kind = f"{self.blocks} x {self.blocks} blocks" if self.blocks else "field"
        return f"{kind}, {self.cells} cells" + (", with a source" if self.source else "")

    @property
    def parameters(self) -> int:
        return self.blocks**2 or 64

    def settings(self) -> list[str]:
        blocks = f"{{blocks=[{self.blocks},{self.blocks}]}}"
        coefficient = blocks if self.blocks else '{kind="lognormal-field"}'
        source = ["problem.source=1", "problem.dirichlet.left=0"] if self.source else []
        return [f"problem.mesh.cells={self.cells}", f"problem.coefficient={coefficient}", *source]

    def estimate(self, seed: int, settings: Sequence[str] = (), ranks: int = 0) -> Estimate:
        """With the default settings, apart from those given."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            every = [*self.settings(), f"seed={seed}", "estimate={}", *settings]
            run = ensgen(["estimate", JOBS / "quick.toml", "--out", folder], every, ranks)
            summary = json.loads((folder / "summary.json").read_text())
            return Estimate(read_columns(folder / "statistics.csv"), summary, run.seconds)

    def solve(self, points: Array) -> Array:
        """A solution for each row of parameters."""
        stem = "D" if self.blocks else "xi"
        header = ",".join(f"{stem}{i + 1}" for i in range(self.parameters))
        with tempfile.TemporaryDirectory() as name:
            table, solutions = Path(name) / "p.csv", Path(name) / "u.h5"
            np.savetxt(table, points, delimiter=",", header=header, comments="")
            files: list[str | Path] = ["--parameters", table, "--out", solutions]
            ensgen(["solve", JOBS / "quick.toml", *files], self.settings())
            with h5py.File(solutions) as file:
                return np.array(file["solutions"])

    def truth(self, solves: int) -> Columns:
        """Independent values where the tests have them, or else a long run of Sobol points."""
        stored = DATA / f"blocks{self.blocks}x{self.blocks}-cells{self.cells}.statistics.csv"
        if stored.exists():
            return read_columns(stored)
        return self.long_run(solves)

    def long_run(self, solves: int) -> Columns:
        only_reference = ["study.generators=[]", "study.sizes=[2]", f"study.reference={solves}"]
        with tempfile.TemporaryDirectory() as folder:
            arguments: list[str | Path] = ["study", JOBS / "quick.toml", "--out", folder]
            ensgen(arguments, self.settings() + only_reference, CORES)
            with h5py.File(Path(folder) / "results.h5") as file:
                return {name: np.array(file["reference"][name]) for name in ["mean", "std"]}
