"""How good a regression is, and which inputs it leans on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from scimlab.validation import finite_array, whole_number


def _pair(true: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    true = finite_array("true", true, ("samples", "targets"))
    return true, finite_array("predicted", predicted, true.shape)


def rmse(true: ArrayLike, predicted: ArrayLike, axis: int | None = None) -> np.ndarray:
    """Return the root mean square error of (samples, targets) arrays, over ``axis`` or over all."""
    true, predicted = _pair(true, predicted)
    return np.sqrt(((predicted - true) ** 2).mean(axis=axis))


def r2_by_target(true: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """Return 1 - (mean squared error) / (variance) for each column, and NaN for a constant one."""
    true, predicted = _pair(true, predicted)
    variance = np.where(np.ptp(true, axis=0) > 0, true.var(axis=0), np.nan)
    return 1 - ((predicted - true) ** 2).mean(axis=0) / variance


def r2(true: ArrayLike, predicted: ArrayLike) -> float:
    """Return the mean R² of the columns that vary.

    A constant column has no variance to explain. scikit-learn's ``r2_score`` counts it as 1 if it
    is predicted exactly, and as 0 otherwise. Judge such a column by `rmse`.

    >>> r2([[0, 1], [0, 3]], [[0.001, 1.5], [0.001, 2.5]])
    0.75
    """
    scores = r2_by_target(true, predicted)
    if np.isnan(scores).all():
        raise ValueError("true must vary in at least one column, got the same row throughout")
    return float(np.nanmean(scores))


def perturbation_importance(
    predict: Callable[[np.ndarray], np.ndarray],
    x: ArrayLike,
    y: ArrayLike,
    *,
    repeats: int = 5,
    seed: int = 0,
) -> np.ndarray:
    """Return how much the mean squared error grows when each column of ``x`` is shuffled.

    ``x`` has shape (samples, features) and ``y`` (samples, targets). The result has shape
    (features,), averaged over ``repeats`` shuffles. This is the input perturbation method that
    Pallikarakis and Ntargaras use (arXiv 2212.04279).
    """
    x, rng = finite_array("x", x, ("samples", "features")), np.random.default_rng(seed)
    y = finite_array("y", y, (len(x), "targets"))
    repeats = whole_number("repeats", repeats)
    errors = []
    for column in range(x.shape[1]):
        spoiled = np.tile(x, (repeats, 1))
        spoiled[:, column] = np.concatenate([rng.permutation(x[:, column]) for _ in range(repeats)])
        errors.append(rmse(np.tile(y, (repeats, 1)), predict(spoiled)) ** 2)
    return np.array(errors) - rmse(y, predict(x)) ** 2
