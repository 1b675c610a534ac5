"""The frame that lists each cell of each trial, with where the agent was shown its value."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import Cause
from inspect_widesearch.grading.tracing import Sighting

CELL_COLUMNS = (
    *("run", "task", "epoch", "row", "column", "type", "key"),
    *("answer", "gold", "verdict", "by", "why", "second_pass"),
    *("where", "gold_where", "cause", "address", "passage"),
)


def cell_frame(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame(
        (
            (run.name, trial.task.id, trial.epoch, *cell)
            for run in runs
            for trial in run.trials
            if (grade := trial.grade())
            for cell in _cells(trial, grade)
        ),
        columns=list(CELL_COLUMNS),
    )


def _cells(trial: Trial, grade: Grade) -> Iterator[tuple[Any, ...]]:
    """Yield each cell's values for `CELL_COLUMNS`, from `row` onwards."""
    rows: list[Sequence[tuple[Any, ...]]] = [
        *grade.matched,
        *([(None, gold, "missing", None, None, None) for gold in row] for row in grade.missing),
        *([(answer, None, "extra", None, None, None) for answer in row] for row in grade.extra),
    ]
    sources = list(cell_sources(trial, grade))
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            source = sources[r][c]
            place = (r + 1, grade.columns[c], grade.types[c], c in grade.key)
            answer_where = source.answer.where if source.answer else None
            gold_where = source.gold.where if source.gold else None
            seen = source.answer or source.gold
            url_and_passage = (seen.address, seen.passage) if seen else (None, None)
            yield *place, *cell, answer_where, gold_where, source.cause, *url_and_passage


class CellSource(NamedTuple):
    """Where the agent was shown one cell's answer and its gold value, if the trial has a trace."""

    answer: Sighting | None
    gold: Sighting | None
    cause: Cause | None
    """The reason why the cell, or its whole row, lost points."""


def cell_sources(trial: Trial, grade: Grade) -> Iterator[list[CellSource]]:
    """Yield the sources of each row's cells: first the matched rows, then the missing, then the extra."""
    trace = trial.trace()
    causes = trial.causes(grade, trace)
    unseen = [None] * len(grade.columns)
    for r, row in enumerate(causes.cells):
        answers = trace.cells[r] if trace else unseen
        golds = trace.gold[r] if trace else unseen
        yield list(map(CellSource, answers, golds, row))
    for r, cause in enumerate(causes.missing):
        yield [CellSource(None, seen, cause) for seen in (trace.missing[r] if trace else unseen)]
    for r, cause in enumerate(causes.extra):
        yield [CellSource(seen, None, cause) for seen in (trace.extra[r] if trace else unseen)]
