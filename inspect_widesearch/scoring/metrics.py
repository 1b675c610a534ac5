"""From trials to the published figures: first over each task's trials, then over the tasks of a scope."""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean, stdev

from inspect_ai.log import HeadlineMetric
from inspect_ai.scorer import Metric, SampleScore, Score, ScoreReducer, Value, metric, score_reducer

from inspect_widesearch.grading import RULES, Grade
from inspect_widesearch.scoring.record import Record

LANGUAGES = ("en", "zh")
TIERS = ("easy", "medium", "hard")
RESCUED_SHARE = "rescued_share"


def best_statistic(name: str) -> str:
    """What the best of a task's trials is called: Pass@N for success, Max@N for the rest."""
    return "pass" if name == "success_rate" else "max"


def is_quoted(name: str) -> bool:
    """Whether the papers' tables show this metric."""
    return not name.endswith(("precision", "recall"))


def headline(rules: str) -> HeadlineMetric:
    return HeadlineMetric(metric=f"all/{RULES[rules].headline}/avg")


# Short, because the viewer prints it above every figure. By the prefix, Inspect finds it for an old log.
@score_reducer(name="inspect_widesearch/n")
def over_trials() -> ScoreReducer:
    """Reduce a task's epochs to the mean and the best of each metric, for any number of epochs.

    Unscored trials are left out of both, and counted.
    """

    def reduce(scores: list[Score]) -> Score:
        scored = [score for score in scores if isinstance(score.value, dict)]
        value: dict[str, float] = {}
        for name in scored[0].as_dict() if scored else ():
            trials = [float(score.as_dict()[name] or 0) for score in scored]
            value |= {f"{name}/avg": fmean(trials), f"{name}/{best_statistic(name)}": max(trials)}
        records = [record for score in scored if (record := Record.read(score.metadata))]
        if flags := [bool(record.leaks) for record in records if record.leaks is not None]:
            value |= {"trials/checked": len(flags), "trials/flagged": sum(flags)}
        if hurt := sum(bool(record.effort and record.effort.failed_sub_agents) for record in records):
            value["trials/lost_a_sub_agent"] = hurt
        if f"{RESCUED_SHARE}/avg" in value:
            grades = [Grade.from_json(record.grade) for record in records if record.grade]
            again = [c.second_pass for g in grades for row in g.matched for c in row if c.second_pass]
            value |= {"cells/rejudged": len(again), "cells/rescued": again.count("rescued")}
        return Score(
            value=value | {"trials/scored": len(scored), "trials/unscored": len(scores) - len(scored)}
        )

    return reduce


@metric
def summary() -> Metric:
    """Every aggregate, named `scope/metric/statistic`, with the figures that papers quote first."""

    def compute(scores: list[SampleScore]) -> Value:
        tasks = [_figures(score) for score in scores]
        names = _metric_names(tasks)
        scopes = _scopes(scores, tasks)
        quoted = list(filter(is_quoted, names))
        # Tiered benchmarks are published for one trial, where the best is the mean again.
        only_mean = TIERS[0] in scopes and all(t.get("trials/scored", 1) <= 1 for t in tasks)

        def aggregates(scope: str, metrics: Iterable[str]) -> dict[str, float]:
            found = {}
            for name in metrics:
                if name == RESCUED_SHARE:
                    found[f"{scope}/{name}/avg"] = _rescued_share(scopes[scope])
                    continue
                for statistic in ("avg",) if only_mean else ("avg", best_statistic(name)):
                    values = _values(scopes[scope], f"{name}/{statistic}")
                    found[f"{scope}/{name}/{statistic}"] = fmean(values) if values else math.nan
            return found

        # With nothing scored yet, the headline must still be there, or Inspect shows a count in its place.
        figures = aggregates("all", quoted) or {f"all/{r.headline}/avg": math.nan for r in RULES.values()}
        figures |= _reliability(tasks, names)
        for metrics in (quoted, names):
            for scope in scopes:
                figures |= aggregates(scope, metrics)
        return figures

    return compute


Figures = Mapping[str, float]


def _figures(sample: SampleScore) -> Figures:
    """A task's figures. Another task's reducer leaves plain metric names, which stand for the mean."""
    return {k if "/" in k else f"{k}/avg": float(v or 0) for k, v in sample.score.as_dict().items()}


def _metric_names(tasks: list[Figures]) -> list[str]:
    keys = dict.fromkeys(key for task in tasks for key in task)
    return [key.removesuffix("/avg") for key in keys if key.endswith("/avg")]


def _scopes(scores: list[SampleScore], tasks: list[Figures]) -> dict[str, list[Figures]]:
    labels = [score.sample_metadata or {} for score in scores]
    field, usual = ("tier", TIERS) if any("tier" in label for label in labels) else ("language", LANGUAGES)
    scopes: dict[str, list[Figures]] = {scope: [] for scope in ("all", *usual)}
    for label, task in zip(labels, tasks, strict=True):
        for scope in {"all", label.get(field, "all")}:
            scopes.setdefault(scope, []).append(task)
    return scopes


def _reliability(tasks: list[Figures], names: list[str]) -> dict[str, float]:
    """How far the figures can be trusted: the headline's standard error, coverage and leaks."""
    figures = {}
    for name in {rules.headline for rules in RULES.values() if set(rules.metrics) <= set(names)}:
        values = _values(tasks, f"{name}/avg")
        figures[f"all/{name}/stderr"] = stdev(values) / len(values) ** 0.5 if len(values) > 1 else math.nan
    for count in ("trials/scored", "trials/unscored", "trials/lost_a_sub_agent"):
        if values := _values(tasks, count):
            figures[f"all/{count}"] = sum(values)
    if checked := sum(_values(tasks, "trials/checked")):
        figures["all/leak_rate/avg"] = sum(_values(tasks, "trials/flagged")) / checked
    return figures


def _rescued_share(tasks: list[Figures]) -> float:
    """Pooled over cells: a task with nothing to rescue would otherwise count as a share of zero."""
    rejudged = sum(_values(tasks, "cells/rejudged"))
    return sum(_values(tasks, "cells/rescued")) / rejudged if rejudged else math.nan


def _values(tasks: list[Figures], key: str) -> list[float]:
    return [task[key] for task in tasks if key in task]
