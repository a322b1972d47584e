"""The second stage: train the shared network on whole columns, through the column sum.

The first stage asked every function to be right. This one asks only that the radiance be right
for a family of columns, so the network is free to cancel the band model's own error there.

Reference: the "global sequence optimization" of Zaragoza, Gallinari et al., Signal Processing
64(3), 1998.
"""

import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scimlab.radiation.column import band_profile
from scimlab.radiation.families import profile_sizes, scale_states
from scimlab.radiation.gas import absorber_amount, checked_columns
from scimlab.radiation.networks import SharedMLP
from scimlab.radiation.surrogate import Surrogate, from_logarithms
from scimlab.validation import finite_array, positive_number, whole_number


class ColumnSum:
    """The physics after the network, for fixed columns, as a function that Keras can differentiate.

    Calling it with ln k, ``(columns, segments, functions)``, returns the radiance as a tensor,
    ``(columns, bands)``. ``inputs`` holds the network's inputs, ``(columns, segments, 3)``.
    """

    def __init__(self, surrogate: Surrogate, columns: ArrayLike) -> None:
        columns = finite_array("columns", columns, ("columns", "segments", 4))
        checked_columns(columns, surrogate.ranges)
        model = surrogate.model
        self.inputs = scale_states(columns[..., :3], surrogate.ranges)
        self._shape = (*columns.shape[:2], *model.shape)
        self._constants = absorber_amount(columns), model.sources(columns), model.weights

    def __call__(self, logarithms: Any) -> Any:
        from scimlab.nets.backend import keras

        ops = keras.ops
        k = ops.reshape(from_logarithms(logarithms, ops), self._shape)
        amounts, sources, weights = (ops.convert_to_tensor(c, k.dtype) for c in self._constants)
        return band_profile(k, amounts, sources, weights, ops)[1]


class Tuned(NamedTuple):
    """The tuned surrogate, and its RMS relative error on the training columns after each step."""

    surrogate: Surrogate
    history: np.ndarray


def whitening(features: np.ndarray) -> np.ndarray:
    """Return a matrix M such that ``features @ M`` has uncorrelated columns of mean square 1.

    ``features`` is ``(..., count)``. Directions in which they hardly vary stay small.
    """
    rows = features.reshape(-1, features.shape[-1])
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return directions / np.sqrt(np.maximum(variances, 1e-10 * variances[-1]))


def tune_on_columns(
    surrogate: Surrogate,
    columns: ArrayLike,
    radiance: ArrayLike,
    *,
    steps: int = 8,
    penalty: float = 3e-6,
) -> Tuned:
    """Return a copy of a shared-network surrogate, with its output layer fitted to radiances.

    It minimises the mean over columns of |predicted - radiance|^2 / |radiance|^2 by damped
    Gauss-Newton steps. The hidden layer stays as it is.

    Parameters
    ----------
    surrogate
        The result of the first stage, with a `SharedMLP`.
    columns : (columns, segments, 4)
        Examples of the family.
    radiance : (columns, bands)
        Their line-by-line radiance.
    steps
        The number of Gauss-Newton steps.
    penalty
        The price of a change in ln k, squared and averaged over all the allowed states. It keeps
        the network near the first stage where the columns say nothing.
    """
    from scimlab.nets.backend import tf

    if not isinstance(surrogate.regressor, SharedMLP):
        raise ValueError(
            f"surrogate must hold a SharedMLP, got {type(surrogate.regressor).__name__}"
        )
    network, physics = copy.copy(surrogate.regressor), ColumnSum(surrogate, columns)
    count, segments, _ = physics.inputs.shape
    bands = surrogate.model.shape[0]
    target = finite_array("radiance", radiance, (count, bands))
    scale = profile_sizes("radiance", target) * np.sqrt(count)
    penalty = positive_number("penalty", penalty)

    features = network.features(physics.inputs.reshape(-1, 3)).reshape(count, segments, -1)
    everywhere = np.random.default_rng(0).uniform(-1, 1, (4096, 3))
    basis = whitening(network.features(everywhere))
    start, white = features @ network.output_, features @ basis

    def weights_of(change: np.ndarray) -> np.ndarray:
        return change.reshape(bands, len(basis), -1).transpose(1, 0, 2).reshape(len(basis), -1)

    def linearise(change: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each band's loss, its residuals, and their Jacobian."""
        logarithms = tf.constant(start + white @ weights_of(change))
        with tf.GradientTape() as tape:
            tape.watch(logarithms)
            residual = (physics(logarithms) - target) / scale
        # A residual depends on its own column and band alone: one backward pass gives every slope.
        slopes = tape.gradient(residual, logarithms).numpy().reshape(count, segments, bands, -1)
        jacobian = (white.mT @ slopes.transpose(2, 0, 1, 3)).reshape(bands, count, -1)
        errors = residual.numpy().T
        return (errors**2).sum(axis=1) + penalty * (change**2).sum(axis=1), errors, jacobian

    change = np.zeros((bands, network.output_.size // bands))
    loss, errors, jacobian = linearise(change)
    history, length = [np.linalg.norm(errors)], np.ones((bands, 1))
    for _ in range(whole_number("steps", steps)):
        aim = _ridge(jacobian, jacobian @ change[..., None] - errors[..., None], penalty)
        trial = change + length * (aim - change)
        outcome = linearise(trial)
        better = outcome[0] < loss
        for kept, tried in zip((change, loss, errors, jacobian), (trial, *outcome), strict=True):
            kept[better] = tried[better]
        length = np.where(better[:, None], np.minimum(2 * length, 1), length / 4)
        history.append(np.linalg.norm(errors))
    network.output_ = network.output_ + basis @ weights_of(change)
    return Tuned(replace(surrogate, regressor=network), np.array(history))


def fit_gains(predicted: ArrayLike, radiance: ArrayLike) -> np.ndarray:
    """Return the control: the ``(bands,)`` factors that best turn ``predicted`` into ``radiance``.

    Both are ``(columns, bands)``, and the loss is that of `tune_on_columns`.

    >>> fit_gains([[1, 4], [2, 2]], [[2, 2], [4, 1]])
    array([2. , 0.5])
    """
    predicted = finite_array("predicted", predicted, ("columns", "bands"))
    radiance = finite_array("radiance", radiance, predicted.shape)
    weighted = predicted / profile_sizes("radiance", radiance) ** 2
    top, bottom = (weighted * radiance).sum(axis=0), (weighted * predicted).sum(axis=0)
    return np.divide(top, bottom, out=np.ones_like(top), where=bottom > 0)


def _ridge(matrix: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
    """Solve a stack of ridge regressions, through the smaller of their two normal equations."""
    rows, unknowns = matrix.shape[-2:]
    if rows < unknowns:
        solution = matrix.mT @ np.linalg.solve(matrix @ matrix.mT + penalty * np.eye(rows), wanted)
    else:
        solution = np.linalg.solve(
            matrix.mT @ matrix + penalty * np.eye(unknowns), matrix.mT @ wanted
        )
    return solution[..., 0]
