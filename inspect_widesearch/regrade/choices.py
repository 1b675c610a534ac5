"""Chooses the rules, prompts and judge to grade with. The user's options come first, then the log's."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import Model, ModelConfig
from inspect_ai.scorer import Score, Scorer

from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import rule_set_named
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.regrade.grader import grader_advice, grader_role, load_grader, logged_grader
from inspect_widesearch.regrade.logged_grader import LoggedGrader
from inspect_widesearch.scoring import ScorerOptions, table_scorer
from inspect_widesearch.scoring.record import Signature
from inspect_widesearch.scoring.trial_grader import TrialGrader


@dataclass(frozen=True)
class ScoreFlags:
    """The options of `widesearch score`. A field is None if its option was not given."""

    benchmark: str | None = None
    data: str | None = None
    rules: str | None = None
    grader: str | None = None
    prompts: str | None = None
    judge_cache: bool | None = None
    semantic: bool | None = None
    errata: str | None = None
    no_errata: bool = False
    only_unscored: bool = False
    name: str | None = None
    filters: Mapping[str, list[str]] = field(default_factory=dict)
    """The values that each given filter keeps, such as `{"tier": ["easy"]}`."""


@dataclass(frozen=True)
class Regrader:
    """The scorer and the judge with which one new log is graded."""

    benchmark: Benchmark
    options: ScorerOptions
    trial_grader: TrialGrader
    scorer: Scorer
    role: ModelConfig | None
    """The grader as the new log's header names it, or None if no judge is needed."""
    model: Model | None
    """The grader that the user named. If it is None, only stored verdicts are used."""

    def grader(self, stored_score: Score | None = None) -> Model | None:
        """Return the model for the `grader` role of the trial that has this score in the source log."""
        if self.model:
            return self.model
        return LoggedGrader(self.role, stored_score) if self.role else None

    def signature(self, dataset: str) -> Signature:
        return self.trial_grader.signature(self.grader(), dataset)


def resolve(
    flags: ScoreFlags, benchmark: Benchmark, problems: Collection[Problem], log: EvalLog | None = None
) -> Regrader:
    """Combine the user's options with the log's and the benchmark's.

    Raises InputError for whatever would stop the grading, such as a missing grader, key or prompt file.
    """
    logged = scorer_options(log)
    chosen: dict[str, Any] = {"rules": str(logged.get("rules", benchmark.rules))}
    chosen |= {name: bool(logged[name]) for name in ("judge_cache", "semantic") if name in logged}
    if flags.rules not in (None, chosen["rules"]):
        # The log's second pass belongs to its own rules, and the new rules may have none.
        chosen["semantic"] = False
    names = [option.name for option in fields(ScorerOptions)]
    chosen |= {name: value for name, value in vars(flags).items() if name in names and value is not None}
    rules = rule_set_named(chosen["rules"], chosen.get("semantic", False))
    needs_judge = chosen.get("semantic") or any(map(rules.needs_judge_for, problems))
    if logged.get("errata") and not (flags.errata or flags.no_errata):
        raise InputError(f"{_needs_flag('errata', logged['errata'])}\nTo do without them, add --no-errata.")
    if not flags.prompts:
        # Rules without a judge have no official prompts, so their second pass takes ours.
        default = benchmark.prompts if rules.needs_judge else "builtin"
        chosen["prompts"] = logged_prompts(log, default) if needs_judge else "builtin"
    options = ScorerOptions(**chosen)

    role = None
    model = None
    if needs_judge and flags.grader:
        role = grader_role(flags.grader, logged_grader(log))
        model = load_grader(role)
    elif needs_judge:
        role = logged_grader(log)
        if not role or flags.judge_cache is False:
            why = "--no-judge-cache asks the judge anew" if role else "These rules need a judge"
            raise InputError(f"{why}. {grader_advice(role)}")
    return Regrader(
        benchmark, options, TrialGrader(**vars(options)), table_scorer(**vars(options)), role, model
    )


def logged_prompts(log: EvalLog | None, default: str) -> str:
    """Return the name of the log's prompt set. A folder is refused, since only the user may name one."""
    prompts: str = scorer_options(log).get("prompts", default)
    if prompts not in ("official", "builtin"):
        raise InputError(_needs_flag("prompts", prompts))
    return prompts


def _needs_flag(option: str, path: object) -> str:
    return (
        f"The log was graded with {option} from a file, and a log cannot choose what is opened here. "
        f"If the path is yours, add --{option} {shlex.quote(str(path))}"
    )


def scorer_options(log: EvalLog | None) -> dict[str, Any]:
    """Return the arguments of the log's first `table_scorer`, or none if it has no such scorer."""
    if log is None:
        return {}
    for scorer in log.eval.scorers or []:
        if scorer.name.rpartition("/")[2] == "table_scorer":
            return scorer.options or {}
    return {}
