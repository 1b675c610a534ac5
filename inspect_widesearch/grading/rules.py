"""The rule sets by name, and the one way in to them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.columns import metric_types
from inspect_widesearch.grading.judge import Judge
from inspect_widesearch.grading.limits import MAX_CHARACTERS, UnreadableError, check_size
from inspect_widesearch.grading.metrics import WIDESEARCH_METRICS
from inspect_widesearch.grading.official import grade_official
from inspect_widesearch.grading.result import CellType, Grade
from inspect_widesearch.problem import Problem


@dataclass(frozen=True)
class RuleSet:
    """One way to grade a table."""

    run: Callable[[Problem, str, Judge | None], Awaitable[Grade]]
    types: Callable[[Problem], list[CellType]]
    version: int
    """Changes when scores stop comparing with earlier ones."""
    metrics: tuple[str, ...]
    headline: str
    needs_judge: bool
    judged_metrics: tuple[str, ...] = ()
    """Added to `metrics` when an optional judge is given."""


RULES: dict[str, RuleSet] = {
    "official": RuleSet(grade_official, metric_types, 1, WIDESEARCH_METRICS, "item_f1", needs_judge=True),
}


async def grade(
    problem: Problem, answer: str, judge: Judge | None = None, *, rules: str = "official"
) -> Grade:
    """Compare the table in the reply `answer` with the problem's gold."""
    if rules not in RULES:
        raise InputError(f"There is no rule set named {rules!r}. Choose one of: {', '.join(RULES)}.")
    rule_set = RULES[rules]
    if rule_set.needs_judge and judge is None:
        raise InputError(f"The {rules!r} rules need a judge. Pass one to grade().")
    try:
        check_size(len(answer), MAX_CHARACTERS, "characters")
        return await rule_set.run(problem, answer.encode(errors="replace").decode(), judge)
    except UnreadableError as error:
        return Grade(
            metrics=dict.fromkeys(rule_set.metrics + (rule_set.judged_metrics if judge else ()), 0.0),
            notes=list(error.args),
            parsed=False,
            columns=[column.label for column in problem.columns],
            types=rule_set.types(problem),
            key=list(problem.key_indexes),
            matched=[],
            missing=[list(row) for row in problem.gold],
            extra=[],
            answer_rows=0,
            gold_rows=len(problem.gold),
        )
