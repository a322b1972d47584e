"""The column sum against loops and finite differences, and the band model against the reference."""

import numpy as np
import pytest

from scimlab import radiation as rad

MODEL = rad.BandModel([2100, 2125, 2150])
PLUME = rad.plume_columns(1)[0]


def random_parts(segments, seed=0):
    rng = np.random.default_rng(seed)
    k = rng.uniform(0, 2e-20, (2, segments, 2, 3, 4))
    amounts = rng.uniform(0, 1e20 / segments, (2, segments))
    return k, amounts, rng.uniform(1, 5, (2, segments, 2)), rad.quadrature(4)[1]


@pytest.mark.parametrize("segments", [1, 5, 130])
def test_column_sum_equals_the_formula_in_loops(segments):
    k, amounts, sources, weights = random_parts(segments)
    transmissivity, radiance = rad.band_profile(k, amounts, sources, weights)
    for column, band in np.ndindex(2, 2):
        tau = [
            np.prod(
                [weights @ np.exp(-amounts[column, s:] @ k[column, s:, band, c]) for c in range(3)]
            )
            for s in range(segments + 1)
        ]
        assert transmissivity[column, band] == pytest.approx(tau[0])
        assert radiance[column, band] == pytest.approx(sources[column, :, band] @ np.diff(tau))


@pytest.mark.parametrize("segments", [3, 130])
def test_keras_gives_the_same_sum_and_its_true_gradient(segments):
    from scimlab.nets.backend import keras, tf

    k, *rest = random_parts(segments)
    direction = random_parts(segments, seed=1)[0]
    variable = tf.Variable(k)
    with tf.GradientTape() as tape:
        radiance = rad.band_profile(1 * variable, *map(tf.constant, rest), ops=keras.ops)[1]
    np.testing.assert_allclose(radiance, rad.band_profile(k, *rest)[1], rtol=1e-12)
    up, down = (rad.band_profile(k + h * direction, *rest)[1].sum() for h in (1e-5, -1e-5))
    slope = np.sum(tape.gradient(radiance, variable) * direction)
    assert slope == pytest.approx((up - down) / 2e-5, rel=1e-7)


def test_single_precision_keeps_a_very_thin_gas():
    k, amounts, sources, weights = random_parts(4)
    thin = k, 1e-9 * amounts, sources, weights
    single = rad.band_profile(*(part.astype("float32") for part in thin))[1]
    np.testing.assert_allclose(single, rad.band_profile(*thin)[1], rtol=1e-5)


@pytest.mark.parametrize("points", [2, 10, 16])
def test_weights_sum_to_one(points):
    g, weights = rad.quadrature(points)
    assert weights.sum() == pytest.approx(1) and (np.diff([0, *g, 1]) > 0).all()


def test_an_isothermal_column_obeys_kirchhoffs_law():
    seen = MODEL.profile([[900, 1, 0.05, 20], [900, 0.5, 0.01, 70]])
    wanted = rad.planck(MODEL.band_centres, 900) * (1 - seen.transmissivity)
    np.testing.assert_allclose(seen.radiance, wanted, rtol=1e-12)


def test_splitting_changes_nothing_and_reversing_changes_only_radiance():
    whole, backwards = MODEL.profile(PLUME), MODEL.profile(PLUME[::-1])
    halves = MODEL.profile(np.repeat(PLUME * [1, 1, 1, 0.5], 2, axis=0))
    np.testing.assert_allclose(halves, whole, rtol=1e-12)
    np.testing.assert_allclose(backwards.transmissivity, whole.transmissivity, rtol=1e-12)
    assert (backwards.radiance > 1.1 * whole.radiance).all()


def test_one_class_is_exact_for_a_uniform_slab_given_enough_points():
    model, slab = rad.BandModel([2100, 2125], class_limits=(), points=200), [[1500, 1, 0.05, 20]]
    absorbed = [1 - seen(slab).transmissivity for seen in (model.profile, model.reference)]
    np.testing.assert_allclose(*absorbed, rtol=1e-3)


def test_fictitious_gases_help_behind_a_cold_path():
    plain, classes = rad.BandModel(class_limits=()), rad.BandModel()
    truth = plain.reference(PLUME).radiance
    errors = [rad.profile_error(m.profile(PLUME).radiance, truth) for m in (plain, classes)]
    assert errors[0] > 3 * errors[1]


def test_an_empty_class_absorbs_nothing():
    spare = rad.BandModel(MODEL.band_edges, class_limits=(1500, 3500, 1e5))
    np.testing.assert_allclose(spare.profile(PLUME[:2]), MODEL.profile(PLUME[:2]), rtol=1e-12)


@pytest.mark.parametrize(
    "options", [{"class_limits": (3500, 1500)}, {"points": 1}, {"band_edges": [2100, 2100.001]}]
)
def test_bad_settings_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rad.BandModel(**options)
