"""The absorption cross-section of a gas: a Voigt profile for each line, added up on a grid.

Only the core of each line is drawn point by point. Further out, a Voigt profile is a short series
in 1/distance whose coefficients are moments of the line, so all the wings together are a few
convolutions. That makes the cost lines + points, where drawing each wing makes it their product.
"""

from functools import lru_cache
from math import ceil, log2
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.special import voigt_profile

from scimlab.radiation.gas import BOLTZMANN, C2
from scimlab.radiation.grid import CUTOFF, MAX_STEP, MIN_STEP, Grid
from scimlab.radiation.lines import LineList
from scimlab.radiation.molecules import isotopologues

REFERENCE_TEMPERATURE = 296.0  # K
LIGHT_SPEED = 299792458.0  # m/s
DALTON = 1.66053907e-27  # kg
POINTS_PER_WIDTH = 2
WING_TERMS = 6
CORE_BATCH = 2**14  # values drawn at a time


class Shapes(NamedTuple):
    """Each line's area in cm per molecule, and its shift and two widths in cm-1, in one state."""

    strength: np.ndarray
    shift: np.ndarray
    lorentz: np.ndarray  # half-width at half height, from collisions
    doppler: np.ndarray  # standard deviation, from thermal motion


def line_shapes(lines: LineList, state: np.ndarray) -> Shapes:
    """Carry the lines from HITRAN's 296 K and 1 atm to a state (K, atm, mole fraction)."""
    temperature, pressure, fraction = state
    counts = np.bincount(lines.isotopologue)
    mass, partition_ratio = np.ones((2, len(counts)))
    for number in np.flatnonzero(counts):
        form = isotopologues()[lines.molecule, int(number)]
        mass[number] = form.mass * DALTON
        partition_ratio[number] = form.partition_sum(REFERENCE_TEMPERATURE)
        partition_ratio[number] /= form.partition_sum(temperature)
    population = np.exp(-C2 * lines.lower_energy * (1 / temperature - 1 / REFERENCE_TEMPERATURE))
    stimulated = np.expm1(-C2 * lines.wavenumber / temperature)
    stimulated /= np.expm1(-C2 * lines.wavenumber / REFERENCE_TEMPERATURE)
    width = lines.air_width * (1 - fraction) + lines.self_width * fraction
    speed = np.sqrt(BOLTZMANN * temperature / mass[lines.isotopologue])
    return Shapes(
        strength=lines.strength * partition_ratio[lines.isotopologue] * population * stimulated,
        shift=lines.air_shift * pressure * (1 - fraction),
        lorentz=pressure * width * (REFERENCE_TEMPERATURE / temperature) ** lines.width_exponent,
        doppler=lines.wavenumber * speed / LIGHT_SPEED,
    )


def resolving_step(lines: LineList, states: np.ndarray) -> float:
    """Return a step in cm-1 that resolves the narrowest line in any of ``(count, 3)`` states."""
    step = MAX_STEP
    for state in states:
        shapes = line_shapes(lines, state)
        step = (np.hypot(shapes.lorentz, shapes.doppler) / POINTS_PER_WIDTH).min(initial=step)
        if step < MIN_STEP:
            raise ValueError(
                f"at {state[0]:g} K and {state[1]:g} atm the lines need a step of {step:.1g} cm-1, "
                f"and the finest is {MIN_STEP:g}: raise the pressure or the wavenumbers"
            )
    return max(CUTOFF / _round_up(CUTOFF / step, per_octave=4), MIN_STEP)


def cross_section_on(grid: Grid, lines: LineList, state: np.ndarray) -> np.ndarray:
    """Return the cross-section in cm2 per molecule at each point of the grid."""
    step, reach = grid.step, grid.reach
    lines = lines.between((grid.start - reach - 1) * step, (grid.stop + reach) * step)
    result = np.zeros(len(grid))
    if not len(lines):
        return result
    # From here on, distances are in steps, and each line hangs on its nearest grid point.
    strength, shift, lorentz, doppler = (part / step for part in line_shapes(lines, state))
    nearest = np.rint(lines.wavenumber / step).astype(int)
    offset = lines.wavenumber / step - nearest
    pole = offset + shift + 1j * lorentz
    core = min(_round_up(np.max(5 * np.abs(pole) + 7 * doppler) + 1, per_octave=2), reach - 1)
    anchor = nearest - nearest[0]
    total = _wings(anchor, strength, pole, doppler, core, reach)

    distance = np.arange(-core, core + 1)
    batch = max(CORE_BATCH // len(distance), 1)
    for first in range(0, len(lines), batch):
        rows = np.s_[first : first + batch, None]
        profile = _voigt(distance - pole.real[rows], doppler[rows], lorentz[rows])
        places = anchor[rows] + reach + distance
        np.add.at(total, places.ravel(), (strength[rows] * profile).ravel())
    # The cut-off falls between grid points: the last point counts for the part of its cell inside.
    for side in (-1, 1):
        end = voigt_profile(side * reach - pole.real, doppler, lorentz)
        np.add.at(total, anchor + reach + side * reach, strength * end * (0.5 + side * offset))

    origin = nearest[0] - reach
    low, high = max(origin, grid.start), min(origin + len(total), grid.stop)
    result[low - grid.start : high - grid.start] = total[low - origin : high - origin]
    return result


def _voigt(distance: np.ndarray, doppler: np.ndarray, lorentz: np.ndarray) -> np.ndarray:
    """Return ``(lines, points)`` of Voigt profiles, whose widths are ``(lines, 1)``."""
    # Seen from 20 deviations away, a Gaussian is two spikes at plus and minus one, to 1 in 10^4.
    square = distance**2 + (lorentz**2 + doppler**2)
    near = np.nonzero(square < 400 * doppler**2)
    with np.errstate(invalid="ignore", divide="ignore"):  # only among the near points
        profile = lorentz / np.pi * square / (square**2 - (2 * doppler * distance) ** 2)
    profile[near] = voigt_profile(distance[near], doppler[near[0], 0], lorentz[near[0], 0])
    return profile


def _wings(
    anchor: np.ndarray,
    strength: np.ndarray,
    pole: np.ndarray,
    doppler: np.ndarray,
    core: int,
    reach: int,
) -> np.ndarray:
    """Add up the lines beyond their cores, from ``reach`` before the first to after the last.

    With Z standard normal, the profile at distance x is Im E[1 / (x - pole - doppler Z)] / pi,
    which is the sum over m of Im E[(pole + doppler Z)^m] / (pi x^(m + 1)).
    """
    length = anchor[-1] + 2 * reach + 1
    if core == reach - 1:
        return np.zeros(length)
    size = fft.next_fast_len(int(length), real=True)
    spectrum = np.zeros(size // 2 + 1, dtype=complex)
    previous, moment = np.ones_like(pole), pole
    for order, kernel in enumerate(_wing_kernels(core, reach, size), start=1):
        spectrum += kernel * fft.rfft(np.bincount(anchor, strength * moment.imag, size))
        previous, moment = moment, pole * moment + order * doppler**2 * previous
    # Rounding in the transforms leaves values of either sign where there should be none.
    return np.maximum(fft.irfft(spectrum, size)[:length], 0)


@lru_cache(maxsize=8)
def _wing_kernels(core: int, reach: int, size: int) -> np.ndarray:
    distance = np.arange(-reach, reach + 1)
    in_wing = (np.abs(distance) > core) & (np.abs(distance) < reach)
    inverse = np.divide(1, distance, out=np.zeros(len(distance)), where=in_wing)
    powers = np.cumprod(np.tile(inverse, (WING_TERMS + 1, 1)), axis=0)[1:]
    return fft.rfft(powers / np.pi, size)


def _round_up(value: float, per_octave: int) -> int:
    """Round up to one of a few sizes per doubling, so that similar states share their kernels."""
    return ceil(2 ** (ceil(log2(value) * per_octave) / per_octave))
