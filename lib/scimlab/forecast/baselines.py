"""Simple forecasters that a network has to beat.

Each one-step model here maps windows ``(batch, window, n)`` to next states ``(batch, n)``, so
`scimlab.forecast.rollout` runs it as it runs a network.
"""

import math
from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from scimlab.forecast.series import centre_and_scale, histories, windows
from scimlab.validation import positive_number, whole_number

Stepper = Callable[[np.ndarray], np.ndarray]


def persistence(recent: np.ndarray) -> np.ndarray:
    """Predict that nothing changes.

    >>> persistence(np.array([[[1.0], [2.0]]])).tolist()
    [[2.0]]
    """
    return recent[:, -1]


def fit_linear(series: ArrayLike, window: int = 1, *, ridge: float = 0.0) -> Stepper:
    """Fit the next state of ``series``, shape ``(time, n)``, as an affine function of a window.

    The loss is the mean over samples of the squared error, plus ``ridge`` times the sum of the
    squared coefficients. On average that is the same as adding noise of variance ``ridge`` to
    the inputs.

    >>> fibonacci = fit_linear([[1], [1], [2], [3], [5], [8]], window=2)
    >>> fibonacci(np.array([[[8.0], [13.0]]])).round(8).tolist()
    [[21.0]]
    """
    inputs, targets = windows(series, window)
    ridge = positive_number("ridge", ridge, zero=True)
    rows = inputs.reshape(len(inputs), -1)
    centre, offset = rows.mean(axis=0), targets.mean(axis=0)
    rows, targets = rows - centre, targets - offset
    if ridge:
        rows = np.vstack([rows, math.sqrt(ridge * len(rows)) * np.eye(len(centre))])
        targets = np.vstack([targets, np.zeros((len(centre), len(offset)))])
    matrix = np.linalg.lstsq(rows, targets)[0]
    shape = inputs.shape[1:]
    return lambda recent: (_flatten(recent, shape) - centre) @ matrix + offset


def fit_polynomial(series: ArrayLike, degree: int, *, window: int = 1) -> Stepper:
    """Fit the increment of ``series``, shape ``(time, n)``, as a polynomial of a window.

    The polynomial has every monomial up to ``degree`` in the standardised inputs, and is fitted
    by least squares in float64. See Schötz and Boers, arXiv 2507.09652.

    >>> series = [[0.2]]
    >>> for _ in range(20):
    ...     series.append([4 * series[-1][0] * (1 - series[-1][0])])
    >>> fit_polynomial(series, 2)(np.array([[[0.25]]])).round(8).tolist()
    [[0.75]]
    """
    from scipy.linalg import lstsq

    inputs, targets = windows(series, window)
    degree, shape = whole_number("degree", degree), inputs.shape[1:]
    rows = inputs.reshape(len(inputs), -1)
    count = math.comb(rows.shape[1] + degree, degree)
    if count > len(rows):
        raise ValueError(
            f"degree {degree} in {rows.shape[1]} inputs has {count} terms, but series gives only "
            f"{len(rows)} examples: lower the degree or the window"
        )
    centre, scale = centre_and_scale(rows)
    # A monomial is a product of `degree` factors, each an input or the constant 1.
    factors = np.array(list(combinations_with_replacement(range(rows.shape[1] + 1), degree))).T

    def monomials(recent: np.ndarray) -> np.ndarray:
        values = np.vstack([np.ones(len(recent)), ((_flatten(recent, shape) - centre) / scale).T])
        product = values[factors[0]]
        for factor in factors[1:]:
            product *= values[factor]
        return product.T

    design = monomials(inputs)
    norms = np.linalg.norm(design, axis=0) + 1e-300
    solution = lstsq(design / norms, targets - inputs[:, -1], lapack_driver="gelsy")[0]
    coefficients = solution / norms[:, None]
    return lambda recent: recent[:, -1] + monomials(recent) @ coefficients


def analogue(series: ArrayLike, history: ArrayLike, steps: int) -> np.ndarray:
    """Find the stretch of ``series`` closest to ``history``, and replay what followed it.

    ``series`` is ``(time, n)``; ``history`` and the result are as in `rollout`. A replay that
    reaches the end of ``series`` goes on from the closest stretch to that end. This is the method
    of analogues of Lorenz, J. Atmos. Sci. 26, 636 (1969).

    >>> analogue([[1], [5], [2], [7], [3], [0]], [[2.1]], 2).tolist()
    [[7.0], [3.0]]
    """
    from scipy.spatial import KDTree

    recent, steps = histories(history), whole_number("steps", steps)
    inputs, targets = windows(series, recent.shape[1])
    tree = KDTree(inputs.reshape(len(inputs), -1))
    position = tree.query(_flatten(recent, inputs.shape[1:]))[1]
    # The last examples overlap the end itself, and would replay one state for ever.
    ending = np.vstack([inputs[-1, 1:], targets[-1:]]).ravel()
    early = tree.data[: max(1, len(inputs) * 9 // 10)]
    restart = np.linalg.norm(early - ending, axis=1).argmin()
    replay = position[:, None] + np.arange(steps)
    looped = restart + (replay - len(targets)) % (len(targets) - restart)
    forecast = targets[np.where(replay < len(targets), replay, looped)]
    return forecast if np.ndim(history) == 3 else forecast[0]


def _flatten(recent: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if recent.shape[1:] != shape:
        raise ValueError(
            f"history must have shape (window, n) = {shape}, as in the fit, got {recent.shape[1:]}"
        )
    return recent.reshape(len(recent), -1)
