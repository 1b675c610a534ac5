"""The command `widesearch compare`."""

import math

import click

from inspect_widesearch.analysis.comparison import compare_runs
from inspect_widesearch.analysis.gate.choosing import Side
from inspect_widesearch.analysis.gate.decision import EXIT_STATUS, decide
from inspect_widesearch.errors import InputError
from inspect_widesearch.report.comparison import comparison_json, comparison_text

NOT_COMPARABLE = 2

FORMATS = {"text": comparison_text, "json": comparison_json}


class NotComparableError(InputError):
    """The runs do not compare. A plain InputError exits with 1, which a job would take for a regression."""

    exit_code = NOT_COMPARABLE


def _fraction(context: click.Context, option: click.Parameter, percent: float | None) -> float | None:
    if percent is None:
        return None
    # Unlike click's FloatRange, this also refuses `nan`, under which no comparison would ever fail.
    if not 0 <= percent <= 100:
        raise click.BadParameter(f"give a number from 0 to 100, not {percent:g}.")
    return percent / 100


def _rise(context: click.Context, option: click.Parameter, percent: float | None) -> float | None:
    if percent is None:
        return None
    if not 0 <= percent < math.inf:
        raise click.BadParameter(f"give a number from 0 up, not {percent:g}.")
    return round(percent / 100, 12)


@click.command()
@click.argument("base")
@click.argument("new")
@click.option("--base-run", metavar="NAME", help="The run to take from BASE, by its name or a part of it.")
@click.option("--new-run", metavar="NAME", help="The run to take from NEW, by its name or a part of it.")
@click.option(
    "--margin",
    type=float,
    metavar="POINTS",
    callback=_fraction,
    help="The drop to accept. NEW fails if a larger drop is proved, and passes if one is ruled out.  "
    "[default: any proved drop fails, and a pass must rule out 5 points]",
)
@click.option(
    "--max-missing",
    default=5.0,
    metavar="PERCENT",
    show_default=True,
    callback=_fraction,
    help="The share of either run's trials that may lack a score.",
)
@click.option(
    "--max-calls-rise",
    type=float,
    metavar="PERCENT",
    callback=_rise,
    help="Fail if a trial's tool calls rise by more.",
)
@click.option(
    "--max-tokens-rise",
    type=float,
    metavar="PERCENT",
    callback=_rise,
    help="Fail if a trial's tokens rise by more.",
)
@click.option(
    "--max-cost-rise",
    type=float,
    metavar="PERCENT",
    callback=_rise,
    help="Fail if a trial's cost in dollars rises by more.",
)
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="text", show_default=True)
def compare(
    base: str,
    new: str,
    *,
    base_run: str | None,
    new_run: str | None,
    margin: float | None,
    max_missing: float,
    max_calls_rise: float | None,
    max_tokens_rise: float | None,
    max_cost_rise: float | None,
    form: str,
) -> None:
    """Say whether the run NEW is worse than the run BASE.

    Each is a log, or a folder of logs. The exit status is 0 for a pass, 1 for a regression, 2 if the runs do
    not compare or cannot be read, and 3 if they are too small to tell.
    """
    limits = {"calls": max_calls_rise, "tokens": max_tokens_rise, "cost": max_cost_rise}
    max_rises = {measure: limit for measure, limit in limits.items() if limit is not None}
    try:
        comparison = compare_runs(Side(base, base_run), Side(new, new_run), max_missing)
        decision = decide(comparison, margin, max_rises, max_missing)
    except InputError as error:
        raise NotComparableError(error.message) from error
    click.echo(FORMATS[form](comparison, decision))
    raise SystemExit(EXIT_STATUS[decision.verdict])
