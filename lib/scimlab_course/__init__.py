"""Where the master notebooks, solutions and sample answers are.

They are a package apart so that the handout and the grading sandbox can leave them out.
"""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the folders inside this package; a checkout has them at its top.
ROOT = _PACKAGE if (_PACKAGE / "source").is_dir() else _PACKAGE.parents[1]
