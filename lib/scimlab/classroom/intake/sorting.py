"""Sort a pile of files into one bundle for each sender, by their names alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from scimlab.classroom.intake.entries import Entry, printable
from scimlab.classroom.intake.naming import Label, Sender, system_label, without_titles

WORK = (".ipynb", ".zip")


@dataclass
class Bundle:
    """One attempt of one sender. ``shown`` are the names that the instructor sees in the source."""

    sender: Sender
    attempt: str = ""
    entries: list[Entry] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    receipt: Entry | None = None
    upload: int = 0
    late: bool = False

    @property
    def holds_work(self) -> bool:
        return any(map(_is_work, self.entries))


@dataclass
class Sorter:
    """``titles`` name the assignment and its notebooks, and ``others`` the other assignments."""

    assignment: str
    titles: list[str]
    others: list[str]
    is_student: Callable[[str], bool]
    bundles: dict[tuple[Sender, str], Bundle] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)

    def sort(self, entries: Iterable[Entry], above: str = "") -> None:
        groups = _by_first_part(entry for entry in entries if not entry.is_ignored)
        is_alone = sum(any(map(_is_work, group)) for group in groups.values()) == 1
        for name, group in groups.items():
            inside = [entry.at(*entry.parts[1:]) for entry in group if len(entry.parts) > 1]
            shown = above + name
            if name.startswith("."):
                self.strays += [above + entry.name for entry in group]
            elif label := self._label(name):
                if label.assignment in (None, self.assignment):
                    self._add_labelled(label, group, shown)
            elif not inside:
                self._add(self._plain("file", Path(name).stem), group, shown)
            elif self._is_wrapper(name, inside, is_alone):
                self.sort(inside, f"{shown}/")
            elif own := self._of_this_assignment(inside):
                self._add(self._plain("folder", name), own, shown)

    def _label(self, name: str) -> Label | None:
        """``hw_1_20417_ada.ipynb`` has the form of Canvas's names, but nobody is called "hw"."""
        label = system_label(name)
        if label and label.sender.system == "canvas" and label.sender.name:
            return label if self._bare(label.sender.name) else None
        return label

    def _plain(self, kind: str, name: str) -> Label:
        return Label(Sender(kind, name if self.is_student(name) else self._bare(name)))

    def _bare(self, name: str) -> str:
        return without_titles(name, self.titles)

    def _add_labelled(self, label: Label, group: list[Entry], shown: str) -> None:
        start = [label.file] if label.file else []
        files = [entry.at(*start, *entry.parts[1:]) for entry in group]
        # What is left with no name is Blackboard's receipt, or a link where a folder should be.
        bundle = self._add(label, [entry for entry in files if entry.parts], shown)
        for original, entry in zip(group, files, strict=True):
            if not entry.parts and label.sender.system == "blackboard" and not entry.danger:
                bundle.receipt = original
            elif not entry.parts:
                bundle.entries.append(original)

    def _add(self, label: Label, entries: list[Entry], shown: str) -> Bundle:
        key = (label.sender, label.attempt)
        bundle = self.bundles.setdefault(key, Bundle(*key))
        bundle.entries += [
            replace(entry, danger="has a path that climbs out") if ".." in entry.parts else entry
            for entry in entries
        ]
        bundle.shown.append(shown)
        bundle.upload, bundle.late = max(bundle.upload, label.upload), bundle.late or label.late
        return bundle

    def _is_wrapper(self, name: str, inside: list[Entry], is_alone: bool) -> bool:
        """Tell a folder that holds the class, or a section of it, from one student's folder."""
        if self.is_student(name):
            return False
        work = [entry for entry in inside if _is_work(entry)]
        children = {e.parts[0] if len(e.parts) > 1 else Path(e.parts[0]).stem for e in work}
        labels = [self._label(entry.parts[0]) for entry in work]
        if not self._bare(name) or (labels and all(labels)):
            return True
        people = {self._bare(child) for child in children - {*self.others}}
        if sum(map(self.is_student, people)) > 1 or len({x.sender for x in labels if x}) > 1:
            return True
        return is_alone and len(people - {""}) > ("" in people) + 1

    def _of_this_assignment(self, inside: list[Entry]) -> list[Entry]:
        """A student's folder may be laid out as nbgrader's are, with a folder per assignment."""
        kept = [e for e in inside if len(e.parts) == 1 or e.parts[0] not in self.others]
        if all(len(entry.parts) > 1 and entry.parts[0] == self.assignment for entry in kept):
            return [entry.at(*entry.parts[1:]) for entry in kept]
        return kept


def _is_work(entry: Entry) -> bool:
    return entry.suffix in WORK or ".ipynb" in entry.parts[-1] or bool(entry.danger)


def _by_first_part(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[printable(entry.parts[0])].append(entry)
    return groups
