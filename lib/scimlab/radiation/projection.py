"""Least-squares training of many small tanh networks at once, by variable projection.

For given hidden weights, the best output weights solve a linear problem. Levenberg-Marquardt then
only has to search the few hidden weights, however many outputs there are. Every array has a
leading axis of networks, so hundreds of them take each step together.

Reference: Golub and Pereyra, SIAM J. Numer. Anal. 10 (1973), with Kaufman's Jacobian,
BIT 15 (1975).
"""

from typing import NamedTuple

import numpy as np

from scimlab.threads import one_blas_thread

# Small penalties on the squared weights, which keep the units from saturating or cancelling.
OUTPUT_PENALTY = 1e-7
HIDDEN_PENALTY = 1e-5


class _Fit(NamedTuple):
    features: np.ndarray  # (networks, samples, units + 1)
    gram: np.ndarray  # (networks, units + 1, units + 1)
    output: np.ndarray  # (networks, units + 1, outputs)
    residual: np.ndarray  # (networks, samples, outputs)
    loss: np.ndarray  # (networks,)


def with_ones(values: np.ndarray) -> np.ndarray:
    """Append a 1 along the last axis, so that a bias is one more row of weights."""
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)


@one_blas_thread()
def fit_networks(
    x: np.ndarray, y: np.ndarray, units: int, steps: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit ``y``, ``(networks, samples, outputs)``, from ``x``, ``(samples, inputs)``.

    Both should be centred and of order 1.

    Returns the hidden weights, ``(networks, inputs + 1, units)``, and the output weights,
    ``(networks, units + 1, outputs)``. The last row of each holds the biases.
    """
    inputs = with_ones(x)
    hidden = np.random.default_rng(seed).normal(0, 0.5, (len(y), inputs.shape[1], units))
    damping = np.full(len(y), 1e-2)
    fit = _project(inputs, hidden, y)
    for _ in range(steps):
        trial = hidden + _step(inputs, hidden, fit, damping)
        trial_fit = _project(inputs, trial, y)
        better = trial_fit.loss < fit.loss
        for kept, tried in zip((hidden, *fit), (trial, *trial_fit), strict=True):
            kept[better] = tried[better]
        damping = np.clip(np.where(better, damping / 3, damping * 4), 1e-9, 1e9)
    return hidden, fit.output


def _project(inputs: np.ndarray, hidden: np.ndarray, y: np.ndarray) -> _Fit:
    features = with_ones(np.tanh(inputs @ hidden))
    gram = features.mT @ features + OUTPUT_PENALTY * np.eye(features.shape[-1])
    output = np.linalg.solve(gram, features.mT @ y)
    residual = y - features @ output
    loss = _squares(residual) + OUTPUT_PENALTY * _squares(output)
    loss = loss / y.shape[-1] + HIDDEN_PENALTY * _squares(hidden)
    return _Fit(features, gram, output, residual, loss)


def _step(inputs: np.ndarray, hidden: np.ndarray, fit: _Fit, damping: np.ndarray) -> np.ndarray:
    networks, width, units = hidden.shape
    outgoing, outputs = fit.output[:, :-1], fit.output.shape[-1]
    slopes = 1 - fit.features[..., :-1] ** 2
    descent = inputs.T @ (slopes * (fit.residual @ outgoing.mT)) / outputs
    descent -= HIDDEN_PENALTY * hidden
    # How each hidden weight moves its unit, less the part that the output layer can make up for.
    moves = (inputs.T[:, None, :] * slopes.mT[:, None]).reshape(networks, width * units, -1)
    overlap = moves @ fit.features
    curvature = moves @ moves.mT - overlap @ np.linalg.solve(fit.gram, overlap.mT)
    curvature *= np.tile(outgoing @ outgoing.mT / outputs, (width, width))
    typical = np.trace(curvature, axis1=1, axis2=2) / (width * units)
    curvature += (HIDDEN_PENALTY + damping * typical)[:, None, None] * np.eye(width * units)
    return np.linalg.solve(curvature, descent.reshape(networks, -1, 1)).reshape(hidden.shape)


def _squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nij->n", values, values)
