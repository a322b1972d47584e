"""One potential of any kind: the careful path of the Sturm-Liouville solver.

The interval is cut back to where the eigenfunctions live. Panels are halved until the potential is
a polynomial on each, which closes in on jumps, kinks and singular ends. Then degrees rise where the
eigenfunctions ask for it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy.linalg
import scipy.sparse
from scipy.ndimage import maximum_filter1d

from scimlab.spectral.elements import PROBES, Basis, ConvergenceError, Panel, probes, roughness

Potential = Callable[[np.ndarray], np.ndarray]
MOST_UNKNOWNS = 4000
NODES = 32
NARROWEST = 2.0**-44
DECAY = 22


def solve_adaptively(
    q: Potential, ends: tuple[float, float], count: int, goal: float, blur: float
) -> tuple[np.ndarray, np.ndarray, Basis]:
    """Return the eigenvalues on (0, 1), the eigenfunctions' coefficients as rows, and their basis.

    ``goal`` is the error allowed, and ``blur`` the rounding error in the points that q receives.
    """
    span, ends = _trim(q, ends, count)
    panels, halved = _mesh(q, span, count, goal, blur)
    widths = np.diff(panels)[:, 0]
    shares = widths / widths.sum()
    degrees = (3 + 12 * shares**0.25 + 1.8 * (count + 2) * shares).astype(int)
    basis = Basis(ends, panels, tuple(degrees), halved)
    previous, change, stalls = np.full(count, np.inf), np.inf, 0
    while basis.size <= MOST_UNKNOWNS and stalls < 4:
        values, coefficients = _lowest(q, basis, count)
        allowed = max(goal, 1e-12 * np.abs(values).max())
        change = np.abs(values - previous).max()
        tails = (coefficients[:, basis.highest_terms()] ** 2).sum(axis=2).max(axis=0)
        coarse = tails > allowed / len(panels)
        if change <= allowed / 2 and tails.sum() <= allowed * 100:
            return values, coefficients, basis
        # The narrowest panels hold a jump or a singularity, which no degree resolves.
        coarse &= widths > NARROWEST
        stalls += not coarse.any()
        degrees = degrees + np.where(coarse, 2 + degrees // 2, 1 + degrees // 16)
        basis, previous = replace(basis, degrees=tuple(degrees)), values
    raise ConvergenceError(
        f"the eigenvalues did not reach the tolerance within {MOST_UNKNOWNS} unknowns"
        + (f": they still move by {change / goal:.1g} times as much" if change < np.inf else "")
        + ". Is q too singular or too large?"
    )


def _trim(q: Potential, ends: tuple[float, float], count: int) -> tuple[Panel, tuple[float, float]]:
    """Return the part of (0, 1) outside which the eigenfunctions have died away, and its ends.

    Deep inside a wall the potential is so large that its rounding errors would drown the rest.
    """
    low, high, (left, right) = 0.0, 1.0, ends
    while True:
        t, step = np.linspace(low, high, 2049, retstep=True)
        values = q(t.clip(1e-13, 1 - 1e-13))
        # No eigenvalue is higher than in a box whose floor lies above q.
        ceiling = min(
            maximum_filter1d(values, cells + 1, mode="constant", cval=np.inf).min()
            + (count * np.pi / (cells * step)) ** 2
            for cells in 2 ** np.arange(3, 12)
        )
        allowed = np.flatnonzero(values < ceiling)
        # Where q is higher, y decays like exp(-∫ √(q - λ) dx). An end with h < 0 may still bind it.
        rates = np.sqrt((np.minimum(values[:-1], values[1:]) - ceiling).clip(0))
        decay = np.cumsum([0, *(step * rates).clip(max=DECAY + 1)])
        first = np.searchsorted(decay, decay[allowed[0]] - DECAY) - 1
        last = np.searchsorted(decay, decay[allowed[-1]] + DECAY)
        length = high - low
        if first > 0 and left >= 0:
            low, left = t[first], np.inf
        if last < len(t) - 1 and right >= 0:
            high, right = t[last], np.inf
        if high - low > length / 2:
            return (low, high), (left, right)


def _mesh(
    q: Potential, span: Panel, count: int, goal: float, blur: float
) -> tuple[tuple[Panel, ...], tuple[Panel, ...]]:
    """Return the panels on which q is resolved, from left to right, and those that were halved."""
    panels: list[Panel] = []
    halved: list[Panel] = []
    pending = [span]
    while pending:
        low, high = np.transpose(pending)
        points = low[:, None] + (high - low)[:, None] * probes(NODES)[0]
        samples = q(points.ravel()).reshape(points.shape)
        noise = 4 * blur * np.ptp(samples[:, :-PROBES], axis=1)
        rough = (roughness(samples) * (high - low) > goal / 100 + noise) & (high - low > NARROWEST)
        # Very high degrees lose digits, so no panel gets more than 32 half-waves.
        rough |= (high - low) * count > 32 * np.ptp(span)
        panels += zip(low[~rough], high[~rough], strict=True)
        split = list(zip(low[rough], high[rough], strict=True))
        halved += split
        pending = [half for a, b in split for half in ((a, (a + b) / 2), ((a + b) / 2, b))]
        if len(halved) > MOST_UNKNOWNS // 4:
            raise ConvergenceError(
                f"q is too rough for the tolerance: {MOST_UNKNOWNS // 4} panels do not resolve it"
            )
    return tuple(sorted(panels)), tuple(halved)


def _lowest(q: Potential, basis: Basis, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest Galerkin eigenvalues, and eigenvectors as rows, with unit L2 norm."""
    nodes, weights = basis.quadrature(NODES // 2)
    functions, potential, stiffness = basis(nodes), q(nodes), basis.stiffness()
    if len(basis.panels) > 8:
        functions = scipy.sparse.csr_array(functions)

    def integrals(density: np.ndarray) -> np.ndarray:
        matrix = (functions * (weights * density)) @ functions.T
        return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix

    mass, energy = integrals(np.ones_like(nodes)), stiffness + integrals(potential)
    # Inverted about a shift below the spectrum, the wanted eigenvalues are the largest, so they
    # keep their digits however large the unwanted ones are.
    ceiling, depth = (np.diag(energy) / np.diag(mass)).min(), (np.pi * count) ** 2
    while scipy.linalg.lapack.dpotrf(energy - (ceiling - depth) * mass)[1]:
        depth *= 4
        if depth > 1e30:
            raise ConvergenceError("the spectrum has no lowest eigenvalue: q falls too steeply")
    top = (basis.size - count, basis.size - 1)
    shifted = energy - (ceiling - 2 * depth) * mass
    vectors = scipy.linalg.eigh(mass, shifted, subset_by_index=top)[1].T
    # Rayleigh quotients by quadrature do not feel the rounding of a large q where y is tiny.
    squares = (vectors @ functions) ** 2
    norms = squares @ weights
    values = (np.vecdot(vectors @ stiffness, vectors) + squares @ (weights * potential)) / norms
    order = np.argsort(values)
    return values[order], (vectors / np.sqrt(norms)[:, None])[order]
