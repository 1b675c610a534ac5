"""Finds gold cells that may be out of date, because several runs agree on another value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import Cell, Grade, gives_no_value
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import fold, plain_marks, without_separators
from inspect_widesearch.grading.same_row import plain_rows
from inspect_widesearch.grading.tracing import Sighting, Trace
from inspect_widesearch.grading.tracing.words import spaced
from inspect_widesearch.scoring.errata import Erratum, as_gold, key_text

MIN_RUNS = 2
MIN_TRIALS = 3

Side = Literal["same_value", "gold", "other_value", "other_row"]
"""What an answer gives: the value proposed, the gold, a third value, or a row that may be another entity."""


class GoldCell(NamedTuple):
    key: str
    column: str
    gold: str


class Vote(NamedTuple):
    """What one answer says of a gold cell. `row` and `column` are indexes into `Grade.matched`."""

    run: str
    epoch: int
    row: int
    column: int
    answer: str
    """The answer's value, without markup."""
    joined_key: str
    """The answer's own key if it is written differently from the gold's, and otherwise ""."""
    side: Side
    source: Sighting | None
    """The passage that showed the agent this value together with its row, if it speaks against the gold."""
    gold_shown: bool
    """Whether the agent was shown the gold's value together with the row."""


class Dispute(NamedTuple):
    """A gold cell for which the runs propose another value, with every answer's vote."""

    task: str
    cell: GoldCell
    votes: list[Vote]
    """The votes for the proposed value come first, led by those that have a source."""

    @property
    def answer(self) -> str:
        return self.votes[0].answer

    @property
    def agreeing(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.side == "same_value"]

    @property
    def runs(self) -> int:
        return len({vote.run for vote in self.agreeing})

    @property
    def out_of(self) -> int:
        """The number of votes that count. A row that may be about another entity does not."""
        return sum(vote.side != "other_row" for vote in self.votes)

    @property
    def joined_keys(self) -> list[str]:
        return list(dict.fromkeys(vote.joined_key for vote in self.agreeing if vote.joined_key))

    @property
    def source(self) -> Sighting | None:
        return next((vote.source for vote in self.agreeing if vote.source), None)

    @property
    def gold_shown(self) -> bool:
        """Whether a source supports the gold too."""
        return any(vote.gold_shown for vote in self.votes if vote.side != "other_row")

    @property
    def minor(self) -> str:
        """The reason why the value may not contradict the gold at all: `spelling`, `less exact` or ""."""
        answer = clean(self.answer)
        if differs_in_spelling(answer, self.cell.gold):
            return "spelling"
        return "less exact" if _is_coarser_date(answer, self.cell.gold) else ""

    def erratum(self) -> Erratum:
        reason = f"{len(self.agreeing)} of {self.out_of} trials, from {self.runs} runs, give this value."
        if self.joined_keys:
            reason += f" Their key: {'; '.join(self.joined_keys)}."
        if self.source and self.source.address:
            reason += f" Source: {self.source.address}"
        return Erratum(
            action="replace", task=self.task, **self.cell._asdict(), value=self.answer, reason=reason
        )


def disputes(runs: Sequence[Run]) -> list[Dispute]:
    """Return the gold cells for which most of the trials that filled them give one other value."""
    tasks: dict[tuple[str, str], dict[int, tuple[str, Trial]]] = defaultdict(dict)
    for run in runs:
        for trial in run.trials:
            if trial.status == "scored" and not trial.redacted:
                # An answer that was graded twice, as under two rule sets, has one vote.
                identity = hash((run.header.model, trial.epoch, trial.reply))
                tasks[run.benchmark.id, trial.task.id].setdefault(identity, (run.name, trial))
    found: list[Dispute] = []
    for (_, task), trials in tasks.items():
        found += _disputed(task, list(trials.values()))
    return sorted(found, key=_clearest_first)


def _clearest_first(dispute: Dispute) -> tuple[bool, bool, bool, int, int, str]:
    return (
        bool(dispute.minor),
        not dispute.source,
        dispute.gold_shown,
        -dispute.runs,
        -len(dispute.agreeing),
        dispute.task,
    )


def dispute_frame(found: Sequence[Dispute]) -> pd.DataFrame:
    rows = [
        (d.task, *d.cell, d.answer, d.runs, len(d.agreeing), d.out_of, "; ".join(d.joined_keys), d.minor)
        + ((d.source.address, d.source.passage) if d.source else (None, None))
        for d in found
    ]
    columns = ["task", *GoldCell._fields, "answer", "runs", "trials", "out_of", "joined_keys", "minor"]
    return pd.DataFrame(rows, columns=[*columns, "address", "passage"])


def vote_frame(found: Sequence[Dispute]) -> pd.DataFrame:
    rows = [(d.task, *d.cell, v.run, v.epoch, v.side, v.answer, v.joined_key) for d in found for v in d.votes]
    return pd.DataFrame(
        rows, columns=["task", *GoldCell._fields, "run", "epoch", "side", "answer", "joined_key"]
    )


def _disputed(task: str, trials: Sequence[tuple[str, Trial]]) -> Iterator[Dispute]:
    if len(trials) < MIN_TRIALS or len({run for run, _ in trials}) < MIN_RUNS:
        return
    cells: dict[GoldCell, list[Vote]] = defaultdict(list)
    for run, trial in trials:
        if grade := trial.grade():
            for cell, vote in _votes(run, trial.epoch, grade, trial.trace()):
                cells[cell].append(vote)
    for cell, votes in cells.items():
        by_value = defaultdict(list)
        for vote in votes:
            if vote.side == "other_value":
                by_value[fold(clean(vote.answer))].append(vote)
        most = max(by_value.values(), key=len, default=[])
        if len(most) < MIN_TRIALS:
            continue
        agreeing = [vote._replace(side="same_value") for vote in most]
        agreeing.sort(key=lambda vote: not vote.source)
        dispute = Dispute(task, cell, agreeing + [vote for vote in votes if vote not in most])
        if 2 * len(most) > dispute.out_of and dispute.runs >= MIN_RUNS:
            yield dispute


def _votes(run: str, epoch: int, grade: Grade, trace: Trace | None) -> Iterator[tuple[GoldCell, Vote]]:
    """Yield one answer's vote on each gold cell that it fills, except the cells that errata changed."""
    in_errata = {(mark.row, mark.column) for mark in grade.marks if mark.part == "matched"}
    plain = plain_rows(grade)
    for joined in grade.joined():
        # If the judge joined `Pixel 7 Pro` to `Pixel 7` too, only the row that says `Pixel 7` votes.
        rows = [row for row in joined if row in plain] or joined
        key = key_text(grade.matched[rows[0]][k].gold for k in grade.key)
        keys = {row: key_text(grade.matched[row][k].answer for k in grade.key) for row in rows}
        for column, name in enumerate(grade.columns):
            row = next((row for row in rows if _accepted(grade.matched[row][column])), rows[0])
            cell = grade.matched[row][column]
            contradicts = cell.verdict == "wrong" and not gives_no_value(cell.answer)
            if (row, column) in in_errata or not (_accepted(cell) or contradicts):
                continue
            same_key = keys[row] == key or clean(keys[row]) == clean(key)
            seen = trace.cells[row][column] if trace else None
            vote = Vote(
                run=run,
                epoch=epoch,
                row=row,
                column=column,
                answer=as_gold(cell.answer, grade.types[column] == "url"),
                joined_key="" if same_key else clean(keys[row]),
                side=_side(cell, same_entity=row in plain),
                source=seen if seen and _supports(seen, cell, key) else None,
                gold_shown=trace is not None and trace.gold[row][column].where == "with_row",
            )
            yield GoldCell(key, name, cell.gold), vote


def _supports(seen: Sighting, cell: Cell, key: str) -> bool:
    """Return whether a passage is evidence for the answer's value rather than the gold's."""
    if seen.where != "with_row":
        return False
    answer = spaced(clean(cell.answer))
    gold = spaced(clean(cell.gold))
    # Any passage that names `GeForce2 Pro` has the words of the series `GeForce2`.
    if any(map(str.isalpha, answer)) and answer in spaced(key):
        return False
    # A passage with both `Natural` and `Cultural` decides nothing. With numbers, the tracer has checked more.
    is_worded = gold.strip() and not any(map(str.isdigit, gold))
    if is_worded and gold not in answer:
        return not set(gold.split()) <= set(spaced(seen.passage).split())
    return True


def _side(cell: Cell, same_entity: bool) -> Side:
    if not same_entity:
        return "other_row"
    return "gold" if _accepted(cell) else "other_value"


def _accepted(cell: Cell) -> bool:
    return cell.verdict == "right" or cell.second_pass == "rescued"


def _is_coarser_date(answer: str, gold: str) -> bool:
    """Return whether the answer is the gold's date with parts left out, such as `2017` for `2017/3/2`."""
    match read_dates(answer), read_dates(gold):
        case [coarse], [exact]:
            return coarse != exact and all(
                part in (None, own) for part, own in zip(coarse, exact, strict=True)
            )
    return False


def differs_in_spelling(a: str, b: str) -> bool:
    """Return whether two values have equal numbers and nearly equal letters.

    Examples are `4,410 mAh` and `4410mAh`, or `Lan Thorpe` and `Ian Thorpe`.
    """
    numbers, letters = _numbers_and_letters(a)
    other_numbers, other_letters = _numbers_and_letters(b)
    if numbers != other_numbers or abs(len(letters) - len(other_letters)) > 1:
        return False
    return SequenceMatcher(None, letters, other_letters).ratio() > 0.8


def _numbers_and_letters(text: str) -> tuple[list[float], str]:
    text = without_separators(plain_marks(text.casefold())).strip().removeprefix("the ")
    # The dash of `-9.07` is a sign, and that of `2020-21` is not.
    numbers = re.findall(r"(?:(?<!\S)-)?\d+(?:\.\d+)?", text)
    return list(map(float, numbers)), "".join(filter(str.isalpha, text))
