"""How a log is to be graded: as the user asked, and otherwise as it was graded before."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import Model, ModelConfig
from inspect_ai.scorer import Score, Scorer

from inspect_widesearch.catalog import Benchmark
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import rule_set_named
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.regrade.grader import add_a_grader, grader_in, grader_role, logged_grader
from inspect_widesearch.regrade.logged_grader import LoggedGrader
from inspect_widesearch.scoring import ScorerOptions, table_scorer
from inspect_widesearch.scoring.record import Signature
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
    options: ScorerOptions
    trial_grader: TrialGrader
    scorer: Scorer
    role: ModelConfig | None
    """The grader as the new log's header names it, or None if no judge is needed."""
    model: Model | None
    """The grader, if the user named it. If not, only stored verdicts are used."""

    def grader(self, before: Score | None = None) -> Model | None:
        """For the trial that had this score."""
        return self.model or (LoggedGrader(self.role, before) if self.role else None)

    def signature(self, dataset: str) -> Signature:
        return self.trial_grader.signature(self.grader(), dataset)


def resolve(
    flags: ScoreFlags, benchmark: Benchmark, problems: Collection[Problem], log: EvalLog | None = None
) -> Regrader:
    """Raises InputError for whatever would stop the grading: no grader, no key, no prompts, bad errata."""
    before, names = scorer_options(log), [field.name for field in fields(ScorerOptions)]
    chosen: dict[str, Any] = {"rules": str(before.get("rules", benchmark.rules))}
    chosen |= {name: bool(before[name]) for name in ("judge_cache", "semantic") if name in before}
    if flags.rules not in (None, chosen["rules"]):
        chosen["semantic"] = False
    chosen |= {name: value for name, value in vars(flags).items() if name in names and value is not None}
    rules = rule_set_named(chosen["rules"], chosen.get("semantic", False))
    judged = chosen.get("semantic") or any(map(rules.needs_judge_for, problems))
    if before.get("errata") and not (flags.errata or flags.no_errata):
        raise InputError(f"{_needs_flag('errata', before['errata'])}\nTo do without them, add --no-errata.")
    if not flags.prompts:
        # Rules without a judge have no official prompts, so their second pass takes ours.
        default = benchmark.prompts if rules.needs_judge else "builtin"
        chosen["prompts"] = logged_prompts(log, default) if judged else "builtin"
    options, role, model = ScorerOptions(**chosen), None, None
    if judged and flags.grader:
        role = grader_role(flags.grader, logged_grader(log))
        model = grader_in(role)
    elif judged:
        role = logged_grader(log)
        if not role or flags.judge_cache is False:
            why = "--no-judge-cache asks the judge anew" if role else "These rules need a judge"
            raise InputError(f"{why}. {add_a_grader(role)}")
    return Regrader(
        benchmark, options, TrialGrader(**vars(options)), table_scorer(**vars(options)), role, model
    )


def logged_prompts(log: EvalLog | None, default: str) -> str:
    """The name of the log's prompt set. A folder is opened only if the user names it."""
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
    scorers = log.eval.scorers or [] if log else []
    return next((s.options or {} for s in scorers if s.name.rpartition("/")[2] == "table_scorer"), {})
