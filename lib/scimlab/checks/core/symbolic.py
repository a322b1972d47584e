"""For probes: reduce a SymPy expression to numbers, so that every equivalent form passes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scimlab.checks.core.exercise import Wrong


def evaluated(expression: Any, values: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return ``expression`` at several points; ``values`` has an array for each symbol's name."""
    import sympy

    if isinstance(expression, int | float):
        expression = sympy.Float(expression)
    if not isinstance(expression, sympy.Expr):
        raise Wrong("type", f"Return a SymPy expression, not a `{type(expression).__name__}`.")
    expression = expression.doit()
    unknown = {str(symbol) for symbol in expression.free_symbols} - set(values)
    unknown |= {str(call.func) for call in expression.atoms(sympy.core.function.AppliedUndef)}
    if unknown:
        raise Wrong(
            "unknown-symbol",
            f"Your expression holds `{', '.join(sorted(unknown))}`. "
            f"It may use only `{', '.join(values)}`.",
        )
    points = dict(zip(values, np.broadcast_arrays(*values.values()), strict=True))
    result = np.empty(np.broadcast(*points.values()).shape, complex)
    for index in np.ndindex(result.shape):  # for a few points, quicker than lambdify
        numbers = {s: sympy.Float(points[str(s)][index]) for s in expression.free_symbols}
        result[index] = complex(sympy.N(expression.xreplace(numbers)))
    return np.real_if_close(result)
