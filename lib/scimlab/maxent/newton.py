"""The basis on scattered nodes: damped Newton steps on the dual problem, all points at once.

The weights are ``exp(-beta |x_i - x|^2 + lam . (x_i - x)) / Z``, at the ``lam`` that minimises
``ln Z``. The gradient of ``ln Z`` is the mean offset of the nodes under the weights, and its
Hessian is their covariance. We update the logarithms of the weights and never form ``lam``,
which is infinite on the boundary of the hull.
"""

import numpy as np
from scipy.spatial.distance import cdist

from scimlab.maxent.nodes import OutsideHullError, Scatter

# Newton's method starts reliably up to this beta * gap**2. Larger values are reached by doubling.
EASY_GAMMA = 8.0
# Past this, the rounding of the nodes' own coordinates decides the answer.
SHARPEST = 1e16
# Points that need more steps than this are near a face, where the covariance is nearly singular.
QUICK_STEPS = 16
MAX_STEPS = 300


def scatter_basis(points: np.ndarray, scatter: Scatter, beta: float) -> np.ndarray:
    """Return the basis, (points, nodes). Raises if a point is outside the hull."""
    finest = scatter.gaps.min() ** 2
    beta = min(beta, SHARPEST / finest)
    doublings = int(np.ceil(np.log2(max(beta * scatter.gaps.mean() ** 2 / EASY_GAMMA, 1))))
    beta /= 2.0**doublings
    logs = cdist(points, scatter.nodes, "sqeuclidean") * -beta
    weights = _minimise(logs, points, scatter)

    # Doubling the logarithms doubles beta and the multiplier, which is a good next guess.
    moving = np.arange(len(points))
    for _ in range(doublings):
        beta *= 2
        before, logs = logs, 2 * logs
        sharper = _minimise(logs, points[moving], scatter)
        # The Delaunay limit is reached when no weight changes, and no tiny one is on its way up.
        changed = np.abs(sharper - weights[moving]).max(axis=1) > 1e-12
        changed |= ((logs - before).max(axis=1) > 1e-3) | (beta * finest < 1)
        weights[moving] = sharper
        moving, logs = moving[changed], logs[changed]
        if not len(moving):
            break
    return weights


def _minimise(logs: np.ndarray, points: np.ndarray, scatter: Scatter) -> np.ndarray:
    """Tilt each row of ``logs`` in place until its weights reproduce the point; return them."""
    nodes, x = scatter.framed(scatter.nodes), scatter.framed(points)
    count, d = nodes.shape
    # One product with this table gives the total, the mean and the second moments.
    powers = np.column_stack(
        [np.ones(count), nodes, (nodes[:, :, None] * nodes[:, None]).reshape(count, -1)]
    )
    affine = powers[:, : d + 1].T.copy()

    result = np.empty_like(logs)
    rows = np.arange(len(x))
    current = logs - logs.max(axis=1, keepdims=True)
    weights = np.exp(current)
    moments = weights @ powers
    damping = np.ones(len(x))
    for iteration in range(MAX_STEPS):
        total = moments[:, :1]
        mean = moments[:, 1 : d + 1] / total
        residual = mean - x
        miss = np.sqrt(np.einsum("pd,pd->p", residual, residual))
        done = miss <= scatter.tolerance
        if done.any():
            result[rows[done]] = weights[done] / total[done]
            logs[rows[done]] = current[done] - np.log(total[done])
            if done.all():
                return result
            state = rows, x, current, moments, total, mean, residual, miss, damping
            left = np.flatnonzero(~done)
            rows, x, current, moments, total, mean, residual, miss, damping = (
                part.take(left, axis=0) for part in state
            )

        if iteration < QUICK_STEPS:
            second = (moments[:, d + 1 :] / total).reshape(-1, d, d)
            covariance = second - mean[:, :, None] * mean[:, None]
            covariance += (0.1 * damping * miss + 1e-14)[:, None, None] * np.eye(d)
            step = -np.linalg.solve(covariance, residual[:, :, None])[:, :, 0]
        else:
            spread, axes = principal_axes(np.exp(current) / total, nodes - mean[:, None])
            along = np.einsum("pkd,pd->pk", axes, residual)
            # Chasing what is only rounding along a flat axis would tilt the face's own weights.
            along[np.abs(along) < scatter.tolerance / (2 * d)] = 0
            along /= spread**2 + (0.1 * damping * miss)[:, None]
            step = -np.einsum("pkd,pk->pd", axes, along)

        shift = -np.einsum("pd,pd->p", step, x) - np.log(total[:, 0])
        trial = np.column_stack([shift, step]) @ affine
        trial += current
        with np.errstate(over="ignore", invalid="ignore"):
            weights = np.exp(trial)
            trial_moments = weights @ powers

        # A step must lower Z, which was 1. Where it does not, stay and damp harder.
        promised = np.einsum("pd,pd->p", step, residual)
        ceiling = np.exp(0.1 * promised) + 1e-14 * (1 + np.abs(step).sum(axis=1))
        good = (trial_moments[:, 0] <= ceiling) & (trial_moments[:, 0] > 1e-200)
        bad = np.flatnonzero(~good)
        trial[bad], trial_moments[bad] = current[bad], moments[bad]
        current, moments = trial, trial_moments
        damping = np.where(good, np.maximum(damping / 3, 1e-9), damping * 8)

    for point in points[rows]:
        if not scatter.contains(point[None])[0]:
            raise OutsideHullError(point)
    raise RuntimeError(f"the basis did not converge at the point {points[rows[0]].tolist()}")


def principal_axes(weights: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted spreads (points, d) of ``offsets`` and their axes (points, d, d).

    Forming the covariance first would lose every spread below 1e-8 of the largest.
    """
    triangle = np.linalg.qr(np.sqrt(weights)[:, :, None] * offsets, mode="r")
    _, spread, axes = np.linalg.svd(triangle)
    return spread, axes
