"""The batched integrator against a loop over `solve_ivp`, and the cost of `fit_precise`."""

import tracemalloc

import numpy as np
from scipy.integrate import solve_ivp
from timing import report, timed

from scimlab.dynamics import Study, integrate, lorenz, lorenz96, rossler
from scimlab.forecast import fit_polynomial, fit_precise
from scimlab.nets.backend import keras  # noqa: F401  (its import is not part of any fit)


def plain_lorenz(t, state):
    x, y, z = state
    return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]


def compare_integration(count, steps, tolerance, target=None):
    starts = np.random.default_rng(0).normal([0, 0, 25], 8, (count, 3))
    times = 0.01 * np.arange(steps + 1)
    options = {"method": "DOP853", "t_eval": times, "rtol": tolerance, "atol": tolerance}
    ours, paths = timed(lambda: integrate(lorenz, starts, steps, 0.01, tolerance=tolerance))
    peer, others = timed(
        lambda: [solve_ivp(plain_lorenz, times[[0, -1]], s, **options).y.T for s in starts]
    )
    report(f"{count} starts, {steps} steps, tolerance {tolerance:g}", ours, peer, target)
    exact = integrate(lorenz, starts, 4 * steps, 0.0025, tolerance=1e-15)[:, ::4]
    errors = [np.median(np.abs(p - exact).max(axis=(1, 2))) for p in (paths, np.array(others))]
    print(f"  median error: {errors[0]:.0e} against {errors[1]:.0e}")


compare_integration(1000, 200, 1e-12, target=20)
compare_integration(1000, 200, 1e-8, target=20)
compare_integration(20, 1000, 1e-12)
compare_integration(1, 1000, 1e-12)

SYSTEMS = {
    "Lorenz": (lorenz, [1, 1, 1], 0.01, 0.906, 4000, (7, 8)),
    "Rössler": (rossler, [1, 1, 1], 0.1, 0.0714, 5000, (7, 8)),
    "Lorenz-96, 6 stations": (lorenz96, [9, 8, 8, 8, 8, 8], 0.01, 0.95, 2500, (4, 6)),
}
for name, (rhs, start, dt, exponent, horizon, degrees) in SYSTEMS.items():
    study = Study.simulated(rhs, start, dt, exponent=exponent, horizon=horizon)
    seconds, model = timed(lambda study=study: fit_precise(study.train))
    print(
        f"{name}: fit_precise in {seconds:.2g} s, valid {np.median(study.valid_times(model)):.1f}"
    )
    for degree in degrees:
        times = study.valid_times(fit_polynomial(study.train, degree))
        print(f"  polynomial of degree {degree}: valid {np.median(times):.1f}")

series = integrate(lorenz, [1, 1, 1], 80_000, 0.01)
for count in (8000, 80_000):
    tracemalloc.start()
    seconds, _ = timed(lambda count=count: fit_precise(series[:count]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"fit_precise on {count} states: {seconds:.2g} s, {peak / 1e6:.0f} MB")
