"""The line-by-line reference: radiative transfer at every wavenumber of a fine grid.

The gas is in local equilibrium and diluted in air. Nothing shines from behind the column, and
there is no scattering, continuum or line mixing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scimlab.radiation.absorption import cross_section_on, resolving_step
from scimlab.radiation.gas import Profile, absorber_amount, checked_columns, checked_states, planck
from scimlab.radiation.grid import CUTOFF, Grid, checked_edges
from scimlab.radiation.lines import LineList, Lines, load_lines
from scimlab.validation import finite_array

COARSEST = 4  # times the default step


class Spectrum(NamedTuple):
    """A column seen at full resolution: three ``(points,)`` arrays, in the units of `Profile`."""

    wavenumber: np.ndarray
    transmissivity: np.ndarray
    radiance: np.ndarray


def line_by_line(
    segments: ArrayLike, band_edges: ArrayLike, *, lines: Lines = None, step: float | None = None
) -> Profile:
    """Return the band means of a column's transmissivity and radiance.

    Parameters
    ----------
    segments : (count, 4) or (..., count, 4)
        Rows of temperature in K, pressure in atm, mole fraction and length in cm, far end first.
    band_edges : (bands + 1,)
        Rising wavenumbers in cm-1.
    lines
        The path of a HITRAN ``.par`` file, or what `load_lines` made of one. CO by default.
    step
        The grid's step in cm-1. By default it is chosen to resolve the narrowest line.

    Returns
    -------
    Profile
        ``.transmissivity``, and ``.radiance`` in W m-2 sr-1 (cm-1)-1, each ``(..., bands)``.

    Examples
    --------
    >>> seen = line_by_line([[1500, 1, 0.05, 20]], [2100, 2125, 2150])
    >>> seen.transmissivity.round(3), seen.radiance.round(3)
    (array([0.944, 0.951]), array([0.954, 0.836]))
    """
    columns, edges, lines = checked_columns(segments), checked_edges(band_edges), load_lines(lines)
    means = np.zeros((*columns.shape[:-2], 2, len(edges) - 1))
    for index in np.ndindex(columns.shape[:-2]):
        for piece in grid_for(lines, columns[index][:, :3], edges, step).pieces():
            means[index] += piece.band_means(_transfer(piece, lines, columns[index]), edges)
    absorptance, radiance = np.moveaxis(means, -2, 0)
    return Profile(np.clip(1 - absorptance, 0, 1), np.maximum(radiance, 0))


def spectrum(
    segments: ArrayLike, window: ArrayLike, *, lines: Lines = None, step: float | None = None
) -> Spectrum:
    """Return one column at every grid point in ``window``, (low, high) in cm-1.

    The other arguments are those of `line_by_line`.
    """
    column = checked_columns(finite_array("segments", segments, ("count", 4)))
    edges, lines = checked_edges(finite_array("window", window, (2,))), load_lines(lines)
    grid = grid_for(lines, column[:, :3], edges, step)
    absorptance, radiance = np.hstack([_transfer(piece, lines, column) for piece in grid.pieces()])
    keep = inside(grid, *edges)
    return Spectrum(grid.wavenumbers[keep], 1 - absorptance[keep], radiance[keep])


def cross_section(
    states: ArrayLike, window: ArrayLike, *, lines: Lines = None, step: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return wavenumbers ``(points,)`` in cm-1 and cross-sections ``(..., points)`` in cm2.

    ``states`` is ``(..., 3)``: K, atm, mole fraction. ``window`` is (low, high) in cm-1.

    >>> wavenumber, sigma = cross_section([296, 1, 0.01], (2150, 2200))
    >>> print(f"{sigma.max():.1e} cm2 at {wavenumber[sigma.argmax()]:.0f} cm-1")
    2.4e-18 cm2 at 2173 cm-1
    """
    states, lines = checked_states(states), load_lines(lines)
    edges = checked_edges(finite_array("window", window, (2,)))
    grid = grid_for(lines, states.reshape(-1, 3), edges, step)
    sigma = np.empty((*states.shape[:-1], len(grid)))
    for index in np.ndindex(states.shape[:-1]):
        sigma[index] = np.hstack([cross_section_on(p, lines, states[index]) for p in grid.pieces()])
    keep = inside(grid, *edges)
    return grid.wavenumbers[keep], sigma[..., keep]


def grid_for(lines: LineList, states: np.ndarray, edges: np.ndarray, step: float | None) -> Grid:
    """Return a grid over the bands, with the given step or one that suits all the states."""
    fine = resolving_step(lines.between(edges[0] - CUTOFF, edges[-1] + CUTOFF), states)
    grid = Grid.covering(edges[0], edges[-1], fine if step is None else step)
    if grid.step > COARSEST * fine:
        raise ValueError(
            f"step must be at most {COARSEST * fine:.3g} cm-1, or lines fall between the points "
            f"of the grid, got {step:g}"
        )
    return grid


def inside(grid: Grid, low: float, high: float) -> slice:
    """Return the grid points from ``low`` up to, but without, ``high``."""
    return slice(*np.ceil(np.array([low, high]) / grid.step - grid.start - 1e-6).astype(int))


def _transfer(grid: Grid, lines: LineList, column: np.ndarray) -> np.ndarray:
    """Return absorptance and radiance, ``(2, points)``, by following the light to the observer."""
    wavenumbers = grid.wavenumbers
    absorptance, radiance = result = np.zeros((2, len(grid)))
    for segment, amount in zip(column, absorber_amount(column), strict=True):
        # Kirchhoff's law: a segment adds the same share of its own glow as it takes from the beam.
        share = -np.expm1(-amount * cross_section_on(grid, lines, segment[:3]))
        radiance += share * (planck(wavenumbers, segment[0]) - radiance)
        absorptance += share * (1 - absorptance)
    return result
