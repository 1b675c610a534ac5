"""Has the judge take a second look at the names, enum values and free text that a rule marked wrong."""

from collections.abc import Callable
from dataclasses import replace

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.counts import share
from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.pipeline.gold import CellRules, read_gold
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.result import Cell, ErrorClass, Grade


def second_pass(rules: CellRules, problem: Problem, grade: Grade, classifies: bool) -> asking.Steps[Grade]:
    """Return the grade with `second_pass` set on each cell that was judged again."""
    fields = read_gold(problem, rules).fields
    wrong = {
        c: {
            r: field.texts(row[c].answer, row[c].gold)
            for r, row in enumerate(grade.matched)
            if row[c].verdict == "wrong" and row[c].by == "rule" and not rules.is_absent(clean(row[c].gold))
        }
        for c, field in enumerate(fields)
        if field.type in ("name", "enum", "text")
    }
    criteria = {c: rules.second_criterion.format(label=grade.columns[c]) for c in wrong}
    verdicts = yield from asking.match(
        (JudgeTopic("second_pass", grade.columns[c]), criteria[c], pairs.values())
        for c, pairs in wrong.items()
    )
    still_wrong = {
        c: [pair for pair in dict.fromkeys(pairs.values()) if verdicts.get((criteria[c], pair)) is False]
        for c, pairs in wrong.items()
    }
    classes = yield from _classify(still_wrong if classifies else {}, grade.columns)

    matched = [list(row) for row in grade.matched]
    asked = dict(grade.asked)
    for c, pairs in wrong.items():
        for r, pair in pairs.items():
            rescued = verdicts.get((criteria[c], pair))
            matched[r][c] = matched[r][c]._replace(
                second_pass="rescued" if rescued else classes.get((c, pair), "unclassified")
            )
            if rescued is not None:
                asked[r, c] = pair
    return replace(grade, matched=matched, asked=asked)


def judged_metrics(grade: Grade, count: Callable[[Grade], dict[str, float]]) -> dict[str, float]:
    """Return each metric of `count` as it would be with the rescued cells right, and the share rescued."""
    credited = replace(grade, matched=[list(map(_credited, row)) for row in grade.matched])
    outcomes = [cell.second_pass for row in grade.matched for cell in row if cell.second_pass]
    return {f"judged_{name}": value for name, value in count(credited).items()} | {
        "rescued_share": share(outcomes.count("rescued"), len(outcomes))
    }


def _credited(cell: Cell) -> Cell:
    return cell._replace(verdict="right") if cell.second_pass == "rescued" else cell


def _classify(
    columns: dict[int, list[asking.Pair]], labels: list[str]
) -> asking.Steps[dict[tuple[int, asking.Pair], ErrorClass]]:
    asked = {c: pairs for c, pairs in columns.items() if pairs}
    calls = [
        asking.JudgeCall(JudgeTopic("errors", labels[c]), "classify", (asked[c], labels[c])) for c in asked
    ]
    replies = yield from asking.ask(calls)
    return {
        (c, pair): error
        for c, reply in zip(asked, replies, strict=True)
        for pair, error in zip(asked[c], reply, strict=True)
    }
