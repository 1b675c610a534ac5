"""The two frames that the others are made from: one with a row for each run, and one for each trial."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.spending import SPENDING_COLUMNS, calls_of
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import CellType, ErrorClass, Grade
from inspect_widesearch.grading.losses import CAUSES, points_by_cell

SECOND_PASS = ("rescued", *get_args(ErrorClass), "unclassified")

MAX_UNKNOWN_CALLS = 0.05
"""A run has no mean number of calls if that of a larger share of its trials is not known."""

TRIAL_COLUMNS = (
    *("run", "task", "epoch", "status", "language"),
    *("set_size", "table_width", "key_width", "stop", "leak", "steps", "tool_calls", "tokens", "seconds"),
    *("cost", "score", "membership", "judge_tokens", "edited", "needs_a_look"),
    *("calls", *SPENDING_COLUMNS),
)
TRACE_COLUMNS = (
    *("not_shown", "not_shown_points", "shown_score"),
    *(f"lost_{cause}" for cause in CAUSES),
)
DETAIL_COLUMNS = (
    *(f"lost_in_{name}" for name in get_args(CellType)),
    *(f"right_{name}" for name in get_args(CellType)),
    *(f"second_pass_{name}" for name in SECOND_PASS),
)


def run_frame(runs: Sequence[Run], trials: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for run in runs:
        own = trials[trials["run"] == run.name]
        scored = own[own["status"] == "scored"]
        # A trial that could not be checked for leaks counts as not flagged. But if no trial could be checked,
        # the run has no score without leaks.
        any_checked = bool(scored["leak"].notna().any())
        unflagged = (scored["leak"] != 1) & any_checked
        clean = scored[unflagged].groupby("task")["score"].mean()
        counted = any(effort.failures_recorded for effort in run.efforts)
        rows.append(
            {
                "run": run.name,
                "benchmark": run.benchmark.title,
                "model": run.header.model,
                "signature": " + ".join(map(str, run.signatures)),
                "epochs": run.epochs,
                "scored_tasks": len(run.scored_tasks),
                "expected_tasks": run.expected_tasks,
                "scored_trials": len(scored),
                "expected_trials": run.expected_trials,
                "coverage": len(scored) / run.expected_trials,
                "leak_share": run.reliability.get("leak_rate/avg", math.nan),
                "leak_unchecked_trials": int(scored["leak"].isna().sum()),
                "tokens_per_trial": scored["tokens"].mean(),
                "cost_per_trial": known_trials(scored, "cost")["cost"].mean(),
                "logs": [log.header.file for log in run.logs],
                "headline": run.headline,
                "score_without_leaks": clean.mean(),
                "tasks_without_leaks": len(clean),
                "cut_off_replies": run.reliability.get("replies/cut_off", 0) if counted else math.nan,
                "cut_off_trials": run.reliability.get("trials/cut_off", 0) if counted else math.nan,
                "unscored_trials": run.reliability["trials/unscored"],
                "edited_trials": int(scored["edited"].sum()),
                "pilot": run.is_pilot,
                "web": run.web,
                "covers": run.scope,
                "not_shown": scored.groupby("task")["not_shown"].mean().mean(),
                "not_shown_points": scored.groupby("task")["not_shown_points"].mean().mean(),
            }
        )
    return pd.DataFrame(rows)


def known_trials(trials: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return the trials over which a cost is averaged, which are none if the mean would mislead.

    Without the judge's prices, only the trials that needed no judge have a cost, and their mean is too low.
    Likewise, the trials whose calls are known may be just those in which a provider did not search.
    """
    unpriced = trials[column].isna() & trials["agent_input_tokens"].notna()
    if column.endswith("cost") and unpriced.any():
        return trials.iloc[:0]
    if column == "calls" and trials[column].isna().mean() > MAX_UNKNOWN_CALLS:
        return trials.iloc[:0]
    return trials.dropna(subset=column)


def labels_of(runs: Sequence[Run]) -> list[str]:
    """Return the columns of the trials' frame that hold the tasks' labels."""
    names = (name for run in runs for labels, _ in run.tasks for name in labels)
    return list(map(_label_column, dict.fromkeys(names)))


def _label_column(name: str) -> str:
    """Return a label's column. A user's label such as `status` gets `label_status`, as `status` is taken."""
    taken = name != "language" and name in (*TRIAL_COLUMNS, *TRACE_COLUMNS, *DETAIL_COLUMNS)
    return f"label_{name}" if taken else name


def trial_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """Return a row for each trial.

    It includes `DETAIL_COLUMNS`, from which other frames are made and which `Results.trials` leaves out.
    """
    metrics = dict.fromkeys(name for run in runs for trial in run.trials for name in trial.metrics)
    frame = pd.DataFrame(
        [_trial_row(run, trial) for run in runs for trial in run.trials],
        columns=list(
            dict.fromkeys([*TRIAL_COLUMNS, *metrics, *labels_of(runs), *TRACE_COLUMNS, *DETAIL_COLUMNS])
        ),
    )
    figures = ("leak", "steps", "tool_calls", "tokens", "judge_tokens", "seconds", "score", *TRACE_COLUMNS)
    return frame.astype(dict.fromkeys((*figures, "calls"), float))


def _trial_row(run: Run, trial: Trial) -> dict[str, Any]:
    task = trial.task
    record = trial.record
    row: dict[str, Any] = {
        "run": run.name,
        "task": task.id,
        "epoch": trial.epoch,
        "status": trial.status,
        **{_label_column(name): value for name, value in task.labels.items()},
        "set_size": task.set_size,
        "table_width": task.table_width,
        "key_width": task.key_width,
        "cost": trial.spending.cost,
        **trial.spending.columns(),
        "calls": calls_of(record, run.header) if record else None,
        "score": trial.metrics.get(run.headline, math.nan),
        "edited": trial.edited,
        "needs_a_look": bool(trial.over_one),
        **trial.metrics,
        **({f"lost_{cause}": 0.0 for cause in CAUSES} if trial.metrics else {}),
        **{name.replace(f"shown_{run.headline}", "shown_score"): v for name, v in trial.traced.items()},
    }
    if record:
        row |= {"stop": record.stop, "leak": record.leaked}
    if record and record.effort:
        effort = record.effort
        row |= {
            "steps": effort.steps,
            "tool_calls": sum(effort.tool_calls.values()),
            "tokens": effort.agent_tokens,
            "judge_tokens": effort.judge_tokens,
            "seconds": effort.seconds,
        }
    if grade := trial.grade():
        row |= {"membership": trial.metrics.get("membership_f1", _membership(grade)), **_cell_counts(grade)}
    if trial.metrics:
        row |= {f"lost_in_{kind}": 0.0 for kind in get_args(CellType)}
    if grade and "edited" not in trial.account:
        for _, column, points in points_by_cell(grade, run.headline):
            row[f"lost_in_{grade.types[column]}"] += points
    return row


def _membership(grade: Grade) -> float:
    """Return the row F1 that the answer would have if every matched row were right."""
    answered = grade.answer_rows - len(grade.extra)
    found = grade.gold_rows - len(grade.missing)
    if not grade.matched or answered <= 0 or found <= 0:
        return 0.0
    return 2 / (grade.answer_rows / answered + grade.gold_rows / found)


def _cell_counts(grade: Grade) -> dict[str, float]:
    """Return the share of right cells of each type, and the second pass's counts. Keys are left out."""
    right: Counter[str] = Counter()
    counted: Counter[str] = Counter()
    second_pass: Counter[str | None] = Counter()
    for index, column in enumerate(zip(*grade.matched, strict=True)):
        if index not in grade.key:
            verdicts = [cell.verdict for cell in column]
            right[grade.types[index]] += verdicts.count("right")
            counted[grade.types[index]] += len(verdicts) - verdicts.count("absent")
            second_pass.update(cell.second_pass for cell in column if cell.second_pass)
    return {
        **{f"right_{kind}": right[kind] / cells for kind, cells in counted.items() if cells},
        **{f"second_pass_{name}": second_pass[name] for name in SECOND_PASS},
    }
