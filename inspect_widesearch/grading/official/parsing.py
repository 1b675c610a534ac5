"""Reads the answer and the gold as the reference does: through pandas, which infers each column's type."""

import csv
import io
import re
from functools import lru_cache
from typing import Any, NamedTuple

from inspect_widesearch.grading.limits import MAX_COLUMNS, UnreadableError, check_size, excerpt, max_rows
from inspect_widesearch.grading.problem import Problem, column_name

_FENCED = re.compile(r"```markdown(.*?)```", re.DOTALL)
_PIPE_LINES = re.compile(r"(\|[^\n]*(?:\n\|[^\n]*)*)")
_RULE_LINE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*--)[|:\- \t\r]+$", re.MULTILINE)


class Series(NamedTuple):
    """A column as pandas read it, beside its cells as they were written."""

    name: str
    kind: str
    """The kind is NumPy's letter for the column's type: `i` is int64 and `f` is float64."""
    values: list[Any]
    written: list[str]

    def text(self, other: "Series") -> list[str]:
        """Return the cells as pandas 2 writes them. Integers become floats if the `other` side's column has
        floats.
        """
        if (self.kind, other.kind) == ("i", "f"):
            return [str(float(value)) for value in self.values]
        return list(map(str, self.values))


class ParsedTable(NamedTuple):
    columns: list[Series]
    header: list[str]
    """This is the header as it was written."""
    source: str
    """This is a note that says which part of the reply was read."""
    notes: list[str]


@lru_cache(maxsize=256)
def gold_series(problem: Problem) -> list[Series]:
    text = io.StringIO()
    names = [column.name for column in problem.columns]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([names, *problem.gold])
    columns = _read_csv(text.getvalue(), ",")
    return [series._replace(written=[row[c] for row in problem.gold]) for c, series in enumerate(columns)]


def parse_table(reply: str, problem: Problem, last: bool) -> ParsedTable:
    """Read the reply's first table, or its last if `last` is set."""
    block, where, rest = _find_block(reply, last)
    source = f"Read {where}, which begins {excerpt(block.strip(), 80)}."
    notes = (
        [f"{'An earlier' if last else 'A later'} table was ignored: only {where} is read."]
        if _RULE_LINE.search(rest)
        else []
    )
    lines = _table_lines(block)
    if not lines:
        raise UnreadableError(f"No table: {where} holds no row.", source, *notes, cause="no_table")
    check_size(len(lines) - 1, max_rows(problem), "rows")
    check_size(max(line.count("|") for line in lines) - 1, MAX_COLUMNS, "columns")
    written = next(line for line in block.split("\n") if _is_row(line))
    header = [name.strip() for name in written.strip().strip("|").split("|")]
    try:
        columns = _read_csv("\n".join(lines), "|")
    except (ValueError, OverflowError, IndexError) as error:
        raise UnreadableError(_parse_failure(error, lines), source, *notes, header=header) from error
    if len(lines) > 1 and lines[1].count("|") > lines[0].count("|"):
        # Kept for parity: pandas then takes the leading cells of every row for an index.
        notes.append(
            f"The first row has more cells than the header, which shifts the columns: {excerpt(lines[1])}."
        )
    named = [
        s._replace(name=column_name(s.name))
        for s in _as_written(columns, lines)
        if not s.name.startswith("Unnamed")
    ]
    return ParsedTable(named, header, source, notes)


def _find_block(reply: str, last: bool) -> tuple[str, str, str]:
    """Return the text to read, a description of it, and the text after it (with `last`, before it)."""
    # Kept for parity: only its place picks the block, even if it is a draft, a template or a pipe in prose.
    if found := list(_FENCED.finditer(reply)):
        where = f"the {'last' if last else 'first'} ```markdown block"
    elif reply.count("|") >= 4:
        found = list(_PIPE_LINES.finditer(reply))
        where = "the last run of lines with a pipe" if last else "the text from the first pipe"
    else:
        note = "No table: the reply has no closed ```markdown block and fewer than four pipes."
        raise UnreadableError(note, cause="no_table")
    block = found[-1 if last else 0]
    return block[1], where, reply[: block.start()] if last else reply[block.end() :]


def _table_lines(block: str) -> list[str]:
    first, *others = block.strip().split("\n")
    lines = (line.strip() for line in [first.replace(" ", "").lower(), *others])
    # Kept for parity: an escaped pipe splits its cell.
    return ["|".join(map(str.strip, line.split("|"))) for line in lines if _is_row(line)]


def _is_row(line: str) -> bool:
    """Return whether the line is a row. Kept for parity: a row of dashes is dropped like the rule line."""
    return "|" in line and bool(line.strip().strip("|-: "))


def _read_csv(text: str, separator: str) -> list[Series]:
    import pandas  # It is slow to import, and no other rule set needs it.

    frame = pandas.read_csv(io.StringIO(text), sep=separator, low_memory=False)
    columns = zip(frame.columns, frame.dtypes, frame.to_numpy(dtype=object).T.tolist(), strict=True)
    return [Series(name, dtype.kind, values, []) for name, dtype, values in columns]


def _as_written(columns: list[Series], lines: list[str]) -> list[Series]:
    """Add to each column the text to show a person: `N/A` and `16`, where pandas has `nan` and `16.0`."""
    try:
        rows = list(csv.reader(lines, delimiter="|"))[1:]
    except csv.Error:
        rows = []
    if not rows or len(rows) != len(columns[0].values):
        return [series._replace(written=series.text(series)) for series in columns]
    shift = max(0, len(rows[0]) - len(columns))
    return [
        series._replace(written=[row[c] if c < len(row) else "" for row in rows])
        for c, series in enumerate(columns, shift)
    ]


def _parse_failure(error: Exception, lines: list[str]) -> str:
    message = str(error).strip()
    for pattern, first, fault in (
        (r"fields in line (\d+)", 1, "has too many cells"),
        (r"starting at row (\d+)", 0, "opens a quotation mark that is never closed"),
    ):
        if (found := re.search(pattern, message)) and (index := int(found[1]) - first) < len(lines):
            return f"The table did not parse: row {index} {fault}: {excerpt(lines[index])}."
    return f"The table did not parse: {excerpt(message)}."
