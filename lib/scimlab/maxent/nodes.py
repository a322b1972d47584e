"""Sets of nodes: making grids, refusing unusable sets, and the convex hull they span."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.spatial import KDTree

from scimlab.validation import finite_array, whole_number

# Coordinates that went through a little arithmetic are trusted to this relative error.
ROUNDING = 16 * np.finfo(float).eps
# Gaps and thicknesses below this share of the set's extent are taken to be zero.
NEGLIGIBLE = 1e-10


class OutsideHullError(ValueError):
    """A point lies outside the convex hull of the nodes, where no basis exists."""

    def __init__(self, point: np.ndarray) -> None:
        super().__init__(point)

    def __str__(self) -> str:
        point = ", ".join(f"{coordinate:.15g}" for coordinate in self.args[0])
        return (
            f"points must lie in the convex hull of the nodes, got ({point}): "
            "place the nodes (or bounds) around every point that you will ask about"
        )


@dataclass(frozen=True)
class Grid:
    """Nodes that take every combination of the coordinates in ``axes``, in any order."""

    nodes: np.ndarray
    axes: list[np.ndarray]
    order: np.ndarray | slice
    """Where each node stands when the grid is listed with its last axis fastest."""

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Return the closest point of the hull to each point."""
        return np.clip(points, [axis[0] for axis in self.axes], [axis[-1] for axis in self.axes])

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Return whether each point is in the hull, to within rounding."""
        slack = [ROUNDING * max(-axis[0], axis[-1]) for axis in self.axes]
        return (np.abs(self.nearest(points) - points) <= slack).all(axis=1)


@dataclass(frozen=True)
class Scatter:
    """Nodes in general position, with a frame in which they are equally wide every way."""

    nodes: np.ndarray
    centre: np.ndarray
    frame: np.ndarray
    gaps: np.ndarray
    """Each node's distance to its nearest neighbour."""
    tolerance: float
    """The rounding error of a position, measured in the frame."""

    def framed(self, points: np.ndarray) -> np.ndarray:
        """Return the points' coordinates in the frame, where the nodes fill [-1, 1]."""
        return (points - self.centre) @ self.frame

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Return the closest point of the hull to each point."""
        weights = [shortest_mixture(self.nodes - point) for point in points]
        return np.reshape(weights, (-1, len(self.nodes))) @ self.nodes

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Return whether each point is in the hull, to within rounding."""
        nodes = self.framed(self.nodes)
        misses = [shortest_mixture(nodes - x) @ nodes - x for x in self.framed(points)]
        return np.linalg.norm(np.reshape(misses, points.shape), axis=1) <= self.tolerance


def shortest_mixture(vectors: np.ndarray) -> np.ndarray:
    """Return the non-negative weights, of sum 1, whose mixture of the rows is shortest."""
    system = np.vstack([vectors.T / np.abs(vectors).max(), np.ones(len(vectors))])
    weights = nnls(system, np.eye(len(system))[-1])[0]
    return weights / weights.sum()


def node_set(nodes: ArrayLike) -> Grid | Scatter:
    """Check ``nodes``, of shape (nodes, d), and find out whether they form a grid."""
    nodes = finite_array("nodes", nodes, ("nodes", "d"))
    count, dimension = nodes.shape
    if not 0 < dimension < count:
        raise ValueError(
            f"nodes must number at least d + 1 in d >= 1 dimensions, got shape {nodes.shape}"
        )
    extent = np.ptp(nodes, axis=0)
    centre = nodes.mean(axis=0)
    scaled = (nodes - centre) / np.where(extent > 0, extent, np.inf)

    distances, neighbours = KDTree(scaled).query(scaled, k=2)
    closest = distances[:, 1].argmin()
    if distances[closest, 1] < NEGLIGIBLE:
        first, second = sorted(neighbours[closest])
        raise ValueError(
            f"nodes must be distinct, got duplicates in rows {first} and {second}: "
            f"{nodes[first].tolist()}"
        )

    _, widths, directions = np.linalg.svd(scaled, full_matrices=False)
    rank = np.sum(widths > NEGLIGIBLE * widths[0])
    if rank < dimension:
        raise ValueError(
            f"nodes must span all {dimension} dimensions, got a degenerate set that spans {rank}"
        )

    axes, places = zip(*(np.unique(column, return_inverse=True) for column in nodes.T), strict=True)
    shape = [len(axis) for axis in axes]
    if math.prod(shape) == count:
        order = np.asarray(np.ravel_multi_index(places, shape))
        return Grid(nodes, list(axes), slice(None) if (np.diff(order) > 0).all() else order)

    frame = directions.T / np.abs(scaled @ directions.T).max(axis=0) / extent[:, None]
    tolerance = ROUNDING * np.linalg.norm(np.abs(nodes).max(axis=0) @ np.abs(frame))
    return Scatter(nodes, centre, frame, nearest_gaps(nodes), float(tolerance))


def nearest_gaps(nodes: np.ndarray) -> np.ndarray:
    """Return each node's distance to its nearest neighbour."""
    return KDTree(nodes).query(nodes, k=2)[0][:, 1]


def box(bounds: ArrayLike, dimension: int | str = "d") -> np.ndarray:
    """Return ``bounds`` as an array of one (low, high) row per axis."""
    limits = finite_array("bounds", bounds, (dimension, 2))
    if (limits[:, 0] >= limits[:, 1]).any():
        raise ValueError(f"bounds must have low < high on every axis, got {limits.tolist()}")
    return limits


def nodes_per_axis(name: str, counts: object, dimension: int) -> tuple[int, ...]:
    """Return one count for each axis, from one number or from ``dimension`` of them."""
    each = np.ravel(np.asarray(counts, dtype=object))
    if len(each) not in (1, dimension):
        raise ValueError(f"{name} must be one number or {dimension}, one per axis, got {counts!r}")
    return tuple(whole_number(name, count, 2) for count in np.broadcast_to(each, dimension))


def grid(bounds: ArrayLike, counts: int | Sequence[int]) -> np.ndarray:
    """Return evenly spaced nodes that fill a box, with the last axis varying fastest.

    Parameters
    ----------
    bounds : array_like, shape (d, 2)
        The lowest and highest coordinate on each axis.
    counts : int or sequence of d ints
        Nodes per axis, at least 2.

    Returns
    -------
    ndarray, shape (prod(counts), d)

    Examples
    --------
    >>> grid([(0, 1), (0, 4)], (2, 3)).tolist()
    [[0.0, 0.0], [0.0, 2.0], [0.0, 4.0], [1.0, 0.0], [1.0, 2.0], [1.0, 4.0]]
    """
    limits = box(bounds)
    shape = nodes_per_axis("counts", counts, len(limits))
    axes = map(np.linspace, limits[:, 0], limits[:, 1], shape)
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(limits))
