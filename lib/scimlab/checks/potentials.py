"""Checks for 04-inverse-spectral/1-potentials."""

from functools import partial
from typing import Any

import numpy as np

from scimlab import spectral
from scimlab.checks import Answer, Case, Checklist, Mistake, Wrong, as_array, as_parts
from scimlab.checks.core.models import keras_model, predictions

check = Checklist()

WIDTHS = [10, 30, 21]
MARK = 0.98


def _sampled_potential(case: Case) -> tuple[np.ndarray, int]:
    return case.rng().uniform(-30, 30, 12 + 5 * case.number), 3 + case.number


def _spectrum(q: np.ndarray, count: int, slip: str = "") -> np.ndarray:
    size = len(q)
    differences = np.diff(np.eye(size), axis=0)
    scales = {"spacing": (size - 1) ** 2, "no-spacing": 1, "no-square": size, "sign": -(size**2)}
    potentials = {"no-potential": 0, "potential-everywhere": q}
    matrix = differences.T @ differences * scales.get(slip, size**2.0)
    matrix = matrix + potentials.get(slip, np.diag(q))
    corners = {
        "fixed-ends": size**2,
        "one-end": np.array([0, size**2]),
        "bare-corners": -q[[0, -1]],
    }
    matrix[[0, -1], [0, -1]] += corners.get(slip, 0)
    values = (np.linalg.eigvals if slip == "unsorted" else np.linalg.eigvalsh)(matrix)
    return values[-count:] if slip == "highest" else values[:count]


_SPECTRUM_SLIPS = {
    "fixed-ends": "Your ends are held at zero. At a free end the missing neighbour equals the end "
    "value, which changes the first and the last diagonal entry.",
    "one-end": "Your left end is free, but your right end is not. The last row changes too.",
    "bare-corners": "Your first and last diagonal entries have lost their q. Mend the corners "
    "before you add the potential.",
    "spacing": "N cells have width 1/N, not 1/(N − 1).",
    "no-spacing": "The differences are not divided by h².",
    "no-square": "A second difference has h², not h.",
    "sign": "Your matrix is that of +y″. The equation has −y″.",
    "no-potential": "These are the eigenvalues for q = 0. The potential belongs on the diagonal.",
    "potential-everywhere": "Adding the vector q to a matrix adds it to every row. It belongs on "
    "the diagonal alone.",
    "highest": "These are the highest eigenvalues. Return the lowest.",
    "unsorted": "These are eigenvalues, but not the lowest in order: `eig` and `eigvals` do not "
    "sort them.",
}
check.compare(
    "spectral-direct",
    "spectrum",
    inputs=_sampled_potential,
    truth=_spectrum,
    what="your spectrum",
    off_limits=["scimlab.spectral"],
    mistakes=[Mistake(s, text, partial(_spectrum, slip=s)) for s, text in _SPECTRUM_SLIPS.items()],
)


def _two_sets(case: Case) -> tuple[np.ndarray, np.ndarray]:
    rng, features = case.rng(), 3 + case.number
    rows = rng.normal(rng.uniform(5, 50, features), rng.uniform(1, 9, features), (20, features))
    return rows[:13], rows[13:]


def _scaled(x: np.ndarray, by: np.ndarray, axis: int | None = 0, ddof: int = 0) -> np.ndarray:
    return (x - by.mean(axis)) / by.std(axis, ddof=ddof)


check.compare(
    "spectral-standardise",
    "standardise",
    inputs=_two_sets,
    truth=lambda train, other: (_scaled(train, train), _scaled(other, train)),
    what=("scaled_train", "scaled_other"),
    off_limits=["sklearn.preprocessing"],
    mistakes=[
        Mistake(
            "own-statistics",
            "You scale the other set by its own mean and deviation, so one eigenvalue would mean "
            "different things in the two sets. Use the training set's for both.",
            lambda train, other: (_scaled(train, train), _scaled(other, other)),
        ),
        Mistake(
            "overwritten",
            "`other` comes back unscaled. Did you overwrite `train` before taking its mean and "
            "deviation again? By then they are 0 and 1.",
            lambda train, other: (_scaled(train, train), other),
        ),
        Mistake(
            "leak",
            "Your mean and deviation come from both sets together. That is the leak to avoid.",
            lambda *sets: tuple(_scaled(x, np.vstack(sets)) for x in sets),
        ),
        Mistake(
            "no-axis",
            "You use one mean and one deviation for the whole table. Each column needs its own.",
            lambda *sets: tuple(_scaled(x, sets[0], axis=None) for x in sets),
        ),
        Mistake(
            "ddof",
            "Your deviation divides by m − 1. The definition here divides by m, as `np.std` does.",
            lambda *sets: tuple(_scaled(x, sets[0], ddof=1) for x in sets),
        ),
    ],
)


def _neighbourhood(case: Case) -> tuple[Any, ...]:
    rng = case.rng()
    x, y, x_new = (rng.normal(size=shape) for shape in ((40, 5), (40, 4), (9, 5)))
    return x, y, x_new, (3, 2, 5)[case.number]


def _neighbours(
    x: np.ndarray, y: np.ndarray, x_new: np.ndarray, k: int, norm: int = 2, ranks: Any = None
) -> np.ndarray:
    order = np.linalg.norm(x_new[:, None] - x, norm, axis=2).argsort(axis=1)
    return y[order[:, ranks or slice(k)]].mean(axis=1)


check.compare(
    "spectral-knn",
    "knn_predict",
    inputs=_neighbourhood,
    truth=_neighbours,
    what="your prediction",
    off_limits=["sklearn.neighbors", "scimlab.spectral"],
    mistakes=[
        Mistake(
            "farthest",
            "You average the farthest samples. `argsort` puts the smallest distance first.",
            lambda x, y, new, k: _neighbours(x, y, new, k, ranks=slice(-k, None)),
        ),
        Mistake(
            "nearest-only",
            "You return the nearest sample alone. Average the nearest k.",
            partial(_neighbours, ranks=slice(1)),
        ),
        Mistake(
            "skips-nearest",
            "You skip the nearest sample. The new points are not in the training set.",
            lambda x, y, new, k: _neighbours(x, y, new, k, ranks=slice(1, k + 1)),
        ),
        Mistake(
            "manhattan",
            "Your distance adds absolute differences. The Euclidean one adds their squares.",
            partial(_neighbours, norm=1),
        ),
    ],
)


def _true_and_predicted(case: Case) -> tuple[np.ndarray, np.ndarray]:
    rng, columns = case.rng(), 4 + case.number
    true = rng.normal(size=(12, columns)) * np.geomspace(0.5, 6, columns) + rng.normal(size=columns)
    # Whole numbers, so that the variance is exactly zero however it is computed.
    true[:, rng.integers(columns)] = (0, 2, -3)[case.number]
    return true, true + rng.normal(0, 0.4, true.shape)


def _metrics(true: np.ndarray, predicted: np.ndarray, slip: str = "") -> tuple[float, float]:
    squares, r2 = (predicted - true) ** 2, spectral.r2(true, predicted)
    varying = np.ptp(true, axis=0) > 0
    errors = {
        "no-root": squares.mean(),
        "mean-of-roots": np.sqrt(squares.mean(axis=0)).mean(),
        "rmse-without-column": np.sqrt(squares[:, varying].mean()),
    }
    scores = {
        "constant-as-zero": r2 * varying.mean(),
        "pooled": 1 - squares.mean() / true.var(),
        "weighted": 1 - squares[:, varying].mean() / true[:, varying].var(axis=0).mean(),
        "summed": 1 - squares.mean() / true.var(axis=0).mean(),
        "ddof": 1 - (1 - r2) * (1 - 1 / len(true)),
        "swapped": spectral.r2(predicted[:, varying], true[:, varying]),
        "per-cent": 100 * r2,
    }
    return errors.get(slip, np.sqrt(squares.mean())), scores.get(slip, r2)


_METRIC_SLIPS = {
    "no-root": "Your first number is the mean squared error. Take its root.",
    "mean-of-roots": "You average the columns' RMSEs. Average all squares, then take one root.",
    "rmse-without-column": "Keep the constant column in the RMSE. Only R² has to leave it out.",
    "constant-as-zero": "You count the constant column as an R² of 0. Leave it out of the mean.",
    "pooled": "Your R² treats the table as one long column. Score each column, then average.",
    "weighted": "You add the columns up before dividing. Score each column, then average.",
    "summed": "You add up all the columns before dividing. Score each that varies, then average.",
    "ddof": "Your variance divides by m − 1. Divide by m, as for the mean squared error.",
    "swapped": "Your R² divides by the variance of the predictions. Use that of the true values.",
    "per-cent": "Return R² as a fraction, not in per cent.",
}
check.compare(
    "spectral-metrics",
    "metrics",
    inputs=_true_and_predicted,
    truth=_metrics,
    what=("rmse", "r2"),
    off_limits=["sklearn.metrics", "scimlab.spectral"],
    mistakes=[Mistake(s, text, partial(_metrics, slip=s)) for s, text in _METRIC_SLIPS.items()],
)


def _study(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """Spectra and potentials, shuffled: 700 to train on, then 301 to be judged on."""
    rng = case.rng()
    b = rng.permutation(np.linspace(-20, 20, 1001)) * (rng.uniform(0.8, 1) if case.hidden else 1)
    return spectral.potential_spectra(b), spectral.potential(b)


def _standardised(table: np.ndarray) -> list[np.ndarray]:
    train = table[:700]
    return np.split((table - train.mean(axis=0)) / train.std(axis=0).clip(1e-30), [700])


def _probe_network(answer: Answer, case: Case) -> Any:
    spectra, potentials = _study(case)
    (x, x_new), (y, _) = _standardised(spectra), _standardised(potentials)
    model = keras_model(answer(x, y, case.seed))

    def predict(eigenvalues: np.ndarray) -> np.ndarray:
        scaled = predictions(model, _scaled(eigenvalues, spectra[:700]))
        return scaled * potentials[:700].std(axis=0) + potentials[:700].mean(axis=0)

    answer.keep(model=model, predict=predict)
    widths = [weight.shape[1] for weight in model.trainable_weights if len(weight.shape) == 2]
    # Without ReLUs or their like, the middle of two inputs would give the middle of two outputs.
    ends, middle = predictions(model, x_new), predictions(model, (x_new + x_new[::-1]) / 2)
    bend = np.abs(middle - (ends + ends[::-1]) / 2).max()
    return widths, len(model.losses) > 0, bend > 1e-4, ends


def _judge_network(got: Any, case: Case) -> str:
    widths, penalised, bends, predicted = as_parts(got, "widths", "penalty", "bend", "prediction")
    if (widths := as_array(widths, (None,)).astype(int).tolist()) != WIDTHS:
        raise Wrong("widths", f"Your Dense layers have widths {widths}, but should have {WIDTHS}.")
    if not as_array(bends, ()):
        raise Wrong("linear", "Your network is linear. Give its hidden layers an activation.")
    if not as_array(penalised, ()):
        raise Wrong("no-penalty", "Your loss has no L2 penalty. Set `kernel_regularizer`.")
    true = _standardised(_study(case)[1])[1]
    predicted = as_array(predicted, true.shape, "your network's output")
    score = spectral.r2(true, predicted)
    result = f"R² is {score:.2%} on 301 potentials that your network has not seen"
    if score >= MARK:
        return f"{result}. Always answering the mean would score 0 %."
    if predicted.min() >= 0:
        raise Wrong(
            "output-activation",
            f"{result}. It never gives a negative value: the last layer needs no activation.",
        )
    raise Wrong(
        "undertrained",
        f"{result}, and the mark is {MARK:.0%}. Train for longer, and check the learning rate "
        "and the size of the penalty.",
    )


check.add(
    "spectral-network", "fit_network", probe=_probe_network, judge=_judge_network, trains=True
)


def _model_and_data(case: Case) -> tuple[Any, ...]:
    rng, features = case.rng(), 4 + case.number
    x, weights = rng.normal(size=(30, features)), rng.normal(size=(features, 3))

    def predict(x: np.ndarray) -> np.ndarray:
        return np.tanh(x @ weights / 2)

    return predict, x, predict(x) + rng.normal(0, 0.3, (30, 3)), rng.permutation(30)


def _importance(
    predict: Any, x: np.ndarray, y: np.ndarray, order: np.ndarray, slip: str = ""
) -> np.ndarray:
    features = x.shape[1]
    shuffled = np.tri(features) if slip == "not-restored" else np.eye(features)
    stand_in = 0 if slip == "zeroed" else x[order]
    tables = [x, *(np.where(columns, stand_in, x) for columns in shuffled)]
    errors = np.array([((predict(table) - y) ** 2).mean() for table in tables])
    errors = np.sqrt(errors) if slip == "root" else errors
    return errors[1:] - (0 if slip == "no-baseline" else errors[0])


_IMPORTANCE_SLIPS = {
    "not-restored": "Only your first value is right: each column stays shuffled after its turn. "
    "Start from a fresh `x.copy()` every time.",
    "no-baseline": "That is the error after shuffling. Subtract the error before.",
    "root": "You compare RMSEs. Compare mean squared errors.",
    "zeroed": "You set the column to zero. Reorder its values instead.",
}
check.compare(
    "spectral-importance",
    "importance",
    inputs=_model_and_data,
    truth=_importance,
    off_limits=["sklearn.inspection", "scimlab.spectral.perturbation_importance"],
    mistakes=[
        Mistake(s, text, partial(_importance, slip=s)) for s, text in _IMPORTANCE_SLIPS.items()
    ],
)
