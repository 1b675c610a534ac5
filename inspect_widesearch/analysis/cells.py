"""The frame that lists each cell of each trial, with where the agent was shown its value."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.tracing import Cause, Sighting, Trace, cause_of_cell, cause_of_row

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
            for cell in _cells(grade, trial.trace())
        ),
        columns=list(CELL_COLUMNS),
    )


def _cells(grade: Grade, trace: Trace | None) -> Iterator[tuple[Any, ...]]:
    """Yield each cell's values for `CELL_COLUMNS`, from `row` onwards."""
    rows: list[Sequence[tuple[Any, ...]]] = [
        *grade.matched,
        *([(None, gold, "missing", None, None, None) for gold in row] for row in grade.missing),
        *([(answer, None, "extra", None, None, None) for answer in row] for row in grade.extra),
    ]
    sources = list(cell_sources(grade, trace)) if trace else None
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            source = sources[r][c] if sources else CellSource(None, None, None)
            place = (r + 1, grade.columns[c], grade.types[c], c in grade.key)
            answer_where = source.answer.where if source.answer else None
            gold_where = source.gold.where if source.gold else None
            seen = source.answer or source.gold
            url_and_passage = (seen.address, seen.passage) if seen else (None, None)
            yield *place, *cell, answer_where, gold_where, source.cause, *url_and_passage


class CellSource(NamedTuple):
    """Where the agent was shown one cell's answer and its gold value."""

    answer: Sighting | None
    gold: Sighting | None
    cause: Cause | None
    """The reason why the cell, or its whole row, lost points."""


def cell_sources(grade: Grade, trace: Trace) -> Iterator[list[CellSource]]:
    """Yield the sources of each row's cells: first the matched rows, then the missing, then the extra."""
    for r, row in enumerate(grade.matched):
        lost = [cell.verdict in ("wrong", "blank") for cell in row]
        causes = [cause_of_cell(grade, trace, r, c) if lost[c] else None for c in range(len(row))]
        yield list(map(CellSource, trace.cells[r], trace.gold[r], causes))
    for r, sightings in enumerate(trace.missing):
        cause = cause_of_row(grade, trace, "missing", r)
        yield [CellSource(None, sighting, cause) for sighting in sightings]
    for r, sightings in enumerate(trace.extra):
        cause = cause_of_row(grade, trace, "extra", r)
        yield [CellSource(sighting, None, cause) for sighting in sightings]
