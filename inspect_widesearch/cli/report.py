"""`widesearch report`."""

from pathlib import Path

import click

from inspect_widesearch.analysis import read_results
from inspect_widesearch.errors import InputError
from inspect_widesearch.report.data import as_csv, as_json
from inspect_widesearch.report.page import as_page, save
from inspect_widesearch.report.text import as_markdown, as_text
from inspect_widesearch.report.words import one_line

FORMATS = {"html": as_page, "json": as_json, "csv": as_csv, "markdown": as_markdown}


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    default="html",
    show_default=True,
    help="html prints the tables and writes a page. The others print the figures.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: report.html for the page, else standard output]",
)
@click.option(
    "--redact/--no-redact",
    default=None,
    help="Leave out questions, answers and gold.  [default: only for sealed datasets]",
)
def report(logs: tuple[str, ...], form: str, output: Path | None, redact: bool | None) -> None:
    """Compare runs, and show where their points went.

    LOGS are Inspect logs, or folders of them. The parts and retries of a run are joined.
    """
    if output:
        _check_output(output, form, logs)
    results = read_results(logs, redact=redact)
    if form == "html":
        click.echo(as_text(results))
        output = output or Path("report.html")
    else:
        for warning in results.warnings:
            click.echo(f"Warning: {one_line(warning)}", err=True)
    if output:
        click.echo(f"Wrote {save(FORMATS[form](results), output)}", err=form != "html")
    else:
        click.echo(FORMATS[form](results), nl=False)


def _check_output(output: Path, form: str, logs: tuple[str, ...]) -> None:
    if output.suffix == ".eval" or output.resolve() in {Path(log).resolve() for log in logs}:
        raise InputError(f"--output {output} would overwrite a log. Choose another path.")
    meant = {".html": "html", ".json": "json", ".csv": "csv", ".md": "markdown"}.get(output.suffix, form)
    if meant != form:
        raise InputError(f"{output} would hold {form}. Pass --format {meant}, or choose another name.")
