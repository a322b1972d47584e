"""Printing for the commands."""

import functools
import io
import os
import sys
from collections.abc import Callable
from typing import Any

import typer
from rich.console import Console

from scimlab.classroom.errors import CourseError

# File names and students' messages are text, never markup.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Show an error that the user can mend as a message, and exit with 2."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no ✓
        # jsonschema would spend a second building this parser, for a format that no notebook uses.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        try:
            command(*arguments, **options)
        except (CourseError, OSError) as error:
            typer.secho(f"Error: {error}", fg="red", err=True)
            raise typer.Exit(2) from None
        except KeyboardInterrupt:
            typer.echo("Stopped. Run the command again to go on.", err=True)
            os._exit(130)  # a normal exit would wait for running notebooks; kernels end with us

    return run
