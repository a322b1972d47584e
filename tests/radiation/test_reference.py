"""The line-by-line reference against two other codes, a direct sum, and exact identities.

band_means.json holds results of HAPI 1.3.0.0 and radis 0.17.1 for the shipped lines, with Voigt
profiles cut at 25 cm-1 on a grid of 0.002 cm-1.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import voigt_profile

from scimlab import data
from scimlab import radiation as rad
from scimlab.radiation.absorption import line_shapes, resolving_step
from scimlab.radiation.grid import Grid

CASES = json.loads(Path(__file__).with_name("band_means.json").read_text())
PLUME = np.array(CASES["co_plume"]["segments"])
EDGES = [2100, 2125, 2150]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    ("peer", "radiance", "transmissivity"), [("hapi", 5e-4, 5e-5), ("radis", 3e-3, 5e-4)]
)
def test_band_means_match_other_codes(name, peer, radiance, transmissivity):
    case = CASES[name]
    seen = rad.line_by_line(case["segments"], case["edges"], lines=data.path(case["lines"]))
    np.testing.assert_allclose(seen.radiance, case[peer]["radiance"], rtol=radiance)
    np.testing.assert_allclose(
        seen.transmissivity, case[peer]["transmissivity"], atol=transmissivity, rtol=0
    )


@pytest.mark.parametrize("state", [(296, 1, 0.01), (2500, 0.02, 1), (250, 1e-3, 0), (300, 50, 0.5)])
def test_fast_wings_equal_a_direct_sum_of_voigt_profiles(state):
    lines = rad.load_lines().between(2140, 2150)
    wavenumber, sigma = rad.cross_section(state, (2130, 2160), lines=lines)
    shapes = line_shapes(lines, np.array(state))
    distance = wavenumber[:, None] - lines.wavenumber - shapes.shift
    direct = voigt_profile(distance, shapes.doppler, shapes.lorentz) @ shapes.strength
    # The series is at its worst where it starts, just outside the core.
    np.testing.assert_allclose(sigma, direct, rtol=5e-4)


def test_one_thin_line_absorbs_its_strength_less_the_cut_wings():
    line = rad.load_lines().select(slice(300, 301))
    segment = [296, 1, 1e-6, 1e-3]
    edges = line.wavenumber[0] + np.array([-40, -30, 30, 40])
    seen = rad.line_by_line([segment], edges, lines=line)
    area = line.strength[0] * 2 / np.pi * np.arctan(25 / line.air_width[0])
    wanted = area * rad.absorber_amount(segment) * rad.planck(line.wavenumber[0], 296) / 60
    np.testing.assert_allclose(seen.radiance, [0, wanted, 0], rtol=1e-4)


@pytest.mark.parametrize(
    "segment", [(296, 1e-5, 1, 1e6), (2500, 0.05, 1, 100), (300, 40, 0.01, 1), (296, 1, 1, 1e3)]
)
def test_the_default_step_has_converged(segment):
    step = resolving_step(rad.load_lines(), np.array([segment])[:, :3]) / 3
    coarse, fine = (rad.line_by_line([segment], EDGES, step=s).radiance for s in (None, step))
    np.testing.assert_allclose(coarse, fine, rtol=2e-4)


def test_an_isothermal_column_obeys_kirchhoffs_law():
    seen = rad.spectrum([[900, 1, 0.05, 20], [900, 0.5, 0.01, 70]], (2100, 2125))
    wanted = rad.planck(seen.wavenumber, 900) * (1 - seen.transmissivity)
    np.testing.assert_allclose(seen.radiance, wanted, rtol=1e-10)


def test_splitting_segments_changes_nothing():
    halves = np.repeat(PLUME * [1, 1, 1, 0.5], 2, axis=0)
    np.testing.assert_allclose(
        rad.line_by_line(halves, EDGES), rad.line_by_line(PLUME, EDGES), rtol=1e-12
    )


def test_reversing_keeps_transmissivity_and_changes_radiance():
    both = rad.line_by_line([PLUME, PLUME[::-1]], EDGES)
    np.testing.assert_allclose(*both.transmissivity, rtol=1e-12)
    assert (both.radiance[1] > 1.2 * both.radiance[0]).all()


def test_band_means_do_not_depend_on_the_other_bands_or_on_the_grids_pieces():
    uneven = np.array([2100, 2107.4237, 2107.43, 2125])
    parts = rad.line_by_line(PLUME, uneven, step=0.005).radiance
    wide = rad.line_by_line(PLUME, [1460, 2100, 2125, 2900], step=0.005).radiance
    assert parts @ np.diff(uneven) / 25 == pytest.approx(wide[1], rel=1e-5)


def test_band_means_are_exact_for_a_cubic():
    edges = np.array([10.013, 10.5, 10.52, 11.0])
    grid = Grid.covering(*edges[[0, -1]], 0.1)
    cubic = np.polynomial.Polynomial([1, -2, 3, 4])
    wanted = np.diff(cubic.integ()(edges)) / np.diff(edges)
    np.testing.assert_allclose(grid.band_means(cubic(grid.wavenumbers), edges), wanted, rtol=1e-11)


def test_no_gas_or_no_lines_is_clear_and_dark():
    for segment, edges in [([900, 1, 0, 5], EDGES), ([900, 1, 1, 0], EDGES), (PLUME[2], [50, 90])]:
        seen = rad.line_by_line([segment], edges)
        assert (seen.transmissivity == 1).all() and (seen.radiance == 0).all()


def test_planck_integrates_to_the_stefan_boltzmann_law():
    total = np.pi * quad(rad.planck, 0, 3e4, args=(1000,))[0]
    assert total == pytest.approx(5.670374419e-8 * 1000**4, rel=1e-8)


@pytest.mark.parametrize(
    ("segments", "edges", "options", "message"),
    [
        ([PLUME[0], [25, 1, 0.1, 1]], EDGES, {}, r"temperature in segments\[1\] .*3000 K, got 25"),
        ([[300, 101325, 0.1, 1]], EDGES, {}, "pressure .* got 101325"),
        ([[300, 0, 0.1, 1]], EDGES, {}, "pressure"),
        ([[300, 1, 5, 1]], EDGES, {}, "mole fraction .* got 5"),
        ([[300, 1, 0.1, -1]], EDGES, {}, "length"),
        ([[300, 1, np.nan, 1]], EDGES, {}, "segments must be finite"),
        ([300, 1, 0.1, 1], EDGES, {}, r"segments must have shape .* got \(4,\)"),
        (np.empty((0, 4)), EDGES, {}, "segments must have shape"),
        (PLUME, [2150, 2100], {}, "band_edges must be two or more rising"),
        (PLUME, [2100], {}, "band_edges"),
        (PLUME, EDGES, {"step": 0.1}, "step must be at most"),
        (PLUME, EDGES, {"step": 0}, "step must be from"),
        (PLUME, [1, 1e5], {"step": 1e-4}, "fewer bands"),
        (PLUME, EDGES, {"lines": 5}, "lines must be the path"),
    ],
)
def test_bad_input_is_named(segments, edges, options, message):
    with pytest.raises(ValueError, match=message):
        rad.line_by_line(segments, edges, **options)
