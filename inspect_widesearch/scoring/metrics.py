"""Inspect's reducer and metric for our scores, which list the aggregates in a log's summary."""

import math
from statistics import stdev
from typing import NamedTuple

from inspect_ai.log import HeadlineMetric
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    ScoreReducer,
    Value,
    mean_score,
    metric,
    score_reducer,
)

from inspect_widesearch.catalog import Benchmark, benchmark_of
from inspect_widesearch.grading import RULES
from inspect_widesearch.scoring.aggregate import (
    Aggregate,
    Figures,
    aggregates,
    reliability,
    task_figures,
    trace_figures,
)
from inspect_widesearch.scoring.old_logs import VERSION_1_REDUCER
from inspect_widesearch.scoring.outcome import outcome_of
from inspect_widesearch.scoring.scoreless import scoreless_trials

_SHORT = {"success_rate": "success", "membership_f1": "set_f1", "entity_accuracy": "entity"}


def is_quoted(name: str) -> bool:
    """Return whether the papers' tables show this metric."""
    return not name.endswith(("precision", "recall"))


def headline(rules: str, benchmark: Benchmark | None = None) -> HeadlineMetric:
    name = benchmark.headline_under(rules) if benchmark else RULES[rules].headline
    return HeadlineMetric(metric=f"all/{name}/avg")


# The name is short because `inspect view` prints it under every figure of its title. To recompute a log's
# metrics, Inspect loads the entry point named as the part before the slash, so pyproject.toml has `ws`.
@score_reducer(name="ws/n")
def over_trials() -> ScoreReducer:
    """Reduce a task's epochs to the mean and the best of each metric, for any number of epochs.

    Unscored trials are left out of both, and counted. Another scorer's scores are reduced to their mean.
    """

    def reduce(scores: list[Score]) -> Score:
        trials = list(map(outcome_of, scores))
        if any(trial.record or "row_f1" in trial.metrics for trial in trials):
            return Score(value=task_figures(trials))
        return mean_score()(scores)

    return reduce


@score_reducer(name=VERSION_1_REDUCER)
def _over_trials_of_version_1() -> ScoreReducer:
    return over_trials()


def scorer_metrics() -> list[Metric]:
    """Return the scorer's metrics, which are split in two so that the title of `inspect view` stays narrow.

    The viewer prints the first five figures beside the model's name, and over it if the name is long. If a
    metric has the parameters of Inspect's `grouped`, its figures get a table of their own, and the title
    shows only the table that has the headline.
    """
    return [title(group_key="all", metric={"name": "headline"}), summary(after_title=True)]


@metric(name="headline")
def title(group_key: str, metric: dict[str, str]) -> Metric:
    """Report the headline and its standard error. Only the viewer reads the parameters."""

    def compute(scores: list[SampleScore]) -> Value:
        return _summarise(scores).title

    return compute


@metric
def summary(after_title: bool = False) -> Metric:
    """Report every aggregate as `scope/metric/statistic`, in each scope in which the run has a task.

    Args:
        after_title: Leave out what the `title` metric reports. The logs of earlier releases name this metric
            alone, so by default it starts with all five figures of their title.
    """

    def compute(scores: list[SampleScore]) -> Value:
        figures = _summarise(scores)
        if after_title:
            return {name: value for name, value in figures.in_full.items() if name not in figures.title}
        return figures.title | figures.short | figures.in_full

    return compute


class _Summary(NamedTuple):
    title: dict[str, float]
    """The headline and `stderr`, the name from which Inspect's `evals_df` takes `score_headline_stderr`."""
    short: dict[str, float]
    """Three more figures under short names, which the logs of earlier releases have."""
    in_full: dict[str, float]
    """Every figure, under its full name."""


def _summarise(scores: list[SampleScore]) -> _Summary:
    labels = [score.sample_metadata or {} for score in scores]
    tasks = [_figures(score) for score in scores]
    benchmark = benchmark_of(labels[0] if labels else {})
    split_by = benchmark.scopes_of(labels)
    scopes_run = {"all"} | {task.get(label) for task in labels for label in split_by}
    in_every_scope = aggregates(benchmark, list(zip(labels, tasks, strict=True)))
    found = [figure for figure in in_every_scope if figure.scope in scopes_run]
    # With one trial for each task, `pass` and `max` equal `avg`. They are then listed last, or not at all
    # if the benchmark has tiers.
    once = all(task.get("trials/scored", 1) <= 1 for task in tasks)
    means = [figure for figure in found if figure.statistic == "avg"]
    if once and "tier" in split_by:
        found = means
    quoted = [figure for figure in (means if once else found) if is_quoted(figure.metric)]
    overall = sorted((f for f in quoted if f.scope == "all"), key=lambda f: f.statistic != "avg")
    headlines = _headlines(benchmark, [figure for figure in overall if figure.statistic == "avg"])
    scoreless = scoreless_trials()
    trust = reliability([*tasks, {"trials/unscored": scoreless}] if scoreless else tasks)
    # A name that is given twice keeps its first place, so these lines set the order of the summary.
    in_full = {
        **_named([*headlines, *overall]),
        **{f"all/{figure.metric}/stderr": _standard_error(figure.per_task) for figure in headlines},
        **{f"all/{name}": value for name, value in trust.items()},
        **{f"all/{name}/avg": value for name, value in trace_figures(tasks).items()},
        **_named([*quoted, *(means if once else []), *found]),
    }
    if not headlines:
        # With nothing scored, the headline must still be there, or Inspect shows a count in its place.
        unknown = {f"all/{rules.headline}/avg": math.nan for rules in RULES.values()}
        return _Summary(unknown, _short_names(None, overall, trust), in_full)
    first = headlines[0]
    with_error = _named([first]) | {"stderr": _standard_error(first.per_task)}
    return _Summary(with_error, _short_names(first, overall, trust), in_full)


def _headlines(benchmark: Benchmark, means: list[Aggregate]) -> list[Aggregate]:
    """Return the benchmark's headline figure, and then the rule set's headline if that is another.

    Inspect does not tell a metric which rules were used, so we take those whose metrics the scores have.
    """
    by_name = {figure.metric: figure for figure in means}
    of_rules = [r.headline for r in RULES.values() if {*filter(is_quoted, r.metrics)} <= by_name.keys()]
    return [by_name[name] for name in dict.fromkeys([benchmark.headline, *of_rules]) if name in by_name]


def _short_names(first: Aggregate | None, overall: list[Aggregate], trust: Figures) -> dict[str, float]:
    """Return the number of scored trials, and the two means after the headline, such as `success`."""
    others = [f for f in overall if f.statistic == "avg" and f is not first][:2]
    return {
        **({"scored": trust["trials/scored"]} if "trials/scored" in trust else {}),
        **{_SHORT.get(figure.metric, figure.metric): figure.value for figure in others},
    }


def _figures(sample: SampleScore) -> Figures:
    """Return a task's figures. Another reducer leaves plain names such as `item_f1` for the mean."""
    figures = {}
    for name, value in sample.score.as_dict().items():
        figures[name if "/" in name else f"{name}/avg"] = float(value or 0)
    return figures


def _named(found: list[Aggregate]) -> dict[str, float]:
    return {f"{figure.scope}/{figure.metric}/{figure.statistic}": figure.value for figure in found}


def _standard_error(values: list[float]) -> float:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
