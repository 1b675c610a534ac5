"""Gold that the runs agree is wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import Cell, Grade, gives_no_value
from inspect_widesearch.grading.reading.text import plain_marks, without_separators
from inspect_widesearch.scoring.errata import Erratum, key_text

MIN_RUNS = 2
MIN_TRIALS = 3

GoldCell = tuple[str, str, str]
"""Its row's key, its column and its text."""


class Witness(NamedTuple):
    """A cell of an answer that contradicts the gold. `row` and `column` are indexes into `Grade.matched`."""

    run: str
    epoch: int
    row: int
    column: int
    answer: str


class Dispute(NamedTuple):
    task: str
    key: str
    column: str
    gold: str
    answer: str
    runs: int
    trials: int
    out_of: int
    spelling: bool
    witness: Witness

    def erratum(self) -> Erratum:
        reason = f"{self.trials} of {self.out_of} trials, from {self.runs} runs, give this value."
        cell = {"task": self.task, "key": self.key, "column": self.column, "gold": self.gold}
        return Erratum(action="replace", **cell, value=self.answer, reason=reason)


def disputes(runs: Sequence[Run]) -> list[Dispute]:
    """Gold cells against which most of the trials that filled them, from several runs, give one value."""
    tasks: dict[tuple[str, str], dict[int, tuple[str, Trial]]] = defaultdict(dict)
    for run in runs:
        for trial in run.trials:
            if trial.status == "scored" and not trial.redacted:
                # An answer graded twice is one witness.
                same = hash((run.header.model, trial.epoch, trial.reply))
                tasks[run.benchmark.id, trial.task.id].setdefault(same, (run.name, trial))
    found = [d for (_, task), trials in tasks.items() for d in _disputed(task, list(trials.values()))]
    return sorted(found, key=lambda d: (d.spelling, -d.runs, -d.trials, d.task))


def dispute_frame(found: Sequence[Dispute]) -> pd.DataFrame:
    return pd.DataFrame(found, columns=list(Dispute._fields)).drop(columns=["spelling", "witness"])


def _disputed(task: str, trials: Sequence[tuple[str, Trial]]) -> Iterator[Dispute]:
    if len(trials) < MIN_TRIALS or len({run for run, _ in trials}) < MIN_RUNS:
        return
    filled: Counter[GoldCell] = Counter()
    against: dict[tuple[GoldCell, str], list[Witness]] = defaultdict(list)
    for run, trial in trials:
        for place, row, column, cell in _filled(grade) if (grade := trial.grade()) else ():
            filled[place] += 1
            if not _accepted(cell):
                value = "".join(cell.answer.casefold().split())
                against[place, value].append(Witness(run, trial.epoch, row, column, cell.answer))
    for (place, _), votes in against.items():
        runs, first = len({vote.run for vote in votes}), votes[0]
        if len(votes) >= MIN_TRIALS and 2 * len(votes) > filled[place] and runs >= MIN_RUNS:
            spelling = differs_in_spelling(first.answer, place[2])
            yield Dispute(task, *place, first.answer, runs, len(votes), filled[place], spelling, first)


def _filled(grade: Grade) -> Iterator[tuple[GoldCell, int, int, Cell]]:
    """What an answer says of each gold cell, once, unless a user has corrected the cell."""
    corrected = {(mark.row, mark.column) for mark in grade.marks if mark.part == "matched"}
    for rows in grade.joined():
        # If the judge joined `Pixel 7 Pro` to `Pixel 7` too, the row that says `Pixel 7` speaks for it.
        own = min(rows, key=lambda row: sum(grade.matched[row][k].by == "judge" for k in grade.key))
        key = key_text(grade.matched[own][k].gold for k in grade.key)
        for column, name in enumerate(grade.columns):
            row = next((row for row in rows if _accepted(grade.matched[row][column])), own)
            cell = grade.matched[row][column]
            says = _accepted(cell) or (cell.verdict == "wrong" and not gives_no_value(cell.answer))
            if says and (row, column) not in corrected:
                yield (key, name, cell.gold), row, column, cell


def _accepted(cell: Cell) -> bool:
    return cell.verdict == "right" or cell.second_pass == "rescued"


def differs_in_spelling(a: str, b: str) -> bool:
    """Equal numbers and nearly equal letters: `4,410 mAh` and `4410mAh`, `Lan Thorpe` and `Ian Thorpe`."""
    (numbers, letters), (other_numbers, other_letters) = _spelled(a), _spelled(b)
    if numbers != other_numbers or abs(len(letters) - len(other_letters)) > 1:
        return False
    return SequenceMatcher(None, letters, other_letters).ratio() > 0.8


def _spelled(text: str) -> tuple[list[float], str]:
    text = without_separators(plain_marks(text.casefold())).strip().removeprefix("the ")
    # The dash of `-9.07` is a sign, and that of `2020-21` is not.
    numbers = re.findall(r"(?:(?<!\S)-)?\d+(?:\.\d+)?", text)
    return list(map(float, numbers)), "".join(filter(str.isalpha, text))
