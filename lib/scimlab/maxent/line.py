"""The basis on a line, from which the basis on every grid is a product.

The weights reproduce x when they balance like a lever about it: the moment
``sum(psi_i |x_i - x|)`` of the nodes on the right equals that of the nodes on the left.
The logarithm of the ratio of the two is nearly linear in the multiplier, for any beta and
however close x is to an end. So Newton's method on it takes a handful of steps.
"""

from collections.abc import Sequence

import numpy as np

# At this beta * gap**2 the weights beyond the two nearest nodes have underflowed to zero.
SHARPEST = 1e4
MAX_STEPS = 200


def line_basis(x: np.ndarray, nodes: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the basis and its slope, both (nodes, points), for ascending nodes around ``x``."""
    if len(nodes) == 2:
        slope = np.array([[-1.0], [1.0]]) / (nodes[1] - nodes[0])
        return slope * (x - nodes[::-1, None]), slope.repeat(len(x), axis=1)

    # The multiplier is infinite at the two ends: solve a stand-in there, then put in the limit.
    ends = (x <= nodes[0], x >= nodes[-1])
    x = np.where(ends[0] | ends[1], (nodes[0] + nodes[-1]) / 2, x)
    values, slopes = _balance(x, nodes, min(beta, SHARPEST / np.diff(nodes).min() ** 2))
    for at_end, end, neighbour in zip(ends, (0, -1), (1, -2), strict=True):
        if at_end.any():
            values[:, at_end] = slopes[:, at_end] = 0
            values[end, at_end] = 1
            slopes[end, at_end] = 1 / (nodes[end] - nodes[neighbour])
            slopes[neighbour, at_end] = -slopes[end, at_end]
    return values, slopes


def _balance(x: np.ndarray, nodes: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray]:
    above = nodes.searchsorted(x)
    left, right = nodes[above - 1], nodes[above]
    column = nodes[:, None]
    offsets = column - x
    # This differs from -beta * offsets**2 by a linear term, which the multiplier absorbs.
    # It is exactly zero at the two nearest nodes, so a large beta costs no digits.
    prior = -beta * (column - left) * (column - right)
    arms = np.maximum([offsets, -offsets], 0)
    with np.errstate(divide="ignore"):
        log_moments = prior + np.log(arms)

    multiplier = beta * (2 * x - left - right)
    low, high = np.full_like(x, -np.inf), np.full_like(x, np.inf)
    for _ in range(MAX_STEPS):
        shares = log_moments + multiplier * offsets
        peaks = shares.max(axis=1)
        shares -= peaks[:, None]
        np.exp(shares, out=shares)
        totals = shares.sum(axis=1)
        imbalance = peaks[0] - peaks[1] + np.log(totals[0] / totals[1])
        rate = (np.einsum("snp,snp->sp", shares, arms) / totals).sum(axis=0)
        done = np.abs(imbalance) <= 1e-13 * (1 + np.abs(peaks[0]) + np.abs(multiplier) * rate)
        if done.all():
            break
        # Newton's step, or bisection where it would leave the middle of the bracket.
        low = np.where(imbalance < 0, multiplier, low)
        high = np.where(imbalance > 0, multiplier, high)
        step = np.where(done, 0, imbalance / rate)
        step = np.copysign(np.minimum(np.abs(step), (high - low) / 2), step)
        multiplier = multiplier - step
    else:
        raise RuntimeError(f"the basis did not converge at x = {x[~done][0]}")

    logits = prior + multiplier * offsets
    values = np.exp(logits - logits.max(axis=0))
    return values / values.sum(axis=0), (shares[0] / totals[0] - shares[1] / totals[1]) / rate


def tensor_product(factors: Sequence[np.ndarray]) -> np.ndarray:
    """Multiply (nodes_k, points) arrays, one per axis, into a (points, all nodes) array."""
    product = factors[0]
    for factor in factors[1:]:
        product = (product[:, None] * factor).reshape(len(product) * len(factor), -1)
    return product.T
