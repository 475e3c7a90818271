"""Problems on Gmsh meshes, against DOLFINx: the same solutions, and the time of a large one."""

import os
import subprocess
import tempfile
from pathlib import Path

import basix.ufl
import h5py
import meshio
import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc as fem_petsc
from mpi4py import MPI
from numpy.typing import NDArray
from petsc4py import PETSc

from harness import ensgen, one_core, seconds_per_call, show_speedup, side_by_side, verdict

Array = NDArray[np.float64]

BALL = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1}; Sphere(2) = {0.45, 0.5, 0.55, 0.3};
BooleanFragments{ Volume{1, 2}; Delete; }{}
Physical Volume("inner", 1) = {2}; Physical Volume("outer", 2) = {3};
Physical Surface("left", 1) = Surface In BoundingBox{-0.1, -1, -1, 0.1, 2, 2};
Physical Surface("right", 2) = Surface In BoundingBox{0.9, -1, -1, 1.1, 2, 2};
Mesh.Algorithm3D = 10;"""

DISC = """SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 1, 1}; Disk(2) = {0.45, 0.5, 0, 0.3};
BooleanFragments{ Surface{1, 2}; Delete; }{}
Physical Surface("inner", 1) = {2}; Physical Surface("outer", 2) = {3};
Physical Curve("left", 1) = Curve In BoundingBox{-0.1, -1, -1, 0.1, 2, 2};
Physical Curve("right", 2) = Curve In BoundingBox{0.9, -1, -1, 1.1, 2, 2};"""

LAW = "{ kind = 'log-uniform', min = 1e-3, max = 1 }"
CASE = f"""[problem]
mesh.file = "part.msh"
dirichlet = {{ left = 1, right = 0 }}
source = {{ inner = 0.5 }}
coefficient.regions = {{ inner = {LAW}, outer = {LAW} }}
"""

HYPRE = {
    "defaults": {},
    "HMIS": {"coarsen_type": "HMIS", "interp_type": "ext+i", "P_max": 4},
    "HMIS, aggressive": {"coarsen_type": "HMIS", "interp_type": "ext+i", "P_max": 4, "agg_nl": 1},
    "HMIS, aggressive, strong": {
        "coarsen_type": "HMIS",
        "interp_type": "ext+i",
        "P_max": 4,
        "agg_nl": 1,
        "strong_threshold": 0.5,
    },
    "HMIS, aggressive, one sweep": {
        "coarsen_type": "HMIS",
        "interp_type": "ext+i",
        "P_max": 4,
        "agg_nl": 1,
        "no_CF": True,
        "relax_type_down": "l1-Gauss-Seidel",
        "relax_type_up": "backward-l1-Gauss-Seidel",
    },
}


class Peer:
    """The pattern, the compiled form and the load are made once."""

    def __init__(self, domain: mesh.Mesh, regions: NDArray[np.int64], source: float) -> None:
        self.space = fem.functionspace(domain, ("P", 1))
        constants = fem.functionspace(domain, ("DG", 0))
        self.regions = regions
        self.coefficient, density = fem.Function(constants), fem.Function(constants)
        self.coefficient.x.array[:] = 1
        density.x.array[:] = source * (regions == 0)

        u, v = ufl.TrialFunction(self.space), ufl.TestFunction(self.space)
        self.form = fem.form(
            self.coefficient * ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx,
            jit_options={"cffi_extra_compile_args": ["-O3", "-march=native"]},
        )
        self.load = fem.assemble_vector(fem.form(density * v * ufl.dx)).array
        left = fem.locate_dofs_geometrical(self.space, lambda x: np.isclose(x[0], 0))
        right = fem.locate_dofs_geometrical(self.space, lambda x: np.isclose(x[0], 1))
        self.fixed = [
            fem.dirichletbc(1.0, left, self.space),
            fem.dirichletbc(0.0, right, self.space),
        ]
        self.matrix = fem_petsc.assemble_matrix(self.form, self.fixed)
        self.matrix.assemble()
        self.right, self.solution = self.matrix.createVecs()
        self.use("defaults")

    def use(self, settings: str) -> None:
        """At ensgen's tolerance."""
        self.ksp = PETSc.KSP().create(MPI.COMM_SELF)
        self.ksp.setOperators(self.matrix)
        self.ksp.setTolerances(rtol=1e-13)
        self.ksp.setType("cg")
        self.ksp.pc.setType("hypre")
        prefix = f"s{list(HYPRE).index(settings)}_"
        for key, value in HYPRE[settings].items():
            PETSc.Options()[f"{prefix}pc_hypre_boomeramg_{key}"] = value
        self.ksp.setOptionsPrefix(prefix)
        self.ksp.setFromOptions()

    def solve(self, parameters: Array) -> None:
        self.coefficient.x.array[:] = parameters[self.regions]
        packed = fem.pack_coefficients(self.form)
        self.matrix.zeroEntries()
        fem_petsc.assemble_matrix(self.matrix, self.form, self.fixed, coeffs=packed)
        self.matrix.assemble()
        right = self.right.array_w
        right[:] = self.load
        fem.apply_lifting(right, [self.form], [self.fixed], coeffs=[packed])
        for condition in self.fixed:
            condition.set(right)
        del right
        self.ksp.solve(self.right, self.solution)
        assert self.ksp.getConvergedReason() > 0

    def difference(self, file: Path, parameters: Array) -> float:
        """From ensgen's first solution."""
        self.solve(parameters)
        with h5py.File(file) as ours:
            points = ours["coordinates"][:]
            theirs = self.space.tabulate_dof_coordinates()[:, : points.shape[1]]
            order = [np.lexsort(np.round(each, 9).T) for each in (points, theirs)]
            return float(
                abs(ours["solutions"][0][order[0]] - self.solution.array_r[order[1]]).max()
            )


def gmsh_peer(folder: Path, geometry: str, dimension: int, size: float) -> Peer:
    (folder / "case.toml").write_text(CASE)
    (folder / "part.geo").write_text(geometry)
    gmsh = [os.environ["ENSGEN_PROGRAMS"] + "/gmsh", "-v", "1", "-bin", "-clmax", str(size)]
    subprocess.run([*gmsh, f"-{dimension}", folder / "part.geo"], check=True)
    read = meshio.gmsh.read(folder / "part.msh")
    kind, shape = [("triangle", "triangle"), ("tetra", "tetrahedron")][dimension - 2]
    element = ufl.Mesh(basix.ufl.element("P", shape, 1, shape=(dimension,)))
    cells = read.cells_dict[kind].astype(np.int64)
    domain = mesh.create_mesh(MPI.COMM_SELF, cells, element, read.points[:, :dimension])
    tags = read.cell_data_dict["gmsh:physical"][kind][domain.topology.original_cell_index]
    return Peer(domain, tags - 1, 0.5)


def cube_peer(folder: Path, cells: int) -> Peer:
    (folder / "case.toml").write_text(
        f"[problem]\nmesh = {{ cells = {cells}, dimension = 3 }}\ncoefficient.blocks = [3, 3, 3]\n"
        "dirichlet = { left = 1, right = 0 }"
    )
    cube = mesh.create_unit_cube(MPI.COMM_SELF, cells, cells, cells)
    centroids = fem.functionspace(cube, ("DG", 0)).tabulate_dof_coordinates()
    return Peer(cube, np.floor(3 * centroids + 1e-9).astype(int) @ [1, 3, 9], 0)


def compare(what: str, peer: Peer, names: list[str], folder: Path, timed: bool) -> None:
    solves = 24
    parameters = 1e-3 ** np.random.default_rng().random((solves, len(names)))

    def whole_command(count: int) -> float:
        table = folder / "p.csv"
        np.savetxt(table, parameters[:count], delimiter=",", header=",".join(names), comments="")
        files: list[str | Path] = ["--parameters", table, "--out", folder / "u.h5"]
        return ensgen(["solve", folder / "case.toml", *files]).seconds

    first = whole_command(1)
    difference = peer.difference(folder / "u.h5", parameters[0])
    print(
        f"  {what}, {len(peer.load)} nodes: {difference:.1e} apart {verdict(difference, most=1e-9)}"
    )
    if not timed:
        return

    def theirs(settings: str, count: int) -> float:
        peer.use(settings)
        return seconds_per_call(lambda row: peer.solve(parameters[row]), count)

    best = min(HYPRE, key=lambda settings: theirs(settings, 3))
    ours, other = side_by_side(
        lambda: (whole_command(solves) - whole_command(1)) / (solves - 1), lambda: theirs(best, 8)
    )
    show_speedup(f"  a solve (hypre: {best})", ours, other, 2)
    print(f"    reading, set-up, the first solve and its file: {first:.2f} s")


def validation(folder: Path) -> None:
    program = Path(os.environ["ENSGEN"]).with_name("ensgen-reading-time")
    whole, part = map(float, subprocess.check_output([program, folder / "part.msh"]).split())
    print(f"    reading the file: {1e3 * whole:.0f} ms, of which validation {1e3 * part:.0f} ms")
    added = part / (whole - part)
    print(f"    validation adds {added:.2f} {verdict(added, most=0.1)}")


def run() -> None:
    print("Two materials or 27 blocks, on one core: ensgen vs DOLFINx with CG and hypre")
    with one_core(), tempfile.TemporaryDirectory() as name:
        folder, two = Path(name), ["inner", "outer"]
        compare("A disc in a square", gmsh_peer(folder, DISC, 2, 0.02), two, folder, False)
        compare("A ball in a cube", gmsh_peer(folder, BALL, 3, 0.0194), two, folder, True)
        validation(folder)
        blocks = [f"D{i + 1}" for i in range(27)]
        compare("The built-in cube", cube_peer(folder, 46), blocks, folder, True)
