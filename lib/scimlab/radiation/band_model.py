"""Correlated-k with fictitious gases (CKFG): a few hundred numbers in place of a spectrum.

Within each band, the cross-section is replaced by a few of its quantiles. The lines are first
sorted into classes by lower-state energy, and each class is treated as a gas of its own, because
lines of one class grow and fade together as the temperature changes.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from scimlab.radiation.absorption import cross_section_on
from scimlab.radiation.column import band_profile, quadrature
from scimlab.radiation.gas import Profile, absorber_amount, checked_columns, checked_states, planck
from scimlab.radiation.grid import Grid, checked_edges
from scimlab.radiation.lines import Lines, load_lines
from scimlab.radiation.reference import grid_for, inside, line_by_line
from scimlab.threads import one_blas_thread
from scimlab.validation import finite_array

CO_BANDS = tuple(range(2000, 2301, 25))
# The values of k handled at a time: few enough to stay in the processor's cache.
BATCH_VALUES = 2**17
# A hot, thin gas. Every state with wider lines shares its grid, so that k has no jumps among them.
_NARROW_LINES = (1000.0, 0.5, 0.0)


class BandModel:
    """The band model with exact parameters: each is computed from the lines when it is needed.

    Parameters
    ----------
    band_edges : (bands + 1,)
        In cm-1. About 25 cm-1 a band suits CO: with few lines in a band, CKFG gets worse.
    lines
        As in `line_by_line`.
    class_limits
        The lower-state energies, in cm-1, between classes. With none, this is plain correlated-k.
    points
        The number of quantiles.

    Examples
    --------
    >>> model = BandModel()
    >>> model.coefficients([1500, 1, 0.05]).shape
    (12, 3, 16)
    >>> model.profile([[1500, 1, 0.05, 20]]).transmissivity[4:6].round(2)
    array([0.94, 0.95])
    """

    def __init__(
        self,
        band_edges: ArrayLike = CO_BANDS,
        *,
        lines: Lines = None,
        class_limits: ArrayLike = (1500, 3500),
        points: int = 16,
    ) -> None:
        self.band_edges = checked_edges(band_edges).copy()
        self.band_centres = (self.band_edges[1:] + self.band_edges[:-1]) / 2
        self.lines = load_lines(lines)
        if (narrowest := np.diff(self.band_edges).min()) < 0.1:
            raise ValueError(f"band_edges must be at least 0.1 cm-1 apart, got {narrowest:g}")
        limits = finite_array("class_limits", class_limits, ("classes - 1",))
        if (np.diff(limits) <= 0).any():
            raise ValueError(f"class_limits must be rising energies, got {limits}")
        membership = np.digitize(self.lines.lower_energy, limits)
        self.classes = [self.lines.select(membership == c) for c in range(len(limits) + 1)]
        self.g, self.weights = quadrature(points)
        self.shape = (len(self.band_centres), len(self.classes), points)

    def coefficients(self, states: ArrayLike) -> np.ndarray:
        """Return k in cm2, ``(..., bands, classes, points)``, for ``(..., 3)`` states."""
        states = checked_states(states)
        distinct, which = np.unique(states.reshape(-1, 3), axis=0, return_inverse=True)
        k = np.empty((len(distinct), *self.shape))
        for row, state in enumerate(distinct):
            grid = self._grid(state)
            for number, lines in enumerate(self.classes):
                sigma = np.hstack([cross_section_on(part, lines, state) for part in grid.pieces()])
                for band, limits in enumerate(pairwise(self.band_edges)):
                    ordered = np.sort(sigma[inside(grid, *limits)])
                    shares = (np.arange(len(ordered)) + 0.5) / len(ordered)
                    k[row, band, number] = np.interp(self.g, shares, ordered)
        return k[which.ravel()].reshape(*states.shape[:-1], *self.shape)

    def profile(self, segments: ArrayLike) -> Profile:
        """Return the band model's view of columns, ``(..., count, 4)`` as in `line_by_line`."""
        return self.profile_with(self.coefficients, checked_columns(segments))

    def reference(self, segments: ArrayLike) -> Profile:
        """Return the line-by-line result for the same lines and bands."""
        return line_by_line(segments, self.band_edges, lines=self.lines)

    def sources(self, segments: np.ndarray) -> np.ndarray:
        """Return a black body's radiance, ``(..., bands)``, for ``(..., 4)`` segments."""
        return planck(self.band_centres, segments[..., :1])

    @one_blas_thread()
    def profile_with(
        self,
        coefficients: Callable[[np.ndarray], np.ndarray],
        columns: np.ndarray,
        dtype: DTypeLike = float,
    ) -> Profile:
        """Run the column sum on checked columns, with k from any function of the states."""
        flat = columns.reshape(-1, *columns.shape[-2:])
        result = np.empty((2, len(flat), self.shape[0]))
        size = max(BATCH_VALUES // (flat.shape[1] * np.prod(self.shape)), 1)
        for first in range(0, len(flat), size):
            batch = flat[first : first + size]
            parts = coefficients(batch[..., :3]), absorber_amount(batch), self.sources(batch)
            k, amounts, sources, weights = (np.asarray(p, dtype) for p in (*parts, self.weights))
            result[:, first : first + size] = band_profile(k, amounts, sources, weights)
        transmissivity, radiance = result.reshape(2, *columns.shape[:-2], self.shape[0])
        return Profile(np.clip(transmissivity, 0, 1), radiance)

    def _grid(self, state: np.ndarray) -> Grid:
        step = grid_for(self.lines, np.array([_NARROW_LINES, state]), self.band_edges, None).step
        # A quantile needs many values, however narrow its band.
        step = min(step, np.diff(self.band_edges).min() / 100)
        return Grid.covering(self.band_edges[0], self.band_edges[-1], step)
