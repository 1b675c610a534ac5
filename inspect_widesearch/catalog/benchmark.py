"""What a benchmark is."""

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
    """One system's results, as its source gives them. None was measured by this project."""

    system: str
    figures: Mapping[str, float]
    """Percentages by `metric/statistic`, such as `item_f1/avg`."""
    trials: int | None
    """The N of Avg@N, Max@N and Pass@N, or None where the source does not say."""
    source: str
    setting: str


def published(
    columns: str, rows: Mapping[str, Sequence[float]], *, trials: int | None, source: str, setting: str
) -> tuple[Published, ...]:
    """The rows of one table, whose `columns` are separated by spaces."""
    return tuple(
        Published(system, dict(zip(columns.split(), row, strict=True)), trials, source, setting)
        for system, row in rows.items()
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Benchmark:
    id: str
    """The task's name, and a sample's `metadata["benchmark"]`."""
    title: str
    hubs: Mapping[str, str] = field(default_factory=dict)
    """The repository on each hub."""
    layout: Layout | None = None
    """Of its files, if it is published as files."""
    generators: Mapping[str, Callable[[str], Iterable[Problem]]] = field(default_factory=dict)
    """By the word before the colon, what makes the problems of `data` such as `synthetic:7`."""
    judge_prompts: JudgePrompts | None = None
    """Those of its reference code, which serve whenever its rules do."""

    # The task's defaults.
    default_data: str
    rules: str
    prompts: str
    max_steps: int
    epochs: int

    headline: str
    metrics: tuple[str, ...]
    """Those of the paper's table, in its order."""
    scopes: Mapping[str, tuple[str, ...]]
    """The labels by which results are broken down, each with the values that every summary lists."""
    set_sizes: tuple[int, ...]
    """The largest set of each group but the last."""
    published: tuple[Published, ...]
    leak_signs: tuple[LeakSign, ...]

    @property
    def known_copies(self) -> re.Pattern[str]:
        """Search an address with this to learn whether it leads to a known copy of the gold."""
        return re.compile("|".join(sign.pattern for sign in self.leak_signs if sign.is_address), re.I)

    def headline_under(self, rules: str) -> str:
        """The benchmark's headline, or the rule set's own where that gives no such metric."""
        rule_set = rule_set_named(rules)
        return self.headline if self.headline in rule_set.metrics else rule_set.headline

    def scopes_of(self, tasks: Sequence[Mapping[str, object]]) -> Mapping[str, tuple[str, ...]]:
        """The scopes of a run, given each task's labels and language, or its sample's metadata.

        Any task can run a user's own set, which may lack the benchmark's labels or have tiers of its own.
        """
        carried = {label for task in tasks for label, value in task.items() if value}
        scopes = {**self.scopes, **({} if "tier" in self.scopes else BY_TIER)}
        return {label: values for label, values in scopes.items() if label in carried} or BY_LANGUAGE

    def tasks_by_scope(self, problems: Collection[Problem]) -> dict[str, list[str]]:
        """For a log's header. By it a report tells the whole run of a scope, such as `en`, from a part."""
        tasks: dict[str, list[str]] = {}
        for label in self.scopes_of([problem.labels for problem in problems]):
            for problem in (problem for problem in problems if label in problem.labels):
                tasks.setdefault(problem.labels[label], []).append(problem.id)
        return tasks
