"""Writes a problem's table as Markdown, and removes columns from a problem."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from inspect_widesearch.grading.problem import Problem


def labels(problem: Problem) -> list[str]:
    return [column.label for column in problem.columns]


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]] = ()) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.splitlines()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(["```markdown", line(header), line(["---"] * len(header)), *map(line, rows), "```"])


def without_columns(problem: Problem, dropped: Collection[str]) -> Problem:
    """Return the problem without the columns whose labels are in `dropped`."""
    kept = [i for i, column in enumerate(problem.columns) if column.label not in dropped]
    return replace(
        problem,
        columns=tuple(problem.columns[i] for i in kept),
        gold=tuple(tuple(row[i] for i in kept) for row in problem.gold),
    )
