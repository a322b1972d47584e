"""Checks for 01-neural-networks/2-learning."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

import numpy as np

from scimlab.checks import Answer, Case, Checklist, Mistake, Wrong, expect
from scimlab.checks.core.symbolic import evaluated
from scimlab.nets import tiny

check = Checklist()

W12 = 4  # its place in the vector of weights
WEIGHT_NAMES = [f"w{i}{j}" for j in (1, 2, 3) for i in (0, 1, 2)] + [f"v{j}" for j in range(4)]
SAMPLE_NAMES = ["x1", "x2", "y", "y_hat"]
GRADIENTS = ["scimlab.nets.tiny.gradient", "scimlab.nets.tiny.descend"]


def symbols() -> SimpleNamespace:
    """Return the SymPy symbols of the update formula, with ``sigma`` and ``sum`` to build it."""
    import sympy as sp

    i, m = sp.symbols("i m", integer=True)
    printed = ["x_1", "x_2", "y", "yhat"]
    return SimpleNamespace(
        **{name: sp.Symbol(name) for name in [*WEIGHT_NAMES, "eta"]},
        **{name: sp.IndexedBase(base)[i] for name, base in zip(SAMPLE_NAMES, printed, strict=True)},
        i=i,
        m=m,
        sigma=lambda z: 1 / (1 + sp.exp(-z)),
        sum=lambda term: sp.Sum(term, (i, 1, m)),
    )


def _gradient_with(slip: str, x: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Return the gradient with one of its factors spoilt."""
    a, y_hat = tiny.layers(x, w)
    inputs = np.column_stack([np.ones(len(x)), x])
    delta = 2 / len(y) * (y_hat - y) * (1 if slip == "no-output-slope" else y_hat * (1 - y_hat))
    z = inputs @ w[:9].reshape(3, 3).T
    slopes = {"no-hidden-slope": 1, "no-hidden-sigmoid": z * (1 - z)}
    slopes["sigmoid-twice"] = tiny.sigmoid(a) * (1 - tiny.sigmoid(a))
    onward = np.ones(3) if slip == "no-second-weight" else w[10:]
    first = (delta[:, None] * onward * slopes.get(slip, a * (1 - a))).T @ inputs
    return np.concatenate([first.ravel(), [delta.sum()], delta @ a])


def _gradient_mistakes(result: Callable[..., Any]) -> list[Mistake]:
    """The usual wrong gradients, for an answer that is ``result(gradient, *arguments)``."""
    spoilt = {
        "no-output-slope": "The slope of the output's sigmoid is missing from your chain rule.",
        "no-hidden-slope": "The slope of the hidden sigmoid is missing from your chain rule.",
        "no-second-weight": "A hidden unit reaches the output through its second-layer weight, "
        "and that factor is missing.",
        "no-hidden-sigmoid": "You use a hidden unit's weighted sum as its activation. "
        "The activation is the sigmoid of that sum.",
        "sigmoid-twice": "You apply the sigmoid to a hidden activation, which has been through "
        "it already.",
    }
    scaled: dict[str, tuple[str, Callable[[int], float]]] = {
        "two-twice": ("is exactly twice the true one: the square's 2 appears once.", lambda m: 2),
        "no-two": ("is half the true one. What is the derivative of a square?", lambda m: 0.5),
        "no-average": ("is m times too large: the loss is an average, not a sum.", lambda m: m),
        "no-constants": ("lacks both the square's 2 and the average's 1/m.", lambda m: m / 2),
    }

    def spoil(slip: str, *arguments: Any) -> Any:
        return result(_gradient_with(slip, *arguments[:3]), *arguments)

    def scale(factor: Callable[[int], float], *arguments: Any) -> Any:
        return result(factor(len(arguments[1])) * tiny.gradient(*arguments[:3]), *arguments)

    return [Mistake(name, message, partial(spoil, name)) for name, message in spoilt.items()] + [
        Mistake(name, f"Your gradient {message}", partial(scale, factor))
        for name, (message, factor) in scaled.items()
    ]


def _problem(case: Case) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unequal weights of order one, so that swapped indices and dropped factors all show."""
    rng, count = case.rng(), 5 + case.number
    w = rng.uniform(0.3, 0.9, 13) * rng.choice([-1, 1], 13)
    return rng.uniform(0, 2, (count, 2)), rng.permutation(count) % 2 * 1.0, w


def _problem_and_rate(case: Case) -> tuple[Any, ...]:
    return *_problem(case), float(case.rng().uniform(2.5, 4))


def _stepped(gradient: np.ndarray, x: Any, y: Any, w: np.ndarray, eta: float) -> float:
    return w[W12] - eta * gradient[W12]


def _judge_update(got: Any, case: Case) -> None:
    arguments = x, y, w, eta = _problem_and_rate(case)
    gradient = tiny.gradient(x, y, w)
    others = [
        ("ascent", "Your step goes uphill. Descent subtracts the gradient.", eta * gradient[W12]),
        ("no-rate", "The learning rate is missing.", -gradient[W12]),
        ("w21", "That is the gradient for w21. The weight w12 joins x1 to a2.", -eta * gradient[2]),
        ("other-input", "The weight w12 multiplies x1, not x2.", -eta * gradient[5]),
    ]
    values = [(name, message, w[W12] + change) for name, message, change in others] + [
        (
            "w21",
            "That is the update of w21. The weight w12 joins x1 to a2.",
            w[2] - eta * gradient[2],
        ),
        ("gradient-only", "That is the derivative. Return the new weight.", gradient[W12]),
        ("change-only", "That is the change. Return the new weight.", -eta * gradient[W12]),
    ]
    expect(
        got,
        _stepped(gradient, *arguments),
        what="your new w12",
        arguments=arguments,
        mistakes=_gradient_mistakes(_stepped)
        + [Mistake(name, text, lambda *_, value=value: value) for name, text, value in values],
        rtol=0,
        atol=1e-5 * abs(eta * gradient[W12]) + 1e-12,  # the step is small beside the weight
    )


def _probe_formula(answer: Answer, case: Case) -> Any:
    import sympy as sp

    s, (x, y, w, eta) = symbols(), _problem_and_rate(case)
    formula = answer(s)
    if isinstance(formula, sp.Equality):
        formula = formula.rhs
    if isinstance(formula, sp.Expr):
        columns = dict(zip(SAMPLE_NAMES, [*x.T, y, tiny.forward(x, w)], strict=True))
        # Samples 1 to m and samples 0 to m - 1 are the same sum.
        samples = {
            getattr(s, name).base[k]: sp.Float(column[k % len(y)])
            for name, column in columns.items()
            for k in range(len(y) + 1)
        }
        formula = formula.subs(s.m, len(y)).doit().xreplace(samples)
        if formula.has(sp.Indexed):
            raise Wrong("no-sum", "Your formula is for one sample. Add up all m with `s.sum`.")
    return evaluated(formula, dict(zip([*WEIGHT_NAMES, "eta"], [*w, eta], strict=True)))


check.add("nn-w12-formula", "w12_formula", probe=_probe_formula, judge=_judge_update, cases=2)

check.add(
    "nn-w12-update",
    "update_w12",
    probe=lambda answer, case: answer(*_problem_and_rate(case)),
    judge=_judge_update,
    off_limits=GRADIENTS,
)


def _curved_function(case: Case) -> tuple[Any, ...]:
    """A large step, at which central and one-sided differences are far apart."""
    rng, count = case.rng(), (4, 13, 6)[case.number]
    mixing = rng.normal(size=(count, count)) / np.sqrt(count)
    return lambda w: float(np.sin(mixing @ w).sum()), rng.normal(size=count), rng.uniform(0.05, 0.1)


def _differences(ahead: float, behind: float, over: float) -> Callable[..., np.ndarray]:
    return lambda f, w, h: np.array(
        [(f(w + ahead * h * e) - f(w - behind * h * e)) / (over * h) for e in np.eye(len(w))]
    )


def _never_restored(f: Callable[..., float], w: np.ndarray, h: float) -> np.ndarray:
    drifted = w - h * np.tri(len(w), k=-1)
    return np.array([_differences(1, 1, 2)(f, start, h)[k] for k, start in enumerate(drifted)])


check.compare(
    "nn-finite-differences",
    "finite_differences",
    inputs=_curved_function,
    truth=_differences(1, 1, 2),
    mistakes=[
        Mistake(
            "one-sided",
            "That difference is one-sided, with an error of order h. Step both ways.",
            _differences(1, 0, 1),
        ),
        Mistake(
            "no-two",
            "Your slopes are twice too large. How far apart are the two points?",
            _differences(1, 1, 1),
        ),
        Mistake(
            "same-array",
            "Every slope is 0. `b = w` makes no copy, so both of your points are one array.",
            lambda f, w, h: 0 * w,
        ),
        Mistake(
            "not-restored",
            "Only your first slope is right: each weight stays shifted after its turn.",
            _never_restored,
        ),
        Mistake(
            "all-at-once",
            "You shift all the weights together. Shift one at a time, for one slope each.",
            lambda f, w, h: (f(w + h) - f(w - h)) / (2 * h),
        ),
    ],
)

check.compare(
    "nn-backprop",
    "backprop",
    inputs=_problem,
    truth=tiny.gradient,
    what="your gradient",
    off_limits=GRADIENTS,
    mistakes=[
        *_gradient_mistakes(lambda gradient, *arguments: gradient),
        Mistake(
            "weight-order",
            "Your first nine derivatives are right, but listed input by input. "
            "List them unit by unit, like the weights.",
            lambda x, y, w: tiny.gradient(x, y, w)[[0, 3, 6, 1, 4, 7, 2, 5, 8, 9, 10, 11, 12]],
        ),
        Mistake(
            "sign",
            "Your gradient points downhill. Is your error y − ŷ where it should be ŷ − y?",
            lambda x, y, w: -tiny.gradient(x, y, w),
        ),
    ],
)


def _descent_problem(case: Case) -> tuple[Any, ...]:
    x, y, w, eta = _problem_and_rate(case)
    return partial(tiny.gradient, x, y), w, eta, 6 + 2 * case.number


def _path(gradient: Callable[..., Any], w: np.ndarray, eta: float, steps: int) -> np.ndarray:
    return np.array([*accumulate(range(steps), lambda v, _: v - eta * gradient(v), initial=w)])


check.compare(
    "nn-descent",
    "descend",
    inputs=_descent_problem,
    truth=_path,
    what="your path",
    off_limits=["scimlab.nets.tiny.descend"],
    mistakes=[
        Mistake(
            "ascent",
            "Your path climbs. Descent subtracts the gradient.",
            lambda gradient, w, eta, steps: _path(gradient, w, -eta, steps),
        ),
        Mistake(
            "stale-gradient",
            "Your path is a straight line: you take the gradient at the start only.",
            lambda gradient, w, eta, steps: _path(lambda _: gradient(w), w, eta, steps),
        ),
        Mistake(
            "same-array",
            "Every row holds the last weights. `w -= ...` changes the one array that your list "
            "holds many times; `w = w - ...` makes a new one.",
            lambda gradient, w, eta, steps: _path(gradient, w, eta, steps)[[-1] * (steps + 1)],
        ),
        Mistake(
            "no-start",
            "The starting weights are missing: they are row 0.",
            lambda *arguments: _path(*arguments)[1:],
        ),
        Mistake(
            "end-only",
            "Those are the last weights. Return the whole path, one row for each step.",
            lambda *arguments: _path(*arguments)[-1],
        ),
    ],
)
