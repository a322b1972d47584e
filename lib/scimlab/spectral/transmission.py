"""Real transmission eigenvalues of a unit disc made of concentric layers.

They are the wavenumbers k at which Δw + k² n w = 0 and Δv + k² v = 0 have solutions with the same
value and the same slope all along the rim.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from scimlab.spectral.bessel import first_zero
from scimlab.spectral.determinant import determinant
from scimlab.spectral.elements import ConvergenceError
from scimlab.spectral.galerkin import Characteristic
from scimlab.spectral.roots import NODES, real_roots
from scimlab.validation import finite_array, whole_number

# The search runs in x = k √(largest n), in which no solution oscillates faster than cos x. Twenty
# nodes then give a window's polynomial to rounding error.
_WINDOW = 3.5
_FARTHEST = 1000.0
LARGEST_BASIS = 500


def transmission_eigenvalues(
    n: ArrayLike,
    interfaces: ArrayLike,
    count: int = 6,
    *,
    order: int | None = None,
    method: str = "determinant",
    basis_size: int = 30,
) -> np.ndarray:
    """Return the lowest real transmission eigenvalues k of layered discs of radius 1.

    Parameters
    ----------
    n : array, shape (..., layers)
        Refractive indices from the centre outwards: all above 1, or all between 0 and 1. For the
        determinant, layers other than the outermost may also equal 1.
    interfaces : array, shape (..., layers - 1)
        Radii between the layers, increasing, inside (0, 1). Leading axes broadcast with ``n``.
    count : int
    order : int, optional
        One angular order m. By default all orders are merged, and the cosine and sine solutions
        of an order count once.
    method : "determinant" or "galerkin"
        The roots of the Bessel determinant are exact. The Galerkin values are off by about 0.1 %,
        and now and then lose or invent a close pair.
    basis_size : int
        Galerkin basis functions for each order, at most 500.

    Returns
    -------
    ndarray, shape (..., count)
        Ascending.

    Raises
    ------
    ConvergenceError
        If there are too few below k √n = 1000, or below what the Galerkin basis can resolve.

    References
    ----------
    Pallikarakis and Ntargaras, arXiv 2212.04279.

    Examples
    --------
    >>> transmission_eigenvalues([6.2, 9.8], [0.5], 3).round(6)
    array([1.536577, 1.910568, 2.241967])
    """
    return transmission_spectrum(
        n, interfaces, count, order=order, method=method, basis_size=basis_size
    )[0]


def transmission_spectrum(
    n: ArrayLike,
    interfaces: ArrayLike,
    count: int = 6,
    *,
    order: int | None = None,
    method: str = "determinant",
    basis_size: int = 30,
) -> tuple[np.ndarray, np.ndarray]:
    """Return `transmission_eigenvalues`, and the angular order of each.

    >>> transmission_spectrum([4], [])[1]
    array([1, 0, 2, 3, 4, 5])
    """
    if method not in ("determinant", "galerkin"):
        raise ValueError(f'method must be "determinant" or "galerkin", got {method!r}')
    count, size = whole_number("count", count), whole_number("basis_size", basis_size)
    if size > LARGEST_BASIS:
        raise ValueError(f"basis_size must be at most {LARGEST_BASIS}, got {size}")
    if order is not None and whole_number("order", order, 0) >= _FARTHEST:
        raise ValueError(f"order must be below {_FARTHEST:.0f}, got {order}")
    indices, radii, shape = _discs(n, interfaces)
    if method == "galerkin" and (indices == 1).any():
        raise ValueError("n must not be 1 in any layer: the Galerkin scheme divides by n - 1")

    values, orders = np.empty((len(indices), count)), np.empty((len(indices), count), dtype=int)
    # Small batches stay in the processor's cache. Discs with the same interfaces share integrals.
    batch = max(1, 256 * 30**2 // max(size, 30) ** 2)
    queue = np.lexsort([indices[:, -1], *radii.T])
    for start in range(0, len(queue), batch):
        rows = queue[start : start + batch]
        search = _Search(indices[rows], radii[rows], count, order)
        if method == "galerkin":
            search.run(search.galerkin(size), min(np.pi * (size + 1) + (order or 0), _FARTHEST))
        else:
            search.run(search.determinant, _FARTHEST)
        values[rows], orders[rows] = search.values, search.orders
    return values.reshape(*shape, count), orders.reshape(*shape, count)


def _discs(n: ArrayLike, interfaces: ArrayLike) -> tuple[np.ndarray, np.ndarray, tuple[int, ...]]:
    """Return one row for each disc, and the shape of the batch."""
    n = np.atleast_1d(finite_array("n", n))
    radii = np.atleast_1d(finite_array("interfaces", interfaces))
    layers = n.shape[-1]
    try:
        shape = np.broadcast_shapes(n.shape[:-1], radii.shape[:-1])
    except ValueError:
        shape = None
    if shape is None or radii.shape[-1] != layers - 1:
        raise ValueError(
            "n and interfaces must have shapes (..., layers) and (..., layers - 1) that broadcast, "
            f"got {n.shape} and {radii.shape}"
        )
    discs = int(np.prod(shape))
    n = np.broadcast_to(n, (*shape, layers)).reshape(discs, layers)
    radii = np.broadcast_to(radii, (*shape, layers - 1)).reshape(discs, layers - 1)
    if (bad := (np.diff(radii, prepend=0, append=1) <= 0).any(axis=1)).any():
        raise ValueError(f"interfaces must increase and lie inside (0, 1), got {radii[bad][0]}")
    one_sided = (n >= 1).all(axis=1) | ((n > 0) & (n <= 1)).all(axis=1)
    if (bad := ~one_sided | (n[:, -1] == 1)).any():
        raise ValueError(f"n must be all above 1, or all between 0 and 1, got {n[bad][0]}")
    return n, radii, shape


class _Search:
    """Moves a window along k until every disc of a batch has its lowest ``count`` roots."""

    def __init__(self, n: np.ndarray, radii: np.ndarray, count: int, order: int | None) -> None:
        self.n, self.radii, self.order = n, radii, order
        self.peak = np.sqrt(n.max(axis=1).clip(1))
        self.values = np.full((len(n), count), np.inf)
        self.orders = np.zeros((len(n), count), dtype=int)

    def run(self, scan: Callable[[np.ndarray, np.ndarray, range], None], farthest: float) -> None:
        """Call ``scan(rows, k, orders)`` on each window, up to x = ``farthest``."""
        # No root of order m lies below the first zero of J_m (the Faber-Krahn inequality).
        first = self.order or 0
        x, stop = first_zero(first) - 0.01, first + 1
        while (rows := np.flatnonzero(np.isinf(self.values[:, -1]))).size:
            if x > farthest:
                raise ConvergenceError(
                    f"n = {self.n[rows[0]]} has fewer than {self.values.shape[1]} real eigenvalues "
                    f"below k = {x / self.peak[rows[0]]:.4g}, which is as far as the method reaches"
                )
            while self.order is None and first_zero(stop) < x + _WINDOW:
                stop += 1
            scan(rows, (x + _WINDOW * NODES) / self.peak[rows, None], range(first, stop))
            x += _WINDOW

    def determinant(self, rows: np.ndarray, k: np.ndarray, orders: range) -> None:
        self._keep(rows, k, orders, determinant(k, self.n[rows], self.radii[rows], orders))

    def galerkin(self, size: int) -> Callable[[np.ndarray, np.ndarray, range], None]:
        characteristic = Characteristic(self.n, self.radii, size)

        def scan(rows: np.ndarray, k: np.ndarray, orders: range) -> None:
            # Each order has its own cost here, so it is skipped wherever it cannot make the list.
            for m in orders:
                top = np.minimum(self.values[rows, -1], k[:, -1])
                if (hopeful := self._floor(rows, m) < top).any():
                    samples = characteristic(rows[hopeful], k[hopeful], m, top[hopeful])
                    self._keep(rows[hopeful], k[hopeful], range(m, m + 1), samples)

        return scan

    def _floor(self, rows: np.ndarray, order: int) -> np.ndarray:
        """Return a lower bound on k: that of the lowest note of a drum with density n."""
        zero = first_zero(order)
        if order == 0:
            return zero / self.peak[rows]
        # The density is at most the outer one plus a denser core for each step down.
        n = self.n[rows].clip(1)
        cores = np.minimum(self.radii[rows] / first_zero(order - 1), 1 / zero) ** 2
        inverse_square = n[:, -1] / zero**2 + np.vecdot((-np.diff(n)).clip(0), cores)
        return np.maximum(inverse_square**-0.5, zero / self.peak[rows])

    def _keep(self, rows: np.ndarray, k: np.ndarray, orders: range, samples: np.ndarray) -> None:
        """Merge the roots of ``samples``, shape (orders, rows, nodes), into the lists so far."""
        which, t = real_roots(samples.reshape(-1, len(NODES)))
        if not which.size:
            return
        m, row = np.divmod(which, len(rows))
        count = self.values.shape[1]
        owners = np.concatenate([np.repeat(np.arange(len(rows)), count), row])
        values = np.concatenate(
            [self.values[rows].ravel(), k[row, 0] + t * (k[row, -1] - k[row, 0])]
        )
        labels = np.concatenate([self.orders[rows].ravel(), orders.start + m])
        ranking = np.lexsort([values, owners])
        firsts = np.searchsorted(owners[ranking], np.arange(len(rows)))
        lowest = ranking[firsts[:, None] + np.arange(count)]
        self.values[rows], self.orders[rows] = values[lowest], labels[lowest]
