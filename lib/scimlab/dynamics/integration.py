"""Integrate a whole batch of starts at once, to near rounding error."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from scimlab.validation import finite_array, positive_number, whole_number

RightHandSide = Callable[[np.ndarray], np.ndarray]

MAX_STEPS_PER_SAMPLE = 20_000


def integrate(
    rhs: RightHandSide, start: ArrayLike, steps: int, dt: float, *, tolerance: float = 1e-12
) -> np.ndarray:
    """Solve ``d state / dt = rhs(state)`` from one start or from many.

    The method is Dormand and Prince's of order 8. Steps end on the samples, so no interpolation
    error enters, and they shrink until every member of the batch meets the tolerance.

    Parameters
    ----------
    rhs : callable
        Maps states ``(..., n)`` to rates of the same shape. One written for a single state
        ``(n,)`` also works, more slowly.
    start : array, shape (..., n)
    steps : int
        The number of samples after the start.
    dt : float
        The time between samples.
    tolerance : float
        The error allowed in one step, relative to the largest entry of the state.

    Returns
    -------
    array, shape (..., steps + 1, n)
        The states at times 0, dt, ..., steps * dt.

    Raises
    ------
    RuntimeError
        If a solution blows up, or is too stiff for an explicit method.

    References
    ----------
    Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I, section II.10.

    Examples
    --------
    >>> integrate(lambda x: -x, [[1.0], [2.0]], steps=2, dt=np.log(2)).round(10)[..., 0].tolist()
    [[1.0, 0.5, 0.25], [2.0, 1.0, 0.5]]
    """
    state = finite_array("start", start)
    if state.ndim == 0 or state.size == 0:
        raise ValueError(f"start must have shape (..., n) and not be empty, got {state.shape}")
    steps, dt = whole_number("steps", steps, minimum=0), positive_number("dt", dt)
    tolerance = positive_number("tolerance", tolerance)
    step = _Step(_batched(rhs, state), state)
    path = np.empty((*state.shape[:-1], steps + 1, state.shape[-1]))
    path[..., 0, :] = state
    longest = dt
    with np.errstate(all="ignore"):  # A step that overflows is rejected like any other.
        for sample in range(1, steps + 1):
            left = dt
            for _ in range(MAX_STEPS_PER_SAMPLE):
                h = left / math.ceil(left / longest)
                error = step.attempt(h) / tolerance
                longest = h * min(4.0, max(0.2, 0.9 * (error + 1e-30) ** (-1 / 8)))
                if error <= 1:
                    step.accept()
                    left -= h
                if left == 0 or longest < 1e-14 * dt:
                    break
            if left:
                raise RuntimeError(
                    f"the integration stalled at t = {sample * dt - left:.6g}: the solution blows "
                    f"up there, or needs over {MAX_STEPS_PER_SAMPLE} steps for one dt"
                )
            path[..., sample, :] = step.state
    return path


class _Step:
    """One Runge-Kutta step for the whole batch, and an estimate of its error."""

    def __init__(self, rhs: RightHandSide, state: np.ndarray) -> None:
        from scipy.integrate import DOP853

        self.rhs, self.state = rhs, state
        self.weights = np.vstack([DOP853.A[1:], DOP853.B])
        self.error_weights = np.array([DOP853.E5, DOP853.E3])
        # Stored variable by variable, so that a right-hand side works on contiguous columns.
        self.table = np.empty((DOP853.n_stages + 1, state.size))
        self.layout = state.shape[::-1]
        self.rates = [row.reshape(self.layout).T for row in self.table]
        self.rates[0][...] = rhs(state)

    def attempt(self, h: float) -> float:
        """Compute the state a time ``h`` later, and return the worst relative error."""
        here = self.state.T.ravel()
        for stage, weights in enumerate(h * self.weights, start=1):
            trial = here + weights[:stage].dot(self.table[:stage])
            self.trial = trial.reshape(self.layout).T
            self.rates[stage][...] = self.rhs(self.trial)
        n = self.layout[0]
        size = np.maximum(abs(here), abs(trial)).reshape(n, -1).max(axis=0) + 1e-300
        fifth, third = abs(self.error_weights.dot(self.table)).reshape(2, n, -1).max(axis=1) / size
        error = h * float((fifth**2 / (np.hypot(fifth, 0.1 * third) + 1e-300)).max())
        return math.inf if math.isnan(error) else error

    def accept(self) -> None:
        """Move to the state last attempted."""
        self.state, self.table[0] = self.trial, self.table[-1]


def _batched(rhs: RightHandSide, starts: np.ndarray) -> RightHandSide:
    """Return ``rhs``, wrapped in a loop if it understands only one state at a time."""
    n = starts.shape[-1]
    ends = starts.reshape(-1, n)[[0, -1]]
    alone = [finite_array("rhs(start)", rhs(state), (n,)) for state in ends]
    try:
        together = np.asarray(rhs(starts.copy()), dtype=float)
    except (ValueError, TypeError, IndexError):
        return partial(np.apply_along_axis, rhs, -1)
    # `x, y, z = state` also unpacks a batch of three, so the shape alone proves nothing.
    if together.shape == starts.shape and np.allclose(
        together.reshape(-1, n)[[0, -1]], alone, rtol=1e-9, atol=1e-12 * np.abs(alone).max()
    ):
        return rhs
    return partial(np.apply_along_axis, rhs, -1)
