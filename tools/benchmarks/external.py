"""One driver under Dakota and ensgen, a real UM-Bridge server, and two published benchmarks."""

import csv
import json
import math
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import openturns as ot
from numpy.typing import NDArray

from harness import JOBS, ensgen, one_core, seconds_per_call, show_speedup, side_by_side, verdict

Array = NDArray[np.float64]

ISHIGAMI = JOBS / "ishigami"
FIRST, TOTAL = [0.3139052, 0.4424111, 0], [0.5575889, 0.4424111, 0.2436837]
SEEDS = 20

DAKOTA = """environment tabular_data tabular_data_file = 'dakota.dat' output_precision = 17
method list_parameter_study import_points_file = 'points.dat' freeform output silent
variables continuous_design = 3 descriptors = 'x1' 'x2' 'x3'
interface fork analysis_drivers = 'sh driver.sh' work_directory link_files = 'driver.sh'
  deactivate restart_file evaluation_cache
responses response_functions = 1 descriptors = 'y' no_gradients no_hessians"""

SERVER = """import math, sys, umbridge
from aiohttp import web
class Model(umbridge.Model):
    def get_input_sizes(self, config): return [2, 1]
    def get_output_sizes(self, config): return [1]
    def supports_evaluate(self): return True
    def __call__(self, parameters, config):
        (x1, x2), (x3,) = parameters
        if x3 > 4: raise ValueError("out of range")
        if x3 < -4: return [[math.nan]]
        return [[math.sin(x1) + config["a"] * math.sin(x2) ** 2 + 0.1 * x3**4 * math.sin(x1)]]
serve = web.run_app
web.run_app = lambda app, **options: serve(app, host="127.0.0.1", **options)
umbridge.serve_models([Model("forward")], int(sys.argv[1]))"""


def ishigami(x: Array) -> Array:
    return np.asarray(np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2)


def solve(folder: Path, points: Array, settings: list[str]) -> tuple[float, Array]:
    np.savetxt(folder / "p.csv", points, delimiter=",", header="x1,x2,x3", comments="")
    files: list[str | Path] = ["--parameters", folder / "p.csv", "--out", folder / "u.csv"]
    seconds = ensgen(["solve", ISHIGAMI / "case.toml", *files], settings).seconds
    return seconds, np.array((folder / "u.csv").read_text().split()[1].split(",")[1:], dtype=float)


def under_dakota(folder: Path, points: Array) -> None:
    shutil.copy(ISHIGAMI / "driver.sh", folder)
    (folder / "dakota.in").write_text(DAKOTA)
    np.savetxt(folder / "points.dat", points)

    def dakota() -> float:
        command = [os.environ["ENSGEN_PROGRAMS"] + "/dakota", "-i", "dakota.in"]
        return seconds_per_call(
            lambda _: subprocess.run(command, cwd=folder, check=True, capture_output=True), 1
        )

    def alone() -> float:
        (folder / "in").write_text("1 x1\n1 x2\n1 x3\n")
        loop = f"for i in $(seq {len(points)}); do sh driver.sh in out; done"
        return seconds_per_call(
            lambda _: subprocess.run(["sh", "-c", loop], cwd=folder, check=True), 1
        )

    ours, theirs, bare = (
        seconds / len(points)
        for seconds in side_by_side(lambda: solve(folder, points, [])[0], dakota, alone)
    )
    values = np.loadtxt(folder / "dakota.dat", skiprows=1, usecols=-1)
    np.testing.assert_allclose(solve(folder, points, [])[1], values, rtol=0, atol=1e-13)
    np.testing.assert_allclose(values, ishigami(points), rtol=0, atol=1e-13)
    print(f"  The driver gives the same values under both, and alone takes {1e3 * bare:.2f} ms")
    show_speedup("Time added to an evaluation, against Dakota", ours - bare, theirs - bare)
    print(f"    in ms, start-up included {verdict(1e3 * (ours - bare), most=5)}")


def from_server(folder: Path, points: Array) -> None:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    problem = [f"problem={{kind='umbridge',url='http://127.0.0.1:{port}',config={{a=7}}}}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-c", SERVER, str(port)], stdout=quiet, stderr=quiet
    ) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)) != 0:
                time.sleep(0.1)
            seconds, values = solve(folder, points, problem)
            np.testing.assert_allclose(values, ishigami(points), rtol=0, atol=1e-13)
            each = 1e3 * seconds / len(points)
            print(
                f"  The Python server: {each:.2f} ms an evaluation in all {verdict(each, most=5)}"
            )
            for x3, cause in [(5, "status 500"), (-5, "nan")]:
                with np.testing.assert_raises_regex(RuntimeError, cause):
                    solve(folder, np.array([[0, 0, x3]]), problem)
        finally:
            server.terminate()


def estimate(case: Path, folder: Path) -> dict[str, Any]:
    ensgen(["estimate", case, "--out", folder], [f"seed={secrets.randbits(60)}"])
    return dict(json.loads((folder / "summary.json").read_text()))


def by_openturns() -> tuple[float, float]:
    """The errors of the mean and of the worst index, for a sparse chaos on 256 Sobol points."""
    law = ot.JointDistribution([ot.Uniform(-math.pi, math.pi)] * 3)
    ot.RandomGenerator.SetSeed(secrets.randbits(30))
    design = ot.LowDiscrepancyExperiment(ot.SobolSequence(), law, 256)
    design.setRandomize(True)
    x = design.generate()
    order = ot.HyperbolicAnisotropicEnumerateFunction(3, 0.75)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * 3, order)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    chaos = ot.FunctionalChaosAlgorithm(
        x,
        ishigami(np.array(x))[:, None],
        law,
        ot.FixedStrategy(
            basis, order.getStrataCumulatedCardinal(order.getMaximumDegreeStrataIndex(18))
        ),
        ot.LeastSquaresStrategy(selection),
    )
    chaos.run()
    indices = ot.FunctionalChaosSobolIndices(chaos.getResult())
    found = [
        get(i) for get in (indices.getSobolIndex, indices.getSobolTotalIndex) for i in range(3)
    ]
    mean = ot.FunctionalChaosRandomVector(chaos.getResult()).getMean()[0]
    return abs(mean - 3.5), float(abs(np.subtract(found, FIRST + TOTAL)).max())


def accuracy(folder: Path) -> None:
    means, indices, covered = [], [], [0, 0]
    for seed in range(SEEDS):
        found = estimate(ISHIGAMI / "case.toml", folder / f"i{seed}")["quantities"]["y"]
        for k, (name, truth) in enumerate([("mean", 3.5), ("std", math.sqrt(13.8445879407))]):
            covered[k] += found[name]["low"] <= truth <= found[name]["high"]
        rows = list(csv.DictReader((folder / f"i{seed}" / "sobol.csv").read_text().split()))
        values = [float(row[name]) for name in ("first", "total") for row in rows]
        indices.append(float(abs(np.subtract(values, FIRST + TOTAL)).max()))
        means.append(abs(found["mean"]["value"] - 3.5))
    print(f"  Ishigami, {SEEDS} seeds: {covered[0]} means and {covered[1]} stds in their intervals")
    print(
        f"    the worst index of all is {max(indices):.1e} off {verdict(max(indices), most=0.01)}"
    )
    theirs = [median(each) for each in zip(*(by_openturns() for _ in range(3)), strict=True)]
    print(f"    median error of the mean {median(means):.1e}, OpenTURNS {theirs[0]:.1e}")
    print(f"    median error of the worst index {median(indices):.1e}, OpenTURNS {theirs[1]:.1e}")

    heats = [
        estimate(JOBS / "cookies.toml", folder / f"c{i}")["quantities"]["heat"]["mean"]
        for i in range(10)
    ]
    error = max(abs(heat["value"] / 0.064202367 - 1) for heat in heats)
    width = max(heat["high"] / heat["value"] - 1 for heat in heats)
    print(f"  Cookies, the worst of 10 seeds: {error:.2e} off {verdict(error, most=1e-3)},")
    print(f"    with a half-width of {width:.1e} {verdict(width, most=1e-5)}")


def run() -> None:
    print("Solvers of the user's, and two published benchmarks")
    points = np.random.default_rng().uniform(-math.pi, math.pi, (1000, 3))
    with tempfile.TemporaryDirectory() as name:
        with one_core():
            under_dakota(Path(name), points)
            from_server(Path(name), points)
        accuracy(Path(name))
