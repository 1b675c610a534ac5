"""Defines `widesearch demo`, which runs the real tools and scorer with stand-ins for the models."""

import shlex
import shutil
import sys
from pathlib import Path

import click

from inspect_widesearch.analysis import read_results
from inspect_widesearch.cli.demo.run import run_demo
from inspect_widesearch.report import write_report
from inspect_widesearch.report.text import as_text


@click.command()
@click.option(
    "--log-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="logs",
    show_default=True,
    help="Where the logs and the report go.",
)
def demo(log_dir: Path) -> None:
    """Run two stand-in models on the synthetic web. Needs no key, no Docker and no internet."""
    click.echo(
        "Running six hard synthetic tasks twice, with the real tools and scorer.\n"
        "The models and the judge are scripted stand-ins, so the scores say nothing about any real model.\n"
        "The careful one is told which pages to read, and the hasty one stops halfway through them.\n"
    )
    logs = run_demo(str(log_dir))
    for log in logs:
        errors = [log.error, *(sample.error for sample in log.samples or ())]
        if error := next(filter(None, errors), None):
            raise click.ClickException(f"The demo failed: {error.message}\nSee {log.location}")
    click.echo(as_text(read_results(logs)))
    page = write_report(logs, log_dir / "report.html")
    inspect = "inspect" if shutil.which("inspect") else str(Path(sys.executable).with_name("inspect"))
    click.echo(f"Open the report:  {page}")
    click.echo(f"Browse the logs:  {shlex.join([inspect, 'view', '--log-dir', str(log_dir)])}")
