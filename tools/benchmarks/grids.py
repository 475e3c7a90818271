"""Pairs of mass grids for the Wasserstein benchmarks."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def smooth(side: int, random: np.random.Generator) -> Array:
    """Three Gaussian bumps."""
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
    grid = np.zeros((side, side))
    for a, b, width in random.uniform([0.2, 0.2, 0.08], [0.8, 0.8, 0.2], (3, 3)):
        grid += np.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * width**2))
    return grid


def image(side: int, random: np.random.Generator) -> Array:
    """Overlapping discs of all sizes with some grain, which has a photograph's statistics."""
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
    grid = np.full((side, side), 0.5)
    for radius in np.geomspace(0.4, 0.02, 60):
        a, b, shade = random.random(3)
        grid[np.hypot(x - a, y - b) < radius] = shade
    return grid + 0.05 * random.random((side, side))


def noise(side: int, random: np.random.Generator) -> Array:
    return random.random((side, side))


def points(side: int, random: np.random.Generator) -> Array:
    """Eight point masses."""
    grid = np.zeros(side * side)
    grid[random.choice(side * side, 8, replace=False)] = random.random(8)
    return grid.reshape(side, side)


def pair(kind: Callable[[int, np.random.Generator], Array], side: int, seed: int) -> list[Array]:
    grids = [kind(side, np.random.default_rng([seed, which])) for which in range(2)]
    return [grid / grid.sum() for grid in grids]
