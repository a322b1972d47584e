"""`fit_precise` on chaotic systems, judged on states that come after its training data."""

from functools import partial

import numpy as np
import pytest

from scimlab.dynamics import Study, integrate, lorenz, lorenz96, rossler
from scimlab.forecast import fit_polynomial, fit_precise, rollout, windows


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def thomas(state):
    return np.sin(np.roll(state, -1, axis=-1)) - 0.18 * state


@pytest.mark.parametrize(
    ("rhs", "start", "dt", "exponent", "mark"),
    [
        (lorenz, [1, 1, 1], 0.01, 0.906, 24),
        slow(lorenz, [-5, -7, 20], 0.01, 0.906, 24),
        slow(lorenz, [30, -20, 60], 0.02, 0.906, 24),
        slow(partial(lorenz, sigma=16, rho=45.92, beta=4), [1, 1, 1], 0.01, 1.5, 24),
        slow(rossler, [1, 1, 1], 0.1, 0.0714, 22),
        slow(lorenz96, [9, 8, 8, 8, 8, 8], 0.01, 0.95, 15),
    ],
)
def test_median_valid_time(rhs, start, dt, exponent, mark):
    horizon = round((mark + 1) / exponent / dt)
    study = Study.simulated(rhs, start, dt, exponent=exponent, horizon=horizon)
    times = study.valid_times(fit_precise(study.train))
    assert np.median(times) >= mark


@pytest.mark.slow
def test_system_that_is_no_polynomial():
    series = integrate(thomas, [0.1, 0, 0], 10_000, 0.25)
    inputs, targets = windows(series[8000:], 1)
    ours, polynomial = (
        np.median(np.abs(model(inputs) - targets))
        for model in (fit_precise(series[:8000]), fit_polynomial(series[:8000], 12))
    )
    assert ours < polynomial / 10


def test_units_a_constant_column_and_a_window():
    wave = np.sin(0.2 * np.arange(330))
    series = np.column_stack([1e-12 * wave, np.full(330, 0.1)])
    forecast = rollout(fit_precise(series[:300], window=2, units=100), series[298:300], 30)
    np.testing.assert_allclose(forecast / [1e-12, 1], series[300:] / [1e-12, 1], atol=1e-8)


def test_noise_is_not_memorised():
    rng = np.random.default_rng(0)
    series = np.zeros((400, 2))
    for k in range(399):
        series[k + 1] = 0.5 * series[k] + rng.normal(size=2)
    unseen = rng.normal(size=(200, 1, 2))
    error = fit_precise(series, units=200)(unseen).numpy() - 0.5 * unseen[:, 0]
    assert error.std() < 0.25  # The noise is 1, and interpolating it would give far more.


@pytest.mark.slow
def test_window_of_one_variable_runs_stably():
    # The fit with the smallest one-step error, 1e-13, is lost within 0.3 Lyapunov times here.
    study = Study.simulated(lorenz, [1, 1, 1], 0.01, exponent=0.906, horizon=600).seeing(0)
    assert np.median(study.valid_times(fit_precise(study.train, window=20, units=768), 20)) > 2
