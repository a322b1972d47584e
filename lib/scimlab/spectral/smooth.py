"""Many smooth potentials at once: the quick path of the Sturm-Liouville solver.

In the eigenfunctions of the problem without a potential, the operator is nearly diagonal beyond
the first few. So only a small leading block is diagonalised, and the rest enters by perturbation
theory, repeated until it settles (Davidson, J. Comput. Phys. 17, 1975). That costs a few matrix
products shared by the whole batch, and gives an error estimate for each eigenvalue.
"""

from functools import lru_cache

import numpy as np
import scipy.linalg

from scimlab.spectral.elements import Basis, gauss

SWEEPS = 12


@lru_cache(maxsize=16)
def free_modes(basis: Basis) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenvalues for q = 0, ascending, and the eigenvectors in ``basis`` as rows."""
    nodes, weights = basis.quadrature(1)
    values = basis(nodes)
    mass = values * weights @ values.T
    # An end that attracts (h < 0) pulls the lowest eigenvalue down to about -h^2.
    shift = (1 + 2 * max(0.0, -min(basis.ends))) ** 2
    inverses, vectors = scipy.linalg.eigh(mass, basis.stiffness() + shift * mass)
    return 1 / inverses[::-1] - shift, (vectors / np.sqrt(inverses)).T[::-1].copy()


def solve_smooth(
    q: np.ndarray, basis: Basis, count: int, lead: int, goal: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return eigenvalues, coefficients in ``basis`` and error estimates for a batch.

    ``q`` has shape (batch, nodes), at Gauss nodes. ``lead`` is the size of the block that is
    diagonalised. The results have shapes (batch, count), (batch, count, size) and (batch,).
    """
    free, vectors = free_modes(basis)
    nodes, weights = gauss(q.shape[1])
    modes = _at_gauss_nodes(basis, len(nodes))
    weighted = q * weights
    products = (modes[:lead, None] * modes[:lead]).reshape(lead * lead, -1)
    block = (weighted @ products.T).reshape(-1, lead, lead) + np.diag(free[:lead])
    levels, rotation = np.linalg.eigh(block)

    diagonal = np.concatenate([levels, free[lead:] + weighted @ modes[lead:].T ** 2], axis=1)
    gaps = diagonal[:, None, :] - levels[:, :count, None]
    gaps[:, range(count), range(count)] = np.inf
    # Levels that coincide are left alone here, and fail the tests below.
    inverse_gaps = 1 / np.where(gaps == 0, 1e-30, gaps)
    states = np.zeros((len(q), count, basis.size))
    states[..., :lead] = rotation[..., :count].mT

    values, errors = levels[:, :count].copy(), np.full(len(q), np.inf)
    # Perturbation theory keeps the order of the eigenvalues only if the rest lie well above them.
    rows = np.flatnonzero(free[lead] + q.min(axis=1) > levels[:, count])
    for _ in range(SWEEPS):
        part = slice(None) if len(rows) == len(q) else rows
        state, turn = states[part], rotation[part]
        samples = _times(state, modes)
        samples *= weighted[part, None]
        residual = _times(samples, modes.T)
        residual += free * state
        quotient = np.vecdot(state, residual) / np.vecdot(state, state)
        residual -= quotient[..., None] * state
        residual[..., :lead] = residual[..., :lead] @ turn
        step = residual * inverse_gaps[part]
        values[part] = quotient - np.vecdot(step, residual)
        correction = np.vecdot(np.abs(step), np.abs(residual)).max(axis=1)
        step[..., :lead] = step[..., :lead] @ turn.mT
        states[part] -= step
        going = (correction > goal / 2) & (correction < errors[part])
        errors[part], rows = correction, rows[going]
        if not rows.size:
            break

    lengths = np.vecdot(states, states)
    coefficients = _times(states, vectors) / np.sqrt(lengths)[..., None]
    # The energy in the highest polynomials stands for that in the missing ones. A rippled potential
    # spreads it thinly over many degrees, so a few would not do.
    errors += 4 * (coefficients[..., -max(2, basis.size // 5 - 4) :] ** 2).sum(axis=2).max(axis=1)
    room = np.diff(levels[:, : count + 1])
    errors[((levels[:, :count] - values > room / 2) | (lengths > 1.2)).any(axis=1)] = np.inf
    return values, coefficients, errors


@lru_cache(maxsize=16)
def _at_gauss_nodes(basis: Basis, count: int) -> np.ndarray:
    return free_modes(basis)[1] @ basis(gauss(count)[0])


def _times(stack: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return ``stack @ matrix`` as one large product, which is faster than many small ones."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])
