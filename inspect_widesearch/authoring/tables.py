"""Writes a problem's table as Markdown, and removes columns from a problem."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from inspect_widesearch._util.text import markdown_table
from inspect_widesearch.grading.problem import Problem


def labels(problem: Problem) -> list[str]:
    return [column.label for column in problem.columns]


def fenced_table(header: Sequence[str], rows: Iterable[Sequence[str]] = ()) -> str:
    return f"```markdown\n{markdown_table(header, rows)}\n```"


def without_columns(problem: Problem, dropped: Collection[str]) -> Problem:
    """Return the problem without the columns whose labels are in `dropped`."""
    kept = [i for i, column in enumerate(problem.columns) if column.label not in dropped]
    return replace(
        problem,
        columns=tuple(problem.columns[i] for i in kept),
        gold=tuple(tuple(row[i] for i in kept) for row in problem.gold),
    )
