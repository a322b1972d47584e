"""Newton's method on the dual problem with no safeguard, to show where it breaks."""

import numpy as np
from scipy.special import softmax


def tilted_weights(multiplier: np.ndarray, offsets: np.ndarray, beta: float) -> np.ndarray:
    """Return the weights, (nodes,), of any ``multiplier`` (d,), from ``offsets`` (nodes, d)."""
    return softmax(offsets @ multiplier - beta * np.sum(offsets**2, axis=1))


def dual_derivatives(weights: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the gradient (d,) and Hessian (d, d) of ln Z: the offsets' mean and covariance."""
    mean = weights @ offsets
    centred = offsets - mean
    return mean, (centred.T * weights) @ centred


def plain_newton(x: np.ndarray, nodes: np.ndarray, beta: float, steps: int = 8) -> np.ndarray:
    """Return by how far the weights miss the point ``x`` before and after each full step.

    The result has shape (steps + 1,), and is NaN from where the Hessian became singular.

    Examples
    --------
    >>> nodes = np.array([[0.0], [1.0], [2.0]])
    >>> [bool(plain_newton(np.array([0.8]), nodes, beta)[-1] < 1e-12) for beta in (1, 10)]
    [True, False]
    """
    offsets = np.asarray(nodes, dtype=float) - x
    multiplier, misses = np.zeros(offsets.shape[1]), np.full(steps + 1, np.nan)
    with np.errstate(all="ignore"):
        for step in range(steps + 1):
            mean, covariance = dual_derivatives(tilted_weights(multiplier, offsets, beta), offsets)
            misses[step] = np.linalg.norm(mean)
            try:
                multiplier -= np.linalg.solve(covariance, mean)
            except np.linalg.LinAlgError:
                break
    return misses
