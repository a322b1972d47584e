"""`rollout` and `fit_network` against a plain loop and against signals with known futures."""

import subprocess
import sys

import numpy as np
import pytest

from scimlab.forecast import fit_network, persistence, rollout
from scimlab.nets.backend import keras

layers = keras.layers
HISTORY = np.random.default_rng(0).normal(size=(5, 4, 3))
pytestmark = pytest.mark.filterwarnings("error:the model cannot be traced")


class Subclassed(keras.Model):
    def __init__(self):
        super().__init__()
        self.dense = layers.Dense(3, "tanh")
        self(np.zeros((1, 12)))

    def call(self, x):
        return self.dense(x)


def recurrent():
    return keras.Sequential([keras.Input((4, 3)), layers.LSTM(6), layers.Dense(3)])


def flat():
    return keras.Sequential([keras.Input((12,)), layers.Dropout(0.5), layers.Dense(3, "tanh")])


@pytest.mark.parametrize(
    ("make", "shape"), [(recurrent, (5, 4, 3)), (flat, (5, 12)), (Subclassed, (5, 12))]
)
def test_matches_a_loop_of_direct_calls(make, shape):
    keras.utils.set_random_seed(0)
    model, path = make(), HISTORY
    forecast = rollout(model, HISTORY, 6)
    for _ in range(6):
        following = model(path[:, -4:].reshape(shape)).numpy()
        path = np.concatenate([path, following[:, None]], axis=1)
    np.testing.assert_allclose(forecast, path[:, 4:], atol=1e-5)
    np.testing.assert_allclose(rollout(model, HISTORY[2], 6), forecast[2], atol=1e-5)


def test_keeps_float64_sees_new_weights_and_survives_a_blow_up():
    dense = layers.Dense(1, use_bias=False, dtype="float64")
    model = keras.Sequential([keras.Input((1,), dtype="float64"), dense])
    for factor in (1 + 1e-10, 1 / 3):
        dense.set_weights([np.array([[factor]])])
        expected = 0.1 * factor ** np.arange(1, 6)
        np.testing.assert_allclose(rollout(model, [[0.1]], 5)[:, 0], expected, rtol=1e-14)
    dense.set_weights([np.array([[1e100]])])
    assert np.isinf(rollout(model, [[1.0]], 5)[:, 0]).tolist() == [False] * 3 + [True] * 2


def test_a_function_cannot_change_the_history():
    def meddling(recent):
        recent += 1
        return recent[:, -1]

    assert rollout(meddling, [[0.0], [1.0]], 3)[:, 0].tolist() == [2, 3, 4]
    assert rollout(persistence, HISTORY, 0).shape == (5, 0, 3)


@pytest.mark.parametrize(
    ("make", "history", "message"),
    [
        (recurrent, HISTORY[:, :3], r"\(3, 3\), but model takes inputs of shape \(4, 3\)"),
        (flat, HISTORY[0, 0], r"state\[None\]"),
        (flat, HISTORY.reshape(5, 3, 4), r"one state, of shape \(4,\), got \(3,\)"),
        (lambda: lambda recent: recent[0, -1], HISTORY, r"\(5, 3\), got \(3,\)"),
    ],
)
def test_wrong_shapes_are_named(make, history, message):
    with pytest.raises(ValueError, match=message):
        rollout(make(), history, 2)


@pytest.mark.parametrize(
    ("shape", "increment"), [((2,), True), pytest.param((1, 2), False, marks=pytest.mark.slow)]
)
def test_fit_network_works_in_the_units_of_the_series(shape, increment):
    angle = 0.3 * np.arange(149)
    circle, size = np.column_stack([np.cos(angle), np.sin(angle)]), np.array([1e4, 1e-9])
    series = (circle + 3) * size
    keras.utils.set_random_seed(0)
    network = keras.Sequential([keras.Input(shape), layers.Flatten(), layers.Dense(2)])
    model = fit_network(network, series[:129], increment=increment, learning_rate=0.05)
    # A rotation is linear, so only the optimiser's error and float32 remain.
    np.testing.assert_allclose(rollout(model, series[128:129], 20), series[129:], rtol=1e-3)


def test_numpy_forecasts_do_not_import_tensorflow():
    code = (
        "import sys, scimlab.dynamics, scimlab.forecast as f;"
        "f.rollout(f.persistence, [[1.0]], 2); sys.exit('tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
