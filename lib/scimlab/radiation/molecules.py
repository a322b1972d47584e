"""Masses and partition sums of the molecules in the HITRAN database.

Reference: Gamache et al., JQSRT 345, 109568 (2025), as tabulated by HAPI.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from scimlab import data


@dataclass(frozen=True)
class Isotopologue:
    """One isotopic form of a molecule: its mass in daltons, and Q at ``temperatures`` in K."""

    formula: str
    mass: float
    temperatures: np.ndarray
    partition_sums: np.ndarray

    @cached_property
    def _log_log_spline(self) -> Callable[[float], np.ndarray]:
        from scipy.interpolate import CubicSpline  # slow to import

        # Q is close to a power of T, so its logarithm is nearly straight in that of T.
        return CubicSpline(np.log(self.temperatures), np.log(self.partition_sums))

    def partition_sum(self, temperature: float) -> float:
        """Return Q, the Boltzmann-weighted count of the molecule's states, at a temperature in K.

        >>> round(isotopologues()[5, 1].partition_sum(296), 2)
        107.42
        """
        low, high = self.temperatures[[0, -1]]
        if not low <= temperature <= high:
            raise ValueError(
                f"temperature must be from {low:g} to {high:g} K, where the partition sum of "
                f"{self.formula} is known, got {temperature:g}"
            )
        return float(np.exp(self._log_log_spline(np.log(temperature))))


@cache
def isotopologues() -> dict[tuple[int, int], Isotopologue]:
    """Return every known isotopologue, keyed by HITRAN's molecule and isotopologue numbers."""
    header, *rows = csv.reader(data.path("partition_sums.csv").read_text("ascii").splitlines())
    temperatures = np.array(header[4:], dtype=float)
    table = {}
    for molecule, isotopologue, formula, mass, *cells in rows:
        sums = np.array([float(cell) for cell in cells if cell])
        table[int(molecule), int(isotopologue)] = Isotopologue(
            formula, float(mass), temperatures[np.array(cells) != ""], sums
        )
    return table
