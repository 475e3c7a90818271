"""The mean of the solution by a peer, as a whole program: peers.py CELLS BLOCKS SIZES... SEED OUT.

Blocks go to pyMOR's reduced basis, and the field to DOLFINx. Both use one set of Sobol points.
"""

import sys
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import norm, qmc

Array = NDArray[np.float64]


def block_matrices(cells: int, blocks: int) -> list[sparse.csc_array]:
    """Each block's P1 matrix on all the nodes. On right triangles it is a sum over their legs."""
    side = cells + 1
    x, y = (each.ravel() for each in np.meshgrid(np.arange(cells), np.arange(cells)))
    corner = x + side * y
    starts = np.concatenate([corner, corner + 1, corner, corner + side])
    ends = np.concatenate([corner + 1, corner + side + 1, corner + side, corner + side + 1])
    block = np.tile(x * blocks // cells + blocks * (y * blocks // cells), 4)
    identity = sparse.eye_array(side * side, format="csr")
    legs = identity[ends] - identity[starts]
    return [(legs[block == k].T @ legs[block == k] / 2).tocsc() for k in range(blocks * blocks)]


def by_reduced_basis(cells: int, blocks: int, snapshots: int, samples: int, seed: int) -> Array:
    import pymor.bindings.scipy  # noqa: F401 (It declares the default that is set below.)
    from pymor.algorithms.gram_schmidt import gram_schmidt
    from pymor.core.defaults import set_defaults
    from pymor.core.logger import set_log_levels
    from pymor.models.basic import StationaryModel
    from pymor.operators.constructions import LincombOperator
    from pymor.operators.numpy import NumpyMatrixOperator
    from pymor.parameters.base import Mu
    from pymor.parameters.functionals import ProjectionParameterFunctional
    from pymor.reductors.basic import StationaryRBReductor

    set_log_levels({"pymor": "ERROR"})
    # For a symmetric matrix this ordering is much the faster.
    set_defaults({"pymor.bindings.scipy.ScipySpSolveSolver.permc_spec": "MMD_AT_PLUS_A"})
    count = blocks * blocks
    column = np.arange((cells + 1) ** 2) % (cells + 1)
    free, mean = (column > 0) & (column < cells), 1.0 * (column == 0)
    rows = [matrix[free] for matrix in block_matrices(cells, blocks)]
    weights = [ProjectionParameterFunctional("D", count, k) for k in range(count)]
    model = StationaryModel(
        LincombOperator(
            [NumpyMatrixOperator(sparse.csc_matrix(r[:, free])) for r in rows], weights
        ),
        LincombOperator([NumpyMatrixOperator(-(r @ mean)[:, None]) for r in rows], weights),
    )
    points = 1e-3 ** qmc.Sobol(count, seed=seed).random(samples)
    basis = model.solution_space.empty(reserve=snapshots)
    for point in points[:snapshots]:
        basis.append(model.solve(Mu(D=point)))
    reductor = StationaryRBReductor(model, gram_schmidt(basis, copy=False, check=False))
    reduced = reductor.reduce()
    total = sum(reduced.solve(Mu(D=point)).to_numpy() for point in points)
    latent = reduced.solution_space.from_numpy(total / samples)
    mean[free] = reductor.reconstruct(latent).to_numpy().ravel()
    return np.asarray(mean)


def field_modes(points: Array) -> Array:
    """The 64 leading Karhunen-Loève modes of exp(-|x - y|₁ / 0.3)."""
    length, terms = 0.3, 64
    turns = np.pi * np.arange(1, terms + 1)
    waves = turns / 2
    for _ in range(100):
        waves = turns - 2 * np.arctan(waves * length)
    values = 2 * length / (1 + (waves * length) ** 2)
    order = np.argsort(-np.outer(values, values).ravel(), kind="stable")[:terms]
    along_x, along_y = (
        np.sin(np.outer(points[:, axis], waves) + np.arctan(waves * length))
        * np.sqrt(2 * values / (1 + values))
        for axis in range(2)
    )
    return np.asarray(along_x[:, order // terms] * along_y[:, order % terms])


def by_solving(cells: int, samples: int, seed: int) -> Array:
    from solve import Peer

    peer = Peer(cells, 1, "CHOLMOD")
    modes = field_modes(peer.centroids)
    total = np.zeros(len(peer.order))
    for weights in norm.ppf(qmc.Sobol(modes.shape[1], seed=seed).random(samples)):
        peer.solve_cells(np.exp(modes @ weights))
        total += peer.solution.array_r
    return np.asarray(total[peer.order] / samples)


def main() -> None:
    warnings.filterwarnings("ignore", "The balance properties of Sobol")
    cells, blocks, *rest = map(int, sys.argv[1:-1])
    mean = by_reduced_basis(cells, blocks, *rest) if blocks else by_solving(cells, *rest)
    np.save(sys.argv[-1], mean)


if __name__ == "__main__":
    main()
