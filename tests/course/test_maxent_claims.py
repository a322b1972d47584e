"""What the prose of 05-max-entropy says about results that its cells do not spell out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import entr

from scimlab import maxent
from scimlab.checks import surrogate_dynamics
from scimlab.checks.core.show import NotPassed
from scimlab.dynamics import integrate, lorenz
from scimlab.maxent import FRICTION, MaxEntDynamics, MaxEntRegressor, PolynomialSINDy, textbook
from scimlab.maxent import relative_error as error

LINE, BOX = maxent.grid([(0, 6)], 7), [(-1, 1), (-1, 1)]


def hill(p):
    return np.exp(-8 * np.sum((p - [0.2, -0.1]) ** 2, axis=1))


def test_the_best_die_is_geometric_and_beats_the_straight_line():
    faces = np.arange(1.0, 7.0)
    best, line = maxent.basis([[4.5]], faces[:, None], 0)[0], 1 / 6 + (faces - 3.5) / 17.5
    assert_allclose(np.diff(np.log(best)), 0.371, atol=1e-4)
    assert_allclose([line.sum(), line @ faces], [1, 4.5])
    assert entr(line).sum() < entr(best).sum()


def test_the_middle_node_passes_one_half_near_beta_08():
    assert maxent.basis([[3]], LINE, 0.7)[0, 3] < 0.5 < maxent.basis([[3]], LINE, 0.8)[0, 3]
    assert_allclose(maxent.basis([[3]], LINE, 0), 1 / 7)


def test_plain_newton_fails_only_at_beta_8():
    x = np.array([2.2])
    easy, middling, hard = (textbook.plain_newton(x, LINE, beta) for beta in (2, 4, 8))
    assert max(easy[-1], middling[-1]) < 1e-14
    assert np.isnan(hard[-1])
    assert hard[0] == pytest.approx(0.2, abs=0.01)
    assert min(hard[1], hard[np.isfinite(hard)][-1]) > hard[0]


def test_the_penalty_on_the_hill():
    points, mesh = np.random.default_rng(0).uniform(-1, 1, (120, 2)), maxent.grid(BOX, 61)
    values = maxent.add_noise(hill(points), 0.1)

    def fitted(alpha, level=0):
        return MaxEntRegressor(9, gamma=1, alpha=alpha, bounds=BOX).fit(points, values + level)

    models = [fitted(alpha) for alpha in (0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)]
    true_errors = [error(model.predict(mesh), hill(mesh)) for model in models]
    assert true_errors[0] > 1
    assert np.argmin(true_errors) == 3
    assert true_errors[3] == pytest.approx(0.04, abs=0.005)
    automatic = MaxEntRegressor(bounds=BOX).fit(points, values)
    assert true_errors[3] < error(automatic.predict(mesh), hill(mesh)) < 0.15
    assert (np.diff([error(model.predict(points), values) for model in models]) > 0).all()
    assert 18 <= np.count_nonzero(models[3].coef_) <= 24
    assert np.count_nonzero(fitted(1e-4, level=10).coef_) > 70
    design = maxent.basis(points, maxent.grid(BOX, 9), beta=16)
    assert np.linalg.norm(design, 2) ** 2 / len(points) < 2 / 40  # so steps of 40 converge


def test_just_outside_the_data_is_good_and_far_outside_is_poor():
    def rolling(p):
        return np.sin(2 * p[:, 0]) + np.cos(3 * p[:, 1])

    central = np.random.default_rng(1).uniform(-0.5, 0.5, (40, 2))
    queries = np.array([[0.0, 0.0], [0.55, 0.35], [-0.85, -0.85]])
    on_data = MaxEntRegressor(central, gamma=1, alpha=0).fit(central, rolling(central))
    assert on_data.contains(queries).tolist() == [True, False, False]
    model = MaxEntRegressor(6, gamma=1, alpha=1e-7, bounds=BOX).fit(central, rolling(central))
    misses = np.abs(model.predict(queries) - rolling(queries))
    assert misses[:2].max() < 0.02
    assert misses[2] > 1


def test_sindy_beats_square_grids_but_damps_the_small_loops():
    sample, (fresh, truth) = FRICTION.sample(200, noise=0.01), FRICTION.sample(2000, seed=99)
    sindy = PolynomialSINDy().fit(*sample)
    for count in range(2, 15):
        square = MaxEntDynamics(count, gamma=1, alpha=1e-5, bounds=FRICTION.bounds).fit(*sample)
        assert error(square.predict(fresh), truth) > error(sindy.predict(fresh), truth)
    true, learned = (
        integrate(field, [1.7, 0], 100, 0.3, tolerance=1e-6)[-25:, 1]
        for field in (FRICTION.field, sindy.predict)
    )
    assert np.ptp(learned) < np.ptp(true) / 10
    ours = MaxEntDynamics(bounds=FRICTION.bounds).fit(*sample).simulate([1.7, 0], 100, 0.3)
    assert np.ptp(true) < np.ptp(ours.states[-25:, 1]) < 3 * np.ptp(true)


def test_a_grid_that_suits_only_the_lessons_belt_already_fails_in_the_notebook():
    def learn(states, rates, bounds, seed):
        return MaxEntDynamics((2, 11), gamma=1, alpha=1e-5, bounds=bounds).fit(states, rates)

    with pytest.raises(NotPassed, match="wrong"):
        surrogate_dynamics.check("maxent-friction", learn)


def test_sindy_is_twice_as_accurate_on_van_der_pol():
    system = maxent.VAN_DER_POL
    sample, (fresh, truth) = system.sample(40, noise=0.01), system.sample(2000, seed=99)
    ours, sindy = MaxEntDynamics(bounds=system.bounds).fit(*sample), PolynomialSINDy().fit(*sample)
    assert 1.7 < error(ours.predict(fresh), truth) / error(sindy.predict(fresh), truth) < 2.5
    assert np.count_nonzero(sindy.coef_) == 4


def test_more_nodes_do_worse_on_noisy_lorenz():
    path = integrate(lorenz, [-8, 7, 27], 1000, 0.02, tolerance=1e-9)
    seen, unseen, bounds = path[:500:5], path[500:], [(-30, 30), (-40, 40), (0, 60)]
    noisy = maxent.add_noise(lorenz(seen), 0.01)
    models = [
        MaxEntDynamics(nodes, gamma=1, alpha=alpha, bounds=bounds).fit(seen, noisy)
        for nodes, alpha in [(2, 0), (5, "auto"), (5, 0)]
    ]
    eight, penalised, free = (error(model.predict(unseen), lorenz(unseen)) for model in models)
    assert eight < 0.01 < penalised < 0.1 < 1 < free
