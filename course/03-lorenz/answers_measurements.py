"""Model-written sample answers to 3-measurements, for the audit and the demo."""

import numpy as np

from scimlab import data, forecast
from scimlab.checks.core.samples import right, wrong
from scimlab.nets.backend import keras

layers = keras.layers


@right("lorenz-ring")
def ring_by_index(x, forcing=8.0):
    n = len(x)
    return [(x[(i + 1) % n] - x[i - 2]) * x[i - 1] - x[i] + forcing for i in range(n)]


@wrong("lorenz-ring", "mirrored")
def ring_rolled_backwards(x, forcing=8.0):
    return (np.roll(x, 1) - np.roll(x, -2)) * np.roll(x, -1) - x + forcing


@wrong("lorenz-ring", "no-damping")
def ring_without_friction(x, forcing=8.0):
    return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) + forcing


@wrong("lorenz-ring", "crashed")
def ring_left_open(x, forcing=8.0):
    return [(x[i + 1] - x[i - 2]) * x[i - 1] - x[i] + forcing for i in range(len(x))]


@right("lorenz-delays")
def delays_from_windows(x, lag, dimension):
    return np.lib.stride_tricks.sliding_window_view(x, (dimension - 1) * lag + 1)[:, ::lag]


@wrong("lorenz-delays", "wrapped")
def delays_rolled(x, lag, dimension):
    return np.column_stack([np.roll(x, -j * lag) for j in range(dimension)])


@wrong("lorenz-delays", "rows-missing")
def delays_cut_short(x, lag, dimension):
    return np.array([x[k : k + dimension * lag : lag] for k in range(len(x) - dimension * lag)])


@wrong("lorenz-delays", "no-lag")
def delays_side_by_side(x, lag, dimension):
    return np.array([x[k : k + dimension] for k in range(len(x) - dimension + 1)])


def dense(window, n=1, activation="swish"):
    hidden = [layers.Dense(64, activation), layers.Dense(64, activation)]
    return keras.Sequential([keras.Input((window, n)), layers.Flatten(), *hidden, layers.Dense(n)])


def recurrent(layer, window, n=1):
    return keras.Sequential([keras.Input((window, n)), layer, layers.Dense(n)])


@right("lorenz-x-alone")
def x_alone_with_lstm(series, seed):
    return forecast.fit_network(recurrent(layers.LSTM(32), 20), series, epochs=60, seed=seed)


@wrong("lorenz-x-alone", "no-history")
def x_alone_without_memory(series, seed):
    return forecast.fit_network(dense(1), series, epochs=1)


@wrong("lorenz-x-alone", "too-short")
def x_alone_from_three_readings(series, seed):
    return forecast.fit_network(dense(3), series, epochs=30)


@wrong("lorenz-x-alone", "off-limits")
def x_alone_by_library(series, seed):
    return forecast.fit_precise(series, window=20, units=50)


@right("lorenz-noise")
def noisy_with_gru(series, seed):
    return forecast.fit_network(recurrent(layers.GRU(32), 25, 3), series, epochs=30, seed=seed)


@wrong("lorenz-noise", "no-history")
def noisy_without_memory(series, seed):
    return forecast.fit_network(dense(1, 3), series, epochs=1)


@wrong("lorenz-noise", "model-shape")
def noisy_with_open_window(series, seed):
    return recurrent(layers.LSTM(32), None, 3)


@wrong("lorenz-noise", "settles")
def noisy_and_linear(series, seed):
    return forecast.fit_network(dense(20, 3, activation=None), series, epochs=10)


@right("lorenz-laser")
def laser_predicting_the_state(series, seed):
    network = dense(16, activation="gelu")
    return forecast.fit_network(network, series, increment=False, epochs=100, loss="mae", seed=seed)


@wrong("lorenz-laser", "no-history")
def laser_without_memory(series, seed):
    return forecast.fit_network(dense(1), series, epochs=1)


@wrong("lorenz-laser", "settles")
def laser_linear(series, seed):
    return forecast.fit_network(dense(25, activation=None), series, epochs=10)


@wrong("lorenz-laser", "off-limits")
def laser_trained_on_the_whole_file(series, seed):
    everything = np.loadtxt(data.path("santafe_laser.txt"))[:, None]
    return forecast.fit_network(dense(25), everything, epochs=1)
