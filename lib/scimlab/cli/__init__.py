"""The ``scimlab`` command. Each command imports what it needs, so that ``--help`` is quick."""

from collections.abc import Callable

import typer

from scimlab.cli import author
from scimlab.cli.console import reporting_errors

app = typer.Typer(
    help="A course in scientific machine learning: study it, teach it, grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "For authors": [author.audit, author.build],
}
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(reporting_errors(command))
