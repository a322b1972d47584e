"""Checks for 01-neural-networks/1-representation."""

from functools import partial
from typing import Any

import numpy as np

from scimlab.checks import Case, Checklist, Mistake, Wrong, as_array, as_number, as_parts, calling
from scimlab.data import triangle
from scimlab.nets import tiny
from scimlab.plots import networks as plots

check = Checklist()

ACTIVATIONS = [(tiny.sigmoid, tiny.sigmoid), (np.tanh, tiny.identity), (tiny.step, tiny.sigmoid)]
BIASES = np.isin(np.arange(13), [0, 3, 6, 9])


def _by_input(w: np.ndarray) -> np.ndarray:
    """Swap between the weights listed unit by unit and listed input by input."""
    return np.append(w[:9].reshape(3, 3).T, w[9:])


def _biases_last(w: np.ndarray) -> np.ndarray:
    """Return the weights that a list with each bias in last place stands for."""
    return np.append(np.roll(w[:9].reshape(3, 3), 1, axis=1), np.roll(w[9:], 1))


def _network(case: Case) -> tuple[Any, ...]:
    rng = case.rng()
    return rng.uniform(-2, 2, (7 + case.number, 2)), rng.normal(size=13), *ACTIVATIONS[case.number]


check.compare(
    "nn-forward",
    "forward",
    inputs=_network,
    truth=tiny.forward,
    off_limits=["scimlab.nets.tiny.forward", "scimlab.nets.tiny.layers"],
    mistakes=[
        Mistake(
            "no-hidden-activation",
            "Your hidden units pass on their weighted sums as they are. Apply `hidden` to them.",
            lambda x, w, hidden, output: tiny.forward(x, w, tiny.identity, output),
        ),
        Mistake(
            "no-output-activation",
            "You return the output unit's weighted sum. Apply `output` to it.",
            lambda x, w, hidden, output: tiny.forward(x, w, hidden, tiny.identity),
        ),
        Mistake(
            "fixed-activation",
            "Your network always uses the sigmoid. Call the functions `hidden` and `output`.",
            lambda x, w, hidden, output: tiny.forward(x, w),
        ),
        Mistake(
            "weight-order",
            "You read the first nine weights input by input. They come unit by unit: "
            "`w[0:3]` all belong to the first hidden unit.",
            lambda x, w, *rest: tiny.forward(x, _by_input(w), *rest),
        ),
        Mistake(
            "no-bias",
            "The biases are missing. Each unit adds its own before its activation.",
            lambda x, w, *rest: tiny.forward(x, w * ~BIASES, *rest),
        ),
        Mistake(
            "no-output-bias",
            "The output unit's bias is missing.",
            lambda x, w, *rest: tiny.forward(x, w * (np.arange(13) != 9), *rest),
        ),
    ],
)


def _labels_and_outputs(case: Case) -> tuple[np.ndarray, np.ndarray]:
    rng, count = case.rng(), 9 + 4 * case.number
    return rng.integers(0, 2, count) * 1.0, rng.random(count)


check.compare(
    "nn-loss",
    "loss",
    inputs=_labels_and_outputs,
    truth=lambda y, y_hat: np.mean((y_hat - y) ** 2),
    mistakes=[
        Mistake(
            "sum",
            "That is the sum of the squared errors. The loss is their average.",
            lambda y, y_hat: np.sum((y_hat - y) ** 2),
        ),
        Mistake(
            "half",
            "Your loss is half the true one. Some books put 1/2 in front; this one does not.",
            lambda y, y_hat: np.mean((y_hat - y) ** 2) / 2,
        ),
        Mistake(
            "square-of-mean",
            "You average first and square afterwards, so errors of opposite sign cancel.",
            lambda y, y_hat: np.mean(y_hat - y) ** 2,
        ),
        Mistake(
            "absolute",
            "That is the average absolute error. Square each error.",
            lambda y, y_hat: np.mean(np.abs(y_hat - y)),
        ),
    ],
)


def _judge_fence(got: Any, x: np.ndarray, y: np.ndarray, corners: np.ndarray | None) -> None:
    """Pass any step network that labels every point correctly; otherwise find the likely cause."""
    w = as_array(got, (13,), "your list of weights")
    sides = triangle.CORNERS if corners is None else corners

    def labels(weights: np.ndarray) -> np.ndarray:
        return tiny.forward(x, weights, tiny.step, tiny.step)

    def works(weights: np.ndarray) -> bool:
        return bool((labels(weights) == y).all())

    def fault(diagnosis: str, message: str) -> Wrong:
        count = f"{int((labels(w) != y).sum())} of {len(y)} points are misclassified. "
        draw = partial(plots.decision, x, y, w, tiny.step, tiny.step, corners)
        return Wrong(diagnosis, count + message, draw)

    def side(k: int) -> str:
        start, end = (f"({p[0]:.3g}, {p[1]:.3g})" for p in (sides[k], sides[(k + 1) % 3]))
        return f"the side from {start} to {end}"

    if works(w):
        return
    if works(w - 1e-9 * np.abs(w[9:]).max() * (np.arange(13) == 9)):
        raise fault(
            "on-threshold",
            "For the circles your output unit's sum is exactly 0, and f(0) = 1 makes them "
            "crosses. Look at the output's bias.",
        )
    if (labels(w) != y).all():
        raise fault("labels-swapped", "The output should be 0 inside the triangle and 1 outside.")
    if works(_by_input(w)) or works(_biases_last(w)):
        raise fault(
            "weight-order",
            "These numbers would work in another order. Give them unit by unit, each bias first.",
        )
    units = w[:9].reshape(3, 3)
    if works(np.append(-units, w[9:])):
        raise fault(
            "all-reversed",
            "Your lines are right, but all three units fire on the side "
            "that your output unit does not expect.",
        )
    for j, k in enumerate(_nearest_sides(units, sides)):
        others = np.arange(13) // 3 != j
        if works(np.where(others, w, -w)):
            raise fault(
                "unit-reversed",
                f"Unit {j + 1} lies along {side(k)}, but fires on the wrong side of it for "
                "your output unit.",
            )
        through_middle = -units[j, 1:] @ (sides[k] + sides[(k + 1) % 3]) / 2
        if works(np.where(np.arange(13) == 3 * j, through_middle, w)):
            raise fault(
                "offset",
                f"The line of unit {j + 1} is parallel to {side(k)}, but in the wrong place. "
                "Its weighted sum should be 0 on that side.",
            )
    patterns = tiny.layers(x, w, tiny.step)[0] @ [1, 2, 4]
    if not set(patterns[y == 0]) & set(patterns[y == 1]):
        raise fault(
            "output-gate",
            "Your lines do part the circles from the crosses. The output unit combines them "
            "wrongly: work out its sum for a circle, and for a cross beyond just one side.",
        )
    raise fault(
        "lines",
        "Some circles and crosses share a region between your lines, so no "
        "output unit can tell them apart. Each side of the triangle needs a line.",
    )


def _nearest_sides(units: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Return for each unit the side that is most nearly parallel to its line."""
    along = np.roll(corners, -1, axis=0) - corners
    return np.abs(units[:, 1:] @ along.T / np.hypot(*along.T)).argmin(axis=1)


check.add(
    "nn-step-weights",
    "step_weights",
    probe=calling(lambda case: ()),
    judge=lambda got, case: _judge_fence(got, *triangle.points(), None),
    varies=False,
)


def _any_corners(case: Case) -> np.ndarray:
    """Odd cases go clockwise, and the last two have an upright and a level side."""
    rng = case.rng()
    if case.number >= 4:
        corners = rng.uniform(0.3, 1, 2) + rng.uniform(1.5, 2.8, 2) * [[0, 0], [1, 0], [0, 1]]
    else:
        angles = (
            rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(3) / 3 + rng.uniform(-0.6, 0.6, 3)
        )
        corners = 2 + rng.uniform(1, 1.8, (3, 1)) * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
    return corners[::-1] if case.number % 2 else corners


def _judge_any_triangle(got: Any, case: Case) -> None:
    corners, rng = _any_corners(case), case.rng()
    on_sides = corners + rng.uniform(0.05, 0.95, (4, 3, 1)) * (np.roll(corners, -1, 0) - corners)
    centre = corners.mean(axis=0)
    hugging = [centre + scale * (on_sides.reshape(-1, 2) - centre) for scale in (0.999, 1.001)]
    x = np.vstack([rng.uniform(0, 4, (126, 2)), *hugging])
    try:
        _judge_fence(got, x, (triangle.beyond_sides(x, corners).max(axis=1) > 0) * 1.0, corners)
    except Wrong as wrong:
        if wrong.verdict.diagnosis != "all-reversed":
            raise
        turning = "clockwise" if case.number % 2 else "anticlockwise"
        message = f"{wrong.verdict.message} These corners run {turning}; both orders must work."
        raise Wrong("orientation", message, wrong.verdict.picture) from None


check.add(
    "nn-any-triangle",
    "triangle_weights",
    probe=calling(lambda case: (_any_corners(case),)),
    judge=_judge_any_triangle,
    cases=6,
)


def _collapsed(w: np.ndarray) -> np.ndarray:
    return w[10:] @ w[:9].reshape(3, 3) + np.array([w[9], 0, 0])


check.compare(
    "nn-collapse",
    "collapse",
    inputs=lambda case: (case.rng().normal(size=13),),
    truth=_collapsed,
    mistakes=[
        Mistake(
            "no-output-bias",
            "Your slopes are right, but the constant lacks the output unit's own bias.",
            lambda w: _collapsed(w * (np.arange(13) != 9)),
        ),
        Mistake(
            "no-hidden-bias",
            "Your slopes are right, but the hidden biases reach the output too.",
            lambda w: np.append(w[9], _collapsed(w)[1:]),
        ),
        Mistake(
            "bias-everywhere",
            "You add the output's bias to all three numbers. It belongs to the constant alone.",
            lambda w: w[10:] @ w[:9].reshape(3, 3) + w[9],
        ),
        Mistake(
            "weight-order",
            "Your sums run over the inputs. They should run over the hidden units.",
            lambda w: _collapsed(_by_input(w)),
        ),
    ],
)


def _circles_and_crosses(case: Case) -> tuple[np.ndarray, np.ndarray]:
    x, y = triangle.points()
    return x[y == 0], x[y == 1]


def _judge_certificate(got: Any, case: Case) -> str:
    circles, crosses = _circles_and_crosses(case)
    first, second = as_parts(got, "index", "shares")
    number = as_number(first, "your `index`")
    shares = as_array(second, (len(crosses),), "your `shares`")
    if number not in range(-len(circles), len(circles)):
        raise Wrong("index", f"`index` must pick one of the {len(circles)} rows of `circles`.")
    index = int(number)
    draw = partial(plots.mixture, *triangle.points(), index, shares)
    if shares.min() < -1e-9:
        raise Wrong(
            "negative-share",
            f"One share is {shares.min():.3g}. With negative shares, crosses mix to any point at "
            "all, which proves nothing. Choose crosses that surround the circle.",
            draw,
        )
    if abs(shares.sum() - 1) > 1e-6:
        raise Wrong("sum", f"Your shares add up to {shares.sum():.7g}, not to 1.", draw)
    miss = np.hypot(*(shares @ crosses - circles[index]))
    if miss > 1e-6:
        raise Wrong("misses", f"Your mixture lands {miss:.3g} away from the circle.", draw)
    return f"Circle {index} is a mixture of crosses, so no straight line parts the classes."


check.add(
    "nn-certificate",
    "certificate",
    probe=calling(_circles_and_crosses),
    judge=_judge_certificate,
    varies=False,
)
