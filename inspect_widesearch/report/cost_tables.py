"""The tables of what a run cost, and of how soon it was shown the gold."""

import math
from collections.abc import Callable

from inspect_widesearch.report import words
from inspect_widesearch.report.board import Board, FrameRow
from inspect_widesearch.report.tables import FigureTable

UNKNOWN = "unknown"
MEASURE_NAMES = {"calls": "calls", "tokens": "tokens", "cost": "money"}
TOKEN_KINDS = ("input", "cached", "output")

_PROJECTED_NAMES = {
    "tokens": "Agent's tokens",
    **{f"agent_{kind}_tokens": f"Agent's {kind} tokens" for kind in TOKEN_KINDS},
    "agent_cost": "Agent's cost",
    "judge_tokens": "Judge's tokens",
    **{f"judge_{kind}_tokens": f"Judge's {kind} tokens" for kind in TOKEN_KINDS},
    "judge_cost": "Judge's cost",
    "cost": "Total cost",
}


def everything(board: Board) -> list[FigureTable]:
    tables = [make(board) for make in (costs, spending, discovery, shown_after, projections)]
    return [table for table in tables if table.groups]


def writer_of(measure: str) -> Callable[[float], str]:
    return words.dollars if measure.endswith("cost") else words.count


def _written(measure: str, value: float) -> str:
    return UNKNOWN if math.isnan(value) else writer_of(measure)(value)


def costs(board: Board) -> FigureTable:
    by_run: dict[str, list[FrameRow]] = {}
    for row in board.records(board.results.costs):
        by_run.setdefault(row["run"], []).append(row)
    groups = {}
    for run, rows in by_run.items():
        first = rows[0]
        best_for = ", ".join(MEASURE_NAMES[row["measure"]] for row in rows if row["best"])
        groups[run] = [
            [
                words.percent(first["score"]),
                words.span(first["low"], first["high"]),
                *(_written(row["measure"], row["per_trial"]) for row in rows),
                f"not ranked: {first['unranked']}" if first["unranked"] else best_for,
            ]
        ]
    score = words.title(board.headline)
    header = [("", score), (score, "95% interval")]
    header += [(name, "per trial") for name in ("Calls", "Tokens", "Cost")]
    return FigureTable("Score against cost", [*header, ("", "Best at its cost in")], groups, prose=(5,))


def spending(board: Board) -> FigureTable:
    parts = [*(f"{kind}_tokens" for kind in TOKEN_KINDS), "cost"]
    columns = [(who, part) for who in ("agent", "judge") for part in parts]
    groups = {
        row["run"]: [
            [*(_written(part, row[f"{who}_{part}"]) for who, part in columns), _written("cost", row["cost"])]
        ]
        for row in board.records(board.results.spending)
    }
    header = [(words.title(who), words.in_sentence(part)) for who, part in columns]
    return FigureTable("Tokens and money per trial", [*header, ("Total", "cost")], groups)


def discovery(board: Board) -> FigureTable:
    records = board.records(board.results.discovery)
    header = [("Trials", "with a curve"), ("Gold cells", "shown")]
    header += [("Calls to", "half"), ("Calls to", "nine tenths"), ("Calls with", "no new cell")]
    any_left_out = any(row["left_out"] for row in records)
    groups = {}
    for row in records:
        cells = [str(row["trials"]), words.share(row["shown"])]
        cells += [words.count(row["calls_to_half"]), words.count(row["calls_to_nine_tenths"])]
        cells.append(words.share(row["nothing_new"]))
        if any_left_out:
            cells.append(row["left_out"].replace("`", ""))
        groups[row["run"]] = [cells]
    if any_left_out:
        header.append(("", "Without a curve"))
    return FigureTable("How soon the gold was shown", header, groups, prose=(5,))


def curves(board: Board) -> dict[str, list[float]]:
    """Return each run's share of the gold's cells shown after 0, 1, 2, … calls."""
    by_run: dict[str, list[float]] = {}
    for row in board.records(board.results.discovery_curves):
        by_run.setdefault(row["run"], []).append(row["shown"])
    return by_run


def shown_after(board: Board) -> FigureTable:
    """Return the curves after 1, 2, 5, 10, 20, … calls, and after the last call of the longest trial."""
    by_run = curves(board)
    most = max((len(curve) - 1 for curve in by_run.values()), default=0)
    steps = [step * 10**power for power in range(len(str(most))) for step in (1, 2, 5)]
    calls = [*(step for step in steps if step < most), most]
    groups = {
        run: [[words.share(curve[min(k, len(curve) - 1)]) for k in calls]] for run, curve in by_run.items()
    }
    header = [("After", words.plural(k, "call")) for k in calls]
    return FigureTable("Gold cells shown after k calls", header, groups if most else {})


def projections(board: Board) -> FigureTable:
    by_run: dict[str, dict[str, FrameRow]] = {}
    for row in board.records(board.results.projections):
        by_run.setdefault(row["run"], {})[row["measure"]] = row
    groups = {run: _projected_rows(by_measure) for run, by_measure in by_run.items()}
    header = [("", "Measure"), ("", "Projected"), ("Projected", "95% interval")]
    header += [("", "Pilot's tasks"), ("", "Full run's trials"), ("", "Note")]
    return FigureTable("The full run, projected from the pilot", header, groups, prose=(0, 5))


def _projected_rows(by_measure: dict[str, FrameRow]) -> list[list[str]]:
    first = next(iter(by_measure.values()))
    size = f"{first['full_tasks']} × {first['full_epochs']}"
    cache_note = ""
    if first["cached_verdicts"] > 0:
        cache_note = (
            f"{words.share(first['cached_verdicts'])} of the pilot's verdicts were cached and cost nothing, "
            "so the judge may cost more."
        )
    rows = []
    for measure, name in _PROJECTED_NAMES.items():
        note = cache_note if measure == "cost" else ""
        if measure in by_measure:
            row = by_measure[measure]
            write = writer_of(measure)
            span = f"{write(row['low'])} to {write(row['high'])}" if row["tasks"] > 1 else words.DASH
            rows.append([name, write(row["value"]), span, str(row["tasks"]), size, note])
        elif measure == "cost":
            note = f"It needs the prices of the model and the judge. {note}".strip()
            rows.append([name, UNKNOWN, words.DASH, str(first["tasks"]), size, note])
    return rows
