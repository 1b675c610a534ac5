"""The command `widesearch compare`."""

import click

from inspect_widesearch.analysis.comparison import compare_runs
from inspect_widesearch.errors import InputError
from inspect_widesearch.report.comparison import comparison_text

REGRESSION = 1
NOT_COMPARABLE = 2


class NotComparableError(InputError):
    """The runs do not compare. A plain InputError exits with 1, which a job would take for a regression."""

    exit_code = NOT_COMPARABLE


def _fraction(context: click.Context, option: click.Parameter, percent: float) -> float:
    # Unlike click's FloatRange, this also refuses `nan`, under which no comparison would ever fail.
    if not 0 <= percent <= 100:
        raise click.BadParameter(f"give a number from 0 to 100, not {percent:g}.")
    return percent / 100


@click.command()
@click.argument("base")
@click.argument("new")
@click.option(
    "--margin",
    default=0.0,
    metavar="POINTS",
    callback=_fraction,
    help="The drop to tolerate. With 2, the whole interval must lie under -2 points to be a regression.",
)
@click.option(
    "--max-missing",
    default=5.0,
    metavar="PERCENT",
    show_default=True,
    callback=_fraction,
    help="The share of either run's trials that may lack a score.",
)
def compare(base: str, new: str, margin: float, max_missing: float) -> None:
    """Say whether the run NEW is worse than the run BASE.

    Each is a log, or a folder with one run's parts and retries. The exit status is 1 for a regression, 2 if
    the runs do not compare or cannot be read, and otherwise 0.
    """
    try:
        comparison = compare_runs(base, new, max_missing)
    except InputError as error:
        raise NotComparableError(error.message) from error
    click.echo(comparison_text(comparison, margin))
    if comparison.is_regression(margin):
        raise SystemExit(REGRESSION)
