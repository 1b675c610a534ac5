"""The aggregates as Inspect's reducer and metric, in the order in which a summary lists them."""

import math
from statistics import stdev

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
    """Whether the papers' tables show this metric."""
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


@metric
def summary() -> Metric:
    """Every aggregate, named `scope/metric/statistic`, and the first few once more under short names."""

    def compute(scores: list[SampleScore]) -> Value:
        labels, tasks = [score.sample_metadata or {} for score in scores], list(map(_figures, scores))
        benchmark = benchmark_of(labels[0] if labels else {})
        found = list(aggregates(benchmark, list(zip(labels, tasks, strict=True))))
        # The best of one trial is the mean again. It comes last, and with tiers it is left out.
        once = all(task.get("trials/scored", 1) <= 1 for task in tasks)
        means = [figure for figure in found if figure.statistic == "avg"]
        if once and "tier" in benchmark.scopes_of(labels):
            found = means
        quoted = [figure for figure in (means if once else found) if is_quoted(figure.metric)]
        overall = sorted((f for f in quoted if f.scope == "all"), key=lambda f: f.statistic != "avg")
        headlines = _headlines(benchmark, [figure for figure in overall if figure.statistic == "avg"])
        trust = reliability([*tasks, {"trials/unscored": n}] if (n := scoreless_trials()) else tasks)
        return {
            # With nothing scored, the headline must still be there, or Inspect shows a count in its place.
            **(_named(headlines[:1]) or {f"all/{r.headline}/avg": math.nan for r in RULES.values()}),
            **_title(headlines[0] if headlines else None, overall, trust),
            **_named([*headlines, *overall]),
            **{f"all/{figure.metric}/stderr": _standard_error(figure.per_task) for figure in headlines},
            **{f"all/{name}": value for name, value in trust.items()},
            **{f"all/{name}/avg": value for name, value in trace_figures(tasks).items()},
            **_named([*quoted, *(means if once else []), *found]),
        }

    return compute


def _headlines(benchmark: Benchmark, means: list[Aggregate]) -> list[Aggregate]:
    """The one that `headline` names, and then the rule set's own if that is another.

    A metric is not told the rules, so they are taken to be those whose metrics the scores have.
    """
    by_name = {figure.metric: figure for figure in means}
    of_rules = [r.headline for r in RULES.values() if {*filter(is_quoted, r.metrics)} <= by_name.keys()]
    return [by_name[name] for name in dict.fromkeys([benchmark.headline, *of_rules]) if name in by_name]


def _title(first: Aggregate | None, overall: list[Aggregate], trust: Figures) -> dict[str, float]:
    """The four figures that `inspect view` prints after the headline, beside the model's name.

    Under their full names they print over it on a laptop's screen. `stderr` is also the name that Inspect's
    `evals_df` takes `score_headline_stderr` from.
    """
    others = [f for f in overall if f.statistic == "avg" and f is not first][:2]
    return {
        **({"stderr": _standard_error(first.per_task)} if first else {}),
        **({"scored": trust["trials/scored"]} if "trials/scored" in trust else {}),
        **{_SHORT.get(figure.metric, figure.metric): figure.value for figure in others},
    }


def _figures(sample: SampleScore) -> Figures:
    """A task's figures. Another task's reducer leaves plain metric names, which stand for the mean."""
    return {k if "/" in k else f"{k}/avg": float(v or 0) for k, v in sample.score.as_dict().items()}


def _named(found: list[Aggregate]) -> dict[str, float]:
    return {f"{figure.scope}/{figure.metric}/{figure.statistic}": figure.value for figure in found}


def _standard_error(values: list[float]) -> float:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
