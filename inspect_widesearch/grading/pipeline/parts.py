"""Makes one table of the drafts, parts and final table that a reply may hold."""

from inspect_widesearch.grading.asking import Steps
from inspect_widesearch.grading.limits import UnreadableError, excerpt, max_rows
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.pipeline.gold import Gold, KeyedRow
from inspect_widesearch.grading.pipeline.headers import Places, place_columns
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.grading.tables.find import find_tables
from inspect_widesearch.grading.tables.written import WrittenTable


def read_answer(
    reply: str, problem: Problem, gold: Gold, judged: bool
) -> Steps[tuple[list[KeyedRow], list[str]]]:
    """Return the answer's rows, and notes on how they were read.

    Only the tables with every key column and the most required columns count. A later one replaces those
    before it if it repeats over half of their keys, and is otherwise appended to them.
    """
    tables = find_tables(reply, problem.columns[problem.key_indexes[0]].label, max_rows(problem))
    by_header = yield from place_columns(tables, problem, judged)
    placed = [(table, by_header[tuple(table.header)]) for table in tables]
    keyed = [(table, places) for table, places in placed if set(gold.key_indexes) <= places.keys()]
    if not keyed:
        raise _why_none(placed, problem)
    # A header alone, such as an echoed template, never displaces a table with rows.
    keyed = [(table, places) for table, places in keyed if table.rows] or keyed
    most = max(len(places) for _, places in keyed)
    chosen = [(table, places) for table, places in keyed if len(places) == most]

    rows: list[KeyedRow] = []
    parts: list[tuple[WrittenTable, Places]] = []
    for table, places in chosen:
        later = _rows(table, places, gold)
        earlier_keys = {row.key for row in rows}
        later_keys = {row.key for row in later}
        if 2 * len(earlier_keys & later_keys) > len(earlier_keys):
            rows = []
            parts = []
        # A later row replaces an earlier one with its key, unless the gold too has that key several times.
        rows = [
            row for row in rows if row.key not in later_keys or len(gold.by_key.get(row.key, ())) > 1
        ] + later
        parts.append((table, places))

    distinct = gold.distinct(rows)
    notes = _table_notes(parts, sum(table.evident for table in tables), problem)
    if len(distinct) < len(rows):
        notes.append(f"Rows dropped as identical repeats: {len(rows) - len(distinct)}.")
    return distinct, notes


def _rows(table: WrittenTable, places: Places, gold: Gold) -> list[KeyedRow]:
    indexes = [places.get(c) for c in range(len(gold.fields))]
    header = ["" if i is None else table.header[i] for i in indexes]
    rows = []
    for written in table.rows:
        cells = [_cell_at(written, index) for index in indexes]
        if any(cell and clean(cell) for cell in cells):
            rows.append(KeyedRow(cells, gold.key(cells), header))
    return rows


def _cell_at(row: list[str], index: int | None) -> str | None:
    """Return None for a column that the table lacks, and an empty cell past the end of a short row."""
    if index is None:
        return None
    return row[index] if index < len(row) else ""


def _why_none(placed: list[tuple[WrittenTable, Places]], problem: Problem) -> UnreadableError:
    """Return the error that says why no table of the reply can be graded."""
    evident = [(table, places) for table, places in placed if table.evident]
    if not evident:
        return UnreadableError("No table: the reply holds none outside its reasoning.", cause="no_table")
    table, places = max(evident, key=lambda found: len(found[1]))
    lacking = ", ".join(problem.columns[k].label for k in problem.key_indexes if k not in places)
    header = excerpt(" | ".join(table.header), 300)
    note = f"No table has the key column {lacking}. The nearest header is {header}."
    return UnreadableError(note, cause="columns_differ", header=table.header)


def _table_notes(parts: list[tuple[WrittenTable, Places]], found: int, problem: Problem) -> list[str]:
    notes = []
    if found > 1:
        notes.append(f"The reply holds {found} tables, of which {len(parts)} made up the answer.")
    lacking = [
        column.label
        for c, column in enumerate(problem.columns)
        if any(c not in places for _, places in parts)
    ]
    if lacking:
        notes.append(f"Missing columns, whose cells are wrong: {', '.join(lacking)}.")
    extra = dict.fromkeys(
        cell for table, places in parts for i, cell in enumerate(table.header) if i not in places.values()
    )
    if extra:
        notes.append(f"Extra columns, ignored: {excerpt(', '.join(extra), 300)}.")
    if ragged := [row for table, _ in parts for row in table.rows if len(row) != len(table.header)]:
        notes.append(
            f"Rows padded or cut to fit the header: {len(ragged)}, as {excerpt(' | '.join(ragged[0]))}."
        )
    return notes
