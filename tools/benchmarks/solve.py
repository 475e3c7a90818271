"""A solve of the block problem, against DOLFINx with its forms and solver reused."""

import tempfile
from pathlib import Path

import h5py
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc as fem_petsc
from mpi4py import MPI
from numpy.typing import NDArray
from petsc4py import PETSc

from harness import JOBS, ensgen, one_core, seconds_per_call, show_speedup, side_by_side, study

Array = NDArray[np.float64]

SOLVERS = ["Cholesky amd", "Cholesky nd", "CHOLMOD", "CG hypre"]

# Cells a side, blocks a side, solves for ensgen, and the target ratio.
CASES = [
    (21, 2, 20_000, 5),
    (64, 2, 4000, 2),
    (256, 2, 400, 2),
    (40, 4, 4000, None),
    (150, 8, 400, None),
]


class Peer:
    """The pattern, the compiled form and the symbolic factorisation are made once."""

    def __init__(self, cells: int, blocks: int, solver: str) -> None:
        square = mesh.create_unit_square(MPI.COMM_SELF, cells, cells)
        space = fem.functionspace(square, ("P", 1))
        constants = fem.functionspace(square, ("DG", 0))
        self.coefficient = fem.Function(constants)
        self.coefficient.x.array[:] = 1
        self.centroids = constants.tabulate_dof_coordinates()
        place = np.floor(self.centroids * blocks + 1e-9).astype(int)
        self.block = place[:, 0] + blocks * place[:, 1]
        self.order = np.lexsort(np.round(space.tabulate_dof_coordinates()[:, :2] * cells).T)

        u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
        self.form = fem.form(
            self.coefficient * ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx,
            jit_options={"cffi_extra_compile_args": ["-O3", "-march=native"]},
        )
        left = fem.locate_dofs_geometrical(space, lambda x: np.isclose(x[0], 0))
        right = fem.locate_dofs_geometrical(space, lambda x: np.isclose(x[0], 1))
        self.fixed = [fem.dirichletbc(1.0, left, space), fem.dirichletbc(0.0, right, space)]
        self.matrix = fem_petsc.assemble_matrix(self.form, self.fixed)
        self.matrix.assemble()
        self.matrix.setOption(PETSc.Mat.Option.SPD, True)
        self.matrix.setOption(PETSc.Mat.Option.SYMMETRY_ETERNAL, True)
        self.right, self.solution = self.matrix.createVecs()

        self.ksp = PETSc.KSP().create(MPI.COMM_SELF)
        self.ksp.setOperators(self.matrix)
        self.ksp.setTolerances(rtol=1e-12)
        self.ksp.setType("cg" if solver == "CG hypre" else "preonly")
        self.ksp.pc.setType("hypre" if solver == "CG hypre" else "cholesky")
        if solver == "CHOLMOD":
            self.ksp.pc.setFactorSolverType("cholmod")
        elif solver.startswith("Cholesky"):
            self.ksp.pc.setFactorOrdering(solver.split()[1])
        self.solve(np.ones(blocks * blocks))

    def solve(self, parameters: Array) -> None:
        self.solve_cells(parameters[self.block])

    def solve_cells(self, coefficients: Array) -> None:
        self.coefficient.x.array[:] = coefficients
        packed = fem.pack_coefficients(self.form)
        self.matrix.zeroEntries()
        fem_petsc.assemble_matrix(self.matrix, self.form, self.fixed, coeffs=packed)
        self.matrix.assemble()
        right = self.right.array_w
        right[:] = 0  # There is no source, so no linear form needs assembling.
        fem.apply_lifting(right, [self.form], [self.fixed], coeffs=[packed])
        for condition in self.fixed:
            condition.set(right)
        del right
        self.ksp.solve(self.right, self.solution)

    def seconds(self, parameters: Array) -> float:
        return seconds_per_call(lambda row: self.solve(parameters[row]), len(parameters))


def compare(cells: int, blocks: int, solves: int, target: float | None, folder: Path) -> None:
    parameters = 1e-3 ** np.random.default_rng().random((solves, blocks * blocks))
    header = ",".join(f"D{i + 1}" for i in range(blocks * blocks))
    np.savetxt(folder / "p.csv", parameters, delimiter=",", header=header, comments="")
    peers = {solver: Peer(cells, blocks, solver) for solver in SOLVERS}
    best = min(peers, key=lambda solver: peers[solver].seconds(parameters[: solves // 80]))
    settings = [f"problem.mesh.cells={cells}", f"problem.coefficient.blocks=[{blocks},{blocks}]"]

    def in_study() -> float:
        only_reference = ["study.generators=[]", "study.sizes=[2]", f"study.reference={solves}"]
        _, summary = study("quick.toml", settings + only_reference)
        return float(summary["rank_seconds"]["reference"]) / solves

    def whole_command() -> float:
        files: list[str | Path] = ["--parameters", folder / "p.csv", "--out", folder / "u.h5"]
        return ensgen(["solve", JOBS / "quick.toml", *files], settings).seconds / solves

    ours, whole, theirs = side_by_side(
        in_study, whole_command, lambda: peers[best].seconds(parameters[: solves // 20])
    )
    peer = peers[best]
    peer.solve(parameters[0])
    with h5py.File(folder / "u.h5") as file:
        np.testing.assert_allclose(
            file["solutions"][0], peer.solution.array_r[peer.order], rtol=0, atol=1e-10
        )
    show_speedup(f"{cells} cells, {blocks} x {blocks} blocks ({best})", ours, theirs, target)
    show_speedup("  all of `ensgen solve`, with start-up and file", whole, theirs)


def run() -> None:
    print("One solve on one core: ensgen vs DOLFINx with its fastest solver")
    with one_core(), tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            compare(*case, Path(folder))
