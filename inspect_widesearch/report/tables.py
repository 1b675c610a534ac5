"""The tables that the terminal, Markdown and the page have in common, as text."""

from collections.abc import Iterator
from typing import NamedTuple

from inspect_widesearch.analysis.settings import SETTINGS
from inspect_widesearch.report import words
from inspect_widesearch.report.account import account
from inspect_widesearch.report.board import Board, FrameRow
from inspect_widesearch.scoring.aggregate import RESCUED_SHARE


class FigureTable(NamedTuple):
    title: str
    header: list[tuple[str, str]]
    """Each column's heading has two lines. Neighbours with the same first line share it."""
    groups: dict[str, list[list[str]]]
    """The rows under each name, which is usually a run's. A table without rows is not shown."""
    prose: tuple[int, ...] = ()
    """The indexes of the columns that hold words rather than figures."""
    names: str = "Run"
    """The heading above the groups' names."""


def with_remarks(board: Board, table: FigureTable) -> FigureTable:
    """Add each run's remarks to its name. This is for text and Markdown, which cannot draw tags."""
    remarks = {run["run"]: ", ".join(board.remarks(run)) for run in board.runs}
    groups = {
        f"{name} [{remarks[name]}]" if remarks.get(name) else name: rows
        for name, rows in table.groups.items()
    }
    return table._replace(groups=groups)


def scores(board: Board) -> list[FigureTable]:
    return [table for table in (paper(board), second_pass(board)) if table.groups]


def everything(board: Board) -> list[FigureTable]:
    makers = (coverage, differences, losses, shown, stops, failed_calls, published)
    others = [make(board) for make in makers]
    return [*scores(board), *(table for table in others if table.groups)]


def _plain(*names: str) -> list[tuple[str, str]]:
    return [("", name) for name in names]


def paper(board: Board) -> FigureTable:
    """Return the table of scores as the papers lay it out, with a row for each run and scope."""
    header = _plain("Scope", "Tasks")
    header += [(words.title(m), f"{statistic.capitalize()}@{board.epochs}") for m, statistic in board.columns]
    header.append((f"{words.title(board.headline)} Avg", "95% interval"))
    traced = board.knows("not_shown")
    if traced:
        header += [("Not shown", "points"), ("Not shown", "cells")]
    groups: dict[str, list[list[str]]] = {}
    for name in board.names:
        groups[name] = []
        for scope, label in board.scopes(name).items():
            headline = board.figure(name, board.headline, "avg", scope)
            row = [label, str(headline.tasks)]
            row += [words.percent(board.figure(name, *column, scope).value) for column in board.columns]
            row.append(words.span(headline.low, headline.high))
            if traced:
                row.append(words.percent(board.figure(name, "not_shown_points", "avg", scope).value))
                row.append(words.share(board.figure(name, "not_shown", "avg", scope).value))
            groups[name].append(row)
    return FigureTable(board.benchmark.title, header, groups, prose=(0,))


def published(board: Board) -> FigureTable:
    """Return the published results. They get their own table, since their N is seldom that of the runs."""
    columns = board.published_columns
    header = [("", "N"), *((words.title(m), f"{s.capitalize()}@N") for m, s in columns), ("", "Source")]
    groups = {
        row.system: [
            [
                str(row.trials or "?"),
                *(str(row.figures.get("/".join(column), words.DASH)) for column in columns),
                f"{row.source}: {row.setting}",
            ]
        ]
        for row in board.benchmark.published
    }
    return FigureTable("Published, not measured here", header, groups, (len(header) - 1,), "System")


def second_pass(board: Board) -> FigureTable:
    header = [("", "Scope")]
    header += [(words.title(m), kind) for m in board.judged_metrics for kind in ("strict", "judged")]
    metrics = [*(name for m in board.judged_metrics for name in (m, f"judged_{m}")), RESCUED_SHARE]
    groups = {
        row["run"]: [
            [label, *(words.percent(board.figure(row["run"], m, "avg", scope).value) for m in metrics)]
            for scope, label in board.scopes(row["run"]).items()
        ]
        for row in board.records(board.results.second_pass)
    }
    return FigureTable("Second pass", [*header, ("Cells", "rescued")], groups, prose=(0,))


def leak_share(run: FrameRow) -> str:
    """Write the share of a run's trials that the leak check flagged, or say that it could check none."""
    unchecked = run["leak_unchecked_trials"]
    if not unchecked:
        return words.share(run["leak_share"])
    if unchecked == run["scored_trials"]:
        return "not checked"
    text = f"{words.share(run['leak_share'])} ({unchecked} not checked)"
    return words.Rounded.of(100 * run["leak_share"], text)


def coverage(board: Board) -> FigureTable:
    header = [("Scored", "trials"), ("Scored", "tasks"), ("Unscored", "trials"), ("Leak", "flagged")]
    header += [
        (words.title(board.headline), "without flagged"),
        ("Per trial", "tokens"),
        ("Per trial", "cost"),
    ]
    groups = {
        run["run"]: [
            [
                f"{run['scored_trials']} of {run['expected_trials']}",
                f"{run['scored_tasks']} of {run['expected_tasks']}",
                str(run["unscored_trials"]),
                leak_share(run),
                words.percent(run["score_without_leaks"]),
                words.count(run["tokens_per_trial"]),
                words.dollars(run["cost_per_trial"]),
            ]
        ]
        for run in board.runs
    }
    return FigureTable("Coverage and cost", header, groups)


def differences(board: Board) -> FigureTable:
    groups: dict[str, list[list[str]]] = {}
    for row in board.records(board.results.differences):
        groups.setdefault(row["run"], []).append(
            [
                row["against"] + (" [other signature]" if row["signature_difference"] else ""),
                words.percent(row["difference"], "+"),
                words.span(row["low"], row["high"], "+"),
                str(row["tasks"]),
            ]
        )
    title = f"Paired differences in {words.in_sentence(board.headline)}"
    header = [*_plain("Against", "Difference"), ("Difference", "95% interval"), ("", "Tasks")]
    return FigureTable(title, header, groups, prose=(0,))


def cell_losses(board: Board) -> FigureTable:
    lost = {(row["run"], row["type"]): row["lost"] for row in board.records(board.results.cell_losses)}
    types = list(dict.fromkeys(kind for _, kind in lost))
    groups = {run: [[words.percent(lost.get((run, kind), 0)) for kind in types]] for run, _ in lost}
    return FigureTable("Points lost by cell type", _plain(*map(words.title, types)), groups)


def shown(board: Board) -> FigureTable:
    scored = {run["run"]: run["scored_trials"] for run in board.runs}
    score = words.title(board.headline)
    groups = {
        row["run"]: [
            [
                f"{row['trials']} of {scored[row['run']]}",
                words.percent(row["score"]),
                words.percent(row["shown_score"]) if row["trials"] else "unknown",
                words.percent(row["not_shown_points"]) if row["trials"] else "unknown",
                words.share(row["not_shown"]) if row["trials"] else "unknown",
            ]
        ]
        for row in board.records(board.results.shown)
    }
    header = [("Trials", "with known sources"), (score, "of those"), (score, "shown only")]
    return FigureTable(
        "How much was search", [*header, ("Points", "not shown"), ("Right cells", "not shown")], groups
    )


def not_shown_by_scope(board: Board) -> FigureTable:
    """Return what was not shown in each scope, for the runs that have more than one."""
    groups = {
        run: [
            [
                label,
                words.percent(board.figure(run, "not_shown_points", "avg", scope).value),
                words.share(board.figure(run, "not_shown", "avg", scope).value),
            ]
            for scope, label in board.scopes(run).items()
        ]
        for run in board.names
        if len(board.scopes(run)) > 1 and board.figure(run, "not_shown_points").tasks
    }
    header = [("", "Scope"), ("Points", "not shown"), ("Right cells", "not shown")]
    return FigureTable("Not shown, by scope", header, groups, prose=(0,))


def losses(board: Board) -> FigureTable:
    """Return the account of lost points for Markdown, with a column for each run. The page draws its own."""
    lost = account(board)

    def written(row: FrameRow | None) -> str:
        if row is None:
            return words.percent(0)
        return words.percent(row["points"]) + (" (largest)" if lost.is_largest(row) else "")

    groups = {words.title(board.headline): [["", *map(words.percent, lost.scores.values()), ""]]}
    for kind in lost.kinds:
        groups[kind.title] = [
            [cause.title, *(written(cause.by_run.get(run)) for run in lost.scores), cause.meaning]
            for cause in kind.causes
        ]
    header = _plain("Cause", *map(board.label, lost.scores), "Meaning")
    prose = (0, len(header) - 1)
    return FigureTable("Where the points went", header, groups if lost.scores else {}, prose, "Kind of loss")


def stops(board: Board) -> FigureTable:
    shares = {(row["run"], row["stop"]): row["share"] for row in board.records(board.results.stops)}
    ways = list(dict.fromkeys(way for _, way in shares))
    stopped = {run for run, _ in shares}
    groups = {
        run["run"]: [
            [
                *(words.share(shares.get((run["run"], way), 0)) for way in ways),
                *(words.count(run[name]) for name in ("cut_off_replies", "cut_off_trials")),
            ]
        ]
        for run in board.runs
        if run["run"] in stopped
    }
    header = [*(("Stop", way) for way in ways), ("Cut off", "replies"), ("Cut off", "in trials")]
    return FigureTable("How trials stopped", header, groups)


def failed_calls(board: Board) -> FigureTable:
    tools: dict[tuple[str, str], list[FrameRow]] = {}
    for row in board.records(board.results.failed_calls):
        tools.setdefault((row["run"], row["tool"]), []).append(row)
    groups: dict[str, list[list[str]]] = {}
    for (run, tool), (total, *causes) in tools.items():
        listed = ", ".join(f"{row['cause']} {words.share(row['share'])}" for row in causes)
        groups.setdefault(run, []).append([tool, f"{total['calls']:,}", words.share(total["share"]), listed])
    return FigureTable("Failed tool calls", _plain("Tool", "Calls", "Failed", "By cause"), groups, (0, 3))


def settings(board: Board) -> Iterator[tuple[str, str, str]]:
    """Yield each setting's name and value, with the runs that have that value ("" if all do)."""
    for name in SETTINGS:
        for value, runs in board.grouped(board.results.settings, name).items():
            yield words.title(name), value, runs
