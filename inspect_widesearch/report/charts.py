"""Computes where each mark of a chart goes. charts.html.jinja draws the marks.

Horizontal positions are percentages, so that a chart fills its card while its text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_widesearch.analysis.frames import SECOND_PASS
from inspect_widesearch.report import words
from inspect_widesearch.report.account import Account
from inspect_widesearch.report.board import Board, Figure, FrameRow


class Mark(NamedTuple):
    series: str
    """The name of a run or, in a stacked bar, of a kind of loss. It is "" for a published result."""
    x: float
    y: float
    text: str
    tip: str
    extent: tuple[float, float] | None = None
    """The positions at which the mark's bar starts and ends."""


@dataclass
class Chart:
    kind: str
    title: str
    caption: str
    height: float
    series: list[list[Mark]] = field(default_factory=list)
    x_labels: list[tuple[float, str]] = field(default_factory=list)
    y_labels: list[tuple[float, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """A saved chart has these lines at its foot, since it leaves the page's text behind."""

    @property
    def legend(self) -> list[str]:
        return list(dict.fromkeys(mark.series for marks in self.series for mark in marks))


def bars(title: str, caption: str, rows: Iterable[tuple[str, str, float, str]]) -> Chart:
    """Return a chart with a bar for each (group, run, share, remark), under its group's name."""
    groups: dict[str, list[tuple[str, float, str]]] = {}
    for group, run, value, remark in rows:
        groups.setdefault(group, []).append((run, value, remark))
    chart = Chart("bars", title, caption, height=0)
    for group, members in groups.items():
        chart.y_labels.append((chart.height + 13, group))
        marks = []
        for i, (run, value, remark) in enumerate(members):
            x = 2 + 78 * min(value, 1)
            y = chart.height + 25 + 14 * i
            marks.append(Mark(run, x, y, words.percent(value), run + remark, (2, x)))
        chart.series.append(marks)
        chart.height += 24 + 14 * len(members)
    return chart


def intervals(title: str, caption: str, rows: Iterable[tuple[str, str, Figure]], reach: float = 0) -> Chart:
    """Return a chart with a point and its interval for each (label, run, figure).

    The axis runs from 0 to 1. For differences, give `reach`, and it runs from `-reach` to `reach`.
    """
    start, end = (-reach, reach) if reach else (0, 1)
    sign = "+" if reach else ""

    def across(value: float) -> float:
        return 2 + 78 * (value - start) / (end - start)

    chart = Chart("bars", title, caption, height=0)
    for label, run, (value, low, high, _) in rows:
        chart.y_labels.append((chart.height + 13, label))
        if not math.isnan(value):
            extent = None if math.isnan(low) else (across(low), across(high))
            text = words.percent(value, sign) + (f" ({words.span(low, high, sign)})" if extent else "")
            chart.series.append([Mark(run, across(value), chart.height + 25, text, label, extent)])
        chart.height += 38
    ticks = (start + (end - start) * i / 4 for i in range(5))
    chart.x_labels = [(across(tick), f"{100 * tick:.3g}") for tick in ticks]
    chart.height += 16
    return chart


def lines(
    title: str, caption: str, rows: Sequence[tuple[str, float, float, str]], label: Callable[[float], str]
) -> Chart:
    """Return a chart with a line for each run, through its points (run, x, share, remark)."""
    xs = sorted({x for _, x, _, _ in rows})
    top = next((top for top in (0.1, 0.2, 0.4, 0.6, 0.8) if all(row[2] <= top for row in rows)), 1.0)

    def across(x: float) -> float:
        return 12 + 82 * ((x - xs[0]) / (xs[-1] - xs[0]) if len(xs) > 1 else 0.5)

    def down(value: float) -> float:
        return 180 - 168 * min(value, top) / top

    series: dict[str, list[Mark]] = {}
    for run, x, value, remark in rows:
        series.setdefault(run, []).append(
            Mark(run, across(x), down(value), words.percent(value), run + remark)
        )
    ticks: list[float] = []
    for x in xs:
        if not ticks or across(x) - across(ticks[-1]) >= 12:
            ticks.append(x)
    steps = 5 if top == 0.1 else 4
    y_labels = [(down(top * i / steps), f"{100 * top * i / steps:.0f}") for i in range(steps + 1)]
    return Chart(
        "lines", title, caption, 204, list(series.values()), [(across(x), label(x)) for x in ticks], y_labels
    )


def leaderboard(board: Board) -> Chart:
    rows = [(board.label(run), run, board.figure(run, board.headline)) for run in board.names]
    rows += [
        (f"{row.system}, published, N={row.trials or '?'}", "", Figure(figure / 100))
        for row in board.benchmark.published
        if (figure := row.figures.get(f"{board.headline}/avg")) is not None
    ]
    caption = f"Avg@{board.epochs}, with its 95% interval."
    caption += " Published results have their own settings and N." if board.benchmark.published else ""
    chart = intervals(words.title(board.headline), caption, rows)
    chart.notes = board.unlike_published
    return chart


def leads(board: Board, run: str, pairs: Iterable[FrameRow], reach: float) -> Chart:
    rows = []
    for pair in pairs:
        label = f"over {pair['against']}"
        if pair["signature_difference"]:
            label += ", other signature: does not compare"
        rows.append((label, pair["against"], Figure(pair["difference"], pair["low"], pair["high"])))
    caption = f"The paired difference in {words.in_sentence(board.headline)}, with its 95% interval."
    return intervals(f"The lead of {board.label(run)}", caption, rows, reach)


def losses(board: Board, account: Account) -> Chart:
    caption = f"{words.title(board.headline)} and the kinds of loss add up to 100."
    chart = Chart("stacks", "Where the points went", caption, height=0)
    for run, score in account.scores.items():
        chart.y_labels.append((chart.height + 13, run))
        parts = [("score", words.title(board.headline), score)]
        parts += [(line.kind, line.title, line.points[run]) for line in account.kinds]
        # A part that gives points back has no width, so the others can add up to more than 1.
        whole = sum(max(points, 0) for _, _, points in parts)
        marks = []
        start = 0.0
        for part, name, points in parts:
            end = start + 100 * max(points, 0) / whole
            marks.append(Mark(part, end, chart.height + 19, words.percent(points), name, (start, end)))
            start = end
        chart.series.append(marks)
        chart.height += 54
        for cause in account.largest_causes(run)[:1]:
            chart.notes.append(f"Largest cause for {run}: {cause}, {words.percent(account.largest[run])}.")
    return chart


def membership(board: Board) -> Chart:
    rows = [
        (words.title(metric), row["run"], row[metric], "")
        for metric in ("membership_f1", "row_f1")
        for row in board.records(board.results.losses)
        if not math.isnan(row[metric])
    ]
    return bars("Membership against row F1", "The gap is rows that were found but hold a bad cell.", rows)


def breakdowns(board: Board) -> Iterator[Chart]:
    score = words.title(board.headline)
    captions = {
        "cell_type": "The share of right cells in matched rows, without the keys.",
        "set_size": f"{score} by the number of gold rows.",
        "table_width": f"{score} by the number of columns.",
        "key_width": f"{score} by the number of key columns.",
    }
    records = board.records(board.results.breakdowns)
    for by in dict.fromkeys(row["by"] for row in records):
        own = [row for row in records if row["by"] == by]
        if len({row["group"] for row in own}) < 2 and by not in captions:
            continue
        tasks: dict[str, set[int]] = {}
        for row in own:
            tasks.setdefault(row["group"], set()).add(row["tasks"])
        rows = [
            (
                f"{_group(by, row['group'])} ({_counted(tasks[row['group']], 'task')})",
                row["run"],
                row["value"],
                f", {words.plural(row['tasks'], 'task')}",
            )
            for row in own
        ]
        yield bars(f"By {words.in_sentence(by)}", captions.get(by, f"{score}."), rows)


def _group(by: str, group: str) -> str:
    unit = {"set_size": "row", "table_width": "column", "key_width": "column"}.get(by)
    if not unit:
        return group
    return f"1 {unit}" if group == "1" else f"{group} {unit}s"


def _counted(counts: set[int], noun: str) -> str:
    """Write a count that may differ between runs, as in `5 tasks` or `3 to 5 tasks`."""
    most = words.plural(max(counts), noun)
    return f"{min(counts)} to {most}" if len(counts) > 1 else most


def effort(board: Board) -> Iterator[Chart]:
    score = words.title(board.headline)
    for measure in ("tool_calls", "tokens"):
        name = words.in_sentence(measure)
        groups = [row for row in board.records(board.results.effort) if row["measure"] == measure]
        rows = [
            (
                row["run"],
                math.log1p(row["median"]),
                row["value"],
                f", {words.plural(row['trials'], 'trial')} near {words.count(row['median'])} {name}",
            )
            for row in groups
        ]
        if rows:
            sizes = _counted({row["trials"] for row in groups}, "trial")
            caption = (
                f"Each point is the mean of {sizes} of similar effort, at their median. Logarithmic scale."
            )
            yield lines(f"{score} against {name}", caption, rows, lambda x: words.count(round(math.expm1(x))))


def at_k(board: Board) -> Iterator[Chart]:
    records = board.records(board.results.at_k)
    if all(row["k"] == 1 for row in records):
        return
    for metric in dict.fromkeys(row["metric"] for row in records):
        rows = [(r["run"], r["k"], r["value"], f", k = {r['k']}") for r in records if r["metric"] == metric]
        title = f"{words.title(metric)}, {'Pass' if metric == 'success_rate' else 'Max'}@k"
        yield lines(
            title, "The best of k trials, averaged over every choice of k.", rows, lambda k: f"k = {k}"
        )


def second_pass(board: Board) -> Iterator[Chart]:
    judged = board.records(board.results.second_pass)
    if not judged:
        return
    rows = [
        (words.title(metric), row["run"], board.figure(row["run"], metric).value, "")
        for strict in board.judged_metrics
        for metric in (strict, f"judged_{strict}")
        for row in judged
        if not math.isnan(board.figure(row["run"], metric).value)
    ]
    yield bars("Strict against judged", "Before and after the judge's second pass.", rows)
    classes = [name for name in SECOND_PASS if name != "rescued"]
    rows = []
    for name in classes:
        if not any(row[name] for row in judged):
            continue
        for row in judged:
            if total := sum(row[error] for error in classes):
                rows.append(
                    (words.title(name), row["run"], row[name] / total, f", {row[name]} of {total} cells")
                )
    if rows:
        yield bars("Errors that remain", "Share of the cells that the second pass left wrong.", rows)
