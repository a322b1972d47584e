"""Bessel functions of all low orders at once, scaled so that they neither vanish nor blow up.

One recurrence step for each order is far cheaper than one call of ``scipy.special.jv``.
See Abramowitz and Stegun, *Handbook of Mathematical Functions* (1964), 9.1.27 and 9.12.
"""

from functools import cache

import numpy as np
from scipy import special


def scaled_j(x: np.ndarray, top: int) -> np.ndarray:
    """Return J_m(x) m! / (x/2)^m for m = 0..top, along a new first axis. It is 1 at x = 0.

    >>> scaled_j(np.array([2.0]), 2)[:, 0].round(6)
    array([0.223891, 0.576725, 0.705668])
    """
    # The recurrence is stable downwards, and forgets its arbitrary start (Miller's algorithm).
    largest = x.max(initial=0.0)
    start = int(max(top, largest) + 7 * largest ** (1 / 3) + 3)
    square = x * x / 4
    values = np.empty((top + 1, *x.shape))
    above, here = np.ones_like(x), np.ones_like(x)
    for m in range(start, 0, -1):
        above *= square
        above *= -1 / (m * (m + 1))
        above += here
        above, here = here, above
        if m - 1 <= top:
            values[m - 1] = here
    # J_0 and J_1 never vanish together, so the two of them fix the common factor.
    first = above * x / 2
    length = np.hypot(here, first)
    values *= (special.j0(x) * (here / length) + special.j1(x) * (first / length)) / length
    return values


def scaled_y(x: np.ndarray, top: int) -> np.ndarray:
    """Return π Y_m(x) (x/2)^m / m! for m = 0..top (at least 1), along a new first axis."""
    square = x * x / 4
    values = np.empty((top + 1, *x.shape))
    values[0], values[1] = np.pi * special.y0(x), np.pi / 2 * x * special.y1(x)
    for m in range(1, top):
        values[m + 1] = m / (m + 1) * values[m] - square / (m * (m + 1)) * values[m - 1]
    return values


@cache
def first_zero(order: int) -> float:
    """Return the first positive zero of J_order."""
    return float(special.jn_zeros(order, 1)[0])
