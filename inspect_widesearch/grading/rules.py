"""Lists the rule sets by name, and defines `grade`, through which all of them are run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import corrected, ko
from inspect_widesearch.grading.asking import Steps
from inspect_widesearch.grading.counts import WIDESEARCH_METRICS, widesearch_metrics
from inspect_widesearch.grading.deep import DEEP_METRICS, compare_deep, deep_metrics, require_entity
from inspect_widesearch.grading.driver import drive, run_without_judge
from inspect_widesearch.grading.errata import CellErrata, CellErratum
from inspect_widesearch.grading.gold_summary import GoldSummary, summarise_gold
from inspect_widesearch.grading.judge import ErrorClassifier, Judge
from inspect_widesearch.grading.ko.scores import KO_METRICS, ko_metrics
from inspect_widesearch.grading.limits import MAX_CHARACTERS, UnreadableError, check_size
from inspect_widesearch.grading.official.steps import compare_tables, nothing_joined
from inspect_widesearch.grading.pipeline.gold import CellRules
from inspect_widesearch.grading.pipeline.second_pass import judged_metrics, second_pass
from inspect_widesearch.grading.pipeline.steps import compare, nothing_matched
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import Grade, ZeroCause

_SMALL = 20_000
"""An answer and a gold with fewer characters than this together are graded in a few milliseconds."""
_CELL_LENGTH = 10
"""The gold's size is estimated at this many characters for each cell."""


@dataclass(frozen=True, kw_only=True)
class RuleSet:
    """One way to grade a table."""

    version: int
    """The version is raised when scores stop comparing with earlier ones."""
    metrics: tuple[str, ...]
    judged_metrics: tuple[str, ...] = ()
    """The second pass adds these to `metrics`. They are empty if the rules have no second pass."""
    headline: str
    needs_judge: bool
    is_reference: bool = False
    """Whether these rules repeat a benchmark's own scorer, whose quirks define its number."""
    judge_optional: bool = False
    """Whether these rules do without a judge on a problem that needs none."""
    require: Callable[[Problem, Judge | None], None] = lambda problem, judge: None
    """This raises InputError if the problem, or the judge if there is one, lacks something that the rules
    need.
    """
    cells: CellRules = corrected.CELL_RULES
    """`summarise_gold` and the second pass read cells by these rules.

    `official` and `deep` use those of `corrected`. Their own reading could not tell `widesearch check` that a
    gold cell is no date, since dateparser finds one even in `NA`.
    """
    compare: Callable[[Problem, str, CellErrata], Steps[Grade]]
    """This compares a reply with the gold. It returns a grade without metrics, or raises `UnreadableError`.
    """
    count: Callable[[Grade], dict[str, float]]
    """This works out a grade's metrics."""
    unanswered: Callable[[Problem], Grade]
    """This returns the grade, without metrics, of a reply whose table could not be read."""

    def needs_judge_for(self, problem: Problem) -> bool:
        return self.needs_judge and (problem.needs_judge or not self.judge_optional)

    def summarise_gold(self, problem: Problem) -> GoldSummary:
        """Return how these rules read the gold's columns, cells and keys."""
        return summarise_gold(self.cells, problem)


RULES: dict[str, RuleSet] = {
    "official": RuleSet(
        version=1,
        metrics=WIDESEARCH_METRICS,
        headline="item_f1",
        needs_judge=True,
        is_reference=True,
        compare=compare_tables,
        count=widesearch_metrics,
        unanswered=nothing_joined,
    ),
    "corrected": RuleSet(
        version=4,
        metrics=WIDESEARCH_METRICS,
        judged_metrics=("judged_success_rate", "judged_row_f1", "judged_item_f1", "rescued_share"),
        headline="item_f1",
        needs_judge=True,
        judge_optional=True,
        compare=partial(compare, corrected.CELL_RULES),
        count=widesearch_metrics,
        unanswered=partial(nothing_matched, corrected.CELL_RULES),
    ),
    "ko": RuleSet(
        version=4,
        metrics=KO_METRICS,
        judged_metrics=("judged_column_f1", "judged_row_f1", "rescued_share"),
        headline="row_f1",
        needs_judge=False,
        cells=ko.CELL_RULES,
        compare=partial(compare, ko.CELL_RULES),
        count=ko_metrics,
        unanswered=partial(nothing_matched, ko.CELL_RULES),
    ),
    "deep": RuleSet(
        version=1,
        metrics=DEEP_METRICS,
        headline="item_f1",
        needs_judge=True,
        is_reference=True,
        require=require_entity,
        compare=compare_deep,
        count=deep_metrics,
        unanswered=nothing_joined,
    ),
}


def rule_set_named(rules: str, semantic: bool = False) -> RuleSet:
    """Return the rule set. Raise InputError if there is none, or if it has no second pass to give."""
    if rules not in RULES:
        raise InputError(f"There is no rule set named {rules!r}. Choose one of: {', '.join(RULES)}.")
    if semantic and not RULES[rules].judged_metrics:
        able = ", ".join(name for name, rule_set in RULES.items() if rule_set.judged_metrics)
        raise InputError(f"The {rules} rules have no second pass. Drop `semantic`, or use the rules: {able}.")
    return RULES[rules]


async def grade(
    problem: Problem,
    answer: str,
    judge: Judge | None = None,
    *,
    rules: str = "corrected",
    semantic: bool = False,
    errata: Sequence[CellErratum] = (),
) -> Grade:
    """Compare the table in the reply `answer` with the problem's gold.

    Any text gets a grade. An error of the judge's is raised as it is: it says nothing about the answer.
    All but the smallest answers are compared in a thread, so the caller's event loop is not held up.

    Args:
        problem: The task, as `load_problems` gives it.
        answer: The whole reply.
        judge: Decides what no rule can. `corrected` needs none for a synthetic task. `ko` never needs
            one, and makes its second pass if it is given one.
        rules: `corrected`, `ko`, or to compare with a paper `official` or `deep`. Those two keep their
            reference's faults, which an answer can exploit, so do not use them as a reward.
        semantic: Under `corrected` or `ko`, judge again the names and text that a rule marked wrong,
            and add the `judged_` metrics beside the strict ones.
        errata: Answers to accept or reject for single gold cells.
    """
    rule_set = rule_set_named(rules, semantic)
    if not isinstance(problem, Problem) or not isinstance(answer, str):
        raise InputError(
            f"grade takes a Problem and the reply's text, not {type(problem).__name__} and "
            f'{type(answer).__name__}. Take the problem from load_problems, and pass "" for no reply.'
        )
    _check_arguments(problem, judge, rules, semantic)
    judges_again = semantic or (judge is not None and not rule_set.needs_judge)
    classifies = judges_again and isinstance(judge, ErrorClassifier)
    steps = _steps(rule_set, problem, answer, CellErrata(problem, errata), judges_again, classifies)
    by_rule = not rule_set.needs_judge_for(problem) and not judges_again
    size = len(answer) + _CELL_LENGTH * len(problem.gold) * len(problem.columns)
    small = by_rule and size < _SMALL
    return await drive(steps, judge, rules, small)


def grade_by_rule(problem: Problem, answer: str) -> Grade:
    """Return the `corrected` grade for a problem that needs no judge. This needs no event loop."""
    _check_arguments(problem, None, "corrected", semantic=False)
    errata = CellErrata(problem, ())
    return run_without_judge(
        _steps(RULES["corrected"], problem, answer, errata, judges_again=False, classifies=False)
    )


def _check_arguments(problem: Problem, judge: Judge | None, rules: str, semantic: bool) -> None:
    rule_set = RULES[rules]
    if judge is None:
        if rule_set.needs_judge_for(problem) or semantic:
            raise InputError(
                f"The {rules!r} rules need a judge. Pass grade() one, such as model_judge(MODEL)."
            )
    elif not hasattr(judge, "match") and not hasattr(judge, "align"):
        raise InputError(
            f"A {type(judge).__name__} is not a judge: it has no methods `align` and `match`. "
            "To judge with a model or its name, pass model_judge(MODEL)."
        )
    rule_set.require(problem, judge)


def _steps(
    rule_set: RuleSet, problem: Problem, answer: str, errata: CellErrata, judges_again: bool, classifies: bool
) -> Steps[Grade]:
    names = rule_set.metrics + (rule_set.judged_metrics if judges_again else ())
    try:
        check_size(len(answer), MAX_CHARACTERS, "characters")
        # Half of a surrogate pair could be neither sent to a judge nor stored in a log.
        grade = yield from rule_set.compare(problem, remove_lone_surrogates(answer), errata)
    except UnreadableError as error:
        return replace(
            errata.apply(rule_set.unanswered(problem)),
            metrics=dict.fromkeys(names, 0.0) | error.earned,
            notes=list(error.args),
            cause=error.cause,
            header=error.header,
        )
    grade = errata.apply(grade)
    metrics = rule_set.count(grade)
    if judges_again:
        grade = yield from second_pass(rule_set.cells, problem, grade, classifies)
        metrics |= judged_metrics(grade, rule_set.count)
    if over := [name for name, value in metrics.items() if value > 1]:
        grade.notes.append(f"A metric exceeds 1 because rows joined more than once: {', '.join(over)}.")
    return replace(
        grade,
        metrics={name: metrics[name] for name in names},
        cause=_zero_cause(grade),
    )


def _zero_cause(grade: Grade) -> ZeroCause | None:
    if grade.matched:
        return None
    return "no_key_matched" if grade.extra else "no_rows"
