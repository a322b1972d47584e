"""Checks for 03-lorenz/1-chaos."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scimlab.checks import Case, Checklist, Mistake, Wrong, agrees, as_array, calling
from scimlab.dynamics import integrate, lorenz
from scimlab.forecast import rollout, valid_time, windows

check = Checklist()


def _state_and_parameters(case: Case) -> tuple[Any, ...]:
    rng = case.rng()
    return rng.uniform(2, 9, 3), *(rng.uniform(1.1, 1.5, 3) * [10, 28, 8 / 3]).tolist()


def _with_term(row: int, change: Callable[..., float]) -> Callable[..., np.ndarray]:
    """The right-hand side with ``change(x, y, z, sigma, rho, beta)`` added to one equation."""
    return lambda state, *p: lorenz(state, *p) + np.eye(3)[row] * change(*state, *p)


check.compare(
    "lorenz-rhs",
    "lorenz_rhs",
    inputs=_state_and_parameters,
    truth=lorenz,
    off_limits=["scimlab.dynamics.lorenz"],
    mistakes=[
        Mistake(
            "fixed-parameters",
            "You use 10, 28 and 8/3. Use the parameters that are passed in.",
            lambda state, *_: lorenz(state),
        ),
        Mistake(
            "parameters-swapped",
            "Your ρ and β have changed places.",
            lambda state, sigma, rho, beta: lorenz(state, sigma, beta, rho),
        ),
        Mistake(
            "parameters-swapped",
            "Your σ and ρ have changed places.",
            lambda state, sigma, rho, beta: lorenz(state, rho, sigma, beta),
        ),
        Mistake(
            "x-sign",
            "Your dx/dt has the wrong sign: x is pulled towards y.",
            _with_term(0, lambda x, y, z, sigma, *_: 2 * sigma * (x - y)),
        ),
        Mistake(
            "y-damping",
            "Your dy/dt lacks its last term.",
            _with_term(1, lambda x, y, *_: y),
        ),
        Mistake(
            "z-sign",
            "In your dz/dt the term βz feeds z, where it should damp it.",
            _with_term(2, lambda x, y, z, sigma, rho, beta: 2 * beta * z),
        ),
    ],
)

STEP_ERROR = 1e-3  # Runge-Kutta of order 4 stays ten times below; SciPy's defaults far above.


def _initial_value_problem(case: Case) -> tuple[Any, ...]:
    # For these spans, int(t_end / dt) and np.arange(0, t_end + dt, dt) both count rightly.
    t_end, dt = [(10.0, 0.01), (3.0, 0.005)][case.number]
    if case.number == 0 and not case.hidden:
        return lorenz, np.ones(3), t_end, dt
    rng = case.rng()
    return partial(lorenz, rho=rng.uniform(26, 30)), rng.uniform(1, 9, 3), t_end, dt


def _judge_path(got: Any, case: Case) -> str:
    """Judge every step from the path's own previous state, so that chaos plays no part."""
    rhs, start, t_end, dt = _initial_value_problem(case)
    rows, path = round(t_end / dt) + 1, as_array(got, (None, None), "your path")
    if path.shape[0] == 3 != path.shape[1]:
        raise Wrong("transposed", "Your path has one row for each variable. Make the rows times.")
    if path.shape == (rows - 1, 3):
        raise Wrong(
            "grid",
            f"Your path has {rows - 1} rows. From 0 to {t_end:g} in steps of {dt:g} there are "
            f"{rows} times, both ends included. With one fewer, `np.linspace` changes the step.",
        )
    if path.shape[1] == 3 and len(path) != rows:
        raise Wrong(
            "solver-times",
            f"Your path has {len(path)} rows, not {rows}. A solver reports the times that it "
            "chose for itself, unless you tell it which you want.",
        )
    path = as_array(path, (rows, 3), "your path")
    if not agrees(path[0], start):
        raise Wrong("start", "Row 0 of your path must be the `start` that is passed in.")
    if np.abs(path).max() > 500:
        raise Wrong("inaccurate", "Your path leaves the attractor and grows without bound.")
    error = np.linalg.norm(integrate(rhs, path[:-1], 1, dt)[:, 1] - path[1:], axis=1).max()
    if error > STEP_ERROR:
        raise Wrong(*_why_inaccurate(path, rhs, dt, f"One of your steps is off by {error:.1e}."))
    return f"Your worst step is off by {error:.0e}."


def _why_inaccurate(path: np.ndarray, rhs: Callable, dt: float, fact: str) -> tuple[str, str]:
    from scipy.integrate import solve_ivp

    if agrees(path[1:], path[:-1] + dt * rhs(path[:-1])):
        return "euler", f"{fact} Euler's method is too rough at this step. Use a higher order."
    times = dt * np.arange(30)
    for method in ("RK45", "DOP853", "LSODA", "RK23", "Radau", "BDF"):
        default = solve_ivp(lambda t, state: rhs(state), (0, 3), path[0], method, times)
        if agrees(path[:30], default.y.T, rtol=1e-7):
            return "default-tolerance", (
                f"{fact} That is `solve_ivp` at its default tolerances, which allow an error of "
                "one part in a thousand at each step. Ask for more."
            )
    return "inaccurate", (
        f"{fact} The limit is {STEP_ERROR:g}. Tighten your solver's tolerances, and use the "
        "`rhs` and `dt` that are passed in."
    )


check.add(
    "lorenz-simulate",
    "simulate",
    probe=calling(_initial_value_problem),
    judge=_judge_path,
    cases=2,
    off_limits=["scimlab.dynamics.integrate", "scimlab.dynamics.Study"],
)


def _parting_paths(case: Case) -> tuple[np.ndarray, np.ndarray, float]:
    """A made-up pair whose gap grows unevenly, saturates, and at times closes again."""
    rng, dt = case.rng(), (0.01, 0.02, 0.05)[case.number]
    time = np.arange(0, 40, dt)
    growing = 1e-6 * np.exp(rng.uniform(0.7, 1.2) * time + 1.5 * np.sin(0.8 * time + 1))
    gap = np.minimum(growing, np.where(time < 25, 20, 10.2 + 10 * np.cos(time - 25)))
    turning = np.column_stack([np.cos(time), 0.6 * np.sin(time), 0.8 * np.sin(time)])
    path = rng.normal(size=(len(time), 3))
    return path, path + gap[:, None] * turning, dt


def _slope(path: np.ndarray, twin: np.ndarray, dt: float, which: str = "early") -> float:
    distance = np.linalg.norm(twin - path, axis=1)
    early = np.arange(np.argmax(distance > 1))
    choices = {"early": early, "all": np.arange(len(path)), "small": np.flatnonzero(distance <= 1)}
    return np.polyfit(dt * choices[which], np.log(distance[choices[which]]), 1)[0]


check.compare(
    "lorenz-exponent",
    "growth_rate",
    inputs=_parting_paths,
    truth=_slope,
    what="your rate",
    rtol=0.01,  # one sample more or less at the end is as good
    mistakes=[
        Mistake(
            "saturated",
            "Your line also runs through the flat part, where the gap can grow no more.",
            partial(_slope, which="all"),
        ),
        Mistake(
            "late-encounters",
            "You keep every sample with a small gap, chance encounters long after the parting "
            "among them. Stop at the first time that the gap exceeds 1.",
            partial(_slope, which="small"),
        ),
        Mistake(
            "base-ten",
            "Your rate is too small by ln 10. The exponent uses the natural logarithm.",
            lambda *arguments: _slope(*arguments) / np.log(10),
        ),
        Mistake(
            "per-step",
            "That is the growth for each step. Give it for each unit of time.",
            lambda path, twin, dt: _slope(path, twin, 1),
        ),
        Mistake(
            "squared",
            "Your rate is twice too large: that is the growth of the squared distance.",
            lambda *arguments: 2 * _slope(*arguments),
        ),
    ],
)


def _series_and_window(case: Case) -> tuple[np.ndarray, int]:
    shape, n = [((12, 3), 5), ((9, 2), 1), ((15, 3), 4)][case.number]
    return case.rng().normal(size=shape), n


def _changed(change: Callable[..., tuple]) -> Callable[..., tuple]:
    return lambda series, n: change(*windows(series, n))


check.compare(
    "lorenz-examples",
    "examples",
    inputs=_series_and_window,
    truth=windows,
    what=("inputs", "targets"),
    off_limits=["scimlab.forecast.windows"],
    mistakes=[
        Mistake(
            "reversed",
            "Your windows run from newest to oldest. Put the oldest state first.",
            _changed(lambda x, y: (x[:, ::-1], y)),
        ),
        Mistake(
            "target-in-window",
            "Each target is the last state of its own window, so a network would learn to copy.",
            _changed(lambda x, y: (x, x[:, -1])),
        ),
        Mistake(
            "target-late",
            "Your targets lie two steps after their windows. Take the very next state.",
            _changed(lambda x, y: (x[:-1], y[1:])),
        ),
        Mistake(
            "one-short",
            "Your last example is missing: the final state of the series is a target too.",
            _changed(lambda x, y: (x[:-1], y[:-1])),
        ),
        Mistake(
            "flattened",
            "Keep each window as a table of n rows. The network will flatten it if it needs to.",
            _changed(lambda x, y: (x.reshape(len(x), -1), y)),
        ),
    ],
)


def _stepper_and_series(case: Case) -> tuple[Any, ...]:
    """A contracting model, which forgets rounding errors, and a series that it does not follow."""
    rng, n = case.rng(), (5, 1, 2)[case.number]
    weights = rng.normal(size=(3 * n, 3)) / np.sqrt(3 * n)

    def step(window: np.ndarray) -> np.ndarray:
        if np.shape(window) != (n, 3):
            message = f"`step` takes the last n states, shape {(n, 3)}, but got {np.shape(window)}."
            raise Wrong("window-shape", message)
        return np.sin(np.ravel(window) @ weights + 1)

    return step, rng.normal(size=(n + 7, 3)), n


def _run_free(step: Callable, test: np.ndarray, n: int) -> np.ndarray:
    return rollout(lambda recent: step(recent[0])[None], test[:n], len(test) - n)


def _run_with(update: Callable[..., Any], step: Callable, test: np.ndarray, n: int) -> np.ndarray:
    window, states = test[:n], []
    for truth in test[n:]:
        states.append(step(window))
        window = np.vstack(update(window, states[-1], truth))
    return np.array(states)


check.compare(
    "lorenz-free-run",
    "free_run",
    inputs=_stepper_and_series,
    truth=_run_free,
    what="your forecast",
    off_limits=["scimlab.forecast.rollout"],
    mistakes=[
        Mistake(
            "fed-the-truth",
            "Your model is handed the true states at every step, so it never looks more than one "
            "step ahead. After the first n rows it may see only its own predictions.",
            partial(_run_with, lambda window, new, truth: [window[1:], truth]),
        ),
        Mistake(
            "stale-window",
            "All your rows are equal: the window never moves.",
            partial(_run_with, lambda window, new, truth: [window]),
        ),
        Mistake(
            "wrong-end",
            "You put each new state at the front of the window. The newest belongs at the end.",
            partial(_run_with, lambda window, new, truth: [new, window[:-1]]),
        ),
        Mistake(
            "no-shift",
            "You overwrite the newest state and keep the old ones. Drop the oldest instead.",
            partial(_run_with, lambda window, new, truth: [window[:-1], new]),
        ),
        Mistake(
            "with-history",
            "Your result begins with the n given states. Return the new ones only.",
            lambda step, test, n: np.vstack([test[:n], _run_free(step, test, n)]),
        ),
    ],
)


def _forecast_and_truth(case: Case) -> tuple[Any, ...]:
    """A forecast that fails and recovers, one that never fails, or one that blows up."""
    rng = case.rng()
    spread, dt, failure = rng.uniform(8, 16), rng.uniform(0.02, 0.05), rng.integers(20, 40)
    truth = rng.normal(size=(80, 3))
    size = np.minimum(0.5 * (np.arange(80) + 0.5) / failure, 2 if case.number == 0 else 0.4)
    size[-8:] = 0.1
    forecast = truth + spread * size[:, None] * np.array([2, -1, 2]) / 3
    if case.number == 2:
        forecast[failure:] = np.nan
    return forecast, truth, spread, dt


def _valid(forecast: np.ndarray, truth: np.ndarray, spread: float, dt: float) -> float:
    return float(valid_time(forecast, truth, spread=spread, dt=dt))


def _from_errors(rule: Callable[[np.ndarray], Any]) -> Callable[..., float]:
    """A valid time of ``rule(errors)`` steps, where the errors are in units of the limit."""
    return lambda forecast, truth, spread, dt: (
        dt * rule(np.linalg.norm(forecast - truth, axis=1) / (0.5 * spread))
    )


check.compare(
    "lorenz-valid-time",
    "valid_time",
    inputs=_forecast_and_truth,
    truth=_valid,
    what="your valid time",
    off_limits=["scimlab.forecast.valid_time", "scimlab.dynamics.Study"],
    mistakes=[
        Mistake(
            "one-step-early",
            "You are one step short. Row 0 of a forecast is already one dt after the start.",
            lambda *arguments: _valid(*arguments) - arguments[-1],
        ),
        Mistake(
            "in-steps",
            "That is a number of steps. Return a time.",
            lambda *arguments: _valid(*arguments) / arguments[-1],
        ),
        Mistake(
            "counts-recoveries",
            "You count every good step, those after the first failure too. A forecast that comes "
            "back by luck is still lost.",
            _from_errors(lambda errors: np.sum(errors < 1)),
        ),
        Mistake(
            "misses-nan",
            "This forecast turns to NaN, and you call it right to the end. Every comparison with "
            "NaN is False, so ask which rows are good, not which are bad.",
            _from_errors(lambda errors: len(errors) if np.isnan(errors).any() else np.nan),
        ),
        Mistake(
            "nothing-found",
            "No row of this forecast compares as too far off, and then `argmax` returns 0. Mind "
            "a forecast that never fails, and one that turns to NaN.",
            _from_errors(lambda errors: np.nan if (errors >= 1).any() else 1),
        ),
        Mistake(
            "no-spread",
            "You compare the distance itself with 0.5. Measure it in units of `spread`.",
            lambda forecast, truth, spread, dt: _valid(forecast, truth, 1, dt),
        ),
        Mistake(
            "mean-not-sum",
            "You average over the variables. The distance is the root of the sum of squares.",
            lambda forecast, truth, spread, dt: _valid(forecast, truth, spread * np.sqrt(3), dt),
        ),
    ],
)
