"""The text and the JSON that `widesearch compare` prints."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from inspect_widesearch.analysis.comparison import Comparison
from inspect_widesearch.analysis.gate.decision import EXIT_STATUS, Decision
from inspect_widesearch.analysis.gate.evidence import FALSE_ALARM_RATE
from inspect_widesearch.analysis.gate.sample_size import MAX_EPOCHS, MAX_TASKS, SampleSize
from inspect_widesearch.analysis.summary import largest_moves
from inspect_widesearch.errors import one_line
from inspect_widesearch.grading.losses import CAUSES, KINDS
from inspect_widesearch.report import words

JSON_FORMAT = 1
"""Raise this number when a field is removed or changes its meaning."""

_MEASURES = {"calls": "Tool calls", "tokens": "Tokens", "cost": "Cost"}


def comparison_text(comparison: Comparison, decision: Decision) -> str:
    tasks = comparison.tasks
    better = (tasks["difference"] > 0).sum()
    worse = (tasks["difference"] < 0).sum()
    figures = [
        f"{words.title(comparison.metric)}, NEW minus BASE: {words.percent(comparison.difference, '+')} "
        f"(at least {words.percent(decision.score.lower_bound, '+')}, with 95% confidence)",
        f"BASE {words.percent(tasks['base'].mean())}, NEW {words.percent(tasks['new'].mean())}, "
        f"on {len(tasks)} tasks: {better} better, {worse} worse.",
    ]
    settings = [
        f"  {words.title(str(name))}: {base} → {new}" for name, base, new in comparison.settings.itertuples()
    ]
    blocks = [
        figures,
        _costs(comparison),
        _moves("Tasks that moved most", largest_moves(tasks)),
        _moves("Points lost, by kind and cause", _nested(comparison.losses)),
        ["Settings that differ", *settings] if settings else [],
        *([f"Warning: {warning}"] for warning in comparison.warnings),
        list(_verdict(comparison, decision)),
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


def _costs(comparison: Comparison) -> list[str]:
    """Return a table of the measures that both runs recorded."""
    rows = []
    for measure, change in comparison.costs.items():
        if not change.tasks:
            continue
        write = words.dollars if measure == "cost" else words.count
        means = f"{write(change.base):>10}{write(change.new):>10}"
        row = f"  {_MEASURES[measure]:12}{means}{_rise(change.rise):>12}"
        if change.tasks < len(comparison.tasks):
            row += f"  (on {words.plural(change.tasks, 'task')})"
        rows.append(row)
    return [f"{'For each trial':14}{'BASE':>10}{'NEW':>10}{'Change':>12}", *rows] if rows else []


def _rise(share: float) -> str:
    return "from zero" if math.isinf(share) else f"{words.percent(share, '+')}%"


def _verdict(comparison: Comparison, decision: Decision) -> Iterator[str]:
    test = decision.score
    drop = f"a drop of more than {_points(test.tolerated)}" if test.tolerated else "a drop"
    too_large = f"a drop of more than {_points(test.margin)}"
    p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
    # A rise in costs overrules the score's verdict, which then must not read as the command's.
    label = "Score" if decision.exceeded else test.verdict.capitalize()
    if test.verdict == "regression":
        yield f"{label}: {drop} is proved ({p_value})."
    elif test.verdict == "pass":
        yield f"{label}: {too_large} is ruled out."
    else:
        yield (
            f"{label}: {drop} is not proved ({p_value}, and proof needs {FALSE_ALARM_RATE} or less), "
            f"but {too_large} is not ruled out."
        )
    if decision.needed:
        yield _what_would_tell(decision.needed, len(comparison.tasks))
    for measure in decision.exceeded:
        rise = _rise(comparison.costs[measure].rise)
        yield (
            f"Regression: the change in {_MEASURES[measure].lower()} ({rise}) "
            f"is over the limit of {100 * decision.max_rises[measure]:g}%."
        )


def _points(fraction: float) -> str:
    number = f"{100 * fraction:g}"
    return "1 point" if number == "1" else f"{number} points"


def _what_would_tell(needed: SampleSize, tasks: int) -> str:
    if needed.tasks:
        by_tasks = f"If the results stay like these, about {needed.tasks} tasks in all would tell."
    else:
        by_tasks = f"The difference is so near the margin that even {MAX_TASKS:,} tasks would not tell."
    if not needed.epochs:
        return f"{by_tasks} On these {tasks} tasks, even {MAX_EPOCHS} epochs would not."
    by_epochs = f"On these {tasks} tasks, about {needed.epochs} epochs of each run would"
    if needed.noise_measured:
        return f"{by_tasks} {by_epochs}."
    return f"{by_tasks} {by_epochs}, but only if the tasks' differences vary by chance alone."


def comparison_json(comparison: Comparison, decision: Decision) -> str:
    tasks = comparison.tasks
    costs = {
        measure: {
            "base": _finite(change.base),
            "new": _finite(change.new),
            "rise": _finite(change.rise),
            "tasks": change.tasks,
            "max_rise": decision.max_rises.get(measure),
            "exceeded": measure in decision.exceeded,
        }
        for measure, change in comparison.costs.items()
    }
    document = {
        "format": JSON_FORMAT,
        "verdict": decision.verdict,
        "exit_status": EXIT_STATUS[decision.verdict],
        "score": {
            "metric": comparison.metric,
            "verdict": decision.score.verdict,
            "base": tasks["base"].mean(),
            "new": tasks["new"].mean(),
            "difference": comparison.difference,
            **asdict(decision.score),
        },
        "needed": asdict(decision.needed) if decision.needed else None,
        "per_trial": costs,
        "tasks": [
            {"task": task, "base": base, "new": new, "difference": difference}
            for task, new, base, difference in tasks.itertuples()
        ],
        "settings": [
            {"setting": name, "base": base, "new": new}
            for name, base, new in comparison.settings.itertuples()
        ],
        "warnings": comparison.warnings,
    }
    # The JSON is ASCII, so that no model's text reaches a terminal as a control code.
    return json.dumps(document, indent=1, allow_nan=False)


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
