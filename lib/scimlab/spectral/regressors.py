"""The three regressors of the studies, all with scikit-learn's ``fit`` and ``predict``.

Each one standardises inside ``fit``, so no validation sample can leak into the scaling.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from scimlab.nets import train
from scimlab.validation import finite_array


def nearest_neighbours(k: int = 3) -> Pipeline:
    """Return a regressor that averages the ``k`` nearest samples, in standardised features."""
    return Pipeline([("scale", StandardScaler()), ("knn", KNeighborsRegressor(k))])


def random_forest(trees: int = 100, seed: int = 0) -> TransformedTargetRegressor:
    """Return a forest that weighs all targets alike.

    A tree does not care about the scale of a feature. It does choose its splits by the summed
    squared error, in which a radius below 1 would count for little beside an index up to 10.
    """
    # No n_jobs: its threads race on Python's warning filters, and flood a notebook with warnings.
    forest = RandomForestRegressor(trees, random_state=seed)
    return TransformedTargetRegressor(forest, transformer=StandardScaler())


class Perceptron(RegressorMixin, BaseEstimator):
    """A Keras network with ReLU layers of widths ``hidden``, Adam, L2 decay and early stopping.

    A tenth of the training samples is set aside to watch. The learning rate halves when their loss
    stalls, and training stops after ``patience`` epochs without progress.

    Attributes
    ----------
    network_ : keras.Model
        From standardised features to standardised targets.
    history_ : dict
        ``"loss"`` and ``"val_loss"`` for each epoch.
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = (10, 30),
        *,
        l2: float = 1e-4,
        epochs: int = 1000,
        batch_size: int = 32,
        learning_rate: float = 0.01,
        patience: int = 30,
        seed: int = 0,
        progress: bool = False,
    ) -> None:
        self.hidden, self.l2, self.epochs, self.batch_size = hidden, l2, epochs, batch_size
        self.learning_rate, self.patience = learning_rate, patience
        self.seed, self.progress = seed, progress

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        """Train on ``x``, (samples, features), and ``y``, (samples, targets)."""
        from scimlab.nets.backend import keras

        x = finite_array("x", x, ("samples", "features"))
        y = finite_array("y", y, (len(x), "targets"))
        self.x_scaler_, self.y_scaler_ = StandardScaler().fit(x), StandardScaler().fit(y)
        scaled = self.x_scaler_.transform(x), self.y_scaler_.transform(y)
        x_fit, x_watch, y_fit, y_watch = train_test_split(
            *scaled, test_size=0.1, random_state=self.seed
        )
        seeds = keras.random.SeedGenerator(self.seed)

        def dense(width: int, **options: Any) -> Any:
            start = keras.initializers.GlorotUniform(seeds)
            return keras.layers.Dense(width, kernel_initializer=start, **options)

        decay = keras.regularizers.L2(self.l2)
        layers = [dense(n, activation="relu", kernel_regularizer=decay) for n in self.hidden]
        self.network_ = keras.Sequential([keras.Input(x.shape[1:]), *layers, dense(y.shape[1])])
        self.network_.compile(keras.optimizers.Adam(self.learning_rate), "mse")
        halve = keras.callbacks.ReduceLROnPlateau(
            factor=0.5, patience=self.patience // 2, min_delta=0, min_lr=self.learning_rate / 200
        )
        self.history_ = train(
            self.network_,
            x_fit,
            y_fit,
            epochs=self.epochs,
            batch_size=self.batch_size,
            validation_data=(x_watch, y_watch),
            patience=self.patience,
            seed=self.seed,
            progress=self.progress,
            callbacks=[halve],
        ).history
        return self

    def predict(self, x: ArrayLike) -> np.ndarray:
        """Return the targets for ``x``, shape (samples, targets)."""
        scaled = self.x_scaler_.transform(finite_array("x", x, ("samples", "features")))
        return self.y_scaler_.inverse_transform(self.network_(scaled).numpy().astype(float))
