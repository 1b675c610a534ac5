"""The rule sets by name, and the one way in to them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import corrected, ko, official
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.limits import MAX_CHARACTERS, UnreadableError, check_size
from inspect_widesearch.grading.metrics import WIDESEARCH_METRICS
from inspect_widesearch.grading.pipeline.steps import nothing_matched
from inspect_widesearch.grading.result import Grade
from inspect_widesearch.grading.survey import Survey, survey
from inspect_widesearch.problem import Problem


@dataclass(frozen=True, kw_only=True)
class RuleSet:
    """One way to grade a table."""

    version: int
    """Changes when scores stop comparing with earlier ones."""
    metrics: tuple[str, ...]
    judged_metrics: tuple[str, ...] = ()
    """Added to `metrics` when an optional judge is given."""
    headline: str
    needs_judge: bool
    survey: Callable[[Problem], Survey]
    """Says how the gold's columns, cells and keys are read."""
    run: Callable[[Problem, str, Judge | None], Awaitable[Grade]]
    unanswered: Callable[[Problem], Grade]


RULES: dict[str, RuleSet] = {
    "official": RuleSet(
        version=1,
        metrics=WIDESEARCH_METRICS,
        headline="item_f1",
        needs_judge=True,
        # The reference takes anything for a number or a date, so a gold is checked by the stricter reading.
        survey=partial(survey, corrected.CELL_RULES),
        run=official.grade_official,
        unanswered=official.unanswered_official,
    ),
    "corrected": RuleSet(
        version=1,
        metrics=WIDESEARCH_METRICS,
        headline="item_f1",
        needs_judge=True,
        survey=partial(survey, corrected.CELL_RULES),
        run=corrected.grade_corrected,
        unanswered=partial(nothing_matched, corrected.CELL_RULES),
    ),
    "ko": RuleSet(
        version=1,
        metrics=ko.METRICS,
        judged_metrics=ko.JUDGED_METRICS,
        headline="row_f1",
        needs_judge=False,
        survey=partial(survey, ko.CELL_RULES),
        run=ko.grade_ko,
        unanswered=partial(nothing_matched, ko.CELL_RULES),
    ),
}


def rule_set_named(rules: str) -> RuleSet:
    if rules not in RULES:
        raise InputError(f"There is no rule set named {rules!r}. Choose one of: {', '.join(RULES)}.")
    return RULES[rules]


async def grade(
    problem: Problem, answer: str, judge: Judge | None = None, *, rules: str = "official"
) -> Grade:
    """Compare the table in the reply `answer` with the problem's gold.

    Any text gets a grade. An error of the judge's is raised as it is: it says nothing about the answer.
    """
    rule_set = rule_set_named(rules)
    if rule_set.needs_judge and judge is None:
        raise InputError(f"The {rules!r} rules need a judge. Pass one to grade().")
    try:
        check_size(len(answer), MAX_CHARACTERS, "characters")
        # Half of a surrogate pair could be neither sent to a judge nor stored in a log.
        return await rule_set.run(problem, answer.encode(errors="replace").decode(), judge)
    except UnreadableError as error:
        names = rule_set.metrics + (() if judge is None else rule_set.judged_metrics)
        return replace(
            rule_set.unanswered(problem), metrics=dict.fromkeys(names, 0.0), notes=list(error.args)
        )
