"""The command `widesearch report`."""

from pathlib import Path

import click

from inspect_widesearch.analysis import Results, read_results
from inspect_widesearch.analysis.results import disputes_of, runs_of
from inspect_widesearch.analysis.stale import MIN_RUNS, MIN_TRIALS
from inspect_widesearch.errors import InputError, one_line
from inspect_widesearch.report.data import as_csv, as_json
from inspect_widesearch.report.page import as_page, save
from inspect_widesearch.report.text import as_markdown, as_text
from inspect_widesearch.scoring.errata import write_draft

FORMATS = {"html": as_page, "json": as_json, "csv": as_csv, "markdown": as_markdown}


@click.command()
@click.argument("logs", nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    default="html",
    show_default=True,
    help="html prints the leaderboard and writes a page. The others print the figures.",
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
    help="Keep only names, ids, labels, verdicts and figures.  [default: only for sealed datasets]",
)
@click.option(
    "--draft-errata",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the possibly stale gold as errata, with nothing switched on.",
)
def report(
    logs: tuple[str, ...], form: str, output: Path | None, redact: bool | None, draft_errata: Path | None
) -> None:
    """Compare runs, and show where their points went.

    LOGS are Inspect logs, or folders of them. The parts and retries of a run are joined.
    """
    if output is None and form == "html":
        output = Path("report.html")
    if output:
        _check_output(output, form, logs, draft_errata)
    results = read_results(logs, redact=redact)
    if draft_errata:
        _write_draft(results, draft_errata)
    if form == "html":
        click.echo(as_text(results))
    else:
        for warning in results.warnings:
            click.echo(f"Warning: {one_line(warning)}", err=True)
    if output:
        click.echo(f"Wrote {save(FORMATS[form](results), output)}", err=form != "html")
    else:
        click.echo(FORMATS[form](results), nl=False)


def _write_draft(results: Results, path: Path) -> None:
    found = disputes_of(results)
    redacted = any(run.redacted for run in runs_of(results))
    if redacted and not found:
        raise InputError("Errata quote the gold, which this report leaves out. Add --no-redact.")
    write_draft(path, (dispute.erratum() for dispute in found))
    advice = (
        "To switch one on, fill in its `action`."
        if found
        else f"An entry needs {MIN_TRIALS} trials that agree, from at least {MIN_RUNS} runs."
    )
    click.echo(f"Wrote {path}. Entries: {len(found):,}. {advice}", err=True)


def _check_output(output: Path, form: str, logs: tuple[str, ...], draft: Path | None) -> None:
    if draft and draft.resolve() == output.resolve():
        raise InputError(f"{output} cannot hold both the report and the errata. Choose another path.")
    if output.suffix == ".eval" or output.resolve() in {Path(log).resolve() for log in logs}:
        raise InputError(f"--output {output} would overwrite a log. Choose another path.")
    meant = {".html": "html", ".json": "json", ".csv": "csv", ".md": "markdown"}.get(output.suffix, form)
    if meant != form:
        raise InputError(f"{output} would hold {form}. Pass --format {meant}, or choose another name.")
