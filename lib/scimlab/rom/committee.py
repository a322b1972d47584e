"""A forecaster for oscillating coefficients that needs no tuning.

Each member is a radial-basis network on a window of past states. Its hidden units are training
windows, so only the output layer is learned, by one linear solve. Far from all that it has seen
its output fades to zero, which is the mean picture: it cannot blow up.
"""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from scimlab.forecast import rollout
from scimlab.validation import finite_array, whole_number

_WINDOWS_IN_PERIODS = (0.5, 1, 2)
# (sharpness, ridge): one smooth network that follows trends, and one local one that shuns noise.
_STYLES = ((0.3, 0.003), (1.0, 0.03))
_MAX_TAPS, _MAX_CENTRES = 32, 1200


class RadialBasisStepper:
    """Gaussian kernel ridge regression from a window of states to the next state.

    Once fitted, it is a model for `scimlab.forecast.rollout`. See Rasmussen and Williams,
    *Gaussian Processes for Machine Learning* (2006), section 6.2.

    Parameters
    ----------
    window : int
        How far back the model looks. Of a long window it reads 32 evenly spaced states.
    sharpness : float
        A unit's response falls by ``exp(-sharpness)`` between two unrelated windows.
    ridge : float
        The penalty on the output weights.
    seed : int
        Draws the hidden units if the series offers more than 1200.
    """

    def __init__(self, window: int, *, sharpness: float = 1.0, ridge: float = 0.01, seed: int = 0):
        self.window = whole_number("window", window)
        self.sharpness, self.ridge, self.seed = sharpness, ridge, seed
        self._taps = np.arange(window - 1, -1, -math.ceil(window / _MAX_TAPS))

    def fit(self, series: np.ndarray) -> Self:
        """Learn from a centred ``(time, n)`` series that is longer than the window."""
        starts = np.random.default_rng(self.seed).permutation(len(series) - self.window)
        starts = np.sort(starts[:_MAX_CENTRES])
        self.centres_ = series[starts[:, None] + self._taps].reshape(len(starts), -1)
        self._squares = np.sum(self.centres_**2, axis=1)
        self._falloff = self.sharpness / (2 * self._squares.mean())
        gram = self._hidden(self.centres_) + self.ridge * np.eye(len(starts))
        self.weights_ = np.linalg.solve(gram, series[starts + self.window])
        return self

    def __call__(self, history: np.ndarray) -> np.ndarray:
        """Map ``(batch, window, n)`` to the next states, ``(batch, n)``."""
        return self._hidden(history[:, self._taps].reshape(len(history), -1)) @ self.weights_

    def _hidden(self, inputs: np.ndarray) -> np.ndarray:
        lengths = np.sum(inputs**2, axis=1, keepdims=True)
        return np.exp(-self._falloff * (lengths + self._squares - 2 * inputs @ self.centres_.T))


class Committee:
    """A weighted mean of free-running forecasts, with weights earned in a rehearsal.

    Six radial-basis networks look back half a period, one period and two. For what does not
    repeat, one more member holds the mean of the last period, and another holds zero. Each first
    forecasts the last fifth of the series from the rest; its weight for a column is the inverse
    square of its mean squared error there. Then all learn from the whole series.

    Parameters
    ----------
    period : float
        Steps in one oscillation, roughly.
    seed : int

    Attributes
    ----------
    weights_ : (8, n)
        Each column adds up to 1.

    Examples
    --------
    >>> angle = 2 * np.pi * np.arange(300) / 17.3
    >>> series = np.stack([np.sin(angle), np.cos(2 * angle)], axis=1)
    >>> forecast = Committee(period=17).fit(series[:200]).forecast(series[:200], 100)
    >>> bool(np.abs(forecast - series[200:]).max() < 0.01)
    True
    """

    def __init__(self, period: float, *, seed: int = 0):
        if not 1 <= period < np.inf:
            raise ValueError(f"period must be at least 1 step, got {period!r}")
        self.period, self.seed = period, seed

    def fit(self, series: ArrayLike) -> Self:
        """Learn from a centred ``(time, n)`` series of at least 10 steps."""
        series = finite_array("series", series, ("time", "n"))
        if len(series) < 10 or not series.any():
            raise ValueError(f"series must vary over at least 10 steps, got shape {series.shape}")
        self.members_ = [
            RadialBasisStepper(
                min(round(periods * self.period) + 3, len(series) // 3),
                sharpness=sharpness,
                ridge=ridge,
                seed=self.seed,
            )
            for periods in _WINDOWS_IN_PERIODS
            for sharpness, ridge in _STYLES
        ]
        past, rehearsed = np.split(series, [len(series) - len(series) // 5])
        for member in self.members_:
            member.fit(past)
        errors = np.mean((self._forecasts(past, len(rehearsed)) - rehearsed) ** 2, axis=1)
        merit = (errors / series.var() + 1e-12) ** -2
        self.weights_ = merit / merit.sum(axis=0)
        for member in self.members_:
            member.fit(series)
        return self

    def forecast(self, history: ArrayLike, steps: int) -> np.ndarray:
        """Return the ``(steps, n)`` states that follow ``history``, shaped ``(time, n)``."""
        longest = self.members_[-1]
        history = finite_array("history", history, ("time", longest.weights_.shape[1]))
        if len(history) < longest.window:
            raise ValueError(f"history must have {longest.window} rows or more, got {len(history)}")
        return np.sum(self.weights_[:, None] * self._forecasts(history, steps), axis=0)

    def _forecasts(self, history: np.ndarray, steps: int) -> np.ndarray:
        running = [rollout(member, history[-member.window :], steps) for member in self.members_]
        held = np.tile(history[-round(self.period) :].mean(axis=0), (steps, 1))
        return np.stack([*running, held, np.zeros_like(held)])
