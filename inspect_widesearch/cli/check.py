"""Defines `widesearch check`, which finds the faults in a folder of tasks."""

from pathlib import Path

import anyio
import click

from inspect_widesearch.authoring.check import check_entry
from inspect_widesearch.catalog.folder import scan
from inspect_widesearch.catalog.load import native_benchmark
from inspect_widesearch.errors import one_line
from inspect_widesearch.grading import RULES


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--rules",
    type=click.Choice(list(RULES)),
    help="The rules that the tasks will be graded by.  [default: those of the layout's benchmark]",
)
def check(folder: Path, rules: str | None) -> None:
    """Find the faults in a folder of tasks, in any layout.

    No model is called. The exit status is 1 if anything is found.
    """
    rules = rules or native_benchmark(folder).rules
    entries, faults = scan(folder)
    for fault in faults:
        click.echo(one_line(f"error: {fault}"))
    flawed = 0
    for entry in entries:
        findings = anyio.run(check_entry, entry, rules)
        if findings:
            flawed += 1
        for finding in findings:
            click.echo(one_line(f"warning: {finding}"))
    click.echo(f"Tasks read: {len(entries)}. With warnings under the {rules} rules: {flawed}.")
    if faults:
        click.echo(f"Errors, which stop the folder from loading: {len(faults)}.")
    if faults or flawed:
        raise SystemExit(1)
