"""Estimate rates of change from a sampled, possibly noisy, trajectory."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline, make_lsq_spline

from scimlab.validation import finite_array

DEGREE = 5
MIN_SAMPLES = 10


def estimate_derivatives(times: ArrayLike, states: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the smoothed states and their rates of change, both (samples, d).

    Each variable gets a least-squares quintic spline, with as many pieces as generalised
    cross-validation supports: nearly one a sample for clean data, far fewer for noisy data.
    A finite difference would instead divide the noise by the time step.

    Parameters
    ----------
    times : array_like, shape (samples,)
        At least ten, increasing, and not necessarily evenly spaced.
    states : array_like, shape (samples, d)

    References
    ----------
    Craven and Wahba, "Smoothing noisy data with spline functions", Numer. Math. 31 (1979).

    Examples
    --------
    >>> t = np.linspace(0, 3, 40)
    >>> _, rates = estimate_derivatives(t, np.sin(t)[:, None])
    >>> bool(np.abs(rates[:, 0] - np.cos(t)).max() < 1e-5)
    True
    """
    times = finite_array("times", times, ("samples",))
    states = finite_array("states", states, (len(times), "d"))
    if len(times) < MIN_SAMPLES:
        raise ValueError(f"times must hold at least {MIN_SAMPLES} samples, got {len(times)}")
    if (np.diff(times) <= 0).any():
        row = np.argmax(np.diff(times) <= 0)
        raise ValueError(f"times must increase, got {times[row]} and then {times[row + 1]}")
    splines = [_best_spline(times, column) for column in states.T]
    smooth, rates = (np.column_stack([s(times, order) for s in splines]) for order in (0, 1))
    return smooth, rates


def _best_spline(times: np.ndarray, values: np.ndarray) -> BSpline:
    def fit(pieces: int) -> BSpline:
        breaks = np.quantile(times, np.linspace(0, 1, pieces + 1))
        return make_lsq_spline(times, values, np.pad(breaks, DEGREE, mode="edge"), DEGREE)

    def expected_error(spline: BSpline) -> float:
        # Charging 1.4 for each coefficient curbs the criterion's habit of smoothing too little.
        freedom = len(times) - 1.4 * len(spline.c)
        return float(np.sum((spline(times) - values) ** 2)) / freedom**2

    most = max(int(0.6 * len(times)) - DEGREE, 1)
    return min(map(fit, np.unique(np.geomspace(1, most, 30).astype(int))), key=expected_error)
