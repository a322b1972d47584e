"""Tell from its content which of the assignment's notebooks a file is, and which copy to grade."""

import re
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from scimlab.classroom import cells, matching
from scimlab.classroom.intake.entries import Entry

# Shares of the released cells. Lessons have a cell or two in common, and students delete prose.
ALIKE, CLEARLY_ALIKE = 0.3, 0.6


@dataclass
class Copy:
    """A student's copy of the released notebook called ``master``."""

    master: str
    entry: Entry
    notebook: NotebookNode
    answered: int
    likeness: float

    @property
    def merit(self) -> tuple[bool, int, float, list[int], bool]:
        """The most finished wins, then the latest. "ps1 (2)" was saved after "ps1 (1)"."""
        stem = Path(self.entry.parts[-1]).stem
        numbers = [int(n) for n in re.findall(r"\d{1,9}", stem.replace(self.master, ""))]
        is_sure = self.answered > 0 and self.likeness >= CLEARLY_ALIKE
        return is_sure, self.answered, self.entry.modified, numbers, stem == self.master


def may_be_notebook(entry: Entry) -> bool:
    """Browsers and mail programs rename notebooks to .txt or .json, or drop the ending."""
    if entry.suffix == ".ipynb":
        return True
    start = rb'\W{0,3}\s*\{\s*"(cells|nbformat|nbformat_minor|metadata)"'
    return bool(re.match(start, entry.head().replace(b"\0", b"")))


def recognise(
    entry: Entry, notebook: NotebookNode, released: dict[str, NotebookNode]
) -> Copy | None:
    """Return ``notebook`` as a copy of the released notebook that it is most like, if any."""
    theirs = set().union(*map(matching.defined, notebook.cells))
    found = []
    for name, ours in released.items():
        match = matching.match(ours, notebook)
        wanted = set().union(*(matching.defined(c) for c in ours.cells if cells.is_answer(c)))
        # Answers pasted into a new notebook are known by the functions that they define.
        defined = len(wanted & theirs) / max(len(wanted), 1)
        is_named = name.casefold() in entry.parts[-1].casefold()
        # The right name halves the evidence needed, but is none in itself.
        if max(match.likeness, defined * ALIKE * 2) >= (ALIKE / 2 if is_named else ALIKE):
            copy = Copy(name, entry, notebook, match.answered, match.likeness)
            found.append((match.likeness + defined, is_named, copy))
    return max(found, key=lambda item: item[:2])[2] if found else None
