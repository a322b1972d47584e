"""The small data files that ship with the course."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the files inside this package; a checkout has them at its top.
FOLDER = _PACKAGE / "files" if (_PACKAGE / "files").is_dir() else _PACKAGE.parents[2] / "data"


def path(name: str) -> Path:
    """Return the location of a shipped file. Its origin and terms are in ``path("README.md")``."""
    file = FOLDER / name
    if not file.is_file():
        known = ", ".join(sorted(entry.name for entry in FOLDER.iterdir()))
        raise FileNotFoundError(f"name must be one of the shipped files ({known}), got {name!r}")
    return file
