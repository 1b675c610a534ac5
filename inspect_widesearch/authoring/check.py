"""Finds the flaws in a gold table that loads, but whose scores could mislead."""

import re
from collections.abc import Iterator, Mapping, Sequence

from inspect_widesearch.authoring.tables import fenced_table, labels
from inspect_widesearch.catalog.datasets.entry import Entry
from inspect_widesearch.catalog.datasets.gold import DECIMAL_COMMA
from inspect_widesearch.grading import RULES, GoldSummary, Grade, grade
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.web.reader.cuts import start_of

_NOUNS = {"number": "one number or range", "date": "a date", "url": "a URL"}
_TOTALS = ("total", "grand total", "sum", "合计", "总计", "합계", "총계")
_DAY_OR_MONTH_FIRST = re.compile(r"0?(\d|1[0-2])[-/]0?(?!\1[-/])(\d|1[0-2])[-/](\d\d){1,2}")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|#{2,})|Err:5\d\d|\d(\.\d+)?E\+\d\d")


class _SameTextJudge:
    """This judge accepts text that differs only in white space and escaped pipes.

    Those are the only changes that the gold undergoes when it is written as a Markdown table.
    """

    async def align(self, values: Sequence[str], reference: Sequence[str]) -> Mapping[str, str]:
        known = {_bare(value): value for value in reference}
        return {value: known[_bare(value)] for value in values if _bare(value) in known}

    async def match(self, pairs: Sequence[tuple[str, str]], criterion: str) -> Sequence[bool]:
        return [_bare(answer) == _bare(gold) for answer, gold in pairs]

    async def identifies(self, question: str, entity: str, answer: str) -> bool:
        """Pass the entity check, since the answer here is the gold itself."""
        return True


async def check_entry(entry: Entry, rules: str) -> list[str]:
    """Return a message for each flaw of the task, which names its file and row."""
    where = (
        f"{entry.file}" if entry.file.stem == entry.problem.id else f"{entry.file}, task {entry.problem.id}"
    )
    return [f"{where}: {finding}" for finding in await check_problem(entry.problem, rules, entry.row_numbers)]


async def check_problem(problem: Problem, rules: str, row_numbers: Sequence[int]) -> list[str]:
    summary = RULES[rules].summarise_gold(problem)
    findings = [
        *_columns(problem, rules),
        *_keys(problem, summary, row_numbers),
        *_cells(problem, summary, row_numbers),
    ]
    judge = _SameTextJudge() if RULES[rules].needs_judge else None
    result = await grade(problem, fenced_table(labels(problem), problem.gold), judge, rules=rules)
    if result.metrics["success_rate"] < 1:
        findings.append(
            f"the gold, given as the answer, has a row F1 of {result.metrics['row_f1']:.3f} and no "
            f"success under the {rules} rules. {next(_causes(problem, result, row_numbers), '')} "
            "Look for a pipe, a line break or a quotation mark in a cell."
        )
    return findings


def _causes(problem: Problem, result: Grade, row_numbers: Sequence[int]) -> Iterator[str]:
    """Yield the reasons why the gold, graded as an answer, did not get a perfect score."""
    numbers = dict(zip(problem.gold, row_numbers, strict=True))
    if not result.parsed:
        yield from result.notes
    for row in result.missing:
        yield f"Row {numbers.get(tuple(row), '?')} is not found."
    for cells in result.matched:
        for column, cell in zip(problem.columns, cells, strict=True):
            if cell.verdict in ("wrong", "blank"):
                number = numbers.get(tuple(cell.gold for cell in cells), "?")
                yield f"Row {number} is {cell.verdict} in `{_short(column.label)}`."


def _columns(problem: Problem, rules: str) -> Iterator[str]:
    for column in problem.columns:
        has_criterion = isinstance(column.criterion, str) and bool(column.criterion.strip())
        if RULES[rules].needs_judge and column.metric == "llm_judge" and not has_criterion:
            yield f"the column `{column.label}` has no criterion. Tell the judge what counts as right."


def _keys(problem: Problem, summary: GoldSummary, row_numbers: Sequence[int]) -> Iterator[str]:
    for row_index, row in enumerate(problem.gold):
        for column_index in problem.key_indexes:
            if row[column_index].strip() in ("", "/"):
                label = problem.columns[column_index].label
                yield f"row {row_numbers[row_index]} has no `{label}`, its key. Fill it in."
    if problem.gold[-1][0].strip(" :：").lower() in _TOTALS:
        yield f"row {row_numbers[-1]} looks like a total, and answers would have to give it too. Delete it."
    for rows in summary.same_key:
        key = " | ".join(problem.gold[rows[0]][column_index] for column_index in problem.key_indexes)
        numbers = ", ".join(str(row_numbers[row_index]) for row_index in rows)
        yield (
            f"rows {numbers} repeat the key `{_short(key)}`. Keep one, or choose a key that tells them apart."
        )


def _cells(problem: Problem, summary: GoldSummary, row_numbers: Sequence[int]) -> Iterator[str]:
    """Yield one finding for each column and kind of fault, since a column is often wrong in every row."""
    unreadable = set(summary.unreadable)
    for column_index, (column, kind) in enumerate(zip(problem.columns, summary.types, strict=True)):
        faults: dict[str, list[int]] = {}
        for row_index, row in enumerate(problem.gold):
            if fault := _fault(row[column_index].strip(), kind, (row_index, column_index) in unreadable):
                faults.setdefault(fault, []).append(row_index)
        for fault, rows in faults.items():
            numbers = ", ".join(str(row_numbers[row_index]) for row_index in rows)
            example = _short(problem.gold[rows[0]][column_index])
            noun = "rows" if len(rows) > 1 else "row"
            yield f"{noun} {numbers} of `{_short(column.label)}`: `{example}` {fault}"


def _fault(cell: str, kind: str, unreadable: bool) -> str | None:
    if _SPREADSHEET_ERROR.fullmatch(cell):
        return "looks like a spreadsheet's doing. Put back the value that was there."
    if kind == "number" and DECIMAL_COMMA.fullmatch(cell):
        return "seems to have a decimal comma. Write a point."
    if kind == "date" and _DAY_OR_MONTH_FIRST.fullmatch(cell):
        return "could have the day or the month first. Write YYYY-MM-DD."
    if unreadable:
        return f'is not {_NOUNS[kind]}. Correct it, write "/" for no value, or make the column text.'
    return None


def _bare(text: str) -> str:
    return re.sub(r"[\s\\|]", "", text)


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 60 else start_of(line, 59) + "…"
