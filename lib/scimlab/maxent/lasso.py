"""Least squares with an l1 penalty, solved exactly."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from scimlab.validation import finite_array, positive_number


def l1_fit(design: ArrayLike, values: ArrayLike, alpha: float) -> np.ndarray:
    """Return the ``a`` that minimises ``mean((design @ a - values)**2) / 2 + alpha * sum(|a|)``.

    This is the objective of scikit-learn's ``Lasso``. Its coordinate descent crawls on the
    overlapping columns of a smooth basis, so we use an active-set method, which ends at the
    exact minimum and leaves exact zeros.

    Parameters
    ----------
    design : array_like, shape (samples, functions)
    values : array_like, shape (samples,)
    alpha : float
        In the units of ``values``. Zero gives the least-squares fit of least norm.

    Returns
    -------
    ndarray, shape (functions,)

    References
    ----------
    Lawson and Hanson, Solving Least Squares Problems, chapter 23.

    Examples
    --------
    >>> l1_fit([[1, 0], [0, 1]], [3.0, 0.5], alpha=0.5).round(9)
    array([2., 0.])
    """
    design = finite_array("design", design, ("samples", "functions"))
    values = finite_array("values", values, (len(design),))
    if not design.size:
        raise ValueError(f"design must not be empty, got shape {design.shape}")
    return l1_path(design, values, np.array([positive_number("alpha", alpha, zero=True)]))[0]


def l1_path(design: np.ndarray, values: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Return the coefficients, (alphas, functions), for arguments that are already checked."""
    samples, functions = design.shape
    # Only the triangular factor matters, so the cost of each alpha does not grow with the data.
    triangle = np.asarray(np.linalg.qr(np.column_stack([design, values]), mode="r"))[:functions]
    matrix, size = triangle[:, :-1], float(np.linalg.norm(triangle[:, -1])) or 1.0
    target = triangle[:, -1] / size

    # The best residual is the vector nearest to the data whose correlation with every column
    # is within the penalty. That least-distance problem is one non-negative least squares,
    # and its multipliers are the positive and negative parts of the coefficients.
    signed = np.hstack([matrix, -matrix])
    system = np.vstack([signed, np.zeros(2 * functions)])
    last = np.eye(1, len(system), len(matrix))[0]
    path = np.empty((len(alphas), functions))
    for row, alpha in enumerate(alphas):
        if alpha == 0:
            path[row] = np.linalg.lstsq(design, values)[0]
            continue
        system[-1] = target @ signed - samples * alpha / size
        parts = nnls(system, last, maxiter=100 * functions)[0]
        path[row] = size * (parts[:functions] - parts[functions:]) / (1 - system[-1] @ parts)
    return path
