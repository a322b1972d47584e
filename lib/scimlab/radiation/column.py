"""The column sum of the band model, written once for NumPy and for Keras.

`band_profile` uses only operations that ``numpy`` and ``keras.ops`` share. With the first it is
fast, and with the second TensorFlow can differentiate it.

Reference: Riviere, Soufiani and Taine, "Correlated-k and fictitious gas methods for H2O near
2.7 um", JQSRT (1992).
"""

from types import ModuleType
from typing import Any

import numpy as np

from scimlab.validation import whole_number

SHORT_COLUMN = 128  # up to here, one matrix product is faster than a running sum


def quadrature(points: int = 16) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes g in (0, 1) and their weights, crowded towards g = 1.

    The line centres, which do most of the absorbing, fill only the last few per cent of a
    k-distribution. The nodes are g = 1 - (1 - t)^3 for Gauss-Legendre nodes t.

    >>> g, weights = quadrature(8)
    >>> print(round(weights.sum(), 12), round(weights @ g, 12))
    1.0 0.5
    """
    roots, weights = np.polynomial.legendre.leggauss(whole_number("points", points, minimum=2))
    rest = (1 - roots) / 2
    return 1 - rest**3, 1.5 * weights * rest**2


def band_profile(
    k: Any, amounts: Any, sources: Any, weights: Any, ops: ModuleType = np
) -> tuple[Any, Any]:
    """Return the transmissivity and radiance, each ``(columns, bands)``, of a batch of columns.

    Parameters
    ----------
    k : (columns, segments, bands, classes, points)
        The k-distribution of each class of lines, in cm2 per molecule. The far end comes first.
    amounts : (columns, segments)
        Molecules per cm2.
    sources : (columns, segments, bands)
        A black body's radiance at each segment's temperature.
    weights : (points,)
        The quadrature weights.
    ops
        ``numpy`` or ``keras.ops``. The four arrays must have one floating-point type.
    """
    _, segments, bands, classes, points = k.shape
    k = ops.reshape(k, (-1, segments, bands * classes * points))
    # Row s is minus the optical depth from segment s to the observer.
    if segments <= SHORT_COLUMN:
        ahead = ops.triu(ops.ones((segments, segments), dtype=k.dtype))
        exponents = (ahead * -amounts[:, None, :]) @ k
    else:
        exponents = ops.flip(ops.cumsum(ops.flip(k * -amounts[..., None], 1), 1), 1)
    # Working with tau - 1 keeps the digits of a gas that absorbs almost nothing.
    losses = ops.reshape(ops.expm1(exponents), (-1, points)) @ weights[:, None]
    losses = ops.reshape(losses, (-1, segments, bands, classes))
    loss = losses[..., 0]
    for other in range(1, classes):
        loss = loss + losses[..., other] * (1 + loss)
    nearer = ops.concatenate([loss[:, 1:], ops.zeros_like(loss[:, :1])], axis=1)
    return 1 + loss[:, 0], ops.sum(sources * (nearer - loss), axis=1)
