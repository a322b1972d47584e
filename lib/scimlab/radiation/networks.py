"""The paper's networks: one small MLP per function, or one MLP whose hidden units they all share.

Both have one tanh layer and are trained by the same method, so a comparison is one of
architectures. Inputs ``x`` are ``(samples, inputs)``, of order 1; targets ``y`` are
``(samples, functions)``.

Reference: Zaragoza, Gallinari et al., Signal Processing 64(3), 1998.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from scimlab.radiation.projection import fit_networks, with_ones
from scimlab.validation import finite_array, whole_number

# Independent networks are trained in groups of about this many hidden values, to stay in cache.
GROUP_VALUES = 2**16


class Scaling(NamedTuple):
    """The mean and spread, each ``(functions,)``, that bring every target to a common size.

    Without it, shared units serve the functions that vary most, which are not those that matter.
    """

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray) -> Self:
        """Measure ``(samples, functions)`` targets. An almost constant one is not blown up."""
        spread = y.std(axis=0)
        return cls(y.mean(axis=0), spread + (0.05 * spread.mean() or 1))

    def apply(self, y: np.ndarray) -> np.ndarray:
        """Return standardised targets."""
        return (y - self.mean) / self.spread

    def fold_into(self, output: np.ndarray) -> np.ndarray:
        """Make output weights, ``(units + 1, functions)``, give the targets in their own units."""
        return np.vstack([output[:-1] * self.spread, output[-1] * self.spread + self.mean])


class _Networks:
    hidden_: np.ndarray
    output_: np.ndarray

    def __init__(self, units: int, *, steps: int = 60, seed: int = 0) -> None:
        self.units = whole_number("units", units)
        self.steps = whole_number("steps", steps)
        self.seed = whole_number("seed", seed, minimum=0)

    def count_params(self) -> int:
        """Return the number of weights and biases."""
        return self.hidden_.size + self.output_.size

    def features(self, x: ArrayLike) -> np.ndarray:
        """Return the hidden units' values and a final 1, which the output weights multiply."""
        x = finite_array("x", x, ("samples", self.hidden_.shape[-2] - 1))
        return with_ones(np.tanh(with_ones(x) @ self.hidden_))

    @staticmethod
    def _prepared(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, Scaling]:
        x = finite_array("x", x, ("samples", "inputs"))
        y = finite_array("y", y, (len(x), "functions"))
        if not x.size or not y.size:
            raise ValueError(f"x and y must not be empty, got shapes {x.shape} and {y.shape}")
        scaling = Scaling.of(y)
        return x, scaling.apply(y), scaling


class IndependentMLPs(_Networks):
    """One network of ``units`` hidden units for each function, trained together in ``steps`` steps.

    ``hidden_`` is ``(functions, inputs + 1, units)`` and ``output_`` is
    ``(functions, units + 1, 1)``, with the biases in the last rows.
    """

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        """Train every network by least squares."""
        x, y, scaling = self._prepared(x, y)
        size = max(GROUP_VALUES // (len(x) * self.units), 1)
        groups = np.split(y.T[..., None], range(size, y.shape[1], size))
        fits = [fit_networks(x, group, self.units, self.steps, self.seed) for group in groups]
        self.hidden_, output = (np.concatenate(part) for part in zip(*fits, strict=True))
        self.output_ = scaling.fold_into(output[..., 0].T).T[..., None]
        return self

    def predict(self, x: ArrayLike) -> np.ndarray:
        """Return ``(samples, functions)`` values."""
        return (self.features(x) @ self.output_)[..., 0].T


class SharedMLP(_Networks):
    """One network of ``units`` hidden units with an output for each function.

    ``hidden_`` is ``(inputs + 1, units)`` and ``output_`` is ``(units + 1, functions)``, with the
    biases in the last rows. `to_keras` and `from_keras` move the weights to and from Keras.

    >>> x = np.linspace(-1, 1, 50)[:, None]
    >>> y = np.hstack([np.sin(2 * x), np.cos(2 * x), x**2])
    >>> network = SharedMLP(4).fit(x, y)
    >>> network.count_params(), bool(np.abs(network.predict(x) - y).max() < 0.01)
    (23, True)
    """

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        """Train the network by least squares."""
        x, y, scaling = self._prepared(x, y)
        (self.hidden_,), (output,) = fit_networks(x, y[None], self.units, self.steps, self.seed)
        self.output_ = scaling.fold_into(output)
        return self

    def predict(self, x: ArrayLike, dtype: type = float) -> np.ndarray:
        """Return ``(samples, functions)`` values, computed in ``dtype``."""
        return self.features(x).astype(dtype) @ self.output_.astype(dtype)

    def to_keras(self) -> Any:
        """Return the fitted network as a Keras model of two dense layers."""
        from scimlab.nets.backend import keras

        model = keras.Sequential(
            [
                keras.Input((len(self.hidden_) - 1,)),
                keras.layers.Dense(self.units, activation="tanh"),
                keras.layers.Dense(self.output_.shape[1]),
            ]
        )
        model.set_weights(
            [self.hidden_[:-1], self.hidden_[-1], self.output_[:-1], self.output_[-1]]
        )
        return model

    @classmethod
    def from_keras(cls, model: Any, scaling: Scaling | None = None) -> Self:
        """Take over a Keras model that is a dense tanh layer and then a dense linear layer.

        If it was trained on ``scaling.apply(y)``, pass ``scaling`` to get predictions of ``y``.
        """
        layers = [layer for layer in model.layers if type(layer).__name__ != "InputLayer"]
        found = [
            f"{type(layer).__name__}({layer.get_config().get('activation', '')})"
            for layer in layers
        ]
        if found != ["Dense(tanh)", "Dense(linear)"] or len(model.get_weights()) != 4:
            raise ValueError(
                "model must be Dense(tanh) then Dense(linear), built and with biases, "
                f"got {' then '.join(found)}"
            )
        network = cls(layers[0].units)
        network.hidden_, network.output_ = (
            np.vstack(layer.get_weights(), dtype=float) for layer in layers
        )
        if scaling is not None:
            network.output_ = scaling.fold_into(network.output_)
        return network
