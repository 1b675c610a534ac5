"""Each cell of each trial, with where the agent was shown its value."""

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
    rows: list[Sequence[tuple[Any, ...]]] = [
        *grade.matched,
        *([(None, gold, "missing", None, None, None) for gold in row] for row in grade.missing),
        *([(answer, None, "extra", None, None, None) for answer in row] for row in grade.extra),
    ]
    sources = list(cell_sources(grade, trace)) if trace else None
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            answer, gold, cause = sources[r][c] if sources else (None, None, None)
            seen = answer or gold
            where = answer and answer.where, gold and gold.where
            passage = (seen.address, seen.passage) if seen else (None, None)
            yield r + 1, grade.columns[c], grade.types[c], c in grade.key, *cell, *where, cause, *passage


class CellSource(NamedTuple):
    answer: Sighting | None
    gold: Sighting | None
    cause: Cause | None
    """Why the cell, or its whole row, lost points."""


def cell_sources(grade: Grade, trace: Trace) -> Iterator[list[CellSource]]:
    """For the matched, the missing and the extra rows in turn."""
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
