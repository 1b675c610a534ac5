"""Computes the charts of score against cost, and of the gold shown after k calls.

plot.html.jinja draws them. As in the other charts, horizontal positions are percentages.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_widesearch.report import cost_tables, words
from inspect_widesearch.report.board import Board, FrameRow
from inspect_widesearch.report.charts import Chart, Mark
from inspect_widesearch.report.labels import Label, Point, place_labels

HEIGHT = 300
TOP = 16
BOTTOM = 256
LEFT = 13
RIGHT = 94

NARROW_WIDTHS = range(280, 681, 40)
WIDE_WIDTHS = range(680, 1281, 40)
"""Labels are placed once for each of these ranges of the chart's width. cost.css shows the set that fits."""

LOGARITHMIC_FROM = 20
"""The axis of costs is logarithmic if the highest is more than this many times the lowest."""
CURVE_SEGMENTS = 100

_AXIS_TITLES = {
    "calls": "Calls per trial",
    "tokens": "The agent's tokens per trial",
    "cost": "Dollars per trial, with the judge",
}


class Line(NamedTuple):
    series: str
    """This names the run whose colour the line has. A line that joins runs has none."""
    points: list[tuple[float, float]]


@dataclass
class Plot(Chart):
    """A chart with two numeric axes. A mark's `extent` is the top and the bottom of its interval."""

    x_title: str = ""
    lines: list[Line] = field(default_factory=list)
    ringed: set[str] = field(default_factory=set)
    faded: set[str] = field(default_factory=set)
    narrow_labels: list[Label] = field(default_factory=list)
    wide_labels: list[Label] = field(default_factory=list)


class _Axis(NamedTuple):
    ticks: list[float]
    """The first and the last tick are the ends of the axis."""
    start: float
    end: float
    scale: Callable[[float], float] = float

    def position(self, value: float) -> float:
        low = self.scale(self.ticks[0])
        high = self.scale(self.ticks[-1])
        return self.start + (self.end - self.start) * (self.scale(value) - low) / (high - low)

    def labels(self, write: Callable[[float], str]) -> list[tuple[float, str]]:
        return [(self.position(tick), write(tick)) for tick in self.ticks]


def _round_ticks(low: float, high: float, smallest_step: float = 0) -> list[float]:
    """Return a few evenly spaced round numbers that enclose `low` and `high`, which must differ."""
    rough = max((high - low) / 5, smallest_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(round(low / step, 9))
    last = math.ceil(round(high / step, 9))
    return [number * step for number in range(first, last + 1)]


def _cost_axis(costs: Sequence[float]) -> _Axis:
    if min(costs) > 0 and max(costs) > LOGARITHMIC_FROM * min(costs):
        powers = range(math.floor(math.log10(min(costs))), math.ceil(math.log10(max(costs))) + 1)
        return _Axis([10.0**power for power in powers], LEFT, RIGHT, math.log10)
    return _Axis(_round_ticks(0, max(costs) or 1), LEFT, RIGHT)


def _share_axis(shares: Sequence[float]) -> _Axis:
    """Return an axis that holds these shares. It spans at least ten points, so that noise looks small."""
    high = max(*shares, 0.1)
    return _Axis(_round_ticks(min(*shares, high - 0.1), high), BOTTOM, TOP)


def _as_points(share: float) -> str:
    return f"{100 * share:.0f}"


def _as_dollars(value: float) -> str:
    return "$" + f"{value:,.8f}".rstrip("0").rstrip(".")


def against_cost(board: Board) -> dict[str, Plot]:
    """Return the chart of score against each measure of cost, by the measure's name for readers."""
    records = board.records(board.results.costs)
    return {
        name: _against(board, measure, [row for row in records if row["measure"] == measure])
        for measure, name in cost_tables.MEASURE_NAMES.items()
    }


def _against(board: Board, measure: str, rows: Sequence[FrameRow]) -> Plot:
    name = cost_tables.MEASURE_NAMES[measure]
    title = f"{words.title(board.headline)} against cost in {name}"
    plot = Plot("plot", title, f"Avg@{board.epochs}, with its 95% interval.", HEIGHT)
    known = [row for row in rows if not math.isnan(row["per_trial"])]
    plot.notes = [f"Not drawn, cost in {name} unknown: {row['run']}." for row in rows if row not in known]
    if not known:
        return plot
    across = _cost_axis([row["per_trial"] for row in known])
    ends = [row[end] for row in known for end in ("score", "low", "high")]
    down = _share_axis([end for end in ends if not math.isnan(end)])
    plot.x_title = _AXIS_TITLES[measure] + (" (logarithmic)" if across.scale is math.log10 else "")
    plot.x_labels = across.labels(_as_dollars if measure == "cost" else words.count)
    plot.y_labels = down.labels(_as_points)

    models = {run["run"]: run["model"] for run in board.runs}
    by_model: dict[str, list[tuple[float, float]]] = {}
    points = []
    for row in known:
        run = row["run"]
        x = across.position(row["per_trial"])
        y = down.position(row["score"])
        text = words.percent(row["score"])
        extent = None
        if not math.isnan(row["low"]):
            extent = (down.position(row["high"]), down.position(row["low"]))
            text += f" ({words.span(row['low'], row['high'])})"
        tip = f"{board.label(run)}, {name} per trial {cost_tables.writer_of(measure)(row['per_trial'])}"
        plot.series.append([Mark(run, x, y, text, tip, extent)])
        points.append(Point(run, x, y, _label_texts(run, models)))
        if row["unranked"]:
            plot.faded.add(run)
            plot.notes.append(f"Faded, and not ranked ({row['unranked']}): {run}.")
        else:
            by_model.setdefault(models[run], []).append((x, y))
    plot.lines = [Line("", sorted(own)) for own in by_model.values() if len(own) > 1]
    plot.ringed = {row["run"] for row in known if row["best"]}
    if plot.lines:
        plot.caption += " A line joins runs of one model."
    if plot.ringed:
        plot.caption += " A ring marks the best score at its cost or less."
    points.sort(key=lambda point: point.series not in plot.ringed)
    plot.narrow_labels = place_labels(points, NARROW_WIDTHS, BOTTOM)
    plot.wide_labels = place_labels(points, WIDE_WIDTHS, BOTTOM)
    return plot


def _label_texts(run: str, models: dict[str, str]) -> list[str]:
    """Return ever shorter labels for a run, such as `gpt-5 (max_calls=30)` and then `max_calls=30`."""
    model = models[run].removeprefix("imported/")
    settings = run.removeprefix(model)
    short_model = model.rpartition("/")[2]
    namesakes = {other for other in models.values() if other.rpartition("/")[2] == short_model}
    whole = short_model + settings if len(namesakes) == 1 else run
    if not settings.endswith(")"):
        return [whole]
    only_settings = settings.removeprefix(" (").removesuffix(")")
    return [only_settings] if len(set(models.values())) == 1 else [whole, only_settings]


def discovery(board: Board) -> Plot:
    caption = "The marks are at half, nine tenths and all of what the run was ever shown."
    plot = Plot("plot", "Gold cells shown after k calls", caption, HEIGHT, x_title="Calls")
    curves = {run: curve for run, curve in cost_tables.curves(board).items() if len(curve) > 1}
    if not curves:
        return plot
    most = max(len(curve) - 1 for curve in curves.values())
    across = _Axis(_round_ticks(0, most, smallest_step=1), LEFT, RIGHT)
    down = _share_axis([0, *(curve[-1] for curve in curves.values())])
    plot.x_labels = across.labels(words.count)
    plot.y_labels = down.labels(lambda share: f"{_as_points(share)}%")
    for row in board.records(board.results.discovery):
        run = row["run"]
        if row["left_out"]:
            plot.notes.append(f"No curve for {run} in {row['left_out'].replace('`', '')}.")
        if run not in curves:
            continue
        curve = curves[run]
        at = [(across.position(calls), down.position(shown)) for calls, shown in enumerate(curve)]
        reached = [row["calls_to_half"], row["calls_to_nine_tenths"], curve.index(curve[-1])]
        marked = sorted({int(calls) for calls in reached if not math.isnan(calls)})
        plot.series.append(
            [
                Mark(run, *at[k], words.share(curve[k]), f"{run}, after {words.plural(k, 'call')}")
                for k in marked
            ]
        )
        stride = math.ceil(len(curve) / CURVE_SEGMENTS)
        drawn = sorted({*range(0, len(curve), stride), *marked, len(curve) - 1})
        plot.lines.append(Line(run, [at[k] for k in drawn]))
    return plot
