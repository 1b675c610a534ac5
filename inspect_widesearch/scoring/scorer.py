"""The scorer: grades a sample's table, and records the grade with its signature."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from inspect_ai.log import transcript
from inspect_ai.model import get_model, model_roles
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState
from inspect_ai.util import warn_once

from inspect_widesearch._inspect.running import trial_is_running
from inspect_widesearch._util.options import Options, option, switch
from inspect_widesearch.catalog import benchmark_of
from inspect_widesearch.catalog.prompts import load_prompts
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES, rule_set_named
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge import JudgeError
from inspect_widesearch.scoring.calls import add_discovery, count_calls
from inspect_widesearch.scoring.effort import measure_effort
from inspect_widesearch.scoring.explanation import explain, explain_unscored
from inspect_widesearch.scoring.leaks import find_leaks
from inspect_widesearch.scoring.links import links_to_requests
from inspect_widesearch.scoring.metrics import scorer_metrics
from inspect_widesearch.scoring.record import Record
from inspect_widesearch.scoring.traced import add_trace_and_losses
from inspect_widesearch.scoring.trial_grader import TrialGrader
from inspect_widesearch.transcript import read_transcript
from inspect_widesearch.transcript.answer import choose_answer
from inspect_widesearch.transcript.ending import STOP, FaultError, ending_of
from inspect_widesearch.transcript.replies import SUBMIT

logger = logging.getLogger(__name__)

_REGRADE = (
    "Once the judge works, grade what is left with: widesearch score LOG --only-unscored --grader MODEL"
)


@dataclass(frozen=True)
class ScorerOptions(Options):
    """The arguments of `table_scorer`."""

    rules: str = option("official", f"One of the rule sets: {', '.join(RULES)}.")
    prompts: str = option("official", "`official`, `builtin`, or a checkout of the reference.")
    judge_cache: bool = option(True, "Keep the judge's verdicts on disk, and reuse them.", switch)
    semantic: bool = option(False, "Add the second pass: the grader judges wrong soft cells again.", switch)
    errata: str | None = option(None, "A CSV file of errata: your fixes to the gold.")

    def checks(self) -> list[Callable[[], object]]:
        return [partial(load_prompts, self.prompts, self.rules), *super().checks()]


def uses_judge(rules: str, semantic: bool) -> bool:
    """Return whether these options need the `grader` role. Raises InputError if they do not go together."""
    return rule_set_named(rules, semantic).needs_judge or semantic


def require_grader() -> None:
    """Raise InputError if the run has no grader.

    Inspect would otherwise let the model under test judge itself, or fail only after the agent has run.
    """
    if "grader" not in model_roles():
        raise InputError(
            "No grader is set. Add --model-role grader=MODEL. WideSearch's published results use "
            "openai/gpt-4.1-2025-04-14."
        )


@scorer(metrics=scorer_metrics())
def table_scorer(
    rules: str = ScorerOptions.rules,
    prompts: str = ScorerOptions.prompts,
    judge_cache: bool = ScorerOptions.judge_cache,
    semantic: bool = ScorerOptions.semantic,
    errata: str | None = ScorerOptions.errata,
) -> Scorer:
    """Grade the agent's table, for samples of this package's datasets. The arguments are the tasks'."""
    trial_grader = TrialGrader(rules, prompts, judge_cache, semantic, errata)

    async def score(state: TaskState, target: Target) -> Score:
        problem = _problem(state)
        grader = get_model(role="grader", required=True) if trial_grader.needs_grader_for(problem) else None
        trial = read_transcript(transcript().events, state.messages, state.store)
        answer = choose_answer(state, trial, problem)
        ending = ending_of(trial, state.store)
        benchmark = benchmark_of(state.metadata)
        signature = trial_grader.signature(grader, state.metadata["dataset"])
        record = Record(
            benchmark=benchmark.id,
            signature=signature.model_copy(update={"web": state.metadata.get("web")}),
            stop=ending.stop and ending.stop.value,
            leaks=find_leaks(problem, trial, benchmark),
            hidden=sorted(reason.value for reason in trial.hidden),
            effort=measure_effort(trial, state.store),
            calls=count_calls(trial, state.store),
        )

        def unscored(reason: str, why: str, cause: str) -> Score:
            record.cause = cause
            explanation = explain_unscored(why, cause, record)
            return Score.unscored(
                reason=reason, answer=answer, explanation=explanation, metadata=record.model_dump()
            )

        if trial_grader.drops(problem):
            return unscored("excluded", "The errata drop this task.", "dropped by the errata")
        if not ending.scored:
            # `inspect eval-retry` repeats only trials with an error. A time limit leaves the solver none.
            if trial_is_running() and trial.error is None:
                raise FaultError(ending.blame, ending.cause)
            record.blame = ending.blame.value
            why = "The trial ended in an error. `inspect eval-retry` repeats it."
            if trial.error is None:
                why = "The trial met a fault that its log does not mark as an error, so it needs a new run."
            return unscored("trial_failed", why, ending.cause)
        if STOP not in state.store and state.tools and trial.offered_tools <= {SUBMIT}:
            warn_once(logger, "The agent was offered none of the task's tools. Give it task_tools().")
        try:
            result = await trial_grader.grade(problem, answer, grader, record)
        except JudgeError as error:
            warn_once(logger, f"The judge failed, so at least one trial is unscored. {_REGRADE}")
            return unscored("grader_failed", f"The judge failed. {_REGRADE}", str(error))
        await add_trace_and_losses(record, result, trial)
        await add_discovery(record, trial, state.store)
        return Score(
            value=result.metrics,
            answer=answer,
            explanation=explain(result, record),
            metadata=record.model_dump() | links_to_requests(record, transcript().events),
        )

    return score


def _problem(state: TaskState) -> Problem:
    if not {"problem", "dataset"} <= state.metadata.keys():
        raise InputError(
            f"Sample {state.sample_id} carries no gold table. Build the dataset with wide_search_dataset(), "
            "ko_wide_search_dataset() or deep_wide_search_dataset(), and keep the samples' metadata."
        )
    return Problem.from_json(state.metadata["problem"])
