"""The fine grid of wavenumbers on which lines are drawn, and means over bands of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from numpy.typing import ArrayLike

from scimlab.validation import finite_array

CUTOFF = 25.0  # cm-1: a line ends this far from its centre, the usual convention
MIN_STEP, MAX_STEP = 1e-4, 0.25
MAX_POINTS = 100_000_000


@dataclass(frozen=True)
class Grid:
    """The wavenumbers ``j * step`` for ``start <= j < stop``; ``reach`` steps make the cut-off."""

    start: int
    stop: int
    reach: int

    @classmethod
    def covering(cls, low: float, high: float, step: float) -> "Grid":
        """Return a grid a little wider than ``low`` to ``high``, and no coarser than ``step``."""
        if not MIN_STEP <= finite_array("step", step, ()) <= MAX_STEP:
            raise ValueError(f"step must be from {MIN_STEP:g} to {MAX_STEP:g} cm-1, got {step:g}")
        reach = ceil(CUTOFF / step - 1e-6)
        grid = cls(floor(low * reach / CUTOFF) - 1, ceil(high * reach / CUTOFF) + 2, reach)
        if len(grid) > MAX_POINTS:
            raise ValueError(
                f"band_edges must span at most {MAX_POINTS:,} steps of {step:.2g} cm-1, "
                f"got {len(grid):,}: compute fewer bands at a time"
            )
        return grid

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def step(self) -> float:
        return CUTOFF / self.reach

    @property
    def wavenumbers(self) -> np.ndarray:
        return np.arange(self.start, self.stop) * self.step

    def pieces(self) -> Iterator["Grid"]:
        """Cut the grid into parts, so that memory does not grow with the spectral range."""
        size = max(2**17, 4 * self.reach)
        for start in range(self.start, self.stop, size):
            yield Grid(start, min(start + size, self.stop), self.reach)

    def band_means(self, values: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return this grid's part of each band's mean; ``values`` is ``(..., len(self))``.

        It integrates the piecewise cubic through the values. The trapezoid rule would need a much
        finer grid wherever a band's edge falls on a line.
        """
        positions = edges / self.step - self.start
        means = np.zeros((*values.shape[:-1], len(edges) - 1))
        for band in np.flatnonzero((positions[1:] > -2) & (positions[:-1] < len(self) + 1)):
            low, high = positions[band : band + 2]
            first, last = max(floor(low) - 1, 0), min(ceil(high) + 2, len(self))
            points = np.arange(first, last)
            weights = _cubic_share(high - points) - _cubic_share(low - points)
            means[..., band] = values[..., first:last] @ weights / (high - low)
        return means


def _cubic_share(distance: np.ndarray) -> np.ndarray:
    """Integrate the cubic Lagrange interpolant of a unit spike from the spike to ``distance``."""
    share = 0.5 * np.sign(distance)
    near = np.abs(distance) < 2
    t = np.abs(distance[near])
    inner = t - t**2 / 4 - t**3 / 3 + t**4 / 8
    outer = 0.5 + (2 - t) ** 2 / 12 - (2 - t) ** 4 / 24
    share[near] *= 2 * np.where(t < 1, inner, outer)
    return share


def checked_edges(band_edges: ArrayLike) -> np.ndarray:
    """Return band edges as an array, if they rise and lie in the range of line lists."""
    edges = finite_array("band_edges", band_edges, ("bands + 1",))
    if len(edges) < 2 or (np.diff(edges) <= 0).any() or edges[0] < 1 or edges[-1] > 1e5:
        raise ValueError(
            "band_edges must be two or more rising wavenumbers from 1 to 100000 cm-1, "
            f"got {np.array2string(edges, threshold=8)}"
        )
    return edges
