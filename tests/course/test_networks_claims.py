"""What the prose of 01-neural-networks says about its figures."""

import numpy as np

from scimlab.data import triangle
from scimlab.nets import tiny

X, Y = triangle.points()


def test_baseline_and_random_search():
    tries = np.random.default_rng(0).normal(size=(20_000, 13))
    assert Y.mean() == 0.77
    assert tiny.accuracy(X, Y, tries, tiny.identity, tiny.step).max() == 0.83
    assert tiny.accuracy(X, Y, tries, tiny.step, tiny.step).max() < 1


def test_the_lucky_random_network():
    w = np.random.default_rng(843).normal(size=13)
    assert (tiny.forward(X, w, tiny.step, tiny.step) == Y).sum() == 161
    assert Y.sum() == 154


def test_range_of_the_output_bias():
    def works(bias):
        w = [0.5, -1, 0, 0.5, 0, -1, -4, 1, 1, bias, 1, 1, 1]
        return tiny.accuracy(X, Y, w, tiny.step, tiny.step) == 1

    assert [works(bias) for bias in (-1.01, -1, -0.01, 0)] == [False, True, True, False]


def test_best_step_of_finite_differences():
    w = np.random.default_rng(0).normal(size=13)

    def error(h):
        rise = tiny.loss(X, Y, w + h * np.eye(13)) - tiny.loss(X, Y, w - h * np.eye(13))
        return np.abs(rise / (2 * h) - tiny.gradient(X, Y, w)).max()

    assert 95 < error(1e-2) / error(1e-3) < 105
    assert error(1e-5) < min(error(1e-3), error(1e-8), error(1e-13))


def test_how_descent_fails():
    starts = np.array([np.random.default_rng(seed).normal(size=13) for seed in range(40)])
    small, large = (tiny.descend(X, Y, k * starts, eta=5, steps=2000)[-1] for k in (1, 5))
    solved = [(tiny.accuracy(X, Y, ends) == 1).sum() for ends in (small, large)]
    assert tiny.accuracy(X, Y, small[0]) == 1
    assert solved[1] < 10 < 30 < solved[0] < 40
    assert 3 < np.sqrt(np.mean(small**2)) < 10  # they end nearer size 5 than size 1
    fires = tiny.layers(X, small[tiny.loss(X, Y, small).argmax()], tiny.step)[0]
    assert (np.ptp(fires, axis=0) == 0).sum() == 1  # one line misses the data
    by_loss = tiny.loss(X, Y, small), tiny.loss(X, Y, large)
    assert (by_loss[0].argmin(), by_loss[1].argmax()) == (4, 0)
    assert by_loss[0][33] == by_loss[0].max()
    saturated = large[tiny.loss(X, Y, large).argmax()]
    assert tiny.forward(X, saturated).max() < 0.01
