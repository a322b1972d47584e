"""Gradients of the basis on scattered nodes, inside the hull and on its boundary."""

import numpy as np
from scipy.linalg import qr
from scipy.special import softmax

from scimlab.maxent.newton import principal_axes
from scimlab.maxent.nodes import Scatter, shortest_mixture

# Nodes this close to a face, or to one another's depth under it, are level with it.
LEVEL = 1e-8


def scatter_gradient(
    points: np.ndarray, weights: np.ndarray, scatter: Scatter, beta: float
) -> np.ndarray:
    """Return the gradient, (points, nodes, d), of the basis whose values are ``weights``."""
    nodes = scatter.framed(scatter.nodes)
    offsets = nodes - (weights @ nodes)[:, None]
    _, axes = principal_axes(weights, offsets)
    local = offsets @ axes.mT
    flat = np.einsum("pn,pnk->pk", weights, np.abs(local)) < 8 * scatter.tolerance

    # psi_i J^-1 (x_i - x). Along its own axes the covariance J keeps even tiny entries exact.
    across = np.where(flat[:, None], 0, local)
    across -= weights[:, None] @ across
    weighted = weights[:, :, None] * across
    covariance = weighted.mT @ across + flat[:, None] * np.eye(nodes.shape[1])
    gradient = weighted @ np.linalg.inv(covariance)
    for row in np.flatnonzero(flat.any(axis=1)):
        layers = _nearest_layers(local[row][:, flat[row]])
        if layers is None:
            raise ValueError(
                f"points must be where the basis has a gradient, got {points[row].tolist()}, "
                "where it has a kink: its slope there depends on the side you come from"
            )
        prior = -beta * np.sum((scatter.nodes - points[row]) ** 2, axis=1)
        gradient[row][:, flat[row]] = _inward_slopes(
            weights[row], prior, local[row][:, ~flat[row]], gradient[row][:, ~flat[row]], *layers
        )
    return gradient @ (axes @ scatter.frame.T)


def _nearest_layers(depths: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Find the nodes that first gain weight as a point leaves a face.

    ``depths`` (nodes, k) holds the nodes' positions across the face. The basis has a gradient
    there if k edges lead away and no node lies in the corner that their nearest nodes cut off.
    Returns those k edges and, for each, a mask of the nodes at its end; otherwise None.
    """
    lengths = np.linalg.norm(depths, axis=1)
    away = lengths > LEVEL
    rays = depths[away] / lengths[away, None]
    heights = rays @ (shortest_mixture(rays) @ rays)
    if heights.min() < LEVEL:
        return None
    # The edges are the corners of a cut through the cone of rays, which pivoting picks first.
    _, pivots = qr((rays / heights[:, None]).T, mode="r", pivoting=True)
    directions = rays[pivots[: depths.shape[1]]]
    along = depths @ np.linalg.inv(directions)
    on_edge = away[:, None] & (np.abs(along).sum(axis=1, keepdims=True) - along < LEVEL)
    reach = np.where(on_edge, along, np.inf).min(axis=0)
    layers = on_edge & (along < reach + LEVEL)
    beyond = (along / reach).sum(axis=1) > 1 + LEVEL
    if along.min() < -LEVEL or not (beyond | layers.any(axis=1))[away].all():
        return None
    return directions * reach[:, None], layers


def _inward_slopes(
    weights: np.ndarray,
    prior: np.ndarray,
    tangents: np.ndarray,
    face_gradient: np.ndarray,
    edges: np.ndarray,
    layers: np.ndarray,
) -> np.ndarray:
    """Return the limit of the slopes across a face, (nodes, k), as a point comes to it."""
    # Within a layer, the weights keep the ratios that the multiplier along the face gives them.
    root = np.sqrt(weights)
    design = np.column_stack([tangents, np.ones(len(weights))])
    tilt = np.log(np.maximum(weights, np.finfo(float).tiny)) - prior
    multiplier = np.linalg.lstsq(root[:, None] * design, root * tilt)[0]
    shares = softmax(np.where(layers, (prior + design @ multiplier)[:, None], -np.inf), axis=0)
    gained = shares @ np.linalg.inv(edges).T
    # The face's nodes give up that weight, and shift so that the point does not move sideways.
    return gained - np.outer(weights, gained.sum(axis=0)) - face_gradient @ (tangents.T @ gained)
