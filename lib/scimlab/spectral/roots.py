"""Every real root of many smooth functions on one window, however close the roots lie.

A scan for sign changes steps over a pair of roots that share a cell. Here each function becomes a
polynomial in Bernstein form, whose coefficients change sign at least as often as it does
(Descartes' rule). No change proves that there is no root, one change that there is exactly one,
and anything else is halved. See Lane and Riesenfeld, BIT 21 (1981).
"""

import numpy as np
import scipy.linalg
from scipy.special import comb

DEGREE = 19
NODES = (1 - np.cos(np.pi * np.arange(DEGREE + 1) / DEGREE)) / 2
_HALVINGS = 26


def _bernstein(t: np.ndarray, degree: int) -> np.ndarray:
    rising, falling = np.vander(t, degree + 1, increasing=True), np.vander(1 - t, degree + 1)
    return rising * falling * _BINOMIALS[degree, : degree + 1]


_BINOMIALS = comb(*np.ogrid[: DEGREE + 1, : DEGREE + 1]).round()
_INTERPOLATION = scipy.linalg.lu_factor(_bernstein(NODES, DEGREE))
_LEFT_HALF = (_BINOMIALS / 2.0 ** np.arange(DEGREE + 1)[:, None]).T
_RIGHT_HALF = _LEFT_HALF[::-1, ::-1].copy()


def real_roots(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the position in [0, 1] of each root of functions sampled at `NODES`.

    ``samples`` has shape (functions, len(NODES)).

    >>> rows, roots = real_roots(np.array([(NODES - 0.3) * (NODES - 0.30001)]))
    >>> np.sort(roots).round(8)
    array([0.3    , 0.30001])
    """
    # Solving keeps the polynomial exact to rounding. A stored inverse would lose five digits.
    pieces = scipy.linalg.lu_solve(_INTERPOLATION, samples.T, check_finite=False).T
    pieces[:, [0, -1]] = samples[:, [0, -1]]
    rows, starts = np.arange(len(pieces)), np.zeros(len(pieces))
    isolated = []
    for depth in range(_HALVINGS + 1):
        width = 0.5**depth
        changes = np.count_nonzero(np.diff(pieces > 0), axis=1)
        single = changes == 1 if depth < _HALVINGS else changes % 2 == 1
        isolated.append(
            (rows[single], starts[single], np.full(single.sum(), width), pieces[single])
        )
        unclear = changes > 1
        if not unclear.any():
            break
        pieces = np.concatenate([pieces[unclear] @ _LEFT_HALF, pieces[unclear] @ _RIGHT_HALF])
        left, right = np.split(pieces, 2)
        right[:, 0] = left[:, -1]
        rows = np.tile(rows[unclear], 2)
        starts = np.concatenate([starts[unclear], starts[unclear] + width / 2])
    rows, starts, widths, pieces = map(np.concatenate, zip(*isolated, strict=True))
    return rows, starts + widths * _only_root(pieces)


def _only_root(pieces: np.ndarray) -> np.ndarray:
    """Return the root of each polynomial by Newton's method, which bisection keeps in bounds."""
    pieces = pieces * np.where(pieces[:, :1] > 0, -1, 1)
    roots = (np.count_nonzero(pieces <= 0, axis=1) - 0.5) / DEGREE
    rows, low, high = np.arange(len(pieces)), np.zeros(len(pieces)), np.ones(len(pieces))
    for _ in range(60):
        t = roots[rows]
        basis = _bernstein(t, DEGREE - 1)
        lower, upper = np.vecdot(basis, pieces[rows, :-1]), np.vecdot(basis, pieces[rows, 1:])
        value, slope = lower + t * (upper - lower), DEGREE * (upper - lower)
        low, high = np.where(value <= 0, t, low), np.where(value <= 0, high, t)
        newton = t - value / np.where(slope > 0, slope, np.nan)
        inside = (low <= newton) & (newton <= high)
        roots[rows] = np.where(inside, newton, (low + high) / 2)
        busy = np.abs(roots[rows] - t) > np.where(inside, 1e-9, 1e-14)
        rows, low, high = rows[busy], low[busy], high[busy]
        if not rows.size:
            break
    return roots
