"""What a file's name says about who handed it in, for each system that names files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Canvas, lib/content_zipper.rb: the sortable name in lower case, LATE, the user's id, then the
# attachment's id and name. Older versions kept hyphens and wrote "late" in lower case.
CANVAS = re.compile(
    r"(?:(?P<name>[^A-Z\s]+?)[_-])??(?:(?P<late>LATE|late)_)?"
    r"(?P<user>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# Moodle, mod/assign/classes/downloader.php: the full name, a number that holds for this one
# assignment, and the plugin. Then comes a folder's end or the file's own name.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# Blackboard: the assignment's title, the user name, "attempt" in any language, the local time,
# then the file's own name, or ".txt" for the receipt.
BLACKBOARD = re.compile(
    r"(?P<user>.+_.+?)_[^\W\d_]+_"
    r"(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
# nbgrader, exchange/default/submit.py. The random ending is optional.
EXCHANGE = re.compile(
    r"(?P<user>.+)\+(?P<assignment>[^+]+)\+(?P<attempt>\d{4}-\d\d-\d\d[ T].+?)(?:\+[\w=-]{12})?"
)
FILLER = (
    r"copy of|copy|final|submissions?|submitted|completed?|solutions?|notebook|untitled\d*|ipynb"
    r"|(?:hw|ps|pset|lab|homework|assignment)[ _-]?\d*|v\d+"
)


@dataclass(frozen=True)
class Sender:
    """Whom a name points to. ``user`` is the system's own id, or the label of a plain file."""

    system: str
    user: str
    name: str = ""

    @property
    def key(self) -> str:
        return f"{self.system}:{self.user}"


@dataclass(frozen=True)
class Label:
    """A name taken apart. ``file`` is the student's own name for it, and empty for a folder."""

    sender: Sender
    file: str = ""
    attempt: str = ""
    upload: int = 0
    late: bool = False
    assignment: str | None = None


def system_label(name: str) -> Label | None:
    """Return what a name made by Canvas, Moodle, Blackboard or the exchange says, if it is one."""
    if found := EXCHANGE.fullmatch(name):
        sender = Sender("exchange", found["user"])
        return Label(sender, attempt=found["attempt"], assignment=found["assignment"])
    if found := MOODLE.fullmatch(name):
        return Label(Sender("moodle", found["user"], found["name"]), found["file"] or "")
    if found := BLACKBOARD.fullmatch(name):
        return Label(Sender("blackboard", found["user"]), found["file"] or "", found["attempt"])
    if (found := CANVAS.fullmatch(name)) and (found["name"] or found["user"].startswith("anon")):
        # Canvas numbers a file that is uploaded again, and "helper-1.py" cannot be imported.
        file = re.sub(r"(-\d+)+\.py$", ".py", found["file"] or found["page"])
        sender = Sender("canvas", found["user"], found["name"] or "")
        return Label(sender, file, upload=int(found["upload"] or 0), late=bool(found["late"]))
    return None


def without_titles(name: str, titles: Iterable[str]) -> str:
    """Return what is left of a plain name without the words that any student might write.

    >>> without_titles("Copy of ps1_ada.king (2)", ["ps1"])
    'ada.king'
    """
    known = [re.escape(title) for title in sorted(titles, key=len, reverse=True)]
    words = rf"(?<![^\W_])(?:{'|'.join([*known, FILLER])})(?:-\d\b)?(?![^\W_])|\(\d{{1,2}}\)"
    return re.sub(words, "", name, flags=re.IGNORECASE).strip(" _-.,")
