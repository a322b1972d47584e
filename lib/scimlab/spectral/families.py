"""The potentials and discs of the three studies, each described by a few numbers.

The set-ups follow Pallikarakis and Ntargaras, arXiv 2212.04279. The grid of two-layer discs is
inferred from their test cases, and the four layers' equal widths are our choice.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scimlab.spectral.determinant import determinant
from scimlab.spectral.sturm_liouville import sturm_liouville_eigenvalues
from scimlab.spectral.transmission import transmission_eigenvalues, transmission_spectrum
from scimlab.validation import finite_array, positive_number, whole_number

POINTS = np.linspace(0, 1, 21)
TEST_B = np.sqrt(2) * np.array([-10.0, -1.0, 1.0, 10.0])
TEST_DISCS = np.array(
    [
        [5.6, 3.7, 0.1],
        [3.1, 2.8, 0.9],
        [6.2, 9.8, 0.5],
        [9.1, 2.5, 0.6],
        [3.5, 5.7, 0.8],
        [3.3, 3.9, 0.4],
        [3.9, 7.3, 0.2],
        [6.0, 5.5, 0.7],
        [2.4, 8.2, 0.6],
        [8.3, 2.8, 0.3],
    ]
)


def potential(b: ArrayLike, x: ArrayLike = POINTS) -> np.ndarray:
    """Return q = 1 - exp(b (x - 1/2)²), shape (..., len(x)) for ``b`` of shape (...).

    >>> potential(-4, [0, 0.5]).round(3)
    array([0.632, 0.   ])
    """
    q = np.multiply.outer(finite_array("b", b), (finite_array("x", x, ("points",)) - 0.5) ** 2)
    return np.subtract(1, np.exp(q, out=q), out=q)


def potential_spectra(b: ArrayLike, count: int = 5) -> np.ndarray:
    """Return the lowest Neumann eigenvalues of `potential`, shape (..., count)."""
    return sturm_liouville_eigenvalues(lambda x: potential(b, x), count)


def add_noise(values: ArrayLike, level: float, seed: int = 0) -> np.ndarray:
    """Return ``values`` with independent Gaussian errors of relative size ``level``."""
    values = finite_array("values", values)
    errors = np.random.default_rng(seed).standard_normal(values.shape)
    return values * (1 + positive_number("level", level, zero=True) * errors)


@dataclass(frozen=True)
class Discs:
    """A family of layered discs. A disc is a row: its indices, then any interfaces that move."""

    names: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    fixed_interfaces: tuple[float, ...] = ()

    def layers(self, discs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices, (..., layers), and the interfaces, (..., layers - 1)."""
        discs = finite_array("discs", discs)
        if discs.shape[-1:] != (len(self.names),):
            raise ValueError(f"discs must have shape (..., {len(self.names)}), got {discs.shape}")
        if self.fixed_interfaces:
            return discs, np.tile(self.fixed_interfaces, (*discs.shape[:-1], 1))
        layers = (len(self.names) + 1) // 2
        return discs[..., :layers], discs[..., layers:]

    def random(self, count: int, seed: int = 0) -> np.ndarray:
        """Return ``count`` discs drawn uniformly from the family's range."""
        shape = (whole_number("count", count), len(self.names))
        return np.random.default_rng(seed).uniform(self.low, self.high, shape)

    def spectra(self, discs: ArrayLike, method: str = "determinant") -> np.ndarray:
        """Return the six lowest real transmission eigenvalues, (..., 6)."""
        return transmission_eigenvalues(*self.layers(discs), method=method)

    def linearise(self, discs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the spectra, (count, 6), and their derivatives, (count, 6, parameters).

        A root of D(k, p) = 0 moves by dk/dp = -D_p / D_k, so no root has to be found twice.
        """
        discs = finite_array("discs", discs, ("count", len(self.names)))
        k, orders = transmission_spectrum(*self.layers(discs))
        step, unknowns = 1e-7, discs.shape[1]
        moves = step * np.eye(unknowns + 1)[:, None, :]
        n, interfaces = self.layers((discs + moves[..., 1:]).reshape(-1, unknowns))
        moved_k = (k + moves[..., :1]).reshape(-1, 6)
        values = determinant(moved_k, n, interfaces, range(orders.max(initial=0) + 1))
        own = np.take_along_axis(values, np.tile(orders, (unknowns + 1, 1))[None], axis=0)
        changes = own.reshape(unknowns + 1, len(discs), 6)
        return k, np.moveaxis(-changes[1:] / changes[0], 0, -1)


TWO_LAYERS = Discs(("n1", "n2", "d"), (2.1, 2.1, 0.1), (10.0, 10.0, 0.9))
FOUR_LAYERS = Discs(("n1", "n2", "n3", "n4"), (2.1,) * 4, (10.0,) * 4, (0.25, 0.5, 0.75))


def two_layer_grid(step: float = 0.1) -> np.ndarray:
    """Return the discs (n1, n2, d) with n from 2.1 up to 10 by ``step``, and d = 0.1, ..., 0.9.

    >>> two_layer_grid().shape
    (57600, 3)
    """
    n = np.arange(2.1, 10 + 1e-9, positive_number("step", step)).round(10)
    return np.stack(np.meshgrid(n, n, np.arange(1, 10) / 10, indexing="ij"), axis=-1).reshape(-1, 3)
