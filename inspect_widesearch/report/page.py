"""The report as one HTML page that needs no network."""

import base64
import hashlib
import math
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.analysis import Results, read_results, stale
from inspect_widesearch.analysis.caveats import FEW_TASKS
from inspect_widesearch.analysis.gaps import gaps_of
from inspect_widesearch.analysis.results import disputes_of, runs_of
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.errors import InputError, one_line
from inspect_widesearch.logs import Source
from inspect_widesearch.report import charts, cost_charts, cost_tables, tables, words
from inspect_widesearch.report.account import account
from inspect_widesearch.report.board import Board, FrameRow, boards
from inspect_widesearch.report.grids import pack_tasks, pack_votes

SCRIPTS = ("state", "lists", "scrolling", "latex", "copying", "rows", "viewer", "cell", "votes", "cost")
STALE_PER_TASK = 3


def write_report(
    logs: Source | Iterable[Source], path: str | os.PathLike[str], *, redact: bool | None = None
) -> Path:
    """Write the page for some logs, and return its path.

    Args:
        logs: Log files, folders of them, or the logs that `eval()` returns.
        path: The HTML file to write.
        redact: Keep only what may be published. By default, only for sealed datasets.
    """
    return save(as_page(read_results(logs, redact=redact)), Path(path))


def save(text: str, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(remove_lone_surrogates(text), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another path.") from None
    return path


def as_page(results: Results) -> str:
    ranked = boards(results)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in SCRIPTS), "start();"])
    return _template().render(
        results=results,
        sections=[_section(board) for board in ranked],
        series={name: number for number, name in enumerate(results.runs["run"])},
        labels={name: board.label(name) for board in ranked for name in board.names},
        remarks={run["run"]: board.remarks(run) for board in ranked for run in board.runs},
        style=_asset("page.css")
        + _asset("losses.css")
        + _asset("viewer.css")
        + _asset("print.css")
        + _asset("cost.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("inspect-widesearch"),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        tables=tables,
        cost_tables=cost_tables,
        stale=stale,
        few_tasks=FEW_TASKS,
        isnan=math.isnan,
        chart_style=_asset("charts.css"),
        svg_file=_svg_file,
    )
    return environment.get_template("page.html.jinja")


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def _svg_file(title: str, markup: str) -> dict[str, str]:
    """Return the attributes of a link that saves this markup as an SVG file."""
    text = " ".join(markup.split())
    # XML has no way to write a control character.
    text = text if text.isprintable() else one_line(text)
    return {
        "href": f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}",
        "download": re.sub(r"\W+", "-", title.lower()).strip("-") + ".svg",
    }


def _section(board: Board) -> dict[str, Any]:
    runs = [run for run in runs_of(board.results) if run.name in board.names]
    moves: dict[tuple[str, str], list[FrameRow]] = {}
    for move in board.records(board.results.moves):
        moves.setdefault((move["run"], move["against"]), []).append(move)
    leads: dict[str, list[FrameRow]] = {}
    for pair in board.records(board.results.differences):
        leads.setdefault(pair["run"], []).append(pair)
    ends = [abs(pair[end]) for own in leads.values() for pair in own for end in ("difference", "low", "high")]
    # The axis of the differences reaches past every interval, to the next multiple of two points.
    reach = math.ceil(50 * max([0.01, *(end for end in ends if not math.isnan(end))])) / 50
    lost = account(board)
    return {
        "board": board,
        "gaps": [(run.name, gap) for run in runs for gap in gaps_of(run)],
        "redacted": any(run.redacted for run in runs),
        "leaderboard": charts.leaderboard(board),
        "leads": {run: (pairs, charts.leads(board, run, pairs, reach)) for run, pairs in leads.items()},
        "reach": reach,
        "moves": moves,
        "account": lost,
        "losses": charts.losses(board, lost),
        "over_one": [(run.name, trial) for run in runs for trial in run.trials if trial.over_one],
        "traced_earlier": [run.name for run in runs if run.has_old_traces],
        "membership": charts.membership(board),
        "against_cost": cost_charts.against_cost(board),
        "discovery": cost_charts.discovery(board),
        "breakdowns": list(charts.breakdowns(board)),
        "curves": [*charts.effort(board), *charts.at_k(board)],
        "second_pass": list(charts.second_pass(board)),
        "tasks": _tasks(board, runs),
        "stale": _stale(board),
        "packed": pack_tasks(runs),
    }


def _tasks(board: Board, runs: Iterable[Run]) -> dict[str, FrameRow]:
    """Return, by task id, the task's problem and each run's mean score on it."""
    trials = board.results.trials
    trials = trials[trials["run"].isin(board.names)].fillna({"leak": 0})
    grouped = trials.groupby(["task", "run"])
    per_run = grouped.agg(score=("score", "mean"), leak=("leak", "max"), needs_a_look=("needs_a_look", "max"))
    by_place = per_run.to_dict("index")
    problems = {trial.task.id: trial.task for run in runs for trial in run.trials}
    return {
        task: {"problem": problems[task], "runs": {name: by_place.get((task, name)) for name in board.names}}
        for task in sorted(problems)
    }


def _stale(board: Board) -> list[tuple[stale.Dispute, bool, str]]:
    """Return each dispute, with whether it is hidden at first, and its votes as JSON.

    The page starts by showing only a few of each task's disputes, and a few of its minor ones.
    """
    seen: Counter[tuple[str, bool]] = Counter()
    listed = []
    for dispute in disputes_of(board.results):
        if dispute.votes[0].run in board.names:
            group = (dispute.task, bool(dispute.minor))
            seen[group] += 1
            hidden = seen[group] > STALE_PER_TASK
            listed.append((dispute, hidden, pack_votes(dispute, runs_of(board.results))))
    return listed
