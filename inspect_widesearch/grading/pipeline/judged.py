"""Puts the cells that no rule decides to the judge. In a list of values, each must be right on its own."""

from collections import defaultdict
from collections.abc import Mapping

from inspect_widesearch.grading import asking
from inspect_widesearch.grading.judge import JudgeTopic
from inspect_widesearch.grading.limits import MAX_JUDGED_CHARACTERS
from inspect_widesearch.grading.normalization.lists import MAX_RIVALS, may_list
from inspect_widesearch.grading.pipeline.gold import Gold, GoldColumn
from inspect_widesearch.grading.result import Cell

Place = tuple[int, int]
"""A place is (index into `Grade.matched`, column)."""

_SAME_VALUE = "The answer is right if it gives the same value as the gold, however it is written."
_NO_GUESSES = (
    "\nThe gold is one value. An answer that offers several different values in its place is wrong, even if "
    "one of them is right. One that adds a detail or another name of the same thing is judged as usual."
)


def judge_cells(
    gold: Gold, cells: Mapping[Place, Cell]
) -> asking.Steps[dict[Place, tuple[Cell, asking.Pair]]]:
    """Return each cell with its verdict, and with the (answer, gold) pair that decided it."""
    questions: dict[Place, tuple[str, list[asking.Pair]]] = {}
    outcomes: dict[Place, tuple[Cell, asking.Pair]] = {}
    batches: dict[tuple[int, str], list[asking.Pair]] = defaultdict(list)
    for (r, c), cell in cells.items():
        pair = gold.fields[c].texts(cell.answer, cell.gold)
        if len(pair[0]) > MAX_JUDGED_CHARACTERS:
            outcomes[r, c] = cell._replace(why="too long to judge"), pair
            continue
        rivals = gold.rivals(cell.answer, cell.gold, c)
        if len(rivals) > MAX_RIVALS:
            outcomes[r, c] = cell._replace(why="lists other values"), pair
            continue
        criterion = _criterion(gold.fields[c]) + (_NO_GUESSES if may_list(cell.answer, cell.gold) else "")
        questions[r, c] = criterion, [pair, *((rival, pair[1]) for rival in rivals)]
        batches[c, criterion] += questions[r, c][1]
    verdicts = yield from asking.match(
        (JudgeTopic("cells", gold.fields[c].column.label), criterion, pairs)
        for (c, criterion), pairs in batches.items()
    )
    for place, (criterion, pairs) in questions.items():
        # The first pair that the judge refused decides. If it refused none, the whole cell's pair does.
        pair = next((p for p in pairs if p[0] != p[1] and not verdicts.get((criterion, p))), pairs[0])
        right, by, why = asking.decision(pair, verdicts.get((criterion, pair)))
        why = why if pair == pairs[0] else "lists other values"
        outcomes[place] = cells[place]._replace(verdict="right" if right else "wrong", by=by, why=why), pair
    return outcomes


def _criterion(field: GoldColumn) -> str:
    guidance = field.column.criterion
    if isinstance(guidance, str):
        return guidance
    if field.column.metric == "number_near" and guidance:
        return f"{_SAME_VALUE} Each number may differ from the gold's by up to {guidance * 100:g}%."
    if field.column.metric == "date_near":
        return f"{_SAME_VALUE} Each date may differ from the gold's by up to 31 days."
    return _SAME_VALUE
