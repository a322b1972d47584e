"""Time series as examples to learn from."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from scimlab.validation import finite_array, whole_number


def windows(series: ArrayLike, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair every run of ``window`` states, oldest first, with the state that follows it.

    Parameters
    ----------
    series : array, shape (time, n)
    window : int

    Returns
    -------
    inputs : array, shape (time - window, window, n)
    targets : array, shape (time - window, n)

    Examples
    --------
    >>> inputs, targets = windows([[0], [1], [2], [3]], 2)
    >>> inputs[..., 0].tolist(), targets[:, 0].tolist()
    ([[0.0, 1.0], [1.0, 2.0]], [2.0, 3.0])
    """
    series = finite_array("series", series, ("time", "n"))
    window = whole_number("window", window)
    if len(series) <= window:
        raise ValueError(f"series must be longer than the window of {window}, got {len(series)}")
    inputs = sliding_window_view(series[:-1], window, axis=0).swapaxes(1, 2)
    return inputs.copy(), series[window:].copy()


def centre_and_scale(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and standard deviation, with 1 for a constant column.

    >>> [part.tolist() for part in centre_and_scale(np.array([[0.0, 5.0], [4.0, 5.0]]))]
    [[2.0, 5.0], [2.0, 1.0]]
    """
    centre, scale = samples.mean(axis=0), samples.std(axis=0)
    # Rounding gives a constant column a tiny spread, which must not be blown up to 1.
    return centre, np.where(scale > 1e-14 * np.abs(centre), scale, 1.0)


def histories(history: ArrayLike) -> np.ndarray:
    """Return ``history``, one window or a batch of them, with shape ``(batch, window, n)``."""
    history = finite_array("history", history)
    if history.ndim not in (2, 3) or history.size == 0:
        raise ValueError(
            f"history must have shape (window, n) or (batch, window, n), got {history.shape}; "
            "for a window of one state, pass state[None]"
        )
    return history if history.ndim == 3 else history[None]
