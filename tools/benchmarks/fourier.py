"""The Fourier method between walls, as NumPy states it: dense bases at the quadrature points."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from grids import Array

FLOOR = 1e-5


def cosines(highest: int, cells: int) -> tuple[Array, Array]:
    """Their values and slopes, with a row for each midpoint."""
    waves = np.pi * np.arange(highest + 1)
    angles = np.outer((np.arange(cells) + 0.5) / cells, waves)
    sizes = np.where(waves > 0, np.sqrt(2), 1)
    return sizes * np.cos(angles), -sizes * waves * np.sin(angles)


@dataclass
class Point:
    c: Array
    value: float
    gradient: Array
    hessian: Array


class Energy:
    def __init__(self, f: Array, modes: int) -> None:
        side, points = len(f), modes + modes // 2 + 1
        waves = np.pi * np.arange(modes + 1)
        frequencies = np.hypot(waves[:, None], waves).ravel()[1:]
        from_masses = cosines(modes, side)[0] * (1 + np.sin(waves / side) ** 2 / 24)
        v = (from_masses.T @ f @ from_masses).ravel()[1:] / frequencies
        self.size = float(np.linalg.norm(v))
        self.v = v / self.size
        values, slopes = cosines(modes, points)
        gradients = np.stack([np.kron(values, slopes), np.kron(slopes, values)])
        self.gradients = gradients[..., 1:] / (frequencies * points)
        self.points = points
        self.roots = np.kron(*[values[:, : modes // 2 + 1]] * 2)

    def at(self, c: Array) -> Point:
        sigma = self.roots @ c
        weighted = (self.gradients * np.sqrt(sigma**2 + FLOOR)[:, None]).reshape(-1, len(self.v))
        factor = linalg.cholesky(weighted.T @ weighted, lower=True, check_finite=False)
        y = linalg.cho_solve((factor, True), self.v, check_finite=False)
        g = self.points * (self.gradients @ y)
        along = np.einsum("dq,dqk->qk", g * sigma / self.points, self.gradients)
        coupled = linalg.solve_triangular(
            factor, along.T @ self.roots, lower=True, check_finite=False
        )
        slack = 2 * (1 - (g**2).sum(0)) / self.points**2
        local = self.roots.T @ (slack[:, None] * self.roots)
        return Point(c, float(self.v @ y + c @ c), local @ c, local + 8 * (coupled.T @ coupled))


def euler_step(energy: Energy, start: Point, tau: float) -> Point | None:
    point, residual = start, start.gradient
    for _ in range(8):
        try:
            factor = linalg.cho_factor(point.hessian + np.eye(len(residual)) / tau)
            point = energy.at(point.c - linalg.cho_solve(factor, residual))
        except linalg.LinAlgError:
            return None
        residual = point.gradient + (point.c - start.c) / tau
        if np.linalg.norm(residual) <= 0.01 * np.linalg.norm(start.gradient):
            return point if point.value <= start.value * (1 + 1e-12) else None
    return None


def fourier_distance(f: Array, modes: int) -> float:
    energy = Energy(f, modes)
    point, tau = energy.at(np.eye(energy.roots.shape[1])[0]), 0.1
    while np.linalg.norm(point.gradient) > 1e-9:
        moved = euler_step(energy, point, tau)
        point, tau = (moved, 2 * tau) if moved else (point, tau / 4)
    return energy.size * (point.value + FLOOR) / 2
