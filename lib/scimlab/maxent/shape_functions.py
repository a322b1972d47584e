"""Maximum-entropy basis functions and their gradients, for whole batches of points."""

import numpy as np
from numpy.typing import ArrayLike

from scimlab.maxent.blocks import in_blocks
from scimlab.maxent.gradients import scatter_gradient
from scimlab.maxent.line import line_basis, tensor_product
from scimlab.maxent.newton import scatter_basis
from scimlab.maxent.nodes import Grid, OutsideHullError, Scatter, node_set
from scimlab.validation import finite_array, positive_number


def basis(points: ArrayLike, nodes: ArrayLike, beta: float) -> np.ndarray:
    """Return the local maximum-entropy basis of ``nodes`` at each of ``points``.

    At a point x, these are the weights psi >= 0 with ``sum(psi) = 1`` and ``psi @ nodes = x``
    that minimise ``sum(psi * log(psi)) + beta * sum(psi * |x - nodes|^2)``.

    Parameters
    ----------
    points : array_like, shape (points, d)
        Inside the convex hull of the nodes, or on its boundary.
    nodes : array_like, shape (nodes, d)
        Distinct, and not all in one hyperplane. A grid, in any order, is recognised.
    beta : float
        Locality, in 1 / length^2. Zero gives the global basis, and a very large value gives
        hat functions. For nodes a distance h apart, ``1 / h**2`` is a good start.

    Returns
    -------
    ndarray, shape (points, nodes)

    Raises
    ------
    OutsideHullError
        A ``ValueError``, if a point is outside the hull by more than rounding.

    References
    ----------
    Deshpande and Bhattacharya, "Surrogate modeling of dynamics from sparse data using maximum
    entropy basis functions", arXiv:1911.03016.

    Examples
    --------
    The least biased die whose mean is 4.5:

    >>> basis([[4.5]], [[1], [2], [3], [4], [5], [6]], beta=0).round(3)
    array([[0.054, 0.079, 0.114, 0.165, 0.24 , 0.347]])
    """
    points, layout, beta = _checked(points, nodes, beta)
    count = len(layout.nodes)
    return in_blocks(lambda block: block_basis(block, layout, beta), points, count, (count,))


def basis_gradient(points: ArrayLike, nodes: ArrayLike, beta: float) -> np.ndarray:
    """Return the gradient of each basis function, (points, nodes, d), in 1 / length.

    The arguments are those of `basis`. On the boundary of the hull the gradient is the limit
    from inside. On scattered nodes the basis can have a kink, at a corner of the hull or along
    a Delaunay edge when beta is huge: asking for the gradient just there is a ``ValueError``.

    Examples
    --------
    >>> basis_gradient([[0.0]], [[0.0], [0.5], [1.0]], beta=4)[0, :, 0]
    array([-2.,  2.,  0.])
    """
    points, layout, beta = _checked(points, nodes, beta)

    def gradient(block: np.ndarray) -> np.ndarray:
        if isinstance(layout, Scatter):
            return scatter_gradient(block, scatter_basis(block, layout, beta), layout, beta)
        values, slopes = zip(*_axis_bases(block, layout, beta), strict=True)
        partials = [
            tensor_product([*values[:axis], slope, *values[axis + 1 :]])
            for axis, slope in enumerate(slopes)
        ]
        return np.stack(partials, axis=-1)[:, layout.order]

    return in_blocks(gradient, points, layout.nodes.size, layout.nodes.shape)


def block_basis(points: np.ndarray, layout: Grid | Scatter, beta: float) -> np.ndarray:
    """Return the basis for arguments that are already checked, in one piece."""
    if isinstance(layout, Scatter):
        return scatter_basis(points, layout, beta)
    factors = [values for values, _ in _axis_bases(points, layout, beta)]
    return tensor_product(factors)[:, layout.order]


def _axis_bases(
    points: np.ndarray, layout: Grid, beta: float
) -> list[tuple[np.ndarray, np.ndarray]]:
    inside = layout.contains(points)
    if not inside.all():
        raise OutsideHullError(points[inside.argmin()])
    coordinates = layout.nearest(points).T
    return [line_basis(x, axis, beta) for x, axis in zip(coordinates, layout.axes, strict=True)]


def _checked(
    points: ArrayLike, nodes: ArrayLike, beta: float
) -> tuple[np.ndarray, Grid | Scatter, float]:
    layout = node_set(nodes)
    points = finite_array("points", points, ("points", layout.nodes.shape[1]))
    return points, layout, positive_number("beta", beta, zero=True)
