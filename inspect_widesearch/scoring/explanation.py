"""Draws a grade as a diff, for the log viewer."""

import re
from collections.abc import Sequence

from inspect_widesearch.grading import Cell, Grade
from inspect_widesearch.scoring.record import Record

MAX_LINES = 60
MAX_CELL = 120


def explain(grade: Grade, record: Record) -> str:
    """Markdown in which all text from the answer, the gold or a page stands inside code fences."""
    wrong = [
        _wrong_cell(grade, row, column, cell)
        for row in grade.matched
        for column, cell in zip(grade.columns, row, strict=True)
        if cell.verdict in ("wrong", "blank")
    ]
    header = f"  {_row(grade.columns)}"
    missing = [f"- {_row(row)}" for row in grade.missing] if grade.parsed else []
    parts = [
        f"Rows: {len(grade.matched)} matched, {len(grade.missing)} missing, {len(grade.extra)} extra. "
        f"Wrong cells in matched rows: {len(wrong)}.",
        _section("Notes", grade.notes),
        _section("Missing rows", missing, "diff", header),
        _section("Extra rows", [f"+ {_row(row)}" for row in grade.extra], "diff", header),
        _section("Wrong cells (- gold, + answer)", wrong, "diff"),
    ]
    return _join(parts, record)


def explain_unscored(why: str, cause: str, record: Record) -> str:
    return _join([f"**Not scored.** {why}", _section("Cause", [cause])], record)


def _join(parts: list[str], record: Record) -> str:
    leaks = [f"{leak.sign}, in {leak.where}: {leak.quote}" for leak in record.leaks or []]
    parts.insert(1, _section("Flagged: the agent may have met the answer key", leaks))
    parts.append(f"Agent stopped: `{record.stop}`" if record.stop else "")
    parts.append(f"Signature: `{record.signature}`")
    return "\n\n".join(filter(None, parts))


def _wrong_cell(grade: Grade, row: list[Cell], column: str, cell: Cell) -> str:
    why = f"{cell.by}: {cell.why}" + (f"; second pass: {cell.second_pass}" if cell.second_pass else "")
    place = f"{_row([row[index].gold for index in grade.key])} › {_short(column)}"
    return f"  {place} ({why})\n- {_short(cell.gold)}\n+ {_short(cell.answer) or '(blank)'}"


def _section(title: str, entries: Sequence[str], language: str = "text", header: str = "") -> str:
    if not entries:
        return ""
    more = f"  … and {len(entries) - MAX_LINES} more" if len(entries) > MAX_LINES else ""
    body = "\n".join(filter(None, [header, *entries[:MAX_LINES], more]))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"**{title}**\n\n{fence}{language}\n{body}\n{fence}"


def _row(cells: Sequence[str]) -> str:
    return " | ".join(map(_short, cells))


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_CELL else f"{text[: MAX_CELL - 1]}…"
