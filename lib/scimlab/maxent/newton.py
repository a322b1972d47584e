"""The basis on scattered nodes: damped Newton steps on the dual problem, all points at once.

The weights are ``exp(-beta |x_i - x|^2 + lam . (x_i - x)) / Z``, at the ``lam`` that minimises
``ln Z``. The gradient of ``ln Z`` is the mean offset of the nodes under the weights, and its
Hessian is their covariance. We update the logarithms of the weights and never form ``lam``,
which is infinite on the boundary of the hull.
"""

import numpy as np
from scipy.spatial.distance import cdist

from scimlab.maxent.blocks import slices
from scimlab.maxent.nodes import OutsideHullError, Scatter

# Newton's method starts reliably up to this beta * gap**2. Larger values are reached by doubling.
EASY_GAMMA = 8.0
# Past this, the rounding of the nodes' own coordinates decides the answer.
SHARPEST = 1e16
# Points that need more steps than this are near a face, where the covariance is nearly singular.
QUICK_STEPS = 40
MAX_STEPS = 2000
FIRST_DAMPING = 0.03


def scatter_basis(points: np.ndarray, scatter: Scatter, beta: float) -> np.ndarray:
    """Return the basis, (points, nodes). Raises if a point is outside the hull."""
    # The nodes fill [-1, 1] in the frame. Far beyond that, squared distances could overflow.
    far = (np.abs(scatter.framed(points)) > 2).any(axis=1)
    if far.any():
        raise OutsideHullError(points[far.argmax()])
    finest = scatter.gaps.min() ** 2
    beta = min(beta, SHARPEST / finest)
    doublings = int(np.ceil(np.log2(max(beta * scatter.gaps.mean() ** 2 / EASY_GAMMA, 1))))
    beta /= 2.0**doublings
    logs = cdist(points, scatter.nodes, "sqeuclidean")
    logs *= -beta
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
    # One product with this table gives the total weight, the mean and the second moments.
    powers = np.column_stack(
        [np.ones(count), nodes, (nodes[:, :, None] * nodes[:, None]).reshape(count, -1)]
    )
    affine = powers[:, : d + 1].T.copy()

    def tilted(rows: np.ndarray | slice, tilt: np.ndarray) -> np.ndarray:
        change = tilt @ affine
        change += logs[rows]
        return change

    def moments_of(rows: np.ndarray, tilt: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            parts = [_exp(tilted(rows[s], tilt[s])) @ powers for s in slices(len(rows), count)]
        return np.concatenate(parts)

    # A tilt is the constant and the slopes of the linear function still to be added to the logs.
    tilts = np.pad(-logs.max(axis=1, keepdims=True), ((0, 0), (0, d)))
    rows, damping = np.arange(len(x)), np.full(len(x), FIRST_DAMPING)
    moments = moments_of(rows, tilts)
    for iteration in range(MAX_STEPS):
        if iteration >= QUICK_STEPS:
            # Near a face the tilt grows huge. Absorbing it keeps its rounding out of later steps.
            logs[rows], tilts[rows] = tilted(rows, tilts[rows]), 0
            moments = moments_of(rows, tilts[rows])
        tilts[rows, 0] -= np.log(moments[:, 0])
        moments /= moments[:, :1]
        miss = np.linalg.norm(moments[:, 1 : d + 1] - x[rows], axis=1)
        left = np.flatnonzero(miss > scatter.tolerance)
        if not len(left):
            break
        rows, moments, damping, miss = rows[left], moments[left], damping[left], miss[left]
        if iteration % QUICK_STEPS == QUICK_STEPS - 1:
            worst = points[rows[miss.argmax()]]
            if not scatter.contains(worst[None])[0]:
                raise OutsideHullError(worst)
        mean = moments[:, 1 : d + 1]
        residual = mean - x[rows]

        if iteration < QUICK_STEPS:
            covariance = moments[:, d + 1 :].reshape(-1, d, d) - mean[:, :, None] * mean[:, None]
            covariance += (damping * miss + 1e-14)[:, None, None] * np.eye(d)
            step = -np.linalg.solve(covariance, residual[:, :, None])[:, :, 0]
        else:
            weights = _exp(tilted(rows, tilts[rows]))
            spread, axes = principal_axes(weights, nodes - mean[:, None])
            along = np.einsum("pkd,pd->pk", axes, residual)
            # Chasing what is only rounding along a flat axis would tilt the face's own weights.
            along[np.abs(along) < scatter.tolerance / (2 * d)] = 0
            curvature = spread**2 + damping[:, None] * np.abs(along) + 1e-300
            step = -np.einsum("pkd,pk->pd", axes, along / curvature)

        # A step must lower Z, which is now 1. Where it does not, stay and damp harder.
        trial = tilts[rows] + np.column_stack([-np.einsum("pd,pd->p", step, x[rows]), step])
        reached = moments_of(rows, trial)
        promised = np.einsum("pd,pd->p", step, residual)
        ceiling = np.exp(0.1 * promised) + 1e-14 * (1 + np.abs(trial).sum(axis=1))
        good = (reached[:, 0] <= ceiling) & (reached[:, 0] > 1e-100)
        tilts[rows[good]], moments[good] = trial[good], reached[good]
        damping = np.where(good, np.maximum(damping / 2, 1e-15), damping * 4)
    else:
        raise RuntimeError(f"the basis did not converge at the point {points[rows[0]].tolist()}")

    weights = np.empty_like(logs)
    for part in slices(len(logs), count):
        logs[part] = tilted(part, tilts[part])
        unscaled = _exp(logs[part].copy())
        np.divide(unscaled, unscaled.sum(axis=1, keepdims=True), out=weights[part])
    return weights


def _exp(logs: np.ndarray) -> np.ndarray:
    """Exponentiate in place, with a floor near 1e-260: an underflow takes ten times as long."""
    return np.exp(np.maximum(logs, -600, out=logs), out=logs)


def principal_axes(weights: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted spreads (points, d) of ``offsets`` and their axes (points, d, d).

    Forming the covariance first would lose every spread below 1e-8 of the largest.
    """
    triangle = np.linalg.qr(np.sqrt(weights)[:, :, None] * offsets, mode="r")
    _, spread, axes = np.linalg.svd(triangle)
    return spread, axes
