"""Checks for 06-radiation/1-hot-gas."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scimlab.checks import Case, Checklist, Mistake, Wrong, as_array, calling
from scimlab.plots.mistakes import expected_and_yours
from scimlab.radiation import quadrature

check = Checklist()


def _cross_sections(case: Case, *shape: int) -> np.ndarray:
    return 1e-20 * case.rng().lognormal(0, 1.3, shape)


def _amounts(case: Case, count: int) -> np.ndarray:
    return 1e19 * case.rng().uniform(0.3, 3, count)


def _band_means(sigma: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.exp(-np.outer(amounts, sigma)).mean(axis=1)


check.compare(
    "radiation-band-mean",
    "band_transmissivity",
    inputs=lambda case: (_cross_sections(case, 40), _amounts(case, 4 + case.number)),
    truth=_band_means,
    what="your transmissivity",
    mistakes=[
        Mistake(
            "grey",
            "You average the cross-section and then take the exponential. Light at each "
            "wavenumber meets its own cross-section, so the mean must come last.",
            lambda sigma, amounts: np.exp(-amounts * sigma.mean()),
        ),
        Mistake(
            "absorbed",
            "That is the share that is absorbed. Return the share that gets through.",
            lambda sigma, amounts: 1 - _band_means(sigma, amounts),
        ),
        Mistake(
            "sum",
            "You add over the band. A share cannot exceed 1: take the mean.",
            lambda sigma, amounts: len(sigma) * _band_means(sigma, amounts),
        ),
        Mistake(
            "gain",
            "More light comes out than went in. Look at the sign of the exponent.",
            lambda sigma, amounts: _band_means(-sigma, amounts),
        ),
        Mistake(
            "wrong-axis",
            "You average over the amounts. Average over the wavenumbers, for each amount.",
            lambda sigma, amounts: _band_means(amounts, sigma),
        ),
    ],
)


def _depths(sigma: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.einsum("s...,s->s...", sigma, amounts)


def _ahead(depths: np.ndarray) -> np.ndarray:
    return depths[::-1].cumsum(axis=0)[::-1]


def _paths(sigma: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.exp(-_ahead(_depths(sigma, amounts)))


def _column(case: Case) -> tuple[np.ndarray, np.ndarray]:
    # The last case is square, where a product along the wrong axis does not crash.
    segments, points = ((3, 7), (5, 4), (6, 6))[case.number]
    return _cross_sections(case, segments, points), _amounts(case, segments)


check.compare(
    "radiation-paths",
    "to_observer",
    inputs=_column,
    truth=_paths,
    what="your tau",
    mistakes=[
        Mistake(
            "from-far-end",
            "Your sums start at the far end. The observer is after the last segment, so row s "
            "takes in segment s and those that follow it.",
            lambda *column: np.exp(-_depths(*column).cumsum(axis=0)),
        ),
        Mistake(
            "upside-down",
            "Your rows are in reverse order. Row 0 is the path through the whole column.",
            lambda *column: _paths(*column)[::-1],
        ),
        Mistake(
            "own-segment-only",
            "Each of your rows holds one segment alone. Its light must also cross those in front.",
            lambda *column: np.exp(-_depths(*column)),
        ),
        Mistake(
            "without-own-segment",
            "Your row s leaves out segment s. The path starts at that segment's far side.",
            lambda *column: _paths(*column) * np.exp(_depths(*column)),
        ),
        Mistake(
            "depth",
            "Those are the optical depths. Turn them into shares of the light.",
            lambda *column: _ahead(_depths(*column)),
        ),
    ],
)


def _glowing_column(case: Case) -> tuple[np.ndarray, np.ndarray]:
    tau = _paths(*_column(case))
    return case.rng().uniform(1, 17, tau.shape), tau


def _nearer(tau: np.ndarray, last: float = 1) -> np.ndarray:
    return np.vstack([tau[1:], np.full_like(tau[0], last)])


check.compare(
    "radiation-column-sum",
    "column_sum",
    inputs=_glowing_column,
    truth=lambda sources, tau: (sources * (_nearer(tau) - tau)).sum(axis=0),
    what="your radiance",
    mistakes=[
        Mistake(
            "no-last-segment",
            "The segment next to the observer is missing. In front of it, tau is 1.",
            lambda sources, tau: (sources[:-1] * np.diff(tau, axis=0)).sum(axis=0),
        ),
        Mistake(
            "opaque-end",
            "You take tau to be 0 after the last segment. No gas is left there, so it is 1.",
            lambda sources, tau: (sources * (_nearer(tau, 0) - tau)).sum(axis=0),
        ),
        Mistake(
            "wrapped",
            "After the last segment your tau wraps round to the first row. It should be 1 there.",
            lambda sources, tau: (sources * (np.roll(tau, -1, axis=0) - tau)).sum(axis=0),
        ),
        Mistake(
            "counted-again",
            "1 − tau is what a segment and all those in front absorb together. A segment glows "
            "only with its own part: a difference of two rows of tau.",
            lambda sources, tau: (sources * (1 - tau)).sum(axis=0),
        ),
        Mistake(
            "no-absorption",
            "Each segment's glow arrives undimmed. It must cross the segments in front.",
            lambda sources, tau: (sources * (1 - tau / _nearer(tau))).sum(axis=0),
        ),
    ],
)


def _bands_and_nodes(case: Case) -> tuple[np.ndarray, np.ndarray]:
    return _cross_sections(case, 2 + case.number, 1000), quadrature(7 + case.number)[0]


def _at_ranks(k: np.ndarray, values: np.ndarray, g: np.ndarray) -> bool:
    """Say whether k lies among the neighbours of rank g, as by any rule for a quantile."""
    count = values.shape[1]
    near = values[:, np.clip((g * count).astype(int)[:, None] + np.arange(-2, 3), 0, count - 1)]
    return bool(((k >= near.min(-1) * (1 - 1e-6)) & (k <= near.max(-1) * (1 + 1e-6))).all())


def _judge_quantiles(got: Any, case: Case) -> None:
    sigma, g = _bands_and_nodes(case)
    k, ordered = as_array(got, (len(sigma), len(g)), "your k"), np.sort(sigma)
    if _at_ranks(k, ordered, g):
        return
    even = (np.arange(len(g)) + 0.5) / len(g), np.linspace(0, 1, len(g))
    usual = [
        ("unsorted", "You read the values where they lie in the spectrum. Sort first.", sigma, g),
        (
            "descending",
            "Your k falls with g. It should start at the smallest value.",
            ordered,
            1 - g,
        ),
        ("wrong-axis", "You sort across the bands. Sort within each.", np.sort(sigma, axis=0), g),
        ("per-cent", "You read g as a percentage. It is a share, from 0 to 1.", ordered, g / 100),
        *[
            ("even-nodes", "Your nodes are evenly spaced. Use the given g.", ordered, e)
            for e in even
        ],
    ]
    expected = np.quantile(sigma, g, axis=1).T
    found = next((u[:2] for u in usual if _at_ranks(k, *u[2:])), None) or (
        "values",
        "Your k is not the value below which a share g of that band's cross-sections lie.",
    )
    raise Wrong(*found, lambda: expected_and_yours(expected[0], k[0]))


check.add(
    "radiation-k-distribution",
    "k_distribution",
    probe=calling(_bands_and_nodes),
    judge=_judge_quantiles,
    off_limits=["numpy.quantile", "numpy.percentile", "numpy.nanquantile", "numpy.nanpercentile"],
)


def _banded_column(case: Case) -> tuple[np.ndarray, ...]:
    segments, classes, points = ((4, 3, 6), (5, 2, 8), (3, 3, 3))[case.number]
    k = np.sort(_cross_sections(case, segments, classes, points))
    return k, _amounts(case, segments) / 4, quadrature(points)[1]


def _class_paths(k: np.ndarray, amounts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _paths(k, amounts) @ weights


def _combined(how: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda *column: how(_class_paths(*column), axis=1)


check.compare(
    "radiation-band-paths",
    "band_to_observer",
    inputs=_banded_column,
    truth=_combined(np.prod),
    what="your tau",
    off_limits=["scimlab.radiation.band_profile"],
    mistakes=[
        Mistake(
            "classes-merged",
            "You combine the classes before the sum over g, as if their lines lay on top of each "
            "other. Give each class its own sum, and multiply afterwards.",
            lambda k, amounts, weights: _class_paths(k.sum(axis=1), amounts, weights),
        ),
        Mistake(
            "segments-multiplied",
            "You average each segment over g and then multiply the segments. That forgets that "
            "their lines coincide. Add the depths along the path first, at each g.",
            lambda k, amounts, weights: np.exp(
                _ahead(np.log(np.exp(-_depths(k, amounts)) @ weights).sum(axis=1))
            ),
        ),
        Mistake(
            "no-weights",
            "You take a plain mean over g. The nodes are crowded near 1, so they need `weights`.",
            lambda k, amounts, weights: _paths(k, amounts).mean(axis=2).prod(axis=1),
        ),
        Mistake(
            "from-far-end",
            "Your sums start at the far end. Entry s takes in segment s and those that follow it.",
            lambda k, amounts, weights: _class_paths(k[::-1], amounts[::-1], weights).prod(1)[::-1],
        ),
        *(
            Mistake(
                "classes-added",
                "You add or average the classes. Light must get through all of them: multiply.",
                _combined(how),
            )
            for how in (np.sum, np.mean)
        ),
    ],
)
