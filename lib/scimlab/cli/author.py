"""Commands for those who write exercises."""

from typing import Annotated

import typer

from scimlab.cli.console import console

Assignment = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="One assignment; by default, all.")
]


def audit(
    assignment: Assignment = None,
    training: Annotated[bool, typer.Option(help="Include exercises that train a model.")] = True,
    seeds: Annotated[int, typer.Option(min=1, help="Hidden seeds to try each solution on.")] = 1,
    only: Annotated[str, typer.Option(help="Only exercises with this in their id.")] = "",
    verbose: Annotated[bool, typer.Option("--verbose", help="Print every verdict.")] = False,
) -> None:
    """Prove the checks against the sample answers."""
    from scimlab.classroom import audit, materials

    root, findings = materials.here_or_shipped(), []
    for id in materials.assignments(root, assignment):
        for finding in audit.audit(root, id, training=training, seeds=seeds, only=only):
            findings.append(finding)
            console.print(
                f"{'✗' if finding.faults else '✓'} {finding.exercise:32} {finding.answers:3} "
                f"answers, a check in {finding.seconds:.2f} s",
                style="red" if finding.faults else None,
            )
            for line in (finding.messages if verbose else []) + finding.faults:
                console.print(f"    {line}")
    faults = sum(len(finding.faults) for finding in findings)
    answers = sum(finding.answers for finding in findings)
    console.print(f"{len(findings)} exercises, {answers} answers, {faults} faults")
    if not findings:
        console.print(f"Nothing was audited: no exercise of {root} was chosen.")
    raise typer.Exit(1 if faults or not findings else 0)


def build(
    assignment: Assignment = None,
    only: Annotated[str, typer.Option(help="Only notebooks with this in their name.")] = "",
) -> None:
    """Run the master notebooks into solutions/."""
    from scimlab.classroom import materials, solutions

    root = materials.here_or_shipped()
    for id in materials.assignments(root, assignment):
        for path, seconds in solutions.build(root, id, only):
            size = path.stat().st_size / 1e6
            console.print(f"{path.relative_to(root)}: {seconds:.1f} s, {size:.2f} MB")
