"""Gold that the runs agree is wrong."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import pandas as pd

from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.same_row import plain_rows
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.grading import Cell, Grade, gives_no_value
from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.grading.normalization.markup import clean
from inspect_widesearch.grading.normalization.text import fold, plain_marks, without_separators
from inspect_widesearch.grading.tracing import Sighting, Trace
from inspect_widesearch.scoring.errata import Erratum, key_text

MIN_RUNS = 2
MIN_TRIALS = 3

Side = Literal["same_value", "gold", "other_value", "other_row"]
"""What an answer gives: the entry's value, the gold, a third value, or a row that may be another thing."""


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
    """Without markup."""
    joined_key: str
    """The answer's own key, if it is not written as the gold's is."""
    side: Side
    source: Sighting | None
    """Where the agent was shown its answer together with the row, if it was."""
    gold_shown: bool
    """Whether it was shown the gold's value with the row."""


class Dispute(NamedTuple):
    task: str
    cell: GoldCell
    votes: list[Vote]
    """Those for the entry's value come first, and of those the ones with a source."""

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
        """Why the value may not contradict the gold at all, or nothing."""
        if differs_in_spelling(self.answer, self.cell.gold):
            return "spelling"
        return "less exact" if _is_coarser_date(self.answer, self.cell.gold) else ""

    def erratum(self) -> Erratum:
        reason = f"{len(self.agreeing)} of {self.out_of} trials, from {self.runs} runs, give this value."
        reason += f" Their key: {'; '.join(self.joined_keys)}." if self.joined_keys else ""
        reason += f" Source: {self.source.address}" if self.source and self.source.address else ""
        return Erratum(
            action="replace", task=self.task, **self.cell._asdict(), value=self.answer, reason=reason
        )


def disputes(runs: Sequence[Run]) -> list[Dispute]:
    """Gold cells against which most of the trials that filled them, from several runs, give one value."""
    tasks: dict[tuple[str, str], dict[int, tuple[str, Trial]]] = defaultdict(dict)
    for run in runs:
        for trial in run.trials:
            if trial.status == "scored" and not trial.redacted:
                # An answer that was graded twice, as under two rule sets, has one vote.
                same = hash((run.header.model, trial.epoch, trial.reply))
                tasks[run.benchmark.id, trial.task.id].setdefault(same, (run.name, trial))
    found = [d for (_, task), trials in tasks.items() for d in _disputed(task, list(trials.values()))]
    return sorted(
        found, key=lambda d: (bool(d.minor), not d.source, d.gold_shown, -d.runs, -len(d.agreeing), d.task)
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
        for cell, vote in _votes(run, trial.epoch, grade, trial.trace()) if (grade := trial.grade()) else ():
            cells[cell].append(vote)
    for cell, votes in cells.items():
        by_value = defaultdict(list)
        for vote in votes:
            if vote.side == "other_value":
                by_value[fold(vote.answer)].append(vote)
        if len(most := max(by_value.values(), key=len, default=[])) < MIN_TRIALS:
            continue
        agreeing = [vote._replace(side="same_value") for vote in most]
        agreeing.sort(key=lambda vote: not vote.source)
        dispute = Dispute(task, cell, agreeing + [vote for vote in votes if vote not in most])
        if 2 * len(most) > dispute.out_of and dispute.runs >= MIN_RUNS:
            yield dispute


def _votes(run: str, epoch: int, grade: Grade, trace: Trace | None) -> Iterator[tuple[GoldCell, Vote]]:
    """What an answer says of each gold cell, once, unless a user has corrected the cell."""
    corrected = {(mark.row, mark.column) for mark in grade.marks if mark.part == "matched"}
    plain = plain_rows(grade)
    for joined in grade.joined():
        # If the judge joined `Pixel 7 Pro` to `Pixel 7` too, only the row that says `Pixel 7` votes.
        rows = [row for row in joined if row in plain] or joined
        key = key_text(grade.matched[rows[0]][k].gold for k in grade.key)
        keys = {row: key_text(grade.matched[row][k].answer for k in grade.key) for row in rows}
        for column, name in enumerate(grade.columns):
            row = next((row for row in rows if _accepted(grade.matched[row][column])), rows[0])
            cell = grade.matched[row][column]
            says = _accepted(cell) or (cell.verdict == "wrong" and not gives_no_value(cell.answer))
            if says and (row, column) not in corrected:
                side: Side = "other_row" if row not in plain else "gold" if _accepted(cell) else "other_value"
                answer = clean(cell.answer, grade.types[column] == "url")
                own_key = "" if keys[row] == key or clean(keys[row]) == clean(key) else clean(keys[row])
                seen = trace.cells[row][column] if trace else None
                source = seen if seen and seen.where == "with_row" else None
                gold_shown = trace is not None and trace.gold[row][column].where == "with_row"
                vote = Vote(run, epoch, row, column, answer, own_key, side, source, gold_shown)
                yield GoldCell(key, name, cell.gold), vote


def _accepted(cell: Cell) -> bool:
    return cell.verdict == "right" or cell.second_pass == "rescued"


def _is_coarser_date(answer: str, gold: str) -> bool:
    """As `2017` is beside `2017/3/2`."""
    match read_dates(answer), read_dates(gold):
        case [coarse], [exact]:
            return coarse != exact and all(
                part in (None, own) for part, own in zip(coarse, exact, strict=True)
            )
    return False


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
