"""The text that `widesearch compare` prints."""

import pandas as pd

from inspect_widesearch.analysis.comparison import Comparison
from inspect_widesearch.analysis.summary import largest_moves
from inspect_widesearch.errors import one_line
from inspect_widesearch.grading.losses import CAUSES, KINDS
from inspect_widesearch.report import words


def comparison_text(comparison: Comparison, margin: float) -> str:
    tasks = comparison.tasks
    even, likely = comparison.detectable
    better = (tasks["difference"] > 0).sum()
    worse = (tasks["difference"] < 0).sum()
    figures = [
        f"{words.title(comparison.metric)}, NEW minus BASE: {words.percent(comparison.difference, '+')} "
        f"(95% interval {words.span(*comparison.interval, '+')})",
        f"BASE {words.percent(tasks['base'].mean())}, NEW {words.percent(tasks['new'].mean())}, "
        f"on {len(tasks)} tasks: {better} better, {worse} worse.",
        f"Smallest drop that runs of this size can show: {words.percent(margin + even)} points half of the "
        f"time, {words.percent(margin + likely)} four times in five.",
    ]
    settings = [
        f"  {words.title(str(name))}: {base} → {new}" for name, base, new in comparison.settings.itertuples()
    ]
    blocks = [
        figures,
        _moves("Tasks that moved most", largest_moves(tasks)),
        _moves("Points lost, by kind and cause", _nested(comparison.losses)),
        ["Settings that differ", *settings] if settings else [],
        *([f"Warning: {warning}"] for warning in comparison.warnings),
        [_verdict(comparison, margin)],
    ]
    return "\n\n".join("\n".join(map(one_line, lines)) for lines in blocks if lines)


def _nested(losses: pd.DataFrame) -> pd.DataFrame:
    """Return each kind of loss with a cause that changed, the largest change first, and those causes."""
    kinds = losses.groupby(level="kind").sum().round(12)
    names = []
    rows = []
    for kind in kinds["difference"].abs().sort_values(ascending=False, kind="stable").index:
        causes = largest_moves(losses.loc[[kind]].droplevel("kind"))
        if causes.empty:
            continue
        names.append(KINDS[kind])
        rows.append(kinds.loc[kind].tolist())
        for cause, *figures in causes.itertuples():
            names.append(f"  {CAUSES[cause].title}")
            rows.append(figures)
    return pd.DataFrame(rows, index=names, columns=losses.columns)


def _moves(title: str, moves: pd.DataFrame) -> list[str]:
    rows = [
        (f"  {name}", words.percent(base), words.percent(new), words.percent(difference, "+"))
        for name, new, base, difference in moves.itertuples()
    ]
    table = [(title, "BASE", "NEW", "Score change"), *rows] if rows else []
    width = max((len(row[0]) for row in table), default=0)
    return [f"{name:{width}}{base:>8}{new:>8}{change:>14}" for name, base, new, change in table]


def _verdict(comparison: Comparison, margin: float) -> str:
    bound = f"{-100 * margin:g}" if margin else "zero"
    if comparison.is_regression(margin):
        return f"Regression: the whole interval lies under {bound}."
    return f"No regression shown: the interval does not lie wholly under {bound}."
