"""Lays out the account of lost points: a line for each kind of loss, and under it one for each cause."""

import math
from typing import NamedTuple

from inspect_widesearch.grading.losses import CAUSES, KINDS, Kind
from inspect_widesearch.report.board import Board, FrameRow


class CauseLine(NamedTuple):
    title: str
    meaning: str
    by_run: dict[str, FrameRow]
    """Each run that lost points to this cause has its row of `Results.lost_points` here."""


class KindLine(NamedTuple):
    kind: Kind
    title: str
    points: dict[str, float]
    causes: list[CauseLine]


class Account(NamedTuple):
    scores: dict[str, float]
    """Each run that has a score has it here, the best first."""
    kinds: list[KindLine]
    largest: dict[str, float]
    """This gives, for each run that lost points, the most that it lost on one line of a cause."""

    def is_largest(self, row: FrameRow) -> bool:
        return row["points"] > 0 and math.isclose(row["points"], self.largest[row["run"]])

    def largest_causes(self, run: str) -> list[str]:
        """Name the run's largest cause with its kind. There are several only if they tie."""
        return [
            f"{kind.title}: {cause.title}"
            for kind in self.kinds
            for cause in kind.causes
            if run in cause.by_run and self.is_largest(cause.by_run[run])
        ]


def account(board: Board) -> Account:
    """Return the kinds and causes to which any run of this board lost points."""
    scores = {row["run"]: row["score"] for row in board.records(board.results.losses)}
    rows = board.records(board.results.lost_points)
    kinds = []
    for kind, title in KINDS.items():
        of_kind = [row for row in rows if row["kind"] == kind]
        causes = []
        for cause, term in CAUSES.items():
            if by_run := {row["run"]: row for row in of_kind if row["cause"] == cause}:
                causes.append(CauseLine(term.title, term.meaning, by_run))
        if causes:
            points = {run: sum(row["points"] for row in of_kind if row["run"] == run) for run in scores}
            kinds.append(KindLine(kind, title, points, causes))
    largest: dict[str, float] = {}
    for row in rows:
        largest[row["run"]] = max(row["points"], largest.get(row["run"], 0))
    return Account(scores, kinds, largest)
