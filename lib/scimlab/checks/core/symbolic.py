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
    symbols = sorted(expression.free_symbols, key=str)
    function = sympy.lambdify(symbols, expression, "numpy")
    result = function(*(values[str(symbol)] for symbol in symbols))
    return np.broadcast_to(result, np.shape(next(iter(values.values()))))
