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
