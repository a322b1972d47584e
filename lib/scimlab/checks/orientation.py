"""Checks for 00-orientation."""

import numpy as np

from scimlab.checks import Case, Checklist, Mistake

check = Checklist()


def _table(case: Case) -> np.ndarray:
    return case.rng().normal([1, 5, -3], [1, 2, 0.5], (6 + case.number, 3))


check.compare(
    "start-rms",
    "rms",
    inputs=lambda case: (_table(case)[:, 0],),
    truth=lambda values: np.sqrt(np.mean(values**2)),
    mistakes=[
        Mistake(
            "no-root",
            "That is the mean square. Its square root is missing.",
            lambda values: np.mean(values**2),
        ),
        Mistake(
            "sum",
            "You add the squares up where you should average them.",
            lambda values: np.sqrt(np.sum(values**2)),
        ),
        Mistake(
            "square-of-mean",
            "You average first and square afterwards, so opposite signs cancel.",
            lambda values: abs(np.mean(values)),
        ),
    ],
)

check.compare(
    "start-centre",
    "centre",
    inputs=lambda case: (_table(case),),
    truth=lambda table: table - table.mean(axis=0),
    mistakes=[
        Mistake(
            "one-mean",
            "You subtract one mean of the whole table. Each column has its own: see `axis`.",
            lambda table: table - table.mean(),
        ),
        Mistake(
            "row-means",
            "You subtract the mean of each row. `axis` names the axis that disappears.",
            lambda table: table - table.mean(axis=1, keepdims=True),
        ),
        Mistake(
            "means-only",
            "Those are the columns' means. Subtract them from the table.",
            lambda table: table.mean(axis=0),
        ),
    ],
)

check.compare(
    "start-affine",
    "affine",
    inputs=lambda case: (_table(case), case.rng().normal(size=3), 1.5 + case.number),
    truth=lambda table, weights, bias: table @ weights + bias,
    mistakes=[
        Mistake(
            "elementwise",
            "`*` multiplies entry by entry and adds nothing up. You want a matrix product.",
            lambda table, weights, bias: table * weights + bias,
        ),
        Mistake("no-bias", "The bias is missing.", lambda table, weights, bias: table @ weights),
        Mistake(
            "bias-each",
            "You add the bias once for every column. Add it once for each row.",
            lambda table, weights, bias: (table * weights + bias).sum(axis=1),
        ),
    ],
)

check.compare(
    "start-pairs",
    "pairs",
    inputs=lambda case: (_table(case),),
    truth=lambda series: (series[:-1], series[1:]),
    what=("now", "later"),
    mistakes=[
        Mistake(
            "swapped",
            "Your two arrays are right, but swapped: `now` comes first.",
            lambda series: (series[1:], series[:-1]),
        ),
        Mistake(
            "wrapped",
            "You pair the last row with the first. The last row has nothing after it.",
            lambda series: (series, np.roll(series, -1, axis=0)),
        ),
        Mistake(
            "columns",
            "You slice the columns. Time runs down the rows, along the first axis.",
            lambda series: (series[:, :-1], series[:, 1:]),
        ),
    ],
)
