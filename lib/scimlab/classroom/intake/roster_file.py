"""Read the rows of a roster, as a spreadsheet or an LMS saves it."""

import csv
import io
import itertools
import re
from pathlib import Path

from bs4 import UnicodeDammit

from scimlab.classroom.errors import CourseError
from scimlab.classroom.intake.people import words

MAX_BYTES = 20_000_000
MAX_TITLE_ROWS = 50
# Headers without case, spaces or punctuation. Of several for one field, the first listed wins.
HEADERS = {
    "id": "id",
    "login": "username sisloginid loginid login netid user userid benutzername anmeldename",
    "number": "studentid idnumber studentnumber studentno sisuserid sid matrikelnummer",
    "first_name": "firstname firstnames givenname givennames forename first vorname prenom",
    "last_name": "lastname surname familyname last nachname nomdefamille",
    "name": "fullname studentname name student",
    "email": "email emailaddress studentemail mail emailadresse courriel",
    "lms_user_id": "lmsuserid lmsid canvasuserid canvasid",
    "participant": "identifier",
    "section": "section",
}


def rows(path: Path) -> dict[int, dict[str, str]]:
    """Return the filled cells of each row under the header, by line number and field."""
    text = _text(path)
    options = [
        (columns, separator, place)
        for separator in ",;\t|"
        for place, (_, row) in enumerate(itertools.islice(_table(text, separator), MAX_TITLE_ROWS))
        if (columns := _columns(row)).keys() - {"section", "participant"}
    ]
    if not options:
        raise CourseError(
            f"{path} has no header row. It needs a column called id, username, email or name."
        )
    columns, separator, place = max(options, key=lambda option: len(option[0]))
    table = _table(text, separator)
    header = table[place][1]
    if _is_canvas(header) and "id" in columns:
        columns["lms_user_id"] = columns.pop("id")
    if "first_name" in columns and "name" in columns:
        columns.setdefault("last_name", columns.pop("name"))
    found = {}
    for line, row in table[place + 1 :]:
        if any(row[len(header) :]) or any("\n" in row[i] for i in columns.values() if i < len(row)):
            raise CourseError(
                f"Line {line} of {path} does not fit its header. Look for a stray quotation mark, "
                f"a line break in a cell, or a name with {separator!r} that has none around it."
            )
        cells = {field: _tidy(row[i]) for field, i in columns.items() if i < len(row) and row[i]}
        if cells and row != header:
            found[line] = cells
    return found


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(
                f"{path} is larger than {MAX_BYTES // 10**6} MB, the most for a roster."
            )
        content = path.read_bytes()
    except OSError as error:
        raise CourseError(f"{path} cannot be opened: {error.strerror}.") from None
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook. Save it as CSV, and give that file.")
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _table(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        return []


def _tidy(cell: str) -> str:
    """Undo what passing through other programs adds: odd spaces, padding, and 12 as 12.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", " ".join(cell.replace("\0", "").split()))


def _plain(row: list[str]) -> list[str]:
    return ["".join(words(cell)) for cell in row]


def _columns(row: list[str]) -> dict[str, int]:
    cells = _plain(row)
    places = {
        field: [cells.index(name) for name in names.split() if name in cells]
        for field, names in HEADERS.items()
    }
    return {field: found[0] for field, found in places.items() if found}


def _is_canvas(header: list[str]) -> bool:
    """In Canvas's gradebook, ID is Canvas's own number. The SIS columns need a permission."""
    cells = _plain(header)
    return "sisloginid" in cells or cells[:3] == ["student", "id", "section"]
