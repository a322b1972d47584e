"""Segments of gas: which are allowed, how many molecules they hold, and how brightly they glow.

A *state* is (temperature in K, pressure in atm, mole fraction). A *segment* adds a length in cm.
A *column* is a stack of segments, far end first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scimlab.validation import finite_array

BOLTZMANN = 1.380649e-23  # J/K
ATMOSPHERE = 101325.0  # Pa
C1 = 1.191042972e-8  # 2 h c^2, in W m-2 sr-1 cm4
C2 = 1.438776877  # h c / k, in cm K

QUANTITIES = (("temperature", " K"), ("pressure", " atm"), ("mole fraction", ""), ("length", " cm"))
Ranges = Sequence[tuple[float, float]]
LIMITS: Ranges = ((200, 3000), (1e-12, 50), (0, 1), (0, 1e10))
MAX_SEGMENTS = 2000


class Profile(NamedTuple):
    """What an observer sees of a column, band by band. Both have shape ``(..., bands)``.

    ``transmissivity`` is the share of light that would cross the whole column, and ``radiance``
    is the column's own glow in W m-2 sr-1 (cm-1)-1.
    """

    transmissivity: np.ndarray
    radiance: np.ndarray


def planck(wavenumber: ArrayLike, temperature: ArrayLike) -> np.ndarray:
    """Return a black body's radiance in W m-2 sr-1 (cm-1)-1; the arguments are cm-1 and K.

    >>> print(planck(2150, 1500).round(2))
    17.25
    """
    wavenumber = np.asarray(wavenumber, dtype=float)
    with np.errstate(over="ignore"):  # far above the peak, dividing by infinity is right
        return C1 * wavenumber**2 * wavenumber / np.expm1(C2 * wavenumber / temperature)


def absorber_amount(segments: ArrayLike) -> np.ndarray:
    """Return the absorbing molecules per cm2 in each of ``(..., 4)`` segments, by the gas law.

    >>> print(f"{absorber_amount([273.15, 1, 1, 1]):.4g}")  # Loschmidt's number
    2.687e+19
    """
    temperature, pressure, fraction, length = np.moveaxis(np.asarray(segments, float), -1, 0)
    return 1e-6 * ATMOSPHERE * fraction * pressure * length / (BOLTZMANN * temperature)


def checked_states(states: ArrayLike, ranges: Ranges = LIMITS) -> np.ndarray:
    """Return ``(..., 3)`` states as an array, or name the first value outside ``ranges``."""
    array = finite_array("states", states)
    if array.shape[-1:] != (3,):
        raise ValueError(
            f"states must have shape (..., 3): K, atm, mole fraction; got {array.shape}"
        )
    return _within("states", array, ranges[:3])


def checked_columns(segments: ArrayLike, ranges: Ranges = LIMITS) -> np.ndarray:
    """Return ``(..., count, 4)`` segments as an array, or name a value outside ``ranges``."""
    array = finite_array("segments", segments)
    if array.ndim < 2 or array.shape[-1] != 4 or not 1 <= array.shape[-2] <= MAX_SEGMENTS:
        raise ValueError(
            f"segments must have shape (..., count, 4), with 1 to {MAX_SEGMENTS} rows of "
            f"K, atm, mole fraction, cm; got {array.shape}"
        )
    return _within("segments", array, (*ranges[:3], LIMITS[3]))


def _within(name: str, array: np.ndarray, ranges: Ranges) -> np.ndarray:
    low, high = np.transpose(ranges)
    outside = (array < low) | (array > high)
    if outside.any():
        *row, entry = np.argwhere(outside)[0]
        quantity, unit = QUANTITIES[entry]
        place = f"[{', '.join(map(str, row))}]" if row else ""
        raise ValueError(
            f"the {quantity} in {name}{place} must be from {low[entry]:g} to {high[entry]:g}"
            f"{unit}, got {array[(*row, entry)]:g}"
        )
    return array
