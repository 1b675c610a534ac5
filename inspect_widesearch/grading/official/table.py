"""Reads the answer and the gold as the reference does: through pandas, which infers each column's type."""

import csv
import io
import re
from functools import lru_cache
from typing import Any, NamedTuple

from inspect_widesearch.grading.limits import MAX_COLUMNS, UnreadableError, check_size, excerpt, max_rows
from inspect_widesearch.problem import Problem, column_name

_FENCE = "```markdown"
_PIPE_LINES = re.compile(r"\|[^\n]*(?:\n\|[^\n]*)*")
_RULE_LINE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*--)[|:\- \t\r]+$", re.MULTILINE)


class Series(NamedTuple):
    """A column as pandas read it, beside its cells as they were written."""

    name: str
    dtype: str
    values: list[Any]
    written: list[str]

    def text(self, other: "Series") -> list[str]:
        """The cells as pandas 2 writes them, once set against the `other` side's column."""
        if (self.dtype, other.dtype) == ("int64", "float64"):
            return [str(float(value)) for value in self.values]
        return [str(value) for value in self.values]


class Answer(NamedTuple):
    columns: list[Series]
    source: str
    """A note that says which part of the reply was read."""
    notes: list[str]


@lru_cache(maxsize=256)
def read_gold(problem: Problem) -> list[Series]:
    text = io.StringIO()
    names = [column.name for column in problem.columns]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([names, *problem.gold])
    frame = _read_csv(text.getvalue())
    return [
        Series(name, series.dtype.name, series.tolist(), [row[index] for row in problem.gold])
        for index, (name, (_, series)) in enumerate(zip(names, frame.items(), strict=True))
    ]


def read_answer(reply: str, problem: Problem) -> Answer:
    block, where, rest = _find_block(reply)
    source = f"Read {where}, which begins {excerpt(block.strip(), 80)}."
    notes = [f"A later table was ignored: only {where} is read."] if _RULE_LINE.search(rest) else []
    lines = _table_lines(block)
    if not lines:
        raise UnreadableError(f"No table: {where} holds no row.", source, *notes)
    check_size(len(lines) - 1, max_rows(problem), "rows")
    check_size(max(line.count("|") for line in lines) - 1, MAX_COLUMNS, "columns")
    text = "\n".join(lines)
    try:
        frame = _read_csv(text, sep="|")
        written = _read_csv(text, sep="|", dtype=object, na_filter=False).to_numpy().T.tolist()
    except (ValueError, OverflowError, IndexError) as error:
        raise UnreadableError(_parse_failure(error, lines), source, *notes) from error
    if len(lines) > 1 and lines[1].count("|") > lines[0].count("|"):
        notes.append(
            f"The first row has more cells than the header, which shifts every column: {excerpt(lines[1])}."
        )
    columns = [
        Series(column_name(name), series.dtype.name, series.tolist(), cells)
        for (name, series), cells in zip(frame.items(), written, strict=True)
        if not name.startswith("Unnamed")
    ]
    return Answer(columns, source, notes)


def _find_block(reply: str) -> tuple[str, str, str]:
    """The text that is read, a description of it, and what follows it."""
    # Kept for parity: the first candidate is taken, be it a draft, a template or a pipe in prose.
    block, closed, rest = reply.partition(_FENCE)[2].partition("```")
    if closed:
        return block, "the first ```markdown block", rest
    if reply.count("|") >= 4 and (run := _PIPE_LINES.search(reply)):
        return run[0], "the text from the first pipe", reply[run.end() :]
    raise UnreadableError("No table: the reply has no closed ```markdown block and fewer than four pipes.")


def _table_lines(block: str) -> list[str]:
    first, *others = block.strip().split("\n")
    lines = (line.strip() for line in [first.replace(" ", "").lower(), *others])
    # Kept for parity: an escaped pipe splits its cell, and a row of dashes is dropped like the rule line.
    return ["|".join(map(str.strip, line.split("|"))) for line in lines if "|" in line and line.strip("|-: ")]


def _read_csv(text: str, **options: Any) -> Any:
    import pandas  # Slow to import, and no other rule set needs it.

    return pandas.read_csv(io.StringIO(text), low_memory=False, **options)


def _parse_failure(error: Exception, lines: list[str]) -> str:
    message = str(error).strip()
    for pattern, first, fault in (
        (r"fields in line (\d+)", 1, "has too many cells"),
        (r"starting at row (\d+)", 0, "opens a quotation mark that is never closed"),
    ):
        if (found := re.search(pattern, message)) and (index := int(found[1]) - first) < len(lines):
            return f"The table did not parse: row {index} {fault}: {excerpt(lines[index])}."
    return f"The table did not parse: {excerpt(message)}."
