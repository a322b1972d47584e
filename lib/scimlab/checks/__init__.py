"""The exercises' checks: a small core, and one module per notebook.

A module makes a ``Checklist`` named ``check`` and adds its exercises to it.
"""

from scimlab.checks.core.checklist import Checklist
from scimlab.checks.core.comparison import Mistake, agrees, expect
from scimlab.checks.core.exercise import Case, State, Verdict, Wrong
from scimlab.checks.core.probe import Answer, calling
from scimlab.checks.core.values import as_array, as_number, as_parts

__all__ = [
    "Answer",
    "Case",
    "Checklist",
    "Mistake",
    "State",
    "Verdict",
    "Wrong",
    "agrees",
    "as_array",
    "as_number",
    "as_parts",
    "calling",
    "expect",
]
