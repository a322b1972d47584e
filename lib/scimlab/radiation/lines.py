"""Lists of spectral lines, and the reader of HITRAN's 160-character ``.par`` records.

Reference: Gordon et al., JQSRT 203, 3-69 (2017).
"""

import os
import re
from array import array
from dataclasses import dataclass, fields, replace
from functools import cache
from math import inf
from pathlib import Path

import numpy as np

from scimlab import data
from scimlab.radiation.molecules import isotopologues

MAX_FILE_BYTES = 500_000_000  # three million lines
RECORD_LENGTH = 160

# What each field is called in a message, its characters, and its lowest and highest value.
_FIELDS = (
    ("wavenumber", slice(3, 15), 0, 1e6),
    ("intensity", slice(15, 25), 0, 1e-10),
    ("air-broadened width", slice(35, 40), 0, 10),
    ("self-broadened width", slice(40, 45), 0, 10),
    ("lower-state energy", slice(45, 55), -1, 1e6),  # HITRAN writes -1 where it is unknown
    ("temperature exponent", slice(55, 59), -10, 10),
    ("pressure shift", slice(59, 67), -10, 10),
)
# One character numbers the isotopologue, so the tenth is written 0 and the eleventh A.
_ISOTOPOLOGUE_NUMBERS = {code: number for number, code in enumerate("1234567890AB", start=1)}
# Fortran writes exponents as 1.0D-20 too, and drops the letter from 1.0-100.
_FORTRAN_EXPONENT = re.compile(r"(?<=\d)[Dd]?(?=[+-]\d)")


@dataclass(frozen=True, eq=False)
class LineList:
    """The lines of one molecule, by rising wavenumber. Each array has one entry per line.

    Attributes
    ----------
    molecule, isotopologue
        HITRAN's numbers.
    wavenumber, lower_energy
        The line's centre in a vacuum and the energy of its lower state, in cm-1.
    strength
        The area under the cross-section at 296 K, in cm per molecule, abundance included.
    air_width, self_width, air_shift
        Lorentz half-widths in air and in the pure gas, and the shift, in cm-1 per atm at 296 K.
    width_exponent
        The widths go as ``(296 / T) ** width_exponent``.
    """

    molecule: int
    isotopologue: np.ndarray
    wavenumber: np.ndarray
    strength: np.ndarray
    air_width: np.ndarray
    self_width: np.ndarray
    lower_energy: np.ndarray
    width_exponent: np.ndarray
    air_shift: np.ndarray

    def __len__(self) -> int:
        return len(self.wavenumber)

    def __repr__(self) -> str:
        return f"<{len(self)} lines of {isotopologues()[self.molecule, 1].formula}>"

    def select(self, which: np.ndarray | slice) -> "LineList":
        """Return the lines that a mask or a slice picks."""
        return replace(self, **{f.name: getattr(self, f.name)[which] for f in fields(self)[1:]})

    def between(self, low: float, high: float) -> "LineList":
        """Return the lines with centres from ``low`` up to ``high``, in cm-1."""
        return self.select(slice(*np.searchsorted(self.wavenumber, [low, high])))


Lines = LineList | str | os.PathLike[str] | None


def load_lines(lines: Lines = None) -> LineList:
    """Return the lines of a HITRAN ``.par`` file; by default, the shipped lines of CO.

    Blank lines and lines that start with ``#`` are skipped. Any other line that is not a record
    of one known molecule raises a ``ValueError`` with its number and the field at fault.

    >>> load_lines()
    <573 lines of CO>
    """
    if lines is None:
        return _carbon_monoxide()
    if isinstance(lines, LineList):
        return lines
    if not isinstance(lines, str | os.PathLike):
        raise ValueError(f"lines must be the path of a .par file, got {type(lines).__name__}")
    return _read_par(Path(lines))


@cache
def _carbon_monoxide() -> LineList:
    lines = _read_par(data.path("hitran_co.par"))
    for field in fields(lines)[1:]:
        getattr(lines, field.name).flags.writeable = False
    return lines


def _read_par(path: Path) -> LineList:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(
            f"{path} must be at most {MAX_FILE_BYTES / 1e6:g} MB, got {size / 1e6:.0f} MB: "
            "keep only the wavenumbers that you need"
        )
    molecule, values = None, array("d")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(file, start=1):
            record = text.rstrip()
            if not record or record.lstrip().startswith("#"):
                continue
            try:
                molecule, isotopologue = _species(record, molecule)
                values.append(isotopologue)
                values.extend([_number(record, *field) for field in _FIELDS])
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}") from None
    if molecule is None:
        raise ValueError(f"{path} must hold HITRAN records, got no lines")
    table = np.frombuffer(values).reshape(-1, 1 + len(_FIELDS))
    forms, *columns = np.ascontiguousarray(table[np.argsort(table[:, 1], kind="stable")].T)
    return LineList(molecule, forms.astype(int), *columns)


def _species(record: str, earlier: int | None) -> tuple[int, int]:
    """Return a record's molecule and isotopologue, given the molecule of the records above."""
    if "\0" in record:
        raise ValueError("expected plain text, got binary or UTF-16 data: unpack or save as UTF-8")
    # HAPI appends further parameters after a comma. Anything else there is a lost line break.
    if len(record) < _FIELDS[-1][1].stop or record[RECORD_LENGTH : RECORD_LENGTH + 1] not in ",":
        raise ValueError(
            f"a HITRAN record has {RECORD_LENGTH} characters, got {len(record)}: {record[:30]!r}"
        )
    if not record[:2].lstrip().isdecimal() or record[2].upper() not in _ISOTOPOLOGUE_NUMBERS:
        raise ValueError(
            "characters 1-3 must number the molecule and isotopologue, such as ' 51' for CO, "
            f"got {record[:3]!r}"
        )
    molecule, isotopologue = int(record[:2]), _ISOTOPOLOGUE_NUMBERS[record[2].upper()]
    known = isotopologues()
    if (molecule, 1) not in known:
        raise ValueError(f"unknown molecule {molecule}: no partition sum is tabulated for it")
    if (molecule, isotopologue) not in known:
        raise ValueError(f"unknown isotopologue {isotopologue} of {known[molecule, 1].formula}")
    if earlier not in (None, molecule):
        raise ValueError(
            f"a segment has one mole fraction, so the file must hold one molecule, got "
            f"{known[molecule, 1].formula} after {known[earlier or 0, 1].formula}"
        )
    return molecule, isotopologue


def _number(record: str, name: str, place: slice, low: float, high: float) -> float:
    text = record[place]
    try:
        value = float(text)
    except ValueError:
        try:
            value = float(_FORTRAN_EXPONENT.sub("E", text))
        except ValueError:
            value = inf
    if not low <= value <= high or (name == "wavenumber" and value == 0):
        raise ValueError(
            f"the {name} (characters {place.start + 1}-{place.stop}) must be a number "
            f"from {low:g} to {high:g}, got {text!r}"
        )
    return value
