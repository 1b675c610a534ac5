"""How a log is to be graded: as the user asked, and otherwise as it was graded before."""

from dataclasses import dataclass, fields
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import Model, ModelConfig
from inspect_ai.scorer import Scorer

from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.grading import rule_set_named
from inspect_widesearch.scoring import ScorerOptions, table_scorer, uses_judge
from inspect_widesearch.scoring.regrade.grader import grader_in, grader_role
from inspect_widesearch.scoring.trial_grader import TrialGrader


@dataclass(frozen=True)
class ScoreFlags:
    """The command's options. None is an option that was not given."""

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


@dataclass(frozen=True)
class Regrader:
    benchmark: Benchmark
    marking: ScorerOptions
    trial_grader: TrialGrader
    scorer: Scorer
    grader: Model | None
    role: ModelConfig | None
    """The grader, as a log's header names it."""


def resolve(flags: ScoreFlags, benchmark: Benchmark, log: EvalLog | None = None) -> Regrader:
    """Raises InputError for whatever would stop the grading: no grader, no key, no prompts, bad errata."""
    before, names = scorer_options(log), [field.name for field in fields(ScorerOptions)]
    options: dict[str, Any] = {"rules": benchmark.rules} | {n: before[n] for n in names if n in before}
    if flags.rules not in (None, options["rules"]):
        options["semantic"] = False
    options |= {name: value for name, value in vars(flags).items() if name in names and value is not None}
    if flags.no_errata:
        options["errata"] = None
    # Rules without a judge have no official prompts, so their second pass takes ours.
    options.setdefault(
        "prompts", benchmark.prompts if rule_set_named(options["rules"]).needs_judge else "builtin"
    )
    marking = ScorerOptions(**options)
    role = grader_role(flags.grader, log) if uses_judge(marking.rules, marking.semantic) else None
    grader = grader_in(role) if role else None
    return Regrader(
        benchmark, marking, TrialGrader(**vars(marking)), table_scorer(**vars(marking)), grader, role
    )


def scorer_options(log: EvalLog | None) -> dict[str, Any]:
    scorers = log.eval.scorers or [] if log else []
    return next((s.options or {} for s in scorers if s.name.rpartition("/")[2] == "table_scorer"), {})
