"""Computes the published figures: first over each task's trials, then over the tasks of a scope.

A log's summary and the report both take their figures from here.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import CAUSES, PARTS
from inspect_widesearch.scoring.losses import account_of
from inspect_widesearch.scoring.outcome import Outcome

RESCUED_SHARE = "rescued_share"
COUNTS = (
    "trials/scored",
    "trials/unscored",
    "trials/lost_a_sub_agent",
    "trials/cut_off",
    "replies/cut_off",
    "trials/traced",
    "trials/sources_hidden",
)
NOT_SHOWN = ("not_shown", "not_shown_points")
"""These name the share of right cells that were not shown, and the points that those cells earned."""
_TRACE = "trace/"
_LOST = "lost/"
_ALWAYS_LISTED = (
    *("row_never_met", "row_left_out", "value_never_found", "other_value_written"),
    *("source_disagrees", "from_nowhere", "row_outside_gold", "unknown"),
)
"""A traced run lists these causes even if it lost nothing to them, since scripts read them by name."""

Figures = Mapping[str, float]


class Aggregate(NamedTuple):
    """One figure of a run, such as `en/item_f1/avg`."""

    scope: str
    metric: str
    statistic: str
    value: float
    """The value is NaN if the scope has no scored trial."""
    per_task: list[float]
    """Each task's figure. `value` is their mean, except that `rescued_share` is pooled over cells."""


def best_statistic(metric: str) -> str:
    """Return the name for the best of a task's trials: `pass` for the success rate, and otherwise `max`."""
    return "pass" if metric == "success_rate" else "max"


def task_figures(trials: Sequence[Outcome]) -> dict[str, float]:
    """Return one task's figures, such as `{"item_f1/avg": 0.6, "item_f1/max": 0.8, "trials/scored": 2}`.

    They are the mean and the best of each metric over the scored trials, the means of the trace's figures
    and of the lost points, and counts that `reliability` adds up over tasks.
    """
    figures: dict[str, float] = {}
    for metric in dict.fromkeys(name for trial in trials for name in trial.metrics):
        values = _values([trial.metrics for trial in trials], metric)
        figures |= {f"{metric}/avg": fmean(values), f"{metric}/{best_statistic(metric)}": max(values)}
    counts: Counter[str] = Counter()
    for trial in trials:
        counts.update(_counts(trial))
        counts.update(_call_counts(trial))
    traces = list(filter(None, map(_trace_figures, trials)))
    for name in dict.fromkeys(name for trace in traces for name in trace):
        figures[name] = fmean(_values(traces, name))
    return {**figures, **_lost_figures(trials), **counts}


def _lost_figures(trials: Sequence[Outcome]) -> dict[str, float]:
    """Return the mean of each part of the account. It is over the same trials as the score, traced or not."""
    scored = [trial for trial in trials if trial.metrics]
    lost: dict[str, float] = defaultdict(float)
    for trial in scored:
        for kind, causes in account_of(trial).items():
            for cause, points in causes.items():
                lost[f"{_LOST}{kind}:{cause}"] += points / len(scored)
    return lost


def _trace_figures(trial: Outcome) -> dict[str, float]:
    """Return the figures from a trial's trace, or nothing if it has none or its score was edited."""
    traced = trial.record.traced if trial.record else None
    if not traced or traced.shown_only is None or traced.metric not in trial.metrics:
        return {}
    if "edited" in account_of(trial):
        return {}
    figures = {
        "not_shown": traced.not_shown,
        "not_shown_points": trial.metrics[traced.metric] - traced.shown_only,
        f"shown_{traced.metric}": traced.shown_only,
    }
    return {f"{_TRACE}{name}": value for name, value in figures.items() if value is not None}


def _counts(trial: Outcome) -> dict[str, int]:
    counts = {"trials/scored": int(bool(trial.metrics)), "trials/unscored": int(not trial.metrics)}
    record = trial.record
    if not trial.metrics or not record:
        return counts
    if record.stop:
        counts |= {"trials/stopped": 1, f"stop/{record.stop}": 1}
    if record.effort and record.effort.cut_off_replies:
        counts |= {"trials/cut_off": 1, "replies/cut_off": record.effort.cut_off_replies}
    if record.traced:
        counts |= {"trials/traced": 1, "trials/sources_hidden": int(record.traced.shown_only is None)}
    if record.leaks is not None:
        counts["trials/with_transcript"] = 1
    if record.leaked is not None:
        counts |= {"trials/checked": 1, "trials/flagged": int(record.leaked)}
    if record.effort and record.effort.failed_sub_agents:
        counts["trials/lost_a_sub_agent"] = 1
    if RESCUED_SHARE in trial.metrics and record.grade:
        matched = Grade.from_json(record.grade).matched
        rejudged = [cell.second_pass for row in matched for cell in row if cell.second_pass]
        counts |= {"cells/rejudged": len(rejudged), "cells/rescued": rejudged.count("rescued")}
    return counts


def _call_counts(trial: Outcome) -> dict[str, int]:
    """Count a trial's calls and failed calls. An unscored trial counts too, as a tool may be the cause."""
    effort = trial.record.effort if trial.record else None
    if not effort or not effort.failures_recorded:
        return {}
    counts: dict[str, int] = {}
    for tool, calls in effort.tool_calls.items():
        causes = effort.failed_calls.get(tool, {})
        # The model chooses the name, and one such as `web/avg` must not pass for a metric.
        name = re.sub(r"[^\w.-]", "_", tool)[:64]
        # The colon ends the name, so that `reliability` does not take `fetch_all`'s failures for `fetch`'s.
        counts[f"calls/{name}:"] = calls
        counts |= {f"failed_calls/{name}:{cause}": failed for cause, failed in causes.items()}
    return counts


def aggregates(
    benchmark: Benchmark, tasks: Sequence[tuple[Mapping[str, Any], Figures]]
) -> Iterator[Aggregate]:
    """Yield each metric in each of the benchmark's scopes, given each task's labels and `task_figures`."""
    split_by = benchmark.scopes_of([labels for labels, _ in tasks])
    usual = [scope for scopes in split_by.values() for scope in scopes]
    scopes: dict[str, list[Figures]] = {scope: [] for scope in ("all", *usual)}
    for labels, task in tasks:
        for scope in dict.fromkeys(["all", *(labels.get(label) or "all" for label in split_by)]):
            scopes.setdefault(scope, []).append(task)
    means = dict.fromkeys(key for task in scopes["all"] for key in task if key.endswith("/avg"))
    for scope, own in scopes.items():
        for metric in (key.removesuffix("/avg") for key in means):
            if metric == RESCUED_SHARE:
                # A task with nothing to rescue would otherwise count as a share of zero.
                pooled = _share(own, "cells/rescued", "cells/rejudged")
                yield Aggregate(scope, metric, "avg", pooled, _values(own, f"{metric}/avg"))
                continue
            for statistic in ("avg", best_statistic(metric)):
                values = _values(own, f"{metric}/{statistic}")
                yield Aggregate(scope, metric, statistic, fmean(values) if values else math.nan, values)
        for name in NOT_SHOWN:
            if values := _values(own, _TRACE + name):
                yield Aggregate(scope, name, "avg", fmean(values), values)


def reliability(tasks: Sequence[Figures]) -> dict[str, float]:
    """Return the figures that say how far a run can be trusted, given each task's `task_figures`.

    They are the `COUNTS`, the share of trials flagged for a leak, the share of each way of stopping, and the
    share of each tool's calls that failed.
    """
    totals: Counter[str] = Counter()
    for task in tasks:
        totals.update(task)
    figures: dict[str, float] = {name: totals[name] for name in COUNTS if name in totals}
    if totals["trials/checked"]:
        # A trial with hidden sources counts as checked only if it is flagged, which would bias a share.
        figures["leak_rate/avg"] = totals["trials/flagged"] / totals["trials/with_transcript"]
    commonest = [name for name, _ in totals.most_common()]
    figures |= {
        name: totals[name] / totals["trials/stopped"] for name in commonest if name.startswith("stop/")
    }
    for calls in (name for name in commonest if name.startswith("calls/") and totals[name]):
        prefix = f"failed_{calls}"
        causes = {name: totals[name] / totals[calls] for name in commonest if name.startswith(prefix)}
        figures |= {prefix.removesuffix(":"): sum(causes.values()), **causes}
    return figures


def trace_figures(tasks: Sequence[Figures]) -> dict[str, float]:
    """Return the figures that explain the headline, each as a mean over tasks.

    `not_shown`, `not_shown_points` and `shown_HEADLINE` are over the tasks whose sources are known. The lost
    points are over every scored task, so that they add up to one minus the headline. They are given as
    `KIND:CAUSE`, and once more added up by cause, as `lost_CAUSE`.
    """
    names = dict.fromkeys(name for task in tasks for name in task if name.startswith(_TRACE))
    figures = {name.removeprefix(_TRACE): fmean(_values(tasks, name)) for name in names}
    scored_tasks = sum(task.get("trials/scored", 0) > 0 for task in tasks)
    by_cause: dict[str, float] = {}
    if any(task.get("trials/traced") for task in tasks):
        by_cause = dict.fromkeys(_ALWAYS_LISTED, 0.0)
    lost = {name for task in tasks for name in task if name.startswith(_LOST)}
    for kind, cause in PARTS:
        name = f"{kind}:{cause}"
        if _LOST + name in lost:
            figures[name] = sum(_values(tasks, _LOST + name)) / scored_tasks
            by_cause[cause] = by_cause.get(cause, 0.0) + figures[name]
    return figures | {f"lost_{cause}": by_cause[cause] for cause in CAUSES if cause in by_cause}


def _share(tasks: Sequence[Figures], part: str, whole: str) -> float:
    total = sum(_values(tasks, whole))
    return sum(_values(tasks, part)) / total if total else math.nan


def _values(among: Sequence[Figures], key: str) -> list[float]:
    return [figures[key] for figures in among if key in figures]
