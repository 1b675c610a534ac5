"""Defines `Benchmark`, which holds all that differs from one benchmark to another."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from inspect_widesearch.catalog.datasets import TIERS, Layout
from inspect_widesearch.catalog.reference import JudgePrompts
from inspect_widesearch.catalog.signs import LeakSign
from inspect_widesearch.grading import rule_set_named
from inspect_widesearch.grading.problem import Problem

BY_LANGUAGE = {"language": ("en", "zh")}
BY_TIER = {"tier": TIERS}


@dataclass(frozen=True)
class Published:
    """This holds one system's results as their source gives them. This project measured none of them."""

    system: str
    figures: Mapping[str, float]
    """The figures are percentages, keyed by `metric/statistic`, such as `item_f1/avg`."""
    trials: int | None
    """This is the N of Avg@N, Max@N and Pass@N, or None if the source does not say."""
    source: str
    setting: str


def published(
    columns: str, rows: Mapping[str, Sequence[float]], *, trials: int | None, source: str, setting: str
) -> tuple[Published, ...]:
    """Return the results in one published table. `columns` names its figures, separated by spaces."""
    return tuple(
        Published(system, dict(zip(columns.split(), row, strict=True)), trials, source, setting)
        for system, row in rows.items()
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Benchmark:
    id: str
    """The id is the task's name, and a sample's `metadata["benchmark"]`."""
    title: str
    hubs: Mapping[str, str] = field(default_factory=dict)
    """This gives the dataset's repository on each hub that has it."""
    layout: Layout | None = None
    """The layout says how the dataset's files are arranged. A generated benchmark has none."""
    generators: Mapping[str, Callable[[str], Iterable[Problem]]] = field(default_factory=dict)
    """A generator makes the problems for `data` such as `synthetic:7`. Its key is the word before the colon.
    """
    judge_prompts: JudgePrompts | None = None
    """These prompts of the reference code are used whenever this benchmark's rules are, by any task."""

    # These are the defaults of the task's options.
    default_data: str
    rules: str
    prompts: str
    max_steps: int
    epochs: int

    headline: str
    metrics: tuple[str, ...]
    """These are the metrics of the paper's table, in its order."""
    scopes: Mapping[str, tuple[str, ...]]
    """Results are broken down by these labels. Each comes with the values that every summary lists."""
    set_sizes: tuple[int, ...]
    """Reports group tasks by their number of gold rows. (15, 30) makes three groups: to 15, to 30, more."""
    published: tuple[Published, ...]
    leak_signs: tuple[LeakSign, ...]

    @property
    def known_copies(self) -> re.Pattern[str]:
        """Return a pattern that is found in any URL that leads to a known copy of the gold."""
        return re.compile("|".join(sign.pattern for sign in self.leak_signs if sign.is_url), re.I)

    def headline_under(self, rules: str) -> str:
        """Return the benchmark's headline metric, or the rule set's own if these rules do not compute it."""
        rule_set = rule_set_named(rules)
        return self.headline if self.headline in rule_set.metrics else rule_set.headline

    def scopes_of(self, tasks: Sequence[Mapping[str, object]]) -> Mapping[str, tuple[str, ...]]:
        """Return the labels by which a run is broken down, given each task's labels or sample metadata.

        Any task can run a user's own set, which may lack the benchmark's labels or have tiers of its own. If
        the tasks carry none of the labels, the run is broken down by language.
        """
        carried = {label for task in tasks for label, value in task.items() if value}
        scopes = {**self.scopes, **({} if "tier" in self.scopes else BY_TIER)}
        return {label: values for label, values in scopes.items() if label in carried} or BY_LANGUAGE

    def tasks_by_scope(self, problems: Collection[Problem]) -> dict[str, list[str]]:
        """Return the ids of the tasks in each scope, such as `en`.

        A log's header stores this, so that a report can tell whether a run covered a whole scope.
        """
        tasks: dict[str, list[str]] = {}
        for label in self.scopes_of([problem.labels for problem in problems]):
            for problem in problems:
                if label in problem.labels:
                    tasks.setdefault(problem.labels[label], []).append(problem.id)
        return tasks
