"""Piecewise polynomials on the unit interval, in which the Sturm-Liouville solvers work.

A mesh is made by halving panels. Its basis has a straight line for each end, a hat for each panel
that was halved, and integrated Legendre polynomials on each panel that was not. The derivatives of
hats and polynomials are orthonormal, so the stiffness matrix is the identity however small a panel
is. See Szabó and Babuška, *Finite Element Analysis* (1991), on hierarchic bases.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import roots_legendre

Panel = tuple[float, float]
PROBES = 256


class ConvergenceError(RuntimeError):
    """A solver could not reach its tolerance, and returns nothing rather than a wrong number."""


@lru_cache(maxsize=256)
def gauss(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes and weights of Gauss's rule on (0, 1)."""
    nodes, weights = roots_legendre(count)
    return (nodes + 1) / 2, weights / 2


@lru_cache(maxsize=16)
def probes(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return ``count`` Gauss nodes followed by probe points, and the map from the one to the other.

    A function is resolved if the polynomial through the nodes also meets it at the probes. These
    reach to both ends, where a jump could hide behind the outermost node.
    """
    nodes = gauss(count)[0]
    points = np.linspace(0, 1, PROBES).clip(1e-13, 1 - 1e-13)
    at_nodes, at_points = (legvander(2 * t - 1, count - 1) for t in (nodes, points))
    return np.concatenate([nodes, points]), np.linalg.solve(at_nodes.T, at_points.T)


def roughness(samples: np.ndarray) -> np.ndarray:
    """Return the mean misfit, beyond rounding, of functions sampled at the points of `probes`."""
    at_nodes = samples[..., :-PROBES]
    misfit = at_nodes @ probes(at_nodes.shape[-1])[1]
    misfit -= samples[..., -PROBES:]
    return np.abs(misfit, out=misfit).mean(-1) - 1e-14 * np.abs(at_nodes).mean(-1)


@dataclass(frozen=True)
class Basis:
    """The functions on ``panels``, each with its own polynomial degree.

    ``ends`` holds (h, H) of y' = h y on the left and y' = -H y on the right. Infinity holds an end
    at zero. If the panels stop short of such an end, every function is zero beyond them.
    """

    ends: tuple[float, float]
    panels: tuple[Panel, ...]
    degrees: tuple[int, ...]
    halved: tuple[Panel, ...] = ()

    @property
    def span(self) -> Panel:
        return self.panels[0][0], self.panels[-1][1]

    @property
    def size(self) -> int:
        return int(np.isfinite(self.ends).sum()) + sum(self.degrees) - 1

    def __call__(self, t: np.ndarray) -> np.ndarray:
        """Return every function at the points ``t``, shape (size, len(t))."""
        values = np.zeros((self.size, len(t)))
        rising = np.interp(t, self.span, [0, 1])
        lines = np.array([1 - rising, rising])[np.isfinite(self.ends)]
        values[: len(lines)] = lines
        row = len(lines)
        for low, high in self.halved:
            values[row] = np.minimum(t - low, high - t).clip(0) / np.sqrt(high - low)
            row += 1
        for (low, high), degree in zip(self.panels, self.degrees, strict=True):
            inside = np.flatnonzero((low < t) & (t < high))
            legendre = legvander(2 * (t[inside] - low) / (high - low) - 1, degree).T
            scale = np.sqrt((high - low) / (2 * np.arange(1, degree) + 1))[:, None] / 2
            values[row : row + degree - 1, inside] = scale * (legendre[2:] - legendre[:-2])
            row += degree - 1
        return values

    def stiffness(self) -> np.ndarray:
        """Return the integrals of products of derivatives, plus the terms from the two ends."""
        free = np.isfinite(self.ends)
        slopes = np.array([[1, -1], [-1, 1]]) / np.ptp(self.span)
        lines = (slopes + np.diag(self.ends))[free][:, free]
        matrix = np.eye(self.size)
        matrix[: len(lines), : len(lines)] = lines
        return matrix

    def quadrature(self, extra: int) -> tuple[np.ndarray, np.ndarray]:
        """Return Gauss nodes and weights, with ``extra`` more nodes on a panel than its degree."""
        rules = [gauss(degree + extra) for degree in self.degrees]
        pieces = [
            (low + (high - low) * nodes, (high - low) * weights)
            for (low, high), (nodes, weights) in zip(self.panels, rules, strict=True)
        ]
        nodes, weights = np.concatenate(pieces, axis=1)
        return nodes, weights

    def highest_terms(self) -> np.ndarray:
        """Return the rows of the two highest polynomials on each panel, shape (panels, 2)."""
        counts = np.array(self.degrees) - 1
        return self.size - counts.sum() + np.cumsum(counts)[:, None] - [2, 1]
