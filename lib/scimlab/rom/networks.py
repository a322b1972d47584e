"""The Keras time-steppers of the lessons."""

import math
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from scimlab.forecast import windows
from scimlab.nets import train
from scimlab.validation import whole_number

if TYPE_CHECKING:
    import keras


def fit_stepper(
    series: ArrayLike,
    window: int = 1,
    *,
    lstm: bool = False,
    units: int = 128,
    epochs: int = 100,
    input_noise: float = 0.0,
    seed: int = 0,
) -> "keras.Model":
    """Train a network with one hidden layer to map ``window`` rows of ``series`` to the next.

    Unlike `scimlab.forecast.fit_network` it leaves the columns' sizes alone. The modes are
    orthonormal, so its loss is then the error in pixels, up to a factor and the truncation.

    Parameters
    ----------
    series : (time, modes)
        Coefficients of order 1, such as `ReducedClip.train`.
    lstm : bool
        Whether the hidden layer is an LSTM, or a dense tanh layer on the flattened window.
    input_noise : float
        The standard deviation of the noise added to the inputs, drawn anew in every epoch.

    Returns
    -------
    keras.Model
        From ``(batch, window, modes)`` to ``(batch, modes)``.
    """
    from scimlab.nets.backend import keras

    inputs, targets = windows(series, window)
    units, epochs = whole_number("units", units), whole_number("epochs", epochs)
    keras.utils.set_random_seed(seed)
    layers = keras.layers
    hidden = [layers.LSTM(units)] if lstm else [layers.Flatten(), layers.Dense(units, "tanh")]
    model = keras.Sequential(
        [keras.Input(inputs.shape[1:]), *hidden, layers.Dense(targets.shape[1])]
    )
    steps = epochs * math.ceil(len(inputs) / 32)
    rate = keras.optimizers.schedules.CosineDecay(0.01 if lstm else 0.005, steps)
    model.compile(keras.optimizers.Adam(rate), "mse")
    train(model, inputs, targets, epochs=epochs, batch_size=32, input_noise=input_noise, seed=seed)
    return model
