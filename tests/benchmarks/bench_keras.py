"""`nets.train` against `Model.fit`, and `forecast.rollout` against Python loops.

Every time includes tracing and compilation. Name the parts to run (mlp, lstm, other, rollout), or
none for all. With `--short`, Keras runs a tenth of its epochs and a hundredth of its rollout,
and the rest is extrapolated.
"""

import sys
import time

import numpy as np
from timing import report, timed

from scimlab.dynamics import integrate, lorenz
from scimlab.forecast import rollout, windows
from scimlab.nets import train
from scimlab.nets.backend import keras

layers = keras.layers
SHARE = 10 if "--short" in sys.argv else 1
SERIES = integrate(lorenz, [1, 1, 1], 8050, 0.01)
SERIES = (SERIES - SERIES.mean(axis=0)) / SERIES.std(axis=0)


def network(kind, window, units, **options):
    keras.utils.set_random_seed(0)
    if kind == "LSTM":
        body = [layers.LSTM(units)]
    else:
        body = [layers.Flatten(), layers.Dense(units, "tanh"), layers.Dense(units, "tanh")]
    model = keras.Sequential([keras.Input((window, 3)), *body, layers.Dense(3)])
    model.compile("adam", "mse", **options)
    return model


def time_fit(model, x, y, epochs, batch_size):
    ticks = [time.perf_counter()]
    clock = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: ticks.append(time.perf_counter())
    )
    history = model.fit(x, y, batch_size, epochs // SHARE, verbose=0, callbacks=[clock])
    skipped = (epochs - epochs // SHARE) * np.median(np.diff(ticks))
    return ticks[-1] - ticks[0] + skipped, history.history["loss"]


def compare_training(kind, window, units, samples, epochs, batch_size, targets=(None, None)):
    x, y = (part[:samples].astype("float32") for part in windows(SERIES, window))
    model = network(kind, window, units)
    ours, history = timed(lambda: train(model, x, y, epochs=epochs, batch_size=batch_size))
    tuned = {"jit_compile": True, "steps_per_execution": -(-samples // batch_size)}
    for name, options, target in zip(("plain", "tuned"), ({}, tuned), targets, strict=True):
        peer, losses = time_fit(network(kind, window, units, **options), x, y, epochs, batch_size)
        report(
            f"{kind} {units}, window {window}, {samples} samples, {name} fit", ours, peer, target
        )
        mine = min(history.history["loss"][: len(losses)])
        print(f"  lowest loss in {len(losses)} epochs: {mine:.1e} against {min(losses):.1e}")


def python_loop(step, history, steps):
    for _ in range(steps):
        history = np.concatenate([history[:, 1:], np.asarray(step(history))[:, None]], axis=1)


def compare_rollout(kind, window, units):
    model, history = network(kind, window, units), SERIES[None, :window]
    # A model that is rolled out has been trained, so TensorFlow's compiler has started up.
    train(model, *windows(SERIES[:100], window), epochs=1)
    ours, _ = timed(lambda: rollout(model, history, 2000))
    peers = {"predict": (lambda x: model.predict(x, verbose=0), 300), "direct calls": (model, 10)}
    for name, (step, target) in peers.items():
        step(history)
        peer, _ = timed(lambda step=step: python_loop(step, history, 2000 // SHARE**2))
        report(f"rollout of {kind} {units}, {name}", ours, peer * SHARE**2, target)
    print(f"  a second rollout: {timed(lambda: rollout(model, history, 2000))[0]:.2g} s")


parts = {word for word in sys.argv[1:] if word != "--short"} or {"mlp", "lstm", "other", "rollout"}
if "mlp" in parts:
    compare_training("MLP", 1, 64, 8000, 100, 32, targets=(15, 5))
if "lstm" in parts:
    compare_training("LSTM", 10, 32, 8000, 100, 32, targets=(10, 3))
if "other" in parts:
    compare_training("MLP", 5, 16, 300, 200, 32)
    compare_training("MLP", 20, 512, 8000, 50, 256)
    compare_training("LSTM", 40, 48, 620, 100, 32)
if "rollout" in parts:
    compare_rollout("MLP", 1, 64)
    compare_rollout("LSTM", 10, 32)
