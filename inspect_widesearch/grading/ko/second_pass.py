"""A judge's second look at the soft cells that the rules marked wrong."""

from functools import partial

from inspect_widesearch.concurrency import together
from inspect_widesearch.grading import asking
from inspect_widesearch.grading.judge import ErrorClassifier, Judge
from inspect_widesearch.grading.pipeline.gold import Field
from inspect_widesearch.grading.result import Cell, ErrorClass

_CRITERION = (
    "The cells are from the column {label!r}. The answer is right if it says what the gold says in another "
    "transliteration, or at a finer or coarser granularity. It is wrong if it names another entity or "
    "another value, or if it adds detail that is invented."
)


async def second_pass(matched: list[list[Cell]], fields: list[Field], judge: Judge) -> list[list[Cell]]:
    """The rows, with `second_pass` set on each cell that was judged again."""
    columns = await together(
        [partial(_column, [row[c] for row in matched], field, judge) for c, field in enumerate(fields)]
    )
    return [list(row) for row in zip(*columns, strict=True)]


async def _column(cells: list[Cell], field: Field, judge: Judge) -> list[Cell]:
    if field.type not in ("name", "enum", "text"):
        return cells
    wrong = {
        i: field.texts(cell.answer, cell.gold) for i, cell in enumerate(cells) if cell.verdict == "wrong"
    }
    criterion = _CRITERION.format(label=field.column.label)
    verdicts = await asking.match(judge, [(criterion, wrong.values())])
    still_wrong = [pair for (_, pair), right in verdicts.items() if not right]
    classes: dict[asking.Pair, ErrorClass] = {}
    if still_wrong and isinstance(judge, ErrorClassifier):
        classes = dict(zip(still_wrong, await judge.classify(still_wrong, field.column.label), strict=True))
    for i, pair in wrong.items():
        rescued = verdicts.get((criterion, pair))
        cells[i] = cells[i]._replace(second_pass="rescued" if rescued else classes.get(pair, "unclassified"))
    return cells
