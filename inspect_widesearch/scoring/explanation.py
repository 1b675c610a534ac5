"""Draws a grade as a diff, for the log viewer."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.losses import CAUSES, KINDS, Account, Causes
from inspect_widesearch.grading.tracing import Sighting, Trace
from inspect_widesearch.judge import Decision, DecisionLog
from inspect_widesearch.scoring.links import cites
from inspect_widesearch.scoring.losses import causes_of
from inspect_widesearch.scoring.record import Record, TraceFigures

MAX_LINES = 60
MAX_ACCEPTED = 15
MAX_CELL = 120
MAX_CRITERION = 600
MAX_KEYS = 8
MAX_PASSAGE = 400

_WHY_ZERO = {
    "no_table": "the reply holds no table",
    "unreadable": "the table could not be read",
    "columns_differ": "the table's columns are not the required ones",
    "too_large": "the table is past the size limit",
    "wrong_entity": "the reply did not identify the task's subject",
    "no_rows": "the table has no rows",
    "no_key_matched": "no row has a key of the gold's",
}

_Item = tuple[str | None, str]
"""An item of a section: the name of its column (None unless it is about one column), and its text."""


def explain(grade: Grade, record: Record) -> str:
    """Return the grade as Markdown. All text from the answer, the gold or a page is inside code fences."""
    trace = Trace.from_json(record.trace) if record.trace else None
    diff = _Diff(grade, DecisionLog.from_json(record.questions), trace, causes_of(record, grade, trace))
    wrong = diff.cells("wrong", "blank")
    accepted = diff.cells("right")
    # If the score is zero for a known cause, the first note gives that cause, and `why_zero` shows it.
    notes = grade.notes[1:] if grade.cause else grade.notes
    counts = (
        f"Gold rows: {grade.gold_rows}. Rows: {len(grade.matched)} matched, {len(grade.missing)} missing, "
        f"{len(grade.extra)} extra. "
        f"Wrong cells in matched rows: {len(wrong)}."
    )
    header = f"  {_row(grade.columns)}"
    parts = [
        diff.why_zero() if grade.cause else counts,
        counts if grade.cause and grade.parsed else "",
        _account(record.lost or {}, record.headline),
        _not_shown(record.traced, grade),
        _section("Notes", [(None, note) for note in notes]),
        _section("Changed by the errata", diff.errata()),
        _section("Keys that the judge did not match", diff.refused_keys()),
        _section("Missing rows", diff.rows("missing") if grade.parsed else [], "diff", header),
        _section("Extra rows", diff.rows("extra"), "diff", header),
        _section("Wrong cells (- gold, + answer)", wrong, "diff"),
        _section("Accepted by the judge (- gold, + answer)", accepted, "diff", limit=MAX_ACCEPTED),
        _section("The judge's criteria", diff.criteria()),
        diff.requests(),
    ]
    return _join(parts, record)


def explain_unscored(why: str, cause: str, record: Record) -> str:
    return _join([f"**Not scored.** {why}", _section("Cause", [(None, cause)])], record)


class _Diff:
    """Writes the sections of one grade's explanation. `r` and `c` are the indexes of a row and a column."""

    def __init__(self, grade: Grade, questions: DecisionLog, trace: Trace | None, causes: Causes) -> None:
        self.grade = grade
        self.questions = questions
        self.trace = trace
        self.causes = causes
        self.cites = cites(questions)
        self.in_errata = {(mark.row, mark.column) for mark in grade.marks if mark.part == "matched"}

    def why_zero(self) -> str:
        grade = self.grade
        lines = grade.notes[:1]
        if grade.header:
            lines += [f"written:  {_row(grade.header[:MAX_LINES])}", f"required: {_row(grade.columns)}"]
        lines += [
            f"{_short(d.answer) or 'the subject'}: refused by the judge ({self._source(d.span)})"
            for d in self.questions.decisions
            if d.kind in ("columns", "entity") and not d.verdict
        ]
        why = _WHY_ZERO.get(grade.cause or "", "see below")
        columns = self._wholly_refused() if grade.cause == "no_key_matched" else []
        if columns:
            why = "the judge matched none of the answer's keys to the gold's"
            lines += [f"The key column that differs: {_short(column)}" for column in columns]
        return _section(f"Scored 0: {why}.", [(None, line) for line in lines])

    def cells(self, *verdicts: str) -> list[_Item]:
        """List the cells with these verdicts. A right cell is listed only if the judge decided it."""
        entries: list[_Item] = []
        for r, row in enumerate(self.grade.matched):
            for c, cell in enumerate(row):
                if cell.verdict not in verdicts or (cell.verdict == "right" and cell.by != "judge"):
                    continue
                why = [f"{cell.by}: {_short(cell.why)}"]
                if cell.second_pass:
                    why.append(f"second pass: {cell.second_pass}")
                if decision := self.questions.behind(r, c):
                    why.append(self._source(decision.span))
                if (r, c) in self.in_errata:
                    why.append("errata")
                gold, answer = _where_they_differ(cell.gold, cell.answer)
                values = f"- {gold}\n+ {answer or '(blank)'}"
                if decision and not decision.asked:
                    values += f"\n  {_question(decision)}"
                values += self._cause(r, c)
                entries.append((self.grade.columns[c], f"  {self._place(r, c)} ({'; '.join(why)})\n{values}"))
        return entries

    def rows(self, part: Literal["missing", "extra"]) -> list[_Item]:
        entries: list[_Item] = []
        for r, row in enumerate(getattr(self.grade, part)):
            text = f"{'-' if part == 'missing' else '+'} {_row(row)}"
            cause = getattr(self.causes, part)[r]
            if self.trace or cause == "key_not_matched":
                text += f"\n  {CAUSES[cause].title}."
            if cause in ("row_left_out", "row_outside_gold"):
                # These causes mean that the agent was shown the row's key.
                text += _passage(getattr(self.trace, part)[r][self.grade.key[0]])
            entries.append((None, text))
        return entries

    def errata(self) -> list[_Item]:
        entries: list[_Item] = []
        for part, r, c, reason in self.grade.marks:
            column = self.grade.columns[c]
            if part == "matched":
                cell = self.grade.matched[r][c]
                place = self._place(r, c)
                gold = cell.gold
                outcome = f"answer {_short(cell.answer)}, {cell.verdict}"
            else:
                row = self.grade.missing[r]
                place = f"{_row([row[k] for k in self.grade.key])} › {_short(column)}"
                gold = row[c]
                outcome = "missing"
            entries.append((column, f"{place}: gold {_short(gold)}, {outcome} ({_short(reason)})"))
        return entries

    def refused_keys(self) -> list[_Item]:
        """List, by column, the answer's keys that the judge did not match, and the missing rows' keys."""
        entries: list[_Item] = []
        for column, refused in self._refused().items():
            c = self.grade.columns.index(column)
            sources = "; ".join(dict.fromkeys(self._source(decision.span) for decision in refused))
            missing = list(dict.fromkeys(row[c] for row in self.grade.missing))
            lines = [
                f"{_short(column)} ({sources})",
                f"  in the answer: {_some([decision.answer for decision in refused])}",
                f"  in the missing rows: {_some(missing)}",
            ]
            entries.append((column, "\n".join(lines)))
        return entries

    def criteria(self) -> list[_Item]:
        """List the criteria behind cached verdicts, since this trial has no request that shows them."""
        stored = (d for d in self.questions.decisions if d.cells and not d.asked and d.gold is not None)
        found = dict.fromkeys((self.grade.columns[c], str(d.context)) for d in stored for _, c in d.cells)
        return [(column, f"{_short(column)}: {_short(text, MAX_CRITERION)}") for column, text in found]

    def requests(self) -> str:
        if not self.cites:
            return ""
        return (
            f"The judge's requests and replies: {' '.join(self.cites.values())}. "
            "Each is a link in the panel beside the Transcript tab."
        )

    def _refused(self) -> dict[str, list[Decision]]:
        """Return, by column, the decisions in which the judge matched an answer's key to no gold key."""
        if not self.grade.missing or not self.grade.extra:
            # A refusal costs points only if it leaves both a missing row and an extra one.
            return {}
        refused: dict[str, list[Decision]] = {}
        for d in self.questions.decisions:
            if d.kind == "keys" and not d.verdict and d.column in self.grade.columns:
                refused.setdefault(d.column or "", []).append(d)
        return refused

    def _wholly_refused(self) -> list[str]:
        """Return the key columns that share no value with the gold.

        With the key Year and Rank, for example, the years may agree while no rank does.
        """
        grade = self.grade
        shared = {d.column for d in self.questions.decisions if d.kind == "keys" and d.verdict}
        for c in grade.key:
            if {row[c].casefold() for row in grade.extra} & {row[c].casefold() for row in grade.missing}:
                shared.add(grade.columns[c])
        return [column for column in self._refused() if column not in shared]

    def _cause(self, r: int, c: int) -> str:
        """Return a line with a cell's cause and its evidence. That there is no trace is said once, above."""
        cause = self.causes.cells[r][c]
        if cause is None or not (self.trace or cause == "other_form"):
            return ""
        line = f"\n  {CAUSES[cause].title}."
        if self.trace and cause in ("other_value_written", "left_blank"):
            return line + _passage(self.trace.gold[r][c])
        if self.trace and cause == "source_disagrees":
            return line + _passage(self.trace.cells[r][c])
        return line

    def _place(self, r: int, c: int) -> str:
        """Name a matched cell by its row's key and its column, as in `Oslo › Population`."""
        keys = [self.grade.matched[r][index] for index in self.grade.key]
        pairs = [_where_they_differ(cell.gold, cell.answer) for cell in keys]
        gold, answer = (" | ".join(side) for side in zip(*pairs, strict=True))
        joined = f" [answered as {answer}]" if answer != gold and c not in self.grade.key else ""
        return f"{gold}{joined} › {_short(self.grade.columns[c])}"

    def _source(self, span: str | None) -> str:
        return (
            f"asked in this trial {self.cites[span]}" if span else "a stored verdict, not asked in this trial"
        )


def _join(parts: list[str], record: Record) -> str:
    leaks: list[_Item] = [
        (None, f"{leak.sign}, in {leak.where}: {leak.quote}") for leak in record.leaks or []
    ]
    parts.insert(1, _section("Flagged: the agent may have met the answer key", leaks))
    parts.append(f"Agent stopped: `{record.stop}`" if record.stop else "")
    parts.append(f"Signature: `{record.signature}`")
    return "\n\n".join(filter(None, parts))


def _section(
    title: str, entries: Sequence[_Item], language: str = "text", header: str = "", limit: int = MAX_LINES
) -> str:
    if not entries:
        return ""
    lines = [header, *(text for _, text in entries[:limit])]
    if rest := entries[limit:]:
        by_column = Counter(column for column, _ in rest if column is not None).most_common()
        counted = ", ".join(f"{count} in {_short(column)}" for column, count in by_column)
        more = f"  … and {len(rest)} more"
        lines.append(f"{more}: {counted}" if counted else more)
    body = "\n".join(filter(None, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"**{title}**\n\n{fence}{language}\n{body}\n{fence}"


def _row(cells: Sequence[str]) -> str:
    return " | ".join(map(_short, cells))


def _account(account: Account, metric: str) -> str:
    """List each kind of loss, the largest first, and under it each cause with its definition."""
    largest = max((points for causes in account.values() for points in causes.values()), default=0)
    several = sum(map(len, account.values())) > 1
    lines = []
    for kind, causes in sorted(account.items(), key=lambda pair: -sum(pair[1].values())):
        lines.append(f"{100 * sum(causes.values()):5.1f}  {KINDS[kind]}")
        for cause, points in sorted(causes.items(), key=lambda pair: -pair[1]):
            mark = " (largest)" if several and math.isclose(points, largest) else ""
            lines.append(f"{100 * points:9.1f}  {CAUSES[cause].title}{mark}. {CAUSES[cause].meaning}")
    return _section(f"Where the points of {metric} went", [(None, line) for line in lines])


def _not_shown(figures: TraceFigures | None, grade: Grade) -> str:
    if not figures:
        return ""
    if figures.shown_only is None:
        return "Not shown: unknown, since some of what the agent read is hidden."
    if figures.not_shown is None:
        return ""
    points = grade.metrics[figures.metric] - figures.shown_only
    return (
        f"Not shown: {figures.not_shown:.0%} of the right cells, which the model may have recalled or worked "
        f"out. They earned {100 * points:.1f} points. Without them, {100 * figures.shown_only:.1f}."
    )


def _passage(sighting: Sighting) -> str:
    return f" {_short(sighting.address, MAX_PASSAGE)}: “{_short(sighting.passage, MAX_PASSAGE)}”"


def _question(decision: Decision) -> str:
    """Quote a question and its verdict as the judge saw them. Under `official`, case and spaces are gone."""
    if decision.gold is None:
        return (
            f"Asked which gold key “{_short(decision.answer)}” is, it said “{_short(str(decision.verdict))}”."
        )
    gold, answer = _where_they_differ(decision.gold, decision.answer)
    return f"Asked if “{answer}” matches “{gold}”, it said {'yes' if decision.verdict else 'no'}."


def _where_they_differ(gold: str, answer: str) -> tuple[str, str]:
    """Shorten both values so that their first difference stays visible.

    Two lists of authors that differ only in the thirtieth name are shown from just before that name.
    """
    gold = " ".join(gold.split())
    answer = " ".join(answer.split())
    same = 0
    for in_gold, in_answer in zip(gold, answer, strict=False):
        if in_gold.lower() != in_answer.lower():
            break
        same += 1
    if gold == answer or same < MAX_CELL * 2 // 3 or max(len(gold), len(answer)) <= MAX_CELL:
        return _short(gold), _short(answer)
    start = same - MAX_CELL // 4
    return _short(f"…{gold[start:]}"), _short(f"…{answer[start:]}")


def _some(values: Sequence[str]) -> str:
    more = f" and {len(values) - MAX_KEYS} more" if len(values) > MAX_KEYS else ""
    return ", ".join(f"“{_short(value)}”" for value in values[:MAX_KEYS]) + more


def _short(text: str, limit: int = MAX_CELL) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
